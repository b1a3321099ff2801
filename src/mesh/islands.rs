//! The islands of a mesh: the parts that can be walked within.

use super::Slot;
use crate::geometry::UnionFind;

/// Which parts of which tiles hang together. Islands are numbered in the order of their first polygons.
#[derive(Debug)]
pub struct Islands {
    pub areas: Vec<f64>,
    /// The island of every part, tile after tile.
    of_part: Vec<u32>,
    /// Where each slot's parts start in `of_part`, and then where the last one's end.
    first_part: Vec<usize>,
}

impl Islands {
    pub(super) fn find(slots: &[Slot]) -> Self {
        let mut first_part = vec![0];
        for slot in slots {
            first_part.push(first_part[first_part.len() - 1] + slot.patch.part_areas.len());
        }
        let mut joined = UnionFind::new(first_part[slots.len()]);
        for (slot, first) in slots.iter().zip(&first_part) {
            for join in &slot.patch.joins {
                let other = first_part[slot.around[usize::from(join.direction)] as usize] + join.other_part as usize;
                joined.unite((first + join.part as usize) as u32, other as u32);
            }
        }
        let mut areas: Vec<f64> = Vec::new();
        let mut of_part: Vec<u32> = Vec::with_capacity(first_part[slots.len()]);
        for (part, area) in slots.iter().flat_map(|slot| &slot.patch.part_areas).enumerate() {
            let island = of_part.get(joined.find(part as u32) as usize).copied().unwrap_or_else(|| {
                areas.push(0.0);
                areas.len() as u32 - 1
            });
            areas[island as usize] += area;
            of_part.push(island);
        }
        Self { areas, of_part, first_part }
    }

    pub(super) fn of_slot(&self, slot: usize) -> &[u32] {
        &self.of_part[self.first_part[slot]..self.first_part[slot + 1]]
    }
}
