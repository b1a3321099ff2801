//! Timing work for reports.

use std::time::{Duration, Instant};

/// It stands still on bare WebAssembly, where asking for the time panics.
#[derive(Clone, Copy, Debug)]
pub struct Timer(Option<Instant>);

impl Timer {
    pub fn start() -> Self {
        Self(cfg!(not(target_os = "unknown")).then(Instant::now))
    }

    pub fn elapsed(self) -> Duration {
        self.0.map_or(Duration::ZERO, |began| began.elapsed())
    }
}
