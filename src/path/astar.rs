//! A* with a node for each portal, or for each of several points along it.

use glam::DVec2;

use super::filter::{Estimate, Ground};
use super::open_list::OpenList;
use super::{Measure, Move, SearchNode, SearchStep, stops};
use crate::mesh::{LandmarkBounds, Poly, Portal, Spot};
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
    /// Used only with [`Measure::Crossings`].
    pub landmarks: Option<LandmarkBounds<'a>>,
}

impl Task<'_> {
    /// Crossings lie on straight lines, which are only the best way over ground of one cost.
    fn weighs_areas(&self) -> bool {
        self.measure != Measure::Crossings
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
        let estimate = task.ground.estimate(task.goal.at, task.weighs_areas());
        self.begin(task, &estimate, watch);
        while let Some(id) = self.open_list.pop() {
            if !std::mem::replace(&mut self.nodes[id].is_closed, true) {
                watch.see(|| SearchStep::Close(self.describe(id, task)));
                if id == GOAL {
                    return Some(self.trace(task));
                }
                *expanded += 1;
                self.expand(id, task, &estimate, watch);
            }
        }
        None
    }

    /// Every polygon that the last search entered. After one that failed, that is all that can be reached.
    pub fn entered(&self) -> impl Iterator<Item = Poly> {
        self.nodes.iter().filter(|node| node.is_closed).map(|node| node.poly)
    }

    fn begin(&mut self, task: &Task, estimate: &Estimate, watch: &mut impl Watch<SearchStep>) {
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
        self.offer(START, START, task.start.at, [0.0, estimate.from(task.start.at)], task, watch);
    }

    #[inline]
    fn expand(&mut self, id: usize, task: &Task, estimate: &Estimate, watch: &mut impl Watch<SearchStep>) {
        let (ground, mesh, node) = (task.ground, task.ground.mesh, self.nodes[id]);
        let rate = if task.weighs_areas() { ground.cost(node.poly) } else { ground.base };
        let cost_at = |point: DVec2| node.cost + rate * node.at.distance(point);
        if node.poly == task.goal.poly {
            self.offer(GOAL, id, task.goal.at, [cost_at(task.goal.at), 0.0], task, watch);
        }
        // Turning back pays only to leave cheaper ground that the way has followed.
        let is_crossing = id != START && (node.way as usize) < mesh.edge_count();
        let behind = Some(self.nodes[node.parent as usize].poly)
            .filter(|&behind| is_crossing && !(task.measure == Measure::Samples && rate < ground.cost(behind)));

        for edge in mesh.edges(node.poly) {
            let Some(portal) = edge.portal().filter(|portal| Some(portal.to) != behind && ground.is_open(portal.to))
            else {
                continue;
            };
            if task.measure == Measure::Crossings {
                let next = self.nodes_of(edge.number, 1, portal.to);
                if self.nodes[next].is_closed {
                    continue;
                }
                let (at, rest) = match &task.landmarks {
                    Some(landmarks) => {
                        let (at, rest) = stops::by_landmarks(&portal, node.at, task.goal.at, landmarks.at_ends(&edge));
                        (at, ground.base * rest)
                    }
                    None => {
                        let at = stops::toward_goal(&portal, node.at, task.goal.at);
                        (at, estimate.from(at))
                    }
                };
                self.offer(next, id, at, [cost_at(at), rest], task, watch);
                continue;
            }
            self.choose_stops(&portal, task);
            let first = self.nodes_of(edge.number, self.stops.len(), portal.to);
            for index in 0..self.stops.len() {
                let at = self.stops[index];
                self.offer(first + index, id, at, [cost_at(at), estimate.from(at)], task, watch);
            }
        }
        for index in mesh.links.leaving(node.poly) {
            let hop = &mesh.links.hops[index];
            if let Some(toll) = ground.hop_cost(hop) {
                let landing = self.nodes_of(mesh.edge_count() + index, 1, hop.to.poly);
                let costs = [cost_at(hop.from.at) + toll, estimate.from(hop.to.at)];
                self.offer(landing, id, hop.to.at, costs, task, watch);
            }
        }
    }

    #[inline]
    fn choose_stops(&mut self, portal: &Portal, task: &Task) {
        self.stops.clear();
        match task.measure {
            Measure::Crossings | Measure::Midpoints => self.stops.push(portal.left.midpoint(portal.right)),
            Measure::Centers => self.stops.push(task.ground.mesh.center_of(portal.to)),
            Measure::Samples => {
                let changes_cost = task.ground.cost(portal.from) != task.ground.cost(portal.to);
                stops::samples(portal, changes_cost, task.spacing, [task.start.at, task.goal.at], &mut self.stops);
            }
        }
    }

    /// The first of the nodes of an edge or a hop, which are made when it is first met.
    #[inline]
    fn nodes_of(&mut self, way: usize, count: usize, poly: Poly) -> usize {
        let entry = &mut self.entries[way];
        if entry.search != self.search {
            *entry = Entry { search: self.search, first: self.nodes.len() as u32 };
            self.nodes.extend(std::iter::repeat_n(unreached(poly, way), count));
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

    fn trace(&self, task: &Task) -> Vec<Move> {
        let mesh = task.ground.mesh;
        let mut id = self.nodes[GOAL].parent as usize;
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

fn unreached(poly: Poly, way: usize) -> Node {
    let (cost, total) = (f64::INFINITY, f64::INFINITY);
    Node { at: DVec2::ZERO, cost, total, poly, parent: 0, way: way as u32, is_closed: false }
}
