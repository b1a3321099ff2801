//! Moving the view with the wheel and the keys, and turning it to see a place.

use egui_macroquad::egui::{InputState, Key};
use glam::{DVec2, DVec3};

use super::pick::is_hidden;
use crate::app::model::Sight;
use crate::overlay::{Orbit, Viewport};
use crate::world::Baked;

/// The logarithm of the zoom for each point that the wheel scrolls.
const ZOOM_RATE: f64 = 0.004;
/// Degrees for each point that the pointer moves.
const ORBIT_RATE: f64 = 0.35;
/// How fast the keys fly the camera, in heights of the view a second.
const FLYING_SPEED: f64 = 0.6;

/// `anchor` gives what is under the pointer.
pub fn scroll(camera: &mut Viewport, input: &InputState, anchor: impl FnOnce(&Viewport) -> DVec3) {
    if input.smooth_scroll_delta.y != 0.0 {
        camera.zoom((f64::from(input.smooth_scroll_delta.y) * ZOOM_RATE).exp(), anchor(camera));
    }
    match f64::from(input.smooth_scroll_delta.x) {
        0.0 => {}
        sideways if camera.orbit.is_some() => orbit(camera, DVec2::X * sideways),
        sideways => camera.pan(DVec2::X * sideways),
    }
}

pub fn orbit(camera: &mut Viewport, by: DVec2) {
    if let Some(orbit) = &mut camera.orbit {
        orbit.turn = (orbit.turn - by.x * ORBIT_RATE).rem_euclid(360.0);
        orbit.tilt = (orbit.tilt + by.y * ORBIT_RATE).clamp(-10.0, 90.0);
    }
}

pub fn follow_keys(camera: &mut Viewport, input: &InputState, has_arrows: bool) {
    let presses = |key: Key| input.num_presses(key) as f64;
    let steps = presses(Key::Plus) + presses(Key::Equals) - presses(Key::Minus);
    if steps != 0.0 {
        camera.zoom(1.25_f64.powf(steps), camera.target());
    }
    let heading =
        DVec2::new(presses(Key::ArrowRight) - presses(Key::ArrowLeft), presses(Key::ArrowDown) - presses(Key::ArrowUp));
    if has_arrows && heading != DVec2::ZERO {
        camera.pan(-heading * 60.0);
    }
    if camera.orbit.is_some() && !input.modifiers.command {
        let held = |key: Key| f64::from(u8::from(input.key_down(key) || input.key_pressed(key)));
        let [right, _, ahead] = camera.basis();
        let speed = FLYING_SPEED * camera.size.y / camera.scale * if input.modifiers.shift { 3.0 } else { 1.0 };
        let heading = right * (held(Key::D) - held(Key::A)) + ahead * (held(Key::W) - held(Key::S));
        camera.shift(heading * speed * f64::from(input.unstable_dt.min(0.1)));
    }
}

/// The first view of `framed`, by turns and tilts, that shows all the places of a sight, or else the one that shows
/// most. With it comes whether that is all.
pub fn with_sight(
    camera: Viewport,
    sight: &Sight,
    framed: impl Fn(Viewport) -> Viewport,
    baked: &Baked,
) -> (Viewport, bool) {
    let Some(orbit) = camera.orbit else { return (camera, true) };
    let turns = [0.0, -115.0, 45.0, -45.0, 90.0, -90.0, 135.0, 180.0].map(|by| sight.turn.unwrap_or(orbit.turn) + by);
    let orbits =
        sight.tilts.iter().flat_map(|&tilt| turns.map(|turn| Some(Orbit { turn: turn.rem_euclid(360.0), tilt })));
    let hidden = |view: &Viewport| sight.places.iter().filter(|&&at| is_hidden(at, view, baked)).count();
    let best = orbits.map(|orbit| framed(Viewport { orbit, ..camera })).min_by_key(hidden).unwrap_or(camera);
    (best, hidden(&best) == 0)
}
