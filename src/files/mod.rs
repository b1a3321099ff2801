//! navscope's own files (scenes, meshes and lists of queries), and the helpers that all formats share.

pub mod error;
pub mod mesh_json;
mod output;
pub mod paths;
mod queries;
pub mod scene_file;
pub mod syntax;
#[cfg(test)]
pub mod tests;
pub mod text;
#[cfg(feature = "app")]
mod watcher;
pub mod welded;

pub use error::FileError;
pub use output::{check_not_a_source, write_atomically};
pub use paths::extension_of;
pub use queries::read_queries;
pub use scene_file::{Original, save_scene, scene_toml};
#[cfg(feature = "app")]
pub use watcher::Watcher;
