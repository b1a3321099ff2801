//! What floats over the canvas: errors, warnings, and why there is no path.

use std::time::Duration;

use egui_macroquad::egui::{self, Align, Align2, Color32, Pos2, Rect, RichText, Ui, Vec2, pos2, vec2};
use glam::DVec3;

use super::fixes;
use super::widgets::note;
use crate::app::canvas::Canvas;
use crate::app::model::{Drawer, Model, Tone};
use crate::app::named::Named;
use crate::app::results::Results;
use crate::app::theme;
use crate::diagnose::Cause;
use crate::world::Baked;

const NOTICE_TIME: Duration = Duration::from_secs(4);
const MOST_WARNINGS: usize = 1;
/// How far cards keep from a marker, which has a ring or a label.
const MARKER_ROOM: f32 = 28.0;

pub fn cards(ctx: &egui::Context, model: &mut Model, results: &Results, view: &Canvas, is_editing: bool) {
    model.notice.take_if(|notice| !notice.stays() && notice.since.elapsed() > NOTICE_TIME);
    let (id, canvas) = (egui::Id::new("cards"), view.rect());
    let size = ctx.memory(|memory| memory.area_rect(id)).map_or(Vec2::ZERO, |last| last.size());
    let markers: Vec<Pos2> = marked(model, results).into_iter().flat_map(|at| view.on_screen(at, model)).collect();
    let (pivot, anchor) = clear_place(canvas, size, &markers);
    // With no card it is still one row of pixels high, and would keep the mouse from the canvas there.
    let area = egui::Area::new(id).pivot(pivot).fixed_pos(anchor).fade_in(false).interactable(size.y > 0.0);
    area.constrain_to(canvas).show(ctx, |ui| {
        ui.set_width((canvas.width() - 130.0).clamp(100.0, 560.0));
        if let Some(notice) = &model.notice {
            let accent = match notice.tone {
                Tone::Good => theme::GOOD,
                Tone::Refusal | Tone::Caution => theme::CAUTION,
                Tone::Error => theme::TROUBLE,
            };
            let is_dismissed = card(ui, accent, |ui| {
                ui.label(&notice.text);
                let buttons = |ui: &mut Ui| {
                    if let Some((title, command)) = &notice.action
                        && theme::primary_button(ui, title).named(title).clicked()
                    {
                        model.commands.push(command.clone());
                    }
                    ui.button("Dismiss").named("Dismiss").clicked()
                };
                notice.stays() && ui.horizontal(buttons).inner
            });
            model.notice.take_if(|_| is_dismissed);
        }
        if let Some(problem) = results.baker.problem() {
            card(ui, theme::TROUBLE, |ui| ui.label(format!("Not baked: {problem}.")));
        }
        if let Some(problem) = results.crowd.report.as_ref().and_then(|report| report.problem.as_ref()) {
            card(ui, theme::TROUBLE, |ui| ui.label(format!("Not baked: {problem}.")));
        } else if results.crowd.has_failed {
            card(ui, theme::TROUBLE, |ui| {
                ui.label("The crowd stopped on an internal error. Your scene is unharmed; open it again to go on.")
            });
        }
        let Some(baked) = results.baker.baked() else { return };
        // The drawer says all of this too.
        if model.drawer != Some(Drawer::Findings) {
            warnings(ui, baked, model.opening);
        }
        if model.replay.is_none() && (model.crowd.has_focus || results.findings.open_row(model).is_none()) {
            why_not(ui, model, results, is_editing);
        }
    });
}

/// The start, the goal, and the place of the cause.
fn marked(model: &Model, results: &Results) -> Vec<DVec3> {
    let Some((baked, ends)) = results.route_to_explain(model) else { return Vec::new() };
    let cause = results.explanation_of(model).filter(|(found, _)| found.cause != Cause::None);
    ends.into_iter().map(|end| baked.position_of(end)).chain(cause.and_then(|(found, _)| found.at)).collect()
}

/// Where cards of this size cover the fewest markers: at the bottom or the top if they can, and in the middle of that.
fn clear_place(canvas: Rect, size: Vec2, markers: &[Pos2]) -> (Align2, Pos2) {
    // The margins leave the scale bar, the captions and the view's controls in sight.
    let room = Rect::from_min_max(canvas.min + vec2(12.0, 36.0), canvas.max - vec2(64.0, 26.0));
    let columns = [(Align::Center, canvas.center().x), (Align::Min, room.left()), (Align::Max, room.right())];
    let edges = [(Align::Max, room.bottom()), (Align::Min, room.top())];
    let between = (1..8).map(|eighths| (Align::Max, room.bottom() - (room.height() - size.y) * eighths as f32 / 8.0));
    let at_edges = columns.into_iter().flat_map(|column| edges.map(|row| [column, row]));
    let places = at_edges.chain(between.flat_map(|row| columns.map(|column| [column, row])));
    let places = places.map(|[column, row]| (Align2([column.0, row.0]), pos2(column.1, row.1)));
    let covered = |&(pivot, anchor): &(Align2, Pos2)| {
        let rect = pivot.anchor_size(anchor, size).expand(MARKER_ROOM);
        markers.iter().filter(|&&marker| rect.contains(marker)).count()
    };
    places.min_by_key(covered).unwrap_or((Align2::CENTER_BOTTOM, room.center_bottom()))
}

/// A warning that has been dismissed stays hidden until another scene is opened.
fn warnings(ui: &mut Ui, baked: &Baked, opening: u64) {
    let id = ui.id().with("dismissed");
    let known = ui.data(|data| data.get_temp::<(u64, Vec<String>)>(id)).filter(|known| known.0 == opening);
    let mut dismissed = known.unwrap_or_default().1;
    let shown: Vec<&String> =
        baked.warnings().iter().filter(|text| !dismissed.contains(text)).take(MOST_WARNINGS).collect();
    for warning in shown {
        let line = |ui: &mut Ui| {
            let is_dismissed =
                ui.small_button("×").on_hover_text("Dismiss this warning.").named("dismiss warning").clicked();
            ui.with_layout(egui::Layout::top_down(egui::Align::LEFT), |ui| ui.label(warning));
            is_dismissed
        };
        let is_dismissed = card(ui, theme::CAUTION, |ui| {
            ui.horizontal(|ui| ui.with_layout(egui::Layout::right_to_left(egui::Align::TOP), line).inner).inner
        });
        dismissed.extend(is_dismissed.then(|| warning.clone()));
    }
    ui.data_mut(|data| data.insert_temp(id, (opening, dismissed)));
}

fn card<T>(ui: &mut Ui, accent: Color32, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let shown = theme::card().inner_margin(egui::Margin { left: 16, right: 12, top: 9, bottom: 9 }).show(ui, |ui| {
        ui.set_width(ui.available_width());
        contents(ui)
    });
    let rect = shown.response.named("card").rect;
    let stripe = Rect::from_min_size(rect.min + vec2(6.0, 9.0), vec2(3.0, rect.height() - 18.0));
    ui.painter().rect_filled(stripe, 1.5, accent);
    shown.inner
}

fn why_not(ui: &mut Ui, model: &mut Model, results: &Results, is_editing: bool) {
    let Some((baked, _)) = results.route_to_explain(model) else { return };
    let is_fresh = results.explanation.fresh().is_some();
    let explanation =
        results.explanation_of(model).map(|(it, _)| it).filter(|explanation| explanation.cause != Cause::None);
    let stuck =
        results.crowd.report.as_ref().and_then(|report| report.selected.as_ref()).filter(|_| model.crowd.has_focus);
    let is_shut = stuck.is_some() && !is_fresh
        || stuck.is_none() && results.main_pane().found().is_some() && !results.main_pane().has_complete_path();
    // A complete path may still need a card: one of its ends may have snapped to the mesh through a wall.
    if !(is_shut || is_fresh && explanation.is_some()) {
        return;
    }
    let profile = stuck.map_or(&model.document.profile, |stuck| &stuck.profile).clone();
    let (subject, accent) = match stuck {
        Some(stuck) => (format!("Agent {} is stuck", stuck.agent.0 + 1), theme::TROUBLE),
        None if results.main_pane().has_complete_path() => ("An end had to move".to_owned(), theme::CAUTION),
        None => ("No path".to_owned(), theme::TROUBLE),
    };
    let id = ui.id().with(("folded", is_editing));
    let is_folded = ui.data(|data| data.get_temp(id)).unwrap_or(is_editing);
    card(ui, accent, |ui| {
        ui.horizontal(|ui| {
            ui.label(theme::strong(format!(
                "{subject}: {}",
                explanation.map_or("looking for the cause…", |it| it.title())
            )))
            .named("no path");
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                if ui.small_button(if is_folded { "Unfold" } else { "Fold" }).named("fold").clicked() {
                    ui.data_mut(|data| data.insert_temp(id, !is_folded));
                }
                if let Some(explanation) = explanation.filter(|it| it.at.is_some())
                    && ui.small_button("Zoom to the place").named("zoom to the place").clicked()
                {
                    model.view.inspect_cause(explanation, &model.document);
                }
            });
        });
        let Some(explanation) = explanation.filter(|_| !is_folded) else { return };
        ui.label(RichText::new(&explanation.message).color(if is_fresh { theme::TEXT } else { theme::WEAK }));
        explanation.directions(&baked).into_iter().for_each(|directions| _ = note(ui, directions));
        ui.add_enabled_ui(is_fresh, |ui| fixes::advice(ui, explanation, profile.as_ref(), model));
    });
}
