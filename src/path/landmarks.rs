//! Choosing landmarks, and measuring from them.
//!
//! A batch gets them if a dozen of its routes show that they would pay. That is judged by counting nodes, so no answer
//! depends on timing.

use std::sync::Arc;

use super::exact::Exact;
use super::marching::Marching;
use super::{Filter, Ground, Query};
use crate::geometry::{Point, UnionFind};
use crate::mesh::{Distances, Edge, Hop, LANDMARKS, Landmarks, Links, NavMesh, Pockets, Priced, shared_corners};

/// Ground with fewer vertices to measure is searched quickly as it is.
const FEWEST_VERTICES: usize = 60;
/// A batch is judged by this many of its routes.
const SAMPLES: usize = 12;
/// Landmarks pay once a batch would expand this many nodes for each polygon and hop.
const BREAK_EVEN: usize = 80;

impl NavMesh {
    /// The same mesh with distances from 16 landmarks on each large island, which make long searches several times
    /// faster. It takes about as long as a few hundred such searches, so it pays for a mesh that will not change soon.
    ///
    /// Exact paths keep their length; A*'s may differ. Landmarks do not help a query that makes a link cheaper.
    ///
    /// ```
    /// let mesh = navscope::Scene::open("scenes/maze.toml")?.bake()?;
    /// let quick = mesh.with_landmarks();
    /// assert_eq!(quick.area(), mesh.area());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_landmarks(&self) -> Self {
        self.with_landmarks_for(&Filter::default())
    }

    /// The mesh [with landmarks](Self::with_landmarks) that also know the costs of areas under a filter, and not under
    /// the default one. A\* with that same filter then finds its way among areas with one quick search.
    #[must_use]
    pub fn with_landmarks_for(&self, filter: &Filter) -> Self {
        let pockets = Pockets::of(self);
        let (ends, vertices) = number_vertices(self, &pockets);
        let (mut joined, island) = (UnionFind::new(self.island_count()), |poly| self.island_of(poly) as u32);
        self.links.hops.iter().for_each(|hop| joined.unite(island(hop.from.poly), island(hop.to.poly)));
        let mut groups: Vec<Vec<usize>> = vec![Vec::new(); self.island_count()];
        for (vertex, edge) in vertices.iter().enumerate() {
            groups[joined.find(island(edge.owner)) as usize].push(vertex);
        }

        let mut mesh = self.clone();
        let returns =
            self.links.hops.iter().filter(|hop| !hop.two_way).map(|hop| Hop { from: hop.to, to: hop.from, ..*hop });
        mesh.links = Arc::new(Links::new(self.links.hops.iter().copied().chain(returns).collect(), Vec::new(), self));
        let (ground, mut exact) = (Ground::new(&mesh, &Filter::default()), Exact::default());
        let mut distances = vec![Distances::default(); vertices.len()];
        let [mut lengths, mut gaps] = [(); 2].map(|()| vec![f64::MAX; vertices.len()]);
        let mut sources: [Vec<usize>; LANDMARKS] = Default::default();
        for group in groups.iter().filter(|group| group.len() >= FEWEST_VERTICES) {
            // Each landmark is as far as can be from those before it, and the first is at one side.
            let furthest =
                |far: &dyn Fn(usize) -> f64| group.iter().copied().max_by(|&a, &b| far(a).total_cmp(&far(b)));
            let mut source = furthest(&|vertex| vertices[vertex].start.element_sum());
            for (slot, sources) in sources.iter_mut().enumerate() {
                group.iter().for_each(|&vertex| lengths[vertex] = f64::MAX);
                let Edge { owner, start, .. } = vertices[source.unwrap_or_default()];
                exact.flood(&ground, &pockets, self.spot(owner, start), &ends, &mut lengths);
                // On a broken mesh the flood may miss a vertex, and then no bound on its ground could be trusted.
                if group.iter().any(|&vertex| lengths[vertex] == f64::MAX) {
                    break;
                }
                sources.extend(source);
                for &vertex in group {
                    distances[vertex][slot / 4][slot % 4] = lengths[vertex] as f32;
                    gaps[vertex] = gaps[vertex].min(lengths[vertex]);
                }
                source = furthest(&|vertex| gaps[vertex]);
            }
        }
        let link_factors = self.links.kinds.iter().map(|&kind| (kind, ground.factor(kind))).collect();
        let priced = priced(&Ground::new(&mesh, filter), &ends, vertices.len(), &sources);
        mesh.links = Arc::clone(&self.links);
        mesh.landmarks = Some(Arc::new(Landmarks { pockets, ends, distances, link_factors, priced }));
        mesh
    }

    /// The mesh [with landmarks](Self::with_landmarks) if they would save time on all these routes, and otherwise as it
    /// is. It tries a few of the routes and counts their nodes, so the choice is the same on any machine.
    #[must_use]
    pub fn prepared_for(&self, routes: &[[Point; 2]], query: &Query) -> Self {
        let stride = routes.len().div_ceil(SAMPLES).max(1);
        let samples = routes.iter().skip(stride / 2).step_by(stride).filter(|_| stride > 4 && self.landmarks.is_none());
        let expanded: usize = samples.map(|&ends| stride * self.route(ends, query).expanded).sum();
        let pays = expanded > BREAK_EVEN * (self.polygon_count() + self.links.hops.len());
        if pays { self.with_landmarks_for(&query.filter) } else { self.clone() }
    }
}

/// Each slot has a source on each large island.
fn priced(ground: &Ground, ends: &[[u32; 2]], vertex_count: usize, sources: &[Vec<usize>]) -> Option<Priced> {
    if ground.has_one_cost || sources[0].is_empty() {
        return None;
    }
    let mut marching = Marching::new(ground, ends, vertex_count);
    let mut distances = vec![Distances::default(); vertex_count];
    for (slot, sources) in sources.iter().enumerate() {
        for (known, &cost) in distances.iter_mut().zip(marching.costs_from(sources.iter().copied())) {
            known[slot / 4][slot % 4] = if cost.is_finite() { cost as f32 } else { 0.0 };
        }
    }
    Some(Priced { costs: ground.costs.to_vec(), distances })
}

/// The two vertices of each edge, and an edge from each vertex that is not shut off. Corners that only touch stay apart.
fn number_vertices(mesh: &NavMesh, pockets: &Pockets) -> (Vec<[u32; 2]>, Vec<Edge>) {
    let (mut same, mut numbers, mut vertices) = (shared_corners(mesh), vec![u32::MAX; mesh.edge_count()], Vec::new());
    for edge in mesh.polys().filter(|&poly| !pockets.is_shut_off(mesh, poly)).flat_map(|poly| mesh.edges(poly)) {
        let number = &mut numbers[same.find(edge.number as u32) as usize];
        if *number == u32::MAX {
            *number = vertices.len() as u32;
            vertices.push(edge);
        }
    }
    let (mut ends, mut ring) = (Vec::with_capacity(mesh.edge_count()), Vec::new());
    for poly in mesh.polys() {
        ring.clear();
        ring.extend(mesh.edges(poly).map(|edge| numbers[same.find(edge.number as u32) as usize]));
        ends.extend(crate::geometry::cycle(&ring));
    }
    (ends, vertices)
}
