//! The nodes of a Godot scene, with those of the scenes that it instances, and the meshes of its regions.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::syntax::{Keys, Section, Value, parse};
use crate::files::error::Fault;
use crate::files::paths::{beside, extension_of, identity};
use crate::files::text;
use crate::formats::budget::Budget;
use crate::words;

const MOST_DEPTH: usize = 32;
const MESH_KEYS: [&str; 4] = ["navigation_mesh", "navigation_polygon", "navmesh", "navpoly"];

#[derive(Clone, Default)]
pub struct Node {
    /// From the root, whose own path is empty.
    pub path: String,
    pub class: Rc<str>,
    /// Its sections: that of the scene that made it, and then any that change it where that scene is instanced.
    sections: Vec<Rc<Section>>,
    /// The resource of a region.
    pub mesh: Option<Rc<Section>>,
}

impl Node {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.sections.iter().rev().find_map(|section| section.body.get(key))
    }

    pub fn flag(&self, key: &str, default: bool) -> bool {
        self.get(key).and_then(Value::text).map_or(default, |word| word == "true")
    }

    pub fn number(&self, key: &str, default: f64) -> f64 {
        self.get(key).and_then(Value::number).filter(|number| number.is_finite()).unwrap_or(default)
    }

    pub fn name(&self) -> &str {
        self.sections.last().and_then(|section| text_of(&section.header, "name")).unwrap_or_default()
    }
}

/// A file's nodes, each after its parent. A resource is one region.
type Nodes = Rc<[Node]>;

pub struct Loader {
    /// The folder that `res://` stands for.
    project: PathBuf,
    loaded: FxHashMap<PathBuf, Nodes>,
    size: Budget,
    /// The files that were read, and all that were named.
    pub files: Vec<PathBuf>,
    pub mentioned_files: Vec<PathBuf>,
    /// Instanced scenes that are not there.
    pub missing: Vec<PathBuf>,
}

fn text_of<'a>(keys: &'a Keys, key: &str) -> Option<&'a str> {
    keys.get(key)?.text()
}

/// Older files have numbers for ids.
fn id_of(value: &Value) -> String {
    value.number().map_or_else(|| value.text().unwrap_or_default().to_owned(), |number| number.to_string())
}

impl Loader {
    pub fn new(file: &Path) -> Self {
        let file = identity(file);
        let project = file.ancestors().find(|folder| folder.join("project.godot").is_file()).or(file.parent());
        let (loaded, files, mentioned_files, missing) = Default::default();
        let size = Budget::new(100_000_000, "bytes of nodes, with those of instanced scenes");
        Self { project: project.unwrap_or(&file).to_owned(), loaded, size, files, mentioned_files, missing }
    }

    pub fn project_file(&self) -> Option<PathBuf> {
        Some(self.project.join("project.godot")).filter(|file| file.is_file())
    }

    pub fn nodes(&mut self, text: &str, file: &Path, depth: usize) -> Result<Nodes, Fault> {
        let sections: Vec<Rc<Section>> = parse(text)?.into_iter().map(Rc::new).collect();
        let head = sections
            .first()
            .filter(|head| head.tag.starts_with("gd_"))
            .ok_or_else(|| Fault::at(1, "is not a Godot scene or resource"))?;
        // Godot 4 instances an old prop as it is.
        let navigates =
            |section: &Rc<Section>| text_of(&section.header, "type").is_some_and(|it| it.starts_with("Navigation"));
        let is_old = head.header.get("format").and_then(Value::number).is_some_and(|format| format < 3.0);
        if is_old && (depth == 0 || sections.iter().any(navigates)) {
            return Err(Fault::at(head.line, "is from Godot 3; open it in Godot 4, and save it again"));
        }
        let parents = sections.iter().filter_map(|section| text_of(&section.header, "parent"));
        let parents: FxHashSet<&str> = parents.filter_map(|parent| Some(parent.split_once('/')?.0)).collect();
        let (mut inner, mut outer) = (FxHashMap::default(), FxHashMap::default());
        let (mut nodes, mut numbers): (Vec<Node>, FxHashMap<String, usize>) = Default::default();
        for section in &sections {
            let (header, at_line) = (&section.header, |fault: Fault| Fault { line: Some(section.line), ..fault });
            let id = header.get("id").map(id_of).unwrap_or_default();
            let resource = |value: &Value| value.items().first().map(id_of).unwrap_or_default();
            match section.tag.as_str() {
                "sub_resource" => _ = inner.insert(id, section),
                "ext_resource" => {
                    let name = text_of(header, "path").unwrap_or_default();
                    let path = name.strip_prefix("res://").map_or_else(
                        || beside(file, name).ok(),
                        |rest| Some(self.project.join(rest.trim_start_matches('/'))),
                    );
                    self.mentioned_files.extend(path.clone());
                    outer.extend(path.map(|path| (id, path)));
                }
                "resource" => {
                    let dimensions = if text_of(&head.header, "type") == Some("NavigationPolygon") { 2 } else { 3 };
                    let class = format!("NavigationRegion{dimensions}D").into();
                    nodes.push(Node { class, mesh: Some(Rc::clone(section)), ..Node::default() });
                }
                "node" => {
                    let path = match (text_of(header, "parent"), text_of(header, "name").unwrap_or_default()) {
                        (None, _) => String::new(),
                        (Some("."), name) => format!("/{name}"),
                        (Some(parent), name) => format!("/{parent}/{name}"),
                    };
                    let instanced = header.get("instance").and_then(|value| outer.get(&resource(value)));
                    // Nodes may be added under any node of an inherited scene, or of one whose children are edited.
                    let is_added_to =
                        path.is_empty() || path.split('/').nth(1).is_some_and(|top| parents.contains(top));
                    let copied = instanced
                        .map(|scene| self.instance(scene, is_added_to, depth))
                        .transpose()
                        .map_err(at_line)?
                        .unwrap_or_default();
                    let copies =
                        copied.iter().map(|node| Node { path: format!("{path}{}", node.path), ..node.clone() });
                    for node in copies.chain([Node { path: path.clone(), ..Node::default() }]) {
                        self.size.spend(100 + node.path.len())?;
                        numbers.entry(node.path.clone()).or_insert_with(|| (nodes.len(), nodes.push(node)).0);
                    }
                    let node = &mut nodes[numbers[&path]];
                    node.sections.push(Rc::clone(section));
                    node.class = text_of(header, "type").map_or_else(|| Rc::clone(&node.class), Rc::from);
                    let value = MESH_KEYS.iter().find_map(|key| section.body.get(*key));
                    match value.filter(|_| node.class.starts_with("NavigationRegion")) {
                        Some(value @ Value::List(kind, _)) if kind == "ExtResource" => {
                            let path = outer
                                .get(&resource(value))
                                .ok_or_else(|| at_line(Fault::whole("its mesh is not among the file's resources")))?;
                            node.mesh = self.load(path, depth).map_err(at_line)?.first().and_then(|it| it.mesh.clone());
                        }
                        Some(value) => node.mesh = inner.get(&resource(value)).copied().cloned(),
                        None => {}
                    }
                }
                _ => {}
            }
        }
        Ok(nodes.into())
    }

    /// A model, or a scene that is missing, gives no nodes. One that has no navigation nodes gives only its root, unless
    /// it `is_added_to`.
    fn instance(&mut self, scene: &Path, is_added_to: bool, depth: usize) -> Result<Nodes, Fault> {
        let is_a_scene = ["tscn", "scn"].contains(&extension_of(scene).as_str());
        if extension_of(scene) != "tscn" || !scene.exists() {
            self.missing.extend(is_a_scene.then(|| scene.to_owned()));
            return Ok(Nodes::default());
        }
        let nodes = self.load(scene, depth)?;
        let has_navigation = nodes
            .iter()
            .any(|node| node.class.starts_with("NavigationRegion") || node.class.starts_with("NavigationLink"));
        Ok(if has_navigation || is_added_to { nodes } else { nodes.iter().take(1).cloned().collect() })
    }

    fn load(&mut self, path: &Path, depth: usize) -> Result<Nodes, Fault> {
        let (path, name) = (identity(path), words::quoted(&path.file_name().unwrap_or_default().to_string_lossy()));
        if depth == MOST_DEPTH {
            return Err(Fault::whole(format!(
                "{name} instances itself, or scenes are nested more than {MOST_DEPTH} deep"
            )));
        } else if extension_of(&path) == "res" {
            return Err(Fault::whole(format!("{name} is a binary resource; in Godot, save it as .tres")));
        } else if !self.loaded.contains_key(&path) {
            let text = text::read(&path).map_err(|error| Fault::whole(error.to_string()))?;
            let nodes = self
                .nodes(&text.content, &path, depth + 1)
                .map_err(|fault| if depth == 0 { Fault::whole(fault.in_file(&path).to_string()) } else { fault })?;
            self.files.push(path.clone());
            self.loaded.insert(path.clone(), nodes);
        }
        Ok(Rc::clone(&self.loaded[&path]))
    }
}
