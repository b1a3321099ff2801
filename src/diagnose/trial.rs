//! Baking a scene for other agents, to see which of them get through.

use glam::Vec3Swizzles;

use crate::bake::Stage;
use crate::geometry::{Bounds, Point};
use crate::mesh::{NavMesh, Spot, islands_reached, islands_that_border};
use crate::path::{Query, Route, Status};
use crate::scene::Agent;
use crate::world::{Baked, Cancelled, Passage, Place, Progress, World};

pub const BEYOND: &str = "A way may lead round through ground that is not baked.";

/// A 3D level with no more faces than this bakes in a few milliseconds.
const MOST_FACES_IF_LIGHT: usize = 2_500;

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

/// Where an agent stands at a point. `None` if that is off the mesh, or inside something.
pub fn stands(baked: &Baked, mesh: &NavMesh, point: Point, snap: f64) -> Option<Spot> {
    mesh.snap(point, snap).filter(|&spot| baked.walls.passage(point, spot) == Passage::Clear)
}

/// Tries the way between two points with one agent after another, in bakes of only the place round them.
pub struct Trials<'a> {
    place: Place<'a>,
    pub ends: [Point; 2],
    pub is_heavy: bool,
    query: Query,
    progress: &'a Progress,
}

impl<'a> Trials<'a> {
    pub fn new(baked: &'a Baked, region: Bounds, ends: [Point; 2], query: &Query, progress: &'a Progress) -> Self {
        Self { place: Place::new(baked, region), ends, is_heavy: is_heavy(baked), query: any_way(query), progress }
    }

    pub fn attempt(&mut self, agent: Agent) -> Result<Attempt, Cancelled> {
        self.progress.check()?;
        Ok(Attempt::new(&self.place.bake(agent), self.ends, &self.query))
    }
}

/// Whether a level is so dear to bake that few agents can be tried on it.
pub fn is_heavy(baked: &Baked) -> bool {
    let faces: usize = baked.scene.models().map(|model| model.len()).sum();
    baked.kind.is_heightfield() && faces + 8 * baked.counts().triangles > MOST_FACES_IF_LIGHT
}

/// A query that only asks whether there is a way.
pub fn any_way(query: &Query) -> Query {
    Query { filter: query.filter.clone(), snap: query.snap, ..Query::default() }
}

/// The whole level for another agent, as finely as for its own and no more. In 3D that only shows where to look.
pub fn rough_bake(baked: &Baked, agent: Agent, stage: Stage, progress: &Progress) -> Result<Baked, Cancelled> {
    let mut like = baked.clone();
    if let Some(heightfield) = &baked.heightfield {
        like.scene.grain_of = Some(baked.scene.agent);
        like.scene.settings.cell_height = Some(heightfield.tolerance);
        like.scene.settings.min_island_area = Some(0.0);
    }
    World::resuming(&like).ending_at(stage).bake_again(baked, agent, progress)
}
