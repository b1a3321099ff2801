//! The part of glTF's JSON that bears on geometry. All else is passed over unread, `extras` included.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// An index or a count. glTF allows `4.0` for 4.
#[derive(Clone, Copy, Default)]
pub struct Whole(pub usize);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        Self::of(number).ok_or_else(|| serde::de::Error::custom(format!("{number} is not a whole number from 0 up")))
    }
}

impl Whole {
    fn of(number: f64) -> Option<Self> {
        (number >= 0.0 && number.fract() == 0.0).then_some(Self(number as usize))
    }
}

/// An index that an extension gives.
pub fn index(value: &Value) -> Option<usize> {
    Some(Whole::of(value.as_f64()?)?.0)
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
    pub scene: Option<Whole>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Skin>,
    pub materials: Vec<Material>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<BufferView>,
    pub buffers: Vec<Resource>,
    pub images: Vec<Resource>,
    pub extensions: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub name: Option<String>,
    pub nodes: Vec<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: Option<String>,
    pub children: Vec<Whole>,
    pub mesh: Option<Whole>,
    pub skin: Option<Whole>,
    pub weights: Option<Vec<f64>>,
    pub matrix: Option<[f64; 16]>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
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
    pub indices: Option<Whole>,
    pub material: Option<Whole>,
    pub mode: Option<Whole>,
}

/// Each is an accessor.
pub type Attributes = std::collections::BTreeMap<String, Value>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Skin {
    pub joints: Vec<Whole>,
    pub inverse_bind_matrices: Option<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Material {
    pub double_sided: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Whole>,
    pub byte_offset: Whole,
    pub component_type: Whole,
    pub normalized: bool,
    pub count: Whole,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Box<Sparse>>,
}

/// Its indices and values have only some of an accessor's keys.
#[derive(Deserialize)]
pub struct Sparse {
    pub count: Whole,
    pub indices: Accessor,
    pub values: Accessor,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BufferView {
    pub buffer: Whole,
    pub byte_offset: Option<Whole>,
    pub byte_length: Whole,
    pub byte_stride: Option<Whole>,
}

#[derive(Deserialize)]
pub struct Resource {
    pub uri: Option<String>,
}

pub const INSTANCING: &str = "EXT_mesh_gpu_instancing";

pub const KHRONOS_SHAPES: &str = "KHR_implicit_shapes";

/// Where a node gives the number of its shape, and the extension and the key under which the file lists those.
pub const COLLIDERS: [(&str, &str, &str); 5] = [
    ("/KHR_physics_rigid_bodies/collider/geometry/shape", KHRONOS_SHAPES, "shapes"),
    ("/KHR_physics_rigid_bodies/collider/shape", "KHR_collision_shapes", "shapes"),
    ("/OMI_physics_body/collider/shape", "OMI_physics_shape", "shapes"),
    ("/OMI_physics_shape/shape", "OMI_physics_shape", "shapes"),
    ("/OMI_collider/collider", "OMI_collider", "colliders"),
];
