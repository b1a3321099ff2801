//! Questions that must be answered before the work goes on.

use egui_macroquad::egui;

use super::recovery::AbandonedDraft;
use crate::app::named::Named;
use crate::app::theme;
use crate::words::{counted, printable};

#[derive(Clone, Copy)]
pub enum Unsaved {
    Save,
    Discard,
    Cancel,
}

#[derive(Clone, Copy)]
pub enum Conflict {
    Keep,
    Reload,
}

#[derive(Clone, Copy)]
pub enum Recovery {
    Recover,
    Discard,
    Later,
}

/// Shows a modal dialog. Returns what `contents` returns, and whether Escape was pressed.
pub fn modal<T>(ctx: &egui::Context, title: &str, contents: impl FnOnce(&mut egui::Ui) -> T) -> (T, bool) {
    let shown = egui::Modal::new(egui::Id::new(title)).frame(theme::card().inner_margin(18)).show(ctx, |ui| {
        ui.set_width(480.0);
        ui.spacing_mut().item_spacing = egui::vec2(8.0, 10.0);
        ui.heading(title);
        contents(ui)
    });
    (shown.inner, ctx.input(|input| input.key_pressed(egui::Key::Escape)))
}

/// Returns the answer once the user gives one. The first of `answers` is highlighted, and Enter gives it.
fn question<T: Copy>(ctx: &egui::Context, title: &str, text: &str, answers: &[(&str, T)], on_escape: T) -> Option<T> {
    let (answer, is_dismissed) = modal(ctx, title, |ui| {
        ui.label(text);
        let mut clicked = None;
        ui.horizontal(|ui| {
            for (index, &(label, answer)) in answers.iter().enumerate() {
                let button = if index == 0 { theme::primary_button(ui, label) } else { ui.button(label) };
                if button.named(label).clicked() {
                    clicked = Some(answer);
                }
            }
        });
        clicked
    });
    let is_entered = ctx.input(|input| input.key_pressed(egui::Key::Enter));
    answer.or(is_entered.then_some(answers[0].1)).or(is_dismissed.then_some(on_escape))
}

pub fn unsaved(ctx: &egui::Context, title: &str) -> Option<Unsaved> {
    let answers = [("Save", Unsaved::Save), ("Discard", Unsaved::Discard), ("Cancel", Unsaved::Cancel)];
    question(ctx, "Save your changes?", &format!("{title} has changes that are not saved."), &answers, Unsaved::Cancel)
}

pub fn conflict(ctx: &egui::Context, title: &str) -> Option<Conflict> {
    let text = format!(
        "Another program has changed {title}, and you have unsaved edits here. If you keep yours, saving will replace the other changes."
    );
    let answers = [("Keep my edits", Conflict::Keep), ("Reload and lose them", Conflict::Reload)];
    question(ctx, "The file has changed", &text, &answers, Conflict::Keep)
}

pub fn recovery(ctx: &egui::Context, draft: &AbandonedDraft) -> Option<Recovery> {
    let age = match draft.written.elapsed().map_or(0, |age| age.as_secs() as usize / 60) {
        0 => "a moment".to_owned(),
        minutes @ ..120 => counted(minutes, "minute"),
        minutes @ ..2880 => counted(minutes / 60, "hour"),
        minutes => counted(minutes / 1440, "day"),
    };
    let name = draft.provenance.source.as_ref().map(|source| source.display().to_string());
    let name = name.unwrap_or_else(|| printable(&draft.provenance.title));
    let caveat = if draft.is_older_than_source() {
        " That file has changed since, so look before you save over it."
    } else {
        ""
    };
    let text =
        format!("navscope ended before your edits to {name} were saved. They were last changed {age} ago.{caveat}");
    let answers = [("Recover", Recovery::Recover), ("Discard", Recovery::Discard), ("Ask next time", Recovery::Later)];
    question(ctx, "Recover your edits?", &text, &answers, Recovery::Later)
}
