//! Dropping small and unreachable islands. That needs the whole mesh, so it is done to the snapshot, not to a tile.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::geometry::TileCoord;
use crate::mesh::{Hop, NavMesh, Placed, Poly, Tile, islands_reached, islands_that_border};
use crate::scene::Scene;

/// The last snapshot of one stage, before and after masking, so that the next can share what has not changed.
#[derive(Debug, Default)]
pub struct Mask {
    whole: Option<NavMesh>,
    masked: Option<NavMesh>,
    /// By the serial of the tile that was trimmed: which of its parts were kept, and the result.
    trimmed: FxHashMap<u64, (Vec<bool>, Arc<Tile>)>,
}

impl Mask {
    /// The whole mesh before it has links. [`Self::apply`] will share its welds.
    pub fn unlinked(&mut self, assemble: impl FnOnce(Option<&NavMesh>) -> NavMesh) -> &NavMesh {
        self.whole.insert(assemble(self.whole.clone().as_ref()))
    }

    /// The whole mesh, and what is left of it by the settings of `scene`, if there is one. `assemble` is given an
    /// earlier mesh, and the numbers of the links to leave out.
    pub fn apply(
        &mut self,
        tiles: &[Placed],
        scene: Option<&Scene>,
        is_unbaked: impl Fn(TileCoord) -> bool,
        assemble: impl Fn(&[Placed], Option<&NavMesh>, &FxHashSet<usize>) -> NavMesh,
    ) -> (NavMesh, NavMesh) {
        let whole = assemble(tiles, self.whole.as_ref(), &FxHashSet::default());
        let kept = scene.map_or_else(Vec::new, |scene| kept_islands(&whole, scene, is_unbaked));
        let mut earlier = std::mem::take(&mut self.trimmed);
        let masked = if kept.iter().all(|&is_kept| is_kept) {
            whole.clone()
        } else {
            let trim = |&(coord, tile): &Placed| {
                let parts: Vec<bool> = whole.islands_in(coord).iter().map(|&island| kept[island as usize]).collect();
                if parts.iter().all(|&is_kept| is_kept) {
                    return Some((coord, Arc::clone(tile)));
                } else if !parts.contains(&true) {
                    return None;
                }
                let known = earlier.remove(&tile.serial).filter(|known| known.0 == parts);
                let trimmed = known.map_or_else(
                    || Arc::new(tile.with_only(|polygon| parts[tile.parts[polygon] as usize])),
                    |known| known.1,
                );
                self.trimmed.insert(tile.serial, (parts, Arc::clone(&trimmed)));
                Some((coord, trimmed))
            };
            let trimmed: Vec<_> = tiles.iter().filter_map(trim).collect();
            // An end on a dropped island would otherwise attach to whatever other ground is near.
            let is_cut = |hop: &&Hop| [hop.from, hop.to].iter().any(|end| !kept[whole.island_of(end.poly)]);
            let cut = whole.links.hops.iter().filter(is_cut).map(|hop| hop.link).collect();
            let placed: Vec<Placed> = trimmed.iter().map(|(coord, tile)| (*coord, tile)).collect();
            assemble(&placed, self.masked.as_ref(), &cut)
        };
        (self.whole, self.masked) = (Some(whole.clone()), Some(masked.clone()));
        (whole, masked)
    }
}

fn kept_islands(mesh: &NavMesh, scene: &Scene, is_unbaked: impl Fn(TileCoord) -> bool) -> Vec<bool> {
    let (settings, least) = (&scene.settings, scene.least_island_area());
    if settings.keep.is_empty() && least == 0.0 {
        return Vec::new();
    }
    let starts: Vec<Poly> =
        settings.keep.iter().filter_map(|&point| Some(mesh.snap(point, mesh.body.snap)?.poly)).collect();
    let mut kept: Vec<bool> = mesh.islands.areas.iter().map(|&area| area >= least).collect();
    if settings.min_island_area.is_none() {
        let (generated, drawn): (Vec<&Hop>, Vec<&Hop>) = mesh.links.hops.iter().partition(|hop| hop.is_generated);
        // Every table top has a drop from it. Only ground that is both reached and left may be a stepping stone.
        let reached: FxHashSet<usize> = generated.iter().map(|hop| mesh.island_of(hop.to.poly)).collect();
        let stones = generated.iter().map(|hop| hop.from.poly).filter(|&poly| reached.contains(&mesh.island_of(poly)));
        let linked = drawn.iter().flat_map(|hop| [hop.from.poly, hop.to.poly]).chain(stones);
        linked.chain(starts.iter().copied()).for_each(|poly| kept[mesh.island_of(poly)] = true);
    }
    if !settings.keep.is_empty() {
        kept.iter_mut()
            .zip(islands_reached(mesh, starts, |_| true))
            .for_each(|(is_kept, is_reached)| *is_kept &= is_reached);
    }
    // An island that borders an unbaked tile is kept, since its full extent is unknown.
    kept.iter_mut().zip(islands_that_border(mesh, is_unbaked)).for_each(|(is_kept, is_open)| *is_kept |= is_open);
    kept
}
