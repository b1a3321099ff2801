//! Decoding Draco primitives and meshopt buffer views, within the limits of a level.

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use meshoptimizer_rs::Workspace;
use meshoptimizer_rs::codec::{self, Filter, Mode};
use serde_json::Value;

use super::schema::index;
use crate::scene::MAX_TRIANGLES;

/// No real mesh unpacks to more than this many times its size, and a damaged header must not ask for more.
const MOST_GROWTH: usize = 4096;

pub fn draco(bytes: &[u8]) -> Result<Mesh, String> {
    let most = bytes.len().saturating_mul(MOST_GROWTH) as u64;
    let mut limits = DecodeLimits::default();
    limits.max_faces = (most / 12).min(MAX_TRIANGLES as u64);
    (limits.max_points, limits.max_decoded_bytes) = (3 * limits.max_faces, most.min(2_000_000_000));
    let mut mesh = Mesh::new();
    let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh);
    decoded.map(|()| mesh).map_err(|error| format!("its Draco data is damaged: {error}"))
}

/// The bytes of a buffer view, from its `extension` and the bytes that that points to.
pub fn meshopt(extension: &Value, bytes: &[u8]) -> Result<Vec<u8>, String> {
    let [count, stride] = ["count", "byteStride"].map(|key| index(&extension[key]).unwrap_or(0));
    if count.saturating_mul(stride) > bytes.len().saturating_mul(MOST_GROWTH) {
        return Err("its meshopt data is too short for its count".to_owned());
    }
    let decode = || {
        let mode = Mode::parse(extension["mode"].as_str().unwrap_or_default())?;
        let (filter, workspace) =
            (Filter::parse(extension["filter"].as_str().unwrap_or("NONE"))?, &mut Workspace::default());
        if mode != Mode::Attributes {
            return codec::decode_buffer_view(mode, filter, count, stride, bytes, workspace);
        }
        // That call refuses the newer version of vertices, which Khronos's extension allows.
        let mut decoded = codec::decode_vertex_buffer(count, stride, bytes, workspace)?;
        match filter {
            Filter::Exponential => codec::decode_filter_exp(&mut decoded, count, stride, workspace),
            Filter::Quaternion => codec::decode_filter_quat(&mut decoded, count, stride, workspace),
            Filter::Octahedral => codec::decode_filter_oct(&mut decoded, count, stride, workspace),
            Filter::None => Ok(()),
        }
        .map(|()| decoded)
    };
    decode().map_err(|error| format!("its meshopt data is damaged: {error}"))
}
