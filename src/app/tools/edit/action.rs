//! What the Edit menu and its keys do with the selection.

use egui_macroquad::egui::{Key, KeyboardShortcut, Modifiers};

use super::{EditTool, selection};
use crate::app::model::Model;
use crate::geometry::Bounds;
use crate::scene::Scene;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Cut,
    Copy,
    Paste,
    Duplicate,
    Delete,
    SelectAll,
}

impl Action {
    pub const ALL: [Self; 6] = [Self::Cut, Self::Copy, Self::Paste, Self::Duplicate, Self::Delete, Self::SelectAll];

    pub fn title(self) -> &'static str {
        ["Cut", "Copy", "Paste", "Duplicate", "Delete", "Select all"][self as usize]
    }

    pub fn shortcut(self) -> KeyboardShortcut {
        let key = [Key::X, Key::C, Key::V, Key::D, Key::Delete, Key::A][self as usize];
        KeyboardShortcut::new(if self == Self::Delete { Modifiers::NONE } else { Modifiers::COMMAND }, key)
    }

    pub fn of_key(key: Key, modifiers: Modifiers) -> Option<Self> {
        let key = if key == Key::Backspace { Key::Delete } else { key };
        let fits = |shortcut: KeyboardShortcut| shortcut.logical_key == key && modifiers.contains(shortcut.modifiers);
        Self::ALL.into_iter().find(|action| fits(action.shortcut()))
    }
}

impl EditTool {
    pub fn act(&mut self, action: Action, model: &mut Model) {
        let scene = &mut model.document.scene;
        match action {
            Action::Cut => {
                self.copy(scene);
                self.delete(scene);
            }
            Action::Copy => self.copy(scene),
            Action::Paste => self.paste(model),
            Action::Duplicate => self.duplicate(scene),
            Action::Delete => self.delete(scene),
            Action::SelectAll => self.selection = selection::within(Bounds::EVERYWHERE, scene),
        }
    }

    pub fn has_clipboard(&self) -> bool {
        !self.clipboard.is_empty()
    }

    fn delete(&mut self, scene: &mut Scene) {
        // The last hole goes first, so that the others keep their numbers.
        self.selection.sort();
        self.selection.drain(..).rev().for_each(|selected| selected.remove(scene));
    }
}
