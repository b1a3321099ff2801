//! Polyanya's mesh format, version 2.

use std::io::{self, Write};

use crate::files::welded::Welded;
use crate::mesh::NavMesh;

const WALL: i64 = -1;

pub fn write(mesh: &NavMesh, Welded { vertices, rings }: &Welded, out: &mut dyn Write) -> io::Result<()> {
    // For each vertex: the angle at which each polygon's corner begins, the polygon, and whether a wall ends that corner.
    let mut fans: Vec<Vec<(f64, i64, bool)>> = vec![Vec::new(); vertices.len()];
    let mut polygons = Vec::new();
    for ((poly, ring), number) in mesh.polys().zip(rings).zip(0..) {
        let mut corners = ring.clone();
        corners[1..].reverse();
        // The format lists a neighbour with the vertex at which its edge ends.
        let mut neighbors: Vec<i64> =
            mesh.edges(poly).map(|edge| edge.neighbor.map_or(WALL, |next| mesh.number_of(next) as i64)).collect();
        neighbors.rotate_right(1);
        for ((edge, &corner), &before) in mesh.edges(poly).zip(&corners).zip(&neighbors) {
            fans[corner].push(((edge.end - edge.start).to_angle(), number, before == WALL));
        }
        polygons.push(format!("{} {} {}", corners.len(), spaced(&corners), spaced(&neighbors)));
    }
    writeln!(out, "mesh\n2\n{} {}", vertices.len(), polygons.len())?;
    for ([x, _, z], mut fan) in vertices.iter().zip(fans) {
        fan.sort_by(|a, b| a.0.total_cmp(&b.0));
        let around: Vec<i64> = fan
            .into_iter()
            .flat_map(|(_, polygon, is_walled)| [polygon].into_iter().chain(is_walled.then_some(WALL)))
            .collect();
        writeln!(out, "{x} {z} {} {}", around.len(), spaced(&around))?;
    }
    polygons.iter().try_for_each(|polygon| writeln!(out, "{polygon}"))
}

fn spaced(numbers: &[impl ToString]) -> String {
    numbers.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}
