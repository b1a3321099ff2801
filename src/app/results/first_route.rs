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
    let end = |share: f64| {
        let wish = bounds.min.lerp(bounds.max, share);
        let spot = mesh.locate_where(crate::Point::above(wish), f64::INFINITY, |other| other == island, |_| true)?;
        // Away from the wall, where the marker has room.
        Some(if spot.at == wish { wish } else { mesh.center_of(spot.poly) })
    };
    Some([end(0.1)?, end(0.9)?].map(|end| (end * 100.0).round() / 100.0))
}
