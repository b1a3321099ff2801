//! Detour's navmesh sets and tiles.

mod layout;
mod read;
pub mod table;
#[cfg(test)]
mod tests;
mod write;

pub use read::folder::tile_files;
pub use read::{read, read_folder};
pub use write::{Layout, losses, write};
