//! The Level drawer: the scene's shapes and links, and its imports' parts and materials.

use egui_macroquad::egui::{self, Align, Layout, RichText, Ui};

use super::import;
use super::widgets::{brief, choice, note};
use crate::app::model::Model;
use crate::app::named::Named;
use crate::app::results::Results;
use crate::app::theme;
use crate::app::tools::{Selection, ToolKind, Tools};
use crate::formats::{Markable, Palette};
use crate::overlay::Style;
use crate::scene::{Import, Marking, Origin, Part, Scene};
use crate::words::{counted, printable};

const ROW_HEIGHT: f32 = 20.0;
/// What the selected part's controls take at the foot of the drawer.
const FOOT_HEIGHT: f32 = 146.0;

#[derive(Clone)]
enum Row<'a> {
    Heading(String),
    /// With its title, and what it is.
    Own(Selection, String, &'static str),
    /// A material has its colour, if that is known.
    Imported(Markable, Option<&'a Part>, Option<[u8; 3]>),
}

/// The rows whose titles contain `filter`, which is in lower case.
fn rows<'a>(scene: &Scene, import: Option<&'a Import>, palette: Option<&Palette>, filter: &str) -> Vec<Row<'a>> {
    let title = |name: &Option<String>, kind: &str, id: usize| {
        name.as_deref().map_or_else(|| format!("{kind} {}", id + 1), printable)
    };
    let shapes = scene
        .pieces()
        .map(|(id, it)| Row::Own(Selection::Piece(id), title(&it.name, it.role.key(), id.0), it.role.key()));
    let links =
        scene.links.iter().map(|(id, link)| Row::Own(Selection::Link(id), title(&link.name, "link", id), "link"));
    let levels = || import.into_iter().map(|import| &*import.level);
    let parts = levels()
        .flat_map(|level| &level.parts)
        .map(|part| Row::Imported(Markable::Part(part.name.clone()), Some(part), None));
    let materials = levels()
        .flat_map(|level| &level.materials)
        .map(|name| Row::Imported(Markable::Material(name.clone()), None, palette.and_then(|it| it.color_of(name))));
    let greys = levels().flat_map(|level| &level.greys).map(|&greys| Row::Imported(Markable::Greys(greys), None, None));
    let groups: [(&str, Vec<Row>); 5] = [
        ("shape", shapes.collect()),
        ("link", links.collect()),
        ("material", materials.collect()),
        (if import.is_some_and(is_flat) { "layer" } else { "part" }, parts.collect()),
        ("grey", greys.collect()),
    ];
    let group = |(noun, mut rows): (&str, Vec<Row<'a>>)| {
        rows.retain(|row| match row {
            _ if filter.is_empty() => true,
            Row::Heading(title) | Row::Own(_, title, _) => title.to_lowercase().contains(filter),
            Row::Imported(part, ..) => part.to_string().to_lowercase().contains(filter),
        });
        (!rows.is_empty()).then(|| Row::Heading(counted(rows.len(), noun))).into_iter().chain(rows)
    };
    groups.into_iter().flat_map(group).collect()
}

fn is_flat(import: &Import) -> bool {
    matches!(import.level.origin, Origin::Tiled | Origin::Svg)
}

pub fn show(ui: &mut Ui, model: &mut Model, results: &Results, tools: &mut Tools) {
    let (id, scene) = (ui.id().with("level"), model.document.scene.clone());
    let (mut index, mut filter, was_selected) =
        ui.data(|data| data.get_temp::<(usize, String, Option<_>)>(id)).unwrap_or_default();
    let selected = (tools.edit.selection.last().copied(), model.selected_part.clone());
    // What was picked in the view is brought into sight.
    let is_new = was_selected.as_ref() != Some(&selected);
    index =
        selected.1.as_ref().filter(|_| is_new).map_or(index, |part| part.0).min(scene.imports.len().saturating_sub(1));
    let before = model.changed_imports.get(&index).or(scene.imports.get(index)).cloned();
    let mut import = before.clone();
    if let Some(import) = &mut import {
        let names: Vec<(usize, String)> =
            scene.imports.iter().map(|import| printable(&import.path)).enumerate().collect();
        if names.len() > 1 {
            choice(ui, "import", &mut index, &names, 240.0);
        }
        egui::CollapsingHeader::new(theme::strong("How the file is read"))
            .default_open(true)
            .show_unindented(ui, |ui| import::options(ui, import, model.document.side));
        ui.separator();
    }
    ui.add(
        egui::TextEdit::singleline(&mut filter).hint_text("Filter by name").desired_width(ui.available_width() - 8.0),
    )
    .named("filter");
    let palette = results.palettes.value().and_then(|palettes| palettes.get(index));
    let rows = rows(&scene, before.as_ref(), palette, &filter.to_lowercase());
    let part = selected.1.as_ref().filter(|part| part.0 == index).map(|part| &part.1);
    let height = ui.available_height() - if import.is_some() { FOOT_HEIGHT } else { 0.0 };
    ui.scope(|ui| {
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y, ui.spacing_mut().button_padding.y) =
            (0.0, ROW_HEIGHT, 0.0);
        let mut area = egui::ScrollArea::vertical().auto_shrink(false).max_height(height);
        let is_selected = |row: &Row| match row {
            Row::Heading(_) => false,
            Row::Own(own, ..) => tools.edit.selection.contains(own),
            Row::Imported(markable, ..) => part == Some(markable),
        };
        if let Some(position) = rows.iter().position(is_selected).filter(|_| is_new) {
            area = area.vertical_scroll_offset((position as f32 * ROW_HEIGHT - height / 2.0).max(0.0));
        }
        area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, shown| {
            rows[shown]
                .iter()
                .for_each(|row| _ = ui.horizontal(|ui| row.show(ui, index, import.as_mut(), model, tools)));
        });
    });
    if let Some(import) = &mut import {
        ui.separator();
        match part {
            Some(part) => {
                ui.add(egui::Label::new(theme::strong(part.to_string())).truncate());
                import::mark(ui, part, import, &mut model.document.scene.costs);
            }
            None => _ = note(ui, "Select one here, or in the view with the Edit tool, to say what it is to an agent."),
        }
    }
    if import != before {
        model.changed_imports.extend(import.map(|import| (index, import)));
    }
    let selected = Some((tools.edit.selection.last().copied(), model.selected_part.clone()));
    ui.data_mut(|data| data.insert_temp(id, (index, filter, selected)));
}

impl Row<'_> {
    fn show(&self, ui: &mut Ui, index: usize, import: Option<&mut Import>, model: &mut Model, tools: &mut Tools) {
        let label = |ui: &mut Ui, is_selected: bool, title: &str| {
            let label = |ui: &mut Ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
                ui.selectable_label(is_selected, title).named(&format!("row {title}")).clicked()
            };
            ui.with_layout(
                Layout::left_to_right(Align::Center).with_main_justify(true).with_main_align(Align::LEFT),
                label,
            )
            .inner
        };
        match (self, import) {
            (Self::Heading(title), _) => _ = ui.label(RichText::new(title).small().color(theme::WEAK)),
            (Self::Own(own, title, kind), _) => {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.add_space(10.0);
                    brief(ui, *kind);
                    if label(ui, tools.edit.selection.contains(own), title) {
                        tools.choose(ToolKind::Edit);
                        tools.edit.choose_pen(Default::default());
                        tools.edit.select(Some(*own), ui.input(|input| input.modifiers.shift));
                        model.selected_part = None;
                    }
                });
            }
            (Self::Imported(markable, part, color), Some(import)) => {
                if let Some(part) = part {
                    ui.add_space(8.0 * part.depth.min(6) as f32);
                    import::included(ui, part, import);
                } else if let Markable::Material(_) = markable {
                    import::material_included(ui, markable, import);
                    let (rect, swatch) = ui.allocate_exact_size(egui::Vec2::splat(13.0), egui::Sense::hover());
                    super::show::swatch(ui.painter(), rect, color.map_or(Style::Level, Style::Material));
                    color.map(|_| swatch.named(&format!("swatch {markable}")));
                }
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.add_space(10.0);
                    match (markable.marking(import), part) {
                        (Some(Marking::Area(area) | Marking::Volume(area) | Marking::Ladder(area)), _) => {
                            let cost = model.document.scene.costs.get(&*area.name).unwrap_or(&area.cost);
                            brief(ui, format!("{:.12} ×{cost}", area.name));
                        }
                        (Some(Marking::Unwalkable), _) => _ = brief(ui, "unwalkable"),
                        (None, Some(part)) if is_flat(import) => import::solid(ui, part, import),
                        _ => {}
                    }
                    let own = Some((index, markable.clone()));
                    if label(ui, model.selected_part == own, &markable.to_string()) {
                        tools.edit.selection.clear();
                        model.selected_part = own.filter(|own| model.selected_part.as_ref() != Some(own));
                    }
                });
            }
            (Self::Imported(..), None) => {}
        }
    }
}
