//! The scene that a bare level file opens as, with an agent that suits its units.

use std::path::Path;
use std::sync::Arc;

use super::FileError;
use crate::scene::{Agent, Import, Model, Origin, Scene, Suggestion};
use crate::words;

/// What exporters and engines call a finished navmesh that was saved along with its level.
const NAVMESH_NAMES: [&str; 3] = ["navmesh", "nav_mesh", "navigationmesh"];

/// A level that is narrower than this, and has no more triangles than that, may be a miniature.
const SMALL_LEVEL: f64 = 30.0;
const MOST_TRIANGLES_TRIED: usize = 100_000;

/// The scene, and what was chosen for the user, as sentences.
pub fn scene(
    path: &Path,
    options: &Import,
    mut read: impl FnMut(&Import) -> Result<Import, FileError>,
) -> Result<(Scene, String), FileError> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut import = read(&Import { path: name, ..options.clone() })?;
    let parts = if options.layers.is_empty() { choose_parts(&mut import, read) } else { String::new() };
    let level = Arc::clone(&import.level);
    let mut scene = Scene { imports: vec![import], ..Scene::default() };
    let choice;
    (scene.agent, choice) = match (level.suggestion, &level.finished, level.models.first()) {
        (suggestion, Some(_), _) => {
            scene.agent = suggestion.map_or(person(1.0, 1.0), |suggestion| suggestion.agent);
            let reach =
                format!("The radius of {} only spaces a crowd, and sets how far an end may move.", scene.agent.radius);
            return Ok((scene, format!("This is a finished mesh, used as it is. {reach}{parts}")));
        }
        (Some(Suggestion { agent, reason }), ..) => (agent, format!("its radius is {}, {reason}", agent.radius)),
        (.., Some(model)) => person_for(&scene, model),
        _ => (Agent::default(), "it gets the usual one".to_owned()),
    };
    Ok((scene, format!("This file names no agent, so {choice}.{parts}")))
}

/// Leaves out the parts of a 3D file that were surely not meant, and says which.
fn choose_parts(import: &mut Import, mut read: impl FnMut(&Import) -> Result<Import, FileError>) -> String {
    let level = Arc::clone(&import.level);
    let names = level.parts.iter().map(|part| &part.name).filter(|_| level.origin == Origin::Model);
    let navmesh = names.into_iter().find(|name| NAVMESH_NAMES.contains(&name.to_lowercase().as_str()));
    if import.as_mesh {
        let only = navmesh.and_then(|name| read(&Import { layers: vec![name.to_string()], ..import.clone() }).ok());
        let Some(only) = only.filter(|only| (1..level.models[0].len()).contains(&only.level.models[0].len())) else {
            return String::new();
        };
        *import = only;
        return format!(" Only its part {} is used.", words::quoted(&import.layers[0]));
    }
    let mut told = String::new();
    let shell = level.models.first().filter(|_| level.origin == Origin::Model).and_then(|model| model.enclosing_part());
    for (name, reason) in [(navmesh, "looks to be a finished navmesh"), (shell, "encloses all the rest")] {
        let Some(name) = name else { continue };
        let without = Import { exclude: [&import.exclude[..], &[name.to_string()]].concat(), ..import.clone() };
        if let Some(rest) = read(&without).ok().filter(|rest| !rest.level.models.is_empty()) {
            told += &format!(" Its part {} is left out, since it {reason}.", words::quoted(name));
            *import = rest;
        } else if Some(name) == navmesh {
            told += " It looks to be a finished navmesh; --as-mesh, or the Import panel, uses it as it is.";
        }
    }
    told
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
