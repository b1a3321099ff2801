//! The advice on a diagnosis, with a button for each piece that navscope can carry out.

use egui_macroquad::egui::{RichText, Ui};

use crate::app::model::Model;
use crate::app::named::Named;
use crate::app::theme;
use crate::diagnose::{Advice, Diagnosis, Fix, Remedy};
use crate::words::{counted, quoted};

/// What cannot be carried out is said in words. The buttons change the agent of `profile`.
pub fn advice(ui: &mut Ui, diagnosis: &Diagnosis, profile: Option<&String>, model: &mut Model) {
    for advice in diagnosis.advice.iter().filter(|advice| button_for(advice).is_none() || makes_a_trap(advice)) {
        ui.label(RichText::new(&advice.message).color(theme::GOOD));
    }
    ui.horizontal_wrapped(|ui| {
        let mut is_first = true;
        let mut button = |title: &str, name: &str, tip: &str| {
            let button =
                if std::mem::take(&mut is_first) { theme::primary_button(ui, title) } else { ui.button(title) };
            button.on_hover_text(tip).named(name).named(title).clicked()
        };
        if let Some(fix @ Fix::Allow(_)) = &diagnosis.fix
            && button(&format!("Allow {fix}"), "fix", "Stops excluding it from paths.")
        {
            model.apply(fix, profile);
        }
        for advice in &diagnosis.advice {
            let Some((mut title, name)) = button_for(advice) else { continue };
            if matches!(advice.remedy, Remedy::Agent(_)) && profile != model.document.profile.as_ref() {
                title +=
                    &format!(" for {}", profile.map_or_else(|| "the default agent".to_owned(), |name| quoted(name)));
            }
            if button(&title, name, &advice.message) {
                carry_out(&advice.remedy, profile, model);
            }
        }
    });
}

/// The title of its button, and the name by which tests know that.
fn button_for(advice: &Advice) -> Option<(String, &'static str)> {
    Some(match &advice.remedy {
        Remedy::Level { pieces, .. } if pieces.is_empty() => return None,
        Remedy::Level { .. } => ("Widen the gap".to_owned(), "widen"),
        Remedy::Marks { marks, .. } => {
            let has = |is_a_ladder: bool| marks.iter().any(|mark| mark.link.is_some() == is_a_ladder);
            let what = if !has(true) {
                "doors"
            } else if has(false) {
                "doors and ladders"
            } else {
                "ladders"
            };
            (format!("Mark the {what}"), "mark fix")
        }
        Remedy::Agent(fixes) if let [Fix::Crouch(height)] = fixes[..] => (format!("Crouch to {height}"), "crouch fix"),
        Remedy::Links(links) if links.len() == 1 => ("Add a link".to_owned(), "add link"),
        Remedy::Links(links) => (format!("Add {}", counted(links.len(), "link")), "add link"),
        Remedy::Agent(fixes) => {
            (format!("Use {}", Fix::listed(fixes)), if generates_links(fixes) { "link fix" } else { "fix" })
        }
    })
}

fn generates_links(fixes: &[Fix]) -> bool {
    matches!(fixes[0], Fix::Drop(_) | Fix::Mantle(_) | Fix::Jump(_) | Fix::Vault(_))
}

/// Whether it leads down and not up, or up and not down.
fn makes_a_trap(advice: &Advice) -> bool {
    let Remedy::Agent(fixes) = &advice.remedy else { return false };
    fixes.iter().any(|fix| matches!(fix, Fix::Drop(_))) != fixes.iter().any(|fix| matches!(fix, Fix::Mantle(_)))
}

fn carry_out(remedy: &Remedy, profile: Option<&String>, model: &mut Model) {
    let scene = &mut model.document.scene;
    match remedy {
        Remedy::Level { pieces, .. } => pieces.iter().for_each(|(id, piece)| scene.replace(*id, piece.clone())),
        Remedy::Marks { marks, .. } => {
            for (number, import) in scene.imports.iter().enumerate() {
                let has = |name: &String| import.level.parts.iter().any(|part| *part.name == **name);
                for mark in marks.iter().filter(|mark| mark.parts.iter().all(has)) {
                    model.changed_imports.entry(number).or_insert_with(|| import.clone()).marks.push(mark.clone());
                }
            }
        }
        Remedy::Links(links) => links.iter().for_each(|link| _ = scene.add_link(link.clone())),
        Remedy::Agent(fixes) => fixes.iter().for_each(|fix| model.apply(fix, profile)),
    }
}
