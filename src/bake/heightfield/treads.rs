//! A step needs a tread. Ledges that are too shallow for a foot do not divide a climb into smaller ones.
//!
//! Beams are cast back from each step, at right angles to it, until they find a tread. The steps down that they meet
//! count toward its height. That keeps an agent off a wall with a skirting board, and lets it cross a grating.

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::faces::{Faces, Facing};
use super::limits::{Limits, ON_THE_EDGE, TOUCHING};
use super::pieces::Pieces;
use super::rim::{Interval, Linear, Rim};
use super::steps::Step;
use super::surface::Surface;
use crate::geometry::convex::{Plane, clip};
use crate::geometry::space::{Volume, raised};

/// The most fragments that a beam passes through. Ground that is finer than that is taken to be a tread.
const MOST_PASSED: u32 = 256;

/// A beam cast back from a step, as it enters a fragment. Each length is a function of the place along the step.
#[derive(Clone, Copy)]
struct Beam {
    fragment: u32,
    range: Interval,
    /// How far it is from the step.
    distance: Linear,
    /// How much of the level's own ground it has passed since the last change of height.
    tread: Linear,
    /// The sum of the steps so far.
    rise: Linear,
    passed: u32,
}

/// `steps` less the parts that are too high above their treads. `None` if there are no such parts.
pub fn with_treads(
    steps: &[Step],
    pieces: &Pieces,
    surface: &Surface,
    faces: &Faces,
    limits: &Limits,
) -> Option<Vec<Step>> {
    let refuse = |(number, step): (usize, &Step)| {
        let refused = (!step.is_level).then(|| too_high(step, pieces, surface, faces, limits))?;
        (!refused.is_empty()).then_some((number, refused))
    };
    let refused: Vec<_> = steps.par_iter().with_min_len(512).enumerate().filter_map(refuse).collect();
    let mut refused = Some(refused).filter(|refused| !refused.is_empty())?.into_iter().peekable();
    let parts = |(number, step): (usize, &Step)| -> SmallVec<[Step; 2]> {
        match refused.next_if(|next| next.0 == number) {
            Some((_, ranges)) => step.ranges[0].without(ranges).into_iter().map(|range| step.part(range)).collect(),
            None => smallvec::smallvec![*step],
        }
    };
    Some(steps.iter().enumerate().flat_map(parts).collect())
}

fn too_high(step: &Step, pieces: &Pieces, surface: &Surface, faces: &Faces, limits: &Limits) -> Vec<Interval> {
    let (rim, [lower, higher]) = (pieces.rim(step.sides[0]), step.sides.map(|side| pieces.owner(side)));
    let zero = Linear::default();
    let rise = height_behind(&rim, zero, surface[higher].plane - surface[lower].plane);
    let first = Beam { fragment: lower, range: step.ranges[0], distance: zero, tread: zero, rise, passed: 0 };
    let (mut refused, mut beams) = (Vec::new(), SmallVec::<[Beam; 8]>::from_slice(&[first]));
    sloping_risers(&rim, step.ranges[0], faces, limits, |range, run| {
        beams.push(Beam { range, tread: zero - run, ..first })
    });
    while let Some(beam) = beams.pop() {
        for edge in surface.edges_of(beam.fragment) {
            let Some(next) = surface.across(edge).filter(|&next| next != beam.fragment) else { continue };
            let local =
                |end: DVec2| DVec2::new((end - rim.start).dot(rim.heading), (rim.start - end).dot(rim.outward()));
            let [start, end] = surface.ends(edge).map(local);
            let range = beam.range.intersection(Interval { from: end.x, to: start.x });
            if range.to - range.from < TOUCHING / 2.0 {
                continue;
            }
            let rate = (end.y - start.y) / (end.x - start.x);
            let distance = Linear { start: start.y - rate * start.x, rate };
            let tread = beam.tread + if surface[beam.fragment].is_span { zero } else { distance - beam.distance };
            let range = range.with(tread, f64::MIN, limits.tread).with(distance, f64::MIN, limits.tread_reach);
            if range.is_empty() {
                continue;
            }
            let drop = height_behind(&rim, distance, surface[beam.fragment].plane - surface[next].plane);
            let (rise, is_level) = (beam.rise + drop, range.ends().iter().all(|&it| drop.at(it).abs() <= limits.slack));
            // The steps may add up to more than the ground truly rises, if it slopes down between them.
            let climb =
                height_behind(&rim, zero, surface[higher].plane) - height_behind(&rim, distance, surface[next].plane);
            let too_high = range.with(rise, limits.climb, f64::MAX).with(climb, limits.climb, f64::MAX);
            refused.extend((!too_high.is_empty()).then_some(too_high));
            // Where the ground is back up to the height of the step, the beam ends. Any step beyond is checked on its
            // own.
            let (onward, tread) = (range.with(rise, 0.0, f64::MAX), if is_level { tread } else { zero });
            if !onward.is_empty() && beam.passed < MOST_PASSED {
                let ranges = onward.without((!too_high.is_empty()).then_some(too_high)).into_iter();
                let passed = beam.passed + 1;
                beams.extend(ranges.map(|range| Beam { fragment: next, range, distance, tread, rise, passed }));
            }
        }
    }
    refused
}

/// Reports each steep face that leans on a step from its low side, with how far back its foot is. The floor under it is
/// no tread.
fn sloping_risers(
    rim: &Rim,
    range: Interval,
    faces: &Faces,
    limits: &Limits,
    mut report: impl FnMut(Interval, Linear),
) {
    let ends = range.ends().map(|along| rim.at(along) - raised(rim.outward() * ON_THE_EDGE, 0.0));
    faces.within(Volume::of(ends.into_iter().chain(ends.map(|end| end + DVec3::Y * limits.climb))), |_, face| {
        if face.facing != Facing::Steep {
            return;
        }
        let plane = face.plane();
        let grade = plane.gradient.dot(rim.outward());
        if grade > plane.gradient.length() / 2.0 {
            let rise = Linear { start: plane.at(rim.start), rate: plane.gradient.dot(rim.heading) } - rim.height;
            let behind = clip(&face.corners.map(|corner| rim.to_local(corner)), |corner| -ON_THE_EDGE - corner.z);
            let on_edge = behind.iter().filter(|corner| corner.z > -1.01 * ON_THE_EDGE).map(|corner| corner.x);
            let range = range.intersection(Interval::of(on_edge)).with(rise, 0.0, limits.climb + grade * ON_THE_EDGE);
            report(range, Linear { start: rise.start / grade, rate: rise.rate / grade });
        }
    });
}

/// The height of a plane at `distance` behind a rim.
fn height_behind(rim: &Rim, distance: Linear, plane: Plane) -> Linear {
    let backward = -plane.gradient.dot(rim.outward());
    Linear {
        start: plane.at(rim.start) + backward * distance.start,
        rate: plane.gradient.dot(rim.heading) + backward * distance.rate,
    }
}
