//! Cutting polygons into triangles, and merging them again into polygons with no three corners in line.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::geometry::space::normal;
use crate::geometry::{convex, cycle};

/// The numbers of a polygon's vertices, counter-clockwise seen from above.
pub type Ring = Vec<usize>;

/// In plan. It is negative if the triangle faces down.
pub fn area(vertices: &[DVec3], corners: [usize; 3]) -> f64 {
    normal(corners.map(|corner| vertices[corner])).y / 2.0
}

/// Each corner, between the one before it and the one after it.
pub fn turns(ring: &[usize]) -> impl Iterator<Item = [usize; 3]> {
    (0..ring.len()).map(|first| [0, 1, 2].map(|step| ring[(first + step) % ring.len()]))
}

/// The most that rounding to 32 bits moves a vertex here.
pub fn rounding_at(point: DVec3) -> f64 {
    point.xz().abs().max_element() * f64::from(f32::EPSILON)
}

/// Whether every corner stands out by more than an engine's rounding.
pub fn is_strictly_convex(vertices: &[DVec3], ring: &[usize]) -> bool {
    turns(ring).all(|turn @ [before, corner, after]| {
        let chord = vertices[before].xz().distance(vertices[after].xz());
        2.0 * area(vertices, turn) > chord * (5e-4 + 4.0 * rounding_at(vertices[corner]))
    })
}

pub fn triangles(vertices: &[DVec3], ring: &[usize]) -> Vec<Ring> {
    let plan: Vec<DVec2> = ring.iter().map(|&corner| vertices[corner].xz()).collect();
    convex::delaunay(&plan).into_iter().map(|corners| corners.map(|corner| ring[corner]).into()).collect()
}

/// Hertel-Mehlhorn, among rings that have the same label, up to `most_corners`.
pub fn merged<L: Copy + Eq>(vertices: &[DVec3], mut faces: Vec<(Ring, L)>, most_corners: usize) -> Vec<(Ring, L)> {
    let edges = || faces.iter().enumerate().flat_map(|(face, (ring, _))| cycle(ring).map(move |edge| (edge, face)));
    let mut owners: FxHashMap<[usize; 2], usize> = edges().collect();
    let mut diagonals: Vec<[usize; 2]> =
        edges().map(|edge| edge.0).filter(|&[a, b]| a < b && owners.contains_key(&[b, a])).collect();
    let length = |[a, b]: [usize; 2]| vertices[a].distance_squared(vertices[b]);
    diagonals.sort_by(|&a, &b| length(b).total_cmp(&length(a)));
    for [a, b] in diagonals {
        // A mesh that was read may have an edge twice, and then it is gone the second time.
        let [Some(ours), Some(theirs)] = [[a, b], [b, a]].map(|edge| owners.remove(&edge)) else { continue };
        let round = |face: usize, first: usize| {
            let ring = &faces[face].0;
            ring.iter().copied().cycle().skip_while(move |&corner| corner != first).take(ring.len() - 1)
        };
        if ours == theirs || faces[ours].1 != faces[theirs].1 {
            continue;
        }
        let ring: Ring = round(ours, b).chain(round(theirs, a)).collect();
        if ring.len() <= most_corners && is_strictly_convex(vertices, &ring) {
            owners.extend(cycle(&ring).map(|edge| (edge, ours)));
            (faces[ours].0, faces[theirs].0) = (ring, Vec::new());
        }
    }
    faces.retain(|(ring, _)| !ring.is_empty());
    faces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_face_that_is_there_twice_is_merged_once() {
        let square = [DVec3::ZERO, DVec3::Z, DVec3::X + DVec3::Z, DVec3::X];
        let faces = [[0, 1, 2], [0, 2, 3], [0, 2, 3]].map(|ring| (ring.to_vec(), ()));
        let mut sizes: Vec<usize> = merged(&square, faces.into(), 6).iter().map(|face| face.0.len()).collect();
        sizes.sort_unstable();
        assert_eq!(sizes, [3, 4]);
    }
}
