//! The diagnoses of a start or a goal that is not where an agent can stand.

use glam::DVec3;

use super::advice::Advice;
use super::explanation::{Cause, Diagnosis, END_NAMES};
use super::occupancy::{Occupancy, cover_at};
use super::trial::Attempt;
use super::walkability::off_the_ground;
use crate::geometry::Point;
use crate::path::Query;
use crate::scene::BakeKind;
use crate::world::Baked;

/// The diagnosis if the start or the goal is somewhere that the agent cannot stand.
pub fn misplaced_end(attempt: &Attempt, ends: [Point; 2], query: &Query) -> Option<Diagnosis> {
    let baked = &attempt.baked;
    let is_only_dropped = Attempt::on(baked, &baked.unmasked, ends, query).gets_through();
    let blame = |end: usize| {
        let (at, occupancy) = (baked.position_of(ends[end]), cover_at(baked, ends[end]));
        let is_aloft = attempt.stranded[end]
            && !baked.has_heights()
            && ends[end].height.is_some_and(|height| height.abs() > query.snap.unwrap_or(baked.scene.agent.snap()));
        let place = match ends[end].height {
            Some(height) if is_aloft => off_the_ground(height),
            // On uneven ground, an end that is slightly off, as on a kerb's face, is not to blame if it snaps to the
            // mesh.
            _ if !occupancy.is_free() && (attempt.stranded[end] || baked.kind == BakeKind::Planar)
                || is_only_dropped && attempt.stranded[end] =>
            {
                occupancy.describe(baked)
            }
            _ => return None,
        };
        Some(off_the_mesh(baked, end, at, format!("The {} is {place}.", END_NAMES[end])))
    };
    blame(0).or_else(|| blame(1))
}

/// The diagnosis of an end that is to be moved.
fn off_the_mesh(baked: &Baked, end: usize, at: DVec3, problem: String) -> Diagnosis {
    let advice = match baked.mesh().locate(at.into(), f64::INFINITY).map(|spot| spot.position()) {
        Some(near) => {
            format!("Move the {} onto the mesh, which is nearest at {}.", END_NAMES[end], baked.place_in_words(near))
        }
        None => "Give the level some ground that this agent fits on.".to_owned(),
    };
    Diagnosis { advice: vec![Advice::level(at, advice)], ..Diagnosis::new(Cause::OffMesh, Some(at), problem) }
}

/// The diagnosis for an end that has no mesh in reach.
pub fn without_mesh(baked: &Baked, ends: [Point; 2], end: usize) -> Diagnosis {
    let occupancy = cover_at(baked, ends[end]);
    let (cause, lead) = match occupancy {
        Occupancy::Margin(_) | Occupancy::Free(_) => (Cause::Separated, "is shut in"),
        _ => (Cause::OffMesh, "has no mesh in reach"),
    };
    let problem = format!("The {} {lead}. It is {}.", END_NAMES[end], occupancy.describe(baked));
    Diagnosis { cause, ..off_the_mesh(baked, end, baked.position_of(ends[end]), problem) }
}
