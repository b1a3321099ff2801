//! A mesh as welded triangles that follow the ground.
//!
//! Each polygon's detail triangles put their own vertices along its edges. The polygons on both sides of an edge get
//! all of these, or an engine would find a crack there.
//!
//! three-pathfinding searches by the middles of triangles, so a GLB gets extra vertices along its long walls.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::files::welded::{Faces, Welded};
use crate::geometry::space::raised;
use crate::geometry::{convex, cycle, distance_to_segment};
use crate::mesh::{NavMesh, Poly};

const ON_AN_EDGE: f64 = 2e-5;
/// Points of an edge that are nearer than this to each other become one.
const LEAST_SPACING: f64 = 2e-3;
const MOST_PARTS: f64 = 64.0;

struct Builder {
    vertices: Vec<DVec3>,
    /// The vertices along each edge, from its lower-numbered end.
    edge_vertices: FxHashMap<[usize; 2], Vec<usize>>,
}

/// The length into which long walls are cut for a simple search. Triangles that fan out from the ends of a long wall
/// have their middles far from the way through them, which misleads a search that goes by those.
pub fn wall_length(mesh: &NavMesh) -> f64 {
    2.5 * (mesh.area() / (mesh.edge_count() - 2 * mesh.polygon_count()) as f64).sqrt()
}

/// No wall of level ground is longer than `wall_length`.
pub fn triangles(mesh: &NavMesh, Welded { vertices, mut rings }: Welded, wall_length: f64) -> Faces {
    rings.iter_mut().for_each(|ring| ring[1..].reverse());
    let mut builder =
        Builder { vertices: vertices.into_iter().map(DVec3::from).collect(), edge_vertices: FxHashMap::default() };
    builder.find_edge_vertices(mesh, &rings);
    let mut faces = Vec::new();
    for (poly, ring) in mesh.polys().zip(&rings) {
        let is_level = !mesh.has_detail(poly) && cycle(mesh.ring(poly)).all(|[a, b]| a.height == b.height);
        for (edge, ends) in mesh.edges(poly).zip(cycle(ring)) {
            if is_level && edge.neighbor.is_none() {
                builder.divide(ends, wall_length);
            }
        }
        let border = builder.border(ring);
        let triangles =
            if is_level { builder.delaunay(&border) } else { builder.detail_triangles(mesh, poly, &border) };
        faces.extend(triangles.into_iter().map(|[a, b, c]| (vec![a, c, b], mesh.kind_of(poly))));
    }
    Faces { vertices: builder.vertices, faces }
}

impl Builder {
    fn plan(&self, vertex: usize) -> DVec2 {
        self.vertices[vertex].xz()
    }

    fn find_edge_vertices(&mut self, mesh: &NavMesh, rings: &[Vec<usize>]) {
        let mut found: Vec<([usize; 2], f64, f64)> = Vec::new();
        for (poly, ring) in mesh.polys().zip(rings).filter(|&(poly, _)| mesh.has_detail(poly)) {
            for point in mesh.surface(poly).flatten() {
                let edges = cycle(ring).map(|[a, b]| [a.min(b), a.max(b)]);
                let touched =
                    edges.filter(|&[a, b]| distance_to_segment(self.plan(a), self.plan(b), point.xz()) < ON_AN_EDGE);
                found.extend(touched.map(|edge| (edge, self.plan(edge[0]).distance(point.xz()), point.y)));
            }
        }
        found.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for points in found.chunk_by(|a, b| a.0 == b.0) {
            let ([start, end], mut reached) = (points[0].0.map(|end| self.plan(end)), 0.0);
            for &(edge, along, height) in points {
                if along > reached + LEAST_SPACING && along < start.distance(end) - LEAST_SPACING {
                    let at = start.move_towards(end, along);
                    self.edge_vertices.entry(edge).or_default().push(self.vertices.len());
                    self.vertices.push(raised(at, height));
                    reached = along;
                }
            }
        }
    }

    fn divide(&mut self, [a, b]: [usize; 2], longest: f64) {
        let edge = [a.min(b), a.max(b)];
        let [start, end] = edge.map(|end| self.vertices[end]);
        let parts = (start.distance(end) / longest).ceil().min(MOST_PARTS);
        for part in 1..parts as u32 {
            self.edge_vertices.entry(edge).or_default().push(self.vertices.len());
            self.vertices.push(start.lerp(end, f64::from(part) / parts));
        }
    }

    /// A polygon's ring, with the vertices along its edges put in.
    fn border(&self, ring: &[usize]) -> Vec<usize> {
        let mut border = Vec::new();
        for [a, b] in cycle(ring) {
            let edge_vertices = self.edge_vertices.get(&[a.min(b), a.max(b)]).map_or(&[][..], Vec::as_slice);
            border.push(a);
            border.extend(
                (0..edge_vertices.len())
                    .map(|index| edge_vertices[if a < b { index } else { edge_vertices.len() - 1 - index }]),
            );
        }
        border
    }

    fn delaunay(&self, ring: &[usize]) -> Vec<[usize; 3]> {
        let places: Vec<DVec2> = ring.iter().map(|&vertex| self.plan(vertex)).collect();
        convex::delaunay(&places).into_iter().map(|corners| corners.map(|corner| ring[corner])).collect()
    }

    /// A polygon's own surface, with its outer triangles split at the vertices of `border`.
    fn detail_triangles(&mut self, mesh: &NavMesh, poly: Poly, border: &[usize]) -> Vec<[usize; 3]> {
        let mut numbers: FxHashMap<[u64; 2], usize> = FxHashMap::default();
        let mut number = |point: DVec3| {
            *numbers.entry(point.xz().to_array().map(f64::to_bits)).or_insert_with(|| self.vertex_at(point, border))
        };
        let mut triangles: Vec<[usize; 3]> = mesh.surface(poly).map(|corners| corners.map(&mut number)).collect();
        triangles.retain(|corners| cycle(corners).all(|[a, b]| a != b));
        let edges: FxHashSet<[usize; 2]> = triangles.iter().flat_map(|corners| cycle(corners)).collect();
        let places: FxHashMap<usize, usize> = border.iter().copied().zip(0..).collect();
        let skipped = |[a, b]: [usize; 2]| -> Vec<usize> {
            let ends = places.get(&a).zip(places.get(&b)).filter(|_| !edges.contains(&[b, a]));
            let onward = |(&from, _)| border.iter().copied().cycle().skip(from + 1).take_while(|&vertex| vertex != b);
            ends.into_iter().flat_map(onward).collect()
        };
        let mut split = Vec::new();
        for [a, b, c] in triangles {
            split_triangle([a, b, c], [&skipped([a, b]), &skipped([b, c]), &skipped([c, a])], &mut split);
        }
        split
    }

    /// The nearest vertex of the border for a point on it, and otherwise a new one.
    fn vertex_at(&mut self, point: DVec3, border: &[usize]) -> usize {
        let distance = |vertex: &usize| self.plan(*vertex).distance(point.xz());
        let is_on_border =
            cycle(border).any(|[a, b]| distance_to_segment(self.plan(a), self.plan(b), point.xz()) < ON_AN_EDGE);
        let nearest = border.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.filter(|_| is_on_border).unwrap_or_else(|| {
            self.vertices.push(point);
            self.vertices.len() - 1
        })
    }
}

/// Splits a triangle at the vertices on its edges. `sides` has those along the edge from each corner.
fn split_triangle(corners: [usize; 3], sides: [&[usize]; 3], triangles: &mut Vec<[usize; 3]>) {
    let Some(first) = sides.iter().position(|side| !side.is_empty()) else { return triangles.push(corners) };
    let [a, b, c] = [0, 1, 2].map(|turn| corners[(first + turn) % 3]);
    let [along, after, before] = [0, 1, 2].map(|turn| sides[(first + turn) % 3]);
    let middle = along.len() / 2;
    split_triangle([a, along[middle], c], [&along[..middle], &[], before], triangles);
    split_triangle([along[middle], b, c], [&along[middle + 1..], after, &[]], triangles);
}
