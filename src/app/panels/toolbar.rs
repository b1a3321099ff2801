//! The bar over the canvas: tools, stages, comparisons, and the options of whichever is in use.

use egui_macroquad::egui::{self, Ui};

use super::agent::profile_options;
use super::widgets::{choice, note};
use crate::app::model::{Comparison, Model, Paths, Side, Source};
use crate::app::named::Named;
use crate::app::results::Results;
use crate::app::theme;
use crate::app::tools::{EditTool, Pen, ToolKind, Tools};
use crate::overlay::Shown;
use crate::scene::Role;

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
            if model.is_heightfield() {
                ui.end_row();
                note(ui, "Compare");
                ui.add_space(4.0);
            } else {
                gap(ui, "Compare");
            }
            presets(ui, model);
            gap(ui, "");
            if tab(ui, model.replay.is_some(), "Replay", "Step through the algorithms (R, over a tile)").clicked()
                && model.replay.take().is_none()
            {
                model.start_replay(view_center());
            }
            if tab(ui, model.pinned.is_some(), "Pin", "Keep this bake, to see what your next changes do to it")
                .clicked()
            {
                match model.pinned {
                    Some(_) => model.unpin(),
                    None => model.pinned = results.baker.baked().cloned(),
                }
            }
        });
        if tools.kind() == ToolKind::Edit {
            ui.horizontal_wrapped(|ui| pens(ui, &mut tools.edit, model));
        }
        if model.replay.is_none() && model.comparison.is_some() {
            ui.horizontal_wrapped(|ui| sides(ui, model));
        }
    });
}

fn stages(ui: &mut Ui, model: &mut Model) {
    gap(ui, "Stage");
    let tips = [
        "Every upward surface, cell by cell (5)",
        "What slope, headroom, walls and closed solids remove (6)",
        "What the radius takes from walls and ledges (7)",
        "The ground, split so that no part lies over itself (8)",
        "The walkable outline (1)",
        "Triangles as ear clipping left them (2)",
        "Triangles after Delaunay flips (3)",
        "Convex polygons after Hertel-Mehlhorn (4)",
    ];
    for shown in Shown::all_for(model.is_heightfield()) {
        let tip = tips[shown as usize];
        if tab(ui, model.comparison.is_none() && model.shown() == shown, shown.title(), tip).clicked() {
            model.show_stage(shown);
        }
    }
}

pub fn tab(ui: &mut Ui, is_selected: bool, title: &str, tip: &str) -> egui::Response {
    ui.add(egui::Button::new(title).selected(is_selected)).on_hover_text(tip).named(title)
}

fn gap(ui: &mut Ui, caption: &str) {
    ui.add_space(14.0);
    if !caption.is_empty() {
        note(ui, caption);
        ui.add_space(4.0);
    }
}

fn presets(ui: &mut Ui, model: &mut Model) {
    let stages = [Shown::Ears, Shown::Merged].map(|shown| Side { shown, ..Side::default() });
    let paths = [Paths::Nodes, Paths::Funnel].map(|paths| Side { paths, shown: model.prefs.shown, ..Side::default() });
    let presets = [
        ("Triangles | polygons", "Raw triangles against merged polygons, under a wipe", stages, Some(0.5)),
        ("Nodes | funnel", "A*'s node path against the funnel path, side by side", paths, None),
    ];
    for (title, tip, sides, wipe) in presets.into_iter().skip(model.is_finished().into()) {
        let is_showing =
            model.replay.is_none() && model.comparison.as_ref().is_some_and(|comparison| comparison.sides == sides);
        if tab(ui, is_showing, title, tip).clicked() {
            (model.comparison, model.replay) = ((!is_showing).then_some(Comparison { sides, wipe }), None);
        }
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
    gap(ui, "Draws");
    let roles = [
        (Role::Obstacle, "Obstacle", "Blocks the way"),
        (Role::Floor, "Floor", "Adds walkable ground"),
        (Role::Area, "Area", "Gives ground a name and a cost"),
    ];
    for (role, title, tip) in roles {
        if tab(ui, tool.role == role, title, tip).clicked() {
            tool.role = role;
        }
    }
    gap(ui, "");
    ui.checkbox(&mut model.prefs.snaps_to_grid, "Snap to the grid").on_hover_text("The grid follows the zoom (G)");
}

fn sides(ui: &mut Ui, model: &mut Model) {
    let profiles = &model.document.scene.profiles;
    let agents = profile_options(&model.document.scene).into_iter();
    let mut sources = vec![(Source::Current, "This bake".to_owned())];
    sources.extend(model.pinned.is_some().then(|| (Source::Pinned, "Pinned".to_owned())));
    sources.extend(agents.filter(|_| !profiles.is_empty()).map(|(name, title)| (Source::Agent(name), title)));
    let stages: Vec<_> = Shown::all_for(model.is_heightfield()).map(|shown| (shown, shown.title())).collect();
    let paths = [(Paths::AsTicked, "Ticked paths"), (Paths::Nodes, "Node path"), (Paths::Funnel, "Funnel path")];

    let Some(comparison) = &mut model.comparison else { return };
    ui.spacing_mut().item_spacing.x = 2.0;
    for (side, name) in comparison.sides.iter_mut().zip(["Left", "Right"]) {
        note(ui, name);
        ui.add_space(4.0);
        if sources.len() > 1 {
            choice(ui, &format!("{name} source"), &mut side.source, &sources, 92.0);
        }
        choice(ui, &format!("{name} stage"), &mut side.shown, &stages, 84.0);
        choice(ui, &format!("{name} paths"), &mut side.paths, &paths, 114.0);
        ui.add_space(12.0);
    }
    for (title, tip, wipe) in
        [("Wipe", "One view, with a divider to drag", Some(0.5)), ("Side by side", "Two views, with one camera", None)]
    {
        if tab(ui, comparison.wipe.is_some() == wipe.is_some(), title, tip).clicked() {
            comparison.wipe = wipe;
        }
    }
    ui.add_space(8.0);
    if ui.button("×").on_hover_text("Stop comparing (Escape)").clicked() {
        model.comparison = None;
    }
}
