//! Why a finished mesh has no path, when the level that it was baked from is at hand.

use glam::DVec3;

use super::advice::{Advice, Remedy};
use super::explanation::{Cause, Diagnosis, END_NAMES};
use crate::geometry::Point;
use crate::mesh::{NavMesh, Spot, islands_reached};
use crate::path::{Query, Status};
use crate::words::length;
use crate::world::Baked;

/// How many radii the mesh may lie from the level's way, and still be taken to follow it.
const ASIDE: f64 = 2.0;
const MOST_SAMPLES: f64 = 20_000.0;

/// The diagnosis if the level has a way that `mesh`, which is the open ground of `baked`, lacks.
pub fn lost_in_the_bake(
    [baked, level]: [&Baked; 2],
    mesh: &NavMesh,
    ends: [Point; 2],
    query: &Query,
    alone: &Diagnosis,
) -> Option<Diagnosis> {
    let route = level.mesh().route(ends, query);
    if route.status != Status::Complete {
        return None;
    }
    let spots = ends.map(|end| mesh.snap(end, query.snap.unwrap_or(mesh.body.snap)));
    let [Some(start), Some(_)] = spots else {
        let end = usize::from(spots[0].is_some());
        let at = level.position_of(ends[end]);
        let message = format!("The level lets this agent stand at the {}, and the mesh does not.", END_NAMES[end]);
        let advice = vec![Advice::level(at, "Bake the mesh again, from the level as it is now.".to_owned())];
        return Some(Diagnosis { advice, detour: route.points, ..Diagnosis::new(Cause::OffMesh, Some(at), message) });
    };
    let (at, sides) = first_break(&route.points, mesh, start, level.scene.agent.radius);
    let mut message = "The level lets this agent through here, and the mesh does not.".to_owned();
    let mut advice = "Bake the mesh again, from the level as it is now.".to_owned();
    let mut links = alone.links.clone();
    if let Some(sides) = sides {
        let [near, far] = sides.map(|side| side.position());
        message += &format!(" Its two sides are {} apart.", length(near.distance(far)));
        advice += " If the way is still shut, use smaller cells there, or make it wider.";
        if baked.defects().iter().any(|it| it.fault.parts_faces() && at.distance(it.at.into()) < mesh.body.height) {
            advice =
                "Its faces meet there without sharing an edge. If its engine joins those, open it with a weld.".into();
        }
        links = vec![[near.into(), far.into()]];
    }
    let advice = vec![Advice::level(at, advice)];
    Some(Diagnosis { advice, links, detour: route.points, ..Diagnosis::new(Cause::Separated, Some(at), message) })
}

/// Where a way leaves for good the ground that can be reached from `start`, and the mesh on each side of that place.
fn first_break(way: &[DVec3], mesh: &NavMesh, start: Spot, radius: f64) -> (DVec3, Option<[Spot; 2]>) {
    let samples = samples(way, radius / 4.0);
    let reached = islands_reached(mesh, [start.poly], |_| true);
    let reach = (ASIDE * radius).max(mesh.body.climb).max(0.01);
    let spots: Vec<Option<Spot>> = samples.iter().map(|&at| mesh.locate(at.into(), reach)).collect();
    let is_reached = |spot: &Spot| reached[mesh.island_of(spot.poly)];
    let last = spots.iter().rposition(|spot| spot.as_ref().is_some_and(is_reached)).unwrap_or(0);
    let next = (last + 1..samples.len()).find(|&index| spots[index].is_some());
    let at = samples[last.midpoint(next.unwrap_or(last))];
    (at, spots[last].zip(next.and_then(|next| spots[next])).map(Into::into))
}

/// Points along a way, about `spacing` apart.
fn samples(way: &[DVec3], spacing: f64) -> Vec<DVec3> {
    let whole: f64 = way.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
    let spacing = spacing.max(whole / MOST_SAMPLES).max(f64::MIN_POSITIVE);
    let mut samples = vec![way[0]];
    for leg in way.windows(2) {
        let count = (leg[0].distance(leg[1]) / spacing).ceil() as u32;
        samples.extend((1..=count).map(|step| leg[0].lerp(leg[1], f64::from(step) / f64::from(count))));
    }
    samples
}

/// The level's own diagnosis, less what would not change a mesh that is already baked.
pub fn shut_in_the_level(level: Diagnosis, alone: Diagnosis) -> Diagnosis {
    let mut advice: Vec<Advice> =
        level.advice.into_iter().filter(|it| matches!(it.remedy, Remedy::Level { .. })).collect();
    for advice in &mut advice {
        advice.message += " Then bake the mesh again.";
    }
    Diagnosis {
        message: format!("The level has no way for this agent either. {}", level.message),
        advice: if advice.is_empty() { alone.advice } else { advice },
        fix: None,
        parts: Vec::new(),
        link_fix: None,
        ..level
    }
}
