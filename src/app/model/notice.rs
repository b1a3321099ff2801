//! News for the user, shown over the canvas.

use std::time::Instant;

use super::{Command, Model};

pub struct Notice {
    pub text: String,
    pub tone: Tone,
    pub since: Instant,
    /// A button's title, and what it does.
    pub action: Option<(String, Command)>,
}

/// All but good news stays until it is dismissed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Good,
    Caution,
    Error,
}

impl Model {
    pub fn tell(&mut self, text: impl Into<String>) {
        self.post(text.into(), Tone::Good, None);
    }

    pub fn caution(&mut self, text: String) {
        self.post(text, Tone::Caution, None);
    }

    pub fn offer(&mut self, text: String, button: String, command: Command) {
        self.post(text, Tone::Caution, Some((button, command)));
    }

    pub fn complain(&mut self, error: impl ToString) {
        self.post(error.to_string(), Tone::Error, None);
    }

    fn post(&mut self, text: String, tone: Tone, action: Option<(String, Command)>) {
        self.notice = Some(Notice { text, tone, since: Instant::now(), action });
    }
}
