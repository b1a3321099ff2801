//! Keeping a scene baked: which tiles are dirty, the caches, and the snapshots that are handed out.

mod baked;
mod barriers;
mod detour_ids;
mod generated_links;
mod kinds;
mod mask;
mod on_demand;
mod place;
mod progress;
mod solids;
#[cfg(test)]
mod tests;
mod tiles;
mod walls;
mod warnings;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use baked::Baked;
pub use place::Place;
pub use progress::{Cancelled, Progress};
pub use walls::{ON_THE_WALL, Passage};

use crate::bake::{self, BakedTile, GroundCache, Heightfield, LinkGenerator, MAX_TILES, Stage, TileJob};
use crate::clock::Timer;
use crate::error_kind::ErrorKind;
use crate::geometry::{Bounds, TileCoord, TileGrid};
use crate::mesh::{Body, NavMesh, Placed, Relief};
use crate::scene::{Agent, BakeError, Invalid, Scene};

/// A scene that is kept baked as it changes. An edit bakes only the tiles that it touches.
///
/// ```
/// use navscope::{Piece, Scene, Shape, World};
///
/// let mut scene = Scene::default();
/// scene.settings.tile_size = Some(16.0);
/// scene.add(Piece::floor(Shape::rectangle([0.0, 0.0], [200.0, 200.0], 0.0)));
/// let mut world = World::new(&scene)?;
/// let before = world.mesh();
///
/// scene.add(Piece::obstacle(Shape::circle([8.0, 8.0], 2.0)));
/// world.update(&scene)?;
/// assert!(world.mesh().area() < before.area());
/// # Ok::<(), navscope::BakeError>(())
/// ```
#[derive(Debug)]
pub struct World {
    scene: Scene,
    grid: TileGrid,
    solids: solids::Solids,
    /// `None` for a planar bake.
    heightfield: Option<(Arc<Heightfield>, Arc<GroundCache>)>,
    is_partial: bool,
    stages: Vec<Stage>,
    tiles: BTreeMap<TileCoord, Arc<BakedTile>>,
    dirty: BTreeSet<TileCoord>,
    generated: generated_links::GeneratedLinks,
    /// By [`Stage`].
    masks: [mask::Mask; 3],
    /// When the work that the next snapshot reports began.
    work_began: Option<Timer>,
}

impl Scene {
    /// Bakes the scene, using every core. Endless terrain needs [bounds](crate::BakeSettings::bounds) for that.
    pub fn bake(&self) -> Result<NavMesh, BakeError> {
        self.check_is_finite()?;
        Ok(World::new(self)?.mesh())
    }

    pub(crate) fn check_is_finite(&self) -> Result<(), BakeError> {
        let cause = "endless terrain cannot be baked all at once; give two corners of the part to bake, such as [[-200, -200], [200, 200]]";
        if self.is_endless() {
            Err(BakeError(Invalid::new(cause).of_kind(ErrorKind::TooLarge).within("bounds").within("bake")))
        } else {
            Ok(())
        }
    }
}

impl World {
    /// Checks a scene and settles its tile grid, which no later edit of its shapes moves. Nothing is baked yet.
    pub fn new(scene: &Scene) -> Result<Self, BakeError> {
        Self::with_stages(scene, &[Stage::Merged])
    }

    pub(crate) fn with_stages(scene: &Scene, stages: &[Stage]) -> Result<Self, BakeError> {
        let work_began = Some(Timer::start());
        scene.validate().map_err(BakeError)?;
        bake::check_settings(scene).map_err(BakeError)?;
        let solids = solids::Solids::new(scene);
        let grid = bake::choose_grid(scene, solids.all());
        let mut dirty = tiles::under_solids(solids.all(), scene, grid)?;
        dirty.extend(tiles::under_models(scene.models(), scene, grid)?);
        if scene.terrain.is_some() && !scene.is_endless() {
            dirty.extend(tiles::within(scene.extent(), scene, grid)?);
        }
        Ok(Self {
            scene: scene.clone(),
            grid,
            solids,
            heightfield: scene.bake_kind().is_heightfield().then(|| Heightfield::new(scene, grid, None)),
            is_partial: false,
            stages: stages.to_vec(),
            tiles: BTreeMap::new(),
            dirty,
            generated: Default::default(),
            masks: Default::default(),
            work_began,
        })
    }

    /// Takes a changed scene, and notes which tiles it changes. After an error the world is as it was.
    ///
    /// Every tile changes if triangles bring a new area or take the last use of one away, or switch the scene between a
    /// flat bake and a 3D one.
    pub fn update(&mut self, scene: &Scene) -> Result<(), BakeError> {
        let began = Timer::start();
        scene.validate_changes(&self.scene).map_err(BakeError)?;
        bake::check_settings(scene).map_err(BakeError)?;
        let (old, new) = (&self.scene.settings, &scene.settings);
        let is_new_level = old.tile_size != new.tile_size
            || old.bounds != new.bounds
            || self.scene.imports != scene.imports
            || self.scene.terrain != scene.terrain
            || self.scene.storeys() != scene.storeys()
            || self.scene.face_areas() != scene.face_areas();
        let least_tile = |scene: &Scene| scene.bake_kind().is_heightfield().then(|| bake::least_tile(scene));
        if is_new_level
            || least_tile(scene) != least_tile(&self.scene)
            || self.tiles.is_empty() && self.dirty.is_empty()
        {
            *self = Self { is_partial: self.is_partial, ..Self::with_stages(scene, &self.stages)? };
            return Ok(());
        }
        let change = self.solids.change(&self.scene, scene);
        let moved: Vec<usize> = scene.own_models.differences(&self.scene.own_models).collect();
        let [gone, come] = [&self.scene, scene]
            .map(|it| moved.iter().filter_map(|&id| it.own_models.shared(id).cloned()).collect::<Vec<_>>());
        let mut added = tiles::under_solids(change.added(), scene, self.grid)?;
        added.extend(tiles::under_models(come.iter(), scene, self.grid)?);
        if self.tiles.len() + added.iter().filter(|coord| !self.tiles.contains_key(coord)).count() > 2 * MAX_TILES {
            return Err(tiles::too_many(scene, self.grid));
        }
        self.dirty.extend(added);

        let mesh_settings = |scene: &Scene| {
            let (kind, settings) = (scene.bake_kind(), &scene.settings);
            (kind.limits_of(scene.agent), kind.is_heightfield().then_some((settings.cell_size, settings.cell_height)))
        };
        let is_welded = scene.finished().is_some_and(|mesh| mesh.weld > 0.0);
        let welds_anew = is_welded && scene.agent.max_climb != self.scene.agent.max_climb;
        if welds_anew || mesh_settings(scene) != mesh_settings(&self.scene) {
            self.dirty.extend(self.tiles.keys());
        }
        self.heightfield = self.heightfield().map(|known| Heightfield::new(scene, self.grid, Some(known)));
        let halo = self.heightfield().map_or(TileJob::halo(&scene.agent), |known| known.halo);
        let rings = change.added().chain(change.removed()).flat_map(|solid| &solid.rings).map(|ring| ring.bounds());
        let models = gone.iter().chain(&come).flat_map(|model| model.volumes.iter().chain([model]));
        for bounds in rings.chain(models.map(|model| model.volume.plan())) {
            self.mark_dirty(bounds.grown(halo));
        }
        let kind_count = self.solids.kind_count();
        self.solids.apply(change);
        if scene.crouches() && self.solids.kind_count() != kind_count {
            self.dirty.extend(self.tiles.keys());
        }
        self.scene = scene.clone();
        self.work_began = Some(began);
        Ok(())
    }

    pub(crate) fn heightfield(&self) -> Option<&Arc<Heightfield>> {
        self.heightfield.as_ref().map(|(heightfield, _)| heightfield)
    }

    /// Keeps these stages too from now on. The last stage stays the last.
    pub(crate) fn add_stages(&mut self, stages: &[Stage]) {
        for stage in stages {
            if !self.stages.contains(stage) {
                self.stages.insert(0, *stage);
                self.dirty.extend(self.tiles.keys());
            }
        }
    }

    fn mark_dirty(&mut self, region: Bounds) {
        // One step more takes in the tile whose window only touches the region.
        let region = region.grown(crate::geometry::lattice::STEP);
        if self.grid.count_in(region) < self.tiles.len() as f64 {
            self.dirty.extend(self.grid.tiles_in(region).filter(|coord| self.tiles.contains_key(coord)));
        } else {
            self.dirty.extend(self.tiles.keys().filter(|&&coord| self.grid.bounds(coord).overlaps(region)));
        }
    }

    /// Bakes whatever has changed, and returns the mesh. Earlier meshes stay valid, and share their unchanged tiles.
    pub fn mesh(&mut self) -> NavMesh {
        self.mesh_until(&Progress::default())
    }

    /// If `progress` is cancelled, the mesh lacks the tiles that were not yet baked.
    pub(crate) fn mesh_until(&mut self, progress: &Progress) -> NavMesh {
        self.bake_tiles(Bounds::EVERYWHERE, progress);
        self.snapshot().mesh().clone()
    }

    pub(crate) fn bake(&mut self, progress: &Progress) -> Result<Baked, Cancelled> {
        self.bake_within(Bounds::EVERYWHERE, progress)
    }

    /// Bakes the dirty tiles that meet `region`, and leaves the others as they are.
    pub(crate) fn bake_within(&mut self, region: Bounds, progress: &Progress) -> Result<Baked, Cancelled> {
        self.bake_tiles(region, progress);
        progress.check()?;
        Ok(self.snapshot())
    }

    /// Bakes the dirty tiles that are nearest to some places, until `time` has passed. If others are left, returns a
    /// snapshot in which they are as they were. It does nothing unless every dirty tile has been baked before.
    pub(crate) fn preview(&mut self, places: &[DVec2], time: Duration) -> Option<Baked> {
        let (began, mut coords) = (Timer::start(), Vec::from_iter(self.dirty.iter().copied()));
        let batch = 2 * rayon::current_num_threads();
        if coords.len() <= 4 * batch || self.tiles.len() < coords.len() {
            return None;
        }
        let distance =
            |coord: TileCoord| places.iter().map(|&at| self.grid.bounds(coord).distance_to(at).to_bits()).min();
        coords.sort_by_cached_key(|&coord| distance(coord));
        for nearest in coords.chunks(batch) {
            self.bake_these(nearest, &Progress::default());
            if began.elapsed() >= time {
                break;
            }
        }
        let work_began = self.work_began;
        let preview = (!self.dirty.is_empty()).then(|| self.snapshot());
        self.work_began = work_began;
        preview
    }

    /// Whether a tile is waiting to be baked.
    pub(crate) fn is_dirty(&self, coord: TileCoord) -> bool {
        self.dirty.contains(&coord)
    }

    /// A world of a finished bake's scene and grid, with nothing baked yet.
    pub(crate) fn resuming(baked: &Baked) -> Self {
        let known = baked.heightfield.as_deref();
        Self {
            scene: baked.scene.clone(),
            grid: baked.grid,
            solids: solids::Solids::new(&baked.scene),
            heightfield: known.map(|known| Heightfield::new(&baked.scene, baked.grid, Some(known))),
            is_partial: false,
            stages: vec![Stage::Merged],
            tiles: BTreeMap::new(),
            dirty: baked.tiles.iter().map(|tile| tile.job.coord).collect(),
            generated: Default::default(),
            masks: Default::default(),
            work_began: None,
        }
    }

    /// Bakes only this stage. It must have baked nothing yet.
    pub(crate) fn ending_at(self, stage: Stage) -> Self {
        Self { stages: vec![stage], ..self }
    }

    /// Bakes the level for another agent, in a world that is [resuming](Self::resuming) `baked`. If the level's settings
    /// refuse that agent, that mesh stands in for its own.
    pub(crate) fn bake_again(&mut self, baked: &Baked, agent: Agent, progress: &Progress) -> Result<Baked, Cancelled> {
        match self.start_over(agent) {
            Ok(()) => self.bake(progress),
            Err(_) => Ok(Baked { scene: baked.scene.for_agent(agent), ..baked.clone() }),
        }
    }

    /// Forgets every tile, so that a snapshot holds only what is baked for `agent` after this.
    pub(crate) fn start_over(&mut self, agent: Agent) -> Result<(), BakeError> {
        self.dirty.extend(std::mem::take(&mut self.tiles).into_keys());
        self.update(&self.scene.for_agent(agent))
    }

    fn bake_tiles(&mut self, region: Bounds, progress: &Progress) {
        let coords: Vec<TileCoord> =
            self.dirty.iter().copied().filter(|&coord| self.grid.bounds(coord).overlaps(region)).collect();
        self.bake_these(&coords, progress);
    }

    fn bake_these(&mut self, coords: &[TileCoord], progress: &Progress) {
        self.work_began.get_or_insert_with(Timer::start);
        progress.begin(coords.len());
        if self.heightfield.is_some() && coords.len() > 1 {
            self.scene.models().for_each(|model| model.prepare());
        }
        let bake = |&coord: &TileCoord| {
            progress.check().ok()?;
            let tile = match self.scene.finished() {
                Some(mesh) => {
                    let job = TileJob { frame: self.scene.extent().grown(1.0), ..self.job(coord) };
                    bake::adopt_tile(job, mesh, &self.solids.finished_kinds, self.scene.has_heights())
                }
                None => bake::bake_tile(self.job(coord).with_terrain(self.scene.terrain.as_ref()), &self.stages),
            };
            progress.advance();
            Some(Arc::new(tile))
        };
        let baked: Vec<Arc<BakedTile>> = coords.par_iter().filter_map(bake).collect();
        let drops_empty_tiles =
            self.scene.models().next().is_none() && self.scene.terrain.is_none() && !self.is_partial;
        for tile in baked {
            self.dirty.remove(&tile.job.coord);
            if drops_empty_tiles && tile.job.rings.is_empty() {
                self.tiles.remove(&tile.job.coord);
            } else {
                self.tiles.insert(tile.job.coord, tile);
            }
        }
    }

    /// A tile's job, without the shapes of any terrain, which take a while to make.
    fn job(&self, coord: TileCoord) -> TileJob {
        let frame = self.scene.settings.confine(self.grid.bounds(coord));
        let heightfield = self.heightfield().cloned();
        let mut job = TileJob {
            grid: self.grid,
            coord,
            frame,
            agent: self.scene.agent,
            rings: Vec::new(),
            heightfield,
            kind_count: self.solids.kind_count(),
        };
        job.rings = self.solids.near(job.window());
        job
    }

    pub(crate) fn snapshot(&mut self) -> Baked {
        let linking_began = Timer::start();
        let mut meshes: [Option<NavMesh>; 3] = Default::default();
        let (mut unmasked, mut masks) = (None, std::mem::take(&mut self.masks));
        let (body, relief) = body_and_relief(&self.scene, self.heightfield().map(|known| &**known));
        let tiles = self.tiles.values().cloned().collect();
        let walls = Arc::new(walls::Walls { scene: self.scene.clone(), grid: self.grid, tiles });
        let last = self.stages[self.stages.len() - 1];
        let placed = |stage: Stage| -> Vec<Placed> {
            self.tiles.iter().filter_map(|(&coord, tile)| Some((coord, tile.stage(stage)?))).collect()
        };
        let mut generated = Vec::new();
        let mut ladders = Vec::new();
        if let Some((heightfield, _)) = self.heightfield.as_ref().filter(|_| self.scene.generates_links()) {
            let mesh = masks[last as usize].unlinked(|earlier| {
                let kinds = self.solids.kinds_and_links(&self.scene, &[], &[]).0;
                NavMesh::assemble(self.grid, &placed(last), kinds, std::iter::empty(), (body, relief), None, earlier)
            });
            let search = LinkGenerator { heightfield, mesh, agent: self.scene.agent, joins_islands: false };
            generated = self.generated.find(search, &walls);
            ladders = search.ladders(&|window| walls.rings_near(window).into_iter().cloned().collect());
        }
        let (kinds, links) = self.solids.kinds_and_links(&self.scene, &generated, &ladders);
        for &stage in &self.stages {
            let tiles = placed(stage);
            let assemble = |tiles: &[Placed], earlier: Option<&NavMesh>, cut: &FxHashSet<usize>| {
                let links = links.iter().copied().enumerate().filter(|(number, _)| !cut.contains(number));
                let kinds = Arc::clone(&kinds);
                NavMesh::assemble(self.grid, tiles, kinds, links, (body, relief), Some(walls.clone()), earlier)
            };
            let scene = Some(&self.scene).filter(|_| !self.is_partial);
            let (whole, masked) = masks[stage as usize].apply(&tiles, scene, |coord| self.is_unbaked(coord), assemble);
            (unmasked, meshes[stage as usize]) = (Some(whole), Some(masked));
        }
        self.masks = masks;
        Baked {
            serial: crate::serial::next(),
            kind: self.scene.bake_kind(),
            scene: self.scene.clone(),
            grid: self.grid,
            heightfield: self.heightfield().cloned(),
            tiles: Arc::clone(&walls.tiles),
            walls,
            unmasked: unmasked.expect("a world bakes at least one stage"),
            meshes,
            last,
            heights: relief.map_or([0.0; 2], |_| self.scene.heights()),
            is_partial: self.is_partial,
            ladders: ladders.into(),
            warnings: Arc::default(),
            defects: Arc::default(),
            linking: linking_began.elapsed(),
            elapsed: self.work_began.take().unwrap_or(linking_began).elapsed(),
        }
    }
}

fn body_and_relief(scene: &Scene, heightfield: Option<&Heightfield>) -> (Body, Option<Relief>) {
    let Agent { radius, height, max_climb, .. } = scene.agent;
    let tolerance = heightfield.map(|known| known.tolerance).or_else(|| scene.finished()?.tolerance);
    let relief = Relief { tolerance: tolerance.unwrap_or(height / 10.0), storey: scene.agent.headroom() };
    (Body { radius, height, climb: max_climb, snap: scene.agent.snap() }, scene.has_heights().then_some(relief))
}
