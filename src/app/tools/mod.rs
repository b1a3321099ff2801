//! What clicks and keys do on the canvas. Each tool owns its input, its marks and its hint.

mod crowd;
mod edit;
mod keep;
mod path;

use egui_macroquad::egui::{CursorIcon, Key, Modifiers};
use glam::DVec2;

pub use edit::{EditTool, Pen, Selection};

use super::model::Model;
use crate::geometry::Point;
use crate::geometry::space::raised;
use crate::overlay::{Figure, Viewport};

/// How near the pointer must be to something to grab it, on the screen.
const GRIP: f64 = 9.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    Press { is_secondary: bool },
    Drag,
    Release,
}

#[derive(Clone)]
pub struct Pointer {
    /// On the level plane that shapes are drawn on, and that plane's height.
    pub at: DVec2,
    pub height: f64,
    /// On whatever is seen there. It has no height in a flat scene.
    pub ground: Point,
    /// The piece that is seen there, in a view with depth.
    pub piece: Option<std::sync::Arc<crate::Piece>>,
    pub screen: DVec2,
    pub viewport: Viewport,
    pub shift: bool,
}

impl Pointer {
    /// A distance on the screen, in the world.
    fn points(&self, count: f64) -> f64 {
        count / self.viewport.scale
    }

    fn is_on(&self, place: DVec2) -> bool {
        self.at.distance(place) <= self.points(GRIP)
    }

    /// With no more decimals than the zoom can tell apart, so that files stay readable.
    fn tidy(&self) -> Point {
        let height = self.ground.height.map(|height| (height * 1e3).round() / 1e3 + 0.0);
        Point { plan: to_multiple(self.ground.plan, self.viewport.round_length(1.0)), height }
    }

    /// The same, for shapes on another plane.
    fn on_plane(&self, height: f64) -> Self {
        Self { at: self.viewport.on_plane(self.screen, height), height, ..self.clone() }
    }

    /// How far a place is from the pointer, on the screen.
    fn screen_distance(&self, place: Point) -> f64 {
        self.on_screen(place).distance(self.screen)
    }

    fn on_screen(&self, place: Point) -> DVec2 {
        self.viewport.to_screen(raised(place.plan, place.height.unwrap_or(self.height))).unwrap_or(DVec2::MAX)
    }
}

/// The nearest multiple of a round step, without float noise.
fn to_multiple(value: DVec2, step: f64) -> DVec2 {
    ((value / step).round() * step * 1e6).round() / 1e6 + 0.0
}

pub trait Tool {
    fn handle(&mut self, gesture: Gesture, pointer: &Pointer, model: &mut Model);

    /// Is told each frame where the pointer is, if that is on the canvas.
    fn hover(&mut self, _pointer: Option<&Pointer>, _modifiers: Modifiers, _model: &mut Model) {}

    /// What the mouse does now.
    fn hint(&self, model: &Model) -> &'static str;

    /// Returns whether the key meant something to this tool.
    fn key(&mut self, _key: Key, _modifiers: Modifiers, _model: &mut Model) -> bool {
        false
    }

    fn cursor(&self, _pointer: &Pointer, _model: &Model) -> CursorIcon {
        CursorIcon::Crosshair
    }

    /// `_height` is that of the plane that shapes are drawn on.
    fn draw(
        &self,
        _pointer: Option<&Pointer>,
        _viewport: &Viewport,
        _height: f64,
        _model: &Model,
        _figure: &mut Figure,
    ) {
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToolKind {
    #[default]
    Path,
    Edit,
    Crowd,
    /// Sets one keep point, then gives way to Path.
    Keep,
}

#[derive(Default)]
pub struct Tools {
    /// The scene that the selection and any drag belong to.
    opening: u64,
    kind: ToolKind,
    was_replaying: bool,
    path: path::PathTool,
    pub edit: EditTool,
    crowd: crowd::CrowdTool,
    keep: keep::KeepTool,
}

impl Tools {
    pub fn follow(&mut self, model: &mut Model) {
        if self.opening != model.opening {
            let usual = if self.kind == ToolKind::Crowd { ToolKind::Path } else { self.kind };
            let kind = if model.document.scene.is_on_demand() { ToolKind::Crowd } else { usual };
            *self = Self { opening: model.opening, kind, ..Self::default() };
        }
        // A replay is steered with the Path tool, and another's marks would be taken for its own.
        if !std::mem::replace(&mut self.was_replaying, model.replay.is_some()) && model.replay.is_some() {
            self.kind = ToolKind::Path;
        }
        model.crowd.has_focus = self.kind == ToolKind::Crowd;
        // It stays through edits, to show how it copes with them, and leaves with the Path tool.
        model.crowd.is_on = model.crowd.has_focus || model.crowd.is_on && self.kind != ToolKind::Path;
    }

    pub fn kind(&self) -> ToolKind {
        self.kind
    }

    pub fn choose(&mut self, kind: ToolKind) {
        self.kind = kind;
    }

    pub fn active(&self) -> &dyn Tool {
        match self.kind {
            ToolKind::Path => &self.path,
            ToolKind::Edit => &self.edit,
            ToolKind::Crowd => &self.crowd,
            ToolKind::Keep => &self.keep,
        }
    }

    pub fn active_mut(&mut self) -> &mut dyn Tool {
        match self.kind {
            ToolKind::Path => &mut self.path,
            ToolKind::Edit => &mut self.edit,
            ToolKind::Crowd => &mut self.crowd,
            ToolKind::Keep => &mut self.keep,
        }
    }

    /// Whether the polygon under the pointer is highlighted.
    pub fn inspects(&self) -> bool {
        matches!(self.kind, ToolKind::Path | ToolKind::Keep)
    }

    pub fn handle(&mut self, gesture: Gesture, pointer: &Pointer, model: &mut Model) {
        self.active_mut().handle(gesture, pointer, model);
        if self.kind == ToolKind::Keep && gesture == Gesture::Release {
            self.kind = ToolKind::Path;
        }
    }
}
