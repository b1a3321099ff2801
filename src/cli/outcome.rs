//! How a command ends, and its notes and warnings on standard error.

use std::io::{self, Write};

use serde_json::Value;

use crate::files::FileError;
use crate::geometry::Axes;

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

/// The same JSON with each point, which is any list of three numbers, in some axes.
pub fn in_axes(mut value: Value, axes: Axes) -> Value {
    convert_points(&mut value, axes);
    value
}

fn convert_points(value: &mut Value, axes: Axes) {
    match value {
        Value::Array(items) => match items.iter().map(Value::as_f64).collect::<Option<Vec<f64>>>().as_deref() {
            Some(&[x, y, z]) => *value = axes.written([x, y, z]).as_slice().into(),
            _ => items.iter_mut().for_each(|item| convert_points(item, axes)),
        },
        Value::Object(keys) => keys.values_mut().for_each(|item| convert_points(item, axes)),
        _ => {}
    }
}
