//! The Import section: how each imported file is read.

use std::sync::Arc;

use egui_macroquad::egui::{self, Ui};

use super::widgets::{choice, note, number, reset_button, row};
use crate::app::model::Model;
use crate::app::named::Named;
use crate::formats::{forget_stray_names, set_included};
use crate::scene::{Heightmap, Import, MAX_COORDINATE, Origin, Part, UpAxis};
use crate::words::{counted, printable};

const ROW_HEIGHT: f32 = 18.0;
const MOST_ROWS_IN_SIGHT: f32 = 8.5;

pub fn show(ui: &mut Ui, model: &mut Model) {
    let imports = &model.document.scene.imports;
    let id = ui.id().with("import shown");
    let mut index = ui.data(|data| data.get_temp::<usize>(id)).filter(|&index| index < imports.len()).unwrap_or(0);
    if imports.len() > 1 {
        let names: Vec<(usize, String)> = imports.iter().map(|import| printable(&import.path)).enumerate().collect();
        row(ui, "File", "The import whose options are shown.", |ui| choice(ui, "import", &mut index, &names, 200.0));
        ui.data_mut(|data| data.insert_temp(id, index));
    }
    let before = model.changed_imports.get(&index).unwrap_or(&imports[index]);
    let mut import = before.clone();
    options(ui, &mut import, model.document.side);
    let tip = "The scene names a layer or part that is no longer in the file, as after a renaming.";
    if import.level.has_stray_names
        && ui.button("Forget the missing names").on_hover_text(tip).named("forget names").clicked()
    {
        forget_stray_names(&mut import);
    }
    parts(ui, &mut import);
    if import != *before {
        model.changed_imports.insert(index, import);
    }
}

fn options(ui: &mut Ui, import: &mut Import, side: f64) {
    let origin = import.level.origin;
    row(ui, "Scale", "The file's lengths are multiplied by this: 0.01 turns centimetres into metres.", |ui| {
        let speed = import.scale / 200.0;
        number(ui, &mut import.scale, 1e-6..=MAX_COORDINATE, speed, "×").named("Scale");
        if reset_button(ui, import.scale != 1.0, "Back to 1") {
            import.scale = 1.0;
        }
        if origin == Origin::Model {
            let axes = [(UpAxis::Y, "Y is up"), (UpAxis::Z, "Z is up")];
            choice(ui, "up axis", &mut import.up, &axes, 76.0).on_hover_text("Blender and CAD programs have Z up.");
        }
    });
    if origin == Origin::Model {
        let tip = "Another tool's navmesh is searched and checked as it is, with no bake.";
        ui.checkbox(&mut import.as_mesh, "It is a finished navmesh").on_hover_text(tip).named("as mesh");
    }
    if matches!(origin, Origin::Mask | Origin::Ros | Origin::Grid) && import.heightmap.is_none() {
        let tip = "Turns pixel stairs into slopes, for far fewer polygons. It gives up at most this much free ground, and never opens what is blocked.";
        row(ui, "Simplify", tip, |ui| {
            number(ui, &mut import.simplify, 0.0..=1_000.0, 0.02, "px").on_hover_text(tip).named("Simplify")
        });
    }
    if matches!(origin, Origin::Mask | Origin::Heightmap) {
        ui.horizontal(|ui| {
            let mut is_landscape = import.heightmap.is_some();
            let tip = "Takes each pixel for a height, with white this high.";
            if ui.checkbox(&mut is_landscape, "It is a landscape").on_hover_text(tip).named("landscape").changed() {
                let height = (side / import.scale / 10.0).ceil();
                (import.heightmap, import.simplify) = (is_landscape.then_some(Heightmap { height, size: None }), 0.0);
            }
            if let Some(Heightmap { height, .. }) = &mut import.heightmap {
                number(ui, height, 0.0..=MAX_COORDINATE, side / 1000.0, "high").named("landscape height");
            }
        });
    }
}

fn parts(ui: &mut Ui, import: &mut Import) {
    let level = Arc::clone(&import.level);
    if level.parts.is_empty() {
        return;
    }
    let is_flat = matches!(level.origin, Origin::Tiled | Origin::Svg);
    let count = counted(level.parts.len(), if is_flat { "layer" } else { "part" });
    note(ui, if is_flat { format!("{count}. Everything on a solid one is a wall.") } else { count });
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        (ui.spacing_mut().interact_size.y, ui.spacing_mut().button_padding.y) = (ROW_HEIGHT, 0.0);
        let area = egui::ScrollArea::vertical().id_salt("parts").auto_shrink([false, true]);
        let height = MOST_ROWS_IN_SIGHT * (ROW_HEIGHT + 1.0);
        area.max_height(height).min_scrolled_height(height).show_rows(ui, ROW_HEIGHT, level.parts.len(), |ui, rows| {
            level.parts[rows].iter().for_each(|part| _ = ui.horizontal(|ui| part_row(ui, part, import, is_flat)));
        });
    });
}

fn part_row(ui: &mut Ui, part: &Part, import: &mut Import, is_flat: bool) {
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        ui.add_space(10.0);
        if is_flat {
            let listed = import.solid.iter().position(|name| name.to_lowercase() == part.name.to_lowercase());
            let mut is_solid = part.is_solid;
            let tick = egui::Checkbox::new(&mut is_solid, egui::RichText::new("solid").small());
            let tick = ui.add_enabled(part.is_included && (listed.is_some() || !part.is_solid), tick);
            let why_not = if part.is_included {
                "Its name, its group or --layer makes it solid. Untick its name to leave it out."
            } else {
                "It is left out."
            };
            let tick =
                tick.on_hover_text("Makes every tile and shape on this layer a wall.").on_disabled_hover_text(why_not);
            if tick.named(&format!("solid {}", part.name)).clicked() {
                match listed {
                    Some(position) => drop(import.solid.remove(position)),
                    None => import.solid.push(part.name.to_string()),
                }
            }
        }
        ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.add_space(10.0 * part.depth.min(8) as f32);
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            let mut is_included = part.is_included;
            let tick = ui.add_enabled(!part.is_shut_out, egui::Checkbox::new(&mut is_included, printable(&part.name)));
            if tick.on_hover_text("Untick to leave it out of the bake.").named(&format!("part {}", part.name)).changed()
            {
                set_included(import, &part.name, is_included);
            }
        });
    });
}
