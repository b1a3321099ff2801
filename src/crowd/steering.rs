//! One tick of walking: where each agent wants to go, how it avoids the others, and the step that it takes.

use std::borrow::Cow;

use glam::{DVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::neighbors::Neighbors;
use super::walker::{Ending, SETTLES_AFTER, SHOVES_AFTER, Shove, TOUCHING, Walker};
use super::{TICK, gathering};
use crate::geometry::Point;
use crate::mesh::Spot;
use crate::path::Ground;
use crate::scene::Agent;

/// How far ahead agents look out for each other, in seconds.
const HORIZON: f32 = 0.8;
/// No step ever brings two agents nearer than this many radii.
const NEAREST: f64 = 1.6;
/// How many radii an agent on a link keeps behind the next, whose line to the landing may pass nearer.
const BEHIND: f64 = 2.3;
/// Without a little noise, as a share of the speed, a symmetric crowd deadlocks.
const JITTER: f64 = 0.06;
/// One that has shoved for this many seconds in vain has cornered the other, and gives way itself.
const GIVING_WAY: f64 = 4.0;
const SHOVE_TICKS: u64 = 15;
/// An agent finds its next corner again after this many ticks, even if it has stayed in one polygon.
const AIM_TICKS: u64 = 6;

#[derive(Debug)]
pub struct Steering {
    neighbors: Neighbors,
    wishes: Vec<DVec2>,
    velocities: Vec<DVec2>,
    random: fastrand::Rng,
    /// Of those that have given way, which is after every order's own.
    last_rank: u64,
}

/// Those who are on a link.
struct Traffic {
    is_return: bool,
    is_held_up: bool,
}

pub struct Scope<'a> {
    pub ground: &'a Ground<'a>,
    pub agent: Agent,
    pub tick: u64,
}

impl Steering {
    pub fn new(seed: u64) -> Self {
        Self {
            neighbors: Neighbors::default(),
            wishes: Vec::new(),
            velocities: Vec::new(),
            random: fastrand::Rng::with_seed(seed),
            last_rank: u64::MAX / 2,
        }
    }

    /// Returns the agents that have arrived, each with where its goal is.
    pub fn step(&mut self, walkers: &mut [Walker], scope: &Scope) -> Vec<(usize, Ending)> {
        let Agent { radius, height, speed, .. } = scope.agent;
        let reach = if radius > 0.0 {
            2.0 * radius + (speed * f64::from(HORIZON)).clamp(2.0 * radius, 12.0 * radius).max(2.0 * speed * TICK)
        } else {
            1e-3
        };
        self.neighbors.find(walkers.iter().map(Walker::position), reach, if radius > 0.0 { 0.9 * height } else { 0.0 });
        let mut traffic: FxHashMap<usize, Traffic> = FxHashMap::default();
        for (leap, stalled) in walkers.iter().filter_map(|walker| Some((walker.leap?, walker.stalled))) {
            traffic.entry(leap.link).or_insert(Traffic { is_return: leap.is_return, is_held_up: false }).is_held_up |=
                stalled > 0.0;
        }
        self.wishes.clear();
        self.wishes.extend(walkers.iter_mut().zip(0..).map(|(walker, index)| wish(walker, index, &mut traffic, scope)));
        gathering::skirt(walkers, &mut self.wishes, &self.neighbors, radius);
        self.shove(walkers, scope);
        self.avoid(walkers, scope);
        (0..walkers.len()).for_each(|index| self.walk(walkers, index, scope));
        gathering::arrivals(walkers, &self.neighbors, radius)
    }

    /// An agent that is stuck tells weaker ones in its way to back off, and they pass that on. That clears a door that
    /// is too narrow for two.
    fn shove(&mut self, walkers: &mut [Walker], scope: &Scope) {
        let rank = |walker: &Walker| {
            walker.shove.map(|shove| shove.rank).or(walker.order.as_ref().map(|order| order.rank)).unwrap_or(u64::MAX)
        };
        for index in 0..walkers.len() {
            let Walker { order: own_order, shove, stalled, leap, .. } = &mut walkers[index];
            if let Some(order) =
                own_order.as_mut().filter(|_| shove.is_none() && leap.is_none() && *stalled > GIVING_WAY)
            {
                self.last_rank += 1;
                (order.rank, *stalled) = (self.last_rank, SHOVES_AFTER);
            }
            let (walker, heading) = (&walkers[index], self.wishes[index].normalize_or_zero());
            let (at, own) = (walker.at, if walker.leap.is_some() { 0 } else { rank(walker) });
            if walker.stalled < if walker.shove.is_some() || walker.leap.is_some() { 0.1 } else { SHOVES_AFTER } {
                continue;
            }
            for other in self.neighbors.of[index].iter() {
                let (toward, distance) = (walkers[other].at - at).normalize_and_length();
                let is_in_the_way = distance < TOUCHING * scope.agent.radius && toward.dot(heading) > 0.2;
                let is_going_along = walkers[other].shove.is_none()
                    && self.wishes[other].dot(heading) > 0.5 * scope.agent.speed
                    && walkers[other].stalled < SHOVES_AFTER;
                if is_in_the_way
                    && !is_going_along
                    && own <= rank(&walkers[other])
                    && own < walkers[other].order.as_ref().map_or(u64::MAX, |order| order.rank)
                    && walkers[other].leap.is_none()
                {
                    let aside = heading.perp() * heading.perp_dot(toward).signum();
                    // That way may be a wall, so one that does not get on tries others, each for a while.
                    let heading = match walkers[other].shove {
                        Some(shove) if shove.heading.dot(toward) > -0.3 && self.random.u64(..SHOVE_TICKS) > 0 => {
                            shove.heading
                        }
                        Some(_) if walkers[other].stalled > SHOVES_AFTER => {
                            toward.rotate(DVec2::from_angle(3.6 * (self.random.f64() - 0.5)))
                        }
                        _ => (heading + aside).normalize(),
                    };
                    walkers[other].shove = Some(Shove { rank: own, heading, until: scope.tick + SHOVE_TICKS });
                }
            }
        }
    }

    fn avoid(&mut self, walkers: &[Walker], scope: &Scope) {
        // In units of the agent's speed, so that the solver's tolerances hold at any scale.
        let speed = scope.agent.speed;
        let scaled = |vector: DVec2| dodgy_2d::Vec2::from((vector / speed).as_vec2().to_array());
        let body = |walker: &Walker, offset: DVec2| dodgy_2d::Agent {
            position: scaled(offset),
            velocity: scaled(walker.velocity),
            radius: (1.02 * scope.agent.radius / speed) as f32,
            avoidance_responsibility: if walker.leap.is_some() || walker.footing.is_none() { 1e-3 } else { 1.0 },
        };
        let options =
            dodgy_2d::AvoidanceOptions { obstacle_margin: 0.0, time_horizon: HORIZON, obstacle_time_horizon: 1.0 };
        let mut others = Vec::new();
        self.velocities.clear();
        for ((walker, near), &wish) in walkers.iter().zip(&self.neighbors.of).zip(&self.wishes) {
            let is_calm = wish == DVec2::ZERO && near.iter().all(|other| self.wishes[other] == DVec2::ZERO);
            if is_calm || near.iter().next().is_none() || walker.leap.is_some() {
                self.velocities.push(wish);
                continue;
            }
            let noise = DVec2::new(self.random.f64() - 0.5, self.random.f64() - 0.5) * 2.0;
            // The solver draws random numbers of its own for two agents that coincide exactly.
            let apart = noise * 1e-4 * scope.agent.radius;
            others.clear();
            others.extend(
                near.iter().map(|other| Cow::Owned(body(&walkers[other], walkers[other].at - walker.at + apart))),
            );
            let wish = scaled(wish + noise * JITTER * wish.length());
            let velocity = body(walker, DVec2::ZERO).compute_avoiding_velocity(
                &others,
                &[],
                wish,
                1.0,
                4.0 * TICK as f32,
                &options,
            );
            self.velocities.push(
                Some(DVec2::new(velocity.x.into(), velocity.y.into()) * speed)
                    .filter(|velocity| velocity.is_finite())
                    .unwrap_or_default(),
            );
        }
    }

    /// Agents step one after another, each against where the others now are, so that no two ever come too near.
    fn walk(&mut self, walkers: &mut [Walker], index: usize, scope: &Scope) {
        let (walker, near, radius) = (&walkers[index], &self.neighbors.of[index], scope.agent.radius);
        let longest = scope.agent.speed * TICK;
        let blocker = |to: DVec2| {
            near.iter().map(|other| walkers[other].at).find(|other| {
                other.distance_squared(to) < (NEAREST * radius).powi(2).min(other.distance_squared(walker.at))
            })
        };
        if let Some(leap) = walker.leap {
            let to = walker.position().move_towards(leap.landing, longest);
            // Those in the air never wait for each other both ways. On one link, the one behind keeps a wider berth.
            let place = |index: usize| (walkers[index].position().distance(leap.landing), index);
            let berth = |other: usize| match walkers[other].leap {
                // It jumps over one whom it has cornered.
                None if walker.stalled < 2.0 * GIVING_WAY || to.distance(leap.landing) < 4.0 * radius => NEAREST,
                Some(theirs)
                    if place(other) < place(index) && (theirs == leap || to.distance(leap.landing) < 4.0 * radius) =>
                {
                    BEHIND
                }
                _ => 0.0,
            };
            let is_held = near.iter().any(|other| {
                let (berth, other) = (berth(other), walkers[other].position());
                other.distance(to) < (berth * radius).min(other.distance(walker.position()))
            });
            return fly(&mut walkers[index], (!is_held).then_some(to), scope);
        }
        let Some(start) = walker.spot() else { return };
        let push = |other: usize| {
            // Two in the very same place part along a line that depends on both, so each goes its own way.
            let fallback = DVec2::from_angle((index + other) as f64) * if index < other { 1.0 } else { -1.0 };
            let offset = walker.at - walkers[other].at;
            offset.try_normalize().unwrap_or(fallback) * (2.0 * radius - offset.length()).max(0.0) * 0.35
        };
        let stride = (self.velocities[index] * TICK + near.iter().map(push).sum::<DVec2>()).clamp_length_max(longest);
        let mut end = start;
        if stride.length_squared() > (1e-3 * longest).powi(2) {
            let step = |stride: DVec2| {
                let length = |end: &Spot| end.position().distance(start.position());
                let end = scope.ground.slide(start, start.at + stride);
                if length(&end) <= longest * 1.001 {
                    return end;
                }
                // Uphill, or round a corner. A step is taken whole, so only its length in plan is bound.
                let end = scope.ground.slide(start, start.at + stride * (longest / length(&end)));
                if end.at.distance(start.at) <= longest * 1.001 { end } else { start }
            };
            end = step(stride);
            if let Some(other) = blocker(end.at) {
                end = Some(step(stride.reject_from(other - start.at)))
                    .filter(|end| blocker(end.at).is_none())
                    .unwrap_or(start);
            }
        }
        let (walker, wish) = (&mut walkers[index], self.wishes[index]);
        walker.velocity = (end.at - start.at) / TICK;
        let is_stalled = wish != DVec2::ZERO && walker.velocity.dot(wish) < 0.25 * wish.length_squared();
        walker.stalled =
            if is_stalled { walker.stalled + TICK } else { (walker.stalled.min(2.0) - 2.0 * TICK).max(0.0) };
        stand(walker, end, scope);
    }
}

/// The velocity that an agent would have if it were alone. `traffic` has the links that are in use.
fn wish(walker: &mut Walker, index: u64, traffic: &mut FxHashMap<usize, Traffic>, scope: &Scope) -> DVec2 {
    let (Agent { radius, speed, .. }, at) = (scope.agent, walker.at);
    let toward = |place: DVec2, most: f64| ((place - at) / TICK).clamp_length_max(most);
    walker.shove.take_if(|shove| shove.until <= scope.tick);
    if let Some(leap) = walker.leap {
        return (leap.landing.xz() - at).normalize_or(DVec2::X) * speed;
    } else if walker.footing.is_none() {
        return DVec2::ZERO;
    } else if let Some(shove) = walker.shove {
        return shove.heading * speed;
    }
    let Some(corridor) = walker.order.as_ref().and_then(|order| order.corridor.as_ref()) else {
        let is_astray = walker.order.is_none() && at.distance(walker.post) > 0.5 * radius + 1e-3;
        // If it cannot get back, it stays where it is.
        walker.post =
            if is_astray && walker.stalled < 4.0 || walker.order.is_none() && !is_astray { walker.post } else { at };
        return if is_astray { toward(walker.post, speed / 2.0) } else { DVec2::ZERO };
    };
    let (stop, leap) = corridor.next_stop();
    let is_due = (scope.tick + index).is_multiple_of(AIM_TICKS);
    let aim = walker
        .aim
        .filter(|aim| !is_due && aim.distance(at) > speed * TICK)
        .unwrap_or_else(|| corridor.aim(at, 1e-3 * speed * TICK));
    walker.aim = Some(aim);
    match leap.filter(|_| aim == stop && at.distance(stop) < 6.0 * radius + speed * TICK) {
        Some(leap) if traffic.get(&leap.link).is_some_and(|others| others.is_return != leap.is_return) => {
            // Out of the way of those who are coming over it.
            if at.distance(stop) < 4.0 * radius { (at - stop).normalize_or(DVec2::X) * speed } else { DVec2::ZERO }
        }
        // More of them could hem in whoever holds them up.
        Some(leap) if traffic.get(&leap.link).is_some_and(|others| others.is_held_up) => DVec2::ZERO,
        // The longer it is held up, the farther from the link's end it takes off.
        Some(leap) if at.distance(stop) <= radius * (0.25 + 2.0 * (walker.stalled / SETTLES_AFTER).floor()) + 1e-3 => {
            traffic.insert(leap.link, Traffic { is_return: leap.is_return, is_held_up: true });
            (walker.leap, walker.footing, walker.stalled) = (Some(leap), None, 0.0);
            DVec2::ZERO
        }
        _ => toward(aim, speed),
    }
}

/// `to` is `None` while the way is not clear.
fn fly(walker: &mut Walker, to: Option<glam::DVec3>, scope: &Scope) {
    let Some(to) = to else { return (walker.velocity, walker.stalled) = (DVec2::ZERO, walker.stalled + TICK) };
    (walker.velocity, walker.at, walker.height, walker.stalled) =
        ((to.xz() - walker.at) / TICK, to.xz(), Some(to.y), 0.0);
    if walker.leap.take_if(|leap| leap.landing == to).is_some() {
        let mesh = scope.ground.mesh;
        let order = walker.order.as_mut();
        match (mesh.locate(Point::from(to), mesh.body.snap), order) {
            (Some(spot), order) => {
                order.and_then(|order| order.corridor.as_mut()).into_iter().for_each(|corridor| corridor.land());
                stand(walker, spot, scope);
            }
            (None, Some(order)) => order.restart(),
            (None, None) => {}
        }
        walker.post = walker.at;
    }
}

fn stand(walker: &mut Walker, spot: Spot, scope: &Scope) {
    if let Some(order) = walker.order.as_mut().filter(|order| !order.is_complete) {
        order.explored += walker.at.distance(spot.at);
    }
    (walker.at, walker.height) = (spot.at, Some(spot.height));
    if walker.footing.is_none_or(|(poly, _)| poly != spot.poly) {
        (walker.footing, walker.aim) = (Some((spot.poly, scope.ground.mesh.id_of(spot.poly))), None);
        if let Some(order) = &mut walker.order
            && order.corridor.as_mut().is_some_and(|corridor| !corridor.follow(spot.poly, scope.ground.mesh))
        {
            order.restart();
        }
    }
}
