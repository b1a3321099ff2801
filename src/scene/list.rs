//! A list with stable ids, whose clones share what is unchanged.

use std::sync::Arc;

const CHUNK: usize = 256;

type Chunk<T> = Vec<Option<Arc<T>>>;

/// A list whose clones share their unchanged parts, so that a copy for undo or for a worker, and the search for what
/// an edit changed, cost next to nothing. An item's id is its position, and removing it leaves a gap.
#[derive(Debug)]
pub struct List<T> {
    chunks: Vec<Arc<Chunk<T>>>,
}

impl<T> List<T> {
    pub fn push(&mut self, item: T) -> usize {
        if self.chunks.last().is_none_or(|last| last.len() == CHUNK) {
            self.chunks.push(Arc::default());
        }
        let last = self.chunks.len() - 1;
        let chunk = Arc::make_mut(&mut self.chunks[last]);
        chunk.push(Some(Arc::new(item)));
        last * CHUNK + chunk.len() - 1
    }

    pub fn shared(&self, id: usize) -> Option<&Arc<T>> {
        self.chunks.get(id / CHUNK)?.get(id % CHUNK)?.as_ref()
    }

    pub fn get(&self, id: usize) -> Option<&T> {
        self.shared(id).map(Arc::as_ref)
    }

    pub fn replace(&mut self, id: usize, item: T) {
        self.overwrite(id, Some(Arc::new(item)));
    }

    pub fn remove(&mut self, id: usize) {
        self.overwrite(id, None);
    }

    fn overwrite(&mut self, id: usize, item: Option<Arc<T>>) {
        if self.shared(id).is_some() {
            Arc::make_mut(&mut self.chunks[id / CHUNK])[id % CHUNK] = item;
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &Arc<T>)> {
        let slots = self.chunks.iter().flat_map(|chunk| chunk.iter());
        slots.enumerate().filter_map(|(id, slot)| Some((id, slot.as_ref()?)))
    }
}

impl<T: PartialEq> List<T> {
    /// The ids at which the two lists differ, in order.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        let chunk = |list: &Self, index: usize| list.chunks.get(index).map(Arc::as_ptr);
        (0..self.chunks.len().max(other.chunks.len()))
            .filter(move |&index| chunk(self, index) != chunk(other, index))
            .flat_map(|index| index * CHUNK..(index + 1) * CHUNK)
            .filter(|&id| match (self.shared(id), other.shared(id)) {
                (Some(ours), Some(theirs)) => !Arc::ptr_eq(ours, theirs) && ours != theirs,
                (ours, theirs) => ours.is_some() || theirs.is_some(),
            })
    }
}

impl<T: PartialEq> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        self.differences(other).next().is_none()
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        Self { chunks: self.chunks.clone() }
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { chunks: Vec::new() }
    }
}
