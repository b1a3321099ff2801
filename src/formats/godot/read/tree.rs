//! The nodes of a Godot scene, with those of the scenes that it instances, and where they are.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use glam::{DAffine3, DMat3, DVec2, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::files::{File, Project, Resource};
use super::syntax::{Section, Value, point};
use crate::files::error::Fault;
use crate::files::paths::{extension_of, identity};
use crate::formats::budget::Budget;
use crate::geometry::space::raised;
use crate::words;

const MOST_DEPTH: usize = 32;

#[derive(Clone, Default)]
pub struct Node {
    /// From the root, whose own path is empty.
    pub path: String,
    pub class: Rc<str>,
    /// Its sections: that of the scene that made it, and then any that change it where that scene is instanced.
    sections: Vec<Resource>,
}

impl Node {
    /// The last of its sections that has a key.
    pub fn section_with(&self, key: &str) -> Option<&Resource> {
        self.sections.iter().rev().find(|section| section.keys().contains_key(key))
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.section_with(key)?.keys().get(key)
    }

    pub fn flag(&self, key: &str, default: bool) -> bool {
        self.get(key).and_then(Value::text).map_or(default, |word| word == "true")
    }

    pub fn number(&self, key: &str, default: f64) -> f64 {
        self.get(key).and_then(Value::number).filter(|number| number.is_finite()).unwrap_or(default)
    }

    pub fn name(&self) -> &str {
        self.sections.last().and_then(|last| last.section.header_text("name")).unwrap_or_default()
    }

    pub fn is_3d(&self) -> bool {
        self.class.ends_with("3D")
    }

    fn may_navigate(&self) -> bool {
        ["NavigationRegion", "NavigationLink", "TileMap"].iter().any(|class| self.class.starts_with(class))
    }

    pub fn blame(&self, cause: impl std::fmt::Display) -> Fault {
        Fault::whole(format!("the node {}: {cause}", words::quoted(self.name())))
    }

    fn own_place(&self) -> DAffine3 {
        let numbers = |key: &str| self.get(key).and_then(Value::numbers).unwrap_or_default();
        if let Some((rows, origin)) = numbers("transform").split_first_chunk::<9>() {
            let basis = DMat3::from_cols_array(rows).transpose();
            return DAffine3::from_mat3_translation(basis, point(origin).unwrap_or_default());
        }
        let angle = self.number("rotation", 0.0);
        let scale = point(&numbers("scale")).unwrap_or(DVec3::ONE);
        let across = raised(DVec2::from_angle(angle) * scale.x, 0.0);
        let down = raised(DVec2::from_angle(angle + self.number("skew", 0.0)).perp() * scale.z, 0.0);
        DAffine3::from_cols(across, DVec3::Y, down, point(&numbers("position")).unwrap_or_default())
    }
}

/// The transform of each node in the world, by its path.
pub fn places(nodes: &[Node]) -> FxHashMap<&str, DAffine3> {
    let mut places: FxHashMap<&str, DAffine3> = FxHashMap::default();
    for node in nodes {
        // A plain node has no place, so its children's places count from the world's origin.
        let is_free = &*node.class == "Node" || node.flag("top_level", false);
        let parent = node.path.rmatch_indices('/').find_map(|(end, _)| places.get(&node.path[..end]));
        let parent = parent.filter(|_| !is_free).copied().unwrap_or_default();
        places.insert(&node.path, parent * node.own_place());
    }
    places
}

/// A scene's nodes, each after its parent.
type Nodes = Rc<[Node]>;

pub struct Tree<'a> {
    project: &'a mut Project,
    scenes: FxHashMap<PathBuf, Nodes>,
    size: Budget,
    /// Instanced scenes that are not there, or are binary.
    pub missing: Vec<PathBuf>,
}

impl<'a> Tree<'a> {
    pub fn new(project: &'a mut Project) -> Self {
        let size = Budget::new(100_000_000, "bytes of nodes, with those of instanced scenes");
        Self { project, scenes: FxHashMap::default(), size, missing: Vec::new() }
    }

    pub fn nodes(&mut self, file: &Rc<File>, depth: usize) -> Result<Nodes, Fault> {
        check_version(file, depth)?;
        let sections = || file.sections.iter().filter(|section| section.tag == "node");
        let parents = sections().filter_map(|section| section.header_text("parent"));
        let parents: FxHashSet<&str> = parents.filter_map(|parent| Some(parent.split_once('/')?.0)).collect();
        let mut nodes: Vec<Node> = Vec::new();
        let mut numbers: FxHashMap<String, usize> = FxHashMap::default();
        for section in sections() {
            let path = match (section.header_text("parent"), section.header_text("name").unwrap_or_default()) {
                (None, _) => String::new(),
                (Some("."), name) => format!("/{name}"),
                (Some(parent), name) => format!("/{parent}/{name}"),
            };
            // Nodes may be added under any node of an inherited scene, or of one whose children are edited.
            let is_added_to = path.is_empty() || path.split('/').nth(1).is_some_and(|top| parents.contains(top));
            let copied = match section.header.get("instance").and_then(|value| self.project.path_of(value, file)) {
                Some(scene) => {
                    self.instance(&scene, is_added_to, depth).map_err(|it| Fault { line: section.line, ..it })?
                }
                None => Nodes::default(),
            };
            let copies = copied.iter().map(|node| Node { path: format!("{path}{}", node.path), ..node.clone() });
            for node in copies.chain([Node { path: path.clone(), ..Node::default() }]) {
                self.size.spend(100 + node.path.len())?;
                if !numbers.contains_key(&node.path) {
                    numbers.insert(node.path.clone(), nodes.len());
                    nodes.push(node);
                }
            }
            let node = &mut nodes[numbers[&path]];
            node.sections.push(Resource { section: Rc::clone(section), file: Rc::clone(file) });
            node.class = section.header_text("type").map_or_else(|| Rc::clone(&node.class), Rc::from);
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
        let nodes = self.load(&identity(scene), depth)?;
        let is_needed = is_added_to || nodes.iter().any(Node::may_navigate);
        Ok(if is_needed { nodes } else { nodes.iter().take(1).cloned().collect() })
    }

    fn load(&mut self, path: &Path, depth: usize) -> Result<Nodes, Fault> {
        if depth == MOST_DEPTH {
            let name = words::quoted(&path.file_name().unwrap_or_default().to_string_lossy());
            let cause = format!("{name} instances itself, or scenes are nested more than {MOST_DEPTH} deep");
            return Err(Fault::whole(cause));
        } else if !self.scenes.contains_key(path) {
            let file = self.project.load(path)?;
            let in_its_file =
                |fault: Fault| if depth == 0 { Fault::whole(fault.in_file(path).to_string()) } else { fault };
            let nodes = self.nodes(&file, depth + 1).map_err(in_its_file)?;
            self.scenes.insert(path.to_owned(), nodes);
        }
        Ok(Rc::clone(&self.scenes[path]))
    }
}

/// Godot 4 instances an old prop as it is.
fn check_version(file: &File, depth: usize) -> Result<(), Fault> {
    let head = &file.sections[0];
    let navigates = |section: &Rc<Section>| section.header_text("type").is_some_and(|it| it.starts_with("Navigation"));
    let is_old = head.header.get("format").and_then(Value::number).is_some_and(|format| format < 3.0);
    if is_old && (depth == 0 || file.sections.iter().any(navigates)) {
        return Err(Fault {
            line: head.line,
            ..Fault::whole("is from Godot 3; open it in Godot 4, and save it again")
        });
    }
    Ok(())
}
