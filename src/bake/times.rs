//! How long each stage of a bake takes.

use std::time::Duration;

use crate::clock::Timer;

/// Summed over tiles, and so over threads. A planar bake has only outlines, ears, flips and merge.
#[derive(Clone, Copy, Debug, Default)]
pub struct StageTimes {
    pub spans: Duration,
    pub filters: Duration,
    pub steps: Duration,
    pub layers: Duration,
    pub erosion: Duration,
    pub outlines: Duration,
    pub ears: Duration,
    pub flips: Duration,
    pub merge: Duration,
    pub detail: Duration,
}

impl std::ops::AddAssign for StageTimes {
    fn add_assign(&mut self, other: Self) {
        self.spans += other.spans;
        self.filters += other.filters;
        self.steps += other.steps;
        self.layers += other.layers;
        self.erosion += other.erosion;
        self.outlines += other.outlines;
        self.ears += other.ears;
        self.flips += other.flips;
        self.merge += other.merge;
        self.detail += other.detail;
    }
}

pub struct Stopwatch {
    last: Timer,
    pub times: StageTimes,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { last: Timer::start(), times: StageTimes::default() }
    }

    /// Books the time since the last lap to a stage.
    pub fn lap(&mut self, stage: fn(&mut StageTimes) -> &mut Duration) {
        *stage(&mut self.times) += std::mem::replace(&mut self.last, Timer::start()).elapsed();
    }
}
