//! The half-edge mesh that flips and merges work on.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::TileJob;
use super::ears::Clipped;
use crate::mesh::{Across, Corner, KindId, Polygons, Tile};

/// One side of an edge, with its face on the left.
#[derive(Clone, Copy, Debug)]
pub struct HalfEdge {
    pub start: IVec2,
    pub twin: Option<u32>,
    pub next: u32,
    pub previous: u32,
    pub kind: KindId,
    pub is_removed: bool,
}

#[derive(Debug, Default)]
pub struct Faces {
    pub edges: Vec<HalfEdge>,
}

impl std::ops::Index<u32> for Faces {
    type Output = HalfEdge;

    fn index(&self, edge: u32) -> &HalfEdge {
        &self.edges[edge as usize]
    }
}

impl std::ops::IndexMut<u32> for Faces {
    fn index_mut(&mut self, edge: u32) -> &mut HalfEdge {
        &mut self.edges[edge as usize]
    }
}

impl Faces {
    pub fn add(&mut self, clipped: &Clipped, kind: KindId) {
        let base = self.edges.len() as u32;
        self.edges.extend(clipped.corners().flatten().zip(&clipped.twins).zip(0_u32..).map(|((start, twin), edge)| {
            let first = base + edge - edge % 3;
            let twin = twin.map(|twin| base + twin);
            HalfEdge {
                start,
                twin,
                next: first + (edge + 1) % 3,
                previous: first + (edge + 2) % 3,
                kind,
                is_removed: false,
            }
        }));
    }

    /// Pairs the edges that two outlines share, as they do along the border of an area.
    pub fn join_outlines(&mut self) {
        let mut open: FxHashMap<[IVec2; 2], u32> = FxHashMap::default();
        for edge in 0..self.edges.len() as u32 {
            if self[edge].twin.is_none() {
                let [start, end] = self.ends(edge);
                if let Some(twin) = open.remove(&[end, start]) {
                    (self[edge].twin, self[twin].twin) = (Some(twin), Some(edge));
                } else {
                    open.insert([start, end], edge);
                }
            }
        }
    }

    pub fn ends(&self, edge: u32) -> [IVec2; 2] {
        [self[edge].start, self[self[edge].next].start]
    }

    /// Makes `second` follow `first` round a face.
    pub fn chain(&mut self, first: u32, second: u32) {
        self[first].next = second;
        self[second].previous = first;
    }

    /// One half of each edge that has a face on both sides.
    pub fn diagonals(&self) -> impl Iterator<Item = u32> {
        (0..self.edges.len() as u32)
            .filter(|&edge| self[edge].twin.is_some_and(|twin| edge < twin) && !self[edge].is_removed)
    }

    fn round(&self, first: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(first), move |&edge| Some(self[edge].next).filter(|&next| next != first))
    }

    pub fn to_tile(&self, job: &TileJob) -> Tile {
        let mut face_of: Vec<Option<u32>> = vec![None; self.edges.len()];
        let (mut firsts, mut corners) = (Vec::new(), 0);
        for first in 0..self.edges.len() as u32 {
            if !self[first].is_removed && face_of[first as usize].is_none() {
                for edge in self.round(first) {
                    face_of[edge as usize] = Some(firsts.len() as u32);
                    corners += 1;
                }
                firsts.push(first);
            }
        }
        let mut polygons = Polygons::with_capacity(firsts.len(), corners);
        for &first in &firsts {
            for edge in self.round(first) {
                let neighbor = self[edge].twin.and_then(|twin| face_of[twin as usize]);
                let across = neighbor.map_or(Across::WALL, |face| Across::new(Across::SAME_TILE, face));
                polygons.push_corner(Corner { at: job.to_world(self[edge].start), height: 0.0, across });
            }
            polygons.close_ring();
        }
        Tile::new(
            job.coord,
            job.grid.bounds(job.coord),
            polygons,
            firsts.iter().map(|&first| self[first].kind).collect(),
        )
    }
}
