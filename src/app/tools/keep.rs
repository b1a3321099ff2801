use super::{Gesture, Pointer, Tool};
use crate::app::model::Model;
use crate::geometry::Point;

#[derive(Default)]
pub struct KeepTool;

impl Tool for KeepTool {
    fn handle(&mut self, gesture: Gesture, pointer: &Pointer, model: &mut Model) {
        if gesture == (Gesture::Press { is_secondary: false }) {
            model.document.scene.settings.keep.push(Point::above(pointer.tidy()));
        }
    }

    fn hint(&self) -> &'static str {
        "Click the ground to keep · right click cancels"
    }
}
