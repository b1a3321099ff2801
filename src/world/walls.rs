//! What lies on the straight way from a point to the mesh.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use crate::bake::{BakedTile, SolidRing};
use crate::geometry::space::{Ray, Triangle, normal, raised};
use crate::geometry::{Bounds, Point, Side, TileGrid, contains, crossing, cycle, side};
use crate::mesh::Spot;
use crate::scene::{Piece, Role, Scene};

/// A point this near to a wall is on it: the bake's own tolerance.
pub const ON_THE_WALL: f64 = 0.002;

/// The level's shapes and faces, as far as they have been baked.
#[derive(Debug)]
pub struct Walls {
    pub(super) scene: Scene,
    pub(super) grid: TileGrid,
    pub(super) tiles: Arc<[Arc<BakedTile>]>,
}

// Nothing in it changes but caches of pure functions.
impl std::panic::RefUnwindSafe for Walls {}

/// What a straight way meets, ordered from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Passage {
    Clear,
    /// It begins inside an obstacle, and only leaves that.
    OutOfAnObstacle,
    Blocked,
}

impl Walls {
    /// The tiles that meet `window`, in order.
    pub(super) fn tiles_near(&self, window: Bounds) -> Vec<&Arc<BakedTile>> {
        let tile = |coord| Some(&self.tiles[self.tiles.binary_search_by_key(&coord, |tile| tile.job.coord).ok()?]);
        match self.grid.count_in(window.grown(1e-3)) < self.tiles.len() as f64 {
            true => self.grid.tiles_in(window.grown(1e-3)).filter_map(tile).collect(),
            false => self.tiles.iter().collect(),
        }
    }

    /// The rings whose bounds meet `window`, each once, in the scene's order.
    pub fn rings_near(&self, window: Bounds) -> Vec<&SolidRing> {
        let all = self.tiles_near(window).into_iter().flat_map(|tile| &tile.job.rings);
        let mut rings: Vec<&SolidRing> = all.filter(|ring| ring.ring().bounds().overlaps(window)).collect();
        rings.sort_by_key(|ring| (ring.solid.rank, ring.index));
        rings.dedup_by_key(|ring| (ring.solid.rank, ring.index));
        rings
    }

    pub fn passage(&self, from: Point, to: Spot) -> Passage {
        let (agent, leg) = (self.scene.agent, [from.plan, to.at]);
        if from.plan.distance(to.at) <= ON_THE_WALL {
            return Passage::Clear;
        } else if let Some(finished) = self.scene.finished() {
            return if finished.level_walls.bar(leg, to.height) { Passage::Blocked } else { Passage::Clear };
        } else if !self.scene.bake_kind().is_heightfield() {
            return self.among_shapes(leg, |piece| piece.blocks(&agent), true);
        }
        // A point may be given at any height of the body, so the way is tested at the knee of an agent standing on the
        // mesh.
        let knee = to.height + agent.knee();
        let ray = Ray::between(raised(from.plan, knee), raised(to.at, knee));
        self.among_shapes(leg, |piece| self.stands_at(piece, knee), false).max(self.among_faces(ray))
    }

    /// Whether a piece is an obstacle at that height.
    pub(super) fn stands_at(&self, piece: &Piece, height: f64) -> bool {
        let [underside, top] = self.scene.heights_of(piece);
        piece.role == Role::Obstacle && (underside..top).contains(&height)
    }

    fn among_faces(&self, ray: Ray) -> Passage {
        let least_rise = self.scene.agent.least_rise();
        let first = |from_front: bool| {
            let is_wall =
                |face: DVec3| face.y < least_rise * face.length() && (face.dot(ray.heading) < 0.0) == from_front;
            self.scene.first_hit(ray, |triangle: Triangle| is_wall(normal(triangle)))
        };
        match (first(true), first(false)) {
            (None, None) => Passage::Clear,
            (None, Some(back)) if back.at.distance(ray.origin) <= ON_THE_WALL => Passage::Clear,
            (None, Some(back)) if is_a_slope(back.triangle) && !back.is_of_a_solid => Passage::Clear,
            (None, Some(back)) if back.is_of_a_solid => Passage::OutOfAnObstacle,
            _ => Passage::Blocked,
        }
    }

    /// Goes along a leg from one crossing of a shape's edge to the next.
    fn among_shapes(
        &self,
        leg @ [from, to]: [DVec2; 2],
        blocks: impl Fn(&Piece) -> bool,
        needs_floor: bool,
    ) -> Passage {
        let window = Bounds::of(leg).grown(ON_THE_WALL);
        let mut rings = self.rings_near(window);
        rings.retain(|ring| blocks(ring.piece()) || needs_floor && ring.piece().role == Role::Floor);
        let edges_of = |ring: &&SolidRing| cycle(&ring.ring().near(window)).collect::<Vec<_>>();
        let by_solid = rings.chunk_by(|a, b| a.solid.serial == b.solid.serial);
        let solids: Vec<(Role, Vec<[DVec2; 2]>)> =
            by_solid.map(|solid| (solid[0].piece().role, solid.iter().flat_map(edges_of).collect())).collect();
        let is_crossed = |&&[a, b]: &&[DVec2; 2]| {
            side(from, to, a) != side(from, to, b) && (side(a, b, from) != side(a, b, to) || side(a, b, to) == Side::On)
        };
        let crossed = solids.iter().flat_map(|solid| &solid.1).filter(is_crossed);
        let mut stops: Vec<f64> = crossed.map(|&[a, b]| crossing(a, b, from, to).distance(from)).collect();
        stops.extend([0.0, from.distance(to)]);
        stops.sort_by(f64::total_cmp);

        let (mut passage, mut was_free) = (Passage::Clear, false);
        for stretch in stops.windows(2).filter(|stretch| stretch[1] - stretch[0] > 1e-6) {
            let middle = from.move_towards(to, stretch[0].midpoint(stretch[1]));
            let is_in =
                |role: Role| solids.iter().any(|solid| solid.0 == role && contains(solid.1.iter().copied(), middle));
            let is_in_obstacle = is_in(Role::Obstacle);
            // Rounding leaves a seam between floors that touch.
            let is_off_floor = needs_floor && !is_in(Role::Floor);
            if was_free && (is_in_obstacle || is_off_floor && stretch[1] - stretch[0] > ON_THE_WALL / 4.0) {
                return Passage::Blocked;
            } else if is_in_obstacle && stretch[1] > ON_THE_WALL {
                passage = Passage::OutOfAnObstacle;
            }
            was_free |= !is_in_obstacle && !is_off_floor;
        }
        passage
    }
}

/// The back of a steep slope bars no way. It is met from under the ground, where the point's own knee is not.
pub(super) fn is_a_slope(face: Triangle) -> bool {
    normal(face).normalize().y > 0.3
}
