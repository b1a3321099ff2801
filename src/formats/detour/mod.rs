//! Detour's navmesh sets and tiles.

mod layout;
mod read;
pub mod table;
#[cfg(test)]
mod tests;
mod write;

pub use read::read;
pub use write::{Layout, losses, write};
