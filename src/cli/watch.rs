//! Doing a command's work again whenever its level changes.

use std::time::{Duration, Instant, SystemTime};

use super::args::LevelFlags;
use super::{Failure, remark};
use crate::files::Watcher;
use crate::scene::Scene;

const CHECK_EVERY: Duration = Duration::from_millis(50);
/// A level that could not be read is tried again, since it may lack a file that nothing watches yet.
const SOONEST_RETRY: Duration = Duration::from_secs(1);

/// Runs until the program is stopped. `scene` is the level as it was at `read_at`.
pub fn watch(
    level: &LevelFlags,
    scene: &Scene,
    read_at: SystemTime,
    mut work: impl FnMut(&Scene) -> Result<(), Failure>,
) -> ! {
    let mut watcher = Watcher::new(Some(&level.file), scene, read_at);
    let mut retry_at = None;
    let mut last_error = None;
    remark("note", &format!("Watching {} and its imports. Ctrl+C stops.", level.file.display()));
    loop {
        std::thread::sleep(CHECK_EVERY);
        if watcher.changes().is_none() && retry_at.is_none_or(|at| Instant::now() < at) {
            continue;
        }
        let read_at = SystemTime::now();
        let read = level.read();
        let wait = SOONEST_RETRY.max(10 * read_at.elapsed().unwrap_or_default());
        retry_at = read.is_err().then(|| Instant::now() + wait);
        let outcome = read.and_then(|scene| {
            watcher.follow(Watcher::new(Some(&level.file), &scene, read_at));
            work(&scene)
        });
        let error = outcome.err().map(|failure| failure.to_string());
        if error != last_error {
            error.iter().for_each(|error| remark("error", error));
        }
        last_error = error;
    }
}
