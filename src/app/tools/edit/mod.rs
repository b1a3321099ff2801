//! Drawing, selecting and reshaping pieces and links. The scene changes at every step of a drag, so the mesh follows.

mod drag;
mod handles;
mod marks;
mod pen;
mod selection;
mod sketch;

use egui_macroquad::egui::{CursorIcon, Key, Modifiers};
use glam::DVec2;

pub use pen::Pen;
pub use selection::Selection;

use super::{Gesture, Pointer, Tool};
use crate::app::model::Model;
use crate::geometry::Point;
use crate::overlay::{Figure, Viewport};
use crate::scene::{Piece, PieceId, Role, Scene};
use handles::{Handle, Held, Rounding, rounding};

pub struct EditTool {
    pub pen: Pen,
    /// The role of the next piece that is drawn.
    pub role: Role,
    pub selection: Option<Selection>,
    /// The points of a shape that is being drawn.
    draft: Vec<DVec2>,
    /// The ground under the pointer at the first and at the latest point of the draft.
    grounds: [Point; 2],
    /// What is being dragged, where it was grabbed, and whether it has moved since.
    held: Option<(Held, DVec2, bool)>,
}

impl Default for EditTool {
    fn default() -> Self {
        Self {
            pen: Pen::Select,
            role: Role::Obstacle,
            selection: None,
            draft: Vec::new(),
            grounds: [Point::plan(0.0, 0.0); 2],
            held: None,
        }
    }
}

impl EditTool {
    pub fn choose_pen(&mut self, pen: Pen) {
        (self.pen, self.draft, self.held) = (pen, Vec::new(), None);
    }

    pub fn delete(&mut self, scene: &mut Scene) {
        match self.selection.take() {
            Some(Selection::Piece(id)) => scene.remove(id),
            Some(Selection::Link(id)) => scene.links.remove(id),
            None => {}
        }
    }

    pub fn duplicate(&mut self, scene: &mut Scene) {
        if let Some((_, piece)) = self.piece(scene) {
            // An offset in whole units keeps the copy on the grid if the original is.
            let beside = piece.shape.bounds().size().min_element().max(0.1) / 2.0;
            let beside = if beside > 0.25 { beside.ceil() } else { beside };
            let rounding = Rounding { length: 0.05, degrees: 1.0 };
            let shape = handles::dragged(&piece.shape, Handle::Body, [DVec2::ZERO, DVec2::splat(beside)], rounding);
            self.selection = Some(Selection::Piece(scene.add(Piece { shape, ..piece.clone() })));
        }
    }

    fn piece<'a>(&self, scene: &'a Scene) -> Option<(PieceId, &'a Piece)> {
        if let Selection::Piece(id) = self.selection? { Some((id, scene.piece(id)?)) } else { None }
    }

    /// The height of the plane that shapes are edited on: the ground's for a new shape, or the top of the selected one.
    fn plane(&self, pointer: Option<&Pointer>, usual: f64, model: &Model) -> f64 {
        let top = self.piece(&model.document.scene).map(|(_, piece)| piece.heights()[1]).filter(|top| top.is_finite());
        let height = match self.pen {
            _ if !model.has_heights() => None,
            Pen::Select => top.map(|top| top.min(model.view.ceiling.unwrap_or(top))).or(self.grounds[0].height),
            _ if self.draft.is_empty() => pointer.and_then(|pointer| pointer.ground.height),
            _ => self.grounds[0].height,
        };
        height.unwrap_or(usual)
    }

    fn on_edit_plane(&self, pointer: &Pointer, model: &Model) -> Pointer {
        pointer.on_plane(self.plane(Some(pointer), pointer.height, model))
    }
}

impl Tool for EditTool {
    fn handle(&mut self, gesture: Gesture, pointer: &Pointer, model: &mut Model) {
        let pointer = &self.on_edit_plane(pointer, model);
        match gesture {
            _ if self.pen != Pen::Select => self.sketch(gesture, pointer, model),
            Gesture::Press { is_secondary } => {
                let before = self.selection;
                let held = self.grab(is_secondary, pointer, &mut model.document.scene).filter(|_| !is_secondary);
                self.grounds[0] = if self.selection == before { self.grounds[0] } else { pointer.ground };
                self.held = held.map(|held| (held, self.on_edit_plane(pointer, model).at, false));
            }
            Gesture::Drag => self.drag(pointer, model),
            Gesture::Release => self.held = None,
        }
    }

    fn hint(&self, _: &Model) -> &'static str {
        self.pen.hint()
    }

    fn key(&mut self, key: Key, modifiers: Modifiers, model: &mut Model) -> bool {
        match key {
            Key::Enter if !self.draft.is_empty() => self.finish(model),
            Key::Backspace | Key::Delete if !self.draft.is_empty() => _ = self.draft.pop(),
            Key::Z if modifiers.command && !self.draft.is_empty() => _ = self.draft.pop(),
            Key::Backspace | Key::Delete => self.delete(&mut model.document.scene),
            Key::D if modifiers.command => self.duplicate(&mut model.document.scene),
            Key::G if !modifiers.command => model.prefs.snaps_to_grid ^= true,
            Key::Escape if self.pen != Pen::Select => self.choose_pen(Pen::Select),
            Key::Escape if self.selection.is_some() => self.selection = None,
            _ => return false,
        }
        true
    }

    fn cursor(&self, pointer: &Pointer, model: &Model) -> CursorIcon {
        match self.pen {
            Pen::Select if self.handle_under(&self.on_edit_plane(pointer, model), &model.document.scene).is_some() => {
                CursorIcon::PointingHand
            }
            Pen::Select => CursorIcon::Default,
            _ => CursorIcon::Crosshair,
        }
    }

    fn draw(&self, pointer: Option<&Pointer>, viewport: &Viewport, height: f64, model: &Model, marks: &mut Figure) {
        self.draw_marks(pointer, viewport, height, model, marks);
    }
}
