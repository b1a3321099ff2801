//! The height of one layer at any point of it.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use super::cells::Cells;
use super::field::{Field, NO_SPAN};
use super::layers::{Layers, NO_LAYER};
use super::raster::floor;

/// Places are in cells of the field.
pub struct Heights {
    field: Arc<Field>,
    first: IVec2,
    cells: Cells,
    spans: Vec<u32>,
    /// Not a number where the layer has no span.
    heights: Vec<f32>,
    pub range: [f32; 2],
    /// Whether any two neighbouring cells are both of this layer but not linked.
    has_cliffs: bool,
}

impl Heights {
    pub fn of_layers(field: &Arc<Field>, layers: &Layers) -> Vec<Self> {
        let empty = |&[first, end]: &[IVec2; 2]| {
            let cells = Cells { min: Default::default(), size: end - first };
            let (spans, heights) = (vec![NO_SPAN; cells.count()], vec![f32::NAN; cells.count()]);
            Self {
                field: Arc::clone(field),
                first,
                cells,
                spans,
                heights,
                range: [f32::MAX, f32::MIN],
                has_cliffs: false,
            }
        };
        let mut all: Vec<Self> = layers.extents.iter().map(empty).collect();
        for ((span, &layer), number) in field.spans.iter().zip(&layers.of_span).zip(0..) {
            if layer != NO_LAYER {
                let (own, height) = (&mut all[layer as usize], span.floor.height());
                let place = own.cells.number(span.cell - own.first);
                (own.spans[place], own.heights[place]) = (number, height);
                own.range = [own.range[0].min(height), own.range[1].max(height)];
                let is_cut_off = |side: usize, back: IVec2| {
                    layers.of_span(span.links[side]) != layer && own.span_at(span.cell - back) != NO_SPAN
                };
                own.has_cliffs |= is_cut_off(2, IVec2::X) || is_cut_off(3, IVec2::Y);
            }
        }
        all
    }

    #[inline]
    fn span_at(&self, cell: IVec2) -> u32 {
        let cell = cell - self.first;
        if self.cells.holds(cell) { self.spans[self.cells.number(cell)] } else { NO_SPAN }
    }

    /// The heights at the centres of the cells from `first` to `last` of a row, with the first cell that it has.
    #[inline]
    pub fn row(&self, z: i32, [first, last]: [i32; 2]) -> (i32, &[f32]) {
        let (first, end) = (first.max(self.first.x), (last + 1).min(self.first.x + self.cells.size.x));
        let cell = IVec2::new(first, z) - self.first;
        if first >= end || !self.cells.holds(cell) {
            return (first, &[]);
        }
        (first, &self.heights[self.cells.number(cell)..][..(end - first) as usize])
    }

    /// Blends the four nearest centres. They are found over links, so the two sides of a seam agree.
    #[inline]
    pub fn at(&self, place: DVec2) -> f64 {
        let corner = IVec2::new(floor(place.x - 0.5), floor(place.y - 0.5));
        let share = place - 0.5 - corner.as_dvec2();
        if let ((_, &[a, b]), (_, &[c, d])) =
            (self.row(corner.y, [corner.x, corner.x + 1]), self.row(corner.y + 1, [corner.x, corner.x + 1]))
            && !self.has_cliffs
            && !(a + b + c + d).is_nan()
        {
            let blend = |from: f64, to: f64, share: f64| from + (to - from) * share;
            return blend(blend(a.into(), b.into(), share.x), blend(c.into(), d.into(), share.x), share.y);
        }
        self.by_links(place, corner, share)
    }

    fn by_links(&self, place: DVec2, corner: IVec2, share: DVec2) -> f64 {
        let weight = |step: IVec2| (1.0 - (step.as_dvec2() - share).abs()).element_product();
        let steps = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];
        let own = steps.into_iter().filter(|&step| self.span_at(corner + step) != NO_SPAN);
        let Some(base) = own.max_by(|&a, &b| weight(a).total_cmp(&weight(b))) else { return self.near(place) };
        let (field, span) = (&self.field, self.span_at(corner + base));
        let [along_x, along_z] = [2 * base.x as usize, 1 + 2 * base.y as usize];
        let (beside, behind) = (field.link(span, along_x), field.link(span, along_z));
        let diagonal = field.link(beside, along_z).min(field.link(behind, along_x));
        let found = steps.iter().zip([span, beside, behind, diagonal]).filter(|(_, span)| *span != NO_SPAN);
        let weighed = found
            .map(|(&flip, span)| DVec2::new(field[span].floor.height().into(), 1.0) * weight(base ^ flip).max(1e-9));
        let sum: DVec2 = weighed.sum();
        sum.x / sum.y
    }

    /// For a place that rounding has left just outside the layer.
    fn near(&self, place: DVec2) -> f64 {
        let cell = place.floor().as_ivec2();
        let around = (-2..=2).flat_map(|z| (-2..=2).map(move |x| IVec2::new(x, z)));
        let nearest =
            around.filter(|&step| self.span_at(cell + step) != NO_SPAN).min_by_key(|step| step.length_squared());
        nearest.map_or(self.range[0], |step| self.field[self.span_at(cell + step)].floor.height()).into()
    }
}
