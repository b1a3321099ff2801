//! Generating links, from the edge of the mesh to wherever the agent's body has room to go.
//!
//! `ledges` lists the places to leave from, `finder` tries each against the ground before it, and `crossing` judges one
//! try on the level's own faces. `ladders` links the ground at the ends of marked parts.

mod crossing;
mod finder;
mod ladders;
mod ledge_probe;
mod ledges;
#[cfg(test)]
mod tests;

use glam::DVec3;
use smallvec::{SmallVec, smallvec};

use super::Heightfield;
use crate::bake::SolidRing;
use crate::bake::heightfield::faces::Faces;
use crate::geometry::{Bounds, TileCoord, distance_to_segment, lattice};
use crate::mesh::{Edge, NavMesh, Poly, Spot};
use crate::scene::{Agent, LinkLimits, Traversal};
use finder::Finder;
pub use ladders::Ladder;

/// The body is taken this much thinner than the agent, since the mesh may be nearly that much too near a wall.
const GRAZE: f64 = 0.02;
/// A link is left out if another begins within this share of the spacing, and adds at most twice that to a path.
const CROWDED: f64 = 0.75;
/// A walk that takes a search of more polygons than this is not a short one.
const LONGEST_WALK: usize = 400;

#[derive(Clone, Copy, Debug)]
pub struct GeneratedLink {
    pub traversal: Traversal,
    pub ends: [DVec3; 2],
    /// The least limits that allow it.
    pub needs: LinkLimits,
}

/// What links are looked for.
#[derive(Clone, Copy)]
pub struct LinkGenerator<'a> {
    pub heightfield: &'a Heightfield,
    pub mesh: &'a NavMesh,
    pub agent: Agent,
    /// Whether only links from one island to another are wanted.
    pub joins_islands: bool,
}

impl LinkGenerator<'_> {
    /// How far apart links are along a ledge.
    fn spacing(&self) -> f64 {
        self.agent.height.max(4.0 * self.agent.radius)
    }

    fn half_width(&self) -> f64 {
        (self.agent.radius - GRAZE).max(1e-3)
    }

    /// How far from the edge of the ground the mesh may begin, as at a corner or beside a step.
    fn margin(&self) -> f64 {
        1.5 * self.agent.radius + self.heightfield.cell + self.heightfield.input.tolerances.gap + GRAZE
    }

    /// The thickest wall that is vaulted. On a thicker one the agent could stand.
    fn thickest_wall(&self) -> f64 {
        (2.08 * self.agent.radius + GRAZE).max(self.agent.max_climb)
    }

    /// How far out a link may land that falls by `fall`. A steep bank puts its foot farther out.
    fn span(&self, traversal: Traversal, fall: f64) -> f64 {
        let Agent { max_jump, max_climb, .. } = self.agent;
        let across = match traversal {
            Traversal::Drop | Traversal::Mantle => max_jump + fall + max_climb,
            Traversal::Jump => max_jump,
            Traversal::Vault => self.thickest_wall(),
        };
        across + 2.0 * self.margin()
    }

    fn limit(&self, traversal: Traversal) -> f64 {
        self.agent.link_limits()[traversal as usize] + self.heightfield.input.tolerances.slack
    }

    /// How far from a tile the mesh and the level can bear on its links.
    pub fn reach(&self) -> f64 {
        let spans = Traversal::ALL.map(|traversal| self.span(traversal, self.limit(traversal)));
        spans.into_iter().fold(0.0, f64::max) + self.spacing()
    }

    /// Whether an agent can walk from one spot to the other, and keep within `margin` of the circle that they span.
    fn is_walk(&self, from: Spot, to: Spot, margin: f64) -> bool {
        let middle = from.at.midpoint(to.at);
        let radius = from.at.distance(to.at) / 2.0 + margin;
        let is_near = |edge: &Edge| distance_to_segment(edge.start, edge.end, middle) <= radius;
        if self.mesh.island_of(from.poly) != self.mesh.island_of(to.poly) {
            return false;
        }
        let mut seen: SmallVec<[Poly; 32]> = smallvec![from.poly];
        let mut open: SmallVec<[(f64, Poly); 16]> = smallvec![(0.0, from.poly)];
        // The most promising polygon is last.
        while let Some((_, poly)) = open.pop().filter(|_| seen.len() < LONGEST_WALK) {
            if poly == to.poly {
                return true;
            }
            for edge in self.mesh.edges(poly) {
                if let Some(next) = edge.neighbor.filter(|next| !seen.contains(next) && is_near(&edge)) {
                    let left = distance_to_segment(edge.start, edge.end, to.at);
                    open.insert(open.partition_point(|other| other.0 > left), (left, next));
                    seen.push(next);
                }
            }
        }
        false
    }

    /// Whether a link is needless, since a path hardly goes out of its way to take `theirs`.
    pub fn are_alike(&self, ours: [Spot; 2], theirs: [Spot; 2]) -> bool {
        let most = CROWDED * self.spacing();
        let distance = |a: Spot, b: Spot| a.position().distance(b.position());
        let [there, back] = [0, 1].map(|end| distance(ours[end], theirs[end]));
        let detour = there + distance(theirs[0], theirs[1]) + back - distance(ours[0], ours[1]);
        there <= most
            && detour <= 2.0 * most
            && [0, 1].iter().all(|&end| self.is_walk(ours[end], theirs[end], self.spacing() / 4.0))
    }

    /// The links that leave the edges of one tile. `rings` gives the shapes that meet a window.
    pub fn in_tile(
        self,
        coord: TileCoord,
        frame: Bounds,
        rings: impl Fn(Bounds) -> Vec<SolidRing>,
    ) -> Vec<GeneratedLink> {
        let window = frame.grown(self.reach());
        let origin = lattice::unsnap(self.mesh.grid.center(coord));
        let faces = Faces::gather(&self.heightfield.input, window, origin, &rings(window));
        let mut finder = Finder::new(self, &faces, origin);
        let walls =
            || self.mesh.polys_in(coord).flat_map(|poly| self.mesh.edges(poly)).filter(|edge| edge.neighbor.is_none());
        let wanted = |all: &[Traversal]| -> Vec<Traversal> {
            all.iter().copied().filter(|&it| self.agent.link_limits()[it as usize] > 0.0).collect()
        };
        let level = wanted(&[Traversal::Drop, Traversal::Mantle, Traversal::Jump]);
        if !level.is_empty() {
            walls().flat_map(|wall| self.ledges_along(wall, &level)).for_each(|ledge| finder.leave(&ledge, &level));
            walls()
                .flat_map(|wall| self.aims_from_corner(wall, &level))
                .for_each(|aim| finder.leave_corner(&aim, &level));
        }
        let over = wanted(&[Traversal::Vault]);
        if !over.is_empty() {
            walls().flat_map(|wall| self.ledges_along(wall, &over)).for_each(|ledge| finder.leave(&ledge, &over));
        }
        finder.links
    }
}
