//! The crowd's controls, its counts, and plots of what it costs.

use egui_macroquad::egui::{self, Ui, vec2};
use egui_plot::{Line, PlotPoints};

use super::show::swatch;
use super::widgets::{TAIL_WIDTH, choice, fixed_height, fixed_plot, fold, note, number, row, tapped_at};
use crate::app::model::{CrowdAction, MOST_AGENTS, Model};
use crate::app::named::Named;
use crate::app::results::{Report, Results, Sample};
use crate::app::theme;
use crate::overlay::STATES;
use crate::words::{duration, grouped, printable};

pub fn show(ui: &mut Ui, model: &mut Model, results: &Results) {
    let Some(report) = results.crowd.report.as_deref() else {
        note(ui, "Placing the agents…");
        return;
    };
    count(ui, model, report, results.crowd.is_behind());
    transport(ui, model, report);
    ui.horizontal(|ui| {
        if ui.button("Scatter (B)").on_hover_text("Sends each agent to a random place.").named("scatter").clicked() {
            model.crowd.actions.push(CrowdAction::Scatter);
        }
        ui.checkbox(&mut model.crowd.shows_paths, "Draw every path")
            .on_hover_text("Complete paths are solid, and partial ones dashed.")
            .named("all paths");
    });
    ui.horizontal(|ui| {
        let tip = "Agents of every profile walk together, each on ground that fits it. Add profiles under Agent.";
        let tick = egui::Checkbox::new(&mut model.crowd.is_mixed, "Mix the profiles");
        ui.add_enabled(!model.document.scene.profiles.is_empty(), tick)
            .on_hover_text(tip)
            .on_disabled_hover_text(tip)
            .named("mix");
        let tip = "The camera follows the selected agent.";
        let tick = egui::Checkbox::new(&mut model.crowd.follows, "Follow");
        let tick = ui.add_enabled(report.selected.is_some(), tick);
        tick.on_hover_text(tip).on_disabled_hover_text("Click an agent first.").named("follow");
    });
    let grid = egui::Grid::new("states").num_columns(2).min_col_width(138.0).min_row_height(16.0).spacing([2.0, 2.0]);
    grid.show(ui, |ui| {
        for (number, ((style, title), count)) in STATES.into_iter().zip(report.counts).enumerate() {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                let (_, rect) = ui.allocate_space(vec2(10.0, 10.0));
                swatch(ui.painter(), rect, style);
                let color = if count > 0 { theme::TEXT } else { theme::WEAK };
                ui.label(egui::RichText::new(format!("{} {title}", grouped(count))).small().color(color));
            });
            if number % 2 == 1 {
                ui.end_row();
            }
        }
    });
    fixed_height(ui, 43.0, |ui| match (&report.shortfall, &report.selected) {
        (Some(shortfall), _) => ui.label(egui::RichText::new(shortfall).small().color(theme::CAUTION)),
        (_, Some(it)) => {
            let profile = it.profile.as_deref().map_or_else(String::new, |name| format!(" ({})", printable(name)));
            ui.small(format!("Agent {}{profile}: {}", it.agent.0 + 1, it.words))
        }
        _ => note(
            ui,
            "Click an agent to see what it is doing, or the ground to spawn one. Right click sends the selected agent, or all.",
        ),
    });
    fold(ui, "What it costs", false, |ui| plots(ui, report));
}

fn count(ui: &mut Ui, model: &mut Model, report: &Report, is_behind: bool) {
    let tip = "How many agents there are. New ones stand idle until they are sent.";
    let (id, most) = (ui.id().with("count"), MOST_AGENTS as f64);
    // The number that was asked for stays on show until the crowd has caught up.
    let asked = ui.data(|data| data.get_temp::<f64>(id)).filter(|_| is_behind);
    let before = asked.unwrap_or(report.counts.iter().sum::<usize>() as f64);
    let mut count = before;
    row(ui, "Agents", tip, |ui| {
        ui.spacing_mut().slider_width = ui.available_width() - TAIL_WIDTH;
        let slider = egui::Slider::new(&mut count, 1.0..=most)
            .logarithmic(true)
            .show_value(false)
            .clamping(egui::SliderClamping::Edits);
        if let Some(share) = tapped_at(&ui.add(slider).on_hover_text(tip).named("Agents slider")) {
            count = most.powf(share);
        }
        number(ui, &mut count, 1.0..=most, before / 100.0 + 0.1, "").on_hover_text(tip).named("Agents");
    });
    ui.data_mut(|data| data.insert_temp(id, count.round()));
    if count.round() != before {
        model.crowd.actions.push(CrowdAction::SetCount(count.round() as usize));
    }
}

fn transport(ui: &mut Ui, model: &mut Model, report: &Report) {
    let crowd = &mut model.crowd;
    row(ui, "Time", "Each tick is a thirtieth of a second, at any speed.", |ui| {
        let mut button = |symbol: &str, tip: &str, name: &str| {
            ui.add(egui::Button::new(symbol).min_size(vec2(30.0, 22.0))).on_hover_text(tip).named(name).clicked()
        };
        crowd.is_paused ^= button(if crowd.is_paused { "▶" } else { "⏸" }, "Play or pause (K)", "pause");
        if button("Step", "One tick (.)", "step") {
            crowd.step();
        }
        let speeds = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0].map(|speed| (speed, format!("{speed}×")));
        choice(ui, "crowd speed", &mut crowd.speed, &speeds, 62.0)
            .on_hover_text("If the machine cannot keep up, time runs slower.");
        note(ui, format!("{:.1} s", report.seconds));
    });
}

/// A plot's title, how to read its value from a sample, and how to format that value.
type Measure = (&'static str, fn(&Sample) -> f64, fn(f64) -> String);

fn plots(ui: &mut Ui, report: &Report) {
    let measures: [Measure; 4] = [
        ("Tick", |sample| sample.tick_millis, |millis| duration(millis / 1e3)),
        ("Queue", |sample| sample.load.queued as f64, |count| grouped(count as usize)),
        ("Tiles", |sample| sample.load.tiles as f64, |count| grouped(count as usize)),
        ("Memory", |sample| sample.load.bytes as f64 / 1e6, |megabytes| format!("{megabytes:.2} MB")),
    ];
    for pair in measures.chunks(2) {
        ui.columns(2, |columns| {
            for (ui, &(title, value, format)) in columns.iter_mut().zip(pair) {
                let latest = report.samples.back().map_or_else(String::new, |last| format(value(last)));
                note(ui, format!("{title}  {latest}"));
                let points: PlotPoints = report.samples.iter().map(|sample| [sample.seconds, value(sample)]).collect();
                let plot = fixed_plot(title).height(38.0).min_size(vec2(40.0, 30.0)).show_axes(false).show_grid(false);
                let plot = plot
                    .label_formatter(move |name, point| if name.is_empty() { String::new() } else { format(point.y) });
                plot.show(ui, |plot| plot.line(Line::new(title, points).color(theme::ACCENT).fill(0.0)));
            }
        });
    }
}
