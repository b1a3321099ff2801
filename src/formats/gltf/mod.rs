//! glTF 2.0, as text or GLB. Only the geometry of the scene's nodes is read: never a texture, a skin or an animation.

mod accessor;
mod document;

use std::cell::OnceCell;
use std::collections::hash_map::Entry;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use glam::{DAffine3, DMat4, DQuat, DVec3};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Node, Root};
use rustc_hash::FxHashMap;

use super::error::Fault;
use super::names::{Selection, Standing};
use crate::scene::{Level, MAX_TRIANGLES, Soup, inside_out_faces};
use crate::words;
use accessor::Buffers;

const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// One mesh in its own space.
#[derive(Default)]
struct Geometry {
    vertices: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
    has_one_sided_faces: bool,
    is_inside_out: OnceCell<bool>,
}

impl Geometry {
    /// A solid whose mirroring was applied once and then set again has every face pointing in. With double-sided
    /// materials its maker cannot see that, and means it as a solid.
    fn is_inside_out(&self) -> bool {
        *self.is_inside_out.get_or_init(|| {
            !self.has_one_sided_faces && inside_out_faces(&self.vertices, &self.triangles) == self.triangles.len()
        })
    }
}

/// A node that is yet to be visited.
struct Visit {
    node: usize,
    parent: DAffine3,
    /// The name of the nearest ancestor that has one.
    name: Option<Arc<str>>,
    standing: Standing,
}

pub fn read(bytes: &[u8], path: &Path, mut selection: Selection) -> Result<(Soup, Level), Fault> {
    let document::Document { root, embedded, is_double_sided } = document::parse(bytes)?;
    let mut reader = Reader {
        root: &root,
        is_double_sided,
        buffers: Buffers::new(&root, embedded, path),
        meshes: FxHashMap::default(),
        soup: Soup::default(),
    };
    let standing = selection.outermost();
    let mut is_seen = vec![false; root.nodes.len()];
    let visit = |node: usize| Visit { node, parent: DAffine3::IDENTITY, name: None, standing };
    let mut pending: Vec<Visit> = top_nodes(&root)?.into_iter().rev().map(visit).collect();
    while let Some(Visit { node: number, parent, name, standing }) = pending.pop() {
        let blame = |cause: String| Fault::whole(format!("node {number}: {cause}"));
        let node = item(&root.nodes, number, "node").map_err(Fault::whole)?;
        if std::mem::replace(&mut is_seen[number], true) {
            return Err(blame("it has two parents, or is its own ancestor".to_owned()));
        }
        let mesh_name = node.mesh.and_then(|mesh| root.meshes.get(mesh.value())?.name.as_deref());
        let own_name = node.name.as_deref().filter(|name| !name.is_empty()).or(mesh_name);
        let (standing, own_name) = selection.enter(standing, own_name.unwrap_or_default());
        let (place, name) = (parent * transform_of(node), own_name.or(name));
        if let Some(mesh) = node.mesh.filter(|_| standing.is_included()) {
            reader.soup.begin(name.clone());
            reader.add_instances(node, mesh.value(), place).map_err(blame)?;
        }
        let children = node.children.iter().flatten().rev();
        pending.extend(children.map(|child| Visit {
            node: child.value(),
            parent: place,
            name: name.clone(),
            standing,
        }));
    }
    Ok((reader.soup, Level { parts: selection.into_parts(), files: reader.buffers.files, ..Level::default() }))
}

fn item<'a, T>(items: &'a [T], index: usize, what: &str) -> Result<&'a T, String> {
    items.get(index).ok_or_else(|| format!("there is no {what} {index}"))
}

/// Those of the default scene, or of the first, or else every node that has no parent.
fn top_nodes(root: &Root) -> Result<Vec<usize>, Fault> {
    if root.scenes.is_empty() {
        let children: rustc_hash::FxHashSet<usize> =
            root.nodes.iter().flat_map(|node| node.children.iter().flatten()).map(|child| child.value()).collect();
        return Ok((0..root.nodes.len()).filter(|node| !children.contains(node)).collect());
    }
    let scene = item(&root.scenes, root.scene.map_or(0, |scene| scene.value()), "scene").map_err(Fault::whole)?;
    Ok(scene.nodes.iter().map(|node| node.value()).collect())
}

fn transform_of(node: &Node) -> DAffine3 {
    match node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(&matrix.map(f64::from))),
        None => placement(
            node.scale.unwrap_or([1.0; 3]).map(f64::from),
            node.rotation.unwrap_or_default().0.map(f64::from),
            node.translation.unwrap_or_default().map(f64::from),
        ),
    }
}

fn placement(scale: [f64; 3], rotation: [f64; 4], translation: [f64; 3]) -> DAffine3 {
    let rotation = DQuat::from_vec4(glam::DVec4::from(rotation).normalize_or(glam::DVec4::W));
    DAffine3::from_scale_rotation_translation(scale.into(), rotation, translation.into())
}

struct Reader<'a> {
    root: &'a Root,
    is_double_sided: Vec<bool>,
    buffers: Buffers<'a>,
    meshes: FxHashMap<usize, Rc<Geometry>>,
    soup: Soup,
}

impl Reader<'_> {
    fn add_instances(&mut self, node: &Node, mesh: usize, place: DAffine3) -> Result<(), String> {
        let geometry = self.geometry(mesh).map_err(|cause| format!("mesh {mesh}: {cause}"))?;
        let instances = self.instances(node).map_err(|cause| format!("{INSTANCING}: {cause}"))?;
        let soup = &mut self.soup;
        check_size(
            soup.vertices.len() + instances.len() * geometry.vertices.len(),
            soup.triangles.len() + instances.len() * geometry.triangles.len(),
        )?;
        for place in instances.into_iter().map(|instance| place * instance) {
            let first = soup.vertices.len();
            soup.vertices.extend(geometry.vertices.iter().map(|&vertex| place.transform_point3(vertex)));
            if !soup.vertices[first..].iter().all(|vertex| vertex.abs().cmplt(DVec3::splat(1e13)).all()) {
                return Err("a coordinate is huge or not finite".to_owned());
            }
            // A mirror turns the corners the other way round, and must not turn floors into ceilings.
            let order =
                if place.matrix3.determinant() < 0.0 && !geometry.is_inside_out() { [0, 2, 1] } else { [0, 1, 2] };
            soup.triangles
                .extend(geometry.triangles.iter().map(|corners| order.map(|corner| first as u32 + corners[corner])));
        }
        Ok(())
    }

    fn instances(&mut self, node: &Node) -> Result<Vec<DAffine3>, String> {
        let Some(extension) = node.extensions.as_ref().and_then(|extensions| extensions.others.get(INSTANCING)) else {
            return Ok(vec![DAffine3::IDENTITY]);
        };
        let accessor = |key: &str| extension["attributes"][key].as_u64().map(|accessor| accessor as usize);
        let scales = accessor("SCALE").map_or(Ok(Vec::new()), |accessor| self.buffers.read::<3>(accessor))?;
        let rotations = accessor("ROTATION").map_or(Ok(Vec::new()), |accessor| self.buffers.read::<4>(accessor))?;
        let translations =
            accessor("TRANSLATION").map_or(Ok(Vec::new()), |accessor| self.buffers.read::<3>(accessor))?;
        let instance = |index: usize| {
            let scale = scales.get(index).copied().unwrap_or([1.0; 3]);
            placement(
                scale,
                rotations.get(index).copied().unwrap_or_default(),
                translations.get(index).copied().unwrap_or_default(),
            )
        };
        Ok((0..scales.len().max(rotations.len()).max(translations.len())).map(instance).collect())
    }

    fn geometry(&mut self, mesh: usize) -> Result<Rc<Geometry>, String> {
        if let Some(known) = self.meshes.get(&mesh) {
            return Ok(Rc::clone(known));
        }
        let mut geometry = Geometry::default();
        // Primitives often share one list of positions.
        let mut ranges: FxHashMap<usize, std::ops::Range<u32>> = FxHashMap::default();
        for primitive in &item(&self.root.meshes, mesh, "mesh")?.primitives {
            let (Some(positions), Checked::Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan))) =
                (primitive.attributes.get(&Checked::Valid(Semantic::Positions)), primitive.mode)
            else {
                continue;
            };
            if let Entry::Vacant(entry) = ranges.entry(positions.value()) {
                let first = geometry.vertices.len() as u32;
                geometry.vertices.extend(self.buffers.read::<3>(positions.value())?.into_iter().map(DVec3::from));
                entry.insert(first..geometry.vertices.len() as u32);
            }
            geometry.has_one_sided_faces |=
                primitive.material.is_none_or(|material| self.is_double_sided.get(material.value()) != Some(&true));
            let range = ranges[&positions.value()].clone();
            let corner = |[index]: [f64; 1]| match (0.0..range.len() as f64).contains(&index) {
                true => Ok(range.start + index as u32),
                false => Err(format!("a triangle uses vertex {index}, but there are {}", range.len())),
            };
            let corners: Vec<u32> = match primitive.indices {
                Some(indices) => {
                    self.buffers.read::<1>(indices.value())?.into_iter().map(corner).collect::<Result<_, _>>()?
                }
                None => range.clone().collect(),
            };
            let triangles = &mut geometry.triangles;
            match mode {
                Mode::TriangleStrip => triangles
                    .extend(corners.windows(3).zip(0..).map(|(c, index)| [c[0], c[1 + index % 2], c[2 - index % 2]])),
                Mode::TriangleFan => {
                    triangles.extend(corners.windows(2).skip(1).map(|pair| [pair[0], pair[1], corners[0]]))
                }
                _ => triangles.extend(corners.chunks_exact(3).map(|c| [c[0], c[1], c[2]])),
            }
            check_size(geometry.vertices.len(), geometry.triangles.len())?;
        }
        Ok(Rc::clone(self.meshes.entry(mesh).or_insert(Rc::new(geometry))))
    }
}

fn check_size(vertices: usize, triangles: usize) -> Result<(), String> {
    if triangles > MAX_TRIANGLES || vertices > 3 * MAX_TRIANGLES {
        return Err(format!(
            "the level has more than {} triangles, or three times as many vertices",
            words::grouped(MAX_TRIANGLES)
        ));
    }
    Ok(())
}
