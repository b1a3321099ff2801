//! The files of a Godot project, and the resources that they refer to.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::binary;
use super::syntax::{self, Keys, Section, Value};
use super::uid::{self, Uid};
use crate::files::error::Fault;
use crate::files::paths::{beside, identity};
use crate::files::text;

/// A scene or a resource.
pub struct File {
    /// The first says what it is.
    pub sections: Vec<Rc<Section>>,
    /// By id.
    own: FxHashMap<String, Rc<Section>>,
    external: FxHashMap<String, (PathBuf, Option<Uid>)>,
}

/// A section, with the file that the ids in it are of.
#[derive(Clone)]
pub struct Resource {
    pub section: Rc<Section>,
    pub file: Rc<File>,
}

impl Resource {
    pub fn keys(&self) -> &Keys {
        &self.section.body
    }
}

pub struct Project {
    /// The folder that `res://` stands for.
    folder: PathBuf,
    loaded: FxHashMap<PathBuf, Rc<File>>,
    by_uid: OnceCell<FxHashMap<Uid, PathBuf>>,
    /// The files that were read, and all that were named.
    pub files: Vec<PathBuf>,
    pub mentioned_files: Vec<PathBuf>,
}

/// Older files have numbers for ids.
fn id_of(value: &Value) -> String {
    value.number().map_or_else(|| value.text().unwrap_or_default().to_owned(), |number| number.to_string())
}

impl Project {
    pub fn of(file: &Path) -> Self {
        let file = identity(file);
        let folder = file.ancestors().find(|folder| folder.join("project.godot").is_file()).or(file.parent());
        Self {
            folder: folder.unwrap_or(&file).to_owned(),
            loaded: FxHashMap::default(),
            by_uid: OnceCell::new(),
            files: Vec::new(),
            mentioned_files: Vec::new(),
        }
    }

    pub fn settings_file(&self) -> Option<PathBuf> {
        Some(self.folder.join("project.godot")).filter(|file| file.is_file())
    }

    pub fn parse(&mut self, bytes: &[u8], path: &Path) -> Result<Rc<File>, Fault> {
        let sections =
            if binary::is_binary(bytes) { binary::parse(bytes) } else { syntax::parse(&text::decode(bytes).content) }?;
        if !sections.first().is_some_and(|head| head.tag.starts_with("gd_")) {
            return Err(Fault::at(1, "is not a Godot scene or resource"));
        }
        let sections: Vec<Rc<Section>> = sections.into_iter().map(Rc::new).collect();
        let mut own = FxHashMap::default();
        let mut external = FxHashMap::default();
        for section in &sections {
            let id = section.header.get("id").map(id_of).unwrap_or_default();
            if section.tag == "sub_resource" {
                own.insert(id, Rc::clone(section));
            } else if section.tag == "ext_resource" {
                let name = section.header_text("path").unwrap_or_default();
                let named = match name.strip_prefix("res://") {
                    Some(rest) => Some(self.folder.join(rest.trim_start_matches('/'))),
                    None => beside(path, name).ok(),
                };
                self.mentioned_files.extend(named.clone());
                external.extend(named.map(|named| (id, (named, section.header_text("uid").and_then(Uid::parse)))));
            }
        }
        Ok(Rc::new(File { sections, own, external }))
    }

    pub fn load(&mut self, path: &Path) -> Result<Rc<File>, Fault> {
        let path = identity(path);
        if !self.loaded.contains_key(&path) {
            let bytes = text::read_bytes(&path, text::MAX_FILE_MEGABYTES).map_err(|it| Fault::whole(it.to_string()))?;
            let file = self.parse(&bytes, &path).map_err(|fault| Fault::whole(fault.in_file(&path).to_string()))?;
            self.files.push(path.clone());
            self.loaded.insert(path.clone(), file);
        }
        Ok(Rc::clone(&self.loaded[&path]))
    }

    /// The file that an `ExtResource` of `file` means. Its uid counts before its path.
    pub fn path_of(&self, value: &Value, file: &File) -> Option<PathBuf> {
        let Value::List(sort, ids) = value else { return None };
        let (path, uid) = file.external.get(&id_of(ids.first()?)).filter(|_| sort == "ExtResource")?;
        let is_elsewhere = |uid: &Uid| uid::is_a_scene_or_resource(path) && Uid::of_file(path) != Some(*uid);
        let moved = uid.filter(is_elsewhere).filter(|_| self.settings_file().is_some());
        let moved = moved.and_then(|uid| self.by_uid.get_or_init(|| uid::files_by_uid(&self.folder)).get(&uid));
        Some(moved.unwrap_or(path).clone())
    }

    /// What a key of `owner` refers to. `None` if it is absent or null.
    pub fn resource(&mut self, owner: &Resource, key: &str) -> Result<Option<Resource>, Fault> {
        let Some(value @ Value::List(sort, ids)) = owner.keys().get(key) else { return Ok(None) };
        if sort != "ExtResource" {
            let section = ids.first().and_then(|id| owner.file.own.get(&id_of(id)));
            return Ok(section.map(|section| Resource { section: Rc::clone(section), file: Rc::clone(&owner.file) }));
        }
        let path = self.path_of(value, &owner.file);
        let file =
            self.load(&path.ok_or_else(|| Fault::whole(format!("its {key} is not among the file's resources")))?)?;
        let section = file.sections.iter().find(|section| section.tag == "resource").cloned();
        Ok(section.map(|section| Resource { section, file }))
    }
}
