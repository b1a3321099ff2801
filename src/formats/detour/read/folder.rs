//! A mesh that is kept as a file for each tile, as game servers do.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::bytes::{self, Tile};
use crate::files::error::Fault;
use crate::files::paths::identity;
use crate::files::{extension_of, text};
use crate::formats::budget::Budget;
use crate::words;

const EXTENSIONS: [&str; 4] = ["mmtile", "bin", "navmesh", "tile"];

/// The files in a folder that may be tiles, in order.
pub fn tile_files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<PathBuf> = entries.filter(|file| EXTENSIONS.contains(&&*extension_of(file))).collect();
    files.sort();
    files
}

/// `path` is a folder, or the `.mmap` that names one map among the tiles beside it. Also returns the files.
pub fn read(path: &Path) -> Result<(Vec<Tile>, Vec<PathBuf>), Fault> {
    let path = identity(path);
    let mut files = tile_files(if path.is_dir() { &path } else { path.parent().unwrap_or(&path) });
    if !path.is_dir() {
        files.retain(|file| map_of(file).is_some_and(|map| map == stem_of(&path)));
    }
    if let [first, second, ..] =
        &Vec::from_iter(files.iter().filter_map(|file| map_of(file)).collect::<BTreeSet<_>>())[..]
    {
        let [first, second] = [first, second].map(|map| words::quoted(&format!("{map}.mmap")));
        return Err(Fault::whole(format!(
            "has the tiles of several maps; open one of them, such as {first} or {second}"
        )));
    }

    let mut size = Budget::new(text::MAX_MODEL_MEGABYTES as usize * 1_000_000, "bytes of tiles");
    let mut tiles = Vec::new();
    let mut owners: HashMap<_, PathBuf> = HashMap::new();
    for file in files {
        let bytes = text::read_bytes(&file, text::MAX_MODEL_MEGABYTES).map_err(|it| Fault::whole(it.to_string()))?;
        size.spend(bytes.len())?;
        if extension_of(&file) != "mmtile" && !bytes::is_one_tile(&bytes) {
            continue;
        }
        for tile in bytes::tiles(&bytes).map_err(|cause| Fault::whole(format!("{}: {cause}", name_of(&file))))? {
            if let Some(other) = owners.insert((tile.coord, tile.layer), file.clone()) {
                return Err(Fault::whole(format!("{} and {} are the same tile", name_of(&other), name_of(&file))));
            }
            tiles.push(tile);
        }
    }
    if tiles.is_empty() {
        return Err(Fault::whole("has no Detour tiles; each is a file of its own, such as a .mmtile"));
    }
    Ok((tiles, owners.into_values().collect::<BTreeSet<_>>().into_iter().collect()))
}

fn stem_of(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn name_of(file: &Path) -> String {
    words::quoted(&file.file_name().unwrap_or_default().to_string_lossy())
}

/// A `.mmtile` is named for its map and then its place, as in `0003248` or `0000_32_48`.
fn map_of(file: &Path) -> Option<String> {
    let stem = Some(stem_of(file)).filter(|_| extension_of(file) == "mmtile")?;
    let map = stem.split_once('_').map(|(map, _)| map).or_else(|| stem.get(..stem.len().checked_sub(4)?))?;
    map.bytes().all(|byte| byte.is_ascii_digit()).then(|| map.to_owned())
}
