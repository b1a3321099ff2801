//! Searching the tile graph for the most promising border to ground that nobody has seen.

use std::collections::VecDeque;

use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tile_graph::{Part, TileGraph};
use crate::geometry::{TileCoord, touching};
use crate::mesh::NavMesh;
use crate::path::{Ground, OpenList};

/// Where a way leaves one part for the next tile.
#[derive(Clone, Copy, Debug)]
pub struct Waypoint {
    pub part: Part,
    pub at: DVec2,
    pub next: TileCoord,
}

/// The tile graph, with the links that a query may take.
pub struct Map<'a> {
    graph: &'a TileGraph,
    mesh: &'a NavMesh,
    /// The two ends of each hop.
    hops: Vec<[(Part, DVec2); 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Way {
    Gate(TileCoord, usize),
    Hop(usize),
    Goal,
}

struct Node {
    way: Way,
    waypoint: Waypoint,
    cost: f64,
    parent: Option<usize>,
}

/// What lies round a goal.
pub enum Surroundings {
    /// It is walled in, and the start is not within the wall.
    Sealed,
    /// The nearest unseen tile that could lead to it, unless it is known to be joined to the start.
    Open(Option<TileCoord>),
}

impl<'a> Map<'a> {
    pub fn new(graph: &'a TileGraph, ground: &'a Ground) -> Self {
        let mesh = ground.mesh;
        let usable = mesh.links.hops.iter().filter(|hop| ground.hop_cost(hop).is_some());
        let mut hops: Vec<_> =
            usable.map(|hop| [hop.from, hop.to].map(|end| (graph.part_of(mesh, end.poly), end.at))).collect();
        hops.sort_by_key(|hop| hop[0].0);
        Self { graph, mesh, hops }
    }

    /// The way to the goal, or to the unseen tile that promises the shortest way on. `None` if there is neither.
    pub fn itinerary(&self, (start, from): (Part, DVec2), (goal, to): (Option<Part>, DVec2)) -> Option<Vec<Waypoint>> {
        let (mut nodes, mut open) = (Vec::<Node>::new(), OpenList::default());
        let mut best: FxHashMap<Way, f64> = FxHashMap::default();
        let mut entered: Vec<(Part, DVec2, f64, Option<usize>)> = vec![(start, from, 0.0, None)];
        let mut closed: FxHashSet<Way> = FxHashSet::default();
        loop {
            for (part, here, cost, parent) in entered.drain(..) {
                let to_goal = (Some(part) == goal).then_some((Way::Goal, to, part.0));
                for (way, at, next) in self.ways_out(part, here, to).chain(to_goal) {
                    let cost = cost + here.distance(at);
                    let (total, known) = (cost + at.distance(to), best.entry(way).or_insert(f64::MAX));
                    if total < *known && !closed.contains(&way) {
                        *known = total;
                        open.push(total, nodes.len());
                        nodes.push(Node { way, waypoint: Waypoint { part, at, next }, cost, parent });
                    }
                }
            }
            let id = std::iter::from_fn(|| open.pop()).find(|&id| closed.insert(nodes[id].way))?;
            let Node { way, waypoint: Waypoint { at, .. }, cost, .. } = nodes[id];
            let has_more = match way {
                Way::Goal => None,
                Way::Hop(hop) => {
                    let (part, landing) = self.hops[hop][1];
                    entered.push((part, landing, cost + at.distance(landing), Some(id)));
                    Some(())
                }
                Way::Gate(coord, gate) => {
                    let beyond = self.graph.beyond(coord, &self.graph.entries[&coord].gates[gate], self.mesh);
                    beyond.map(|parts| entered.extend(parts.map(|part| (part, at, cost, Some(id)))))
                }
            };
            if has_more.is_none() {
                let mut waypoints: Vec<Waypoint> =
                    std::iter::successors(Some(id), |&id| nodes[id].parent).map(|id| nodes[id].waypoint).collect();
                waypoints.reverse();
                return Some(waypoints);
            }
        }
    }

    /// The gates and hops out of a part, each with its best point from `here` to `goal`, and the tile that it leads to.
    fn ways_out(&self, part: Part, here: DVec2, goal: DVec2) -> impl Iterator<Item = (Way, DVec2, TileCoord)> {
        let gates = self.graph.gates_of(part).map(move |(number, gate)| {
            let [a, b] = gate.ends;
            let at =
                if (b - a).perp_dot(here - a) > 0.0 { touching(a, b, here, goal) } else { touching(b, a, here, goal) };
            (Way::Gate(part.0, number), at, part.0.neighbors()[gate.direction])
        });
        let first = self.hops.partition_point(|hop| hop[0].0 < part);
        let hops = self.hops.iter().enumerate().skip(first).take_while(move |(_, hop)| hop[0].0 == part);
        gates.chain(hops.map(|(number, [from, to])| (Way::Hop(number), from.1, to.0.0)))
    }

    /// In an endless world an agent never runs out of frontiers, so only this can show that a goal is unreachable.
    pub fn surroundings(&self, goal: Part, start: Part) -> Surroundings {
        let (mut seen, mut pending) = (FxHashSet::from_iter([goal]), VecDeque::from([goal]));
        while let Some(part) = pending.pop_front() {
            if part == start {
                return Surroundings::Open(None);
            }
            for (_, gate) in self.graph.gates_of(part) {
                match self.graph.beyond(part.0, gate, self.mesh) {
                    Some(parts) => pending.extend(parts.filter(|&next| seen.insert(next))),
                    None => return Surroundings::Open(Some(part.0.neighbors()[gate.direction])),
                }
            }
            pending.extend(
                self.hops.iter().filter(|hop| hop[1].0 == part).map(|hop| hop[0].0).filter(|&next| seen.insert(next)),
            );
        }
        Surroundings::Sealed
    }
}
