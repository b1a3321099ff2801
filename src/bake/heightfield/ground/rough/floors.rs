//! The floors of each column: one plane for all the ground that is within a step of its top.

use std::num::NonZeroU32;

use glam::{DMat2, DVec2, DVec3, IVec2, Vec3Swizzles};

use super::columns::{Column, Columns};
use super::raster::{Entry, Spread};
use crate::bake::heightfield::faces::Facing;
use crate::bake::heightfield::ground::pieces::{Plate, Source};
use crate::bake::heightfield::tolerances::Tolerances;
use crate::geometry::Interval;
use crate::geometry::convex::{Plane, greater};
use crate::geometry::space::{Triangle, normal};

/// Faces that cover less of a column than this are not a floor. The bars of a grating cover more.
const LEAST_COVER: f32 = 1.0 / 8.0;

/// The four neighbours of a column. The opposite of direction `d` is `d ^ 2`.
pub const STEPS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// One more than a floor's position in the list, so that a missing link takes no more room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FloorId(NonZeroU32);

impl FloorId {
    #[inline]
    fn at(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Copy)]
pub struct Floor {
    pub column: Column,
    pub plate: Plate,
    /// The height of its plane at the middle of the column.
    pub height: f64,
    /// The face that it was taken from, or the largest of those that it was fitted to. `None` if it only carries on
    /// from its neighbour.
    pub entry: Option<Entry>,
    /// The floor that an agent steps onto in each of [`STEPS`].
    pub links: [Option<FloorId>; 4],
    /// Whether each of those is within a bump of it.
    is_level: [bool; 4],
    /// How far its plane may be moved without taking a step beside it across the limit of the climb.
    pub leeway: f32,
    /// The next floor of the same column.
    next: Option<FloorId>,
    is_removed: bool,
    /// Whether its own faces take up most of its column, or the middle of it.
    pub is_full: bool,
}

impl Floor {
    pub fn new(column: Column, plate: Plate, entry: Option<Entry>, columns: &Columns) -> Self {
        Self {
            column,
            plate,
            height: plate.plane.at(columns.middle(column)),
            entry,
            links: [None; 4],
            is_level: [false; 4],
            leeway: columns.tolerances.bump as f32,
            next: None,
            is_removed: false,
            is_full: false,
        }
    }

    #[inline]
    fn set_link(&mut self, direction: usize, other: FloorId, is_level: bool) {
        self.links[direction] = Some(other);
        self.is_level[direction] = is_level;
    }

    /// The floor beside it, if that is within a bump of it.
    #[inline]
    pub fn level_with(&self, direction: usize) -> Option<FloorId> {
        self.links[direction].filter(|_| self.is_level[direction])
    }

    /// Whether its plane is that of one wide face.
    #[inline]
    pub fn is_one_face(&self) -> bool {
        self.entry.is_some_and(|entry| entry.is_wide())
    }

    /// Whether its plane was fitted to many small faces.
    #[inline]
    pub fn is_fitted(&self) -> bool {
        self.entry.is_some_and(|entry| !entry.is_wide())
    }

    /// The height of its plane at the middle of a side or at a corner of its column.
    #[inline]
    pub fn height_toward(&self, step: IVec2, cell: f64) -> f64 {
        self.height + self.plate.plane.gradient.dot(step.as_dvec2()) * cell / 2.0
    }

    /// The heights of its plane within its column.
    #[inline]
    pub fn heights(&self, cell: f64) -> Interval {
        Interval::at(self.height).grown(self.plate.plane.gradient.abs().element_sum() * cell / 2.0)
    }
}

pub struct Floors<'a> {
    pub columns: &'a Columns<'a>,
    all: Vec<Floor>,
    /// The first floor of each column.
    firsts: Vec<Option<FloorId>>,
}

impl<'a> Floors<'a> {
    pub fn new(columns: &'a Columns) -> Self {
        let mut floors =
            Self { columns, all: Vec::with_capacity(3 * columns.len() / 2), firsts: vec![None; columns.len()] };
        for column in columns.all() {
            find_floors(column, columns, |floor| _ = floors.add_unlinked(floor));
        }
        for id in floors.ids() {
            // A link is made from both its ends at once.
            floors.link(id, 0);
            floors.link(id, 1);
        }
        floors
    }

    #[inline]
    fn add_unlinked(&mut self, floor: Floor) -> FloorId {
        let id = FloorId::at(self.all.len());
        let next = self.firsts[floor.column.0 as usize].replace(id);
        self.all.push(Floor { next, ..floor });
        id
    }

    pub fn add(&mut self, floor: Floor) {
        let id = self.add_unlinked(floor);
        (0..4).for_each(|direction| self.link(id, direction));
    }

    /// Takes a floor out of its column. It keeps its number, and is left with no links.
    pub fn remove(&mut self, id: FloorId) {
        let Floor { column, next, .. } = self[id];
        let before = self.in_column(column).find(|&other| self[other].next == Some(id));
        match before {
            Some(before) => self.all[before.index()].next = next,
            None => self.firsts[column.0 as usize] = next,
        }
        self.all[id.index()].links = [None; 4];
        self.all[id.index()].is_removed = true;
        for (direction, step) in STEPS.into_iter().enumerate() {
            let mut other = self.columns.beside(column, step).and_then(|beside| self.firsts[beside.0 as usize]);
            while let Some(floor) = other.map(|other| &mut self.all[other.index()]) {
                floor.links[direction ^ 2].take_if(|link| *link == id);
                other = floor.next;
            }
        }
    }

    /// Links a floor to the one beside it that is the least step away.
    #[inline(always)]
    fn link(&mut self, id: FloorId, direction: usize) {
        let tolerances = &self.columns.tolerances;
        let Tolerances { climb, bump, cell, .. } = *tolerances;
        let Some(column) = self.columns.beside(self[id].column, STEPS[direction]) else { return };
        let mut best = None;
        let mut least = f64::MAX;
        let mut next = self.firsts[column.0 as usize];
        while let Some(other) = next {
            next = self[other].next;
            let rise = self.rise(&self[id], &self[other], direction).abs();
            let leeway = ((rise - climb).abs() / 3.0) as f32;
            for end in [id, other] {
                let known = &mut self.all[end.index()].leeway;
                *known = known.min(leeway);
            }
            let is_a_step = rise <= climb
                || rise <= 3.0 * cell && rise <= tolerances.step_between(self[id].plate.plane, self[other].plate.plane);
            if is_a_step && rise < least {
                best = Some(other);
                least = rise;
            }
        }
        let Some(other) = best else { return };
        self.all[id.index()].set_link(direction, other, least <= bump);
        if self[other].links[direction ^ 2].is_none() {
            self.all[other.index()].set_link(direction ^ 2, id, least <= bump);
        }
    }

    /// The step from a floor up to the one beside it.
    #[inline]
    fn rise(&self, from: &Floor, to: &Floor, direction: usize) -> f64 {
        let cell = self.columns.tolerances.cell;
        to.height_toward(-STEPS[direction], cell) - from.height_toward(STEPS[direction], cell)
    }

    /// How many floors there have been.
    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// Every floor that there is so far.
    pub fn ids(&self) -> Vec<FloorId> {
        self.ids_from(0)
    }

    pub fn ids_from(&self, first: usize) -> Vec<FloorId> {
        (first..self.all.len()).filter(|&index| !self.all[index].is_removed).map(FloorId::at).collect()
    }

    #[inline]
    pub fn in_column(&self, column: Column) -> impl Iterator<Item = FloorId> {
        std::iter::successors(self.firsts[column.0 as usize], |&floor| self[floor].next)
    }

    pub fn is_beside_clean_ground(&self, floor: &Floor) -> bool {
        let columns = self.columns;
        let is_rough =
            |step| columns.beside(floor.column, step).is_some_and(|it| columns.is_rough_at(it, floor.height));
        floor.links.iter().zip(STEPS).any(|(link, step)| link.is_none() && !is_rough(step))
    }

    /// Whether a floor has eight others round it.
    #[inline]
    pub fn is_surrounded(&self, floor: &Floor) -> bool {
        let [Some(a), Some(b), Some(c), Some(d)] = floor.links else { return false };
        let around = [a, b, c, d].map(|other| &self[other].links);
        (0..4).all(|side| around[side][(side + 1) % 4].is_some() || around[(side + 1) % 4][side].is_some())
    }
}

impl std::ops::Index<FloorId> for Floors<'_> {
    type Output = Floor;

    #[inline]
    fn index(&self, floor: FloorId) -> &Floor {
        &self.all[floor.index()]
    }
}

/// Goes down a column, and makes a floor wherever enough ground lies at one height.
fn find_floors(column: Column, columns: &Columns, mut found: impl FnMut(Floor)) {
    let Tolerances { bump, grade, cell, knee, .. } = columns.tolerances;
    let ground = columns.ground(column);
    // One surface may be this thick, from the top of a column's slope to its foot.
    let thickness = (bump + (grade * cell).min(knee / 2.0)) as f32;
    let mut top = 0;
    let mut cover = 0.0;
    let mut next = 0;
    while let Some(&entry) = ground.get(next) {
        while ground[top].high > entry.high + thickness {
            cover -= ground[top].cover;
            top += 1;
        }
        cover += entry.cover;
        next += 1;
        if cover < LEAST_COVER {
            continue;
        }
        let below = |depth: f32| next + ground[next..].iter().take_while(|it| it.high >= entry.high - depth).count();
        let floor = floor_of(column, &ground[top..below(thickness)], columns);
        next = if floor.is_some() { below(knee as f32) } else { below(thickness) };
        if let Some(floor) = floor
            && columns.is_rough_at(column, floor.height)
            && !is_covered(&floor, columns)
        {
            found(floor);
        }
        top = next;
        cover = 0.0;
    }
}

/// The floor that some faces make, from the highest down. `None` if together they are too steep.
fn floor_of(column: Column, surface: &[Entry], columns: &Columns) -> Option<Floor> {
    let wide = surface.iter().find(|entry| entry.is_wide() && entry.facing == Facing::Ground);
    let entry = *wide.or_else(|| surface.iter().max_by(|a, b| a.cover.total_cmp(&b.cover)))?;
    let plane = if wide.is_some() { columns.face(&entry).plane() } else { fitted(column, surface, columns)? };
    let plate = Plate { plane, kind: columns.faces.kind(entry.face), source: Source::Column };
    let is_full = surface.iter().any(|entry| entry.spread >= Spread::OverMiddle)
        || surface.iter().filter(|entry| !entry.is_wide()).map(|entry| entry.cover).sum::<f32>() >= 0.75;
    Some(Floor { is_full, ..Floor::new(column, plate, Some(entry), columns) })
}

/// The plane of least squares through some small faces, which is the slope that a foot feels.
fn fitted(column: Column, surface: &[Entry], columns: &Columns) -> Option<Plane> {
    let origin = columns.middle(column);
    let base = DVec3::new(origin.x, surface[0].high.into(), origin.y);
    let mut weight = 0.0;
    let mut sum = DVec3::ZERO;
    let mut by_x = DVec3::ZERO;
    let mut by_z = DVec3::ZERO;
    let mut add = |triangle: Triangle| {
        let share = greater(normal(triangle).y, 0.0);
        for corner in triangle {
            let corner = corner - base;
            weight += share;
            sum += corner * share;
            by_x += corner * (corner.x * share);
            by_z += corner * (corner.z * share);
        }
    };
    for entry in surface {
        if columns.tolerances.is_two_sided {
            columns.faces(entry).for_each(|face| add(face.corners));
        } else {
            columns.triangles(entry).for_each(&mut add);
        }
    }
    let mean = sum / weight;
    by_x -= sum * mean.x;
    by_z -= sum * mean.z;
    let gradient = DMat2::from_cols(by_x.xz(), by_z.xz()).inverse() * DVec2::new(by_x.y, by_z.y);
    let is_gentle = gradient.length() <= columns.tolerances.grade;
    is_gentle.then(|| Plane::new(origin + mean.xz(), base.y + mean.y, gradient))
}

/// Whether a wide face lies over the middle of a floor, lower than the agent's head. Such a floor says nothing of where
/// a foot can go. If a part of it is in the open, its neighbours reach that.
pub fn is_covered(floor: &Floor, columns: &Columns) -> bool {
    let Tolerances { bump, height, cell, .. } = columns.tolerances;
    let heights = floor.heights(cell);
    columns.entries(floor.column).iter().filter(|entry| entry.spread >= Spread::OverMiddle).any(|entry| {
        let [low, high] = [entry.low, entry.high].map(f64::from);
        low.midpoint(high) > floor.height + bump && high < heights.from + height
    })
}
