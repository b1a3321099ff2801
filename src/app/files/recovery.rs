//! Keeping unsaved edits on disk, and finding those that an earlier run left.
//!
//! A window holds a lock beside its draft. The system lets go of that however the program ends, so a draft whose lock
//! is free has no window.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use crate::app::document::{Draft, Provenance};
use crate::app::model::Model;
use crate::app::worker::{Pace, Worker};
use crate::files::FileError;
use crate::scene::Scene;
use crate::world::Progress;

/// Nothing is written in the middle of a drag.
const PACE: Pace = Pace { delay: Duration::from_millis(200), patience: Duration::ZERO };

/// A draft's file, which no other window will touch while this lives.
pub struct Claim {
    pub file: PathBuf,
    lock: File,
}

impl Claim {
    fn on(file: PathBuf) -> io::Result<Self> {
        let lock = File::options().create(true).append(true).read(true).open(file.with_extension("lock"))?;
        lock.try_lock()?;
        Ok(Self { file, lock })
    }

    fn new(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        Self::on(folder.join(format!("{:016x}.toml", fastrand::u64(..))))
    }

    pub fn discard(self) {
        let _ = fs::remove_file(&self.file);
        drop(self.lock);
        let _ = fs::remove_file(self.file.with_extension("lock"));
    }
}

/// A draft that has no window.
pub struct AbandonedDraft {
    pub claim: Claim,
    pub provenance: Provenance,
    pub written: SystemTime,
}

impl AbandonedDraft {
    /// One of the file that is being opened, or else the newest.
    pub fn find(folder: &Path, opened: Option<&Path>) -> Option<Self> {
        let files = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
        let orphans =
            files.filter(|file| file.extension().is_some_and(|extension| extension == "toml")).filter_map(|file| {
                let (provenance, written) = (Provenance::of(&file)?, file.metadata().ok()?.modified().ok()?);
                Some(Self { claim: Claim::on(file).ok()?, provenance, written })
            });
        orphans.max_by_key(|orphan| (opened.is_some() && orphan.provenance.source.as_deref() == opened, orphan.written))
    }

    /// Whether the file that it is a draft of has been written since.
    pub fn is_overtaken(&self) -> bool {
        let changed = self.provenance.source.as_ref().and_then(|source| source.metadata().ok()?.modified().ok());
        changed.is_some_and(|changed| changed > self.written)
    }
}

/// Where this window's draft goes. With no folder, none is written.
struct DraftFolder {
    folder: Option<PathBuf>,
    claim: Option<Claim>,
}

impl DraftFolder {
    fn put(&mut self, draft: Option<Draft>) -> Result<(), FileError> {
        let Some((draft, folder)) = draft.zip(self.folder.as_deref()) else {
            self.claim.take().into_iter().for_each(Claim::discard);
            return Ok(());
        };
        let claim = self.claim.take().map_or_else(|| Claim::new(folder), Ok);
        draft.write(&self.claim.insert(claim.map_err(|error| FileError::io(folder, "written", &error))?).file)
    }
}

pub struct DraftWriter {
    shelf: Arc<Mutex<DraftFolder>>,
    /// Its key has the scene only while that is unsaved.
    writer: Worker<(u64, Option<Scene>), Result<(), FileError>>,
    has_warned: bool,
}

impl DraftWriter {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self {
            shelf: Arc::new(Mutex::new(DraftFolder { folder, claim: None })),
            writer: Worker::new(PACE),
            has_warned: false,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.writer.is_busy()
    }

    pub fn update(&mut self, model: &mut Model) {
        let (document, shelf) = (&model.document, Arc::clone(&self.shelf));
        self.writer.want(
            (model.opening, document.has_unsaved_edits().then(|| document.scene.clone())),
            |(_, unsaved)| {
                let draft = unsaved.as_ref().map(|_| Draft::of(document));
                move |_: &Progress| Ok(locked(&shelf).put(draft))
            },
        );
        if let Some(Err(error)) = self.writer.fresh()
            && !std::mem::replace(&mut self.has_warned, true)
        {
            model.caution(format!("Unsaved edits would not survive a crash. {error}"));
        }
    }

    /// Goes on in the file of a draft that has been recovered.
    pub fn adopt(&mut self, claim: Claim) {
        self.writer.rest();
        // A job that is under way is about the scene before, and must not clear this one's draft.
        let folder = self.close();
        self.shelf = Arc::new(Mutex::new(DraftFolder { folder, claim: Some(claim) }));
    }

    /// Removes the draft, and writes no more. Returns the folder.
    pub fn close(&mut self) -> Option<PathBuf> {
        let mut shelf = locked(&self.shelf);
        shelf.claim.take().into_iter().for_each(Claim::discard);
        shelf.folder.take()
    }
}

fn locked(shelf: &Mutex<DraftFolder>) -> MutexGuard<'_, DraftFolder> {
    shelf.lock().unwrap_or_else(PoisonError::into_inner)
}
