//! The Areas and links section: the query's costs and exclusions.

use std::collections::BTreeMap;

use egui_macroquad::egui::{self, Ui};

use super::widgets::{TAIL_WIDTH, note, number, reset_button};
use crate::app::model::Model;
use crate::app::named::Named;
use crate::mesh::{KindId, NavMesh};
use crate::overlay::Style;
use crate::scene::MAX_COST;
use crate::words::printable;

pub fn show(ui: &mut Ui, model: &mut Model, mesh: &NavMesh) {
    let mut kinds: BTreeMap<&String, (f64, Style)> = BTreeMap::new();
    for (index, kind) in mesh.kinds.iter().enumerate() {
        let style = if mesh.links.hops.iter().any(|hop| hop.kind.0 as usize == index) {
            Style::Link
        } else {
            Style::Area(Style::area_shade(KindId(index as u32)))
        };
        kind.name.iter().for_each(|name| _ = kinds.entry(name).or_insert((kind.cost, style)));
    }
    let filter = &mut model.filter;
    for (name, (own_cost, style)) in kinds {
        ui.horizontal(|ui| {
            let (rect, _) = ui.allocate_exact_size(egui::vec2(14.0, 11.0), egui::Sense::hover());
            super::show::swatch(ui.painter(), rect, style);
            let mut is_open = !filter.excluded.contains(name);
            let tick = ui
                .checkbox(&mut is_open, printable(name))
                .on_hover_text("Untick to keep paths off it, as when a door is shut.");
            if tick.named(&format!("allow {name}")).changed() && !filter.excluded.remove(name) {
                filter.excluded.insert(name.clone());
            }
            ui.add_space((ui.available_width() - TAIL_WIDTH + ui.spacing().item_spacing.x).max(0.0));
            let mut cost = filter.costs.get(name).copied().unwrap_or(own_cost);
            let tip = "For an area, the cost of each unit of length. For a link, a factor on its own cost.";
            if number(ui, &mut cost, 0.001..=MAX_COST, 0.02, "×").on_hover_text(tip).changed() {
                filter.costs.insert(name.clone(), cost);
            }
            if reset_button(ui, filter.costs.contains_key(name), "Back to the scene's cost") {
                filter.costs.remove(name);
            }
        });
    }
    note(ui, "These belong to the query: nothing is rebaked or saved.");
}
