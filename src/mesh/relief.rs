//! How a polygon follows uneven ground.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::geometry::space::Triangle;

/// A walk starts from the nearest of this many facets, at most.
const STARTS: usize = 12;
const FEWEST_FACETS_FOR_A_START: usize = 8;

/// The vertical tolerances of a mesh that is not flat.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relief {
    /// How far the mesh may be above or below the ground.
    pub tolerance: f64,
    /// The least distance between two floors, one over the other.
    pub storey: f64,
}

impl Relief {
    /// Whether ground on the two sides of a tile's border, `step` apart in height, is of one storey.
    pub fn joins(self, step: f64) -> bool {
        step.abs() < 0.55 * self.storey
    }
}

/// How one polygon lies on the ground.
#[derive(Clone, Debug, Default)]
pub struct Fit {
    /// `None` if the fan of triangles from its first corner is close enough.
    pub detail: Option<Arc<Detail>>,
    /// How far from the ground it may be.
    pub error: f32,
}

/// A triangle that is counter-clockwise in plan, as polygons are.
#[derive(Clone, Copy, Debug)]
pub struct Facet {
    pub corners: [u32; 3],
    /// The facet beyond the edge that begins at each corner.
    pub across: [u32; 3],
}

impl Facet {
    /// Stands for no facet, across the polygon's own edge.
    pub const NONE: u32 = u32::MAX;

    /// Makes another corner the first.
    #[inline]
    pub fn turn(&mut self, first: usize) {
        let turned = |all: [u32; 3]| [all[first], all[(first + 1) % 3], all[(first + 2) % 3]];
        *self = Self { corners: turned(self.corners), across: turned(self.across) };
    }
}

/// A Delaunay triangulation of one polygon.
#[derive(Debug)]
pub struct Detail {
    pub points: Vec<DVec3>,
    pub facets: Vec<Facet>,
}

impl Detail {
    #[inline]
    pub fn triangle(&self, facet: usize) -> Triangle {
        let [a, b, c] = self.facets[facet].corners;
        [self.points[a as usize], self.points[b as usize], self.points[c as usize]]
    }

    /// Walks toward a point of the polygon. On a Delaunay triangulation such a walk never goes in circles.
    fn facet_at(&self, point: DVec2) -> usize {
        // Starting from the nearest of a few facets shortens the walk over a large polygon.
        let (mut facet, mut least) = (0, f64::MAX);
        for index in (0..self.facets.len()).step_by(FEWEST_FACETS_FOR_A_START.max(self.facets.len() / STARTS)) {
            let distance = self.points[self.facets[index].corners[0] as usize].xz().distance_squared(point);
            if distance < least {
                (facet, least) = (index, distance);
            }
        }
        for _ in 0..self.facets.len() {
            let ([a, b, c], across) = (self.triangle(facet), self.facets[facet].across);
            let (a, b, c) = (a.xz() - point, b.xz() - point, c.xz() - point);
            let turns = [a.perp_dot(b), b.perp_dot(c), c.perp_dot(a)];
            match (0..3).find(|&edge| turns[edge] < -1e-12 && across[edge] != Facet::NONE) {
                Some(edge) => facet = across[edge] as usize,
                None => break,
            }
        }
        facet
    }

    pub fn height_at(&self, point: DVec2) -> f64 {
        height_on(self.triangle(self.facet_at(point)), point)
    }

    /// Reports each point at which the line between two points of the polygon passes into another facet, and returns
    /// the height of its end.
    pub fn profile(&self, [from, to]: [DVec2; 2], mut report: impl FnMut(DVec3)) -> f64 {
        let (mut facet, mut reached) = (self.facet_at(from), 0.0_f64);
        for _ in 0..self.facets.len() {
            let (triangle, across) = (self.triangle(facet), self.facets[facet].across);
            let (mut share, mut next) = (1.0, Facet::NONE);
            for (edge, end) in [(0, 1), (1, 2), (2, 0)] {
                let (start, along) = (triangle[edge].xz(), (triangle[end] - triangle[edge]).xz());
                let (inside, outward) = (along.perp_dot(from - start), -along.perp_dot(to - from));
                if outward > 0.0 && inside < share * outward && across[edge] != Facet::NONE {
                    (share, next) = (inside / outward, across[edge]);
                }
            }
            if next == Facet::NONE {
                break;
            } else if share > reached {
                reached = share;
                let at = from.lerp(to, share);
                report(DVec3::new(at.x, height_on(triangle, at), at.y));
            }
            facet = next as usize;
        }
        height_on(self.triangle(facet), to)
    }
}

/// The height of a triangle's plane at a point. It is clamped to the corners' heights, since a sliver's plane may point
/// anywhere.
#[inline]
pub fn height_on([a, b, c]: Triangle, point: DVec2) -> f64 {
    let (u, v, offset) = (b - a, c - a, point - a.xz());
    let rise = (offset.perp_dot(v.xz()) * u.y + u.xz().perp_dot(offset) * v.y) / u.xz().perp_dot(v.xz());
    a.y + rise.max(u.y.min(v.y).min(0.0)).min(u.y.max(v.y).max(0.0))
}
