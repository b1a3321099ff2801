//! The Agent section: its sliders and profiles.

use egui_macroquad::egui::{self, Ui};

use super::popup::menu_button;
use super::widgets::{Setting, TAIL_WIDTH, brief, choice, fold, note, rail, row, unless};
use crate::app::model::Model;
use crate::app::named::Named;
use crate::app::results::Results;
use crate::app::theme;
use crate::diagnose::Fix;
use crate::scene::{Agent, MAX_COORDINATE, MAX_RADIUS, Piece, Probe, Profile, Scene};
use crate::words::printable;

const AS_BAKED: &str = "This mesh is finished, so the agent's size cannot change it. Open its level to bake another.";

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
    let explanation =
        results.explanation_of(model).map(|(explanation, _)| explanation).filter(|_| !model.crowd.has_focus);
    let widest = explanation
        .and_then(|it| if let Some(Fix::Radius(radius)) = it.fix { Some((radius, &it.message)) } else { None });
    let for_radius = (is_as_baked(model) && !model.crowd.has_focus).then_some(AS_BAKED);
    unless(ui, for_radius, |ui| {
        row(ui, radius.label, tip, |ui| {
            let room = ui.available_width() - TAIL_WIDTH + ui.spacing().item_spacing.x;
            let text = |(radius, message): (f64, &String)| {
                brief(ui, format!("fits up to {radius}")).on_hover_text(message).rect.width()
            };
            let taken = widest.map(text).map_or(0.0, |width| width + ui.spacing().item_spacing.x);
            ui.add_space((room - taken).max(0.0));
            radius.number(ui, &mut agent.radius);
        });
        let slider = radius.slider(ui, &mut agent.radius, ui.available_width());
        widest.into_iter().for_each(|(radius, _)| mark_on_rail(ui, slider.rect, radius / document.widest_radius));
    });
    for_radius.map(|why_not| note(ui, why_not).named("why no radius"));

    let (is_3d, tallest, most) = (model.is_heightfield(), 2.0 * saved.height, MAX_COORDINATE);
    let show = |ui: &mut Ui, label, tip, unit, likely, allowed, value: &mut f64, default| {
        Setting { label, tip, unit, likely, allowed, default }.show(ui, value);
    };
    let body = |ui: &mut Ui, agent: &mut Agent| {
        let tip = "The headroom that it needs. It passes under an obstacle that hangs this high.";
        unless(ui, why_no_height(model), |ui| {
            show(ui, "Height", tip, unit, 0.01..=tallest, 1e-6..=most, &mut agent.height, saved.height)
        });
        let tip = "The highest step that it takes. It walks over an obstacle no taller than this.";
        unless(ui, why_no_climb(model), |ui| {
            show(ui, "Climb", tip, unit, 0.0..=tallest / 2.0, 0.0..=most, &mut agent.max_climb, saved.max_climb)
        });
    };
    if is_3d {
        body(ui, &mut agent);
        let tip = "The steepest ground that it walks on.";
        show(ui, "Slope", tip, "°", 0.0..=90.0, 0.0..=90.0, &mut agent.max_slope, saved.max_slope);
    }
    fold(ui, if is_3d { "Jump, vault, crouch, speed" } else { "Height, climb, speed" }, false, |ui| {
        if is_3d {
            let tip = "Makes one-way links down every ledge up to this high. 0 makes none.";
            show(ui, "Drop", tip, unit, 0.0..=2.5 * tallest, 0.0..=most, &mut agent.max_drop, saved.max_drop);
            let tip = "Makes one-way links up every ledge up to this high. 0 makes none.";
            show(ui, "Mantle", tip, unit, 0.0..=1.25 * tallest, 0.0..=most, &mut agent.max_mantle, saved.max_mantle);
            let tip = "Makes links over every gap up to this wide. 0 makes none.";
            show(ui, "Jump", tip, unit, 0.0..=1.25 * tallest, 0.0..=most, &mut agent.max_jump, saved.max_jump);
            let tip = "Makes links over every fence and thin wall up to this high. 0 makes none.";
            show(ui, "Vault", tip, unit, 0.0..=0.6 * tallest, 0.0..=most, &mut agent.max_vault, saved.max_vault);
        } else {
            body(ui, &mut agent);
        }
        let tip = "The headroom that it needs when it crouches. Ground where it must is the area \"crouch\". 0 never crouches.";
        unless(ui, why_no_height(model), |ui| {
            show(ui, "Crouch", tip, unit, 0.0..=agent.height, 0.0..=most, &mut agent.crouch_height, saved.crouch_height)
        });
        let tip = "Gives a path its walking time. It does not change the mesh.";
        show(ui, "Speed", tip, "/s", 0.1..=3.0 * saved.speed, 1e-6..=most, &mut agent.speed, saved.speed);
    });
    if agent != before {
        model.document.set_agent(agent);
    }
}

/// Whether the mesh is a finished one, with no level under it to judge for an agent.
fn is_as_baked(model: &Model) -> bool {
    model.is_finished() && !model.document.scene.is_over_its_level()
}

/// Whether it is a planar bake in which no piece is `wanted`.
fn is_flat_without(model: &Model, wanted: impl Fn(&Piece) -> bool) -> bool {
    let scene = &model.document.scene;
    !model.is_heightfield()
        && !model.is_finished()
        && scene.terrain.is_none()
        && !scene.all_pieces().any(|it| wanted(it))
}

fn why_no_height(model: &Model) -> Option<&'static str> {
    let is_open_above = is_flat_without(model, |piece| piece.elevation > 0.0);
    is_as_baked(model)
        .then_some(AS_BAKED)
        .or(is_open_above.then_some("No obstacle here has an elevation to pass under."))
}

fn why_no_climb(model: &Model) -> Option<&'static str> {
    // A weld joins faces that are within the climb of each other.
    let is_fixed = is_as_baked(model) && model.document.scene.finished().is_some_and(|mesh| mesh.weld == 0.0);
    let has_no_steps = is_flat_without(model, |piece| piece.height.is_some() || piece.elevation > 0.0);
    is_fixed.then_some(AS_BAKED).or(has_no_steps.then_some("No obstacle here has a height to step over."))
}

/// Marks on the slider the largest radius that has a path.
fn mark_on_rail(ui: &Ui, slider: egui::Rect, share: f64) {
    let tip = egui::pos2(egui::lerp(rail(slider), share.min(1.0) as f32), slider.bottom() - 7.0);
    let corners = vec![tip, tip + egui::vec2(4.5, 7.0), tip + egui::vec2(-4.5, 7.0)];
    ui.painter().add(egui::Shape::convex_polygon(corners, theme::CAUTION, egui::Stroke::NONE));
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
        menu_button(ui, "…", |ui| manage_profiles(ui, model))
            .on_hover_text("Add or remove a profile.")
            .named("manage profiles");
        let document = &model.document;
        if let Some(guess) = document.note.as_ref().filter(|_| document.is_agent_guessed() && !model.is_finished()) {
            ui.label(egui::RichText::new("guessed").small().color(theme::CAUTION))
                .on_hover_text(guess)
                .named("guessed");
        }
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
    let why_not = (!is_usable).then_some("Type a name that no profile has yet.");
    if unless(ui, why_not, |ui| ui.button("Add it, like this agent")).clicked() || is_entered && is_usable {
        let name = std::mem::take(&mut name).trim().to_owned();
        let profile = Profile::default().turning(document.scene.agent, document.agent());
        document.scene.profiles.insert(name.clone(), profile);
        document.profile = Some(name);
        ui.close_menu();
    }
    let why_not = document.profile.is_none().then_some("The default agent cannot be removed.");
    if unless(ui, why_not, |ui| ui.button("Remove this profile")).clicked() {
        let gone = document.profile.take();
        gone.iter().for_each(|name| _ = document.scene.profiles.remove(name));
        for (id, probe) in document.scene.probes.clone().iter().filter(|(_, probe)| probe.agent == gone) {
            document.scene.probes.replace(id, Probe { agent: None, ..Probe::clone(probe) });
        }
        ui.close_menu();
    }
    ui.data_mut(|data| data.insert_temp(id, name));
}
