//! What points, lengths and turns are rounded to.

use glam::DVec2;

use crate::app::model::Model;
use crate::app::tools::to_multiple;
use crate::overlay::{Figure, Style, Viewport};

/// Grid lines are at most this far apart on the screen.
const ROOM: f64 = 24.0;
/// A map's own tiles are the grid while they are between these sizes on the screen.
const TILE_ROOM: [f64; 2] = [10.0, 80.0];

#[derive(Clone, Copy)]
pub struct Grid {
    origin: DVec2,
    pub step: DVec2,
    pub degrees: f64,
}

impl Grid {
    pub const fn square(step: f64, degrees: f64) -> Self {
        Self { origin: DVec2::ZERO, step: DVec2::splat(step), degrees }
    }

    pub fn of(viewport: &Viewport, model: &Model) -> Self {
        if !model.prefs.snaps_to_grid {
            return Self::square(viewport.round_length(1.0), 0.5);
        }
        let usual = Self::square(viewport.round_length(ROOM), 15.0);
        let Some([origin, tile]) = model.document.scene.imports.iter().find_map(|import| import.cell()) else {
            return usual;
        };
        let on_screen = tile.min_element() * viewport.scale;
        let doublings = (TILE_ROOM[0] / on_screen).log2().ceil().max(0.0);
        let halvings = (on_screen / TILE_ROOM[1]).log2().ceil().max(0.0);
        Self { origin, step: tile * (doublings - halvings).exp2(), ..usual }
    }

    pub fn point(self, at: DVec2) -> DVec2 {
        to_multiple(self.origin + ((at - self.origin) / self.step).round() * self.step, 1e-6)
    }

    pub fn shift(self, by: DVec2) -> DVec2 {
        Self { origin: DVec2::ZERO, ..self }.point(by)
    }

    /// A length of at least one step.
    pub fn length(self, length: f64) -> f64 {
        let step = self.step.min_element();
        to_multiple(DVec2::splat(length.max(step)), step).x
    }

    pub fn draw(self, viewport: &Viewport, figure: &mut Figure) {
        let view = viewport.bounds();
        let first = ((view.min - self.origin) / self.step).ceil();
        let last = ((view.max - self.origin) / self.step).floor();
        for axis in 0..2 {
            for line in first[axis] as i64..=last[axis] as i64 {
                let mut ends = [view.min, view.max];
                ends.iter_mut().for_each(|end| end[axis] = self.origin[axis] + line as f64 * self.step[axis]);
                figure.segments(Style::Grid, [ends]);
            }
        }
    }
}
