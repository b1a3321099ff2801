//! How long each phase of a bake takes.

use std::ops::Range;
use std::time::Duration;

use crate::clock::Timer;

/// A part of a bake that is timed on its own.
#[derive(Clone, Copy)]
pub enum Phase {
    Divide,
    Clean,
    Columns,
    Bridges,
    Filters,
    Steps,
    Solids,
    Layers,
    Erosion,
    Outlines,
    Ears,
    Flips,
    Merge,
    Detail,
}

impl Phase {
    /// In the order of the variants.
    pub const NAMES: [&str; 14] = [
        "divide", "clean", "columns", "spans", "filters", "steps", "solids", "layers", "erosion", "outlines", "ears",
        "flips", "merge", "detail",
    ];
    /// The phases that a planar bake has.
    pub const PLANAR: Range<usize> = Self::Outlines as usize..Self::Detail as usize;
}

/// Indexed by [`Phase`].
pub type PhaseTimes = [Duration; Phase::NAMES.len()];

pub struct Stopwatch {
    last: Timer,
    pub times: PhaseTimes,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { last: Timer::start(), times: PhaseTimes::default() }
    }

    /// Adds the time since the last lap to a phase.
    pub fn lap(&mut self, phase: Phase) {
        self.times[phase as usize] += std::mem::replace(&mut self.last, Timer::start()).elapsed();
    }
}
