//! Choosing the tolerances and the tiles of a 3D bake.

use glam::{DVec2, Vec3Swizzles};

use crate::bake::density::uncrowded;
use crate::bake::heightfield::tolerances::Tolerances;
use crate::geometry::TileGrid;
use crate::scene::{Invalid, Scene};

/// The finest cell size. An outline is only accurate to about half of this.
const LEAST_CELL: f64 = 0.004;
/// A level with no more triangles than this is one tile, and tiles shrink until a typical triangle shares its own with
/// about the second number.
const TRIANGLES: [f64; 2] = [250_000.0, 16_000.0];
/// The same for a level whose ground would fill more than [`MOST_COLUMNS`], since each triangle may then take many.
const TRIANGLES_IF_WIDE: [f64; 2] = [4_000.0, 4_000.0];
const MOST_COLUMNS: f64 = 1e6;
const MOST_SAMPLES: usize = 4_000;

/// How much ground the outline may give up to save a vertex. By default that is enough to square a right-angled corner,
/// and never so much that a point of the ground is too far from the mesh to be moved onto it.
pub fn cell_size(scene: &Scene) -> f64 {
    scene.settings.cell_size.unwrap_or((scene.agent.radius / 2.0).max(LEAST_CELL))
}

pub fn check_cell_size(scene: &Scene) -> Result<(), Invalid> {
    let Some(size @ ..LEAST_CELL) = scene.settings.cell_size else { return Ok(()) };
    let cause = format!("a cell of size {size} is finer than a bake can tell apart; use {LEAST_CELL} or more");
    Err(Invalid::new(cause).within("cell_size").within("bake"))
}

/// How closely the mesh follows the ground. Even with a path's own error added, it stays within the agent's climb.
pub fn tolerance(scene: &Scene) -> f64 {
    let agent = scene.agent;
    let wanted = scene.settings.cell_height.unwrap_or(agent.max_climb / 2.0);
    wanted.min(0.6 * agent.max_climb).min(agent.height / 4.0).max(agent.height / 200.0).max(1e-4)
}

/// A smaller tile would spend its time on its halo. Terrain gets tiles of this size, since agents wait for each.
pub fn least_tile(scene: &Scene) -> f64 {
    let most = if scene.has_built_in_terrain() { 256.0 } else { 65_536.0 };
    (16.0 * scene.agent.height).log2().round().exp2().clamp(0.25, most)
}

/// `vertices` are those of the scene's own shapes.
pub fn choose_grid(scene: &Scene, vertices: impl Iterator<Item = DVec2> + Clone) -> TileGrid {
    let extent = scene.extent();
    let single = TileGrid::single(extent);
    let fits_one = single.count_in(extent.grown(Tolerances::of(scene).reach())) <= 1.0 && !scene.is_endless();
    let largest = if fits_one { single } else { TileGrid::new(TileGrid::MAX_SIDE - 1.0) };
    match scene.settings.tile_size {
        Some(side) if side > 0.0 && side < TileGrid::MAX_SIDE => return TileGrid::new(side),
        Some(_) => return largest,
        None if scene.terrain.is_some() => return TileGrid::new(least_tile(scene)),
        None => {}
    }
    // Each vertex of a shape makes about four triangles.
    let count = scene.models().map(|model| model.len()).sum::<usize>() + 4 * vertices.clone().count();
    let ground: f64 = scene.models().map(|model| model.measures.facing[0]).sum();
    let is_wide = ground > MOST_COLUMNS * Tolerances::of(scene).cell.powi(2);
    let [in_a_level, in_a_tile] = if is_wide { TRIANGLES_IF_WIDE } else { TRIANGLES };
    if count as f64 <= in_a_level {
        return largest;
    }
    let stride = count.div_ceil(MOST_SAMPLES);
    let corners =
        scene.models().flat_map(|model| (0..model.len()).step_by(stride).map(|face| model.triangle(face)[0].xz()));
    let samples: Vec<DVec2> =
        corners.chain(vertices.step_by(stride.div_ceil(4))).filter(|&at| extent.contains(at)).collect();
    uncrowded(extent, &[extent], &samples, in_a_tile / stride as f64, least_tile(scene))
}
