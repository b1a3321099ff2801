//! Holes and notches in the ground that a foot does not notice: those of a grating, the ends of the gaps between
//! planks, and the specks of wall that are left where a step is just at the agent's limit.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Surface;
use super::walls::{Body, Obstacles};
use crate::bake::heightfield::faces::{Face, Faces, Facing};
use crate::bake::heightfield::tolerances::{SKIN, Tolerances};
use crate::geometry::Bounds;
use crate::geometry::space::Volume;
use crate::mesh::KindId;

/// A notch is at most this many columns deep, since a gap farther in than that is covered by its columns.
const DEEPEST_NOTCH: f64 = 3.0;
const MOST_EDGES_IN_A_NOTCH: usize = 10;

/// Whether a ring of edges goes round a small hole that has nothing standing in it.
pub fn is_walked_over(ring: &[u32], surface: &Surface, faces: &Faces) -> bool {
    let bounds = Bounds::of(ring.iter().map(|&edge| surface.start(edge)));
    if !is_small(bounds, faces.tolerances()) {
        return false;
    }
    let ends = ring.iter().map(|&edge| surface.ends(edge).map(|end| end - bounds.min));
    let area: f64 = ends.map(|[start, end]| end.perp_dot(start) / 2.0).sum();
    (-SKIN * SKIN..=1.1 * faces.tolerances().hole.powi(2)).contains(&area) && is_empty(ring, surface, faces)
}

/// The runs of a ring's edges that go into a narrow gap and out again, as at the ends of planks.
pub fn notches(ring: &[u32], surface: &Surface, faces: &Faces) -> Vec<Vec<u32>> {
    let Tolerances { gap, cell, .. } = *faces.tolerances();
    let mut notches = Vec::new();
    let count = ring.len();
    let ring = [ring, &ring[..count.min(MOST_EDGES_IN_A_NOTCH)]].concat();
    let corners: Vec<DVec2> = ring.iter().map(|&edge| surface.start(edge)).collect();
    let is_a_notch = |first: usize, last: usize| {
        let mouth = corners[last] - corners[first];
        let inward = corners[first + 1] - corners[first];
        let outward = corners[last] - corners[last - 1];
        // The mouth is slanted where a gap meets the ledge at an angle.
        mouth.length_squared() <= 2.0 * gap * gap
            && inward.dot(outward) < -0.95 * inward.length() * outward.length()
            && (3.0 * SKIN..=gap + SKIN).contains(&mouth.perp_dot(inward.normalize()))
            && corners[first..last].iter().all(|corner| corner.distance(corners[first]) <= DEEPEST_NOTCH * cell)
            && is_over_a_drop(&ring[first..last], surface, faces)
            && is_empty(&ring[first..last], surface, faces)
    };
    let mut reached = 0;
    for first in 0..count {
        let mut lasts = reached.max(first + 1) + 1..first + count.min(MOST_EDGES_IN_A_NOTCH);
        if let Some(last) = lasts.rfind(|&last| is_a_notch(first, last)) {
            notches.push(ring[first..last].to_vec());
            reached = last;
        }
    }
    notches
}

/// Whether no lower ground of the same storey shows among some edges. Its own edges would cross a notch's mouth.
fn is_over_a_drop(edges: &[u32], surface: &Surface, faces: &Faces) -> bool {
    let Tolerances { height, bump, .. } = *faces.tolerances();
    let own = Volume::of(edges.iter().flat_map(|&edge| surface.raised_ends(edge)));
    let below = Volume::over(own.plan(), [own.min.y - height, own.min.y - bump]);
    let is_ground = |face: Face| face.facing == Facing::Ground && face.plane().at(own.plan().center()) < below.max.y;
    !faces.any_within(below, is_ground)
}

/// Whether nothing stands in the agent's way among some edges.
fn is_empty(edges: &[u32], surface: &Surface, faces: &Faces) -> bool {
    let Tolerances { height, knee, flat, .. } = *faces.tolerances();
    let reach = Bounds::of(edges.iter().flat_map(|&edge| surface.ends(edge))).grown(2.0 * SKIN);
    let planes = edges.iter().map(|&edge| surface[surface.owner(edge)].plane);
    let Some(floor) = planes.min_by(|a, b| a.at(reach.center()).total_cmp(&b.at(reach.center()))) else { return false };
    let level = floor.at(reach.center());
    // What is only just too high to step over is left out too.
    let body = Body::new(floor + 2.0 * flat, 0.0, reach, faces.tolerances());
    let mut obstacles = Obstacles::default();
    let mut near = Vec::new();
    let is_in_the_way = |face: Face| {
        near.push(face);
        faces.kind(face.id) == KindId::UNWALKABLE || obstacles.add_triangle(face.corners, &body)
    };
    if faces.any_within(Volume::over(reach, [level - knee, level + height + knee]), is_in_the_way) {
        return false;
    }
    obstacles.add_low_ceilings(near.iter(), &body, faces.tolerances());
    obstacles.is_empty()
}

/// Whether a part of the ground may be the bottom of such a hole. `place` is a point of it.
pub fn is_a_pit(extent: Bounds, place: DVec3, faces: &Faces) -> bool {
    let Tolerances { height, bump, .. } = *faces.tolerances();
    let above = Volume::over(extent.grown(2.0 * SKIN), [place.y + bump, place.y + height]);
    let is_a_rim = |face: Face| face.facing == Facing::Ground && face.plane().at(place.xz()) > above.min.y;
    is_small(extent, faces.tolerances()) && faces.any_within(above, is_a_rim)
}

fn is_small(bounds: Bounds, tolerances: &Tolerances) -> bool {
    bounds.size().max_element() <= std::f64::consts::SQRT_2 * tolerances.hole
}
