//! Lists of routes: JSON Lines, or a Moving AI scenario.

use std::path::Path;

use glam::{DVec2, Vec3Swizzles};
use serde::Deserialize;

use super::error::Fault;
use super::scene_file::Place;
use super::syntax::plain_cause;
use super::{FileError, extension_of, text};
use crate::geometry::Point;
use crate::scene::{Import, Origin, Scene, check_point};

#[derive(Deserialize)]
struct Line {
    from: Place,
    to: Place,
    agent: Option<String>,
}

/// A route, with the profile that its line names.
pub type Listed = ([Point; 2], Option<String>);

/// Reads the ends of each route. If the scene imports a grid, a scenario's whole numbers mean the centres of its cells.
pub fn read_queries(path: &Path, scene: &Scene) -> Result<Vec<Listed>, FileError> {
    let grid = scene.imports.iter().find(|import| import.level.origin == Origin::Grid);
    let text = text::read_stream(path)?.content;
    let is_scenario = extension_of(path) == "scen"
        || text.trim_start().get(..7).is_some_and(|word| word.eq_ignore_ascii_case("version"));
    let read = |(line, text): (usize, &str)| {
        let ends = if is_scenario {
            scenario_row(text, grid).map(|ends| Some((ends?, None)))
        } else {
            json_row(text).map(|(ends, profile)| Some((ends.map(|end| scene.axes.meant(end)), profile)))
        };
        let checked = |(ends, profile): Listed| {
            ends.iter().try_for_each(check_point).map_err(|invalid| format!("a coordinate {invalid}"))?;
            profile.iter().try_for_each(|name| scene.known_profile(name).map(drop)).map_err(|invalid| invalid.cause)?;
            Ok((ends, profile))
        };
        Some(ends.transpose()?.and_then(checked).map_err(|cause| Fault::at(line, cause).in_file(path)))
    };
    text::filled_lines(&text).filter_map(read).collect()
}

fn json_row(text: &str) -> Result<Listed, String> {
    let line: Line = serde_json::from_str(text).map_err(|error| {
        format!(r#"{}; each line should be like {{"from": [0, 0], "to": [5, 2]}}"#, plain_cause(&error.to_string()))
    })?;
    Ok(([line.from.0, line.to.0], line.agent))
}

/// The ends of one route of a scenario. `None` for the header.
fn scenario_row(text: &str, grid: Option<&Import>) -> Result<Option<[Point; 2]>, String> {
    let fields: Vec<&str> = text.split_whitespace().collect();
    if fields[0].eq_ignore_ascii_case("version") {
        return Ok(None);
    }
    // Counted from the end, since a map's name may hold spaces.
    let [_, _, .., _, _, start_x, start_y, goal_x, goal_y, _] = fields[..] else {
        return Err(format!("a scenario row has 9 columns, but this has {}", fields.len()));
    };
    let number = |field: &str| match field.parse::<f64>() {
        Ok(value) => Ok(if grid.is_some() && value.fract() == 0.0 { value + 0.5 } else { value }),
        Err(_) => Err(format!("{} is not a number", crate::words::quoted(field))),
    };
    let ends = [DVec2::new(number(start_x)?, number(start_y)?), DVec2::new(number(goal_x)?, number(goal_y)?)];
    Ok(Some(ends.map(|end| Point::above(grid.map_or(end, |grid| end * grid.scale + grid.offset.xz())))))
}
