//! Moving an end onto the mesh, and never through a wall.

use std::cell::Cell;

use super::{NavMesh, Poly, Spot};
use crate::geometry::Point;

/// An end that is behind a wall from this many polygons is walled in.
const MOST_REFUSED: usize = 64;

impl NavMesh {
    /// The nearest point of the mesh within `reach` that `point` can move straight to.
    pub(crate) fn snap(&self, point: Point, reach: f64) -> Option<Spot> {
        self.snap_where(point, reach, |_| true, |_| true)
    }

    /// Like [`Self::snap`], among the `wanted` polygons of the wanted islands.
    pub(crate) fn snap_where(
        &self,
        point: Point,
        reach: f64,
        island_is_wanted: impl Fn(usize) -> bool,
        wanted: impl Fn(Poly) -> bool,
    ) -> Option<Spot> {
        let refused = Cell::new(0);
        let is_clear = |spot: Spot| {
            // No wall is nearer to the mesh than the radius.
            let is_clear = spot.at.distance(point.plan) <= 0.95 * self.body.radius
                || refused.get() < MOST_REFUSED && self.barriers.as_ref().is_none_or(|it| !it.lie_between(point, spot));
            refused.set(refused.get() + usize::from(!is_clear));
            is_clear
        };
        self.locate_where(point, reach, island_is_wanted, |spot| wanted(spot.poly) && is_clear(spot))
    }
}
