//! The tree of a glTF file's nodes, and where each stands.

use glam::{DAffine3, DMat4, DQuat, DVec4};

use super::schema::{COLLIDERS, Node, Root, index, item};

pub struct Nodes {
    /// Each node's transform to world space.
    pub places: Vec<DAffine3>,
    pub parents: Vec<Option<usize>>,
    /// The nodes with no parent, other than those that are a coarser level of detail of another.
    pub roots: Vec<usize>,
    has_geometry: Vec<bool>,
}

impl Nodes {
    pub fn of(root: &Root) -> Result<Self, String> {
        let tangled = |node: usize| format!("node {node}: it has two parents, or is its own ancestor");
        let mut parents = vec![None; root.nodes.len()];
        for (parent, node) in root.nodes.iter().enumerate() {
            for child in &node.children {
                item(&root.nodes, child.0, "node")?;
                parents[child.0].replace(parent).map_or(Ok(()), |_| Err(tangled(child.0)))?;
            }
        }
        // Each parent comes before its children.
        let mut order: Vec<usize> = (0..parents.len()).filter(|&node| parents[node].is_none()).collect();
        let coarser_lods = root.nodes.iter().flat_map(|node| node.extensions["MSFT_lod"]["ids"].as_array()).flatten();
        let coarser_lods: rustc_hash::FxHashSet<usize> = coarser_lods.filter_map(index).collect();
        let roots = order.iter().copied().filter(|node| !coarser_lods.contains(node)).collect();
        let (mut places, mut done) = (vec![None; parents.len()], 0);
        while let Some(&node) = order.get(done) {
            let outer = parents[node].and_then(|parent| places[parent]).unwrap_or(DAffine3::IDENTITY);
            places[node] = Some(outer * transform_of(&root.nodes[node]));
            order.extend(root.nodes[node].children.iter().map(|child| child.0));
            done += 1;
        }
        let places =
            (0..).zip(places).map(|(node, place)| place.ok_or_else(|| tangled(node))).collect::<Result<_, _>>()?;
        let has_collider = |node: &Node| COLLIDERS.iter().any(|form| node.extensions.pointer(form.0).is_some());
        let mut has_geometry: Vec<bool> =
            root.nodes.iter().map(|node| node.mesh.is_some() || has_collider(node)).collect();
        for (node, parent) in order.into_iter().rev().filter_map(|node| Some((node, parents[node]?))) {
            has_geometry[parent] |= has_geometry[node];
        }
        Ok(Self { places, parents, roots, has_geometry })
    }

    /// Whether a node or any under it has a mesh or a collider.
    pub fn has_geometry(&self, node: usize) -> bool {
        self.has_geometry.get(node) == Some(&true)
    }
}

pub fn transform_of(node: &Node) -> DAffine3 {
    match node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(&matrix)),
        None => placement(node.scale, node.rotation, node.translation),
    }
}

pub fn placement(scale: Option<[f64; 3]>, rotation: Option<[f64; 4]>, translation: Option<[f64; 3]>) -> DAffine3 {
    let rotation = DQuat::from_vec4(DVec4::from(rotation.unwrap_or_default()).normalize_or(DVec4::W));
    DAffine3::from_scale_rotation_translation(
        scale.unwrap_or([1.0; 3]).into(),
        rotation,
        translation.unwrap_or_default().into(),
    )
}
