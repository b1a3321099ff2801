//! Reporting how far long work has got, and cancelling it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// The work was called off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

/// Lets one thread follow, and call off, the work of another.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicUsize,
    total: AtomicUsize,
    is_cancelled: AtomicBool,
    gives_way: AtomicBool,
}

impl Progress {
    pub fn begin(&self, total: usize) {
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }

    pub fn advance(&self) {
        self.done.fetch_add(1, Relaxed);
    }

    /// How much is done, of how much.
    pub fn counts(&self) -> (usize, usize) {
        (self.done.load(Relaxed), self.total.load(Relaxed))
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    /// Says that the work has shown enough, so that newer work need not wait for it.
    pub fn give_way(&self) {
        self.gives_way.store(true, Relaxed);
    }

    pub fn gives_way(&self) -> bool {
        self.gives_way.load(Relaxed)
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        if self.is_cancelled.load(Relaxed) { Err(Cancelled) } else { Ok(()) }
    }
}
