//! Judged floors in square blocks, which are kept so that a new radius or a neighbouring tile need not rasterise again.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{DVec2, I64Vec2, IVec2};
use rustc_hash::{FxHashMap, FxHasher};

use super::Heightfield;
use super::cells::Cells;
use super::column::{self, Floor, Footing};
use super::raster::{Facing, Fragment, Raster};
use crate::bake::{SolidRing, triangles_of};
use crate::geometry::{boolean, lattice};
use crate::scene::Role;

pub const SIDE: i32 = 64;
/// The oldest blocks are forgotten past this. A bake on demand only needs those round the tiles that it is making.
const MOST_BYTES: usize = 600 << 20;
const MOST_BYTES_ON_DEMAND: usize = 24 << 20;

#[derive(Debug, Default)]
pub struct Block {
    /// Where each cell's floors begin, and one more. Empty if there are none at all.
    pub starts: Vec<u32>,
    /// The walkable ones, each cell's from the top down.
    pub floors: Vec<Floor>,
    pub has_bevels: bool,
    /// Those with something in the way, by their cells. They say where in its cell a wall is.
    blocked: Vec<(u16, Floor)>,
}

impl Block {
    pub fn blocked_at(&self, cell: IVec2) -> impl Iterator<Item = &Floor> {
        let number = (cell.y * SIDE + cell.x) as u16;
        let later = self.blocked[self.blocked.partition_point(|entry| entry.0 < number)..].iter();
        later.take_while(move |entry| entry.0 == number).map(|entry| &entry.1)
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.starts[..]) + size_of_val(&self.floors[..]) + size_of_val(&self.blocked[..]) + 200
    }
}

#[derive(Debug)]
pub struct BlockCache(Mutex<Kept>);

/// Filled by the first thread that needs it, while any other waits.
type Slot = Arc<OnceLock<Arc<Block>>>;

#[derive(Debug, Default)]
struct Kept {
    /// Each with a fingerprint of the scene's own shapes in it.
    blocks: FxHashMap<I64Vec2, (u64, Slot)>,
    oldest_first: VecDeque<I64Vec2>,
    bytes: usize,
    most_bytes: usize,
    made: usize,
}

impl BlockCache {
    pub fn new(is_on_demand: bool) -> Self {
        Self(Mutex::new(Kept {
            most_bytes: if is_on_demand { MOST_BYTES_ON_DEMAND } else { MOST_BYTES },
            ..Kept::default()
        }))
    }

    /// How many blocks were rasterised for it.
    #[cfg(test)]
    pub fn made(&self) -> usize {
        self.lock().made
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get_or_make(&self, place: I64Vec2, fingerprint: u64, make: impl FnOnce() -> Block) -> Arc<Block> {
        let slot = self.lock().slot(place, fingerprint);
        Arc::clone(slot.get_or_init(|| {
            let block = make();
            self.lock().count(block.bytes());
            Arc::new(block)
        }))
    }
}

impl Kept {
    fn slot(&mut self, place: I64Vec2, fingerprint: u64) -> Slot {
        if let Some((_, slot)) = self.blocks.get(&place).filter(|kept| kept.0 == fingerprint) {
            return Arc::clone(slot);
        }
        if !self.forget(place) {
            self.oldest_first.push_back(place);
        }
        Arc::clone(&self.blocks.entry(place).or_insert((fingerprint, Arc::default())).1)
    }

    fn forget(&mut self, place: I64Vec2) -> bool {
        let Some((_, slot)) = self.blocks.remove(&place) else { return false };
        self.bytes = self.bytes.saturating_sub(slot.get().map_or(0, |block| block.bytes()));
        true
    }

    fn count(&mut self, bytes: usize) {
        (self.bytes, self.made) = (self.bytes + bytes, self.made + 1);
        while self.bytes > self.most_bytes {
            match self.oldest_first.pop_front() {
                Some(oldest) => _ = self.forget(oldest),
                None => self.bytes = 0,
            }
        }
    }
}

/// The whole blocks that hold `cells`, counted in blocks.
pub fn blocks_under(cells: Cells) -> Cells {
    let side = I64Vec2::splat(SIDE.into());
    Cells::between(cells.min.div_euclid(side), (cells.end() + side - 1).div_euclid(side))
}

pub fn cells_of(blocks: Cells) -> Cells {
    Cells { min: blocks.min * i64::from(SIDE), size: blocks.size.saturating_mul(IVec2::splat(SIDE)) }
}

impl Heightfield {
    /// `rings` has all that reach the block.
    pub(super) fn block(&self, place: I64Vec2, rings: &[SolidRing]) -> Arc<Block> {
        let cells = cells_of(Cells { min: place, size: IVec2::ONE });
        let mut hasher = FxHasher::default();
        self.shapes_in(cells, rings).for_each(|ring| ring.solid.serial.hash(&mut hasher));
        let make = || {
            let raster = self.rasterise(cells, rings);
            let mut block = Block::default();
            if raster.is_empty() {
                return block;
            }
            block.starts.reserve_exact(cells.count() + 1);
            block.floors.reserve(cells.count());
            let mut fragments = Vec::new();
            for number in 0..cells.count() {
                block.starts.push(block.floors.len() as u32);
                self.judge(&raster, number, &mut fragments, |floor| match floor.footing {
                    Footing::Walkable | Footing::Bevel => block.floors.push(floor),
                    Footing::Low | Footing::Wall => block.blocked.push((number as u16, floor)),
                    Footing::Steep | Footing::Enclosed => {}
                });
            }
            block.starts.push(block.floors.len() as u32);
            block.floors.shrink_to_fit();
            block.has_bevels = block.floors.iter().any(|floor| floor.footing == Footing::Bevel);
            block
        };
        match self.cache.upgrade() {
            Some(cache) => cache.get_or_make(place, hasher.finish(), make),
            None => Arc::new(make()),
        }
    }

    #[inline]
    pub(super) fn judge(
        &self,
        raster: &Raster,
        number: usize,
        scratch: &mut Vec<Fragment>,
        mut report: impl FnMut(Floor),
    ) {
        scratch.clear();
        raster.column(number).for_each(|fragment| scratch.push(fragment));
        match scratch[..] {
            [] => {}
            [Fragment { low, high, parts: open, facing: Facing::Ground, .. }] => {
                report(Floor { low, high, ceiling: f32::INFINITY, open, footing: Footing::Walkable });
            }
            _ => column::judge(scratch, &self.limits, report),
        }
    }

    fn shapes_in<'a>(&self, cells: Cells, rings: &'a [SolidRing]) -> impl Iterator<Item = &'a SolidRing> + use<'a> {
        let bounds = self.cell.bounds(cells);
        rings.iter().filter(move |ring| ring.piece().role != Role::Area && ring.ring().bounds().overlaps(bounds))
    }

    pub(super) fn rasterise(&self, cells: Cells, rings: &[SolidRing]) -> Raster {
        let mut raster = Raster::new(cells, self.cell, &self.limits);
        let window = self.cell.bounds(cells.grown(1));
        let lands: Vec<_> = self.terrain.iter().flat_map(|terrain| terrain.lands_near(window)).collect();
        for model in self.models.iter().map(Arc::as_ref).chain(lands.iter().flat_map(|land| &land.model)) {
            model.near(window, |triangle, is_of_a_solid| raster.add_face(triangle, is_of_a_solid));
        }
        let origin = lattice::snap(window.center());
        let shapes: Vec<&SolidRing> = self.shapes_in(cells, rings).collect();
        for solid in shapes.chunk_by(|a, b| a.solid.serial == b.solid.serial) {
            let contours: Vec<_> = solid.iter().map(|ring| ring.ring().clipped(window, origin)).collect();
            let (piece, [bottom, top]) = (solid[0].piece(), solid[0].piece().heights());
            for triangle in boolean::positive(&contours, None).iter().flat_map(triangles_of) {
                let plan: [DVec2; 3] = triangle.map(|corner| lattice::unsnap(origin + corner.as_i64vec2()));
                if piece.role == Role::Obstacle {
                    raster.add_slab(plan, [bottom, top], Facing::Other);
                }
                if top.is_finite() {
                    raster.add_slab(plan, [top; 2], Facing::Ground);
                }
            }
        }
        raster
    }
}
