//! Patches: spans that close a small hole all at once, such as the one that is left where gaps meet.

use glam::{DVec2, Vec3Swizzles};

use super::limits::{Limits, TOUCHING};
use super::rim::{Interval, Rim};
use crate::geometry::convex::{Convex, hull};
use crate::geometry::space::Volume;
use crate::geometry::{Bounds, VolumeTree, signed_area};

pub struct Patch {
    pub ring: Convex,
    /// The height of the lowest point round the hole.
    pub height: f64,
    /// The ledges round the hole, by their numbers.
    pub ledges: Vec<usize>,
}

/// `tree` holds the `ledges`, and may hold more after them.
pub fn over_holes(ledges: &[Rim], tree: &VolumeTree, limits: &Limits) -> Vec<Patch> {
    let next = |ledge: &Rim| {
        let (end, mut nearest) = (ledge.at(ledge.length), (4.0 * TOUCHING, None));
        let reach = glam::DVec3::new(nearest.0, limits.climb, nearest.0);
        tree.within(Volume { min: end - reach, max: end + reach }, |other| {
            let distance = ledges.get(other).map_or(f64::MAX, |other| other.start.distance(end.xz()));
            if distance < nearest.0 && !std::ptr::eq(ledge, &ledges[other]) {
                nearest = (distance, Some(other));
            }
        });
        nearest.1
    };
    let (mut is_seen, mut patches, mut chain) = (vec![false; ledges.len()], Vec::new(), Vec::new());
    for first in 0..ledges.len() {
        let mut ahead = Some(first);
        chain.clear();
        while let Some(ledge) = ahead.filter(|&ledge| !is_seen[ledge] && ledges[ledge].length <= limits.hole) {
            is_seen[ledge] = true;
            chain.push(ledge);
            ahead = next(&ledges[ledge]);
        }
        let ring = chain.iter().position(|&ledge| Some(ledge) == ahead).map(|start| &chain[start..]);
        patches.extend(ring.and_then(|ring| patch(ring, ledges, limits)));
    }
    patches
}

/// `None` if the ring is round an island, or is too wide or too uneven.
fn patch(ring: &[usize], ledges: &[Rim], limits: &Limits) -> Option<Patch> {
    let ends = || ring.iter().flat_map(|&ledge| [0.0, ledges[ledge].length].map(|along| ledges[ledge].at(along)));
    let corners: Vec<DVec2> = ends().map(|end| end.xz()).collect();
    let heights = Interval::of(ends().map(|end| end.y));
    let is_small = Bounds::of(corners.iter().copied()).size().max_element() <= limits.hole;
    if !is_small || signed_area(&corners) >= 0.0 || heights.to - heights.from > limits.climb - limits.slack {
        return None;
    }
    let hull = hull(corners);
    let is_narrow = hull.iter().all(|a| hull.iter().all(|&b| a.distance(b) <= limits.hole));
    is_narrow.then(|| Patch { ring: hull, height: heights.from, ledges: ring.to_vec() })
}
