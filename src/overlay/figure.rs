//! A drawing in world units: fills, lines, labels and images, each tagged with its meaning.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DAffine2, DVec2, DVec3};
use resvg::tiny_skia::Pixmap;

use super::{Style, Viewport};
use crate::geometry::space::raised;
use crate::geometry::{Bounds, cycle};
use crate::mesh::{NavMesh, Poly};

const MOST_LABELS: usize = 300;

/// Geometry in world units, sorted by meaning. A dot is a line of no length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figure {
    pub fills: BTreeMap<Style, Vec<[DVec3; 3]>>,
    pub lines: BTreeMap<Style, Vec<[DVec3; 2]>>,
    pub ground_images: Vec<Arc<GroundImage>>,
    /// The labels, the most important first.
    pub labels: Vec<Label>,
    /// How far under the ground the figure may lie and still be seen. If this is infinite, nothing hides it.
    pub slack: f64,
}

/// A picture that lies on the ground.
#[derive(Debug, PartialEq)]
pub struct GroundImage {
    pub pixels: Pixmap,
    /// The transform from its pixels to the ground.
    pub place: DAffine2,
}

impl GroundImage {
    pub fn size(&self) -> DVec2 {
        DVec2::new(self.pixels.width().into(), self.pixels.height().into())
    }
}

/// A point in space, or on flat ground.
pub trait Place: Copy {
    fn position(self) -> DVec3;
}

impl Place for DVec3 {
    fn position(self) -> DVec3 {
        self
    }
}

impl Place for DVec2 {
    fn position(self) -> DVec3 {
        raised(self, 0.0)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub at: DVec3,
    pub text: String,
    pub kind: LabelKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LabelKind {
    /// Dark text, centred on a disc.
    Letter,
    /// Text on a dark plate above its place. It is left out if it would overlap a more important label.
    Tag(Style),
}

impl Label {
    pub const TEXT_SIZE: f64 = 11.5;

    /// Half the width of the plate behind a text. The estimate errs on the wide side.
    pub fn half_width(text: &str) -> f64 {
        text.chars().count() as f64 * 0.28 * Self::TEXT_SIZE + 6.0
    }

    /// The label's rectangle on the screen, which a tag keeps within `view`. `None` if its place is not in that.
    fn plate(&self, viewport: &Viewport, view: Bounds) -> Option<Bounds> {
        let (half, at) = (
            DVec2::new(Self::half_width(&self.text), 9.0),
            viewport.to_screen(self.at).filter(|&at| view.contains(at))?,
        );
        let above = (at - DVec2::Y * 19.0).min(view.max - half - 2.0).max(view.min + half + 2.0);
        let center = if self.kind == LabelKind::Letter { at } else { above };
        Some(Bounds { min: center - half, max: center + half })
    }

    /// The labels of `figures` that are in `view` and not crowded out, with their plates. Unless a figure is on top, its
    /// labels are left out where they are cut away or hidden.
    pub fn placed<'a>(
        figures: impl IntoIterator<Item = &'a Figure>,
        viewport: &Viewport,
        view: Bounds,
        is_hidden: impl Fn(DVec3) -> bool,
    ) -> Vec<(&'a Self, Bounds)> {
        let mut placed: Vec<(&Self, Bounds)> = Vec::new();
        let labels = figures
            .into_iter()
            .flat_map(|figure| figure.labels.iter().map(|label| (label, figure.slack.is_infinite())));
        for (label, is_on_top) in labels {
            let Some(plate) = label.plate(viewport, view) else { continue };
            let has_room =
                label.kind == LabelKind::Letter || !placed.iter().any(|(_, other)| other.grown(2.0).overlaps(plate));
            if has_room && (is_on_top || label.at.y <= viewport.ceiling && !is_hidden(label.at)) {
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
    /// An empty figure that nothing hides.
    pub fn on_top() -> Self {
        Self::within(f64::INFINITY)
    }

    pub fn within(slack: f64) -> Self {
        Self { slack, ..Self::default() }
    }

    /// An empty figure with enough slack for a mesh's polygons and paths, which only follow the ground within a
    /// tolerance.
    pub fn on(mesh: &NavMesh) -> Self {
        Self::within(mesh.relief.map_or(0.0, |relief| 1.5 * relief.tolerance))
    }

    pub fn triangles<P: Place>(&mut self, style: Style, triangles: impl IntoIterator<Item = [P; 3]>) {
        self.fills.entry(style).or_default().extend(triangles.into_iter().map(|corners| corners.map(P::position)));
    }

    pub fn convex<P: Place>(&mut self, style: Style, ring: impl IntoIterator<Item = P>) {
        let mut corners = ring.into_iter();
        if let (Some(hub), Some(mut last)) = (corners.next(), corners.next()) {
            self.triangles(style, corners.map(|corner| [hub, std::mem::replace(&mut last, corner), corner]));
        }
    }

    pub fn polygons(&mut self, style: Style, mesh: &NavMesh, polys: impl IntoIterator<Item = Poly>) {
        self.triangles(style, polys.into_iter().flat_map(|poly| mesh.surface(poly)));
    }

    pub fn segments<P: Place>(&mut self, style: Style, segments: impl IntoIterator<Item = [P; 2]>) {
        self.lines.entry(style).or_default().extend(segments.into_iter().map(|ends| ends.map(P::position)));
    }

    pub fn polyline(&mut self, style: Style, points: &[impl Place]) {
        self.segments(style, points.windows(2).map(|pair| [pair[0], pair[1]]));
    }

    pub fn dots<P: Place>(&mut self, style: Style, points: impl IntoIterator<Item = P>) {
        self.segments(style, points.into_iter().map(|point| [point; 2]));
    }

    /// A level disc, filled and outlined.
    pub fn disc(&mut self, style: Style, center: DVec3, radius: f64) {
        let ring: Vec<DVec3> = (0..48)
            .map(|step| center + raised(DVec2::from_angle(f64::from(step) * TAU / 48.0) * radius, 0.0))
            .collect();
        self.convex(style, ring.iter().copied());
        self.segments(style, cycle(&ring));
    }

    /// An upright cylinder that stands on `foot`, as an agent's body.
    pub fn cylinder(&mut self, style: Style, foot: DVec3, radius: f64, height: f64) {
        let rim = |step: u32| foot + raised(DVec2::from_angle(f64::from(step) * TAU / 24.0) * radius, 0.0);
        let up = DVec3::Y * height;
        (0..24).for_each(|step| self.convex(style, [rim(step), rim(step + 1), rim(step + 1) + up, rim(step) + up]));
        [foot, foot + up].into_iter().for_each(|center| self.disc(style, center, radius));
    }

    /// A dimension line, with a tick across each end.
    pub fn dimension(&mut self, style: Style, ends @ [from, to]: [DVec3; 2]) {
        let (along, length) = (to - from).normalize_and_length();
        let ticks = along.cross(DVec3::Y).try_normalize().map_or(vec![DVec3::X, DVec3::Z], |across| vec![across]);
        let across =
            ticks.into_iter().flat_map(|tick| ends.map(|end| [-0.12, 0.12].map(|side| end + tick * side * length)));
        self.segments(style, across.chain([ends]));
    }

    pub fn tag(&mut self, style: Style, at: impl Place, text: impl Into<String>) {
        self.labels.push(Label { at: at.position(), text: text.into(), kind: LabelKind::Tag(style) });
    }

    pub fn raise(&mut self, by: f64) {
        let corners = self.fills.values_mut().flatten().flatten().chain(self.lines.values_mut().flatten().flatten());
        corners.chain(self.labels.iter_mut().map(|label| &mut label.at)).for_each(|point| point.y += by);
    }

    pub fn add(&mut self, other: &Self) {
        other.fills.iter().for_each(|(&style, triangles)| self.triangles(style, triangles.iter().copied()));
        other.lines.iter().for_each(|(&style, segments)| self.segments(style, segments.iter().copied()));
        self.labels.extend_from_slice(&other.labels);
    }
}
