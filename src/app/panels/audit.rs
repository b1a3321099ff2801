//! The Audit section: how far A* is from the shortest path on random routes.

use egui_macroquad::egui::{self, Ui};
use egui_plot::{Line, PlotPoints};

use super::widgets::{fixed_plot, note};
use crate::app::model::Model;
use crate::app::named::Named;
use crate::app::results::Results;
use crate::app::theme;
use crate::diagnose::{Audit, Sample};
use crate::geometry::space::Volume;
use crate::overlay::Layer;
use crate::words::counted;

pub fn show(ui: &mut Ui, model: &mut Model, results: &Results) {
    let tip = "Holds A* against the exact shortest path on a thousand random routes, in the background, and again after each change.";
    ui.checkbox(&mut model.wants_audit, "Sample 1,000 routes").on_hover_text(tip).named("audit");
    if !model.wants_audit {
        return;
    }
    let Some(audit) = results.audit.fresh() else {
        ui.add(egui::ProgressBar::new(results.audit.progress().map_or(0.0, |(_, share)| share)).desired_height(6.0));
        return;
    };
    let Some(worst) = audit.samples.first() else {
        let has_mesh = results.baker.baked().is_some_and(|baked| baked.mesh().polygon_count() > 0);
        let no_exact =
            "Costs or links bear on every route, so none has an exact length. Untick the links and set each cost to 1.";
        note(ui, if has_mesh { no_exact } else { "There is no mesh." });
        return;
    };
    let summary = format!(
        "{:.2}% over the shortest on average and {:.1}% at worst, in {}.",
        audit.mean() * 100.0,
        worst.excess * 100.0,
        counted(audit.samples.len(), "route")
    );
    note(ui, summary).named("audit summary");
    let clicked = plot(ui, audit);
    if let Some(sample) = ui.button("Jump to the worst").named("worst").clicked().then_some(worst).or(clicked) {
        model.ends = Some(sample.ends);
        let ends = sample.ends.map(|end| glam::DVec3::from(end.xyz()));
        model.prefs.layers.extend([Layer::ExactPath, Layer::FunnelPath]);
        model.view.to_frame = Some(Volume::of(ends).widened(0.4 * ends[0].distance(ends[1])).corners());
    }
}

/// Each route's excess, worst first. Returns the route that was clicked.
fn plot<'a>(ui: &mut Ui, audit: &'a Audit) -> Option<&'a Sample> {
    let points: PlotPoints =
        audit.samples.iter().enumerate().map(|(rank, sample)| [rank as f64, sample.excess * 100.0]).collect();
    let at_rank = |rank: f64| audit.samples.get(rank.round().max(0.0) as usize);
    let plot = fixed_plot("audit").height(120.0).include_y(1.0);
    let plot = plot.y_axis_formatter(|mark, _| format!("{}%", mark.value)).y_axis_min_width(28.0);
    let plot = plot.label_formatter(|_, point| {
        at_rank(point.x).map_or_else(String::new, |sample| format!("{:.1}% over", sample.excess * 100.0))
    });
    let shown = plot.show(ui, |plot| {
        plot.line(Line::new("excess", points).color(theme::CAUTION).fill(0.0));
        plot.pointer_coordinate()
    });
    note(ui, "Worst first. Click a route to see it.");
    at_rank(shown.inner.filter(|_| shown.response.clicked())?.x)
}
