//! What floats in the canvas's corner: from above or in 3D, and the cut-away.

use egui_macroquad::egui::{self, Align2, Rect, Ui, vec2};

use super::widgets::{note, tab};
use crate::app::model::Model;
use crate::app::named::Named;
use crate::app::theme;

const SLIDER_LENGTH: f32 = 150.0;

pub fn view_controls(ctx: &egui::Context, model: &mut Model, canvas: Rect) {
    let area = egui::Area::new("view".into()).pivot(Align2::RIGHT_TOP).fixed_pos(canvas.right_top() + vec2(-8.0, 8.0));
    area.fade_in(false).constrain_to(canvas).show(ctx, |ui| {
        theme::card().inner_margin(4).show(ui, |ui| {
            ui.set_width(40.0);
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.vertical_centered_justified(|ui| {
                for (is_3d, title, tip) in [
                    (false, "Top", "From above (T)"),
                    (true, "3D", "In perspective: right drag orbits, WASD flies (T)"),
                ] {
                    if tab(ui, model.view.is_3d == is_3d, title, tip).clicked() {
                        model.view.is_3d = is_3d;
                    }
                }
                if model.has_heights() {
                    cut_away(ui, model);
                }
            });
        });
    });
}

fn cut_away(ui: &mut Ui, model: &mut Model) {
    let [lowest, highest] = model.document.scene.heights();
    let (least, mut ceiling) = (lowest + model.document.agent().max_climb, model.view.ceiling.unwrap_or(highest));
    if least >= highest {
        model.view.ceiling = None;
        return;
    }
    let tip = "Cuts away whatever is higher, to see and click lower storeys (Page Up, Page Down).";
    ui.add_space(6.0);
    note(ui, "Cut").on_hover_text(tip);
    ui.spacing_mut().slider_width = SLIDER_LENGTH;
    let slider = ui.horizontal(|ui| {
        ui.add_space((ui.available_width() - ui.spacing().interact_size.y) / 2.0);
        let slider = egui::Slider::new(&mut ceiling, least..=highest).vertical().show_value(false);
        ui.add(slider.clamping(egui::SliderClamping::Edits)).on_hover_text(tip).named("cut")
    });
    if slider.inner.changed() {
        model.view.ceiling = (ceiling < highest).then_some(ceiling);
    }
    note(ui, model.view.ceiling.map_or("none".to_owned(), |ceiling| format!("{ceiling:.1}")));
}
