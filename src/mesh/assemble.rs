//! Making a snapshot out of tiles.
//!
//! After an edit this is the only work that grows with the level. Tiles are scattered over the heap, so of an unchanged
//! tile it reads only the inline fields of its patch.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Across, Barriers, Body, Hop, Islands, Kind, LinkPlan, Links, NavMesh, Patch, Relief, Slot, Tile};
use crate::geometry::{Bounds, TileCoord, TileGrid};

/// Welding fewer tiles than this is quicker than waking another thread.
const WELDS_FOR_A_THREAD: usize = 16;
/// The most that a file may give a link.
const DEAREST_LINK: f64 = 1e15;

pub type Placed<'a> = (TileCoord, &'a Arc<Tile>);

impl NavMesh {
    /// Joins `tiles`, which are in order and not empty. Welds that `earlier` already holds are shared with it.
    pub(crate) fn assemble(
        grid: TileGrid,
        tiles: &[Placed],
        kinds: Arc<[Kind]>,
        links: impl Iterator<Item = (usize, LinkPlan)>,
        (body, relief): (Body, Option<Relief>),
        barriers: Option<Arc<dyn Barriers>>,
        earlier: Option<&Self>,
    ) -> Self {
        let around = neighboring_slots(tiles);
        let mut patches = reusable_patches(tiles, &around, earlier.map_or(&[], |earlier| &earlier.slots));
        let missing: Vec<_> = patches.iter_mut().enumerate().filter(|(_, patch)| patch.is_none()).collect();
        missing.into_par_iter().with_min_len(WELDS_FOR_A_THREAD).for_each(|(slot, patch)| {
            let neighbors = around[slot].map(|other| other.map(|other| &**tiles[other].1));
            *patch = Some(Arc::new(Patch::weld(tiles[slot].1, neighbors, relief)));
        });

        let mut slots = Vec::with_capacity(tiles.len());
        let mut kind_bounds = vec![Bounds::EMPTY; kinds.len()];
        let (mut first_polygon, mut first_edge) = (0, 0);
        for (slot, patch) in patches.into_iter().flatten().enumerate() {
            for &(kind, bounds) in &patch.kind_bounds {
                kind_bounds[kind.0 as usize] = kind_bounds[kind.0 as usize].union(bounds);
            }
            let toward = |direction: usize| around[slot].get(direction).copied().flatten().unwrap_or(slot) as u32;
            let ([polygons, edges], serial) = (patch.counts, patch.serial);
            let around: [u32; Across::SAME_TILE + 1] = std::array::from_fn(toward);
            slots.push(Slot { coord: tiles[slot].0, serial, patch, around, first_polygon, first_edge });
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
            body,
            landmarks: None,
            relief,
            barriers,
        };
        mesh.links = Arc::new(attach_links(links, &mesh));
        mesh
    }
}

/// For each tile, the position of its neighbour in each direction. Neighbours of sorted tiles are sorted too.
fn neighboring_slots(tiles: &[Placed]) -> Vec<[Option<usize>; 4]> {
    let mut cursors = [0; 4];
    let mut find = |direction: usize, wanted: TileCoord| {
        let cursor = &mut cursors[direction];
        while tiles.get(*cursor).is_some_and(|tile| tile.0 < wanted) {
            *cursor += 1;
        }
        tiles.get(*cursor).is_some_and(|tile| tile.0 == wanted).then_some(*cursor)
    };
    tiles
        .iter()
        .map(|(coord, _)| std::array::from_fn(|direction| find(direction, coord.neighbors()[direction])))
        .collect()
}

/// The earlier patch of each tile, if the tile and all four of its neighbours are unchanged.
fn reusable_patches(tiles: &[Placed], around: &[[Option<usize>; 4]], earlier: &[Slot]) -> Vec<Option<Arc<Patch>>> {
    let mut old = earlier.iter().enumerate().peekable();
    let old_slot = |&(coord, tile): &Placed| {
        while old.next_if(|(_, slot)| slot.coord < coord).is_some() {}
        old.next_if(|(_, slot)| Arc::ptr_eq(&slot.patch.tile, tile)).map(|(index, _)| index)
    };
    let old_slots: Vec<Option<usize>> = tiles.iter().map(old_slot).collect();
    let reuse = |(old_slot, around): (&Option<usize>, &[Option<usize>; 4])| {
        let slot = &earlier[(*old_slot)?];
        // A slot with no neighbour in some direction points to itself there.
        let is_same = |direction: usize| {
            around[direction].map_or(*old_slot, |next| old_slots[next]) == Some(slot.around[direction] as usize)
        };
        (0..4).all(is_same).then(|| Arc::clone(&slot.patch))
    };
    old_slots.iter().zip(around).map(reuse).collect()
}

/// Each plan comes with its position among the scene's links.
fn attach_links(plans: impl Iterator<Item = (usize, LinkPlan)>, mesh: &NavMesh) -> Links {
    let (mut hops, mut loose) = (Vec::new(), Vec::new());
    for (link, plan) in plans {
        match plan.ends.map(|end| mesh.snap(end, mesh.body.snap)) {
            [Some(from), Some(to)] => {
                let own_cost = plan.cost.unwrap_or_else(|| from.position().distance(to.position()));
                let cost = (plan.factor * own_cost).min(DEAREST_LINK);
                let LinkPlan { id, kind, two_way, is_generated, .. } = plan;
                let hop = Hop { link, id, from, to, cost, kind, is_return: false, two_way, is_generated };
                hops.push(hop);
                hops.extend(plan.two_way.then_some(Hop { from: to, to: from, is_return: true, ..hop }));
            }
            [from, _] => loose.push((link, plan.ends[usize::from(from.is_some())])),
        }
    }
    Links::new(hops, loose, mesh)
}
