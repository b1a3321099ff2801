//! Keeping unsaved edits on disk, and finding those that an earlier run left.
//!
//! A window holds a lock on a file beside its draft. The system releases the lock however the program ends, so a draft
//! whose lock is free has been abandoned.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use crate::app::document::{Draft, Provenance};
use crate::app::model::Model;
use crate::app::worker::{Pace, Worker, locked};
use crate::files::FileError;
use crate::scene::Scene;
use crate::world::Progress;

/// The delay keeps drafts from being written in the middle of a drag.
const PACE: Pace = Pace { delay: Duration::from_millis(200), patience: Duration::ZERO, keeps_apart: false };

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

/// A draft that no running window holds.
pub struct AbandonedDraft {
    pub claim: Claim,
    pub provenance: Provenance,
    pub written: SystemTime,
}

impl AbandonedDraft {
    /// Finds a draft of the file that is being opened, or else the newest draft.
    pub fn find(folder: &Path, opened: Option<&Path>) -> Option<Self> {
        let files = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
        let drafts =
            files.filter(|file| file.extension().is_some_and(|extension| extension == "toml")).filter_map(|file| {
                let (provenance, written) = (Provenance::of(&file)?, file.metadata().ok()?.modified().ok()?);
                Some(Self { claim: Claim::on(file).ok()?, provenance, written })
            });
        drafts.max_by_key(|draft| (opened.is_some() && draft.provenance.source.as_deref() == opened, draft.written))
    }

    /// Whether the source file has been written since the draft was.
    pub fn is_older_than_source(&self) -> bool {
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
    storage: Arc<Mutex<DraftFolder>>,
    /// Its key is the model's `opening`, and the scene if that has unsaved edits.
    writer: Worker<(u64, Option<Scene>), Result<(), FileError>>,
    has_warned: bool,
}

impl DraftWriter {
    pub fn new(folder: Option<PathBuf>) -> Self {
        let storage = Arc::new(Mutex::new(DraftFolder { folder, claim: None }));
        Self { storage, writer: Worker::new(PACE), has_warned: false }
    }

    pub fn is_busy(&self) -> bool {
        self.writer.is_busy()
    }

    pub fn update(&mut self, model: &mut Model) {
        let (document, storage) = (&model.document, Arc::clone(&self.storage));
        let unsaved = document.has_unsaved_edits().then(|| document.scene.clone());
        self.writer.want((model.opening, unsaved), |(_, unsaved)| {
            let draft = unsaved.as_ref().map(|_| Draft::of(document));
            move |_: &Progress| Ok(locked(&storage).put(draft))
        });
        if let Some(Err(error)) = self.writer.fresh()
            && !std::mem::replace(&mut self.has_warned, true)
        {
            model.caution(format!("Unsaved edits would not survive a crash. {error}"));
        }
    }

    /// Writes further drafts to the file of the one that has just been recovered.
    pub fn adopt(&mut self, claim: Claim) {
        self.writer.rest();
        // A running job belongs to the previous scene and must not clear this draft, so it keeps the old, closed
        // folder.
        let folder = self.close();
        self.storage = Arc::new(Mutex::new(DraftFolder { folder, claim: Some(claim) }));
    }

    /// Removes the draft, and writes no more. Returns the folder.
    pub fn close(&mut self) -> Option<PathBuf> {
        let mut storage = locked(&self.storage);
        storage.claim.take().into_iter().for_each(Claim::discard);
        storage.folder.take()
    }
}
