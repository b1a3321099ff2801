//! How long the frame loop sleeps when nothing happens.
//!
//! A worker could not wake a loop that blocked on events, so an idle window slows down instead.

use std::time::{Duration, Instant};

use super::gpu;

/// After this long nothing on screen changes by itself, and frames all but stop.
const DOZES_AFTER: Duration = Duration::from_secs(5);
const CHECK_EVERY: Duration = Duration::from_millis(8);

pub struct Idle {
    since: Instant,
    /// `None` where events cannot be seen without drawing a frame. The window never dozes there.
    has_events: Option<Box<dyn Fn() -> bool>>,
}

impl Idle {
    pub fn new() -> Self {
        Self { since: Instant::now(), has_events: gpu::event_check() }
    }

    pub fn time(&self) -> Duration {
        self.since.elapsed()
    }

    pub fn end(&mut self) {
        self.since = Instant::now();
    }

    /// Sleeps after a frame that took `spent`. A dozing window wakes for an event, or when `is_needed`.
    ///
    /// Call it before the frame ends. miniquad takes the events out of the queue as the next frame begins, so a sleep
    /// after that would not see them.
    pub fn sleep(&mut self, spent: Duration, mut is_needed: impl FnMut() -> bool) {
        let may_doze = self.time() > DOZES_AFTER && !is_needed();
        let Some(has_events) = self.has_events.as_ref().filter(|_| may_doze) else {
            return std::thread::sleep(rest(self.time(), spent));
        };
        let until = Instant::now() + 300 * spent;
        while Instant::now() < until {
            if has_events() || is_needed() {
                return self.end();
            }
            std::thread::sleep(CHECK_EVERY);
        }
    }
}

/// Without a GPU a frame can be slow, so the sleep also grows with the time `spent` on the last one.
fn rest(idle: Duration, spent: Duration) -> Duration {
    let millis = Duration::from_millis;
    match idle.as_millis() {
        ..400 => millis(7).saturating_sub(spent),
        400..3000 => millis(40).saturating_sub(spent),
        _ => millis(120).saturating_sub(spent).max((6 * spent).min(millis(1000))),
    }
}
