//! The diagnosis for a start and a goal that no change to the agent would join.

use glam::{DVec3, Vec3Swizzles};

use super::explanation::{Cause, Diagnosis, END_NAMES};
use super::floor_hole::ClosestPairs;
use super::occupancy::{Occupancy, cover_at};
use super::trial::Attempt;
use super::walkability::edge_title;
use super::walls::{nearest_wall, wall_title};
use crate::geometry::{Bounds, Point};
use crate::mesh::Defect;
use crate::path::Query;
use crate::words;

pub fn separation(attempt: &Attempt, ends: [Point; 2], query: &Query) -> Diagnosis {
    let (baked, unmasked) = (&attempt.baked, &attempt.baked.unmasked);
    let route = unmasked.route(ends, query);
    if let Some(end) = route.ends.iter().position(Option::is_none) {
        let (occupancy, name) = (cover_at(baked, ends[end]), END_NAMES[end]);
        let (cause, lead) = match occupancy {
            Occupancy::Margin(_) | Occupancy::Free(_) => (Cause::Separated, "is shut in"),
            _ => (Cause::OffMesh, "has no mesh in reach"),
        };
        let message = format!("The {name} {lead}, for any agent that was tried. It is {}.", occupancy.describe(baked));
        return Diagnosis::new(cause, Some(baked.position_of(ends[end])), message);
    }
    let pairs = ClosestPairs::find(baked, ends, query);
    // With storeys, the point nearest to the goal is often just the floor under it.
    let last = pairs.nearest().filter(|_| baked.has_heights()).or(route.points.last().copied());
    let mut hole = None;
    let mut message = if Attempt::on(baked, unmasked, [ends[1], ends[0]], query).gets_through() {
        "A one-way link joins the goal to the start, but nothing leads from the start to the goal.".to_owned()
    } else if baked.kind.is_finished() {
        let seams = baked.defects().iter().filter(|defect| defect.fault.parts_faces());
        let distance = |defect: &&Defect| last.map_or(0.0, |last| last.distance(defect.at.into()));
        let hint = seams.min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|defect| {
            let (title, place) = (defect.fault.title(), words::place(DVec3::from(defect.at).xz()));
            format!(" The nearest {title}, which no path crosses, is at {place}.")
        });
        format!("The start and the goal are on separate islands of this finished mesh.{}", hint.unwrap_or_default())
    } else if let Some(found) = pairs.hole(baked, baked.scene.agent.height / 2.0) {
        let gap = &hole.insert(found).words;
        format!("The start and the goal are on separate ground. There is {gap}; a link or more floor would cross it.")
    } else {
        let reach = 1.1 * baked.scene.agent.radius + baked.tolerances()[0] + 0.01;
        let wall = last.and_then(|at| match baked.survey(Bounds::at(at.xz()).grown(reach)) {
            Some(survey) => survey.edges(at, reach).first().map(|(edge, what)| edge_title(baked, at, *edge, what())),
            None => nearest_wall(baked, at.xz(), reach).map(|(piece, _)| wall_title(baked, &piece)),
        });
        let stop = wall.map_or_else(String::new, |title| format!(" The way ends at {title}."));
        match attempt.may_lead_beyond() {
            true => format!("No agent finds a way within the part that is baked.{stop}"),
            false => {
                format!("The start and the goal are on separate ground, which no agent can cross, however thin.{stop}")
            }
        }
    };
    for (end, name) in ends.iter().zip(END_NAMES) {
        if let occupancy @ Occupancy::Dropped { .. } = cover_at(baked, *end) {
            message += &format!(" The {name} is {}.", occupancy.describe(baked));
        }
    }
    let at = hole.as_ref().map(|hole| hole.gap.center()).or(last);
    Diagnosis { hole, ..Diagnosis::new(Cause::Separated, at, message) }
}
