//! Noticing that a scene's files have changed on disk.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant, SystemTime};

use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::scene::Scene;

/// An editor may write a file in several steps, so it is only read once they have stopped for this long.
const QUIET: Duration = Duration::from_millis(150);

type Stamp = Option<(SystemTime, u64)>;

pub struct Watcher {
    /// The watched files, the source first, each with its last known time and size.
    files: Vec<(PathBuf, Stamp)>,
    events: mpsc::Receiver<()>,
    last_event: Option<Instant>,
    _system: Option<RecommendedWatcher>,
}

impl Watcher {
    /// `read_at` is when the reading of `scene` from `source` began.
    pub fn new(source: Option<&Path>, scene: &Scene, read_at: SystemTime) -> Self {
        let paths = source.into_iter().chain(scene.imported_files().map(PathBuf::as_path));
        let paths = paths.map(|path| path.canonicalize().unwrap_or_else(|_| path.to_owned()));
        // A file that was written while it was being read counts as changed.
        let was_read_whole = |(written, _): &(SystemTime, u64)| !(read_at..=SystemTime::now()).contains(written);
        let files: Vec<(PathBuf, Stamp)> =
            paths.map(|path| (path.clone(), stamp(&path).filter(was_read_whole))).collect();
        let last_event = files.iter().any(|(_, stamp)| stamp.is_none()).then(Instant::now);
        let (sender, events) = mpsc::channel();
        let names: Vec<_> = files.iter().filter_map(|(path, _)| path.file_name().map(ToOwned::to_owned)).collect();
        let on_event = move |event: notify::Result<notify::Event>| {
            let is_ours = |path: &PathBuf| path.file_name().is_some_and(|name| names.iter().any(|ours| ours == name));
            // A rescan or an error says that events were lost, and any of them may have been ours.
            if event.map_or(true, |it| it.need_rescan() || !it.kind.is_access() && it.paths.iter().any(is_ours)) {
                let _ = sender.send(());
            }
        };
        // Folders are watched, since many editors save by putting a new file in the place of the old.
        let mut system = notify::recommended_watcher(on_event).ok();
        for folder in files.iter().filter_map(|(path, _)| path.parent()) {
            let _ = system.as_mut().map(|system| system.watch(folder, RecursiveMode::NonRecursive));
        }
        Self { files, events, last_event, _system: system }
    }

    pub fn take_events(&mut self) {
        if self.events.try_iter().count() > 0 {
            self.last_event = Some(Instant::now());
        }
    }

    /// `None` if no file has changed since the last call; otherwise whether only imported files did.
    pub fn changes(&mut self) -> Option<bool> {
        self.take_events();
        self.last_event.take_if(|since| since.elapsed() >= QUIET)?;
        let mut is_changed = |(path, known): &mut (PathBuf, Stamp)| std::mem::replace(known, stamp(path)) != *known;
        let changed: Vec<bool> = self.files.iter_mut().map(&mut is_changed).collect();
        changed.contains(&true).then(|| !changed[0])
    }

    /// Watches the files of `next` instead. Those already watched keep their stamps, so that no change is missed.
    pub fn follow(&mut self, next: Self) {
        let known = std::mem::replace(self, next).files;
        for (path, stamp) in &mut self.files {
            *stamp = known.iter().find(|(old, _)| old == path).map_or(*stamp, |(_, old)| *old);
        }
        self.last_event = Some(Instant::now());
    }

    pub fn is_waiting(&self) -> bool {
        self.last_event.is_some()
    }
}

fn stamp(path: &Path) -> Stamp {
    let facts = path.metadata().ok()?;
    Some((facts.modified().ok()?, facts.len()))
}
