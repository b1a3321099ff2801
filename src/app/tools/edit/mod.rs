//! Drawing, selecting and reshaping pieces and links. The scene changes at every step of a drag, so the mesh follows.

mod action;
mod clipping;
mod door;
mod drag;
mod grid;
mod handles;
mod holes;
mod marks;
mod pen;
mod selection;
mod sketch;

use egui_macroquad::egui::{CursorIcon, Key, Modifiers};
use glam::DVec2;

pub use action::Action;
pub use pen::Pen;
pub use selection::Selection;

use super::{Gesture, Pointer, Tool};
use crate::app::model::Model;
use crate::geometry::Point;
use crate::overlay::{Figure, Viewport};
use crate::scene::{Role, Scene, Shape};
use clipping::Clipping;
use door::Doorway;
use drag::Held;
use grid::Grid;

pub struct EditTool {
    pub pen: Pen,
    /// The role of the next piece that is drawn. `None` cuts a hole in the piece that it is drawn on.
    pub role: Option<Role>,
    pub selection: Vec<Selection>,
    /// Whether the field for the selection's name is to be given the keyboard.
    pub wants_name: bool,
    pub chosen_door_width: Option<f64>,
    /// The door that a click would cut, and the place of the pointer that it was found for.
    preview: Option<(DVec2, Option<Doorway>)>,
    /// The grid when the pointer was last over the view.
    grid: Grid,
    clipboard: Vec<Clipping>,
    /// Where the pointer is on the plane of editing, while it is over the view.
    pointer: Option<DVec2>,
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
            role: Some(Role::Obstacle),
            selection: Vec::new(),
            wants_name: false,
            chosen_door_width: None,
            preview: None,
            grid: Grid::square(1.0, 15.0),
            clipboard: Vec::new(),
            pointer: None,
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

    /// A tool for another scene, which can paste what was copied from this one.
    pub fn anew(&mut self) -> Self {
        Self { clipboard: std::mem::take(&mut self.clipboard), ..Self::default() }
    }

    /// With `adds`, it joins the selection or leaves it.
    pub fn select(&mut self, picked: Option<Selection>, adds: bool) {
        let was_selected = picked.is_some_and(|picked| self.selection.contains(&picked));
        self.selection.retain(|&other| adds && Some(other) != picked);
        self.selection.extend(picked.filter(|_| !adds || !was_selected));
    }

    /// The selected piece or hole and its shape, if that is all that is selected.
    fn shape(&self, scene: &Scene) -> Option<(Selection, Shape)> {
        if let [only] = self.selection[..] { Some((only, only.shape(scene)?)) } else { None }
    }

    /// The height of the plane that shapes are edited on: the ground's for a new shape, or the top of the selected one.
    fn plane(&self, pointer: Option<&Pointer>, usual: f64, model: &Model) -> f64 {
        let piece = if let [only] = self.selection[..] { only.piece() } else { None };
        let piece = piece.and_then(|id| model.document.scene.piece(id));
        let top = piece.map(|piece| piece.heights()[1]).filter(|top| top.is_finite());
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
            Gesture::Press { is_secondary: false } if self.pen == Pen::Door => {
                self.cut_door(pointer, model);
                self.preview = None;
            }
            _ if self.pen == Pen::Door => {}
            _ if self.pen != Pen::Select => self.sketch(gesture, pointer, model),
            Gesture::Press { is_secondary } => {
                let before = self.selection.clone();
                let held = self.grab(is_secondary, pointer, model).filter(|_| !is_secondary);
                self.grounds[0] = if self.selection == before { self.grounds[0] } else { pointer.ground };
                self.held = held.map(|held| (held, self.on_edit_plane(pointer, model).at, false));
            }
            Gesture::Drag => self.drag(pointer, model),
            Gesture::Release => self.release(pointer, model),
        }
    }

    fn hover(&mut self, pointer: Option<&Pointer>, _: Modifiers, model: &mut Model) {
        let pointer = pointer.map(|pointer| self.on_edit_plane(pointer, model));
        self.pointer = pointer.as_ref().map(|pointer| pointer.at);
        self.preview.take_if(|(at, _)| Some(*at) != self.pointer);
        let Some(pointer) = pointer else { return };
        self.grid = Grid::of(&pointer.viewport, model);
        if self.pen == Pen::Door && self.preview.is_none() {
            self.preview = Some((pointer.at, self.doorway(&pointer, model).ok()));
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
            _ if let Some(action) = Action::of_key(key, modifiers) => self.act(action, model),
            Key::F2 if matches!(self.selection[..], [Selection::Piece(_) | Selection::Link(_)]) => {
                self.wants_name = true
            }
            Key::F2 => model.refuse("Select one shape or link to name it. A hole has no name."),
            Key::G if !modifiers.command => model.prefs.snaps_to_grid ^= true,
            Key::Escape if self.pen != Pen::Select => self.choose_pen(Pen::Select),
            Key::Escape if !self.selection.is_empty() || model.selected_part.is_some() => {
                (self.selection, model.selected_part) = Default::default()
            }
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
