//! A glTF mesh as triangles, with its default morph weights and its skin applied.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use glam::{DAffine3, DMat4, DVec3};
use rustc_hash::FxHashMap;

use super::accessor::Buffers;
use super::nodes::Nodes;
use super::schema::{Attributes, Node, Primitive, Root, index, item};
use crate::formats::faces::check_size;
use crate::scene::inside_out_faces;

const TRIANGLES: usize = 4;
const TRIANGLE_STRIP: usize = 5;
const TRIANGLE_FAN: usize = 6;

#[derive(Default)]
pub struct Geometry {
    pub vertices: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Where the triangles of each primitive end, with the number of its material.
    pub materials: Vec<(usize, Option<usize>)>,
    /// Whether a skin was applied. If so the vertices are in world space, and otherwise in the mesh's own.
    pub is_skinned: bool,
    has_one_sided_faces: bool,
    is_inside_out: OnceCell<bool>,
}

impl Geometry {
    pub fn solid(vertices: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self {
            vertices,
            materials: vec![(triangles.len(), None)],
            triangles,
            has_one_sided_faces: true,
            ..Self::default()
        }
    }

    /// Whether it is a solid with every face pointing in, as happens when a mirroring is applied and then set again.
    /// With double-sided materials its maker cannot see that, and means it as a solid.
    pub fn is_inside_out(&self) -> bool {
        *self.is_inside_out.get_or_init(|| {
            !self.has_one_sided_faces && inside_out_faces(&self.vertices, &self.triangles) == self.triangles.len()
        })
    }
}

pub struct Meshes<'a> {
    root: &'a Root,
    pub buffers: Buffers<'a>,
    unposed: FxHashMap<usize, Rc<Geometry>>,
    /// For each skin, what each joint does to a vertex.
    joints: FxHashMap<usize, Rc<[DAffine3]>>,
}

impl<'a> Meshes<'a> {
    pub fn new(root: &'a Root, buffers: Buffers<'a>) -> Self {
        Self { root, buffers, unposed: FxHashMap::default(), joints: FxHashMap::default() }
    }

    /// A mesh with the skin and the morph weights that `node` gives it.
    pub fn posed(&mut self, mesh: usize, node: &Node, nodes: &Nodes) -> Result<Rc<Geometry>, String> {
        if node.skin.is_none() && node.weights.is_none() {
            return self.unposed(mesh);
        }
        let joints = node.skin.map(|skin| self.joints(skin.0, nodes)).transpose()?;
        self.read(mesh, node.weights.as_deref(), joints.as_deref())
    }

    pub fn unposed(&mut self, mesh: usize) -> Result<Rc<Geometry>, String> {
        if !self.unposed.contains_key(&mesh) {
            let geometry = self.read(mesh, None, None)?;
            self.unposed.insert(mesh, geometry);
        }
        Ok(Rc::clone(&self.unposed[&mesh]))
    }

    fn joints(&mut self, number: usize, nodes: &Nodes) -> Result<Rc<[DAffine3]>, String> {
        if !self.joints.contains_key(&number) {
            let skin = item(&self.root.skins, number, "skin")?;
            let unbind = skin.inverse_bind_matrices.map_or(Ok(Vec::new()), |it| self.buffers.read::<16>(it.0))?;
            let joints = skin.joints.iter().enumerate().map(|(joint, node)| {
                let unbind = unbind.get(joint).map_or(DMat4::IDENTITY, DMat4::from_cols_array);
                Ok(*item(&nodes.places, node.0, "node")? * DAffine3::from_mat4(unbind))
            });
            self.joints.insert(number, joints.collect::<Result<_, String>>()?);
        }
        Ok(Rc::clone(&self.joints[&number]))
    }

    fn read(
        &mut self,
        number: usize,
        weights: Option<&[f64]>,
        joints: Option<&[DAffine3]>,
    ) -> Result<Rc<Geometry>, String> {
        let mesh = item(&self.root.meshes, number, "mesh")?;
        let weights = weights.unwrap_or(&mesh.weights);
        let joints = joints.filter(|_| mesh.primitives.iter().any(|it| it.attributes.contains_key("JOINTS_0")));
        let mut geometry = Geometry { is_skinned: joints.is_some(), ..Geometry::default() };
        // Primitives often share one list of positions.
        let mut ranges: FxHashMap<usize, Range<u32>> = FxHashMap::default();
        let add = |primitive: &Primitive| {
            self.buffers.spend(1_000)?;
            let mode = primitive.mode.map_or(TRIANGLES, |mode| mode.0);
            let (Some(positions), TRIANGLES..=TRIANGLE_FAN) = (accessor(&primitive.attributes, "POSITION"), mode)
            else {
                return Ok(());
            };
            let decoded = self.buffers.decode_draco(primitive)?;
            if !ranges.contains_key(&positions) || !primitive.targets.is_empty() || decoded.is_some() {
                let first = geometry.vertices.len() as u32;
                geometry.vertices.extend(self.vertices(primitive, positions, weights, joints)?);
                ranges.insert(positions, first..geometry.vertices.len() as u32);
            }
            let material = primitive.material.and_then(|material| self.root.materials.get(material.0));
            geometry.has_one_sided_faces |= material.is_none_or(|material| material.double_sided != true);
            // Draco gives a list of triangles, even for a strip.
            let mode = if decoded.is_some() { TRIANGLES } else { mode };
            let indices =
                decoded.map(Ok).or_else(|| primitive.indices.map(|it| self.buffers.read(it.0))).transpose()?;
            add_triangles(indices, mode, ranges[&positions].clone(), &mut geometry.triangles)?;
            geometry.materials.push((geometry.triangles.len(), primitive.material.map(|material| material.0)));
            check_size(geometry.vertices.len(), geometry.triangles.len())
        };
        mesh.primitives.iter().try_for_each(add).map_err(|cause| format!("mesh {number}: {cause}"))?;
        if joints.and_then(<[_]>::first).is_some_and(|joint| joint.matrix3.determinant() < 0.0) {
            geometry.triangles.iter_mut().for_each(|corners| corners.reverse());
        }
        Ok(Rc::new(geometry))
    }

    fn vertices(
        &mut self,
        primitive: &Primitive,
        positions: usize,
        weights: &[f64],
        joints: Option<&[DAffine3]>,
    ) -> Result<Vec<DVec3>, String> {
        let mut vertices: Vec<DVec3> = self.buffers.read::<3>(positions)?.into_iter().map(DVec3::from).collect();
        for (target, &weight) in primitive.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            let shifts = accessor(target, "POSITION")
                .map_or(Ok(Vec::new()), |it| self.buffers.read_shifts(it, vertices.len()))?;
            vertices.iter_mut().zip(shifts).for_each(|(vertex, shift)| *vertex += DVec3::from(shift) * weight);
        }
        let Some(joints) = joints else { return Ok(vertices) };
        // For each vertex, the weighted sum of where its joints put it, and the sum of the weights.
        let mut sums = vec![(DVec3::ZERO, 0.0); vertices.len()];
        let set =
            |set: usize| ["JOINTS", "WEIGHTS"].map(|name| accessor(&primitive.attributes, &format!("{name}_{set}")));
        for (numbers, weights) in (0..).map(set).map_while(|[numbers, weights]| numbers.zip(weights)) {
            let influences = self.buffers.read::<4>(numbers)?.into_iter().zip(self.buffers.read::<4>(weights)?);
            for (((sum, total), &vertex), (numbers, weights)) in sums.iter_mut().zip(&vertices).zip(influences) {
                for (joint, weight) in numbers.into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0) {
                    *sum += item(joints, joint as usize, "joint")?.transform_point3(vertex) * weight;
                    *total += weight;
                }
            }
        }
        let skinned = |((sum, total), unmoved): ((DVec3, f64), DVec3)| if total > 0.0 { sum / total } else { unmoved };
        Ok(sums.into_iter().zip(vertices).map(skinned).collect())
    }
}

fn accessor(attributes: &Attributes, name: &str) -> Option<usize> {
    index(attributes.get(name)?)
}

fn add_triangles(
    indices: Option<Vec<[f64; 1]>>,
    mode: usize,
    range: Range<u32>,
    triangles: &mut Vec<[u32; 3]>,
) -> Result<(), String> {
    let corner = |[index]: [f64; 1]| match (0.0..range.len() as f64).contains(&index) {
        true => Ok(range.start + index as u32),
        false => Err(format!("a triangle uses vertex {index}, but there are {}", range.len())),
    };
    let corners: Vec<u32> = match indices {
        Some(indices) => indices.into_iter().map(corner).collect::<Result<_, _>>()?,
        None => range.clone().collect(),
    };
    match mode {
        TRIANGLE_STRIP => {
            triangles.extend(corners.windows(3).zip(0..).map(|(c, index)| [c[0], c[1 + index % 2], c[2 - index % 2]]));
        }
        TRIANGLE_FAN => triangles.extend(corners.windows(2).skip(1).map(|pair| [pair[0], pair[1], corners[0]])),
        _ => triangles.extend(corners.as_chunks::<3>().0),
    }
    Ok(())
}
