use std::collections::BTreeMap;
use std::f64::consts::TAU;

use glam::DVec2;

use super::{Ink, Viewport};
use crate::geometry::{Bounds, cycle};

const MOST_LABELS: usize = 300;

/// Geometry in world units, sorted by meaning. A dot is a line of no length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figure {
    pub fills: BTreeMap<Ink, Vec<[DVec2; 3]>>,
    pub lines: BTreeMap<Ink, Vec<[DVec2; 2]>>,
    /// The most important first.
    pub labels: Vec<Label>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub at: DVec2,
    pub text: String,
    pub kind: LabelKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LabelKind {
    /// Dark, and centred on a disc.
    Letter,
    /// On a dark plate above its place. It is left out where a more important one is.
    Tag(Ink),
}

impl Label {
    pub const TEXT_SIZE: f64 = 11.5;

    /// Of the plate for a text: an estimate that errs on the wide side.
    pub fn half_width(text: &str) -> f64 {
        text.chars().count() as f64 * 0.28 * Self::TEXT_SIZE + 6.0
    }

    /// Where it goes on the screen.
    pub fn plate(&self, viewport: &Viewport) -> Bounds {
        let half = DVec2::new(Self::half_width(&self.text), 9.0);
        let center =
            viewport.to_screen(self.at) - if self.kind == LabelKind::Letter { DVec2::ZERO } else { DVec2::Y * 19.0 };
        Bounds { min: center - half, max: center + half }
    }

    /// Those of `labels` that are in view and not crowded out, with their plates.
    pub fn placed<'a>(labels: impl Iterator<Item = &'a Self>, viewport: &Viewport) -> Vec<(&'a Self, Bounds)> {
        let view = viewport.bounds();
        let mut placed: Vec<(&Self, Bounds)> = Vec::new();
        for label in labels.filter(|label| view.contains(label.at)) {
            let plate = label.plate(viewport);
            if label.kind == LabelKind::Letter || !placed.iter().any(|(_, other)| other.grown(2.0).overlaps(plate)) {
                placed.push((label, plate));
            }
            if placed.len() == MOST_LABELS {
                break;
            }
        }
        placed
    }
}

impl Figure {
    pub fn triangles(&mut self, ink: Ink, triangles: impl IntoIterator<Item = [DVec2; 3]>) {
        self.fills.entry(ink).or_default().extend(triangles);
    }

    pub fn convex(&mut self, ink: Ink, ring: impl IntoIterator<Item = DVec2>) {
        let mut corners = ring.into_iter();
        if let (Some(hub), Some(mut last)) = (corners.next(), corners.next()) {
            self.triangles(ink, corners.map(|corner| [hub, std::mem::replace(&mut last, corner), corner]));
        }
    }

    pub fn segments(&mut self, ink: Ink, segments: impl IntoIterator<Item = [DVec2; 2]>) {
        self.lines.entry(ink).or_default().extend(segments);
    }

    pub fn polyline(&mut self, ink: Ink, points: &[DVec2]) {
        self.segments(ink, points.windows(2).map(|pair| [pair[0], pair[1]]));
    }

    pub fn dots(&mut self, ink: Ink, points: impl IntoIterator<Item = DVec2>) {
        self.segments(ink, points.into_iter().map(|point| [point; 2]));
    }

    /// A convex ring, filled and outlined.
    pub fn patch(&mut self, ink: Ink, ring: &[DVec2]) {
        self.convex(ink, ring.iter().copied());
        self.segments(ink, cycle(ring));
    }

    pub fn circle(center: DVec2, radius: f64) -> Vec<DVec2> {
        (0..48).map(|step| center + DVec2::from_angle(f64::from(step) * TAU / 48.0) * radius).collect()
    }

    pub fn tag(&mut self, ink: Ink, at: DVec2, text: impl Into<String>) {
        self.labels.push(Label { at, text: text.into(), kind: LabelKind::Tag(ink) });
    }

    pub fn add(&mut self, other: &Self) {
        other.fills.iter().for_each(|(&ink, triangles)| self.triangles(ink, triangles.iter().copied()));
        other.lines.iter().for_each(|(&ink, segments)| self.segments(ink, segments.iter().copied()));
        self.labels.extend_from_slice(&other.labels);
    }
}
