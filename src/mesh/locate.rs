//! From a place in the world to a place on the mesh.

use glam::{DVec2, DVec3};

use super::{Corner, NavMesh, Poly};
use crate::geometry::{Bounds, NEAR, Point, closest_on_segment, cycle};

/// A point of a polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub poly: Poly,
    pub at: DVec2,
    pub height: f64,
}

impl Spot {
    pub fn position(&self) -> DVec3 {
        DVec3::new(self.at.x, self.height, self.at.y)
    }

    /// In 3D if the point has a height, and otherwise in plan.
    pub fn distance_to(&self, point: Point) -> f64 {
        let rise = point.height.map_or(0.0, |height| height - self.height);
        (self.at.distance_squared(point.plan) + rise * rise).sqrt()
    }
}

impl NavMesh {
    /// The nearest point of the mesh within `reach`.
    pub(crate) fn locate(&self, point: Point, reach: f64) -> Option<Spot> {
        self.locate_where(point, reach, |_| true, |_| true)
    }

    /// The same, among the polygons that are `wanted` and on an island that is.
    pub(crate) fn locate_where(
        &self,
        point: Point,
        reach: f64,
        island_is_wanted: impl Fn(usize) -> bool,
        wanted: impl Fn(Poly) -> bool,
    ) -> Option<Spot> {
        if !DVec3::from(point.xyz()).is_finite() || reach.is_nan() {
            return None;
        }
        let mut reach = reach + NEAR;
        let mut best = None;
        for (distance, slot) in self.slots_near(point.plan, reach) {
            if distance >= reach {
                break;
            }
            let (tile, islands) = (&self.slots[slot].patch.tile, self.islands.of_slot(slot));
            if !islands.iter().any(|&island| island_is_wanted(island as usize)) {
                continue;
            }
            let measure = |index: usize, _: f64| {
                let poly = Poly { slot: slot as u32, index: index as u32 };
                let counts = island_is_wanted(islands[tile.parts[index] as usize] as usize) && wanted(poly);
                counts.then(|| self.closest_in(poly, point.plan)).map(|spot| (spot.distance_to(point), spot))
            };
            if let Some((distance, spot)) = tile.index.nearest(point.plan, reach, measure) {
                (reach, best) = (distance, Some(spot));
            }
        }
        best
    }

    /// The slots that may have polygons within `reach`, each with its least distance, nearest first.
    fn slots_near(&self, point: DVec2, reach: f64) -> Vec<(f64, usize)> {
        let mut slots: Vec<(f64, usize)> = self
            .slots_in(Bounds::at(point).grown(reach))
            .into_iter()
            .map(|slot| (self.slots[slot].patch.tile.index.bounds().distance_to(point), slot))
            .collect();
        slots.sort_by(|a, b| a.0.total_cmp(&b.0));
        slots
    }

    fn slots_in(&self, window: Bounds) -> Vec<usize> {
        // A polygon may end exactly on the border of the tile next door.
        let window = window.grown(crate::geometry::lattice::STEP);
        if self.grid.count_in(window) < self.slots.len() as f64 {
            self.grid.tiles_in(window).filter_map(|coord| self.slot_at(coord)).collect()
        } else {
            (0..self.slots.len()).collect()
        }
    }

    /// The polygons whose bounds meet `window`.
    pub(crate) fn polys_near(&self, window: Bounds) -> impl Iterator<Item = Poly> {
        self.slots_in(window).into_iter().flat_map(move |slot| {
            let found = self.slots[slot].patch.tile.index.overlapping(window);
            found.map(move |index| Poly { slot: slot as u32, index: index as u32 })
        })
    }

    /// The point of a polygon that is nearest in plan.
    pub(crate) fn closest_in(&self, poly: Poly, point: DVec2) -> Spot {
        let facing = cycle(self.ring(poly)).filter(|[a, b]| (b.at - a.at).perp_dot(point - a.at) < 0.0);
        let nearest = facing
            .map(|[a, b]| closest_on_segment(a.at, b.at, point))
            .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)));
        self.spot(poly, nearest.unwrap_or(point))
    }

    /// A point that is known to be in a polygon, with its height.
    pub(crate) fn spot(&self, poly: Poly, at: DVec2) -> Spot {
        Spot { poly, at, height: height_at(self.ring(poly), at) }
    }
}

/// On the fan of triangles from the first corner.
fn height_at(ring: &[Corner], point: DVec2) -> f64 {
    let hub = ring[0];
    let offset = point - hub.at;
    for pair in ring[1..].windows(2) {
        let (u, v) = (pair[0].at - hub.at, pair[1].at - hub.at);
        let area = u.perp_dot(v);
        if area > 0.0 && offset.perp_dot(v) >= -NEAR {
            let rise = |corner: Corner| f64::from(corner.height - hub.height);
            return f64::from(hub.height)
                + (offset.perp_dot(v) * rise(pair[0]) + u.perp_dot(offset) * rise(pair[1])) / area;
        }
    }
    hub.height.into()
}
