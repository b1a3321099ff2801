//! The bars, the side panel and the cards. Each is a function of the model and the results.

mod agent;
mod audit;
mod bake;
mod cards;
mod crowd;
mod defects;
mod explore;
mod help;
mod import;
mod inspector;
mod kinds;
mod menu;
mod pinned;
mod popup;
mod probes;
mod replay;
mod route;
mod show;
mod status;
mod toolbar;
mod view;
mod widgets;

use egui_macroquad::egui;

pub use cards::cards;
pub use help::help;
pub use menu::menu;
pub use popup::take_is_menu_open;
pub use replay::replay;
pub use show::swatch;
pub use status::status;
pub use toolbar::toolbar;
pub use view::view_controls;

use super::model::Model;
use super::results::Results;
use super::theme;
use super::tools::{ToolKind, Tools};
use widgets::section;

const SIDE_WIDTH: f32 = 312.0;

pub fn side(ctx: &egui::Context, model: &mut Model, results: &Results, tools: &mut Tools) {
    let frame =
        egui::Frame::new().fill(theme::PANEL).inner_margin(egui::Margin { left: 12, right: 2, top: 4, bottom: 0 });
    egui::SidePanel::left("side").exact_width(SIDE_WIDTH).resizable(false).frame(frame).show(ctx, |ui| {
        egui::ScrollArea::vertical().auto_shrink(false).drag_to_scroll(false).show(ui, |ui| {
            ui.set_width(SIDE_WIDTH - 26.0);
            if tools.kind() == ToolKind::Edit {
                section(ui, "Selection", true, |ui| inspector::show(ui, model, &mut tools.edit));
            }
            if tools.kind() == ToolKind::Crowd {
                section(ui, "Crowd", true, |ui| crowd::show(ui, model, results));
                if !model.is_finished() {
                    section(ui, "Exploring", true, |ui| explore::exploring(ui, model, results));
                }
            }
            if model.document.scene.terrain.is_some() {
                section(ui, "Terrain", true, |ui| explore::terrain(ui, model));
            }
            if let Some(baked) = results.baker.baked().filter(|baked| baked.kind.is_finished()) {
                section(ui, "Finished mesh", true, |ui| defects::show(ui, model, baked));
            }
            section(ui, "Agent", true, |ui| agent::show(ui, model, results));
            if tools.kind() != ToolKind::Crowd {
                section(ui, "Path", true, |ui| route::show(ui, model, results));
            }
            if let Some(first) = model.document.scene.imports.first() {
                let is_built_in = first.level.carried.is_some();
                section(ui, if is_built_in { "Level file" } else { "Import" }, !is_built_in, |ui| {
                    import::show(ui, model)
                });
            }
            if model.pinned.is_some() {
                section(ui, "Since the pin", true, |ui| pinned::show(ui, model, results));
            }
            section(ui, "Show", true, |ui| show::show(ui, model));
            if !model.is_finished() {
                section(ui, "Bake", true, |ui| bake::show(ui, model, results, tools));
            }
            if let Some(baked) =
                results.baker.baked().filter(|baked| baked.mesh().kinds.iter().any(|kind| kind.name.is_some()))
            {
                section(ui, "Areas and links", true, |ui| kinds::show(ui, model, baked.mesh()));
            }
            // Probes and the audit need the whole mesh.
            if !model.document.scene.is_on_demand() {
                section(ui, "Probes", true, |ui| probes::show(ui, model, results));
                section(ui, "Audit", true, |ui| audit::show(ui, model, results));
            }
        });
    });
}
