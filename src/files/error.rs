//! What is wrong with a file, and where.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::error_kind::ErrorKind;
use crate::scene::Invalid;

/// Why a file could not be read or written. It prints as the file, the line if there is one, and the cause.
///
/// ```
/// let error = navscope::Scene::open("nowhere.toml").unwrap_err();
/// assert!(error.to_string().starts_with("nowhere.toml: cannot be read"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct FileError {
    path: PathBuf,
    line: Option<usize>,
    cause: String,
    kind: ErrorKind,
}

impl FileError {
    pub(crate) fn new(path: &Path, cause: impl fmt::Display) -> Self {
        Self { path: path.to_owned(), line: None, cause: cause.to_string(), kind: ErrorKind::Malformed }
    }

    pub(crate) fn invalid(path: &Path, invalid: &Invalid) -> Self {
        Self::new(path, invalid).of_kind(invalid.kind)
    }

    pub(crate) fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn io(path: &Path, doing: &str, error: &io::Error) -> Self {
        let reason = error.to_string();
        let reason = reason.split(" (os error").next().unwrap_or_default().to_lowercase();
        let kind = if error.kind() == io::ErrorKind::NotFound { ErrorKind::NotFound } else { ErrorKind::Io };
        Self::new(path, format!("cannot be {doing}: {reason}")).of_kind(kind)
    }

    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file at fault. For a fault in an import, that is the importing file, and the message names both.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line at fault, counting from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}, line {line}: {}", self.path.display(), self.cause),
            None => write!(out, "{}: {}", self.path.display(), self.cause),
        }
    }
}

/// What is wrong with a text, before it is known which file that came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub line: Option<usize>,
    pub cause: String,
    pub kind: ErrorKind,
}

impl Fault {
    pub fn at(line: usize, cause: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::whole(cause) }
    }

    /// A fault of the whole text, which has no line.
    pub fn whole(cause: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into(), kind: ErrorKind::Malformed }
    }

    pub fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub fn in_file(self, path: &Path) -> FileError {
        FileError { path: path.to_owned(), line: self.line, cause: self.cause, kind: self.kind }
    }
}
