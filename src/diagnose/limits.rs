//! Searching for the value of one of the agent's limits at which a way opens. Every value found has been baked.

use super::explanation::Cause;
use super::fix::Fix;
use super::rounding::{round_between, round_down, round_up};
use super::trial::{Attempt, Trials};
use crate::geometry::Interval;
use crate::scene::{Agent, Piece};
use crate::world::{Baked, Cancelled};

/// The steepest slope that is tried, in degrees. Anything steeper is a wall.
pub const STEEPEST: f64 = 85.0;
/// A limit that is this many times as strict as another is surely stricter, in a bake too.
const STRICTER: f64 = 1.025;
/// On a heavy level, a fix is only narrowed to within this share of the least.
const HEAVY_PRECISION: f64 = 0.07;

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
        (value - self.of(agent)).abs() / self.unit_of_change(agent)
    }

    fn unit_of_change(self, agent: Agent) -> f64 {
        self.of(agent).max(f64::MIN_POSITIVE.sqrt())
    }

    fn opens_by_shrinking(self) -> bool {
        matches!(self, Self::Radius | Self::Height)
    }

    /// Of two values, the one that opens fewer ways.
    pub fn stricter(self, a: f64, b: f64) -> f64 {
        if self.opens_by_shrinking() { a.max(b) } else { a.min(b) }
    }

    /// `value`, or the agent's own if that opens more ways.
    fn at_least_own(self, agent: Agent, value: f64) -> f64 {
        if self.stricter(value, self.of(agent)) == value { self.of(agent) } else { value }
    }

    /// A round value that is a little less of a change than `share`.
    pub fn short_of(self, agent: Agent, share: f64) -> f64 {
        let change = share * self.unit_of_change(agent);
        let value = match self.opens_by_shrinking() {
            true => round_up(((self.of(agent) - change) * STRICTER).max(1e-4)),
            false => round_down((self.of(agent) + change) / STRICTER),
        };
        self.at_least_own(agent, value)
    }

    /// The farthest that it can go while the agent is the same creature.
    pub fn plausible(self, agent: Agent) -> f64 {
        let value = match self {
            Self::Radius | Self::Height => round_up(self.of(agent) / 2.0),
            Self::Climb => round_down(2.0 * agent.max_climb),
            Self::Slope => round_down(agent.max_slope + 15.0),
        };
        self.at_least_own(agent, value)
    }

    /// Whether the agent is the same creature with this value.
    pub fn allows(self, agent: Agent, value: f64) -> bool {
        self.stricter(value, self.plausible(agent)) == value
    }

    /// The farthest value that is tried.
    pub fn farthest(self, baked: &Baked) -> f64 {
        let agent = baked.scene.agent;
        let value = match self {
            Self::Radius | Self::Height if baked.kind.is_heightfield() => round_up(self.of(agent) / 4.0),
            Self::Climb if baked.kind.is_heightfield() => round_down(0.98 * agent.height),
            Self::Slope if baked.kind.is_heightfield() => STEEPEST,
            Self::Radius => 0.0,
            _ => self.thresholds(baked).last().copied().unwrap_or(self.of(agent)),
        };
        self.at_least_own(agent, value)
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

    /// The values at which the obstacles of a planar bake stop blocking, from the slightest change to the greatest.
    fn thresholds(self, baked: &Baked) -> Vec<f64> {
        let pieces = baked.tiles.iter().flat_map(|tile| &tile.job.rings).map(|ring| ring.piece());
        let blocking = pieces.filter(|piece| piece.blocks(&baked.scene.agent));
        let mut values: Vec<f64> = blocking.filter_map(|piece| self.threshold(piece)).collect();
        values.sort_by(|a, b| if self == Self::Climb { a.total_cmp(b) } else { b.total_cmp(a) });
        values.dedup();
        values
    }
}

/// The agent with some of its limits changed.
pub fn relaxed(agent: Agent, limits: &[Limit], value: impl Fn(Limit) -> f64) -> Agent {
    limits.iter().fold(agent, |agent, &limit| limit.set(agent, value(limit)))
}

/// The limits in which two agents differ.
pub fn differences(agent: Agent, other: Agent) -> Vec<Limit> {
    Limit::ALL.into_iter().filter(|limit| limit.of(agent) != limit.of(other)).collect()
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
        while let Some(value) = self.middle(limit, trials.is_heavy) {
            let attempt = trials.attempt(limit.set(self.agent(), value))?;
            let side = if attempt.gets_through() { &mut self.open } else { &mut self.shut };
            *side = attempt;
        }
        Ok(self)
    }

    /// The value to try next. `None` if the two are as close as a fix needs.
    fn middle(&self, limit: Limit, is_heavy: bool) -> Option<f64> {
        let shut = &self.shut.baked;
        let Interval { from, to } = Interval::of([limit.of(self.agent()), limit.of(shut.scene.agent)]);
        // A new radius mostly needs no new ground, so it is cheap on any level.
        if is_heavy && limit != Limit::Radius && to - from <= HEAVY_PRECISION * to {
            return None;
        } else if limit == Limit::Radius || shut.kind.is_heightfield() {
            return round_between(from, to);
        }
        let mut between = limit.thresholds(shut);
        between.retain(|&value| from < value && value < to);
        between.get(between.len() / 2).copied()
    }
}
