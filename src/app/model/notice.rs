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

impl Notice {
    /// Whether it stays until it is dismissed.
    pub fn stays(&self) -> bool {
        matches!(self.tone, Tone::Caution | Tone::Error) || self.action.is_some()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Good,
    /// Why a click or a key did nothing.
    Refusal,
    Caution,
    Error,
}
