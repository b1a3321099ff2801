//! Reading one level file with the reader of its format.

use std::path::Path;
use std::sync::Arc;

use super::error::Fault;
use super::format::Format;
use super::names::Selection;
use super::{FileError, gltf, heightmap, images, mesh_json, moving_ai, obj, polyanya, ros, svg, text, tiled};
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
            obj::read_faces(&text(), selection).and_then(|(mesh, level)| of_finished(mesh, level, import))
        }
        (Format::Obj, _) => obj::read(&text(), selection).and_then(|(soup, level)| of_model(soup, level, import)),
        (Format::Gltf, _) => match gltf::read(bytes, path, selection)? {
            (Soup { vertices, triangles, .. }, level) if import.as_mesh => {
                of_finished(FinishedMesh::of_faces(&vertices, triangles.into_iter().map(Vec::from)), level, import)
            }
            (soup, level) => of_model(soup, level, import),
        },
        (Format::MeshJson, _) => mesh_json::read(&text()),
        (Format::Tiled, _) => tiled::read(&text(), path, selection),
        (Format::Svg, _) => svg::read(&text(), selection),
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
    Ok(Level { origin: Origin::Model, models, ..level })
}

fn of_finished(mesh: FinishedMesh, level: Level, import: &Import) -> Result<Level, Fault> {
    check_has_faces(mesh.faces.len(), import)?;
    Ok(Level { origin: Origin::Model, parts: level.parts, files: level.files, ..Level::of_finished(mesh) })
}
