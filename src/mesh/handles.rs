//! How the polygons, edges and points of a mesh are named.

use glam::{DVec2, DVec3};

use crate::geometry::{Point, TileCoord};

/// Names a polygon for as long as its tile stands. A mesh in which that tile was baked again does not know the id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PolygonId {
    pub(super) tile: TileCoord,
    pub(super) serial: u64,
    pub(super) index: u32,
}

impl PolygonId {
    pub(crate) fn tile(self) -> TileCoord {
        self.tile
    }
}

/// A polygon of one snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Poly {
    pub(super) slot: u32,
    pub(super) index: u32,
}

/// The way out of a polygon over one of its edges. `left` and `right` are as the walker sees them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Portal {
    pub from: Poly,
    pub to: Poly,
    pub left: DVec2,
    pub right: DVec2,
}

/// One side of a polygon, with the polygon on its left.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub owner: Poly,
    pub start: DVec2,
    pub end: DVec2,
    pub neighbor: Option<Poly>,
    /// Unique within a snapshot, and less than its count of edges.
    pub number: usize,
}

impl Edge {
    #[inline]
    pub fn portal(&self) -> Option<Portal> {
        Some(Portal { from: self.owner, to: self.neighbor?, left: self.end, right: self.start })
    }
}

/// A point of a polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub poly: Poly,
    pub at: DVec2,
    pub height: f64,
}

impl Spot {
    pub fn position(&self) -> DVec3 {
        DVec3::new(self.at.x, self.height, self.at.y)
    }

    /// The distance in 3D if the point has a height, and otherwise in plan.
    pub fn distance_to(&self, point: Point) -> f64 {
        point.distance_to(self.position())
    }
}
