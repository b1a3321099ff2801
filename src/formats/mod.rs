//! Reading and writing files, with a file of source for each format.

mod bare;
mod error;
mod gltf;
mod heightmap;
mod mesh_json;
mod moving_ai;
mod names;
mod obj;
mod open;
mod output;
mod polyanya;
mod queries;
mod scene_file;
mod text;
mod welded;

use std::path::Path;

pub use error::FileError;
pub use mesh_json::write as write_mesh_json;
pub use open::{EXTENSIONS, Opened, open};
pub use output::{check_not_a_source, write_atomically};
pub use queries::read_queries;
pub use scene_file::{Original, save_scene};

use crate::mesh::NavMesh;

/// In lower case, and empty if there is none.
pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether the name is that of a scene, as opposed to a bare level.
pub fn is_scene_file(path: &Path) -> bool {
    scene_file::Syntax::of(path).is_some()
}

/// Refuses a name that says no format which a mesh can be written in.
pub fn check_mesh_path(path: &Path) -> Result<(), FileError> {
    match extension_of(path).as_str() {
        "json" => Ok(()),
        _ => Err(FileError::new(path, "unknown format for a mesh; navscope writes .json")),
    }
}

impl NavMesh {
    /// Writes the mesh in the format that the extension names, which is `.json`. An earlier file is replaced whole
    /// or not at all.
    pub fn export(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        check_mesh_path(path.as_ref())?;
        write_atomically(path.as_ref(), |out| write_mesh_json(self, out))
    }
}
