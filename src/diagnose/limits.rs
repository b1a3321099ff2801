//! Searching for the value of one of the agent's limits at which a way opens. Every value found has been baked.

use super::rounding::{round_between, round_down};
use super::trial::{Attempt, Trials};
use crate::scene::{Agent, Piece, Scene};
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

    /// Bisects between the two attempts, whose agents differ only in `limit`.
    pub fn narrow(mut self, limit: Limit, trials: &mut Trials) -> Result<Self, Cancelled> {
        let values = limit.relaxed_values(&self.shut.baked.scene);
        loop {
            let [open, shut] = [&self.open, &self.shut].map(|attempt| limit.of(attempt.baked.scene.agent));
            let between: Vec<f64> =
                values.iter().copied().filter(|&value| open.min(shut) < value && value < open.max(shut)).collect();
            let next = if limit == Limit::Radius || self.shut.baked.kind.is_heightfield() {
                round_between(open.min(shut), open.max(shut))
            } else {
                between.get(between.len() / 2).copied()
            };
            let Some(value) = next else { return Ok(self) };
            let attempt = trials.attempt(limit.set(self.agent(), value))?;
            let side = if attempt.gets_through() { &mut self.open } else { &mut self.shut };
            *side = attempt;
        }
    }
}
