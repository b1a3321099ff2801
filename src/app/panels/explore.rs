//! The Exploring and Terrain sections: how agents bake on demand, and the settings of generated terrain.

use egui_macroquad::egui::Ui;

use super::widgets::{Setting, choice, number, row};
use crate::app::model::{CrowdAction, CrowdChoice, Model};
use crate::app::named::Named;
use crate::app::results::Results;
use crate::geometry::Point;
use crate::scene::{MAX_COORDINATE, Method, Strategy, TerrainKind};

pub fn exploring(ui: &mut Ui, model: &mut Model, results: &Results) {
    let (saved, unit, is_endless) =
        (model.document.saved().explore, model.document.unit(), model.document.scene.is_endless());
    let settings = &mut model.document.scene.explore;
    if !is_endless {
        ui.checkbox(&mut settings.on_demand, "Bake on demand")
            .on_hover_text("Starts with nothing baked. Agents bake round themselves as they go.")
            .named("on demand");
    }
    let Some(side) = results.baker.baked().filter(|baked| baked.is_partial).map(|baked| baked.grid.side()) else {
        return;
    };
    let tip = "Drops every tile. Agents that have an order bake again.";
    if ui.button("Forget everything").on_hover_text(tip).named("forget").clicked() {
        model.crowd.actions.push(CrowdAction::Erase(Point::plan(0.0, 0.0), f64::INFINITY));
    }
    let tip =
        "The best frontier always finds a way if there is one. The nearest known point is trapped by a deep dead end.";
    row(ui, "Head for", tip, |ui| {
        let options = [(Strategy::Frontier, "The best frontier"), (Strategy::Nearest, "The nearest known point")];
        choice(ui, "strategy", &mut settings.strategy, &options, 190.0).on_hover_text(tip);
    });

    // A radius that is at its default stays unset, so that it follows the tiles.
    let mut show =
        |label: &str, tip: &str, unit: &str, [least, most, allowed]: [f64; 3], (mut value, default): (f64, f64)| {
            Setting { label, tip, unit, likely: least..=most, allowed: least.min(1.0)..=allowed, default }
                .show(ui, &mut value);
            value
        };
    let ([first, greatest], [usual_first, _]) = (settings.radii(side), saved.radii(side));
    let tip =
        "How far round itself an agent bakes. More gives better paths, and bakes more ground that nobody walks on.";
    let chosen = show("Reach", tip, unit, [side / 8.0, 4.0 * side, MAX_COORDINATE], (first, usual_first));
    settings.bake_radius = if chosen == usual_first { saved.bake_radius } else { Some(chosen) };
    let tip = "The factor on the reach after each attempt that brings an agent no nearer.";
    settings.growth = show("Growth", tip, "×", [1.0, 3.0, 100.0], (settings.growth, saved.growth));
    let usual = crate::ExploreSettings { max_bake_radius: saved.max_bake_radius, ..*settings }.radii(side)[1];
    let tip = "The reach grows no further than this.";
    let chosen = show("Max reach", tip, unit, [side / 8.0, 8.0 * side, MAX_COORDINATE], (greatest, usual));
    if chosen != greatest {
        settings.max_bake_radius = if chosen == usual { saved.max_bake_radius } else { Some(chosen) };
    }
    let tip = "An agent gives up after this many attempts in a row that bring it no nearer.";
    settings.max_attempts =
        show("Attempts", tip, "", [0.0, 500.0, 1e9], (settings.max_attempts.into(), saved.max_attempts.into())).round()
            as u32;
    let tip = "An agent gives up once it has walked this far for one order with no complete path.";
    settings.max_distance =
        show("Distance", tip, unit, [0.0, 20_000.0, 1e15], (settings.max_distance, saved.max_distance));
    let tip = "Past this, the tiles that no agent has needed for longest are dropped.";
    settings.memory = show("Memory", tip, "MB", [0.0, 128.0, 1e6], (settings.memory, saved.memory));
    let tip = "Hold Ctrl and move the pointer to bake, or Ctrl and Shift to erase.";
    let brush = (model.crowd.brush_radius, CrowdChoice::usual_brush(model.document.side));
    model.crowd.brush_radius = show("Brush", tip, unit, [side / 8.0, 4.0 * side, 16.0 * side], brush);
}

pub fn terrain(ui: &mut Ui, model: &mut Model) {
    let saved = model.document.saved().terrain.as_ref().and_then(|terrain| terrain.recipe).unwrap_or_default();
    let scene = &mut model.document.scene;
    let Some(before) = scene.terrain.as_ref().and_then(|terrain| terrain.recipe) else { return };
    let (mut recipe, mut seed) = (before, before.seed as f64);
    row(ui, "Kind", "Which generator makes the ground.", |ui| {
        let kinds = [(TerrainKind::Hills, "Hills"), (TerrainKind::Dungeon, "Dungeon")];
        choice(ui, "terrain", &mut recipe.kind, &kinds, 90.0);
    });
    row(ui, "Seed", "The same seed gives the same world.", |ui| {
        if number(ui, &mut seed, -1e15..=1e15, 0.1, "").named("seed").changed() {
            recipe.seed = seed.round() as i64;
        }
    });
    let amounts = [
        ("Relief", "How high the hills and cliffs are.", &mut recipe.relief, saved.relief),
        ("Water", "How high the lakes stand.", &mut recipe.water, saved.water),
        ("Trees", "How dense the woods are.", &mut recipe.trees, saved.trees),
        ("Rocks", "How many rocks there are.", &mut recipe.rocks, saved.rocks),
    ];
    for (label, tip, value, default) in amounts.into_iter().filter(|_| before.kind == TerrainKind::Hills) {
        Setting { label, tip, unit: "×", likely: 0.0..=2.0, allowed: 0.0..=10.0, default }.show(ui, value);
    }
    if recipe != before {
        scene.terrain = Some(recipe.into());
        if recipe.kind == TerrainKind::Hills && scene.settings.method == Method::Planar {
            scene.settings.method = Method::Auto;
        }
    }
}
