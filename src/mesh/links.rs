//! Off-mesh links, attached to a snapshot.

use super::{KindId, Poly, Spot};
use crate::geometry::Point;

/// A link before it is attached.
#[derive(Clone, Copy, Debug)]
pub struct LinkPlan {
    /// Its id in the scene, unless it was imported.
    pub id: Option<usize>,
    pub ends: [Point; 2],
    pub two_way: bool,
    pub cost: Option<f64>,
    pub kind: KindId,
    /// Whether the bake made it, from the agent's limits.
    pub is_generated: bool,
}

/// A link, taken one way.
#[derive(Clone, Copy, Debug)]
pub struct Hop {
    /// Its position among the scene's links, which the generated ones follow.
    pub link: usize,
    pub id: Option<usize>,
    pub from: Spot,
    pub to: Spot,
    pub cost: f64,
    pub kind: KindId,
    /// Whether this is the way back over a two-way link.
    pub is_return: bool,
    pub two_way: bool,
    pub is_generated: bool,
}

#[derive(Debug, Default)]
pub struct Links {
    /// In the order of the polygons that they leave.
    pub hops: Vec<Hop>,
    /// The links that have an end too far from the mesh or behind a wall, with that end.
    pub loose: Vec<(usize, Point)>,
    /// Each hop's island of departure with its position in `hops`, sorted.
    pub(super) by_island: Vec<(usize, usize)>,
}

impl Links {
    /// One hop for each link that is attached, in the scene's order.
    pub fn in_order(&self) -> Vec<&Hop> {
        let mut hops: Vec<&Hop> = self.hops.iter().filter(|hop| !hop.is_return).collect();
        hops.sort_by_key(|hop| hop.link);
        hops
    }

    /// Whether the same links lead between the same places.
    pub fn are_like(&self, other: &Self) -> bool {
        let ways = |links: &Self| {
            let way = |hop: &Hop| (hop.link, hop.is_return, hop.from.position(), hop.to.position());
            let mut ways: Vec<_> = links.hops.iter().map(way).collect();
            ways.sort_by_key(|way| (way.0, way.1));
            ways
        };
        ways(self) == ways(other)
    }

    /// The positions in `hops` of those that leave a polygon.
    #[inline]
    pub fn leaving(&self, poly: Poly) -> impl Iterator<Item = usize> {
        let first = self.hops.partition_point(|hop| hop.from.poly < poly);
        (first..self.hops.len()).take_while(move |&index| self.hops[index].from.poly == poly)
    }
}
