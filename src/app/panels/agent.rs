//! The Agent section: its sliders and profiles.

use egui_macroquad::egui::{self, Ui};

use super::popup::menu_button;
use super::widgets::{Setting, TAIL_WIDTH, choice, fixed_height, note, rail, row};
use crate::app::model::{Model, Source};
use crate::app::named::Named;
use crate::app::results::Results;
use crate::app::theme;
use crate::diagnose::{Cause, Fix};
use crate::scene::{MAX_COORDINATE, MAX_RADIUS, Profile, Scene};
use crate::words::printable;

pub fn show(ui: &mut Ui, model: &mut Model, results: &Results) {
    profiles(ui, model);
    let document = &model.document;
    let (before, saved, unit) = (document.agent(), document.agent_in(document.saved()), document.unit());
    let mut agent = before;

    let tip = "How far the mesh keeps from walls. A gap must be wider than twice this.";
    let radius = Setting {
        label: "Radius",
        tip,
        unit,
        likely: 0.0..=document.widest_radius,
        allowed: 0.0..=MAX_RADIUS,
        default: saved.radius,
    };
    row(ui, radius.label, tip, |ui| {
        ui.add_space(ui.available_width() - TAIL_WIDTH + ui.spacing().item_spacing.x);
        radius.number(ui, &mut agent.radius);
    });
    let slider = radius.slider(ui, &mut agent.radius, ui.available_width());
    if !model.crowd.has_focus && !model.document.scene.is_on_demand() && !model.is_finished() {
        widest_fit(ui, slider.rect, model, results);
    }
    document.note.iter().filter(|_| before == saved).for_each(|text| _ = note(ui, text));

    egui::CollapsingHeader::new("Height, climb, slope, speed")
        .id_salt(model.is_heightfield())
        .default_open(model.is_heightfield())
        .show_unindented(ui, |ui| {
            let (tallest, most) = (2.0 * saved.height, MAX_COORDINATE);
            let mut show = |label, tip, unit, likely, allowed, value: &mut f64, default| {
                Setting { label, tip, unit, likely, allowed, default }.show(ui, value);
            };
            let tip = "The headroom that it needs. It passes under an obstacle that hangs this high.";
            show("Height", tip, unit, 0.01..=tallest, 1e-6..=most, &mut agent.height, saved.height);
            let tip = "The highest step that it takes. It walks over an obstacle no taller than this.";
            show("Climb", tip, unit, 0.0..=tallest / 2.0, 0.0..=most, &mut agent.max_climb, saved.max_climb);
            let tip = "The steepest ground that it walks on. Flat scenes have no slopes.";
            show("Slope", tip, "°", 0.0..=90.0, 0.0..=90.0, &mut agent.max_slope, saved.max_slope);
            let tip = "Gives a path its walking time. It does not change the mesh.";
            show("Speed", tip, "/s", 0.1..=3.0 * saved.speed, 1e-6..=most, &mut agent.speed, saved.speed);
        });
    if agent != before {
        model.document.set_agent(agent);
    }
}

/// Marks on the slider the largest radius that has a path, and says what limits it.
fn widest_fit(ui: &mut Ui, slider: egui::Rect, model: &Model, results: &Results) {
    let explanation = results.explanation_of(model).map(|(explanation, _)| explanation);
    if let Some(Fix::Radius(radius)) = explanation.and_then(|explanation| explanation.fix.as_ref()) {
        let share = (radius / model.document.widest_radius).min(1.0) as f32;
        let tip = egui::pos2(egui::lerp(rail(slider), share), slider.bottom() - 6.0);
        let corners = vec![tip, tip + egui::vec2(4.5, 7.0), tip + egui::vec2(-4.5, 7.0)];
        ui.painter().add(egui::Shape::convex_polygon(corners, theme::CAUTION, egui::Stroke::NONE));
    }
    let text = match explanation {
        Some(explanation) if explanation.cause == Cause::None => explanation.message.clone(),
        Some(crate::diagnose::Diagnosis { fix: Some(Fix::Radius(radius)), .. }) => {
            format!("The largest agent that gets through has radius {radius}.")
        }
        None if results.main_pane().has_complete_path() => "Finding the largest agent that gets through…".to_owned(),
        _ => String::new(),
    };
    fixed_height(ui, 43.0, |ui| note(ui, text));
}

/// The scene's own agent and each of its profiles, with their titles.
pub fn profile_options(scene: &Scene) -> Vec<(Option<String>, String)> {
    let names = scene.profiles.keys().map(|name| (Some(name.clone()), printable(name)));
    std::iter::once((None, "default".to_owned())).chain(names).collect()
}

fn profiles(ui: &mut Ui, model: &mut Model) {
    let options = profile_options(&model.document.scene);
    let document = &mut model.document;
    document.profile.take_if(|name| !document.scene.profiles.contains_key(name));
    row(ui, "Profile", "Named agents, kept in the scene. Each changes some of the default agent's limits.", |ui| {
        choice(ui, "profile", &mut model.document.profile, &options, 96.0);
        let current = model.document.profile.clone();
        let other = options.iter().map(|option| option.0.clone()).find(|name| *name != current);
        let compare = ui.add_enabled(other.is_some(), egui::Button::new("Compare"));
        if compare.on_hover_text("Two profiles side by side.").named("compare profiles").clicked() {
            model.compare([other.flatten(), current].map(Source::Agent));
        }
        menu_button(ui, "…", |ui| manage_profiles(ui, model))
            .on_hover_text("Add or remove a profile.")
            .named("manage profiles");
    });
}

fn manage_profiles(ui: &mut Ui, model: &mut Model) {
    let (document, id) = (&mut model.document, ui.id().with("new profile"));
    let mut name = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_default();
    let field = ui
        .add(egui::TextEdit::singleline(&mut name).hint_text("Name of a new profile").desired_width(170.0))
        .named("profile name");
    let is_usable = !name.trim().is_empty() && !document.scene.profiles.contains_key(name.trim());
    let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
    if ui.add_enabled(is_usable, egui::Button::new("Add it, like this agent")).clicked() || is_entered && is_usable {
        let name = std::mem::take(&mut name).trim().to_owned();
        let profile = Profile::default().turning(document.scene.agent, document.agent());
        document.scene.profiles.insert(name.clone(), profile);
        document.profile = Some(name);
        ui.close_menu();
    }
    if ui.add_enabled(document.profile.is_some(), egui::Button::new("Remove this profile")).clicked() {
        document.profile.take().map(|name| document.scene.profiles.remove(&name));
        ui.close_menu();
    }
    ui.data_mut(|data| data.insert_temp(id, name));
}
