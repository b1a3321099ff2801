//! Reading one level file with the reader of its format.

use std::path::Path;
use std::sync::Arc;

use super::format::Format;
use super::names::Selection;
use super::{conventions, detour, godot, moving_ai, obj, polyanya};
#[cfg(feature = "formats")]
use super::{fbx, gltf, heightmap, images, ply, ros, svg, tiled};
use crate::files::error::Fault;
use crate::files::{FileError, mesh_json, text};
use crate::geometry::Axes;
use crate::scene::{FinishedMesh, Import, Level, Marking, Model, Origin, TriangleSoup};

pub fn read_level(path: &Path, format: Format, import: &Import) -> Result<Level, FileError> {
    if format == Format::DetourTiles {
        path.metadata().map_err(|error| FileError::io(path, "read", &error))?;
        return detour::read_folder(path, &import.detour).map_err(|fault| fault.in_file(path));
    }
    let is_large = format.is_a_model() || matches!(format, Format::Image | Format::MeshJson | Format::Detour);
    let bytes = text::read_bytes(path, if is_large { text::MAX_MODEL_MEGABYTES } else { text::MAX_FILE_MEGABYTES })?;
    parse_level(&bytes, path, format, import)
}

/// Reads a level from its bytes. Files that they refer to are looked for beside `path`.
pub fn parse_level(bytes: &[u8], path: &Path, format: Format, import: &Import) -> Result<Level, FileError> {
    let text = || text::decode(bytes).content;
    match format {
        _ if bytes.trim_ascii().is_empty() => Err(Fault::whole("is empty")),
        Format::Scene(_) => Err(Fault::whole("is a scene, not a level")),
        Format::MeshJson => mesh_json::read(&text()),
        Format::MovingAi => moving_ai::read(&text(), import.simplify),
        Format::Polyanya => polyanya::read(&text()),
        Format::Detour => detour::read(bytes, &import.detour),
        Format::Godot => godot::read(bytes, path),
        Format::Obj => of_obj(&text(), path, import),
        _ => of_optional_format(bytes, path, format, import),
    }
    .map(|level| if level.axes == Axes::Unity { level.mirrored() } else { level })
    .map_err(|fault| fault.in_file(path))
}

#[cfg(feature = "formats")]
fn of_optional_format(bytes: &[u8], path: &Path, format: Format, import: &Import) -> Result<Level, Fault> {
    let (text, selection) = (|| text::decode(bytes).content, Selection::of(import));
    match (format, import.heightmap) {
        (Format::Gltf, _) => {
            gltf::with_extras(of_triangles(|selection| gltf::read(bytes, path, selection), import)?, bytes)
        }
        (Format::Fbx, _) => of_triangles(|selection| fbx::read(bytes, path, selection), import),
        (Format::Ply, _) => of_triangles(|selection| Ok((ply::read(bytes)?, selection.into_level())), import),
        (Format::Tiled, _) => tiled::read(&text(), path, selection),
        (Format::Svg, _) => svg::read(&text(), path, selection),
        (Format::Ros, _) => ros::read(&text(), path, import),
        (_, None) => images::mask(&images::decode(bytes, images::MAX_PIXELS)?, path, import),
        (_, Some(map)) => {
            let soup = heightmap::read(&images::decode(bytes, heightmap::MAX_PIXELS)?, map)?;
            Ok(Level { origin: Origin::Heightmap, ..of_model(soup, Level::default(), import)? })
        }
    }
}

#[cfg(not(feature = "formats"))]
fn of_optional_format(_: &[u8], _: &Path, _: Format, _: &Import) -> Result<Level, Fault> {
    Err(Fault::whole("is only read with navscope's `formats` feature; add features = [\"formats\"] in Cargo.toml")
        .of_kind(crate::error_kind::ErrorKind::Unsupported))
}

fn of_obj(text: &str, path: &Path, import: &Import) -> Result<Level, Fault> {
    if !import.is_finished() {
        return of_triangles(|selection| obj::read(text, path, selection), import);
    }
    let read = |selection: Selection| obj::read_faces(text, path, selection);
    let (mesh, level) = conventions::read(import, read, |mesh| mesh.faces.is_empty())?;
    of_finished(mesh, level, import)
}

fn of_triangles(
    read: impl Fn(Selection) -> Result<(TriangleSoup, Level), Fault>,
    import: &Import,
) -> Result<Level, Fault> {
    let read = |selection: Selection| {
        let (mut soup, level) = read(selection)?;
        soup.take_out(|marking| *marking == Marking::Ignored);
        Ok((soup, level))
    };
    match conventions::read(import, read, |soup| soup.triangles.is_empty())? {
        (soup, level) if import.is_finished() => {
            let faces =
                soup.triangles.iter().enumerate().map(|(face, corners)| (corners.into(), soup.marking_of(face)));
            of_finished(FinishedMesh::of_faces(&soup.vertices, faces), level, import)
        }
        (soup, level) => of_model(soup, level, import),
    }
}

fn check_has_faces(count: usize, import: &Import) -> Result<(), Fault> {
    let is_whole = import.exclude.is_empty() && import.layers.is_empty() && import.marks.is_empty();
    if count == 0 && is_whole { Err(Fault::whole("has no faces")) } else { Ok(()) }
}

fn of_model(soup: TriangleSoup, level: Level, import: &Import) -> Result<Level, Fault> {
    check_has_faces(soup.triangles.len(), import)?;
    let models = Vec::from_iter((!soup.triangles.is_empty()).then(|| Arc::new(Model::new(soup))));
    // A level may be in a group that is named for the navmesh that is baked from it.
    let is_only_a_navmesh =
        level.is_only_a_navmesh && (level.is_own_export || models.iter().all(|model| model.faces_up()));
    Ok(Level { origin: Origin::Model, models, is_only_a_navmesh, ..level })
}

fn of_finished(mesh: FinishedMesh, level: Level, import: &Import) -> Result<Level, Fault> {
    check_has_faces(mesh.faces.len(), import)?;
    let Level { models, finished, .. } =
        Level::of_finished(FinishedMesh { has_no_cracks: level.is_own_export, ..mesh });
    Ok(Level { origin: Origin::Model, models, finished, ..level })
}
