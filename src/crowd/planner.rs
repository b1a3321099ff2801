//! What a worker does for one agent: a complete path if the known tiles hold one, and otherwise a partial one.

use std::sync::Arc;

use super::corridor::Corridor;
use super::explore::frontier::{Map, Surroundings, Waypoint};
use super::explore::tile_graph::TileGraph;
use super::order::Reason;
use super::walker::AgentId;
use crate::geometry::{Point, TileCoord, lattice};
use crate::mesh::{Hop, NavMesh, Spot, islands_leading_to, islands_reached};
use crate::path::{Filter, Ground, Query, Status, route_between};
use crate::scene::Strategy;

/// A snapshot of all that searches depend on.
#[derive(Clone)]
pub struct Planner {
    pub mesh: NavMesh,
    pub query: Query,
    /// `None` if all of the mesh is known.
    pub graph: Option<Arc<TileGraph>>,
    pub strategy: Strategy,
    /// An end is put on a smaller island only if no other is in reach.
    pub least_island: f64,
}

#[derive(Clone)]
pub struct Request {
    pub start: Spot,
    /// The agent's own, if it has one.
    pub filter: Option<Arc<Filter>>,
    pub goal: Point,
    pub snap: f64,
    /// What is left of the agent's last itinerary.
    pub itinerary: Vec<Waypoint>,
}

pub struct Plan {
    /// `None` if there is nowhere to go.
    pub corridor: Option<Corridor>,
    /// Whether the order is over at the corridor's end.
    pub is_complete: bool,
    /// It begins with the waypoint at which the corridor ends.
    pub itinerary: Vec<Waypoint>,
    /// The tile to bake to learn whether the goal is walled in.
    pub near_goal: Option<TileCoord>,
    /// Why the goal cannot be reached, with the tiles of the ground that is walled in.
    pub doom: Option<(Reason, Vec<TileCoord>)>,
}

impl Plan {
    fn ending_with(corridor: Option<Corridor>, doom: Option<(Reason, Vec<TileCoord>)>) -> Self {
        Self { corridor, is_complete: true, itinerary: Vec::new(), near_goal: None, doom }
    }
}

/// On flat ground a point's height does not count.
pub fn locate(ground: &Ground, point: Point, reach: f64, least_island: f64) -> Option<Spot> {
    let point = Point { height: point.height.filter(|_| ground.mesh.relief.is_some()), ..point };
    let (mesh, is_open) = (ground.mesh, |poly| ground.is_open(poly));
    let on_large = || mesh.snap_where(point, reach, |island| mesh.islands.areas[island] >= least_island, is_open);
    (least_island > 0.0).then(on_large).flatten().or_else(|| mesh.snap_where(point, reach, |_| true, is_open))
}

impl Planner {
    pub fn plan(&self, mut request: Request) -> Plan {
        if let Some(filter) = request.filter.take() {
            return Self { query: self.query.clone().filter(Filter::clone(&filter)), ..self.clone() }.plan(request);
        }
        self.off_shut_ground(&request).unwrap_or_else(|| self.plan_from(request))
    }

    /// The plan for an agent on whom a door has been shut. It first walks to the nearest open ground.
    fn off_shut_ground(&self, request: &Request) -> Option<Plan> {
        let mesh = &self.mesh;
        let ground = Ground::new(mesh, &self.query.filter);
        let stands = Some(request.start).filter(|start| !ground.is_open(start.poly))?;
        let is_its_island = |island| island == mesh.island_of(stands.poly);
        let start =
            mesh.locate_where(mesh.point_of(stands), f64::INFINITY, is_its_island, |it| ground.is_open(it.poly))?;
        let mut plan = self.plan_from(Request { start, ..request.clone() });
        plan.corridor.as_mut()?.follow(stands.poly, mesh).then_some(plan)
    }

    fn plan_from(&self, request: Request) -> Plan {
        let (mesh, start) = (&self.mesh, request.start);
        let ground = Ground::new(mesh, &self.query.filter);
        let is_open = |hop: &Hop| ground.hop_cost(hop).is_some();
        let goal = locate(&ground, request.goal, request.snap, self.least_island);
        let reached = islands_reached(mesh, [start.poly], is_open);
        let whole_way =
            goal.filter(|goal| reached[mesh.island_of(goal.poly)]).and_then(|goal| self.corridor(start, goal));
        if whole_way.is_some() {
            return Plan::ending_with(whole_way, None);
        }
        let point = goal
            .map_or(Point { height: request.goal.height.filter(|_| mesh.relief.is_some()), ..request.goal }, |goal| {
                mesh.point_of(goal)
            });
        let nearest = || {
            let end =
                mesh.locate_where(point, f64::INFINITY, |island| reached[island], |spot| ground.is_open(spot.poly))?;
            Corridor::of(&route_between(mesh, start, end, &self.query), mesh)
        };
        let mut doom = goal.is_none().then(|| (Reason::GoalOffMesh, Vec::new()));
        let Some(graph) = self.graph.as_deref() else {
            return Plan::ending_with(nearest(), doom.or(Some((Reason::Separated, Vec::new()))));
        };

        let (map, from) = (Map::new(graph, &ground), (graph.part_of(mesh, start.poly), start.at));
        let to = (goal.map(|goal| graph.part_of(mesh, goal.poly)), point.plan);
        let near_goal = goal.zip(to.0).and_then(|(goal, part)| match map.surroundings(part, from.0) {
            Surroundings::Open(tile) => tile,
            Surroundings::Sealed => {
                doom = Some((Reason::GoalSealed, self.tiles_of(&islands_leading_to(mesh, goal.poly, is_open))));
                None
            }
        });
        // An itinerary is kept until its end has been seen. Choosing afresh at each step could go back and forth for ever.
        let is_promising = |last: &Waypoint| {
            to.0.is_some_and(|to| last.next == to.0) && last.at == to.1 || !graph.entries.contains_key(&last.next)
        };
        let is_still_promising = doom.is_none() && request.itinerary.last().is_some_and(is_promising);
        let kept = is_still_promising.then(|| self.follow(graph, start, request.itinerary)).flatten();
        let found = kept.or_else(|| {
            let itinerary = map.itinerary(from, to)?;
            // With no hope of arriving, only a frontier about as near to the goal as any known ground is worth a look.
            let known = || nearest().map_or(0.0, |way| way.end().distance(point.plan));
            if doom.is_some() && itinerary.last()?.at.distance(point.plan) > 1.25 * known() + mesh.body.radius {
                return None;
            }
            match self.strategy {
                Strategy::Frontier => {
                    self.follow(graph, start, itinerary).or_else(|| Some((self.corridor(start, start)?, Vec::new())))
                }
                Strategy::Nearest => Some((nearest()?, Vec::new())),
            }
        });
        match found {
            Some((corridor, itinerary)) => {
                Plan { corridor: Some(corridor), is_complete: false, itinerary, near_goal, doom }
            }
            None => Plan::ending_with(nearest(), doom.or_else(|| Some((Reason::StartSealed, self.tiles_of(&reached))))),
        }
    }

    fn tiles_of(&self, islands: &[bool]) -> Vec<TileCoord> {
        let tiles = self.mesh.patches().map(|patch| patch.tile.coord);
        tiles.filter(|&coord| self.mesh.islands_in(coord).iter().any(|&island| islands[island as usize])).collect()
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
