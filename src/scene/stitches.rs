//! Joining faces of a finished mesh that do not share their vertices.

use glam::{DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::FinishedMesh;
use crate::geometry::{UnionFind, cycle};

/// The numbers of the vertices at the start and the end of a face's edge.
pub type Edge = [u32; 2];

/// Edges that an engine joins, though they do not share their vertices as a [`FinishedMesh`] needs.
pub struct Stitches {
    same: UnionFind,
    /// The vertices of other faces that lie along an edge, in no order.
    along: FxHashMap<Edge, Vec<Stop>>,
    /// Vertices that are no farther apart than this along an edge become one.
    tolerance: f64,
}

struct Stop {
    vertex: u32,
    /// From the edge's start.
    distance: f64,
    tolerance: f64,
}

impl Stitches {
    pub fn new(mesh: &FinishedMesh, tolerance: f64) -> Self {
        Self { same: UnionFind::new(mesh.vertices.len()), along: FxHashMap::default(), tolerance }
    }

    /// Joins two edges that run opposite ways, from end to end.
    pub fn join(&mut self, [a, b]: Edge, [c, d]: Edge) {
        self.same.unite(a, d);
        self.same.unite(b, c);
    }

    /// Joins two edges for as far as they overlap.
    pub fn join_overlap(&mut self, vertices: &[DVec3], edges: [Edge; 2]) {
        // The two ends of a narrow passage must not become one.
        let [ours, theirs] = edges.map(|[a, b]| vertices[a as usize].xz().distance(vertices[b as usize].xz()));
        let tolerance = self.tolerance.min(ours.min(theirs) / 2.5);
        for [edge, other] in [edges, [edges[1], edges[0]]] {
            let [start, end] = edge.map(|end| vertices[end as usize].xz());
            let (heading, length) = (end - start).normalize_and_length();
            for vertex in other {
                let distance = (vertices[vertex as usize].xz() - start).dot(heading);
                let (nearer, miss) =
                    if distance < length / 2.0 { (edge[0], distance) } else { (edge[1], length - distance) };
                if miss.abs() <= tolerance {
                    self.same.unite(vertex, nearer);
                } else if miss > 0.0 {
                    self.along.entry(edge).or_default().push(Stop { vertex, distance, tolerance });
                }
            }
        }
    }

    pub fn apply(mut self, mesh: &mut FinishedMesh) {
        for stops in self.along.values_mut() {
            stops.sort_by(|a, b| a.distance.total_cmp(&b.distance));
            for (first, second) in stops.iter().zip(&stops[1..]) {
                if second.distance - first.distance <= first.tolerance.min(second.tolerance) {
                    self.same.unite(first.vertex, second.vertex);
                }
            }
        }
        for face in &mut mesh.faces {
            let mut ring: Vec<(u32, bool)> = Vec::new();
            for (number, edge) in cycle(&face.corners).enumerate() {
                let corners =
                    [edge[0]].into_iter().chain(self.along.get(&edge).into_iter().flatten().map(|stop| stop.vertex));
                ring.extend(corners.map(|corner| (self.same.find(corner), face.walls.get(number) == Some(&true))));
            }
            (face.corners, face.walls) = ring.into_iter().unzip();
        }
    }
}
