//! The threads that long calls run on.

use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// With the id of the process that started it.
static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);

/// Does some work without the interpreter's lock.
///
/// A process that `multiprocessing` has forked has none of its parent's threads, so it starts a pool of its own.
pub fn run<T: Send>(py: Python, work: impl FnOnce() -> T + Send) -> T {
    let process = std::process::id();
    let mut known = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    known.take_if(|(owner, _)| *owner != process);
    let start = || &*Box::leak(Box::new(ThreadPoolBuilder::new().build().expect("the system starts threads")));
    let (_, pool) = *known.get_or_insert_with(|| (process, start()));
    drop(known);
    py.detach(|| pool.install(work))
}
