//! The classes of a Tiled project. A map leaves out each property that has its class's default.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::node::{Node, with_root_of_file};
use crate::files::error::Fault;
use crate::files::paths::{extension_of, identity};

#[derive(Default)]
pub struct Project {
    pub file: Option<PathBuf>,
    /// The default of `collides` for each class, by its name.
    collides: FxHashMap<String, bool>,
}

impl Project {
    /// The nearest project: one beside the map, or one in a folder above it that lists the map's folder.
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
                let blame = |error| Fault::whole(format!("its project, {error}"));
                if let Some(project) = with_root_of_file(&file, read).map_err(blame)? {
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
