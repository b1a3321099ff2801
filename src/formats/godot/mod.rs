//! Godot 4's scenes and resources.

mod read;
#[cfg(test)]
mod tests;
mod write;

pub use read::read;
pub use write::Godot;
