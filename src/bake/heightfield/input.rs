//! What the stages of a heightfield bake read: the whole level, and one tile's part of it.

use std::sync::Arc;

use glam::DVec2;

use super::tolerances::Tolerances;
use crate::bake::SolidRing;
use crate::geometry::space::Volume;
use crate::geometry::{Bounds, Interval, TileCoord};
use crate::mesh::KindId;
use crate::scene::{FaceArea, Model, Scene, Terrain};

#[derive(Debug)]
pub struct LevelInput {
    pub models: Vec<Arc<Model>>,
    pub volumes: Vec<Arc<Model>>,
    /// The names that marks give to volumes. Of two that overlap, the later one counts.
    pub volume_names: Vec<String>,
    /// The areas that are made of faces. The first is kind 1, the next kind 2, and so on.
    pub areas: Vec<FaceArea>,
    /// Whether any face is marked, as an area or as unwalkable.
    pub has_marks: bool,
    pub terrain: Option<Terrain>,
    /// The heights of the scene's own floors, rising.
    pub storeys: Vec<f64>,
    pub tolerances: Tolerances,
}

impl LevelInput {
    pub fn new(scene: &Scene, tolerances: Tolerances) -> Self {
        Self {
            models: scene.models().cloned().collect(),
            volumes: scene.volumes().cloned().collect(),
            volume_names: scene
                .imports
                .iter()
                .flat_map(|import| &import.marks)
                .filter_map(|mark| mark.area.clone())
                .collect(),
            areas: scene.face_areas(),
            has_marks: scene.models().any(|model| model.has_marks()),
            terrain: scene.terrain.clone(),
            storeys: scene.storeys(),
            tolerances,
        }
    }

    pub fn kind_of(&self, area: &FaceArea) -> KindId {
        KindId(self.areas.iter().position(|it| it == area).map_or(0, |it| 1 + it as u32))
    }
}

#[derive(Clone, Copy)]
pub struct TileInput<'a> {
    pub coord: TileCoord,
    /// The tile's centre, from which its places are measured.
    pub origin: DVec2,
    /// The part to bake, and the same with its halo.
    pub frame: Bounds,
    pub window: Bounds,
    pub radius: f64,
    /// The shapes that meet the window.
    pub rings: &'a [SolidRing],
}

impl TileInput<'_> {
    /// The window between two heights, measured from the origin.
    pub fn space(&self, heights: Interval) -> Volume {
        Volume::over(self.window.moved(-self.origin), heights.ends())
    }
}
