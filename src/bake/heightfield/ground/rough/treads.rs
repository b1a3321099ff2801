//! A step needs a tread. A floor that is too shallow for a foot is dropped, so it does not divide a climb in two.

use glam::DVec2;
use smallvec::SmallVec;

use super::columns::Columns;
use super::floors::{Floor, FloorId, Floors};
use crate::bake::heightfield::tolerances::Tolerances;
use crate::geometry::Interval;
use crate::geometry::convex::middle;

/// How far a foot reaches from the point that is tried, as a share of a tread. It is under a half, so the foot fits on
/// one side or the other of any point of a tread.
const FOOT: f64 = 0.47;

pub fn drop_shallow_floors(floors: &mut Floors) {
    // A floor that goes on along both axes is deep enough, and that saves looking at the faces.
    let mut is_a_tread: Vec<Option<bool>> = vec![None; floors.len()];
    let mut shallow = floors.ids();
    shallow.retain(|&id| {
        is_a_tread[id.index()] = (goes_on(&floors[id], 0, floors) && goes_on(&floors[id], 1, floors)).then_some(true);
        is_a_tread[id.index()].is_none()
    });
    // No foot fits in the very corner of a tread, so it is enough to be level with one.
    shallow.retain(|&id| {
        let beside = (0..4).filter_map(|side| floors[id].level_with(side));
        let around: SmallVec<[FloorId; 5]> = beside.chain([id]).collect();
        let is_known = around.iter().any(|it| is_a_tread[it.index()] == Some(true));
        let mut holds =
            |it: FloorId| *is_a_tread[it.index()].get_or_insert_with(|| holds_a_foot(&floors[it], floors.columns));
        !is_known && !around.into_iter().any(&mut holds)
    });
    shallow.into_iter().for_each(|id| floors.remove(id));
}

/// Whether a floor is surely a column deep along an axis.
#[inline]
fn goes_on(floor: &Floor, axis: usize, floors: &Floors) -> bool {
    [axis, axis + 2].into_iter().any(|direction| {
        floor.level_with(direction).is_some_and(|other| {
            let other = &floors[other];
            floor.is_full && other.is_full
                || floor.level_with(direction ^ 2).or_else(|| other.level_with(direction)).is_some()
        })
    })
}

/// Whether a foot that has its heel on a floor can lie on gentle ground, one way or the other along each of four lines.
fn holds_a_foot(floor: &Floor, columns: &Columns) -> bool {
    let Tolerances { tread, grade, slack, bump, .. } = columns.tolerances;
    // What leads nowhere need not hold anything.
    if floor.links.iter().flatten().count() < 2 {
        return false;
    }
    let mut faces = floor.entry.iter().flat_map(|entry| columns.faces(entry)).filter(|face| face.facing.is_up());
    let square = columns.square(floor.column);
    let Some((face, ring)) = faces.find_map(|face| Some((face, face.plan_within(square)?))) else { return false };
    let heel = middle(&ring);
    let height = face.plane().at(heel);
    let length = FOOT * tread;
    let rests = |place: DVec2, leeway: f64| {
        top_at(floor, place, height, columns).is_some_and(|top| (top - height).abs() <= leeway)
    };
    let lies_flat = |heading: DVec2| rests(heel + heading * length, grade.min(1.0) * length + slack);
    let headings = [DVec2::X, DVec2::Y, DVec2::ONE.normalize(), DVec2::ONE.normalize().perp()];
    headings.into_iter().all(|heading| lies_flat(heading) || lies_flat(-heading)) && rests(heel, bump)
}

/// The highest upward face within a step of `height`, at a place in or beside a floor's column. `None` if that is too
/// steep, and more than a bump.
fn top_at(floor: &Floor, place: DVec2, height: f64, columns: &Columns) -> Option<f64> {
    let Tolerances { cell, knee, .. } = columns.tolerances;
    let step = ((place - columns.square(floor.column).min) / cell).floor().as_ivec2();
    let heights = Interval::at(height).grown(knee.max(cell));
    let mut highest = f64::MIN;
    let mut is_a_bank = true;
    for entry in columns.entries(columns.beside(floor.column, step)?) {
        if entry.facing.is_up() && entry.meets(heights) && f64::from(entry.high) > highest {
            let tops = columns.faces(entry).filter(|face| face.facing.is_up()).filter_map(|face| face.height_at(place));
            if let Some(top) = tops.filter(|&top| highest < top && top <= heights.to).reduce(f64::max) {
                highest = top;
                is_a_bank = entry.cover == 0.0;
            }
        }
    }
    (!is_a_bank).then_some(highest)
}
