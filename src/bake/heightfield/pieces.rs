//! The convex pieces of walkable ground, while they are being cut and joined.

use std::ops::Range;

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::faces::Faces;
use super::filters::{self, Filter, Wall};
use super::limits::{Limits, ON_THE_EDGE};
use super::rim::{Interval, Rim};
use crate::geometry::convex::{Convex, Plane, clip_in_place};
use crate::geometry::cycle;
use crate::geometry::space::{Volume, raised};

/// How many items a thread takes at a time.
const BATCH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The face of that number.
    Face(u32),
    /// A [span](super::spans) over a gap, which takes the place of any ground in it.
    Gap,
    /// A span over a groove, which gives way to any ground in it.
    Groove,
}

#[derive(Clone, Copy)]
pub struct Piece {
    pub plane: Plane,
    pub source: Source,
}

#[derive(Clone, Copy)]
pub struct Corner {
    pub at: DVec2,
    pub piece: u32,
    pub next: u32,
    /// Where this side's run of `Pieces::walls` ends.
    walls_end: u32,
}

/// The pieces' rings are stored end to end. Each corner begins the side of the same number.
#[derive(Default)]
pub struct Pieces {
    pub all: Vec<Piece>,
    pub corners: Vec<Corner>,
    /// The sides of each piece. The range is empty once the piece has been removed.
    sides: Vec<Range<u32>>,
    walls: Vec<Interval>,
}

impl Pieces {
    /// Calls `add` for each item in parallel, and keeps the new pieces in the order of the items.
    pub fn par_extend<T: Sync>(&mut self, items: &[T], add: impl Fn(&mut Self, &T) + Sync) {
        let batch = |items: &[T]| {
            let mut pieces = Self::default();
            items.iter().for_each(|item| add(&mut pieces, item));
            pieces
        };
        for other in items.par_chunks(BATCH).map(batch).collect::<Vec<_>>() {
            let [pieces, corners, walls] = [self.all.len(), self.corners.len(), self.walls.len()].map(|it| it as u32);
            self.all.extend(other.all);
            self.walls.extend(other.walls);
            self.sides.extend(other.sides.into_iter().map(|sides| corners + sides.start..corners + sides.end));
            self.corners.extend(other.corners.into_iter().map(|Corner { at, piece, next, walls_end }| Corner {
                at,
                piece: pieces + piece,
                next: corners + next,
                walls_end: walls + walls_end,
            }));
        }
    }

    /// Adds what the filters leave of a ring.
    pub fn add_filtered(&mut self, ring: Convex, piece: Piece, faces: &Faces, limits: &Limits) {
        let face = if let Source::Face(number) = piece.source { Some(number as usize) } else { None };
        filters::cut(ring, piece.plane, face, faces, limits, |ring, filter, walls| {
            if matches!(filter, Filter::Walkable | Filter::Unwalkable) {
                self.add(ring, piece, walls);
            }
        });
    }

    fn add(&mut self, ring: &[DVec2], piece: Piece, walls: &[&Wall]) {
        let (number, first, count) = (self.all.len() as u32, self.corners.len() as u32, ring.len() as u32);
        self.all.push(piece);
        self.sides.push(first..first + count);
        for ([start, end], next) in cycle(ring).zip(1..) {
            self.walls.extend(walls.iter().filter_map(|wall| stretch_along([start, end], &wall.ring)));
            let next = if next < count { first + next } else { first };
            self.corners.push(Corner { at: start, piece: number, next, walls_end: self.walls.len() as u32 });
        }
    }

    /// The stretches of a side that something stands on. They may overlap.
    #[inline]
    pub fn walls(&self, side: u32) -> &[Interval] {
        let first = side.checked_sub(1).map_or(0, |before| self.corners[before as usize].walls_end);
        &self.walls[first as usize..self.corners[side as usize].walls_end as usize]
    }

    /// The other pieces keep their numbers.
    pub fn remove(&mut self, piece: u32) {
        self.sides[piece as usize].end = self.sides[piece as usize].start;
    }

    pub fn numbers(&self) -> Range<u32> {
        0..self.all.len() as u32
    }

    #[inline]
    pub fn sides(&self, piece: u32) -> Range<u32> {
        self.sides[piece as usize].clone()
    }

    #[inline]
    pub fn ring(&self, piece: u32) -> Convex {
        self.sides(piece).map(|side| self.corners[side as usize].at).collect()
    }

    #[inline]
    pub fn volume(&self, piece: u32) -> Volume {
        let corners = self.sides(piece).map(|side| self.corners[side as usize].at);
        Volume::of(corners.map(|at| raised(at, self.all[piece as usize].plane.at(at))))
    }

    #[inline]
    pub fn owner(&self, side: u32) -> u32 {
        self.corners[side as usize].piece
    }

    /// Whether a side's piece is still there.
    #[inline]
    pub fn has(&self, side: u32) -> bool {
        !self.sides(self.owner(side)).is_empty()
    }

    #[inline]
    pub fn ends(&self, side: u32) -> [DVec3; 2] {
        let Corner { at, next, piece, .. } = self.corners[side as usize];
        [at, self.corners[next as usize].at].map(|end| raised(end, self.all[piece as usize].plane.at(end)))
    }

    #[inline]
    pub fn rim(&self, side: u32) -> Rim {
        Rim::new(self.ends(side))
    }
}

/// Where along an edge a wall stands on it.
#[inline]
fn stretch_along([start, end]: [DVec2; 2], wall: &[DVec2]) -> Option<Interval> {
    let (heading, length) = (end - start).normalize_and_length();
    let Interval { from: right, to: left } = Interval::of(wall.iter().map(|&at| heading.perp_dot(at - start)));
    if right > ON_THE_EDGE || left < -ON_THE_EDGE {
        return None;
    }
    let mut part = Convex::from_slice(wall);
    clip_in_place(&mut part, |at| ON_THE_EDGE - heading.perp_dot(at - start));
    clip_in_place(&mut part, |at| ON_THE_EDGE + heading.perp_dot(at - start));
    let stretch = Interval::of(part.iter().map(|&at| heading.dot(at - start))).grown(ON_THE_EDGE);
    (stretch.from < length && stretch.to > 0.0).then_some(stretch)
}
