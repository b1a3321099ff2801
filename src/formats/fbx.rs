//! FBX, binary or text: the meshes of its nodes, in metres with Y up, as they stand before any animation.

use std::path::Path;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use ufbx::{AllocatorOpts, ElementType, ErrorType, FileFormat, IndexErrorHandling, LoadOpts, Matrix, Mesh, Node};

use super::conventions;
use super::faces::{check_size, is_in_range, triangulate};
use super::names::{PartStatus, Selection};
use crate::files::error::Fault;
use crate::files::{paths, text};
use crate::scene::{FaceLabel, Level, TriangleSoup};
use crate::words;

const BINARY_MAGIC: &[u8] = b"Kaydara FBX Binary";
const REMEDY: &str = "export it again, as .fbx, .glb or .obj";
const MOST_DEPTH: u32 = 1_000;
/// A file may unpack to this many times its size, and any file to [`LEAST_MEMORY`].
const MOST_UNPACKED: usize = 100;
const LEAST_MEMORY: usize = 256_000_000;

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Faces,
    #[cfg(feature = "app")]
    Textures,
}

pub fn read(bytes: &[u8], path: &Path, mut selection: Selection) -> Result<(TriangleSoup, Level), Fault> {
    let scene =
        if bytes.starts_with(BINARY_MAGIC) { load(bytes, Wanted::Faces) } else { load_text(bytes, Wanted::Faces) }?;
    for material in &scene.materials {
        selection.label(PartStatus::INCLUDED, None, Some(&material.element.name));
    }
    let mut soup = TriangleSoup::default();
    let mut pending: Vec<(&Node, PartStatus, Option<Arc<str>>)> = vec![(&scene.root_node, selection.outermost(), None)];
    while let Some((node, mut outer, outer_name)) = pending.pop() {
        let own_name: &str = &node.element.name;
        outer.is_hidden = (outer.is_hidden || !node.visible) && !conventions::is_collision(own_name);
        let (status, name) = selection.enter(outer, own_name);
        let name = name.or(outer_name);
        if let Some(mesh) = node.mesh.as_ref().filter(|_| status.is_included()) {
            let label = |material: Option<&str>| selection.label(status, name.clone(), material);
            add_mesh(mesh, node, label, &mut soup)
                .map_err(|cause| Fault::whole(format!("{}: {cause}", words::quoted(own_name))))?;
        }
        let is_navmesh = node.mesh.is_some() && conventions::is_navmesh(own_name);
        let inner = if is_navmesh { status.without_choice_in(outer) } else { status };
        for place in (0..node.children.len()).rev() {
            let is_a_coarser_lod = node.attrib_type == ElementType::LodGroup && place > 0;
            let inner = PartStatus { is_set_aside: inner.is_set_aside || is_a_coarser_lod, ..inner };
            pending.push((&node.children[place], inner, name.clone()));
        }
    }
    let textures = scene.textures.iter().flat_map(|texture| paths::beside(path, &texture.relative_filename));
    Ok((soup, Level { metre: Some(1.0), mentioned_files: textures.collect(), ..selection.into_level() }))
}

/// A texture stands in for the colour, as in Blender and Unity.
#[cfg(feature = "app")]
pub fn paints(bytes: &[u8], path: &Path) -> Vec<super::paint::Paint> {
    use super::paint::{Paint, Texture};

    let loaded = if bytes.starts_with(BINARY_MAGIC) {
        load(bytes, Wanted::Textures)
    } else {
        load_text(bytes, Wanted::Textures)
    };
    let Ok(scene) = loaded else { return Vec::new() };
    let texture = |texture: &ufbx::Texture| {
        // The path is often that on the artist's own machine, and the image is then beside the file.
        let names = [&*texture.relative_filename, texture.filename.rsplit(['/', '\\']).next().unwrap_or_default()];
        match texture.content.is_empty() {
            true => Texture::File(names.into_iter().flat_map(|name| paths::beside(path, name)).collect()),
            false => Texture::Embedded(Arc::from(&*texture.content)),
        }
    };
    let paint = |material: &ufbx::Material| {
        let ufbx::MaterialMap { value_vec4: color, has_value, texture: own, .. } = &material.pbr.base_color;
        Paint {
            material: material.element.name.to_string(),
            color: has_value.then(|| DVec3::new(color.x, color.y, color.z).as_vec3()),
            texture: own.as_ref().and_then(|it| it.file_textures.first()).map(|it| texture(it)),
            tint: glam::Vec3::ONE,
        }
    };
    scene.materials.iter().map(|material| paint(material)).collect()
}

fn load_text(bytes: &[u8], wanted: Wanted) -> Result<ufbx::SceneRoot, Fault> {
    let text = text::decode(bytes).content;
    let scene = load(text.as_bytes(), wanted)?;
    // ufbx takes a text that stops anywhere, and the parts that were yet to be connected would be missing.
    let last = text.lines().map(str::trim).rfind(|line| !line.is_empty() && !line.starts_with(';'));
    if last.is_some_and(|line| line.ends_with('}')) {
        Ok(scene)
    } else {
        Err(Fault::whole(format!("is cut short; {REMEDY}")))
    }
}

fn load(bytes: &[u8], wanted: Wanted) -> Result<ufbx::SceneRoot, Fault> {
    let memory_limit = bytes.len().saturating_mul(MOST_UNPACKED).max(LEAST_MEMORY);
    let options = LoadOpts {
        temp_allocator: AllocatorOpts { memory_limit, ..AllocatorOpts::default() },
        result_allocator: AllocatorOpts { memory_limit, ..AllocatorOpts::default() },
        file_format: FileFormat::Fbx,
        node_depth_limit: MOST_DEPTH,
        // By default a corner that names no vertex would be given the last one.
        index_error_handling: IndexErrorHandling::NoIndex,
        ignore_animation: true,
        ignore_embedded: wanted == Wanted::Faces,
        ignore_geometry: wanted != Wanted::Faces,
        evaluate_skinning: wanted == Wanted::Faces,
        target_axes: ufbx::axes_right_handed_y_up(),
        target_unit_meters: 1.0,
        ..LoadOpts::default()
    };
    ufbx::load_memory(bytes, options).map_err(|error| {
        Fault::whole(match error.type_ {
            ErrorType::TruncatedFile => format!("is cut short; {REMEDY}"),
            ErrorType::MemoryLimit => format!("unpacks to more than {} MB", words::grouped(memory_limit / 1_000_000)),
            ErrorType::NodeDepthLimit => format!("has nodes more than {} deep", words::grouped(MOST_DEPTH as usize)),
            ErrorType::UnrecognizedFileFormat => "is not an FBX file".to_owned(),
            _ => format!("is damaged, or is not an FBX file ({}); {REMEDY}", error.description.to_lowercase()),
        })
    })
}

/// `label` gives the label of the faces that have a material.
fn add_mesh(
    mesh: &Mesh,
    node: &Node,
    mut label: impl FnMut(Option<&str>) -> FaceLabel,
    soup: &mut TriangleSoup,
) -> Result<(), String> {
    let positions = &mesh.skinned_position;
    let first = soup.vertices.len();
    check_size(first + positions.values.len(), soup.triangles.len() + mesh.num_triangles)?;
    let place = if mesh.skinned_is_local { affine(&node.geometry_to_world) } else { DAffine3::IDENTITY };
    soup.vertices.extend(positions.values.iter().map(|at| place.transform_point3(DVec3::new(at.x, at.y, at.z))));
    if !soup.vertices[first..].iter().flat_map(DVec3::to_array).all(is_in_range) {
        return Err("a coordinate is huge or not finite".to_owned());
    }
    let is_mirrored = affine(&node.geometry_to_world).matrix3.determinant() < 0.0;

    let mut ring = Vec::new();
    let mut last_material = None;
    for (number, face) in mesh.faces.iter().enumerate().filter(|(_, face)| face.num_indices >= 3) {
        let material = mesh.face_material.get(number).copied().unwrap_or(0) as usize;
        if last_material.replace(material) != Some(material) {
            soup.begin(label(node.materials.get(material).map(|material| &*material.element.name)));
        }
        ring.clear();
        for &corner in &positions.indices.as_ref()[face.index_begin as usize..][..face.num_indices as usize] {
            if corner as usize >= positions.values.len() {
                return Err(format!("face {number} has a corner that is no vertex"));
            }
            ring.push(first as u32 + corner);
        }
        // A mirror turns the corners the other way round, and must not turn floors into ceilings.
        if is_mirrored {
            ring.reverse();
        }
        triangulate(&ring, &soup.vertices, &mut soup.triangles)?;
    }
    Ok(())
}

fn affine(matrix: &Matrix) -> DAffine3 {
    let Matrix { m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23 } = *matrix;
    DAffine3::from_cols_array(&[m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23])
}
