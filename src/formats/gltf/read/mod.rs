//! glTF 2.0, as text or GLB: the meshes and colliders of one scene, as they stand before any animation.
//!
//! A required extension that changes geometry is refused unless it is one of Draco, meshopt, quantization and
//! instancing. A collider includes its node's children and blocks even when it is hidden, and a trigger never blocks.
//! The floors of a mirrored node still face up, as do those of a solid that was saved inside out with a double-sided
//! material.

mod accessor;
mod collider;
mod compressed;
mod document;
mod mesh;
mod nodes;
#[cfg(feature = "app")]
pub mod paints;
mod schema;

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use serde_json::Value;

use crate::files::error::Fault;
use crate::files::paths;
use crate::formats::conventions;
use crate::formats::export::editor::SPECK;
use crate::formats::export::extras::Extras;
use crate::formats::faces::check_size;
use crate::formats::names::{PartStatus, Selection};
use crate::scene::{FinishedMesh, Lacks, Level, TriangleSoup};
use accessor::Buffers;
use collider::Colliders;
use mesh::{Geometry, Meshes};
use nodes::{Nodes, placement};
use schema::{INSTANCING, Node, Root, index, item};

/// A node that is yet to be visited.
struct Visit {
    node: usize,
    /// The name of the nearest ancestor that has one.
    name: Option<Arc<str>>,
    outer: PartStatus,
}

struct Reader<'a> {
    root: &'a Root,
    nodes: &'a Nodes,
    meshes: Meshes<'a>,
    colliders: Colliders,
    selection: Selection,
    soup: TriangleSoup,
}

pub fn read(bytes: &[u8], path: &Path, mut selection: Selection) -> Result<(TriangleSoup, Level), Fault> {
    let (root, embedded) = document::parse(bytes)?;
    let nodes = Nodes::of(&root).map_err(Fault::whole)?;
    let meshes = Meshes::new(&root, Buffers::new(&root, embedded, path));
    let mut pending = top_nodes(&root, &nodes, &mut selection).map_err(Fault::whole)?;
    for material in 0..root.materials.len() {
        selection.label(PartStatus::INCLUDED, None, root.material_name(material).as_deref());
    }
    let (colliders, soup) = Default::default();
    let mut reader = Reader { root: &root, nodes: &nodes, meshes, colliders, selection, soup };
    // Scenes may share nodes.
    let mut is_seen = vec![false; root.nodes.len()];
    while let Some(Visit { node: number, name, mut outer }) = pending.pop() {
        let node = item(&root.nodes, number, "node").map_err(Fault::whole)?;
        if std::mem::replace(&mut is_seen[number], true) {
            continue;
        }
        let mesh_name = node.mesh.and_then(|mesh| root.meshes.get(mesh.0)?.name.as_deref());
        let own_name = node.name.as_deref().filter(|name| !name.is_empty()).or(mesh_name).unwrap_or_default();
        outer.is_hidden |= node.extensions["KHR_node_visibility"]["visible"] == false;
        outer.is_hidden &= !conventions::is_collision(own_name);
        let (status, shared_name) = reader.selection.enter(outer, own_name);
        let name = shared_name.or(name);
        reader.add_node(number, status, &name).map_err(|cause| Fault::whole(format!("node {number}: {cause}")))?;
        let is_navmesh = node.mesh.is_some() && conventions::is_navmesh(own_name);
        let outer = if is_navmesh { status.without_choice_in(outer) } else { status };
        pending.extend(node.children.iter().rev().map(|child| Visit { node: child.0, name: name.clone(), outer }));
    }
    let addresses = root.buffers.iter().chain(&root.images).filter_map(|resource| resource.uri.as_deref());
    let level = Level {
        files: reader.meshes.buffers.files,
        mentioned_files: addresses.flat_map(|address| paths::addressed(path, address)).collect(),
        is_own_export: root.asset.generator.as_deref() == Some("navscope"),
        ..reader.selection.into_level()
    };
    Ok((reader.soup, level))
}

/// The top nodes of the level, last first. The level is the default scene, or else the first that has any geometry.
/// Where there are several scenes, each is a part, so that an import can take another.
fn top_nodes(root: &Root, nodes: &Nodes, selection: &mut Selection) -> Result<Vec<Visit>, String> {
    let (mut visits, outermost) = (Vec::new(), selection.outermost());
    if root.scenes.is_empty() {
        return Ok(nodes.roots.iter().rev().map(|&node| Visit { node, name: None, outer: outermost }).collect());
    }
    let default = root.scene.unwrap_or_default().0;
    item(&root.scenes, default, "scene")?;
    let has_geometry = |scene: &usize| root.scenes[*scene].nodes.iter().any(|node| nodes.has_geometry(node.0));
    let main = std::iter::once(default).chain(0..root.scenes.len()).find(has_geometry).unwrap_or(default);
    for (number, scene) in root.scenes.iter().enumerate() {
        let name = scene.name.as_deref().filter(|_| root.scenes.len() > 1).unwrap_or_default();
        let outer = selection.enter(PartStatus { is_set_aside: number != main, ..outermost }, name).0;
        if !outer.is_set_aside {
            visits.extend(scene.nodes.iter().map(|node| Visit { node: node.0, name: None, outer }));
        }
    }
    // A node that two scenes share goes with the one that is taken.
    visits.sort_by_key(|visit| !visit.outer.is_included());
    visits.reverse();
    Ok(visits)
}

/// Gives a finished mesh that navscope exported its agent, areas and links back. Another tool may have changed the
/// order of the triangles, and its files do not say that navscope wrote them.
pub fn with_extras(level: Level, bytes: &[u8]) -> Result<Level, Fault> {
    let Some(mesh) = level.finished.as_deref().filter(|_| level.is_own_export) else { return Ok(level) };
    let extras = document::parse(bytes)?.0.nodes.into_iter().map(|node| node.extras).find(Value::is_object);
    let extras = extras.map_or(Ok(Extras::default()), serde_json::from_value).map_err(|error| error.to_string());
    let mesh = FinishedMesh { lacks: Lacks { precision: 2.0 * SPECK, ..mesh.lacks }, ..mesh.clone() };
    let Level { finished, links, suggestion, .. } =
        extras.and_then(|it| it.onto(mesh)).map_err(|cause| Fault::whole(format!("its extras: {cause}")))?;
    Ok(Level { finished, links, suggestion, ..level })
}

impl Reader<'_> {
    fn add_node(&mut self, number: usize, status: PartStatus, name: &Option<Arc<str>>) -> Result<(), String> {
        let (node, place) = (&self.root.nodes[number], self.nodes.places[number]);
        let mut shown: Option<Rc<Geometry>> = None;
        if let Some(mesh) = node.mesh.filter(|_| status.is_included()) {
            let geometry = shown.insert(self.meshes.posed(mesh.0, node, self.nodes)?);
            // The joints of a skin have placed it already.
            let place = if geometry.is_skinned { DAffine3::IDENTITY } else { place };
            let instances = self.instances(node).map_err(|cause| format!("{INSTANCING}: {cause}"))?;
            self.add(geometry, instances.into_iter().map(|instance| place * instance), status, name)?;
        }
        // A collider blocks whether or not it is seen.
        if (PartStatus { is_hidden: false, ..status }).is_included()
            && let Some(geometry) = self.colliders.of(number, self.root, self.nodes, &mut self.meshes)?
            && shown.is_none_or(|shown| !Rc::ptr_eq(&shown, &geometry))
        {
            self.add(&geometry, [place].into_iter(), status, name)?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        geometry: &Geometry,
        places: impl ExactSizeIterator<Item = DAffine3>,
        status: PartStatus,
        name: &Option<Arc<str>>,
    ) -> Result<(), String> {
        let soup = &mut self.soup;
        check_size(
            soup.vertices.len() + places.len() * geometry.vertices.len(),
            soup.triangles.len() + places.len() * geometry.triangles.len(),
        )?;
        let material = |number: Option<usize>| self.root.material_name(number?);
        let label = |&(end, number): &(usize, _)| {
            (end, self.selection.label(status, name.clone(), material(number).as_deref()))
        };
        let labels: Vec<_> = geometry.materials.iter().map(label).collect();
        for place in places {
            let first = soup.vertices.len();
            soup.vertices.extend(geometry.vertices.iter().map(|&vertex| place.transform_point3(vertex)));
            if !soup.vertices[first..].iter().all(|vertex| vertex.abs().cmplt(DVec3::splat(1e13)).all()) {
                return Err("a coordinate is huge or not finite".to_owned());
            }
            // A mirror turns the corners the other way round, and must not turn floors into ceilings.
            let order =
                if place.matrix3.determinant() < 0.0 && !geometry.is_inside_out() { [0, 2, 1] } else { [0, 1, 2] };
            let mut begun = 0;
            for (end, label) in &labels {
                soup.begin(label.clone());
                let triangles = geometry.triangles[std::mem::replace(&mut begun, *end)..*end].iter();
                soup.triangles.extend(triangles.map(|corners| order.map(|corner| first as u32 + corners[corner])));
            }
        }
        Ok(())
    }

    fn instances(&mut self, node: &Node) -> Result<Vec<DAffine3>, String> {
        let Some(extension) = node.extensions.get(INSTANCING) else { return Ok(vec![DAffine3::IDENTITY]) };
        let (accessor, buffers) = (|key: &str| index(&extension["attributes"][key]), &mut self.meshes.buffers);
        let scales = accessor("SCALE").map_or(Ok(Vec::new()), |accessor| buffers.read::<3>(accessor))?;
        let rotations = accessor("ROTATION").map_or(Ok(Vec::new()), |accessor| buffers.read::<4>(accessor))?;
        let translations = accessor("TRANSLATION").map_or(Ok(Vec::new()), |accessor| buffers.read::<3>(accessor))?;
        let instance =
            |it: usize| placement(scales.get(it).copied(), rotations.get(it).copied(), translations.get(it).copied());
        Ok((0..scales.len().max(rotations.len()).max(translations.len())).map(instance).collect())
    }
}
