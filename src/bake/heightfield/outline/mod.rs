//! A layer's outline for one radius, and what the rest of the pipeline asks of it.

mod area_clip;
mod erode;
mod notches;
mod simplify;

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2};
use rayon::prelude::*;

use super::detail::{Drape, Heights};
use super::layers::RawLayer;
use super::{Heightfield, TileInput};
use crate::bake::heightfield::ground::Ground;
use crate::bake::{Phase, Stopwatch};
use crate::geometry::boolean::{self, Outline};
use crate::geometry::space::raised;
use crate::geometry::{Bounds, lattice};
use crate::mesh::{Corner, Fit, KindId};
use crate::scene::Piece;
use erode::Erosion;

/// Ground of one tile that does not lie over itself.
pub struct Layer {
    pub outlines: Vec<Outline>,
    /// The outlines before they were simplified.
    pub exact: Vec<Outline>,
    pub seams: Vec<Seam>,
    ground: Arc<Ground>,
    /// Its position among the ground's raw layers.
    pub(in crate::bake) raw_index: u32,
    level: Arc<Heightfield>,
    frame: Bounds,
}

impl Layer {
    pub(super) fn heights(&self) -> Heights<'_> {
        Heights { ground: &self.ground, raw: &self.ground.layers.raw_layers[self.raw_index as usize] }
    }

    pub fn height_at(&self, place: DVec2) -> f64 {
        self.heights().at(place - self.ground.origin)
    }

    pub fn height_range(&self) -> [f64; 2] {
        self.heights().raw.heights
    }

    fn drape(&self) -> Drape<'_> {
        Drape {
            heights: self.heights(),
            tolerance: self.level.tolerance,
            landing: self.level.input.tolerances.height / 4.0,
        }
    }

    pub fn storeys(&self) -> &[f64] {
        &self.level.input.storeys
    }

    /// A line with enough points between its ends to follow the ground.
    pub fn draped(&self, ends: [DVec3; 2]) -> Vec<DVec3> {
        let origin = raised(self.ground.origin, 0.0);
        let mut points = Vec::new();
        self.drape().add_edge(ends.map(|end| end - origin), &mut points);
        points.into_iter().map(|point| origin + point).chain([ends[1]]).collect()
    }

    pub fn fit(&self, ring: &[Corner]) -> Fit {
        let origin = raised(self.ground.origin, 0.0);
        let ring: Vec<DVec3> = ring.iter().map(|corner| corner.position() - origin).collect();
        let (detail, error) = self.drape().polygon(&ring);
        let detail = detail.map(|mut detail| {
            detail.points.iter_mut().for_each(|point| *point += origin);
            Arc::new(detail)
        });
        Fit { detail, error: error as f32 }
    }

    /// The parts of an area's `outlines` where this layer is within the area's heights.
    pub fn within_heights(&self, area: &Piece, outlines: Vec<Outline>) -> Vec<Outline> {
        let tolerances = &self.level.input.tolerances;
        let range = area.heights_among(self.storeys(), tolerances.height);
        let Some(clipped) = area_clip::of(self.heights(), range, &outlines, tolerances) else { return outlines };
        boolean::both(&outlines.concat(), &self.simplified_outward(clipped))
    }

    /// The ground of each area that is made of faces.
    pub fn face_areas(&self) -> Vec<(KindId, Vec<Outline>)> {
        let exact = if self.level.input.areas.is_empty() { Vec::new() } else { area_clip::of_faces(self.heights()) };
        exact.into_iter().map(|(kind, it)| (kind, boolean::positive(&self.simplified_outward(it), None))).collect()
    }

    /// Simplifies an area by growing it only, so that no thread of plain ground is left between two areas.
    fn simplified_outward(&self, area: Vec<Outline>) -> Outline {
        let outward: Outline = area.into_iter().flatten().map(|ring| ring.into_iter().rev().collect()).collect();
        let mut area = self.simplified(&[outward], self.level.cell / 4.0).remove(0);
        area.iter_mut().for_each(|ring| ring.reverse());
        area
    }

    /// Vertices on a seam or on the tile's border stay where they are.
    fn simplified(&self, outlines: &[Outline], depth: f64) -> Vec<Outline> {
        let is_fixed = |point: IVec2| {
            let place = lattice::unsnap(point.into());
            self.frame.has_on_side([place; 2]) || self.seams.iter().any(|seam| seam.holds(point))
        };
        simplify::simplify(outlines, is_fixed, depth * lattice::STEPS)
    }
}

impl Heightfield {
    pub fn layers(self: &Arc<Self>, tile: TileInput, clock: &mut Stopwatch) -> Vec<Layer> {
        let ground = self.ground(tile, clock);
        let frame = tile.frame.moved(-ground.origin);
        let erosion = Erosion::new(&ground.layers, tile.radius, self.cell);
        let eroded =
            ground.layers.raw_layers.par_iter().enumerate().map(|(number, it)| (number as u32, erosion.of(it, frame)));
        let eroded: Vec<(u32, Vec<Outline>)> = eroded.filter(|(_, outlines)| !outlines.is_empty()).collect();
        clock.lap(Phase::Erosion);

        let survivors: Vec<u32> = eroded.iter().map(|layer| layer.0).collect();
        let layer = |(raw_index, exact): (u32, Vec<Outline>)| {
            let seams = seams(&ground, raw_index, &survivors);
            let ground = Arc::clone(&ground);
            let level = Arc::clone(self);
            let layer = Layer { outlines: Vec::new(), exact, seams, ground, raw_index, level, frame };
            Layer { outlines: layer.simplified(&layer.exact, self.cell), ..layer }
        };
        eroded.into_iter().map(layer).collect()
    }
}

/// The portals from one raw layer to others. `survivors` are the raw layers that erosion left, in order.
fn seams(ground: &Ground, raw_index: u32, survivors: &[u32]) -> Vec<Seam> {
    let layers = &ground.layers;
    let RawLayer { charts, .. } = &layers.raw_layers[raw_index as usize];
    let portals = charts.iter().flat_map(|&chart| &layers.portals[chart as usize]);
    let seams = portals.filter_map(|portal| {
        let other = Some(layers.layer_of[portal.chart as usize]).filter(|&other| other != raw_index)?;
        let ends = [portal.place.min, portal.place.max].map(|end| lattice::snap(end).as_ivec2());
        Some(Seam { ends, other: survivors.binary_search(&other).ok()? as u32 })
    });
    seams.filter(|seam| seam.ends[0] != seam.ends[1]).collect()
}

/// A line along an axis, beyond which a layer continues in another.
#[derive(Clone, Copy, Debug)]
pub struct Seam {
    /// The lesser end comes first.
    pub ends: [IVec2; 2],
    pub other: u32,
}

impl Seam {
    pub fn holds(&self, point: IVec2) -> bool {
        self.ends[0].cmple(point).all() && point.cmple(self.ends[1]).all()
    }
}
