//! The two ways in which Godot joins polygons that share no vertices.

use glam::{DVec3, I64Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::project::MapSettings;
use crate::files::error::Fault;
use crate::formats::budget::Budget;
use crate::geometry::{Bounds, BoxIndex, cycle};
use crate::scene::{Edge, FinishedMesh, Link, Stitches};

/// `regions` has the region of each face, or `None` if that makes no edge connections. Returns a link for each gap
/// that Godot's paths cross.
pub fn join(mesh: &mut FinishedMesh, regions: &[Option<usize>], map: &MapSettings) -> Result<Vec<Link>, Fault> {
    let cell = map.merge_cell.x;
    let margin = map.edge_connection_margin;
    let (mut stitches, ends) =
        (Stitches::new(mesh, cell / 10.0), |edge: Edge| edge.map(|end| mesh.vertices[end as usize]));
    let edges: Vec<(Edge, usize)> =
        mesh.faces.iter().zip(0..).flat_map(|(it, face)| cycle(&it.corners).map(move |edge| (edge, face))).collect();
    let shared: rustc_hash::FxHashSet<Edge> = edges.iter().map(|edge| edge.0).collect();
    // Edges whose ends are in the same cells are one edge.
    let mut waiting: FxHashMap<[I64Vec3; 2], (Edge, usize)> = FxHashMap::default();
    for &(edge, face) in edges.iter().filter(|([a, b], _)| !shared.contains(&[*b, *a])) {
        let [from, to] = ends(edge).map(|end| (end.as_vec3() / map.merge_cell.as_vec3()).floor().as_i64vec3());
        match waiting.remove(&[to, from]).filter(|_| from != to) {
            Some((twin, _)) => stitches.join(edge, twin),
            None => _ = waiting.insert([from, to], (edge, face)),
        }
    }
    let mut free: Vec<(Edge, usize)> = waiting.into_values().filter(|edge| regions[edge.1].is_some()).collect();
    free.sort_unstable();
    let bounds = |edge: Edge| Bounds::of(ends(edge).map(DVec3::xz));
    let index = BoxIndex::new(free.iter().map(|edge| bounds(edge.0)));
    let (mut pairs, mut links) = (Budget::new(50_000_000, "pairs of free edges that are near each other"), Vec::new());
    let mut connections = Budget::new(1_000_000, "edge connections");
    for &(ours, face) in &free {
        for (theirs, other) in index.overlapping(bounds(ours).grown(margin)).map(|found| free[found]) {
            pairs.spend(1)?;
            let Some(spans) = (regions[face] < regions[other]).then(|| spans(ends(ours), ends(theirs))).flatten()
            else {
                continue;
            };
            let widest = spans.iter().map(|[from, to]| from.distance(*to)).fold(0.0, f64::max);
            if widest <= cell / 1000.0 {
                stitches.join_overlap(&mesh.vertices, [ours, theirs]);
            } else if widest <= margin {
                connections.spend(1)?;
                // Each end lies a little way into its own face, or both might attach to the same one.
                let [from, to] = [(0, face), (1, other)].map(|(side, face)| {
                    let corners = &mesh.faces[face].corners;
                    let middle =
                        corners.iter().map(|&it| mesh.vertices[it as usize]).sum::<DVec3>() / corners.len() as f64;
                    spans[0][side].midpoint(spans[1][side]).move_towards(middle, cell)
                });
                links.push(Link { name: Some("edge connection".to_owned()), ..Link::new(from, to) });
            }
        }
    }
    stitches.apply(mesh);
    Ok(links)
}

/// From one edge across to another that runs the opposite way, at each end of the stretch where they face each other.
fn spans([start, end]: [DVec3; 2], [from, to]: [DVec3; 2]) -> Option<[[DVec3; 2]; 2]> {
    let [last, first] = [from, to].map(|point| (point - start).dot(end - start) / start.distance_squared(end));
    let shares = [first.max(0.0), last.min(1.0)];
    (shares[1] - shares[0] > 1e-6)
        .then(|| shares.map(|it| [start.lerp(end, it), to.lerp(from, (it - first) / (last - first))]))
}
