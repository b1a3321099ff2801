//! Writing a mesh for an engine.

pub(super) mod convex;
pub(super) mod editor;
pub(super) mod extras;
mod mirror;
mod surface;
#[cfg(feature = "app")]
mod target;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::path::Path;

pub use mirror::mirrored;
#[cfg(feature = "app")]
pub use target::Export;

use super::{detour, gltf, godot, obj, polyanya};
use crate::error_kind::ErrorKind;
use crate::files::welded::Welded;
use crate::files::{FileError, extension_of, mesh_json, write_atomically};
use crate::geometry::Axes;
use crate::mesh::{KindId, NavMesh};
use crate::path::Filter;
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
    /// A Godot 4 scene in 2D, with a region for each kind of ground and a node for each link.
    Godot2dScene,
    /// The same in 3D.
    Godot3dScene,
    /// A Detour navmesh set with 32-bit references, as RecastDemo and recast-navigation-js read.
    Detour,
    /// The same with 64-bit references, for Detour built with `DT_POLYREF64`, and for DotRecast.
    Detour64,
}

/// The key, the extension and the title of each format, in the order of the enum.
const FORMATS: [[&str; 3]; 10] = [
    ["json", "json", "navscope JSON"],
    ["obj", "obj", "OBJ"],
    ["glb", "glb", "GLB"],
    ["godot-2d", "tres", "Godot 2D NavigationPolygon"],
    ["godot-3d", "tres", "Godot 3D NavigationMesh"],
    ["polyanya", "mesh", "Polyanya mesh"],
    ["godot-2d-scene", "tscn", "Godot 2D scene"],
    ["godot-3d-scene", "tscn", "Godot 3D scene"],
    ["detour", "bin", "Detour navmesh set"],
    ["detour-64", "bin", "Detour set, 64-bit"],
];

impl MeshFormat {
    pub(crate) const ALL: [Self; 10] = [
        Self::Json,
        Self::Detour,
        Self::Detour64,
        Self::Godot2dScene,
        Self::Godot3dScene,
        Self::Godot2d,
        Self::Godot3d,
        Self::Glb,
        Self::Obj,
        Self::Polyanya,
    ];

    /// The name of the format for `--format` and in the window's settings.
    pub(crate) fn key(self) -> &'static str {
        FORMATS[self as usize][0]
    }

    pub(crate) fn extension(self) -> &'static str {
        FORMATS[self as usize][1]
    }

    pub(crate) fn title(self) -> &'static str {
        FORMATS[self as usize][2]
    }

    fn is_godot(self) -> bool {
        self.key().starts_with("godot")
    }

    fn is_flat(self) -> bool {
        matches!(self, Self::Godot2d | Self::Godot2dScene | Self::Polyanya)
    }

    /// For Godot, the extension chooses between a scene and a resource.
    fn suited_to(self, path: &Path) -> Self {
        let fits = |other: &Self| {
            other.extension() == extension_of(path) && other.is_godot() && other.is_flat() == self.is_flat()
        };
        Self::ALL.into_iter().find(fits).filter(|_| self.is_godot()).unwrap_or(self)
    }

    /// The format that the extension names. For Godot, that depends on whether the mesh has heights.
    pub(crate) fn of(path: &Path, has_heights: bool) -> Result<Self, FileError> {
        let fits = |format: &Self| {
            format.extension() == extension_of(path) && !(format.is_flat() && format.is_godot() && has_heights)
        };
        let known = ".json, .obj, .glb, .bin (Detour), .tscn and .tres (Godot), and .mesh (Polyanya)";
        let unknown = || {
            FileError::new(path, format!("unknown format for a mesh; navscope writes {known}"))
                .of_kind(ErrorKind::Unsupported)
        };
        Self::ALL.into_iter().find(fits).ok_or_else(unknown)
    }
}

/// The outcome of an export.
#[derive(Debug, Default)]
pub struct Written {
    /// For a mask, the cells that it marks.
    pub faces: usize,
    /// A sentence on each thing that the format could not hold.
    pub losses: Vec<String>,
    /// Empty unless the file is for Detour.
    pub detour: Vec<detour::table::Row>,
}

impl NavMesh {
    /// Writes the mesh in the format that the extension names: `.json`, `.obj`, `.glb`, `.bin`, `.tscn`, `.tres` or
    /// `.mesh`. A file for Godot is in 2D if the ground is flat, and otherwise in 3D. See [`Self::export_as`].
    pub fn export(&self, path: impl AsRef<Path>) -> Result<Vec<String>, FileError> {
        self.export_as(&path, MeshFormat::of(path.as_ref(), self.relief.is_some())?)
    }

    /// Writes the mesh, welded, and returns a sentence on each thing that the format could not hold. An earlier file
    /// is replaced whole or not at all.
    pub fn export_as(&self, path: impl AsRef<Path>, format: MeshFormat) -> Result<Vec<String>, FileError> {
        Ok(write_mesh(self, path.as_ref(), format, Axes::YUp)?.losses)
    }

    /// The same as [`Self::export_as`], into a buffer or a stream.
    pub fn export_to(&self, mut out: impl Write, format: MeshFormat) -> io::Result<Vec<String>> {
        Ok(write(self, format, Axes::YUp, &mut out)?.losses)
    }

    /// The whole mesh, with its heights, areas and links, for [`Self::from_bytes`]. It is [`MeshFormat::Json`].
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.export_to(&mut bytes, MeshFormat::Json).expect("a vector takes any bytes");
        bytes
    }
}

/// With Unity's `axes`, a file that no importer will turn is mirrored.
pub fn write_mesh(mesh: &NavMesh, path: &Path, format: MeshFormat, axes: Axes) -> Result<Written, FileError> {
    let mut written = Written::default();
    write_atomically(path, |out| write(mesh, format.suited_to(path), axes, out).map(|done| written = done))?;
    Ok(written)
}

fn write(mesh: &NavMesh, format: MeshFormat, axes: Axes, out: &mut dyn Write) -> io::Result<Written> {
    use MeshFormat::*;
    let tile_size = mesh.grid.tile_size();
    let is_mirrored = axes == Axes::Unity && matches!(format, Json | Detour | Detour64);
    let axes = if is_mirrored { Axes::Unity } else { Axes::YUp };
    // Only navscope's own file can say that they are shut.
    let shut = if format == Json { Vec::new() } else { Filter::default().shut_names(mesh) };
    let mesh = if shut.is_empty() { mesh } else { &mesh.without(&shut) };
    let mesh = if is_mirrored { &mirrored(mesh) } else { mesh };
    let welded = Welded::of(mesh);
    let mut losses = losses(mesh, format);
    losses.extend(shut.iter().map(|name| format!("What is only on {} is left out.", words::quoted(name))));
    let faces = match format {
        Json => mesh_json::write(mesh, welded, axes, out).map(|()| mesh.polygon_count()),
        Polyanya => polyanya::write(mesh, &welded, out).map(|()| mesh.polygon_count()),
        Detour | Detour64 => {
            detour::write(mesh, &welded, detour::Layout { is_wide: format == Detour64, tile_size, axes }, out)
        }
        Obj => {
            let triangles = surface::triangles(mesh, welded, f64::INFINITY);
            obj::write(mesh, &triangles, out).map(|()| triangles.faces.len())
        }
        Glb => {
            let triangles = editor::in_32_bits(surface::triangles(mesh, welded, surface::wall_length(mesh)));
            gltf::write(mesh, &triangles, out).map(|()| triangles.faces.len())
        }
        Godot2d | Godot3d | Godot2dScene | Godot3dScene => {
            let has_heights = !format.is_flat() && mesh.relief.is_some();
            let faces = if has_heights { surface::triangles(mesh, welded, f64::INFINITY) } else { welded.faces(mesh) };
            let godot = godot::Godot::new(mesh, faces, !format.is_flat());
            losses.extend(godot.warnings());
            let written =
                if matches!(format, Godot2d | Godot3d) { godot.write_resource(out) } else { godot.write_scene(out) };
            written.map(|()| godot.faces.faces.len())
        }
    }?;
    let detour = if matches!(format, Detour | Detour64) { detour::table::rows(mesh) } else { Vec::new() };
    Ok(Written { faces, losses, detour })
}

fn losses(mesh: &NavMesh, format: MeshFormat) -> Vec<String> {
    use MeshFormat::*;
    let has_areas = mesh.polys().any(|poly| mesh.kind_of(poly) != KindId::PLAIN);
    let links = mesh.links.hops.iter().filter(|hop| !hop.is_return).count();
    let (links, has_links, title, bounds) = (words::counted(links, "link"), links > 0, format.title(), mesh.bounds());
    let is_far = !bounds.is_empty() && bounds.min.abs().max(bounds.max.abs()).max_element() > FARTHEST_IN_32_BITS;
    let mut losses = Vec::new();
    match format {
        Obj if has_areas => losses.push("OBJ holds no costs; each area is a group of its name.".to_owned()),
        Polyanya if has_areas => losses.push(format!("A {title} holds no areas, so all ground costs the same.")),
        Godot2d | Godot3d if has_areas || has_links => losses.push(
            "A Godot resource has its areas and links only in its metadata. A .tscn has them as nodes.".to_owned(),
        ),
        Detour | Detour64 => losses.extend(detour::losses(mesh)),
        _ => {}
    }
    if has_links && matches!(format, Obj | Polyanya) {
        losses.push(format!(
            "The {title} cannot hold the mesh's {links}, so ground that only a link joins is cut off in it."
        ));
    }
    if mesh.relief.is_some() && format.is_flat() {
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
