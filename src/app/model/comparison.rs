//! The two sides of a comparison, and what each shows.

use crate::overlay::Shown;

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub sides: [Side; 2],
    /// Where the wipe is, from 0 to 1. `None` puts the two side by side.
    pub wipe: Option<f32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Side {
    pub source: Source,
    pub shown: Shown,
    pub paths: Paths,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Source {
    #[default]
    Current,
    Pinned,
    /// A profile, or the scene's own agent.
    Agent(Option<String>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Paths {
    #[default]
    AsTicked,
    Nodes,
    Funnel,
}
