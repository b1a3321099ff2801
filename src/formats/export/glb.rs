//! Binary glTF. All triangles are one primitive, since three-pathfinding takes one geometry.

use std::io::{self, Write};

use glam::Vec3;
use serde_json::json;

use super::welded::Faces;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

pub fn write(Faces { vertices, faces }: &Faces, out: &mut dyn Write) -> io::Result<()> {
    let positions: Vec<Vec3> = vertices.iter().map(|vertex| vertex.as_vec3()).collect();
    let mut data: Vec<u8> = positions.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes).collect();
    let first_index = data.len();
    data.extend(faces.iter().flat_map(|(corners, _)| corners).flat_map(|&corner| (corner as u32).to_le_bytes()));

    let mut root = json!({
        "asset": {"version": "2.0", "generator": "navscope"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "navmesh"}],
    });
    // The format forbids a mesh with no triangles.
    if !faces.is_empty() {
        let extreme =
            |pick: fn(Vec3, Vec3) -> Vec3| positions.iter().copied().reduce(pick).map(|corner| corner.to_array());
        root["nodes"][0]["mesh"] = json!(0);
        root["meshes"] = json!([{"name": "navmesh", "primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}]);
        root["accessors"] = json!([
            {"bufferView": 0, "componentType": FLOAT, "count": positions.len(), "type": "VEC3", "min": extreme(Vec3::min), "max": extreme(Vec3::max)},
            {"bufferView": 1, "componentType": UNSIGNED_INT, "count": 3 * faces.len(), "type": "SCALAR"},
        ]);
        root["bufferViews"] = json!([
            {"buffer": 0, "byteLength": first_index, "target": ARRAY_BUFFER},
            {"buffer": 0, "byteOffset": first_index, "byteLength": data.len() - first_index, "target": ELEMENT_ARRAY_BUFFER},
        ]);
        root["buffers"] = json!([{"byteLength": data.len()}]);
    }
    let glb = gltf::Glb {
        // The writer works the length out.
        header: gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 },
        json: root.to_string().into_bytes().into(),
        bin: (!faces.is_empty()).then(|| data.into()),
    };
    glb.to_writer(out).map_err(|error| match error {
        gltf::Error::Io(error) => error,
        other => io::Error::other(other.to_string()),
    })
}
