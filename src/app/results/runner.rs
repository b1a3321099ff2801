//! The thread that ticks the window's crowd. When it cannot keep up, simulated time slows and the window does not.

use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::report::{Report, Sample, Selected};
use crate::app::model::{CrowdAction, MOST_AGENTS};
use crate::app::worker::locked;
use crate::bake::Stage;
use crate::crowd::{AgentId, Crowd, Places, ProfileId};
use crate::overlay::{self, Style};
use crate::path::{Filter, Query};
use crate::scene::{Agent, Scene};
use crate::words::{counted, grouped};
use crate::world::{Baked, Progress, World};

const FIRST_COUNT: usize = 20;
const FRAME: Duration = Duration::from_millis(16);
/// With more agents than this, their paths are only redrawn every `PATHS_EVERY`.
const FEW_PATHS: usize = 300;
const PATHS_EVERY: Duration = Duration::from_millis(300);
const TICKS_FOR_A_SAMPLE: u64 = 6;
const LONGEST_TRAIL: usize = 2_000;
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
    pub fn scene(&self) -> &Scene {
        match self {
            Self::Finished(baked) => &baked.scene,
            Self::OnDemand(scene, _) => scene,
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Setup {
    pub ground: Ground,
    /// The name and the agent of each of the crowd's profiles. The first is the one that the ground is for.
    pub profiles: Vec<(Option<String>, Agent)>,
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

/// The ground of one profile.
#[derive(Default)]
struct Footing {
    /// Only for a profile after the first, on ground that is baked whole.
    world: Option<World>,
    /// `None` if the profile explores.
    baked: Option<Arc<Baked>>,
    /// The places where its agents can stand, cached until the ground changes.
    places: Option<Arc<Places>>,
}

pub struct Runner {
    crowd: Crowd,
    setup: Setup,
    progress: Arc<Progress>,
    report: Report,
    random: fastrand::Rng,
    /// For each profile.
    grounds: Vec<Footing>,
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
        let (mut crowd, random) = (crowd.map_err(|error| error.to_string())?, fastrand::Rng::with_seed(0));
        for (_, agent) in &setup.profiles[1..] {
            // Each gets its own ground below.
            crowd.add_profile(&crowd.mesh().clone(), *agent).map_err(|error| error.to_string())?;
        }
        let grounds = setup.profiles.iter().map(|_| Footing::default()).collect();
        let mut runner = Self {
            crowd,
            setup,
            progress,
            report: Report::default(),
            random,
            grounds,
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
                    if old.ground != self.setup.ground || old.profiles != self.setup.profiles || was_called_off {
                        self.set_ground();
                    }
                    if old.filter != self.setup.filter {
                        self.crowd.set_query(&Query::default().filter(self.setup.filter.clone()));
                        self.try_again();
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
        self.report.problem = self.crowd.profiles().try_for_each(|profile| self.set_ground_of(profile)).err();
        self.try_again();
    }

    fn set_ground_of(&mut self, profile: ProfileId) -> Result<(), String> {
        let (footing, agent) = (&mut self.grounds[profile.0], self.setup.profiles[profile.0].1);
        let (scene, problem) =
            (self.setup.ground.scene().for_agent(agent), |error: crate::BakeError| error.to_string());
        (footing.places, footing.baked) = (None, None);
        let baked = match &self.setup.ground {
            Ground::OnDemand(_, stages) => {
                return self.crowd.update_profile(profile, &scene, stages, &self.progress).map_err(problem);
            }
            Ground::Finished(baked) if profile.0 == 0 => Arc::clone(baked),
            Ground::Finished(first) => {
                let world = footing.world.take().map_or_else(|| World::new(&scene), Ok).map_err(problem)?;
                let world = footing.world.insert(world);
                world.update(&scene).map_err(problem)?;
                world.add_stages(&Vec::from_iter(Stage::ALL.into_iter().filter(|&stage| first.has(stage))));
                let Ok(baked) = world.bake(&self.progress) else { return Ok(()) };
                Arc::new(baked)
            }
        };
        self.crowd.set_body(profile, agent);
        self.crowd.set_mesh_of(profile, baked.mesh());
        footing.baked = Some(baked);
        Ok(())
    }

    /// After a change, the agents that had no path may have one.
    fn try_again(&mut self) {
        for agent in self.crowd.agents() {
            if let Some([_, goal]) = self.crowd.failed_route(agent) {
                self.crowd.send_near(agent, goal, Some(self.snap(agent)));
            }
        }
    }

    /// A pointer on a tree or a wall means the ground beside it.
    fn snap(&self, agent: AgentId) -> f64 {
        let body = self.crowd.body(self.crowd.profile(agent).unwrap_or_default());
        (8.0 * body.radius).max(body.snap())
    }

    fn positions(&self) -> impl Iterator<Item = DVec3> {
        self.crowd.agents().filter_map(|agent| self.crowd.position(agent)).map(DVec3::from)
    }

    /// Places where agents can stand. On endless terrain they are found round the first agent, with room for `count`.
    fn places(&mut self, profile: ProfileId, count: usize) -> Option<Arc<Places>> {
        let center = self.positions().next().map_or(DVec2::ZERO, |first| first.xz());
        let widest = self.setup.profiles.iter().map(|(_, agent)| agent.radius).fold(0.0, f64::max);
        let (footing, scene) =
            (&mut self.grounds[profile.0], self.setup.ground.scene().for_agent(self.crowd.body(profile)));
        if footing.places.is_none() || scene.is_endless() {
            let places = match &footing.baked {
                Some(baked) => Some(Places::on(baked.mesh(), widest)),
                None => Places::survey(&scene, center, count, &self.progress).ok(),
            };
            footing.places = places.map(Arc::new);
        }
        footing.places.clone()
    }

    fn act(&mut self, action: CrowdAction) {
        let (count, radius) = (self.crowd.agents().len(), self.crowd.body(ProfileId::default()).radius);
        self.report.shortfall = None;
        match action {
            CrowdAction::SetCount(wanted) if wanted <= count => {
                let spare: Vec<AgentId> = self.crowd.agents().skip(wanted).collect();
                spare.into_iter().rev().for_each(|agent| self.crowd.remove(agent));
            }
            CrowdAction::SetCount(wanted) => {
                for profile in self.crowd.profiles() {
                    let share = (count..wanted).filter(|number| number % self.grounds.len() == profile.0).count();
                    let taken: Vec<DVec3> = self.positions().collect();
                    let starts = self
                        .places(profile, wanted)
                        .map(|places| places.apart(share, taken.into_iter(), &mut self.random));
                    starts.into_iter().flatten().for_each(|start| _ = self.crowd.add_as(profile, start));
                }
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
                let selected = |&agent: &AgentId| {
                    let profile = self.setup.profiles[self.crowd.profile(agent).unwrap_or_default().0].0.clone();
                    Selected {
                        agent,
                        profile,
                        baked: None,
                        words: String::new(),
                        trail: Default::default(),
                        failed_route: None,
                    }
                };
                (self.report.selected, self.report.shortfall) = (agent.as_ref().ok().map(selected), agent.err());
            }
            CrowdAction::Deselect => self.report.selected = None,
            CrowdAction::Send { goal, only_selected } => {
                let selected = self.report.selected.as_ref().map(|selected| selected.agent).filter(|_| only_selected);
                for agent in self.crowd.agents().filter(|&agent| selected.is_none_or(|selected| selected == agent)) {
                    self.crowd.send_near(agent, goal, Some(self.snap(agent)));
                }
            }
            CrowdAction::Scatter => {
                for profile in self.crowd.profiles() {
                    let all = self.crowd.agents().zip(self.positions().map(|place| place.xz()));
                    let (agents, starts): (Vec<_>, Vec<_>) =
                        all.filter(|it| self.crowd.profile(it.0) == Some(profile)).unzip();
                    let (goals, snap) = self
                        .places(profile, 1)
                        .map(|places| places.goals(&starts, &mut self.random))
                        .unwrap_or_default();
                    agents.into_iter().zip(goals).for_each(|(agent, goal)| self.crowd.send_near(agent, goal, snap));
                }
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
        self.follow_selected();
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

    fn follow_selected(&mut self) {
        let crowd = &self.crowd;
        self.report.selected.take_if(|selected| crowd.state(selected.agent).is_none());
        let Some(Selected { agent, baked, words, trail, failed_route, .. }) = &mut self.report.selected else { return };
        let (at, profile) =
            (DVec3::from(crowd.position(*agent).unwrap_or_default()), crowd.profile(*agent).unwrap_or_default());
        trail.extend((trail.back() != Some(&at)).then_some(at));
        trail.drain(..trail.len().saturating_sub(LONGEST_TRAIL));
        *words = crowd.describe(*agent).unwrap_or_default();
        *baked = self.grounds[profile.0].baked.as_ref().or(crowd.baked_of(profile)).cloned();
        // The route is kept as it first was, so that a nudge from a neighbour does not start its explanation again.
        *failed_route =
            crowd.failed_route(*agent).and_then(|ends| failed_route.take().or(baked.clone().zip(Some(ends))));
    }

    fn draw(&mut self, is_moving: bool) -> Report {
        self.follow_selected();
        let center = self.positions().sum::<DVec3>() / self.crowd.agents().len().max(1) as f64;
        let (crowd, report) = (&self.crowd, &mut self.report);
        let selected = report.selected.as_ref().map(|selected| selected.agent);
        let mut agents = overlay::agents_figure(crowd, selected);
        report.selected.iter_mut().for_each(|selected| agents.polyline(Style::Trail, selected.trail.make_contiguous()));
        report.agents = agents.into();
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
