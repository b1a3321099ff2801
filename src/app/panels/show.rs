//! The layer toggles, which are also the legend.

use clap::ValueEnum;
use egui_macroquad::egui::{self, Color32, Rect, Sense, Stroke, Ui, vec2};

use super::widgets::{fold, unless};
use crate::app::model::{Before, Model};
use crate::app::named::Named;
use crate::app::results::Results;
use crate::app::theme;
use crate::overlay::{Layer, Shown, Style};

const ROW_HEIGHT: f32 = 19.0;

pub fn show(ui: &mut Ui, model: &mut Model, results: &Results) {
    let is_listed = |layer: &Layer| layer.is_offered_for(&model.document.scene) && !layer.is_ground_stage();
    let main: Vec<Layer> = Layer::MAIN.into_iter().filter(is_listed).collect();
    let more: Vec<Layer> =
        Layer::value_variants().iter().copied().filter(|it| is_listed(it) && !main.contains(it)).collect();
    grid(ui, &main, model, results);
    fold(ui, "More layers", false, |ui| {
        grid(ui, &more, model, results);
        let usual = model.prefs.shown.applied_to(&Layer::defaults());
        let why_not = (model.prefs.layers == usual).then_some("These are the usual layers.");
        if unless(ui, why_not, |ui| ui.small_button("↺ The usual layers")).clicked() {
            model.prefs.layers = usual;
        }
    });
}

fn grid(ui: &mut Ui, layers: &[Layer], model: &mut Model, results: &Results) {
    let (left, right) = layers.split_at(layers.len().div_ceil(2));
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing = vec2(2.0, 1.0);
        ui.columns(2, |columns| {
            for (ui, layers) in columns.iter_mut().zip([left, right]) {
                layers.iter().for_each(|&layer| toggle(ui, layer, model, results));
            }
        });
    });
}

fn toggle(ui: &mut Ui, layer: Layer, model: &mut Model, results: &Results) {
    // The layers that a comparison is about are its to choose, so their ticks show what it draws.
    let is_compared = match model.before() {
        Some(Before::Stage(_)) => Shown::all_for(true).any(|shown| shown.layer() == layer),
        Some(Before::Nodes) => matches!(layer, Layer::NodePath | Layer::FunnelPath),
        _ => false,
    };
    let side = results.panes.iter().position(|pane| pane.layers.contains(&layer));
    let is_on = if is_compared { side.is_some() } else { model.prefs.layers.contains(&layer) };
    let (title, style, tip) = layer.legend();
    let tip = match side {
        _ if !is_compared => tip,
        Some(0) => "Before / after draws this on the left.",
        Some(_) => "Before / after draws this on the right.",
        None => "Before / after chooses this layer.",
    };
    let sense = if is_compared { Sense::hover() } else { Sense::CLICK };
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), sense);
    let (painter, font) = (ui.painter(), egui::FontId::proportional(12.0));
    if response.hovered() {
        painter.rect_filled(rect, 3.0, theme::RULE);
    }
    let tick = Rect::from_center_size(rect.left_center() + vec2(7.0, 0.0), vec2(12.0, 12.0));
    painter.rect_filled(
        tick,
        3.0,
        if is_on && !is_compared { theme::ACCENT } else { ui.visuals().widgets.hovered.bg_fill },
    );
    if is_on {
        let points = [vec2(-3.0, 0.0), vec2(-1.0, 2.5), vec2(3.0, -2.5)].map(|offset| tick.center() + offset);
        painter.line(points.into(), Stroke::new(1.4, Color32::WHITE));
    }
    swatch(painter, Rect::from_center_size(rect.left_center() + vec2(24.0, 0.0), vec2(14.0, 11.0)), style);
    let color = if is_on { theme::TEXT } else { theme::WEAK };
    painter.text(rect.left_center() + vec2(35.0, 0.0), egui::Align2::LEFT_CENTER, title, font, color);
    if response.on_hover_text(tip).named(&format!("{title} layer")).clicked() {
        model.toggle(layer);
    }
}

pub fn swatch(painter: &egui::Painter, rect: Rect, style: Style) {
    let look = style.look();
    let (stroke, line) =
        (Stroke::new(look.width.max(1.5), theme::color(look.text())), [rect.left_center(), rect.right_center()]);
    if look.width == 0.0 || look.fill != look.line {
        let rim = Stroke::new(1.0, Color32::from_white_alpha(14));
        painter.rect(rect, 2.0, theme::color(look.fill), rim, egui::StrokeKind::Inside);
    } else if look.width > 4.0 {
        painter.circle_filled(rect.center(), look.width / 2.0, stroke.color);
    } else if look.shift > 0.0 {
        for shift in [-2.0, 2.0] {
            painter.line_segment(line.map(|end| end + vec2(0.0, shift)), Stroke::new(1.0, stroke.color));
        }
    } else if look.dash[1] > 0.0 {
        painter.extend(egui::Shape::dashed_line(&line, stroke, look.dash[0].clamp(2.0, 5.5), 3.0));
    } else {
        painter.line_segment(line, stroke);
    }
}
