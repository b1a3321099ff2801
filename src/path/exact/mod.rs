//! The exact shortest path over ground of one cost, by interval search: Cui, Harabor and Grastien, "Compromise-free
//! Pathfinding on a Navigation Mesh" (2017).
//!
//! A node is a stretch of a portal that can be seen from a root, which is the start or the last corner turned. Its
//! cone is kept as two rays through mesh vertices, so no rounded intersection ever decides what is visible. A ray that
//! grazes a corner counts as turning there, so cones of no width are never needed. Where a link lands is a new root.

mod flood;

use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::filter::{Estimate, Ground};
use super::open_list::OpenList;
use super::{Move, SearchNode, SearchStep};
use crate::geometry::space::raised;
use crate::geometry::{NEAR, Side, crossing, distance_to_segment, side, touching};
use crate::mesh::{Edge, LandmarkBounds, Pockets, Poly, Portal, Spot, flood};
use crate::watch::Watch;

/// In the open list, landings are numbered from here.
const LANDINGS: usize = 1 << 31;

#[derive(Clone, Copy, Debug)]
struct Root {
    at: DVec2,
    /// The length of the way to it.
    length: f64,
    /// The bits of its height, which tell it from a corner of another storey.
    storey: u32,
    /// Whether it is the start or a landing, which may be in open ground.
    is_source: bool,
}

/// An entry of the open list, or the parent of a node, as its position in `nodes` or `landings`.
#[derive(Clone, Copy, Debug)]
enum Id {
    Node(u32),
    Landing(u32),
}

/// A way that ends at the goal, or at the far end of a link.
#[derive(Clone, Copy, Debug)]
struct Landing {
    /// Its position in the mesh's hops. `None` for the goal.
    hop: Option<usize>,
    length: f64,
    parent: Option<Id>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    root: Root,
    /// Points on the right and the left ray. `None` if the root is on the portal, and so sees all that is behind it.
    cone: Option<[DVec2; 2]>,
    portal: Portal,
    parent: Option<Id>,
}

#[derive(Debug, Default)]
pub struct Exact {
    nodes: Vec<Node>,
    landings: Vec<Landing>,
    /// The shortest way found over each hop.
    hops: Vec<f64>,
    open_list: OpenList,
    /// The shortest way found to each corner; negative for a vertex in open ground, where no path turns.
    corners: FxHashMap<[u64; 3], f64>,
    edges: Vec<Edge>,
    /// The numbers of the edges of the newest nodes, which are not yet in the open list.
    fresh: Vec<usize>,
}

struct Search<'a, W> {
    state: &'a mut Exact,
    ground: &'a Ground<'a>,
    /// `None` for a flood.
    goal: Option<DVec2>,
    /// The shortest way to the goal that has been queued.
    best: f64,
    estimate: Option<Estimate>,
    /// A flood keeps out of those that are shut off.
    pockets: Option<&'a Pockets>,
    landmarks: Option<LandmarkBounds<'a>>,
    goal_polys: Vec<Poly>,
    /// The polygons that touch a source and have been queued, each with that source.
    source_polys: FxHashSet<(Poly, [u64; 3])>,
    watch: &'a mut W,
}

impl Exact {
    /// The moves from start to goal, if there is a way. Counts the nodes that it expands in `expanded`, and gives up at
    /// `budget`.
    pub fn search(
        &mut self,
        ground: &Ground,
        [start, goal]: [Spot; 2],
        budget: usize,
        expanded: &mut usize,
        watch: &mut impl Watch<SearchStep>,
    ) -> Option<Vec<Move>> {
        watch.see(|| SearchStep::Begin);
        let touches_goal = |edge: &Edge| {
            edge.neighbor.is_some_and(|next| ground.is_open(next)) && is_on(edge.start, edge.end, goal.at)
        };
        let goal_polys = flood(ground.mesh, goal.poly, touches_goal);
        *expanded += 1;
        let mut search = self.begin(ground, Some(goal), goal_polys, watch);
        search.set_out(start, 0.0, None);
        while let Some(id) = search.next().filter(|_| *expanded < budget) {
            *expanded += 1;
            match id {
                Id::Node(number) => {
                    let node = search.state.nodes[number as usize];
                    search.watch.see(|| SearchStep::Close(describe(number as usize, &node, goal.at, ground)));
                    if search.leave_polygon(node.portal.to, node.root, Some(id), |target| length_to(&node, target)) {
                        search.expand(id, &node);
                    }
                }
                Id::Landing(number) => match search.state.landings[number as usize] {
                    Landing { hop: Some(hop), length, .. } => {
                        search.set_out(ground.mesh.links.hops[hop].to, length, Some(id))
                    }
                    Landing { hop: None, .. } => {
                        *expanded -= 1;
                        return Some(self.trace(id, goal.at, ground));
                    }
                },
            }
        }
        None
    }

    fn begin<'a, W: Watch<SearchStep>>(
        &'a mut self,
        ground: &'a Ground<'a>,
        goal: Option<Spot>,
        goal_polys: Vec<Poly>,
        watch: &'a mut W,
    ) -> Search<'a, W> {
        self.nodes.clear();
        self.landings.clear();
        self.hops.clear();
        self.hops.resize(ground.mesh.links.hops.len(), f64::INFINITY);
        self.open_list.clear();
        self.corners.clear();
        self.fresh.clear();
        let (goal, landmarks) = (goal.map(|goal| goal.at), goal.and_then(|goal| ground.landmark_bounds(goal)));
        let (estimate, source_polys) = (goal.map(|goal| ground.estimate(goal, false)), FxHashSet::default());
        let (best, pockets) = (f64::INFINITY, None);
        Search { state: self, ground, goal, best, estimate, pockets, landmarks, goal_polys, source_polys, watch }
    }

    fn trace(&self, last: Id, mut target: DVec2, ground: &Ground) -> Vec<Move> {
        let (mut moves, mut next) = (Vec::new(), Some(last));
        while let Some(id) = next {
            next = match id {
                Id::Node(number) => {
                    let node = &self.nodes[number as usize];
                    moves.push(Move::Cross(node.portal, best_crossing(node, span_of(node), target)));
                    node.parent
                }
                Id::Landing(number) => {
                    let Landing { hop, parent, .. } = self.landings[number as usize];
                    moves.extend(hop.map(Move::Hop));
                    target = hop.map_or(target, |hop| ground.mesh.links.hops[hop].from.at);
                    parent
                }
            };
        }
        moves.reverse();
        moves
    }
}

impl<W: Watch<SearchStep>> Search<'_, W> {
    /// Pops the next entry, skipping any whose root or link has since been reached by a shorter way.
    ///
    /// A node with no sibling is followed at once, with no estimate. Most are such, and that costs less than queuing.
    fn next(&mut self) -> Option<Id> {
        let first = self.state.nodes.len() - self.state.fresh.len();
        if self.state.fresh.len() == 1 && self.goal.is_some() {
            self.state.fresh.clear();
            return Some(Id::Node(first as u32));
        }
        for index in 0..self.state.fresh.len() {
            self.queue(first + index, self.state.fresh[index]);
        }
        self.state.fresh.clear();
        let Exact { open_list, nodes, landings, hops, corners, .. } = &mut *self.state;
        let is_current = |id: &Id| match *id {
            Id::Node(number) => {
                let root = &nodes[number as usize].root;
                root.is_source
                    || corners.get(&key(root.at, root.storey)).is_none_or(|best| !(0.0..root.length).contains(best))
            }
            Id::Landing(number) => {
                let Landing { hop, length, .. } = landings[number as usize];
                hop.is_none_or(|hop| hops[hop] == length)
            }
        };
        // A landing wins a tie with any node.
        let unpack = |packed: usize| {
            if packed < LANDINGS { Id::Node(packed as u32) } else { Id::Landing((packed - LANDINGS) as u32) }
        };
        std::iter::from_fn(|| open_list.pop()).map(unpack).find(is_current)
    }

    /// Queues all that can be seen from the start, or from where a link lands.
    fn set_out(&mut self, spot: Spot, length: f64, parent: Option<Id>) {
        let root = Root { at: spot.at, length, storey: (spot.height as f32).to_bits(), is_source: true };
        self.source_polys.insert((spot.poly, key(root.at, root.storey)));
        if self.leave_polygon(spot.poly, root, parent, |target| length + spot.at.distance(target)) {
            self.ground.mesh.edges(spot.poly).for_each(|edge| self.push_whole(root, &edge, parent));
        }
    }

    /// Queues the goal and the links that are in a polygon. Returns whether a way that walks on could still be shorter.
    fn leave_polygon(&mut self, poly: Poly, root: Root, parent: Option<Id>, length_to: impl Fn(DVec2) -> f64) -> bool {
        let (ground, mesh) = (self.ground, self.ground.mesh);
        let arrival = self.goal.filter(|_| self.goal_polys.contains(&poly)).map(&length_to);
        if let Some(length) = arrival {
            self.best = self.best.min(length);
            self.land(Landing { hop: None, length, parent }, 0.0);
        }
        let budget = (self.best - root.length) * ground.base;
        let reach = self.estimate.as_ref().map_or(f64::INFINITY, |estimate| estimate.reach_for_links(budget));
        for index in mesh.hops_leaving(poly, root.at.x, reach) {
            let hop = &mesh.links.hops[index];
            let length = ground.hop_cost(hop).map_or(f64::INFINITY, |toll| length_to(hop.from.at) + toll / ground.base);
            if length < self.state.hops[index] - NEAR {
                self.state.hops[index] = length;
                let rest = self.estimate.as_ref().map_or(0.0, |estimate| estimate.from(hop.to.at) / ground.base);
                let bound = self.landmarks.as_ref().map_or(0.0, |landmarks| landmarks.at_spot(mesh, hop.to));
                self.land(Landing { hop: Some(index), length, parent }, rest.max(bound));
            }
        }
        arrival.is_none() || self.shortcuts().is_some()
    }

    fn land(&mut self, landing: Landing, rest: f64) {
        self.state.open_list.push(landing.length + rest, LANDINGS + self.state.landings.len());
        self.state.landings.push(landing);
    }

    /// The estimate, if some link costs less than walking as far would.
    fn shortcuts(&self) -> Option<&Estimate> {
        self.estimate.as_ref().filter(|estimate| estimate.has_shortcuts())
    }

    /// Whether no shortest way goes through a portal.
    fn leads_nowhere(&self, portal: &Portal) -> bool {
        let mesh = self.ground.mesh;
        let is_dead_end = match (&self.landmarks, self.pockets) {
            (Some(landmarks), _) => landmarks.way_in.is_left_by(portal),
            (_, Some(pockets)) => pockets.is_shut_off(mesh, portal.to),
            _ => mesh.is_dead_end(portal.to) && mesh.hops_leaving(portal.to, 0.0, f64::INFINITY).is_empty(),
        };
        is_dead_end && !self.goal_polys.contains(&portal.to)
    }

    fn expand(&mut self, id: Id, node: &Node) {
        // The polygon's other edges, from the portal's right end round to its left.
        let mut edges = std::mem::take(&mut self.state.edges);
        edges.clear();
        let (mesh, ring) = (self.ground.mesh, self.ground.mesh.ring(node.portal.to));
        let first = ring.iter().position(|corner| corner.at == node.portal.right).unwrap_or(0);
        edges.extend(mesh.edges_of(node.portal.to, first..ring.len()));
        edges.extend(mesh.edges_of(node.portal.to, 0..first));
        edges.pop();
        match node.cone {
            None => edges.iter().for_each(|edge| self.push_whole(node.root, edge, Some(id))),
            Some(cone) => self.project(id, node, cone, &edges),
        }
        self.state.edges = edges;
    }

    fn project(&mut self, id: Id, node: &Node, [right, left]: [DVec2; 2], edges: &[Edge]) {
        let (root, portal, parent) = (node.root, node.portal, Some(id));
        let from_right = |point: DVec2| side(root.at, right, point);
        let from_left = |point: DVec2| side(root.at, left, point);
        let (Some(first), Some(last)) = (edges.first(), edges.last()) else { return };
        let right_root = (right == portal.right && from_right(first.end) != Side::Left)
            .then(|| self.turn(root, right, portal.to))
            .flatten();
        let left_root = (left == portal.left && from_left(last.start) != Side::Right)
            .then(|| self.turn(root, left, portal.to))
            .flatten();

        // Even with no corner to turn at here, an edge along a ray may begin at one farther on.
        for edge in edges.iter().filter(|edge| edge.neighbor.is_some()) {
            if from_right(edge.end) != Side::Left {
                let along_ray =
                    (from_right(edge.start) == Side::On && from_right(edge.end) == Side::On).then_some(root);
                right_root.or(along_ray).into_iter().for_each(|from| self.push_whole(from, edge, parent));
            } else if from_left(edge.start) != Side::Right {
                let along_ray = (from_left(edge.start) == Side::On && from_left(edge.end) == Side::On).then_some(root);
                left_root.or(along_ray).into_iter().for_each(|from| self.push_whole(from, edge, parent));
            } else {
                let (cut_right, cut_left) = (from_right(edge.start) == Side::Right, from_left(edge.end) == Side::Left);
                let cone = [if cut_right { right } else { edge.start }, if cut_left { left } else { edge.end }];
                self.push(root, Some(cone), edge, parent);
                if let Some(turned) = right_root.filter(|_| cut_right) {
                    self.push(turned, Some([edge.start, right + (right - root.at)]), edge, parent);
                }
                if let Some(turned) = left_root.filter(|_| cut_left) {
                    self.push(turned, Some([left + (left - root.at), edge.end]), edge, parent);
                }
            }
        }
    }

    /// The root for paths that turn at a vertex of `poly`, unless none should. A way that only ties with an earlier
    /// one is dropped: whatever the earlier one does not turn toward, it reaches sooner by cutting the corner.
    fn turn(&mut self, root: Root, vertex: DVec2, poly: Poly) -> Option<Root> {
        let length = root.length + root.at.distance(vertex);
        let unreached = || if touches_wall(self.ground, poly, vertex) { f64::INFINITY } else { -1.0 };
        let corner =
            self.ground.mesh.relief.and_then(|_| self.ground.mesh.ring(poly).iter().find(|corner| corner.at == vertex));
        let storey = corner.map_or(0, |corner| corner.height.to_bits());
        let best = self.state.corners.entry(key(vertex, storey)).or_insert_with(unreached);
        (length < *best - NEAR).then(|| {
            *best = length;
            Root { at: vertex, length, storey, is_source: false }
        })
    }

    /// Queues an edge of a polygon that `root` is in.
    fn push_whole(&mut self, root: Root, edge: &Edge, parent: Option<Id>) {
        let behind = if let Some(Id::Node(parent)) = parent {
            Some(self.state.nodes[parent as usize].portal.from)
        } else {
            None
        };
        let Some(next) = edge.neighbor.filter(|&next| Some(next) != behind && self.ground.is_open(next)) else {
            return;
        };
        if side(edge.start, edge.end, root.at) == Side::Left {
            self.push(root, Some([edge.start, edge.end]), edge, parent);
        } else if !is_on(edge.start, edge.end, root.at) {
            // Seen end on: the way through it turns at its nearer end.
            let is_start_nearer = root.at.distance_squared(edge.start) < root.at.distance_squared(edge.end);
            let nearer = if is_start_nearer { edge.start } else { edge.end };
            if let Some(turned) = self.turn(root, nearer, edge.owner) {
                self.push(turned, None, edge, parent);
            }
        } else if !root.is_source || self.source_polys.insert((next, key(root.at, root.storey))) {
            // A source may be a vertex in open ground, where no wall ends the way round.
            self.push(root, None, edge, parent);
        }
    }

    fn push(&mut self, root: Root, cone: Option<[DVec2; 2]>, edge: &Edge, parent: Option<Id>) {
        let Some(portal) = edge.portal().filter(|portal| self.ground.is_open(portal.to)) else { return };
        if self.leads_nowhere(&portal)
            || cone.is_some_and(|[right, left]| (right - root.at).perp_dot(left - root.at) <= 0.0)
        {
            return;
        }
        let id = self.state.nodes.len();
        let node = Node { root, cone, portal, parent };
        self.state.nodes.push(node);
        self.state.fresh.push(edge.number);
        self.watch.see(|| SearchStep::Open(describe(id, &node, self.goal.unwrap_or(root.at), self.ground)));
    }

    fn queue(&mut self, id: usize, number: usize) {
        let node @ &Node { root, portal, .. } = &self.state.nodes[id];
        let edge =
            &Edge { owner: portal.from, start: portal.right, end: portal.left, neighbor: Some(portal.to), number };
        let span = span_of(node);
        let mut rest = match self.goal {
            Some(goal) => {
                let through = best_crossing(node, span, goal);
                root.at.distance(through) + through.distance(goal)
            }
            None => distance_to_segment(span[0], span[1], root.at),
        };
        if let Some(estimate) = self.shortcuts() {
            let by_shortcut = estimate.by_shortcut(root.at) / self.ground.base;
            rest = rest.min(by_shortcut.max(distance_to_segment(span[0], span[1], root.at)));
        }
        if let Some(landmarks) = &self.landmarks {
            rest = rest.max(least_by_landmarks(root.at, span, edge, landmarks.at_ends(edge)));
        }
        self.state.open_list.push(root.length + rest, id);
    }
}

/// The right and the left end of the stretch of a node's portal that its root sees.
#[inline]
fn span_of(&Node { root, cone, portal: Portal { left: end, right: start, .. }, .. }: &Node) -> [DVec2; 2] {
    let reached =
        |toward: DVec2, own_end: DVec2| if toward == own_end { own_end } else { crossing(start, end, root.at, toward) };
    cone.map_or([root.at; 2], |[right, left]| [reached(right, start), reached(left, end)])
}

/// The length of the way through a node to a point of the polygon that it enters.
fn length_to(node: &Node, target: DVec2) -> f64 {
    let through = best_crossing(node, span_of(node), target);
    node.root.length + node.root.at.distance(through) + through.distance(target)
}

/// The point of a node's span on the shortest way from its root to the goal, if nothing else is in the way.
#[inline]
fn best_crossing(node: &Node, [right, left]: [DVec2; 2], goal: DVec2) -> DVec2 {
    let (root, Portal { left: end, right: start, .. }) = (node.root.at, node.portal);
    let (free, along) = (touching(start, end, root, goal), |point: DVec2| (point - start).dot(end - start));
    if along(free) < along(right) {
        right
    } else if along(free) > along(left) {
        left
    } else {
        free
    }
}

/// A lower bound on the way from `root` over a span to the goal. The bound at each end of the edge falls by at most the
/// distance from that end, so it is least where the two meet.
#[inline]
fn least_by_landmarks(root: DVec2, span: [DVec2; 2], edge: &Edge, [from_start, from_end]: [f64; 2]) -> f64 {
    let (heading, length) = (edge.end - edge.start).normalize_and_length();
    let [first, last] = span.map(|end| heading.dot(end - edge.start));
    let along = ((from_start - from_end + length) / 2.0).max(first).min(last);
    root.distance(edge.start + heading * along) + (from_start - along).max(from_end - length + along)
}

/// Whether going round a vertex, from a polygon that has it, meets a wall.
fn touches_wall(ground: &Ground, first: Poly, vertex: DVec2) -> bool {
    let mut poly = first;
    for _ in 0..ground.mesh.polygon_count() {
        match ground.mesh.edges(poly).find(|edge| edge.start == vertex).and_then(|edge| edge.neighbor) {
            Some(next) if next == first => return false,
            Some(next) if ground.is_open(next) => poly = next,
            _ => break,
        }
    }
    true
}

fn is_on(start: DVec2, end: DVec2, point: DVec2) -> bool {
    distance_to_segment(start, end, point) <= 4.0 * NEAR
}

#[inline]
fn key(vertex: DVec2, storey: u32) -> [u64; 3] {
    [(vertex.x + 0.0).to_bits(), (vertex.y + 0.0).to_bits(), storey.into()]
}

fn describe(id: usize, node: &Node, goal: DVec2, ground: &Ground) -> SearchNode {
    let at = best_crossing(node, span_of(node), goal);
    let cost = node.root.length + node.root.at.distance(at);
    let (poly, from) = (node.portal.to, raised(node.root.at, f32::from_bits(node.root.storey).into()));
    SearchNode { id, at: ground.mesh.spot(poly, at).position(), from, poly, cost, estimate: at.distance(goal) }
}
