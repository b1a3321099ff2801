//! Baking a scene for other agents, to see which of them get through.

use glam::DVec2;

use super::cover::moves_through_something;
use crate::geometry::{Bounds, Point};
use crate::mesh::NavMesh;
use crate::path::{Query, Route, Status};
use crate::scene::Agent;
use crate::world::{Baked, Cancelled, Progress, World};

/// A route, and whether it counts as a way through.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub baked: Baked,
    pub route: Route,
    /// Which of the start and the goal are off the mesh, or reach it only through an obstacle.
    pub stranded: [bool; 2],
}

impl Attempt {
    pub fn new(baked: &Baked, ends: [Point; 2], query: &Query) -> Self {
        Self::on(baked, baked.mesh(), ends, query)
    }

    pub fn on(baked: &Baked, mesh: &NavMesh, ends: [Point; 2], query: &Query) -> Self {
        let route = mesh.route(ends, query);
        let stranded =
            [0, 1].map(|end| route.ends[end].is_none_or(|spot| moves_through_something(baked, ends[end], spot)));
        Self { baked: baked.clone(), route, stranded }
    }

    pub fn gets_through(&self) -> bool {
        self.route.status == Status::Complete && self.stranded == [false; 2]
    }
}

pub struct Trials<'a> {
    /// Stands in for the bake of an agent that the level's settings refuse.
    baked: &'a Baked,
    world: World,
    pub ends: [Point; 2],
    pub query: Query,
    progress: &'a Progress,
}

impl<'a> Trials<'a> {
    pub fn new(baked: &'a Baked, ends: [Point; 2], query: &Query, progress: &'a Progress) -> Self {
        Self {
            baked,
            world: World::resuming(baked),
            ends,
            query: Query { filter: query.filter.clone(), snap: query.snap, ..Query::default() },
            progress,
        }
    }

    /// Bakes outward from the ends, and stops as soon as the answer is sure.
    pub fn attempt(&mut self, agent: Agent) -> Result<Attempt, Cancelled> {
        if self.world.start_over(agent).is_err() {
            let mut baked = self.baked.clone();
            baked.scene.agent = agent;
            return Ok(Attempt { baked, route: Route::default(), stranded: [false; 2] });
        }
        let needs_everything =
            self.baked.scene.all_links().next().is_some() || !self.baked.scene.settings.keep.is_empty();
        let [from, to]: [DVec2; 2] = self.ends.map(|end| end.plan);
        let mut margin = if needs_everything {
            f64::INFINITY
        } else {
            from.distance(to) / 8.0 + self.query.snap.unwrap_or(agent.snap()) + 0.01
        };
        loop {
            let baked = self.world.bake_within(Bounds::of([from, to]).grown(margin), self.progress)?;
            let attempt = Attempt::new(&baked, self.ends, &self.query);
            if attempt.gets_through() || attempt.stranded.contains(&true) || !self.may_yet_join(&attempt) {
                return Ok(attempt);
            }
            margin *= 3.0;
        }
    }

    /// Whether the islands of both ends run on into tiles that are not baked yet.
    fn may_yet_join(&self, attempt: &Attempt) -> bool {
        let mesh = attempt.baked.mesh();
        let is_open = mesh.islands_that_border(|coord| self.world.is_dirty(coord));
        attempt.route.ends.iter().flatten().all(|end| is_open[mesh.island_of(end.poly)])
    }
}
