//! The part of a layer that an area takes: what is between two heights, or what its faces give.

use std::collections::BTreeSet;

use glam::{DVec2, I64Vec2, IVec2};
use rustc_hash::FxHashSet;

use crate::bake::heightfield::detail::Heights;
use crate::bake::heightfield::ground::Fragment;
use crate::bake::heightfield::layers::charts::straightened;
use crate::bake::offset::Offset;
use crate::geometry::boolean::{self, Contour, Outline};
use crate::geometry::convex::{Convex, Plane, within};
use crate::geometry::{Bounds, Ring, lattice};
use crate::mesh::KindId;

/// Ground that rises less than this is a level floor.
const LEVEL: f64 = 1e-3;
/// A fragment that the bounds cut through is grown by this many lattice steps, which closes the cracks round it.
const OVERLAP: f64 = 7.0;

/// The part of a layer between two heights, valid only within `bounds`. `None` if it is the whole layer.
///
/// On a slope it ends exactly at those heights. A level floor is included up to `margins` below and above them.
pub fn of(heights: Heights, [underside, top]: [f64; 2], bounds: Bounds, margins: [f64; 2]) -> Option<Vec<Outline>> {
    if underside <= heights.raw.heights[0] && heights.raw.heights[1] <= top {
        return None;
    }
    let reach = bounds.grown(0.01);
    Some(outlines_of(heights, |Fragment { plane, bounds, .. }, ring| {
        let [below, above] = if plane.gradient.length() < LEVEL { margins } else { [0.0; 2] };
        let sides: [Plane; 2] = [*plane + (below - underside).min(f64::MAX), -*plane + (top + above).min(f64::MAX)];
        bounds.overlaps(reach).then(|| within(ring, &sides))
    }))
}

/// The ground of each area that is made of faces.
pub fn of_faces(heights: Heights) -> Vec<(KindId, Vec<Outline>)> {
    let charts = heights.raw.charts.iter().map(|&chart| &heights.ground.layers.charts[chart as usize]);
    let kinds = charts.flat_map(|chart| &chart.fragments).map(|&fragment| heights.surface()[fragment].kind);
    let kinds: BTreeSet<u32> = kinds.filter(|&kind| kind != KindId::PLAIN).map(|kind| kind.0).collect();
    let ground =
        |kind: KindId| outlines_of(heights, |fragment, ring| (fragment.kind == kind).then(|| Convex::from_slice(ring)));
    kinds.into_iter().map(|kind| (KindId(kind), ground(KindId(kind)))).collect()
}

/// Unites the parts that are `taken` of each fragment.
pub fn outlines_of<Parts: IntoIterator<Item = Convex>>(
    heights: Heights,
    mut taken: impl FnMut(&Fragment, &[DVec2]) -> Parts,
) -> Vec<Outline> {
    let surface = heights.surface();
    let mut contours = Vec::new();
    for chart in heights.raw.charts.iter().map(|&chart| &heights.ground.layers.charts[chart as usize]) {
        let mut whole = Vec::new();
        let mut rings = Vec::new();
        for (fragment, ring) in chart.fragments.iter().map(|&fragment| (fragment, surface.ring(fragment))) {
            for part in taken(&surface[fragment], ring) {
                if *part == *ring {
                    whole.push(fragment);
                } else {
                    rings.extend(sealed(&part).map(|ring| ring.into_iter().map(IVec2::as_i64vec2).collect()));
                }
            }
        }
        let members: FxHashSet<u32> = whole.iter().copied().collect();
        let borders = surface.borders(&whole, |fragment| members.contains(&fragment));
        rings.extend(borders.iter().filter_map(|ring| straightened(surface, ring)));
        contours.extend(rings.into_iter().map(|ring| Ring::new(ring).clipped(chart.window, I64Vec2::ZERO)));
    }
    boolean::positive(&contours, None)
}

/// A convex piece on the lattice, grown so that it leaves no crack beside the next.
pub fn sealed(piece: &[DVec2]) -> Option<Contour> {
    let mut ring: Contour = piece.iter().map(|&corner| lattice::snap(corner).as_ivec2()).collect();
    ring.dedup();
    ring.truncate(ring.len() - usize::from(ring.len() > 1 && ring.first() == ring.last()));
    (ring.len() > 1).then(|| Offset::new(OVERLAP).rightward(&ring))
}
