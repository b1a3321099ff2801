//! The part of glTF's JSON that bears on geometry and colour. All else is passed over unread, `extras` included.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// An index or a count. glTF allows `4.0` for 4.
#[derive(Clone, Copy, Default)]
pub struct Unsigned(pub usize);

impl<'de> Deserialize<'de> for Unsigned {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        Self::of(number).ok_or_else(|| serde::de::Error::custom(format!("{number} is not a whole number from 0 up")))
    }
}

impl Unsigned {
    fn of(number: f64) -> Option<Self> {
        (number >= 0.0 && number.fract() == 0.0).then_some(Self(number as usize))
    }
}

/// An index that an extension gives.
pub fn index(value: &Value) -> Option<usize> {
    Some(Unsigned::of(value.as_f64()?)?.0)
}

pub fn item<'a, T>(items: &'a [T], index: usize, what: &str) -> Result<&'a T, String> {
    items.get(index).ok_or_else(|| format!("there is no {what} {index}"))
}

/// What is read first, so that a file of another version is refused as that.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Header {
    pub asset: Asset,
    pub extensions_required: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Asset {
    pub version: Option<String>,
    pub generator: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Root {
    pub asset: Asset,
    pub scene: Option<Unsigned>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Skin>,
    pub materials: Vec<Material>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<BufferView>,
    pub buffers: Vec<Resource>,
    pub images: Vec<Resource>,
    #[cfg(feature = "app")]
    pub textures: Value,
    pub extensions: Value,
}

impl Root {
    /// A material that has no name is known by its number, so that it can be marked.
    pub fn material_name(&self, number: usize) -> Option<String> {
        let name = self.materials.get(number)?.name.clone().filter(|name| !name.is_empty());
        Some(name.unwrap_or_else(|| format!("material {number}")))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub name: Option<String>,
    pub nodes: Vec<Unsigned>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: Option<String>,
    pub children: Vec<Unsigned>,
    pub mesh: Option<Unsigned>,
    pub skin: Option<Unsigned>,
    pub weights: Option<Vec<f64>>,
    pub matrix: Option<[f64; 16]>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub extras: Value,
    pub extensions: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Mesh {
    pub name: Option<String>,
    pub primitives: Vec<Primitive>,
    pub weights: Vec<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Primitive {
    pub attributes: Attributes,
    pub targets: Vec<Attributes>,
    pub indices: Option<Unsigned>,
    pub material: Option<Unsigned>,
    pub mode: Option<Unsigned>,
    pub extensions: Value,
}

/// The index of an accessor for each attribute, by its name.
pub type Attributes = std::collections::BTreeMap<String, Value>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Skin {
    pub joints: Vec<Unsigned>,
    pub inverse_bind_matrices: Option<Unsigned>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Material {
    pub name: Option<String>,
    pub double_sided: Value,
    #[cfg(feature = "app")]
    pub pbr_metallic_roughness: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Unsigned>,
    pub byte_offset: Unsigned,
    pub component_type: Unsigned,
    pub normalized: bool,
    pub count: Unsigned,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Box<Sparse>>,
}

/// The sparse part of an accessor. Its indices and values have only some of an accessor's keys.
#[derive(Deserialize)]
pub struct Sparse {
    pub count: Unsigned,
    pub indices: Accessor,
    pub values: Accessor,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BufferView {
    pub buffer: Unsigned,
    pub byte_offset: Option<Unsigned>,
    pub byte_length: Unsigned,
    pub byte_stride: Option<Unsigned>,
    #[serde(default)]
    pub extensions: Value,
}

#[derive(Deserialize)]
pub struct Resource {
    pub uri: Option<String>,
    #[cfg(feature = "app")]
    #[serde(default, rename = "bufferView")]
    pub buffer_view: Value,
}

pub const INSTANCING: &str = "EXT_mesh_gpu_instancing";

pub const KHRONOS_SHAPES: &str = "KHR_implicit_shapes";

/// For each form of collider: the JSON pointer to a node's shape index, and the extension and the key under which the
/// file lists its shapes.
pub const COLLIDERS: [(&str, &str, &str); 5] = [
    ("/KHR_physics_rigid_bodies/collider/geometry/shape", KHRONOS_SHAPES, "shapes"),
    ("/KHR_physics_rigid_bodies/collider/shape", "KHR_collision_shapes", "shapes"),
    ("/OMI_physics_body/collider/shape", "OMI_physics_shape", "shapes"),
    ("/OMI_physics_shape/shape", "OMI_physics_shape", "shapes"),
    ("/OMI_collider/collider", "OMI_collider", "colliders"),
];

pub const DRACO: &str = "KHR_draco_mesh_compression";
pub const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
