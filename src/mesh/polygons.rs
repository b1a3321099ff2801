//! How a tile stores its polygons and their neighbours.

use glam::{DVec2, DVec3};

/// What lies across an edge, in terms that hold in any snapshot: a wall, or a polygon of this tile or of a neighbour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Across(u32);

impl Across {
    pub const WALL: Self = Self(u32::MAX);
    /// The direction after the four of [`TileCoord::neighbors`](crate::geometry::TileCoord::neighbors).
    pub const SAME_TILE: usize = 4;
    const INDEX_BITS: u32 = 29;

    pub fn new(direction: usize, polygon: u32) -> Self {
        Self((direction as u32) << Self::INDEX_BITS | polygon)
    }

    /// The direction of the tile, and the polygon in it.
    #[inline]
    pub fn target(self) -> Option<(usize, u32)> {
        (self != Self::WALL).then_some(((self.0 >> Self::INDEX_BITS) as usize, self.0 & ((1 << Self::INDEX_BITS) - 1)))
    }
}

/// A vertex of one polygon, and the edge that begins there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    pub at: DVec2,
    pub height: f32,
    pub across: Across,
}

impl Corner {
    #[inline]
    pub fn position(self) -> DVec3 {
        DVec3::new(self.at.x, self.height.into(), self.at.y)
    }
}

/// Seen from above.
pub fn area_within(ring: &[Corner]) -> f64 {
    ring[1..].windows(2).map(|pair| (pair[0].at - ring[0].at).perp_dot(pair[1].at - ring[0].at)).sum::<f64>() / 2.0
}

/// Counter-clockwise convex rings, stored end to end.
#[derive(Clone, Debug, PartialEq)]
pub struct Polygons {
    corners: Vec<Corner>,
    /// Where each ring starts in `corners`, and then where the last one ends.
    starts: Vec<u32>,
}

impl Polygons {
    pub fn with_capacity(rings: usize, corners: usize) -> Self {
        let mut starts = Vec::with_capacity(rings + 1);
        starts.push(0);
        Self { corners: Vec::with_capacity(corners), starts }
    }

    pub fn push_corner(&mut self, corner: Corner) {
        self.corners.push(corner);
    }

    /// Makes a ring of the corners pushed since the last one.
    pub fn close_ring(&mut self) {
        self.starts.push(self.corners.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn corner_count(&self) -> usize {
        self.corners.len()
    }

    #[inline]
    pub fn first_corner(&self, polygon: usize) -> usize {
        self.starts[polygon] as usize
    }

    #[inline]
    pub fn ring(&self, polygon: usize) -> &[Corner] {
        &self.corners[self.starts[polygon] as usize..self.starts[polygon + 1] as usize]
    }

    pub fn rings(&self) -> impl ExactSizeIterator<Item = &[Corner]> {
        (0..self.len()).map(|polygon| self.ring(polygon))
    }
}
