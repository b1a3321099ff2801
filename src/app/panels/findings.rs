//! The Findings drawer: all that is wrong with the level, the most harmful first. A click goes there and offers advice.

use egui_macroquad::egui::{self, Color32, RichText, Ui};

use super::fixes;
use super::widgets::note;
use crate::app::model::{Command, Model, Purpose};
use crate::app::named::Named;
use crate::app::results::{MOST_ROWS, Results};
use crate::app::theme;
use crate::diagnose::{Finding, Trouble};
use crate::words::{counted, grouped};
use crate::world::Baked;

pub fn show(ui: &mut Ui, model: &mut Model, results: &Results) {
    let Some(baked) = results.baker.baked() else {
        note(ui, "Baking…");
        return;
    };
    let listed = results.findings.list.fresh();
    let rows = listed.map_or(&[][..], |listed| &listed.rows);
    match listed.map(|listed| &listed.problem) {
        _ if baked.is_partial => {
            _ = note(ui, "Ground that is baked on demand is never whole, so only warnings are listed.")
        }
        _ if baked.mesh().polygon_count() == 0 => _ = note(ui, "There is no ground for this agent."),
        None => _ = note(ui, "Looking over the level…"),
        Some(Some(why)) => {
            _ = ui.colored_label(theme::CAUTION, format!("{why} Put it on the mesh to see what is cut off."))
        }
        Some(None) => heading(ui, rows.len(), model),
    }
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let open = results.findings.open_row(model);
        for (number, finding) in rows.iter().enumerate().take(MOST_ROWS) {
            row(ui, finding, number, open == Some(number), model);
        }
        if rows.len() > MOST_ROWS {
            note(ui, format!("and {} lesser ones", grouped(rows.len() - MOST_ROWS)));
        }
        if let Some([start, _]) = model.ends.filter(|_| rows.iter().any(|row| row.trouble == Trouble::CutOff)) {
            ui.add_space(8.0);
            let tip = "Keeps only the ground that can be reached from the start. Keep, under Bake, undoes it.";
            if ui.button("Drop all cut-off ground").on_hover_text(tip).named("drop cut off").clicked() {
                model.document.scene.settings.keep.push(start);
            }
        }
        warnings(ui, baked, model);
    });
}

fn heading(ui: &mut Ui, count: usize, model: &mut Model) {
    ui.horizontal(|ui| {
        ui.label(theme::strong(counted(count, "finding")));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let tip = "Writes the list and a picture of each storey as one page, to send to someone.";
            if ui.small_button("Save report…").on_hover_text(tip).named("save report").clicked() {
                model.commands.push(Command::Choose(Purpose::ExportReport));
            }
        });
    });
    if count == 0 {
        let words = "✓ Nothing is wrong. All the ground can be reached from the start, and left again.";
        ui.colored_label(theme::GOOD, words).named("all well");
    } else {
        note(ui, "From the start marker, the most harmful first.");
    }
}

fn row(ui: &mut Ui, finding: &Finding, number: usize, is_open: bool, model: &mut Model) {
    let color =
        if matches!(finding.trouble, Trouble::Probe | Trouble::CutOff) { theme::TROUBLE } else { theme::CAUTION };
    let mut title = egui::text::LayoutJob::default();
    let font = egui::TextStyle::Button.resolve(ui.style());
    title.append(&(number + 1).to_string(), 0.0, egui::TextFormat::simple(font.clone(), color));
    title.append(&finding.title, 8.0, egui::TextFormat::simple(font, theme::TEXT));
    let button = egui::Button::new(title)
        .shortcut_text(RichText::new(finding.cause()).small().color(theme::WEAK))
        .wrap_mode(if is_open { egui::TextWrapMode::Wrap } else { egui::TextWrapMode::Truncate })
        .fill(if is_open { theme::RULE } else { Color32::TRANSPARENT })
        .min_size(egui::vec2(ui.available_width() - 6.0, 22.0));
    if ui.add(button).named(&format!("finding {}", number + 1)).clicked() {
        model.finding = (!is_open).then_some((finding.trouble, finding.ground[0]));
        if !is_open {
            model.view.inspect_finding(finding, &model.document);
        }
    }
    if is_open {
        let profile = finding.profile.clone().or(model.document.profile.clone());
        egui::Frame::new().inner_margin(egui::Margin { left: 8, right: 8, top: 2, bottom: 8 }).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 5.0;
            ui.label(&finding.why.message);
            fixes::advice(ui, &finding.why, profile.as_ref(), model);
        });
    }
}

fn warnings(ui: &mut Ui, baked: &Baked, model: &Model) {
    // The note on a finished mesh says that the agent hardly matters, which is not so once its level is judged.
    let is_guessed = model.document.is_agent_guessed() && !baked.scene.is_over_its_level();
    let guess = model.document.note.iter().filter(|_| is_guessed).map(|text| (text, theme::WEAK));
    let notes = baked.warnings().iter().map(|text| (text, theme::CAUTION)).chain(guess);
    for (number, (text, color)) in notes.enumerate().take(MOST_ROWS) {
        ui.separator();
        ui.label(RichText::new(text).small().color(color)).named(&format!("warning {number}"));
    }
}
