//! Taking turns on links, and crossing them.
//!
//! The air over a gap is used one way at a time, whichever links lead through it. Where a link lands on ground too small
//! to pass on, an agent needs the next link too before it sets out, so that two never meet there.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::corridor::{Flight, LinkCrossing};
use super::neighbors::Near;
use super::pace::Pace;
use super::walker::{NEAREST, SETTLES_AFTER, Walker};
use crate::geometry::{Bounds, Interval, Point, distance_to_segment, segments_cross};

/// After this many of a person's seconds, the agents that wait at the other end of a link have their turn.
const TURN: f64 = 8.0;
/// A stream keeps its turn through a gap this long.
const GAP: f64 = 0.5;
/// An agent that is blocked on a link for this long turns back. If it is blocked that way too, it turns again.
const TURNS_BACK_AFTER: f64 = 5.0;
/// How near its link an agent queues, and how far it then stands back, in radii.
const QUEUE: [f64; 2] = [8.0, 5.0];
/// How many radii an agent in the air keeps behind the next, whose line to the landing may pass nearer.
const BEHIND: f64 = 2.3;

/// Two links lead the same way if the cosine of the angle between them is above this.
const ALONG: f64 = 0.7;

/// The air that an agent passes through on a link.
#[derive(Clone, Copy, Debug)]
struct Lane {
    crossing: LinkCrossing,
    radius: f64,
    height: f64,
}

impl Lane {
    fn of(crossing: LinkCrossing, walker: &Walker) -> Self {
        Self { crossing, radius: walker.radius, height: walker.stature }
    }

    fn plan(&self) -> [DVec2; 2] {
        [self.crossing.start.xz(), self.crossing.landing.xz()]
    }

    fn heights(&self) -> Interval {
        let ends = [self.crossing.start.y, self.crossing.landing.y];
        Interval::of(ends.into_iter().flat_map(|foot| [foot, foot + 0.9 * self.height]))
    }

    /// Whether agents on the two could touch.
    fn meets(&self, other: &Self) -> bool {
        let own = self.plan();
        let theirs = other.plan();
        let berth = self.radius + other.radius;
        let is_near =
            |[a, b]: [DVec2; 2], ends: [DVec2; 2]| ends.iter().any(|&end| distance_to_segment(a, b, end) < berth);
        Bounds::of(own).grown(berth).overlaps(Bounds::of(theirs))
            && !self.heights().intersection(other.heights()).is_empty()
            && (is_near(own, theirs) || is_near(theirs, own) || segments_cross(own, theirs))
    }

    fn opposes(&self, other: &Self) -> bool {
        let heading = |lane: &Self| (lane.crossing.landing - lane.crossing.start).normalize_or_zero();
        self.crossing != other.crossing && self.meets(other) && heading(self).dot(heading(other)) < ALONG
    }
}

/// The use of a lane. Each time is how long ago something happened.
#[derive(Debug)]
struct Turn {
    lane: Lane,
    /// How long a step takes for the last agent that claimed it.
    dt: f64,
    began: f64,
    /// When an agent last had a claim on it, and when one last waited for a lane that opposes it.
    claimed: f64,
    contested: f64,
    /// Whether an agent on the link is blocked. No more may enter, since they could hem in the blocker.
    is_held_up: bool,
}

/// The turns on the links that are in use.
#[derive(Debug, Default)]
pub struct Traffic {
    turns: Vec<Turn>,
    /// The least time that any agent with a claim has lost.
    least_lost: f64,
}

impl Traffic {
    pub fn update(&mut self, walkers: &[Walker], paces: &[Pace]) {
        self.turns.retain_mut(|turn| {
            turn.began += turn.dt;
            turn.claimed += turn.dt;
            turn.contested += turn.dt;
            turn.is_held_up = false;
            turn.claimed < 4.0 * GAP
        });
        self.least_lost = f64::MAX;
        for (walker, pace) in walkers.iter().zip(paces).filter(|(walker, _)| walker.has_claim) {
            for crossing in walker.corridor().into_iter().flat_map(|corridor| corridor.chain_of_crossings()) {
                self.claim(Lane::of(crossing, walker), pace);
            }
            if let Some(flight) = walker.flight {
                let turn = self.claim(Lane::of(flight.crossing, walker), pace);
                turn.is_held_up |= walker.stalled > 0.0 || flight.is_going_back;
            }
            self.least_lost = walker.order.iter().fold(self.least_lost, |least, order| least.min(order.progress.lost));
        }
    }

    fn claim(&mut self, lane: Lane, pace: &Pace) -> &mut Turn {
        // An agent that has been brought to a halt must not stop the turn's clock for good.
        let dt = if pace.dt > 0.0 { pace.dt } else { pace.seconds };
        let known = self.turns.iter().position(|turn| turn.lane.crossing == lane.crossing);
        let index = known.unwrap_or_else(|| {
            self.turns.retain(|turn| !turn.lane.opposes(&lane));
            // A stream does not get a new turn by taking the next link along.
            let beside = self.turns.iter().filter(|turn| turn.lane.meets(&lane));
            let began = beside.map(|turn| turn.began).fold(0.0, f64::max);
            self.turns.push(Turn { lane, dt, began, claimed: 0.0, contested: f64::MAX, is_held_up: false });
            self.turns.len() - 1
        });
        let turn = &mut self.turns[index];
        turn.dt = dt;
        turn.claimed = 0.0;
        turn
    }

    fn is_open(&mut self, lane: Lane, has_claim: bool) -> bool {
        let mut is_open = true;
        for turn in &mut self.turns {
            let is_over = turn.began > TURN;
            if turn.lane.opposes(&lane) {
                turn.contested = 0.0;
                is_open &= turn.claimed > if is_over { 0.0 } else { GAP };
            } else if is_over && turn.contested <= GAP && !has_claim {
                is_open &= !turn.lane.meets(&lane);
            }
        }
        is_open
    }

    fn is_held_up(&self, lane: Lane) -> bool {
        self.turns.iter().any(|turn| turn.is_held_up && turn.lane.meets(&lane))
    }

    /// The step of an agent whose next corner is `stop`, where its link begins. `None` if it only has to walk on.
    pub fn approach(&mut self, walker: &mut Walker, stop: DVec2, pace: &Pace) -> Option<DVec2> {
        let (away, distance) = (walker.at - stop).normalize_and_length();
        let corridor = walker.corridor().filter(|_| distance < QUEUE[0] * walker.radius + pace.stride)?;
        let crossing = corridor.chain_of_crossings().next()?;
        // Agents with no size are in nobody's way.
        let lanes = || corridor.chain_of_crossings().map(|crossing| Lane::of(crossing, walker));
        let shut = lanes().filter(|&lane| walker.radius > 0.0 && !self.is_open(lane, walker.has_claim));
        if shut.count() > 0 {
            walker.is_queuing = true;
            walker.order.iter_mut().for_each(|order| order.progress.lost = order.progress.lost.min(self.least_lost));
            let back = if distance < QUEUE[1] * walker.radius { pace.stride } else { 0.0 };
            return Some(away.normalize_or(DVec2::X) * back);
        } else if walker.radius > 0.0 && self.is_held_up(Lane::of(crossing, walker)) {
            return Some(DVec2::ZERO);
        } else if distance > walker.radius * if walker.stalled > SETTLES_AFTER { 2.25 } else { 1.0 } + 1e-3 {
            return None;
        }
        lanes().for_each(|lane| _ = self.claim(lane, pace));
        self.claim(Lane::of(crossing, walker), pace).is_held_up = true;
        let flight = Flight { crossing, origin: walker.position(), is_going_back: false };
        (walker.flight, walker.polygon, walker.stalled, walker.has_claim) = (Some(flight), None, 0.0, true);
        Some(DVec2::ZERO)
    }
}

/// One step of an agent that is in the air.
pub fn fly(walkers: &mut [Walker], index: usize, near: &Near, stride: f64, pace: &Pace) {
    let (walker, Some(mut flight)) = (&walkers[index], walkers[index].flight) else { return };
    let (from, target) = (walker.position(), flight.target());
    let to = from.move_towards(target, stride);
    let apart =
        |a: DVec3, b: DVec3| a.xz().distance(b.xz()).max((a.y - b.y).abs() * walker.radius / walker.stature * 2.0);
    let is_in_the_way = |other: &&Walker| {
        let is_ahead = other.flight.is_some_and(|it| it.target() == target)
            && other.position().distance(target) < from.distance(target);
        let berth = if is_ahead { BEHIND } else { NEAREST } * walker.radius_with(other);
        apart(other.position(), to) < berth.min(apart(other.position(), from))
    };
    let blocker = near.among(walkers).find(is_in_the_way);
    if let Some(blocker) = blocker {
        let meets_one_going_back = blocker.flight.is_some_and(|it| it.is_going_back && it.crossing == flight.crossing);
        // Two agents that block each other wait for different times, so that only one gives way.
        let patience = TURNS_BACK_AFTER * if blocker.id < walker.id { 1.0 } else { 1.2 };
        let turns = walker.stalled > patience || meets_one_going_back && !flight.is_going_back;
        flight.is_going_back ^= turns;
        let walker = &mut walkers[index];
        walker.flight = Some(flight);
        walker.motion = DVec2::ZERO;
        walker.stalled = if turns { 0.0 } else { walker.stalled + pace.dt };
        return;
    }
    let walker = &mut walkers[index];
    walker.motion = (to.xz() - walker.at) / pace.seconds;
    walker.at = to.xz();
    walker.height = Some(to.y);
    walker.stalled = 0.0;
    if to == target {
        land(walker, flight, pace);
    }
}

fn land(walker: &mut Walker, flight: Flight, pace: &Pace) {
    let mesh = pace.ground.mesh;
    (walker.flight, walker.has_claim) = (None, flight.crossing.is_cramped && !flight.is_going_back);
    match (mesh.locate(Point::from(flight.target()), mesh.body.snap), walker.order.as_mut()) {
        (Some(spot), order) => {
            let corridor = order.and_then(|order| order.corridor.as_mut()).filter(|_| !flight.is_going_back);
            corridor.into_iter().for_each(|corridor| corridor.land());
            walker.stand(spot, mesh);
        }
        (None, order) => order.into_iter().for_each(|order| order.restart()),
    }
}
