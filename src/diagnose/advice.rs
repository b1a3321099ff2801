//! One thing that a designer could do about a missing path.

use glam::DVec3;

use super::fix::Fix;
use crate::scene::{Link, Mark, Piece, PieceId};

/// One way to open a route. It prints as its message.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Advice {
    /// What to do, in sentences for people.
    pub message: String,
    /// The same for a program.
    pub remedy: Remedy,
}

/// What an [`Advice`] changes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Remedy {
    /// The level itself.
    Level {
        /// Where.
        at: [f64; 3],
        /// If the change is to the scene's own pieces, what to [replace](crate::Scene::replace) them with.
        pieces: Vec<(PieceId, Piece)>,
    },
    /// What some parts of the level are to an agent.
    Marks {
        /// Where the way leads through one of them.
        at: [f64; 3],
        /// What to [mark](crate::Scene::mark), all of them.
        marks: Vec<Mark>,
    },
    /// Links to add to the scene, all of them.
    Links(Vec<Link>),
    /// The agent's limits, all of them. It stays the same creature.
    Agent(Vec<Fix>),
}

impl std::fmt::Display for Advice {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.message)
    }
}

impl Advice {
    pub(super) fn level(at: DVec3, message: String) -> Self {
        Self { message, remedy: Remedy::Level { at: at.into(), pieces: Vec::new() } }
    }

    /// Two changes to the level, as one.
    pub(super) fn and(mut self, other: Self) -> Self {
        self.message += &format!(" {}", other.message);
        if let (Remedy::Level { pieces, .. }, Remedy::Level { pieces: more, .. }) = (&mut self.remedy, other.remedy) {
            // An edit is only offered if it does the whole job.
            let is_whole = !pieces.is_empty() && !more.is_empty();
            let is_apart = more.iter().all(|(id, _)| pieces.iter().all(|known| known.0 != *id));
            *pieces = if is_whole && is_apart { [std::mem::take(pieces), more].concat() } else { Vec::new() };
        }
        self
    }
}
