//! navscope's own files (scenes, meshes and lists of queries), exports for engines, and the helpers that all readers
//! share.

pub mod error;
pub mod export;
pub mod extras;
pub mod mesh_json;
mod output;
pub mod paths;
mod queries;
pub mod scene_file;
pub mod syntax;
#[cfg(test)]
pub mod tests;
pub mod text;
mod welded;

pub use error::FileError;
pub use export::{MeshFormat, Written, write_mesh};
pub use output::{check_not_a_source, write_atomically};
pub use paths::extension_of;
pub use queries::read_queries;
pub use scene_file::{Original, save_scene, scene_toml};
