//! Carrying floors into the columns that have none: out to the true edge of their ground, and across grooves.
//!
//! A floor that is carried keeps its height, so the climb from tread to tread is always judged whole.

use glam::{DVec2, IVec2};

use super::columns::{Column, Columns};
use super::floors::{Floor, FloorId, Floors, STEPS, is_covered};
use crate::bake::heightfield::faces::Facing;
use crate::bake::heightfield::ground::pieces::{Plate, Source};
use crate::bake::heightfield::tolerances::Tolerances;
use crate::geometry::Interval;
use crate::geometry::convex::Plane;

/// A floor is carried this many columns over ground that is not its own.
const MOST_CARRIED: u8 = 2;

/// Gives a floor to every column that has ground within a step of the floor beside it.
pub fn reach_the_edges(floors: &mut Floors) {
    let mut carried = vec![0; floors.len()];
    let mut wave = floors.ids();
    while !wave.is_empty() {
        let known = floors.len();
        for id in wave {
            for (direction, step) in STEPS.into_iter().enumerate() {
                if floors[id].links[direction].is_none()
                    && carried[id.index()] < MOST_CARRIED
                    && let Some(floor) = carried_on(&floors[id], step, floors.columns)
                    && !has_floor_near(floors, floor.column, floor.height, floors.columns.tolerances.bump)
                {
                    let is_its_own = floor.entry.is_some() && !is_covered(&floor, floors.columns);
                    carried.push(if is_its_own { 0 } else { carried[id.index()] + 1 });
                    floors.add(floor);
                }
            }
        }
        wave = floors.ids_from(known);
    }
}

fn has_floor_near(floors: &Floors, column: Column, height: f64, reach: f64) -> bool {
    floors.in_column(column).any(|floor| (floors[floor].height - height).abs() <= reach)
}

/// The floor that carries on from another into the next column, if there is any ground for it.
fn carried_on(from: &Floor, step: IVec2, columns: &Columns) -> Option<Floor> {
    let Tolerances { cell, knee, bump, .. } = columns.tolerances;
    let edge = from.height_toward(step, cell);
    let column = columns.beside(from.column, step).filter(|&column| columns.is_rough_at(column, edge))?;
    let near = Interval::at(edge).grown(knee.max(cell));
    let mut ground = columns.ground(column).iter().filter(|entry| entry.meets(near)).peekable();
    ground.peek()?;
    let border = columns.middle(column) - step.as_dvec2() * cell / 2.0;
    for entry in ground.filter(|entry| entry.is_wide() && entry.facing == Facing::Ground) {
        let plane = columns.face(entry).plane();
        if (plane.at(border) - edge).abs() <= bump {
            let plate = Plate { plane, kind: columns.faces.kind(entry.face), source: Source::Column };
            return Some(Floor::new(column, plate, Some(*entry), columns));
        }
    }
    // The slope of a fitted floor is that of many faces, and is likely to go on.
    let plane = if from.is_fitted() { from.plate.plane } else { level(edge) };
    Some(Floor::new(column, Plate { plane, ..from.plate }, None, columns))
}

fn level(height: f64) -> Plane {
    Plane::new(DVec2::ZERO, height, DVec2::ZERO)
}

/// Lays a bridge along an axis between every two floors that are within a stride and a step of each other. It lies at
/// the height of the lower. All but a gap's width of it must have something under it.
pub fn bridge_grooves(floors: &mut Floors) {
    let known = floors.len();
    bridge_from(floors, floors.ids());
    // Where two grooves cross, the bridges over them are the only floors to go by.
    bridge_from(floors, floors.ids_from(known));
}

fn bridge_from(floors: &mut Floors, ids: Vec<FloorId>) {
    for id in ids {
        for (direction, step) in STEPS.into_iter().enumerate().take(2) {
            if floors[id].links[direction].is_none()
                && let Some((plate, count)) = bridge(floors, &floors[id], step)
            {
                let mut column = floors[id].column;
                for _ in 0..count {
                    column = floors.columns.beside(column, step).unwrap_or(column);
                    floors.add(Floor::new(column, plate, None, floors.columns));
                }
            }
        }
    }
}

/// The bridge that leads on from a floor, and how many columns it crosses.
fn bridge(floors: &Floors, near: &Floor, step: IVec2) -> Option<(Plate, usize)> {
    let columns = floors.columns;
    let Tolerances { cell, stride, climb, .. } = columns.tolerances;
    let near_height = near.height_toward(step, cell);
    let bed = Interval::at(near_height).grown(climb);
    let mut column = near.column;
    let mut empty = 0;
    for count in 0..=(stride / cell).ceil() as usize {
        column = columns.beside(column, step).filter(|&column| columns.is_rough_at(column, near_height))?;
        for far in floors.in_column(column).map(|far| &floors[far]) {
            let far_height = far.height_toward(-step, cell);
            if (far_height - near_height).abs() <= climb {
                // A bridge from an area is in that area, or a thread of plain ground would cross it.
                let kind = near.plate.kind.max(far.plate.kind);
                return Some((
                    Plate { plane: level(near_height.min(far_height)), kind, source: Source::Bridge },
                    count,
                ));
            }
        }
        if !columns.entries(column).iter().any(|entry| entry.facing.is_up() && entry.meets(bed)) {
            empty += 1;
        }
        if empty > columns.tolerances.columns_in_a_gap() {
            return None;
        }
    }
    None
}
