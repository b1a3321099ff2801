//! Baking a scene for other agents, to see which of them get through.

use glam::DVec2;

use super::cover::moves_through_something;
use crate::geometry::{Bounds, Point};
use crate::mesh::NavMesh;
use crate::path::{Query, Route, Status};
use crate::scene::{Agent, Scene};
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
        let stranded = [0, 1]
            .map(|end| route.ends[end].is_none_or(|spot| moves_through_something(baked, ends[end].plan, spot.at)));
        Self { baked: baked.clone(), route, stranded }
    }

    pub fn gets_through(&self) -> bool {
        self.route.status == Status::Complete && self.stranded == [false; 2]
    }
}

pub struct Trials<'a> {
    scene: &'a Scene,
    world: World,
    pub ends: [Point; 2],
    pub query: Query,
    progress: &'a Progress,
}

impl<'a> Trials<'a> {
    pub fn new(baked: &'a Baked, ends: [Point; 2], query: &Query, progress: &'a Progress) -> Self {
        Self {
            scene: &baked.scene,
            world: World::resuming(baked),
            ends,
            query: Query { filter: query.filter.clone(), snap: query.snap, ..Query::default() },
            progress,
        }
    }

    /// Bakes outward from the ends, and stops as soon as the answer is sure.
    pub fn attempt(&mut self, agent: Agent) -> Result<Attempt, Cancelled> {
        self.world.start_over(agent);
        let settings = &self.scene.settings;
        let needs_everything =
            self.scene.all_links().next().is_some() || !settings.keep.is_empty() || settings.min_island_area.is_some();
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
        let mut is_open = vec![false; mesh.island_count()];
        for tile in mesh.patches().map(|patch| &patch.tile) {
            let islands = mesh.islands_in(tile.coord);
            let sides = tile.borders.iter().zip(tile.coord.neighbors()).filter(|(_, next)| self.world.is_dirty(*next));
            for edge in sides.flat_map(|(edges, _)| edges) {
                is_open[islands[tile.parts[edge.polygon as usize] as usize] as usize] = true;
            }
        }
        attempt.route.ends.iter().flatten().all(|end| is_open[mesh.island_of(end.poly)])
    }
}
