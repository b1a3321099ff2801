//! How a command ends, and what it says on the way.

use std::io::{self, Write};

use crate::files::FileError;

/// What a command found: a path, a sound mesh, every probe passing.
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

/// A line on standard error. There is nothing to be done if that fails.
pub fn remark(label: &str, text: &str) {
    let _ = writeln!(io::stderr(), "{label}: {text}");
}
