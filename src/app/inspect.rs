//! Lets a test that drives the real window see into it. If `NAVSCOPE_STATE_FILE` names a file, each frame writes the
//! window's state there, with the place of every named control.

use std::path::PathBuf;

use egui_macroquad::egui::{self, Id, Rect};
use serde_json::{Value, json};

use super::App;
use super::named::Controls;

pub struct Inspector {
    file: Option<PathBuf>,
    frames: u64,
    /// A result that arrives during a frame is only in the panels of the next.
    was_busy: bool,
}

impl Inspector {
    pub fn from_environment() -> Self {
        Self { file: std::env::var_os("NAVSCOPE_STATE_FILE").map(PathBuf::from), frames: 0, was_busy: true }
    }

    pub fn report(&mut self, ctx: &egui::Context, app: &App, uploads: usize, is_uploading: bool, seconds: f64) {
        let controls = ctx.data_mut(|data| std::mem::take(data.get_temp_mut_or_default::<Controls>(Id::NULL)));
        let Some(file) = &self.file else { return };
        self.frames += 1;
        let corners = |rect: Rect| {
            json!([rect.min.x, rect.min.y, rect.max.x, rect.max.y].map(|value| value * ctx.pixels_per_point()))
        };
        let mut state = state_of(app);
        state["controls"] =
            controls.into_iter().map(|(name, rect)| (name, corners(rect))).collect::<serde_json::Map<_, _>>().into();
        state["canvas"] = corners(app.canvas.rect());
        let is_busy = app.is_busy() || is_uploading;
        state["busy"] = json!(is_busy || self.was_busy);
        self.was_busy = is_busy;
        state["uploads"] = json!(uploads);
        state["frame"] = json!(self.frames);
        state["frame_millis"] = json!(seconds * 1e3);
        let draft = file.with_extension("draft");
        let _ = std::fs::write(&draft, state.to_string()).and_then(|()| std::fs::rename(draft, file));
    }
}

fn state_of(App { model, results, canvas, tools, .. }: &App) -> Value {
    let route = results.main_pane().found().map(|search| &search.route);
    let explanation = results.explanation.fresh().map(|(explanation, _)| explanation);
    json!({
        "title": model.document.title,
        "unsaved": model.document.has_unsaved_edits(),
        "pieces": model.document.scene.pieces().count(),
        "radius": model.document.agent().radius,
        "baking": results.baker.is_busy(),
        "bake_millis": results.baker.baked().map(|baked| baked.elapsed.as_secs_f64() * 1e3),
        "area": results.baker.baked().map(|baked| baked.mesh().area()),
        "ends": model.ends.map(|ends| ends.map(|end| end.numbers())),
        "status": route.map(|route| route.status.key()),
        "length": route.map(|route| route.length()),
        "cause": explanation.map(|explanation| explanation.cause.key()),
        "message": explanation.map(|explanation| &explanation.message),
        "probes": results.probes.fresh().map(|probes| probes.iter().map(|result| result.passed).collect::<Vec<_>>()),
        "panes": model.sides().iter().zip(&results.panes).map(|(side, pane)| pane.baked.as_ref().map(|baked| side.shown.counts(baked))).collect::<Vec<_>>(),
        "shown_radius": results.main_pane().baked.as_ref().map(|baked| baked.scene.agent.radius),
        "replay": results.step.fresh().map(|(caption, _)| caption),
        "hover": canvas.hover.as_ref().map(|hover| &hover.text),
        "pointer": canvas.hover.as_ref().map(|hover| super::panels::coordinates(hover.picked.point, model)),
        "notice": model.notice.as_ref().map(|notice| &notice.text),
        "center": canvas.camera.center.to_array(),
        "axes": [canvas.camera.scale, canvas.camera.scale * canvas.camera.basis()[1].z.signum()],
        "orbit": canvas.camera.orbit.map(|orbit| [orbit.turn, orbit.tilt]),
        "target": canvas.camera.target().to_array(),
        "basis": canvas.camera.basis().map(|axis| axis.to_array()),
        "convergence": canvas.camera.convergence(),
        "crowd": results.crowd.report.as_ref().map(|report| json!({
            "counts": report.counts, "center": report.center.to_array(), "seconds": report.seconds, "moving": report.is_moving,
            "tiles": report.baked.as_ref().map(|baked| baked.tiles.len()), "selected": report.selected.as_ref().map(|selected| &selected.words),
            "trail": report.selected.as_ref().map(|selected| selected.trail.len()),
        })),
        "selected": tools.edit.selection.len(),
        "part": model.selected_part.as_ref().map(|(_, part)| part.to_string()),
        "links": results.baker.baked().map(|baked| baked.mesh().links.in_order().len()),
        "findings": results.findings.list.fresh().map(|listed| listed.rows.iter().map(|row| format!("{:?}", row.trouble)).collect::<Vec<_>>()),
        "doors": results.findings.doors.fresh().map(|(doors, _)| doors.iter().map(|door| door.is_open).collect::<Vec<_>>()),
        "lost": results.diff.fresh().map(|(diff, _)| diff.difference.lost),
        "at": explanation.and_then(|explanation| explanation.at).map(|at| at.to_array()),
        "ceiling": model.view.ceiling,
        "defects": results.baker.baked().map(|baked| baked.defects().len()),
    })
}
