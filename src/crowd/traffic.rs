//! Taking turns on links, and crossing them.
//!
//! A link is used one way at a time. Where it lands on ground too small to pass on, an agent needs the next link too
//! before it sets out, so that two never meet there.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::corridor::{Flight, LinkCrossing};
use super::neighbors::Near;
use super::pace::Pace;
use super::walker::{NEAREST, SETTLES_AFTER, Walker};
use crate::geometry::Point;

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

/// The direction that has the use of a link. Each time is how long ago something happened.
#[derive(Debug)]
struct Turn {
    is_return: bool,
    began: f64,
    /// When an agent last had a claim on it, and when one last waited to go the other way.
    claimed: f64,
    contested: f64,
    /// Whether an agent on the link is blocked. No more may enter, since they could hem in the blocker.
    is_held_up: bool,
}

/// The turn on each link.
#[derive(Debug, Default)]
pub struct Traffic {
    turns: FxHashMap<u64, Turn>,
    /// The least time that any agent with a claim has lost.
    least_lost: f64,
}

impl Traffic {
    pub fn update(&mut self, walkers: &[Walker], dt: f64) {
        self.turns.retain(|_, Turn { began, claimed, contested, is_held_up, .. }| {
            [began, &mut *claimed, contested].into_iter().for_each(|age| *age += dt);
            *is_held_up = false;
            *claimed < 4.0 * GAP
        });
        self.least_lost = f64::MAX;
        for walker in walkers.iter().filter(|walker| walker.has_claim) {
            let chain = walker.corridor().into_iter().flat_map(|corridor| corridor.chain_of_crossings());
            for crossing in walker.flight.map(|flight| flight.crossing).into_iter().chain(chain) {
                self.claim(crossing);
            }
            if let Some(flight) = walker.flight {
                self.claim(flight.crossing).is_held_up |= walker.stalled > 0.0 || flight.is_going_back;
            }
            self.least_lost = walker.order.iter().fold(self.least_lost, |least, order| least.min(order.progress.lost));
        }
    }

    fn claim(&mut self, LinkCrossing { link, is_return, .. }: LinkCrossing) -> &mut Turn {
        let fresh = || Turn { is_return, began: 0.0, claimed: 0.0, contested: f64::MAX, is_held_up: false };
        let turn = self.turns.entry(link).or_insert_with(fresh);
        if turn.is_return != is_return {
            *turn = fresh();
        }
        turn.claimed = 0.0;
        turn
    }

    fn is_open(&mut self, crossing: LinkCrossing, has_claim: bool) -> bool {
        let Some(turn) = self.turns.get_mut(&crossing.link) else { return true };
        let is_over = turn.began > TURN;
        if turn.is_return == crossing.is_return {
            return has_claim || !is_over || turn.contested > GAP;
        }
        turn.contested = 0.0;
        turn.claimed > if is_over { 0.0 } else { GAP }
    }

    /// The step of an agent whose next corner is `stop`, where its link begins. `None` if it only has to walk on.
    pub fn approach(&mut self, walker: &mut Walker, stop: DVec2, pace: &Pace) -> Option<DVec2> {
        let (away, distance) = (walker.at - stop).normalize_and_length();
        let corridor = walker.corridor().filter(|_| distance < QUEUE[0] * pace.radius + pace.stride)?;
        let crossing = corridor.chain_of_crossings().next()?;
        // Agents with no size are in nobody's way.
        let shut = corridor
            .chain_of_crossings()
            .filter(|&crossing| pace.radius > 0.0 && !self.is_open(crossing, walker.has_claim));
        if shut.count() > 0 {
            walker.is_queuing = true;
            walker.order.iter_mut().for_each(|order| order.progress.lost = order.progress.lost.min(self.least_lost));
            let back = if distance < QUEUE[1] * pace.radius { pace.stride } else { 0.0 };
            return Some(away.normalize_or(DVec2::X) * back);
        } else if pace.radius > 0.0 && self.turns.get(&crossing.link).is_some_and(|turn| turn.is_held_up) {
            return Some(DVec2::ZERO);
        } else if distance > pace.radius * if walker.stalled > SETTLES_AFTER { 2.25 } else { 1.0 } + 1e-3 {
            return None;
        }
        corridor.chain_of_crossings().for_each(|crossing| _ = self.claim(crossing));
        self.claim(crossing).is_held_up = true;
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
        (walker.flight, walker.last_step, walker.stalled) =
            (Some(flight), DVec2::ZERO, if turns { 0.0 } else { walker.stalled + pace.dt });
        return;
    }
    let walker = &mut walkers[index];
    (walker.last_step, walker.at, walker.height, walker.stalled) = (to.xz() - walker.at, to.xz(), Some(to.y), 0.0);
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
