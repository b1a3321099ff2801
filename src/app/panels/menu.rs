//! The menu bar.

use std::collections::BTreeMap;
use std::path::Path;

use egui_macroquad::egui::{self, Ui};

use super::popup::menu_button;
use super::widgets::unless;
use crate::app::document::BUILTINS;
use crate::app::model::{Command, Drawer, Model, Purpose};
use crate::app::named::Named;
use crate::app::results::Results;
use crate::app::shortcuts::{FILE_COMMANDS, REDO, UNDO};
use crate::app::theme;
use crate::app::tools::{Action, ToolKind, Tools};
use crate::formats::{Export, MeshFormat, ros_map_of};
use crate::geometry::Axes;
use crate::overlay::Shown;
use crate::words::printable;

pub fn menu(ctx: &egui::Context, model: &mut Model, results: &Results, tools: &mut Tools) {
    let bar = |ui: &mut Ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        top_menu(ui, "File", |ui| file(ui, model));
        top_menu(ui, "Edit", |ui| edit(ui, model, tools));
        top_menu(ui, "View", |ui| view(ui, model, results));
        top_menu(ui, "Scenes", |ui| scenes(ui, model));
        top_menu(ui, "Help", |ui| help(ui, model));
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
            if !model.followers.is_empty() {
                let tip = "What is written again when the level changes. The File menu stops that.";
                let names: Vec<String> = model.followers.keys().map(|path| name_of(path)).collect();
                ui.weak(format!("→ {}", names.join(", "))).on_hover_text(tip);
            }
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

fn top_menu(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let button = menu_button(ui, title, |ui| {
        ui.set_min_width(210.0);
        contents(ui);
    });
    button.named(&format!("{title} menu"));
}

/// Returns whether it was clicked. With a `why_not` it is disabled.
fn item(ui: &mut Ui, title: &str, keys: &str, why_not: Option<&str>) -> bool {
    let is_clicked =
        unless(ui, why_not, |ui| ui.add(egui::Button::new(title).shortcut_text(keys))).named(title).clicked();
    if is_clicked {
        ui.close_menu();
    }
    is_clicked
}

fn file(ui: &mut Ui, model: &mut Model) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    ui.set_min_width(260.0);
    file_commands(ui, model, 0..3);
    let why_not = model.prefs.recent.is_empty().then_some("No file has been opened yet.");
    unless(ui, why_not, |ui| ui.menu_button("Open recent", |ui| recent(ui, model)).response.named("Open recent"));
    if model.is_finished() && item(ui, "Show over its level…", "", None) {
        model.commands.push(Command::Choose(Purpose::LevelUnder));
    }
    ui.separator();
    file_commands(ui, model, 3..5);
    ui.separator();
    ui.menu_button("Export mesh", |ui| formats(ui, MeshFormat::ALL.map(Export::Mesh), model))
        .response
        .named("Export mesh");
    if ros_map_of(&model.document.scene).is_some() {
        ui.menu_button("Export mask", |ui| formats(ui, Export::MASKS, model)).response.named("Export mask");
    }
    file_commands(ui, model, 5..6);
    followers(ui, model);
    ui.separator();
    file_commands(ui, model, 6..7);
    if item(ui, "Save report…", "", model.ends.is_none().then_some("A report needs a start marker on the mesh.")) {
        model.commands.push(Command::Choose(Purpose::ExportReport));
    }
    ui.separator();
    file_commands(ui, model, 7..FILE_COMMANDS.len());
}

fn file_commands(ui: &mut Ui, model: &mut Model, rows: std::ops::Range<usize>) {
    for (title, shortcut, command) in &FILE_COMMANDS[rows] {
        let why_not = (*command == Command::ExportAgain && model.last_export.is_none())
            .then_some("Nothing has been exported yet.");
        if item(ui, title, &ui.ctx().format_shortcut(shortcut), why_not) {
            model.commands.push(command.clone());
        }
    }
}

fn name_of(path: &Path) -> String {
    printable(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// A tick for the last export, and for each that follows the level.
fn followers(ui: &mut Ui, model: &mut Model) {
    let mut exports: BTreeMap<_, _> =
        model.followers.iter().map(|(path, (format, _))| (path.clone(), *format)).collect();
    exports.extend(model.last_export.clone());
    let why_not = model.document.source.is_none().then_some("This scene has no file to follow yet. Save it first.");
    let tip = "Writes it again when you save, and when another program changes the level or an import.";
    for (path, format) in exports {
        let title = format!("Keep {} up to date", name_of(&path));
        let mut follows = model.followers.contains_key(&path);
        let tick = unless(ui, why_not, |ui| ui.checkbox(&mut follows, &title));
        if tick.on_hover_text(tip).named(&title).changed() && model.followers.remove(&path).is_none() {
            model.commands.push(Command::Follow(path, format));
        }
    }
}

fn formats(ui: &mut Ui, formats: impl IntoIterator<Item = Export>, model: &mut Model) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    ui.set_min_width(230.0);
    for format in formats {
        let is_chosen = item(ui, format.title(), &format!(".{}", format.extension()), None);
        model.commands.extend(is_chosen.then_some(Command::Choose(Purpose::Export(format))));
    }
    ui.separator();
    let why_not = model.filter.excluded.is_empty().then_some("Nothing is shut. Untick a name under Areas and links.");
    unless(ui, why_not, |ui| ui.checkbox(&mut model.exports_without_shut, "Leave out shut areas and links"))
        .on_hover_text("A mesh then lacks them, and a keep-out mask blocks them.")
        .named("Leave out shut");
}

fn recent(ui: &mut Ui, model: &mut Model) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    for path in &model.prefs.recent {
        let (name, folder) =
            (path.file_name().unwrap_or_default().to_string_lossy(), path.parent().unwrap_or(path).to_string_lossy());
        model.commands.extend(item(ui, &name, &folder, None).then(|| Command::Open(path.clone())));
    }
}

fn edit(ui: &mut Ui, model: &mut Model, tools: &mut Tools) {
    let why_not = (!model.document.can_undo()).then_some("There is nothing to undo.");
    if item(ui, "Undo", &ui.ctx().format_shortcut(&UNDO), why_not) {
        model.document.undo();
    }
    let why_not = (!model.document.can_redo()).then_some("There is nothing to redo.");
    if item(ui, "Redo", &ui.ctx().format_shortcut(&REDO), why_not) {
        model.document.redo();
    }
    ui.separator();
    let has_selection = tools.kind() == ToolKind::Edit && !tools.edit.selection.is_empty();
    for action in Action::ALL {
        let why_not = match action {
            Action::SelectAll => None,
            Action::Paste => (!tools.edit.has_clipboard()).then_some("Nothing has been copied."),
            _ => (!has_selection).then_some("Select a shape first, with the Edit tool."),
        };
        if item(ui, action.title(), &ui.ctx().format_shortcut(&action.shortcut()), why_not) {
            tools.choose(ToolKind::Edit);
            tools.edit.act(action, model);
        }
    }
    ui.separator();
    ui.checkbox(&mut model.prefs.snaps_to_grid, "Snap to the grid");
}

fn view(ui: &mut Ui, model: &mut Model, results: &Results) {
    if item(ui, "Frame the scene", "F", None) {
        model.view.frame(&model.document.scene);
    }
    let route = results.main_pane().found().map(|search| search.route.points.clone()).filter(|points| points.len() > 1);
    if item(ui, "Frame the path", "", route.is_none().then_some("There is no path.")) {
        model.view.to_frame = route;
    }
    let has_stages = !model.is_finished();
    model.view.is_3d ^= item(ui, if model.view.is_3d { "From above" } else { "In 3D" }, "T", None);
    ui.menu_button("Axes", |ui| axes(ui, model)).response.named("Axes");
    ui.separator();
    for shown in Shown::all_for(model.is_heightfield()).filter(|_| has_stages) {
        let number = (shown as usize + 4) % 8 + 1;
        if item(ui, shown.title(), &number.to_string(), None) {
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

fn scenes(ui: &mut Ui, model: &mut Model) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    ui.set_min_width(400.0);
    for (index, builtin) in BUILTINS.iter().enumerate() {
        model.commands.extend(item(ui, builtin.title, builtin.about, None).then_some(Command::Builtin(index)));
    }
}

fn help(ui: &mut Ui, model: &mut Model) {
    model.shows_help |= item(ui, "Controls", "F1", None);
    ui.separator();
    ui.weak(concat!("navscope ", env!("CARGO_PKG_VERSION")));
}
