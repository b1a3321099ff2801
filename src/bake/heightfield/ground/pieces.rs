//! The convex pieces of walkable ground, before they are joined.

use std::ops::Range;

use glam::{DVec2, DVec3};

use super::walls::{Filter, Obstacles};
use crate::geometry::BoundaryEdge;
use crate::geometry::convex::{Convex, Cutter, Plane, sides, tidied, uncovered, within};
use crate::geometry::space::raised;
use crate::mesh::KindId;

/// What a piece of ground stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// A part of one face of clean ground.
    Face,
    /// The floor of a column of rough ground.
    Column,
    /// A column's floor that was laid across a gap or a groove.
    Bridge,
}

/// All that is known of a piece of ground, but for its outline.
#[derive(Clone, Copy, Debug)]
pub struct Plate {
    pub plane: Plane,
    pub kind: KindId,
    pub source: Source,
}

/// Ground that a filter took away.
pub struct Removed {
    pub ring: Convex,
    pub plane: Plane,
    pub filter: Filter,
}

#[derive(Clone, Copy)]
pub struct Corner {
    pub at: DVec2,
    pub piece: u32,
    pub next: u32,
}

/// The pieces' rings are stored end to end. Each corner begins the side of the same number.
#[derive(Default)]
pub struct Pieces {
    pub plates: Vec<Plate>,
    pub corners: Vec<Corner>,
    /// Each piece's first side.
    firsts: Vec<u32>,
    /// `None` unless it is wanted for a picture.
    pub removed: Option<Vec<Removed>>,
}

impl Pieces {
    /// An empty list that keeps what this one does.
    pub fn like(&self) -> Self {
        Self { removed: self.removed.as_ref().map(|_| Vec::new()), ..Self::default() }
    }

    pub fn add(&mut self, ring: &[DVec2], plate: Plate) {
        if plate.kind == KindId::UNWALKABLE {
            return self.show(ring, plate.plane, Filter::Unwalkable);
        }
        let piece = self.plates.len() as u32;
        let first = self.corners.len() as u32;
        self.plates.push(plate);
        self.firsts.push(first);
        self.corners.extend(ring.iter().zip(first + 1..).map(|(&at, next)| Corner { at, piece, next }));
        if let Some(last) = self.corners.last_mut() {
            last.next = first;
        }
    }

    pub fn append(&mut self, other: Self) {
        let pieces = self.plates.len() as u32;
        let corners = self.corners.len() as u32;
        self.plates.extend(other.plates);
        self.firsts.extend(other.firsts.iter().map(|first| corners + first));
        self.corners.extend(other.corners.iter().map(|&Corner { at, piece, next }| Corner {
            at,
            piece: pieces + piece,
            next: corners + next,
        }));
        if let Some(removed) = &mut self.removed {
            removed.extend(other.removed.into_iter().flatten());
        }
    }

    /// Notes ground that was taken away, if a picture is wanted.
    pub fn show(&mut self, ring: &[DVec2], plane: Plane, filter: Filter) {
        if let Some(removed) = &mut self.removed {
            removed.push(Removed { ring: ring.into(), plane, filter });
        }
    }

    /// Notes the ground that some obstacles take from a ring, if a picture is wanted.
    pub fn show_cut(&mut self, ring: &[DVec2], plate: Plate, obstacles: &Obstacles) {
        let Some(removed) = &mut self.removed else { return };
        let ring_sides = sides(ring);
        let mut shown: Vec<Cutter> = Vec::new();
        for (outline, filter) in obstacles.iter().take(32) {
            let Some(part) = tidied(within(outline, &ring_sides)) else { continue };
            let new = uncovered(part.clone(), &shown).into_iter();
            removed.extend(new.map(|ring| Removed { ring, plane: plate.plane, filter }));
            shown.extend(Cutter::new(part));
        }
    }

    #[inline]
    pub fn sides(&self, piece: u32) -> Range<u32> {
        let end = self.firsts.get(piece as usize + 1).copied().unwrap_or(self.corners.len() as u32);
        self.firsts[piece as usize]..end
    }

    #[inline]
    pub fn plate_of(&self, side: u32) -> &Plate {
        &self.plates[self.corners[side as usize].piece as usize]
    }

    #[inline]
    pub fn ends(&self, side: u32) -> [DVec3; 2] {
        let Corner { at, next, .. } = self.corners[side as usize];
        let end = self.corners[next as usize].at;
        let plane = self.plate_of(side).plane;
        [raised(at, plane.at(at)), raised(end, plane.at(end))]
    }

    #[inline]
    pub fn edge(&self, side: u32) -> BoundaryEdge {
        BoundaryEdge::new(self.ends(side))
    }
}
