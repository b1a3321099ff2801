//! The stages in order, from a tile's field to an outline for each of its layers.

use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2, IVec2, Vec3Swizzles};

use super::cells::{CellSize, Cells};
use super::erode::Erosion;
use super::field::Field;
use super::heights::Heights;
use super::layers::Layers;
use super::trace::{Beyond, Post, Tracer};
use super::{Heightfield, drape, simplify};
use crate::bake::seams::Seam;
use crate::bake::{Stopwatch, TileJob};
use crate::geometry::boolean::Outline;
use crate::geometry::space::raised;
use crate::geometry::{cycle, lattice};
use crate::mesh::{Corner, Detail, Fit};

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
pub(super) struct Sorted {
    pub field: Arc<Field>,
    pub erosion: Erosion,
    pub layers: Layers,
    /// The tile's first cell in the field, and the one past its last.
    pub frame: [IVec2; 2],
}

impl Sorted {
    pub fn of(level: &Heightfield, job: &TileJob, clock: &mut Stopwatch) -> Self {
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
    pub(in crate::bake) fn layers(&self, job: &TileJob, clock: &mut Stopwatch) -> Vec<Layer> {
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
