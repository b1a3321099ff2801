//! Figures of a heightfield's own stages. They are worked out again when they are wanted, since no bake keeps them.

use glam::DVec2;
use rayon::prelude::*;

use super::{Figure, Layer, Style};
use crate::bake::{BakedTile, Fate, Filter, Part, Source};
use crate::geometry::cycle;
use crate::geometry::space::raised;
use crate::world::Baked;

/// A larger level shows only this many tiles: those nearest the middle of the view.
const MOST_TILES: usize = 25;

/// What each colour of a stage means.
pub fn key_of(layer: Layer) -> &'static [(Style, &'static str)] {
    match layer {
        Layer::Spans => &[
            (Style::Ground, "clean ground, cut exactly"),
            (Style::Columns, "rough ground, judged in columns"),
            (Style::Span, "a span over a gap or a groove"),
        ],
        Layer::Filters => &[
            (Style::Ground, "kept"),
            (Style::TooSteep, "too steep"),
            (Style::TooLow, "too little headroom"),
            (Style::Blocked, "under a wall or a high step"),
            (Style::Enclosed, "inside a closed solid"),
            (Style::Unwalkable, "marked unwalkable"),
        ],
        Layer::Layers => &[(Style::Island(0), "each layer has a colour; none lies over itself")],
        Layer::Erosion => &[(Style::Ground, "kept"), (Style::Eroded, "within the radius of a wall or a ledge")],
        Layer::Traced => &[(Style::Traced, "exact"), (Style::Wall, "simplified")],
        _ => &[],
    }
}

/// Whether the figure depends on where the view is.
pub fn is_drawn_in_part(baked: &Baked) -> bool {
    baked.kind.is_heightfield() && baked.tiles.len() > MOST_TILES
}

pub fn figure(baked: &Baked, layer: Layer, center: DVec2) -> Figure {
    let Some(heightfield) = &baked.heightfield else { return Figure::default() };
    let draw = |tile: &&BakedTile| {
        let (job, mut figure) = (&tile.job, Figure::default());
        if layer == Layer::Traced {
            for ground in job.layers() {
                let edges = ground.exact().iter().flatten().flat_map(|ring| cycle(ring));
                let edges = edges.map(|ends| ends.map(|end| job.to_world(end)));
                for ends in edges.filter(|&ends| !job.frame.has_on_side(ends)) {
                    figure.polyline(Style::Traced, &ground.draped(ends.map(|end| raised(end, ground.height_at(end)))));
                }
            }
            return figure;
        }
        for Part { corners, fate, source } in heightfield.parts(job.input()) {
            let style = match (layer, fate) {
                (Layer::Spans, _) if source == Source::Bridge => Style::Span,
                (Layer::Spans, _) if source == Source::Column => Style::Columns,
                (Layer::Filters, _) if source == Source::Bridge => continue,
                (Layer::Spans | Layer::Filters, Fate::Layer { .. }) => Style::Ground,
                (Layer::Filters, Fate::Filtered(Filter::Steep)) => Style::TooSteep,
                (Layer::Filters, Fate::Filtered(Filter::Low)) => Style::TooLow,
                (Layer::Filters, Fate::Filtered(Filter::Blocked)) => Style::Blocked,
                (Layer::Filters, Fate::Filtered(Filter::Unwalkable)) => Style::Unwalkable,
                (Layer::Filters, Fate::Filtered(_)) => Style::Enclosed,
                (_, Fate::Filtered(_)) => continue,
                (Layer::Erosion, Fate::Layer { is_eroded: true, .. }) => Style::Eroded,
                (Layer::Erosion, _) => Style::Ground,
                (_, Fate::Layer { number, .. }) => Style::Island(
                    (i64::from(number) + i64::from(job.coord.column + 3 * job.coord.row)).rem_euclid(8) as u8,
                ),
            };
            figure.convex(style, corners);
        }
        figure
    };
    let mut tiles: Vec<&BakedTile> = baked.tiles.iter().map(|tile| &**tile).collect();
    tiles.sort_by(|a, b| a.job.frame.distance_to(center).total_cmp(&b.job.frame.distance_to(center)));
    tiles.truncate(MOST_TILES);
    let slack = if layer == Layer::Traced { 1.5 * heightfield.tolerance } else { baked.scene.agent.height / 100.0 };
    let mut all = Figure::within(slack);
    tiles.par_iter().map(draw).collect::<Vec<_>>().iter().for_each(|part| all.add(part));
    if is_drawn_in_part(baked) {
        let place = baked.position_of(crate::Point::above(center));
        all.tag(Style::Wall, place, "this stage is shown only about the middle of the view");
    }
    all
}
