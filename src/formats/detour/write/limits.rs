//! Whether a mesh has routes that are too long for Detour's usual queries, which then stop short and report success.

use std::collections::VecDeque;

use crate::mesh::{NavMesh, Poly};
use crate::words::grouped;

/// The nodes of a search in RecastDemo and recast-navigation-js, and the polygons that they keep of a path.
const USUAL_NODES: usize = 2048;
const USUAL_POLYGONS: usize = 256;
const MOST_NODES: usize = 65_535;

/// A sentence on what to raise, if anything must be.
pub fn remark(mesh: &NavMesh) -> Option<String> {
    let mut counts = vec![0; mesh.island_count()];
    mesh.polys().for_each(|poly| counts[mesh.island_of(poly)] += 1);
    let start = mesh.polys().max_by_key(|&poly| counts[mesh.island_of(poly)])?;
    let (end, _) = farthest(mesh, start);
    // The shortest way is seldom the one with the fewest polygons, and the file splits those with many corners.
    let polygons = (2 * farthest(mesh, end).1).next_power_of_two();
    let reached = if mesh.links.hops.is_empty() { counts[mesh.island_of(start)] } else { mesh.polygon_count() };
    let nodes = (2 * reached).next_power_of_two().clamp(USUAL_NODES, MOST_NODES);
    (polygons > USUAL_POLYGONS || nodes > USUAL_NODES).then(|| {
        format!(
            "Detour's usual query stops short on this mesh's long routes. Give it {} nodes (maxNodes), and room for a \
            path of {} polygons (maxPathPolys).",
            grouped(nodes),
            grouped(polygons.max(USUAL_POLYGONS))
        )
    })
}

/// The polygon that is the most steps from another, and how many polygons that way has.
fn farthest(mesh: &NavMesh, start: Poly) -> (Poly, usize) {
    let mut is_seen = vec![false; mesh.polygon_count()];
    let mut pending = VecDeque::from([(start, 1)]);
    let mut last = (start, 1);
    while let Some((poly, count)) = pending.pop_front() {
        if !std::mem::replace(&mut is_seen[mesh.number_of(poly)], true) {
            last = (poly, count);
            pending.extend(mesh.portals(poly).map(|portal| (portal.to, count + 1)));
        }
    }
    last
}
