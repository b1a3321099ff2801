//! Numbers that tell one version of a thing from another.

use std::sync::atomic::{AtomicU64, Ordering};

/// Different at each call in this process.
pub fn next() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}
