//! Seeded property tests of the whole core, against oracles that share no code with it.

mod bakes;
mod costs;
mod crowds;
mod edits;
mod exploring;
#[cfg(feature = "app")]
mod findings;
mod grid;
mod heightfields;
mod inputs;
pub mod levels;
mod models;
#[cfg(feature = "app")]
mod obstructions;
mod paths;
#[cfg(feature = "app")]
mod replays;
mod saves;
pub mod scenes;
mod surface;
