//! Reloading the open scene when its files change.

use std::time::{Duration, Instant};

use super::imports::Rereader;
use crate::app::document::{Document, Reloaded};
use crate::app::model::Model;
use crate::app::worker::{Pace, Worker};
use crate::files::{FileError, Watcher};
use crate::world::Progress;

/// A failed read is tried again, since it may lack a file that nothing watches yet.
const SOONEST_RETRY: Duration = Duration::from_secs(1);
/// The wait before a retry is at least this many times as long as the failed read took.
const RETRY_FACTOR: u32 = 10;

pub struct Reloader {
    watcher: Watcher,
    /// Its key is the time of the request. It also returns how long the read took.
    reader: Worker<Instant, (Result<Document, FileError>, Duration)>,
    imports: Rereader,
    /// Whether the scene file itself has changed, and has not been reloaded yet.
    is_behind: bool,
    /// Why the last reading failed, and when to try again.
    failure: Option<(FileError, Option<Instant>)>,
    /// Whether both the scene file and the open scene have changed.
    pub has_conflict: bool,
}

fn watcher_of(document: &Document) -> Watcher {
    Watcher::new(document.source.as_deref(), &document.scene, document.read_at)
}

impl Reloader {
    pub fn new(document: &Document) -> Self {
        Self {
            watcher: watcher_of(document),
            reader: Worker::new(Pace::LIVE),
            imports: Rereader::default(),
            is_behind: false,
            failure: None,
            has_conflict: false,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.reader.is_busy() && self.failure.is_none() || self.imports.is_busy() || self.watcher.is_waiting()
    }

    pub fn is_expecting(&mut self) -> bool {
        self.watcher.take_events();
        self.watcher.is_waiting() || self.failure.is_some()
    }

    pub fn update(&mut self, model: &mut Model) {
        if let Some(only_imports) = self.watcher.changes() {
            self.is_behind |= !only_imports;
            self.read(&model.document);
        } else if self.failure.as_mut().is_some_and(|(_, retry)| retry.take_if(|at| *at <= Instant::now()).is_some()) {
            self.read(&model.document);
        }
        self.reader.poll(Duration::ZERO);
        match self.reader.take() {
            Some((Ok(fresh), _)) => self.take_in(fresh, model),
            Some((Err(error), time)) => {
                model.document.is_file_missing = model.document.path().is_some_and(|path| !path.exists());
                if self.failure.as_ref().is_none_or(|(last, _)| *last != error) {
                    model.complain(format!("Not reloaded. {error}"));
                }
                self.failure = Some((error, Some(Instant::now() + SOONEST_RETRY.max(RETRY_FACTOR * time))));
            }
            None => {}
        }
        if self.imports.update(model) {
            self.watcher.follow(watcher_of(&model.document));
        }
    }

    /// Ends a conflict in favour of the file.
    pub fn give_up_edits(&mut self, document: &mut Document) {
        (document.scene, self.is_behind) = (document.saved().clone(), true);
        self.read(document);
    }

    fn read(&mut self, document: &Document) {
        let Some(source) = document.source.clone() else { return };
        self.reader.want(Instant::now(), |&asked| move |_: &Progress| Ok((Document::open(&source), asked.elapsed())));
    }

    fn take_in(&mut self, fresh: Document, model: &mut Model) {
        let (only_imports, before) = (!std::mem::take(&mut self.is_behind), model.document.scene.imports.clone());
        self.failure = None;
        // A conflict with a half-written file ends once the whole file reloads cleanly.
        let is_conflict = model.document.reload(fresh, only_imports) == Reloaded::Conflict;
        self.has_conflict = is_conflict || self.has_conflict && only_imports;
        if !self.has_conflict {
            // Imports whose options differ from the file's were not reloaded above, so they are read again separately.
            let imports = &model.document.scene.imports;
            let stale = before.into_iter().enumerate().filter(|(index, old)| imports.get(*index) == Some(old));
            model.changed_imports.extend(stale);
            self.watcher.follow(watcher_of(&model.document));
            let part = if only_imports { "the imports of " } else { "" };
            model.tell(format!("Reloaded {part}{}", model.document.title));
        }
    }
}
