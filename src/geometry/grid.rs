//! The grid of tiles.

use glam::{DVec2, I64Vec2};

use super::{Bounds, lattice};

/// The row and column of a tile. They sort in the order of the tiles in a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileCoord {
    pub row: i32,
    pub column: i32,
}

impl TileCoord {
    /// The neighbours toward -x, +x, -z and +z. The opposite of direction `d` is `d ^ 1`.
    pub fn neighbors(self) -> [Self; 4] {
        [(-1, 0), (1, 0), (0, -1), (0, 1)].map(|(x, z)| Self { row: self.row + z, column: self.column + x })
    }
}

/// Square tiles with their corners on the lattice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileGrid {
    origin: I64Vec2,
    /// In lattice steps, and even, so that a tile's centre is on the lattice too.
    side: i64,
}

impl TileGrid {
    /// The largest tile that keeps lattice coordinates in range, with the widest agent's halo round it.
    pub const MAX_SIDE: f64 = 105_000.0;
    /// The smallest tile that keeps tile coordinates in range.
    pub const MIN_SIDE: f64 = 0.01;

    /// Tiles with a corner at the world's origin.
    pub fn new(side: f64) -> Self {
        let half = (side.clamp(Self::MIN_SIDE, Self::MAX_SIDE) * lattice::STEPS / 2.0).round() as i64;
        Self { origin: I64Vec2::ZERO, side: 2 * half }
    }

    /// The largest tiles, one of them centred near the middle of `extent`. Small edits to a scene give the same grid.
    pub fn single(extent: Bounds) -> Self {
        let center = if extent.is_empty() { DVec2::ZERO } else { extent.center() };
        let side = Self::new(Self::MAX_SIDE).side;
        Self { origin: lattice::snap((center / 4096.0).round() * 4096.0) - side / 2, side }
    }

    /// The side of a tile, unless the grid is meant as one tile.
    pub fn tile_size(self) -> Option<f64> {
        Some(self.side()).filter(|&side| side < Self::MAX_SIDE)
    }

    pub fn side(self) -> f64 {
        self.side as f64 * lattice::STEP
    }

    pub fn center(self, tile: TileCoord) -> I64Vec2 {
        self.origin + I64Vec2::new(tile.column.into(), tile.row.into()) * self.side + self.side / 2
    }

    pub fn bounds(self, tile: TileCoord) -> Bounds {
        Bounds::at(lattice::unsnap(self.center(tile))).grown(self.side() / 2.0)
    }

    pub fn tile_at(self, point: DVec2) -> TileCoord {
        let cell = ((point * lattice::STEPS - self.origin.as_dvec2()) / self.side as f64).floor();
        TileCoord { row: cell.y as i32, column: cell.x as i32 }
    }

    /// How many tiles [`Self::tiles_in`] yields.
    pub fn count_in(self, bounds: Bounds) -> f64 {
        let [first, last] = self.span(bounds);
        let count = |from: i32, to: i32| (f64::from(to) - f64::from(from) + 1.0).max(0.0);
        count(first.row, last.row) * count(first.column, last.column)
    }

    /// The tiles whose insides meet `bounds`, in order.
    pub fn tiles_in(self, bounds: Bounds) -> impl Iterator<Item = TileCoord> {
        let [first, last] = self.span(bounds);
        (first.row..=last.row)
            .flat_map(move |row| (first.column..=last.column).map(move |column| TileCoord { row, column }))
    }

    fn span(self, bounds: Bounds) -> [TileCoord; 2] {
        if bounds.is_empty() {
            return [TileCoord { row: 1, column: 1 }, TileCoord { row: 0, column: 0 }];
        }
        [self.tile_at(bounds.min), self.tile_at(bounds.max - lattice::STEP / 2.0)]
    }
}
