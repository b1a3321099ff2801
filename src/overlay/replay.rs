//! A step of a replay, and what its strokes mean.

use super::findings::MOST_LABELLED;
use super::{Figure, Style};
use crate::diagnose::{Frame, Phase};
use crate::words::length;

pub fn key_of_replay(phase: Phase) -> &'static [(Style, &'static str)] {
    match phase {
        Phase::Ears => &[
            (Style::Active, "this ear"),
            (Style::Current, "its cut"),
            (Style::Done, "cut off"),
            (Style::Bridge, "a bridge"),
            (Style::Dent, "over 180°: no ear"),
        ],
        Phase::Flips => {
            &[(Style::Removed, "the old edge"), (Style::Current, "the new edge"), (Style::Guide, "the circle")]
        }
        Phase::Merge => &[
            (Style::Active, "the two polygons"),
            (Style::FlippedEdge, "not tried yet"),
            (Style::Removed, "just removed"),
            (Style::Kept, "kept"),
        ],
        Phase::Search => &[
            (Style::Focus, "this node"),
            (Style::OpenNode, "waiting, with its total"),
            (Style::ClosedNode, "taken"),
            (Style::Explored, "polygons entered"),
            (Style::Guide, "straight to the goal"),
        ],
        Phase::Funnel => &[
            (Style::Active, "the funnel"),
            (Style::Focus, "its apex"),
            (Style::Portal, "portals"),
            (Style::ThisPortal, "this portal"),
            (Style::Trouble, "a side that crosses"),
            (Style::Path, "the path so far"),
        ],
    }
}

pub fn frame_figure(frame: &Frame, phase: Phase) -> Figure {
    let mut figure = Figure::on_top();
    let (done, edges) = match phase {
        Phase::Ears => (Style::Done, Style::EarEdge),
        Phase::Flips | Phase::Merge => (Style::Done, Style::FlippedEdge),
        Phase::Search => (Style::Explored, Style::Portal),
        Phase::Funnel => (Style::Corridor, Style::Portal),
    };
    for (style, rings) in [(done, &frame.done), (Style::Active, &frame.active)] {
        rings.iter().for_each(|ring| figure.convex(style, ring.iter().copied()));
    }
    let strokes = [
        (Style::Wall, &frame.outline),
        (edges, &frame.edges),
        (Style::Bridge, &frame.bridges),
        (Style::Kept, &frame.kept),
        (Style::Removed, &frame.removed),
    ];
    strokes.into_iter().for_each(|(style, segments)| figure.segments(style, segments.iter().copied()));
    figure.segments(if phase == Phase::Funnel { Style::ThisPortal } else { Style::Current }, frame.current);
    figure.segments(Style::Trouble, frame.crossing);
    figure.polyline(Style::Guide, &frame.guide);
    figure.dots(Style::Dent, frame.dents.iter().copied());
    for ((style, name), [apex, end]) in
        [(Style::LeftSide, "left"), (Style::RightSide, "right")].into_iter().zip(frame.sides.into_iter().flatten())
    {
        figure.segments(style, [[apex, end]]);
        figure.tag(style, end, name);
    }
    figure.dots(Style::Focus, frame.focus);
    figure.polyline(if phase == Phase::Search { Style::NodePath } else { Style::Path }, &frame.path);

    figure.segments(Style::SearchTree, frame.closed.iter().chain(&frame.open).map(|node| [node.from, node.at]));
    figure.dots(Style::ClosedNode, frame.closed.iter().map(|node| node.at));
    figure.dots(Style::OpenNode, frame.open.iter().map(|node| node.at));
    let mut open: Vec<_> = frame.open.iter().collect();
    open.sort_by(|a, b| (a.cost + a.estimate).total_cmp(&(b.cost + b.estimate)));
    if let Some(node) = frame.closed.last() {
        let [cost, estimate, total] = [node.cost, node.estimate, node.cost + node.estimate].map(length);
        figure.tag(Style::Focus, node.at, format!("{cost} + {estimate} = {total}"));
    }
    for node in open.into_iter().take(MOST_LABELLED) {
        figure.tag(Style::OpenNode, node.at, length(node.cost + node.estimate));
    }
    figure
}
