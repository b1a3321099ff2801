//! The JSON of a glTF file, less all that is not geometry.

use std::borrow::Cow;

use gltf::json::Root;
use serde_json::Value;

use super::INSTANCING;
use crate::formats::error::Fault;
use crate::formats::syntax::plain_cause;
use crate::formats::text;
use crate::words;

/// Required extensions that begin like this change only how a level looks, or are decoded here.
const KNOWN: [&str; 10] = [
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_animation_",
    "KHR_xmp",
    "KHR_mesh_quantization",
    INSTANCING,
];
const GEOMETRY: [&str; 8] = ["accessors", "asset", "buffers", "bufferViews", "meshes", "nodes", "scene", "scenes"];

pub struct Document<'a> {
    pub root: Root,
    /// The buffer that a GLB holds.
    pub embedded: Option<Cow<'a, [u8]>>,
    /// For each material.
    pub is_double_sided: Vec<bool>,
}

pub fn parse(bytes: &[u8]) -> Result<Document<'_>, Fault> {
    let is_binary = bytes.starts_with(b"glTF");
    let (json, embedded) = if is_binary { unpack(bytes)? } else { (Cow::from(bytes), None) };
    let mut value: Value = serde_json::from_str(&text::decode(&json).content).map_err(|error| Fault {
        line: (!is_binary).then_some(error.line()),
        cause: format!("is not glTF: {}", plain_cause(&error.to_string())),
    })?;
    if let Some(version) = value["asset"]["version"].as_str().filter(|version| !version.starts_with("2.")) {
        return Err(Fault::whole(format!("is glTF version {}; navscope reads version 2", words::quoted(version))));
    }
    let required = value["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let unknown: Vec<String> = required
        .filter(|name| !KNOWN.iter().any(|known| name.starts_with(known)))
        .map(words::printable)
        .take(8)
        .collect();
    if !unknown.is_empty() {
        let names = unknown.join(" and ");
        return Err(Fault::whole(format!(
            "needs the extension {names}, which navscope cannot decode; export it without that"
        )));
    }
    let is_double_sided =
        value["materials"].as_array().into_iter().flatten().map(|material| material["doubleSided"] == true).collect();
    if let Some(keys) = value.as_object_mut() {
        keys.retain(|key, _| GEOMETRY.contains(&key.as_str()));
    }
    // A scene with no nodes is allowed, but not by the crate's types.
    for scene in
        value.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
    {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    let root =
        serde_path_to_error::deserialize(value).map_err(|error| Fault::whole(format!("is not glTF: {error}")))?;
    Ok(Document { root, embedded, is_double_sided })
}

type Chunks<'a> = (Cow<'a, [u8]>, Option<Cow<'a, [u8]>>);

fn unpack(bytes: &[u8]) -> Result<Chunks<'_>, Fault> {
    // The crate subtracts its header from the stated length, and reads on past that length.
    let stated = bytes.get(8..12).and_then(|length| length.try_into().ok()).map(u32::from_le_bytes);
    let whole = stated.filter(|&length| length >= 20).and_then(|length| bytes.get(..length as usize));
    let whole = whole.ok_or_else(|| Fault::whole("is cut short, or its header gives the wrong length"))?;
    let glb =
        gltf::Glb::from_slice(whole).map_err(|error| Fault::whole(format!("is not a sound GLB file: {error}")))?;
    Ok((glb.json, glb.bin))
}
