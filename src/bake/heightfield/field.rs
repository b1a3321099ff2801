//! The walkable floors of a window of cells, each linked to those that the agent can step to.

use std::ops::Range;
use std::sync::Arc;

use glam::IVec2;

use super::blocks::{self, Block, SIDE};
use super::cells::{Cells, Parts};
use super::column::{Floor, Footing};
use super::limits::Limits;

/// Stands for no span. Links are read in the innermost loops, where an `Option` would double their size.
pub const NO_SPAN: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub floor: Floor,
    pub cell: IVec2,
    /// By [direction](super::cells::DIRECTIONS).
    pub links: [u32; 4],
}

pub struct Field {
    pub cells: Cells,
    pub limits: Limits,
    /// Cell by cell.
    pub spans: Vec<Span>,
    starts: Vec<u32>,
    block_places: Cells,
    blocks: Vec<Arc<Block>>,
}

impl std::ops::Index<u32> for Field {
    type Output = Span;

    #[inline]
    fn index(&self, span: u32) -> &Span {
        &self.spans[span as usize]
    }
}

impl Field {
    /// `blocks` are those under `cells`, row by row.
    pub fn new(cells: Cells, limits: Limits, blocks: Vec<Arc<Block>>) -> Self {
        let count: usize = blocks.iter().map(|block| block.floors.len()).sum();
        let (spans, starts) = (Vec::with_capacity(count), Vec::with_capacity(cells.count() + 1));
        let mut field = Self { cells, limits, spans, starts, block_places: blocks::blocks_under(cells), blocks };
        for z in 0..cells.size.y {
            let first = field.spans.len();
            field.gather_row(z);
            field.link_row(first);
        }
        field.starts.push(field.spans.len() as u32);
        field
    }

    /// Which block a cell is in, and where.
    #[inline]
    fn place_of(&self, cell: IVec2) -> (usize, IVec2) {
        let from_first = (self.cells.min - blocks::cells_of(self.block_places).min).as_ivec2() + cell;
        (self.block_places.number(from_first / SIDE), from_first % SIDE)
    }

    fn gather_row(&mut self, z: i32) {
        let mut x = 0;
        while x < self.cells.size.x {
            let (block, within) = self.place_of(IVec2::new(x, z));
            let (block, count) = (&self.blocks[block], (SIDE - within.x).min(self.cells.size.x - x) as usize);
            let first = (within.y * SIDE + within.x) as usize;
            match block.starts.get(first..=first + count).filter(|starts| starts[0] < starts[count]) {
                None => self.starts.resize(self.starts.len() + count, self.spans.len() as u32),
                Some(starts) => {
                    for (range, x) in starts.windows(2).zip(x..) {
                        self.starts.push(self.spans.len() as u32);
                        for &floor in &block.floors[range[0] as usize..range[1] as usize] {
                            self.spans.push(Span { floor, cell: IVec2::new(x, z), links: [NO_SPAN; 4] });
                        }
                    }
                }
            }
            x += count as i32;
        }
    }

    /// Links the spans from `first` on with those toward -x and -z.
    fn link_row(&mut self, first: usize) {
        let width = self.cells.size.x as usize;
        for span in first..self.spans.len() {
            let Span { floor, cell, .. } = self.spans[span];
            for (back, is_inside, stride) in [(2, cell.x > 0, 1), (3, cell.y > 0, width)] {
                if !is_inside {
                    continue;
                }
                let number = self.cells.number(cell) - stride;
                for other in self.starts[number]..self.starts[number + 1] {
                    let behind = &mut self.spans[other as usize];
                    if behind.links[back - 2] == NO_SPAN && self.limits.join(&floor, &behind.floor) {
                        behind.links[back - 2] = span as u32;
                        self.spans[span].links[back] = other;
                        break;
                    }
                }
            }
        }
    }

    #[inline]
    pub fn column(&self, cell: IVec2) -> Range<u32> {
        self.row(cell, 1)
    }

    /// The spans of `count` cells along x.
    #[inline]
    pub fn row(&self, first: IVec2, count: i32) -> Range<u32> {
        let number = self.cells.number(first);
        self.starts[number]..self.starts[number + count as usize]
    }

    /// `NO_SPAN` leads nowhere.
    #[inline]
    pub fn link(&self, span: u32, direction: usize) -> u32 {
        self.spans.get(span as usize).map_or(NO_SPAN, |span| span.links[direction % 4])
    }

    /// What became of a floor of a cell once the bevels were settled.
    pub fn settled(&self, cell: IVec2, floor: Floor) -> Floor {
        let is_linked =
            |span: u32| self[span].floor.footing == Footing::Bevel && self[span].floor.step_to(&floor) <= 1e-3;
        match floor.footing {
            Footing::Bevel if self.cells.holds(cell) && self.column(cell).any(is_linked) => {
                Floor { footing: Footing::Walkable, ..floor }
            }
            Footing::Bevel => Floor { footing: Footing::Steep, ..floor },
            _ => floor,
        }
    }

    /// The floor of a cell that is level with `from` but has something in the way.
    pub fn blocked_beside(&self, from: &Floor, cell: IVec2) -> Option<&Floor> {
        let (block, within) = self.place_of(cell);
        self.blocks[block].blocked_at(within).find(|floor| floor.step_to(from) <= self.limits.climb)
    }

    /// The parts of a cell that an agent on `from`, which has no link to it, must keep away from.
    pub fn hazard(&self, from: &Floor, cell: IVec2) -> Parts {
        self.blocked_beside(from, cell).map_or(Parts::ALL, |floor| Parts(!floor.open.0))
    }
}
