//! Before / after: the button that chooses a comparison, and the bar that controls it.

use egui_macroquad::egui::{self, RichText, Ui};

use super::agent::profile_options;
use super::popup::menu_button;
use super::show::swatch;
use super::widgets::{choice, note, tab};
use crate::app::model::{Before, Command, Layout, Model, Purpose};
use crate::app::named::Named;
use crate::app::results::{MOST_ROWS, Results};
use crate::app::theme;
use crate::diagnose::Diff;
use crate::overlay::{Shown, Style};
use crate::words::{counted, length};

pub fn button(ui: &mut Ui, model: &mut Model, results: &Results) {
    let contents = |ui: &mut Ui| {
        ui.set_min_width(220.0);
        let other = profile_options(&model.document.scene)
            .into_iter()
            .map(|option| option.0)
            .find(|name| *name != model.document.profile);
        let whole = results.baker.baked().filter(|baked| !baked.is_partial && !results.baker.shows_preview()).cloned();
        let options = [
            (Before::Stage(Shown::Ears), !model.is_finished(), "What Hertel-Mehlhorn makes of the raw triangles."),
            (Before::Nodes, true, "What the funnel makes of a path through the middles of the portals."),
            (
                Before::Agent(other.clone().flatten()),
                other.is_some() && whole.is_some(),
                "Another of the scene's profiles. Add one under Agent.",
            ),
        ];
        let earlier = whole
            .map(|baked| (Before::Bake(baked), true, "Keeps this bake, and shows what your next changes do to it."));
        let is_whole = earlier.is_some();
        for (before, is_enabled, tip) in options.into_iter().chain(earlier) {
            let item = ui.add_enabled(is_enabled, egui::Button::new(before.title()));
            if item.on_hover_text(tip).on_disabled_hover_text(tip).named(before.title()).clicked() {
                model.compare(before);
                ui.close_menu();
            }
        }
        let tip = "Another version of the level, or the mesh that your game has.";
        if ui
            .add_enabled(is_whole, egui::Button::new("Another file…"))
            .on_hover_text(tip)
            .on_disabled_hover_text("This needs a whole mesh, and not one that is baked on demand.")
            .named("Another file")
            .clicked()
        {
            model.commands.push(Command::Choose(Purpose::Compare));
            ui.close_menu();
        }
    };
    menu_button(ui, "Before / after ⏷", contents).named("Before / after");
}

pub fn bar(ui: &mut Ui, model: &mut Model, results: &Results) {
    let (profiles, is_3d) = (profile_options(&model.document.scene), model.is_heightfield());
    let Some(comparison) = &mut model.comparison else { return };
    ui.spacing_mut().item_spacing.x = 2.0;
    note(ui, "Before");
    ui.add_space(4.0);
    match &mut comparison.before {
        Before::Stage(shown) => {
            let stages =
                Shown::all_for(is_3d).filter(|&stage| stage != Shown::Merged).map(|stage| (stage, stage.title()));
            choice(ui, "before", shown, &stages.collect::<Vec<_>>(), 130.0);
        }
        Before::Agent(profile) => _ = choice(ui, "before", profile, &profiles, 110.0),
        Before::Nodes => _ = ui.label("A* node path"),
        Before::File(file) => _ = ui.label(crate::words::printable(&file.title)),
        Before::Bake(earlier) => {
            ui.label(format!("the bake at radius {} ", length(earlier.scene.agent.radius)));
            let is_taken = ui.button("Start from here").on_hover_text("Keeps the bake as it is now instead.").clicked();
            results
                .baker
                .baked()
                .filter(|_| is_taken && results.baker.is_fresh())
                .into_iter()
                .for_each(|now| *earlier = now.clone());
        }
    }
    ui.add_space(12.0);
    let layouts = [
        (Layout::Changes, "Changes", "One view, with the ground that was lost and gained"),
        (Layout::Wipe(0.5), "Wipe", "One view, with a divider to drag"),
        (Layout::SideBySide, "Side by side", "Two views, with one camera"),
    ];
    for (layout, title, tip) in layouts.into_iter().skip(usize::from(!comparison.before.is_another_mesh())) {
        if tab(ui, std::mem::discriminant(&comparison.layout) == std::mem::discriminant(&layout), title, tip).clicked()
        {
            comparison.layout = layout;
        }
    }
    ui.add_space(8.0);
    if ui.button("×").on_hover_text("Stop comparing (Escape)").named("stop comparing").clicked() {
        model.comparison = None;
    }
    results.diff.value().into_iter().for_each(|(diff, _)| changes(ui, diff, model));
}

fn changes(ui: &mut Ui, Diff { difference, rows, .. }: &Diff, model: &mut Model) {
    for (style, verb, area) in [(Style::Lost, "lost", difference.lost), (Style::Gained, "gained", difference.gained)] {
        ui.add_space(10.0);
        let (rect, _) = ui.allocate_exact_size(egui::vec2(14.0, 11.0), egui::Sense::hover());
        swatch(ui.painter(), rect, style);
        ui.label(format!(" {} {verb}", length(area))).named(verb);
    }
    ui.add_space(10.0);
    let Some(first) = rows.first() else {
        ui.colored_label(theme::GOOD, "Nothing differs");
        return;
    };
    let color = |is_worse: bool| if is_worse { theme::TROUBLE } else { theme::GOOD };
    let list = |ui: &mut Ui| {
        ui.set_width(460.0);
        egui::ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
            for (number, row) in rows.iter().enumerate().take(MOST_ROWS) {
                let button = egui::Button::new(RichText::new(&row.message).color(color(row.is_worse))).wrap();
                if ui.add(button).named(&format!("difference {}", number + 1)).clicked() {
                    model.view.inspect(row.at, &model.document);
                    ui.close_menu();
                }
            }
        });
    };
    let title = RichText::new(format!("{} ⏷", counted(rows.len(), "difference"))).color(color(first.is_worse));
    menu_button(ui, title, list).named("differences");
}
