//! The diagnosis for ground that no agent that was tried gets to. It is measured where it comes closest.

use glam::{DVec3, Vec3Swizzles};

use super::advice::Advice;
use super::advise::door_width;
use super::closest::Shores;
use super::ends::without_mesh;
use super::explanation::{Cause, Diagnosis, END_NAMES};
use super::fix::Fix;
use super::flipped::flipped_face;
use super::floor_hole::FloorHole;
use super::limits::{Limit, STEEPEST};
use super::occupancy::{Occupancy, cover_at};
use super::rounding::{round_down, round_up};
use super::search::Search;
use super::trial::{Trials, is_heavy};
use super::walkability::wall_between;
use crate::geometry::space::{Ray, normal, slope};
use crate::geometry::{Bounds, Point};
use crate::mesh::islands_reached;
use crate::scene::RayHit;
use crate::words::{self, length};
use crate::world::{Baked, Cancelled};

/// A hole counts before anything nearer, unless it is this many times as far across.
const FARTHEST_HOLE: f64 = 1.5;
const SAMPLES: u32 = 24;

/// `was_tried` says whether other agents were tried, and failed.
pub fn separation(search: &Search, shores: &Shores, ends: [Point; 2], was_tried: bool) -> Result<Diagnosis, Cancelled> {
    let Search { baked, query, .. } = *search;
    let mesh = shores.mesh;
    let spots = ends.map(|end| mesh.snap(end, query.snap.unwrap_or(mesh.body.snap)));
    let [Some(start), Some(goal)] = spots else {
        return Ok(without_mesh(baked, ends, usize::from(spots[0].is_some())));
    };
    let pairs = shores.closest_pairs(start.poly, goal.poly);
    let nearest = pairs.first().copied().unwrap_or([start.position(), goal.position()]);
    let mut diagnosis = if baked.kind.is_finished() {
        unjoined(baked, nearest)
    } else if let Some(flipped) = flipped_face(search, nearest)? {
        flipped
    } else {
        let is_near = |[from, to]: &[DVec3; 2]| from.distance(*to) <= FARTHEST_HOLE * nearest[0].distance(nearest[1]);
        let hole = pairs.iter().copied().filter(is_near).take(4).find_map(|pair| FloorHole::between(baked, pair));
        match hole {
            Some(hole) => Diagnosis::new(Cause::Separated, None, format!("There is {}.", hole.words)).with_hole(hole),
            None => measured(baked, nearest),
        }
    };
    if was_tried && is_heavy(baked) {
        diagnosis.fix = proved(search, &diagnosis, nearest)?;
    }
    if diagnosis.links.is_empty() {
        diagnosis.links.push(nearest.map(Point::from));
    }
    if islands_reached(mesh, [goal.poly], |_| true)[mesh.island_of(start.poly)] {
        diagnosis.message =
            format!("A one-way link leads from the goal to the start, and nothing back. {}", diagnosis.message);
    }
    if !was_tried && !baked.kind.is_finished() {
        diagnosis.message += " No other agent was tried; ask about this place alone for that.";
    }
    for (end, name) in ends.iter().zip(END_NAMES) {
        if let occupancy @ Occupancy::Dropped { .. } = cover_at(baked, *end) {
            diagnosis.message += &format!(" The {name} is {}.", occupancy.describe(baked));
        }
    }
    Ok(diagnosis)
}

/// The limit that a measured step or headroom needs, if an agent may have that, and it really gets across.
fn proved(search: &Search, diagnosis: &Diagnosis, ends: [DVec3; 2]) -> Result<Option<Fix>, Cancelled> {
    let Search { baked, query, progress, .. } = *search;
    let agent = baked.scene.agent;
    let Some(measure) = diagnosis.measure.map(|[low, high]| low.distance(high)) else { return Ok(None) };
    let (limit, value) = match diagnosis.cause {
        Cause::TooLow => (Limit::Height, round_down(0.98 * measure)),
        _ => (Limit::Climb, round_up(1.02 * measure)),
    };
    if limit.stricter(value, limit.farthest(baked)) != value {
        return Ok(None);
    }
    let region = Bounds::of(ends.map(DVec3::xz)).grown(2.0 * agent.radius);
    let attempt =
        Trials::new(baked, region, ends.map(Point::from), query, progress).attempt(limit.set(agent, value))?;
    Ok(attempt.gets_through().then(|| limit.blamed(value).1))
}

fn unjoined(baked: &Baked, [from, to]: [DVec3; 2]) -> Diagnosis {
    let mut problem = "The start and the goal are on separate islands of this finished mesh.".to_owned();
    let seams = baked.defects().iter().filter(|defect| defect.fault.parts_faces());
    if let Some(defect) = seams.min_by(|a, b| from.distance(a.at.into()).total_cmp(&from.distance(b.at.into()))) {
        let place = baked.scene.point_in_words(Point::above(DVec3::from(defect.at).xz()));
        problem += &format!(" The nearest {}, which no path crosses, is at {place}.", defect.fault.title());
    }
    let advice =
        format!("Join the islands where they are {} apart, in the tool that baked them.", length(from.distance(to)));
    found(Cause::Separated, from, problem, advice)
}

/// What lies on the straight way between two places.
fn measured(baked: &Baked, ends @ [from, to]: [DVec3; 2]) -> Diagnosis {
    let agent = baked.scene.agent;
    let middle = from.midpoint(to);
    let door = length(door_width(baked));
    if let Some(wall) =
        wall_between(baked, ends).filter(|wall| wall.stands_on_the_level || !is_a_floor_between(baked, ends))
    {
        let thickness = if wall.thickness < 0.005 {
            "with no thickness".to_owned()
        } else {
            format!("{} thick", length(wall.thickness))
        };
        let problem = format!("{} stands between the two, {thickness}.", wall.subject());
        let advice = format!("Cut a door at least {door} wide in it.");
        return Diagnosis { is_a_wall: true, ..found(Cause::Separated, wall.at, problem, advice) };
    }
    let rise = (to.y - from.y).abs();
    if rise > agent.max_climb {
        let run = length(rise / agent.max_slope.to_radians().tan());
        let ramp = format!("Build stairs or a ramp there, {} high and at least {run} long.", length(rise));
        if let Some(bank) = bank(baked, ends) {
            let problem = format!(
                "The slope{} is {:.0}°; this agent walks up to {}°.",
                named("of", &bank),
                slope(bank.triangle),
                agent.max_slope
            );
            return found(Cause::TooSteep, bank.at, problem, ramp);
        }
        let way = if to.y > from.y { "up" } else { "down" };
        let problem = format!(
            "The nearest way is a ledge {} {way}; this agent climbs {}.",
            length(rise),
            length(agent.max_climb)
        );
        let [low, high] = [from.y.min(to.y), from.y.max(to.y)].map(|height| middle.with_y(height));
        return Diagnosis {
            measure: Some([low, high]),
            stopped_at: Some(from),
            ..found(Cause::StepTooHigh, middle, problem, ramp)
        };
    }
    let ceiling = |at: DVec3| {
        let hit = baked
            .scene
            .first_hit(Ray::between(at + DVec3::Y * agent.knee(), at + DVec3::Y * agent.headroom()), |_| true)?;
        Some((hit.at.y - at.y, hit))
    };
    match along(ends).filter_map(ceiling).min_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((headroom, hit)) => {
            let problem = format!(
                "The headroom{} is {}; this agent needs {}.",
                named("under", &hit),
                length(headroom),
                length(agent.headroom())
            );
            let floor = hit.at - DVec3::Y * headroom;
            let advice = format!("Raise the ceiling there by {}.", length(agent.headroom() - headroom));
            Diagnosis {
                measure: Some([floor, hit.at]),
                stopped_at: Some(from),
                ..found(Cause::TooLow, floor, problem, advice)
            }
        }
        None => {
            let problem = format!("The ground ends near {}, with no room to walk on.", baked.place_in_words(middle));
            found(Cause::Separated, middle, problem, format!("Clear a way there that is {door} wide."))
        }
    }
}

fn found(cause: Cause, at: DVec3, problem: String, advice: String) -> Diagnosis {
    Diagnosis { advice: vec![Advice::level(at, advice)], ..Diagnosis::new(cause, Some(at), problem) }
}

fn along([from, to]: [DVec3; 2]) -> impl Iterator<Item = DVec3> {
    (1..SAMPLES).map(move |step| from.lerp(to, f64::from(step) / f64::from(SAMPLES)))
}

/// Whether one place is on the storey over the other, so that no door would join them.
fn is_a_floor_between(baked: &Baked, [from, to]: [DVec3; 2]) -> bool {
    (from.y - to.y).abs() >= baked.scene.agent.height
}

/// The face that makes most of the climb between two places, if that is a steep slope and not a wall.
fn bank(baked: &Baked, [from, to]: [DVec3; 2]) -> Option<RayHit> {
    let [low, high] = if from.y < to.y { [from, to] } else { [to, from] };
    let height = low.y.midpoint(high.y);
    let hit = baked.scene.first_hit(Ray::between(low.with_y(height), high.with_y(height)), |it| normal(it).y > 0.0)?;
    (baked.scene.agent.max_slope..STEEPEST).contains(&slope(hit.triangle)).then_some(hit)
}

fn named(word: &str, hit: &RayHit) -> String {
    hit.name.as_deref().map_or_else(String::new, |name| format!(" {word} {}", words::quoted(name)))
}
