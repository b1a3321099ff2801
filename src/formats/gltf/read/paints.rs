//! The base colour of each material of a glTF.

use std::path::Path;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::accessor::Buffers;
use super::document;
use super::schema::{Resource, index};
use crate::files::paths;
use crate::formats::paint::{Paint, Texture};

pub fn paints(bytes: &[u8], path: &Path) -> Vec<Paint> {
    let Ok((root, embedded)) = document::parse(bytes) else { return Vec::new() };
    let mut buffers = Buffers::new(&root, embedded, path);
    let mut textures: FxHashMap<usize, Option<Texture>> = FxHashMap::default();
    let mut paints = Vec::new();
    for (number, material) in root.materials.iter().enumerate() {
        let own = &material.pbr_metallic_roughness;
        let factor: Option<[f32; 4]> = serde_json::from_value(own["baseColorFactor"].clone()).ok();
        let color = factor.map(|factor| Vec3::from_slice(&factor));
        let image = index(&own["baseColorTexture"]["index"]).and_then(|it| index(&root.textures[it]["source"]));
        let texture = image.and_then(|image| {
            textures.entry(image).or_insert_with(|| texture(root.images.get(image)?, &mut buffers, path)).clone()
        });
        let material = root.material_name(number).unwrap_or_default();
        paints.push(Paint { material, color, texture, tint: color.unwrap_or(Vec3::ONE) });
    }
    paints
}

fn texture(image: &Resource, buffers: &mut Buffers, path: &Path) -> Option<Texture> {
    Some(match &image.uri {
        Some(uri) if uri.starts_with("data:") => Texture::Embedded(buffers.fetch(uri).ok()?.into()),
        Some(uri) => Texture::File(paths::addressed(path, uri)),
        None => Texture::Embedded(buffers.view(index(&image.buffer_view)?).ok()?.into()),
    })
}
