//! The grid of cells, which has a corner at the world's origin.

use glam::{DVec2, I64Vec2, IVec2};

use crate::geometry::{Bounds, lattice};

/// Counter-clockwise, so that the way along a border with the ground on its left is the next direction.
pub const DIRECTIONS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// The side of a cell: an even number of lattice steps, as a tile's side must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellSize(i64);

impl CellSize {
    /// Outlines need room for a few lattice steps within a cell.
    pub const LEAST: f64 = 0.004;

    pub fn near(length: f64) -> Self {
        Self(2 * (length.max(Self::LEAST) * lattice::STEPS / 2.0).round() as i64)
    }

    pub fn steps(self) -> i64 {
        self.0
    }

    pub fn length(self) -> f64 {
        self.0 as f64 * lattice::STEP
    }

    /// The cells whose insides meet `bounds`, which is finite.
    pub fn covering(self, bounds: Bounds) -> Cells {
        let [min, max] = [bounds.min, bounds.max].map(|corner| corner / self.length());
        Cells::between(min.floor().as_i64vec2(), max.ceil().as_i64vec2())
    }

    /// The cells that are whole within `bounds`.
    pub fn inside(self, bounds: Bounds) -> Cells {
        let [min, max] = [bounds.min, bounds.max].map(|corner| corner / self.length());
        Cells::between(min.ceil().as_i64vec2(), max.floor().as_i64vec2())
    }

    pub fn bounds(self, cells: Cells) -> Bounds {
        Bounds { min: lattice::unsnap(cells.min * self.0), max: lattice::unsnap(cells.end() * self.0) }
    }

    /// `place` is in cells from the first corner of `cells`.
    pub fn to_world(self, cells: Cells, place: DVec2) -> DVec2 {
        (cells.min.as_dvec2() + place) * self.length()
    }

    pub fn to_cells(self, cells: Cells, world: DVec2) -> DVec2 {
        world / self.length() - cells.min.as_dvec2()
    }
}

/// A rectangle of cells, numbered row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cells {
    pub min: I64Vec2,
    pub size: IVec2,
}

impl Cells {
    pub fn between(min: I64Vec2, end: I64Vec2) -> Self {
        Self { min, size: end.saturating_sub(min).clamp(I64Vec2::ZERO, I64Vec2::splat(1 << 30)).as_ivec2() }
    }

    pub fn end(self) -> I64Vec2 {
        self.min + self.size.as_i64vec2()
    }

    pub fn count(self) -> usize {
        self.size.x as usize * self.size.y as usize
    }

    pub fn grown(self, margin: i32) -> Self {
        Self::between(self.min - i64::from(margin), self.end() + i64::from(margin))
    }

    #[inline]
    pub fn holds(self, cell: IVec2) -> bool {
        (cell.x as u32) < self.size.x as u32 && (cell.y as u32) < self.size.y as u32
    }

    #[inline]
    pub fn number(self, cell: IVec2) -> usize {
        cell.y as usize * self.size.x as usize + cell.x as usize
    }
}

/// Which of the 4 by 4 parts of a cell something touches. Bit `4 * z + x` is a part.
///
/// Cells decide what is connected; the parts say where in a cell a wall or a ledge really is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parts(pub u16);

impl Parts {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u16::MAX);

    /// The nearest point of these parts. Both points are in cells from the cell's first corner.
    #[inline]
    pub fn nearest(self, point: glam::Vec2) -> glam::Vec2 {
        if self == Self::ALL {
            return point.max(glam::Vec2::ZERO).min(glam::Vec2::ONE);
        }
        let (mut best, mut least, mut left) = (glam::Vec2::splat(1e18), f32::MAX, self.0);
        while left != 0 {
            // A run of parts in one row.
            let first = left.trailing_zeros();
            let count = (left >> first).trailing_ones().min(4 - first % 4);
            left &= !(((1 << count) - 1) << first);
            let min = glam::Vec2::new((first % 4) as f32, (first / 4) as f32) / 4.0;
            let near = point.max(min).min(min + glam::Vec2::new(count as f32, 1.0) / 4.0);
            if near.distance_squared(point) < least {
                (best, least) = (near, near.distance_squared(point));
            }
        }
        best
    }
}
