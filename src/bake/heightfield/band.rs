//! The part of a layer that is between two heights, for an area that has a top or an underside.

use glam::{I64Vec2, IVec2};
use rustc_hash::FxHashSet;

use super::charts::straightened;
use super::heights::Heights;
use super::limits::Limits;
use crate::bake::offset;
use crate::geometry::boolean::{self, Contour, Outline};
use crate::geometry::convex::{Plane, within};
use crate::geometry::{Bounds, Ring, lattice};

/// Ground that rises less than this is a level floor.
const LEVEL: f64 = 1e-3;
/// A fragment that the bounds cut through is grown by this many lattice steps, which closes the cracks round it.
const OVERLAP: f64 = 7.0;

/// It is true within the bounds of `area`. `None` if it is the whole layer.
///
/// On a slope it ends at the very heights. A level floor is also in it if it is up to a step below, so that an area
/// need not be placed exactly on its floor.
pub fn of(heights: Heights, [underside, top]: [f64; 2], area: &[Outline], limits: &Limits) -> Option<Vec<Outline>> {
    if underside <= heights.sheet.heights[0] && heights.sheet.heights[1] <= top {
        return None;
    }
    let (surface, mut contours) = (heights.surface(), Vec::new());
    let reach = Bounds::of(area.iter().flatten().flatten().map(|&point| lattice::unsnap(point.into()))).grown(0.01);
    for chart in heights.sheet.charts.iter().map(|&chart| &heights.ground.layers.charts[chart as usize]) {
        let (mut whole, mut rings) = (Vec::new(), Vec::new());
        for &fragment in chart.fragments.iter().filter(|&&it| Bounds::of(surface.corners(it)).overlaps(reach)) {
            let (ring, plane) = (surface.ring(fragment), surface[fragment].plane);
            let [below, above] = if plane.gradient.length() < LEVEL { [limits.climb, limits.slack] } else { [0.0; 2] };
            let sides: [Plane; 2] = [plane + (below - underside).min(f64::MAX), -plane + (top + above).min(f64::MAX)];
            match within(&ring, &sides) {
                part if part == ring => whole.push(fragment),
                part => rings.extend(grown(part.into_iter().map(|corner| lattice::snap(corner).as_ivec2()).collect())),
            }
        }
        let members: FxHashSet<u32> = whole.iter().copied().collect();
        let borders = surface.borders(&whole, |fragment| members.contains(&fragment));
        rings.extend(borders.iter().filter_map(|ring| straightened(surface, ring)));
        contours.extend(rings.into_iter().map(|ring| Ring::new(ring).clipped(chart.window, I64Vec2::ZERO)));
    }
    Some(boolean::positive(&contours, None))
}

fn grown(mut ring: Contour) -> Option<Vec<I64Vec2>> {
    ring.dedup();
    ring.truncate(ring.len() - usize::from(ring.len() > 1 && ring.first() == ring.last()));
    ring.reverse();
    (ring.len() > 1).then(|| offset::leftward(&ring, OVERLAP).into_iter().rev().map(IVec2::as_i64vec2).collect())
}
