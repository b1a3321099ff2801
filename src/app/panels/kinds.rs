//! The Areas and links section: the cost of each kind, and whether paths may use it.

use std::collections::BTreeMap;

use egui_macroquad::egui::{self, Ui};

use super::widgets::{TAIL_WIDTH, note, number, reset_button};
use crate::app::model::Model;
use crate::app::named::Named;
use crate::mesh::{Kind, KindId, NavMesh};
use crate::overlay::Style;
use crate::scene::MAX_COST;
use crate::words::printable;

pub fn show(ui: &mut Ui, model: &mut Model, mesh: &NavMesh) {
    let mut kinds: BTreeMap<&str, (&Kind, Style)> = BTreeMap::new();
    for (index, kind) in mesh.kinds.iter().enumerate() {
        let style = if mesh.links.hops.iter().any(|hop| hop.kind.0 as usize == index) {
            Style::Link
        } else {
            Style::Area(Style::area_shade(KindId(index as u32)))
        };
        kind.names().for_each(|name| _ = kinds.entry(name).or_insert((kind, style)));
    }
    let filter = &mut model.filter;
    let scene = &mut model.document.scene;
    for (name, (kind, style)) in kinds {
        ui.horizontal(|ui| {
            let (rect, _) = ui.allocate_exact_size(egui::vec2(14.0, 11.0), egui::Sense::hover());
            super::show::swatch(ui.painter(), rect, style);
            let mut is_open = !filter.shuts(kind);
            let tick = ui
                .checkbox(&mut is_open, printable(name))
                .on_hover_text("Untick to keep paths off it, as when a door is shut.");
            match tick.named(&format!("allow {name}")).changed().then_some(is_open) {
                Some(true) => filter.open(name),
                Some(false) => _ = filter.excluded.insert(name.to_owned()),
                None => {}
            }
            ui.add_space((ui.available_width() - TAIL_WIDTH + ui.spacing().item_spacing.x).max(0.0));
            let mut cost = scene.cost_of(name).unwrap_or(kind.cost);
            let tip = "For an area, the cost of each unit of length. For a link, a factor on its own cost.";
            let field = number(ui, &mut cost, 0.001..=MAX_COST, 0.02, "×").on_hover_text(tip);
            if field.named(&format!("cost of {name}")).changed() {
                scene.set_cost(name, cost);
            }
            if reset_button(ui, scene.costs.contains_key(name), "Back to its own cost") {
                scene.costs.remove(name);
            }
        });
    }
    note(ui, "Costs are saved and exported. Ticks are only for trying routes.");
}
