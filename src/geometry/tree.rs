//! Finding triangles by place.

use glam::{DVec2, Vec3Swizzles};
use rayon::prelude::*;

use super::Bounds;
use super::space::{Ray, Triangle, Volume};

const LEAF: usize = 4;
const BRANCH: usize = 4;

/// Nested boxes over a list of triangles, which are named by their position in it.
#[derive(Debug)]
pub struct TriangleTree {
    /// The triangles along a Z-order curve in plan.
    order: Vec<u32>,
    /// The leaves first. Box `i` holds boxes `BRANCH * i` on of the level below.
    levels: Vec<Vec<Volume>>,
}

impl TriangleTree {
    pub fn new(count: usize, extent: Bounds, triangle: impl Fn(usize) -> Triangle + Sync) -> Self {
        let scale = 65_535.0 / extent.size().max_element().max(f64::MIN_POSITIVE);
        let key = |index: usize| {
            let middle = triangle(index).iter().map(|corner| corner.xz()).sum::<DVec2>() / 3.0;
            let cell = ((middle - extent.min) * scale).as_ivec2();
            (spread(cell.x) << 33) | (spread(cell.y) << 32) | index as u64
        };
        let mut keys: Vec<u64> = (0..count).into_par_iter().with_min_len(1 << 14).map(key).collect();
        keys.par_sort_unstable();
        let order: Vec<u32> = keys.into_iter().map(|key| key as u32).collect();
        let leaf = |run: &[u32]| Volume::of(run.iter().flat_map(|&index| triangle(index as usize)));
        let mut levels: Vec<Vec<Volume>> = vec![order.par_chunks(LEAF).with_min_len(1 << 12).map(leaf).collect()];
        while let Some(below) = levels.last().filter(|level| level.len() > 1) {
            levels
                .push(below.chunks(BRANCH).map(|run| run.iter().copied().fold(Volume::EMPTY, Volume::union)).collect());
        }
        Self { order, levels }
    }

    /// Visits every triangle that meets `window` in plan, and some that are only near it.
    pub fn near(&self, window: Bounds, mut visit: impl FnMut(usize)) {
        self.descend(self.levels.len() - 1, 0, &|volume| volume.plan().overlaps(window), &mut visit);
    }

    /// Visits every triangle that `ray` meets, and some that it only passes.
    pub fn along(&self, ray: Ray, mut visit: impl FnMut(usize)) {
        let padded = |volume: Volume| Volume { min: volume.min - 1e-6, max: volume.max + 1e-6 };
        self.descend(self.levels.len() - 1, 0, &|volume| ray.within(padded(volume)).is_some(), &mut visit);
    }

    fn descend(&self, level: usize, node: usize, enters: &impl Fn(Volume) -> bool, visit: &mut impl FnMut(usize)) {
        if !self.levels[level].get(node).is_some_and(|&volume| enters(volume)) {
            return;
        }
        if level == 0 {
            self.order[node * LEAF..].iter().take(LEAF).for_each(|&index| visit(index as usize));
        } else {
            (node * BRANCH..(node + 1) * BRANCH).for_each(|child| self.descend(level - 1, child, enters, visit));
        }
    }
}

/// The low 16 bits, with a zero after each.
fn spread(value: i32) -> u64 {
    let steps = [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
    steps.iter().fold(value as u64 & 0xffff, |bits, (shift, mask)| (bits | bits << shift) & mask)
}
