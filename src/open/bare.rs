//! The scene that a bare level file opens as.

use std::path::Path;
use std::sync::Arc;

use super::guess;
use crate::files::FileError;
use crate::scene::{Import, Origin, Profile, Scene};
use crate::words;

const MOST_PARTS_NAMED: usize = 3;

/// The scene, and what was chosen for the user, as sentences. `given` is what the user has said of the agent.
pub fn scene(
    path: &Path,
    options: &Import,
    given: Profile,
    mut read: impl FnMut(&Import) -> Result<Import, FileError>,
) -> Result<(Scene, String), FileError> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut import = read(&Import { path: name, ..options.clone() })?;
    if import.level.is_only_a_navmesh && !import.as_mesh {
        import = read(&Import { as_mesh: true, ..import })?;
    }
    let mut scene = Scene { axes: import.level.axes, imports: vec![import], ..Scene::default() };
    set_shell_aside(&mut scene, read);
    let (parts, level) = (parts_in_words(&scene.imports[0]), Arc::clone(&scene.imports[0].level));
    if level.finished.is_some() {
        scene.agent = level.suggestion.map_or(guess::person(1.0, 1.0), |suggestion| suggestion.agent);
        let radius = given.radius.unwrap_or(scene.agent.radius);
        let reach = format!("The radius of {radius} only spaces a crowd, and sets how far an end may move.");
        return Ok((scene, format!("This is a finished mesh, used as it is. {reach}{parts}")));
    }
    let (agent, choice) = guess::agent(&scene, &level, given);
    // If the given values are invalid, the guess is made without them. The caller that gave them reports the fault.
    scene.agent = if agent.validate().is_ok() { agent } else { guess::agent(&scene, &level, Profile::default()).0 };
    Ok((scene, format!("This file names no agent, so {choice}.{parts}")))
}

/// Sets aside a sky or a trigger that encloses all the rest of a scene.
pub fn set_shell_aside(scene: &mut Scene, mut read: impl FnMut(&Import) -> Result<Import, FileError>) {
    let extent = scene.extent();
    for import in scene.imports.iter_mut().filter(|it| it.level.origin == Origin::Model && it.layers.is_empty()) {
        let round_all = import.level.models.first().filter(|model| model.volume.plan().encloses(extent));
        if let Some(shell) = round_all.and_then(|model| model.enclosing_part())
            && let Ok(rest) = read(&Import { shell: Some(Arc::clone(shell)), ..import.clone() })
            && !rest.level.models.is_empty()
        {
            *import = rest;
        }
    }
}

/// A sentence on which parts of the file are taken or left out. It is empty if all are taken.
fn parts_in_words(import: &Import) -> String {
    let is_only_some =
        import.as_mesh && import.layers.is_empty() && import.level.parts.iter().any(|it| !it.is_included);
    let parts =
        import.level.parts.iter().filter(|part| if is_only_some { part.is_included } else { part.is_set_aside });
    let mut names: Vec<String> = parts.map(|part| words::quoted(&part.name)).collect();
    if names.len() > MOST_PARTS_NAMED {
        let more = format!("{} more", words::grouped(names.len() - MOST_PARTS_NAMED));
        names.splice(MOST_PARTS_NAMED.., [more]);
    }
    match (names.join(", "), is_only_some) {
        (names, _) if names.is_empty() => names,
        (names, true) => format!(" Of its parts, it takes only {names}."),
        (names, false) => {
            format!(" It leaves out {names} as no part of the level. Make a part solid to take it.")
        }
    }
}
