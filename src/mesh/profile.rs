//! Straight lines within a polygon, laid on its ground.

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use super::{NavMesh, Poly};
use crate::geometry::space::raised;
use crate::geometry::{crossing, segments_cross};

/// Reports the points at which the ground bends under a straight line within a polygon, and then its end.
pub fn profile(mesh: &NavMesh, poly: Poly, [from, to]: [DVec2; 2], mut report: impl FnMut(DVec3)) {
    let tile = mesh.tile_of(poly);
    if let Some(detail) = tile.detail(poly.index as usize) {
        let height = detail.profile([from, to], &mut report);
        return report(raised(to, height));
    }
    let ring = tile.polygons.ring(poly.index as usize);
    if ring.iter().all(|corner| corner.height == ring[0].height) {
        return report(raised(to, ring[0].height.into()));
    }
    let diagonals = ring[2..ring.len() - 1].iter().filter(|corner| segments_cross([from, to], [ring[0].at, corner.at]));
    let mut crossings: SmallVec<[DVec2; 4]> =
        diagonals.map(|corner| crossing(ring[0].at, corner.at, from, to)).collect();
    crossings.sort_by(|a, b| a.distance_squared(from).total_cmp(&b.distance_squared(from)));
    crossings.into_iter().chain([to]).for_each(|at| report(mesh.spot(poly, at).position()));
}

/// A straight line within a polygon, as legs that lie on the ground.
pub fn draped(mesh: &NavMesh, poly: Poly, ends: [DVec2; 2]) -> impl Iterator<Item = [DVec3; 2]> + use<> {
    let mut points: SmallVec<[DVec3; 2]> = smallvec::smallvec![mesh.spot(poly, ends[0]).position()];
    if mesh.has_detail(poly) {
        profile(mesh, poly, ends, |point| points.push(point));
    } else {
        points.push(mesh.spot(poly, ends[1]).position());
    }
    (1..points.len()).map(move |leg| [points[leg - 1], points[leg]])
}
