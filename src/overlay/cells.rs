//! Figures of a heightfield's own stages. They are worked out again when they are wanted, since no bake keeps them.

use glam::DVec2;
use rayon::prelude::*;

use super::{Figure, Ink, Layer};
use crate::bake::{BakedTile, Fate, Footing, Slab};
use crate::geometry::cycle;
use crate::geometry::space::raised;
use crate::world::Baked;

/// A larger level shows only this many cells, about the middle of the view.
const MOST_CELLS: f64 = 1.1e6;

/// What each colour of a stage means.
pub fn key_of(layer: Layer) -> &'static [(Ink, &'static str)] {
    match layer {
        Layer::Spans => &[(Ink::Span(0), "the top of a span")],
        Layer::Filters => &[
            (Ink::Span(0), "kept"),
            (Ink::TooSteep, "too steep"),
            (Ink::TooLow, "too little headroom"),
            (Ink::Blocked, "under a wall or a high step"),
            (Ink::Enclosed, "inside a closed solid"),
        ],
        Layer::Erosion => &[(Ink::Span(0), "kept"), (Ink::Eroded, "within the radius of an edge")],
        Layer::Layers => &[(Ink::Island(0), "each layer has a colour; none lies over itself")],
        Layer::Traced => &[(Ink::Traced, "as traced"), (Ink::Wall, "simplified")],
        _ => &[],
    }
}

/// Whether the figure depends on where the view is.
pub fn is_too_large(baked: &Baked) -> bool {
    nearest_tiles(baked, DVec2::ZERO).len() < baked.tiles.len()
}

fn nearest_tiles(baked: &Baked, center: DVec2) -> Vec<&BakedTile> {
    let cell = baked.heightfield.as_ref().map_or(f64::INFINITY, |heightfield| heightfield.cell.length());
    let mut tiles: Vec<&BakedTile> = baked.tiles.iter().map(|tile| &**tile).collect();
    tiles.sort_by(|a, b| a.job.frame.distance_to(center).total_cmp(&b.job.frame.distance_to(center)));
    let mut cells = 0.0;
    tiles.retain(|tile| {
        let is_first = cells == 0.0;
        cells += tile.job.frame.size().element_product() / (cell * cell);
        is_first || cells <= MOST_CELLS
    });
    tiles
}

pub fn figure(baked: &Baked, layer: Layer, center: DVec2) -> Figure {
    let Some(heightfield) = &baked.heightfield else { return Figure::default() };
    let cell = heightfield.cell.length();
    let draw = |tile: &&BakedTile| {
        let (job, mut figure) = (&tile.job, Figure::default());
        if layer == Layer::Traced {
            for ground in job.layers() {
                let place = |point| raised(job.to_world(point), ground.height_at(job.to_world(point)));
                let edges = ground.traced.iter().flat_map(|ring| cycle(ring)).map(|ends| ends.map(place));
                figure.segments(
                    Ink::Traced,
                    edges.filter(|ends| !job.frame.has_on_side(ends.map(glam::Vec3Swizzles::xz))),
                );
            }
            return figure;
        }
        for Slab { plan, height, fate } in heightfield.slabs(job) {
            let stripe = Ink::Span(((plan.center().y / cell).floor() as i64).rem_euclid(2) as u8);
            let ink = match (layer, fate) {
                (Layer::Spans, _)
                | (Layer::Filters, Fate::Eroded)
                | (Layer::Filters | Layer::Erosion, Fate::Layer(_)) => stripe,
                (Layer::Filters, Fate::Filtered(Footing::Steep)) => Ink::TooSteep,
                (Layer::Filters, Fate::Filtered(Footing::Low)) => Ink::TooLow,
                (Layer::Filters, Fate::Filtered(Footing::Wall)) => Ink::Blocked,
                (Layer::Filters, _) => Ink::Enclosed,
                (Layer::Erosion, Fate::Eroded) => Ink::Eroded,
                (_, Fate::Layer(number)) => Ink::Island(
                    (i64::from(number) + i64::from(job.coord.column + 3 * job.coord.row)).rem_euclid(8) as u8,
                ),
                _ => continue,
            };
            figure.convex(ink, plan.corners().map(|corner| raised(corner, height)));
        }
        figure
    };
    let mut all = Figure::within(if layer == Layer::Traced { heightfield.tolerance } else { cell / 4.0 });
    let tiles = nearest_tiles(baked, center);
    tiles.par_iter().map(draw).collect::<Vec<_>>().iter().for_each(|part| all.add(part));
    if tiles.len() < baked.tiles.len() {
        all.tag(
            Ink::Wall,
            baked.position_of(crate::Point::above(center)),
            "cells are shown only about the middle of the view",
        );
    }
    all
}
