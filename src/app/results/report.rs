//! What the crowd's thread tells the window.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::DVec3;

use super::Drawn;
use crate::crowd::{AgentId, Load};
use crate::geometry::Point;
use crate::world::Baked;

#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    pub tick_millis: f64,
    pub load: Load,
}

#[derive(Clone, Default)]
pub struct Report {
    /// How many messages had been handled when this was made.
    pub handled: u64,
    pub agents: Drawn,
    pub paths: Drawn,
    pub baked: Option<Arc<Baked>>,
    /// The number of agents in each of [`STATES`](crate::overlay::STATES).
    pub counts: [usize; 6],
    /// The mean of the agents' positions.
    pub center: DVec3,
    pub selected: Option<Selected>,
    pub seconds: f64,
    pub samples: VecDeque<Sample>,
    pub is_moving: bool,
    /// Why the scene cannot be explored.
    pub problem: Option<String>,
    /// Why the last action did not do all that it was asked to.
    pub shortfall: Option<String>,
}

#[derive(Clone)]
pub struct Selected {
    pub agent: AgentId,
    /// Its profile. `None` is the scene's own agent.
    pub profile: Option<String>,
    /// The ground of that profile.
    pub baked: Option<Arc<Baked>>,
    /// What it is doing, as sentences.
    pub words: String,
    /// Where it has been since it was selected. The last point is where it is.
    pub trail: VecDeque<DVec3>,
    /// If it has found that it has no path: the ground that it found that on, where it stood, and its goal.
    pub failed_route: Option<(Arc<Baked>, [Point; 2])>,
}
