//! What the tests of several modules share: random scenes, and oracles that have no code in common with the core.

pub mod files;
pub mod grid;
pub mod levels;
pub mod scenes;
