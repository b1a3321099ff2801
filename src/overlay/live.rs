//! The window's work for one edit, without a window, for the benchmarks.

use super::{Figure, Layer, TileLayer, TileLayerCache, View};
use crate::scene::{BakeError, Scene};
use crate::world::{Progress, World};

/// What the window does for an edit, short of the GPU: it bakes, and draws the tile layers that changed.
pub struct LiveDrawing {
    world: World,
    tile_layers: TileLayerCache<Vec<Figure>>,
}

impl LiveDrawing {
    /// Nothing is baked yet.
    pub fn new(scene: &Scene) -> Result<Self, BakeError> {
        Ok(Self { world: World::new(scene)?, tile_layers: TileLayerCache::default() })
    }

    /// Returns how many tile layers were drawn anew, with the whole scene in view.
    pub fn show(&mut self, scene: &Scene) -> Result<usize, BakeError> {
        self.world.update(scene)?;
        let Ok(baked) = self.world.bake(&Progress::default()) else { return Ok(0) };
        let layers = Layer::drawn(&Layer::defaults(), scene);
        let mut drawn = 0;
        self.tile_layers.update(&View::whole(&baked, &layers), |tile_layers| {
            drawn += tile_layers.len();
            Some(TileLayer::figures_of(tile_layers))
        });
        Ok(drawn)
    }
}
