//! The Selection section: the fields of the selected piece, hole or link.

use std::ops::RangeInclusive;

use egui_macroquad::egui::Ui;
use glam::DVec2;

use super::widgets::{brief, name_field, note, number, optional_number, row, select_all};
use crate::app::model::{Drawer, Model};
use crate::app::named::Named;
use crate::app::tools::{Action, EditTool, Selection};
use crate::mesh::NavMesh;
use crate::scene::{Form, Link, MAX_COORDINATE, MAX_COST, Piece, Role, Shape};
use crate::words::counted;

const ANYWHERE: RangeInclusive<f64> = -MAX_COORDINATE..=MAX_COORDINATE;
const ANY_LENGTH: RangeInclusive<f64> = 0.0..=MAX_COORDINATE;

/// How a length is shown and dragged.
#[derive(Clone, Copy)]
struct Lengths {
    unit: &'static str,
    speed: f64,
    has_storeys: bool,
    second_axis: &'static str,
}

pub fn show(ui: &mut Ui, model: &mut Model, tool: &mut EditTool, mesh: Option<&NavMesh>) {
    let lengths = Lengths {
        unit: model.document.unit(),
        speed: model.document.widest_radius / 100.0,
        has_storeys: model.has_heights(),
        second_axis: model.document.second_axis(),
    };
    let wants_name = std::mem::take(&mut tool.wants_name);
    let scene = &mut model.document.scene;
    match tool.selection[..] {
        [Selection::Piece(id)] if let Some(before) = scene.piece(id).cloned() => {
            let mut piece = before.clone();
            name_row(ui, &mut piece.name, wants_name);
            let shared_cost = piece.name.as_ref().and_then(|name| scene.cost_of(name)).unwrap_or(1.0);
            let cost_of_its_name = piece.name.as_ref().and_then(|name| scene.costs.get_mut(name));
            piece_rows(ui, &mut piece, cost_of_its_name, shared_cost, lengths);
            if piece.role == Role::Floor && (piece.erases || scene.has_imported_obstacles()) {
                let tip =
                    "Clears the imported file's walls and specks from under this floor. That file is not changed.";
                ui.checkbox(&mut piece.erases, "Erases imported obstacles").on_hover_text(tip).named("erases");
            }
            if piece != before {
                scene.replace(id, piece);
            }
        }
        [hole @ Selection::Hole(id, _)] if let Some((before, piece)) = hole.shape(scene).zip(scene.piece(id)) => {
            ui.label(format!("A hole in {}", scene.title_of(piece)));
            let mut shape = before.clone();
            shape_rows(ui, &mut shape, lengths);
            if shape != before {
                hole.reshape(shape, scene);
            }
        }
        [Selection::Link(id)] if let Some(before) = scene.links.get(id) => {
            let mut link = before.clone();
            name_row(ui, &mut link.name, wants_name);
            let hop = mesh.and_then(|mesh| mesh.links.hops.iter().find(|hop| hop.id == Some(id)));
            let ends = hop.map_or([link.from, link.to].map(|end| end.xyz().into()), |hop| {
                [hop.from, hop.to].map(|end| end.position())
            });
            let factor = link.name.as_ref().and_then(|name| scene.costs.get(name)).copied().unwrap_or(1.0);
            link_rows(ui, &mut link, ends[0].distance(ends[1]), factor, lengths);
            if link != *before {
                scene.links.replace(id, link);
            }
        }
        [_, _, ..] => _ = ui.label(format!("{} selected. Drag one to move them all.", tool.selection.len())),
        _ => {
            let part = model.selected_part.as_ref().map(|(_, part)| format!("{part}, of an imported file."));
            ui.horizontal(|ui| {
                if part.is_some() && model.drawer != Some(Drawer::Level) && ui.button("Mark…").named("Mark").clicked()
                {
                    model.drawer = Some(Drawer::Level);
                }
                brief(ui, part.unwrap_or_else(|| "Click a shape, or choose one above and draw it.".to_owned()));
            });
            return;
        }
    }
    ui.horizontal(|ui| {
        for action in [Action::Duplicate, Action::Delete] {
            let keys = ui.ctx().format_shortcut(&action.shortcut());
            if ui.button(action.title()).on_hover_text(keys).clicked() {
                tool.act(action, model);
            }
        }
    });
}

fn name_row(ui: &mut Ui, name: &mut Option<String>, takes_keyboard: bool) {
    let tip = "Explanations use it. Areas and links of one name share a cost, and are shut together.";
    let field = row(ui, "Name", tip, |ui| name_field(ui, name, "no name (F2 types one)", 200.0));
    if takes_keyboard {
        select_all(&field);
    }
}

fn piece_rows(ui: &mut Ui, piece: &mut Piece, cost_of_its_name: Option<&mut f64>, shared_cost: f64, lengths: Lengths) {
    let Lengths { unit, speed, has_storeys, .. } = lengths;
    row(ui, "Role", "What it does to the ground under it.", |ui| {
        for role in Role::ALL {
            if ui.selectable_value(&mut piece.role, role, role.key()).changed() {
                piece.cost = (role == Role::Area).then_some(2.0);
                piece.erases &= role == Role::Floor;
                if role == Role::Floor {
                    (piece.height, piece.elevation) = (None, 0.0);
                }
            }
        }
    });
    shape_rows(ui, &mut piece.shape, lengths);
    if piece.role == Role::Area {
        let tip =
            "For each unit of length; plain ground costs 1. It can share the cost of the other areas of its name.";
        row(ui, "Cost", tip, |ui| match cost_of_its_name {
            Some(cost) => _ = number(ui, cost, 0.001..=MAX_COST, 0.02, "×"),
            None => optional_number(ui, &mut piece.cost, "shared", shared_cost, 0.001..=MAX_COST, "×"),
        });
    }
    if piece.role == Role::Obstacle || piece.role == Role::Area && has_storeys {
        let tip = "An agent walks over an obstacle whose top is no higher than its climb.";
        row(ui, "Height", tip, |ui| optional_number(ui, &mut piece.height, "no top", 1.0, ANY_LENGTH, unit));
        let tip =
            "Of its underside. An agent passes under an obstacle that hangs at least as high as the agent is tall.";
        row(ui, "Elevation", tip, |ui| number(ui, &mut piece.elevation, ANYWHERE, speed, unit));
    }
}

fn shape_rows(ui: &mut Ui, shape: &mut Shape, lengths: Lengths) {
    let Lengths { unit, speed, .. } = lengths;
    match &mut shape.0 {
        Form::Box { center, size, angle } => {
            pair(ui, "Centre", center, ANYWHERE, lengths);
            pair(ui, "Size", size, ANY_LENGTH, lengths);
            row(ui, "Angle", &format!("Turns +x toward +{}.", lengths.second_axis), |ui| {
                number(ui, angle, -360.0..=360.0, 0.5, "°")
            });
        }
        Form::Circle { center, radius } => {
            pair(ui, "Centre", center, ANYWHERE, lengths);
            row(ui, "Radius", "Of the circle.", |ui| number(ui, radius, ANY_LENGTH, speed, unit));
        }
        Form::Wall { thickness, .. } => {
            _ = row(ui, "Thickness", "From face to face.", |ui| number(ui, thickness, ANY_LENGTH, speed, unit))
        }
        Form::Polygon { outline, .. } => {
            note(ui, format!("{}. Drag a side's dot to add one.", counted(outline.len(), "corner")));
        }
        Form::Region { .. } => {}
    }
}

/// `length` is between the places where its ends lie on the mesh, and `factor` that on all links of its name.
fn link_rows(ui: &mut Ui, link: &mut Link, length: f64, factor: f64, lengths: Lengths) {
    pair(ui, "From", &mut link.from.plan, ANYWHERE, lengths);
    pair(ui, "To", &mut link.to.plan, ANYWHERE, lengths);
    if lengths.has_storeys {
        for (label, end) in [("From y", &mut link.from), ("To y", &mut link.to)] {
            row(ui, label, "The height of that end.", |ui| {
                optional_number(ui, &mut end.height, "lowest floor", 0.0, ANYWHERE, lengths.unit)
            });
        }
    }
    let paid = link.cost.map(|cost| cost * factor);
    let mut shown = paid;
    row(ui, "Cost", "What a path pays for taking it once.", |ui| {
        let by_length = (length * factor * 100.0).round() / 100.0;
        optional_number(ui, &mut shown, "its length", by_length, 0.0..=MAX_COST, "")
    });
    if shown != paid {
        link.cost = shown.map(|cost| (cost / factor).min(MAX_COST));
    }
    ui.checkbox(&mut link.two_way, "Goes both ways");
}

fn pair(ui: &mut Ui, label: &str, value: &mut DVec2, allowed: RangeInclusive<f64>, lengths: Lengths) {
    row(ui, label, &format!("Along x, then along {}.", lengths.second_axis), |ui| {
        (0..2).for_each(|axis| _ = number(ui, &mut value[axis], allowed.clone(), lengths.speed, lengths.unit))
    });
}
