//! The convex hull of points in space.

use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashSet;

use super::cycle;
use super::space::Volume;

/// Points are rounded to a grid of this many steps across, on which a determinant is exact in 64 bits.
const STEPS: f64 = (1 << 19) as f64;

/// Triangles that face outward, as positions in `points`. Empty if those all lie in one plane.
pub fn convex_hull(points: &[DVec3]) -> Vec<[u32; 3]> {
    let volume = Volume::of(points.iter().copied());
    let on_grid = |point: &DVec3| ((point - volume.min) / volume.size()).clamp(DVec3::ZERO, DVec3::ONE) * STEPS;
    let points: Vec<I64Vec3> = points.iter().map(|point| on_grid(point).round().as_i64vec3()).collect();
    let at = |point: u32| points[point as usize];
    let normal = |[a, b, c]: [u32; 3]| (at(b) - at(a)).cross(at(c) - at(a));
    let height = |face: [u32; 3], point: u32| normal(face).dot(at(point) - at(face[0]));
    let all = || 0..points.len() as u32;
    let first = || {
        let b = all().find(|&b| at(b) != at(0))?;
        let c = all().find(|&c| normal([0, b, c]) != I64Vec3::ZERO)?;
        Some((b, c, all().find(|&d| height([0, b, c], d) != 0)?))
    };
    let Some((b, c, apex)) = first() else { return Vec::new() };
    let mut faces = vec![[0, b, c], [0, c, b]];
    // Each point takes the place of the faces that it can see.
    for point in std::iter::once(apex).chain(all()) {
        let seen: Vec<[u32; 3]> = faces.extract_if(.., |face| height(*face, point) > 0).collect();
        let edges: FxHashSet<[u32; 2]> = seen.iter().flat_map(|face| cycle(face)).collect();
        let horizon = seen.iter().flat_map(|face| cycle(face)).filter(|&[a, b]| !edges.contains(&[b, a]));
        faces.extend(horizon.map(|[a, b]| [a, b, point]));
    }
    faces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hull_of_a_box_and_points_in_it_is_the_box() {
        for seed in 0..50 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut points: Vec<DVec3> = (0..8).map(|bits| [1, 2, 4].map(|bit| f64::from(bits & bit)).into()).collect();
            points.extend(
                (0..40).map(|_| DVec3::from([1.0, 2.0, 4.0].map(|side| side * f64::from(random.u8(..=4)) / 4.0))),
            );
            random.shuffle(&mut points);
            let faces = convex_hull(&points).into_iter().map(|face| face.map(|corner| points[corner as usize]));
            assert_eq!(faces.map(|[a, b, c]| a.dot(b.cross(c))).sum::<f64>() / 6.0, 8.0, "seed {seed}");
        }
    }
}
