//! What is kept between runs.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::{FileError, write_atomically};
use crate::geometry::Axes;
use crate::overlay::{Layer, Layers, Shown};
use crate::path::{Measure, Planner};

const MOST_RECENT: usize = 10;
const MOST_REMEMBERED: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Prefs {
    pub layers: Layers,
    pub shown: Shown,
    pub search: SearchChoice,
    pub snaps_to_grid: bool,
    pub window_size: [u16; 2],
    pub last_builtin: String,
    /// The file that was open, unless a built-in or new scene was.
    pub last_file: Option<PathBuf>,
    /// Recent files, the newest first.
    pub recent: Vec<PathBuf>,
    pub levels: Vec<Remembered>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SearchChoice {
    #[default]
    Crossings,
    Midpoints,
    Centers,
    Exact,
}

impl SearchChoice {
    pub fn planner_and_measure(self) -> (Planner, Measure) {
        match self {
            Self::Crossings => (Planner::AStar, Measure::Crossings),
            Self::Midpoints => (Planner::AStar, Measure::Midpoints),
            Self::Centers => (Planner::AStar, Measure::Centers),
            Self::Exact => (Planner::Optimal, Measure::Crossings),
        }
    }
}

/// The route, view and settings that a level had when it was last open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remembered {
    pub identity: String,
    pub ends: Option<[Vec<f64>; 2]>,
    /// Radius, height, climb, slope and speed, for a level that has no scene file to hold them.
    pub agent: Option<[f64; 5]>,
    /// That agent's drop, mantle and jump.
    pub leaps: [f64; 3],
    pub max_vault: f64,
    pub crouch_height: f64,
    pub tile_size: Option<f64>,
    pub min_island_area: Option<f64>,
    pub cell_size: Option<f64>,
    pub cell_height: Option<f64>,
    pub ceiling: Option<f64>,
    pub axes: Option<Axes>,
    /// The file that the mesh was last exported to, and the key of its format.
    pub export: Option<(PathBuf, String)>,
    /// The exports that follow it.
    pub followers: Vec<(PathBuf, String, ExportChoices)>,
}

/// What decides an export's contents besides the scene. A follower keeps its own, whatever is tried in the window.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ExportChoices {
    pub profile: Option<String>,
    pub axes: Axes,
    /// The areas and links that are left out.
    pub shut: Vec<String>,
}

impl Default for Prefs {
    fn default() -> Self {
        Self {
            layers: Layer::defaults(),
            shown: Shown::default(),
            search: SearchChoice::default(),
            snaps_to_grid: true,
            window_size: [1280, 720],
            last_builtin: String::new(),
            last_file: None,
            recent: Vec::new(),
            levels: Vec::new(),
        }
    }
}

/// Where the program keeps files between runs. It may not exist yet.
pub fn own_folder() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("navscope"))
}

impl Prefs {
    fn file() -> Option<PathBuf> {
        Some(own_folder()?.join("settings.json"))
    }

    /// The defaults, if there is no file or it cannot be read.
    pub fn load() -> Self {
        Self::file().and_then(|file| serde_json::from_slice(&std::fs::read(file).ok()?).ok()).unwrap_or_default()
    }

    pub fn save(&self) -> Result<(), FileError> {
        let Some(file) = Self::file() else { return Ok(()) };
        file.parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .map_err(|error| FileError::io(&file, "written", &error))?;
        write_atomically(&file, |out| Ok(serde_json::to_writer_pretty(out, self)?))
    }

    pub fn add_recent(&mut self, path: &Path) {
        self.recent.retain(|other| other != path);
        // JSON cannot hold a name that is not Unicode.
        self.recent.splice(..0, path.to_str().map(PathBuf::from));
        self.recent.truncate(MOST_RECENT);
    }

    pub fn remember(&mut self, level: Remembered) {
        self.levels.retain(|other| other.identity != level.identity);
        // An export follows one level only. A map that has been saved as a scene hands its exports to that scene.
        for other in &mut self.levels {
            other.followers.retain(|(path, ..)| level.followers.iter().all(|(ours, ..)| ours != path));
        }
        self.levels.insert(0, level);
        self.levels.truncate(MOST_REMEMBERED);
    }
}
