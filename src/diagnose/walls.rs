//! The edges of free space in a flat scene, and whose they are.

use std::sync::Arc;

use glam::DVec2;

use crate::bake::{SolidRing, TileJob};
use crate::geometry::{Bounds, TileGrid, closest_on_segment, cycle, lattice};
use crate::scene::{Agent, Piece, Role};
use crate::world::{Baked, ON_THE_WALL};

/// Free space within `window`, as rings with it on their left, and the window as it was cut to.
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
    };
    job.rings = baked.rings_near(job.window()).into_iter().cloned().collect();
    (
        job.walkable().iter().flatten().map(|ring| ring.iter().map(|&point| job.to_world(point)).collect()).collect(),
        frame,
    )
}

/// The edges of free space within `window`, with it on their left.
pub fn free_space_edges(baked: &Baked, window: Bounds) -> Vec<[DVec2; 2]> {
    let (rings, frame) = free_space(baked, window);
    rings.iter().flat_map(|ring| cycle(ring)).filter(|&edge| !frame.has_on_side(edge)).collect()
}

/// What to call a piece when its edge is meant.
pub fn wall_title(baked: &Baked, piece: &Piece) -> String {
    if piece.role == Role::Floor { "the floor's edge".to_owned() } else { baked.scene.title_of(piece) }
}

/// The piece whose edge is the nearest edge of free space, within `reach`, and its distance.
pub fn nearest_wall(baked: &Baked, at: DVec2, reach: f64) -> Option<(Arc<Piece>, f64)> {
    let window = Bounds::at(at).grown(reach);
    let on_walls = free_space_edges(baked, window).into_iter().map(|[a, b]| closest_on_segment(a, b, at));
    let wall = on_walls.min_by(|a, b| a.distance(at).total_cmp(&b.distance(at)))?;
    Some((piece_along(baked, wall)?, wall.distance(at)))
}

/// The obstacle or floor whose edge passes through a point on the edge of free space.
pub fn piece_along(baked: &Baked, at: DVec2) -> Option<Arc<Piece>> {
    let here = Bounds::at(at).grown(ON_THE_WALL);
    let passes = |ring: &&SolidRing| {
        edges_near(ring, here).any(|[a, b]| closest_on_segment(a, b, at).distance(at) <= ON_THE_WALL)
    };
    let rings = baked.rings_near(here);
    let obstacles = rings.iter().copied().filter(|ring| ring.piece().blocks(&baked.scene.agent));
    let floors = rings.iter().copied().filter(|ring| ring.piece().role == Role::Floor);
    obstacles.chain(floors).find(passes).map(|ring| Arc::clone(&ring.solid.piece))
}

pub fn edges_near(ring: &SolidRing, window: Bounds) -> impl Iterator<Item = [DVec2; 2]> + use<> {
    cycle(&ring.ring().near(window)).collect::<Vec<_>>().into_iter()
}
