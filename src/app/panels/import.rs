//! The controls for how an imported file is read, and for what one of its parts is to an agent.

use std::collections::BTreeMap;

use egui_macroquad::egui::{self, Ui};

use super::widgets::{choice, number, parsed_field, reset_button, row};
use crate::app::named::Named;
use crate::formats::{Markable, forget_stray_names, set_included};
use crate::scene::{FaceArea, Heightmap, Import, MAX_COORDINATE, MAX_COST, Marking, Origin, Part, UpAxis};

/// `side` is the length of the level's longer side.
pub fn options(ui: &mut Ui, import: &mut Import, side: f64) {
    let origin = import.level.origin;
    row(ui, "Scale", "The file's lengths are multiplied by this: 0.01 turns centimetres into metres.", |ui| {
        let speed = import.scale / 200.0;
        number(ui, &mut import.scale, 1e-6..=MAX_COORDINATE, speed, "×").named("Scale");
        if reset_button(ui, import.scale != 1.0, "Back to 1") {
            import.scale = 1.0;
        }
    });
    if origin == Origin::Model {
        let axes = [(UpAxis::Y, "Y is up"), (UpAxis::Z, "Z is up")];
        row(ui, "Axes", "Blender and CAD programs have Z up.", |ui| choice(ui, "up axis", &mut import.up, &axes, 88.0));
        let tip = "Another tool's navmesh is searched and checked as it is, with no bake.";
        let mut is_finished = import.is_finished();
        if ui.checkbox(&mut is_finished, "It is a finished navmesh").on_hover_text(tip).named("as mesh").changed() {
            import.as_mesh = is_finished;
            import.weld = 0.0;
        }
    }
    if import.level.finished.is_some() {
        let tip =
            "Joins faces across T-junctions, and across cracks up to this wide, as their engine does. 0 joins none.";
        row(ui, "Weld", tip, |ui| {
            number(ui, &mut import.weld, 0.0..=MAX_COORDINATE, side / 100_000.0, "").on_hover_text(tip).named("Weld")
        });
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
    let tip = "The scene names a layer, part or material that is no longer in the file, as after a renaming.";
    if import.level.has_stray_names
        && ui.button("Forget the missing names").on_hover_text(tip).named("forget names").clicked()
    {
        forget_stray_names(import);
    }
}

/// The tick that takes a part or leaves it out.
pub fn included(ui: &mut Ui, part: &Part, import: &mut Import) {
    let mut is_included = part.is_included;
    let tick = ui.add_enabled(!part.is_shut_out, egui::Checkbox::without_text(&mut is_included));
    let tick = tick.on_disabled_hover_text("A part that it is inside is left out.");
    if tick.on_hover_text("Untick to leave it out of the bake.").named(&format!("part {}", part.name)).changed() {
        set_included(import, &part.name, is_included);
    }
}

/// The tick that takes the faces of a material or leaves them out.
pub fn material_included(ui: &mut Ui, material: &Markable, import: &mut Import) {
    let mut is_included = material.marking(import) != Some(Marking::Ignored);
    let tick = ui.add(egui::Checkbox::without_text(&mut is_included));
    if tick.on_hover_text("Untick to leave its faces out of the bake.").named(&format!("material {material}")).changed()
    {
        material.set_ignored(import, !is_included);
    }
}

/// The tick that makes a flat file's layer a wall.
pub fn solid(ui: &mut Ui, part: &Part, import: &mut Import) {
    let listed = import.solid.iter().position(|name| name.to_lowercase() == part.name.to_lowercase());
    let mut is_solid = part.is_solid;
    let tick = egui::Checkbox::new(&mut is_solid, egui::RichText::new("solid").small());
    let tick = ui.add_enabled(part.is_included && (listed.is_some() || !part.is_solid), tick);
    let why_not = match part.is_included {
        true => "Its name, its group or --layer makes it solid. Untick its name to leave it out.",
        false => "It is left out.",
    };
    let tick = tick.on_hover_text("Makes every tile and shape on this layer a wall.").on_disabled_hover_text(why_not);
    if tick.named(&format!("solid {}", part.name)).clicked() {
        match listed {
            Some(position) => drop(import.solid.remove(position)),
            None => import.solid.push(part.name.to_string()),
        }
    }
}

/// An area whose name is among the scene's `costs` has its cost there.
pub fn mark(ui: &mut Ui, part: &Markable, import: &mut Import, costs: &mut BTreeMap<String, f64>) {
    let before = part.marking(import);
    let mut marking = before.clone();
    let known = before.as_ref().and_then(|it| it.area().or(it.ladder()));
    let kind = |name: &str, cost: f64| known.cloned().unwrap_or(FaceArea { name: name.into(), cost });
    let mut options = vec![
        (None, "Unmarked", "It is what the file makes it."),
        (
            Some(Marking::Area(kind(&part.to_string(), 2.0))),
            "An area",
            "Its ground has a name and a cost. The storeys above and below do not.",
        ),
        (Some(Marking::Unwalkable), "Unwalkable", "It blocks, and gives no ground."),
    ];
    if import.level.origin == Origin::Model && import.level.finished.is_none() {
        let tip = "It does not block, and the ground in or under it is an area: a door leaf, or water that is waded.";
        options.push((Some(Marking::Volume(kind(&part.to_string(), 1.0))), "A volume", tip));
        let ladder =
            before.as_ref().and_then(Marking::ladder).cloned().unwrap_or(FaceArea { name: "ladder".into(), cost: 1.0 });
        options.push((
            Some(Marking::Ladder(ladder)),
            "A ladder",
            "It links the ground at its foot to the ground at its top.",
        ));
    }
    ui.horizontal_wrapped(|ui| {
        for (option, title, tip) in options {
            ui.selectable_value(&mut marking, option, title).on_hover_text(tip).named(title);
        }
    });
    if let Some(Marking::Area(kind) | Marking::Volume(kind) | Marking::Ladder(kind)) = &mut marking {
        let FaceArea { name, cost } = kind;
        let typed = row(ui, "Name", "Areas and links of one name are one kind.", |ui| {
            parsed_field(ui, "area name", name.to_string(), 160.0, |text| (!text.is_empty()).then(|| text.into()))
        });
        typed.into_iter().for_each(|typed| *name = typed);
        row(ui, "Cost", "For each unit of length; plain ground costs 1.", |ui| {
            number(ui, costs.get_mut(&**name).unwrap_or(cost), 0.001..=MAX_COST, 0.02, "×").named("area cost")
        });
    }
    if marking != before {
        part.set(import, marking);
    }
}
