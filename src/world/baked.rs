//! A snapshot of a world: the scene, and all that was baked from it.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use glam::{DVec2, DVec3};

use super::generated_links::GeneratedLinks;
use crate::bake::{
    BakedTile, GeneratedLink, GroundQuery, Heightfield, Ladder, LinkGenerator, OutlineCounts, Phase, SolidRing, Stage,
};
use crate::geometry::space::raised;
use crate::geometry::{Bounds, Point, TileCoord, TileGrid};
use crate::mesh::{Defect, NavMesh};
use crate::scene::{BakeKind, LinkLimits, Scene};

/// A scene with all that was baked from it.
#[derive(Clone, Debug)]
pub struct Baked {
    /// Different for every snapshot that this process makes.
    pub serial: u64,
    pub scene: Scene,
    pub kind: BakeKind,
    pub grid: TileGrid,
    /// What all tiles of a heightfield bake share. `None` for any other kind.
    pub heightfield: Option<Arc<Heightfield>>,
    /// In the order of their coordinates. Tiles with shapes but no walkable ground are here too.
    pub tiles: Arc<[Arc<BakedTile>]>,
    pub walls: Arc<super::walls::Walls>,
    /// The last stage, before `keep` and `min_island_area` dropped anything.
    pub unmasked: NavMesh,
    pub(super) meshes: [Option<NavMesh>; 3],
    pub(super) last: Stage,
    /// The heights of the level's lowest and highest ground.
    pub heights: [f64; 2],
    /// Whether it holds only what a crowd has explored.
    pub is_partial: bool,
    pub(super) ladders: Arc<[Ladder]>,
    pub(super) warnings: Arc<OnceLock<Vec<String>>>,
    pub(super) defects: Arc<OnceLock<Vec<Defect>>>,
    pub linking: Duration,
    /// The wall-clock time from the change to the finished mesh.
    pub elapsed: Duration,
}

impl Baked {
    /// The last stage that was baked.
    pub fn mesh(&self) -> &NavMesh {
        self.stage(self.last)
    }

    /// Whether it has ground anywhere but at height 0.
    pub fn has_heights(&self) -> bool {
        self.unmasked.relief.is_some()
    }

    /// How much ground its outline may have given up, and how far it may be above or below the ground.
    pub fn tolerances(&self) -> [f64; 2] {
        self.heightfield.as_ref().map_or([0.0; 2], |level| [level.cell, level.tolerance])
    }

    /// The defects of a finished mesh. A baked one is not checked.
    pub fn defects(&self) -> &[Defect] {
        // Not `get_or_init`: a thread that waits inside rayon may take up a task that asks for them too.
        self.defects.get().unwrap_or_else(|| {
            let defects = self.scene.finished().map_or_else(Vec::new, |_| self.unmasked.verify());
            self.defects.get_or_init(|| defects)
        })
    }

    /// Every stage that was baked.
    pub fn meshes(&self) -> impl Iterator<Item = &NavMesh> {
        self.meshes.iter().flatten()
    }

    pub fn has(&self, stage: Stage) -> bool {
        self.meshes[stage as usize].is_some()
    }

    /// A stage that the world was asked for, or else the last.
    pub fn stage(&self, stage: Stage) -> &NavMesh {
        let stage = if self.has(stage) { stage } else { self.last };
        self.meshes[stage as usize].as_ref().expect("a world bakes its last stage")
    }

    pub fn tile(&self, coord: TileCoord) -> Option<&Arc<BakedTile>> {
        self.tiles.binary_search_by_key(&coord, |tile| tile.job.coord).ok().map(|found| &self.tiles[found])
    }

    pub fn tile_at(&self, point: DVec2) -> Option<&Arc<BakedTile>> {
        self.tile(self.grid.tile_at(point))
    }

    /// The rings whose bounds meet `window`, each once, in the scene's order.
    pub fn rings_near(&self, window: Bounds) -> Vec<&SolidRing> {
        self.walls.rings_near(window)
    }

    /// A point as it was given, with the height of the nearest ground if it has none. Flat ground has only one.
    pub fn position_of(&self, point: Point) -> DVec3 {
        let ground = || Some(self.unmasked.locate(point, f64::INFINITY)?.height);
        raised(point.plan, self.unmasked.relief.and_then(|_| point.height.or_else(ground)).unwrap_or(0.0))
    }

    /// A place in words, with its height unless the ground is flat.
    pub fn place_in_words(&self, at: DVec3) -> String {
        self.scene.point_in_words(Point { height: self.has_heights().then_some(at.y), ..at.into() })
    }

    pub fn defect_in_words(&self, defect: &Defect) -> String {
        defect.described_at(&self.scene.point_in_words(Point::plan(defect.at[0], defect.at[2])))
    }

    /// The number of tiles that hold some of the mesh.
    pub fn tile_count(&self) -> usize {
        self.mesh().patches().len()
    }

    pub fn counts(&self) -> OutlineCounts {
        let mut counts = OutlineCounts::default();
        self.tiles.iter().for_each(|tile| counts += tile.counts);
        counts
    }

    /// The time of each phase, summed over the last bake of every tile, and so over threads.
    pub fn stage_times(&self) -> Vec<(&'static str, Duration)> {
        let phases = if self.kind.is_heightfield() { 0..Phase::NAMES.len() } else { Phase::PLANAR };
        let total = |phase: usize| self.tiles.iter().map(|tile| tile.times[phase]).sum();
        phases.map(|phase| (Phase::NAMES[phase], total(phase))).chain([("linking", self.linking)]).collect()
    }

    /// The links from one island to another that an agent of the same body would have, with these limits for its links.
    pub fn links_between_islands(&self, limits: LinkLimits) -> Vec<GeneratedLink> {
        let Some(heightfield) = &self.heightfield else { return Vec::new() };
        let agent = self.scene.agent.with_link_limits(limits);
        GeneratedLinks::default()
            .find(LinkGenerator { heightfield, mesh: &self.unmasked, agent, joins_islands: true }, &self.walls)
    }

    /// What the bake made of the ground in a region. `None` for a planar bake.
    pub fn query_ground(&self, region: Bounds) -> Option<GroundQuery> {
        let heightfield = self.heightfield.as_deref()?;
        let rings: Vec<SolidRing> = self.rings_near(heightfield.query_window(region)).into_iter().cloned().collect();
        Some(heightfield.query_ground(region, &rings))
    }
}
