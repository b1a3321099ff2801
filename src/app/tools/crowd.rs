//! The Crowd tool, which spawns, selects and sends agents.

use egui_macroquad::egui::{Key, Modifiers};
use glam::DVec2;

use super::{GRIP, Gesture, Pointer, Tool};
use crate::app::model::{CrowdAction, Model};
use crate::geometry::Point;
use crate::geometry::space::raised;
use crate::overlay::{Figure, Style, Viewport};

/// Spawns, selects and sends agents, and brushes ground in and out.
#[derive(Default)]
pub struct CrowdTool {
    /// What is under the pointer, and where that is on the screen.
    under: Option<(Point, DVec2)>,
    /// `Some` while Ctrl is held, with whether the brush erases.
    brush: Option<bool>,
}

impl Tool for CrowdTool {
    fn handle(&mut self, gesture: Gesture, pointer: &Pointer, model: &mut Model) {
        if let (Gesture::Press { is_secondary }, None) = (gesture, self.brush) {
            model.crowd.actions.push(match is_secondary {
                true => CrowdAction::Send { goal: pointer.ground, only_selected: true },
                false => CrowdAction::Click(pointer.ground, pointer.points(GRIP)),
            });
        }
    }

    fn hover(&mut self, pointer: Option<&Pointer>, modifiers: Modifiers, model: &mut Model) {
        let last = std::mem::replace(&mut self.under, pointer.map(|pointer| (pointer.ground, pointer.screen)));
        self.brush = (modifiers.ctrl && model.document.scene.is_on_demand()).then_some(modifiers.shift);
        // The brush only acts when the pointer moves, so that pressing Ctrl+S bakes nothing.
        if let Some(((at, screen), is_erasing)) = self.under.zip(self.brush)
            && last.is_some_and(|last| last.1 != screen)
        {
            let action = if is_erasing { CrowdAction::Erase } else { CrowdAction::Bake };
            model.crowd.actions.push(action(at, model.crowd.brush_radius));
        }
    }

    fn hint(&self, model: &Model) -> &'static str {
        match model.document.scene.is_on_demand() {
            true => "N: all come here · B: scatter · click: spawn or select · Ctrl: bake · Ctrl+Shift: erase",
            false => "N: all come here · B: scatter · click: spawn or select · right click: send",
        }
    }

    fn key(&mut self, key: Key, modifiers: Modifiers, model: &mut Model) -> bool {
        let crowd = &mut model.crowd;
        match (key, self.under) {
            _ if modifiers.command => return false,
            (Key::N, Some((goal, _))) => crowd.actions.push(CrowdAction::Send { goal, only_selected: false }),
            (Key::N, None) => model.refuse("Point at a place in the scene, then press N."),
            (Key::B, _) => crowd.actions.push(CrowdAction::Scatter),
            (Key::K, _) => crowd.is_paused ^= true,
            (Key::Period, _) => crowd.step(),
            (Key::Escape, _) => {
                crowd.actions.push(CrowdAction::Deselect);
                return false;
            }
            _ => return false,
        }
        true
    }

    fn draw(&self, _: Option<&Pointer>, _: &Viewport, height: f64, model: &Model, figure: &mut Figure) {
        if let Some(((at, _), is_erasing)) = self.under.zip(self.brush) {
            let center = raised(at.plan, at.height.unwrap_or(height));
            let (style, verb) = if is_erasing { (Style::GoalRing, "erase") } else { (Style::StartRing, "bake") };
            figure.disc(style, center, model.crowd.brush_radius);
            figure.tag(style, center, verb);
        }
    }
}
