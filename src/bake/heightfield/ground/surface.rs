//! The walkable surface: convex pieces of the level's own faces, with a half-edge for each way from one onto the next.

use std::ops::Range;

use glam::{DVec2, DVec3};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::pieces::{Pieces, Plate, Source};
use super::steps::Step;
use crate::bake::heightfield::tolerances::TOUCHING;
use crate::geometry::convex::{Plane, meets};
use crate::geometry::space::raised;
use crate::geometry::{Bounds, Interval, signed_area};
use crate::mesh::KindId;

/// Stands for no twin. An `Option` would make every edge a third larger.
const WALL: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Fragment {
    pub plane: Plane,
    pub bounds: Bounds,
    first_edge: u32,
    pub kind: KindId,
    pub source: Source,
    /// Whether the ground steps by more than a bump at any of its edges.
    pub has_steps: bool,
}

/// A stretch of a fragment's border, with the fragment on its left. It ends where the next one starts.
#[derive(Clone, Copy, Debug)]
struct Edge {
    fragment: u32,
    twin: u32,
    /// The height of the step across it. It is 0 if that is no more than a bump.
    step: f32,
}

/// Places are measured from the tile's centre.
#[derive(Debug, Default)]
pub struct Surface {
    pub fragments: Vec<Fragment>,
    edges: Vec<Edge>,
    /// Where each edge starts.
    starts: Vec<DVec2>,
}

impl Surface {
    /// Makes a fragment of each piece.
    pub fn new(pieces: &Pieces, steps: &[Step]) -> Self {
        // A counting sort of the steps' halves by side. Half `2 * step + i` lies on `sides[i]` of that step.
        let mut firsts = vec![0_u32; pieces.corners.len() + 2];
        steps.iter().flat_map(|step| step.sides).for_each(|side| firsts[side as usize + 2] += 1);
        (1..firsts.len()).for_each(|side| firsts[side] += firsts[side - 1]);
        let mut halves = vec![0; 2 * steps.len()];
        for (half, side) in steps.iter().flat_map(|step| step.sides).enumerate() {
            halves[firsts[side as usize + 1] as usize] = half;
            firsts[side as usize + 1] += 1;
        }
        let range_of = |half: usize| steps[half / 2].ranges[half % 2];

        let mut surface = Self::default();
        surface.fragments.reserve_exact(pieces.plates.len());
        surface.edges.reserve(2 * pieces.corners.len());
        surface.starts.reserve(2 * pieces.corners.len());
        let mut edge_of = vec![WALL; halves.len()];
        for (piece, &Plate { plane, kind, source }) in (0..).zip(&pieces.plates) {
            let first_edge = surface.edges.len() as u32;
            let bounds = Bounds::of(pieces.sides(piece).map(|side| pieces.corners[side as usize].at));
            surface.fragments.push(Fragment { plane, bounds, first_edge, kind, source, has_steps: false });
            for side in pieces.sides(piece).map(|side| side as usize) {
                let corner = pieces.corners[side];
                let own = &mut halves[firsts[side] as usize..firsts[side + 1] as usize];
                own.sort_unstable_by(|&a, &b| range_of(a).from.total_cmp(&range_of(b).from));
                let span = pieces.corners[corner.next as usize].at - corner.at;
                let length = span.length();
                let mut add_edge = |along: f64, step: f32| {
                    surface.starts.push(if along > 0.0 { corner.at + span / length * along } else { corner.at });
                    surface.edges.push(Edge { fragment: piece, twin: WALL, step });
                    surface.edges.len() as u32 - 1
                };
                let mut reached = 0.0;
                for &half in own.iter() {
                    // What is left between two steps is a wall, unless it is only a rounding long.
                    if range_of(half).from - reached > TOUCHING {
                        add_edge(reached, 0.0);
                        reached = range_of(half).from;
                    }
                    edge_of[half] = add_edge(reached, steps[half / 2].height);
                    surface.fragments[piece as usize].has_steps |= steps[half / 2].height > 0.0;
                    reached = range_of(half).to;
                }
                if length - reached > TOUCHING {
                    add_edge(reached, 0.0);
                }
            }
        }
        (0..edge_of.len()).for_each(|half| surface.edges[edge_of[half] as usize].twin = edge_of[half ^ 1]);
        surface.edges.shrink_to_fit();
        surface.starts.shrink_to_fit();
        surface
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.fragments[..]) + size_of_val(&self.edges[..]) + size_of_val(&self.starts[..])
    }

    #[inline]
    pub fn edges_of(&self, fragment: u32) -> Range<u32> {
        let end = self.fragments.get(fragment as usize + 1).map_or(self.edges.len() as u32, |next| next.first_edge);
        self[fragment].first_edge..end
    }

    #[inline]
    pub fn ring(&self, fragment: u32) -> &[DVec2] {
        let Range { start, end } = self.edges_of(fragment);
        &self.starts[start as usize..end as usize]
    }

    #[inline]
    pub fn corners(&self, fragment: u32) -> impl Iterator<Item = DVec2> + Clone {
        self.ring(fragment).iter().copied()
    }

    /// In plan.
    #[inline]
    pub fn area(&self, fragment: u32) -> f64 {
        signed_area(self.ring(fragment))
    }

    pub fn bounds(&self, fragments: &[u32]) -> Bounds {
        fragments.iter().fold(Bounds::EMPTY, |all, &fragment| all.union(self[fragment].bounds))
    }

    /// Whether a fragment meets a rectangle.
    #[inline]
    pub fn meets(&self, fragment: u32, bounds: Bounds) -> bool {
        let own = self[fragment].bounds;
        bounds.encloses(own) || bounds.overlaps(own) && meets(self.ring(fragment), bounds)
    }

    /// The heights of the lowest and the highest point of some fragments.
    pub fn height_range(&self, fragments: &[u32]) -> [f64; 2] {
        Interval::of(fragments.iter().flat_map(|&it| self.corners(it).map(move |at| self[it].plane.at(at)))).ends()
    }

    #[inline]
    pub fn owner(&self, edge: u32) -> u32 {
        self.edges[edge as usize].fragment
    }

    #[inline]
    fn next(&self, edge: u32) -> u32 {
        let is_last = self.edges.get(edge as usize + 1).is_none_or(|next| next.fragment != self.owner(edge));
        if is_last { self[self.owner(edge)].first_edge } else { edge + 1 }
    }

    #[inline]
    pub fn start(&self, edge: u32) -> DVec2 {
        self.starts[edge as usize]
    }

    #[inline]
    pub fn ends(&self, edge: u32) -> [DVec2; 2] {
        [edge, self.next(edge)].map(|edge| self.starts[edge as usize])
    }

    /// The ends of an edge, at the heights of its own fragment.
    pub fn raised_ends(&self, edge: u32) -> [DVec3; 2] {
        self.ends(edge).map(|end| raised(end, self[self.owner(edge)].plane.at(end)))
    }

    /// The fragment beyond an edge. `None` at a wall or a ledge.
    #[inline]
    pub fn across(&self, edge: u32) -> Option<u32> {
        self.edges.get(self.edges[edge as usize].twin as usize).map(|twin| twin.fragment)
    }

    /// The edges of a fragment at which the ground steps by more than a bump, each with the height of that.
    pub fn steps_of(&self, fragment: u32) -> impl Iterator<Item = ([DVec2; 2], f64)> {
        let steps = self.edges_of(fragment).map(|edge| (edge, self.edges[edge as usize]));
        steps.filter(|(_, edge)| edge.step > 0.0).map(|(number, edge)| (self.ends(number), edge.step.into()))
    }

    /// Adds to `reached` the fragments that can be reached from those in it. `enters` is asked about each edge that
    /// has ground beyond it, with that ground, and must let in no fragment twice.
    pub fn flood(&self, reached: &mut Vec<u32>, mut enters: impl FnMut(u32, u32) -> bool) {
        let mut done = 0;
        while let Some(&fragment) = reached.get(done) {
            for edge in self.edges_of(fragment) {
                reached.extend(self.across(edge).filter(|&other| enters(edge, other)));
            }
            done += 1;
        }
    }

    /// The fragments of each connected part.
    pub fn islands(&self) -> Vec<Vec<u32>> {
        let mut is_seen: Vec<bool> = (0..self.fragments.len() as u32).map(|it| self.edges_of(it).is_empty()).collect();
        let mut islands = Vec::new();
        for seed in 0..self.fragments.len() {
            if !std::mem::replace(&mut is_seen[seed], true) {
                let mut island = vec![seed as u32];
                self.flood(&mut island, |_, other| !std::mem::replace(&mut is_seen[other as usize], true));
                islands.push(island);
            }
        }
        islands
    }

    /// The edges round some fragments, as closed rings with the fragments on the left. A wall between two of them is
    /// listed from both sides.
    pub fn borders(&self, members: &[u32], is_member: impl Fn(u32) -> bool) -> Vec<Vec<u32>> {
        let is_border = |edge: u32| self.across(edge).is_none_or(|other| !is_member(other));
        let mut rings = Vec::new();
        let mut seen = FxHashSet::with_capacity_and_hasher(members.len(), FxBuildHasher);
        for first in members.iter().flat_map(|&fragment| self.edges_of(fragment)).filter(|&edge| is_border(edge)) {
            let mut ring = Vec::new();
            let mut edge = first;
            while seen.insert(edge) {
                ring.push(edge);
                edge = self.next(edge);
                while !is_border(edge) {
                    edge = self.next(self.edges[edge as usize].twin);
                }
            }
            rings.extend((!ring.is_empty()).then_some(ring));
        }
        rings
    }
}

impl std::ops::Index<u32> for Surface {
    type Output = Fragment;

    #[inline]
    fn index(&self, fragment: u32) -> &Fragment {
        &self.fragments[fragment as usize]
    }
}
