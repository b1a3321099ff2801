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
    /// The vertices of other faces that lie along an edge, each with its distance from the start.
    along: FxHashMap<Edge, Vec<(f64, u32)>>,
    /// Vertices that are no farther apart than this along an edge become one.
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
        for [edge, other] in [edges, [edges[1], edges[0]]] {
            let [start, end] = edge.map(|end| vertices[end as usize].xz());
            let (heading, length) = (end - start).normalize_and_length();
            for vertex in other {
                let distance = (vertices[vertex as usize].xz() - start).dot(heading);
                let (nearer, miss) =
                    if distance < length / 2.0 { (edge[0], distance) } else { (edge[1], length - distance) };
                if miss.abs() <= self.tolerance {
                    self.same.unite(vertex, nearer);
                } else if miss > 0.0 {
                    self.along.entry(edge).or_default().push((distance, vertex));
                }
            }
        }
    }

    pub fn apply(mut self, mesh: &mut FinishedMesh) {
        for vertices in self.along.values_mut() {
            vertices.sort_by(|a, b| a.0.total_cmp(&b.0));
            let close = vertices.windows(2).filter(|pair| pair[1].0 - pair[0].0 <= self.tolerance);
            close.for_each(|pair| self.same.unite(pair[0].1, pair[1].1));
        }
        for face in &mut mesh.faces {
            let mut ring: Vec<(u32, bool)> = Vec::new();
            for (number, edge) in cycle(&face.corners).enumerate() {
                let corners = [edge[0]].into_iter().chain(self.along.get(&edge).into_iter().flatten().map(|it| it.1));
                ring.extend(corners.map(|corner| (self.same.find(corner), face.walls.get(number) == Some(&true))));
            }
            (face.corners, face.walls) = ring.into_iter().unzip();
        }
    }
}
