//! A step of a replay, and what its strokes mean.

use super::findings::MOST_LABELLED;
use super::{Figure, Ink};
use crate::diagnose::{Frame, Phase};
use crate::words::length;

pub fn key_of_replay(phase: Phase) -> &'static [(Ink, &'static str)] {
    match phase {
        Phase::Ears => &[
            (Ink::Active, "this ear"),
            (Ink::Current, "its cut"),
            (Ink::Done, "cut off"),
            (Ink::Bridge, "a bridge"),
            (Ink::Dent, "over 180°: no ear"),
        ],
        Phase::Flips => &[(Ink::Removed, "the old edge"), (Ink::Current, "the new edge"), (Ink::Guide, "the circle")],
        Phase::Merge => &[
            (Ink::Active, "the two polygons"),
            (Ink::FlippedEdge, "not tried yet"),
            (Ink::Removed, "just removed"),
            (Ink::Kept, "kept"),
        ],
        Phase::Search => &[
            (Ink::Focus, "this node"),
            (Ink::OpenNode, "waiting, with its total"),
            (Ink::ClosedNode, "taken"),
            (Ink::Explored, "polygons entered"),
            (Ink::Guide, "straight to the goal"),
        ],
        Phase::Funnel => &[
            (Ink::Active, "the funnel"),
            (Ink::Focus, "its apex"),
            (Ink::Portal, "portals"),
            (Ink::ThisPortal, "this portal"),
            (Ink::Trouble, "a side that crosses"),
            (Ink::Path, "the path so far"),
        ],
    }
}

pub fn frame_figure(frame: &Frame, phase: Phase) -> Figure {
    let mut figure = Figure::on_top();
    let (done, edges) = match phase {
        Phase::Ears => (Ink::Done, Ink::EarEdge),
        Phase::Flips | Phase::Merge => (Ink::Done, Ink::FlippedEdge),
        Phase::Search => (Ink::Explored, Ink::Portal),
        Phase::Funnel => (Ink::Corridor, Ink::Portal),
    };
    for (ink, rings) in [(done, &frame.done), (Ink::Active, &frame.active)] {
        rings.iter().for_each(|ring| figure.convex(ink, ring.iter().copied()));
    }
    let strokes = [
        (Ink::Wall, &frame.outline),
        (edges, &frame.edges),
        (Ink::Bridge, &frame.bridges),
        (Ink::Kept, &frame.kept),
        (Ink::Removed, &frame.removed),
    ];
    strokes.into_iter().for_each(|(ink, segments)| figure.segments(ink, segments.iter().copied()));
    figure.segments(if phase == Phase::Funnel { Ink::ThisPortal } else { Ink::Current }, frame.current);
    figure.segments(Ink::Trouble, frame.crossing);
    figure.polyline(Ink::Guide, &frame.guide);
    figure.dots(Ink::Dent, frame.dents.iter().copied());
    for ((ink, name), [apex, end]) in
        [(Ink::LeftSide, "left"), (Ink::RightSide, "right")].into_iter().zip(frame.sides.into_iter().flatten())
    {
        figure.segments(ink, [[apex, end]]);
        figure.tag(ink, end, name);
    }
    figure.dots(Ink::Focus, frame.focus);
    figure.polyline(if phase == Phase::Search { Ink::NodePath } else { Ink::Path }, &frame.path);

    figure.segments(Ink::SearchTree, frame.closed.iter().chain(&frame.open).map(|node| [node.from, node.at]));
    figure.dots(Ink::ClosedNode, frame.closed.iter().map(|node| node.at));
    figure.dots(Ink::OpenNode, frame.open.iter().map(|node| node.at));
    let mut open: Vec<_> = frame.open.iter().collect();
    open.sort_by(|a, b| (a.cost + a.estimate).total_cmp(&(b.cost + b.estimate)));
    if let Some(node) = frame.closed.last() {
        let [cost, estimate, total] = [node.cost, node.estimate, node.cost + node.estimate].map(length);
        figure.tag(Ink::Focus, node.at, format!("{cost} + {estimate} = {total}"));
    }
    for node in open.into_iter().take(MOST_LABELLED) {
        figure.tag(Ink::OpenNode, node.at, length(node.cost + node.estimate));
    }
    figure
}
