//! Which tiles a scene has.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3Swizzles;
use rustc_hash::FxHashSet;

use crate::bake::{MAX_TILES, Solid};
use crate::error_kind::ErrorKind;
use crate::geometry::{Bounds, TileCoord, TileGrid, lattice};
use crate::scene::{BakeError, Invalid, Model, Scene};
use crate::words;

/// An obstacle off the floor gets tiles of its own, so that it can be seen, unless it would need more than this.
const MOST_TILES_OFF_THE_FLOOR: f64 = 64.0;

pub fn within(
    region: Bounds,
    scene: &Scene,
    grid: TileGrid,
) -> Result<impl Iterator<Item = TileCoord> + use<>, BakeError> {
    if grid.count_in(region) > MAX_TILES as f64 {
        Err(too_many_for(region, scene, grid))
    } else {
        Ok(grid.tiles_in(region))
    }
}

/// The tiles under the bounds of each triangle, so that empty space between the parts of a level costs nothing.
pub fn under_models<'a>(
    models: impl Iterator<Item = &'a Arc<Model>>,
    scene: &Scene,
    grid: TileGrid,
) -> Result<FxHashSet<TileCoord>, BakeError> {
    let (mut tiles, mut done) = (FxHashSet::default(), Bounds::EMPTY);
    if scene.bake_kind().is_finished() {
        return Ok(FxHashSet::from_iter([TileCoord { row: 0, column: 0 }]));
    }
    for triangle in models.flat_map(|model| model.triangles()) {
        let plan = Bounds::of(triangle.map(|corner| corner.xz()));
        if done.encloses(plan) {
            continue;
        }
        let region = scene.settings.confine(Bounds { min: plan.min, max: plan.max + lattice::STEP / 2.0 });
        if grid.count_in(region) > MAX_TILES as f64 || tiles.len() > MAX_TILES {
            return Err(too_many(scene, grid));
        }
        done = Bounds::EMPTY;
        for coord in grid.tiles_in(region) {
            tiles.insert(coord);
            done = done.union(grid.bounds(coord));
        }
    }
    Ok(tiles)
}

pub fn under_solids<'a>(
    solids: impl Iterator<Item = &'a Solid>,
    scene: &Scene,
    grid: TileGrid,
) -> Result<BTreeSet<TileCoord>, BakeError> {
    let (mut tiles, gives_ground) = (BTreeSet::new(), scene.gives_ground());
    let mut floors: Vec<Bounds> = Vec::new();
    let mut others: Vec<Bounds> = Vec::new();
    for solid in solids {
        let regions = solid.rings.iter().map(|ring| scene.settings.confine(ring.bounds()));
        (if gives_ground(&solid.piece) { &mut floors } else { &mut others }).extend(regions);
    }
    for region in floors {
        if grid.count_in(region) > MAX_TILES as f64 {
            return Err(too_many(scene, grid));
        }
        tiles.extend(grid.tiles_in(region));
        if tiles.len() > MAX_TILES {
            return Err(too_many(scene, grid));
        }
    }
    for region in others.into_iter().filter(|&region| grid.count_in(region) <= MOST_TILES_OFF_THE_FLOOR) {
        if tiles.len() < MAX_TILES {
            tiles.extend(grid.tiles_in(region));
        }
    }
    Ok(tiles)
}

pub fn too_many(scene: &Scene, grid: TileGrid) -> BakeError {
    too_many_for(scene.extent(), scene, grid)
}

fn too_many_for(extent: Bounds, scene: &Scene, grid: TileGrid) -> BakeError {
    let fits = |side: &f64| TileGrid::new(*side).count_in(extent) <= MAX_TILES as f64;
    let enough = (-6..17).map(|power| f64::from(power).exp2()).find(fits).unwrap_or(TileGrid::MAX_SIDE);
    let side = scene.settings.tile_size.or(grid.tile_size()).unwrap_or(TileGrid::MAX_SIDE);
    let cause =
        format!("tiles of size {side} would number more than {}; use {enough} or more", words::grouped(MAX_TILES));
    BakeError(Invalid::new(cause).of_kind(ErrorKind::TooLarge).within("tile_size").within("bake"))
}
