//! Off-mesh links, attached to a snapshot.

use super::{KindId, NavMesh, Poly, Spot};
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
}

/// A link, taken one way.
#[derive(Clone, Copy, Debug)]
pub struct Hop {
    /// Its position among the scene's links.
    pub link: usize,
    pub id: Option<usize>,
    pub from: Spot,
    pub to: Spot,
    pub cost: f64,
    pub kind: KindId,
    /// The second way of a link that has two.
    pub is_return: bool,
    pub two_way: bool,
}

#[derive(Debug, Default)]
pub struct Links {
    /// In the order of the polygons that they leave.
    pub hops: Vec<Hop>,
    /// The links that have an end too far from the mesh or behind a wall, with that end.
    pub loose: Vec<(usize, Point)>,
    /// Each hop's island of departure with its position in `hops`, sorted.
    by_island: Vec<(usize, usize)>,
}

impl Links {
    /// Each plan comes with its position among the scene's links.
    pub(super) fn attach(plans: impl Iterator<Item = (usize, LinkPlan)>, mesh: &NavMesh) -> Self {
        let mut links = Self::default();
        for (link, plan) in plans {
            match plan.ends.map(|end| mesh.snap(end, mesh.body.snap)) {
                [Some(from), Some(to)] => {
                    let cost = plan.cost.unwrap_or_else(|| from.position().distance(to.position()));
                    let hop = Hop {
                        link,
                        id: plan.id,
                        from,
                        to,
                        cost,
                        kind: plan.kind,
                        is_return: false,
                        two_way: plan.two_way,
                    };
                    links.hops.push(hop);
                    links.hops.extend(plan.two_way.then_some(Hop { from: to, to: from, is_return: true, ..hop }));
                }
                [from, _] => links.loose.push((link, plan.ends[usize::from(from.is_some())])),
            }
        }
        links.hops.sort_by_key(|hop| hop.from.poly);
        links.by_island =
            links.hops.iter().enumerate().map(|(index, hop)| (mesh.island_of(hop.from.poly), index)).collect();
        links.by_island.sort_unstable();
        links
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
            let mut ways: Vec<_> = links
                .hops
                .iter()
                .map(|hop| (hop.link, hop.is_return, hop.from.position(), hop.to.position()))
                .collect();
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

impl NavMesh {
    /// For each island, whether it can be reached from one of `starts` over the links that `allowed` accepts.
    pub(crate) fn islands_reached(
        &self,
        starts: impl IntoIterator<Item = Poly>,
        allowed: impl Fn(&Hop) -> bool,
    ) -> Vec<bool> {
        let Links { hops, by_island, .. } = &*self.links;
        let mut reached = vec![false; self.island_count()];
        let mut pending: Vec<usize> = starts.into_iter().map(|poly| self.island_of(poly)).collect();
        while let Some(island) = pending.pop() {
            if !std::mem::replace(&mut reached[island], true) {
                let from_here = by_island[by_island.partition_point(|entry| entry.0 < island)..].iter();
                let leaving = from_here.take_while(|entry| entry.0 == island).map(|entry| &hops[entry.1]);
                pending.extend(leaving.filter(|hop| allowed(hop)).map(|hop| self.island_of(hop.to.poly)));
            }
        }
        reached
    }
}
