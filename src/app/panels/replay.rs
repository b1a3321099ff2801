//! The bar that controls a replay: its phase, play and step buttons, and caption.

use egui_macroquad::egui::{self, Ui};

use super::widgets::{choice, fixed_height, note, tab, tapped_at};
use crate::app::model::{Model, Playback};
use crate::app::named::Named;
use crate::app::results::Results;
use crate::app::theme;
use crate::diagnose::Phase;
use crate::words::grouped;

const PHASES: [(&str, &str); 5] = [
    ("Ear clipping", "Ears are clipped off the outline, one by one"),
    ("Flips", "Edges flip until the triangles are Delaunay"),
    ("Merge", "Hertel-Mehlhorn removes each diagonal that it can"),
    ("A* search", "The search finds a corridor of polygons, node by node"),
    ("Funnel", "The funnel pulls the path taut, portal by portal"),
];

pub fn replay(ctx: &egui::Context, model: &mut Model, results: &Results) {
    let Some(playback) = &mut model.replay else { return };
    let last = results.replay.fresh().map(|replay| replay.last_step() as f64);
    if let Some(last) = last {
        let seconds = f64::from(ctx.input(|input| input.unstable_dt.min(0.25)));
        let advance = if playback.is_playing { playback.speed * seconds } else { 0.0 };
        playback.position = (playback.position + advance).min(last);
        playback.is_playing &= playback.position < last;
    }
    let is_tiled = results.baker.baked().is_some_and(|baked| baked.tile_count() > 1);
    let mut is_closed = false;
    egui::TopBottomPanel::bottom("replay").frame(theme::bar()).show(ctx, |ui| {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (phase, (title, tip)) in Phase::ALL.into_iter().zip(PHASES) {
                if tab(ui, playback.phase == phase, title, tip).clicked() {
                    (playback.phase, playback.position, playback.is_playing) = (phase, 0.0, false);
                }
            }
            ui.add_space(10.0);
            if is_tiled && playback.phase.is_of_the_bake() {
                note(ui, "Click a tile to replay that one.");
            }
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                is_closed = ui.button("×").on_hover_text("End the replay (R)").clicked();
                let speeds = [1_u32, 3, 8, 30, 100, 1000]
                    .map(|speed| (f64::from(speed), format!("{} a second", grouped(speed as usize))));
                choice(ui, "speed", &mut playback.speed, &speeds, 122.0).on_hover_text("Steps a second");
            });
        });
        ui.horizontal(|ui| transport(ui, playback, last.unwrap_or(0.0)));
        let caption = results.step.value().map_or("There is nothing to replay here.", |(caption, _)| caption);
        // There is room for two lines, so that the view does not jump from step to step.
        fixed_height(ui, 34.0, |ui| ui.label(caption));
    });
    model.replay.take_if(|_| is_closed);
}

fn transport(ui: &mut Ui, playback: &mut Playback, last: f64) {
    ui.spacing_mut().item_spacing.x = 2.0;
    let mut button = |symbol: &str, name: &str| {
        ui.add(egui::Button::new(symbol).min_size(egui::vec2(30.0, 22.0))).on_hover_text(name).named(name).clicked()
    };
    let play = if playback.is_playing { "⏸" } else { "▶" };
    if button("⏮", "First step") {
        playback.step_by(-last);
    }
    if button("Back", "Step back (Left)") {
        playback.step_by(-1.0);
    }
    if button(play, "Play or pause (Enter)") {
        playback.is_playing ^= true;
        playback.position = if playback.position < last { playback.position } else { 0.0 };
    }
    if button("Next", "Step on (Right)") {
        playback.step_by(1.0);
    }
    if button("⏭", "Last step") {
        playback.step_by(last);
    }
    ui.add_space(10.0);
    ui.spacing_mut().slider_width = (ui.available_width() - 150.0).max(40.0);
    let mut step = playback.position.min(last) as usize;
    let scrubber =
        ui.add(egui::Slider::new(&mut step, 0..=last as usize).show_value(false).smart_aim(false)).named("scrubber");
    if let Some(position) =
        tapped_at(&scrubber).map(|share| (share * last).round()).or(scrubber.changed().then_some(step as f64))
    {
        (playback.position, playback.is_playing) = (position, false);
    }
    ui.add_space(8.0);
    note(ui, format!("step {} of {}", grouped(step), grouped(last as usize)));
}
