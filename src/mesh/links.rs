//! Off-mesh links, attached to a snapshot.

use std::ops::Range;

use super::{KindId, NavMesh, Poly, Spot};
use crate::geometry::Point;

/// A link before it is attached.
#[derive(Clone, Copy, Debug)]
pub struct LinkPlan {
    /// Its id in the scene, unless it was imported.
    pub id: Option<usize>,
    pub ends: [Point; 2],
    pub two_way: bool,
    /// `None` for its length.
    pub cost: Option<f64>,
    /// On that cost.
    pub factor: f64,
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
    /// In the order of the polygons that they leave, and then of the x at which they do.
    pub hops: Vec<Hop>,
    /// The links that have an end too far from the mesh or behind a wall, with that end.
    pub loose: Vec<(usize, Point)>,
    /// Each hop's island of departure with its position in `hops`, sorted.
    pub(super) by_island: Vec<(usize, usize)>,
    /// The kinds of its hops, each once.
    pub kinds: Vec<KindId>,
    /// For each polygon, whether any hop leaves it. Empty if there are no hops.
    departs: Vec<bool>,
}

impl Links {
    pub fn new(mut hops: Vec<Hop>, loose: Vec<(usize, Point)>, mesh: &NavMesh) -> Self {
        hops.sort_by(|a, b| a.from.poly.cmp(&b.from.poly).then(a.from.at.x.total_cmp(&b.from.at.x)));
        let mut by_island: Vec<(usize, usize)> =
            hops.iter().map(|hop| mesh.island_of(hop.from.poly)).zip(0..).collect();
        by_island.sort_unstable();
        let mut departs = vec![false; if hops.is_empty() { 0 } else { mesh.polygon_count() }];
        hops.iter().for_each(|hop| departs[mesh.number_of(hop.from.poly)] = true);
        let mut kinds: Vec<KindId> = hops.iter().map(|hop| hop.kind).collect();
        kinds.sort_unstable_by_key(|kind| kind.0);
        kinds.dedup();
        Self { hops, loose, by_island, kinds, departs }
    }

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
}

impl NavMesh {
    /// The positions of the hops that leave a polygon, and are within `reach` of `x` along that axis.
    #[inline]
    pub(crate) fn hops_leaving(&self, poly: Poly, x: f64, reach: f64) -> Range<usize> {
        if self.links.departs.get(self.number_of(poly)) != Some(&true) {
            return 0..0;
        }
        let before = |x: f64| self.links.hops.partition_point(|hop| (hop.from.poly, hop.from.at.x) < (poly, x));
        before(x - reach)..before((x + reach).next_up())
    }
}
