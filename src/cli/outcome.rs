//! How a command ends, and its notes and warnings on standard error.

use std::io::{self, Write};

use crate::files::FileError;

/// Whether a command found what it looked for: a path, a sound mesh, or every probe passing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
}

impl From<bool> for Answer {
    fn from(is_yes: bool) -> Self {
        if is_yes { Self::Yes } else { Self::No }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{0}")]
    Usage(String),
    #[error("cannot write the result: {0}")]
    Output(#[from] io::Error),
}

pub type Outcome = Result<Answer, Failure>;

/// Writes a line to standard error. There is nothing to be done if that fails.
pub fn remark(label: &str, text: &str) {
    let _ = writeln!(io::stderr(), "{label}: {text}");
}
