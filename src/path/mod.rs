//! Finding paths: a search for a corridor of polygons, then the funnel.

mod astar;
mod corridor;
mod crossing;
mod drape;
mod exact;
mod filter;
mod filtered;
mod funnel;
mod landmarks;
mod marching;
mod open_list;
mod over_ground;
mod plan;
mod query;
mod route;
mod search;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

pub use filter::{Filter, Ground};
pub use filtered::Filtered;
pub use funnel::{FunnelMove, FunnelStep, first_bend, taut_length};
pub use open_list::OpenList;
pub use over_ground::way_within;
pub use query::{Measure, Planner, Query};
pub use route::{MeshLink, Path, PathLink, Route, Status, length_of};
pub use search::{SearchNode, SearchStep};

use crate::geometry::{IntoPoint, Point};
use crate::mesh::{Location, NavMesh, Spot};
use crate::watch::Watch;
use search::Move;

thread_local! {
    /// Search state lives outside the mesh, and is kept from one query to the next.
    static SCRATCH: RefCell<plan::Scratch> = RefCell::default();
}

impl NavMesh {
    /// Finds a path with A* and the funnel.
    pub fn find_path<A, B>(&self, from: impl IntoPoint<A>, to: impl IntoPoint<B>) -> Path {
        self.find_path_with(from, to, &Query::default())
    }

    /// Finds a path with a choice of planner, snap distance, costs, exclusions and budget.
    pub fn find_path_with<A, B>(&self, from: impl IntoPoint<A>, to: impl IntoPoint<B>, query: &Query) -> Path {
        let ends = [from.into_point(), to.into_point()];
        let budget = query.budget.unwrap_or(usize::MAX);
        SCRATCH.with_borrow_mut(|scratch| plan::route(self, ends, query, budget, scratch, &mut ())).to_path(self)
    }

    /// The cheapest complete path to any of the goals, with that goal's position among them. `None` if none is reached.
    ///
    /// Goals are searched in the order of their straight distances, until no other could be cheaper. They share the
    /// query's budget, and when that runs out the best path so far is returned.
    pub fn find_path_to_nearest<A, B>(
        &self,
        from: impl IntoPoint<A>,
        goals: impl IntoIterator<Item = impl IntoPoint<B>>,
        query: &Query,
    ) -> Option<(usize, Path)> {
        let goals: Vec<Point> = goals.into_iter().map(IntoPoint::into_point).collect();
        let from = from.into_point();
        let (number, route) =
            SCRATCH.with_borrow_mut(|scratch| plan::to_nearest(self, from, &goals, query, scratch))?;
        Some((number, route.to_path(self)))
    }

    /// Where an end of a path would lie: the nearest ground within the snap distance, and not behind a wall.
    pub fn snapped<N>(&self, point: impl IntoPoint<N>, query: &Query) -> Option<Location> {
        let ground = Ground::new(self, &query.filter);
        let spot = plan::locate(&ground, point.into_point(), query.snap.unwrap_or(self.body.snap))?;
        Some(self.location_of(spot))
    }

    /// Every link that has both ends on the mesh: the scene's own in their order, and then the generated ones.
    pub fn links(&self) -> Vec<MeshLink> {
        self.links.in_order().into_iter().map(|hop| MeshLink::of(hop, self)).collect()
    }

    pub(crate) fn route(&self, ends: [Point; 2], query: &Query) -> Route {
        watched_route(self, ends, query, &mut ())
    }
}

/// A route between two ends that are already on the mesh.
pub fn route_between(mesh: &NavMesh, start: Spot, goal: Spot, query: &Query) -> Route {
    let ground = Ground::new(mesh, &query.filter);
    let asked = mesh.point_of(goal);
    SCRATCH.with_borrow_mut(|scratch| plan::between(&ground, [start, goal], asked, query, usize::MAX, scratch, &mut ()))
}

/// A route, and the steps of the last search that it took.
pub fn recorded_route(mesh: &NavMesh, ends: [Point; 2], query: &Query) -> (Route, Vec<SearchStep>) {
    let mut steps = Vec::new();
    let route = watched_route(mesh, ends, query, &mut steps).with_nodes(mesh);
    steps.drain(..steps.iter().rposition(|step| *step == SearchStep::Begin).unwrap_or(0));
    (route, steps)
}

fn watched_route(mesh: &NavMesh, ends: [Point; 2], query: &Query, watch: &mut impl Watch<SearchStep>) -> Route {
    SCRATCH.with_borrow_mut(|scratch| plan::route(mesh, ends, query, usize::MAX, scratch, watch))
}
