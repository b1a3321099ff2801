//! The colours of a 3D level's materials. They are read apart from its faces, since only a picture needs them and
//! textures are slow to decode.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use color::{AlphaColor, LinearSrgb, Srgb};
use glam::{Vec3, Vec4};
use image::GenericImageView;
use rayon::prelude::*;

use super::format::Format;
use super::paint::Paint;
use super::{fbx, gltf, images, obj};
use crate::files::{extension_of, text};
use crate::scene::Level;

/// A larger texture is left unread.
const MOST_PIXELS: usize = 8192 * 8192;
/// About how many of a texture's pixels give its mean.
const SAMPLES: u32 = 128 * 128;

/// In sRGB, by the material's name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Palette(BTreeMap<String, [u8; 3]>);

impl Palette {
    /// A file or a texture that cannot be read only leaves its materials without a colour.
    pub fn of(level: &Level) -> Self {
        let mut paints = Vec::new();
        for file in Self::files(level) {
            let Ok(bytes) = text::read_bytes(&file, text::MAX_MODEL_MEGABYTES) else { continue };
            paints.extend(match Format::of(&file) {
                Ok(Format::Gltf) => gltf::paints(&bytes, &file),
                Ok(Format::Fbx) => fbx::paints(&bytes, &file),
                _ => obj::paints(&text::decode(&bytes).content, &file),
            });
        }
        Self::of_paints(paints)
    }

    /// Of the text of an OBJ's material file that is built into the program.
    pub fn of_library(text: &str) -> Self {
        Self::of_paints(obj::paints(text, Path::new("")))
    }

    /// The files that hold a level's materials.
    pub fn files(level: &Level) -> Vec<PathBuf> {
        let models = level.files.iter().filter(|file| ["gltf", "glb", "fbx"].contains(&&*extension_of(file)));
        models.chain(level.mentioned_files.iter().filter(|file| extension_of(file) == "mtl")).cloned().collect()
    }

    pub fn color_of(&self, material: &str) -> Option<[u8; 3]> {
        self.0.get(material).copied()
    }

    fn of_paints(paints: Vec<Paint>) -> Self {
        let mut textures: Vec<_> = paints.iter().filter_map(|paint| paint.texture.as_ref()).collect();
        textures.sort();
        textures.dedup();
        let means: BTreeMap<_, _> = textures.into_par_iter().filter_map(|it| Some((it, mean(&it.bytes()?)?))).collect();
        let color = |paint: &Paint| {
            let textured = paint.texture.as_ref().and_then(|texture| means.get(texture));
            let linear = textured.map(|&mean| mean * paint.tint).or(paint.color)?;
            let encoded = AlphaColor::<LinearSrgb>::new(linear.extend(1.0).into()).convert::<Srgb>().to_rgba8();
            Some((paint.material.clone(), [encoded.r, encoded.g, encoded.b]))
        };
        Self(paints.iter().rev().filter_map(color).collect())
    }
}

/// The mean light of an image. What is clear, as round a leaf, does not count.
fn mean(bytes: &[u8]) -> Option<Vec3> {
    let image = images::decode(bytes, MOST_PIXELS).ok()?;
    let mut random = fastrand::Rng::with_seed(0);
    let mut sum = Vec4::ZERO;
    for _ in 0..SAMPLES {
        let [red, green, blue, alpha] = image.get_pixel(random.u32(..image.width()), random.u32(..image.height())).0;
        sum += Vec4::from(
            AlphaColor::from_rgba8(red, green, blue, alpha).convert::<LinearSrgb>().premultiply().components,
        );
    }
    (sum.w > 0.0).then(|| sum.truncate() / sum.w)
}

#[cfg(test)]
mod tests {
    use base64::Engine;
    use image::{ImageFormat, RgbaImage};

    use super::*;
    use crate::Scene;

    const FLOOR: &str = "v 0 0 0\nv 0 0 9\nv 9 0 0\nusemtl moss\nf 1 2 3\n";

    /// Half of it is green, a quarter black and a quarter clear, so two thirds of its light is left.
    fn leaves() -> Vec<u8> {
        let pixels = [[0, 255, 0, 255], [0, 255, 0, 255], [0, 0, 0, 255], [255, 0, 0, 0]];
        let mut bytes = std::io::Cursor::new(Vec::new());
        RgbaImage::from_raw(2, 2, pixels.concat()).unwrap().write_to(&mut bytes, ImageFormat::Png).unwrap();
        bytes.into_inner()
    }

    fn palette(files: &[(&str, &[u8])]) -> Palette {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
        Palette::of(&Scene::open(folder.path().join(files[0].0)).unwrap().imports[0].level)
    }

    fn assert_near(color: Option<[u8; 3]>, expected: [u8; 3]) {
        assert!(color.is_some_and(|color| (0..3).all(|it| color[it].abs_diff(expected[it]) <= 2)), "{color:?}");
    }

    #[test]
    fn a_texture_gives_its_mean_and_a_missing_one_leaves_the_plain_colour() {
        let library = "\u{feff}newmtl moss\r\nKd 1 0 0\r\nmap_Kd -s 2 2 1 old leaves.png\r\nnewmtl rock\r\nKD 0.5 0 1\r\nmap_Kd gone.png";
        let level = format!("mtllib a.mtl\n{FLOOR}");
        let palette =
            palette(&[("a.obj", level.as_bytes()), ("a.mtl", library.as_bytes()), ("old leaves.png", &leaves())]);
        assert_near(palette.color_of("moss"), [0, 213, 0]);
        assert_near(palette.color_of("rock"), [188, 0, 255]);
    }

    #[test]
    fn a_gltf_material_tints_its_texture_and_needs_no_name() {
        let encoded =
            |bytes: &[u8]| format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes));
        let corners = [0_f32, 0.0, 0.0, 0.0, 0.0, 9.0, 9.0, 0.0, 0.0].map(f32::to_le_bytes).concat();
        let file = serde_json::json!({
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"uri": encoded(&corners)}],
            "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.75, 1, 1], "baseColorTexture": {"index": 0}}}],
            "textures": [{"source": 0}],
            "images": [{"uri": encoded(&leaves())}],
        });
        assert_near(palette(&[("a.gltf", file.to_string().as_bytes())]).color_of("material 0"), [0, 188, 0]);
    }

    /// Blender wrote it, with an embedded texture that is half red and half black.
    #[test]
    fn an_fbx_has_plain_and_embedded_colours() {
        let palette = palette(&[("a.fbx", include_bytes!("../../tests/fixtures/depot.fbx"))]);
        assert_near(palette.color_of("Material_31"), [188, 0, 0]);
        assert_near(palette.color_of("Material_7"), [188, 137, 63]);
    }
}
