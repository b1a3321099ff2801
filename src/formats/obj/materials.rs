//! An OBJ's material files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::files::{paths, text};

/// The material files and textures that an OBJ may refer to.
pub fn materials_and_textures(file: &Path, libraries: &[String]) -> Vec<PathBuf> {
    let libraries: BTreeSet<PathBuf> = libraries.iter().flat_map(|line| named(file, line)).collect();
    let is_map = |key: &str| key.starts_with("map_") || ["bump", "disp", "decal", "refl", "norm"].contains(&key);
    let mut files = Vec::new();
    for (library, text) in libraries.iter().filter_map(|library| Some((library, text::read(library).ok()?))) {
        files.extend(
            statements(&text.content).filter(|(key, _)| is_map(key)).flat_map(|(_, rest)| named(library, rest)),
        );
    }
    files.into_iter().chain(libraries).collect()
}

/// A name may have spaces in it, and options or other names before it, so every reading of a line is listed.
fn named(holder: &Path, line: &str) -> Vec<PathBuf> {
    let tails = [line].into_iter().chain(line.match_indices(' ').map(|(at, _)| line[at..].trim()));
    tails.chain(line.split_whitespace()).take(64).flat_map(|name| paths::beside(holder, name)).collect()
}

/// Each keyword in lower case, with the rest of its line.
fn statements(text: &str) -> impl Iterator<Item = (String, &str)> {
    let lines = text.lines().filter_map(|line| line.trim().split_once(char::is_whitespace));
    lines.map(|(key, rest)| (key.to_lowercase(), rest.trim()))
}

/// A texture stands in for the colour, as in Blender and Unity.
#[cfg(feature = "app")]
pub fn paints(text: &str, file: &Path) -> Vec<crate::formats::paint::Paint> {
    use glam::Vec3;

    use crate::formats::paint::{Paint, Texture};

    let mut paints: Vec<Paint> = Vec::new();
    for (key, rest) in statements(text) {
        match (&*key, paints.last_mut()) {
            ("newmtl", _) => {
                paints.push(Paint { material: rest.to_owned(), color: None, texture: None, tint: Vec3::ONE })
            }
            ("kd", Some(paint)) => {
                let numbers: Vec<f32> =
                    rest.split_whitespace().map_while(|word| word.replace(',', ".").parse().ok()).collect();
                paint.color =
                    numbers.first_chunk().copied().map(Vec3::from).or(numbers.first().copied().map(Vec3::splat));
            }
            ("map_kd", Some(paint)) => paint.texture = Some(Texture::File(named(file, rest))),
            _ => {}
        }
    }
    paints
}
