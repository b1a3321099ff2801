//! What the user asks to be done with files.

use std::path::PathBuf;

use crate::formats::Export;

/// Work with files, which `files` carries out.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    New,
    Builtin(usize),
    Open(PathBuf),
    Choose(Purpose),
    TypePath(Purpose),
    Save,
    ExportAgain,
    /// Writes an export again now, and whenever the level's files change.
    Follow(PathBuf, Export),
    Quit,
}

/// What a file is being chosen for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Open,
    Compare,
    /// The level that a finished mesh was baked from.
    LevelUnder,
    SaveAs,
    Export(Export),
    ExportView,
    ExportReport,
}

impl Purpose {
    /// Whether the file is to be read, and not written.
    pub fn reads(self) -> bool {
        matches!(self, Self::Open | Self::Compare | Self::LevelUnder)
    }
}
