//! Disjoint sets.

/// Disjoint sets of the numbers from 0 up. A set is named by its lowest number.
#[derive(Debug)]
pub struct UnionFind(Vec<u32>);

impl UnionFind {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// Each number begins in the set of its leader, which is no higher than itself.
    pub fn of_leaders(leaders: Vec<u32>) -> Self {
        Self(leaders)
    }

    /// Numbers the sets from 0 up. Returns each item's number, and how many there are.
    pub fn into_numbers(self) -> (Vec<u32>, usize) {
        let Self(mut numbers) = self;
        let mut count = 0;
        for item in 0..numbers.len() {
            let leader = numbers[item] as usize;
            numbers[item] = if leader == item { count } else { numbers[leader] };
            count += u32::from(leader == item);
        }
        (numbers, count as usize)
    }

    #[inline]
    pub fn find(&mut self, mut item: u32) -> u32 {
        while self.0[item as usize] != item {
            self.0[item as usize] = self.0[self.0[item as usize] as usize];
            item = self.0[item as usize];
        }
        item
    }

    /// Quick if all have one leader already, as most corners of a model's triangles do.
    #[inline]
    pub fn unite_three(&mut self, items: [u32; 3]) {
        let [a, b, c] = items.map(|item| self.0[item as usize]);
        if (a != b) | (a != c) {
            let sets = [self.find(a), self.find(b), self.find(c)];
            let lowest = sets[0].min(sets[1]).min(sets[2]);
            for item in sets.into_iter().chain(items) {
                self.0[item as usize] = lowest;
            }
        }
    }

    #[inline]
    pub fn unite(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
