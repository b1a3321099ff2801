//! Menus that close on any press outside them, and a way to ask whether one is open.

use egui_macroquad::egui::{Context, Id, Order, Response, Ui, WidgetText};

const SHOWN: &str = "a menu was shown";

pub fn menu_button(ui: &mut Ui, title: impl Into<WidgetText>, contents: impl FnOnce(&mut Ui)) -> Response {
    let button = ui.next_auto_id();
    let shown = ui.menu_button(title, |ui| {
        ui.data_mut(|data| data.insert_temp(Id::new(SHOWN), true));
        contents(ui);
        // egui misses a right click, and a trackpad's tap, whose press and release fall in one frame.
        let press = ui.input(|input| input.pointer.interact_pos().filter(|_| input.pointer.any_pressed()));
        let is_outside = |at| {
            ui.ctx().layer_id_at(at).is_none_or(|layer| layer.order != Order::Foreground)
                && ui.ctx().read_response(button).is_none_or(|button| !button.rect.contains(at))
        };
        if press.is_some_and(is_outside) {
            ui.close_menu();
        }
    });
    shown.response
}

/// Whether the last frame showed a menu or a list of choices. Ask once, before any is laid out.
pub fn take_is_menu_open(ctx: &Context) -> bool {
    ctx.data_mut(|data| data.remove_temp::<bool>(Id::new(SHOWN))).is_some()
        || ctx.memory(|memory| memory.any_popup_open())
}
