//! Agents that walk together, on a finished mesh or on ground that they bake as they go.

mod corridor;
mod dispatch;
mod explore;
mod gathering;
mod jobs;
mod neighbors;
mod orca;
mod order;
mod pace;
mod places;
mod placing;
mod planner;
mod progress;
mod right_of_way;
mod steering;
#[cfg(test)]
pub mod tests;
mod traffic;
mod walker;

use std::collections::VecDeque;
use std::time::Duration;

use glam::{DVec2, DVec3};

pub use order::Outcome;
pub use places::Places;
pub use walker::{AgentId, AgentState};

use crate::clock::Timer;
use crate::geometry::Point;
use crate::mesh::NavMesh;
use crate::path::{Ground, Query};
use crate::scene::{Agent, BakeError, check_point};
use explore::Explorer;
use order::{Awaiting, Ending, Order};
use pace::{TICK, TICKS_IN_A_SECOND};
use walker::Walker;

const TICKS_BETWEEN_DROPS: u64 = 15;

/// Agents of one size that follow paths, avoid each other, and plan again when the ground changes.
///
/// Searches and bakes run on rayon's pool, and take effect a fixed number of ticks after they were asked for. So the
/// same calls give the same walk on any number of threads, and a tick waits if a worker is late.
///
/// ```
/// use navscope::{AgentState, Crowd, Outcome, Piece, Scene, Shape};
///
/// let mut scene = Scene::default();
/// scene.settings.tile_size = Some(16.0);
/// scene.add(Piece::floor(Shape::rectangle([0.0, 0.0], [400.0, 400.0], 0.0)));
/// let mut crowd = Crowd::exploring(&scene)?;
/// let agent = crowd.add([0.0, 0.0, 0.0]);
/// crowd.send(agent, [90.0, 0.0, 40.0]);
/// while crowd.is_busy() {
///     crowd.tick();
/// }
/// assert_eq!(crowd.state(agent), Some(AgentState::Done(Outcome::Arrived)));
/// assert!(crowd.mesh().area() < 400.0 * 400.0 / 4.0);
/// # Ok::<(), navscope::BakeError>(())
/// ```
pub struct Crowd {
    agent: Agent,
    query: Query,
    mesh: NavMesh,
    /// `None` on a finished mesh.
    explorer: Option<Explorer>,
    /// In the order of their ids.
    walkers: Vec<Walker>,
    ever_added: u64,
    steering: steering::Steering,
    tick: u64,
    /// Numbers orders and requests.
    serial: u64,
    /// The agents that are waiting for a search, each with the serial of its order.
    queue: VecDeque<(AgentId, u64)>,
    searches: jobs::Jobs<Vec<planner::Reply>>,
    searching: usize,
    outcomes: Vec<(AgentId, Outcome)>,
    /// The last tick's own time, without any wait for workers.
    pub(crate) tick_time: Duration,
}

impl std::fmt::Debug for Crowd {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Crowd").field("agents", &self.walkers.len()).field("tick", &self.tick).finish_non_exhaustive()
    }
}

/// How much a crowd holds and has to do.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Load {
    /// Searches and bakes that are waiting or running.
    pub queued: usize,
    pub tiles: usize,
    pub bytes: usize,
    /// Since the crowd was made, with each rebake counted.
    pub tiles_baked: usize,
}

impl Crowd {
    /// The seconds that one [tick](Self::tick) stands for.
    pub const TICK: f64 = TICK;

    /// A crowd on a finished mesh. Only the radius, height and speed of `agent` matter.
    pub fn on(mesh: &NavMesh, agent: Agent) -> Result<Self, BakeError> {
        agent.validate().map_err(|invalid| BakeError(invalid.within("agent")))?;
        Ok(Self {
            agent,
            query: Query::default(),
            mesh: mesh.clone(),
            explorer: None,
            walkers: Vec::new(),
            ever_added: 0,
            steering: steering::Steering::new(0),
            tick: 0,
            serial: 0,
            queue: VecDeque::new(),
            searches: jobs::Jobs::default(),
            searching: 0,
            outcomes: Vec::new(),
            tick_time: Duration::ZERO,
        })
    }

    /// The same crowd with other noise in its steering.
    #[must_use]
    pub fn seeded(self, seed: u64) -> Self {
        Self { steering: steering::Steering::new(seed), ..self }
    }

    /// Adds an agent, which moves to the nearest mesh within the query's snap distance once there is any.
    pub fn add(&mut self, at: impl Into<Point>) -> AgentId {
        let id = AgentId(self.ever_added);
        self.ever_added += 1;
        let mut walker = Walker::new(id, in_range_or_far(at.into()));
        let ground = Ground::new(&self.mesh, &self.query.filter);
        placing::place_on_mesh(&mut walker, &ground, self.explorer.as_ref(), self.query.snap);
        self.walkers.push(walker);
        id
    }

    /// Takes an agent away. Any order that it has ends as [`Outcome::Replaced`].
    pub fn remove(&mut self, agent: AgentId) {
        if let Some(index) = self.index_of(agent) {
            self.end_order(index, Ending::Replaced);
            self.walkers.remove(index);
        }
    }

    /// Has an agent stand where it is. Any order that it has ends as [`Outcome::Replaced`].
    pub fn stop(&mut self, agent: AgentId) {
        self.index_of(agent).into_iter().for_each(|index| self.end_order(index, Ending::Replaced));
    }

    fn index_of(&self, agent: AgentId) -> Option<usize> {
        self.walkers.binary_search_by_key(&agent, |walker| walker.id).ok()
    }

    fn walker(&self, agent: AgentId) -> Option<&Walker> {
        Some(&self.walkers[self.index_of(agent)?])
    }

    /// Gives an agent an order, in place of any that it has.
    pub fn send(&mut self, agent: AgentId, goal: impl Into<Point>) {
        self.send_near(agent, goal.into(), None);
    }

    /// `snap` is how far the goal may move to reach the mesh, if not as far as the query says.
    pub(crate) fn send_near(&mut self, agent: AgentId, goal: Point, snap: Option<f64>) {
        if let Some(index) = self.index_of(agent) {
            self.end_order(index, Ending::Replaced);
            self.serial += 1;
            (self.walkers[index].home, self.walkers[index].is_astray) = (None, false);
            self.walkers[index].order = Some(Order {
                serial: self.serial,
                progress: order::Progress::default(),
                began: self.tick,
                goal: in_range_or_far(goal),
                snap: snap.or(self.query.snap).unwrap_or(self.mesh.body.snap),
                awaiting: Awaiting::Begin,
                corridor: None,
                is_complete: false,
                itinerary: Vec::new(),
                near_goal: None,
                attempts: 0,
                nearest: f64::MAX,
                explored: 0.0,
                skirted: 0.0,
            });
        }
    }

    /// Moves time on by [`Self::TICK`].
    pub fn tick(&mut self) {
        let waited =
            |crowd: &Self| crowd.searches.waited + crowd.explorer.as_ref().map_or(Duration::ZERO, Explorer::waited);
        let (began, waited_before) = (Timer::start(), waited(self));
        self.tick += 1;
        self.take_in_bakes(self.tick);
        self.take_in_plans();
        self.advance_orders();
        self.start_searches();
        self.explorer.iter_mut().for_each(|explorer| explorer.start_bakes(self.tick));
        self.walk();
        if self.tick.is_multiple_of(TICKS_BETWEEN_DROPS) {
            self.drop_far_tiles();
        }
        self.tick_time = began.elapsed().saturating_sub(waited(self) - waited_before);
    }

    fn walk(&mut self) {
        let mesh = self.mesh.clone();
        let ground = Ground::new(&mesh, &self.query.filter);
        let pace = pace::Pace::new(&ground, self.agent);
        self.walkers.iter_mut().for_each(|walker| walker.velocity = DVec2::ZERO);
        for _ in 0..pace.steps {
            for (index, ending) in self.steering.step(&mut self.walkers, &pace) {
                self.end_order(index, ending);
            }
            self.walkers.iter_mut().for_each(|walker| walker.velocity += walker.last_step / TICK);
        }
    }

    /// Every agent, in the order in which they were added.
    pub fn agents(&self) -> impl ExactSizeIterator<Item = AgentId> + use<> {
        self.walkers.iter().map(|walker| walker.id).collect::<Vec<_>>().into_iter()
    }

    /// Where an agent's feet are.
    pub fn position(&self, agent: AgentId) -> Option<[f64; 3]> {
        self.walker(agent).map(|walker| walker.position().into())
    }

    /// Level, in units a second.
    pub fn velocity(&self, agent: AgentId) -> Option<[f64; 3]> {
        self.walker(agent).map(|walker| [walker.velocity.x, 0.0, walker.velocity.y])
    }

    /// What an agent is doing.
    pub fn state(&self, agent: AgentId) -> Option<AgentState> {
        self.walker(agent).map(Walker::state)
    }

    /// Whether any agent has an order.
    pub fn is_busy(&self) -> bool {
        self.walkers.iter().any(|walker| walker.order.is_some())
    }

    /// The orders that have ended since this was last called, in that order.
    pub fn take_outcomes(&mut self) -> Vec<(AgentId, Outcome)> {
        std::mem::take(&mut self.outcomes)
    }

    /// The ground that it now walks on.
    pub fn mesh(&self) -> &NavMesh {
        &self.mesh
    }

    /// Puts the crowd on a finished mesh, such as the next one of a [`World`](crate::World). Agents whose way is on a
    /// tile that has changed plan again.
    pub fn set_mesh(&mut self, mesh: &NavMesh) {
        let have_links_changed = !mesh.links.are_like(&self.mesh.links);
        (self.mesh, self.explorer) = (mesh.clone(), None);
        self.invalidate_plans(have_links_changed);
    }

    /// Sets the planner, the snap distance, and the costs and exclusions of every search. Every agent plans again.
    pub fn set_query(&mut self, query: &Query) {
        self.query.clone_from(query);
        if let Some(scene) = self.explorer.as_ref().map(|explorer| explorer.scene().clone()) {
            self.update(&scene).expect("the scene is the one that is being explored");
        }
        self.walkers.iter_mut().filter_map(|walker| walker.order.as_mut()).for_each(Order::restart);
        self.invalidate_plans(true);
    }

    pub(crate) fn body(&self) -> Agent {
        self.agent
    }

    pub(crate) fn set_body(&mut self, agent: Agent) {
        self.agent = agent;
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.tick as f64 / TICKS_IN_A_SECOND
    }

    /// Whether nothing will change until it is told something.
    pub(crate) fn is_at_rest(&self) -> bool {
        let is_still = |walker: &Walker| {
            walker.order.is_none() && walker.flight.is_none() && walker.velocity.length() < 0.02 * self.agent.speed
        };
        self.load().queued == 0 && self.walkers.iter().all(is_still)
    }

    pub(crate) fn load(&self) -> Load {
        let searches = self.queue.len() + self.searching;
        let Some(explorer @ &Explorer { bytes, tiles_baked, .. }) = self.explorer.as_ref() else {
            return Load {
                queued: searches,
                tiles: self.mesh.patches().len(),
                bytes: self.mesh.bytes(),
                tiles_baked: 0,
            };
        };
        Load { queued: searches + explorer.queue_length(), tiles: explorer.baked.tiles.len(), bytes, tiles_baked }
    }

    pub(crate) fn describe(&self, agent: AgentId) -> Option<String> {
        self.walker(agent).map(Walker::describe)
    }

    /// An agent's path as it was planned.
    pub(crate) fn line(&self, agent: AgentId) -> Option<&[DVec3]> {
        Some(&self.walker(agent)?.corridor()?.line)
    }

    pub(crate) fn goal(&self, agent: AgentId) -> Option<Point> {
        Some(self.walker(agent)?.order.as_ref()?.goal)
    }
}

/// A point that is out of range, or no number, is moved to the world's far corner, where nothing is likely to be.
fn in_range_or_far(point: Point) -> Point {
    if check_point(&point).is_ok() { point } else { Point::above(DVec2::splat(crate::scene::MAX_COORDINATE)) }
}
