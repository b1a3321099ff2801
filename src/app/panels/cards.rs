//! What floats over the canvas: errors, warnings, and why there is no path.

use std::time::Duration;

use egui_macroquad::egui::{self, Align2, Color32, Rect, RichText, Ui, vec2};

use crate::app::compose::is_complete;
use crate::app::inspect::Named;
use crate::app::model::{Model, Tone};
use crate::app::results::Results;
use crate::app::theme;
use crate::diagnose::{Cause, Explanation, Fix};
use crate::geometry::space::Volume;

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
            let (text, tone) = (notice.text.clone(), notice.tone);
            let is_dismissed = card(ui, [theme::GOOD, theme::CAUTION, theme::TROUBLE][tone as usize], |ui| {
                ui.label(text);
                tone != Tone::Good && ui.button("Dismiss").named("Dismiss").clicked()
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
        for warning in baked.warnings().iter().take(MOST_WARNINGS) {
            card(ui, theme::CAUTION, |ui| ui.label(warning));
        }
        if model.replay.is_none() && !model.crowd.has_focus && !baked.is_partial {
            why_not(ui, model, results);
        }
    });
}

fn card<T>(ui: &mut Ui, accent: Color32, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let shown = theme::card().inner_margin(egui::Margin { left: 16, right: 12, top: 9, bottom: 9 }).show(ui, |ui| {
        ui.set_width(ui.available_width());
        contents(ui)
    });
    let rect = shown.response.rect;
    ui.painter().rect_filled(
        Rect::from_min_size(rect.min + vec2(6.0, 9.0), vec2(3.0, rect.height() - 18.0)),
        1.5,
        accent,
    );
    shown.inner
}

fn why_not(ui: &mut Ui, model: &mut Model, results: &Results) {
    let is_current = |pane: &&crate::app::results::PaneResults| {
        pane.baked.as_ref().zip(results.baker.baked()).is_some_and(|(a, b)| a.serial == b.serial)
    };
    let Some(pane) = results.panes.iter().find(is_current).filter(|pane| pane.found().is_some()) else { return };
    let is_fresh = results.explanation.fresh().is_some();
    let explanation = results
        .explanation_of(model)
        .map(|(explanation, _)| explanation)
        .filter(|explanation| explanation.cause != Cause::None);
    // A path can be complete and still have reached the mesh through a wall.
    if is_complete(pane) && !(is_fresh && explanation.is_some()) {
        return;
    }
    card(ui, theme::TROUBLE, |ui| match explanation {
        None => _ = ui.label(RichText::new("No path. Looking for the cause…").color(theme::WEAK)),
        Some(explanation) => {
            ui.label(RichText::new(&explanation.message).color(if is_fresh { theme::TEXT } else { theme::WEAK }));
            ui.add_enabled_ui(is_fresh, |ui| ui.horizontal(|ui| actions(ui, explanation, model)));
        }
    });
}

fn actions(ui: &mut Ui, explanation: &Explanation, model: &mut Model) {
    let changes: Vec<String> = explanation.fixes().map(Fix::to_string).collect();
    let verb = if explanation.cause == Cause::Excluded { "Allow" } else { "Use" };
    if !changes.is_empty()
        && theme::primary_button(ui, &format!("{verb} {}", changes.join(" and "))).named("fix").clicked()
    {
        explanation.fixes().for_each(|fix| model.apply(fix));
    }
    if let Some(at) = explanation.at
        && ui.button("Zoom to the place").named("zoom to the place").clicked()
    {
        model.to_frame = Some(Volume::of([at]).widened(2.5 * model.document.widest_radius).corners());
    }
}
