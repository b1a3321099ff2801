//! Where an island lies over itself.

use glam::DVec2;

use crate::bake::heightfield::ground::Surface;
use crate::bake::heightfield::tolerances::TOUCHING;
use crate::geometry::space::{Volume, raised};
use crate::geometry::{Bounds, VolumeTree, cycle};

/// Neighbours may overlap by this much through rounding.
const ROUNDING: f64 = 2.0 * TOUCHING;

/// One fragment over another.
pub struct Overlap {
    pub fragments: [u32; 2],
    /// These hold what the two have in common.
    pub bounds: Bounds,
}

/// Ground that lies over other ground is farther from it than `storey`.
pub fn find(surface: &Surface, fragments: &[u32], storey: f64) -> Vec<Overlap> {
    let volume = |&it: &u32| Volume::of(surface.corners(it).map(|at| raised(at, surface[it].plane.at(at))));
    let volumes: Vec<Volume> = fragments.iter().map(volume).collect();
    let lowest = volumes.iter().fold(f64::MAX, |lowest, volume| lowest.min(volume.min.y));
    let uppers: Vec<usize> = (0..fragments.len()).filter(|&it| volumes[it].max.y > lowest + storey).collect();
    let tree = VolumeTree::new(uppers.len(), |upper| volumes[uppers[upper]]);
    let mut overlaps = Vec::new();
    for (&lower, volume) in fragments.iter().zip(&volumes) {
        tree.within(Volume::over(volume.plan().grown(-ROUNDING), [volume.min.y + storey, f64::MAX]), |found| {
            let upper = fragments[uppers[found]];
            let bounds = volume.plan().intersection(volumes[uppers[found]].plan());
            let rise = surface[upper].plane - surface[lower].plane;
            if bounds.corners().iter().any(|&corner| rise.at(corner) > storey) {
                let rings = [surface.ring(lower), surface.ring(upper)];
                if !is_apart(rings[0], rings[1]) && !is_apart(rings[1], rings[0]) {
                    overlaps.push(Overlap { fragments: [lower, upper], bounds });
                }
            }
        });
    }
    overlaps
}

/// Whether a side of `ring` has all of `other` beyond it.
fn is_apart(ring: &[DVec2], other: &[DVec2]) -> bool {
    // A very short side may point anywhere.
    cycle(ring).filter(|[a, b]| a.distance_squared(*b) > (2.0 * ROUNDING).powi(2)).any(|[a, b]| {
        let rounding = ROUNDING * a.distance(b);
        other.iter().all(|&corner| (b - a).perp_dot(corner - a) <= rounding)
    })
}
