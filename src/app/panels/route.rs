//! The Path section: the two ends, the search, and its result.

use egui_macroquad::egui::{Label, RichText, Ui};

use super::widgets::{brief, choice, note, parsed_field, reset_button, row};
use crate::app::model::Model;
use crate::app::prefs::SearchChoice;
use crate::app::results::Results;
use crate::app::theme;
use crate::geometry::Point;
use crate::overlay::{Layer, Search};
use crate::path::Status;
use crate::scene::check_point;
use crate::words::{counted, duration, length};

pub fn show(ui: &mut Ui, model: &mut Model, results: &Results) {
    // With heights, each end has three numbers and needs a line of its own.
    let width = if model.has_heights() { 180.0 } else { 94.0 };
    ui.horizontal_wrapped(|ui| {
        let axes = model.axis_names(model.has_heights()).join(", ");
        for (end, (label, click)) in [("Start", "click"), ("Goal", "right click")].into_iter().enumerate() {
            let tip = &format!("Type {axes}, or {click} the scene.");
            if model.has_heights() {
                if end == 1 {
                    ui.end_row();
                }
                row(ui, label, tip, |_| {});
            } else {
                ui.label(label).on_hover_text(tip);
            }
            let numbers = model.ends.map_or_else(Vec::new, |ends| model.axes.numbers(ends[end]));
            // Adding zero turns -0 into 0.
            let shown: Vec<String> =
                numbers.iter().map(|value| ((value * 1e3).round() / 1e3 + 0.0).to_string()).collect();
            if let Some(at) = parsed_field(ui, &label.to_lowercase(), shown.join(", "), width, parse_point) {
                model.set_end(end, model.axes.meant(at));
            }
        }
    });
    let tip = "Where A* measures its way. Midpoints and centres are common, and choose worse corridors: tick Exact path to see by how much.";
    row(ui, "Search", tip, |ui| {
        let options = [
            (SearchChoice::Crossings, "A*, line crossings"),
            (SearchChoice::Midpoints, "A*, portal midpoints"),
            (SearchChoice::Centers, "A*, polygon centres"),
            (SearchChoice::Exact, "Exact shortest path"),
        ];
        choice(ui, "search", &mut model.prefs.search, &options, 188.0).on_hover_text(tip);
        if reset_button(ui, model.prefs.search != SearchChoice::default(), "Back to A* with line crossings") {
            model.prefs.search = SearchChoice::default();
        }
    });
    match results.main_pane().found().zip(model.ends) {
        Some((search, [_, goal])) => outcome(ui, search, goal, model, results),
        None => _ = note(ui, "Click a start and a goal on the mesh."),
    }
}

fn outcome(ui: &mut Ui, search: &Search, goal: Point, model: &Model, results: &Results) {
    let route = &search.route;
    let (mark, color) = if route.status == Status::Complete { ("✓", theme::GOOD) } else { ("✗", theme::TROUBLE) };
    ui.add(Label::new(RichText::new(format!("{mark} {}", route.outcome(goal))).color(color)).truncate());
    if route.status == Status::OffMesh {
        brief(ui, format!("An end may move up to {} to reach it.", length(model.document.agent().snap())));
        return;
    }
    let wants_exact = model.prefs.layers.contains(&Layer::ExactPath) || model.prefs.search == SearchChoice::Exact;
    let has_none = wants_exact && !route.is_shortest_in_plan;
    let facts = [
        search
            .excess()
            .zip(search.shortest)
            .map(|(excess, shortest)| format!("{excess:.2}% over the exact {}", length(shortest))),
        has_none.then(|| "no exact path, as areas' costs bear on it".to_owned()),
        (!route.hops.is_empty()).then(|| counted(route.hops.len(), "link")),
        Some(format!("{:.1} s to walk", route.length() / model.document.agent().speed)),
        Some(format!("{} in {}", counted(route.expanded, "node"), duration(search.time.as_secs_f64()))),
        results.baker.baked().and_then(|baked| route.moves(baked.mesh())),
    ];
    brief(ui, facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
}

/// Parses `x, z` or `x, y, z`, with commas, spaces or brackets.
fn parse_point(text: &str) -> Option<Point> {
    let words = text.split(|c: char| c.is_whitespace() || ",;[]()".contains(c)).filter(|word| !word.is_empty());
    let numbers: Vec<f64> = words.map(|word| word.replace('−', "-").parse().ok()).collect::<Option<_>>()?;
    Point::from_numbers(&numbers).filter(|point| check_point(point).is_ok())
}
