//! What the readers of 3D levels share: cutting faces into triangles, and the limits on them.

use glam::{DVec2, DVec3};

use crate::geometry::cycle;
use crate::scene::{MAX_COORDINATE, MAX_TRIANGLES};
use crate::words;

/// The limit for a face that is not convex, or is in a navmesh. Ear clipping is quadratic in the worst case.
pub const MOST_FACE_CORNERS: usize = 20_000;

/// Generous, since a scale may yet bring a large coordinate within the scene's limit.
pub fn is_in_range(coordinate: f64) -> bool {
    coordinate.abs() <= 1e6 * MAX_COORDINATE
}

pub fn check_size(vertices: usize, triangles: usize) -> Result<(), String> {
    if triangles > MAX_TRIANGLES || vertices > 3 * MAX_TRIANGLES {
        let most = words::grouped(MAX_TRIANGLES);
        return Err(format!("the level has more than {most} triangles, or three times as many vertices"));
    }
    Ok(())
}

/// Triangulates a face as a fan if that covers it, and otherwise by ear clipping.
pub fn triangulate(ring: &[u32], vertices: &[DVec3], triangles: &mut Vec<[u32; 3]>) -> Result<(), String> {
    let fan = ring[1..].windows(2).map(|pair| [ring[0], pair[0], pair[1]]);
    let at = |corner: u32| vertices[corner as usize] - vertices[ring[0] as usize];
    let front: DVec3 = cycle(ring).map(|[a, b]| at(a).cross(at(b))).sum();
    let faces_front = |[a, b, c]: [u32; 3]| (at(b) - at(a)).cross(at(c) - at(a)).dot(front) >= 0.0;
    if fan.clone().all(faces_front) {
        triangles.extend(fan);
        return Ok(());
    } else if ring.len() > MOST_FACE_CORNERS {
        let most = words::grouped(MOST_FACE_CORNERS);
        return Err(format!("a face that is not convex may have at most {most} vertices"));
    }
    let (u, v) = front.normalize_or(DVec3::Y).any_orthonormal_pair();
    let plan: Vec<DVec2> = ring.iter().map(|&corner| DVec2::new(at(corner).dot(u), at(corner).dot(v))).collect();
    for [a, b, c] in crate::geometry::ears(&plan).into_iter().map(|ear| ear.map(|corner| ring[corner])) {
        triangles.push(if faces_front([a, b, c]) { [a, b, c] } else { [a, c, b] });
    }
    Ok(())
}
