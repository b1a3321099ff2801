//! The bars, the side panel, the drawer and the cards. Each is a function of the model and the results.

mod agent;
mod audit;
mod bake;
mod cards;
mod comparison;
mod crowd;
mod explore;
mod findings;
mod fixes;
mod help;
mod import;
mod inspector;
mod kinds;
mod level;
mod menu;
mod popup;
mod probes;
mod replay;
mod route;
mod scale;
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
pub use scale::scale_control;
pub use show::swatch;
pub use status::{coordinates, status};
pub use toolbar::toolbar;
pub use view::view_controls;

use super::model::{Drawer, Model};
use super::results::Results;
use super::theme;
use super::tools::{ToolKind, Tools};
use widgets::{fixed_panel, section};

const SIDE_WIDTH: f32 = 312.0;
const DRAWER_WIDTH: f32 = 280.0;

pub fn side(ctx: &egui::Context, model: &mut Model, results: &Results, tools: &mut Tools) {
    fixed_panel(ctx, egui::SidePanel::left("side"), SIDE_WIDTH, |ui| {
        egui::ScrollArea::vertical().auto_shrink(false).drag_to_scroll(false).show(ui, |ui| {
            ui.set_width(SIDE_WIDTH - 26.0);
            ui.spacing_mut().item_spacing.y = 3.0;
            sections(ui, model, results, tools);
        });
    });
}

fn sections(ui: &mut egui::Ui, model: &mut Model, results: &Results, tools: &mut Tools) {
    if tools.kind() == ToolKind::Edit {
        let selected = tools.edit.selection.last().copied();
        let last = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(ui.id()), selected));
        if selected.is_some() && selected != last || tools.edit.wants_name {
            ui.scroll_to_cursor(Some(egui::Align::TOP));
        }
        ui.label(theme::strong("Selection"));
        inspector::show(ui, model, &mut tools.edit, results.baker.baked().map(|baked| baked.mesh()));
        ui.separator();
    }
    if tools.kind() == ToolKind::Crowd {
        section(ui, "Crowd", true, |ui| crowd::show(ui, model, results));
    }
    section(ui, "Agent", true, |ui| agent::show(ui, model, results));
    if tools.kind() == ToolKind::Crowd && !model.is_finished() {
        section(ui, "Exploring", true, |ui| explore::exploring(ui, model, results));
    } else if tools.kind() != ToolKind::Crowd {
        section(ui, "Path", true, |ui| route::show(ui, model, results));
    }
    if model.document.scene.terrain.is_some() {
        section(ui, "Terrain", true, |ui| explore::terrain(ui, model));
    }
    section(ui, "Show", true, |ui| show::show(ui, model, results));
    if !model.is_finished() {
        section(ui, "Bake", true, |ui| bake::show(ui, model, results, tools));
    }
    if let Some(baked) = results.baker.baked().filter(|baked| baked.mesh().kinds.iter().any(|kind| kind.name.is_some()))
    {
        section(ui, "Areas and links", true, |ui| kinds::show(ui, model, baked.mesh()));
    }
    // Probes and the audit need the whole mesh.
    if !model.document.scene.is_on_demand() {
        section(ui, "Probes", true, |ui| probes::show(ui, model, results));
        section(ui, "Audit", false, |ui| audit::show(ui, model, results));
    }
}

pub fn drawer(ctx: &egui::Context, model: &mut Model, results: &Results, tools: &mut Tools) {
    let Some(drawer) = model.drawer else { return };
    fixed_panel(ctx, egui::SidePanel::right("drawer"), DRAWER_WIDTH, |ui| {
        ui.set_width(DRAWER_WIDTH - 22.0);
        ui.add_space(4.0);
        match drawer {
            Drawer::Findings => findings::show(ui, model, results),
            Drawer::Level => level::show(ui, model, results, tools),
        }
    });
}
