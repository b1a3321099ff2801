//! Joining the faces of an engine's mesh, and attaching its links, as that engine would.

use glam::{DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::budget::Budget;
use crate::files::error::Fault;
use crate::geometry::space::{Volume, closest_on_triangle};
use crate::geometry::{Bounds, Point, UnionFind, cycle};
use crate::scene::{FinishedMesh, Level, Link};
use crate::words;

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

/// A link, and how far in plan and in height its ends may move to reach the mesh.
pub type LooseLink = (Link, [f64; 2]);

/// Puts the ends of links on a level's mesh. A note tells of those that the engine would drop.
pub fn attach(links: Vec<LooseLink>, level: &mut Level) -> Result<(), Fault> {
    let mut work = Budget::new(100_000_000, "triangles near the ends of links");
    let mut dropped: Vec<Point> = Vec::new();
    for (link, [reach, rise]) in links {
        let mut ends = [None; 2];
        for (end, point) in ends.iter_mut().zip([link.from, link.to].map(|end| DVec3::from(end.xyz()))) {
            let (mut best, mut count) = (f64::INFINITY, 0);
            for model in &level.models {
                model.within(Volume::over(Bounds::at(point.xz()).grown(reach), [f64::MIN, f64::MAX]), |_, triangle| {
                    let near = closest_on_triangle(triangle, point);
                    let (offset, distance) = (near - point, near.distance(point));
                    if distance < best && offset.xz().length() <= reach && offset.y.abs() <= rise {
                        (best, *end) = (distance, Some(Point::from(near)));
                    }
                    count += 1;
                });
            }
            work.spend(count)?;
        }
        match ends {
            [Some(from), Some(to)] => level.links.push(Link { from, to, ..link }),
            [from, _] => dropped.push(if from.is_some() { link.to } else { link.from }),
        }
    }
    level.notes.extend(dropped.first().map(|first| {
        let (count, place) = (words::counted(dropped.len(), "link"), words::point(first.numbers()));
        format!("The engine would drop {count}, for an end that is too far from the mesh. The first is at {place}.")
    }));
    Ok(())
}
