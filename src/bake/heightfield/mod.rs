//! The walkable outlines of a 3D tile. A folder for each stage.
//!
//! ```text
//! faces --> ground --> layers --> outline, less props --> (ears, flips, merge) --> detail
//!           \_______________/
//!           kept while the radius is dragged, or a prop moved
//! ```
//!
//! Known limits: an agent does not go down into a gap that it can walk over. If its radius and its climb are both over
//! 0.4 of its height, its treads must be half as deep as the lesser of those two.

mod cache;
mod detail;
pub(super) mod faces;
mod ground;
mod input;
mod inspect;
mod layers;
mod outline;
mod props;
#[cfg(test)]
mod tests;
mod tiling;
pub(super) mod tolerances;

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Weak};

use rustc_hash::FxHasher;

pub use cache::GroundCache;
pub use ground::{Filter, Source};
pub use input::TileInput;
pub use inspect::{Fate, Floor, GroundQuery, Obstruction, Part, ReflexCorner};
pub use outline::{Layer, Seam};
pub use tiling::{check_cell_size, choose_grid, least_tile};

use super::Stopwatch;
use crate::geometry::{Bounds, Interval, TileGrid};
use crate::scene::{Role, Scene};
use cache::Slot;
use faces::Faces;
use ground::Ground;
use input::LevelInput;
use props::Prop;
use tolerances::{LEAST_RADIUS, Tolerances};

/// What every tile of a heightfield bake has in common.
#[derive(Debug)]
pub struct Heightfield {
    pub(super) input: Arc<LevelInput>,
    /// How much ground the outline may give up to save a vertex.
    pub cell: f64,
    /// How far the mesh may be above or below the ground.
    pub tolerance: f64,
    /// How far outside a tile its ground is worked out.
    pub halo: f64,
    /// The same level for the agent as it stands, if it can crouch. It has to wherever that finds no ground.
    upright: Option<Arc<Self>>,
    /// Held by the world, so that old snapshots do not keep it alive.
    cache: Weak<GroundCache>,
}

impl Heightfield {
    /// Also returns the cache, which the caller must keep alive. `earlier` has the same imports and grid, and its cache
    /// is reused if that is still valid.
    pub fn new(scene: &Scene, grid: TileGrid, earlier: Option<&Self>) -> (Arc<Self>, Arc<GroundCache>) {
        let tolerances = Tolerances::of(scene);
        // The halo has room for a much wider agent, so that the same ground serves as the radius is dragged.
        let side = scene.settings.confine(Bounds::EVERYWHERE).size().max_element().min(grid.side());
        let spare = (scene.agent.height / 2.0).clamp(side / 32.0, side / 4.0);
        let needed = 1.05 * scene.agent.radius + 4.0 * LEAST_RADIUS;
        let halo = tolerances.reach() + if needed <= spare { spare } else { needed.log2().ceil().exp2() };
        let upright = scene.crouches().then(|| Tolerances::of(&scene.for_agent(scene.agent.upright())));
        let is_alike = |old: &&Self| {
            let old_upright = old.upright.as_ref().map(|upright| upright.input.tolerances);
            old.halo == halo && old.input.tolerances == tolerances && old_upright == upright
        };
        let cache = earlier.filter(is_alike).and_then(Self::cache);
        let cache = cache.unwrap_or_else(|| Arc::new(GroundCache::new(scene.is_on_demand())));
        let level = |tolerances: Tolerances, upright: Option<Arc<Self>>| {
            Arc::new(Self {
                input: Arc::new(LevelInput::new(scene, tolerances)),
                cell: tiling::cell_size(scene),
                tolerance: tiling::tolerance(scene),
                halo,
                upright,
                cache: Arc::downgrade(&cache),
            })
        };
        let heightfield = level(tolerances, upright.map(|tolerances| level(tolerances, None)));
        (heightfield, cache)
    }

    pub fn cache(&self) -> Option<Arc<GroundCache>> {
        self.cache.upgrade()
    }

    /// The tile's ground between two heights. What it has beyond them may be incomplete.
    fn ground(&self, slot: Slot, tile: TileInput, heights: Interval, clock: &mut Stopwatch) -> Arc<Ground> {
        let mut hasher = FxHasher::default();
        let shapes = tile.rings.iter().filter(|ring| ring.piece().role != Role::Area);
        shapes.for_each(|ring| ring.solid.serial.hash(&mut hasher));
        let near = self.input.models.iter().filter(|model| model.volume.plan().overlaps(tile.window));
        near.for_each(|model| model.serial.hash(&mut hasher));
        let space = tile.space(heights);
        [space.min, space.max].map(|corner| corner.to_array().map(f64::to_bits)).hash(&mut hasher);
        match self.cache() {
            Some(cache) => cache
                .get_or_make((slot, self.upright.is_some()), hasher.finish(), || self.new_ground(tile, heights, clock)),
            None => Arc::new(self.new_ground(tile, heights, clock)),
        }
    }

    fn new_ground(&self, tile: TileInput, heights: Interval, clock: &mut Stopwatch) -> Ground {
        let faces = Faces::gather(&self.input, tile.window, tile.origin, tile.rings);
        Ground::new(&faces, tile.space(heights), tile.origin, clock)
    }

    /// The tile's ground without its props.
    fn ground_under(&self, props: &[Prop], tile: TileInput, clock: &mut Stopwatch) -> Arc<Ground> {
        let mut rings = tile.rings.to_vec();
        rings.retain(|ring| props.iter().all(|prop| prop.serial != ring.solid.serial));
        self.ground(Slot::Tile(tile.coord), TileInput { rings: &rings, ..tile }, Interval::ALL, clock)
    }
}
