//! Making a snapshot out of tiles.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Across, Islands, Kind, LinkPlan, Links, NavMesh, Patch, Slot, Tile};
use crate::geometry::{Bounds, TileGrid};

/// Welding fewer tiles than this is quicker than waking another thread.
const PARALLEL_WELDS: usize = 32;

impl NavMesh {
    /// Joins `tiles`, which are in order. Welds that `earlier` already holds are shared with it.
    pub(crate) fn assemble(
        grid: TileGrid,
        tiles: &[&Arc<Tile>],
        kinds: Arc<[Kind]>,
        links: &[LinkPlan],
        snap: f64,
        earlier: Option<&Self>,
    ) -> Self {
        let tiles: Vec<&Arc<Tile>> = tiles.iter().copied().filter(|tile| tile.polygons.len() > 0).collect();
        let around = neighboring_slots(&tiles);
        let neighbors = |slot: usize| around[slot].map(|other| other.map(|other| &**tiles[other]));

        let mut old = earlier.into_iter().flat_map(Self::patches).peekable();
        let reuse = |(slot, tile): (usize, &&Arc<Tile>)| {
            while old.next_if(|patch| patch.tile.coord < tile.coord).is_some() {}
            old.next_if(|patch| patch.is_weld_of(tile, neighbors(slot))).cloned()
        };
        let mut patches: Vec<Option<Arc<Patch>>> = tiles.iter().enumerate().map(reuse).collect();
        let missing: Vec<_> = patches.iter_mut().enumerate().filter(|(_, patch)| patch.is_none()).collect();
        let weld =
            |(slot, patch): (usize, &mut Option<_>)| *patch = Some(Arc::new(Patch::weld(tiles[slot], neighbors(slot))));
        missing.into_par_iter().with_min_len(PARALLEL_WELDS / 2).for_each(weld);

        let mut slots = Vec::with_capacity(tiles.len());
        let mut kind_bounds = vec![Bounds::EMPTY; kinds.len()];
        let (mut first_polygon, mut first_edge) = (0, 0);
        for (slot, patch) in patches.into_iter().flatten().enumerate() {
            for &(kind, bounds) in &patch.tile.kind_bounds {
                kind_bounds[kind.0 as usize] = kind_bounds[kind.0 as usize].union(bounds);
            }
            let toward = |direction: usize| {
                if direction == Across::SAME_TILE { slot } else { around[slot][direction].unwrap_or(slot) }
            };
            let (polygons, edges) = (patch.polygons.len(), patch.polygons.corner_count());
            slots.push(Slot {
                patch,
                around: std::array::from_fn(|direction| toward(direction) as u32),
                first_polygon,
                first_edge,
            });
            first_polygon += polygons;
            first_edge += edges;
        }
        let islands = Arc::new(Islands::find(&slots));
        let mut mesh = Self {
            slots: slots.into(),
            grid,
            kinds,
            kind_bounds: kind_bounds.into(),
            islands,
            links: Arc::default(),
            snap,
        };
        mesh.links = Arc::new(Links::attach(links, &mesh));
        mesh
    }
}

/// For each tile, the position of its neighbour in each direction. Neighbours of sorted tiles are sorted too.
fn neighboring_slots(tiles: &[&Arc<Tile>]) -> Vec<[Option<usize>; 4]> {
    let coords: Vec<_> = tiles.iter().map(|tile| tile.coord).collect();
    let mut cursors = [0; 4];
    let mut find = |direction: usize, wanted| {
        let cursor = &mut cursors[direction];
        while coords.get(*cursor).is_some_and(|&coord| coord < wanted) {
            *cursor += 1;
        }
        (coords.get(*cursor) == Some(&wanted)).then_some(*cursor)
    };
    coords.iter().map(|coord| std::array::from_fn(|direction| find(direction, coord.neighbors()[direction]))).collect()
}
