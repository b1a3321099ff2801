//! One query from end to end: locate, choose a target, search, smooth.
//!
//! Where areas have costs, the shortest path is found first. It is the answer if it crosses no dear ground and could
//! gain nothing from cheap ground. Otherwise A* runs again, with several nodes along each portal that is long or
//! changes the cost. With landmarks that were measured for the query's filter, it searches only once.

use super::astar::{AStar, Task};
use super::exact::Exact;
use super::filter::Ground;
use super::{Measure, Planner, Query, Route, SearchStep, Status};
use crate::geometry::Point;
use crate::mesh::{NavMesh, Spot, islands_reached};
use crate::watch::Watch;

/// Samples along portals are about this share of the route's length apart.
const SAMPLE_SPACING: f64 = 1.0 / 32.0;

#[derive(Debug, Default)]
pub struct Scratch {
    astar: AStar,
    exact: Exact,
}

struct Planning<'a, W> {
    ground: &'a Ground<'a>,
    query: &'a Query,
    scratch: &'a mut Scratch,
    expanded: usize,
    /// How many nodes may be expanded in all.
    budget: usize,
    watch: &'a mut W,
}

pub fn route(
    mesh: &NavMesh,
    points: [Point; 2],
    query: &Query,
    budget: usize,
    scratch: &mut Scratch,
    watch: &mut impl Watch<SearchStep>,
) -> Route {
    let ground = Ground::new(mesh, &query.filter);
    let ends = points.map(|point| locate(&ground, point, query.snap.unwrap_or(mesh.body.snap)));
    let moved = [0, 1].map(|end| ends[end].map_or(0.0, |spot| spot.distance_to(points[end])));
    let [Some(start), Some(goal)] = ends else { return Route { ends, moved, ..Route::default() } };

    Route { moved, ..between(&ground, [start, goal], points[1], query, budget, scratch, watch) }
}

/// The cheapest complete route to any of the goals, with that goal's number.
pub fn to_nearest(
    mesh: &NavMesh,
    from: Point,
    goals: &[Point],
    query: &Query,
    scratch: &mut Scratch,
) -> Option<(usize, Route)> {
    let ground = Ground::new(mesh, &query.filter);
    let snap = query.snap.unwrap_or(mesh.body.snap);
    let start = locate(&ground, from, snap)?;
    let is_reached = ground.reach_from(start.poly);
    let mut candidates = Vec::new();
    for (number, &point) in goals.iter().enumerate() {
        if let Some(goal) = locate(&ground, point, snap).filter(|goal| is_reached(goal.poly)) {
            candidates.push((ground.estimate(goal.at, true).from(start.at), number, goal));
        }
    }
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut budget = query.budget.unwrap_or(usize::MAX);
    let mut best: Option<(usize, Route)> = None;
    for (least, number, goal) in candidates {
        let to_beat = best.as_ref().map_or(f64::INFINITY, |(_, route)| route.cost);
        if least >= to_beat || budget == 0 {
            break;
        }
        let route = between(&ground, [start, goal], goals[number], query, budget, scratch, &mut ());
        budget = budget.saturating_sub(route.expanded);
        if route.status == Status::Complete && route.cost < to_beat {
            best = Some((number, Route { moved: [start.distance_to(from), goal.distance_to(goals[number])], ..route }));
        }
    }
    best
}

/// If the goal cannot be reached, the route ends as near as it can to `asked`, the goal before it was snapped.
pub fn between(
    ground: &Ground,
    [start, goal]: [Spot; 2],
    asked: Point,
    query: &Query,
    budget: usize,
    scratch: &mut Scratch,
    watch: &mut impl Watch<SearchStep>,
) -> Route {
    let mut planning = Planning { ground, query, scratch, expanded: 0, budget, watch };
    let found = ground.is_open(start.poly).then(|| planning.toward(start, goal, asked)).flatten();
    let stay = || (Route { cost: 0.0, ..Route::along(ground, [start, start], Vec::new()) }, Status::Partial);
    let (route, status) = found.unwrap_or_else(stay);
    Route { status, ends: [Some(start), Some(goal)], expanded: planning.expanded, ..route }
}

/// Snaps an end to open ground if any is within reach. An end on excluded ground is still on the mesh, but cut off.
pub fn locate(ground: &Ground, point: Point, reach: f64) -> Option<Spot> {
    let open = ground.mesh.snap_where(point, reach, |_| true, |poly| ground.is_open(poly));
    open.or_else(|| ground.has_excluded_areas.then(|| ground.mesh.snap(point, reach)).flatten())
}

impl<W: Watch<SearchStep>> Planning<'_, W> {
    /// The route to the goal, or else to the reachable point nearest to `asked`.
    fn toward(&mut self, start: Spot, goal: Spot, asked: Point) -> Option<(Route, Status)> {
        let (ground, mesh) = (self.ground, self.ground.mesh);
        let mut target = goal;
        if mesh.island_of(start.poly) != mesh.island_of(goal.poly) || !ground.is_open(goal.poly) {
            let reached = islands_reached(mesh, [start.poly], |hop| ground.hop_cost(hop).is_some());
            if !reached[mesh.island_of(goal.poly)] || !ground.is_open(goal.poly) {
                target =
                    mesh.locate_where(asked, f64::INFINITY, |island| reached[island], |it| ground.is_open(it.poly))?;
            }
        }
        if let Some(route) = self.between([start, target]) {
            return Some((route, if target == goal { Status::Complete } else { Status::Partial }));
        }
        // Islands know nothing of excluded areas.
        if self.expanded < self.budget {
            let is_reached = ground.reach_from(start.poly);
            let nearest = mesh.locate_where(asked, f64::INFINITY, |_| true, |spot| is_reached(spot.poly))?;
            if let Some(route) = self.between([start, nearest]) {
                return Some((route, Status::Partial));
            }
        }
        let (end, moves) = self.scratch.astar.best_so_far(ground, target.at);
        let status = if end.poly == goal.poly { Status::Complete } else { Status::OutOfBudget };
        Some((Route::along(ground, [start, end], moves), status)).filter(|_| self.expanded >= self.budget)
    }

    /// Unless landmarks know the costs, the shortest way is found first. It is also the cheapest, unless it crosses
    /// costly ground or passes near cheap ground.
    fn between(&mut self, ends: [Spot; 2]) -> Option<Route> {
        let ground = self.ground;
        let is_default = self.query.planner == Planner::AStar && self.query.measure == Measure::Crossings;
        if is_default && let Some(bounds) = ground.priced_bounds(ends[1]) {
            let length = bounds.at_spot(ground.mesh, ends[0]).max(ends[0].at.distance(ends[1].at));
            return self.astar(ends, Measure::Samples, length * SAMPLE_SPACING, f64::INFINITY);
        }
        let shortest = self.exact(ends).or_else(|| self.astar(ends, self.query.measure, 0.0, f64::INFINITY))?;
        if ground.has_one_cost || self.query.measure != Measure::Crossings && !shortest.is_shortest_in_plan {
            return Some(shortest);
        }
        let least = shortest.cost_without_areas(ground).min(ground.estimate(ends[1].at, true).by_shortcut(ends[0].at));
        if shortest.cost <= least * (1.0 + 1e-6) {
            return Some(shortest);
        }
        // Samples overstate a way's cost a little, so the limit leaves them room.
        let cheapest = self.astar(ends, Measure::Samples, shortest.length() * SAMPLE_SPACING, shortest.cost * 1.2);
        Some(Route {
            is_exact: false,
            is_shortest_in_plan: false,
            ..cheapest.filter(|route| route.cost <= shortest.cost).unwrap_or(shortest)
        })
    }

    fn exact(&mut self, ends: [Spot; 2]) -> Option<Route> {
        if self.query.planner != Planner::Optimal {
            return None;
        }
        // Half is left for A*, which needs fewer nodes.
        let budget = self.expanded + self.budget.saturating_sub(self.expanded) / 2;
        let moves = self.scratch.exact.search(self.ground, ends, budget, &mut self.expanded, self.watch)?;
        let route = Route::along(self.ground, ends, moves);
        // Any other way is at least as long in plan, and without links has the same net rise. But one round a hill may
        // be shorter.
        let rise = if self.ground.mesh.links.hops.is_empty() { ends[1].height - ends[0].height } else { 0.0 };
        let in_plan: f64 = route.walked_legs().map(|[from, to]| from.distance(to)).sum();
        let walked: f64 = route.walked().map(|[from, to]| from.distance(to)).sum();
        Some(Route { is_exact: walked <= in_plan.hypot(rise) + 1e-3, is_shortest_in_plan: true, ..route })
    }

    fn astar(&mut self, [start, goal]: [Spot; 2], measure: Measure, spacing: f64, limit: f64) -> Option<Route> {
        let estimate = &self.ground.estimate(goal.at, measure != Measure::Crossings);
        let priced = self.ground.priced_bounds(goal).filter(|_| measure == Measure::Samples);
        let is_priced = priced.is_some();
        let suit = matches!(measure, Measure::Crossings | Measure::Samples) && !estimate.has_cheap_ground();
        let landmarks = priced.or_else(|| self.ground.landmark_bounds(goal).filter(|_| suit));
        let task = Task {
            ground: self.ground,
            start,
            goal,
            measure,
            spacing,
            limit,
            budget: self.budget,
            estimate,
            landmarks,
            is_priced,
        };
        let moves = self.scratch.astar.search(&task, &mut self.expanded, self.watch)?;
        Some(Route::along(self.ground, [start, goal], moves))
    }
}
