use glam::DVec2;

use crate::world::Baked;

/// The route to show when a scene opens: its first probe, or else one right across its largest island.
pub fn choose(baked: &Baked) -> Option<[DVec2; 2]> {
    if let Some((_, probe)) = baked.scene.probes.iter().next() {
        return Some([probe.from.plan, probe.to.plan]);
    }
    let mesh = baked.mesh();
    let areas = &mesh.islands.areas;
    let island = (0..areas.len()).max_by(|&a, &b| areas[a].total_cmp(&areas[b]))?;
    let bounds = mesh.bounds();
    let rooms: Vec<(DVec2, f64)> = mesh
        .polys()
        .filter(|&poly| mesh.island_of(poly) == island)
        .map(|poly| (mesh.center_of(poly), mesh.area_of(poly).sqrt()))
        .collect();
    let end = |share: f64| {
        let wish = bounds.min.lerp(bounds.max, share);
        // A large polygon, so that the end stays on the mesh as the radius grows.
        let score = |(center, size): &&(DVec2, f64)| size - 0.2 * center.distance(wish);
        rooms.iter().max_by(|a, b| score(a).total_cmp(&score(b))).map(|room| room.0)
    };
    let ends = [end(0.1)?, end(0.9)?];
    let corner = |share: f64| {
        mesh.locate(crate::Point::above(bounds.min.lerp(bounds.max, share)), f64::INFINITY)
            .map(|spot| spot.at.lerp(mesh.center_of(spot.poly), 0.2))
    };
    Some(
        if ends[0] == ends[1] { [corner(0.15)?, corner(0.85)?] } else { ends }.map(|end| (end * 100.0).round() / 100.0),
    )
}
