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
mod plan;
mod raster;
mod simplify;
mod survey;
mod trace;

use std::sync::{Arc, Weak};

use glam::{DVec2, DVec3, I64Vec2, IVec2, Vec3Swizzles};

pub use blocks::BlockCache;
pub use cells::CellSize;
pub use column::Verdict as Footing;
pub use plan::{cell_for_agent, choose_cell, choose_grid};
pub use survey::{Fate, Obstruction, Slab, Survey};

use super::seams::Seam;
use super::{Stopwatch, TileJob};
use crate::geometry::boolean::Outline;
use crate::geometry::space::raised;
use crate::geometry::{Bounds, cycle, lattice};
use crate::mesh::{Corner, Detail, Fit};
use crate::scene::{Model, Scene, Terrain};
use cells::Cells;
use column::Limits;
use erode::Erosion;
use field::Field;
use heights::Heights;
use layers::Layers;
use trace::{Beyond, Post, Tracer};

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

    fn cells_round(&self, frame: Bounds, radius: f64) -> Cells {
        self.cell.covering(frame).grown(Erosion::halo(radius / self.cell.length()))
    }
}

/// Ground of one tile that does not lie over itself.
pub struct Layer {
    pub outline: Outline,
    /// The outline before it was simplified.
    pub traced: Outline,
    pub seams: Vec<Seam>,
    heights: Heights,
    cells: Cells,
    cell: CellSize,
    tolerance: f64,
}

impl Layer {
    pub fn height_at(&self, place: DVec2) -> f64 {
        self.heights.at(self.cell.to_cells(self.cells, place))
    }

    pub fn height_range(&self) -> [f64; 2] {
        self.heights.range.map(f64::from)
    }

    pub fn fit(&self, ring: &[Corner]) -> Fit {
        let in_cells = |corner: &Corner| raised(self.cell.to_cells(self.cells, corner.at), corner.height.into());
        let ring: Vec<DVec3> = ring.iter().map(in_cells).collect();
        let drape::Draped { mut points, facets, error } = drape::drape(&ring, &self.heights, self.tolerance);
        points.iter_mut().for_each(|point| *point = raised(self.cell.to_world(self.cells, point.xz()), point.y));
        Fit { detail: (!facets.is_empty()).then(|| Arc::new(Detail { points, facets })), error: error as f32 }
    }
}

/// A tile's ground, up to the split into layers.
struct Sorted {
    field: Arc<Field>,
    erosion: Erosion,
    layers: Layers,
    /// The tile's first cell in the field, and the one past its last.
    frame: [IVec2; 2],
}

impl Sorted {
    fn of(level: &Heightfield, job: &TileJob, clock: &mut Stopwatch) -> Self {
        let (own, cells) = (level.cell.covering(job.frame), level.cells_round(job.frame, job.agent.radius));
        let field = Arc::new(level.field(cells, &job.rings, clock));
        let erosion = Erosion::of(&field, (job.agent.radius / level.cell.length()) as f32);
        clock.lap(|times| &mut times.erosion);
        let frame = [own.min, own.end()].map(|corner| (corner - field.cells.min).as_ivec2());
        let layers = Layers::of(&field, &erosion, frame);
        clock.lap(|times| &mut times.layers);
        Self { field, erosion, layers, frame }
    }
}

impl Heightfield {
    pub(super) fn layers(&self, job: &TileJob, clock: &mut Stopwatch) -> Vec<Layer> {
        let Sorted { field, erosion, layers, frame } = &Sorted::of(self, job, clock);
        let steps = self.cell.steps() as f64;
        let first: I64Vec2 = field.cells.min * self.cell.steps() - job.origin();
        let to_local = |post: &Post| (first + (post.at * steps + 0.5).as_i64vec2()).as_ivec2();
        // A slanted wall is known to a quarter of a cell, always on the safe side, so its trace is a little ragged.
        let slack = (steps / 6.0).min(job.agent.radius * lattice::STEPS / 8.0);

        let layer = |(rings, heights): (Vec<Vec<Post>>, Heights)| {
            let (mut seams, mut stakes) = (Vec::new(), Vec::new());
            for ring in &rings {
                let mut staked: Vec<simplify::Stake> = Vec::with_capacity(ring.len());
                for [before, post] in cycle(ring) {
                    let (at, is_fixed) =
                        (to_local(&post), before.beyond != Beyond::Wall || post.beyond != Beyond::Wall);
                    match staked.last_mut().filter(|last| last.0 == at) {
                        Some(last) => last.1 |= is_fixed,
                        None => staked.push((at, is_fixed)),
                    }
                    if let Beyond::Layer(other) = before.beyond {
                        seams.push(Seam { ends: [to_local(&before), at], other });
                    }
                }
                if staked[0].0 == staked[staked.len() - 1].0 {
                    staked[0].1 |= staked.pop().is_some_and(|last| last.1);
                }
                stakes.push(staked);
            }
            Layer {
                outline: simplify::simplify(&stakes, steps, slack),
                traced: stakes.iter().map(|ring| ring.iter().map(|stake| stake.0).collect()).collect(),
                seams,
                heights,
                cells: field.cells,
                cell: self.cell,
                tolerance: self.tolerance,
            }
        };
        let rings = Tracer { field, erosion, layers, frame: *frame }.rings();
        rings.into_iter().zip(Heights::of_layers(field, layers)).map(layer).collect()
    }
}
