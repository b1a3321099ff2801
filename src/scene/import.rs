use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::Level;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UpAxis {
    #[default]
    Y,
    Z,
}

/// Another file, placed in a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    /// As it is written in the scene file.
    pub path: String,
    pub scale: f64,
    pub offset: DVec3,
    /// Has no effect on a flat file, whose `(x, y)` is always the ground.
    pub up: UpAxis,
    /// Unless it is empty, the only parts to take. In a flat file they are solid too.
    pub layers: Vec<String>,
    /// The layers of a flat file that block as a whole, besides what its format marks.
    pub solid: Vec<String>,
    /// The parts to leave out.
    pub exclude: Vec<String>,
    /// How many pixels of free ground may go to turning stairs into slopes.
    pub simplify: f64,
    /// Takes a 3D file for a finished navmesh.
    pub as_mesh: bool,
    /// Makes an image a landscape.
    pub heightmap: Option<Heightmap>,
    /// What the file holds, already scaled and moved.
    pub level: Arc<Level>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heightmap {
    /// Of white. Black is at 0.
    pub height: f64,
    /// From the first pixel to the last. `None` has them a unit apart.
    pub size: Option<DVec2>,
}

impl Default for Import {
    fn default() -> Self {
        Self {
            path: String::new(),
            scale: 1.0,
            offset: DVec3::ZERO,
            up: UpAxis::Y,
            layers: Vec::new(),
            solid: Vec::new(),
            exclude: Vec::new(),
            simplify: 0.0,
            as_mesh: false,
            heightmap: None,
            level: Arc::default(),
        }
    }
}

impl Import {
    /// Whether they would make the same of one file.
    pub fn has_options_of(&self, other: &Self) -> bool {
        *self == Self { path: self.path.clone(), level: Arc::clone(&self.level), ..other.clone() }
    }
}
