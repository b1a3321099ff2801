//! Holes in the ground that a foot does not notice: those of a grating, and the specks of wall that are left where a
//! step is just at the agent's limit.

use glam::{DVec3, Vec3Swizzles};

use super::Surface;
use super::walls::{Body, Obstacles};
use crate::bake::heightfield::faces::{Faces, Facing};
use crate::bake::heightfield::tolerances::{SKIN, Tolerances};
use crate::geometry::Bounds;
use crate::geometry::space::Volume;
use crate::mesh::KindId;

/// Whether a ring of edges goes round a small hole that has nothing standing in it.
pub fn is_walked_over(ring: &[u32], surface: &Surface, faces: &Faces) -> bool {
    let Tolerances { hole, height, knee, flat, .. } = *faces.tolerances();
    let bounds = Bounds::of(ring.iter().map(|&edge| surface.ends(edge)[0]));
    if !is_small(bounds, faces.tolerances()) {
        return false;
    }
    let ends = ring.iter().map(|&edge| surface.ends(edge).map(|end| end - bounds.min));
    let area: f64 = ends.map(|[start, end]| end.perp_dot(start) / 2.0).sum();
    if !(-SKIN * SKIN..=1.1 * hole * hole).contains(&area) {
        return false;
    }
    let planes = ring.iter().map(|&edge| surface[surface.owner(edge)].plane);
    let Some(floor) = planes.min_by(|a, b| a.at(bounds.center()).total_cmp(&b.at(bounds.center()))) else {
        return false;
    };
    let level = floor.at(bounds.center());
    let reach = bounds.grown(2.0 * SKIN);
    // What is only just too high to step over is left out too.
    let body = Body::new(floor + 2.0 * flat, 0.0, reach, faces.tolerances());
    let mut obstacles = Obstacles::default();
    let mut near = Vec::new();
    // Most small holes have a leg in them, which a look at the knee's height shows.
    for heights in [[level + knee, level + knee + 3.0 * flat], [level - knee, level + height + knee]] {
        near.clear();
        faces.within(Volume::over(reach, heights), |face| near.push(face));
        if near.iter().any(|it| faces.kind(it.id) == KindId::UNWALKABLE || obstacles.add_triangle(it.corners, &body)) {
            return false;
        }
    }
    obstacles.add_low_ceilings(near.iter(), &body, faces.tolerances());
    obstacles.is_empty()
}

/// Whether a part of the ground may be the bottom of such a hole. `place` is a point of it.
pub fn is_a_pit(extent: Bounds, place: DVec3, faces: &Faces) -> bool {
    let Tolerances { height, bump, .. } = *faces.tolerances();
    let mut has_a_rim = false;
    if is_small(extent, faces.tolerances()) {
        let above = Volume::over(extent.grown(2.0 * SKIN), [place.y + bump, place.y + height]);
        faces.within(above, |face| {
            has_a_rim |= face.facing == Facing::Ground && face.plane().at(place.xz()) > above.min.y
        });
    }
    has_a_rim
}

fn is_small(bounds: Bounds, tolerances: &Tolerances) -> bool {
    bounds.size().max_element() <= std::f64::consts::SQRT_2 * tolerances.hole
}
