//! What has changed since the pinned bake.

use egui_macroquad::egui::{self, RichText, Ui};

use super::widgets::note;
use crate::app::model::{Model, Source};
use crate::app::named::Named;
use crate::app::results::Results;
use crate::app::theme;
use crate::overlay::Style;
use crate::words::{counted, grouped, length};

pub fn show(ui: &mut Ui, model: &mut Model, results: &Results) {
    if let Some((((diff, _), before), after)) =
        results.diff.value().zip(model.pinned.as_ref()).zip(results.baker.baked())
    {
        ui.horizontal(|ui| {
            for (style, verb, ground) in [(Style::Gained, "gained", &diff.gained), (Style::Lost, "lost", &diff.lost)] {
                let (rect, _) = ui.allocate_exact_size(egui::vec2(14.0, 11.0), egui::Sense::hover());
                super::show::swatch(ui.painter(), rect, style);
                ui.label(format!("{} {verb}  ", length(ground.area()))).named(verb);
            }
        });
        let [old, new] = [before, after].map(|baked| baked.mesh());
        let polygons = [old, new].map(|mesh| grouped(mesh.polygon_count())).join(" → ");
        note(ui, format!("Polygons {polygons} · islands {} → {}", old.island_count(), new.island_count()));
        let islands = [(true, diff.split, "split"), (false, diff.joined, "formed by joining")]
            .into_iter()
            .filter(|change| change.1 > 0);
        for (is_worse, text) in islands
            .map(|(is_worse, count, verb)| (is_worse, format!("{} {verb}", counted(count, "island"))))
            .chain(diff.probes.clone())
        {
            ui.label(RichText::new(text).small().color(if is_worse { theme::TROUBLE } else { theme::GOOD }));
        }
    }
    ui.horizontal(|ui| {
        if ui.button("Side by side").named("compare pinned").clicked() {
            model.compare([Source::Pinned, Source::Current]);
        }
        if ui.button("Pin this instead").clicked() {
            model.pinned = results.baker.baked().cloned();
        }
        if ui.button("Unpin").clicked() {
            model.unpin();
        }
    });
}
