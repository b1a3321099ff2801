//! Writing a mesh for an engine.

mod glb;
mod godot;
mod obj;
mod polyanya;
mod surface;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::path::Path;

use super::welded::Welded;
use super::{FileError, extension_of, mesh_json, write_atomically};
use crate::mesh::{KindId, NavMesh};
use crate::words;

/// Engines keep 32 bits of a coordinate. Beyond this distance from the origin, that is coarser than a bake.
const FARTHEST_IN_32_BITS: f64 = 32_768.0;

/// A kind of file that a mesh can be written as.
///
/// ```
/// # let mut scene = navscope::Scene::default();
/// # scene.add(navscope::Piece::floor(navscope::Shape::rectangle([0.0, 0.0], [21.0, 11.0], 0.0)));
/// # let folder = tempfile::tempdir()?;
/// # let file = folder.path().join("room.json");
/// use navscope::{MeshFormat, NavMesh};
///
/// let mesh = scene.bake()?;
/// let losses = mesh.export_as(&file, MeshFormat::Json)?;
/// assert!(losses.is_empty() && NavMesh::load(&file)?.area() == mesh.area());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MeshFormat {
    /// navscope's own, which holds everything.
    Json,
    /// Wavefront OBJ triangles.
    Obj,
    /// Binary glTF, for three-pathfinding and Blender.
    Glb,
    /// A Godot 4 NavigationPolygon resource.
    Godot2d,
    /// A Godot 4 NavigationMesh resource.
    Godot3d,
    /// A Polyanya mesh, version 2.
    Polyanya,
}

impl MeshFormat {
    pub(crate) const ALL: [Self; 6] = [Self::Json, Self::Obj, Self::Glb, Self::Godot2d, Self::Godot3d, Self::Polyanya];

    /// The name of the format for `--format` and in the window's settings.
    pub(crate) fn key(self) -> &'static str {
        ["json", "obj", "glb", "godot-2d", "godot-3d", "polyanya"][self as usize]
    }

    pub(crate) fn with_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.key().eq_ignore_ascii_case(key))
    }

    pub(crate) fn extension(self) -> &'static str {
        ["json", "obj", "glb", "tres", "tres", "mesh"][self as usize]
    }

    pub(crate) fn title(self) -> &'static str {
        ["navscope JSON", "OBJ", "GLB", "Godot 2D NavigationPolygon", "Godot 3D NavigationMesh", "Polyanya mesh"]
            [self as usize]
    }

    /// The format that the extension names. For Godot, that depends on whether the mesh has heights.
    pub(crate) fn of(path: &Path, has_heights: bool) -> Result<Self, FileError> {
        let fits =
            |format: &Self| format.extension() == extension_of(path) && !(*format == Self::Godot2d && has_heights);
        let known = ".json, .obj, .glb, .tres (Godot) and .mesh (Polyanya)";
        let unknown = || FileError::new(path, format!("unknown format for a mesh; navscope writes {known}"));
        Self::ALL.into_iter().find(fits).ok_or_else(unknown)
    }
}

/// The outcome of an export.
#[derive(Debug, Default)]
pub struct Written {
    pub faces: usize,
    /// A sentence on each thing that the format could not hold.
    pub losses: Vec<String>,
}

impl NavMesh {
    /// Writes the mesh in the format that the extension names: `.json`, `.obj`, `.glb`, `.tres` or `.mesh`. A `.tres`
    /// is for Godot in 2D if the ground is flat, and otherwise in 3D. See [`Self::export_as`].
    pub fn export(&self, path: impl AsRef<Path>) -> Result<Vec<String>, FileError> {
        self.export_as(&path, MeshFormat::of(path.as_ref(), self.relief.is_some())?)
    }

    /// Writes the mesh, welded, and returns a sentence on each thing that the format could not hold. An earlier file
    /// is replaced whole or not at all.
    pub fn export_as(&self, path: impl AsRef<Path>, format: MeshFormat) -> Result<Vec<String>, FileError> {
        Ok(write_mesh(self, path.as_ref(), format)?.losses)
    }

    /// The same as [`Self::export_as`], into a buffer or a stream.
    pub fn export_to(&self, mut out: impl Write, format: MeshFormat) -> io::Result<Vec<String>> {
        Ok(write(self, format, &mut out)?.losses)
    }

    /// The whole mesh, with its heights, areas and links, for [`Self::from_bytes`]. It is [`MeshFormat::Json`].
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.export_to(&mut bytes, MeshFormat::Json).expect("a vector takes any bytes");
        bytes
    }
}

pub fn write_mesh(mesh: &NavMesh, path: &Path, format: MeshFormat) -> Result<Written, FileError> {
    let mut written = Written::default();
    write_atomically(path, |out| write(mesh, format, out).map(|done| written = done))?;
    Ok(written)
}

fn write(mesh: &NavMesh, format: MeshFormat, out: &mut dyn Write) -> io::Result<Written> {
    let (welded, mut written) =
        (Welded::of(mesh), Written { faces: mesh.polygon_count(), losses: losses(mesh, format) });
    let mut triangles = |welded: Welded| {
        let triangles = surface::triangles(mesh, welded);
        written.faces = triangles.faces.len();
        triangles
    };
    match format {
        MeshFormat::Json => mesh_json::write(mesh, welded, out),
        MeshFormat::Obj => obj::write(mesh, &triangles(welded), out),
        MeshFormat::Glb => glb::write(&triangles(welded), out),
        MeshFormat::Godot2d | MeshFormat::Godot3d => {
            let is_3d = format == MeshFormat::Godot3d;
            let faces = if is_3d && mesh.relief.is_some() { triangles(welded) } else { welded.faces(mesh) };
            written.losses.extend(godot::warning_of_cells(&faces, is_3d));
            godot::write(mesh, &faces, is_3d, out)
        }
        MeshFormat::Polyanya => polyanya::write(mesh, &welded, out),
    }?;
    Ok(written)
}

fn losses(mesh: &NavMesh, format: MeshFormat) -> Vec<String> {
    use MeshFormat::*;
    let has_areas = mesh.polys().any(|poly| mesh.kind_of(poly) != KindId::PLAIN);
    let links = mesh.links.hops.iter().filter(|hop| !hop.is_return).count();
    let (links, has_links, title) = (words::counted(links, "link"), links > 0, format.title());
    let (bounds, is_godot) = (mesh.bounds(), matches!(format, Godot2d | Godot3d));
    let is_far = !bounds.is_empty() && bounds.min.abs().max(bounds.max.abs()).max_element() > FARTHEST_IN_32_BITS;
    let mut losses = Vec::new();
    if has_areas && format == Obj {
        losses.push("OBJ holds no costs; each area is a group of its name.".to_owned());
    } else if has_areas && matches!(format, Glb | Polyanya) {
        losses.push(format!("A {title} holds no areas, so all ground costs the same."));
    } else if has_areas && is_godot {
        losses.push("Godot has one cost for a region, so areas are only in the resource's metadata.".to_owned());
    }
    if has_links && is_godot {
        losses.push(format!("Godot's links are nodes, so the resource has its {links} only in its metadata."));
    } else if has_links && format != Json {
        losses.push(format!(
            "The {title} cannot hold the mesh's {links}, so ground that only a link joins is cut off in it. \
            JSON and Godot's files hold links."
        ));
    }
    if mesh.relief.is_some() && matches!(format, Godot2d | Polyanya) {
        losses.push(format!("A {title} is flat: heights are lost, and storeys overlap."));
    }
    if is_far && !matches!(format, Json | Obj) {
        losses.push("The mesh lies far from the origin, where an engine's 32-bit numbers move its corners.".to_owned());
    }
    if mesh.polygon_count() == 0 {
        losses.push("The mesh is empty.".to_owned());
    }
    losses
}
