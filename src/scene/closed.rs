//! Telling the faces of closed solids from those of open surfaces. No floor is walkable inside a solid.

use glam::{DMat3, DVec3, I64Vec3};
use rustc_hash::FxHashMap;

use crate::geometry::space::normal;
use crate::geometry::{UnionFind, cycle};

/// Vertices that round to the same multiple of this are welded. Exporters split them for normals and textures.
const WELD: f64 = 1e-4;
/// How far a solid's integrals may be off, as a share of its size.
const SLACK: f64 = 1e-4;

/// For each triangle, whether it bounds a solid and faces out of it.
pub fn solid_faces(vertices: &[DVec3], triangles: &[[u32; 3]]) -> Vec<bool> {
    let mut closed = vec![false; triangles.len()];
    if triangles.iter().all(|corners| normal(corners.map(|corner| vertices[corner as usize])).y >= 0.0) {
        return closed;
    }
    let welded = weld(vertices, triangles);
    let all: Vec<u32> = (0..triangles.len() as u32).collect();
    mark(vertices, &welded, &all, Integrals::enclose_a_solid, &mut closed);

    // A solid may share vertices with an open surface, as a crate does with the floor that it was snapped to.
    let rest: Vec<u32> = all.into_iter().filter(|&index| !closed[index as usize]).collect();
    mark(
        vertices,
        &welded,
        &without_open_edges(&welded, &rest, vertices.len()),
        |integrals| integrals.volume() > 0.0,
        &mut closed,
    );
    closed
}

fn weld(vertices: &[DVec3], triangles: &[[u32; 3]]) -> Vec<[u32; 3]> {
    let mut firsts: FxHashMap<I64Vec3, u32> = FxHashMap::with_capacity_and_hasher(vertices.len(), Default::default());
    let first =
        |(index, vertex): (u32, &DVec3)| *firsts.entry((vertex / WELD + 0.37).floor().as_i64vec3()).or_insert(index);
    let same: Vec<u32> = (0..).zip(vertices).map(first).collect();
    triangles.iter().map(|corners| corners.map(|corner| same[corner as usize])).collect()
}

/// Integrals over a surface of its normal, and of its normal times each coordinate.
#[derive(Clone, Copy)]
struct Integrals {
    area: f64,
    normal: DVec3,
    moments: DMat3,
}

impl Integrals {
    fn volume(&self) -> f64 {
        (self.moments.x_axis.x + self.moments.y_axis.y + self.moments.z_axis.z) / 3.0
    }

    /// Whether the surface is closed and faces out, by the divergence theorem. That holds with T-junctions too.
    fn enclose_a_solid(&self) -> bool {
        let volume = self.volume();
        volume > 0.0
            && self.normal.length() <= SLACK * self.area
            && self.moments.abs_diff_eq(DMat3::IDENTITY * volume, SLACK * volume)
    }
}

/// Marks as closed each connected part of the `chosen` triangles whose integrals `pass`.
fn mark(vertices: &[DVec3], welded: &[[u32; 3]], chosen: &[u32], pass: fn(&Integrals) -> bool, closed: &mut [bool]) {
    let mut parts = UnionFind::new(vertices.len());
    for &index in chosen {
        let [a, b, c] = welded[index as usize];
        parts.unite(a, b);
        parts.unite(a, c);
    }
    let mut integrals: FxHashMap<u32, Integrals> = FxHashMap::default();
    for &index in chosen {
        let part = parts.find(welded[index as usize][0]);
        let triangle = welded[index as usize].map(|corner| vertices[corner as usize] - vertices[part as usize]);
        let (normal, middle) = (normal(triangle) / 2.0, triangle.iter().sum::<DVec3>() / 3.0);
        let integrals =
            integrals.entry(part).or_insert(Integrals { area: 0.0, normal: DVec3::ZERO, moments: DMat3::ZERO });
        integrals.area += normal.length();
        integrals.normal += normal;
        integrals.moments += DMat3::from_cols(normal * middle.x, normal * middle.y, normal * middle.z);
    }
    integrals.retain(|_, integrals| pass(integrals));
    for &index in chosen {
        closed[index as usize] = integrals.contains_key(&parts.find(welded[index as usize][0]));
    }
}

/// The triangles that are left after repeatedly removing each one that has an edge with nothing on its other side.
fn without_open_edges(welded: &[[u32; 3]], chosen: &[u32], vertex_count: usize) -> Vec<u32> {
    // Each vertex's outgoing edges, as their other ends and their triangles.
    let mut starts = vec![0_u32; vertex_count + 2];
    chosen.iter().flat_map(|&index| welded[index as usize]).for_each(|corner| starts[corner as usize + 2] += 1);
    (1..starts.len()).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
    let mut edges = vec![(0, 0); 3 * chosen.len()];
    for &index in chosen {
        for [from, to] in cycle(&welded[index as usize]) {
            edges[starts[from as usize + 1] as usize] = (to, index);
            starts[from as usize + 1] += 1;
        }
    }
    starts.windows(2).for_each(|range| edges[range[0] as usize..range[1] as usize].sort_unstable());
    let along = |from: u32, to: u32| {
        let (first, end) = (starts[from as usize] as usize, starts[from as usize + 1] as usize);
        let leaving = &edges[first..end];
        first + leaving.partition_point(|edge| edge.0 < to)..first + leaving.partition_point(|edge| edge.0 <= to)
    };

    // How many edges of each run with the same two ends have been removed, stored at the run's first index.
    let mut gone = vec![0_u32; edges.len()];
    let mut is_peeled = vec![false; welded.len()];
    let is_loose = |&index: &u32| cycle(&welded[index as usize]).any(|[from, to]| along(to, from).is_empty());
    let mut pending: Vec<u32> = chosen.iter().copied().filter(is_loose).collect();
    while let Some(index) = pending.pop() {
        if std::mem::replace(&mut is_peeled[index as usize], true) {
            continue;
        }
        for [from, to] in cycle(&welded[index as usize]) {
            let alike = along(from, to);
            gone[alike.start] += 1;
            if gone[alike.start] as usize == alike.len() {
                pending.extend(edges[along(to, from)].iter().map(|edge| edge.1));
            }
        }
    }
    chosen.iter().copied().filter(|&index| !is_peeled[index as usize]).collect()
}

/// How many of the triangles would be faces of closed solids if all were turned over.
pub fn inside_out_faces(vertices: &[DVec3], triangles: &[[u32; 3]]) -> usize {
    let turned: Vec<[u32; 3]> = triangles.iter().map(|&[a, b, c]| [a, c, b]).collect();
    solid_faces(vertices, &turned).into_iter().filter(|&is_closed| is_closed).count()
}
