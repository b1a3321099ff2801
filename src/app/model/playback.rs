//! The position and the speed of a replay.

use crate::diagnose::Phase;
use crate::geometry::Point;

/// How far a replay has got.
pub struct Playback {
    pub phase: Phase,
    /// The step, with the fraction of the next that has passed.
    pub position: f64,
    pub is_playing: bool,
    /// Steps a second.
    pub speed: f64,
    /// A point of the tile whose bake is replayed.
    pub place: Point,
}

impl Playback {
    pub fn step_by(&mut self, steps: f64) {
        (self.position, self.is_playing) = ((self.position.floor() + steps).max(0.0), false);
    }
}
