//! The classes of a Tiled project. A map leaves out each property that has its class's default.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::node::{Node, with_root};
use crate::files::error::Fault;
use crate::files::paths::{extension_of, identity};
use crate::files::text;

#[derive(Default)]
pub struct Project {
    pub file: Option<PathBuf>,
    /// By the name of the class.
    collides: FxHashMap<String, bool>,
}

impl Project {
    /// The nearest one: beside the map, or in a folder above it that lists the map's.
    pub fn of_map(map: &Path) -> Result<Self, Fault> {
        let map = identity(map);
        for folder in map.ancestors().skip(1) {
            let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            let mut files: Vec<PathBuf> = entries.filter(|file| extension_of(file) == "tiled-project").collect();
            files.sort();
            for file in files {
                let holds_map =
                    |listed: Node| listed.as_text().is_some_and(|it| map.starts_with(identity(&folder.join(it))));
                let read = |root: Node| {
                    let is_ours = map.parent() == Some(folder) || root.list(&[], "folders").into_iter().any(holds_map);
                    Ok(is_ours.then(|| Self { file: Some(file.clone()), collides: classes(root) }))
                };
                let found =
                    text::read(&file).and_then(|it| with_root(&it.content, read).map_err(|it| it.in_file(&file)));
                if let Some(project) = found.map_err(|error| Fault::whole(format!("its project, {error}")))? {
                    return Ok(project);
                }
            }
        }
        Ok(Self::default())
    }

    pub fn collides(&self, class: Option<&str>) -> Option<bool> {
        self.collides.get(class?).copied()
    }
}

fn classes(project: Node) -> FxHashMap<String, bool> {
    let class = |class: Node| {
        let member = class.list(&[], "members").into_iter().find(|member| member.word("name") == "collides")?;
        Some((class.text("name")?.to_owned(), member.flag("value")?))
    };
    project.list(&[], "propertyTypes").into_iter().filter_map(class).collect()
}
