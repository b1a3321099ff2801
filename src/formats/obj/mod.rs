//! Wavefront OBJ.

mod materials;
mod read;
mod write;

#[cfg(feature = "app")]
pub use materials::paints;
pub use read::{read, read_faces};
pub use write::write;
