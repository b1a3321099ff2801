//! Finding the equal items of a long list: vertices to weld, and the two sides of an edge.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

/// For each of `count` items, the first that has the same key. That may be itself.
///
/// A hash map takes three times as long, since it branches on whether each key is new.
#[inline]
pub fn first_alike<Key: Hash + Eq>(count: usize, key: impl Fn(usize) -> Key) -> Vec<u32> {
    let mut table = vec![u32::MAX; (2 * count).next_power_of_two()];
    let mask = table.len() - 1;
    let mut firsts: Vec<u32> = (0..count).map(|item| FxBuildHasher.hash_one(key(item)) as u32).collect();
    for (item, hash) in firsts.iter_mut().enumerate() {
        let own = key(item);
        let mut slot = *hash as usize & mask;
        // An empty slot holds the highest number, and so takes this item.
        while key(table[slot].min(item as u32) as usize) != own {
            slot = (slot + 1) & mask;
        }
        table[slot] = table[slot].min(item as u32);
        *hash = table[slot];
    }
    firsts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_names_the_first_with_its_key() {
        for count in [0, 1, 2, 64, 1000] {
            let mut random = fastrand::Rng::with_seed(count);
            let keys: Vec<u64> = (0..count).map(|_| random.u64(..=count) << 40).collect();
            let firsts = keys.iter().map(|key| keys.iter().position(|other| other == key).unwrap() as u32);
            assert_eq!(first_alike(keys.len(), |item| keys[item]), firsts.collect::<Vec<_>>());
        }
    }
}
