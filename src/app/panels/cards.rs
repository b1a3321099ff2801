//! What floats over the canvas: errors, warnings, and why there is no path.

use std::time::Duration;

use egui_macroquad::egui::{self, Align2, Color32, Rect, RichText, Ui, vec2};

use super::widgets::note;
use crate::app::model::{Model, Tone};
use crate::app::named::Named;
use crate::app::results::{PaneResults, Results};
use crate::app::theme;
use crate::diagnose::{Cause, Diagnosis, Fix};
use crate::scene::Link;
use crate::world::Baked;

const NOTICE_TIME: Duration = Duration::from_secs(4);
const MOST_WARNINGS: usize = 3;

pub fn cards(ctx: &egui::Context, model: &mut Model, results: &Results, canvas: Rect) {
    model.notice.take_if(|notice| notice.tone == Tone::Good && notice.since.elapsed() > NOTICE_TIME);
    let area = egui::Area::new("cards".into())
        .pivot(Align2::CENTER_BOTTOM)
        .fixed_pos(canvas.center_bottom() - vec2(0.0, 26.0))
        .fade_in(false);
    area.constrain_to(canvas).show(ctx, |ui| {
        ui.set_width((canvas.width() - 40.0).clamp(100.0, 560.0));
        if let Some(notice) = &model.notice {
            let is_dismissed = card(ui, [theme::GOOD, theme::CAUTION, theme::TROUBLE][notice.tone as usize], |ui| {
                ui.label(&notice.text);
                let buttons = |ui: &mut Ui| {
                    if let Some((title, command)) = &notice.action
                        && theme::primary_button(ui, title).named(title).clicked()
                    {
                        model.commands.push(command.clone());
                    }
                    ui.button("Dismiss").named("Dismiss").clicked()
                };
                notice.tone != Tone::Good && ui.horizontal(buttons).inner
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
        warnings(ui, baked, model.opening);
        if model.replay.is_none() && !model.crowd.has_focus && !baked.is_partial {
            why_not(ui, model, results, baked);
        }
    });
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
    let rect = shown.response.rect;
    let stripe = Rect::from_min_size(rect.min + vec2(6.0, 9.0), vec2(3.0, rect.height() - 18.0));
    ui.painter().rect_filled(stripe, 1.5, accent);
    shown.inner
}

fn why_not(ui: &mut Ui, model: &mut Model, results: &Results, baked: &Baked) {
    let is_current = |pane: &&PaneResults| pane.baked.as_ref().is_some_and(|shown| shown.serial == baked.serial);
    let Some(pane) = results.panes.iter().find(is_current).filter(|pane| pane.found().is_some()) else { return };
    let is_fresh = results.explanation.fresh().is_some();
    let explanation = results
        .explanation_of(model)
        .map(|(explanation, _)| explanation)
        .filter(|explanation| explanation.cause != Cause::None);
    // A complete path may still need a card: one of its ends may have snapped to the mesh through a wall.
    if pane.has_complete_path() && !(is_fresh && explanation.is_some()) {
        return;
    }
    card(ui, theme::TROUBLE, |ui| match explanation {
        None => _ = ui.label(RichText::new("No path. Looking for the cause…").color(theme::WEAK)),
        Some(explanation) => {
            ui.label(RichText::new(&explanation.message).color(if is_fresh { theme::TEXT } else { theme::WEAK }));
            explanation.directions(baked).into_iter().for_each(|directions| _ = note(ui, directions));
            ui.add_enabled_ui(is_fresh, |ui| ui.horizontal_wrapped(|ui| actions(ui, explanation, model)));
        }
    });
}

fn actions(ui: &mut Ui, explanation: &Diagnosis, model: &mut Model) {
    let changes: Vec<String> = explanation.fixes().map(Fix::to_string).collect();
    let verb = if explanation.cause == Cause::Excluded { "Allow" } else { "Use" };
    if let Some(hole) = &explanation.hole
        && theme::primary_button(ui, "Add a link over the hole").named("add link").clicked()
    {
        model.document.scene.add_link(Link::new(hole.link[0], hole.link[1]));
    }
    let title = format!("{verb} {}", changes.join(" and "));
    let mut button = || if explanation.hole.is_some() { ui.button(&title) } else { theme::primary_button(ui, &title) };
    if !changes.is_empty() && button().named("fix").clicked() {
        explanation.fixes().for_each(|fix| model.apply(fix));
    }
    let hole = explanation.hole.as_ref().map(|hole| hole.gap.center());
    let place = explanation.at.filter(|&at| Some(at) != hole);
    for (name, at) in [("place", place), ("hole", hole)] {
        if let Some(at) = at
            && ui.button(format!("Zoom to the {name}")).named(&format!("zoom to the {name}")).clicked()
        {
            model.view.inspect(at, &model.document);
        }
    }
}
