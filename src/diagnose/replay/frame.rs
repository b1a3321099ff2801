//! What a replay shows at one step.

use crate::path::SearchNode;
use glam::DVec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Ears,
    Flips,
    Merge,
    Search,
    Funnel,
}

impl Phase {
    pub const ALL: [Self; 5] = [Self::Ears, Self::Flips, Self::Merge, Self::Search, Self::Funnel];

    pub fn is_of_the_bake(self) -> bool {
        matches!(self, Self::Ears | Self::Flips | Self::Merge)
    }
}

/// How things stand after a step. Each phase fills the fields that it has.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// What the step did.
    pub caption: String,
    /// Ground that is finished.
    pub done: Vec<Vec<DVec3>>,
    /// Ground that the step worked on.
    pub active: Vec<Vec<DVec3>>,
    pub outline: Vec<[DVec3; 2]>,
    /// Diagonals, or portals.
    pub edges: Vec<[DVec3; 2]>,
    pub bridges: Vec<[DVec3; 2]>,
    pub kept: Vec<[DVec3; 2]>,
    pub removed: Vec<[DVec3; 2]>,
    /// The edge that the step made or looked at.
    pub current: Option<[DVec3; 2]>,
    /// The vertex or node that decided the step.
    pub focus: Option<DVec3>,
    pub open: Vec<SearchNode>,
    pub closed: Vec<SearchNode>,
    /// The way so far.
    pub path: Vec<DVec3>,
    /// The funnel's left and right side, as the walker sees them.
    pub sides: Option<[[DVec3; 2]; 2]>,
    /// Where one side of the funnel would have to go, across the other side.
    pub crossing: Option<[DVec3; 2]>,
    /// What the step was judged by: a circle, or the straight line to the goal.
    pub guide: Vec<DVec3>,
    /// The reflex corners of the rings that are still to be clipped.
    pub dents: Vec<DVec3>,
}

pub trait Recording: Send + Sync {
    /// The number of frames, which is at least 1.
    fn len(&self) -> usize;
    fn frame(&self, step: usize) -> Frame;
}
