//! The Euclidean distance from each span to the nearest wall or ledge, as far out as the agent's radius matters.
//!
//! The nearest hazard spreads from span to span over links, so that one storey never erodes another.

use std::collections::VecDeque;

use glam::{IVec2, Vec2};

use super::cells::{DIRECTIONS, Parts};
use super::field::{Field, NO_SPAN};

/// The parts of one cell that the agent must keep away from.
#[derive(Clone, Copy, Debug)]
pub struct Hazard {
    pub cell: IVec2,
    pub parts: Parts,
    /// The span that it borders, and in which direction.
    pub beside: (u32, usize),
}

impl Hazard {
    /// From a point, which is given as a cell and an offset from its centre, to the nearest point of the hazard.
    #[inline]
    pub fn seen_from(&self, cell: IVec2, offset: Vec2) -> Vec2 {
        let point = (cell - self.cell).as_vec2() + 0.5 + offset;
        self.parts.nearest(point) - point
    }
}

pub struct Erosion {
    /// In cells, as all lengths here are.
    pub radius: f32,
    pub hazards: Vec<Hazard>,
    /// For each span, the distance from its centre to the nearest hazard, and which that is.
    nearest: Vec<(f32, u32)>,
}

impl Erosion {
    /// How many cells outside a tile must be known. Its outline depends on the two rows beyond its border.
    pub fn halo(radius: f64) -> i32 {
        radius.min(1e6).ceil() as i32 + 4
    }

    pub fn of(field: &Field, radius: f32) -> Self {
        let mut erosion = Self { radius, hazards: Vec::new(), nearest: vec![(f32::MAX, u32::MAX); field.spans.len()] };
        let mut pending = VecDeque::new();
        for (span, number) in field.spans.iter().zip(0..).filter(|(span, _)| span.links.contains(&NO_SPAN)) {
            let mut sides = (0..4)
                .filter(|&side| span.links[side] == NO_SPAN && field.cells.holds(span.cell + DIRECTIONS[side]))
                .peekable();
            // A crack between two floors that are linked is no hazard, so bare parts count only on a border.
            let bare = sides.peek().filter(|_| span.floor.open != Parts::ALL);
            let own = bare.map(|&side| (span.cell, Parts(!span.floor.open.0), side));
            let next = |side: usize| {
                (span.cell + DIRECTIONS[side], field.hazard(&span.floor, span.cell + DIRECTIONS[side]), side)
            };
            for (cell, parts, side) in own.into_iter().chain(sides.map(next)) {
                erosion.hazards.push(Hazard { cell, parts, beside: (number, side) });
                // Its neighbours may have this one as their nearest even if the span itself has not.
                for &other in [number].iter().chain(&span.links) {
                    erosion.offer(field, other, erosion.hazards.len() as u32 - 1, &mut pending);
                }
            }
        }
        while let Some((span, hazard)) = pending.pop_front() {
            if erosion.nearest[span as usize].1 == hazard {
                field[span].links.iter().for_each(|&next| erosion.offer(field, next, hazard, &mut pending));
            }
        }
        erosion
    }

    #[inline(always)]
    fn offer(&mut self, field: &Field, span: u32, hazard: u32, pending: &mut VecDeque<(u32, u32)>) {
        let Some(known) = self.nearest.get_mut(span as usize).filter(|known| known.1 != hazard) else { return };
        let (source, cell) = (&self.hazards[hazard as usize], field[span].cell);
        let to_its_cell = ((cell - source.cell).abs().as_vec2() - 0.5).max(Vec2::ZERO);
        if to_its_cell.length_squared() >= known.0 * known.0 {
            return;
        }
        let distance =
            if source.parts == Parts::ALL { to_its_cell } else { source.seen_from(cell, Vec2::ZERO) }.length();
        if distance < known.0 {
            *known = (distance, hazard);
            if distance < self.radius + 0.5 {
                pending.push_back((span, hazard));
            }
        }
    }

    /// False for `NO_SPAN`.
    #[inline]
    pub fn keeps(&self, span: u32) -> bool {
        self.nearest.get(span as usize).is_some_and(|known| known.0 > self.radius)
    }

    /// `None` well clear of every hazard, and for `NO_SPAN`.
    #[inline]
    pub fn hazard_near(&self, span: u32) -> Option<&Hazard> {
        self.hazards.get(self.nearest.get(span as usize)?.1 as usize)
    }

    /// From a point near the first of `spans` to the nearest hazard that any of them knows.
    #[inline]
    pub fn clearance(&self, field: &Field, spans: &[u32], offset: Vec2) -> f32 {
        let hazards = spans.iter().filter_map(|&span| self.hazard_near(span));
        hazards.fold(f32::MAX, |least, hazard| least.min(hazard.seen_from(field[spans[0]].cell, offset).length()))
    }

    /// How far from a kept span's centre, toward a neighbour that is not kept, the agent's centre can go.
    pub fn reach(&self, field: &Field, span: u32, direction: usize) -> f32 {
        let next = field.link(span, direction);
        let spare = self.clearance(field, &[span, next], Vec2::ZERO) - self.radius;
        match self.nearest.get(next as usize) {
            // Inside a hazard the distance stays 0, so only a point outside says how fast it falls.
            Some(&(beyond, _)) if beyond > 0.0 && spare > 0.0 => spare / (spare + self.radius - beyond),
            Some(_) => spare,

            None => spare.min(0.5),
        }
    }
}
