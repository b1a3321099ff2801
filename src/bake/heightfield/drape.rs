//! Laying a polygon on the ground: triangles within it that follow the heights.
//!
//! Points are added along its edges, in the same way from both sides, and then inside it wherever the error is worst,
//! as in Garland and Heckbert, "Fast Polygonal Approximation of Terrains and Height Fields" (1995).

use std::collections::VecDeque;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::heights::Heights;
use super::raster::floor;
use crate::geometry::cycle;
use crate::geometry::space::{Triangle, profile_corners, raised};
use crate::mesh::Facet;

/// A centre nearer than this to the polygon's edge, in cells, would only make a sliver.
const EDGE_ROOM: f64 = 0.3;

pub struct Draped {
    /// Both are empty if the fan of the polygon's corners is close enough.
    pub points: Vec<DVec3>,
    pub facets: Vec<Facet>,
    /// The greatest distance from the ground that was met.
    pub error: f64,
}

/// `ring` is convex, with x and z in cells.
pub fn drape(ring: &[DVec3], heights: &Heights, tolerance: f64) -> Draped {
    let mut draped = Draped { points: Vec::new(), facets: Vec::new(), error: 0.0 };
    if heights.range[0] == heights.range[1] {
        return draped;
    }
    let mut samples = Vec::new();
    cycle(ring).for_each(|edge| draped.add_edge(edge, heights, tolerance, &mut samples));
    if draped.points.len() == ring.len() {
        let fan = ring[1..].windows(2).map(|pair| worst_in([ring[0], pair[0], pair[1]], [false; 3], heights).0);
        let error = fan.fold(0.0, f64::max);
        if error <= tolerance {
            return Draped { points: Vec::new(), error, ..draped };
        }
    }
    draped.fan_out(ring, heights);
    draped.refine(heights, tolerance);
    Draped { error: tolerance, ..draped }
}

impl Draped {
    /// Adds an edge's first corner and the points along it.
    fn add_edge(&mut self, [from, to]: [DVec3; 2], heights: &Heights, tolerance: f64, samples: &mut Vec<[f64; 2]>) {
        let is_reversed = (to.x, to.z) < (from.x, from.z);
        let (first, last) = if is_reversed { (to, from) } else { (from, to) };
        let count = first.xz().distance(last.xz()).ceil().max(1.0) as usize;
        let place = |index: usize| first.xz().lerp(last.xz(), index as f64 / count as f64);
        samples.clear();
        samples.push([0.0, first.y]);
        samples.extend((1..count).map(|index| [index as f64, heights.at(place(index))]));
        samples.push([count as f64, last.y]);
        self.points.push(from);
        let known = self.points.len();
        profile_corners(samples, tolerance, |index| self.points.push(raised(place(index), samples[index][1])));
        if is_reversed {
            self.points[known..].reverse();
        }
    }

    /// Triangles from a point in the middle have area however many points lie in line along the edges.
    fn fan_out(&mut self, ring: &[DVec3], heights: &Heights) {
        let middle = ring.iter().map(|corner| corner.xz()).sum::<DVec2>() / ring.len() as f64;
        let count = self.points.len() as u32;
        self.points.push(raised(middle, heights.at(middle)));
        self.facets.extend((0..count).map(|index| Facet {
            corners: [index, (index + 1) % count, count],
            across: [Facet::NONE, (index + 1) % count, (index + count - 1) % count],
        }));
        let mut pending: Vec<(u32, usize)> = (0..count).map(|facet| (facet, 1)).collect();
        while let Some((facet, edge)) = pending.pop() {
            if let Some(other) = self.flip(facet, edge) {
                pending.extend([(facet, 0), (facet, 2), (other, 0), (other, 1)]);
            }
        }
    }

    fn refine(&mut self, heights: &Heights, tolerance: f64) {
        let mut unseen: VecDeque<u32> = (0..self.facets.len() as u32).collect();
        let mut is_unseen = vec![true; self.facets.len()];
        let mut suspects = Vec::new();
        while let Some(facet) = unseen.pop_front() {
            is_unseen[facet as usize] = false;
            let Facet { corners, across } = self.facets[facet as usize];
            let triangle = corners.map(|corner| self.points[corner as usize]);
            let (error, worst) = worst_in(triangle, across.map(|other| other == Facet::NONE), heights);
            if error <= tolerance {
                continue;
            }
            suspects.extend(self.split(facet, worst));
            is_unseen.resize(self.facets.len(), false);
            while let Some(suspect) = suspects.pop() {
                if !std::mem::replace(&mut is_unseen[suspect as usize], true) {
                    unseen.push_back(suspect);
                }
                if let Some(other) = self.flip(suspect, 0) {
                    // Turned so that it too has the new point as its last corner.
                    self.facets[other as usize].turn(1);
                    suspects.extend([suspect, other]);
                }
            }
        }
    }

    /// Makes three facets of one, each with `point` as its last corner.
    fn split(&mut self, facet: u32, point: DVec3) -> [u32; 3] {
        let (old, hub, count) = (self.facets[facet as usize], self.points.len() as u32, self.facets.len() as u32);
        let made = [facet, count, count + 1];
        self.points.push(point);
        self.facets.extend([old; 2]);
        for edge in 0..3 {
            self.facets[made[edge] as usize] = Facet {
                corners: [old.corners[edge], old.corners[(edge + 1) % 3], hub],
                across: [old.across[edge], made[(edge + 1) % 3], made[(edge + 2) % 3]],
            };
            self.repoint(old.across[edge], facet, made[edge]);
        }
        made
    }

    fn repoint(&mut self, facet: u32, from: u32, to: u32) {
        let across = self.facets.get_mut(facet as usize).into_iter().flat_map(|facet| &mut facet.across);
        across.filter(|other| **other == from).for_each(|other| *other = to);
    }

    /// Flips an edge from `a` to `b` if it is not Delaunay. With `c` on its left and `d` on its right, the facet
    /// becomes `a d c`, and the other one, which is returned, `c d b`.
    fn flip(&mut self, facet: u32, edge: usize) -> Option<u32> {
        let mut near = self.facets[facet as usize];
        near.turn(edge);
        let (other, [a, b, c]) = (near.across[0], near.corners);
        let mut far = *self.facets.get(other as usize)?;
        far.turn(far.corners.iter().position(|&corner| corner == b)?);
        let d = far.corners[2];
        let [p, q, r] = [a, b, c].map(|corner| self.points[corner as usize].xz() - self.points[d as usize].xz());
        let terms = [(p, q, r), (q, r, p), (r, p, q)].map(|(lifted, u, v)| lifted.length_squared() * u.perp_dot(v));
        let is_convex = r.perp_dot(p) > 1e-9 && q.perp_dot(r) > 1e-9;
        if !is_convex || terms.iter().sum::<f64>() <= 1e-9 * terms.iter().map(|term| term.abs()).sum::<f64>() {
            return None;
        }
        self.facets[facet as usize] = Facet { corners: [a, d, c], across: [far.across[1], other, near.across[2]] };
        self.facets[other as usize] = Facet { corners: [c, d, b], across: [facet, far.across[2], near.across[1]] };
        self.repoint(far.across[1], other, facet);
        self.repoint(near.across[1], facet, other);
        Some(other)
    }
}

/// The centre in a triangle at which the ground is farthest from it, and how far that is.
fn worst_in(triangle: Triangle, is_outer: [bool; 3], heights: &Heights) -> (f64, DVec3) {
    let [a, b, c] = triangle;
    let (u, v) = (b - a, c - a);
    let area = u.xz().perp_dot(v.xz());
    let mut worst = (0.0, a);
    if area <= 1e-9 {
        return worst;
    }
    let rise = DVec2::new(u.y * v.z - v.y * u.z, v.y * u.x - u.y * v.x) / area;
    // Each edge as the line `x * normal.x + z * normal.y >= least`.
    let edges: [(DVec2, f64); 3] = std::array::from_fn(|edge| {
        let (from, to) = (triangle[edge].xz(), triangle[(edge + 1) % 3].xz());
        let inward = (to - from).perp();
        (inward, inward.dot(from) + if is_outer[edge] { EDGE_ROOM * inward.length() } else { -1e-9 })
    });
    let bounds = edges.map(|(inward, least)| [least / inward.x, inward.y / inward.x]);
    for z in -floor(0.5 - a.z.min(b.z).min(c.z))..=floor(a.z.max(b.z).max(c.z) - 0.5) {
        let (center, mut left, mut right) = (f64::from(z) + 0.5, -1e9_f64, 1e9_f64);
        for ((inward, least), [start, rate]) in edges.iter().zip(bounds) {
            match inward.x {
                1e-9.. => left = left.max(start - rate * center),
                ..-1e-9 => right = right.min(start - rate * center),
                _ if inward.y * center + inward.x * a.x < *least => right = -1e9,
                _ => {}
            }
        }
        let (first, row) = heights.row(z, [-floor(0.5 - left), floor(right - 0.5)]);
        let start = a.y + rise.dot(DVec2::new(f64::from(first) + 0.5, center) - a.xz());
        for (&height, step) in row.iter().zip(0..) {
            let error = (f64::from(height) - start - rise.x * f64::from(step)).abs();
            if error > worst.0 {
                worst = (error, DVec3::new(f64::from(first + step) + 0.5, height.into(), center));
            }
        }
    }
    worst
}
