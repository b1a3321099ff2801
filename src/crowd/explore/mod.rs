//! The tiles that a crowd has baked on demand: asking for them, taking them in, and dropping them again.

mod controls;
pub mod frontier;
#[cfg(test)]
mod tests;
pub mod tile_graph;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::jobs::Jobs;
use crate::bake::{BakedTile, Stage};
use crate::geometry::{Bounds, Point, TileCoord};
use crate::path::Filter;
use crate::scene::{BakeError, Scene};
use crate::world::{Baked, Progress, World};
pub use controls::advance_on_partial_path;
use tile_graph::{Entry, TileGraph};

const BAKES_EACH_TICK: usize = 4;
const TICKS_FOR_A_BAKE: u64 = 4;
/// Dropping goes on to this share of the budget, so that it is not needed again at once.
const DROPPED_TO: f64 = 0.8;
/// A level that would be one tile is explored as about this many across.
const TILES_ACROSS: f64 = 8.0;

/// A place in the queue of tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64);

#[derive(Debug)]
pub struct Explorer {
    world: World,
    /// The side of its tiles, if the scene would otherwise be one tile.
    chosen_tile: Option<f64>,
    pub baked: Arc<Baked>,
    pub graph: Arc<TileGraph>,
    filter: Filter,
    queue: VecDeque<TileCoord>,
    /// The ticket of each tile that is in the queue or being baked.
    tickets: FxHashMap<TileCoord, Ticket>,
    issued: Ticket,
    served: Ticket,
    jobs: Jobs<BakedTile>,
    /// For each baked tile, the tick at which it was last needed, and its size.
    uses: BTreeMap<TileCoord, (u64, usize)>,
    /// Each tile near an end of a link, with all the tiles near that link's ends. A link is only known once both its
    /// ends are, so they are baked together and never dropped.
    linked: FxHashMap<TileCoord, Vec<TileCoord>>,
    pub bytes: usize,
    pub tiles_baked: usize,
}

impl Explorer {
    pub fn new(scene: &Scene) -> Result<Self, BakeError> {
        let chosen_tile = choose_tile(scene)?;
        let mut world = World::partial(&on_demand(scene, chosen_tile))?;
        let mut explorer = Self {
            baked: Arc::new(world.snapshot()),
            world,
            chosen_tile,
            graph: Arc::default(),
            filter: Filter::default(),
            queue: VecDeque::new(),
            tickets: FxHashMap::default(),
            issued: Ticket(0),
            served: Ticket(0),
            jobs: Jobs::default(),
            uses: BTreeMap::new(),
            linked: FxHashMap::default(),
            bytes: 0,
            tiles_baked: 0,
        };
        explorer.find_linked();
        Ok(explorer)
    }

    pub fn scene(&self) -> &Scene {
        &self.baked.scene
    }

    pub fn tile_side(&self) -> f64 {
        self.baked.grid.side()
    }

    pub fn waited(&self) -> std::time::Duration {
        self.jobs.waited
    }

    pub fn queue_length(&self) -> usize {
        self.tickets.len()
    }

    pub fn tiles_within(&self, center: DVec2, radius: f64) -> impl Iterator<Item = TileCoord> + use<> {
        let (grid, radius) = (self.baked.grid, radius.min(32.0 * self.tile_side()) + crate::geometry::lattice::STEP);
        grid.tiles_in(Bounds::at(center).grown(radius))
            .filter(move |&coord| grid.bounds(coord).distance_to(center) <= radius)
    }

    pub fn knows(&self, center: DVec2, radius: f64) -> bool {
        self.tiles_within(center, radius).all(|coord| !self.world.is_unbaked(coord))
    }

    /// Queues tiles to be baked. They are all done once the ticket [is served](Self::has_served).
    pub fn ask(&mut self, tiles: impl IntoIterator<Item = TileCoord>) -> Ticket {
        let (mut pending, mut latest): (VecDeque<TileCoord>, _) = (tiles.into_iter().collect(), Ticket(0));
        let mut seen = FxHashSet::default();
        while let Some(coord) = pending.pop_front() {
            if let Some(others) = self.linked.get(&coord).filter(|_| seen.insert(coord)) {
                pending.extend(others);
            }
            if self.world.is_unbaked(coord) {
                latest = latest.max(*self.tickets.entry(coord).or_insert_with(|| {
                    self.queue.push_back(coord);
                    self.issued.0 += 1;
                    self.issued
                }));
            }
        }
        latest
    }

    /// Queues the tiles that a generated link could join to some others. `None` if they are all baked.
    pub fn ask_within_a_link(&mut self, tiles: &[TileCoord]) -> Option<Ticket> {
        let (agent, grid) = (self.scene().agent, self.baked.grid);
        let reach = grid.side() * 0.71
            + agent.max_jump
            + agent.height.max(agent.max_drop).max(agent.max_mantle)
            + 4.0 * agent.radius;
        let tiles = tiles.iter().filter(|_| self.scene().generates_links());
        let near: Vec<TileCoord> =
            tiles.flat_map(|&coord| self.tiles_within(grid.bounds(coord).center(), reach)).collect();
        Some(self.ask(near)).filter(|&ticket| !self.has_served(ticket))
    }

    pub fn has_served(&self, ticket: Ticket) -> bool {
        ticket <= self.served
    }

    pub fn start_bakes(&mut self, tick: u64) {
        for coord in self.queue.drain(..self.queue.len().min(BAKES_EACH_TICK)) {
            self.jobs.start(tick + TICKS_FOR_A_BAKE, self.world.prepare(coord));
        }
    }

    /// Returns whether there is a new snapshot.
    pub fn take_in_bakes(&mut self, due: u64, tick: u64) -> bool {
        let mut arrived = Vec::new();
        while let Some(tile) = self.jobs.take_due(due) {
            self.served = self.tickets.remove(&tile.job.coord).unwrap_or(self.served);
            arrived.push(tile.job.coord);
            self.world.insert(Arc::new(tile));
        }
        self.tiles_baked += arrived.len();
        if !arrived.is_empty() {
            self.refresh(&arrived, tick);
        }
        !arrived.is_empty()
    }

    /// Takes a new snapshot, and enters the tiles that are new in it.
    fn refresh(&mut self, fresh: &[TileCoord], tick: u64) {
        self.baked = Arc::new(self.world.snapshot());
        let (graph, mesh) = (Arc::make_mut(&mut self.graph), self.baked.mesh());
        for &coord in fresh {
            let is_open = |kind: crate::mesh::KindId| self.filter.cost_of(&mesh.kinds[kind.0 as usize]).is_finite();
            let exists = |coord: TileCoord| self.baked.tile(coord).is_some() || self.world.is_unbaked(coord);
            let entry =
                mesh.patch_at(coord).map_or_else(Entry::default, |patch| Entry::of(&patch.tile, is_open, exists));
            let bytes = entry.bytes() + self.baked.tile(coord).map_or(0, |tile| tile.bytes());
            self.bytes = self.bytes + bytes - self.uses.insert(coord, (tick, bytes)).map_or(0, |old| old.1);
            graph.entries.insert(coord, Arc::new(entry));
        }
    }

    pub fn is_over_budget(&self) -> bool {
        self.bytes as f64 > self.scene().explore.memory * 1e6
    }

    /// Drops the tiles that have not been needed for longest. Their connections are remembered for as long as an order
    /// from before `oldest_order` may need them. Returns whether there is a new snapshot.
    pub fn drop_unneeded(&mut self, needed: &FxHashSet<TileCoord>, oldest_order: u64, tick: u64) -> bool {
        let mut idle: Vec<(u64, TileCoord)> = Vec::new();
        for (&coord, (used, _)) in &mut self.uses {
            if needed.contains(&coord) || self.linked.contains_key(&coord) {
                *used = tick;
            } else {
                idle.push((*used, coord));
            }
        }
        idle.sort_unstable();
        let (count, most) = (self.uses.len(), self.scene().explore.memory * 1e6 * DROPPED_TO);
        for (_, coord) in idle {
            if self.bytes as f64 <= most {
                break;
            }
            self.remove(coord);
            if let Some(entry) = Arc::make_mut(&mut self.graph).entries.get_mut(&coord) {
                *entry = Arc::new(entry.dropped(tick));
            }
        }
        Arc::make_mut(&mut self.graph)
            .entries
            .retain(|_, entry| entry.dropped_at.is_none_or(|dropped| dropped >= oldest_order));
        if self.uses.len() < count {
            self.refresh(&[], tick);
        }
        self.uses.len() < count
    }

    fn remove(&mut self, coord: TileCoord) {
        self.world.forget_tile(coord);
        self.bytes -= self.uses.remove(&coord).map_or(0, |old| old.1);
    }

    /// Forgets the `chosen` tiles altogether, and calls off every bake.
    pub fn forget(&mut self, chosen: impl Fn(TileCoord) -> bool, tick: u64) {
        let mut gone: Vec<TileCoord> = self.graph.entries.keys().copied().filter(|&coord| chosen(coord)).collect();
        while let Some(coord) = gone.pop() {
            if Arc::make_mut(&mut self.graph).entries.remove(&coord).is_some() {
                self.remove(coord);
                gone.extend(self.linked.get(&coord).into_iter().flatten());
            }
        }
        self.call_off();
        self.refresh(&[], tick);
    }

    fn call_off(&mut self) {
        self.jobs.abandon();
        self.queue.clear();
        self.tickets.clear();
        self.served = self.issued;
    }

    /// Bakes the known tiles that a change touches, before it returns.
    pub fn update(
        &mut self,
        scene: &Scene,
        filter: &Filter,
        stages: &[Stage],
        tick: u64,
        progress: &Progress,
    ) -> Result<(), BakeError> {
        // No edit of its shapes moves the tile grid.
        let old = self.scene();
        let is_same_ground = (&old.imports, old.settings.bounds) == (&scene.imports, scene.settings.bounds);
        let keeps_tiles = old.settings.tile_size == self.chosen_tile && is_same_ground;
        let chosen_tile = if keeps_tiles { self.chosen_tile } else { choose_tile(scene)? };
        self.world.update(&on_demand(scene, chosen_tile))?;
        self.chosen_tile = chosen_tile;
        self.world.add_stages(stages);
        self.filter.clone_from(filter);
        self.call_off();
        self.tiles_baked += self.world.rebake_known(progress);
        (self.graph, self.uses, self.bytes) = (Arc::default(), BTreeMap::new(), 0);
        self.refresh(&self.world.known().collect::<Vec<_>>(), tick);
        self.find_linked();
        Ok(())
    }

    fn find_linked(&mut self) {
        let mut linked: FxHashMap<TileCoord, Vec<TileCoord>> = FxHashMap::default();
        for link in self.scene().all_links() {
            let near = |end: Point| self.tiles_within(end.plan, self.scene().agent.snap());
            let tiles: Vec<TileCoord> = near(link.from).chain(near(link.to)).collect();
            tiles.iter().for_each(|&coord| linked.entry(coord).or_default().extend(&tiles));
        }
        self.linked = linked;
        // A link may be new, with just one of its ends on known ground.
        let known: Vec<TileCoord> = self.uses.keys().copied().filter(|coord| self.linked.contains_key(coord)).collect();
        self.ask(known);
    }

    /// Whether some link has one end on known ground and the other not yet, so that a search could miss it.
    pub fn awaits_links(&self) -> bool {
        !self.linked.is_empty() && self.tickets.keys().any(|coord| self.linked.contains_key(coord))
    }
}

fn on_demand(scene: &Scene, chosen_tile: Option<f64>) -> Scene {
    let mut scene = scene.clone();
    (scene.explore.on_demand, scene.settings.tile_size) = (true, scene.settings.tile_size.or(chosen_tile));
    scene
}

fn choose_tile(scene: &Scene) -> Result<Option<f64>, BakeError> {
    let is_one_tile = scene.settings.tile_size.is_none()
        && World::new(&on_demand(scene, None))?.snapshot().grid.tile_size().is_none();
    let side = (scene.extent().size().max_element() / TILES_ACROSS).max(8.0 * scene.agent.radius).max(0.25);
    Ok(is_one_tile.then(|| side.log2().round().exp2()))
}
