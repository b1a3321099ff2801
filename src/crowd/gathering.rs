//! Arriving: alone at a goal, or in a group that has gathered there.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::TICK;
use super::neighbors::Neighbors;
use super::walker::{Ending, SETTLES_AFTER, TOUCHING, Walker};

/// After this many seconds of going round a group, an agent settles where it is.
const LONGEST_SKIRT: f64 = 4.0;
/// How far it turns from the goal to go round, in radians.
const SKIRT_ANGLE: f64 = 1.1;

/// Of an agent on the last stretch of a complete path.
fn goal_ahead(walker: &Walker) -> Option<DVec2> {
    let order = walker.order.as_ref().filter(|order| order.is_complete && walker.leap.is_none())?;
    Some(order.corridor.as_ref().filter(|corridor| !corridor.has_links())?.end())
}

fn goal_reached(walker: &Walker) -> Option<DVec2> {
    if let (None, Some(Ending::Arrived(goal))) = (&walker.order, walker.ending) { Some(goal) } else { None }
}

/// Whether an agent touches one that has arrived at the same goal.
fn meets_group(walkers: &[Walker], index: usize, goal: DVec2, neighbors: &Neighbors, radius: f64) -> bool {
    neighbors.of[index].iter().any(|other| {
        goal_reached(&walkers[other]).is_some_and(|theirs| theirs.distance(goal) <= 2.0 * radius)
            && walkers[other].at.distance(walkers[index].at) < TOUCHING * radius
    })
}

/// Turns those who have met their group aside, so that it grows round and not in a tail.
pub fn skirt(walkers: &mut [Walker], wishes: &mut [DVec2], neighbors: &Neighbors, radius: f64) {
    for (index, wish) in wishes.iter_mut().enumerate() {
        let is_there =
            goal_ahead(&walkers[index]).is_some_and(|goal| meets_group(walkers, index, goal, neighbors, radius));
        let walker = &mut walkers[index];
        if let Some(order) = walker.order.as_mut().filter(|_| is_there && walker.shove.is_none()) {
            *wish = wish.rotate(DVec2::from_angle(if index % 2 == 0 { SKIRT_ANGLE } else { -SKIRT_ANGLE }));
            (order.skirted, walker.stalled) = (order.skirted + TICK, walker.stalled.min(SETTLES_AFTER));
        }
    }
}

/// The agents that have just arrived.
pub fn arrivals(walkers: &[Walker], neighbors: &Neighbors, radius: f64) -> Vec<(usize, Ending)> {
    let key = |goal: DVec2| (goal / (2.0 * radius)).round().as_i64vec2();
    let mut gathered: Option<FxHashMap<_, f64>> = None;
    let mut has_arrived = |walker: &Walker, index: usize| {
        let goal = goal_ahead(walker)?;
        let (distance, is_stalled) = (walker.at.distance(goal), walker.stalled > SETTLES_AFTER);
        if walker.aim == Some(goal) && distance <= if is_stalled { 1.5 * radius } else { 0.25 * radius } + 1e-3 {
            return Some(goal);
        }
        meets_group(walkers, index, goal, neighbors, radius).then_some(())?;
        let gathered = gathered.get_or_insert_with(|| {
            let mut counts = FxHashMap::default();
            walkers.iter().filter_map(goal_reached).for_each(|goal| *counts.entry(key(goal)).or_default() += 1.0);
            counts
        });
        // Discs pack into a circle of about this size.
        let is_compact = distance <= radius * (1.6 + 1.2 * gathered.get(&key(goal)).copied().unwrap_or(1.0).sqrt());
        (is_compact || walker.order.as_ref()?.skirted > LONGEST_SKIRT).then_some(goal)
    };
    walkers
        .iter()
        .zip(0..)
        .filter_map(|(walker, index)| Some((index, Ending::Arrived(has_arrived(walker, index)?))))
        .collect()
}
