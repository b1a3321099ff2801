//! The regions of a scene or a resource, and their polygons.

use std::rc::Rc;

use glam::{DAffine3, DVec3};

use super::files::{File, Project, Resource};
use super::syntax::{Value, point};
use super::tile_map::{self, CellMesh};
use super::tree::Node;
use crate::files::error::Fault;
use crate::formats::budget::Budget;
use crate::geometry::cycle;
use crate::geometry::space::normal;
use crate::scene::{Face, FinishedMesh, MAX_COST, MIN_COST, check_point};

const MESH_KEYS: [&str; 4] = ["navigation_mesh", "navigation_polygon", "navmesh", "navpoly"];

pub struct Region<'a> {
    /// `None` for a resource on its own.
    pub node: Option<&'a Node>,
    pub mesh: Resource,
    pub place: DAffine3,
    pub is_3d: bool,
    /// A bit for each navigation layer that it is on.
    pub layers: u32,
}

impl<'a> Region<'a> {
    pub fn of_resource(file: &Rc<File>) -> Option<Self> {
        let section = Rc::clone(file.sections.iter().find(|section| section.tag == "resource")?);
        let is_3d = file.sections[0].header_text("type") != Some("NavigationPolygon");
        let mesh = Resource { section, file: Rc::clone(file) };
        Some(Self { node: None, mesh, place: DAffine3::IDENTITY, is_3d, layers: 1 })
    }

    /// A region's node has one, and a tile map one for each cell that has a polygon.
    pub fn of_node(
        node: &'a Node,
        place: DAffine3,
        project: &mut Project,
        work: &mut Budget,
    ) -> Result<Vec<Self>, Fault> {
        let mut meshes = Vec::new();
        if matches!(&*node.class, "TileMap" | "TileMapLayer") {
            meshes = tile_map::cell_meshes(node, project, work)?;
        } else if node.class.starts_with("NavigationRegion")
            && let Some((owner, key)) = MESH_KEYS.into_iter().find_map(|key| Some((node.section_with(key)?, key)))
            && let Some(mesh) = project.resource(owner, key)?
        {
            meshes.push(CellMesh { mesh, place: DAffine3::IDENTITY, layers: layers_of(node) });
        }
        let region = |own: CellMesh| Self {
            node: Some(node),
            mesh: own.mesh,
            place: place * own.place,
            is_3d: node.is_3d(),
            layers: own.layers,
        };
        Ok(meshes.into_iter().map(region).collect())
    }

    pub fn polygons(&self) -> &[Value] {
        self.mesh.keys().get("polygons").map_or(&[], Value::items)
    }

    pub fn cost(&self) -> f64 {
        self.node.map_or(1.0, |node| node.number("travel_cost", 1.0)).clamp(MIN_COST, MAX_COST)
    }

    /// Plain ground has none.
    pub fn kind_name(&self) -> Option<String> {
        self.node.filter(|node| self.cost() != 1.0 || node.get("metadata/kind").is_some()).and_then(kind_name)
    }

    /// Returns how many numbers it took.
    pub fn add_to(&self, mesh: &mut FinishedMesh, area: Option<usize>) -> Result<usize, Fault> {
        let numbers = self.mesh.keys().get("vertices").and_then(Value::numbers).unwrap_or_default();
        let first = mesh.vertices.len();
        let own = numbers.chunks_exact(2 + usize::from(self.is_3d)).filter_map(point);
        mesh.vertices.extend(own.map(|vertex| self.place.transform_point3(vertex)));
        let vertices = &mesh.vertices[first..];
        for &vertex in vertices {
            check_point(&vertex.into()).map_err(|invalid| self.blame(format!("a vertex {}", invalid.cause)))?;
        }
        let mut work = numbers.len();
        for (number, polygon) in self.polygons().iter().enumerate() {
            let no_such =
                || self.blame(format!("polygon {number} uses a vertex that is not among the {}", vertices.len()));
            let ring = upward_ring(polygon, vertices).ok_or_else(no_such)?;
            work += 1 + ring.len();
            let corners: Vec<u32> = ring.into_iter().map(|corner| (first + corner) as u32).collect();
            mesh.faces.extend((corners.len() >= 3).then_some(Face { corners, area, ..Face::default() }));
        }
        Ok(work)
    }

    fn blame(&self, cause: String) -> Fault {
        match self.node {
            Some(node) => node.blame(cause),
            None => Fault { line: self.mesh.section.line, ..Fault::whole(cause) },
        }
    }
}

/// Godot does not mind which way a ring runs, and a mirrored node turns it.
fn upward_ring(polygon: &Value, vertices: &[DVec3]) -> Option<Vec<usize>> {
    let corner = |index: &Value| index.number().filter(|index| (0.0..vertices.len() as f64).contains(index));
    let mut ring: Vec<usize> =
        polygon.items().iter().map(|index| Some(corner(index)? as usize)).collect::<Option<_>>()?;
    if cycle(&ring).map(|[a, b]| normal([ring[0], a, b].map(|corner| vertices[corner])).y).sum::<f64>() < 0.0 {
        ring.reverse();
    }
    Some(ring)
}

/// The name that navscope wrote for a region or a link, or else the node's own.
pub fn kind_name(node: &Node) -> Option<String> {
    let name = node.get("metadata/kind").and_then(Value::text).unwrap_or(node.name());
    (!name.is_empty()).then(|| name.to_owned())
}

pub fn layers_of(node: &Node) -> u32 {
    node.number("navigation_layers", 1.0) as u32
}
