//! The walkable surface: convex pieces of the level's own faces, with a half-edge for each way from one onto the next.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::faces::Faces;
use super::limits::TOUCHING;
use super::pieces::{Piece, Pieces, Source};
use super::rim::Interval;
use super::steps::Step;
use crate::geometry::convex::{Convex, Plane};
use crate::geometry::space::raised;
use crate::mesh::KindId;

/// Stands for no twin. An `Option` would make every edge a third larger.
const WALL: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Fragment {
    pub plane: Plane,
    first_edge: u32,
    pub kind: KindId,
    pub is_span: bool,
    /// Whether the ground across any of its edges is higher or lower.
    pub has_steps: bool,
}

/// A stretch of a fragment's border, with the fragment on its left. It ends where the next one starts.
#[derive(Clone, Copy, Debug)]
struct Edge {
    start: DVec2,
    fragment: u32,
    twin: u32,
}

/// Places are measured from the tile's centre.
#[derive(Debug, Default)]
pub struct Surface {
    pub fragments: Vec<Fragment>,
    edges: Vec<Edge>,
}

impl Surface {
    /// Makes a fragment of each piece. A piece that was removed gives one with no edges.
    pub fn new(pieces: &Pieces, steps: &[Step], faces: &Faces) -> Self {
        // A counting sort of the steps' halves by side. Half `2 * step + i` lies on `sides[i]` of that step.
        let mut starts = vec![0_u32; pieces.corners.len() + 2];
        steps.iter().flat_map(|step| step.sides).for_each(|side| starts[side as usize + 2] += 1);
        (1..starts.len()).for_each(|side| starts[side] += starts[side - 1]);
        let mut halves = vec![0; 2 * steps.len()];
        for (half, side) in steps.iter().flat_map(|step| step.sides).enumerate() {
            halves[starts[side as usize + 1] as usize] = half;
            starts[side as usize + 1] += 1;
        }
        let range_of = |half: usize| steps[half / 2].ranges[half % 2];

        let mut surface = Self::default();
        surface.fragments.reserve_exact(pieces.all.len());
        surface.edges.reserve(pieces.corners.len());
        let mut edge_of = vec![WALL; halves.len()];
        for piece in pieces.numbers() {
            let (Piece { plane, source, .. }, first_edge) = (pieces.all[piece as usize], surface.edges.len() as u32);
            surface.fragments.push(Fragment {
                plane,
                first_edge,
                kind: if let Source::Face(face) = source { faces.all[face as usize].kind } else { KindId::PLAIN },
                is_span: !matches!(source, Source::Face(_)),
                has_steps: false,
            });
            for side in pieces.sides(piece).map(|side| side as usize) {
                let corner = pieces.corners[side];
                let own = &mut halves[starts[side] as usize..starts[side + 1] as usize];
                own.sort_unstable_by(|&a, &b| range_of(a).from.total_cmp(&range_of(b).from));
                let (heading, length) = (pieces.corners[corner.next as usize].at - corner.at).normalize_and_length();
                let edge = |along: f64| Edge { start: corner.at + heading * along, fragment: corner.piece, twin: WALL };
                let mut reached = 0.0;
                for &half in own.iter() {
                    // What is left between two steps is a wall, unless it is only a rounding long.
                    if range_of(half).from - reached > TOUCHING {
                        surface.edges.push(edge(reached));
                        reached = range_of(half).from;
                    }
                    edge_of[half] = surface.edges.len() as u32;
                    surface.edges.push(edge(reached));
                    surface.fragments[corner.piece as usize].has_steps |= !steps[half / 2].is_level;
                    reached = range_of(half).to;
                }
                surface.edges.extend((length - reached > TOUCHING).then(|| edge(reached)));
            }
        }
        (0..edge_of.len()).for_each(|half| surface.edges[edge_of[half] as usize].twin = edge_of[half ^ 1]);
        surface.edges.shrink_to_fit();
        // A span over a gap in an area is in that area, or a thread of plain ground would cross it.
        for span in pieces.numbers() {
            if surface[span].is_span {
                let others = surface.edges_of(span).filter_map(|edge| surface.across(edge));
                let kind = others.map(|other| surface[other].kind).max_by_key(|kind| kind.0);
                surface.fragments[span as usize].kind = kind.unwrap_or(KindId::PLAIN);
            }
        }
        surface
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.fragments[..]) + size_of_val(&self.edges[..])
    }

    #[inline]
    pub fn edges_of(&self, fragment: u32) -> Range<u32> {
        let end = self.fragments.get(fragment as usize + 1).map_or(self.edges.len() as u32, |next| next.first_edge);
        self[fragment].first_edge..end
    }

    #[inline]
    pub fn corners(&self, fragment: u32) -> impl Iterator<Item = DVec2> + Clone {
        let Range { start, end } = self.edges_of(fragment);
        self.edges[start as usize..end as usize].iter().map(|edge| edge.start)
    }

    #[inline]
    pub fn ring(&self, fragment: u32) -> Convex {
        self.corners(fragment).collect()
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
    pub fn ends(&self, edge: u32) -> [DVec2; 2] {
        [edge, self.next(edge)].map(|edge| self.edges[edge as usize].start)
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

    /// How far the ground steps up or down at an edge, at the most.
    pub fn step_at(&self, edge: u32) -> f64 {
        let rise = |other: u32| self.raised_ends(edge).map(|end| (self[other].plane.at(end.xz()) - end.y).abs());
        self.across(edge).map(rise).map_or(0.0, |[first, second]| first.max(second))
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

    /// The edges round some fragments, as closed rings with the fragments on the left. A wall between two of them is
    /// listed from both sides.
    pub fn borders(&self, members: &[u32], is_member: impl Fn(u32) -> bool) -> Vec<Vec<u32>> {
        let is_border = |edge: u32| self.across(edge).is_none_or(|other| !is_member(other));
        let (mut rings, mut seen) = (Vec::new(), FxHashSet::default());
        for first in members.iter().flat_map(|&fragment| self.edges_of(fragment)).filter(|&edge| is_border(edge)) {
            let (mut ring, mut edge) = (Vec::new(), first);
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
