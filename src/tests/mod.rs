//! Seeded property tests of the whole core, against oracles that share no code with it.

mod bakes;
mod costs;
mod crowds;
mod edits;
mod exactness;
mod exploring;
mod exports;
mod files;
#[cfg(feature = "app")]
mod findings;
mod finished;
mod footings;
mod grid;
mod heightfields;
mod inputs;
pub mod levels;
mod masks;
mod models;
#[cfg(feature = "app")]
mod obstructions;
mod paths;
mod plans;
pub mod released;
#[cfg(feature = "app")]
mod replays;
mod saves;
pub mod scenes;
mod storeys;
mod structure;
mod surface;
mod tiled;
