//! Scene files, in TOML or JSON.

mod convert;
mod endless;
mod keep_comments;
mod schema;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use keep_comments::Original;
pub use schema::Place;

use super::error::Fault;
use super::paths::identity;
use super::syntax::{Syntax, deserialize_version, locate};
use super::{FileError, write_atomically};
use crate::scene::Scene;
use schema::VERSION;

/// Parses a scene file. The files that it imports are not read.
pub fn parse(text: &str, syntax: Syntax) -> Result<Scene, Fault> {
    let file = deserialize_version(text, syntax, ("file", VERSION), |file: &schema::File| file.version)?;
    convert::to_scene(file).map_err(|invalid| locate(text, syntax, &invalid))
}

/// Writes a scene that was edited from `original`, keeping that file's comments, order and spelling if both are TOML.
pub fn save_scene(scene: &Scene, original: Option<&Original>, path: &Path) -> Result<(), FileError> {
    let syntax = Syntax::of(path).ok_or_else(|| FileError::new(path, "a scene is saved as .toml or .json"))?;
    scene.validate().map_err(|invalid| FileError::new(path, format!("cannot be saved: {invalid}")))?;
    if !scene.has_ground() {
        return Err(FileError::new(path, "cannot be saved: a scene needs a floor"));
    }
    if scene.refers_to(&identity(path)) {
        return Err(FileError::new(path, "cannot be saved over: the scene imports it"));
    }
    write_carried_imports(scene, path)?;
    let text = file_text(scene, original, syntax, path);
    write_atomically(path, |out| out.write_all(text.as_bytes()))
}

/// The TOML that would be saved at `path`, also for a scene that has lost its last floor.
pub fn scene_toml(scene: &Scene, original: Option<&Original>, path: &Path) -> String {
    file_text(scene, original, Syntax::Toml, path)
}

fn file_text(scene: &Scene, original: Option<&Original>, syntax: Syntax, path: &Path) -> String {
    let scene =
        with_imports_from(scene, path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new(".")));
    let text = match syntax {
        Syntax::Toml => keep_comments::toml(&scene, original.filter(|original| original.syntax == Syntax::Toml)),
        Syntax::Json => json(&convert::to_value(&scene)),
    };
    if original.is_some_and(|original| original.text.had_crlf) { text.replace('\n', "\r\n") } else { text }
}

/// The scene with each import's path spelt so that it leads to the same file from `folder`.
fn with_imports_from(scene: &Scene, folder: &Path) -> Scene {
    let mut scene = scene.clone();
    for import in &mut scene.imports {
        if let Some(file) =
            import.level.files.first().filter(|file| **file != identity(&folder.join(import.path.replace('\\', "/"))))
        {
            let relative = pathdiff::diff_paths(file, identity(folder)).unwrap_or_else(|| file.clone());
            import.path = relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        }
    }
    scene
}

fn write_carried_imports(scene: &Scene, scene_file: &Path) -> Result<(), FileError> {
    for (name, text) in scene.imports.iter().filter_map(|import| Some((&import.path, import.level.carried?))) {
        let path = scene_file.with_file_name(name);
        if !path.exists() {
            write_atomically(&path, |out| out.write_all(text.as_bytes()))?;
        } else if super::text::read(&path)?.content != text {
            let cause = format!("cannot be saved here: it needs its own {name} beside it, and another is there");
            return Err(FileError::new(scene_file, cause));
        }
    }
    Ok(())
}

/// JSON with a line for each shape, so that a file stays readable and its changes show well in a diff.
fn json(scene: &serde_json::Value) -> String {
    let entries = scene.as_object().into_iter().flatten().map(|(key, value)| match value.as_array() {
        Some(items) => format!(
            "  \"{key}\": [\n{}\n  ]",
            items.iter().map(|item| format!("    {item}")).collect::<Vec<_>>().join(",\n")
        ),
        None => format!("  \"{key}\": {value}"),
    });
    format!("{{\n{}\n}}\n", entries.collect::<Vec<_>>().join(",\n"))
}
