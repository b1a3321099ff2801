//! Who makes way for whom, where two cannot pass.
//!
//! An agent that is stuck takes a ticket, and shares it with those beside it who are going the same way. The holders of
//! the older ticket shove the others aside, and those wait. So a door lets a stream through one way, and then the other.
//! Two crowds that have mixed hardly move, so a turn lasts until all who were sent before it began are through. A higher
//! priority comes before an older ticket.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;
use std::f64::consts::TAU;

use glam::DVec2;

use super::neighbors::{Near, Neighbors};
use super::pace::Pace;
use super::walker::{SHOVES_AFTER, Shove, TOUCHING, Walker};

/// A ticket expires if no holder makes progress for this many of a person's seconds, since it has cornered the others.
const IN_VAIN: f64 = 4.0;
/// An agent that has walked freely for this long needs no ticket.
const FREE: f64 = 8.0;
/// How long a shove lasts.
const SHOVE: f64 = 0.5;
/// How long a shove lasts for an agent with no order. It only steps aside, or it would set its neighbours moving too.
const NUDGE: f64 = 0.1;
/// Waiting spreads back along a queue for only this long, so that no ring of agents waits for itself.
const RELAYED: f64 = 2.0;
/// How many radii apart those who wait stand, so that the stream can pass between them.
const SPACING: f64 = 4.0;
/// How many ways an agent looks for room to stand aside.
const WAYS_OUT: u32 = 12;

/// The lower rank has the right of way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Nobody stands in the way of an agent that is about to land from a link.
    InTheAir,
    Ticket {
        priority: Reverse<i32>,
        number: u64,
    },
    /// It has somewhere to go, and has not been stuck.
    Walking,
    /// It is held up on its way home.
    GoingHome,
    Idle,
}

#[derive(Debug, Default)]
pub struct RightOfWay {
    tickets: BTreeMap<u64, Ticket>,
    issued: u64,
}

#[derive(Debug)]
struct Ticket {
    /// The serial of the last order that may share it.
    last_order: u64,
    /// The time since any of its holders made progress.
    in_vain: f64,
    /// How long the last step took for the slowest of its holders. Infinite if it had none.
    dt: f64,
}

fn own_rank(walker: &Walker) -> Rank {
    match *walker {
        Walker { flight: Some(_), .. } => Rank::InTheAir,
        Walker { ticket: Some(number), priority, .. } => Rank::Ticket { priority: Reverse(priority), number },
        _ if !walker.is_idle() => Rank::Walking,
        Walker { shove: None, is_astray: true, stalled, .. } if stalled > 0.0 => Rank::GoingHome,
        _ => Rank::Idle,
    }
}

fn rank(walker: &Walker) -> Rank {
    walker.shove.map_or(own_rank(walker), |shove| shove.rank)
}

/// Whether an agent need not swerve for another: one that idles in the way of a ticket, or one of lower priority.
fn goes_before(walker: &Walker, other: &Walker) -> bool {
    match [walker.is_idle(), other.is_idle()] {
        [false, true] => matches!(rank(walker), Rank::Ticket { .. }),
        [true, true] => other.shove.is_none() && matches!(rank(walker), Rank::Ticket { .. }),
        [false, false] => walker.priority > other.priority && walker.shove.is_none(),
        [true, false] => false,
    }
}

/// `Less` if the first agent goes before the other, and `Equal` if neither does.
#[inline]
pub fn precedence(walker: &Walker, other: &Walker) -> Ordering {
    let is_plain = |it: &Walker| it.ticket.is_none() && it.shove.is_none();
    if walker.priority == other.priority && is_plain(walker) && is_plain(other) {
        return Ordering::Equal;
    }
    goes_before(other, walker).cmp(&goes_before(walker, other))
}

impl RightOfWay {
    /// `wishes` are the steps that agents would take if they were alone, and become those that they try to take.
    pub fn settle(
        &mut self,
        walkers: &mut [Walker],
        wishes: &mut [DVec2],
        neighbors: &Neighbors,
        paces: &[Pace],
        random: &mut fastrand::Rng,
    ) {
        self.hand_out_tickets(walkers, neighbors, paces);
        for (index, &wish) in wishes.iter().enumerate() {
            shove_others(walkers, index, wish, neighbors, paces, random);
        }
        for index in 0..walkers.len() {
            let walker = &walkers[index];
            let pace = &paces[index];
            // Pressing on behind an agent that waits would leave it no room to make way.
            let is_ahead = |other: &&Walker| {
                let toward = (other.at - walker.at).normalize_or(DVec2::X);
                walker.goes_with(other) && toward.dot(wishes[index].normalize_or_zero()) > 0.5
            };
            let waiters =
                neighbors.of[index].within(SPACING).map(|other| &walkers[other]).filter(|other| other.is_waiting());
            let hold_up = waiters.filter(is_ahead).filter_map(|other| Some(other.hold_up? + pace.dt)).reduce(f64::min);
            let hold_up = hold_up.filter(|&age| age < RELAYED && walker.flight.is_none());
            let walker = &mut walkers[index];
            walker.shove = walker.shove.map(|it| Shove { left: it.left - pace.dt, ..it }).filter(|it| it.left > 0.0);
            let makes_way = walker.shove.is_some_and(|shove| shove.rank < own_rank(walker));
            walker.hold_up = (walker.is_queuing || makes_way).then_some(0.0).or(hold_up);
            match walker.shove {
                Some(shove) => wishes[index] = shove.heading * pace.stride,
                None if hold_up.is_some() && !walker.is_queuing => wishes[index] = DVec2::ZERO,
                None => {}
            }
        }
    }

    fn hand_out_tickets(&mut self, walkers: &mut [Walker], neighbors: &Neighbors, paces: &[Pace]) {
        self.tickets.retain(|_, ticket| {
            ticket.in_vain += std::mem::replace(&mut ticket.dt, f64::INFINITY);
            ticket.in_vain < IN_VAIN
        });
        let least_priority = walkers.iter().map(|walker| walker.priority).min().unwrap_or(0);
        let last_order = walkers.iter().filter_map(|walker| Some(walker.order.as_ref()?.serial)).max().unwrap_or(0);
        for index in 0..walkers.len() {
            let walker = &walkers[index];
            let mut ticket = None;
            if let Some(order) = walker.order.as_ref().filter(|_| walker.unhindered < FREE) {
                let is_valid = |ticket: &u64| self.tickets.get(ticket).is_some_and(|it| order.serial <= it.last_order);
                let fellows = neighbors.of[index]
                    .among(walkers)
                    .filter(|other| other.ticket.is_some() && walker.goes_with(other));
                ticket = fellows.filter_map(|other| other.ticket).chain(walker.ticket).filter(is_valid).min();
                // It takes one before a lesser agent that it holds up can.
                let is_lesser = |other: &Walker| other.priority < walker.priority && other.ticket.is_none();
                let holds_up = || {
                    neighbors.of[index]
                        .among(walkers)
                        .any(|other| is_lesser(other) && other.stalled > 0.0 && !other.is_idle())
                };
                let is_stuck = walker.stalled > SHOVES_AFTER || walker.priority > least_priority && holds_up();
                if ticket.is_none() && is_stuck && walker.ticket.is_none() {
                    self.issued += 1;
                    ticket = Some(self.issued);
                }
                if let Some(ticket) = ticket {
                    let dt = paces[index].dt;
                    let held = self.tickets.entry(ticket).or_insert(Ticket { last_order, in_vain: 0.0, dt });
                    held.dt = held.dt.min(dt);
                    // Progress resets the ticket's clock. So does waiting, since a holder that waits has had no chance.
                    held.in_vain *= f64::from(!order.progress.has_just_advanced && !walker.is_waiting());
                }
            }
            let walker = &mut walkers[index];
            // An agent whose ticket has expired lets the others take theirs first.
            walker.stalled *= f64::from(ticket.is_some() || walker.ticket.is_none() || walker.flight.is_some());
            walker.ticket = ticket;
        }
    }
}

/// An agent that is shoved and cannot move shoves the next, with the same rank.
fn shove_others(
    walkers: &mut [Walker],
    index: usize,
    wish: DVec2,
    neighbors: &Neighbors,
    paces: &[Pace],
    random: &mut fastrand::Rng,
) {
    let walker = &walkers[index];
    let (at, own) = (walker.at, rank(walker));
    if matches!(own, Rank::Walking | Rank::Idle) || walker.shove.map_or(walker.is_waiting(), |_| walker.stalled < 0.1) {
        return;
    }
    let heading = walker.shove.map_or(wish.normalize_or_zero(), |shove| shove.heading);
    for other in neighbors.of[index].within(TOUCHING) {
        let (walker, blocker) = (&walkers[index], &walkers[other]);
        let toward = (blocker.at - at).normalize_or(DVec2::X);
        let pace = &paces[other];
        let is_in_the_way = toward.dot(heading) > 0.2;
        let is_going_along = own != Rank::InTheAir && walker.shove.is_none() && walker.goes_with(blocker)
            || blocker.shove.is_none() && blocker.motion.dot(heading) > 0.5 * blocker.speed;
        // Between the holders of one ticket, the earlier order goes first.
        let serial = |walker: &Walker| walker.order.as_ref().map_or(u64::MAX, |order| order.serial);
        let wins_a_tie = own != Rank::InTheAir
            && walker.shove.is_none()
            && walker.stalled > SHOVES_AFTER
            && serial(walker) < serial(blocker);
        let outranks = own < own_rank(blocker) && !is_going_along
            || own == own_rank(blocker) && wins_a_tie && blocker.stalled > SHOVES_AFTER;
        if is_in_the_way && outranks && own <= rank(blocker) {
            let lasts = if blocker.order.is_some() { SHOVE } else { NUDGE };
            let kept = blocker.shove.filter(|shove| shove.heading.dot(toward) > -0.3 && random.f64() > pace.dt / SHOVE);
            let heading = match kept {
                Some(shove) => shove.heading,
                None => way_out(blocker, walker, heading, walkers, &neighbors.of[other], pace, random),
            };
            walkers[other].shove = Some(Shove { rank: own, heading, left: lasts });
        }
    }
}

/// Where a blocker goes to make way: aside if there is room, and otherwise ahead of the shover until there is.
fn way_out(
    blocker: &Walker,
    shover: &Walker,
    heading: DVec2,
    walkers: &[Walker],
    near: &Near,
    pace: &Pace,
    random: &mut fastrand::Rng,
) -> DVec2 {
    let toward = (blocker.at - shover.at).normalize_or(heading);
    let Some(spot) = blocker.spot() else { return toward };
    let berth = 2.0 * blocker.radius_with(shover);
    // The longer it has been stuck, the less it trusts what it sees.
    let doubt = blocker.stalled.min(2.0);
    let phase = random.f64();
    let mut best = (f64::MIN, toward);
    for way in 0..WAYS_OUT {
        let direction = DVec2::from_angle(TAU * (f64::from(way) + phase) / f64::from(WAYS_OUT));
        if direction.dot(toward) < -0.3 {
            continue;
        }
        let end = pace.ground.slide(spot, spot.at + direction * berth).at;
        let aside = (heading.perp_dot(end - shover.at).abs() / berth).min(1.0);
        let away = end.distance(shover.at) / berth;
        let overlap = |other: &Walker| (1.0 - other.at.distance(end) / (2.0 * blocker.radius_with(other))).max(0.0);
        let crowding: f64 = near.among(walkers).map(overlap).sum();
        // An agent with no order keeps near its place, or a stream would carry it off.
        let onward = if aside == 1.0 && blocker.order.is_none() { 1.0 - away / 4.0 } else { away / 2.0 };
        let score = 2.0 * aside * aside + onward - crowding + doubt * random.f64();
        if score > best.0 {
            best = (score, (end - spot.at).normalize_or(direction));
        }
    }
    best.1
}
