//! Reading one level file with the reader of its format.

use std::path::Path;
use std::sync::Arc;

use super::error::Fault;
use super::format::Format;
use super::names::Selection;
use super::{
    FileError, conventions, gltf, heightmap, images, mesh_json, moving_ai, obj, polyanya, ros, svg, text, tiled,
};
use crate::scene::{FinishedMesh, Import, Level, Model, Origin, Soup};

pub fn read(path: &Path, format: Format, import: &Import) -> Result<Level, FileError> {
    let is_large = matches!(format, Format::Obj | Format::Gltf | Format::Image | Format::MeshJson);
    let bytes = text::read_bytes(path, if is_large { text::MAX_MODEL_MEGABYTES } else { text::MAX_FILE_MEGABYTES })?;
    parse(&bytes, path, format, import).map_err(|fault| fault.in_file(path))
}

/// Files that `bytes` refer to are looked for beside `path`.
pub fn parse(bytes: &[u8], path: &Path, format: Format, import: &Import) -> Result<Level, Fault> {
    if bytes.trim_ascii().is_empty() {
        return Err(Fault::whole("is empty"));
    }
    let (text, selection) = (|| text::decode(bytes).content, Selection::of(import));
    match (format, import.heightmap) {
        (Format::Image, Some(map)) => {
            let soup = heightmap::read(&images::decode(bytes, heightmap::MAX_PIXELS)?, map)?;
            Ok(Level { origin: Origin::Heightmap, ..of_model(soup, Level::default(), import)? })
        }
        (Format::Image, None) => images::mask(&images::decode(bytes, images::MAX_PIXELS)?, path, import.simplify),
        (Format::Obj, _) if import.as_mesh => {
            let text = text();
            let read = |selection: Selection| obj::read_faces(&text, path, selection);
            conventions::read(import, read, |mesh| mesh.faces.is_empty())
                .and_then(|(mesh, level)| of_finished(mesh, level, import))
        }
        (Format::Obj | Format::Gltf, _) => {
            let text = (format == Format::Obj).then(text);
            let read = |selection: Selection| match &text {
                Some(text) => obj::read(text, path, selection),
                None => gltf::read(bytes, path, selection),
            };
            match conventions::read(import, read, |soup| soup.triangles.is_empty())? {
                (Soup { vertices, triangles, .. }, level) if import.as_mesh => {
                    of_finished(FinishedMesh::of_faces(&vertices, triangles.into_iter().map(Vec::from)), level, import)
                }
                (soup, level) => of_model(soup, level, import),
            }
        }
        (Format::MeshJson, _) => mesh_json::read(&text()),
        (Format::Tiled, _) => tiled::read(&text(), path, selection),
        (Format::Svg, _) => svg::read(&text(), path, selection),
        (Format::Ros, _) => ros::read(&text(), path, import.simplify),
        (Format::MovingAi, _) => moving_ai::read(&text(), import.simplify),
        (Format::Polyanya, _) => polyanya::read(&text()),
        (Format::Scene(_), _) => Err(Fault::whole("is a scene, not a level")),
    }
}

fn check_has_faces(count: usize, import: &Import) -> Result<(), Fault> {
    let is_whole = import.exclude.is_empty() && import.layers.is_empty();
    if count == 0 && is_whole { Err(Fault::whole("has no faces")) } else { Ok(()) }
}

fn of_model(soup: Soup, level: Level, import: &Import) -> Result<Level, Fault> {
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
        Level::of_finished(FinishedMesh { is_own_export: level.is_own_export, ..mesh });
    Ok(Level { origin: Origin::Model, models, finished, ..level })
}
