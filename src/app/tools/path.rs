//! The Path tool, which sets and drags the start and the goal.

use egui_macroquad::egui::CursorIcon;
use glam::DVec2;

use super::{Gesture, Pointer, Tool};
use crate::app::model::Model;
use crate::geometry::Point;

const MARKER_GRIP: f64 = 13.0;

/// Sets and drags the start and the goal.
#[derive(Default)]
pub struct PathTool {
    /// The end that is being dragged (0 is the start, 1 the goal), and how it follows the pointer.
    held: Option<(usize, Hold)>,
}

#[derive(Clone, Copy)]
enum Hold {
    /// The end follows the ground under the pointer, at this offset.
    Ground(DVec2),
    /// The end stays at this height, since it is on a storey that is not seen.
    Level(f64),
}

impl Tool for PathTool {
    fn handle(&mut self, gesture: Gesture, pointer: &Pointer, model: &mut Model) {
        if let Gesture::Press { is_secondary } = gesture {
            if let Some(playback) = model.replay.as_mut().filter(|playback| playback.phase.is_of_the_bake()) {
                (playback.place, playback.position) = (pointer.ground, 0.0);
                return;
            }
            let grabbed = marker_under(pointer, model).filter(|_| !is_secondary && !pointer.shift);
            let hold = |at: Point| match at.height.zip(pointer.ground.height) {
                Some((own, seen)) if (own - seen).abs() > model.document.agent().height / 2.0 => Hold::Level(own),
                Some(_) => Hold::Ground(DVec2::ZERO),
                None => Hold::Ground(at.plan - pointer.ground.plan),
            };
            let clicked = (usize::from(is_secondary || pointer.shift), Hold::Ground(DVec2::ZERO));
            self.held = Some(grabbed.map_or(clicked, |(end, at)| (end, hold(at))));
            if grabbed.is_some() {
                return;
            }
        }
        match self.held {
            _ if gesture == Gesture::Release => self.held = None,
            Some((end, hold)) => {
                let ground = match hold {
                    Hold::Ground(offset) => Point { plan: pointer.ground.plan + offset, ..pointer.ground },
                    Hold::Level(height) => Point { plan: pointer.on_plane(height).at, height: Some(height) },
                };
                model.set_end(end, Pointer { ground, ..pointer.clone() }.rounded());
            }
            None => {}
        }
    }

    fn hint(&self, model: &Model) -> &'static str {
        match model.view.is_3d {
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
