//! Baking a scene for other agents, to see which of them get through.

use glam::{DVec2, Vec3Swizzles};

use crate::geometry::{Bounds, Point};
use crate::mesh::{NavMesh, islands_reached, islands_that_border};
use crate::path::{Query, Route, Status};
use crate::scene::Agent;
use crate::world::{Baked, Cancelled, Passage, Progress, World};

pub const BEYOND: &str = "A way may lead round through ground that is not baked.";

/// A route, and whether it counts as a way through.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub baked: Baked,
    pub route: Route,
    /// Which of the start and the goal are off the mesh, or inside an obstacle.
    pub stranded: [bool; 2],
}

impl Attempt {
    pub fn new(baked: &Baked, ends: [Point; 2], query: &Query) -> Self {
        Self::on(baked, baked.mesh(), ends, query)
    }

    pub fn on(baked: &Baked, mesh: &NavMesh, ends: [Point; 2], query: &Query) -> Self {
        let route = mesh.route(ends, query);
        let stranded =
            [0, 1].map(|end| route.ends[end].is_none_or(|spot| baked.walls.passage(ends[end], spot) != Passage::Clear));
        Self { baked: baked.clone(), route, stranded }
    }

    pub fn gets_through(&self) -> bool {
        self.route.status == Status::Complete && self.stranded == [false; 2]
    }

    /// Whether the ground of both ends runs on into a part of the level that is not baked.
    pub fn may_lead_beyond(&self) -> bool {
        let (baked, mesh) = (&self.baked, self.baked.mesh());
        let (true, [Some(start), Some(goal)]) = (baked.is_partial || baked.scene.is_excerpt, self.route.ends) else {
            return false;
        };
        let whole = baked.scene.settings.confine(Bounds::EVERYWHERE);
        let is_outside = |coord| baked.scene.is_excerpt && !whole.grown(-1e-3).encloses(baked.grid.bounds(coord));
        let is_open = islands_that_border(mesh, |coord| baked.tile(coord).is_none() || is_outside(coord));
        let leads_on =
            islands_reached(mesh, [start.poly], |_| true).iter().zip(&is_open).any(|(reached, open)| *reached && *open);
        let goal = mesh.island_of(goal.poly);
        let may_be_entered = is_open[goal] || mesh.links.hops.iter().any(|hop| mesh.island_of(hop.to.poly) == goal);
        leads_on && may_be_entered
            || baked.scene.all_links().any(|link| !whole.contains(link.from.plan) || !whole.contains(link.to.plan))
    }

    /// Whether baking more ground could not change the answer, by opening a way or by shortening an exact shortest
    /// path.
    pub fn is_final(&self) -> bool {
        if self.route.status != Status::Complete {
            return !self.may_lead_beyond();
        }
        let (Some(from), Some(to)) = (self.route.points.first(), self.route.points.last()) else { return true };
        let Bounds { min, max } = self.baked.scene.settings.confine(Bounds::EVERYWHERE);
        let [from, to] = [from.xz(), to.xz()];
        // A way that touches a side is no shorter than the line to the goal's mirror image in that side.
        let images = [min, max].map(|corner| 2.0 * corner - to).map(|image| [to.with_x(image.x), to.with_y(image.y)]);
        let by_a_side = images.as_flattened().iter().map(|image| image.distance(from)).fold(f64::MAX, f64::min);
        !self.baked.scene.is_excerpt || !self.route.is_shortest_in_plan || self.route.length_in_plan() <= by_a_side
    }
}

/// Tries one route with one agent after another.
pub struct Trials<'a> {
    /// The original bake. It stands in for that of an agent which the level's settings refuse.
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
        let scene = &self.baked.scene;
        let needs_everything =
            scene.all_links().next().is_some() || scene.has_leaps() || !scene.settings.keep.is_empty();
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
        let is_open = islands_that_border(mesh, |coord| self.world.is_dirty(coord));
        attempt.route.ends.iter().flatten().all(|end| is_open[mesh.island_of(end.poly)])
    }
}
