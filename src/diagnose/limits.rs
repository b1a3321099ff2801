//! Searching for the value of one of the agent's limits at which a way opens. Every value found has been baked.

use glam::DVec2;

use super::gaps::{Gap, gaps_within};
use super::trial::{Attempt, Trials};
use crate::geometry::{Bounds, Point, crossing, segments_cross};
use crate::scene::{Agent, Piece, Scene};
use crate::world::{Baked, Cancelled};

/// A radius is found to this share of itself. With the 4% that corners may take, that stays within 5% of the best.
const PRECISION: f64 = 0.012;
/// Anything steeper is a wall, and no fix.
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

    /// The values worth trying, from the slightest change to the greatest.
    pub fn easings(self, scene: &Scene) -> Vec<f64> {
        if scene.is_baked_by_heightfield() {
            return self.rungs(scene);
        } else if self == Self::Radius {
            return Vec::from_iter((scene.agent.radius > 0.0).then_some(0.0));
        }
        let mut values: Vec<f64> = scene
            .all_pieces()
            .filter(|piece| piece.blocks(&scene.agent))
            .filter_map(|piece| self.threshold(piece))
            .collect();
        values.sort_by(|a, b| if self == Self::Climb { a.total_cmp(b) } else { b.total_cmp(a) });
        values.dedup();
        values
    }

    /// In a heightfield a greater change may shut a way that a smaller one opens, so several are tried in turn.
    fn rungs(self, scene: &Scene) -> Vec<f64> {
        let Agent { radius, height, max_climb, max_slope, .. } = scene.agent;
        let (mut values, now): (Vec<f64>, f64) = match self {
            Self::Radius => (vec![0.5 * radius, 0.15 * radius, 0.0], radius),
            Self::Height => (vec![0.6 * height, 0.2 * height], height),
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
pub fn leaps(scene: &Scene) -> Vec<f64> {
    let ([lowest, highest], agent) = (scene.heights(), scene.agent);
    let mut values =
        vec![round_down((3.0 * agent.height).min(1.03 * (highest - lowest))), round_down(1.03 * (highest - lowest))];
    values.retain(|&climb| climb > agent.max_climb.max(0.98 * agent.height));
    values.dedup();
    values
}

/// The two sides of the value at which a way closes.
pub struct Bracket {
    pub open: Attempt,
    pub shut: Attempt,
}

impl Bracket {
    pub fn agent(&self) -> Agent {
        self.open.baked.scene.agent
    }

    /// Brings the two sides together. They differ in `limit` alone.
    pub fn narrow(mut self, limit: Limit, trials: &mut Trials) -> Result<Self, Cancelled> {
        let easings = limit.easings(&self.shut.baked.scene);
        loop {
            let [open, shut] = [&self.open, &self.shut].map(|attempt| limit.of(attempt.baked.scene.agent));
            let between: Vec<f64> =
                easings.iter().copied().filter(|&value| open.min(shut) < value && value < open.max(shut)).collect();
            let next = if limit == Limit::Radius || self.shut.baked.heightfield.is_some() {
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

    /// The gap on the open route that stops the wider agent, and failing that, roughly where it is stopped.
    pub fn tightest(&self, whole: &Baked) -> (Option<Gap>, DVec2) {
        let (route, wide) = (&self.open.route, self.shut.baked.scene.agent.radius);
        let legs: Vec<[DVec2; 2]> = route.walked_legs().collect();
        let step = (wide / 2.0).max(route.length() / 20_000.0);
        let mut samples: Vec<DVec2> = vec![route.plan()[0]];
        for &[a, b] in &legs {
            let count = (a.distance(b) / step).ceil().max(1.0);
            samples.extend((1..=count as usize).map(|index| a.lerp(b, index as f64 / count)));
        }
        // Other gaps on the way may be as narrow, but have a way round. The one that counts is where the route leaves
        // the wider agent's reach for good.
        let mesh = self.shut.baked.mesh();
        let reach = mesh.islands_reached(self.shut.route.ends[0].map(|start| start.poly), |_| true);
        let is_reached = |point: &DVec2| {
            mesh.locate(Point::above(*point), wide / 2.0).is_some_and(|spot| reach[mesh.island_of(spot.poly)])
        };
        let last = samples.iter().rposition(is_reached).unwrap_or(0);
        let widest = 2.0 * wide * 1.05 + 0.002;
        let near = samples[last.saturating_sub(4)..].chunks(16).find_map(|stretch| {
            let gaps = gaps_within(whole, Bounds::of(stretch.iter().copied()).grown(widest + step), widest);
            let crossed = |gap: &Gap| {
                Some((
                    *gap,
                    legs.iter()
                        .find(|&&leg| segments_cross(leg, gap.ends))
                        .map(|&[a, b]| crossing(a, b, gap.ends[0], gap.ends[1]))?,
                ))
            };
            gaps.iter()
                .filter_map(crossed)
                .min_by(|a, b| a.1.distance(samples[last]).total_cmp(&b.1.distance(samples[last])))
        });
        near.map_or((None, samples[last]), |(gap, _)| (Some(gap), gap.middle()))
    }
}

/// The step between round numbers near `value`, as a multiple of 1, 2 or 5 over a power of ten.
fn round_step(value: f64) -> (f64, f64) {
    let wanted = (value * PRECISION).max(1e-4);
    let scale = 10_f64.powi(-(wanted.log10().floor() as i32));
    ([5.0, 2.0].into_iter().find(|multiple| multiple / scale <= wanted).unwrap_or(1.0), scale)
}

pub fn round_down(value: f64) -> f64 {
    let (multiple, scale) = round_step(value);
    ((value * scale / multiple).floor() * multiple / scale).max(0.0)
}

/// A round number near the middle, unless the two are already as close as the search needs.
fn round_between(low: f64, high: f64) -> Option<f64> {
    let (multiple, scale) = round_step(high);
    let middle = (low.midpoint(high) * scale / multiple).round() * multiple / scale;
    (low < middle && middle < high).then_some(middle)
}
