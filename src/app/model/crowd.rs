//! What the user wants of the crowd.

use crate::geometry::Point;

pub const MOST_AGENTS: usize = 10_000;

pub struct CrowdChoice {
    /// Whether there is a crowd. An on-demand scene has one whatever this says.
    pub is_on: bool,
    /// Whether the Crowd tool is active, which hides the single route.
    pub has_focus: bool,
    pub is_paused: bool,
    pub speed: f64,
    pub shows_paths: bool,
    /// Whether the agents are of all the scene's profiles, and not only of the chosen one.
    pub is_mixed: bool,
    /// Whether the camera follows the selected agent.
    pub follows: bool,
    pub brush_radius: f64,
    pub actions: Vec<CrowdAction>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CrowdAction {
    SetCount(usize),
    /// Selects the agent within that distance, or else spawns one.
    Click(Point, f64),
    Deselect,
    /// Sends agents to `goal`. If none is selected, `only_selected` has no effect.
    Send {
        goal: Point,
        only_selected: bool,
    },
    Scatter,
    /// Bakes the ground within a radius of a point.
    Bake(Point, f64),
    /// Drops the tiles within a radius of a point.
    Erase(Point, f64),
    Step,
}

impl CrowdChoice {
    /// `side` is the length of the level's longer side.
    pub fn new(side: f64) -> Self {
        Self {
            is_on: false,
            has_focus: false,
            is_paused: false,
            speed: 1.0,
            shows_paths: true,
            is_mixed: false,
            follows: false,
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
