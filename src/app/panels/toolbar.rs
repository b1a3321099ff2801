//! The bar over the canvas: tools, stages, comparisons, and the options of whichever is in use.

use egui_macroquad::egui::{self, Ui};

use super::comparison;
use super::popup::menu_button;
use super::widgets::{note, number, tab};
use crate::app::model::{Before, Model};
use crate::app::named::Named;
use crate::app::results::Results;
use crate::app::theme;
use crate::app::tools::{EditTool, Pen, ToolKind, Tools};
use crate::overlay::Shown;
use crate::scene::{MAX_RADIUS, Role};
use crate::words::length;

pub fn toolbar(
    ctx: &egui::Context,
    model: &mut Model,
    results: &Results,
    tools: &mut Tools,
    view_center: impl FnOnce() -> crate::Point,
) {
    egui::TopBottomPanel::top("toolbar").frame(theme::bar()).show(ctx, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (kind, title, tip) in [
                (ToolKind::Path, "Path", "Click a start and a goal (P)"),
                (ToolKind::Edit, "Edit", "Draw and reshape the level (E)"),
                (ToolKind::Crowd, "Crowd", "Walk many agents, and let them bake as they go (M)"),
            ] {
                if tab(ui, tools.kind() == kind, title, tip).named(&format!("{title} tool")).clicked() {
                    tools.choose(kind);
                }
            }
            if !model.is_finished() {
                stages(ui, model);
            }
            gap(ui, "");
            comparison::button(ui, model, results);
            if tab(ui, model.replay.is_some(), "Replay", "Step through the algorithms (R, over a tile)").clicked()
                && model.replay.take().is_none()
            {
                model.start_replay(view_center());
            }
        });
        if tools.kind() == ToolKind::Edit {
            ui.horizontal_wrapped(|ui| pens(ui, &mut tools.edit, model));
        }
        if model.comparing().is_some() {
            ui.horizontal_wrapped(|ui| comparison::bar(ui, model, results));
        }
    });
}

fn stages(ui: &mut Ui, model: &mut Model) {
    gap(ui, "");
    let tips = [
        "What slope, headroom, walls and closed solids remove (5)",
        "Where narrow gaps and grooves are walked over (6)",
        "The ground, split so that no part lies over itself (7)",
        "What the radius takes from walls and ledges (8)",
        "The walkable outline (1)",
        "Triangles as ear clipping left them (2)",
        "Triangles after Delaunay flips (3)",
        "Convex polygons after Hertel-Mehlhorn (4)",
    ];
    let stage = |ui: &mut Ui, shown: Shown, model: &mut Model| {
        let is_shown = !matches!(model.before(), Some(Before::Stage(_))) && model.shown() == shown;
        if tab(ui, is_shown, shown.title(), tips[shown as usize]).clicked() {
            model.show_stage(shown);
            ui.close_menu();
        }
    };
    let [first, later @ ..] = Shown::POLYGON_STAGES;
    if model.is_heightfield() {
        let title = if later.contains(&model.shown()) { "Earlier stages" } else { model.shown().title() };
        let earlier =
            |ui: &mut Ui| Shown::GROUND_STAGES.into_iter().chain([first]).for_each(|shown| stage(ui, shown, model));
        menu_button(ui, format!("{title} ⏷"), earlier).named("Earlier stages");
    } else {
        stage(ui, first, model);
    }
    later.into_iter().for_each(|shown| stage(ui, shown, model));
}

fn gap(ui: &mut Ui, caption: &str) {
    ui.add_space(14.0);
    if !caption.is_empty() {
        note(ui, caption);
        ui.add_space(4.0);
    }
}

fn pens(ui: &mut Ui, tool: &mut EditTool, model: &mut Model) {
    ui.spacing_mut().item_spacing.x = 2.0;
    let takes_shapes = !model.is_finished();
    for pen in Pen::ALL.into_iter().filter(|pen| takes_shapes || matches!(pen, Pen::Select | Pen::Link)) {
        if tab(ui, tool.pen == pen, pen.title(), pen.hint()).clicked() {
            tool.choose_pen(pen);
        }
    }
    if !takes_shapes {
        return gap(ui, "A finished mesh takes links, but no shapes.");
    }
    match tool.pen {
        Pen::Door => door_width(ui, tool, model),
        Pen::Link => {}
        _ => roles(ui, tool),
    }
    gap(ui, "");
    let tip = "The grid follows the zoom, and a map's own tiles (G)";
    ui.checkbox(&mut model.prefs.snaps_to_grid, "Snap to the grid").on_hover_text(tip);
}

fn door_width(ui: &mut Ui, tool: &mut EditTool, model: &Model) {
    gap(ui, "Width");
    let mut width = tool.door_width(model);
    let tip = format!("Of the next door. This agent needs more than {}.", length(2.0 * model.document.agent().radius));
    let field = number(ui, &mut width, 0.01..=MAX_RADIUS, model.document.widest_radius / 100.0, model.document.unit());
    if field.on_hover_text(tip).named("door width").changed() {
        tool.chosen_door_width = Some(width);
    }
}

fn roles(ui: &mut Ui, tool: &mut EditTool) {
    gap(ui, "Draws");
    let roles = [
        (Some(Role::Obstacle), "Obstacle", "Blocks the way"),
        (Some(Role::Floor), "Floor", "Adds walkable ground, and erases a flat import's walls and specks"),
        (Some(Role::Area), "Area", "Gives ground a name and a cost"),
        (None, "Hole", "Cuts through the floor, obstacle or area that it is drawn on"),
    ];
    for (role, title, tip) in roles {
        if tab(ui, tool.role == role, title, tip).clicked() {
            tool.role = role;
            if tool.pen == Pen::Select {
                tool.choose_pen(Pen::Box);
            }
        }
    }
}
