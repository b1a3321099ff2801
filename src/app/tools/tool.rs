//! What every tool is given, and what it must do.

use egui_macroquad::egui::{CursorIcon, Key, Modifiers};
use glam::DVec2;

use crate::app::model::Model;
use crate::geometry::Point;
use crate::geometry::space::raised;
use crate::overlay::{Figure, Viewport};

/// How near the pointer must be to something to grab it, on the screen.
pub const GRIP: f64 = 9.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    Press { is_secondary: bool },
    Drag,
    Release,
}

#[derive(Clone)]
pub struct Pointer {
    /// Where the pointer is on the horizontal plane that shapes are drawn on.
    pub at: DVec2,
    /// The height of that plane.
    pub height: f64,
    /// The point on the surface that is seen under the pointer. It has no height in a flat scene.
    pub ground: Point,
    /// The same from above, but on any wall that is in the way in a flat scene.
    pub seen: DVec2,
    /// The piece that is seen there, in a view with depth.
    pub piece: Option<std::sync::Arc<crate::Piece>>,
    /// The name of the imported part that is seen there.
    pub part: Option<std::sync::Arc<str>>,
    pub screen: DVec2,
    pub viewport: Viewport,
    pub shift: bool,
}

impl Pointer {
    /// The world length of `count` screen points.
    pub fn points(&self, count: f64) -> f64 {
        count / self.viewport.scale
    }

    pub fn is_on(&self, place: DVec2) -> bool {
        self.at.distance(place) <= self.points(GRIP)
    }

    /// The ground point, with no more decimals than the zoom can tell apart, so that files stay readable.
    pub fn rounded(&self) -> Point {
        let height = self.ground.height.map(|height| (height * 1e3).round() / 1e3 + 0.0);
        Point { plan: to_multiple(self.ground.plan, self.viewport.round_length(1.0)), height }
    }

    /// This pointer, projected onto the plane at another height.
    pub fn on_plane(&self, height: f64) -> Self {
        Self { at: self.viewport.on_plane(self.screen, height), height, ..self.clone() }
    }

    /// How far a place is from the pointer, on the screen.
    pub fn screen_distance(&self, place: Point) -> f64 {
        self.on_screen(place).distance(self.screen)
    }

    pub fn on_screen(&self, place: Point) -> DVec2 {
        self.viewport.to_screen(raised(place.plan, place.height.unwrap_or(self.height))).unwrap_or(DVec2::MAX)
    }
}

/// The nearest multiple of a round step, without float noise.
pub fn to_multiple(value: DVec2, step: f64) -> DVec2 {
    ((value / step).round() * step * 1e6).round() / 1e6 + 0.0
}

pub trait Tool {
    fn handle(&mut self, gesture: Gesture, pointer: &Pointer, model: &mut Model);

    /// Called each frame with the pointer, or with `None` if that is off the canvas.
    fn hover(&mut self, _pointer: Option<&Pointer>, _modifiers: Modifiers, _model: &mut Model) {}

    /// The status bar's hint about what the mouse does now.
    fn hint(&self, model: &Model) -> &'static str;

    /// Returns whether the key meant something to this tool.
    fn key(&mut self, _key: Key, _modifiers: Modifiers, _model: &mut Model) -> bool {
        false
    }

    fn cursor(&self, _pointer: &Pointer, _model: &Model) -> CursorIcon {
        CursorIcon::Crosshair
    }

    /// Draws the tool's marks. `_height` is that of the plane that shapes are drawn on.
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
