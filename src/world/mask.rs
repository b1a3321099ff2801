//! Dropping small and unreachable islands. That needs the whole mesh, so it is done to the snapshot, not to a tile.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::mesh::{NavMesh, Placed, Tile};
use crate::scene::BakeSettings;

/// The last snapshot of one stage, before and after masking, so that the next can share what has not changed.
#[derive(Debug, Default)]
pub struct Mask {
    whole: Option<NavMesh>,
    masked: Option<NavMesh>,
    /// By the serial of the tile that was trimmed: which of its parts were kept, and the result.
    trimmed: FxHashMap<u64, (Vec<bool>, Arc<Tile>)>,
}

impl Mask {
    /// The whole mesh, and what is left of it.
    pub fn apply(
        &mut self,
        tiles: &[Placed],
        settings: &BakeSettings,
        assemble: impl Fn(&[Placed], Option<&NavMesh>) -> NavMesh,
    ) -> (NavMesh, NavMesh) {
        let whole = assemble(tiles, self.whole.as_ref());
        let kept = kept_islands(&whole, settings);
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
                let trimmed = known.map_or_else(|| Arc::new(tile.with_parts(&parts)), |known| known.1);
                self.trimmed.insert(tile.serial, (parts, Arc::clone(&trimmed)));
                Some((coord, trimmed))
            };
            let trimmed: Vec<_> = tiles.iter().filter_map(trim).collect();
            assemble(&trimmed.iter().map(|(coord, tile)| (*coord, tile)).collect::<Vec<_>>(), self.masked.as_ref())
        };
        (self.whole, self.masked) = (Some(whole.clone()), Some(masked.clone()));
        (whole, masked)
    }
}

fn kept_islands(mesh: &NavMesh, settings: &BakeSettings) -> Vec<bool> {
    let starts = settings.keep.iter().filter_map(|&point| mesh.locate(point, mesh.snap)).map(|spot| spot.poly);
    let reached =
        if settings.keep.is_empty() { vec![true; mesh.island_count()] } else { mesh.islands_reached(starts, |_| true) };
    let least = settings.min_island_area.unwrap_or(0.0);
    reached.into_iter().zip(&mesh.islands.areas).map(|(is_reached, &area)| is_reached && area >= least).collect()
}
