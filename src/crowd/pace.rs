//! What one step of steering works with. Its lengths and times go by the agent's own size, so a crowd behaves alike
//! at any scale and speed.

use crate::path::Ground;
use crate::scene::Agent;

/// No step is longer than this many radii while another agent is near.
pub const LONGEST_STEP: f64 = 0.5;
const MOST_STEPS_IN_A_TICK: f64 = 64.0;
/// Steering counts time in the seconds of a person, who walks this many radii in one.
const RADII_IN_A_SECOND: f64 = 7.0;

pub struct Pace<'a> {
    pub ground: &'a Ground<'a>,
    pub radius: f64,
    pub height: f64,
    /// How many steps make a tick.
    pub steps: u32,
    /// How far an agent goes in a step, at full speed.
    pub stride: f64,
    /// How long a step takes, in a person's seconds.
    pub dt: f64,
}

impl<'a> Pace<'a> {
    pub fn new(ground: &'a Ground<'a>, Agent { radius, height, speed, .. }: Agent) -> Self {
        if radius == 0.0 {
            return Self { ground, radius, height, steps: 1, stride: speed * TICK, dt: TICK };
        }
        let steps = (speed * TICK / (LONGEST_STEP * radius)).ceil().clamp(1.0, MOST_STEPS_IN_A_TICK);
        let stride = speed * TICK / steps;
        let dt = (stride / radius).min(LONGEST_STEP) / RADII_IN_A_SECOND;
        Self { ground, radius, height, steps: steps as u32, stride, dt }
    }
}

pub const TICKS_IN_A_SECOND: f64 = 30.0;

pub const TICK: f64 = 1.0 / TICKS_IN_A_SECOND;
