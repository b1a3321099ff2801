//! The level as it is seen from an edge of the mesh, looking outward: where a body has room, and where there is ground.

use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use crate::bake::heightfield::faces::{Face, Faces, Facing};
use crate::bake::heightfield::tolerances::{TOUCHING, Tolerances};
use crate::geometry::convex::{Convex, clip_in_place};
use crate::geometry::space::{Triangle, Volume};
use crate::geometry::{BoundaryEdge, Interval, cycle, distance_to_segment};
use crate::mesh::KindId;

/// Faces that are this close together are one shore of a gap.
const MEETING: f64 = 8.0 * TOUCHING;

/// The narrowest slice in which a long box is looked through, in treads. The box round a slanted slice holds little else.
const SLICE: f64 = 4.0;

/// The level in an edge's own frame: x along it, y up, and z outward.
pub struct LedgeProbe<'a> {
    /// Measured from where the faces are.
    edge: BoundaryEdge,
    faces: &'a Faces,
}

/// The part of a face that is in a box.
type Part = SmallVec<[DVec3; 7]>;
type Stretches = SmallVec<[Interval; 2]>;

impl<'a> LedgeProbe<'a> {
    /// The faces are measured from `origin`.
    pub fn new(edge: &BoundaryEdge, faces: &'a Faces, origin: DVec2) -> Self {
        Self { edge: BoundaryEdge { start: edge.start - origin, ..*edge }, faces }
    }

    /// Tries each face that may meet a box, some more than once, with its corners in the edge's frame.
    fn any_near(&self, volume: Volume, mut is_found: impl FnMut(Face, Triangle) -> bool) -> bool {
        let size = volume.size();
        let axis = if size.x > size.z { 0 } else { 2 };
        let count = (size[axis] / size[2 - axis].max(SLICE * self.faces.tolerances().tread)).round().clamp(1.0, 64.0);
        let mut slices = (0..count as u32).map(|number| {
            let mut slice = volume;
            slice.min[axis] += size[axis] * f64::from(number) / count;
            slice.max[axis] = slice.min[axis] + size[axis] / count;
            slice
        });
        size.min_element() > 0.0
            && slices.any(|slice| {
                self.faces.any_within(self.in_the_world(slice), |face| {
                    let corners = face.corners.map(|corner| self.edge.to_local(corner));
                    let own = Volume::of_triangle(corners);
                    own.min.cmplt(slice.max).all() && slice.min.cmplt(own.max).all() && is_found(face, corners)
                })
            })
    }

    fn in_the_world(&self, Volume { min, max }: Volume) -> Volume {
        let corner = |along: f64, out: f64, height: f64| self.edge.ahead(along, out).with_y(height);
        Volume::of([
            corner(min.x, min.z, min.y),
            corner(min.x, max.z, min.y),
            corner(max.x, min.z, max.y),
            corner(max.x, max.z, max.y),
        ])
    }

    pub fn is_clear(&self, volume: Volume) -> bool {
        !self.any_near(volume, |_, corners| part_in(corners, volume).is_some())
    }

    /// What is left of `range` along one axis, less the stretches that faces in `volume` take up, each with a margin.
    pub fn free(&self, range: Interval, volume: Volume, axis: usize, margin: f64) -> Stretches {
        self.uncovered(range, volume, axis, margin, |_| true)
    }

    fn uncovered(
        &self,
        range: Interval,
        volume: Volume,
        axis: usize,
        margin: f64,
        covers: impl Fn(Face) -> bool,
    ) -> Stretches {
        let mut free = Stretches::from_slice(&[range]);
        self.any_near(volume, |face, corners| {
            let most = extent(&corners, axis).grown(margin);
            let matters = free.iter().any(|stretch| stretch.from < most.to && most.from < stretch.to) && covers(face);
            if let Some(part) = matters.then(|| part_in(corners, volume)).flatten() {
                let taken = extent(&part, axis).grown(margin);
                free = free.iter().flat_map(|stretch| stretch.without([taken])).collect();
            }
            free.is_empty()
        });
        free
    }

    /// From the first to the last of the faces in a box, along one of its axes.
    pub fn taken(&self, volume: Volume, axis: usize) -> Interval {
        self.extent_of(volume, axis, |_| true)
    }

    fn extent_of(&self, volume: Volume, axis: usize, counts: impl Fn(Face) -> bool) -> Interval {
        let mut whole = Interval::EMPTY;
        self.any_near(volume, |face, corners| {
            let most = extent(&corners, axis);
            let matters = (most.from < whole.from || most.to > whole.to) && counts(face);
            if let Some(part) = matters.then(|| part_in(corners, volume)).flatten() {
                whole = part.iter().fold(whole, |whole, corner| whole.including(corner[axis]));
            }
            false
        });
        whole
    }

    fn is_ground(&self, face: Face, holds: fn(Facing) -> bool) -> bool {
        holds(face.facing) && self.faces.kind(face.id) != KindId::UNWALKABLE
    }

    /// The gap on the straight way out from `along` to `reach`, from the first edge of the ground to the last. Only
    /// ground between `heights` counts, and cracks that are walked over do not. Looking at the `likely` heights
    /// first saves looking through all the furniture between them.
    pub fn gap(
        &self,
        along: f64,
        reach: f64,
        heights: [f64; 2],
        likely: [f64; 2],
        holds: fn(Facing) -> bool,
    ) -> Interval {
        let Tolerances { gap: crack, bump, .. } = *self.faces.tolerances();
        let all = Interval::of(heights);
        let mut voids = Stretches::from_slice(&[Interval { from: 0.0, to: reach }]);
        for band in [Interval::at(likely[0]).grown(bump), Interval::at(likely[1]).grown(bump), all] {
            let mut rest = Stretches::new();
            for void in voids {
                let line = line(along, void.ends(), band.intersection(all).ends());
                rest.extend(self.uncovered(void, line, 2, 0.0, |face| self.is_ground(face, holds)));
            }
            voids = rest.into_iter().filter(|void| void.to - void.from > crack).collect();
        }
        Interval::of(voids.into_iter().flat_map(Interval::ends))
    }

    /// From the lowest to the highest of the upward faces on that way.
    pub fn ground_heights(&self, along: f64, reach: f64, heights: [f64; 2]) -> Interval {
        self.extent_of(line(along, [0.0, reach], heights), 1, |face| self.is_ground(face, Facing::is_up))
    }

    /// The least width of a gap, within `side` of the way across it. Between two corners that is not on the way itself.
    /// `None` if its shores meet.
    pub fn narrowest(&self, along: f64, side: f64, gap: Interval, [bottom, top]: [f64; 2]) -> Option<f64> {
        let around = Volume {
            min: DVec3::new(along - side, bottom, gap.from - side),
            max: DVec3::new(along + side, top, gap.to + side),
        };
        let mut plans: Vec<Convex> = Vec::new();
        self.any_near(around, |face, corners| {
            let part = self.is_ground(face, |facing| facing == Facing::Ground).then(|| part_in(corners, around));
            plans.extend(part.flatten().map(|part| part.iter().map(|corner| corner.xz()).collect()));
            false
        });
        let [near, far] = gap.ends().map(|out| shore(&plans, DVec2::new(along, out)));
        let distances = near.iter().flat_map(|ours| far.iter().map(|theirs| distance(ours, theirs)));
        distances.reduce(f64::min).filter(|&least| least > MEETING)
    }
}

/// The faces that a place is on the edge of, and those that they meet.
fn shore(plans: &[Convex], place: DVec2) -> Vec<&Convex> {
    let first: Vec<&Convex> = plans.iter().filter(|plan| distance(plan, &[place]) <= MEETING).collect();
    plans.iter().filter(|plan| first.iter().any(|known| distance(known, plan) <= MEETING)).collect()
}

/// Between two rings that do not overlap.
fn distance(ours: &[DVec2], theirs: &[DVec2]) -> f64 {
    let mut least = f64::MAX;
    for [corners, ring] in [[ours, theirs], [theirs, ours]] {
        for [a, b] in cycle(ring) {
            least = corners.iter().map(|&corner| distance_to_segment(a, b, corner)).fold(least, f64::min);
        }
    }
    least
}

/// The thin upright sheet over the straight way out from `along`.
fn line(along: f64, [from, to]: [f64; 2], [bottom, top]: [f64; 2]) -> Volume {
    Volume { min: DVec3::new(along - TOUCHING, bottom, from), max: DVec3::new(along + TOUCHING, top, to) }
}

#[inline]
fn part_in(corners: Triangle, volume: Volume) -> Option<Part> {
    let mut part = Part::from_slice(&corners);
    for side in 0..3 {
        clip_in_place(&mut part, |corner| corner[side] - volume.min[side]);
        clip_in_place(&mut part, |corner| volume.max[side] - corner[side]);
    }
    (!part.is_empty()).then_some(part)
}

#[inline]
fn extent(corners: &[DVec3], axis: usize) -> Interval {
    Interval::of(corners.iter().map(|corner| corner[axis]))
}
