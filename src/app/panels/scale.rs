//! What floats beside the agent while its size is only a guess: the level's scale.

use egui_macroquad::egui::{self, Align2, Pos2, vec2};
use glam::DVec3;

use super::widgets::{note, number};
use crate::app::canvas::Canvas;
use crate::app::model::Model;
use crate::app::named::Named;
use crate::app::results::Results;
use crate::app::theme;
use crate::scene::{MAX_COORDINATE, Origin};

/// What it keeps from one frame to the next.
#[derive(Clone, Copy, Default)]
struct State {
    /// The model's `opening` in which it was closed.
    closed_in: Option<u64>,
    /// It stays where it is while it is used, though the agent moves.
    held_at: Option<Pos2>,
}

pub fn scale_control(ctx: &egui::Context, model: &mut Model, results: &Results, canvas: &Canvas) {
    let id = egui::Id::new("scale");
    let mut state: State = ctx.data(|data| data.get_temp(id)).unwrap_or_default();
    let document = &model.document;
    let is_wanted = document.is_a_bare_level() && document.is_agent_guessed() && state.closed_in != Some(model.opening);
    let import = model.changed_imports.get(&0).or(document.scene.imports.first());
    let Some((import, baked)) =
        import.zip(results.baker.baked()).filter(|it| is_wanted && it.0.level.origin == Origin::Model)
    else {
        return;
    };
    let height = document.agent().height;
    let head = model.where_the_agent_stands(baked) + DVec3::Y * height;
    let beside =
        canvas.on_screen(head, model).pop().filter(|&at| canvas.rect().contains(at)).map(|at| at + vec2(20.0, -6.0));
    let Some(place) = state.held_at.or(beside) else { return };
    let (mut import, side) = (import.clone(), document.side);

    let area = egui::Area::new(id).pivot(Align2::LEFT_BOTTOM).fixed_pos(place).fade_in(false);
    area.constrain_to(canvas.rect().shrink2(vec2(64.0, 4.0))).show(ctx, |ui| {
        theme::card().inner_margin(egui::Margin::symmetric(8, 5)).show(ui, |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            ui.spacing_mut().item_spacing.y = 2.0;
            note(ui, format!("The agent is {height} tall, and the level {side:.0} long."));
            ui.horizontal(|ui| {
                ui.label("Scale level");
                let tip =
                    "The agent's size is a guess. If it looks wrong beside the doors and stairs, scale the level.";
                let speed = import.scale / 200.0;
                let field = number(ui, &mut import.scale, 1e-6..=MAX_COORDINATE, speed, "×")
                    .on_hover_text(tip)
                    .named("level scale");
                state.held_at = (field.dragged() || field.has_focus()).then_some(place);
                if field.changed() {
                    model.changed_imports.insert(0, import);
                }
                if ui.small_button("✓").on_hover_text("The size is right.").named("size is right").clicked() {
                    state.closed_in = Some(model.opening);
                }
            });
        });
    });
    ctx.data_mut(|data| data.insert_temp(id, state));
}
