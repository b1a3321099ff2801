//! Laying a taut line on uneven ground.

use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::corridor::Run;
use crate::geometry::space::off_the_chord;
use crate::geometry::{closest_on_segment, crossing, douglas_peucker};
use crate::mesh::{NavMesh, Portal, profile};

/// A run's ends and bends, with enough points between them to stay within half of `tolerance` of the mesh.
pub fn along(mesh: &NavMesh, run: &Run, tolerance: f64) -> Vec<DVec3> {
    let stops = run.bends.iter().map(|bend| (bend.at, bend.portal)).chain([(run.end, run.portals.len())]);
    let mut points = Vec::with_capacity(2 * run.bends.len() + 16);
    points.push(mesh.spot(run.first, run.start).position());
    let (mut from, mut first_portal) = (run.start, 0);
    let (mut ground_line, mut samples): (SmallVec<[DVec3; 32]>, SmallVec<[[f64; 2]; 32]>) = Default::default();
    for (to, last_portal) in stops {
        if to != from {
            ground_line.clear();
            ground_line.push(points[points.len() - 1]);
            let mut entry: DVec2 = from;
            for index in first_portal..=last_portal {
                // A line along a portal crosses it anywhere, so the way is kept from going back.
                let crossed =
                    |portal: &Portal| closest_on_segment(entry, to, crossing(portal.right, portal.left, from, to));
                let exit = run.portals[..last_portal].get(index).map_or(to, crossed);
                if exit != entry {
                    profile(mesh, run.poly_after(index), [entry, exit], |point| ground_line.push(point));
                }
                entry = exit;
            }
            samples.clear();
            samples.extend(ground_line.iter().map(|point| [point.xz().distance(from), point.y]));
            let excess = |ends: [usize; 2], index: usize| {
                off_the_chord(ends.map(|end| samples[end]), samples[index]) - tolerance / 2.0
            };
            douglas_peucker(samples.len(), excess, |index| points.push(ground_line[index]));
            points.push(ground_line[ground_line.len() - 1]);
        }
        (from, first_portal) = (to, last_portal);
    }
    points
}
