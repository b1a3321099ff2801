//! Closing the seams that rounding opens between shapes that abut along a slanted edge.
//!
//! Both sides of a seam are given the same vertices, so that they cancel exactly in a union. Growing the shapes
//! would close seams too, but it would also join floors that touch at a corner, and blunt the tips of holes.

use glam::IVec2;
use rustc_hash::FxHashMap;

use crate::geometry::boolean::Contour;
use crate::geometry::{Bounds, BoxIndex, cycle, distance_to_segment, lattice};

const REACH: f64 = lattice::ROUNDING as f64;

pub fn close_seams(contours: &mut [Contour]) {
    let edges = contours.iter().flat_map(|contour| cycle(contour));
    let mut ends: Vec<IVec2> = edges.filter(|&[a, b]| lattice::is_slanted(a, b)).flatten().collect();
    if ends.is_empty() {
        return;
    }
    // Sorted, so that the result does not depend on the order of the shapes.
    ends.sort_unstable_by_key(IVec2::to_array);
    ends.dedup();
    let index = BoxIndex::new(ends.iter().map(|end| Bounds::at(end.as_dvec2())));
    let near = |a: IVec2, b: IVec2| {
        let a = a.as_dvec2();
        let b = b.as_dvec2();
        let candidates = index.overlapping(Bounds::of([a, b]).grown(REACH)).map(|found| ends[found]);
        candidates.filter(move |end| distance_to_segment(a, b, end.as_dvec2()) <= REACH)
    };

    let mut merged: FxHashMap<IVec2, IVec2> = FxHashMap::default();
    for &end in &ends {
        if !merged.contains_key(&end) {
            for other in near(end, end) {
                merged.entry(other).or_insert(end);
            }
        }
    }
    let settled = |point: IVec2| merged.get(&point).copied().unwrap_or(point);

    for contour in contours {
        let mut healed = Vec::with_capacity(contour.len());
        for [a, b] in cycle(contour) {
            let start = settled(a);
            let end = settled(b);
            healed.push(start);
            if lattice::is_slanted(a, b) {
                let along = |point: IVec2| (point - start).as_i64vec2().dot((end - start).as_i64vec2());
                let first = healed.len();
                healed.extend(near(a, b).map(settled).filter(|&point| 0 < along(point) && along(point) < along(end)));
                healed[first..].sort_unstable_by_key(|&point| (along(point), point.to_array()));
            }
        }
        healed.dedup();
        *contour = healed;
    }
}
