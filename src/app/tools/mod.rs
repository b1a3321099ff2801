//! What clicks and keys do on the canvas. Each tool owns its input, its marks and its hint.

mod crowd;
mod edit;
mod keep;
mod path;
mod tool;

pub use edit::{Action, EditTool, Pen, Selection};
pub use tool::{GRIP, Gesture, Pointer, Tool, to_multiple};

use super::model::Model;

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
    /// The model's `opening` that the selection and any drag belong to.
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
            let usual = if model.document.is_blank() { ToolKind::Edit } else { usual };
            let kind = if model.document.scene.is_on_demand() { ToolKind::Crowd } else { usual };
            *self = Self { opening: model.opening, kind, edit: self.edit.anew(), ..Self::default() };
        }
        // A replay switches to the Path tool, since another tool's marks would look like part of the replay.
        if !std::mem::replace(&mut self.was_replaying, model.replay.is_some()) && model.replay.is_some() {
            self.kind = ToolKind::Path;
        }
        model.crowd.has_focus = self.kind == ToolKind::Crowd;
        // The crowd stays while the level is edited, to show how it copes, and goes when the Path tool is chosen.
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
