//! Finding paths: a search for a corridor of polygons, then the funnel.

mod astar;
mod corridor;
mod drape;
mod exact;
mod filter;
mod frontier;
mod funnel;
mod landmarks;
mod over_ground;
mod plan;
mod query;
mod route;
mod stops;

use std::cell::RefCell;

use glam::{DVec2, DVec3};

pub use filter::{Filter, Ground};
pub use frontier::Frontier;
pub use funnel::{FunnelMove, FunnelStep, first_bend};
pub use query::{Measure, Planner, Query};
pub use route::{Path, PathLink, Route, Status, length_of};

use crate::geometry::Point;
use crate::mesh::{NavMesh, Poly, Portal, Spot};
use crate::watch::Watch;

/// How a search got from one polygon to the next.
#[derive(Clone, Copy, Debug)]
enum Move {
    /// Through a portal, at this point of it.
    Cross(Portal, DVec2),
    /// Over the link at this position in the mesh's hops.
    Hop(usize),
}

/// A node of a search: a place where a way enters a polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SearchNode {
    pub id: usize,
    pub at: DVec3,
    /// Where the way to it comes from.
    pub from: DVec3,
    pub poly: Poly,
    pub cost: f64,
    /// The least that the rest of the way can cost.
    pub estimate: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SearchStep {
    /// A search begins, and any earlier one of this query is over.
    Begin,
    Open(SearchNode),
    Close(SearchNode),
}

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
        SCRATCH
            .with_borrow_mut(|scratch| plan::route(self, [from.into(), to.into()], query, scratch, &mut ()))
            .to_path(self)
    }

    pub(crate) fn route(&self, ends: [Point; 2], query: &Query) -> Route {
        self.watched_route(ends, query, &mut ())
    }

    /// Between two ends that are already on the mesh.
    pub(crate) fn route_between(&self, start: Spot, goal: Spot, query: &Query) -> Route {
        let ground = Ground::new(self, &query.filter);
        SCRATCH.with_borrow_mut(|scratch| {
            plan::between(&ground, [start, goal], self.point_of(goal), query, scratch, &mut ())
        })
    }

    /// A route, and the steps of the last search that it took.
    pub(crate) fn recorded_route(&self, ends: [Point; 2], query: &Query) -> (Route, Vec<SearchStep>) {
        let mut steps = Vec::new();
        let route = self.watched_route(ends, query, &mut steps);
        steps.drain(..steps.iter().rposition(|step| *step == SearchStep::Begin).unwrap_or(0));
        (route, steps)
    }

    fn watched_route(&self, ends: [Point; 2], query: &Query, watch: &mut impl Watch<SearchStep>) -> Route {
        SCRATCH.with_borrow_mut(|scratch| plan::route(self, ends, query, scratch, watch)).with_nodes(self)
    }
}
