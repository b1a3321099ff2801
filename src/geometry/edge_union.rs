//! Joining shapes that abut, with no boolean: an edge that is used both ways is no border.

use std::collections::hash_map::Entry;

use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashMap;

use super::{cycle, lattice};

#[derive(Default)]
pub struct EdgeUnion {
    /// How often each edge is used from its lower end, less how often from its higher end.
    uses: FxHashMap<[[i64; 2]; 2], i32>,
}

impl EdgeUnion {
    pub fn add_ring(&mut self, ring: &[DVec2]) {
        for [a, b] in cycle(ring).map(|ends| ends.map(|end| lattice::snap(end).to_array())).filter(|[a, b]| a != b) {
            let (edge, way) = if a < b { ([a, b], 1) } else { ([b, a], -1) };
            match self.uses.entry(edge) {
                Entry::Occupied(entry) if *entry.get() == -way => drop(entry.remove()),
                entry => *entry.or_default() += way,
            }
        }
    }

    /// Rings that wind round each point as often as all that were added, with no vertex along a straight side.
    pub fn into_rings(self) -> Vec<Vec<DVec2>> {
        let directed = |([a, b], net): ([[i64; 2]; 2], i32)| {
            std::iter::repeat_n(if net > 0 { [a, b] } else { [b, a] }, net.unsigned_abs() as usize)
        };
        let mut edges: Vec<[[i64; 2]; 2]> = self.uses.into_iter().flat_map(directed).collect();
        edges.sort_unstable();
        // How many edges have been taken from each vertex, stored at the position of its first edge.
        let mut taken = vec![0_u32; edges.len()];
        let mut take = |from: [i64; 2]| {
            let first = edges.partition_point(|edge| edge[0] < from);
            let edge = edges.get(first + *taken.get(first)? as usize).filter(|edge| edge[0] == from)?;
            taken[first] += 1;
            Some(edge[1])
        };
        let mut rings = Vec::new();
        for &[start, _] in &edges {
            // As many edges leave a vertex as arrive, so every chain closes.
            let (mut ring, mut at) = (Vec::new(), start);
            while let Some(next) = take(at) {
                ring.push(I64Vec2::from(at));
                at = next;
                if at == start {
                    rings.push(true_corners(&ring));
                    break;
                }
            }
        }
        rings
    }
}

fn true_corners(ring: &[I64Vec2]) -> Vec<DVec2> {
    let is_corner = |index: &usize| {
        let at = ring[*index];
        let (u, v) = (at - ring[(index + ring.len() - 1) % ring.len()], ring[(index + 1) % ring.len()] - at);
        i128::from(u.x) * i128::from(v.y) != i128::from(u.y) * i128::from(v.x) || u.signum() != v.signum()
    };
    (0..ring.len()).filter(is_corner).map(|index| lattice::unsnap(ring[index])).collect()
}
