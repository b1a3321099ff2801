//! Finding paths: a search for a corridor of polygons, then the funnel.

mod astar;
mod corridor;
mod crossing;
mod drape;
mod exact;
mod filter;
mod funnel;
mod landmarks;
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
pub use funnel::{FunnelMove, FunnelStep, first_bend, taut_length};
pub use open_list::OpenList;
pub use over_ground::way_within;
pub use query::{Measure, Planner, Query};
pub use route::{Path, PathLink, Route, Status, length_of};
pub use search::{SearchNode, SearchStep};

use crate::geometry::Point;
use crate::mesh::{NavMesh, Spot};
use crate::watch::Watch;
use search::Move;

thread_local! {
    /// Search state lives outside the mesh, and is kept from one query to the next.
    static SCRATCH: RefCell<plan::Scratch> = RefCell::default();
}

impl NavMesh {
    /// Finds a path with A* and the funnel.
    pub fn find_path(&self, from: impl Into<Point>, to: impl Into<Point>) -> Path {
        self.find_path_with(from, to, &Query::default())
    }

    /// Finds a path with a choice of planner, snap distance, costs and exclusions.
    pub fn find_path_with(&self, from: impl Into<Point>, to: impl Into<Point>, query: &Query) -> Path {
        self.route([from.into(), to.into()], query).to_path(self)
    }

    pub(crate) fn route(&self, ends: [Point; 2], query: &Query) -> Route {
        watched_route(self, ends, query, &mut ())
    }
}

/// A route between two ends that are already on the mesh.
pub fn route_between(mesh: &NavMesh, start: Spot, goal: Spot, query: &Query) -> Route {
    let ground = Ground::new(mesh, &query.filter);
    SCRATCH
        .with_borrow_mut(|scratch| plan::between(&ground, [start, goal], mesh.point_of(goal), query, scratch, &mut ()))
}

/// A route, and the steps of the last search that it took.
pub fn recorded_route(mesh: &NavMesh, ends: [Point; 2], query: &Query) -> (Route, Vec<SearchStep>) {
    let mut steps = Vec::new();
    let route = watched_route(mesh, ends, query, &mut steps).with_nodes(mesh);
    steps.drain(..steps.iter().rposition(|step| *step == SearchStep::Begin).unwrap_or(0));
    (route, steps)
}

fn watched_route(mesh: &NavMesh, ends: [Point; 2], query: &Query, watch: &mut impl Watch<SearchStep>) -> Route {
    SCRATCH.with_borrow_mut(|scratch| plan::route(mesh, ends, query, scratch, watch))
}
