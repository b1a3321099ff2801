//! Arriving, alone at a goal or in a group that has gathered there, and staying.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::corridor::Corridor;
use super::neighbors::{Near, Neighbors};
use super::order::Ending;
use super::pace::Pace;
use super::walker::{SETTLES_AFTER, TOUCHING, Walker};

/// After this many seconds of going round a group, an agent settles where it is.
const LONGEST_SKIRT: f64 = 4.0;
/// How far it turns from the goal to go round, in radians.
const SKIRT_ANGLE: f64 = 1.1;
/// An agent that has been kept from home for this many seconds stays where it is: if it is near, and if it is astray.
const LONGEST_RETURN: [f64; 2] = [5.0, 20.0];
/// An agent this many radii from home is astray.
const ASTRAY: f64 = 4.0;

/// The goal of an agent that is on the last stretch of a complete path.
fn goal_ahead(walker: &Walker) -> Option<DVec2> {
    let order = walker.order.as_ref().filter(|order| order.is_complete && walker.flight.is_none())?;
    Some(order.corridor.as_ref().filter(|corridor| !corridor.has_links())?.end())
}

/// Whether an agent touches one that has arrived at the same goal, with no wall between them.
fn meets_group(walkers: &[Walker], index: usize, goal: DVec2, neighbors: &Neighbors, paces: &[Pace]) -> bool {
    let (walker, Some(spot)) = (&walkers[index], walkers[index].spot()) else { return false };
    neighbors.of[index].within(TOUCHING + 1.0).map(|other| &walkers[other]).any(|other| {
        // A thinner agent may stand where this one cannot.
        let is_in_sight = || {
            let short = paces[index].ground.slide(spot, other.at).at.distance(other.at);
            short <= (walker.radius - other.radius).max(0.0)
        };
        other.rests_at.is_some_and(|theirs| theirs.distance(goal) <= 2.0 * walker.radius.max(other.radius))
            && other.at.distance(spot.at) < TOUCHING * walker.radius_with(other)
            && is_in_sight()
    })
}

/// Turns aside the agents that have met their group, so that it grows into a disc and not a queue.
pub fn skirt(walkers: &mut [Walker], wishes: &mut [DVec2], neighbors: &Neighbors, paces: &[Pace]) {
    for (index, wish) in wishes.iter_mut().enumerate() {
        let is_there =
            goal_ahead(&walkers[index]).is_some_and(|goal| meets_group(walkers, index, goal, neighbors, paces));
        let walker = &mut walkers[index];
        if let Some(order) = walker.order.as_mut().filter(|_| is_there && walker.shove.is_none()) {
            *wish = wish.rotate(DVec2::from_angle(if index % 2 == 0 { SKIRT_ANGLE } else { -SKIRT_ANGLE }));
            (order.skirted, walker.stalled) = (order.skirted + paces[index].dt, walker.stalled.min(SETTLES_AFTER));
        }
    }
}

/// The agents that have just arrived.
pub fn arrivals(walkers: &[Walker], neighbors: &Neighbors, paces: &[Pace]) -> Vec<(usize, Ending)> {
    let widest = walkers.iter().map(|walker| walker.radius).fold(0.0, f64::max);
    let key = |goal: DVec2| (goal / (2.0 * widest)).round().as_i64vec2();
    let mut gathered: Option<FxHashMap<_, f64>> = None;
    let mut has_arrived = |walker: &Walker, index: usize| {
        let (goal, radius) = (goal_ahead(walker)?, walker.radius);
        let (distance, is_stalled) = (walker.at.distance(goal), walker.stalled > SETTLES_AFTER);
        if walker.aim == Some(goal) && distance <= if is_stalled { 1.5 * radius } else { 0.25 * radius } + 1e-3 {
            return Some(goal);
        }
        meets_group(walkers, index, goal, neighbors, paces).then_some(())?;
        let gathered = gathered.get_or_insert_with(|| {
            let mut areas = FxHashMap::default();
            let resting = walkers.iter().filter_map(|other| Some((other.rests_at?, other.radius)));
            resting.for_each(|(goal, radius)| *areas.entry(key(goal)).or_default() += radius * radius);
            areas
        });
        // Discs pack into a circle of about this size.
        let is_compact = distance <= 1.6 * radius + 1.2 * gathered.get(&key(goal)).map_or(radius, |area| area.sqrt());
        (is_compact || walker.order.as_ref()?.skirted > LONGEST_SKIRT).then_some(goal)
    };
    let ending = |(index, walker)| Some((index, Ending::Arrived(has_arrived(walker, index)?)));
    walkers.iter().enumerate().filter_map(ending).collect()
}

/// The step of an agent with no order. If it has been pushed aside, it goes back once the traffic has passed.
///
/// Only traffic gives it more time for that, so agents whose homes overlap cannot jostle each other for ever.
pub fn return_home(walkers: &mut [Walker], index: usize, near: &Near, pace: &Pace) -> DVec2 {
    let is_passed =
        near.among(walkers).any(|other| other.order.is_some() || !other.is_idle() && other.motion != DVec2::ZERO);
    let at = walkers[index].at;
    let is_traffic =
        |other: &Walker| other.ticket.is_some() || other.is_hindered() || other.motion.dot(at - other.at) > 0.0;
    let is_in_traffic = near.among(walkers).any(|other| !other.is_idle() && is_traffic(other));
    let walker = &mut walkers[index];
    let Some(spot) = walker.spot() else { return DVec2::ZERO };
    if is_passed {
        walker.kept_from_home = 0.0;
    }
    walker.home.take_if(|home| walker.kept_from_home >= 1.0 && home.end() != spot.at);
    let home = walker.home.get_or_insert_with(|| Corridor::staying_at(spot, pace.ground.mesh));
    let distance = spot.at.distance(home.end());
    walker.is_astray = distance > ASTRAY * walker.radius;
    if is_in_traffic || distance <= 0.5 * walker.radius + 1e-3 {
        return DVec2::ZERO;
    }
    if walker.stalled > 0.0 || !walker.is_astray && near.nearest().is_some_and(|radii| radii < TOUCHING) {
        walker.kept_from_home += pace.dt / LONGEST_RETURN[usize::from(walker.is_astray)];
    }
    (home.aim(spot.at, 1e-3 * pace.stride) - spot.at).clamp_length_max(pace.stride)
}
