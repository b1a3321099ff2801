//! The priority queue of a search.

use std::collections::BinaryHeap;

/// The open set of a search: node numbers, lowest total first, and the newest first among equals.
#[derive(Debug, Default)]
pub struct OpenList {
    /// A total and a node in one number, which compares without a branch.
    heap: BinaryHeap<u128>,
    /// The best entry pushed since the last pop. It is usually popped next, and then never enters the heap.
    held: Option<u128>,
}

impl OpenList {
    pub fn clear(&mut self) {
        self.heap.clear();
        self.held = None;
    }

    /// `total` is not negative, so its bits are in the same order as its value.
    #[inline]
    pub fn push(&mut self, total: f64, node: usize) {
        let key = u128::from(!total.to_bits()) << 64 | node as u128;
        if let Some(held) = self.held {
            self.heap.push(held.min(key));
        }
        self.held = self.held.max(Some(key));
    }

    #[inline]
    pub fn pop(&mut self) -> Option<usize> {
        let key = match self.held.take() {
            None => self.heap.pop()?,
            Some(held) => self
                .heap
                .peek_mut()
                .filter(|top| **top > held)
                .map_or(held, |mut top| std::mem::replace(&mut *top, held)),
        };
        Some(key as u64 as usize)
    }
}
