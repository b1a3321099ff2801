//! What the name of a part of a 3D file says of it, by the habits of Godot, Unity and Blender.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::names::Selection;
use crate::files::error::Fault;
use crate::scene::{Import, Level, Part};

/// A name in lower case, without the number that Blender gives a copy.
fn stem(name: &str) -> String {
    name.trim_end_matches(|it: char| it.is_ascii_digit() || " ._".contains(it)).to_lowercase()
}

/// Whether a name has one of the suffixes, by Godot's rule for import hints.
fn has_suffix(name: &str, suffixes: &[&str]) -> bool {
    let stem = stem(name);
    let ends_in = |suffix: &str| stem.strip_suffix(suffix).is_some_and(|rest| rest.ends_with(['-', '_']));
    suffixes.iter().any(|suffix| ends_in(suffix) || stem.contains(&format!("${suffix}")))
}

pub fn is_navmesh(name: &str) -> bool {
    ["navmesh", "nav_mesh", "navigationmesh"].contains(&stem(name).as_str()) || has_suffix(name, &["navmesh"])
}

/// Whether a game collides with the part's convex hull.
pub fn is_convex(name: &str) -> bool {
    has_suffix(name, &["convcol", "convcolonly"])
}

/// Whether a part is a collision shape, which blocks even if it is hidden.
pub fn is_collision(name: &str) -> bool {
    let stem = stem(name);
    has_suffix(name, &["col", "colonly"])
        || is_convex(name)
        || stem.starts_with("ucx_")
        || stem.contains("collision")
        || stem.contains("collider")
}

/// The object and its level of detail: `Gate_LOD1.001` is level 1 of `gate`. The copy's number is ignored, since it may
/// differ between the levels of one object.
fn level_of_detail(name: &str) -> Option<(String, u32)> {
    let lower = name.to_lowercase();
    let (object, rest) = lower.rsplit_once("lod").filter(|(object, _)| !object.ends_with(char::is_alphabetic))?;
    let level = rest.trim_start_matches(['_', ' ']).split(|it: char| !it.is_ascii_digit()).next()?;
    Some((object.to_owned(), level.parse().ok()?))
}

/// The parts that a game does not walk on or into, other than a navmesh.
fn unused(parts: &[Part]) -> impl Iterator<Item = &Part> {
    let mut finest: FxHashMap<String, u32> = FxHashMap::default();
    for (object, level) in parts.iter().filter(|part| part.is_included).filter_map(|part| level_of_detail(&part.name)) {
        finest.entry(object).and_modify(|finest| *finest = level.min(*finest)).or_insert(level);
    }
    let is_coarser_lod = move |name: &str| {
        level_of_detail(name).is_some_and(|(it, level)| finest.get(&it).is_some_and(|&it| it < level))
    };
    parts.iter().filter(move |part| {
        has_suffix(&part.name, &["noimp", "occonly"]) || is_coarser_lod(&part.name) && !is_collision(&part.name)
    })
}

/// Reads a file once to learn its parts' names, and again if those say that only some of it is the level.
pub fn read<T>(
    import: &Import,
    read: impl Fn(Selection) -> Result<(T, Level), Fault>,
    is_empty: impl Fn(&T) -> bool,
) -> Result<(T, Level), Fault> {
    let (whole, level) = read(Selection::of(import))?;
    let navmeshes: Vec<&Part> = level.parts.iter().filter(|part| is_navmesh(&part.name)).collect();
    let unused: Vec<&Part> = unused(&level.parts).collect();
    if navmeshes.is_empty() && unused.is_empty() {
        return Ok((whole, level));
    }
    if import.is_finished() && import.layers.is_empty() && !navmeshes.is_empty() {
        let layers = navmeshes.iter().map(|part| part.name.to_string()).collect();
        let only = read(Selection::of(&Import { layers, ..import.clone() }))?;
        if !is_empty(&only.0) {
            return Ok(only);
        }
    }
    let aside = navmeshes.iter().chain(&unused).map(|part| Arc::clone(&part.name));
    let rest = read(Selection::of(import).setting_aside(aside))?;
    Ok(if is_empty(&rest.0) { (whole, Level { is_only_a_navmesh: !navmeshes.is_empty(), ..level }) } else { rest })
}
