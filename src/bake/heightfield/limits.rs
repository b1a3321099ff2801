use crate::scene::Agent;

/// The agent's limits, with room for the rounding of heights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub height: f32,
    pub climb: f32,
    pub least_rise: f64,
    pub slack: f32,
}

impl Limits {
    /// `farthest` is the greatest distance of the level from height 0.
    pub fn new(agent: &Agent, farthest: f64) -> Self {
        let slack = (2e-5 + farthest * 4.0 * f64::from(f32::EPSILON)).min(agent.height / 8.0) as f32;
        Self {
            height: agent.height as f32 - slack,
            climb: agent.max_climb as f32 + slack,
            least_rise: agent.least_rise(),
            slack,
        }
    }
}
