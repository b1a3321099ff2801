use egui_macroquad::egui::CursorIcon;
use glam::DVec2;

use super::{Gesture, Pointer, Tool};
use crate::app::model::Model;
use crate::geometry::Point;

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
                (playback.place, playback.position) = (pointer.ground, 0.0);
                return;
            }
            let grabbed = marker_under(pointer, model).filter(|_| !is_secondary && !pointer.shift);
            self.held = Some(grabbed.map_or((usize::from(is_secondary || pointer.shift), DVec2::ZERO), |(end, at)| {
                (end, if at.height.is_some() { DVec2::ZERO } else { at.plan - pointer.ground.plan })
            }));
            if grabbed.is_some() {
                return;
            }
        }
        match self.held {
            _ if gesture == Gesture::Release => self.held = None,
            Some((end, offset)) => model.set_end(
                end,
                Pointer { ground: Point { plan: pointer.ground.plan + offset, ..pointer.ground }, ..pointer.clone() }
                    .tidy(),
            ),
            None => {}
        }
    }

    fn hint(&self, model: &Model) -> &'static str {
        match model.is_3d {
            true => "Click: start · right click: goal · right drag: orbit · WASD: fly",
            false => "Click: start · right click: goal · wheel: zoom · Space-drag: pan",
        }
    }

    fn cursor(&self, pointer: &Pointer, model: &Model) -> CursorIcon {
        if marker_under(pointer, model).is_some() { CursorIcon::Move } else { CursorIcon::Crosshair }
    }
}

fn marker_under(pointer: &Pointer, model: &Model) -> Option<(usize, Point)> {
    let near = model.ends?.into_iter().enumerate().filter(|&(_, at)| pointer.screen_distance(at) <= MARKER_GRIP);
    near.rev().min_by(|a, b| pointer.screen_distance(a.1).total_cmp(&pointer.screen_distance(b.1)))
}
