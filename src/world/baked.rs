use std::sync::Arc;
use std::time::Duration;

use glam::DVec2;

use crate::bake::{BakedTile, Census, SolidRing, Stage, StageTimes};
use crate::geometry::{Bounds, TileCoord, TileGrid};
use crate::mesh::NavMesh;
use crate::scene::{Role, Scene};
use crate::words;

const TINY_LEVEL: f64 = 0.2;

/// A scene with all that was baked from it.
#[derive(Clone, Debug)]
pub struct Baked {
    /// Different for every snapshot that this process makes.
    pub serial: u64,
    pub scene: Scene,
    pub grid: TileGrid,
    /// In order. Those with shapes but no walkable ground are here too.
    pub tiles: Arc<[Arc<BakedTile>]>,
    /// The last stage, before `keep` and `min_island_area` dropped anything.
    pub unmasked: NavMesh,
    pub(super) meshes: [Option<NavMesh>; 3],
    pub(super) last: Stage,
    pub linking: Duration,
    /// From the change to the finished mesh, by the clock.
    pub elapsed: Duration,
}

impl Baked {
    /// The last stage that was baked.
    pub fn mesh(&self) -> &NavMesh {
        self.stage(self.last)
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
        self.meshes[stage as usize]
            .as_ref()
            .or(self.meshes[self.last as usize].as_ref())
            .expect("a world bakes its last stage")
    }

    pub fn tile(&self, coord: TileCoord) -> Option<&Arc<BakedTile>> {
        self.tiles.binary_search_by_key(&coord, |tile| tile.job.coord).ok().map(|found| &self.tiles[found])
    }

    pub fn tile_at(&self, point: DVec2) -> Option<&Arc<BakedTile>> {
        self.tile(self.grid.tile_at(point))
    }

    /// The rings whose bounds meet `window`, each once, in the scene's order.
    pub fn rings_near(&self, window: Bounds) -> Vec<&SolidRing> {
        let tiles: Vec<&Arc<BakedTile>> = if self.grid.count_in(window.grown(1e-3)) < self.tiles.len() as f64 {
            self.grid.tiles_in(window.grown(1e-3)).filter_map(|coord| self.tile(coord)).collect()
        } else {
            self.tiles.iter().collect()
        };
        let mut rings: Vec<&SolidRing> = tiles
            .iter()
            .flat_map(|tile| &tile.job.rings)
            .filter(|ring| ring.ring().bounds().overlaps(window))
            .collect();
        rings.sort_by_key(|ring| (ring.solid.rank, ring.index));
        rings.dedup_by_key(|ring| (ring.solid.rank, ring.index));
        rings
    }

    /// The number of tiles that hold some of the mesh.
    pub fn tile_count(&self) -> usize {
        self.mesh().patches().len()
    }

    pub fn census(&self) -> Census {
        let mut census = Census::default();
        self.tiles.iter().for_each(|tile| census += tile.census);
        census
    }

    /// What each stage took, summed over the tiles as each was last baked, and so over threads.
    pub fn stage_times(&self) -> [(&'static str, Duration); 5] {
        let mut times = StageTimes::default();
        self.tiles.iter().for_each(|tile| times += tile.times);
        let StageTimes { outlines, ears, flips, merge } = times;
        [("outlines", outlines), ("ears", ears), ("flips", flips), ("merge", merge), ("linking", self.linking)]
    }

    /// Whatever the user may not expect of this bake, as sentences.
    pub fn warnings(&self) -> Vec<String> {
        let (mesh, settings) = (self.mesh(), &self.scene.settings);
        let whole = &self.unmasked;
        let mut warnings = Vec::new();
        if mesh.polygon_count() == 0 {
            let has_floor =
                self.tiles.iter().flat_map(|tile| &tile.job.rings).any(|ring| ring.piece().role == Role::Floor);
            warnings.push(match self.scene.agent.radius {
                _ if whole.polygon_count() > 0 => {
                    "Nothing is left: keep or min_island_area dropped every island.".to_owned()
                }
                _ if !has_floor => "Nothing is walkable: there is no floor to bake.".to_owned(),
                0.0 => "Nothing is walkable: obstacles cover all of the floor.".to_owned(),
                radius => format!("Nothing is walkable at radius {}.", words::length(radius)),
            });
        }
        if mesh.polygon_count() > 0 && whole.bounds().size().max_element() < TINY_LEVEL {
            warnings.push(
                "This level is tiny, and a bake is only true to 0.002 units. Import it with a larger scale.".to_owned(),
            );
        }
        let strays = settings.keep.iter().filter(|&&point| whole.locate(point, whole.snap).is_none());
        warnings.extend(
            strays.map(|point| {
                format!("The keep point {} is off the mesh, and keeps nothing.", words::place(point.plan))
            }),
        );
        for &(link, end) in &whole.links.loose {
            let name = self
                .scene
                .all_links()
                .nth(link)
                .and_then(|link| link.name.as_deref())
                .map_or_else(|| (link + 1).to_string(), words::quoted);
            warnings.push(format!("Link {name} is not used: its end at {} is off the mesh.", words::place(end.plan)));
        }
        if let lost @ 1.. = self.census().lost {
            warnings.push(format!("Ground is missing: {} could not be triangulated.", words::counted(lost, "outline")));
        }
        warnings
    }
}
