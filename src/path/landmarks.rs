//! Choosing landmarks, and measuring from them.

use std::sync::Arc;

use super::exact::Exact;
use super::{Filter, Ground};
use crate::mesh::{Distances, Edge, LANDMARKS, Landmarks, NavMesh, shared_corners};

/// An island with fewer vertices is searched quickly as it is.
const FEWEST_VERTICES: usize = 100;

impl NavMesh {
    /// The same mesh with distances from 16 landmarks on each large island, which make long searches several times
    /// faster. It takes about as long as a few hundred such searches, so it pays for a mesh that will not change soon.
    ///
    /// Exact paths keep their length; A*'s may differ. Landmarks do not help a query that may use links.
    ///
    /// ```
    /// let mesh = navscope::Scene::open("scenes/maze.toml")?.bake()?;
    /// let quick = mesh.with_landmarks();
    /// assert_eq!(quick.area(), mesh.area());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_landmarks(&self) -> Self {
        let (ends, vertices) = number_vertices(self);
        let mut islands: Vec<Vec<usize>> = vec![Vec::new(); self.island_count()];
        vertices.iter().enumerate().for_each(|(vertex, edge)| islands[self.island_of(edge.owner)].push(vertex));

        let (ground, mut exact) = (Ground::new(self, &Filter::default()), Exact::default());
        let mut distances = vec![Distances::default(); vertices.len()];
        let [mut lengths, mut gaps] = [(); 2].map(|()| vec![f64::MAX; vertices.len()]);
        for island in islands.iter().filter(|island| island.len() >= FEWEST_VERTICES) {
            // Each landmark is as far as can be from those before it. The first vertex only serves to find a far one.
            let mut source = island[0];
            for slot in std::iter::once(None).chain((0..LANDMARKS).map(Some)) {
                island.iter().for_each(|&vertex| lengths[vertex] = f64::MAX);
                let Edge { owner, start, .. } = vertices[source];
                exact.flood(&ground, self.spot(owner, start), |edge, length| {
                    let known = &mut lengths[ends[edge.number][0] as usize];
                    *known = known.min(length);
                });
                // On a broken mesh the flood may miss a vertex, and then no bound on its island could be trusted.
                if island.iter().any(|&vertex| lengths[vertex] == f64::MAX) {
                    break;
                }
                for &vertex in island {
                    slot.inspect(|&slot| distances[vertex][slot / 4][slot % 4] = lengths[vertex] as f32);
                    gaps[vertex] = lengths[vertex].min(if slot > Some(0) { gaps[vertex] } else { f64::MAX });
                }
                source = island.iter().copied().max_by(|&a, &b| gaps[a].total_cmp(&gaps[b])).unwrap_or(source);
            }
        }
        let mut mesh = self.clone();
        mesh.landmarks = Some(Arc::new(Landmarks { ends, distances }));
        mesh
    }
}

/// The two vertices of each edge, and an edge from each vertex. Corners that only touch stay apart.
fn number_vertices(mesh: &NavMesh) -> (Vec<[u32; 2]>, Vec<Edge>) {
    let mut same = shared_corners(mesh);
    let (mut numbers, mut vertices, mut ends) = (vec![None; mesh.edge_count()], Vec::new(), Vec::new());
    for poly in mesh.polys() {
        let number = |edge: Edge| {
            *numbers[same.find(edge.number as u32) as usize].get_or_insert_with(|| {
                vertices.push(edge);
                vertices.len() as u32 - 1
            })
        };
        ends.extend(crate::geometry::cycle(&mesh.edges(poly).map(number).collect::<Vec<u32>>()));
    }
    (ends, vertices)
}
