//! Building a polygon's detail: a Delaunay triangulation that takes more points one at a time.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::geometry::{convex, cycle};
use crate::mesh::{Detail, Facet};

impl Detail {
    /// Triangulates a ring that is convex in plan.
    pub(super) fn of_ring(points: Vec<DVec3>) -> Self {
        let plan: Vec<DVec2> = points.iter().map(|point| point.xz()).collect();
        let mut facets: Vec<Facet> = Vec::new();
        let mut open: FxHashMap<[u32; 2], (u32, usize)> = FxHashMap::default();
        for (triangle, facet) in convex::delaunay(&plan).into_iter().zip(0..) {
            let (corners, mut across) = (triangle.map(|corner| corner as u32), [Facet::NONE; 3]);
            for (edge, [start, end]) in cycle(&corners).enumerate() {
                match open.remove(&[end, start]) {
                    Some((other, twin)) => (across[edge], facets[other as usize].across[twin]) = (other, facet),
                    None => _ = open.insert([start, end], (facet, edge)),
                }
            }
            facets.push(Facet { corners, across });
        }
        Self { points, facets }
    }

    /// Adds a point that is in a facet or on one of its inner edges, and reports every facet that changes.
    pub(super) fn insert(&mut self, facet: u32, point: DVec3, mut changed: impl FnMut(u32)) {
        let mut suspects = self.split(facet, point).to_vec();
        while let Some(suspect) = suspects.pop() {
            changed(suspect);
            if let Some(other) = self.flip(suspect) {
                // Turned so that it too has the new point as its last corner.
                self.facets[other as usize].turn(1);
                suspects.extend([suspect, other]);
            }
        }
    }

    /// Makes three facets of one, each with `point` as its last corner.
    fn split(&mut self, facet: u32, point: DVec3) -> [u32; 3] {
        let old = self.facets[facet as usize];
        let hub = self.points.len() as u32;
        let count = self.facets.len() as u32;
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

    /// Flips a facet's first edge, from `a` to `b`, if it is not Delaunay. With `c` on its left and `d` on its right, the facet
    /// becomes `a d c`, and the other one, which is returned, `c d b`.
    fn flip(&mut self, facet: u32) -> Option<u32> {
        let near = self.facets[facet as usize];
        let other = near.across[0];
        let [a, b, c] = near.corners;
        let mut far = *self.facets.get(other as usize)?;
        far.turn(far.corners.iter().position(|&corner| corner == b)?);
        let d = far.corners[2];
        let [p, q, r] = [a, b, c].map(|corner| self.points[corner as usize].xz() - self.points[d as usize].xz());
        let terms = [(p, q, r), (q, r, p), (r, p, q)].map(|(lifted, u, v)| lifted.length_squared() * u.perp_dot(v));
        let is_convex = r.perp_dot(p) > 1e-12 && q.perp_dot(r) > 1e-12;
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
