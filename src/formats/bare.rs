//! The scene that a bare level file opens as, with an agent that suits its units.

use std::path::Path;
use std::sync::Arc;

use super::{FileError, extension_of};
use crate::scene::{Agent, Import, Level, Model, Scene};
use crate::words;

/// What exporters and engines call a finished navmesh that was saved along with its level.
const NAVMESH_NAMES: [&str; 3] = ["navmesh", "nav_mesh", "navigationmesh"];

/// A level that is narrower than this, and has no more triangles than that, may be a miniature.
const SMALL_LEVEL: f64 = 30.0;
const MOST_TRIANGLES_TRIED: usize = 100_000;

/// The scene, and what was chosen for the user, as sentences.
pub fn scene(
    path: &Path,
    mut read: impl FnMut(&Import) -> Result<Level, FileError>,
) -> Result<(Scene, String), FileError> {
    let mut import = Import::of(path.file_name().unwrap_or_default().to_string_lossy().into_owned());
    let mut level = read(&import)?;
    let mut left_out = String::new();
    let navmesh = level.names.iter().find(|name| NAVMESH_NAMES.contains(&name.to_lowercase().as_str()));
    let shell = level.models.first().and_then(|model| model.enclosing_part());
    let strays = [
        navmesh.map(|name| (name.to_string(), "looks to be a finished navmesh")),
        shell.map(|name| (name.to_string(), "encloses all the rest")),
    ];
    for (name, reason) in strays.into_iter().flatten() {
        let without = Import { exclude: [&import.exclude[..], std::slice::from_ref(&name)].concat(), ..import.clone() };
        if let Some(rest) = read(&without).ok().filter(|rest| !rest.models.is_empty()) {
            left_out += &format!(" Its part {} is left out, since it {reason}.", words::quoted(&name));
            (import, level) = (without, rest);
        }
    }
    let mut scene = Scene { imports: vec![Import { level: Arc::new(level), ..import }], ..Scene::default() };
    let thin =
        |radius: f64, reason: &str| (Agent { radius, ..Agent::default() }, format!("its radius is {radius}, {reason}"));
    let choice;
    (scene.agent, choice) = match (extension_of(path).as_str(), scene.models().next()) {
        (_, Some(model)) => person_for(&scene, model),
        ("map", _) => thin(0.4, "which fits a passage one cell wide"),
        _ => thin(0.0, "since a navmesh already keeps its distance from walls"),
    };
    Ok((scene, format!("This file names no agent, so {choice}.{left_out}")))
}

/// In metres, unless the level would then be a doll's house, or have walls as high as towers.
fn person_for(scene: &Scene, model: &Model) -> (Agent, String) {
    let size = model.volume.size();
    let is_built = model.measures.facing[2] + model.measures.facing[3] > model.measures.facing[0] / 20.0;
    let (agent, units) = match size.x.max(size.z) {
        500.0.. if is_built && size.y >= 200.0 => (person(100.0, 1.0), "in centimetres"),
        across @ ..SMALL_LEVEL if model.len() <= MOST_TRIANGLES_TRIED => {
            let unit = if across < 3.0 { 10_f64.powf((across / 3.0).log10().floor()).max(0.01) } else { 1.0 };
            let agent = largest_that_gets_about(scene, unit);
            (agent, if agent == person(1.0, 1.0) { "in metres" } else { "scaled to this small level" })
        }
        _ => (person(1.0, 1.0), "in metres"),
    };
    let Agent { radius, height, max_climb, .. } = agent;
    (agent, format!("it gets a person {units}: radius {radius}, height {height}, climb {max_climb}"))
}

/// `unit` is the length of a metre. A small figure climbs more for its size, as those of toy levels do.
fn person(unit: f64, size: f64) -> Agent {
    let centimetres = [30.0 * size, 180.0 * size, 40.0 + 10.0 * size.log2(), 350.0 * size];
    let [radius, height, max_climb, speed] = centimetres.map(|length| (length * unit * 1e4).round() / 1e6);
    Agent { radius, height, max_climb, speed, ..Agent::default() }
}

/// Levels made of toy kits have no true scale, so a few sizes are baked. A smaller one must reach far more ground.
fn largest_that_gets_about(scene: &Scene, unit: f64) -> Agent {
    let reach = |agent: Agent| {
        scene.for_agent(agent).bake().map_or(0.0, |mesh| mesh.islands.areas.iter().copied().fold(0.0, f64::max))
    };
    let tried = [1.0, 0.5, 0.25].map(|size| person(unit, size)).map(|agent| (agent, reach(agent)));
    let best = tried.iter().map(|trial| trial.1).fold(0.0, f64::max);
    tried.iter().find(|trial| trial.1 >= 0.4 * best).unwrap_or(&tried[0]).0
}
