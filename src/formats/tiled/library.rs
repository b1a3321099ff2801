//! The files that a map refers to: tilesets and templates, each read once.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::node::{Node, with_root_of_file};
use super::object::Object;
use super::project::Project;
use super::tileset::{Tileset, Tilesets};
use crate::files::error::Fault;
use crate::files::paths::{beside, identity};
use crate::formats::budget::Budget;

pub struct Library {
    pub files: Vec<PathBuf>,
    pub mentioned_files: FxHashSet<PathBuf>,
    pub project: Rc<Project>,
    tilesets: FxHashMap<PathBuf, Rc<Tileset>>,
    /// The templates, by their file and by whether their tile was read too.
    templates: FxHashMap<(PathBuf, bool), Rc<Object>>,
    pub corners: Budget,
}

impl Library {
    pub fn of_map(map: Node, file: &Path) -> Result<Self, Fault> {
        let ((tilesets, templates, mentioned_files), project) = (Default::default(), Rc::new(Project::of_map(file)?));
        let files = project.file.iter().cloned().collect();
        let mut library = Self { files, mentioned_files, project, tilesets, templates, corners: Budget::of_corners() };
        library.note_mentions(map, file);
        Ok(library)
    }

    fn note_mentions(&mut self, root: Node, file: &Path) {
        self.mentioned_files.extend(root.file_names().into_iter().flat_map(|name| beside(file, name)));
    }

    /// Reads the file at `path`, which `node` names, and blames a fault in it on both.
    fn follow<T>(
        &mut self,
        node: Node,
        path: &Path,
        read: impl FnOnce(&mut Self, Node) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.files.push(identity(path));
        let read = |root: Node| {
            self.note_mentions(root, path);
            read(self, root)
        };
        with_root_of_file(path, read).map_err(|error| node.fault(error.to_string()))
    }

    /// The tilesets that a map or a template in `file` lists.
    pub fn tilesets(&mut self, holder: Node, file: &Path) -> Result<Tilesets, Fault> {
        let mut listed = holder.list(&["tileset"], "tilesets");
        listed.extend(holder.child("tileset").filter(|_| listed.is_empty()));
        let mut tilesets = Tilesets::default();
        for node in listed {
            tilesets.list.push((node.unsigned("firstgid")?.unwrap_or(1), self.tileset(node, file)?));
        }
        tilesets.list.sort_by_key(|(first, _)| *first);
        Ok(tilesets)
    }

    fn tileset(&mut self, node: Node, file: &Path) -> Result<Rc<Tileset>, Fault> {
        let read = |library: &mut Self, node: Node, file: &Path| {
            Tileset::read(node, file, &Rc::clone(&library.project), |object, layout, offset| {
                Ok(library.object(object, file, None)?.shape(layout, offset))
            })
            .map(Rc::new)
        };
        let path = match node.text("source") {
            None => return read(self, node, file),
            // The editor's own tiles, for automapping.
            Some(name) if name.starts_with(":/") || name.starts_with("qrc:") => return Ok(Rc::default()),
            Some(name) => beside(file, name)?,
        };
        if let Some(known) = self.tilesets.get(&identity(&path)) {
            return Ok(Rc::clone(known));
        }
        let tileset = self.follow(node, &path, |library, root| match root.kind() {
            "tileset" | "" => read(library, root, &path),
            _ => Err(root.fault("is not a Tiled tileset")),
        })?;
        self.tilesets.insert(identity(&path), Rc::clone(&tileset));
        Ok(tileset)
    }

    /// Reads an object with its template. A tile's collision shape is read with no `tilesets`, so templates and
    /// tilesets cannot refer to each other in a cycle.
    pub fn object(&mut self, node: Node, file: &Path, tilesets: Option<&Tilesets>) -> Result<Object, Fault> {
        let template = match node.text("template") {
            Some(name) => self.template(node, &beside(file, name)?, tilesets.is_some())?,
            None => Rc::default(),
        };
        let object = Object::read(node, &template, |gid| Some(tilesets?.resolve(gid)))?;
        self.corners.spend(object.corner_count())?;
        Ok(object)
    }

    fn template(&mut self, node: Node, path: &Path, with_tile: bool) -> Result<Rc<Object>, Fault> {
        if let Some(known) = self.templates.get(&(identity(path), with_tile)) {
            return Ok(Rc::clone(known));
        }
        let template = self.follow(node, path, |library, root| {
            let tilesets = with_tile.then(|| library.tilesets(root, path)).transpose()?;
            let object = root.child("object").ok_or_else(|| root.fault("is not a Tiled template"))?;
            Object::read(object, &Object::default(), |gid| Some(tilesets.as_ref()?.resolve(gid))).map(Rc::new)
        })?;
        self.templates.insert((identity(path), with_tile), Rc::clone(&template));
        Ok(template)
    }
}
