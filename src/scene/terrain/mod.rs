//! Endless ground, made a chunk at a time.

mod chunk;
mod dungeon;
mod generator;
mod hills;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

pub use chunk::{Chunk, ChunkGeometry};
pub use generator::{Generator, Recipe, TerrainKind};

use super::{RayHit, Role};
use crate::geometry::space::{Ray, Triangle, Volume, raised, slope};
use crate::geometry::{Bounds, TileCoord, TileGrid};
use generator::random_at;

/// The oldest chunks are forgotten past this many, and made again if they are needed.
const MOST_CACHED: usize = 768;
/// How many chunks a ray is followed over.
const LONGEST_RAY: f64 = 24.0;

#[derive(Clone)]
pub struct Terrain {
    /// `None` for a generator of the user's own.
    pub recipe: Option<Recipe>,
    shared: Arc<Shared>,
}

struct Shared {
    serial: u64,
    generator: Box<dyn Generator>,
    grid: TileGrid,
    cache: Mutex<ChunkCache>,
    heights: OnceLock<[f64; 2]>,
}

#[derive(Default)]
struct ChunkCache {
    chunks: FxHashMap<TileCoord, Arc<ChunkGeometry>>,
    oldest_first: VecDeque<TileCoord>,
}

impl PartialEq for Terrain {
    fn eq(&self, other: &Self) -> bool {
        self.recipe.is_some() && self.recipe == other.recipe || Arc::ptr_eq(&self.shared, &other.shared)
    }
}

impl std::fmt::Debug for Terrain {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_tuple("Terrain").field(&self.recipe).finish()
    }
}

impl From<Recipe> for Terrain {
    fn from(recipe: Recipe) -> Self {
        let made = match recipe.kind {
            TerrainKind::Hills => Self::new(hills::Hills::new(recipe)),
            TerrainKind::Dungeon => Self::new(dungeon::Dungeon { seed: recipe.seed }),
        };
        Self { recipe: Some(recipe), ..made }
    }
}

impl Terrain {
    pub fn new(generator: impl Generator) -> Self {
        let grid = TileGrid::new(
            Some(generator.chunk_size()).filter(|size| !size.is_nan()).map_or(1.0, |size| size.clamp(1.0, 10_000.0)),
        );
        let (serial, generator) = (crate::serial::next(), Box::new(generator));
        Self {
            recipe: None,
            shared: Arc::new(Shared { serial, generator, grid, cache: Mutex::default(), heights: OnceLock::new() }),
        }
    }

    pub fn serial(&self) -> u64 {
        self.shared.serial
    }

    pub fn is_flat(&self) -> bool {
        self.shared.generator.is_flat()
    }

    pub fn chunk_size(&self) -> f64 {
        self.shared.grid.tile_size().unwrap_or(TileGrid::MAX_SIDE)
    }

    /// The chunks that may reach into `window`, in order.
    pub fn chunks_near(&self, window: Bounds) -> impl Iterator<Item = Arc<ChunkGeometry>> {
        self.shared.grid.tiles_in(window.grown(Chunk::OVERHANG * self.chunk_size())).map(|coord| self.chunk(coord))
    }

    fn chunk(&self, coord: TileCoord) -> Arc<ChunkGeometry> {
        let cache = || self.shared.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(geometry) = cache().chunks.get(&coord) {
            return Arc::clone(geometry);
        }
        let mut chunk = Chunk::new(coord, self.shared.grid.bounds(coord));
        self.shared.generator.generate(&mut chunk);
        let (geometry, cache) = (Arc::new(chunk.finish()), &mut *cache());
        if cache.chunks.insert(coord, Arc::clone(&geometry)).is_none() {
            cache.oldest_first.push_back(coord);
        }
        if cache.oldest_first.len() > MOST_CACHED {
            cache.oldest_first.pop_front().map(|oldest| cache.chunks.remove(&oldest));
        }
        geometry
    }

    /// An estimate of the terrain's lowest and highest points, from chunks that are spread round the origin.
    pub fn heights(&self) -> [f64; 2] {
        *self.shared.heights.get_or_init(|| {
            let coords =
                (-3..=3).flat_map(|row| (-3..=3).map(move |column| TileCoord { row: 3 * row, column: 3 * column }));
            let all = coords
                .filter_map(|coord| Some(self.chunk(coord).model.as_ref()?.volume))
                .fold(Volume::EMPTY, Volume::union);
            if all.is_empty() { [0.0; 2] } else { [all.min.y - 0.2 * all.size().y, all.max.y + 0.2 * all.size().y] }
        })
    }

    pub fn first_hit(&self, ray: Ray, wanted: impl Fn(Triangle) -> bool) -> Option<RayHit> {
        let [low, high] = self.heights();
        let [enters, leaves] =
            ray.within(Volume::over(Bounds::EVERYWHERE, [2.0 * low - high - 1.0, 2.0 * high - low + 1.0]))?;
        let stride = (self.chunk_size() / ray.heading.with_y(0.0).length()).min(leaves - enters);
        (0..LONGEST_RAY as usize).map(|step| enters + stride * step as f64).take_while(|&t| t <= leaves).find_map(|t| {
            let part = Ray { reach: (t + stride).min(leaves), ..ray };
            let chunks = self.chunks_near(Volume::of([ray.at(t), ray.at(part.reach)]).plan());
            chunks.filter_map(|chunk| chunk.model.as_ref()?.first_hit(part, &wanted)).min_by(|a, b| a.t.total_cmp(&b.t))
        })
    }

    /// Whether there is open, gentle ground at a place, without baking it.
    pub fn has_ground_at(&self, at: DVec2, max_slope: f64) -> bool {
        let covers = |role: Role| {
            self.chunks_near(Bounds::at(at))
                .any(|chunk| chunk.pieces.iter().any(|piece| piece.role == role && piece.shape.contains(at)))
        };
        let top = self.first_hit(Ray { origin: raised(at, 1e5), heading: DVec3::NEG_Y, reach: f64::MAX }, |_| true);
        !covers(Role::Obstacle)
            && top.map_or_else(|| covers(Role::Floor), |top| top.name.is_none() && slope(top.triangle) <= max_slope)
    }

    pub fn has_water_at(&self, at: DVec2) -> bool {
        let ray = Ray { origin: raised(at, 1e5), heading: DVec3::NEG_Y, reach: f64::MAX };
        self.chunks_near(Bounds::at(at)).any(|chunk| chunk.water.iter().any(|&surface| ray.meets(surface).is_some()))
    }
}
