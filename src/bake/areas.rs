//! Cutting walkable outlines along the borders of areas, and telling which kind each face is.

use super::ears::Clipped;
use super::{Layer, TileJob, heal};
use crate::geometry::boolean::{self, Contour, Outline};
use crate::geometry::{Bounds, BoxIndex, contains, cycle, lattice};
use crate::mesh::KindId;
use crate::scene::Piece;

/// This many layers are cut along without asking whether they are hidden.
const FEW_LAYERS: usize = 32;

/// The areas of a tile. Of those that overlap, the later one wins.
pub struct Areas {
    layers: Vec<(KindId, Outline)>,
    index: BoxIndex,
    /// Where the agent crouches, whatever area it is in, and what that adds to the number of a kind.
    low: Vec<Contour>,
    crouched: u32,
}

impl Areas {
    /// `ground` is `None` for the flat ground of a planar bake.
    pub fn of(job: &TileJob, ground: Option<&Layer>) -> Self {
        let marks = |piece: &Piece| match ground {
            Some(ground) => piece.marks_between(ground.height_range(), &job.agent, ground.storeys()),
            None => piece.marks_ground(&job.agent),
        };
        let window = job.frame.grown(64.0 * lattice::STEP);
        let mut rings: Vec<_> = job.rings.iter().filter(|ring| marks(ring.piece())).collect();
        rings.retain(|ring| ring.ring().bounds().overlaps(window));
        rings.sort_by_key(|ring| ring.solid.rank);
        let mut contours: Vec<Contour> = rings.iter().map(|ring| ring.ring().clipped(window, job.origin())).collect();
        // A seam between two areas would be a thread of plain ground through mud, or through a shut door.
        heal::close_seams(&mut contours);

        let of_faces = ground.into_iter().flat_map(|ground| ground.face_areas(job.input()));
        let mut layers: Vec<(KindId, Outline)> =
            of_faces.flat_map(|(kind, all)| all.into_iter().map(move |it| (kind, it))).collect();
        let mut rest = contours.as_slice();
        let is_level = |a: &Piece, b: &Piece| ground.is_none() || a.heights() == b.heights();
        for run in rings.chunk_by(|a, b| a.solid.kind == b.solid.kind && is_level(a.piece(), b.piece())) {
            let (alike, later) = rest.split_at(run.len());
            let mut outlines = boolean::positive(alike, None);
            if let Some(ground) = ground {
                outlines = ground.within_heights(run[0].piece(), outlines);
            }
            layers.extend(outlines.into_iter().map(|outline| (run[0].solid.kind, outline)));
            rest = later;
        }
        let index = BoxIndex::new(layers.iter().map(|(_, outline)| bounds_of(outline)));
        let low = ground.map_or_else(|| job.under_low_obstacles(), |ground| ground.low.clone());
        Self { layers, index, low, crouched: job.kind_count }
    }

    pub fn exist(&self) -> bool {
        !self.layers.is_empty() || !self.low.is_empty()
    }

    /// Cuts outlines so that each lies in one kind of ground.
    pub fn cut(&self, outlines: Vec<Outline>) -> Vec<Outline> {
        if !self.exist() {
            return outlines;
        }
        // A union drops the vertices along a straight side, so seams between kinds are closed once more.
        let mut cuts: Vec<Contour> = self.uncovered(&outlines).into_iter().rev().flatten().cloned().collect();
        cuts.extend(self.low.iter().cloned());
        heal::close_seams(&mut cuts);
        boolean::slice(&outlines, &cuts)
    }

    /// The layers from the top down, less some that later ones hide. In a heap of areas every border crosses most
    /// others, so the hidden ones would make the work quadratic.
    fn uncovered(&self, ground: &[Outline]) -> Vec<&Outline> {
        let mut layers = self.layers.iter().rev().map(|layer| &layer.1);
        let mut kept: Vec<&Outline> = layers.by_ref().take(FEW_LAYERS).collect();
        let mut open = ground.to_vec();
        let mut subtracted = 0;
        while layers.len() > 0 {
            let cover = kept[subtracted..].iter().copied().flatten().map(|ring| ring.iter().rev().copied().collect());
            open = boolean::positive(&open.into_iter().flatten().chain(cover).collect::<Vec<Contour>>(), None);
            let index = BoxIndex::new(open.iter().map(bounds_of));
            subtracted = kept.len();
            let batch = layers.by_ref().take(subtracted / 2);
            kept.extend(batch.filter(|layer| index.overlapping(bounds_of(layer)).next().is_some()));
        }
        kept
    }

    /// The kind of ground at the middle of the face's largest triangle, well away from the rounding along its border.
    pub fn kind_under(&self, face: &Clipped) -> KindId {
        if !self.exist() {
            return KindId::PLAIN;
        }
        let Some(largest) = face.corners().max_by_key(|&[a, b, c]| lattice::orient(a, b, c)) else {
            return KindId::PLAIN;
        };
        let middle = largest.iter().map(|corner| corner.as_dvec2()).sum::<glam::DVec2>() / 3.0;
        let covers = |contours: &[Contour]| {
            let edges = contours.iter().flat_map(|contour| cycle(contour));
            contains(edges.map(|edge| edge.map(|end| end.as_dvec2())), middle)
        };
        let top = self.index.overlapping(Bounds::at(middle)).filter(|&layer| covers(&self.layers[layer].1)).max();
        let kind = top.map_or(KindId::PLAIN, |top| self.layers[top].0);
        if covers(&self.low) { KindId(kind.0 + self.crouched) } else { kind }
    }
}

fn bounds_of(outline: &Outline) -> Bounds {
    Bounds::of(outline[0].iter().map(|point| point.as_dvec2()))
}
