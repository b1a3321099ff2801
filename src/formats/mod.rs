//! Reading and writing files, with a file of source for each format.

mod bare;
mod bitmap;
mod budget;
mod error;
mod export;
mod format;
mod gltf;
mod heightmap;
mod images;
mod level;
mod mesh_json;
mod moving_ai;
mod names;
mod obj;
mod open;
mod output;
mod polyanya;
mod queries;
mod ros;
mod scene_file;
mod svg;
mod text;
mod tiled;
mod xml;

use std::path::Path;

pub use error::FileError;
pub use export::MeshFormat;
pub use format::EXTENSIONS;
pub use images::read as read_image;
pub use names::set_included;
pub use open::{Opened, open, open_with, read_again};
pub use output::{check_not_a_source, write_atomically};
pub use queries::read_queries;
pub use scene_file::{Original, save_scene};
pub use svg::parse_tree as parse_svg;

/// In lower case, and empty if there is none.
pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
