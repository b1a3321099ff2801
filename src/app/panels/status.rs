//! The status bar.

use std::time::Duration;

use egui_macroquad::egui::{self, Align, Layout, RichText, Ui};

use crate::app::canvas::Canvas;
use crate::app::model::{Drawer, Model};
use crate::app::named::Named;
use crate::app::results::Results;
use crate::app::theme;
use crate::app::tools::Tools;
use crate::geometry::Axes;
use crate::overlay::Shown;
use crate::path::Status;
use crate::words::{counted, duration, length};

/// A bake that is over sooner than this shows no bar, which would only flicker.
const LONG_BAKE: Duration = Duration::from_millis(200);

pub fn status(ctx: &egui::Context, model: &mut Model, results: &mut Results, tools: &Tools, canvas: &Canvas) {
    let frame = theme::bar().inner_margin(egui::Margin::symmetric(12, 2));
    egui::TopBottomPanel::bottom("status").frame(frame).show(ctx, |ui| {
        ui.style_mut().override_text_style = Some(egui::TextStyle::Small);
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                bake_state(ui, model, results);
                connections(ui, model, results);
                ui.separator();
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| hover_and_hint(ui, model, tools, canvas));
            });
        });
    });
}

fn hover_and_hint(ui: &mut Ui, model: &Model, tools: &Tools, canvas: &Canvas) {
    if let Some(hover) = &canvas.hover {
        ui.label(RichText::new(coordinates(hover.picked.point, model)).color(theme::WEAK));
        ui.separator();
        ui.add(egui::Label::new(&hover.text).truncate());
        ui.separator();
    }
    let replay_hint = "Left and Right: step · Enter: play or pause";
    let hint = if model.is_replaying_bake() { replay_hint } else { tools.active().hint(model) };
    ui.add(egui::Label::new(RichText::new(hint).color(theme::WEAK)).truncate());
}

/// Shows the number of islands and how the path ended, since the side panel may be scrolled away from them.
fn connections(ui: &mut Ui, model: &mut Model, results: &Results) {
    let Some(baked) = results.baker.baked().filter(|baked| !baked.is_partial) else { return };
    if let count @ 2.. = baked.mesh().island_count() {
        ui.separator();
        let tip = "Parts of the mesh that cannot be walked between. Click to see which are cut off, and why.";
        if ui.link(counted(count, "island")).on_hover_text(tip).named("islands").clicked() {
            model.toggle_drawer(Drawer::Findings);
        }
    }
    if let Some(search) = results.main_pane().found().filter(|_| !model.crowd.has_focus) {
        ui.separator();
        match search.route.status {
            Status::Complete => ui.colored_label(theme::GOOD, format!("✓ path {}", length(search.route.length()))),
            _ => ui.colored_label(theme::TROUBLE, "✗ no path"),
        };
    }
}

pub fn coordinates(point: crate::Point, model: &Model) -> String {
    let named = model.axis_names(point.height.is_some()).iter().zip(model.axes.numbers(point));
    let numbers: Vec<String> = named.map(|(name, number)| format!("{name} {}", length(number))).collect();
    let whose = if model.axes == Axes::YUp { String::new() } else { format!("{}: ", model.axes.title()) };
    whose + &numbers.join("  ")
}

fn bake_state(ui: &mut Ui, model: &Model, results: &mut Results) {
    let baker = &mut results.baker;
    if baker.is_cancelled() {
        ui.small_button("Resume").named("Resume").clicked().then(|| baker.resume());
        ui.colored_label(theme::CAUTION, "The bake was cancelled");
        return;
    }
    match (baker.progress(), baker.baked()) {
        _ if baker.problem().is_some() => _ = ui.colored_label(theme::TROUBLE, "Not baked: the mesh is out of date"),
        (Some((time, share)), _) if time > LONG_BAKE => {
            ui.small_button("Cancel").named("Cancel bake").clicked().then(|| baker.cancel());
            ui.add(egui::ProgressBar::new(share).desired_width(120.0).desired_height(6.0));
            ui.colored_label(theme::CAUTION, "Baking…");
        }
        (_, Some(baked)) if baked.is_partial => {
            let polygons = counted(baked.mesh().polygon_count(), "polygon");
            ui.label(format!("{polygons} on {} so far", counted(baked.tiles.len(), "tile")));
        }
        (_, Some(baked)) => {
            let shown =
                if matches!(model.shown(), Shown::Ears | Shown::Flipped) { model.shown() } else { Shown::Merged };
            let verb = if baked.kind.is_finished() { "joined" } else { "baked" };
            let text = format!("{} · {verb} in {}", shown.counts(baked), duration(baked.elapsed.as_secs_f64()));
            ui.colored_label(if baker.is_fresh() { theme::TEXT } else { theme::CAUTION }, text);
        }
        _ => _ = ui.label("Baking…"),
    }
}
