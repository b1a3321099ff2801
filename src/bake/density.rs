//! Choosing tiles by how densely a level's vertices lie.

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::geometry::{Bounds, TileCoord, TileGrid};

/// Past this many tiles, the empty ones cost more than crowded ones do.
const MOST_CHOSEN_TILES: f64 = 40_000.0;

/// The largest tiles in which a typical sample has no more than `crowd` others, but none under `smallest`.
pub(super) fn uncrowded(extent: Bounds, floors: &[Bounds], samples: &[DVec2], crowd: f64, smallest: f64) -> TileGrid {
    let mut side = extent.size().max_element().clamp(1.0, 65_536.0).log2().ceil().exp2();
    while side / 2.0 >= smallest && crowding(TileGrid::new(side), samples) > crowd {
        let finer = TileGrid::new(side / 2.0);
        if finer.count_in(extent).min(floors.iter().map(|&floor| finer.count_in(floor)).sum()) > MOST_CHOSEN_TILES {
            break;
        }
        side /= 2.0;
    }
    TileGrid::new(side)
}

/// How many other samples share a sample's tile, on average.
fn crowding(grid: TileGrid, samples: &[DVec2]) -> f64 {
    let mut counts: FxHashMap<TileCoord, usize> = FxHashMap::default();
    for &sample in samples {
        *counts.entry(grid.tile_at(sample)).or_default() += 1;
    }
    counts.values().map(|count| count * (count - 1)).sum::<usize>() as f64 / samples.len() as f64
}
