//! How much room a path that works has to spare.

use glam::DVec2;

use super::blockage::{Blockage, find_blockage, meets};
use super::explanation::{Cause, Diagnosis, END_NAMES, Fix};
use super::limits::{Bracket, Limit};
use super::rounding::round_down;
use super::trial::{Attempt, Trials};
use crate::mesh::nearest_wall;
use crate::path::Query;
use crate::scene::MAX_RADIUS;
use crate::world::{Cancelled, ON_THE_WALL, Progress};

/// Finds the largest radius that still gets between the ends of `open`, and what stops a larger one.
pub fn room_to_spare(mut open: Attempt, query: &Query, progress: &Progress) -> Result<Diagnosis, Cancelled> {
    let (baked, radius) = (open.baked.clone(), open.baked.scene.agent.radius);
    let spots = [0, 1].map(|end| open.route.ends[end].expect("a route that gets through has both ends"));
    let rooms = spots.map(|spot| {
        nearest_wall(baked.mesh(), spot, f64::INFINITY).map_or(0.0, |(wall, _)| wall.at.distance(spot.at)) + radius
    });
    let tighter = usize::from(rooms[1] < rooms[0]);
    let most = round_down(rooms[tighter].min(MAX_RADIUS)).max(radius);

    let mut trials = Trials::new(&baked, spots.map(|spot| spot.position().into()), query, progress);
    let legs: Vec<[DVec2; 2]> = open.route.walked_legs().collect();
    // The radius grows in steps, since a trial with a needlessly large radius has wide margins and is slow.
    while open.baked.scene.agent.radius < most {
        let wider = round_down((2.0 * open.baked.scene.agent.radius).max(most / 16.0).max(0.001)).min(most);
        let outline_error = baked.heightfield.as_ref().map_or(0.0, |level| level.cell.max(wider / 2.0) + ON_THE_WALL);
        trials.query.snap = Some(0.05 * wider + ON_THE_WALL + outline_error);
        let attempt = trials.attempt(Limit::Radius.set(baked.scene.agent, wider))?;
        if !attempt.gets_through() {
            let bracket = Bracket { open, shut: attempt }.narrow(Limit::Radius, &mut trials)?;
            let Blockage { at, gap, title, .. } = find_blockage(&baked, &bracket, Limit::Radius);
            let widest = bracket.agent().radius;
            let place = gap.zip(title).map_or_else(
                || format!("near {}", baked.place_in_words(at)),
                |(gap, title)| format!("the gap of {} {title}", gap.spelt_width()),
            );
            let is_elsewhere = gap.is_some_and(|gap| !legs.iter().any(|&leg| meets(leg, gap.ends)));
            let (how, detour) =
                if is_elsewhere { (", by another route", bracket.open.route.points.clone()) } else { ("", Vec::new()) };
            let message =
                format!("The largest agent that gets through has radius {widest}{how}. Its tightest place is {place}.");
            let fix = Some(Fix::Radius(widest));
            return Ok(Diagnosis { gap, detour, fix, ..Diagnosis::new(Cause::None, Some(at), message) });
        }
        open = attempt;
    }
    let message = format!("Every agent that fits at the {} gets through, up to radius {most}.", END_NAMES[tighter]);
    Ok(Diagnosis {
        fix: Some(Fix::Radius(most)),
        ..Diagnosis::new(Cause::None, Some(spots[tighter].position()), message)
    })
}
