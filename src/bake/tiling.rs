//! Choosing the tile grid.

use glam::DVec2;

use super::density::uncrowded;
use super::{Solid, heightfield};
use crate::geometry::{Bounds, TileGrid};
use crate::scene::{Invalid, Recipe, Role, Scene, Terrain};

pub const MAX_TILES: usize = 250_000;

/// A scene with no more vertices than this is one tile, so that its pictures show the algorithms and not the tiling.
const SMALL_SCENE: usize = 2_000;
/// Ear clipping is quadratic in holes, so tiles shrink until a typical vertex shares its tile with about this many.
const VERTICES_IN_A_TILE: f64 = 600.0;
const MOST_CHUNKS_ACROSS: f64 = 16.0;
const MOST_SAMPLES: usize = 30_000;

/// Refuses settings that are valid in a scene, but that no bake can carry out.
pub fn check_settings(scene: &Scene) -> Result<(), Invalid> {
    scene.terrain.as_ref().map_or(Ok(()), |terrain| check_reach(scene, terrain))?;
    if scene.bake_kind().is_heightfield() { heightfield::check_cell_size(scene) } else { Ok(()) }
}

/// Refuses settings with which one tile would need a vast number of chunks.
fn check_reach(scene: &Scene, terrain: &Terrain) -> Result<(), Invalid> {
    let widest = MOST_CHUNKS_ACROSS * terrain.chunk_size();
    if scene.settings.tile_size.is_some_and(|side| side == 0.0 || side > widest)
        && (scene.is_endless() || scene.extent().size().max_element() > widest)
    {
        let cause = format!("a tile of terrain may be at most {widest} across, so there cannot be just one");
        return Err(Invalid::new(cause).within("tile_size").within("bake"));
    }
    let radius = scene.agent.radius;
    let most = Recipe::MOST_RADIUS;
    if radius > most && scene.has_built_in_terrain() {
        let cause = format!("must be at most {most} on terrain, but is {radius}");
        return Err(Invalid::new(cause).within("radius").within("agent"));
    }
    Ok(())
}

pub fn choose_grid<'a>(scene: &Scene, solids: impl Iterator<Item = &'a Solid> + Clone) -> TileGrid {
    if scene.bake_kind().is_finished() {
        return TileGrid::single(scene.extent());
    } else if scene.bake_kind().is_heightfield() {
        return heightfield::choose_grid(scene, solids.flat_map(|solid| &solid.rings).flat_map(|ring| ring.points()));
    }
    if let Some(terrain) = &scene.terrain {
        let side = |asked: f64| if asked > 0.0 { asked } else { TileGrid::MAX_SIDE };
        return TileGrid::new(scene.settings.tile_size.map_or(terrain.chunk_size(), side));
    }
    let floor_rings = solids.clone().filter(|solid| solid.piece.role == Role::Floor).flat_map(|solid| &solid.rings);
    let floors: Vec<Bounds> = floor_rings.map(|ring| scene.settings.confine(ring.bounds())).collect();
    let extent = floors.iter().copied().fold(Bounds::EMPTY, Bounds::union);
    let single = TileGrid::single(extent);
    match scene.settings.tile_size {
        Some(side) if side > 0.0 && side < TileGrid::MAX_SIDE => return TileGrid::new(side),
        Some(_) => return single,
        None => {}
    }
    let vertices =
        solids.flat_map(|solid| &solid.rings).flat_map(|ring| ring.points()).filter(|&point| extent.contains(point));
    let count = vertices.clone().count();
    if count <= SMALL_SCENE {
        return single;
    }
    let stride = count.div_ceil(MOST_SAMPLES);
    let samples: Vec<DVec2> = vertices.step_by(stride).collect();
    // A tile of much less than eight radii would spend its time on its halo.
    uncrowded(extent, &floors, &samples, VERTICES_IN_A_TILE / stride as f64, (8.0 * scene.agent.radius).max(0.25))
}
