//! The walkable outlines of a 3D tile: spans, filters, erosion and layers. A file for each stage.

mod bevels;
mod blocks;
mod cells;
mod column;
mod drape;
mod erode;
mod field;
mod heights;
mod layers;
mod limits;
mod outline;
mod plan;
mod raster;
mod simplify;
mod survey;
mod trace;

use std::sync::{Arc, Weak};

use glam::I64Vec2;

pub use blocks::BlockCache;
pub use cells::CellSize;
pub use column::Footing;
pub use outline::Layer;
pub use plan::{cell_for_agent, choose_cell, choose_grid};
pub use survey::{Fate, Obstruction, Slab, Survey};

use super::{SolidRing, Stopwatch};
use crate::geometry::Bounds;
use crate::scene::{Model, Scene, Terrain};
use blocks::Block;
use cells::Cells;
use erode::Erosion;
use field::Field;
use limits::Limits;

/// What every tile of a heightfield bake has in common.
#[derive(Clone, Debug)]
pub struct Heightfield {
    pub models: Vec<Arc<Model>>,
    terrain: Option<Terrain>,
    pub cell: CellSize,
    /// How far the mesh may be above or below the ground.
    pub tolerance: f64,
    limits: Limits,
    /// Held by the world, so that old snapshots do not keep it alive.
    cache: Weak<BlockCache>,
}

impl Heightfield {
    /// With the cache that the caller is to hold. `earlier` is of the same imports, and lends its own if that still holds.
    pub fn new(scene: &Scene, cell: CellSize, earlier: Option<&Self>) -> (Arc<Self>, Arc<BlockCache>) {
        let models: Vec<Arc<Model>> = scene.models().cloned().collect();
        let ends = models.iter().flat_map(|model| [model.volume.min.y, model.volume.max.y]);
        let limits = Limits::new(&scene.agent, ends.fold(64.0, |farthest, end| end.abs().max(farthest)));
        let cache = earlier.filter(|old| old.cell == cell && old.limits == limits).and_then(Self::cache);
        let cache = cache.unwrap_or_else(|| Arc::new(BlockCache::new(scene.is_on_demand())));
        (
            Arc::new(Self {
                models,
                terrain: scene.terrain.clone(),
                cell,
                tolerance: plan::tolerance(scene),
                limits,
                cache: Arc::downgrade(&cache),
            }),
            cache,
        )
    }

    pub fn cache(&self) -> Option<Arc<BlockCache>> {
        self.cache.upgrade()
    }

    /// The part of a tile to bake: the whole cells of `frame` that the level reaches.
    pub fn frame(&self, frame: Bounds, extent: Bounds) -> Bounds {
        let part = frame.intersection(extent.grown(2.0 * self.cell.length()));
        self.cell.bounds(if part.is_empty() {
            Cells::between(I64Vec2::ZERO, I64Vec2::ZERO)
        } else {
            self.cell.inside(part)
        })
    }

    /// How far outside a tile a shape can still change it.
    pub fn halo(&self, radius: f64) -> f64 {
        f64::from(Erosion::halo(radius / self.cell.length()) + self.longest_bevel() + 2) * self.cell.length()
    }

    /// All that is rasterised for a frame.
    pub fn window(&self, frame: Bounds, radius: f64) -> Bounds {
        self.cell.bounds(blocks::cells_of(blocks::blocks_under(
            self.cells_round(frame, radius).grown(self.longest_bevel() + 1),
        )))
    }

    /// The most cells that a bevel may be across.
    fn longest_bevel(&self) -> i32 {
        (1.5 * f64::from(self.limits.climb) / self.cell.length()).ceil().min(16.0) as i32
    }

    /// A field that is true throughout `cells`, and may be larger.
    fn field(&self, cells: Cells, rings: &[SolidRing], clock: &mut Stopwatch) -> Field {
        let blocks = self.blocks(cells, rings);
        if !blocks.iter().any(|block| block.has_bevels) {
            clock.lap(|times| &mut times.spans);
            return Field::new(cells, self.limits, blocks);
        }
        let cells = cells.grown(self.longest_bevel() + 1);
        let blocks = self.blocks(cells, rings);
        clock.lap(|times| &mut times.spans);
        let mut field = Field::new(cells, self.limits, blocks);
        bevels::settle(&mut field, self.longest_bevel() as usize);
        field
    }

    fn blocks(&self, cells: Cells, rings: &[SolidRing]) -> Vec<Arc<Block>> {
        let Cells { min, size } = blocks::blocks_under(cells);
        let places = (0..size.y).flat_map(|z| (0..size.x).map(move |x| min + I64Vec2::new(x.into(), z.into())));
        places.map(|place| self.block(place, rings)).collect()
    }

    fn cells_round(&self, frame: Bounds, radius: f64) -> Cells {
        self.cell.covering(frame).grown(Erosion::halo(radius / self.cell.length()))
    }
}
