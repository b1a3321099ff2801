use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The open set of a search: node numbers, lowest total first, and the newest first among equals.
#[derive(Debug, Default)]
pub struct Frontier(BinaryHeap<(Reverse<u64>, u32)>);

impl Frontier {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// `total` is not negative, so its bits are in the same order as its value.
    #[inline]
    pub fn push(&mut self, total: f64, node: usize) {
        self.0.push((Reverse(total.to_bits()), node as u32));
    }

    #[inline]
    pub fn pop(&mut self) -> Option<usize> {
        self.0.pop().map(|(_, node)| node as usize)
    }
}
