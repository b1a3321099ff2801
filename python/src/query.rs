//! The options of a query.

use std::collections::BTreeMap;

use navscope::{Filter, Planner};
use pyo3::prelude::*;

/// How to look for a path, and which areas and links are dear or shut.
#[pyclass(frozen, module = "navscope")]
pub struct Query(navscope::Query);

#[pymethods]
impl Query {
    #[new]
    #[pyo3(signature = (*, costs=None, exclude=None, allow=None, exact=false, snap=None, budget=None))]
    fn new(
        costs: Option<BTreeMap<String, f64>>,
        exclude: Option<Vec<String>>,
        allow: Option<Vec<String>>,
        exact: bool,
        snap: Option<f64>,
        budget: Option<usize>,
    ) -> Self {
        let mut filter = Filter::default();
        for (name, cost) in costs.iter().flatten() {
            filter = filter.cost(name, *cost);
        }
        for name in exclude.iter().flatten() {
            filter = filter.exclude(name);
        }
        for layer in allow.iter().flatten() {
            filter = filter.allow(layer);
        }
        let mut query = navscope::Query::default().filter(filter);
        query.planner = if exact { Planner::Optimal } else { Planner::AStar };
        query.snap = snap;
        query.budget = budget;
        Self(query)
    }
}

pub fn or_default(query: Option<&Query>) -> navscope::Query {
    query.map_or_else(navscope::Query::default, |query| query.0.clone())
}
