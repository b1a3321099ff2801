//! The Probes section: saved routes, and whether they pass.

use egui_macroquad::egui::{self, RichText, Ui};

use super::agent::profile_options;
use super::popup::menu_button;
use super::widgets::{name_field, note, optional_number, row, unless};
use crate::app::model::Model;
use crate::app::named::Named;
use crate::app::results::Results;
use crate::app::theme;
use crate::diagnose::{ProbeResult, check_probe, probe_query, probe_title};
use crate::scene::{MAX_COST, Probe};

/// A new probe may grow by this share before it fails.
const LENGTH_ALLOWANCE: f64 = 0.1;

pub fn show(ui: &mut Ui, model: &mut Model, results: &Results) {
    let checked = results.probes.value().map_or(&[][..], Vec::as_slice);
    for (position, (id, probe)) in model.document.scene.probes.clone().iter().enumerate() {
        let result = checked.get(position);
        ui.push_id(id, |ui| probe_row(ui, id, probe, &probe_title(probe, position), result, model));
    }
    let tip = "Keeps this route in the scene. It must then stay as it is, open or shut, or `navscope check` fails.";
    let why_not = model.ends.is_none().then_some("Click a start and a goal first.");
    let button = unless(ui, why_not, |ui| ui.button("Save this route as a probe"));
    if button.on_hover_text(tip).named("add probe").clicked()
        && let Some(([from, to], baked)) = model.ends.zip(results.baker.baked())
    {
        let probes = &mut model.document.scene.probes;
        let name = Some(format!("route {}", probes.iter().count() + 1));
        let probe = Probe { name, from, to, agent: model.document.profile.clone(), reachable: true, max_length: None };
        let length = check_probe(baked, &probe, &probe_query()).length;
        let max_length = length.map(|length| (length * (1.0 + LENGTH_ALLOWANCE) * 10.0).ceil() / 10.0);
        probes.push(Probe { reachable: length.is_some(), max_length, ..probe });
    }
    if model.filter != crate::Filter::default() {
        note(ui, "Probes ignore the ticks above, which are not saved.");
    }
}

fn probe_row(ui: &mut Ui, id: usize, probe: &Probe, title: &str, result: Option<&ProbeResult>, model: &mut Model) {
    ui.horizontal(|ui| {
        let (mark, color) = match result {
            Some(result) if result.passed => ("✓", theme::GOOD),
            Some(_) => ("✗", theme::TROUBLE),
            None => ("…", theme::WEAK),
        };
        ui.label(RichText::new(mark).color(color));
        let width = ui.available_width() - 36.0;
        ui.allocate_ui_with_layout(egui::vec2(width, 22.0), egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.set_min_width(width);
            let name = egui::Label::new(title.replace('\'', "")).truncate().sense(egui::Sense::click());
            if ui.add(name).on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_text("Show this route.").clicked()
            {
                model.ends = Some([probe.from, probe.to]);
            }
            if let Some(result) = result {
                let color = if result.passed { theme::WEAK } else { color };
                ui.add(egui::Label::new(RichText::new(&result.summary).small().color(color)).truncate());
            }
        });
        menu_button(ui, "…", |ui| edit(ui, id, probe, result, model));
    });
}

fn edit(ui: &mut Ui, id: usize, probe: &Probe, result: Option<&ProbeResult>, model: &mut Model) {
    let (mut edited, unit) = (probe.clone(), model.document.unit());
    ui.set_width(260.0);
    row(ui, "Name", "What reports call it.", |ui| name_field(ui, &mut edited.name, "no name", 170.0));
    let mut profiles = profile_options(&model.document.scene);
    profiles[0].1 = "whichever is baked".to_owned();
    for (name, title) in profiles.iter().filter(|_| profiles.len() > 1) {
        ui.radio_value(&mut edited.agent, name.clone(), format!("For {title}"));
    }
    ui.checkbox(&mut edited.reachable, "Must be open");
    if edited.reachable {
        let first = result.and_then(|result| result.length).map_or(100.0, f64::ceil);
        row(ui, "Max length", "The probe fails if the shortest path is longer.", |ui| {
            optional_number(ui, &mut edited.max_length, "any length", first, 0.0..=MAX_COST, unit)
        });
    } else {
        note(ui, "It fails if a path opens.");
    }
    if ui.button("Remove").clicked() {
        model.document.scene.probes.remove(id);
        ui.close_menu();
    } else if edited != *probe {
        model.document.scene.probes.replace(id, edited);
    }
}
