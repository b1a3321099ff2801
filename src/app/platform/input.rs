//! Corrects egui-macroquad's handling of the keyboard and the wheel.
//!
//! On X11 a key event carries the modifiers from before it, so that crate reads Ctrl inverted; it also scrolls 90 times
//! too slowly, and drops the function keys. Its pointer events are sound, and are kept.

use egui_macroquad::egui::{self, Event, Key, Modifiers, PointerButton, Vec2};
use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::miniquad::{EventHandler, KeyCode, KeyMods, MouseButton, window};

const POINTS_PER_NOTCH: f32 = 50.0;
/// What the system reports for one notch of a wheel. macOS reports points, as a trackpad moves them.
const NOTCH: f32 = if cfg!(target_os = "windows") {
    120.0
} else if cfg!(target_os = "macos") {
    POINTS_PER_NOTCH
} else {
    1.0
};

#[derive(Default)]
pub struct Input {
    subscriber: usize,
    held: KeyMods,
    /// The modifiers that were held at a click in this frame, which may have been released since.
    clicked_with: Option<KeyMods>,
    events: Vec<Event>,
    scroll: Vec2,
    was_used: bool,
    window_size: (f32, f32),
    has_lost_focus: bool,
    /// Whether a key is named by its place on a US keyboard, and its character comes after it.
    is_by_position: bool,
}

impl Input {
    pub fn new() -> Self {
        Self { subscriber: register_input_subscriber(), is_by_position: !cfg!(target_os = "linux"), ..Self::default() }
    }

    /// Takes in the events since the last frame, and returns whether there were any.
    pub fn gather(&mut self) -> bool {
        let subscriber = self.subscriber;
        repeat_all_miniquad_input(self, subscriber);
        let is_resized = std::mem::replace(&mut self.window_size, window::screen_size()) != self.window_size;
        std::mem::take(&mut self.was_used) || is_resized
    }

    /// Replaces egui's key, text and wheel events with those gathered here. Call it first in a frame.
    pub fn correct(&mut self, ctx: &egui::Context) {
        ctx.input_mut(|input| {
            input.modifiers = modifiers(self.clicked_with.take().unwrap_or(self.held));
            input.events.retain(|event| {
                !matches!(
                    event,
                    Event::Key { .. } | Event::Text(_) | Event::Copy | Event::Cut | Event::MouseWheel { .. }
                )
            });
            input
                .events
                .extend(self.events.drain(..).flat_map(|event| for_the_clipboard(&event).into_iter().chain([event])));
            // Keys and buttons that are released in another window send no event here.
            if std::mem::take(&mut self.has_lost_focus) {
                input.keys_down.clear();
                release_buttons(input);
            }
            input.smooth_scroll_delta = std::mem::take(&mut self.scroll);
        });
    }

    fn key(&mut self, code: KeyCode, before: KeyMods, pressed: bool) {
        (self.held, self.was_used) = (before, true);
        match code {
            KeyCode::LeftControl | KeyCode::RightControl => self.held.ctrl = pressed,
            KeyCode::LeftShift | KeyCode::RightShift => self.held.shift = pressed,
            KeyCode::LeftAlt | KeyCode::RightAlt => self.held.alt = pressed,
            KeyCode::LeftSuper | KeyCode::RightSuper => self.held.logo = pressed,
            _ => {}
        }
        let modifiers = modifiers(self.held);
        self.events.extend(key_of(code).map(|key| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers,
        }));
    }
}

/// The key at a `position` that typed `character`.
fn by_character(position: Key, character: char) -> Key {
    let letter = match character {
        _ if matches!(position, Key::Enter | Key::Tab | Key::Backspace) => return position,
        // What Windows sends for Ctrl with a letter.
        '\u{1}'..='\u{1a}' => char::from(b'a' + character as u8 - 1),
        _ => character,
    };
    let concerns_a_letter = letter.is_ascii_alphabetic() || (Key::A..=Key::Z).contains(&position);
    Key::from_name(&letter.to_string()).filter(|_| concerns_a_letter).unwrap_or(position)
}

/// What a key means to a field of text. The key is passed on too, for the tools.
fn for_the_clipboard(event: &Event) -> Option<Event> {
    let Event::Key { key, pressed: true, modifiers: Modifiers { command: true, .. }, .. } = event else { return None };
    match key {
        Key::C => Some(Event::Copy),
        Key::X => Some(Event::Cut),
        Key::V => window::clipboard_get().map(|text| Event::Paste(text.trim_end_matches(['\r', '\n']).to_owned())),
        _ => None,
    }
}

fn release_buttons(input: &mut egui::InputState) {
    let Some(pos) = input.pointer.latest_pos().filter(|_| input.pointer.any_down()) else { return };
    let buttons = [PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle];
    input.events.extend(buttons.map(|button| Event::PointerButton {
        pos,
        button,
        pressed: false,
        modifiers: Modifiers::NONE,
    }));
    input.pointer = egui::PointerState::default();
}

impl EventHandler for Input {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn mouse_motion_event(&mut self, _: f32, _: f32) {
        self.was_used = true;
    }

    fn mouse_button_down_event(&mut self, _: MouseButton, _: f32, _: f32) {
        (self.clicked_with, self.was_used) = (Some(self.held), true);
    }

    fn mouse_button_up_event(&mut self, _: MouseButton, _: f32, _: f32) {
        self.was_used = true;
    }

    fn mouse_wheel_event(&mut self, x: f32, y: f32) {
        self.scroll += Vec2::new(-x, y) * (POINTS_PER_NOTCH / NOTCH);
        self.was_used = true;
    }

    fn char_event(&mut self, character: char, held: KeyMods, _: bool) {
        // A shortcut goes by the letter on the key. A layout with no Latin letters keeps the positions.
        if let Some(Event::Key { key, pressed: true, .. }) = self.events.last_mut().filter(|_| self.is_by_position) {
            *key = by_character(*key, character);
        }
        // Ctrl with Alt is AltGr, which types. Some systems send special keys as private-use characters.
        let is_chord = held.ctrl && !held.alt || held.logo;
        if !is_chord && !character.is_control() && !('\u{e000}'..='\u{f8ff}').contains(&character) {
            self.events.push(Event::Text(character.into()));
        }
    }

    fn key_down_event(&mut self, code: KeyCode, before: KeyMods, _: bool) {
        self.key(code, before, true);
    }

    /// miniquad calls this when the window loses the keyboard.
    fn window_minimized_event(&mut self) {
        (self.held, self.has_lost_focus, self.was_used) = (KeyMods::default(), true, true);
    }

    fn key_up_event(&mut self, code: KeyCode, before: KeyMods) {
        self.key(code, before, false);
    }
}

fn modifiers(KeyMods { shift, ctrl, alt, logo }: KeyMods) -> Modifiers {
    let mac_cmd = logo && cfg!(target_os = "macos");
    Modifiers { alt, ctrl, shift, mac_cmd, command: if cfg!(target_os = "macos") { logo } else { ctrl } }
}

/// The two crates name most keys alike.
fn key_of(code: KeyCode) -> Option<Key> {
    match code {
        KeyCode::KpEnter => Some(Key::Enter),
        KeyCode::KpAdd => Some(Key::Plus),
        KeyCode::KpSubtract => Some(Key::Minus),
        _ => Key::from_name(format!("{code:?}").trim_start_matches("Key")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortcut_goes_by_the_letter_on_the_key() {
        // French, German, Dvorak and Russian keyboards.
        let presses = [
            (KeyCode::Q, 'a', Key::A),
            (KeyCode::Y, 'Z', Key::Z),
            (KeyCode::Semicolon, 's', Key::S),
            (KeyCode::Z, 'я', Key::Z),
            // The same with Ctrl, as Windows has it. Enter and Tab type control characters too.
            (KeyCode::Q, '\u{1}', Key::A),
            (KeyCode::Y, '\u{1a}', Key::Z),
            (KeyCode::Semicolon, '\u{13}', Key::S),
            (KeyCode::Enter, '\r', Key::Enter),
            (KeyCode::Tab, '\t', Key::Tab),
        ];
        for (position, letter, meant) in presses {
            let (mut input, held) =
                (Input { is_by_position: true, ..Input::default() }, KeyMods { logo: true, ..KeyMods::default() });
            input.key_down_event(position, held, false);
            input.char_event(letter, held, false);
            assert!(matches!(input.events[..], [Event::Key { key, .. }] if key == meant), "{:?}", input.events);
        }
    }
}
