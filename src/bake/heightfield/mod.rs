//! The walkable outlines of a 3D tile, cut exactly from the level's own triangles. A file for each stage.
//!
//! ```text
//! faces --> filters --> steps --> spans --> treads --> surface --> charts --> layers     (kept for any radius)
//! layers --> erode --> simplify --> outlines;  polygons --> drape --> detail;  mesh --> leaps --> links
//! ```

mod band;
mod cache;
mod charts;
mod delaunay;
mod drape;
mod erode;
mod faces;
mod filters;
mod ground;
mod heights;
mod input;
mod layers;
mod leaps;
mod limits;
mod notches;
mod outline;
mod outlook;
mod patches;
mod pieces;
mod plan;
mod rim;
mod simplify;
mod spans;
mod steps;
mod surface;
mod survey;
#[cfg(test)]
mod tests;
mod treads;
mod view;

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Weak};

use rustc_hash::FxHasher;

pub use cache::GroundCache;
pub use filters::Filter;
pub use input::TileInput;
pub use leaps::{LeapLink, LeapSearch};
pub use outline::{Layer, Seam};
pub use plan::{check_cell_size, choose_grid, least_tile};
pub use survey::{Floor, Obstruction, ReflexCorner, Survey};
pub use view::{Fate, Part};

use super::Stopwatch;
use crate::geometry::{Bounds, TileGrid};
use crate::scene::{Role, Scene};
use ground::Ground;
use input::LevelInput;
use limits::Limits;

/// What every tile of a heightfield bake has in common.
#[derive(Debug)]
pub struct Heightfield {
    input: LevelInput,
    /// How much ground the outline may give up to save a vertex.
    pub cell: f64,
    /// How far the mesh may be above or below the ground.
    pub tolerance: f64,
    /// How far outside a tile its ground is worked out.
    pub halo: f64,
    /// Held by the world, so that old snapshots do not keep it alive.
    cache: Weak<GroundCache>,
}

impl Heightfield {
    /// Also returns the cache, which the caller must keep alive. `earlier` has the same imports and grid, and its cache
    /// is reused if that is still valid.
    pub fn new(scene: &Scene, grid: TileGrid, earlier: Option<&Self>) -> (Arc<Self>, Arc<GroundCache>) {
        let limits = Limits::of(scene);
        // The halo has room for a much wider agent, so that the same ground serves as the radius is dragged.
        let side = scene.settings.confine(Bounds::EVERYWHERE).size().max_element().min(grid.side());
        let spare = (scene.agent.height / 2.0).clamp(side / 32.0, side / 4.0);
        let needed = 1.05 * scene.agent.radius + 4.0 * charts::LEAST_RADIUS;
        let halo = limits.reach() + if needed <= spare { spare } else { needed.log2().ceil().exp2() };
        let cache = earlier.filter(|old| old.halo == halo && old.input.limits == limits).and_then(Self::cache);
        let cache = cache.unwrap_or_else(|| Arc::new(GroundCache::new(scene.is_on_demand())));
        let level = Self {
            input: LevelInput {
                models: scene.models().cloned().collect(),
                areas: scene.face_areas(),
                terrain: scene.terrain.clone(),
                storeys: scene.storeys(),
                limits,
            },
            cell: plan::cell_size(scene),
            tolerance: plan::tolerance(scene),
            halo,
            cache: Arc::downgrade(&cache),
        };
        (Arc::new(level), cache)
    }

    pub fn cache(&self) -> Option<Arc<GroundCache>> {
        self.cache.upgrade()
    }

    fn ground(&self, tile: TileInput, clock: &mut Stopwatch) -> Arc<Ground> {
        let mut hasher = FxHasher::default();
        let shapes = tile.rings.iter().filter(|ring| ring.piece().role != Role::Area);
        shapes.for_each(|ring| ring.solid.serial.hash(&mut hasher));
        let near = self.input.models.iter().filter(|model| model.volume.plan().overlaps(tile.window));
        near.for_each(|model| model.serial.hash(&mut hasher));
        match self.cache() {
            Some(cache) => cache.get_or_make(tile.coord, hasher.finish(), || Ground::new(&self.input, tile, clock)),
            None => Arc::new(Ground::new(&self.input, tile, clock)),
        }
    }
}
