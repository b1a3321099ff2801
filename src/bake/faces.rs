//! The half-edge mesh that flips and merges work on.

use glam::IVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::ears::Clipped;
use super::{Layer, TileJob};
use crate::mesh::{Across, Corner, KindId, Polygons, Tile};

/// One side of an edge, with its face on the left.
#[derive(Clone, Copy, Debug)]
pub struct HalfEdge {
    pub start: IVec2,
    pub twin: Option<u32>,
    pub next: u32,
    pub previous: u32,
    pub kind: KindId,
    pub layer: u32,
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
    pub fn add(&mut self, clipped: &Clipped, kind: KindId, layer: u32) {
        let base = self.edges.len() as u32;
        self.edges.extend(clipped.corners().flatten().zip(&clipped.twins).zip(0_u32..).map(|((start, twin), edge)| {
            let first = base + edge - edge % 3;
            let next = first + (edge + 1) % 3;
            let previous = first + (edge + 2) % 3;
            HalfEdge { start, twin: twin.map(|twin| base + twin), next, previous, kind, layer, is_removed: false }
        }));
    }

    /// Makes twins of the open edges, from edge `first` on, that run between the same two points. `layer_across` is
    /// given an edge's ends and its layer, and says which layer its twin must be in, if it may have one.
    pub fn pair_edges(&mut self, first: u32, layer_across: impl Fn([IVec2; 2], u32) -> Option<u32>) {
        let mut open: FxHashMap<([IVec2; 2], [u32; 2]), u32> = FxHashMap::default();
        for edge in first..self.edges.len() as u32 {
            if self[edge].twin.is_some() {
                continue;
            }
            let [start, end] = self.ends(edge);
            let layer = self[edge].layer;
            let Some(other) = layer_across([start, end], layer) else { continue };
            match open.remove(&([end, start], [other, layer])) {
                Some(twin) => (self[edge].twin, self[twin].twin) = (Some(twin), Some(edge)),
                None => _ = open.insert(([start, end], [layer, other]), edge),
            }
        }
    }

    /// The twin of an edge that may flip or go, because it has the same kind of ground and layer on both sides.
    pub fn like_twin(&self, edge: u32) -> Option<u32> {
        self[edge].twin.filter(|&twin| self[twin].kind == self[edge].kind && self[twin].layer == self[edge].layer)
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

    /// With no `layers`, the ground is flat.
    pub fn to_tile(&self, job: &TileJob, layers: &[Layer]) -> Tile {
        let mut face_of: Vec<Option<u32>> = vec![None; self.edges.len()];
        let mut firsts = Vec::new();
        let mut corners = 0;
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
                let at = job.to_world(self[edge].start);
                let height = layers.get(self[edge].layer as usize).map_or(0.0, |layer| layer.height_at(at) as f32);
                polygons.push_corner(Corner { at, height, across });
            }
            polygons.close_ring();
        }
        let fit = |polygon: usize| layers[self[firsts[polygon]].layer as usize].fit(polygons.ring(polygon));
        let fits =
            (0..if layers.is_empty() { 0 } else { firsts.len() }).into_par_iter().with_min_len(8).map(fit).collect();
        let kinds = firsts.iter().map(|&first| self[first].kind).collect();
        Tile::new(job.coord, job.grid.bounds(job.coord), polygons, kinds, fits)
    }
}
