//! What queries return.

use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;

use crate::agent::Agent;
use crate::convert::{rows, vector, word_for};

/// A way over a mesh.
#[pyclass(frozen, get_all, module = "navscope")]
pub struct Path {
    /// "complete", "partial", "off_mesh" or "out_of_budget".
    status: String,
    /// One row for each corner, with enough between them to follow uneven ground.
    points: Py<PyArray2<f64>>,
    length: f64,
    /// The length weighted by the costs of the ground, with each link at its own cost.
    cost: f64,
    /// The name of each link that it takes, by the number of the point at which that begins.
    links: std::collections::BTreeMap<usize, Option<String>>,
    /// Whether no path could cost less.
    is_exact: bool,
}

impl Path {
    pub fn of(py: Python, path: navscope::Path) -> Self {
        Self {
            status: word_for(path.status),
            points: rows(py, path.points).unbind(),
            length: path.length,
            cost: path.cost,
            links: path.links.into_iter().map(|link| (link.leg, link.name)).collect(),
            is_exact: path.is_exact,
        }
    }
}

#[pymethods]
impl Path {
    fn __repr__(&self) -> String {
        format!("<Path: {}, {:.3} long>", self.status, self.length)
    }
}

/// A point on the edge of a mesh.
#[pyclass(frozen, get_all, module = "navscope")]
pub struct Hit {
    position: Py<PyArray1<f64>>,
    /// Level, of length 1, and pointing into the mesh.
    normal: Py<PyArray1<f64>>,
    /// From the query's start, seen from above.
    distance: f64,
}

impl Hit {
    pub fn of(py: Python, hit: navscope::Hit) -> Self {
        Self {
            position: vector(py, hit.position).unbind(),
            normal: vector(py, hit.normal).unbind(),
            distance: hit.distance,
        }
    }
}

/// A link of a mesh.
#[pyclass(frozen, get_all, module = "navscope")]
pub struct Link {
    name: Option<String>,
    start: Py<PyArray1<f64>>,
    end: Py<PyArray1<f64>>,
    two_way: bool,
    cost: f64,
}

impl Link {
    pub fn of(py: Python, link: navscope::MeshLink) -> Self {
        let [start, end] = [link.from, link.to].map(|end| vector(py, end.position).unbind());
        Self { name: link.name, start, end, two_way: link.two_way, cost: link.cost }
    }
}

/// The link that an agent is on.
#[pyclass(frozen, get_all, module = "navscope")]
pub struct OnLink {
    name: Option<String>,
    start: Py<PyArray1<f64>>,
    end: Py<PyArray1<f64>>,
    /// From 0 to 1.
    progress: f64,
}

impl OnLink {
    pub fn of(py: Python, link: navscope::OnLink) -> Self {
        let [start, end] = [link.from, link.to].map(|end| vector(py, end).unbind());
        Self { name: link.name, start, end, progress: link.progress }
    }
}

/// Why there is no path, and what would open one.
#[pyclass(frozen, get_all, module = "navscope")]
pub struct Explanation {
    /// Such as "too_narrow", or "none" if there is a path.
    cause: String,
    message: String,
    /// Where to look.
    at: Option<Py<PyArray1<f64>>>,
    /// The width of the gap that is too narrow, or of the tightest one on the way.
    gap: Option<f64>,
    /// The changes that open the way if all are made, in words.
    fixes: Vec<String>,
    /// The scene's agent with those changes.
    fixed_agent: Py<Agent>,
    /// What a designer could do, the likeliest first.
    advice: Vec<String>,
}

impl Explanation {
    pub fn of(py: Python, found: navscope::Explanation, agent: navscope::Agent) -> PyResult<Self> {
        Ok(Self {
            cause: word_for(found.cause),
            message: found.message,
            at: found.at.map(|at| vector(py, at).unbind()),
            gap: found.gap,
            fixes: found.fixes.iter().map(ToString::to_string).collect(),
            fixed_agent: Py::new(py, Agent(found.fixes.iter().fold(agent, |agent, fix| fix.applied_to(agent))))?,
            advice: found.advice.iter().map(ToString::to_string).collect(),
        })
    }
}

#[pymethods]
impl Explanation {
    fn __repr__(&self) -> String {
        format!("<Explanation: {}>", self.message)
    }

    fn __str__(&self) -> &str {
        &self.message
    }
}
