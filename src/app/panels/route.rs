//! The Path section: the two ends, the search, and its result.

use egui_macroquad::egui::{RichText, Ui};

use super::widgets::{choice, note, parsed_field, reset_button, row};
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
        let fields = [
            ("Start", "Type x, z or x, y, z, or click the scene."),
            ("Goal", "Type x, z or x, y, z, or right click the scene."),
        ];
        for (end, (label, tip)) in fields.into_iter().enumerate() {
            if model.has_heights() {
                if end == 1 {
                    ui.end_row();
                }
                row(ui, label, tip, |_| {});
            } else {
                ui.label(label).on_hover_text(tip);
            }
            let numbers = model.ends.map_or_else(Vec::new, |ends| ends[end].numbers());
            let shown: Vec<String> = numbers.iter().map(|value| ((value * 1e3).round() / 1e3).to_string()).collect();
            if let Some(at) = parsed_field(ui, &label.to_lowercase(), shown.join(", "), width, parse_point) {
                model.set_end(end, at);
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
    ui.label(RichText::new(format!("{mark} {}", route.outcome(goal))).color(color));
    if route.status == Status::OffMesh {
        note(ui, format!("An end may move up to {} to reach it.", length(model.document.agent().snap())));
        return;
    }
    let walk = route.length() / model.document.agent().speed;
    let (nodes, time) = (counted(route.expanded, "node"), duration(search.time.as_secs_f64()));
    note(ui, format!("{nodes} expanded in {time} · {walk:.1} s to walk"));
    if !route.hops.is_empty() {
        note(ui, format!("It takes {}, drawn dotted.", counted(route.hops.len(), "link")));
    }
    let wants_exact = model.prefs.layers.contains(&Layer::ExactPath) || model.prefs.search == SearchChoice::Exact;
    match search.excess().zip(search.shortest) {
        Some((excess, shortest)) => {
            _ = note(ui, format!("{excess:.2}% over the exact shortest path of {}.", length(shortest)))
        }
        None if wants_exact && !route.is_shortest_in_plan => {
            _ = note(ui, "No exact path: the costs of areas bear on this route, so A* is used.")
        }
        None => {}
    }
    results.baker.baked().and_then(|baked| route.moves(baked.mesh())).into_iter().for_each(|moves| _ = note(ui, moves));
}

/// Parses `x, z` or `x, y, z`, with commas, spaces or brackets.
fn parse_point(text: &str) -> Option<Point> {
    let words = text.split(|c: char| c.is_whitespace() || ",;[]()".contains(c)).filter(|word| !word.is_empty());
    let numbers: Vec<f64> = words.map(|word| word.replace('−', "-").parse().ok()).collect::<Option<_>>()?;
    Point::from_numbers(&numbers).filter(|point| check_point(point).is_ok())
}
