//! Baking a world a few tiles at a time, and forgetting them again.

use std::sync::Arc;

use super::{Progress, World, tiles};
use crate::bake::{BakedTile, bake_tile};
use crate::geometry::lattice::STEP;
use crate::geometry::{Bounds, TileCoord};
use crate::mesh::NavMesh;
use crate::scene::{BakeError, Scene};

impl World {
    /// Bakes the tiles between two opposite corners, each `[x, z]`, and returns the mesh of all that are baked. In
    /// whatever order a world is baked, its tiles come out the same. It fails for more than 250,000 tiles.
    pub fn mesh_within(&mut self, corners: [[f64; 2]; 2]) -> Result<NavMesh, BakeError> {
        self.mesh_within_until(corners, &Progress::default())
    }

    /// If `progress` is cancelled, the mesh lacks the tiles that were not yet baked.
    pub(crate) fn mesh_within_until(
        &mut self,
        corners: [[f64; 2]; 2],
        progress: &Progress,
    ) -> Result<NavMesh, BakeError> {
        let region = region_between(corners);
        if self.scene.is_endless() {
            let unbaked: Vec<TileCoord> =
                tiles::within(region, &self.scene, self.grid)?.filter(|&coord| self.is_unbaked(coord)).collect();
            self.dirty.extend(unbaked);
        }
        self.bake_tiles(region, progress);
        Ok(self.snapshot().mesh().clone())
    }

    /// Forgets the tiles that meet the rectangle between two opposite corners. Later meshes lack them until they are
    /// baked again.
    pub fn forget_within(&mut self, corners: [[f64; 2]; 2]) {
        let gone: Vec<TileCoord> =
            self.known().filter(|&coord| self.grid.bounds(coord).overlaps(region_between(corners))).collect();
        gone.into_iter().for_each(|coord| self.forget_tile(coord));
    }

    /// A world that is only ever baked in part. It keeps every island, since `keep` and `min_island_area` need all.
    pub(crate) fn partial(scene: &Scene) -> Result<Self, BakeError> {
        Ok(Self { is_partial: true, ..Self::new(scene)? })
    }

    /// Whether a tile may have ground, and has not been baked.
    pub(crate) fn is_unbaked(&self, coord: TileCoord) -> bool {
        !self.tiles.contains_key(&coord) && (self.scene.is_endless() || self.dirty.contains(&coord))
    }

    pub(crate) fn known(&self) -> impl Iterator<Item = TileCoord> {
        self.tiles.keys().copied()
    }

    /// A tile's bake as a closure that can run on any thread.
    pub(crate) fn prepare(&self, coord: TileCoord) -> impl FnOnce() -> BakedTile + Send + use<> {
        let (job, terrain, stages) = (self.job(coord), self.scene.terrain.clone(), self.stages.clone());
        move || bake_tile(job.with_terrain(terrain.as_ref()), &stages)
    }

    /// The tile must have been [prepared](Self::prepare) since the last update.
    pub(crate) fn insert(&mut self, tile: Arc<BakedTile>) {
        self.dirty.remove(&tile.job.coord);
        self.tiles.insert(tile.job.coord, tile);
    }

    pub(crate) fn forget_tile(&mut self, coord: TileCoord) {
        match self.tiles.remove(&coord) {
            Some(_) if self.scene.is_endless() => _ = self.dirty.remove(&coord),
            Some(_) => _ = self.dirty.insert(coord),
            None => {}
        }
    }

    /// Bakes the known tiles that are out of date, and returns how many. If `progress` is cancelled, the rest stay
    /// dirty.
    pub(crate) fn rebake_known(&mut self, progress: &Progress) -> usize {
        let stale: Vec<TileCoord> = self.known().filter(|coord| self.dirty.contains(coord)).collect();
        self.bake_these(&stale, progress);
        stale.iter().filter(|coord| !self.dirty.contains(coord)).count()
    }
}

/// The rectangle between two corners, shrunk so as to miss the tiles that it only touches. It always has some area, so
/// it meets at least one tile.
fn region_between(corners: [[f64; 2]; 2]) -> Bounds {
    let Bounds { min, max } = Bounds::of(corners.map(glam::DVec2::from))
        .intersection(Bounds::at(glam::DVec2::ZERO).grown(crate::scene::MAX_COORDINATE));
    Bounds { min, max: max.max(min + 2.0 * STEP) }.grown(-STEP / 2.0)
}
