//! One step of walking: where each agent wants to go, how it avoids the others, and the step that it takes.

use std::cmp::Ordering;

use glam::{DVec2, Vec3Swizzles};

use super::neighbors::{Neighbors, Presence};
use super::orca::{HORIZON, HalfPlane, best_velocity};
use super::order::Ending;
use super::pace::{LONGEST_STEP, Pace};
use super::right_of_way::{RightOfWay, precedence};
use super::traffic::{self, Traffic};
use super::walker::{Control, NEAREST, Walker};
use super::{gathering, progress};
use crate::mesh::Spot;

/// Without a little noise, as a share of the speed, a symmetric crowd deadlocks.
const JITTER: f64 = 0.06;
/// An agent finds its next corner again after this many steps, even if it has stayed in one polygon.
const STEPS_TO_AN_AIM: u64 = 6;
/// A step may go this many radii past a corner. One that ended on it could be pushed back behind it for ever.
const OVERSHOOT: f64 = 0.25;

#[derive(Debug)]
pub struct Steering {
    neighbors: Neighbors,
    traffic: Traffic,
    right_of_way: RightOfWay,
    /// For each agent: how far it may go, the step that it would like, and the one that avoids the others.
    strides: Vec<f64>,
    wishes: Vec<DVec2>,
    steps: Vec<DVec2>,
    random: fastrand::Rng,
    count: u64,
}

impl Steering {
    pub fn new(seed: u64) -> Self {
        let (neighbors, traffic, right_of_way, strides, wishes, steps) = Default::default();
        let random = fastrand::Rng::with_seed(seed);
        Self { neighbors, traffic, right_of_way, strides, wishes, steps, random, count: 0 }
    }

    /// Returns the agents whose orders end.
    pub fn step(&mut self, walkers: &mut [Walker], paces: &mut [Pace]) -> Vec<(usize, Ending)> {
        self.count += 1;
        self.neighbors.find(walkers.iter().zip(&*paces).map(|(walker, pace)| Presence {
            at: walker.position(),
            radius: walker.radius as f32,
            height: walker.stature as f32,
            sight: (HORIZON * walker.radius).max(2.0 * pace.stride) as f32,
        }));
        let is_one_pace = paces.iter().all(|pace| pace.own_dt == paces[0].own_dt);
        self.strides.clear();
        for (index, near) in self.neighbors.of.iter().enumerate() {
            // Two agents that each go at most half way to the other cannot jump past each other.
            let radii = near.nearest().map(|radii| (radii / 2.0 - 1.0).max(LONGEST_STEP));
            self.strides.push(radii.map_or(f64::MAX, |radii| radii * walkers[index].radius).min(paces[index].stride));
            if !is_one_pace {
                let of_others = near.among(paces).map(|pace| pace.own_dt).filter(|&dt| dt > 0.0);
                paces[index].dt = of_others.fold(paces[index].own_dt, f64::min);
            }
        }

        self.traffic.update(walkers, paces);
        self.wishes.clear();
        for (index, (near, pace)) in self.neighbors.of.iter().zip(&*paces).enumerate() {
            let walker = &mut walkers[index];
            walker.aim.take_if(|_| (self.count + index as u64).is_multiple_of(STEPS_TO_AN_AIM));
            let stride = self.strides[index];
            self.wishes.push(match walker.control {
                Control::Player { .. } => walker.motion * pace.seconds,
                Control::Velocity(velocity) if walker.flight.is_none() => {
                    (velocity * pace.seconds).clamp_length_max(stride)
                }
                _ if walker.is_idle() => gathering::return_home(walkers, index, near, pace).clamp_length_max(stride),
                _ => wish(walker, &mut self.traffic, pace).clamp_length_max(stride),
            });
        }
        gathering::skirt(walkers, &mut self.wishes, &self.neighbors, paces);
        self.right_of_way.settle(walkers, &mut self.wishes, &self.neighbors, paces, &mut self.random);
        self.avoid(walkers, paces);
        for (index, pace) in paces.iter().enumerate() {
            match walkers[index].flight {
                Some(_) => traffic::fly(walkers, index, &self.neighbors.of[index], self.strides[index], pace),
                None => self.walk(walkers, index, pace),
            }
        }
        let mut endings = gathering::arrivals(walkers, &self.neighbors, paces);
        endings.extend(progress::update(walkers, &self.neighbors, paces));
        endings
    }

    fn avoid(&mut self, walkers: &[Walker], paces: &[Pace]) {
        let mut planes = Vec::new();
        self.steps.clear();
        for (index, (walker, near)) in walkers.iter().zip(&self.neighbors.of).enumerate() {
            let stride = self.strides[index];
            let wish = self.wishes[index].clamp_length_max(stride);
            let is_calm = wish == DVec2::ZERO && near.iter().all(|other| self.wishes[other] == DVec2::ZERO);
            if is_calm || near.nearest().is_none() || walker.polygon.is_none() || stride == 0.0 {
                self.steps.push(wish);
                continue;
            }
            let scale = paces[index].seconds / stride;
            let per_radius = walker.radius.recip();
            planes.clear();
            for other in near.among(walkers) {
                let Some(share) = share_of(walker, other) else { continue };
                let offset = (other.at - walker.at) * per_radius;
                let size = walker.radius_with(other) * per_radius;
                planes.push(HalfPlane::avoiding(offset, size, [walker.motion * scale, other.motion * scale], share));
            }
            let noise = DVec2::new(self.random.f64() - 0.5, self.random.f64() - 0.5) * 2.0 * JITTER * wish.length();
            self.steps.push(best_velocity(&planes, (wish + noise) / stride) * stride);
        }
    }

    /// Agents step one after another, each against where the others now are, so that no two ever come too near.
    fn walk(&mut self, walkers: &mut [Walker], index: usize, pace: &Pace) {
        let (walker, near, longest) = (&walkers[index], &self.neighbors.of[index], self.strides[index]);
        let Some(start) = walker.spot() else { return };
        let blocker = |to: DVec2| {
            let least = |other: &Walker| {
                (NEAREST * walker.radius_with(other)).powi(2).min(other.at.distance_squared(walker.at))
            };
            near.among(walkers).find(|other| other.at.distance_squared(to) < least(other)).map(|other| other.at)
        };
        let mut stride = self.steps[index];
        for other in near.within(2.0 + LONGEST_STEP) {
            let offset = walker.at - walkers[other].at;
            let overlap = 2.0 - offset.length() / walker.radius_with(&walkers[other]);
            // Two agents in the very same place part in opposite directions, along a line that depends on both.
            let fallback = || DVec2::from_angle((index + other) as f64) * if index < other { 1.0 } else { -1.0 };
            if overlap > 0.0 {
                stride += offset.try_normalize().unwrap_or_else(fallback) * overlap * longest * 1.5;
            }
        }
        let stride = stride.clamp_length_max(longest);
        let mut end = start;
        if stride.length_squared() > (1e-3 * longest).powi(2) {
            let step = |stride: DVec2| {
                let length = |end: &Spot| end.position().distance(start.position());
                let end = pace.ground.slide(start, start.at + stride);
                if length(&end) <= longest * 1.001 {
                    return end;
                }
                // The step came out too long, uphill or round a corner. The shorter one is only limited in plan.
                let share = longest / length(&end);
                if end.poly == start.poly {
                    let height = start.height + (end.height - start.height) * share;
                    return Spot { at: start.at.lerp(end.at, share), height, ..end };
                }
                let end = pace.ground.slide(start, start.at + stride * share);
                if end.at.distance(start.at) <= longest * 1.001 { end } else { start }
            };
            end = step(stride);
            if let Some(other) = blocker(end.at) {
                end = Some(step(stride.reject_from(other - start.at)))
                    .filter(|end| blocker(end.at).is_none())
                    .unwrap_or(start);
            }
        }
        let (walker, wish) = (&mut walkers[index], self.wishes[index].clamp_length_max(longest));
        let step = end.at - start.at;
        walker.motion = step / pace.seconds;
        let is_stalled = wish != DVec2::ZERO && step.dot(wish) < 0.25 * wish.length_squared();
        walker.stalled =
            if is_stalled { walker.stalled + pace.dt } else { (walker.stalled.min(2.0) - 2.0 * pace.dt).max(0.0) };
        walker.unhindered = if walker.is_hindered() { 0.0 } else { walker.unhindered + pace.dt };
        walker.stand(end, pace.ground.mesh);
    }
}

/// How much of the avoiding an agent does. `None` if it has the right of way, and keeps its line.
fn share_of(walker: &Walker, other: &Walker) -> Option<f64> {
    match precedence(walker, other) {
        _ if other.polygon.is_none() || other.speed == 0.0 => Some(1.0),
        Ordering::Less => None,
        Ordering::Equal => Some(walker.speed / (walker.speed + other.speed)),
        Ordering::Greater => Some(1.0),
    }
}

/// The step that an agent would take if it were alone.
fn wish(walker: &mut Walker, traffic: &mut Traffic, pace: &Pace) -> DVec2 {
    let (stride, at) = (pace.stride, walker.at);
    walker.is_queuing = false;
    if let Some(flight) = walker.flight {
        return (flight.target().xz() - at).normalize_or(DVec2::X) * stride;
    }
    let Some(corridor) = walker.corridor().filter(|_| walker.polygon.is_some()) else { return DVec2::ZERO };
    let (stop, aim) = (corridor.next_stop(), walker.aim.filter(|aim| aim.distance(at) > stride));
    let (aim, way) = aim.map_or_else(|| (corridor.aim(at, 1e-3 * stride), corridor.way()), |aim| (aim, walker.way));
    (walker.aim, walker.way) = (Some(aim), way);
    if aim == stop {
        return traffic.approach(walker, stop, pace).unwrap_or(aim - at);
    }
    aim - at + (aim - at).normalize_or_zero() * OVERSHOOT * walker.radius
}
