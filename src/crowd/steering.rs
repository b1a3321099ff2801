//! One step of walking: where each agent wants to go, how it avoids the others, and the step that it takes.

use glam::{DVec2, Vec3Swizzles};

use super::neighbors::Neighbors;
use super::orca::{HORIZON, HalfPlane, best_velocity};
use super::order::Ending;
use super::pace::{LONGEST_STEP, Pace};
use super::right_of_way::RightOfWay;
use super::traffic::{self, Traffic};
use super::walker::{NEAREST, Walker};
use super::{gathering, progress};
use crate::mesh::Spot;

/// Without a little noise, as a share of the speed, a symmetric crowd deadlocks.
const JITTER: f64 = 0.06;
/// An agent finds its next corner again after this many steps, even if it has stayed in one polygon.
const STEPS_TO_AN_AIM: u64 = 6;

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
    pub fn step(&mut self, walkers: &mut [Walker], pace: &Pace) -> Vec<(usize, Ending)> {
        let Pace { radius, height, stride, .. } = *pace;
        let (reach, rise) = if radius > 0.0 {
            (2.0 * radius + (HORIZON * radius).max(2.0 * stride), 0.9 * height)
        } else {
            (1e-3, 0.0)
        };
        self.count += 1;
        self.neighbors.find(walkers.iter().map(Walker::position), reach, rise);
        // Two agents that each go at most half way to the other cannot jump past each other.
        let room = |distance: f64| (distance / 2.0 - radius).max(LONGEST_STEP * radius).min(stride);
        self.strides.clear();
        self.strides.extend(self.neighbors.of.iter().map(|near| near.nearest().map_or(stride, room)));

        self.traffic.update(walkers, pace);
        self.wishes.clear();
        for (index, near) in self.neighbors.of.iter().enumerate() {
            walkers[index].aim.take_if(|_| (self.count + index as u64).is_multiple_of(STEPS_TO_AN_AIM));
            let wish = match walkers[index] {
                Walker { order: None, flight: None, .. } => gathering::return_home(walkers, index, near, pace),
                _ => wish(&mut walkers[index], &mut self.traffic, pace),
            };
            self.wishes.push(wish.clamp_length_max(self.strides[index]));
        }
        gathering::skirt(walkers, &mut self.wishes, &self.neighbors, pace);
        self.right_of_way.settle(walkers, &mut self.wishes, &self.neighbors, pace, &mut self.random);
        self.avoid(walkers, pace);
        for index in 0..walkers.len() {
            match walkers[index].flight {
                Some(_) => traffic::fly(walkers, index, &self.neighbors.of[index], self.strides[index], pace),
                None => self.walk(walkers, index, pace),
            }
        }
        let mut endings = gathering::arrivals(walkers, &self.neighbors, pace);
        endings.extend(progress::update(walkers, &self.neighbors, pace));
        endings
    }

    fn avoid(&mut self, walkers: &[Walker], pace: &Pace) {
        let mut planes = Vec::new();
        self.steps.clear();
        for (index, (walker, near)) in walkers.iter().zip(&self.neighbors.of).enumerate() {
            let (wish, stride) = (self.wishes[index].clamp_length_max(self.strides[index]), self.strides[index]);
            let is_calm = wish == DVec2::ZERO && near.iter().all(|other| self.wishes[other] == DVec2::ZERO);
            if is_calm || near.nearest().is_none() || walker.flight.is_some() {
                self.steps.push(wish);
                continue;
            }
            planes.clear();
            planes.extend(near.among(walkers).map(|other| {
                // An agent in the air cannot step aside, so this one does all of the avoiding.
                let share = if other.polygon.is_some() { 0.5 } else { 1.0 };
                let velocities = [walker, other].map(|it| it.last_step / stride);
                HalfPlane::avoiding((other.at - walker.at) / pace.radius, velocities, share)
            }));
            let noise = DVec2::new(self.random.f64() - 0.5, self.random.f64() - 0.5) * 2.0 * JITTER * wish.length();
            self.steps.push(best_velocity(&planes, (wish + noise) / stride) * stride);
        }
    }

    /// Agents step one after another, each against where the others now are, so that no two ever come too near.
    fn walk(&mut self, walkers: &mut [Walker], index: usize, pace: &Pace) {
        let (walker, near, longest) = (&walkers[index], &self.neighbors.of[index], self.strides[index]);
        let Some(start) = walker.spot() else { return };
        let blocker = |to: DVec2| {
            near.iter().map(|other| walkers[other].at).find(|other| {
                other.distance_squared(to) < (NEAREST * pace.radius).powi(2).min(other.distance_squared(walker.at))
            })
        };
        let push = |other: usize| {
            // Two agents in the very same place part in opposite directions, along a line that depends on both.
            let fallback = DVec2::from_angle((index + other) as f64) * if index < other { 1.0 } else { -1.0 };
            let offset = walker.at - walkers[other].at;
            offset.try_normalize().unwrap_or(fallback) * (2.0 - offset.length() / pace.radius).max(0.0) * longest * 1.5
        };
        let stride = (self.steps[index] + near.iter().map(push).sum::<DVec2>()).clamp_length_max(longest);
        let mut end = start;
        if stride.length_squared() > (1e-3 * longest).powi(2) {
            let step = |stride: DVec2| {
                let length = |end: &Spot| end.position().distance(start.position());
                let end = pace.ground.slide(start, start.at + stride);
                if length(&end) <= longest * 1.001 {
                    return end;
                }
                // The step came out too long, uphill or round a corner. The shorter one is only limited in plan.
                let end = pace.ground.slide(start, start.at + stride * (longest / length(&end)));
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
        walker.last_step = end.at - start.at;
        let is_stalled = wish != DVec2::ZERO && walker.last_step.dot(wish) < 0.25 * wish.length_squared();
        walker.stalled =
            if is_stalled { walker.stalled + pace.dt } else { (walker.stalled.min(2.0) - 2.0 * pace.dt).max(0.0) };
        walker.unhindered = if walker.is_hindered() { 0.0 } else { walker.unhindered + pace.dt };
        walker.stand(end, pace.ground.mesh);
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
    (aim == stop).then(|| traffic.approach(walker, stop, pace)).flatten().unwrap_or(aim - at)
}
