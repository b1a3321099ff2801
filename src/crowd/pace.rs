//! What one step of steering works with. Its lengths and times go by the agent's own size, so a crowd behaves alike
//! at any scale and speed.

use crate::mesh::NavMesh;
use crate::path::{Filter, Ground};
use crate::scene::Agent;

/// No step is longer than this many radii while another agent is near.
pub const LONGEST_STEP: f64 = 0.5;
const MOST_STEPS_IN_A_TICK: f64 = 64.0;
/// Steering counts time in the seconds of a person, who walks this many radii in one.
const RADII_IN_A_SECOND: f64 = 7.0;

/// One for each of the crowd's profiles.
pub struct Pace<'a> {
    pub ground: Ground<'a>,
    pub radius: f64,
    /// How many steps make a tick. All profiles share it.
    pub steps: u32,
    /// How far an agent goes in a step, at full speed.
    pub stride: f64,
    /// How long a step takes, in a person's seconds. All profiles share that of the slowest, which the others wait for.
    pub dt: f64,
}

impl<'a> Pace<'a> {
    pub fn of_each(bodies: &'a [(Agent, NavMesh)], filter: &'a Filter) -> Vec<Self> {
        let radii_in_a_tick =
            || bodies.iter().filter(|it| it.0.radius > 0.0).map(|(agent, _)| agent.speed * TICK / agent.radius);
        let steps = (radii_in_a_tick().fold(0.0, f64::max) / LONGEST_STEP).ceil().clamp(1.0, MOST_STEPS_IN_A_TICK);
        let slowest = radii_in_a_tick().reduce(f64::min);
        let dt = slowest.map_or(TICK, |slowest| (slowest / steps).min(LONGEST_STEP) / RADII_IN_A_SECOND);
        let pace = |(agent, mesh): &'a (Agent, NavMesh)| Self {
            ground: Ground::new(mesh, filter),
            radius: agent.radius,
            steps: steps as u32,
            stride: agent.speed * TICK / steps,
            dt,
        };
        bodies.iter().map(pace).collect()
    }
}

pub const TICKS_IN_A_SECOND: f64 = 30.0;

pub const TICK: f64 = 1.0 / TICKS_IN_A_SECOND;
