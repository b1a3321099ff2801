//! The options of a path query.

use super::Filter;

/// Which search finds the corridor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Planner {
    /// A* over the polygons. Fast, and on average within 2% of the shortest.
    #[default]
    AStar,
    /// The shortest path in plan, links included. Where the costs of areas bear on the route it gives way to A*.
    Optimal,
}

/// The points between which A* measures its way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Measure {
    /// Where the line to the goal crosses each portal.
    #[default]
    Crossings,
    Midpoints,
    Centers,
    /// Several points along each portal, so that the way can bend where costs change.
    Samples,
}

/// How to look for a path.
///
/// ```
/// # let mut scene = navscope::Scene::default();
/// # scene.add(navscope::Piece::floor(navscope::Shape::rectangle([0.0, 0.0], [21.0, 11.0], 0.0)));
/// use navscope::{Planner, Query};
///
/// let query = Query::default().planner(Planner::Optimal).snap(5.0);
/// let path = scene.bake()?.find_path_with([0.0, 0.0, 0.0], [13.0, 0.0, 0.0], &query);
/// assert!(path.is_exact && path.goal_moved == 3.0);
/// # Ok::<(), navscope::BakeError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// Which search to use.
    pub planner: Planner,
    /// How far an end may move to reach the mesh. `None` is twice the agent's radius, and at least 0.01.
    pub snap: Option<f64>,
    /// Costs and exclusions.
    pub filter: Filter,
    /// How many nodes a search for a path may expand. Crowds and explanations pass this over.
    pub budget: Option<usize>,
    pub(crate) measure: Measure,
}

impl Query {
    /// The same query with another planner.
    #[must_use]
    pub fn planner(self, planner: Planner) -> Self {
        Self { planner, ..self }
    }

    /// The same query with another snap distance.
    #[must_use]
    pub fn snap(self, distance: f64) -> Self {
        Self { snap: Some(distance), ..self }
    }

    /// The same query with a limit on its work, after which it ends as [`Status::OutOfBudget`](crate::Status). A node
    /// is about one polygon. A path that is found within the budget may be dearer than one found without it.
    #[must_use]
    pub fn budget(self, nodes: usize) -> Self {
        Self { budget: Some(nodes), ..self }
    }

    /// The same query with another filter.
    #[must_use]
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }
}
