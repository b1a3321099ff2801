//! Figures of what `diagnose` finds, and of the layers that are drawn whole and not by tile.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::{Figure, Layer, Style};
use crate::bake::Stage;
use crate::diagnose::{Cause, Diagnosis, Diff, Gap, check_probe, gaps_within, probe_query};
use crate::geometry::Bounds;
use crate::geometry::space::raised;
use crate::mesh::{Defect, NavMesh, island_places};
use crate::scene::Scene;
use crate::words;
use crate::world::Baked;

/// How many nodes, or islands, get a label. More would hide the mesh.
pub const MOST_LABELLED: usize = 40;

/// Choke points are not looked for if the tiles in view have more than about this many vertices.
const MOST_VERTICES_FOR_GAPS: usize = 30_000;

/// The figure of a layer that is drawn whole. `None` for one that is drawn by tile or belongs to the route.
pub fn whole_layer(baked: &Baked, stage: Stage, layer: Layer, view: Bounds) -> Option<Figure> {
    match layer {
        _ if layer.is_ground_stage() || layer == Layer::Traced => {
            Some(super::stages::figure(baked, layer, view.center()))
        }
        Layer::Unknown if baked.is_partial => Some(super::crowd::unknown_figure(baked)),
        Layer::Links => Some(super::route::links_figure(baked)),
        Layer::Islands => Some(islands_figure(baked.stage(stage))),
        Layer::Defects => Some(defects_figure(baked)),
        Layer::Probes => Some(probes_figure(baked)),
        Layer::Clearance => Some(gaps_figure(baked, view)),
        _ => None,
    }
}

/// The imported triangles.
pub fn level_figure(scene: &Scene) -> Figure {
    let mut figure = Figure::default();
    figure.triangles(Style::Level, scene.models().flat_map(|model| model.triangles()));
    figure
}

pub fn explanation_figure(explanation: &Diagnosis) -> Figure {
    let mut figure = Figure::on_top();
    explanation.parts.iter().for_each(|part| figure.add(&explanation_figure(part)));
    if let Some(hole) = &explanation.hole {
        span(&mut figure, Style::Trouble, &hole.gap);
        figure.tag(Style::Trouble, hole.gap.center(), format!("hole: {:.2}", hole.gap.width()));
    }
    let (style, text) = match explanation.cause {
        Cause::Separated if explanation.hole.is_some() => return figure,
        Cause::None => (Style::Gap, "tightest"),
        Cause::TooNarrow => (Style::Trouble, "too narrow"),
        Cause::TooLow => (Style::Trouble, "too low"),
        Cause::TooSteep => (Style::Trouble, "too steep"),
        Cause::StepTooHigh => (Style::Trouble, "too high"),
        Cause::Excluded => (Style::Trouble, "excluded"),
        Cause::Separated => (Style::Trouble, "no way on"),
        Cause::OffMesh => (Style::Trouble, "off the mesh"),
        Cause::Several => return figure,
    };
    figure.polyline(Style::Detour, &explanation.detour);
    match (explanation.gap, explanation.at) {
        (Some(gap), _) => {
            span(&mut figure, style, &gap);
            let route = if explanation.detour.is_empty() { "" } else { " on the widest route" };
            figure.tag(style, gap.center(), format!("{text}{route}: {}", gap.spelt_width()));
        }
        (None, Some(at)) if explanation.cause != Cause::None => {
            figure.dots(Style::Pin, [at]);
            figure.tag(style, at, text);
        }
        _ => {}
    }
    figure
}

/// A dimension line, with a tick across each end.
fn span(figure: &mut Figure, style: Style, gap: &Gap) {
    let tick = (gap.ends[1] - gap.ends[0]).perp() * 0.12;
    let lines = gap.ends.map(|end| [end - tick, end + tick]).into_iter().chain([gap.ends]);
    figure.segments(style, lines.map(|ends| ends.map(|end| raised(end, gap.height))));
}

fn gaps_figure(baked: &Baked, view: Bounds) -> Figure {
    let (mut figure, radius) = (Figure::default(), baked.scene.agent.radius);
    let region = view.intersection(baked.scene.extent());
    let tiles = baked.tiles.iter().filter(|tile| tile.job.frame.overlaps(view));
    if baked.tiles.len() > 1 && tiles.map(|tile| tile.counts.triangles).sum::<usize>() > MOST_VERTICES_FOR_GAPS {
        figure.tag(Style::Gap, view.center(), "zoom in to see the choke points");
        return figure;
    }
    if region.is_empty() {
        return figure;
    }
    let gaps = gaps_within(baked, region, 2.0 * baked.scene.widest_likely_radius());
    // Gaps near the agent's own size matter most, so their labels win a crowded place.
    let mut gaps: Vec<&Gap> = gaps.iter().collect();
    gaps.sort_by(|a, b| (a.passes - radius).abs().total_cmp(&(b.passes - radius).abs()));
    for gap in gaps {
        let is_shut = gap.width() <= 2.0 * radius;
        let style = if is_shut { Style::ShutGap } else { Style::Gap };
        span(&mut figure, style, gap);
        figure.tag(style, gap.center(), format!("{}r {}", if is_shut { "× " } else { "" }, gap.passes));
    }
    figure
}

fn probes_figure(baked: &Baked) -> Figure {
    let mut figure = Figure::on(baked.mesh());
    for (_, probe) in baked.scene.probes.iter() {
        let result = check_probe(baked, probe, &probe_query());
        let (style, mark) = if result.passed { (Style::ProbePassing, "✓") } else { (Style::ProbeFailing, "✗") };
        figure.polyline(style, &result.points);
        let last = result.points.last().copied().unwrap_or_else(|| baked.position_of(probe.from));
        figure.segments(Style::ProbeFailing, result.length.is_none().then_some([last, baked.position_of(probe.to)]));
        let name = words::printable(probe.name.as_deref().unwrap_or("probe"));
        figure.tag(style, baked.position_of(probe.to), format!("{mark} {name}"));
    }
    figure
}

pub fn diff_figure(diff: &Diff, mesh: &NavMesh) -> Figure {
    let mut figure = Figure::on(mesh);
    for (style, ground) in [(Style::Gained, &diff.gained), (Style::Lost, &diff.lost)] {
        figure.triangles(style, ground.triangles.iter().copied());
        figure.segments(style, ground.edges.iter().copied());
    }
    figure
}

/// A number on each island, so that they are not told apart by colour alone.
fn islands_figure(mesh: &NavMesh) -> Figure {
    let mut figure = Figure::default();
    for (island, place) in island_places(mesh).into_iter().take(MOST_LABELLED) {
        figure.tag(Style::Wall, place, format!("island {island}"));
    }
    figure
}

fn defects_figure(baked: &Baked) -> Figure {
    let (mesh, defects) = (&baked.unmasked, baked.defects());
    let mut figure = Figure::on(mesh);
    let is_tinted = |defect: &&Defect| !defect.fault.parts_faces();
    let tinted: FxHashSet<usize> = defects.iter().filter(is_tinted).map(|defect| defect.polygon).collect();
    figure.polygons(Style::Faulty, mesh, mesh.polys().filter(|&poly| tinted.contains(&mesh.number_of(poly))));
    figure.dots(Style::Pin, defects.iter().map(|defect| DVec3::from(defect.at)));
    for defect in defects.iter().take(MOST_LABELLED) {
        figure.tag(Style::Trouble, DVec3::from(defect.at), defect.fault.title());
    }
    if baked.kind.is_finished() && mesh.island_count() > 1 {
        figure.add(&islands_figure(mesh));
    }
    figure
}
