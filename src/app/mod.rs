//! The window. What the user has chosen is the `model`; workers derive the `results` from it; `panels`, `canvas` and
//! `tools` show both and change the model; `platform` is all that touches macroquad.

mod canvas;
mod compose;
mod document;
mod files;
mod inspect;
mod launch;
mod model;
mod named;
mod panels;
mod platform;
mod prefs;
mod results;
mod shortcuts;
mod theme;
mod tools;
mod worker;

use egui_macroquad::egui;

pub use launch::Launch;
#[cfg(windows)]
pub use platform::console;

/// The window's whole state, apart from what `platform` holds.
struct App {
    model: model::Model,
    results: results::Results,
    files: files::Files,
    tools: tools::Tools,
    canvas: canvas::Canvas,
}

impl App {
    fn new(model: model::Model) -> Self {
        Self {
            files: files::Files::new(&model.document),
            model,
            results: Default::default(),
            tools: Default::default(),
            canvas: Default::default(),
        }
    }

    /// Lays out one frame, and returns what is to be drawn under the panels.
    fn frame(&mut self, ctx: &egui::Context) -> Vec<compose::PaneContent> {
        let Self { model, results, files, tools, canvas } = self;
        // The Escape or the click that closes a menu does nothing else.
        let is_menu_open = panels::take_is_menu_open(ctx);
        let is_closing_a_menu = is_menu_open && ctx.input(|input| input.key_pressed(egui::Key::Escape));
        if !files.is_asking() && !model.shows_help && !is_closing_a_menu {
            canvas.catch_up(ctx, model, results, tools);
            shortcuts::handle(ctx, model, results, tools, canvas.pointer());
        }
        tools.follow(model);
        panels::menu(ctx, model, results, tools);
        panels::status(ctx, model, results, tools, canvas);
        panels::side(ctx, model, results, tools);
        panels::toolbar(ctx, model, results, tools, || canvas.middle(results));
        panels::drawer(ctx, model, results, tools);
        panels::replay(ctx, model, results);
        let panes = canvas.show(ctx, model, results, tools, is_menu_open);
        panels::scale_control(ctx, model, results, canvas);
        panels::cards(ctx, model, results, canvas, tools.kind() == tools::ToolKind::Edit);
        panels::view_controls(ctx, model, canvas.rect());
        panels::help(ctx, model);
        files.update(ctx, model, &panes);

        // A drag or a typed number is one step to undo, however many frames it took.
        if !ctx.input(|input| input.pointer.any_down()) && !ctx.wants_keyboard_input() {
            model.document.settle();
        }
        panes
    }

    /// Whether frames should keep coming without any input.
    fn needs_frames(&self) -> bool {
        self.is_busy() || self.results.crowd.is_moving()
    }

    fn is_busy(&self) -> bool {
        self.results.is_busy()
            || self.files.is_busy()
            || self.model.replay.as_ref().is_some_and(|replay| replay.is_playing)
    }
}
