//! The JSON of a glTF file, and the buffer that a GLB holds beside it.

use serde::de::DeserializeOwned;

use super::schema::{DRACO, Header, INSTANCING, MESHOPT, Root};
use crate::files::error::Fault;
use crate::files::syntax::{Syntax, deserialize};
use crate::files::text;
use crate::words;

/// Prefixes of the extensions that a file may require: those read here, and those that do not change its geometry.
const KNOWN: [&str; 22] = [
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_animation_",
    "KHR_audio",
    "KHR_interactivity",
    "KHR_xmp",
    "KHR_mesh_quantization",
    "KHR_node_",
    "KHR_physics_rigid_bodies",
    "KHR_implicit_shapes",
    "OMI_physics_",
    "OMI_collider",
    "MSFT_lod",
    "GODOT_single_root",
    INSTANCING,
    DRACO,
    MESHOPT[0],
    MESHOPT[1],
];

pub fn parse(bytes: &[u8]) -> Result<(Root, Option<&[u8]>), Fault> {
    let is_binary = bytes.starts_with(b"glTF");
    let (json, embedded) = if is_binary { unpack(bytes)? } else { (bytes, None) };
    let json = text::decode(json).content;
    let Header { asset, extensions_required } = read(&json, is_binary)?;
    if let Some(version) = asset.version.filter(|version| !version.starts_with("2.")) {
        return Err(Fault::whole(format!("is glTF version {}; navscope reads version 2", words::quoted(&version))));
    }
    let unknown = extensions_required.iter().filter(|name| !KNOWN.iter().any(|known| name.starts_with(known)));
    let names = unknown.map(|name| words::printable(name)).take(8).collect::<Vec<_>>().join(" and ");
    if !names.is_empty() {
        return Err(Fault::whole(format!(
            "needs the extension {names}, which navscope cannot decode; export it without that"
        )));
    }
    Ok((read(&json, is_binary)?, embedded))
}

fn read<T: DeserializeOwned>(json: &str, is_binary: bool) -> Result<T, Fault> {
    deserialize(json, Syntax::Json).map_err(|fault| Fault {
        line: fault.line.filter(|_| !is_binary),
        cause: format!("is not glTF: {}", fault.cause),
        ..fault
    })
}

/// Splits a GLB into its JSON and its buffer. Chunks of other kinds are skipped.
fn unpack(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Fault> {
    let word = |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    if let Some(version) = word(bytes, 4).filter(|&version| version != 2) {
        return Err(Fault::whole(format!("is GLB version {version}; navscope reads version 2")));
    }
    let cut_short = || Fault::whole("is cut short, or its header gives the wrong length");
    let mut rest = word(bytes, 8).and_then(|length| bytes.get(12..length)).ok_or_else(cut_short)?;
    let (mut json, mut buffer) = (None, None);
    while let Some((header, body)) = rest.split_first_chunk::<8>() {
        let (chunk, after) = word(header, 0).and_then(|length| body.split_at_checked(length)).ok_or_else(cut_short)?;
        match &header[4..] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => buffer = buffer.or(Some(chunk)),
            _ => {}
        }
        rest = after;
    }
    Ok((json.ok_or_else(|| Fault::whole("is a GLB file with no JSON in it"))?, buffer))
}
