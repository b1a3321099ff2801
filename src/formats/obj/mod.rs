//! Wavefront OBJ.

mod read;
mod write;

pub use read::{read, read_faces};
pub use write::write;
