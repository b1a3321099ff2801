//! What the stages made of each surface, for drawing them and for saying why a place is not walkable.

use glam::{DVec2, DVec3, IVec2, Vec2, Vec3Swizzles};

use super::Heightfield;
use super::cells::{Cells, DIRECTIONS};
use super::column::{Floor, Footing};
use super::erode::{Erosion, Hazard};
use super::field::Field;
use super::layers::NO_LAYER;
use super::outline::Sorted;
use crate::bake::{SolidRing, Stopwatch, TileJob};
use crate::geometry::Bounds;
use crate::geometry::space::raised;

/// The stage that removed a surface, or the layer that it ended in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Filtered(Footing),
    Eroded,
    Layer(u32),
}

/// Cells along x whose surfaces are alike.
#[derive(Clone, Copy, Debug)]
pub struct Slab {
    pub plan: Bounds,
    pub height: f64,
    pub fate: Fate,
}

/// What ends the ground on one side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstruction {
    /// The headroom.
    Low(f64),
    Steep,
    /// The rise to the next walkable floor, which is negative for a drop.
    Step(f64),
    Wall,
    /// Nothing is there at any height.
    Void,
}

/// The ground about one place.
pub struct Survey<'a> {
    level: &'a Heightfield,
    rings: Vec<SolidRing>,
    field: Field,
    erosion: Erosion,
}

impl Heightfield {
    /// Every upward surface over a rectangle of cells, row by row.
    fn surfaces(&self, cells: Cells, rings: &[SolidRing], mut visit: impl FnMut(IVec2, Floor)) {
        let (raster, mut scratch) = (self.rasterise(cells, rings), Vec::new());
        for cell in (0..cells.size.y).flat_map(|z| (0..cells.size.x).map(move |x| IVec2::new(x, z))) {
            // Several steep faces in a cell are one slope.
            let mut last: Option<Floor> = None;
            self.judge(&raster, cells.number(cell), &mut scratch, |floor| {
                let repeats =
                    |last: Floor| [last.footing, floor.footing] == [Footing::Steep; 2] && last.step_to(&floor) <= 0.0;
                if !last.replace(floor).is_some_and(repeats) {
                    visit(cell, floor);
                }
            });
        }
    }

    pub fn slabs(&self, job: &TileJob) -> Vec<Slab> {
        let Sorted { field, layers, frame, .. } = Sorted::of(self, job, &mut Stopwatch::start());
        let (cells, size) = (self.cell.covering(job.frame), self.cell.length());
        let mut slabs: Vec<Slab> = Vec::new();
        // The slabs that reach the cell at hand.
        let mut open: Vec<usize> = Vec::new();
        self.surfaces(cells, &job.rings, |cell, floor| {
            let floor = field.settled(frame[0] + cell, floor);
            let span = field
                .column(frame[0] + cell)
                .find(|&span| (field[span].floor.high - floor.high).abs() < self.limits.height / 2.0);
            let fate = match (floor.footing, span.map(|span| layers.of_span(span))) {
                (Footing::Walkable, None | Some(NO_LAYER)) => Fate::Eroded,
                (Footing::Walkable, Some(layer)) => Fate::Layer(layer),
                (footing, _) => Fate::Filtered(footing),
            };
            let [min, max] = [cell, cell + 1].map(|corner| self.cell.to_world(cells, corner.as_dvec2()));
            let height = f64::from(floor.high);
            open.retain(|&index| slabs[index].plan.min.y == min.y && slabs[index].plan.max.x >= min.x);
            let goes_on = |slab: &Slab| {
                slab.fate == fate && slab.plan.max.x == min.x && (slab.height - height).abs() < size / 8.0
            };
            match open.iter().find(|&&index| goes_on(&slabs[index])) {
                Some(&index) => slabs[index].plan.max = max,
                None => {
                    open.push(slabs.len());
                    slabs.push(Slab { plan: Bounds { min, max }, height, fate });
                }
            }
        });
        slabs
    }

    /// `rings` has those in the [window](Self::window) of `place` and `reach`.
    pub fn survey(&self, place: DVec2, reach: f64, rings: Vec<SolidRing>) -> Survey<'_> {
        let cells = self.cells_round(Bounds::at(place), reach);
        let field = self.field(cells, &rings, &mut Stopwatch::start());
        let erosion = Erosion::of(&field, (reach / self.cell.length()) as f32 + 1.0);
        Survey { level: self, rings, field, erosion }
    }
}

impl Survey<'_> {
    fn cell_of(&self, place: DVec2) -> IVec2 {
        self.level.cell.to_cells(self.field.cells, place).floor().as_ivec2()
    }

    fn column(&self, cell: IVec2) -> Vec<Floor> {
        let mut floors = Vec::new();
        let cells = Cells { min: self.field.cells.min + cell.as_i64vec2(), size: IVec2::ONE };
        self.level.surfaces(cells, &self.rings, |_, floor| floors.push(self.field.settled(cell, floor)));
        floors
    }

    /// The footing, height and headroom of each upward surface at a place, from the top down.
    pub fn surfaces(&self, place: DVec2) -> Vec<(Footing, f64, f64)> {
        let told = |floor: Floor| (floor.footing, floor.height().into(), (floor.ceiling - floor.high).into());
        self.column(self.cell_of(place)).into_iter().map(told).collect()
    }

    fn span_at(&self, point: DVec3) -> Option<u32> {
        let cell = Some(self.cell_of(point.xz())).filter(|&cell| self.field.cells.holds(cell))?;
        let distance = |span: u32| (f64::from(self.field[span].floor.height()) - point.y).abs();
        let nearest = self.field.column(cell).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        nearest.filter(|&span| {
            self.field[span].floor.footing != Footing::Steep
                && distance(span) < f64::from(self.field.limits.height) / 2.0
        })
    }

    /// The nearest point at which the walkable ground under `point` ends, and what ends it.
    pub fn nearest_edge(&self, point: DVec3) -> Option<(DVec3, Obstruction)> {
        let hazard = self.erosion.hazard_near(self.span_at(point)?)?;
        Some((self.place_of(hazard, point), self.obstruction(hazard)))
    }

    /// The nearest edge of the ground under `point`, and the first that is met on going straight away from that.
    pub fn width_at(&self, point: DVec3) -> Option<[DVec3; 2]> {
        let nearest = |point: DVec3| {
            let span = self.span_at(point)?;
            Some((self.place_of(self.erosion.hazard_near(span)?, point), self.field[span].floor.height()))
        };
        let (first, mut probe) = (nearest(point)?.0, point);
        let away = (point - first).with_y(0.0).try_normalize()?;
        loop {
            let (edge, height) = nearest(probe)?;
            if (edge - probe).with_y(0.0).normalize_or_zero().dot(away) > 0.5 {
                return Some([self.place_of(self.erosion.hazard_near(self.span_at(point)?)?, edge), edge]);
            }
            probe = probe.with_y(height.into()) + away * self.level.cell.length() / 2.0;
        }
    }

    /// The nearest point of each hazard on the storey of `point`, with a way to ask what it is.
    pub fn edges(&self, point: DVec3) -> impl Iterator<Item = (DVec3, impl Fn() -> Obstruction)> {
        let edges =
            self.erosion.hazards.iter().map(move |hazard| (self.place_of(hazard, point), || self.obstruction(hazard)));
        edges.filter(move |(at, _)| (at.y - point.y).abs() < f64::from(self.field.limits.height) * 0.75)
    }

    fn place_of(&self, hazard: &Hazard, from: DVec3) -> DVec3 {
        let cell = self.cell_of(from.xz());
        let offset: Vec2 = (self.level.cell.to_cells(self.field.cells, from.xz()) - cell.as_dvec2() - 0.5).as_vec2();
        let plan = from.xz() + hazard.seen_from(cell, offset).as_dvec2() * self.level.cell.length();
        raised(plan, self.field[hazard.beside.0].floor.height().into())
    }

    fn obstruction(&self, hazard: &Hazard) -> Obstruction {
        let (span, limits) = (self.field[hazard.beside.0], self.field.limits);
        let others = self.column(span.cell + DIRECTIONS[hazard.beside.1]);
        let level = |footing: Footing| {
            others.iter().find(|other| other.footing == footing && other.step_to(&span.floor) <= limits.climb)
        };
        // The next floor that has the same open air over it.
        let stepped = others
            .iter()
            .filter(|other| other.footing == Footing::Walkable)
            .find(|other| other.high < span.floor.ceiling && other.ceiling > span.floor.high + limits.height);
        let rise = stepped.map(|other| f64::from(other.step_to(&span.floor).copysign(other.high - span.floor.high)));
        match (level(Footing::Low).or(level(Footing::Walkable)), rise) {
            (Some(low), _) => {
                Obstruction::Low((low.ceiling.min(span.floor.ceiling) - low.high.max(span.floor.high)).into())
            }
            _ if level(Footing::Steep).is_some() => Obstruction::Steep,
            (_, Some(rise)) if rise > 0.0 || level(Footing::Wall).is_none() => Obstruction::Step(rise),
            _ if others.is_empty() => Obstruction::Void,
            _ => Obstruction::Wall,
        }
    }
}
