//! The scene that a bare level file opens as, with an agent that suits its units.

use std::path::Path;
use std::sync::Arc;

use super::{FileError, extension_of};
use crate::scene::{Agent, Import, Level, Model, Scene};
use crate::words;

/// What exporters and engines call a finished navmesh that was saved along with its level.
const NAVMESH_NAMES: [&str; 3] = ["navmesh", "nav_mesh", "navigationmesh"];

/// The scene, and what was chosen for the user, as sentences.
pub fn scene(
    path: &Path,
    mut read: impl FnMut(&Import) -> Result<Level, FileError>,
) -> Result<(Scene, String), FileError> {
    let mut import = Import::of(path.file_name().unwrap_or_default().to_string_lossy().into_owned());
    let mut level = read(&import)?;
    let mut left_out = String::new();
    if let Some(name) = level.names.iter().find(|name| NAVMESH_NAMES.contains(&name.to_lowercase().as_str())) {
        let without = Import { exclude: vec![name.to_string()], ..import.clone() };
        if let Some(rest) = read(&without).ok().filter(|rest| !rest.models.is_empty()) {
            left_out =
                format!(" Its part {} is left out, since it looks to be a finished navmesh.", words::quoted(name));
            (import, level) = (without, rest);
        }
    }
    let thin =
        |radius: f64, reason: &str| (Agent { radius, ..Agent::default() }, format!("its radius is {radius}, {reason}"));
    let (agent, choice) = match (extension_of(path).as_str(), level.models.first()) {
        (_, Some(model)) => person_for(model),
        ("map", _) => thin(0.4, "which fits a passage one cell wide"),
        _ => thin(0.0, "since a navmesh already keeps its distance from walls"),
    };
    let scene = Scene { agent, imports: vec![Import { level: Arc::new(level), ..import }], ..Scene::default() };
    Ok((scene, format!("This file names no agent, so {choice}.{left_out}")))
}

/// Metres, unless the level would then be a doll's house, or have walls as high as towers.
fn person_for(model: &Model) -> (Agent, String) {
    let size = model.volume.size();
    let across = size.x.max(size.z);
    let is_built = model.measures.facing[2] + model.measures.facing[3] > model.measures.facing[0] / 20.0;
    let (scale, units) = match across {
        ..3.0 => (10_f64.powf((across.max(1e-3) / 3.0).log10().floor()).max(0.01), "scaled to this small level"),
        500.0.. if is_built && size.y >= 200.0 => (100.0, "in centimetres"),
        _ => (1.0, "in metres"),
    };
    let [radius, height, max_climb, speed] =
        [30.0, 180.0, 40.0, 350.0].map(|centimetres| (centimetres * scale * 1e4).round() / 1e6);
    let agent = Agent { radius, height, max_climb, speed, ..Agent::default() };
    (agent, format!("it gets a person {units}: radius {radius}, height {height}, climb {max_climb}"))
}
