//! Leaving out the detail of a wall that the agent cannot get into. It would only give the boolean more to cross.

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

use crate::bake::crowded;
use crate::bake::heightfield::layers::charts::Border;
use crate::bake::heightfield::tolerances::LEAST_RADIUS;
use crate::geometry::boolean::Contour;
use crate::geometry::{Bounds, convex, lattice};

/// The widest mouth that is closed, as a share of the radius, with a fine cell and with an ordinary one. The wider
/// narrows a passage by 4% of the radius at most, which is no more than the rounding of a corner may.
const MOUTHS: [f64; 2] = [0.48, 0.8];
/// Holes become one if together they are at most this share of the radius across.
const CLUMP: f64 = 0.48;
const MOST_CORNERS_IN_A_NOTCH: usize = 8;

/// `radius` and `cell` are in lattice steps.
pub fn closed(borders: &[Border], radius: f64, cell: f64) -> Vec<Border> {
    // Closing this much moves the outline by a sixth of a cell.
    let mouth = (8.0 * radius * cell / 6.0).sqrt().clamp(MOUTHS[0] * radius, MOUTHS[1] * radius);
    let is_small = |bounds: Bounds| bounds.size().length() <= CLUMP * radius;
    // Small holes that are close together, as under a plant, become one hole. They are grouped by the cells of a grid.
    let (mut kept, mut clumps) = (Vec::new(), FxHashMap::<IVec2, Vec<(Bounds, Vec<DVec2>)>>::default());
    for border in borders {
        match border {
            Border::Cut(stretches) => {
                kept.push(Border::Cut(stretches.iter().map(|wall| without_notches(wall, radius, mouth)).collect()));
            }
            Border::Closed(ring) => {
                let corners = ring.iter().map(|corner| corner.as_dvec2());
                let bounds = Bounds::of(corners.clone());
                if !is_small(bounds) {
                    let mut ring = without_notches(&crowded::unrolled(ring), radius, mouth);
                    ring.pop();
                    kept.extend((ring.len() > 1).then_some(Border::Closed(ring)));
                    continue;
                }
                let near = clumps.entry((bounds.center() / (2.0 * radius)).floor().as_ivec2()).or_default();
                match near.iter_mut().find(|clump| is_small(clump.0.union(bounds))) {
                    Some((whole, points)) => {
                        *whole = whole.union(bounds);
                        points.extend(corners);
                    }
                    None => near.push((bounds, corners.collect())),
                }
            }
        }
    }
    let hole = |(_, mut points): (Bounds, Vec<DVec2>)| {
        Border::Closed(convex::hull(&mut points, |_| 0.0).into_iter().rev().map(|it| it.as_ivec2()).collect())
    };
    kept.extend(clumps.into_values().flatten().map(hole));
    kept
}

fn without_notches(wall: &[IVec2], radius: f64, mouth: f64) -> Contour {
    let mut kept = Contour::with_capacity(wall.len());
    for &end in wall {
        let closes = |kept: &[IVec2], first: usize| {
            let (heading, width) = (end - kept[first]).as_dvec2().normalize_and_length();
            // Only a convex pocket is surely ground. Any other may be the two sides of a wall with no thickness.
            let is_in_pocket = |index: usize| {
                let corner = kept[index];
                let next = kept.get(index + 1).unwrap_or(&end);
                let offset = (corner - kept[first]).as_dvec2();
                lattice::orient(kept[index - 1], corner, *next) > 0
                    && heading.perp_dot(offset) < 0.0
                    && (heading.dot(offset) - width / 2.0).abs() < radius / 2.0
            };
            (LEAST_RADIUS * lattice::STEPS..=mouth).contains(&width) && (first + 1..kept.len()).all(is_in_pocket)
        };
        let mut mouths = kept.len().saturating_sub(MOST_CORNERS_IN_A_NOTCH + 1)..kept.len().saturating_sub(1);
        mouths.find(|&first| closes(&kept, first)).inspect(|first| kept.truncate(first + 1));
        kept.push(end);
    }
    kept
}
