//! The buttons that act on a diagnosis.

use egui_macroquad::egui::Ui;

use crate::app::model::Model;
use crate::app::named::Named;
use crate::app::theme;
use crate::diagnose::{Cause, Diagnosis, Fix};
use crate::geometry::Point;
use crate::scene::Link;

/// The first is the likeliest to be wanted. They change the agent of `profile`.
pub fn buttons(ui: &mut Ui, diagnosis: &Diagnosis, profile: Option<&String>, model: &mut Model) {
    let mut is_first = true;
    let mut button = |title: &str, name: &str| {
        let button = if std::mem::take(&mut is_first) { theme::primary_button(ui, title) } else { ui.button(title) };
        button.named(name).clicked()
    };
    if let Some(hole) = diagnosis.hole.as_ref().filter(|_| button("Add a link over the hole", "add link")) {
        model.document.scene.add_link(Link::new(hole.link[0], hole.link[1]));
    }
    let mut fixes = [("fix", diagnosis.fixes().cloned().collect::<Vec<_>>()), ("leap fix", Vec::new())];
    diagnosis.leaps.iter().for_each(|leaps| fixes[1].1.clone_from(&leaps.fixes));
    // Nobody wants an agent that steps up half its own height, if it can mantle instead.
    if matches!(diagnosis.fix, Some(Fix::Climb(climb)) if climb > model.document.agent().height / 2.0) {
        fixes.reverse();
    }
    for (name, fixes) in fixes.into_iter().filter(|(_, fixes)| !fixes.is_empty()) {
        let verb = if diagnosis.cause == Cause::Excluded { "Allow" } else { "Use" };
        if button(&format!("{verb} {}", fixes.iter().map(Fix::to_string).collect::<Vec<_>>().join(" and ")), name) {
            fixes.iter().for_each(|fix| model.apply(fix, profile));
        }
    }
    let leap = diagnosis.leaps.as_ref().filter(|_| diagnosis.hole.is_none());
    if let Some(leap) = leap.filter(|_| button("Add one link", "add link")) {
        let [from, to] = leap.link.map(|end| Point::from((end * 1e3).round() / 1e3));
        model.document.scene.add_link(Link::new(from, to));
    }
}
