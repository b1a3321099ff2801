//! Choosing the route to show when a scene opens.

use glam::{DVec3, Vec3Swizzles};

use crate::geometry::Point;
use crate::geometry::space::Volume;
use crate::world::Baked;

/// The route to show when a scene opens: its first probe, or else one right across its largest island.
pub fn choose(baked: &Baked) -> Option<[Point; 2]> {
    if let Some((_, probe)) = baked.scene.probes.iter().next() {
        return Some([probe.from, probe.to]);
    }
    let mesh = baked.mesh();
    let areas = &mesh.islands.areas;
    let island = (0..areas.len()).max_by(|&a, &b| areas[a].total_cmp(&areas[b]))?;
    let polys = || mesh.polys().filter(|&poly| mesh.island_of(poly) == island);
    let Volume { min, max } = Volume::of(polys().flat_map(|poly| mesh.ring(poly)).map(|corner| corner.position()));
    let rooms: Vec<(DVec3, f64)> = polys().map(|poly| (mesh.middle_of(poly), mesh.area_of(poly).sqrt())).collect();
    let end = |share: f64| {
        // Large polygons are preferred, so that the end stays on the mesh as the radius grows.
        let score = |(center, size): &&(DVec3, f64)| size - 0.3 * center.distance(min.lerp(max, share));
        rooms.iter().max_by(|a, b| score(a).total_cmp(&score(b))).map(|room| room.0)
    };
    let corner = |share: f64| {
        let spot = mesh.locate_where(min.lerp(max, share).into(), f64::INFINITY, |other| other == island, |_| true)?;
        Some(mesh.spot(spot.poly, spot.at.lerp(mesh.center_of(spot.poly), 0.2)).position())
    };
    let ends = Some([end(0.1)?, end(0.9)?])
        .filter(|ends| ends[0] != ends[1])
        .or_else(|| Some([corner(0.15)?, corner(0.85)?]))?;
    Some(
        ends.map(|end| (end * 100.0).round() / 100.0)
            .map(|end| Point { plan: end.xz(), height: mesh.relief.map(|_| end.y) }),
    )
}
