//! Agents that walk together.

use std::sync::{Mutex, MutexGuard, PoisonError};

use navscope::AgentState;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;

use crate::agent::Agent;
use crate::convert::{Numbers, Rows, Vector, point, rows, vector, word_for};
use crate::errors::of_bake;
use crate::mesh::NavMesh;
use crate::query::{Query, or_default};
use crate::results::OnLink;
use crate::scene::Scene;
use crate::threads;

/// Names an agent of one crowd.
#[pyclass(frozen, eq, hash, module = "navscope")]
#[derive(PartialEq, Hash)]
pub struct AgentId(navscope::AgentId);

#[pymethods]
impl AgentId {
    fn __repr__(&self) -> String {
        format!("{:?}", self.0)
    }
}

/// Names one size of agent in a crowd.
#[pyclass(frozen, module = "navscope")]
pub struct ProfileId(navscope::ProfileId);

/// Agents that follow paths and avoid each other.
#[pyclass(frozen, module = "navscope")]
pub struct Crowd(Mutex<navscope::Crowd>);

impl Crowd {
    fn lock(&self, py: Python) -> MutexGuard<'_, navscope::Crowd> {
        self.0.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner)
    }

    /// For what may bake or search.
    fn run<T: Send>(&self, py: Python, work: impl FnOnce(&mut navscope::Crowd) -> T + Send) -> T {
        let crowd = &mut *self.lock(py);
        threads::run(py, || work(crowd))
    }
}

#[pymethods]
impl Crowd {
    #[new]
    #[pyo3(signature = (mesh, agent, *, seed=0))]
    fn new(mesh: &NavMesh, agent: &Agent, seed: u64) -> PyResult<Self> {
        Ok(Self(Mutex::new(navscope::Crowd::on(&mesh.0, agent.0).map_err(of_bake)?.seeded(seed))))
    }

    /// A crowd that starts with no mesh, and bakes the scene as its agents walk.
    #[staticmethod]
    #[pyo3(signature = (scene, *, seed=0))]
    fn exploring(py: Python, scene: &Scene, seed: u64) -> PyResult<Self> {
        let crowd = threads::run(py, || navscope::Crowd::exploring(&scene.0)).map_err(of_bake)?;
        Ok(Self(Mutex::new(crowd.seeded(seed))))
    }

    /// Adds another size of agent, with the mesh that was baked for it.
    fn add_profile(&self, py: Python, mesh: &NavMesh, agent: &Agent) -> PyResult<ProfileId> {
        self.run(py, |crowd| crowd.add_profile(&mesh.0, agent.0)).map(ProfileId).map_err(of_bake)
    }

    #[pyo3(signature = (at, profile=None))]
    fn add(&self, at: Numbers, profile: Option<&ProfileId>) -> PyResult<AgentId> {
        let profile = profile.map(|profile| profile.0).unwrap_or_default();
        Ok(AgentId(self.lock(at.py()).add_as(profile, point("at", &at)?)))
    }

    /// Adds somebody whom the agents avoid, and whom only `place` moves.
    fn add_player(&self, at: Numbers, radius: f64) -> PyResult<AgentId> {
        Ok(AgentId(self.lock(at.py()).add_player(point("at", &at)?, radius)))
    }

    fn remove(&self, py: Python, agent: &AgentId) {
        self.lock(py).remove(agent.0);
    }

    /// Gives an agent an order, in place of any that it has.
    fn send(&self, agent: &AgentId, goal: Numbers) -> PyResult<()> {
        self.lock(goal.py()).send(agent.0, point("goal", &goal)?);
        Ok(())
    }

    /// Has an agent walk with a velocity, until it is sent, stopped or steered again.
    fn steer(&self, agent: &AgentId, velocity: Numbers) -> PyResult<()> {
        self.lock(velocity.py()).steer(agent.0, point("velocity", &velocity)?);
        Ok(())
    }

    /// Puts an agent somewhere. It keeps its order.
    fn place(&self, agent: &AgentId, at: Numbers) -> PyResult<()> {
        self.lock(at.py()).place(agent.0, point("at", &at)?);
        Ok(())
    }

    fn stop(&self, py: Python, agent: &AgentId) {
        self.lock(py).stop(agent.0);
    }

    fn set_speed(&self, py: Python, agent: &AgentId, speed: f64) {
        self.lock(py).set_speed(agent.0, speed);
    }

    /// Of two agents that meet, the one of higher priority goes first. All begin at 0.
    fn set_priority(&self, py: Python, agent: &AgentId, priority: i32) {
        self.lock(py).set_priority(agent.0, priority);
    }

    /// Gives an agent the costs and exclusions of a query, or with None the crowd's again.
    fn set_filter(&self, py: Python, agent: &AgentId, query: Option<&Query>) {
        self.lock(py).set_filter(agent.0, query.map(|query| or_default(Some(query)).filter));
    }

    /// Sets the query of every search. Every agent plans again.
    fn set_query(&self, py: Python, query: &Query) {
        self.run(py, |crowd| crowd.set_query(&or_default(Some(query))));
    }

    /// Puts the agents of a profile on another mesh, as after an edit.
    #[pyo3(signature = (mesh, profile=None))]
    fn set_mesh(&self, py: Python, mesh: &NavMesh, profile: Option<&ProfileId>) {
        self.lock(py).set_mesh_of(profile.map(|profile| profile.0).unwrap_or_default(), &mesh.0);
    }

    /// Moves time on, by up to an hour.
    fn advance(&self, py: Python, seconds: f64) {
        self.run(py, |crowd| crowd.advance(seconds));
    }

    /// Whether any agent has an order.
    #[getter]
    fn is_busy(&self, py: Python) -> bool {
        self.lock(py).is_busy()
    }

    /// The ground that the agents of its first profile now walk on.
    #[getter]
    fn mesh(&self, py: Python) -> NavMesh {
        NavMesh(self.lock(py).mesh().clone())
    }

    /// Every agent, in the order in which they were added.
    fn agents(&self, py: Python) -> Vec<AgentId> {
        self.lock(py).agents().map(AgentId).collect()
    }

    /// One row for each of `agents()`.
    fn positions<'py>(&self, py: Python<'py>) -> Rows<'py> {
        let crowd = self.lock(py);
        rows(py, crowd.agents().filter_map(|agent| crowd.position(agent)).collect())
    }

    /// One row for each of `agents()`, in units a second.
    fn velocities<'py>(&self, py: Python<'py>) -> Rows<'py> {
        let crowd = self.lock(py);
        rows(py, crowd.agents().filter_map(|agent| crowd.velocity(agent)).collect())
    }

    fn position<'py>(&self, py: Python<'py>, agent: &AgentId) -> Option<Vector<'py>> {
        self.lock(py).position(agent.0).map(|position| vector(py, position))
    }

    /// "idle", "waiting", "exploring", "walking" or "steered", or how its last order ended.
    fn state(&self, py: Python, agent: &AgentId) -> Option<String> {
        Some(match self.lock(py).state(agent.0)? {
            AgentState::Done(outcome) => word_for(outcome),
            state => word_for(state),
        })
    }

    /// What is left of an agent's path, from where it stands.
    fn path<'py>(&self, py: Python<'py>, agent: &AgentId) -> Rows<'py> {
        rows(py, self.lock(py).path(agent.0))
    }

    /// The link that an agent is on, if any.
    fn link(&self, py: Python, agent: &AgentId) -> Option<OnLink> {
        self.lock(py).link(agent.0).map(|link| OnLink::of(py, link))
    }

    /// The orders that have ended since the last call: as "arrived", "unreachable", "out_of_budget" or "replaced".
    fn take_outcomes(&self, py: Python) -> Vec<(AgentId, String)> {
        self.lock(py).take_outcomes().into_iter().map(|(agent, outcome)| (AgentId(agent), word_for(outcome))).collect()
    }
}
