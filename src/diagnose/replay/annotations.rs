//! What a replay of a bake shows besides the recorded steps, worked out from them.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bake::BakeStep;
use crate::geometry::cycle;
use crate::geometry::space::raised;

pub type Edge = [IVec2; 2];

const SIDES_OF_A_CIRCLE: u32 = 180;

/// The bridges that join holes to their outline, which earcutr does not report. An ear uses up the two edges at its
/// tip, and only a bridge is in the ring twice, so only a bridge is used up in both directions.
pub fn bridges(steps: &[BakeStep]) -> Vec<Edge> {
    let mut found = Vec::new();
    let mut used: FxHashSet<Edge> = FxHashSet::default();
    for (index, step) in steps.iter().enumerate() {
        match *step {
            BakeStep::Outline(_) => used.clear(),
            BakeStep::Ear([a, tip, c]) => {
                // The last ear of an outline uses up its third side too.
                let sides = if matches!(steps.get(index + 1), Some(BakeStep::Ear(_))) { 2 } else { 3 };
                for [from, to] in [[a, tip], [tip, c], [c, a]].into_iter().take(sides) {
                    found.extend(used.contains(&[to, from]).then_some([from, to]));
                    used.insert([from, to]);
                }
            }
            _ => {}
        }
    }
    found
}

/// The corners over 180 degrees of the rings that the ears `to_come` will be cut from.
pub fn reflex_corners(to_come: &[BakeStep], bridges: &[Edge]) -> impl Iterator<Item = IVec2> {
    let ears = to_come.iter().filter_map(|step| if let BakeStep::Ear(ear) = step { Some(ear) } else { None });
    let edges: FxHashSet<Edge> = ears.flat_map(|ear| cycle(ear)).collect();
    let bridges: FxHashSet<Edge> = bridges.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).collect();
    let ring: Vec<Edge> =
        edges.iter().copied().filter(|&[a, b]| !edges.contains(&[b, a]) || bridges.contains(&[a, b])).collect();
    let mut onward: FxHashMap<IVec2, Vec<IVec2>> = FxHashMap::default();
    ring.iter().for_each(|&[from, to]| onward.entry(from).or_default().push(to));
    ring.into_iter().filter_map(move |[before, corner]| {
        // A bridge's end is in the ring twice. The inside lies between an edge and the nearest one that leaves.
        let angle = |after: &IVec2| match (*after - corner).as_dvec2().angle_to((before - corner).as_dvec2()) {
            angle if angle > 0.0 => angle,
            angle => angle + TAU,
        };
        (onward.get(&corner)?.iter().map(angle).reduce(f64::min)? > PI + 1e-9).then_some(corner)
    })
}

/// The circle through three points, as a closed line at the height of the first. It is empty if they are collinear.
pub fn circle_through([a, b, c]: [DVec3; 3]) -> Vec<DVec3> {
    let (u, v) = ((b - a).xz(), (c - a).xz());
    let to_center = (u * v.length_squared() - v * u.length_squared()).perp() / (2.0 * u.perp_dot(v));
    let heading = |step: u32| DVec2::from_angle(f64::from(step) * TAU / f64::from(SIDES_OF_A_CIRCLE));
    let rim = (0..=SIDES_OF_A_CIRCLE).map(|step| a + raised(to_center - heading(step).rotate(to_center), 0.0));
    rim.filter(|point| point.is_finite()).collect()
}
