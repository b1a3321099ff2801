//! Making pieces of the floors that have been cut. Open floors in one plane become one rectangle.

use glam::{DVec2, IVec2};

use super::cut::{Shape, Shapes};
use super::floors::{Floor, FloorId, Floors};
use super::ledges::{self, Support};
use super::raster::BLOCK;
use crate::bake::heightfield::faces::Facing;
use crate::bake::heightfield::ground::pieces::{Pieces, Plate};
use crate::bake::heightfield::tolerances::Tolerances;
use crate::geometry::convex::{Carved, Convex, Cutter, carve, uncovered, within, within_bounds};
use crate::mesh::KindId;

pub fn add_pieces(floors: &Floors, shapes: &Shapes, pieces: &mut Pieces) {
    let mut is_open = vec![false; floors.len()];
    let mut ids = floors.ids();
    ids.retain(|id| shapes.of_floors[id.index()] != Shape::OutOfReach);
    for &id in &ids {
        let floor = &floors[id];
        let lids = lids(id, floors, shapes);
        let (kind, other) = other_kind(floor, floors).unwrap_or((floor.plate.kind, Vec::new()));
        let is_plain = lids.is_empty() && other.is_empty();
        if is_plain && shapes.of_floors[id.index()] == Shape::Whole {
            is_open[id.index()] = true;
        } else if is_plain {
            for_each_ring(id, floors, shapes, |ring| pieces.add(ring, floor.plate));
        } else {
            for_each_ring(id, floors, shapes, |ring| {
                for visible in uncovered(ring.into(), &lids) {
                    carve(visible, &other, |part, carved| {
                        pieces.add(
                            &part,
                            if carved == Carved::Left { floor.plate } else { Plate { kind, ..floor.plate } },
                        );
                    });
                }
            });
        }
    }
    for id in ids {
        if is_open[id.index()] {
            add_rectangle(id, floors, &mut is_open, pieces);
        }
    }
}

fn for_each_ring(id: FloorId, floors: &Floors, shapes: &Shapes, mut visit: impl FnMut(&[DVec2])) {
    match &shapes.of_floors[id.index()] {
        Shape::OutOfReach => {}
        Shape::Whole => visit(&floors.columns.square(floors[id].column).corners()),
        Shape::Parts(parts) => parts.clone().for_each(|part| visit(&shapes.parts[part as usize])),
    }
}

/// What is left of the higher floors of a column. The ground that shows through the gaps of a deck is no use to an
/// agent that walks over those gaps.
#[inline]
fn lids(id: FloorId, floors: &Floors, shapes: &Shapes) -> Vec<Cutter> {
    let height = floors.columns.tolerances.height;
    let mut lids = Vec::new();
    for upper in floors.in_column(floors[id].column) {
        let rise = floors[upper].height - floors[id].height;
        if (rise, upper) > (0.0, id) && rise < height {
            let too_low = floors[id].plate.plane + height - floors[upper].plate.plane;
            for_each_ring(upper, floors, shapes, |ring| lids.extend(Cutter::new(within(ring, &[too_low]))));
        }
    }
    lids
}

/// A second kind of ground in a floor's column, and where it shows.
#[inline]
fn other_kind(floor: &Floor, floors: &Floors) -> Option<(KindId, Vec<Cutter>)> {
    let columns = floors.columns;
    if !columns.faces.has_marks() {
        return None;
    }
    let Tolerances { cell, knee, slack, .. } = columns.tolerances;
    let Floor { column, plate, .. } = *floor;
    let heights = floor.heights(cell).grown(knee);
    let ground = columns.ground(column).iter().filter(|it| it.meets(heights));
    let kind = ground.clone().map(|entry| columns.faces.kind(entry.face)).filter(|&kind| kind != plate.kind).max()?;
    // In one plane, a pond counts before the floor that it lies in.
    let lowest = plate.plane + if kind > plate.kind { -slack } else { slack };
    let square = columns.square(column);
    let mut parts: Vec<Convex> = Vec::new();
    for entry in ground.filter(|entry| columns.faces.kind(entry.face) == kind) {
        let faces = columns.faces(entry).filter(|face| face.facing == Facing::Ground);
        parts.extend(faces.map(|face| within_bounds(face.between(lowest, plate.plane + knee), square)));
    }
    // Lower ground shows only at the edge of the floor's own, and not through a gap in it.
    let meets_it = floor.links.iter().flatten().any(|&other| floors[other].plate.kind == kind);
    if meets_it || floors.is_beside_clean_ground(floor) {
        let whole = Convex::from_slice(&square.corners());
        match ledges::support(floor, columns, |entry| columns.faces.kind(entry.face) == plate.kind) {
            Support::Within(own) => parts.extend(uncovered(whole, Cutter::new(own).as_slice())),
            Support::Without(rest) => parts.extend(rest),
            Support::Nothing => parts.push(whole),
        }
    }
    Some((kind, parts.into_iter().filter_map(Cutter::new).collect()))
}

/// Grows a rectangle along x and then along z, over open floors that are within a bump of the first one's plane. It
/// keeps to one block, so that it has the same heights in every tile.
fn add_rectangle(first: FloorId, floors: &Floors, is_open: &mut [bool], pieces: &mut Pieces) {
    let columns = floors.columns;
    let plate = floors[first].plate;
    let next = |from: FloorId, step: IVec2, is_open: &[bool]| {
        let id = floors[from].links[usize::from(step == IVec2::Y)]?;
        let Floor { column, plate: other, leeway, .. } = floors[id];
        let rise = other.plane - plate.plane;
        let error = rise.at(columns.middle(column)).abs() + rise.gradient.length() * columns.tolerances.cell / 4.0;
        let is_alike = other.kind == plate.kind && other.source == plate.source;
        (is_open[id.index()]
            && is_alike
            && column.block() == floors[first].column.block()
            && error <= f64::from(leeway))
        .then_some(id)
    };
    let along_x = std::iter::successors(Some(first), |&id| next(id, IVec2::X, is_open));
    let mut row: smallvec::SmallVec<[FloorId; BLOCK as usize]> = along_x.collect();
    loop {
        row.iter().for_each(|&id| is_open[id.index()] = false);
        let Some(onward) = row.iter().map(|&id| next(id, IVec2::Y, is_open)).collect() else { break };
        row = onward;
    }
    let last = row[row.len() - 1];
    pieces.add(&columns.square(floors[first].column).union(columns.square(floors[last].column)).corners(), plate);
}
