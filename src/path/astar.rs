//! A* with a node for each portal, or for each of several points along it.

use glam::DVec2;

use super::filter::{Estimate, Ground};
use super::open_list::OpenList;
use super::{Measure, Move, SearchNode, SearchStep, crossing};
use crate::mesh::{Edge, LandmarkBounds, NavMesh, Poly, Portal, Spot, WayIn};
use crate::watch::Watch;

const START: usize = 0;
const GOAL: usize = 1;

#[derive(Clone, Copy, Debug)]
struct Node {
    at: DVec2,
    cost: f64,
    total: f64,
    /// The polygon that it enters.
    poly: Poly,
    parent: u32,
    /// The number of the edge that it crosses. Hops are numbered after the edges.
    way: u32,
    /// The estimate from here, if its place is fixed.
    rest: f32,
    is_closed: bool,
}

/// Where the nodes of one edge or hop start. It is valid only if `search` is the current one.
#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    search: u32,
    first: u32,
}

#[derive(Debug, Default)]
pub struct AStar {
    nodes: Vec<Node>,
    entries: Vec<Entry>,
    search: u32,
    open_list: OpenList,
    stops: Vec<DVec2>,
}

pub struct Task<'a> {
    pub ground: &'a Ground<'a>,
    pub start: Spot,
    pub goal: Spot,
    pub measure: Measure,
    /// The distance between samples along a portal.
    pub spacing: f64,
    /// Ways that cost more are of no interest.
    pub limit: f64,
    /// The count of expanded nodes at which it gives up.
    pub budget: usize,
    pub estimate: &'a Estimate,
    pub landmarks: Option<LandmarkBounds<'a>>,
    /// Whether the landmarks tell costs, and not lengths.
    pub is_priced: bool,
}

impl Task<'_> {
    /// Whether a portal has one node, which moves to suit the way to it. That is where a straight line crosses it,
    /// so it does not do for a long portal, nor where the cost changes unless the landmarks know of that.
    #[inline]
    fn has_crossing(&self, portal: &Portal) -> bool {
        self.measure == Measure::Crossings
            || self.measure == Measure::Samples
                && (self.is_priced || self.ground.cost(portal.from) == self.ground.cost(portal.to))
                && portal.left.distance_squared(portal.right) < self.spacing * self.spacing
    }

    /// The estimate from a point, given what the landmarks say of it.
    #[inline]
    fn rest(&self, at: DVec2, bound: Option<f64>) -> f64 {
        let plain = self.estimate.from(at);
        bound.map_or(plain, |bound| crossing::HEURISTIC_WEIGHT * plain.max(self.ground.base * bound))
    }

    /// Where the way from a point crosses a portal, and the estimate from there.
    #[inline]
    fn crossing(&self, edge: &Edge, portal: &Portal, from: DVec2, rate: f64) -> (DVec2, f64) {
        let bounds = self.landmarks.as_ref().map(|landmarks| landmarks.at_ends(edge));
        let ends = [portal.right, portal.left];
        // Priced landmarks know of cheap ground, and so may promise less than the straight line does.
        let least = if self.is_priced { self.estimate.ground_rate / self.ground.base } else { 1.0 };
        let tells = |bounds: &[f64; 2]| {
            (0..2).all(|end| bounds[end].powi(2) > least * least * ends[end].distance_squared(self.goal.at))
        };
        if let Some(bounds) = bounds.filter(tells) {
            let factor = if self.is_priced { rate } else { self.ground.base };
            let (at, rest) = crossing::downhill(ends, from, bounds.map(|bound| bound * (self.ground.base / factor)));
            return (at, crossing::HEURISTIC_WEIGHT * factor * rest);
        }
        let at = crossing::toward_goal(portal, from, self.goal.at);
        (at, self.rest(at, bounds.map(|[right, left]| right.min(left))))
    }
}

impl AStar {
    /// The moves from start to goal, if there is a way. Counts the nodes that it expands in `expanded`.
    pub fn search(
        &mut self,
        task: &Task,
        expanded: &mut usize,
        watch: &mut impl Watch<SearchStep>,
    ) -> Option<Vec<Move>> {
        self.begin(task, watch);
        while let Some(id) = self.open_list.pop() {
            if !std::mem::replace(&mut self.nodes[id].is_closed, true) {
                watch.see(|| SearchStep::Close(self.describe(id, task)));
                if id == GOAL {
                    return Some(self.trace(self.nodes[GOAL].parent as usize, task.ground.mesh));
                } else if *expanded >= task.budget {
                    return None;
                }
                *expanded += 1;
                self.expand(id, task, watch);
            }
        }
        None
    }

    /// Where the last search came nearest to `goal`, and the moves to there.
    pub fn best_so_far(&self, ground: &Ground, goal: DVec2) -> (Spot, Vec<Move>) {
        let away = |id: usize| self.nodes[id].at.distance_squared(goal);
        let closed = (0..self.nodes.len()).filter(|&id| self.nodes[id].is_closed);
        let id = closed.min_by(|&a, &b| away(a).total_cmp(&away(b))).unwrap_or(START);
        (ground.mesh.closest_in(self.nodes[id].poly, goal), self.trace(id, ground.mesh))
    }

    fn begin(&mut self, task: &Task, watch: &mut impl Watch<SearchStep>) {
        let mesh = task.ground.mesh;
        if self.search == u32::MAX {
            (self.search, self.entries) = (0, Vec::new());
        }
        self.search += 1;
        self.entries.resize(self.entries.len().max(mesh.edge_count() + mesh.links.hops.len()), Entry::default());
        self.nodes.clear();
        self.nodes.extend([task.start, task.goal].map(|end| unreached(end.poly, 0)));
        self.open_list.clear();
        watch.see(|| SearchStep::Begin);
        self.offer(START, START, task.start.at, [0.0, task.estimate.from(task.start.at)], task, watch);
    }

    #[inline]
    fn expand(&mut self, id: usize, task: &Task, watch: &mut impl Watch<SearchStep>) {
        let (ground, mesh, node) = (task.ground, task.ground.mesh, self.nodes[id]);
        let rate = if task.measure == Measure::Crossings { ground.base } else { ground.cost(node.poly) };
        let cost_at = |point: DVec2| node.cost + rate * node.at.distance(point);
        if node.poly == task.goal.poly {
            self.offer(GOAL, id, task.goal.at, [cost_at(task.goal.at), 0.0], task, watch);
        }
        // Turning back pays only to leave cheaper ground that the way has followed.
        let is_crossing = id != START && (node.way as usize) < mesh.edge_count();
        let behind = Some(self.nodes[node.parent as usize].poly)
            .filter(|&behind| is_crossing && !(task.measure == Measure::Samples && rate < ground.cost(behind)));
        // A pocket may hold cheaper ground than this.
        let way_in = task.landmarks.as_ref().map(|landmarks| &landmarks.way_in).filter(|_| rate <= ground.base);
        let is_useful = |portal: &Portal| {
            let is_in_vain = |way: &WayIn| {
                way.is_left_by(portal) && (task.measure == Measure::Crossings || ground.cost(portal.to) >= rate)
            };
            Some(portal.to) != behind && ground.is_open(portal.to) && !way_in.is_some_and(is_in_vain)
        };

        for edge in mesh.edges(node.poly) {
            let Some(portal) = edge.portal().filter(is_useful) else { continue };
            if task.has_crossing(&portal) {
                let next = self.node_of(edge.number, portal.to);
                if !self.nodes[next].is_closed {
                    let (at, rest) = task.crossing(&edge, &portal, node.at, rate);
                    self.offer(next, id, at, [cost_at(at), rest], task, watch);
                }
                continue;
            }
            let mut next = self.fixed_nodes_of(&edge, &portal, task);
            while let Some(&Node { at, cost, rest, .. }) =
                self.nodes.get(next).filter(|it| it.way == edge.number as u32)
            {
                // Most stops have a better way already, and that shows without a square root.
                if (cost - node.cost).max(0.0).powi(2) > rate * rate * node.at.distance_squared(at) {
                    self.offer(next, id, at, [cost_at(at), rest.into()], task, watch);
                }
                next += 1;
            }
        }
        let reach = task.estimate.reach_for_links(self.nodes[GOAL].total - node.cost);
        for index in mesh.hops_leaving(node.poly, node.at.x, reach) {
            let hop = &mesh.links.hops[index];
            if let Some(toll) = ground.hop_cost(hop) {
                let landing = self.node_of(mesh.edge_count() + index, hop.to.poly);
                let cost = cost_at(hop.from.at) + toll;
                if cost < self.nodes[landing].cost {
                    let rest = task.rest(hop.to.at, task.landmarks.as_ref().map(|it| it.at_spot(mesh, hop.to)));
                    self.offer(landing, id, hop.to.at, [cost, rest], task, watch);
                }
            }
        }
    }

    /// The first of a portal's nodes, which are placed when it is first met.
    fn fixed_nodes_of(&mut self, edge: &Edge, portal: &Portal, task: &Task) -> usize {
        if self.entries[edge.number].search != self.search {
            self.entries[edge.number] = Entry { search: self.search, first: self.nodes.len() as u32 };
            self.stops.clear();
            match task.measure {
                Measure::Crossings | Measure::Midpoints => self.stops.push(portal.left.midpoint(portal.right)),
                Measure::Centers => self.stops.push(task.ground.mesh.center_of(portal.to)),
                Measure::Samples => {
                    let changes_cost = task.ground.cost(portal.from) != task.ground.cost(portal.to);
                    crossing::samples(
                        portal,
                        changes_cost,
                        task.spacing,
                        [task.start.at, task.goal.at],
                        &mut self.stops,
                    );
                }
            }
            let bounds = task.landmarks.as_ref().map(|landmarks| landmarks.at_ends(edge));
            self.nodes.extend(self.stops.iter().map(|&at| {
                let share = || at.distance(edge.start) / edge.end.distance(edge.start);
                let rest = task.rest(at, bounds.map(|[start, end]| start + (end - start) * share()));
                Node { at, rest: rest as f32, ..unreached(portal.to, edge.number) }
            }));
        }
        self.entries[edge.number].first as usize
    }

    /// The one node of an edge or a hop, which is made when it is first met.
    #[inline]
    fn node_of(&mut self, way: usize, poly: Poly) -> usize {
        let entry = &mut self.entries[way];
        if entry.search != self.search {
            *entry = Entry { search: self.search, first: self.nodes.len() as u32 };
            self.nodes.push(unreached(poly, way));
        }
        entry.first as usize
    }

    /// A node's place may depend on its parent, so rival ways to it are compared by their totals.
    #[inline]
    fn offer(
        &mut self,
        id: usize,
        parent: usize,
        at: DVec2,
        [cost, rest]: [f64; 2],
        task: &Task,
        watch: &mut impl Watch<SearchStep>,
    ) {
        let (node, total) = (&mut self.nodes[id], cost + rest);
        if total < node.total && !node.is_closed && total <= task.limit {
            *node = Node { at, cost, total, parent: parent as u32, ..*node };
            self.open_list.push(total, id);
            watch.see(|| SearchStep::Open(self.describe(id, task)));
        }
    }

    fn describe(&self, id: usize, task: &Task) -> SearchNode {
        let Node { at, cost, total, poly, parent, .. } = self.nodes[id];
        let [at, from] = [(poly, at), (self.nodes[parent as usize].poly, self.nodes[parent as usize].at)]
            .map(|(poly, at)| task.ground.mesh.spot(poly, at).position());
        SearchNode { id, at, from, poly, cost, estimate: total - cost }
    }

    fn trace(&self, mut id: usize, mesh: &NavMesh) -> Vec<Move> {
        let earlier = std::iter::successors(Some(id), |&id| Some(self.nodes[id].parent as usize));
        let mut moves = Vec::with_capacity(earlier.take_while(|&id| id != START).count());
        while id != START {
            let node = self.nodes[id];
            id = node.parent as usize;
            let crossed = mesh.edge(self.nodes[id].poly, node.way as usize).and_then(|edge| edge.portal());
            let hop = || Move::Hop(node.way as usize - mesh.edge_count());
            moves.push(crossed.map_or_else(hop, |portal| Move::Cross(portal, node.at)));
        }
        moves.reverse();
        moves
    }
}

#[inline]
fn unreached(poly: Poly, way: usize) -> Node {
    let (cost, total) = (f64::INFINITY, f64::INFINITY);
    Node { at: DVec2::ZERO, cost, total, poly, parent: 0, way: way as u32, rest: 0.0, is_closed: false }
}
