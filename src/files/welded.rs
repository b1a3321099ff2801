//! A mesh as files hold it: one list of vertices, which neighbours share.

use std::collections::BTreeMap;

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::geometry::UnionFind;
use crate::mesh::{Edge, KindId, NavMesh, shared_corners};

pub struct Welded {
    pub vertices: Vec<[f64; 3]>,
    /// The indices of each polygon's vertices, counter-clockwise seen from above.
    pub rings: Vec<Vec<usize>>,
}

/// Polygons or triangles, counter-clockwise seen from above, each with its kind of ground.
pub struct Faces {
    pub vertices: Vec<DVec3>,
    pub faces: Vec<(Vec<usize>, KindId)>,
}

impl Faces {
    /// The numbers of the faces of each kind of ground.
    pub fn by_kind(&self) -> BTreeMap<KindId, Vec<usize>> {
        let mut kinds: BTreeMap<KindId, Vec<usize>> = BTreeMap::new();
        self.faces.iter().enumerate().for_each(|(number, face)| kinds.entry(face.1).or_default().push(number));
        kinds
    }
}

impl Welded {
    pub fn faces(self, mesh: &NavMesh) -> Faces {
        let faces = self.rings.into_iter().zip(mesh.polys().map(|poly| mesh.kind_of(poly))).collect();
        Faces { vertices: self.vertices.into_iter().map(DVec3::from).collect(), faces }
    }

    pub fn of(mesh: &NavMesh) -> Self {
        // Two tiles may differ a little on the height of a vertex that they share. The first one's is taken.
        let mut same = mesh.relief.map_or_else(|| UnionFind::new(mesh.edge_count()), |_| shared_corners(mesh));
        let heights: Vec<f32> = mesh.polys().flat_map(|poly| mesh.ring(poly)).map(|corner| corner.height).collect();

        let mut vertices = Vec::new();
        let mut numbers: FxHashMap<[u64; 3], usize> = FxHashMap::default();
        let ring = |poly| {
            let mut edges: Vec<_> = mesh.edges(poly).collect();
            edges[1..].reverse();
            let number = |edge: Edge| {
                let vertex = [edge.start.x, heights[same.find(edge.number as u32) as usize].into(), edge.start.y];
                *numbers.entry(vertex.map(f64::to_bits)).or_insert_with(|| {
                    vertices.push(vertex);
                    vertices.len() - 1
                })
            };
            edges.into_iter().map(number).collect()
        };
        let rings = mesh.polys().map(ring).collect();
        Self { vertices, rings }
    }
}
