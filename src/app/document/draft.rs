//! Unsaved edits as a file: the TOML that saving would write, under a comment that says what it is a draft of.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Document;
use super::builtin::{BLANK, BUILTINS, LEVELS};
use crate::files::{FileError, Original, scene_toml, write_atomically};
use crate::open::Opened;
use crate::scene::Scene;

const MARK: &str = "# navscope draft 1: ";
const LONGEST_FIRST_LINE: u64 = 100_000;

/// Which document a draft belongs to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Provenance {
    pub title: String,
    pub source: Option<PathBuf>,
    is_scene_file: bool,
    profile: Option<String>,
}

/// A copy of all that is needed to write a draft, so that another thread can do it.
pub struct Draft {
    provenance: Provenance,
    scene: Scene,
    original: Option<Arc<Original>>,
}

impl Provenance {
    /// Reads a draft's first line. `None` if the file is not a draft that this release can read.
    pub fn of(file: &Path) -> Option<Self> {
        let mut line = String::new();
        BufReader::new(File::open(file).ok()?.take(LONGEST_FIRST_LINE)).read_line(&mut line).ok()?;
        serde_json::from_str(line.strip_prefix(MARK)?).ok()
    }

    /// The path that the draft's imports are relative to.
    fn place(&self) -> PathBuf {
        self.source
            .as_ref()
            .map_or_else(|| self.title.clone().into(), |source| source.with_file_name("(unsaved edits)"))
    }
}

impl Draft {
    pub fn of(document: &Document) -> Self {
        let Document { title, source, is_scene_file, profile, .. } = document;
        let provenance = Provenance {
            title: title.clone(),
            source: source.clone(),
            is_scene_file: *is_scene_file,
            profile: profile.clone(),
        };
        Self { provenance, scene: document.scene.clone(), original: document.original.clone() }
    }

    /// Writes nothing if the scene is invalid and could not be read back, so that the last good draft stays.
    pub fn write(&self, file: &Path) -> Result<(), FileError> {
        if self.scene.validate().is_err() {
            return Ok(());
        }
        let toml = scene_toml(&self.scene, self.original.as_deref(), &self.provenance.place());
        write_atomically(file, |out| {
            let provenance = serde_json::to_string(&self.provenance).map_err(io::Error::from)?;
            write!(out, "{MARK}{provenance}\n{toml}")
        })
    }

    /// The document as it was, with its edits still unsaved.
    pub fn restore(file: &Path) -> Result<Document, FileError> {
        let text = std::fs::read_to_string(file).map_err(|error| FileError::io(file, "read", &error))?;
        let provenance = Provenance::of(file).ok_or_else(|| FileError::new(file, "is not a draft"))?;
        let toml = text.split_once('\n').map_or("", |(_, toml)| toml);
        let edited = Opened::from_toml(provenance.place(), toml, &LEVELS)
            .map_err(|error| FileError::new(file, format!("cannot be recovered yet, and is kept. {error}")))?;
        let Provenance { title, source, is_scene_file, profile } = provenance;
        let unedited = match &source {
            Some(source) => Document::open(source),
            None => Document::of_builtin(BUILTINS.iter().find(|builtin| builtin.title == title).unwrap_or(&BLANK)),
        };
        // If the source file is gone, all of the scene counts as unsaved.
        let saved = unedited.map(|document| document.scene).unwrap_or_default();
        Ok(Document { is_scene_file, profile, saved, ..Document::new(edited, title, source) })
    }
}
