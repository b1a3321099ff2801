//! Pairing the edges that run back along each other.

use std::f64::consts::{E, PI};

use glam::DVec3;

use crate::geometry::first_alike;

/// For each of `count` edges, whether it is left with no twin. `are_twins` is asked about each edge and the last one
/// before it that has the same `middle`.
#[inline]
pub fn are_single(
    count: usize,
    middle: impl Fn(usize) -> DVec3,
    mut are_twins: impl FnMut([usize; 2]) -> bool,
) -> Vec<bool> {
    let keys: Vec<u64> = (0..count).map(|edge| middle(edge).dot(DVec3::new(1.0, E, PI)).to_bits()).collect();
    let mut is_single = vec![true; count];
    // For the first edge with each middle, the latest one.
    let mut latest: Vec<u32> = (0..count as u32).collect();
    for (edge, first) in first_alike(count, |edge| keys[edge]).into_iter().enumerate() {
        let other = std::mem::replace(&mut latest[first as usize], edge as u32) as usize;
        if other != edge && is_single[other] && are_twins([other, edge]) {
            is_single[other] = false;
            is_single[edge] = false;
        }
    }
    is_single
}
