use rustc_hash::FxHashMap;

use super::{Layer, sheets};
use crate::bake::Stage;
use crate::geometry::{Bounds, TileCoord};
use crate::scene::Scene;
use crate::world::{BakeError, Progress, World};

/// What the window does for an edit, short of the GPU: it bakes every stage, and draws the sheets that changed.
pub struct LiveDrawing {
    world: World,
    versions: FxHashMap<(Layer, TileCoord), u64>,
}

impl LiveDrawing {
    /// Nothing is baked yet.
    pub fn new(scene: &Scene) -> Result<Self, BakeError> {
        Ok(Self { world: World::with_stages(scene, &Stage::ALL)?, versions: FxHashMap::default() })
    }

    /// Returns how many sheets were drawn anew, with the whole scene in view.
    pub fn show(&mut self, scene: &Scene) -> Result<usize, BakeError> {
        self.world.update(scene)?;
        let (Ok(baked), layers) = (self.world.bake(&Progress::default()), Layer::defaults()) else { return Ok(0) };
        let all = sheets(&baked, Stage::Merged, &layers, Bounds::EVERYWHERE);
        let changed =
            all.filter(|sheet| self.versions.insert((sheet.layer, sheet.coord), sheet.version) != Some(sheet.version));
        Ok(changed.inspect(|sheet| drop(std::hint::black_box(sheet.figure()))).count())
    }
}
