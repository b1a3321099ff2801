//! Agents that walk together, on a finished mesh or on ground that they bake as they go.

mod commands;
mod corridor;
mod dispatch;
mod explore;
mod gathering;
mod group;
mod jobs;
mod neighbors;
mod orca;
mod order;
mod pace;
mod places;
mod planner;
mod progress;
mod readings;
mod right_of_way;
mod steering;
#[cfg(test)]
pub mod tests;
mod traffic;
mod walker;

use std::collections::VecDeque;
use std::time::Duration;

use glam::DVec2;
use rustc_hash::FxHashMap;

pub use group::ProfileId;
pub use order::Outcome;
pub use places::Places;
pub use readings::OnLink;
pub use walker::{AgentId, AgentState};

use crate::clock::Timer;
use crate::geometry::Point;
use crate::mesh::NavMesh;
use crate::path::{Ground, Query};
use crate::scene::{Agent, BakeError, check_point};
use crate::world::Progress;
use explore::Explorer;
use group::Group;
use pace::{Pace, TICK, TICKS_IN_A_SECOND};
use walker::Walker;

const TICKS_BETWEEN_DROPS: u64 = 15;
/// In seconds.
const SHORTEST_FRAME: f64 = 1e-9;
const LONGEST_FRAME: f64 = 3_600.0;

/// Agents that follow paths, avoid each other, and plan again when the ground changes. They may be of several sizes,
/// each on a mesh of its own: see [`Self::add_profile`].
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
    /// One for each profile, and so at least one.
    groups: Vec<Group>,
    query: Query,
    /// In the order of their ids.
    walkers: Vec<Walker>,
    ever_added: u64,
    steering: steering::Steering,
    tick: u64,
    /// The seconds that have passed since that tick.
    owed: f64,
    /// Numbers orders and requests.
    serial: u64,
    /// The agents that are waiting for a search, each with the serial of its order.
    queue: VecDeque<(AgentId, u64)>,
    searches: jobs::Jobs<Vec<planner::Reply>>,
    searching: usize,
    outcomes: Vec<(AgentId, Outcome)>,
    /// The last frame's own time, without any wait for workers.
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
        Ok(Self::of(Group::on(mesh, agent)?))
    }

    fn of(group: Group) -> Self {
        Self {
            groups: vec![group],
            query: Query::default(),
            walkers: Vec::new(),
            ever_added: 0,
            steering: steering::Steering::new(0),
            tick: 0,
            owed: 0.0,
            serial: 0,
            queue: VecDeque::new(),
            searches: jobs::Jobs::default(),
            searching: 0,
            outcomes: Vec::new(),
            tick_time: Duration::ZERO,
        }
    }

    /// Adds another size of agent, with the mesh that was baked for it. Agents of all profiles avoid each other.
    pub fn add_profile(&mut self, mesh: &NavMesh, agent: Agent) -> Result<ProfileId, BakeError> {
        Ok(self.add_group(Group::on(mesh, agent)?))
    }

    fn add_group(&mut self, group: Group) -> ProfileId {
        self.groups.push(group);
        self.set_query(&self.query.clone());
        ProfileId(self.groups.len() - 1)
    }

    /// The same crowd with other noise in its steering.
    #[must_use]
    pub fn seeded(self, seed: u64) -> Self {
        Self { steering: steering::Steering::new(seed), ..self }
    }

    fn index_of(&self, agent: AgentId) -> Option<usize> {
        self.walkers.binary_search_by_key(&agent, |walker| walker.id).ok()
    }

    fn walker(&self, agent: AgentId) -> Option<&Walker> {
        Some(&self.walkers[self.index_of(agent)?])
    }

    /// Moves time on by [`Self::TICK`].
    pub fn tick(&mut self) {
        self.advance(TICK);
    }

    /// Moves time on by a frame's time, of up to an hour. Every call moves the agents, however short it is.
    pub fn advance(&mut self, seconds: f64) {
        if seconds.is_nan() || seconds < SHORTEST_FRAME {
            return;
        }
        let waited = |crowd: &Self| crowd.searches.waited + crowd.explorers().map(Explorer::waited).sum::<Duration>();
        let began = Timer::start();
        let waited_before = waited(self);
        let seconds = seconds.min(LONGEST_FRAME);
        self.walkers.iter_mut().for_each(|walker| walker.begin_frame(seconds));
        let parts = (seconds / TICK - 1e-6).ceil().max(1.0);
        for _ in 0..parts as u32 {
            self.owed += seconds / parts;
            if self.owed > TICK - SHORTEST_FRAME {
                self.owed -= TICK;
                self.dispatch();
            }
            self.walk(seconds / parts, 1.0 / parts);
        }
        self.tick_time = began.elapsed().saturating_sub(waited(self) - waited_before);
    }

    /// What is done once in each tick: bakes and searches begin and end.
    fn dispatch(&mut self) {
        if self.tick.is_multiple_of(TICKS_BETWEEN_DROPS) {
            self.drop_far_tiles();
        }
        self.tick += 1;
        self.take_in_bakes(self.tick);
        self.take_in_plans();
        self.advance_orders();
        self.start_searches();
        self.groups.iter_mut().flat_map(|group| &mut group.explorer).for_each(|it| it.start_bakes(self.tick));
    }

    /// `seconds` are at most a tick, and are that `share` of the frame.
    fn walk(&mut self, seconds: f64, share: f64) {
        let meshes: Vec<NavMesh> = self.groups.iter().map(|group| group.mesh.clone()).collect();
        let common: Vec<Ground> = meshes.iter().map(|mesh| Ground::new(mesh, &self.query.filter)).collect();
        let mut own = FxHashMap::default();
        for walker in &self.walkers {
            if let Some(filter) = &walker.filter {
                own.insert(walker.id, Ground::new(&meshes[walker.group], filter));
            }
        }
        let steps = pace::steps_in(seconds, &self.walkers);
        let mut paces = Vec::with_capacity(self.walkers.len());
        for walker in &self.walkers {
            let ground = own.get(&walker.id).unwrap_or(&common[walker.group]);
            paces.push(Pace::of(walker, ground, seconds / f64::from(steps)));
        }
        for _ in 0..steps {
            for (index, ending) in self.steering.step(&mut self.walkers, &mut paces) {
                self.end_order(index, ending);
            }
            self.walkers.iter_mut().for_each(|walker| walker.velocity += walker.motion * (share / f64::from(steps)));
        }
    }

    /// Whether any agent has an order.
    pub fn is_busy(&self) -> bool {
        self.walkers.iter().any(|walker| walker.order.is_some())
    }

    /// The orders that have ended since this was last called, in that order.
    pub fn take_outcomes(&mut self) -> Vec<(AgentId, Outcome)> {
        std::mem::take(&mut self.outcomes)
    }

    /// The ground that the agents of its first profile now walk on.
    pub fn mesh(&self) -> &NavMesh {
        self.mesh_of(ProfileId::default())
    }

    pub(crate) fn mesh_of(&self, profile: ProfileId) -> &NavMesh {
        &self.groups[profile.0].mesh
    }

    /// Puts the agents of its first profile on a finished mesh, such as the next one of a [`World`](crate::World).
    /// Those whose way is on a tile that has changed plan again.
    pub fn set_mesh(&mut self, mesh: &NavMesh) {
        self.set_mesh_of(ProfileId::default(), mesh);
    }

    /// Like [`Self::set_mesh`], for one of this crowd's profiles. For any other it does nothing.
    pub fn set_mesh_of(&mut self, profile: ProfileId, mesh: &NavMesh) {
        let Some(group) = self.groups.get_mut(profile.0) else { return };
        let have_links_changed = !mesh.links.are_like(&group.mesh.links);
        (group.mesh, group.explorer) = (mesh.clone(), None);
        self.invalidate_plans(have_links_changed);
    }

    /// Sets the planner, the snap distance, and the costs and exclusions of every search. Every agent plans again. A
    /// crowd's searches have no budget.
    pub fn set_query(&mut self, query: &Query) {
        self.query.clone_from(query);
        for profile in self.profiles() {
            if let Some(scene) = self.groups[profile.0].explorer.as_ref().map(|explorer| explorer.scene().clone()) {
                let updated = self.update_profile(profile, &scene, &[], &Progress::default());
                updated.expect("the scene is the one that is being explored");
            }
        }
        self.walkers.iter_mut().filter_map(|walker| walker.order.as_mut()).for_each(|order| order.restart());
        self.invalidate_plans(true);
    }

    pub(crate) fn profiles(&self) -> impl ExactSizeIterator<Item = ProfileId> + use<> {
        (0..self.groups.len()).map(ProfileId)
    }

    pub(crate) fn body(&self, profile: ProfileId) -> Agent {
        self.groups[profile.0].agent
    }

    pub(crate) fn set_body(&mut self, profile: ProfileId, agent: Agent) {
        let before = std::mem::replace(&mut self.groups[profile.0].agent, agent);
        for walker in self.walkers.iter_mut().filter(|walker| walker.group == profile.0 && !walker.is_player()) {
            walker.radius = agent.radius;
            walker.stature = agent.height;
            // An agent keeps a speed of its own.
            if walker.speed == before.speed {
                walker.speed = agent.speed;
            }
        }
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.tick as f64 / TICKS_IN_A_SECOND
    }

    /// Whether nothing will change until it is told something.
    pub(crate) fn is_at_rest(&self) -> bool {
        let is_still = |walker: &Walker| {
            walker.order.is_none() && walker.flight.is_none() && walker.velocity.length() <= 0.02 * walker.speed
        };
        self.load().queued == 0 && self.walkers.iter().all(is_still)
    }

    pub(crate) fn load(&self) -> Load {
        let mut load = Load { queued: self.queue.len() + self.searching, ..Load::default() };
        for Group { mesh, explorer, .. } in &self.groups {
            load.queued += explorer.as_ref().map_or(0, Explorer::queue_length);
            load.tiles += explorer.as_ref().map_or(mesh.patches().len(), |explorer| explorer.baked.tiles.len());
            load.bytes += explorer.as_ref().map_or_else(|| mesh.bytes(), |explorer| explorer.bytes);
            load.tiles_baked += explorer.as_ref().map_or(0, |explorer| explorer.tiles_baked);
        }
        load
    }
}

/// A point that is out of range, or no number, is moved to the world's far corner, where nothing is likely to be.
fn in_range_or_far(point: Point) -> Point {
    if check_point(&point).is_ok() { point } else { Point::above(DVec2::splat(crate::scene::MAX_COORDINATE)) }
}
