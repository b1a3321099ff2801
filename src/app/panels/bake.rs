use egui_macroquad::egui::{self, Ui};

use super::widgets::{Setting, TAIL_WIDTH, note, reset_button, row};
use crate::app::inspect::Named;
use crate::app::model::Model;
use crate::app::results::Results;
use crate::app::tools::{ToolKind, Tools};
use crate::scene::MAX_COORDINATE;
use crate::words::{counted, duration, grouped, length};
use crate::world::Baked;

pub fn show(ui: &mut Ui, model: &mut Model, results: &Results, tools: &mut Tools) {
    let Some(baked) = results.baker.baked() else {
        note(ui, "Baking…");
        return;
    };
    let (saved, unit) = (model.document.saved().settings.clone(), model.document.unit());
    let (side, settings) = (model.document.side, &mut model.document.scene.settings);

    let tip = "Small tiles bake in parallel and make edits quick, but add polygons along their borders. 0 is one tile.";
    let chosen = settings.tile_size.or(baked.grid.tile_size()).unwrap_or(0.0);
    let mut size = chosen;
    let setting = Setting {
        label: "Tile size",
        tip,
        unit,
        likely: 0.0..=side / 2.0,
        allowed: 0.0..=MAX_COORDINATE,
        default: chosen,
    };
    row(ui, setting.label, tip, |ui| {
        setting.slider(ui, &mut size, ui.available_width() - TAIL_WIDTH);
        // Tiles so small that they would swamp the machine can be typed, but not dragged to by accident.
        size = if size != chosen && size > 0.0 { size.max(crate::diagnose::round_down(side / 64.0)) } else { size };
        super::widgets::number(ui, &mut size, setting.allowed.clone(), side / 1000.0, unit)
            .on_hover_text(tip)
            .named(setting.label);
        settings.tile_size = if size == chosen { settings.tile_size } else { Some(size) };
        if reset_button(ui, settings.tile_size.is_some(), "Choose it from the scene") {
            settings.tile_size = None;
        }
    });

    let tip = "Islands with less area than this are dropped: scraps between obstacles that nobody can reach.";
    let mut least = settings.min_island_area.unwrap_or(0.0);
    let likely = 0.0..=(5.0 * model.document.widest_radius).powi(2).round().max(1.0);
    let default = saved.min_island_area.unwrap_or(0.0);
    Setting {
        label: "Min island",
        tip,
        unit: &format!("{unit}²"),
        likely,
        allowed: 0.0..=MAX_COORDINATE * MAX_COORDINATE,
        default,
    }
    .show(ui, &mut least);
    settings.min_island_area = if least == default { saved.min_island_area } else { Some(least) };

    let tip = "Keep only the ground that can be reached from the points that you click.";
    row(ui, "Keep", tip, |ui| {
        if ui
            .add(egui::Button::new("Click a place…").selected(tools.kind() == ToolKind::Keep))
            .on_hover_text(tip)
            .named("keep")
            .clicked()
        {
            tools.choose(if tools.kind() == ToolKind::Keep { ToolKind::Path } else { ToolKind::Keep });
        }
        note(
            ui,
            if settings.keep.is_empty() { "all ground".to_owned() } else { counted(settings.keep.len(), "point") },
        );
        if reset_button(ui, !settings.keep.is_empty(), "Keep all ground") {
            settings.keep.clear();
        }
    });
    numbers(ui, baked);
}

fn numbers(ui: &mut Ui, baked: &Baked) {
    let (mesh, census) = (baked.mesh(), baked.census());
    let counts = [
        ("triangles", grouped(census.triangles)),
        ("polygons", grouped(mesh.polygon_count())),
        ("islands", grouped(mesh.island_count())),
        ("tiles", grouped(baked.tile_count())),
        ("area", length(mesh.area())),
    ];
    let times = baked.stage_times().map(|(stage, time)| (stage, duration(time.as_secs_f64())));
    let table =
        egui::Grid::new("numbers").num_columns(4).min_col_width(64.0).min_row_height(15.0).spacing([6.0, 2.0]).show(
            ui,
            |ui| {
                for (count, time) in counts.into_iter().zip(times) {
                    for (name, value) in [count, time] {
                        note(ui, name);
                        ui.small(value);
                    }
                    ui.end_row();
                }
            },
        );
    table.response.on_hover_text("Each stage's time is summed over all tiles, and so over threads.");
    if census.repaired + census.swept > 0 {
        let text = format!(
            "Of {}, {} repaired and {} swept.",
            counted(census.outlines, "outline"),
            census.repaired,
            census.swept
        );
        note(ui, text).on_hover_text("Ear clipping is proved exactly. T-junctions are repaired; an outline that still fails, or is huge, is swept instead.");
    }
}
