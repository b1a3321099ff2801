//! The part of a column that has something under it, where the ground ends.

use glam::DVec2;
use smallvec::SmallVec;

use super::columns::Columns;
use super::floors::Floor;
use super::raster::{Entry, Spread};
use crate::bake::heightfield::faces::Facing;
use crate::bake::heightfield::tolerances::Tolerances;
use crate::geometry::convex::{Convex, Cutter, SLIVER, hull, tidied, uncovered, width, within_bounds};
use crate::geometry::signed_area;

/// A floor with more faces than this rests on their convex hull.
const FEW_FACES: usize = 8;

/// What lies under a floor.
pub enum Support {
    /// It is all of this ring, and nothing else.
    Within(Convex),
    /// It is everywhere in the column but in these rings.
    Without(SmallVec<[Convex; 2]>),
    Nothing,
}

/// What a floor at the edge of the ground stands on. Only the faces that are `wanted` count.
pub fn support(floor: &Floor, columns: &Columns, wanted: impl Fn(&Entry) -> bool) -> Support {
    let mut outlines = outlines_under(floor, columns, wanted);
    if outlines.len() > 1 {
        let area: f64 = outlines.iter().map(|outline| signed_area(outline)).sum();
        let mut corners: Vec<DVec2> = outlines.iter().flatten().copied().collect();
        let whole = hull(&mut corners, |_| 1e-9);
        if outlines.len() <= FEW_FACES && (signed_area(&whole) - area).abs() > SLIVER * columns.tolerances.cell {
            return Support::Without(bare(floor, outlines, columns));
        }
        outlines = smallvec::smallvec![whole];
    }
    outlines.pop().and_then(tidied).map_or(Support::Nothing, Support::Within)
}

/// The gaps in a floor that are too wide for an agent that climbs so little that they may not fill a column.
pub fn fine_gaps(floor: &Floor, columns: &Columns) -> Support {
    let outlines = outlines_under(floor, columns, |_| true);
    let mut gaps = if outlines.len() > 8 * FEW_FACES { SmallVec::new() } else { bare(floor, outlines, columns) };
    gaps.retain(|gap| width(gap) > columns.tolerances.gap);
    Support::Without(gaps)
}

fn bare(floor: &Floor, outlines: SmallVec<[Convex; 2]>, columns: &Columns) -> SmallVec<[Convex; 2]> {
    let cutters: SmallVec<[Cutter; FEW_FACES]> = outlines.into_iter().filter_map(Cutter::new).collect();
    uncovered(Convex::from_slice(&columns.square(floor.column).corners()), &cutters)
}

/// The ground within a step of a floor, and the bumps in it, in plan.
fn outlines_under(floor: &Floor, columns: &Columns, wanted: impl Fn(&Entry) -> bool) -> SmallVec<[Convex; 2]> {
    let Tolerances { cell, knee, bump, .. } = columns.tolerances;
    let plane = floor.plate.plane;
    let square = columns.square(floor.column);
    let heights = floor.heights(cell).grown(knee.max(cell));
    let entries = columns.ground(floor.column).iter().filter(|entry| entry.meets(heights) && wanted(entry));
    let fills_it = |entry: &Entry| {
        entry.facing == Facing::Ground
            && entry.spread == Spread::Everywhere
            && entry.lies_within(floor.heights(cell).grown(bump))
    };
    if entries.clone().any(fills_it) {
        return smallvec::smallvec![Convex::from_slice(&square.corners())];
    }
    let mut outlines = SmallVec::new();
    for entry in entries {
        for face in columns.faces(entry) {
            let reach = match face.facing {
                Facing::Ground if knee >= cell => knee,
                Facing::Ground => columns.tolerances.step_between(plane, face.plane()),
                Facing::Steep if !floor.is_one_face() => bump,
                _ => continue,
            };
            let outline = within_bounds(face.between(plane + -reach, plane + reach), square);
            if outline.len() > 2 {
                outlines.push(outline);
            }
        }
    }
    outlines
}
