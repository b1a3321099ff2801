//! Cutting the floors of columns by the true faces of the walls and ledges in them.

use std::collections::VecDeque;
use std::ops::Range;

use glam::IVec2;

use super::floors::{Floor, FloorId, Floors, STEPS};
use super::ledges::{self, Support};
use super::raster::Entry;
use crate::bake::heightfield::faces::{Face, Facing};
use crate::bake::heightfield::ground::pieces::Pieces;
use crate::bake::heightfield::ground::walls::{Body, Filter, Obstacles};
use crate::bake::heightfield::tolerances::{COVERS_A_COLUMN, COVERS_A_CROSS, Tolerances};
use crate::geometry::convex::{Convex, Plane};
use crate::geometry::{Interval, signed_area};

/// An agent touches no column that is more than this many steps from one that it covers.
const MOST_STEPS: u8 = 3;
/// An agent that touches a column covers more than this share of one of those beside it.
const LEAST_SHARE: f64 = 1.0 / 3.0;

/// What is left of a floor.
#[derive(Clone, PartialEq)]
pub enum Shape {
    /// No agent can come near it, so it was not cut.
    OutOfReach,
    Whole,
    /// A run of [`Shapes::parts`].
    Parts(Range<u32>),
}

pub struct Shapes {
    pub of_floors: Vec<Shape>,
    pub parts: Vec<Convex>,
}

struct Cutting<'a> {
    floors: &'a Floors<'a>,
    /// Whether nothing is in the way on each floor, once that is known.
    is_clear: Vec<Option<bool>>,
    parts: Vec<Convex>,
    /// Room to work in.
    near: Vec<Face>,
    obstacles: Obstacles,
}

/// The shape of each floor. Only those near a place where the agent may stand are cut, which leaves out ropes, shelves
/// and most of a bush.
pub fn shapes<'a>(floors: &'a Floors<'a>, pieces: &mut Pieces) -> Shapes {
    let tolerances = &floors.columns.tolerances;
    let is_clear = vec![None; floors.len()];
    let mut cutting = Cutting {
        floors,
        is_clear,
        parts: Vec::with_capacity(floors.len() / 3),
        near: Vec::new(),
        obstacles: Obstacles::default(),
    };
    let cuts_all = !tolerances.covers(COVERS_A_COLUMN) || pieces.removed.is_some();
    let mut shapes = vec![Shape::OutOfReach; floors.len()];
    let mut pending = VecDeque::new();
    for id in floors.ids() {
        if cuts_all || cutting.may_stand_on(id) || floors.is_beside_clean_ground(&floors[id]) {
            shapes[id.index()] = cutting.shape(id, pieces);
            pending.push_back((id, MOST_STEPS + 1));
        }
    }
    while let Some((id, steps_left)) = pending.pop_front() {
        for (link, step) in floors[id].links.into_iter().zip(STEPS) {
            if let Some(next) = link
                && shapes[next.index()] == Shape::OutOfReach
                && cutting.reaches_side(&floors[id], &shapes[id.index()], step)
            {
                let shape = cutting.shape(next, pieces);
                if steps_left > 1 && cutting.share_of(&shape) > LEAST_SHARE {
                    pending.push_back((next, steps_left - 1));
                }
                shapes[next.index()] = shape;
            }
        }
    }
    Shapes { of_floors: shapes, parts: cutting.parts }
}

impl Cutting<'_> {
    /// Whether the columns that an agent would surely cover are all open ground.
    #[inline]
    fn may_stand_on(&mut self, id: FloorId) -> bool {
        let floors = self.floors;
        let [Some(a), Some(b), Some(c), Some(d)] = floors[id].links else { return false };
        let cross = [id, a, b, c, d];
        let covered = if floors.columns.tolerances.covers(COVERS_A_CROSS) { &cross[..] } else { &cross[..1] };
        for &id in covered {
            if self.is_clear[id.index()] == Some(false) || floors[id].links.contains(&None) {
                return false;
            }
        }
        for &id in covered {
            let is_clear = self.is_clear[id.index()].unwrap_or_else(|| self.has_no_obstacle(&floors[id]));
            self.is_clear[id.index()] = Some(is_clear);
            if !is_clear {
                return false;
            }
        }
        true
    }

    fn has_no_obstacle(&mut self, floor: &Floor) -> bool {
        let columns = self.floors.columns;
        let Tolerances { cell, knee, height, .. } = columns.tolerances;
        let heights = floor.heights(cell);
        let trunk = Interval { from: heights.to + knee.max(2.0 * cell), to: heights.from + height - knee };
        let body = Interval { from: heights.from + knee, to: heights.to + height + knee };
        let mut is_met = false;
        for entry in columns.entries(floor.column) {
            if entry.lies_within(trunk) {
                return false;
            }
            is_met |= entry.meets(body);
        }
        if !is_met {
            return true;
        }
        self.obstacles.clear();
        self.find_obstacles(floor, true);
        self.obstacles.is_empty()
    }

    /// How much of its column a shape fills.
    fn share_of(&self, shape: &Shape) -> f64 {
        let Shape::Parts(parts) = shape else { return 1.0 };
        let area: f64 = parts.clone().map(|part| signed_area(&self.parts[part as usize])).sum();
        area / self.floors.columns.tolerances.cell.powi(2)
    }

    /// Whether any of a floor is left at one side of its column.
    fn reaches_side(&self, floor: &Floor, shape: &Shape, step: IVec2) -> bool {
        let Shape::Parts(parts) = shape else { return true };
        let Tolerances { cell, flat, .. } = self.floors.columns.tolerances;
        let inward = Plane::new(self.floors.columns.middle(floor.column), cell / 2.0, -step.as_dvec2());
        self.parts[parts.start as usize..parts.end as usize].iter().flatten().any(|&corner| inward.at(corner) < flat)
    }

    fn shape(&mut self, id: FloorId, pieces: &mut Pieces) -> Shape {
        let floor = &self.floors[id];
        let columns = self.floors.columns;
        self.obstacles.clear();
        if self.is_clear[id.index()] != Some(true) {
            self.find_obstacles(floor, false);
            pieces.show_cut(&columns.square(floor.column).corners(), floor.plate, &self.obstacles);
        }
        let is_surrounded = self.floors.is_surrounded(floor);
        if is_surrounded && self.obstacles.is_empty() && !columns.tolerances.has_fine_gaps() {
            return Shape::Whole;
        }
        let square = columns.square(floor.column).corners();
        let mut ring = Convex::from_slice(&square);
        if !is_surrounded || columns.tolerances.has_fine_gaps() {
            let support = if is_surrounded {
                ledges::fine_gaps(floor, columns)
            } else {
                ledges::support(floor, columns, |_| true)
            };
            match support {
                Support::Within(support) => ring = support,
                Support::Without(gaps) => gaps.iter().for_each(|gap| self.obstacles.add(gap, Filter::Steep)),
                Support::Nothing => return Shape::Parts(0..0),
            }
        }
        if self.obstacles.is_empty() && ring.len() == 4 && square.iter().all(|corner| ring.contains(corner)) {
            return Shape::Whole;
        }
        let first = self.parts.len() as u32;
        self.obstacles.subtract(ring, &columns.tolerances, &mut |part| self.parts.push(part));
        Shape::Parts(first..self.parts.len() as u32)
    }

    fn find_obstacles(&mut self, floor: &Floor, is_one_enough: bool) {
        let columns = self.floors.columns;
        let Tolerances { cell, knee, height, .. } = columns.tolerances;
        let entries = columns.entries(floor.column);
        let heights = floor.heights(cell);
        let square = columns.square(floor.column);
        let mut body = Body::new(floor.plate.plane, 0.0, square, &columns.tolerances);
        // Beyond a crease, a floor's own ground may be above its plane.
        let top = floor.entry.map_or(f32::MIN, |entry| entry.high);
        let is_above = |entry: &&Entry| entry.facing != Facing::Ground || entry.high > top;
        let knee_to_head = Interval { from: heights.from + knee, to: heights.to + height };
        let round_the_head = Interval { from: heights.from + height - knee, to: heights.to + height + knee };
        let mut has_ceiling = false;
        for entry in entries.iter().filter(|entry| f64::from(entry.high) >= knee_to_head.from).filter(is_above) {
            let hangs = entry.facing != Facing::Upright || f64::from(entry.low) > knee_to_head.from;
            has_ceiling |= hangs && entry.meets(round_the_head);
            if entry.meets(knee_to_head) {
                columns.triangles(entry).for_each(|triangle| _ = self.obstacles.add_triangle(triangle, &body));
                if is_one_enough && !self.obstacles.is_empty() {
                    return;
                }
            }
        }
        // The faces underfoot matter only for headroom. A fitted plane stands for its own.
        if !has_ceiling || floor.is_fitted() {
            return;
        }
        let Some([dip, hump]) = self.gather_underfoot(floor) else { return };
        body = Body::new(floor.plate.plane, dip, square, &columns.tolerances);
        let round_the_head = Interval { from: heights.from + height - dip, to: heights.to + height + hump };
        let known = self.near.len();
        for entry in entries.iter().filter(|entry| entry.meets(round_the_head)) {
            self.near.extend(columns.faces(entry));
        }
        if self.near.len() > known {
            self.obstacles.add_low_ceilings(self.near.iter(), &body, &columns.tolerances);
        }
    }

    /// Lists the faces within a step of a floor. Returns how far below and above its plane they go, unless that is too
    /// little to matter.
    fn gather_underfoot(&mut self, floor: &Floor) -> Option<[f64; 2]> {
        let columns = self.floors.columns;
        let Tolerances { cell, knee, flat, .. } = columns.tolerances;
        let heights = floor.heights(cell);
        let mut dip: f64 = 0.0;
        let mut hump: f64 = 0.0;
        self.near.clear();
        for entry in
            columns.entries(floor.column).iter().filter(|it| it.facing.is_up() && it.meets(heights.grown(knee)))
        {
            for face in columns.faces(entry) {
                let [lowest, highest] = face.rises(floor.plate.plane);
                if face.facing == Facing::Ground {
                    dip = dip.max((-lowest).min(heights.to - f64::from(entry.low)));
                }
                hump = hump.max(highest.min(f64::from(entry.high) - heights.from));
                self.near.push(face);
            }
        }
        (dip.max(hump) > 4.0 * flat)
            .then_some([if dip > 4.0 * flat { (dip + flat).min(knee) } else { 0.0 }, hump.min(knee)])
    }
}
