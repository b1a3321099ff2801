//! Where cells and objects are in the picture that Tiled draws, whose pixels are the world's units.

use glam::{DAffine2, DVec2, IVec2};

use super::node::Node;
use crate::files::error::Fault;
use crate::geometry::Bounds;
use crate::scene::MAX_COORDINATE;
use crate::words;

#[derive(Clone, Copy, PartialEq)]
pub enum Orientation {
    Orthogonal,
    Isometric,
    /// Hexagons, or diamonds if `side` is 0. Every other line of cells across `axis` is shifted.
    Staggered {
        axis: usize,
        shifts_even: bool,
        side: f64,
        is_hexagonal: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub orientation: Orientation,
    pub tile: DVec2,
    rows: f64,
}

impl Layout {
    pub fn of_map(map: Node, rows: i32) -> Result<Self, Fault> {
        let side =
            |key: &str| map.number_within(key, 1.0..=1e6)?.ok_or_else(|| map.fault(format!("the map has no {key}")));
        let tile = DVec2::new(side("tilewidth")?, side("tileheight")?);
        let orientation = match map.word("orientation").as_str() {
            "" | "orthogonal" => Orientation::Orthogonal,
            "isometric" => Orientation::Isometric,
            word @ ("staggered" | "hexagonal") => {
                let (axis, is_hexagonal) = (usize::from(map.word("staggeraxis") != "x"), word == "hexagonal");
                let side = if is_hexagonal { map.number_within("hexsidelength", 0.0..=tile[axis])? } else { None };
                let shifts_even = map.word("staggerindex") == "even";
                Orientation::Staggered { axis, shifts_even, side: side.unwrap_or(0.0), is_hexagonal }
            }
            _ => {
                let other = words::quoted(map.text("orientation").unwrap_or_default());
                let known = "orthogonal, isometric, staggered and hexagonal";
                return Err(map.fault(format!("the orientation is {other}, but only {known} are known")));
            }
        };
        Ok(Self { orientation, tile, rows: rows.into() })
    }

    /// The layout of a tile's collision shapes, whose grid has one cell.
    pub fn of_tile(isometric_grid: Option<DVec2>) -> Self {
        let orientation = if isometric_grid.is_some() { Orientation::Isometric } else { Orientation::Orthogonal };
        Self { orientation, tile: isometric_grid.unwrap_or(DVec2::ONE), rows: 1.0 }
    }

    pub fn is_hexagonal(&self) -> bool {
        matches!(self.orientation, Orientation::Staggered { is_hexagonal: true, .. })
    }

    /// The transform from an object's coordinates to the picture. An isometric map measures both axes in tile heights.
    pub fn projection(&self) -> DAffine2 {
        let slant = self.tile.x / self.tile.y / 2.0;
        match self.orientation {
            Orientation::Isometric => {
                DAffine2::from_cols_array(&[slant, 0.5, -slant, 0.5, self.rows * self.tile.x / 2.0, 0.0])
            }
            _ => DAffine2::IDENTITY,
        }
    }

    /// How far a cell's outline is cut in at the corners of its box, and the size of that box. Tiled rounds down.
    fn cut_and_size(&self) -> (DVec2, DVec2) {
        match self.orientation {
            Orientation::Orthogonal => (DVec2::ZERO, self.tile),
            Orientation::Isometric => (self.tile / 2.0, self.tile),
            Orientation::Staggered { axis, side, .. } => {
                let sides = DVec2::AXES[axis] * side;
                let cut = ((self.tile - sides) / 2.0).floor();
                (cut, 2.0 * cut + sides)
            }
        }
    }

    pub fn cell_box(&self, cell: IVec2) -> Bounds {
        let ((cut, size), at) = (self.cut_and_size(), cell.as_dvec2());
        let min = match self.orientation {
            Orientation::Orthogonal => at * size,
            Orientation::Isometric => DVec2::new(at.x - at.y + self.rows - 1.0, at.x + at.y) * cut,
            Orientation::Staggered { axis, shifts_even, .. } => {
                let shift = if (cell[axis] & 1 == 0) == shifts_even { cut[1 - axis] } else { 0.0 };
                at * (size - DVec2::AXES[axis] * cut) + DVec2::AXES[1 - axis] * shift
            }
        };
        Bounds { min, max: min + size }
    }

    /// A cell's outline, counter-clockwise, relative to the least corner of its box.
    pub fn cell_outline(&self) -> Vec<DVec2> {
        let (cut, size) = self.cut_and_size();
        let far = size - cut;
        let mut ring = [
            [cut.x, 0.0],
            [far.x, 0.0],
            [size.x, cut.y],
            [size.x, far.y],
            [far.x, size.y],
            [cut.x, size.y],
            [0.0, far.y],
            [0.0, cut.y],
        ]
        .map(DVec2::from)
        .to_vec();
        ring.dedup();
        ring.pop_if(|last| *last == DVec2::new(cut.x, 0.0));
        ring
    }

    /// Counter-clockwise rings that together cover the cells from `first` to `last`.
    pub fn rings_covering(&self, first: IVec2, last: IVec2) -> Vec<Vec<DVec2>> {
        let (start, end) = (first.as_dvec2(), (last + 1).as_dvec2());
        let scale = if self.orientation == Orientation::Isometric { DVec2::splat(self.tile.y) } else { self.tile };
        if !matches!(self.orientation, Orientation::Staggered { .. }) {
            let corners = Bounds { min: start * scale, max: end * scale }.corners();
            return vec![corners.map(|corner| self.projection().transform_point2(corner)).into()];
        }
        // Only the cells near the rim get their own rings. One rectangle covers all the rest.
        const RIM: i32 = 3;
        let in_row = |y: i32| {
            let is_whole = y < first.y + RIM || y > last.y - RIM;
            let left_end = if is_whole { last.x } else { last.x.min(first.x + RIM - 1) };
            (first.x..=left_end).chain((left_end + 1).max(last.x - RIM + 1)..=last.x).map(move |x| IVec2::new(x, y))
        };
        let outline = self.cell_outline();
        let placed = |cell: IVec2| outline.iter().map(|&corner| self.cell_box(cell).min + corner).collect();
        let middle = Bounds { min: self.cell_box(first + 1).center(), max: self.cell_box(last - 1).center() };
        let has_middle = (last - first).min_element() >= 2 * RIM;
        (first.y..=last.y).flat_map(in_row).map(placed).chain(has_middle.then(|| middle.corners().into())).collect()
    }
}

pub fn is_in_range(bounds: Bounds) -> bool {
    bounds.is_empty() || Bounds::at(DVec2::ZERO).grown(MAX_COORDINATE).encloses(bounds)
}
