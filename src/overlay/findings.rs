//! Figures of what `diagnose` finds, and of the layers that are drawn whole and not by tile.

use std::collections::BTreeMap;

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::{Figure, Label, LabelKind, Layer, Style};
use crate::bake::Stage;
use crate::diagnose::{Cause, Diagnosis, Diff, Door, Finding, Remedy, Trouble, check_own_probes, probe_query};
use crate::geometry::space::raised;
use crate::geometry::{Bounds, cycle};
use crate::mesh::{Defect, KindId, NavMesh, island_places};
use crate::scene::Role;
use crate::words;
use crate::world::{Baked, Progress};

/// How many nodes, or islands, get a label. More would hide the mesh.
pub const MOST_LABELLED: usize = 40;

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
        Layer::Areas => Some(areas_figure(baked)),
        _ => None,
    }
}

pub fn explanation_figure(explanation: &Diagnosis, baked: &Baked) -> Figure {
    let (mut figure, agent) = (Figure::on_top(), baked.scene.agent);
    explanation.parts.iter().for_each(|part| figure.add(&explanation_figure(part, baked)));
    if let Some(hole) = &explanation.hole {
        figure.dimension(Style::Trouble, hole.gap.span());
        figure.tag(Style::Trouble, hole.gap.center(), format!("hole: {:.2}", hole.gap.width()));
    }
    if let Some(Remedy::Links(links)) = explanation.advice.first().map(|advice| &advice.remedy) {
        for link in links {
            figure.polyline(Style::Detour, &super::route::arc([link.from, link.to].map(|end| end.xyz().into())));
        }
    }
    let (style, text) = match explanation.cause {
        _ if explanation.hole.is_some() => return figure,
        Cause::Several => return figure,
        Cause::None => (Style::Gap, "tightest"),
        _ => (Style::Trouble, explanation.title()),
    };
    figure.polyline(Style::Detour, &explanation.detour);
    if let Some(foot) = explanation.stopped_at.filter(|_| explanation.cause != Cause::None) {
        figure.cylinder(Style::Stopped, foot, agent.radius, agent.height);
    }
    match (explanation.gap, explanation.measure, explanation.at) {
        (Some(gap), ..) => {
            figure.dimension(style, gap.span());
            let route = if explanation.detour.is_empty() { "" } else { " on the widest route" };
            figure.tag(style, gap.center(), format!("{text}{route}: {}", gap.spelt_width()));
        }
        (_, Some(ends @ [low, high]), _) => {
            figure.dimension(style, ends);
            figure.tag(style, low.midpoint(high), format!("{text}: {}", words::length(low.distance(high))));
        }
        (.., Some(at)) if explanation.cause != Cause::None => {
            figure.dots(Style::Pin, [at]);
            figure.tag(style, at, text);
        }
        _ => {}
    }
    figure
}

/// Tints the ground that is cut off, and the traps.
pub fn lost_ground_figure(findings: &[Finding], mesh: &NavMesh) -> Figure {
    let mut styles = vec![None; mesh.island_count()];
    for finding in findings {
        let style = match finding.trouble {
            Trouble::CutOff => Style::CutOff,
            Trouble::Trap => Style::Trap,
            _ => continue,
        };
        for spot in finding.ground.iter().filter_map(|&at| mesh.locate(at.into(), f64::INFINITY)) {
            styles[mesh.island_of(spot.poly)] = Some(style);
        }
    }
    let mut figure = Figure::on(mesh);
    for poly in mesh.polys() {
        styles[mesh.island_of(poly)].into_iter().for_each(|style| figure.polygons(style, mesh, [poly]));
    }
    figure
}

/// A disc on each finding, with its number in the list.
pub fn marks_figure<'a>(numbered: impl Iterator<Item = (usize, &'a Finding)>) -> Figure {
    let mut figure = Figure::on_top();
    for (number, finding) in numbered {
        figure.dots(Style::Finding, [finding.place()]);
        figure.labels.push(Label { at: finding.place(), text: number.to_string(), kind: LabelKind::Letter });
    }
    figure
}

/// Each door with its width. They come by rank, so the labels of those that matter most win a crowded place.
pub fn doors_figure(doors: &[Door], mesh: &NavMesh) -> Figure {
    let mut figure = Figure::on(mesh);
    for Door { is_open, gap, .. } in doors {
        let (style, mark) = if *is_open { (Style::Gap, "") } else { (Style::ShutGap, "× ") };
        figure.dimension(style, gap.span());
        figure.tag(style, gap.center(), format!("{mark}{}", gap.spelt_width()));
    }
    figure
}

/// The name of each kind of ground on its largest polygon, and in a 3D level the volume of each area that has one.
fn areas_figure(baked: &Baked) -> Figure {
    let (mesh, mut largest) = (baked.mesh(), BTreeMap::new());
    let mut figure = Figure::on(mesh);
    let has_areas = mesh.kind_bounds.iter().skip(1).any(|bounds| !bounds.is_empty());
    for poly in mesh.polys().filter(|&poly| has_areas && mesh.kind_of(poly) != KindId::PLAIN) {
        let best = largest.entry(mesh.kind_of(poly)).or_insert(poly);
        *best = if mesh.area_of(poly) > mesh.area_of(*best) { poly } else { *best };
    }
    for (&kind, &poly) in largest.iter().take(MOST_LABELLED) {
        let name = mesh.kinds[kind.0 as usize].name.as_deref().map(words::printable);
        name.into_iter()
            .for_each(|name| figure.tag(Style::AreaEdge(Style::area_shade(kind)), mesh.middle_of(poly), name));
    }
    let areas = baked.rings_near(Bounds::EVERYWHERE).into_iter().filter(|ring| ring.piece().role == Role::Area);
    for ring in areas.filter(|ring| baked.kind.is_heightfield() && ring.piece().height.is_some()) {
        let (style, heights) =
            (Style::AreaEdge(Style::area_shade(ring.solid.kind)), baked.scene.heights_of(ring.piece()));
        let corners = ring.ring().near(ring.ring().bounds());
        heights
            .into_iter()
            .for_each(|height| figure.segments(style, cycle(&corners).map(|edge| edge.map(|end| raised(end, height)))));
        figure.segments(
            style,
            corners.iter().step_by(corners.len() / 12 + 1).map(|&at| heights.map(|height| raised(at, height))),
        );
    }
    figure
}

fn probes_figure(baked: &Baked) -> Figure {
    let mut figure = Figure::on(baked.mesh());
    let results = check_own_probes(baked, &probe_query(), &Progress::default()).unwrap_or_default();
    for ((_, probe), result) in baked.scene.probes.iter().zip(results) {
        let (style, mark) = if result.passed { (Style::ProbePassing, "✓") } else { (Style::ProbeFailing, "✗") };
        figure.polyline(style, &result.points);
        let last = result.points.last().copied().unwrap_or_else(|| baked.position_of(probe.from));
        figure.segments(Style::ProbeFailing, result.length.is_none().then_some([last, baked.position_of(probe.to)]));
        let name = words::printable(probe.name.as_deref().unwrap_or("probe"));
        figure.tag(style, baked.position_of(probe.to), format!("{mark} {name}"));
    }
    figure
}

pub fn diff_figure(diff: &Diff, bakes: [&Baked; 2]) -> Figure {
    let mut figure = Figure::within(bakes.map(|baked| Figure::on(baked.mesh()).slack).into_iter().fold(0.0, f64::max));
    for (style, ground) in [(Style::Gained, &diff.gained), (Style::Lost, &diff.lost)] {
        figure.triangles(style, ground.triangles.iter().copied());
        figure.segments(style, ground.edges.iter().copied());
    }
    for change in diff.difference.changes.iter().take(MOST_LABELLED) {
        figure.dots(Style::Pin, [DVec3::from(change.at)]);
        figure.tag(Style::Trouble, DVec3::from(change.at), change.kind.key().replace('_', " "));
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
