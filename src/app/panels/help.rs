//! The list of keys and mouse actions.

use egui_macroquad::egui::{self, RichText};

use crate::app::model::Model;
use crate::app::named::Named;
use crate::app::theme;

type Group = (&'static str, &'static [(&'static str, &'static str)]);

const COLUMNS: [&[Group]; 2] = [
    &[
        (
            "Path tool (P)",
            &[
                ("Click", "set the start"),
                ("Right or Shift click", "set the goal"),
                ("Drag a marker", "move it, with the path live"),
                ("Hover", "name what is there"),
            ],
        ),
        (
            "Looking",
            &[
                ("Wheel, + and −", "zoom"),
                ("Middle or Space drag", "pan; so do the arrows"),
                ("F", "frame the scene"),
                ("1, 2, 3, 4", "outline, raw, flipped, merged"),
                ("5, 6, 7, 8", "filters, spans, layers, erosion"),
                ("T", "from above, or in 3D"),
                ("Right or Alt drag, WASD", "orbit and fly, in 3D"),
                ("Page Up, Page Down", "cut away upper storeys"),
                ("C", "clearance: the doors and their widths"),
                ("I, L", "findings, the level's list"),
                ("R", "replay the tile under the pointer"),
                ("Left, Right, Enter", "step, play and pause a replay"),
            ],
        ),
    ],
    &[
        (
            "Crowd tool (M)",
            &[
                ("N, B", "all to the pointer, or to random places"),
                ("Click, right click", "spawn or select, send"),
                ("Ctrl, Ctrl+Shift", "move to bake, or to erase"),
                ("K, full stop", "pause, one tick"),
            ],
        ),
        (
            "Edit tool (E)",
            &[
                ("Click, drag", "select, move"),
                ("Shift click, drag a box", "select several"),
                ("Ctrl+C, Ctrl+X, Ctrl+V", "copy, cut, paste at the pointer"),
                ("Drag a handle", "resize, turn, reshape"),
                ("Right click a vertex", "remove it"),
                ("Delete, Ctrl+D", "remove, duplicate"),
                ("F2", "name what is selected"),
                ("G", "snap to the grid, or not"),
                ("Ctrl+Z, Ctrl+Shift+Z", "undo, redo"),
            ],
        ),
        (
            "Files",
            &[
                ("Ctrl+O, Ctrl+L", "open, open by path"),
                ("Ctrl+N, Ctrl+S", "new, save"),
                ("Ctrl+E, Ctrl+Shift+E", "export the view, export again"),
                ("F1", "this help"),
            ],
        ),
    ],
];

pub fn help(ctx: &egui::Context, model: &mut Model) {
    if !model.shows_help {
        return;
    }
    let shown = egui::Modal::new("help".into()).frame(theme::card().inner_margin(20)).show(ctx, |ui| {
        ui.set_width(730.0);
        ui.heading("Controls");
        ui.columns(2, |columns| {
            for (ui, groups) in columns.iter_mut().zip(COLUMNS) {
                for &(title, rows) in groups {
                    ui.add_space(10.0);
                    ui.label(theme::strong(title));
                    egui::Grid::new(title).min_col_width(145.0).min_row_height(17.0).show(ui, |ui| {
                        for (keys, action) in rows {
                            ui.label(*keys);
                            ui.label(RichText::new(*action).color(theme::WEAK));
                            ui.end_row();
                        }
                    });
                }
            }
        });
        ui.add_space(12.0);
        theme::primary_button(ui, "Close").named("Close").clicked()
    });
    model.shows_help = !shown.inner && !shown.should_close();
}
