//! Searching for the value of one of the agent's limits at which a way opens. Every value found has been baked.

use super::explanation::{Cause, Fix};
use super::rounding::{round_between, round_down};
use super::trial::{Attempt, Trials};
use crate::scene::{Agent, BakeKind, Piece, Scene};
use crate::world::Cancelled;

/// The steepest slope that is offered as a fix, in degrees. Anything steeper is a wall.
const STEEPEST: f64 = 85.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Radius,
    Height,
    Climb,
    Slope,
}

impl Limit {
    pub const ALL: [Self; 4] = [Self::Radius, Self::Height, Self::Slope, Self::Climb];

    /// The cause that it is, and the fix that sets it to `value`.
    pub fn blamed(self, value: f64) -> (Cause, Fix) {
        match self {
            Self::Radius => (Cause::TooNarrow, Fix::Radius(value)),
            Self::Height => (Cause::TooLow, Fix::Height(value)),
            Self::Slope => (Cause::TooSteep, Fix::Slope(value)),
            Self::Climb => (Cause::StepTooHigh, Fix::Climb(value)),
        }
    }

    /// By what share of the agent's own value another differs from it.
    pub fn change(self, agent: Agent, value: f64) -> f64 {
        (value - self.of(agent)).abs() / self.of(agent).max(f64::MIN_POSITIVE.sqrt())
    }

    /// A value to try between two others. `None` if they are as close as a fix needs. `thresholds` are the scene's
    /// [relaxed values](Self::relaxed_values).
    pub fn between(self, [a, b]: [f64; 2], thresholds: &[f64], kind: BakeKind) -> Option<f64> {
        if self == Self::Radius || kind.is_heightfield() {
            return round_between(a.min(b), a.max(b));
        }
        let between: Vec<f64> =
            thresholds.iter().copied().filter(|&value| a.min(b) < value && value < a.max(b)).collect();
        between.get(between.len() / 2).copied()
    }

    pub fn of(self, mut agent: Agent) -> f64 {
        *self.field(&mut agent)
    }

    pub fn set(self, mut agent: Agent, value: f64) -> Agent {
        *self.field(&mut agent) = value;
        agent
    }

    fn field(self, agent: &mut Agent) -> &mut f64 {
        match self {
            Self::Radius => &mut agent.radius,
            Self::Height => &mut agent.height,
            Self::Climb => &mut agent.max_climb,
            Self::Slope => &mut agent.max_slope,
        }
    }

    /// The value at which an obstacle stops blocking, if this limit can do that.
    pub fn threshold(self, piece: &Piece) -> Option<f64> {
        match self {
            Self::Radius | Self::Slope => None,
            Self::Height => Some(piece.elevation).filter(|&underside| underside >= 1e-6),
            Self::Climb => Some(piece.top()).filter(|&top| top <= crate::scene::MAX_COORDINATE),
        }
    }

    /// The more permissive values of this limit that are worth trying, from the slightest change to the greatest.
    pub fn relaxed_values(self, scene: &Scene) -> Vec<f64> {
        if scene.bake_kind().is_heightfield() {
            return self.heightfield_values(scene);
        } else if self == Self::Radius {
            return Vec::from_iter((scene.agent.radius > 0.0).then_some(0.0));
        }
        let blocking = scene.all_pieces().filter(|piece| piece.blocks(&scene.agent));
        let mut values: Vec<f64> = blocking.filter_map(|piece| self.threshold(piece)).collect();
        values.sort_by(|a, b| if self == Self::Climb { a.total_cmp(b) } else { b.total_cmp(a) });
        values.dedup();
        values
    }

    /// The values to try in a heightfield. The slightest comes first, so that an unlikely limit is soon given up.
    fn heightfield_values(self, scene: &Scene) -> Vec<f64> {
        let Agent { radius, height, max_climb, max_slope, .. } = scene.agent;
        let (mut values, now): (Vec<f64>, f64) = match self {
            Self::Radius => (vec![0.5 * radius, 0.15 * radius, 0.0], radius),
            Self::Height => (vec![0.6 * height, 0.25 * height, 0.05 * height], height),
            Self::Climb => (vec![0.25 * height, 0.5 * height, 0.98 * height], max_climb),
            Self::Slope => (vec![max_slope.midpoint(STEEPEST), STEEPEST], max_slope),
        };
        values.iter_mut().for_each(|value| *value = round_down(*value));
        values.retain(|&value| if matches!(self, Self::Radius | Self::Height) { value < now } else { value > now });
        values.retain(|&value| value > 0.0 || self == Self::Radius);
        values.dedup();
        values
    }
}

/// Climbs that are higher than the agent, and so are only offered when nothing else opens a way in a heightfield.
pub fn high_climbs(scene: &Scene) -> Vec<f64> {
    let ([lowest, highest], agent) = (scene.heights(), scene.agent);
    let mut values =
        vec![round_down((3.0 * agent.height).min(1.03 * (highest - lowest))), round_down(1.03 * (highest - lowest))];
    values.retain(|&climb| climb > agent.max_climb.max(0.98 * agent.height));
    values.dedup();
    values
}

/// Two attempts on either side of the value at which a way closes.
pub struct Bracket {
    pub open: Attempt,
    pub shut: Attempt,
}

impl Bracket {
    /// The agent that gets through.
    pub fn agent(&self) -> Agent {
        self.open.baked.scene.agent
    }

    /// The value that gets through, and the one that does not.
    pub fn values(&self, limit: Limit) -> [f64; 2] {
        [&self.open, &self.shut].map(|attempt| limit.of(attempt.baked.scene.agent))
    }

    /// Bisects between the two attempts, whose agents differ only in `limit`.
    pub fn narrow(mut self, limit: Limit, trials: &mut Trials) -> Result<Self, Cancelled> {
        let values = limit.relaxed_values(&self.shut.baked.scene);
        loop {
            let Some(value) = limit.between(self.values(limit), &values, self.shut.baked.kind) else { return Ok(self) };
            let attempt = trials.attempt(limit.set(self.agent(), value))?;
            let side = if attempt.gets_through() { &mut self.open } else { &mut self.shut };
            *side = attempt;
        }
    }
}

/// The scene's agent with every limit relaxed, at each stage in turn. Nothing if it has only one limit to relax.
pub fn relaxed_together(scene: &Scene, stages: &[usize]) -> Vec<Agent> {
    let limits = Limit::ALL.map(|limit| (limit, limit.relaxed_values(scene)));
    let limits = || limits.iter().filter(|(_, values)| !values.is_empty());
    let stages = if scene.bake_kind().is_heightfield() { stages } else { &[usize::MAX] };
    let relaxed = |&stage: &usize| {
        limits().fold(scene.agent, |agent, (limit, values)| limit.set(agent, values[stage.min(values.len() - 1)]))
    };
    stages.iter().filter(|_| limits().count() >= 2).map(relaxed).collect()
}
