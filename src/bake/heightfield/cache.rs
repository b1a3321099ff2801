//! Keeps each tile's ground, so that a new radius is only a new offset.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::ground::Ground;
use crate::geometry::TileCoord;

/// The oldest ground is forgotten past this size. A bake on demand keeps less, since it seldom comes back to a tile.
const MOST_BYTES: usize = 600 << 20;
const MOST_BYTES_ON_DEMAND: usize = 24 << 20;

/// Whose ground it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Tile(TileCoord),
    /// The place round the top of one of a tile's props.
    Top(TileCoord, usize),
    /// The place from which an agent's head would reach a prop's underside.
    Below(TileCoord, usize),
}

/// A slot, and whether its ground is that of a crouching agent.
type Key = (Slot, bool);

#[derive(Debug)]
pub struct GroundCache(Mutex<Kept>);

#[derive(Debug, Default)]
struct Kept {
    /// Each ground, with a hash of the shapes and models that it was made from.
    grounds: FxHashMap<Key, (u64, Arc<Ground>)>,
    oldest_first: VecDeque<Key>,
    bytes: usize,
    most_bytes: usize,
    made: usize,
}

impl GroundCache {
    pub fn new(is_on_demand: bool) -> Self {
        let most_bytes = if is_on_demand { MOST_BYTES_ON_DEMAND } else { MOST_BYTES };
        Self(Mutex::new(Kept { most_bytes, ..Kept::default() }))
    }

    /// How many grounds of whole tiles have been made because the cache lacked them.
    #[cfg(test)]
    pub fn made(&self) -> usize {
        self.lock().made
    }

    fn lock(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `make` runs with no lock held, since it waits inside rayon, where its thread may take up another tile.
    pub fn get_or_make(&self, key: Key, fingerprint: u64, make: impl FnOnce() -> Ground) -> Arc<Ground> {
        if let Some((_, ground)) = self.lock().grounds.get(&key).filter(|kept| kept.0 == fingerprint) {
            return Arc::clone(ground);
        }
        let ground = Arc::new(make());
        let kept = &mut *self.lock();
        kept.bytes += ground.bytes();
        kept.made += usize::from(matches!(key.0, Slot::Tile(_)));
        match kept.grounds.insert(key, (fingerprint, Arc::clone(&ground))) {
            Some((_, stale)) => kept.bytes -= stale.bytes(),
            None => kept.oldest_first.push_back(key),
        }
        while kept.bytes > kept.most_bytes
            && let Some(oldest) = kept.oldest_first.pop_front()
        {
            kept.bytes -= kept.grounds.remove(&oldest).map_or(0, |(_, ground)| ground.bytes());
        }
        ground
    }
}
