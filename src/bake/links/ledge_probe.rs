//! The level as it is seen from an edge of the mesh, looking outward: where a body has room, and where there is ground.

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use crate::bake::heightfield::faces::{Face, Faces, Facing};
use crate::bake::heightfield::tolerances::TOUCHING;
use crate::geometry::convex::clip_in_place;
use crate::geometry::space::{Triangle, Volume, raised};
use crate::geometry::{BoundaryEdge, Interval};
use crate::mesh::KindId;

/// Faces in an edge's own frame: x along it, y up, and z outward.
pub struct LedgeProbe(Vec<Seen>);

struct Seen {
    corners: Triangle,
    volume: Volume,
    /// `None` if nobody may stand on it.
    facing: Option<Facing>,
}

/// A box in an edge's frame, as a box in the world that holds it.
pub fn in_the_world(edge: &BoundaryEdge, Volume { min, max }: Volume) -> Volume {
    let corner =
        |along: f64, out: f64, height: f64| raised(edge.start + edge.heading * along + edge.outward() * out, height);
    Volume::of([
        corner(min.x, min.z, min.y),
        corner(min.x, max.z, min.y),
        corner(max.x, min.z, max.y),
        corner(max.x, max.z, max.y),
    ])
}

impl LedgeProbe {
    /// The faces that meet `volume`, which is in the edge's frame. Theirs are measured from `origin`.
    pub fn new(edge: &BoundaryEdge, volume: Volume, faces: &Faces, origin: DVec2) -> Self {
        let edge = BoundaryEdge { start: edge.start - origin, ..*edge };
        let mut seen = Vec::new();
        faces.within(in_the_world(&edge, volume), |Face { id, corners, facing }| {
            let kind = faces.kind(id);
            let corners = corners.map(|corner| edge.to_local(corner));
            let face =
                Seen { corners, volume: Volume::of(corners), facing: (kind != KindId::UNWALKABLE).then_some(facing) };
            seen.extend(face.may_meet(volume).then_some(face));
        });
        Self(seen)
    }

    /// The stretches along one axis of `volume` that faces take up.
    pub fn blocked(&self, volume: Volume, axis: usize) -> impl Iterator<Item = Interval> {
        self.0.iter().filter_map(move |face| face.extent_in(volume, axis))
    }

    /// The width of the gap on the straight way out from `along` to `reach`, from the first edge of the ground to the
    /// last. Only ground between `heights` counts, and cracks up to `crack` wide do not.
    pub fn gap(&self, along: f64, reach: f64, heights: [f64; 2], crack: f64, holds: impl Fn(Facing) -> bool) -> f64 {
        let line = Volume {
            min: DVec3::new(along - TOUCHING, heights[0], 0.0),
            max: DVec3::new(along + TOUCHING, heights[1], reach),
        };
        let ground =
            self.0.iter().filter(|face| face.facing.is_some_and(&holds)).filter_map(|face| face.extent_in(line, 2));
        let voids =
            Interval { from: 0.0, to: reach }.without(ground).into_iter().filter(|void| void.to - void.from > crack);
        let Interval { from, to } = Interval::of(voids.flat_map(Interval::ends));
        (to - from).max(0.0)
    }
}

impl Seen {
    #[inline]
    fn may_meet(&self, volume: Volume) -> bool {
        self.volume.min.cmplt(volume.max).all() && volume.min.cmplt(self.volume.max).all()
    }

    #[inline]
    fn extent_in(&self, volume: Volume, axis: usize) -> Option<Interval> {
        let mut part: SmallVec<[DVec3; 7]> = self.may_meet(volume).then(|| SmallVec::from_slice(&self.corners))?;
        for side in 0..3 {
            clip_in_place(&mut part, |corner| corner[side] - volume.min[side]);
            clip_in_place(&mut part, |corner| volume.max[side] - corner[side]);
        }
        (!part.is_empty()).then(|| Interval::of(part.iter().map(|corner| corner[axis])))
    }
}
