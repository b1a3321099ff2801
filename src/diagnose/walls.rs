//! The edges of free space in a flat scene, and the pieces that they belong to.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use crate::bake::{SolidRing, TileJob};
use crate::geometry::{Bounds, TileGrid, closest_on_segment, cycle, distance_to_segment, lattice};
use crate::scene::{Agent, Piece, Role};
use crate::world::{Baked, ON_THE_WALL};

/// The free space within `window`, as rings that have it on their left, and the bounds that it was clipped to.
pub fn free_space(baked: &Baked, window: Bounds) -> (Vec<Vec<DVec2>>, Bounds) {
    let grid = TileGrid::single(window);
    let coord = grid.tile_at(window.center());
    let [min, max] = [window.min, window.max].map(|corner| lattice::unsnap(lattice::snap(corner)));
    let frame = Bounds { min, max }.intersection(grid.bounds(coord));
    let mut job = TileJob {
        grid,
        coord,
        frame,
        agent: Agent { radius: 0.0, ..baked.scene.agent },
        rings: Vec::new(),
        heightfield: None,
        kind_count: 0,
    };
    job.rings = baked.rings_near(job.window()).into_iter().cloned().collect();
    let to_world = |ring: &Vec<IVec2>| ring.iter().map(|&point| job.to_world(point)).collect();
    (job.walkable().iter().flatten().map(to_world).collect(), frame)
}

/// What to call a piece when its edge is meant.
pub fn wall_title(baked: &Baked, piece: &Piece) -> String {
    if piece.role == Role::Floor { "the floor's edge".to_owned() } else { baked.scene.title_of(piece) }
}

/// The piece whose edge is the nearest edge of free space, within `reach`, and its distance.
pub fn nearest_wall(baked: &Baked, at: DVec2, reach: f64) -> Option<(Arc<Piece>, f64)> {
    let (rings, frame) = free_space(baked, Bounds::at(at).grown(reach));
    let walls = rings.iter().flat_map(|ring| cycle(ring)).filter(|&edge| !frame.has_on_side(edge));
    let on_walls = walls.map(|[a, b]| closest_on_segment(a, b, at));
    let wall = on_walls.min_by(|a, b| a.distance(at).total_cmp(&b.distance(at)))?;
    Some((piece_along(baked, wall)?, wall.distance(at)))
}

/// The obstacle or floor whose edge passes through a point on the edge of free space.
pub fn piece_along(baked: &Baked, at: DVec2) -> Option<Arc<Piece>> {
    let here = Bounds::at(at).grown(ON_THE_WALL);
    let passes = |ring: &&SolidRing| edges_near(ring, here).any(|[a, b]| distance_to_segment(a, b, at) <= ON_THE_WALL);
    let rings = baked.rings_near(here);
    let obstacles = rings.iter().copied().filter(|ring| ring.piece().blocks(&baked.scene.agent));
    let floors = rings.iter().copied().filter(|ring| ring.piece().role == Role::Floor);
    obstacles.chain(floors).find(passes).map(|ring| Arc::clone(&ring.solid.piece))
}

pub fn edges_near(ring: &SolidRing, window: Bounds) -> impl Iterator<Item = [DVec2; 2]> + use<> {
    cycle(&ring.ring().near(window)).collect::<Vec<_>>().into_iter()
}
