//! The tool that places keep points.

use super::{Gesture, Pointer, Tool};
use crate::app::model::Model;

#[derive(Default)]
pub struct KeepTool;

impl Tool for KeepTool {
    fn handle(&mut self, gesture: Gesture, pointer: &Pointer, model: &mut Model) {
        if gesture == (Gesture::Press { is_secondary: false }) {
            model.document.scene.settings.keep.push(pointer.rounded());
        }
    }

    fn hint(&self, _: &Model) -> &'static str {
        "Click the ground to keep · right click cancels"
    }
}
