//! What a worker does for one agent: a complete path if the known tiles hold one, and otherwise a partial one.

use std::sync::Arc;

use super::corridor::Corridor;
use super::explore::frontier::{Map, Surroundings, Waypoint};
use super::explore::tile_graph::TileGraph;
use super::order::Reason;
use super::walker::AgentId;
use crate::geometry::{Point, TileCoord, lattice};
use crate::mesh::{NavMesh, Spot, islands_reached};
use crate::path::{Ground, Query, Status, route_between};
use crate::scene::Strategy;

/// A snapshot of all that searches depend on.
pub struct Planner {
    pub mesh: NavMesh,
    pub query: Query,
    /// `None` if all of the mesh is known.
    pub graph: Option<Arc<TileGraph>>,
    pub strategy: Strategy,
    /// An end is put on a smaller island only if no other is in reach.
    pub least_island: f64,
}

pub struct Request {
    pub start: Spot,
    pub goal: Point,
    pub snap: f64,
    /// What is left of the agent's last itinerary.
    pub itinerary: Vec<Waypoint>,
}

pub enum Plan {
    Complete(Corridor),
    Partial {
        corridor: Corridor,
        /// It begins with the waypoint at which the corridor ends.
        itinerary: Vec<Waypoint>,
        /// The tile to bake to learn whether the goal is walled in.
        near_goal: Option<TileCoord>,
    },
    Unreachable(Reason),
}

/// On flat ground a point's height does not count.
pub fn locate(ground: &Ground, point: Point, reach: f64, least_island: f64) -> Option<Spot> {
    let point = Point { height: point.height.filter(|_| ground.mesh.relief.is_some()), ..point };
    let (mesh, is_open) = (ground.mesh, |poly| ground.is_open(poly));
    let on_large = || mesh.snap_where(point, reach, |island| mesh.islands.areas[island] >= least_island, is_open);
    (least_island > 0.0).then(on_large).flatten().or_else(|| mesh.snap_where(point, reach, |_| true, is_open))
}

impl Planner {
    pub fn plan(&self, request: Request) -> Plan {
        let (ground, start) = (Ground::new(&self.mesh, &self.query.filter), request.start);
        let Some(goal) = locate(&ground, request.goal, request.snap, self.least_island) else {
            return Plan::Unreachable(Reason::GoalOffMesh);
        };
        let reached = islands_reached(&self.mesh, [start.poly], |hop| ground.hop_cost(hop).is_some());
        if let Some(corridor) = reached[self.mesh.island_of(goal.poly)].then(|| self.corridor(start, goal)).flatten() {
            return Plan::Complete(corridor);
        }
        let Some(graph) = self.graph.as_deref() else { return Plan::Unreachable(Reason::Separated) };
        let map = Map::new(graph, &ground);
        let [from, to] = [start, goal].map(|end| (graph.part_of(&self.mesh, end.poly), end.at));
        let Surroundings::Open(near_goal) = map.surroundings(to.0, from.0) else {
            return Plan::Unreachable(Reason::GoalSealed);
        };

        // An itinerary is kept until its end has been seen. Choosing afresh at each step could go back and forth for ever.
        let is_promising =
            |last: &Waypoint| last.next == to.0.0 && last.at == to.1 || !graph.entries.contains_key(&last.next);
        let is_still_promising = request.itinerary.last().is_some_and(is_promising);
        let kept = is_still_promising.then(|| self.follow(graph, start, request.itinerary)).flatten();
        let found = kept.or_else(|| {
            let itinerary = map.itinerary(from, to)?;
            match self.strategy {
                Strategy::Frontier => {
                    self.follow(graph, start, itinerary).or_else(|| Some((self.corridor(start, start)?, Vec::new())))
                }
                Strategy::Nearest => {
                    let route = route_between(&self.mesh, start, goal, &self.query);
                    Some((Corridor::of(&route, &self.mesh)?, Vec::new()))
                }
            }
        });
        let Some((corridor, itinerary)) = found else { return Plan::Unreachable(Reason::StartSealed) };
        Plan::Partial { corridor, itinerary, near_goal }
    }

    /// The way to the last waypoint before a tile that is not baked, and the waypoints from there on.
    fn follow(
        &self,
        graph: &TileGraph,
        start: Spot,
        mut itinerary: Vec<Waypoint>,
    ) -> Option<(Corridor, Vec<Waypoint>)> {
        itinerary.drain(..itinerary.iter().position(|waypoint| !graph.is_baked(waypoint.next))?);
        let Waypoint { part, at, .. } = itinerary[0];
        let is_in_part = |spot: Spot| graph.part_of(&self.mesh, spot.poly) == part;
        let end = self.mesh.locate_where(Point::above(at), lattice::STEP, |_| true, is_in_part)?;
        Some((self.corridor(start, end)?, itinerary))
    }

    fn corridor(&self, start: Spot, end: Spot) -> Option<Corridor> {
        let route = route_between(&self.mesh, start, end, &self.query);
        (route.status == Status::Complete).then(|| Corridor::of(&route, &self.mesh)).flatten()
    }
}

/// A plan, with the agent and the number of the request that it is for.
pub type Reply = (AgentId, u64, Plan);
