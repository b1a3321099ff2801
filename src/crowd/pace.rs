//! What one step of steering works with. Its lengths and times go by the agent's own size, so a crowd behaves alike
//! at any scale and speed.

use super::walker::Walker;
use crate::path::Ground;

pub const TICKS_IN_A_SECOND: f64 = 30.0;
pub const TICK: f64 = 1.0 / TICKS_IN_A_SECOND;
/// No step is longer than this many radii while another agent is near.
pub const LONGEST_STEP: f64 = 0.5;
const MOST_STEPS_IN_A_TICK: f64 = 64.0;
/// Steering counts time in the seconds of a person, who walks this many radii in one.
const RADII_IN_A_SECOND: f64 = 7.0;

/// One for each agent.
pub struct Pace<'a> {
    pub ground: &'a Ground<'a>,
    /// How long a step takes.
    pub seconds: f64,
    /// How far the agent goes in a step, at full speed.
    pub stride: f64,
    /// How long a step takes in a person's seconds, for the agent alone. It is 0 if the agent cannot walk.
    pub own_dt: f64,
    /// The same for the slowest of it and its neighbours, whom it may have to wait for.
    pub dt: f64,
}

impl<'a> Pace<'a> {
    pub fn of(walker: &Walker, ground: &'a Ground<'a>, seconds: f64) -> Self {
        let stride = walker.speed * seconds;
        let dt = match walker.radius {
            0.0 => seconds,
            radius => (stride / radius).min(LONGEST_STEP) / RADII_IN_A_SECOND,
        };
        Self { ground, seconds, stride, own_dt: dt, dt }
    }
}

/// How many steps the quickest agent needs to cover that time.
pub fn steps_in(seconds: f64, walkers: &[Walker]) -> u32 {
    let sized = walkers.iter().filter(|walker| walker.radius > 0.0);
    let most_radii = sized.map(|walker| walker.speed * seconds / walker.radius).fold(0.0, f64::max);
    (most_radii / LONGEST_STEP).ceil().clamp(1.0, MOST_STEPS_IN_A_TICK) as u32
}
