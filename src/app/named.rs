//! Naming controls, so that a test of the real window can find them.

use egui_macroquad::egui::{self, Id, Rect};
use std::collections::BTreeMap;

pub type Controls = BTreeMap<String, Rect>;

pub trait Named {
    /// Notes where this control is, if it can be seen.
    fn named(self, name: &str) -> Self;
}

impl Named for egui::Response {
    fn named(self, name: &str) -> Self {
        if self.interact_rect.is_positive() {
            self.ctx.data_mut(|data| {
                data.get_temp_mut_or_default::<Controls>(Id::NULL).insert(name.to_owned(), self.interact_rect)
            });
        }
        self
    }
}
