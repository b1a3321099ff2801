//! A message for the user, shown over the canvas.

use std::time::Instant;

use super::Command;

pub struct Notice {
    pub text: String,
    pub tone: Tone,
    pub since: Instant,
    /// A button's title, and what it does.
    pub action: Option<(String, Command)>,
}

/// A `Good` notice goes away by itself; the others stay until they are dismissed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Good,
    Caution,
    Error,
}
