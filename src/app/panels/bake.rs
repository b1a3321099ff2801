//! The Bake section: its settings, counts and times.

use egui_macroquad::egui::{self, Ui};

use super::widgets::{Setting, TAIL_WIDTH, choice, fold, note, number, number_or, reset_button, row};
use crate::app::model::Model;
use crate::app::named::Named;
use crate::app::results::Results;
use crate::app::tools::{ToolKind, Tools};
use crate::scene::{BakeSettings, MAX_COORDINATE, Method, Scene};
use crate::words::{counted, duration, grouped, length};
use crate::world::Baked;

pub fn show(ui: &mut Ui, model: &mut Model, results: &Results, tools: &mut Tools) {
    let Some(baked) = results.baker.baked() else {
        note(ui, "Baking…");
        return;
    };
    let (saved, unit) = (model.document.saved().settings.clone(), model.document.unit());
    let unset = BakeSettings { min_island_area: None, ..baked.scene.settings.clone() };
    let chosen_least = Scene { settings: unset, ..baked.scene.clone() }.least_island_area();
    let (side, settings) = (model.document.side, &mut model.document.scene.settings);

    let tip = "Small tiles bake in parallel and make edits quick, but add polygons along their borders. 0 is one tile.";
    let chosen = settings.tile_size.or(baked.grid.tile_size()).unwrap_or(0.0);
    let mut size = chosen;
    let (likely, allowed) = (0.0..=side / 2.0, 0.0..=MAX_COORDINATE);
    let setting = Setting { label: "Tile size", tip, unit, likely, allowed, default: chosen };
    row(ui, setting.label, tip, |ui| {
        setting.slider(ui, &mut size, ui.available_width() - TAIL_WIDTH);
        // Tiles so small that they would swamp the machine can be typed, but not dragged to by accident.
        size = if size != chosen && size > 0.0 { size.max(crate::diagnose::round_down(side / 64.0)) } else { size };
        number_or(ui, &mut size, setting.allowed.clone(), side / 1000.0, unit, Some("one tile"))
            .on_hover_text(tip)
            .named(setting.label);
        settings.tile_size = if size == chosen { settings.tile_size } else { Some(size) };
        if reset_button(ui, settings.tile_size.is_some(), "Choose it from the scene") {
            settings.tile_size = None;
        }
    });

    let tip = "Islands with less area than this are dropped: scraps between obstacles that nobody can reach.";
    let mut least = settings.min_island_area.unwrap_or(chosen_least);
    let likely = 0.0..=(5.0 * model.document.widest_radius).powi(2).round().max(1.0);
    let default = saved.min_island_area.unwrap_or(chosen_least);
    let allowed = 0.0..=MAX_COORDINATE * MAX_COORDINATE;
    Setting { label: "Min island", tip, unit: &format!("{unit}²"), likely, allowed, default }.show(ui, &mut least);
    settings.min_island_area = if least == default { saved.min_island_area } else { Some(least) };

    let tip = "Keep only the ground that can be reached from the points that you click.";
    row(ui, "Keep", tip, |ui| {
        let is_choosing = tools.kind() == ToolKind::Keep;
        let button = ui.add(egui::Button::new("Click a place…").selected(is_choosing));
        if button.on_hover_text(tip).named("keep").clicked() {
            tools.choose(if is_choosing { ToolKind::Path } else { ToolKind::Keep });
        }
        let count = settings.keep.len();
        note(ui, if count == 0 { "all ground".to_owned() } else { counted(count, "point") });
        if reset_button(ui, !settings.keep.is_empty(), "Keep all ground") {
            settings.keep.clear();
        }
    });
    fold(ui, "Method, detail and times", false, |ui| {
        method_and_cells(ui, model, baked);
        numbers(ui, baked);
    });
}

fn method_and_cells(ui: &mut Ui, model: &mut Model, baked: &Baked) {
    let (unit, scene) = (model.document.unit(), &model.document.scene);
    let has_models =
        scene.models().next().is_some() || scene.terrain.as_ref().is_some_and(|terrain| !terrain.is_flat());
    let has_terrain = scene.terrain.is_some();
    let (saved, settings) = (model.document.saved().settings.method, &mut model.document.scene.settings);
    if !has_models {
        let tip =
            "Planar is for flat shapes. A heightfield has storeys and steps, and makes ground of obstacles' tops too.";
        row(ui, "Method", tip, |ui| {
            let planar = if saved == Method::Planar || has_terrain { Method::Planar } else { Method::Auto };
            let cells = if saved != Method::Heightfield && has_terrain { Method::Auto } else { Method::Heightfield };
            let options = [(planar, "Planar"), (cells, "Heightfield")];
            choice(ui, "method", &mut settings.method, &options, 120.0).on_hover_text(tip);
        });
    }
    let Some(heightfield) = &baked.heightfield else { return };
    let rows = [
        (
            "Cell size",
            "How much open ground the outline may give up to save a vertex. More makes fewer polygons, and never shuts a passage.",
            &mut settings.cell_size,
            heightfield.cell,
            (baked.scene.agent.height / 100.0).max(0.004)..=(baked.scene.agent.height / 2.0).max(0.008),
        ),
        (
            "Cell height",
            "How far the mesh may be above or below the ground. Less makes more detail triangles.",
            &mut settings.cell_height,
            heightfield.tolerance,
            baked.scene.agent.height / 100.0..=baked.scene.agent.height / 4.0,
        ),
    ];
    for (label, tip, setting, chosen, likely) in rows {
        let before = setting.unwrap_or(chosen);
        let (mut value, speed) = (before, likely.end() / 400.0);
        let control = Setting { label, tip, unit, likely, allowed: 1e-4..=MAX_COORDINATE, default: before };
        row(ui, label, tip, |ui| {
            control.slider(ui, &mut value, ui.available_width() - TAIL_WIDTH);
            number(ui, &mut value, control.allowed.clone(), speed, unit).on_hover_text(tip).named(label);
            *setting = if value == before { *setting } else { Some(value) };
            if reset_button(ui, setting.is_some(), "Choose it from the agent") {
                *setting = None;
            }
        });
    }
}

fn numbers(ui: &mut Ui, baked: &Baked) {
    let (mesh, counts) = (baked.mesh(), baked.counts());
    let rows = [
        ("triangles", grouped(counts.triangles)),
        ("polygons", grouped(mesh.polygon_count())),
        ("islands", grouped(mesh.island_count())),
        ("tiles", grouped(baked.tile_count())),
        ("area", length(mesh.area())),
    ];
    let times = baked.stage_times().into_iter().map(|(stage, time)| (stage, duration(time.as_secs_f64())));
    let grid = egui::Grid::new("numbers").num_columns(4).min_col_width(64.0).min_row_height(15.0).spacing([6.0, 2.0]);
    let table = grid.show(ui, |ui| {
        for (count, time) in rows.into_iter().chain(std::iter::repeat(("", String::new()))).zip(times) {
            for (name, value) in [count, time] {
                note(ui, name);
                ui.small(value);
            }
            ui.end_row();
        }
    });
    table.response.on_hover_text("Each stage's time is summed over all tiles, and so over threads.");
    if counts.repaired + counts.swept > 0 {
        let outlines = counted(counts.outlines, "outline");
        let text = format!("Of {outlines}, {} repaired and {} swept.", counts.repaired, counts.swept);
        note(ui, text).on_hover_text("Ear clipping is proved exactly. T-junctions are repaired; an outline that still fails, or is huge, is swept instead.");
    }
}
