//! Bounding rectangles.

use glam::DVec2;

/// A closed rectangle along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: DVec2,
    pub max: DVec2,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };
    pub const EVERYWHERE: Self = Self { min: DVec2::NEG_INFINITY, max: DVec2::INFINITY };

    #[inline]
    pub fn of(points: impl IntoIterator<Item = DVec2>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self::at(point)))
    }

    #[inline]
    pub fn at(point: DVec2) -> Self {
        Self { min: point, max: point }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.min.x > self.max.x || self.min.y > self.max.y
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    #[inline]
    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    #[inline]
    pub fn moved(self, offset: DVec2) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }

    #[inline]
    pub fn encloses(self, other: Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    #[inline]
    pub fn contains(self, point: DVec2) -> bool {
        self.encloses(Self::at(point))
    }

    /// Whether a segment runs along one of the four sides.
    #[inline]
    pub fn has_on_side(self, [a, b]: [DVec2; 2]) -> bool {
        (0..2).any(|axis| a[axis] == b[axis] && (a[axis] == self.min[axis] || a[axis] == self.max[axis]))
    }

    /// Infinite when the bounds are empty.
    #[inline]
    pub fn distance_to(self, point: DVec2) -> f64 {
        (self.min - point).max(point - self.max).max(DVec2::ZERO).length()
    }

    #[inline]
    pub fn size(self) -> DVec2 {
        (self.max - self.min).max(DVec2::ZERO)
    }

    #[inline]
    pub fn center(self) -> DVec2 {
        (self.min + self.max) / 2.0
    }

    /// Counter-clockwise.
    #[inline]
    pub fn corners(self) -> [DVec2; 4] {
        [self.min, DVec2::new(self.max.x, self.min.y), self.max, DVec2::new(self.min.x, self.max.y)]
    }
}
