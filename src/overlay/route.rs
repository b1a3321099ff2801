//! Runs a query and draws it: the corridor, the paths and the two ends. Also draws the scene's links.

use std::time::{Duration, Instant};

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Figure, Label, LabelKind, Layer, Layers, Style};
use crate::geometry::Point;
use crate::geometry::space::raised;
use crate::mesh::{NavMesh, Spot, draped};
use crate::path::{Planner, Query, Route, SearchStep, Status, length_of, recorded_route};
use crate::words;
use crate::world::Baked;

pub struct Search {
    pub route: Route,
    pub time: Duration,
    /// The shortest length in plan, if it was asked for and can be known.
    pub shortest: Option<f64>,
    pub figures: Vec<(Layer, Figure)>,
    pub stances: [Option<Stance>; 2],
}

/// How the agent stands at an end. It names no polygon, so it can be drawn on another stage or a later bake.
#[derive(Clone, Copy)]
pub struct Stance {
    at: DVec3,
    crouches: bool,
}

impl Search {
    /// The explored nodes and the exact path each cost another search, so they are only found if `wanted`.
    pub fn run(mesh: &NavMesh, ends: [Point; 2], query: &Query, wanted: impl Fn(Layer) -> bool) -> Self {
        let began = Instant::now();
        let route = mesh.route(ends, query).with_nodes(mesh);
        let time = began.elapsed();
        let mut figures = vec![
            (Layer::Corridor, corridor(mesh, &route)),
            (Layer::NodePath, node_path(mesh, &route)),
            (Layer::FunnelPath, funnel_path(mesh, &route, ends[1])),
        ];
        if wanted(Layer::Explored) {
            figures.push((Layer::Explored, explored(mesh, ends, query)));
        }
        let exact = wanted(Layer::ExactPath)
            .then(|| mesh.route(ends, &query.clone().planner(Planner::Optimal)))
            .filter(|exact| exact.is_shortest_in_plan);
        if let Some(exact) = &exact {
            let mut figure = Figure::on(mesh);
            figure.polyline(Style::ExactPath, &exact.points);
            figures.push((Layer::ExactPath, figure));
        }
        let stance = |spot: Spot| Stance { at: spot.position(), crouches: mesh.is_crouched(spot.poly) };
        let stances = route.ends.map(|end| end.map(stance));
        Self { route, time, shortest: exact.map(|exact| exact.length_in_plan()), figures, stances }
    }

    /// The length of the path that `layers` show: the funnel's, unless only the node path is there.
    pub fn lengths(&self, layers: &Layers) -> String {
        match self.route.status {
            Status::Complete if layers.contains(&Layer::NodePath) && !layers.contains(&Layer::FunnelPath) => {
                format!("A* node path {}", words::length(length_of(&self.route.nodes)))
            }
            Status::Complete => format!("funnel path {}", words::length(self.route.length())),
            _ => "no path".to_owned(),
        }
    }

    /// How much longer than the shortest the path is, in percent.
    pub fn excess(&self) -> Option<f64> {
        self.shortest.map(|shortest| {
            if shortest > 0.0 { (self.route.length_in_plan() / shortest - 1.0).max(0.0) * 100.0 } else { 0.0 }
        })
    }
}

fn corridor(mesh: &NavMesh, route: &Route) -> Figure {
    let mut figure = Figure::on(mesh);
    figure.polygons(Style::Corridor, mesh, route.corridor());
    let portals = route.portals().flat_map(|portal| draped(mesh, portal.to, [portal.left, portal.right]));
    figure.segments(Style::Portal, portals);
    figure
}

fn node_path(mesh: &NavMesh, route: &Route) -> Figure {
    let mut figure = Figure::on(mesh);
    figure.polyline(Style::NodePath, &route.nodes);
    figure.dots(Style::Node, route.nodes.iter().copied());
    figure
}

fn funnel_path(mesh: &NavMesh, route: &Route, goal: Point) -> Figure {
    let mut figure = Figure::on(mesh);
    figure.segments(Style::PathHalo, route.walked());
    figure.segments(Style::Path, route.walked());
    for (_, hop) in &route.hops {
        let ends = [hop.from.position(), hop.to.position()];
        figure.polyline(Style::PathLink, &if hop.is_generated { arc(ends) } else { ends.into() });
    }
    if let Some(&last) = route.points.last().filter(|_| route.status == Status::Partial) {
        figure.segments(Style::Unreached, [[last, raised(goal.plan, route.ends[1].map_or(last.y, |end| end.height))]]);
        figure.dots(Style::Focus, [last]);
    }
    figure
}

fn explored(mesh: &NavMesh, ends: [Point; 2], query: &Query) -> Figure {
    let (_, steps) = recorded_route(mesh, ends, query);
    let closed: Vec<_> =
        steps.iter().filter_map(|step| if let SearchStep::Close(node) = step { Some(node) } else { None }).collect();
    let mut polys: Vec<_> = closed.iter().map(|node| node.poly).collect();
    polys.sort_unstable();
    polys.dedup();
    let mut figure = Figure::on(mesh);
    figure.polygons(Style::Explored, mesh, polys);
    figure.segments(Style::SearchTree, closed.iter().map(|node| [node.from, node.at]));
    figure.dots(Style::ClosedNode, closed.iter().map(|node| node.at));
    figure
}

/// Lettered discs at the ends as they were given, and a ring of the agent's size where each snapped to the mesh. An end
/// that `is_hidden` is hollow and gives its height, so that it does not seem to be on the storey that is seen.
pub fn ends_figure(
    baked: &Baked,
    ends: [Point; 2],
    stances: [Option<Stance>; 2],
    is_hidden: impl Fn(DVec3) -> bool,
) -> Figure {
    let mut figure = Figure::on_top();
    let looks = [("S", Style::Start, Style::StartRing), ("G", Style::Goal, Style::GoalRing)];
    for ((at, stance), (letter, disc, ring)) in ends.into_iter().zip(stances).zip(looks) {
        let at = baked.position_of(at);
        let stands = stance.map_or(at, |stance| stance.at);
        figure.dots(Style::DiscRim, [at]);
        figure.dots(disc, [at]);
        if is_hidden(at) {
            figure.dots(Style::Veil, [at]);
            figure.tag(disc, at, format!("{letter}, out of sight at y {}", words::length(at.y)));
            continue;
        }
        let agent = baked.scene.agent;
        if disc == Style::Start && baked.has_heights() {
            let crouches = stance.is_some_and(|stance| stance.crouches);
            figure.cylinder(
                Style::Stature,
                stands,
                agent.radius,
                if crouches { agent.headroom() } else { agent.height },
            );
        } else {
            figure.disc(ring, stands, agent.radius);
        }
        figure.segments(ring, [[at, stands]]);
        figure.labels.push(Label { at, text: letter.to_owned(), kind: LabelKind::Letter });
    }
    figure
}

/// The curve of a drop, a mantle or a jump. It rises from the higher end, so that it clears the ledge.
pub fn arc([from, to]: [DVec3; 2]) -> Vec<DVec3> {
    const STEPS: u32 = 10;
    let (high, low) = if from.y >= to.y { (from, to) } else { (to, from) };
    let span = high.xz().distance(low.xz());
    let bend = raised(
        high.xz().lerp(low.xz(), 0.5 + 0.5 * ((high.y - low.y) / span.max(1e-9)).min(1.0)),
        high.y + 0.45 * span,
    );
    (0..=STEPS)
        .map(|step| f64::from(step) / f64::from(STEPS))
        .map(|t| from.lerp(bend, t).lerp(bend.lerp(to, t), t))
        .collect()
}

/// Every link of the scene, with an arrowhead at each end that it leads to.
pub fn links_figure(baked: &Baked) -> Figure {
    let mut figure = Figure::on(baked.mesh());
    for hop in baked.mesh().links.hops.iter().filter(|hop| hop.is_generated && !hop.is_return) {
        let points = arc([hop.from.position(), hop.to.position()]);
        let [.., before, tip] = points[..] else { continue };
        let back = (before - tip).normalize_or_zero() * baked.scene.agent.height / 10.0;
        let aside = raised((hop.to.at - hop.from.at).normalize_or_zero().perp(), 0.0) * back.length() / 2.0;
        figure.polyline(Style::GeneratedLink, &points);
        figure.segments(
            Style::GeneratedLink,
            [aside, -aside].map(|aside| [tip, tip + back + aside]).into_iter().filter(|_| !hop.two_way),
        );
    }
    let loose = &baked.unmasked.links.loose;
    for (number, link) in baked.scene.all_links().enumerate() {
        let (from, to) = (baked.position_of(link.from), baked.position_of(link.to));
        let is_loose = !baked.is_partial && loose.binary_search_by_key(&number, |entry| entry.0).is_ok();
        figure.segments(if is_loose { Style::ProbeFailing } else { Style::Link }, [[from, to]]);
        figure.dots(Style::LinkEnd, [from, to]);
        if !link.two_way {
            let (tip, back) =
                (from.lerp(to, 0.6), (from - to).clamp_length_max(12.0 * baked.scene.agent.radius.max(0.25)) * 0.1);
            let barbs =
                [0.5, -0.5].map(|angle| [tip, tip + raised(DVec2::from_angle(angle).rotate(back.xz()), back.y)]);
            figure.segments(Style::Link, barbs);
        }
        let name = link.name.as_deref().map(words::printable);
        match name {
            _ if is_loose => figure.tag(Style::Trouble, from.midpoint(to), "link off the mesh"),
            Some(name) => figure.tag(Style::Link, from.midpoint(to), name),
            None => {}
        }
    }
    figure
}
