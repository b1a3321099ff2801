//! How a polygon follows uneven ground.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::geometry::space::Triangle;

/// What heights mean on one mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relief {
    /// How far the mesh may be above or below the ground.
    pub tolerance: f64,
    /// The least distance between two floors, one over the other.
    pub storey: f64,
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
    /// Beyond the polygon's own edge.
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
        self.facets[facet].corners.map(|corner| self.points[corner as usize])
    }

    /// A facet's edges that have another facet beyond them.
    #[inline]
    fn inner_edges(&self, facet: usize) -> impl Iterator<Item = ([DVec2; 2], usize)> {
        let (corners, across) = (self.triangle(facet).map(DVec3::xz), self.facets[facet].across);
        let inner = (0..3).filter(move |&edge| across[edge] != Facet::NONE);
        inner.map(move |edge| ([corners[edge], corners[(edge + 1) % 3]], across[edge] as usize))
    }

    /// Walks toward a point of the polygon. On a Delaunay triangulation such a walk never goes in circles.
    fn facet_at(&self, point: DVec2) -> usize {
        let mut facet = 0;
        for _ in 0..self.facets.len() {
            match self.inner_edges(facet).find(|&([a, b], _)| (b - a).perp_dot(point - a) < -1e-12) {
                Some((_, next)) => facet = next,
                None => break,
            }
        }
        facet
    }

    pub fn height_at(&self, point: DVec2) -> f64 {
        height_on(self.triangle(self.facet_at(point)), point)
    }

    /// Reports each point at which the line between two points of the polygon passes into another facet.
    pub fn profile(&self, [from, to]: [DVec2; 2], mut report: impl FnMut(DVec3)) {
        let (mut facet, mut reached) = (self.facet_at(from), 0.0_f64);
        for _ in 0..self.facets.len() {
            let leaves = |([a, b], next): ([DVec2; 2], usize)| {
                let outward = -(b - a).perp_dot(to - from);
                (outward > 0.0).then(|| ((b - a).perp_dot(from - a) / outward, next))
            };
            let exit = self.inner_edges(facet).filter_map(leaves).min_by(|a, b| a.0.total_cmp(&b.0));
            let Some((share, next)) = exit.filter(|exit| exit.0 < 1.0) else { return };
            if share > reached {
                reached = share;
                let at = from.lerp(to, share);
                report(DVec3::new(at.x, height_on(self.triangle(facet), at), at.y));
            }
            facet = next;
        }
    }
}

/// On a triangle's plane, but never beyond its corners' heights, since a sliver's plane may point anywhere.
#[inline]
pub fn height_on([a, b, c]: Triangle, point: DVec2) -> f64 {
    let (u, v, offset) = (b - a, c - a, point - a.xz());
    let rise = (offset.perp_dot(v.xz()) * u.y + u.xz().perp_dot(offset) * v.y) / u.xz().perp_dot(v.xz());
    a.y + rise.max(u.y.min(v.y).min(0.0)).min(u.y.max(v.y).max(0.0))
}
