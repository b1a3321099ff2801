//! What is wrong with a scene and where, and the checks on single numbers.

use super::limits::MAX_COORDINATE;
use crate::error_kind::ErrorKind;
use crate::geometry::Point;
use glam::DVec2;
use std::fmt;

/// One key or index on the path from the top of a scene file to a value.
#[derive(Clone, Debug, PartialEq)]
pub enum Key {
    Name(String),
    Index(usize),
}

impl From<&str> for Key {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

impl From<usize> for Key {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// A value that cannot be used, and where a scene file would have it.
#[derive(Clone, Debug, PartialEq)]
pub struct Invalid {
    pub keys: Vec<Key>,
    pub cause: String,
    pub kind: ErrorKind,
}

impl Invalid {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { keys: Vec::new(), cause: cause.into(), kind: ErrorKind::InvalidValue }
    }

    pub fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub fn within(mut self, key: impl Into<Key>) -> Self {
        self.keys.insert(0, key.into());
        self
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (depth, key) in self.keys.iter().enumerate() {
            match key {
                Key::Name(name) => write!(out, "{}{}", if depth == 0 { "" } else { "." }, name.escape_debug())?,
                Key::Index(index) => write!(out, "[{index}]")?,
            }
        }
        write!(out, "{}{}", if self.keys.is_empty() { "" } else { ": " }, self.cause)
    }
}

/// Why a scene cannot be baked. It prints as the setting or piece at fault, and the cause.
///
/// ```
/// let mut scene = navscope::Scene::default();
/// scene.agent.radius = -1.0;
/// assert_eq!(scene.bake().unwrap_err().to_string(), "agent.radius: must not be negative, but is -1");
/// ```
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct BakeError(pub(crate) Invalid);

impl BakeError {
    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }
}

pub type Checked = Result<(), Invalid>;

pub fn within(key: impl Into<Key>, check: Checked) -> Checked {
    check.map_err(|invalid| invalid.within(key))
}

pub fn check_each<T>(items: impl IntoIterator<Item = T>, check: impl Fn(T) -> Checked) -> Checked {
    items.into_iter().enumerate().try_for_each(|(index, item)| within(index, check(item)))
}

pub fn between(value: f64, least: f64, most: f64) -> Checked {
    let spelt = |number: f64| {
        if number == 0.0 || (1e-6..1e9).contains(&number.abs()) { format!("{number}") } else { format!("{number:e}") }
    };
    let cause = match value {
        _ if (least..=most).contains(&value) => return Ok(()),
        _ if !value.is_finite() => "must be a finite number".to_owned(),
        _ if value <= 0.0 && least > 0.0 => "must be above 0".to_owned(),
        _ if value < 0.0 && least == 0.0 => "must not be negative".to_owned(),
        _ => format!("must be between {} and {}", spelt(least), spelt(most)),
    };
    Err(Invalid::new(format!("{cause}, but is {}", spelt(value))))
}

pub fn coordinate(value: f64) -> Checked {
    between(value, -MAX_COORDINATE, MAX_COORDINATE)
}

pub fn distance(value: f64) -> Checked {
    between(value, 0.0, MAX_COORDINATE)
}

pub fn positive(value: f64) -> Checked {
    between(value, 1e-6, MAX_COORDINATE)
}

pub fn place(point: &DVec2) -> Checked {
    coordinate(point.x).and(coordinate(point.y))
}

pub fn check_point(point: &Point) -> Checked {
    point.xyz().into_iter().try_for_each(coordinate)
}

pub fn optional(key: &str, value: Option<f64>, check: impl Fn(f64) -> Checked) -> Checked {
    within(key, value.map_or(Ok(()), check))
}
