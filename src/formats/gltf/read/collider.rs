//! A node's physics shape as triangles: Khronos's extension, and OMI's, which Godot has written in three forms.

use std::collections::hash_map::Entry;
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::rc::Rc;

use glam::{DAffine3, DVec2, DVec3};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::mesh::{Geometry, Meshes};
use super::nodes::{Nodes, transform_of};
use super::schema::{COLLIDERS, KHRONOS_SHAPES, Root, index, item};
use crate::formats::conventions;
use crate::geometry::hull::convex_hull;
use crate::geometry::space::raised;
use crate::words;

/// With this many sides a round shape is within 1% of its true size. A rounded end has a quarter as many rings.
const SIDES: u32 = 24;
/// The time to make a convex hull may grow with the square of its vertices.
const MOST_HULL_VERTICES: usize = 20_000;

#[derive(Default)]
pub struct Colliders {
    shapes: FxHashMap<(&'static str, usize), Option<Rc<Geometry>>>,
    hulls: FxHashMap<usize, Rc<Geometry>>,
    /// By the top node, and whether it is the convex hull.
    branches: FxHashMap<(usize, bool), Rc<Geometry>>,
}

impl Colliders {
    /// The collider of a node, in the node's own space. `None` if it has none, or only a trigger, which blocks nothing.
    pub fn of(
        &mut self,
        number: usize,
        root: &Root,
        nodes: &Nodes,
        meshes: &mut Meshes,
    ) -> Result<Option<Rc<Geometry>>, String> {
        let node = &root.nodes[number];
        let geometry = &node.extensions["KHR_physics_rigid_bodies"]["collider"]["geometry"];
        let is_convex = geometry["convexHull"] == true;
        let source = index(&geometry["node"]).and_then(|top| Some((top, root.nodes.get(top)?)));
        if let Some((top, _)) = source.filter(|(_, node)| !node.children.is_empty()) {
            return self.of_branch(top, is_convex, root, meshes).map(Some);
        } else if let Some(mesh) = index(&geometry["mesh"]).or_else(|| Some(source?.1.mesh?.0)) {
            return if is_convex { self.hull(mesh, meshes) } else { meshes.unposed(mesh) }.map(Some);
        } else if let Some(mesh) = node.mesh.filter(|_| node.name.as_deref().is_some_and(conventions::is_convex)) {
            return self.hull(mesh.0, meshes).map(Some);
        }
        let is_trigger = |node: usize| root.nodes[node].extensions["OMI_physics_body"]["type"] == "trigger";
        let listed = COLLIDERS.iter().find_map(|form| Some((index(node.extensions.pointer(form.0)?)?, form)));
        let listed = listed.filter(|_| !is_trigger(number) && !nodes.parents[number].is_some_and(is_trigger));
        let Some((number, &(_, extension, key))) = listed else { return Ok(None) };
        if !self.shapes.contains_key(&(extension, number)) {
            let shapes = root.extensions[extension][key].as_array().map_or(&[][..], Vec::as_slice);
            let shape = self.shape(item(shapes, number, "physics shape")?, extension == KHRONOS_SHAPES, meshes)?;
            self.shapes.insert((extension, number), shape);
        }
        Ok(self.shapes[&(extension, number)].clone())
    }

    /// The meshes of a node and of all under it, in that node's own space.
    fn of_branch(
        &mut self,
        top: usize,
        is_convex: bool,
        root: &Root,
        meshes: &mut Meshes,
    ) -> Result<Rc<Geometry>, String> {
        if let Some(known) = self.branches.get(&(top, is_convex)) {
            return Ok(Rc::clone(known));
        }
        let mut vertices = Vec::new();
        let mut triangles = Vec::new();
        let mut pending = vec![(&root.nodes[top], DAffine3::IDENTITY)];
        while let Some((node, place)) = pending.pop() {
            meshes.buffers.spend(node.children.len())?;
            let children = node.children.iter().map(|child| &root.nodes[child.0]);
            pending.extend(children.map(|child| (child, place * transform_of(child))));
            let Some(mesh) = node.mesh else { continue };
            let part = meshes.unposed(mesh.0)?;
            meshes.buffers.spend(3 * (part.vertices.len() + part.triangles.len()))?;
            let first = vertices.len() as u32;
            let order = if place.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
            vertices.extend(part.vertices.iter().map(|&vertex| place.transform_point3(vertex)));
            triangles.extend(part.triangles.iter().map(|corners| order.map(|corner| first + corners[corner])));
        }
        let whole = Rc::new(Geometry::solid(vertices, triangles));
        let branch = if is_convex { hull_of(whole, meshes)? } else { whole };
        self.branches.insert((top, is_convex), Rc::clone(&branch));
        Ok(branch)
    }

    fn hull(&mut self, mesh: usize, meshes: &mut Meshes) -> Result<Rc<Geometry>, String> {
        if let Entry::Vacant(entry) = self.hulls.entry(mesh) {
            entry.insert(hull_of(meshes.unposed(mesh)?, meshes)?);
        }
        Ok(Rc::clone(&self.hulls[&mesh]))
    }

    fn shape(&mut self, shape: &Value, is_khronos: bool, meshes: &mut Meshes) -> Result<Option<Rc<Geometry>>, String> {
        let kind = shape["type"].as_str().unwrap_or_default();
        let keys = shape.get(kind).unwrap_or(shape);
        let length = |key: &str| keys[key].as_f64().map(f64::abs);
        let radius = length("radius").unwrap_or(if is_khronos && kind != "sphere" { 0.25 } else { 0.5 });
        let radii = ["radiusBottom", "radiusTop"].map(|key| length(key).unwrap_or(radius));
        let height = |of_omi: f64| length("height").unwrap_or(if is_khronos { 0.5 } else { of_omi });
        let points = match kind {
            _ if shape["isTrigger"] == true => return Ok(None),
            "trimesh" | "mesh" => return index(&keys["mesh"]).map(|mesh| meshes.unposed(mesh)).transpose(),
            "convex" | "hull" => return index(&keys["mesh"]).map(|mesh| self.hull(mesh, meshes)).transpose(),
            "box" => {
                let size = DVec3::from([0, 1, 2].map(|axis| keys["size"][axis].as_f64().unwrap_or(1.0)));
                (0..8).map(|bits| size * (DVec3::from([1, 2, 4].map(|bit| f64::from(bits & bit != 0))) - 0.5)).collect()
            }
            "plane" => {
                // An infinite plane bounds the world, and is no part of a level.
                let Some((x, z)) = length("sizeX").zip(length("sizeZ")) else { return Ok(None) };
                let corners = [[-x, -z], [-x, z], [x, z], [x, -z]].map(|corner| raised(DVec2::from(corner) / 2.0, 0.0));
                return Ok(Some(Rc::new(Geometry::solid(corners.into(), vec![[0, 1, 2], [0, 2, 3]]))));
            }
            "sphere" => round_shape(radii, 0.0, SIDES / 4),
            // With one radius, a capsule's height includes its ends.
            "capsule" if length("radius").is_some() => {
                round_shape(radii, (height(2.0) - 2.0 * radius).max(0.0), SIDES / 4)
            }
            "capsule" => round_shape(radii, height(1.0), SIDES / 4),
            "cylinder" => round_shape(radii, height(2.0), 0),
            _ => return Err(format!("the physics shape {} is not known", words::quoted(kind))),
        };
        convex_solid(points, meshes).map(Some)
    }
}

fn hull_of(whole: Rc<Geometry>, meshes: &mut Meshes) -> Result<Rc<Geometry>, String> {
    let hull = convex_solid(whole.vertices.clone(), meshes)?;
    // A flat mesh has no inside.
    Ok(if hull.triangles.is_empty() { whole } else { hull })
}

fn convex_solid(mut points: Vec<DVec3>, meshes: &mut Meshes) -> Result<Rc<Geometry>, String> {
    points.sort_by_key(|point| point.to_array().map(f64::to_bits));
    points.dedup();
    if points.len() > MOST_HULL_VERTICES {
        return Err(format!("a convex collider may have at most {} vertices", words::grouped(MOST_HULL_VERTICES)));
    }
    meshes.buffers.spend(points.len() * points.len() / 2)?;
    let triangles = convex_hull(&points);
    Ok(Rc::new(Geometry::solid(points, triangles)))
}

/// Points round the y axis: a disc at each end of `height`, and `rings` more that round it off.
fn round_shape(radii: [f64; 2], height: f64, rings: u32) -> Vec<DVec3> {
    let mut points = Vec::new();
    for (radius, way) in radii.into_iter().zip([-1.0, 1.0]) {
        for ring in 0..=rings {
            let out = DVec2::from_angle(f64::from(ring) * FRAC_PI_2 / f64::from(rings.max(1))) * radius;
            // The sides lie outside the circle, so that the agent keeps its radius.
            let corner =
                |side: u32| DVec2::from_angle(f64::from(side) * TAU / f64::from(SIDES)) / (PI / f64::from(SIDES)).cos();
            points.extend((0..SIDES).map(|side| raised(corner(side) * out.x, way * (height / 2.0 + out.y))));
        }
    }
    points
}
