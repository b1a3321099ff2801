//! Finding rectangles by place.

use std::cell::Cell;

use glam::DVec2;
use static_aabb2d_index::{Control, StaticAABB2DIndex, StaticAABB2DIndexBuilder};

use super::Bounds;

const NODE_SIZE: usize = 8;

thread_local! {
    /// The stack of [`BoxIndex::find_at`], kept so that a call need not allocate one.
    static STACK: Cell<Vec<usize>> = const { Cell::new(Vec::new()) };
}

/// A fixed list of rectangles, found by place. Items are named by their position in the list.
#[derive(Debug)]
pub struct BoxIndex(StaticAABB2DIndex<f64>);

impl BoxIndex {
    pub fn new(boxes: impl ExactSizeIterator<Item = Bounds>) -> Self {
        let mut builder = StaticAABB2DIndexBuilder::new_with_node_size(boxes.len(), NODE_SIZE);
        for Bounds { min, max } in boxes {
            builder.add(min.x, min.y, max.x, max.y);
        }
        Self(builder.build().expect("the builder was given as many boxes as it was told"))
    }

    pub fn bounds(&self) -> Bounds {
        self.0.bounds().map_or(Bounds::EMPTY, |all| Bounds {
            min: DVec2::new(all.min_x, all.min_y),
            max: DVec2::new(all.max_x, all.max_y),
        })
    }

    pub fn overlapping(&self, Bounds { min, max }: Bounds) -> impl Iterator<Item = usize> {
        self.0.query_iter(min.x, min.y, max.x, max.y)
    }

    /// The first answer that `ask` gives for an item whose box holds the point.
    #[inline]
    pub fn find_at<T>(&self, point: DVec2, mut ask: impl FnMut(usize) -> Option<T>) -> Option<T> {
        let mut stack = STACK.take();
        let mut visit = |item: usize| ask(item).map_or(Control::Continue, Control::Break);
        let found = self.0.visit_query_with_stack(point.x, point.y, point.x, point.y, &mut visit, &mut stack);
        STACK.set(stack);
        if let Control::Break(answer) = found { Some(answer) } else { None }
    }

    /// The nearest item within `reach`, and its distance. `measure` gets an item and the distance to beat, and
    /// returns no less than the distance to that item's box.
    pub fn nearest<T>(
        &self,
        point: DVec2,
        mut reach: f64,
        mut measure: impl FnMut(usize, f64) -> Option<(f64, T)>,
    ) -> Option<(f64, T)> {
        let mut best = None;
        let _ = self.0.visit_neighbors(point.x, point.y, &mut |item: usize, box_distance_squared: f64| {
            if box_distance_squared > reach * reach {
                return Control::Break(());
            }
            if let Some(found) =
                measure(item, reach).filter(|found| found.0 < reach || best.is_none() && found.0 == reach)
            {
                reach = found.0;
                best = Some(found);
            }
            if best.is_some() && reach == 0.0 { Control::Break(()) } else { Control::Continue }
        });
        best
    }
}
