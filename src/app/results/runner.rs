//! The thread that ticks the window's crowd. When it cannot keep up, simulated time slows and the window does not.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Drawn;
use crate::app::model::{CrowdAction, MOST_AGENTS};
use crate::app::worker::locked;
use crate::bake::Stage;
use crate::crowd::{AgentId, Crowd, Load, Places};
use crate::overlay;
use crate::path::{Filter, Query};
use crate::scene::Scene;
use crate::words::{counted, grouped};
use crate::world::{Baked, Progress};

const FIRST_COUNT: usize = 20;
const FRAME: Duration = Duration::from_millis(16);
/// With more agents than this, their paths are only redrawn every `PATHS_EVERY`.
const FEW_PATHS: usize = 300;
const PATHS_EVERY: Duration = Duration::from_millis(300);
const TICKS_FOR_A_SAMPLE: u64 = 6;
const MOST_SAMPLES: usize = 300;

#[derive(Clone)]
pub enum Ground {
    Finished(Arc<Baked>),
    OnDemand(Box<Scene>, Vec<Stage>),
}

impl PartialEq for Ground {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Finished(ours), Self::Finished(theirs)) => ours.serial == theirs.serial,
            (Self::OnDemand(ours, our_stages), Self::OnDemand(theirs, their_stages)) => {
                ours == theirs && our_stages == their_stages
            }
            _ => false,
        }
    }
}

impl Ground {
    fn scene(&self) -> &Scene {
        match self {
            Self::Finished(baked) => &baked.scene,
            Self::OnDemand(scene, _) => scene,
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Setup {
    pub ground: Ground,
    pub filter: Filter,
    /// Simulated seconds for each real one.
    pub speed: f64,
    pub shows_paths: bool,
}

pub enum Message {
    /// A new setup, with the handle that cancels the bakes of its ground.
    Setup(Setup, Arc<Progress>),
    Act(CrowdAction),
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    pub tick_millis: f64,
    pub load: Load,
}

#[derive(Clone, Default)]
pub struct Report {
    /// How many messages had been handled when this was made.
    pub handled: u64,
    pub agents: Drawn,
    pub paths: Drawn,
    pub baked: Option<Arc<Baked>>,
    /// The number of agents in each of [`overlay::STATES`].
    pub counts: [usize; 6],
    /// The mean of the agents' positions.
    pub center: DVec3,
    pub selected: Option<(AgentId, String)>,
    pub seconds: f64,
    pub samples: VecDeque<Sample>,
    pub is_moving: bool,
    /// Why the scene cannot be explored.
    pub problem: Option<String>,
    /// Why the last action did not do all that it was asked to.
    pub shortfall: Option<String>,
}

pub struct Runner {
    crowd: Crowd,
    setup: Setup,
    progress: Arc<Progress>,
    report: Report,
    random: fastrand::Rng,
    /// The places where agents can stand, cached until the ground changes.
    places: Option<Arc<Places>>,
    ticks: u64,
    paths_drawn: Instant,
}

impl Runner {
    /// Runs the crowd until the window drops the sending end of `inbox`.
    pub fn run(inbox: &mpsc::Receiver<Message>, outbox: &Mutex<Option<Arc<Report>>>) {
        let publish = |report: Report| *locked(outbox) = Some(Arc::new(report));
        let mut handled = 0;
        let mut runner = loop {
            let Ok(message) = inbox.recv() else { return };
            handled += 1;
            let Message::Setup(setup, progress) = message else { continue };
            match Self::new(setup, progress) {
                Ok(runner) => break runner,
                Err(problem) => publish(Report { handled, problem: Some(problem), ..Report::default() }),
            }
        };
        let (mut clock, mut owed, mut has_news) = (Instant::now(), 0.0, true);
        loop {
            let is_moving = runner.setup.speed > 0.0 && !runner.crowd.is_at_rest();
            if has_news {
                publish(Report { handled, is_moving, ..runner.draw(is_moving) });
            }
            let wait = if is_moving { FRAME.saturating_sub(clock.elapsed()) } else { Duration::MAX };
            let first = match inbox.recv_timeout(wait) {
                Err(mpsc::RecvTimeoutError::Disconnected) => return,
                first => first.ok(),
            };
            let messages: Vec<Message> = first.into_iter().chain(inbox.try_iter()).collect();
            (handled, has_news) = (handled + messages.len() as u64, !messages.is_empty());
            runner.take_in(messages);

            let elapsed = std::mem::replace(&mut clock, Instant::now()).elapsed();
            owed = if is_moving {
                (owed + elapsed.as_secs_f64() * runner.setup.speed).min(0.1 * runner.setup.speed + Crowd::TICK)
            } else {
                0.0
            };
            while owed >= Crowd::TICK && clock.elapsed() < 2 * FRAME {
                runner.tick();
                (owed, has_news) = (owed - Crowd::TICK, true);
            }
        }
    }

    fn new(setup: Setup, progress: Arc<Progress>) -> Result<Self, String> {
        let crowd = match &setup.ground {
            Ground::Finished(baked) => Crowd::on(baked.mesh(), baked.scene.agent),
            Ground::OnDemand(scene, _) => Crowd::exploring(scene),
        };
        let (crowd, random) = (crowd.map_err(|error| error.to_string())?, fastrand::Rng::with_seed(0));
        let mut runner = Self {
            crowd,
            setup,
            progress,
            report: Report::default(),
            random,
            places: None,
            ticks: 0,
            paths_drawn: Instant::now(),
        };
        runner.set_ground();
        runner.crowd.set_query(&Query::default().filter(runner.setup.filter.clone()));
        runner.act(CrowdAction::SetCount(FIRST_COUNT));
        runner.act(CrowdAction::Scatter);
        Ok(runner)
    }

    /// Of several setups only the last is carried out, so that a dragged slider does not pile up bakes.
    fn take_in(&mut self, messages: Vec<Message>) {
        let last_setup = messages.iter().rposition(|message| matches!(message, Message::Setup(..)));
        let last_count = messages.iter().rposition(|message| matches!(message, Message::Act(CrowdAction::SetCount(_))));
        for (message, place) in messages.into_iter().zip((0..).map(Some)) {
            match message {
                Message::Setup(setup, progress) if place == last_setup => {
                    let was_called_off = std::mem::replace(&mut self.progress, progress).check().is_err();
                    let old = std::mem::replace(&mut self.setup, setup);
                    if old.ground != self.setup.ground || was_called_off {
                        self.set_ground();
                    }
                    if old.filter != self.setup.filter {
                        self.crowd.set_query(&Query::default().filter(self.setup.filter.clone()));
                    }
                }
                Message::Act(action) if place == last_count || !matches!(action, CrowdAction::SetCount(_)) => {
                    self.act(action)
                }
                _ => {}
            }
        }
    }

    fn set_ground(&mut self) {
        (self.places, self.report.problem) = (None, None);
        match &self.setup.ground {
            Ground::Finished(baked) => {
                self.crowd.set_body(baked.scene.agent);
                self.crowd.set_mesh(baked.mesh());
            }
            Ground::OnDemand(scene, stages) => {
                self.report.problem =
                    self.crowd.update_with_stages(scene, stages, &self.progress).err().map(|error| error.to_string())
            }
        }
    }

    fn positions(&self) -> impl Iterator<Item = DVec3> {
        self.crowd.agents().filter_map(|agent| self.crowd.position(agent)).map(DVec3::from)
    }

    /// Places where agents can stand. On endless terrain they are found round the first agent, with room for `count`.
    fn places(&mut self, count: usize) -> Option<Arc<Places>> {
        let center = self.positions().next().map_or(DVec2::ZERO, |first| first.xz());
        if self.places.is_none() || self.setup.ground.scene().is_endless() {
            self.places = match &self.setup.ground {
                Ground::Finished(baked) => Some(Arc::new(Places::on(baked.mesh(), baked.scene.agent.radius))),
                Ground::OnDemand(scene, _) => Places::survey(scene, center, count, &self.progress).ok().map(Arc::new),
            };
        }
        self.places.clone()
    }

    fn act(&mut self, action: CrowdAction) {
        let (count, radius) = (self.crowd.agents().len(), self.crowd.body().radius);
        self.report.shortfall = None;
        match action {
            CrowdAction::SetCount(wanted) if wanted <= count => {
                let spare: Vec<AgentId> = self.crowd.agents().skip(wanted).collect();
                spare.into_iter().rev().for_each(|agent| self.crowd.remove(agent));
            }
            CrowdAction::SetCount(wanted) => {
                let taken: Vec<DVec3> = self.positions().collect();
                let starts = self
                    .places(wanted)
                    .map_or_else(Vec::new, |places| places.apart(wanted - count, taken.into_iter(), &mut self.random));
                starts.into_iter().for_each(|start| _ = self.crowd.add(start));
                let placed = self.crowd.agents().len();
                self.report.shortfall =
                    (placed < wanted).then(|| format!("There is room for only {}.", counted(placed, "agent")));
            }
            CrowdAction::Click(at, reach) => {
                let distances =
                    self.crowd.agents().zip(self.positions()).map(|(agent, place)| (agent, at.distance_to(place)));
                let nearest =
                    distances.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|nearest| nearest.1 <= reach.max(2.0 * radius));
                let (mesh, is_known) =
                    (self.crowd.mesh(), self.crowd.baked().is_none_or(|baked| baked.tile_at(at.plan).is_some()));
                let agent = match nearest {
                    Some((agent, _)) => Ok(agent),
                    None if count >= MOST_AGENTS => {
                        Err(format!("A crowd may have at most {} agents.", grouped(MOST_AGENTS)))
                    }
                    None if is_known && mesh.snap(at, mesh.body.snap).is_none() => {
                        Err("There is no mesh there to stand on.".to_owned())
                    }
                    None => Ok(self.crowd.add(at)),
                };
                (self.report.selected, self.report.shortfall) =
                    (agent.as_ref().ok().map(|&agent| (agent, String::new())), agent.err());
            }
            CrowdAction::Deselect => self.report.selected = None,
            CrowdAction::Send { goal, only_selected } => {
                let selected = self.report.selected.as_ref().map(|selected| selected.0).filter(|_| only_selected);
                // A pointer on a tree or a wall means the ground beside it.
                let snap = Some((8.0 * radius).max(self.crowd.mesh().body.snap));
                self.crowd
                    .agents()
                    .filter(|&agent| selected.is_none_or(|selected| selected == agent))
                    .for_each(|agent| self.crowd.send_near(agent, goal, snap));
            }
            CrowdAction::Scatter => {
                let starts: Vec<DVec2> = self.positions().map(|place| place.xz()).collect();
                let Some((goals, snap)) = self.places(1).map(|places| places.goals(&starts, &mut self.random)) else {
                    return;
                };
                self.crowd.agents().zip(goals).for_each(|(agent, goal)| self.crowd.send_near(agent, goal, snap));
            }
            CrowdAction::Bake(at, radius) => {
                self.crowd.bake_round(at, radius);
                if self.setup.speed == 0.0 {
                    self.crowd.finish_bakes(&self.progress);
                }
            }
            CrowdAction::Erase(at, radius) => self.crowd.forget_round(at, radius),
            CrowdAction::Step => self.tick(),
        }
    }

    fn tick(&mut self) {
        self.crowd.tick();
        self.crowd.take_outcomes();
        self.ticks += 1;
        if self.ticks.is_multiple_of(TICKS_FOR_A_SAMPLE) {
            let samples = &mut self.report.samples;
            samples.push_back(Sample {
                seconds: self.crowd.seconds(),
                tick_millis: self.crowd.tick_time.as_secs_f64() * 1e3,
                load: self.crowd.load(),
            });
            samples.drain(..samples.len().saturating_sub(MOST_SAMPLES));
        }
    }

    fn draw(&mut self, is_moving: bool) -> Report {
        let center = self.positions().sum::<DVec3>() / self.crowd.agents().len().max(1) as f64;
        let (crowd, report) = (&self.crowd, &mut self.report);
        report.selected = report.selected.take().and_then(|(agent, _)| Some((agent, crowd.describe(agent)?)));
        let selected = report.selected.as_ref().map(|selected| selected.0);
        report.agents = overlay::agents_figure(crowd, selected).into();
        if !is_moving || crowd.agents().len() <= FEW_PATHS || self.paths_drawn.elapsed() > PATHS_EVERY {
            (report.paths, self.paths_drawn) =
                (overlay::paths_figure(crowd, self.setup.shows_paths, selected).into(), Instant::now());
        }
        (report.baked, report.seconds, report.center, report.counts) =
            (crowd.baked().cloned(), crowd.seconds(), center, [0; 6]);
        crowd.agents().for_each(|agent| report.counts[overlay::state_number(crowd.state(agent))] += 1);
        report.clone()
    }
}
