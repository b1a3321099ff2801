//! A layer's outline for one radius, and what the rest of the pipeline asks of it.

pub mod area_clip;
mod crouch;
mod erode;
mod eroded;
mod notches;
mod simplify;
mod volumes;

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2};

use super::detail::{Drape, Heights};
use super::layers::RawLayer;
use super::{Heightfield, TileInput};
use crate::bake::Stopwatch;
use crate::bake::heightfield::ground::Ground;
use crate::geometry::boolean::{self, Contour, Outline};
use crate::geometry::space::raised;
use crate::geometry::{Bounds, lattice};
use crate::mesh::{Corner, Fit, KindId};
use crate::scene::Piece;
pub use eroded::{Eroded, ErodedLayer};

/// Ground of one tile that does not lie over itself.
pub struct Layer {
    pub outlines: Vec<Outline>,
    pub seams: Vec<Seam>,
    /// Where the agent has to crouch. It may reach beyond the outlines.
    pub low: Vec<Contour>,
    pub(super) source: ErodedLayer,
    level: Arc<Heightfield>,
    frame: Bounds,
}

impl Layer {
    pub(super) fn heights(&self) -> Heights<'_> {
        self.source.heights()
    }

    /// The outlines before they were simplified.
    pub fn exact(&self) -> &[Outline] {
        &self.source.outlines
    }

    pub fn height_at(&self, place: DVec2) -> f64 {
        self.heights().at(place - self.source.ground.origin)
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
        let origin = raised(self.source.ground.origin, 0.0);
        let mut points = Vec::new();
        self.drape().add_edge(ends.map(|end| end - origin), &mut points);
        points.into_iter().map(|point| origin + point).chain([ends[1]]).collect()
    }

    pub fn fit(&self, ring: &[Corner]) -> Fit {
        if self.heights().is_level() { self.new_fit(ring) } else { self.source.kept_fit(ring, || self.new_fit(ring)) }
    }

    fn new_fit(&self, ring: &[Corner]) -> Fit {
        let origin = raised(self.source.ground.origin, 0.0);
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
        let bounds = Bounds::of(outlines.iter().flatten().flatten().map(|&point| lattice::unsnap(point.into())));
        // An area need not be placed exactly on its floor.
        let margins = [tolerances.climb, tolerances.slack];
        let Some(clipped) = area_clip::of(self.heights(), range, bounds, margins) else { return outlines };
        boolean::both(&outlines.concat(), &self.simplified_outward(clipped))
    }

    /// The ground of each area that is made of faces, and then of each that is made of volumes.
    pub fn face_areas(&self, tile: TileInput) -> Vec<(KindId, Vec<Outline>)> {
        let level = &self.level.input;
        let mut exact = if level.has_marks { area_clip::of_faces(self.heights()) } else { Vec::new() };
        exact.extend(volumes::ground_in(level, self.heights(), tile));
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
        let (ground, sources) = self.eroded_with_props(tile, clock);
        let upright = self.upright.as_ref().map(|upright| upright.eroded_with_props(tile, clock).1);
        let own = sources.iter().take_while(|layer| Arc::ptr_eq(&layer.ground, &ground));
        let survivors: Vec<u32> = own.map(|layer| layer.raw_index).collect();
        let frame = tile.frame.moved(-ground.origin);
        let layer = |source: ErodedLayer| {
            let seams = seams(&source.ground, source.raw_index, &survivors);
            let low = upright
                .as_ref()
                .map_or_else(Vec::new, |upright| crouch::low_ground(&source, upright, frame, &self.input.tolerances));
            let layer = Layer { outlines: Vec::new(), seams, low, source, level: Arc::clone(self), frame };
            Layer { outlines: layer.simplified(layer.exact(), self.cell), ..layer }
        };
        sources.into_iter().map(layer).collect()
    }

    /// The tile's ground, and the layers that the radius and the props leave of it. The tops of props come last.
    fn eroded_with_props(&self, tile: TileInput, clock: &mut Stopwatch) -> (Arc<Ground>, Vec<ErodedLayer>) {
        let props = self.props(tile, clock);
        let ground = self.ground_under(&props, tile, clock);
        let mut sources = self.eroded(&ground, tile, Vec::new(), clock);
        let tight = props.iter().filter(|prop| sources.iter().any(|layer| prop.nearly_leaves_a_gap(layer)));
        let walls: Vec<Contour> = tight.flat_map(|prop| prop.walls.iter().cloned()).collect();
        if !walls.is_empty() {
            sources = self.eroded(&ground, tile, walls, clock);
        }
        for prop in props {
            sources.iter_mut().for_each(|layer| prop.cut(layer));
            sources.extend(prop.top);
        }
        sources.retain(|layer| !layer.outlines.is_empty());
        (ground, sources)
    }
}

/// The portals from one raw layer to others. `survivors` are the raw layers that erosion left, in order.
/// A prop's top is a whole island, and so has none.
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
