//! What a reader makes of a file.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DAffine2, DVec2, IVec2};

use super::{Agent, Artwork, FinishedMesh, Link, Model, Piece};
use crate::geometry::{Axes, Bounds};

/// The sort of file that a level was read from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Scene,
    Model,
    Heightmap,
    Tiled,
    Svg,
    Mask,
    Ros,
    Grid,
    Polyanya,
    Mesh,
}

/// A layer, group, node or object of a file, as its import takes it.
#[derive(Clone, Debug)]
pub struct Part {
    pub name: Arc<str>,
    /// How many other parts it is inside.
    pub depth: usize,
    pub is_included: bool,
    pub is_solid: bool,
    /// Whether a part that it is inside is excluded.
    pub is_shut_out: bool,
    /// Whether it is left out because the file hides it, or names it as no part of the level.
    pub is_set_aside: bool,
}

/// An agent that suits a file's units.
#[derive(Clone, Copy, Debug)]
pub struct Suggestion {
    pub agent: Agent,
    /// Completes "its radius is 3, ...".
    pub reason: &'static str,
}

impl Suggestion {
    /// The default agent, grown or shrunk to about this radius.
    pub fn scaled(radius: f64, reason: &'static str) -> Self {
        let rounded = format!("{:.1e}", radius.clamp(1e-3, super::MAX_RADIUS)).parse().unwrap_or(radius);
        Self { agent: Agent::default(), reason }.times(rounded / Agent::default().radius)
    }

    /// The agent that a finished mesh says it was baked for. `None` if that makes no sense.
    pub fn of_a_bake(radius: f64, height: Option<f64>, max_climb: Option<f64>) -> Option<Self> {
        let usual = Agent::default();
        let (height, speed) = (height.unwrap_or(usual.height.max(4.0 * radius)), usual.speed.max(7.0 * radius));
        let agent = Agent { radius, height, max_climb: max_climb.unwrap_or(usual.max_climb), speed, ..usual };
        agent.validate().is_ok().then_some(Self { agent, reason: "as it was for the bake" })
    }

    pub fn times(self, factor: f64) -> Self {
        let Agent { radius, height, max_climb, speed, .. } = self.agent;
        let [radius, height, max_climb, speed] =
            [radius, height, max_climb, speed].map(|length| (length * factor * 1e9).round() / 1e9);
        Self { agent: Agent { radius, height, max_climb, speed, ..self.agent }, ..self }
    }
}

/// Where the cells of a ROS map lie, in the map's own frame.
#[derive(Clone, Copy, Debug)]
pub struct MapFrame {
    pub size: IVec2,
    pub resolution: f64,
    /// The position of the image's lower left corner.
    pub origin: DVec2,
    /// In radians.
    pub yaw: f64,
    /// What holds the cells that the robot has seen.
    pub known: Bounds,
}

impl MapFrame {
    /// The transform from columns and rows, counted from the lower left.
    pub fn place(&self) -> DAffine2 {
        DAffine2::from_scale_angle_translation(DVec2::splat(self.resolution), self.yaw, self.origin)
    }
}

/// The contents of an imported file, with those of its own imports.
#[derive(Debug, Default)]
pub struct Level {
    pub origin: Origin,
    pub pieces: Vec<Arc<Piece>>,
    /// The height of each of its floors that is not at 0, once it is placed.
    pub raised_floors: Vec<f64>,
    pub links: Vec<Link>,
    pub models: Vec<Arc<Model>>,
    /// The mesh, if the file is used as a finished one. Then `models` holds only its surface.
    pub finished: Option<Arc<FinishedMesh>>,
    /// The named parts, in the file's order.
    pub parts: Vec<Part>,
    pub materials: Vec<Arc<str>>,
    /// The bands of grey that an image has, each as its darkest and its lightest.
    pub greys: Vec<[u8; 2]>,
    /// Whether its import names a part that the file lacks.
    pub has_stray_names: bool,
    /// The size of a tile in the file's own units, for a map of upright rectangular tiles.
    pub tile_size: Option<DVec2>,
    pub map_frame: Option<MapFrame>,
    pub artwork: Vec<Artwork>,
    pub suggestion: Option<Suggestion>,
    /// Warnings about the level, as sentences.
    pub notes: Vec<String>,
    /// The text of a file that is built into the program. It is only written to disk when a scene that imports it is
    /// saved.
    pub carried: Option<&'static str>,
    pub z_points_up: bool,
    /// Every file that went into it, the imported one first.
    pub files: Vec<PathBuf>,
    /// The files that it names, whether or not they are read, such as textures. They need not exist.
    pub mentioned_files: Vec<PathBuf>,
    /// The length of a metre, if the file states its unit.
    pub metre: Option<f64>,
    /// Whether it is a 3D file that holds a navmesh and nothing else.
    pub is_only_a_navmesh: bool,
    /// Whether it is a finished mesh whose file has only x and y.
    pub is_a_2d_mesh: bool,
    /// The axes that its file was written in. What it holds has been turned from those.
    pub axes: Axes,
    /// Whether it is a 3D file that navscope wrote.
    pub is_own_export: bool,
}

/// Levels can be huge, and are replaced whole, so each reading of a file counts as a different level.
impl PartialEq for Level {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Level {
    /// The same finished mesh and links with x negated, which turns Unity's axes into the usual ones, and back.
    pub fn mirrored(self) -> Self {
        let Some(mesh) = &self.finished else { return self };
        let Self { models, finished, .. } = Self::of_finished(mesh.mirrored());
        let mirrored =
            |link: &Link| Link { from: Axes::Unity.meant(link.from), to: Axes::Unity.meant(link.to), ..link.clone() };
        Self { models, finished, links: self.links.iter().map(mirrored).collect(), ..self }
    }

    /// The name of a part, and those of all the parts inside it.
    pub fn part_and_inner(&self, name: &str) -> impl Iterator<Item = &str> {
        let mut rest = self.parts.iter().skip_while(move |other| *other.name != *name);
        let own = rest.next();
        let inner = rest.take_while(move |inner| own.is_some_and(|own| inner.depth > own.depth));
        own.into_iter().chain(inner).map(|part| &*part.name)
    }

    pub fn of_finished(mesh: FinishedMesh) -> Self {
        let models = vec![Arc::new(mesh.surface())];
        Self { origin: Origin::Mesh, models, finished: Some(Arc::new(mesh)), ..Self::default() }
    }
}
