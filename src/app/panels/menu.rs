//! The menu bar.

use egui_macroquad::egui::{self, Ui};

use super::popup::menu_button;
use crate::app::document::BUILTINS;
use crate::app::model::{Command, Drawer, Model, Purpose};
use crate::app::named::Named;
use crate::app::results::Results;
use crate::app::shortcuts::{FILE_COMMANDS, REDO, UNDO};
use crate::app::theme;
use crate::formats::MeshFormat;
use crate::geometry::Axes;
use crate::overlay::Shown;

type Menu = fn(&mut Ui, &mut Model, &Results);

pub fn menu(ctx: &egui::Context, model: &mut Model, results: &Results) {
    let bar = |ui: &mut Ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        let menus: [(&str, Menu); 5] =
            [("File", file), ("Edit", edit), ("View", view), ("Scenes", scenes), ("Help", help)];
        for (title, contents) in menus {
            let button = menu_button(ui, title, |ui| {
                ui.set_min_width(210.0);
                contents(ui, model, results);
            });
            button.named(&format!("{title} menu"));
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let drawers = [
                (Drawer::Level, "Level", "The level's shapes, parts and materials (L)"),
                (Drawer::Findings, "Findings", "What is cut off, shut or broken, worst first (I)"),
            ];
            for (drawer, title, tip) in drawers {
                let fill = if model.drawer == Some(drawer) { theme::ACCENT } else { theme::RULE };
                if ui.add(egui::Button::new(title).fill(fill)).on_hover_text(tip).named(title).clicked() {
                    model.toggle_drawer(drawer);
                }
            }
            ui.add_space(12.0);
            let document = &model.document;
            let title = ui.label(format!("{}{}", document.title, if document.has_unsaved_edits() { " *" } else { "" }));
            title.on_hover_text(
                document.source.as_ref().map_or("Not saved in a file".into(), |source| source.to_string_lossy()),
            );
        });
    };
    egui::TopBottomPanel::top("menu")
        .frame(theme::bar().inner_margin(egui::Margin::symmetric(10, 3)))
        .show(ctx, |ui| egui::menu::bar(ui, bar));
}

fn item(ui: &mut Ui, title: &str, keys: &str, is_enabled: bool) -> bool {
    let is_clicked = ui.add_enabled(is_enabled, egui::Button::new(title).shortcut_text(keys)).named(title).clicked();
    if is_clicked {
        ui.close_menu();
    }
    is_clicked
}

fn file(ui: &mut Ui, model: &mut Model, _: &Results) {
    file_commands(ui, model, 0..3);
    ui.add_enabled_ui(!model.prefs.recent.is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| recent(ui, model)).response.named("Open recent")
    });
    if model.is_finished() && item(ui, "Show over its level…", "", true) {
        model.commands.push(Command::Choose(Purpose::LevelUnder));
    }
    ui.separator();
    file_commands(ui, model, 3..5);
    ui.separator();
    ui.menu_button("Export mesh", |ui| mesh_formats(ui, model)).response.named("Export mesh");
    file_commands(ui, model, 5..7);
    ui.separator();
    file_commands(ui, model, 7..FILE_COMMANDS.len());
}

fn file_commands(ui: &mut Ui, model: &mut Model, rows: std::ops::Range<usize>) {
    for (title, shortcut, command) in &FILE_COMMANDS[rows] {
        let is_enabled = *command != Command::ExportAgain || model.last_export.is_some();
        model
            .commands
            .extend(item(ui, title, &ui.ctx().format_shortcut(shortcut), is_enabled).then(|| command.clone()));
    }
}

fn mesh_formats(ui: &mut Ui, model: &mut Model) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    ui.set_min_width(230.0);
    for format in MeshFormat::ALL {
        let is_chosen = item(ui, format.title(), &format!(".{}", format.extension()), true);
        model.commands.extend(is_chosen.then_some(Command::Choose(Purpose::ExportMesh(format))));
    }
    ui.separator();
    let tick = egui::Checkbox::new(&mut model.exports_without_shut, "Leave out shut areas and links");
    let tip = "Untick an area or a link in the Areas and links section to shut it";
    ui.add_enabled(!model.filter.excluded.is_empty(), tick)
        .on_hover_text(tip)
        .on_disabled_hover_text(tip)
        .named("Leave out shut");
}

fn recent(ui: &mut Ui, model: &mut Model) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    for path in &model.prefs.recent {
        let (name, folder) =
            (path.file_name().unwrap_or_default().to_string_lossy(), path.parent().unwrap_or(path).to_string_lossy());
        model.commands.extend(item(ui, &name, &folder, true).then(|| Command::Open(path.clone())));
    }
}

fn edit(ui: &mut Ui, model: &mut Model, _: &Results) {
    if item(ui, "Undo", &ui.ctx().format_shortcut(&UNDO), model.document.can_undo()) {
        model.document.undo();
    }
    if item(ui, "Redo", &ui.ctx().format_shortcut(&REDO), model.document.can_redo()) {
        model.document.redo();
    }
    ui.separator();
    ui.checkbox(&mut model.prefs.snaps_to_grid, "Snap to the grid");
}

fn view(ui: &mut Ui, model: &mut Model, results: &Results) {
    if item(ui, "Frame the scene", "F", true) {
        model.view.frame(&model.document.scene);
    }
    let route = results.main_pane().found().map(|search| search.route.points.clone()).filter(|points| points.len() > 1);
    if item(ui, "Frame the path", "", route.is_some()) {
        model.view.to_frame = route;
    }
    let has_stages = !model.is_finished();
    model.view.is_3d ^= item(ui, if model.view.is_3d { "From above" } else { "In 3D" }, "T", true);
    ui.menu_button("Axes", |ui| axes(ui, model)).response.named("Axes");
    ui.separator();
    for shown in Shown::all_for(model.is_heightfield()).filter(|_| has_stages) {
        let number = (shown as usize + 4) % 8 + 1;
        if item(ui, shown.title(), &number.to_string(), true) {
            model.show_stage(shown);
        }
    }
}

fn axes(ui: &mut Ui, model: &mut Model) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    for axes in Axes::ALL {
        if ui.radio_value(&mut model.axes, axes, axes.title()).named(axes.key()).clicked() {
            ui.close_menu();
        }
    }
    ui.separator();
    ui.weak(
        "For the start, the goal, the pointer and explanations.\nFor Unity, Detour and JSON exports are mirrored too.",
    );
}

fn scenes(ui: &mut Ui, model: &mut Model, _: &Results) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    ui.set_min_width(400.0);
    for (index, builtin) in BUILTINS.iter().enumerate() {
        model.commands.extend(item(ui, builtin.title, builtin.about, true).then_some(Command::Builtin(index)));
    }
}

fn help(ui: &mut Ui, model: &mut Model, _: &Results) {
    model.shows_help |= item(ui, "Controls", "F1", true);
    ui.separator();
    ui.weak(concat!("navscope ", env!("CARGO_PKG_VERSION")));
}
