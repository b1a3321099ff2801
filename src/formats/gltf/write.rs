//! Binary glTF. All triangles are one primitive, since three-pathfinding takes one geometry.

use std::io::{self, Write};

use glam::Vec3;
use serde_json::json;

use crate::files::welded::Faces;
use crate::formats::export::extras::Extras;
use crate::mesh::NavMesh;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

pub fn write(mesh: &NavMesh, all @ Faces { vertices, faces }: &Faces, out: &mut dyn Write) -> io::Result<()> {
    let positions: Vec<Vec3> = vertices.iter().map(|vertex| vertex.as_vec3()).collect();
    let mut data: Vec<u8> = positions.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes).collect();
    let first_index = data.len();
    data.extend(faces.iter().flat_map(|(corners, _)| corners).flat_map(|&corner| (corner as u32).to_le_bytes()));

    let mut root = json!({
        "asset": {"version": "2.0", "generator": "navscope"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "navmesh", "extras": Extras::of(mesh, all)}],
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
    let mut json = root.to_string().into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let chunks = &[(b"JSON", json), (b"BIN\0", data)][..if faces.is_empty() { 1 } else { 2 }];
    let length = |bytes: usize| {
        u32::try_from(bytes).map(u32::to_le_bytes).map_err(|_| io::Error::other("a GLB holds at most 4 GB"))
    };
    let total = 12 + chunks.iter().map(|chunk| 8 + chunk.1.len()).sum::<usize>();
    out.write_all([*b"glTF", 2_u32.to_le_bytes(), length(total)?].as_flattened())?;
    for (kind, bytes) in chunks {
        out.write_all([length(bytes.len())?, **kind].as_flattened())?;
        out.write_all(bytes)?;
    }
    Ok(())
}
