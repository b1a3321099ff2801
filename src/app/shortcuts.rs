//! Keys that work anywhere, except while a field has the keyboard.

use egui_macroquad::egui::{self, Key, KeyboardShortcut, Modifiers};

use super::model::{Command, Drawer, Model, Purpose};
use super::results::Results;
use super::tools::{ToolKind, Tools};
use crate::geometry::Point;
use crate::overlay::{Layer, Shown};

const fn command(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

const fn shifted(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), key)
}

/// The File menu. A shortcut with Shift comes before the same one without, which would also match it.
pub const FILE_COMMANDS: [(&str, KeyboardShortcut, Command); 8] = [
    ("New", command(Key::N), Command::New),
    ("Open…", command(Key::O), Command::Choose(Purpose::Open)),
    ("Open by path…", command(Key::L), Command::TypePath(Purpose::Open)),
    ("Save as…", shifted(Key::S), Command::Choose(Purpose::SaveAs)),
    ("Save", command(Key::S), Command::Save),
    ("Export again", shifted(Key::E), Command::ExportAgain),
    ("Export view…", command(Key::E), Command::Choose(Purpose::ExportView)),
    ("Quit", command(Key::Q), Command::Quit),
];
pub const UNDO: KeyboardShortcut = command(Key::Z);
pub const REDO: KeyboardShortcut = shifted(Key::Z);

/// `pointer` is the place in the world that the user is looking at.
pub fn handle(ctx: &egui::Context, model: &mut Model, results: &Results, tools: &mut Tools, pointer: Point) {
    let is_typing = ctx.wants_keyboard_input();
    ctx.input_mut(|input| {
        for (_, shortcut, command) in FILE_COMMANDS {
            if input.consume_shortcut(&shortcut) {
                model.commands.push(command);
            }
        }
        if is_typing {
            return;
        }
        for event in input.events.clone() {
            if let egui::Event::Key { key, pressed: true, modifiers, .. } = event
                && !tools.active_mut().key(key, modifiers, model)
            {
                press(key, modifiers, model, results, tools, pointer);
            }
        }
    });
}

fn press(key: Key, modifiers: Modifiers, model: &mut Model, results: &Results, tools: &mut Tools, pointer: Point) {
    match (key, modifiers.command, &mut model.replay) {
        (Key::Z, true, _) if !modifiers.shift => model.document.undo(),
        (Key::Z | Key::Y, true, _) => model.document.redo(),
        (_, true, _) => {}
        (Key::ArrowLeft | Key::ArrowRight, _, Some(playback)) => {
            playback.step_by(if key == Key::ArrowLeft { -1.0 } else { 1.0 })
        }
        (Key::Enter, _, Some(playback)) => playback.is_playing ^= true,
        (Key::R | Key::Escape, _, Some(_)) => model.replay = None,
        (Key::R, ..) => model.start_replay(pointer),
        (Key::Escape, ..) => (model.notice, model.comparison) = (None, None),
        (Key::F, ..) => model.view.frame(&model.document.scene),
        (Key::T, ..) => model.view.is_3d ^= true,
        (Key::PageUp | Key::PageDown, ..) => {
            let mesh = results.baker.baked().map(|baked| baked.mesh());
            model.view.move_ceiling(key == Key::PageUp, &model.document, mesh);
        }
        (Key::P, ..) => tools.choose(ToolKind::Path),
        (Key::E, ..) => tools.choose(ToolKind::Edit),
        (Key::M, ..) => tools.choose(ToolKind::Crowd),
        (Key::C, ..) => model.toggle(Layer::Clearance),
        (Key::I, ..) => model.toggle_drawer(Drawer::Findings),
        (Key::L, ..) => model.toggle_drawer(Drawer::Level),
        (Key::F1 | Key::H, ..) => model.shows_help = true,
        (Key::Num1, ..) => model.show_stage(Shown::Outline),
        (Key::Num2, ..) => model.show_stage(Shown::Ears),
        (Key::Num3, ..) => model.show_stage(Shown::Flipped),
        (Key::Num4, ..) => model.show_stage(Shown::Merged),
        (Key::Num5 | Key::Num6 | Key::Num7 | Key::Num8, ..) if model.document.scene.bake_kind().is_heightfield() => {
            model.show_stage(Shown::GROUND_STAGES[key as usize - Key::Num5 as usize])
        }
        _ => {}
    }
}
