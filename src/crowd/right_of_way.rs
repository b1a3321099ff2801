//! Who makes way for whom, where two cannot pass.
//!
//! An agent that is stuck takes a ticket, and shares it with those beside it who are going the same way. The holders of
//! the older ticket shove the others aside, and those wait. So a door lets a stream through one way, and then the other.
//! Two crowds that have mixed hardly move, so a turn lasts until all who were sent before it began are through.

use std::collections::BTreeMap;

use glam::DVec2;

use super::neighbors::Neighbors;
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
/// The best rank, so that nobody stands in the way of an agent that is about to land from a link.
const IN_THE_AIR: u64 = 0;
/// An agent that is held up on its way home only outranks those with no ticket.
const GOING_HOME: u64 = u64::MAX - 1;
const NO_TICKET: u64 = u64::MAX;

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
}

fn own_rank(walker: &Walker) -> u64 {
    match walker {
        Walker { flight: Some(_), .. } => IN_THE_AIR,
        Walker { shove: None, is_astray: true, stalled, .. } if *stalled > 0.0 => GOING_HOME,
        _ => walker.ticket.unwrap_or(NO_TICKET),
    }
}

fn rank(walker: &Walker) -> u64 {
    walker.shove.map_or(own_rank(walker), |shove| shove.rank)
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
        self.hand_out_tickets(walkers, neighbors, paces[0].dt);
        for (index, &wish) in wishes.iter().enumerate() {
            shove_others(walkers, index, wish, neighbors, paces, random);
        }
        for index in 0..walkers.len() {
            let (walker, heading) = (&walkers[index], wishes[index].normalize_or_zero());
            let pace = &paces[walker.group];
            // Pressing on behind an agent that waits would leave it no room to make way.
            let is_ahead = |other: &&Walker| {
                let (toward, distance) = (other.at - walker.at).normalize_and_length();
                distance < SPACING * walker.radius_with(other) && toward.dot(heading) > 0.5 && walker.goes_with(other)
            };
            let waiters = neighbors.of[index].among(walkers).filter(|other| other.is_waiting());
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

    fn hand_out_tickets(&mut self, walkers: &mut [Walker], neighbors: &Neighbors, dt: f64) {
        self.tickets.retain(|_, Ticket { in_vain, .. }| {
            *in_vain += dt;
            *in_vain < IN_VAIN
        });
        let last_order = walkers.iter().filter_map(|walker| Some(walker.order.as_ref()?.serial)).max().unwrap_or(0);
        for index in 0..walkers.len() {
            let walker = &walkers[index];
            let mut ticket = None;
            if let Some(order) = walker.order.as_ref().filter(|_| walker.unhindered < FREE) {
                let is_valid = |ticket: &u64| self.tickets.get(ticket).is_some_and(|it| order.serial <= it.last_order);
                let fellows = neighbors.of[index].among(walkers).filter(|other| walker.goes_with(other));
                ticket = fellows.filter_map(|other| other.ticket).chain(walker.ticket).filter(is_valid).min();
                if ticket.is_none() && walker.stalled > SHOVES_AFTER && walker.ticket.is_none() {
                    self.issued += 1;
                    ticket = Some(self.issued);
                }
                if let Some(held) =
                    ticket.map(|ticket| self.tickets.entry(ticket).or_insert(Ticket { last_order, in_vain: 0.0 }))
                {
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
    let heading = walker.shove.map_or(wish.normalize_or_zero(), |shove| shove.heading);
    if own == NO_TICKET || walker.shove.map_or(walker.is_waiting(), |_| walker.stalled < 0.1) {
        return;
    }
    for other in neighbors.of[index].iter() {
        let (walker, blocker) = (&walkers[index], &walkers[other]);
        let ((toward, distance), pace) = ((blocker.at - at).normalize_and_length(), &paces[blocker.group]);
        let is_in_the_way = distance < TOUCHING * walker.radius_with(blocker) && toward.dot(heading) > 0.2;
        let is_going_along = own != IN_THE_AIR && walker.shove.is_none() && walker.goes_with(blocker)
            || blocker.shove.is_none() && blocker.last_step.dot(heading) > 0.5 * pace.stride;
        // Between the holders of one ticket, the earlier order goes first.
        let serial = |walker: &Walker| walker.order.as_ref().map_or(u64::MAX, |order| order.serial);
        let wins_a_tie = own != IN_THE_AIR
            && walker.shove.is_none()
            && walker.stalled > SHOVES_AFTER
            && serial(walker) < serial(blocker);
        let outranks = own < own_rank(blocker) && !is_going_along
            || own == own_rank(blocker) && wins_a_tie && blocker.stalled > SHOVES_AFTER;
        if is_in_the_way && outranks && own <= rank(blocker) {
            let aside = heading.perp() * heading.perp_dot(toward).signum();
            // That way may be a wall, so an agent that stays stuck tries other headings, each for a while.
            let heading = match blocker.shove {
                Some(shove) if shove.heading.dot(toward) > -0.3 && random.f64() > pace.dt / SHOVE => shove.heading,
                Some(_) if blocker.stalled > SHOVES_AFTER => {
                    toward.rotate(DVec2::from_angle(3.6 * (random.f64() - 0.5)))
                }
                // An agent with no order slips back past the shover, or a stream would carry it off.
                _ => (heading * if blocker.order.is_some() { 1.0 } else { -0.3 } + aside).normalize(),
            };
            walkers[other].shove =
                Some(Shove { rank: own, heading, left: if blocker.order.is_some() { SHOVE } else { NUDGE } });
        }
    }
}
