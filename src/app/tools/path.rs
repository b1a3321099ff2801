use egui_macroquad::egui::CursorIcon;
use glam::DVec2;

use super::{Gesture, Pointer, Tool};
use crate::app::model::Model;

const MARKER_GRIP: f64 = 13.0;

/// Sets and drags the start and the goal.
#[derive(Default)]
pub struct PathTool {
    /// The end that is held, and its offset from the pointer.
    held: Option<(usize, DVec2)>,
}

impl Tool for PathTool {
    fn handle(&mut self, gesture: Gesture, pointer: &Pointer, model: &mut Model) {
        if let Gesture::Press { is_secondary } = gesture {
            if let Some(playback) = model.replay.as_mut().filter(|playback| playback.phase.is_of_the_bake()) {
                (playback.place, playback.position) = (pointer.at, 0.0);
                return;
            }
            let grabbed = marker_under(pointer, model).filter(|_| !is_secondary && !pointer.shift);
            self.held =
                Some(grabbed.map_or((usize::from(is_secondary || pointer.shift), DVec2::ZERO), |(end, at)| {
                    (end, at - pointer.at)
                }));
            if grabbed.is_some() {
                return;
            }
        }
        match self.held {
            _ if gesture == Gesture::Release => self.held = None,
            Some((end, offset)) => model.set_end(end, Pointer { at: pointer.at + offset, ..*pointer }.tidy()),
            None => {}
        }
    }

    fn hint(&self) -> &'static str {
        "Click: start · right click: goal · wheel: zoom · Space-drag: pan"
    }

    fn cursor(&self, pointer: &Pointer, model: &Model) -> CursorIcon {
        if marker_under(pointer, model).is_some() { CursorIcon::Move } else { CursorIcon::Crosshair }
    }
}

fn marker_under(pointer: &Pointer, model: &Model) -> Option<(usize, DVec2)> {
    let near =
        model.ends?.into_iter().enumerate().filter(|(_, at)| at.distance(pointer.at) <= pointer.points(MARKER_GRIP));
    near.rev().min_by(|a, b| a.1.distance(pointer.at).total_cmp(&b.1.distance(pointer.at)))
}
