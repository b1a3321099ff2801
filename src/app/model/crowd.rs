//! What the user wants of the crowd.

use crate::geometry::Point;

pub const MOST_AGENTS: usize = 10_000;

pub struct CrowdChoice {
    /// Whether there is one. An on-demand scene always has.
    pub is_on: bool,
    /// Whether its tool is in hand, so that the single route is out of the way.
    pub has_focus: bool,
    pub is_paused: bool,
    pub speed: f64,
    pub shows_paths: bool,
    pub brush_radius: f64,
    pub actions: Vec<CrowdAction>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CrowdAction {
    SetCount(usize),
    /// Selects the agent within that distance, or else spawns one.
    Click(Point, f64),
    Deselect,
    /// With no agent selected, all of them go.
    Send {
        goal: Point,
        only_selected: bool,
    },
    Scatter,
    /// These two have a radius.
    Bake(Point, f64),
    Erase(Point, f64),
    Step,
}

impl CrowdChoice {
    /// For a level with this `side`.
    pub fn new(side: f64) -> Self {
        Self {
            is_on: false,
            has_focus: false,
            is_paused: false,
            speed: 1.0,
            shows_paths: true,
            brush_radius: Self::usual_brush(side),
            actions: Vec::new(),
        }
    }

    pub fn usual_brush(side: f64) -> f64 {
        side / 12.0
    }

    pub fn step(&mut self) {
        self.is_paused = true;
        self.actions.push(CrowdAction::Step);
    }
}
