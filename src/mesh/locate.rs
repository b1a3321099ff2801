//! From a place in the world to a place on the mesh.

use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::{NavMesh, Poly};
use crate::geometry::space::{Volume, closest_on_triangle, raised};
use crate::geometry::{Bounds, NEAR, Point, closest_on_segment, crossing, cycle, segments_cross};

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
        point.distance_to(self.position())
    }
}

impl NavMesh {
    /// The nearest point of the mesh within `reach`.
    pub(crate) fn locate(&self, point: Point, reach: f64) -> Option<Spot> {
        self.locate_where(point, reach, |_| true, |_| true)
    }

    /// The same, among the points that are `wanted` and on an island that is. Only the nearest of each polygon is tried.
    pub(crate) fn locate_where(
        &self,
        point: Point,
        reach: f64,
        island_is_wanted: impl Fn(usize) -> bool,
        wanted: impl Fn(Spot) -> bool,
    ) -> Option<Spot> {
        let mut best = self.nearest_where(point, reach, &island_is_wanted, &wanted)?;
        // With no height the lowest floor is meant, even where the place is in the margin that the radius takes from it.
        while let (None, Some(relief)) = (point.height, self.relief) {
            let is_lower = |spot: Spot| spot.height < best.height - 0.75 * relief.storey && wanted(spot);
            let margin = best.at.distance(point.plan).max(0.75 * self.body.snap).min(reach);
            match self.nearest_where(point, margin, &island_is_wanted, is_lower) {
                Some(lower) => best = lower,
                None => break,
            }
        }
        Some(best)
    }

    fn nearest_where(
        &self,
        point: Point,
        reach: f64,
        island_is_wanted: impl Fn(usize) -> bool,
        wanted: impl Fn(Spot) -> bool,
    ) -> Option<Spot> {
        if !DVec3::from(point.xyz()).is_finite() || reach.is_nan() {
            return None;
        }
        let is_wanted = |spot: Spot| island_is_wanted(self.island_of(spot.poly)) && wanted(spot);
        if let Some(spot) = self.spot_at(point, is_wanted).filter(|_| reach >= 0.0) {
            return Some(spot);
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
            let measure = |index: usize, reach: f64| {
                let poly = Poly { slot: slot as u32, index: index as u32 };
                let counts = island_is_wanted(islands[tile.parts[index] as usize] as usize);
                counts.then(|| self.nearest_in(poly, point, reach)).filter(|found| found.0 <= reach && wanted(found.1))
            };
            if let Some((distance, spot)) = tile.index.nearest(point.plan, reach, measure) {
                (reach, best) = (distance, Some(spot));
            }
        }
        best
    }

    /// The quick way for a point that is right on the mesh, as most are.
    #[inline]
    fn spot_at(&self, point: Point, wanted: impl Fn(Spot) -> bool) -> Option<Spot> {
        let slot = self.slot_at(self.grid.tile_at(point.plan))?;
        self.slots[slot].patch.tile.index.find_at(point.plan, |index| {
            let poly = Poly { slot: slot as u32, index: index as u32 };
            let is_inside = cycle(self.ring(poly)).all(|[a, b]| (b.at - a.at).perp_dot(point.plan - a.at) >= 0.0);
            is_inside
                .then(|| self.spot(poly, point.plan))
                .filter(|&spot| self.is_level_with(spot, point) && wanted(spot))
        })
    }

    /// A point on the true ground is on the mesh, though the mesh only follows that so closely.
    #[inline]
    fn is_level_with(&self, spot: Spot, point: Point) -> bool {
        let fit = self.tile_of(spot.poly).fits.get(spot.poly.index as usize);
        let slack =
            |height: f64| fit.map_or(0.0, |fit| f64::from(fit.error + height.abs() as f32 * f32::EPSILON) + 1e-6);
        point.height.is_none_or(|height| (height - spot.height).abs() <= slack(height))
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
        self.spot(poly, self.closest_in_plan(poly, point))
    }

    pub(super) fn closest_in_plan(&self, poly: Poly, point: DVec2) -> DVec2 {
        let facing = cycle(self.ring(poly)).filter(|[a, b]| (b.at - a.at).perp_dot(point - a.at) < 0.0);
        let nearest = facing
            .map(|[a, b]| closest_on_segment(a.at, b.at, point))
            .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)));
        nearest.unwrap_or(point)
    }

    /// A point that is known to be in a polygon, with its height.
    pub(crate) fn spot(&self, poly: Poly, at: DVec2) -> Spot {
        Spot { poly, at, height: self.tile_of(poly).height_at(poly.index as usize, at) }
    }

    /// The point of a polygon that is nearest, in 3D if `point` has a height, and how far it counts as being.
    fn nearest_in(&self, poly: Poly, point: Point, reach: f64) -> (f64, Spot) {
        let mut best = self.closest_in(poly, point.plan);
        if self.is_level_with(best, point) {
            return (best.at.distance(point.plan), best);
        } else if self.relief.is_none() {
            return (best.distance_to(point), best);
        }
        let (position, mut least) = (DVec3::from(point.xyz()), best.distance_to(point));
        for triangle in self.surface(poly) {
            let Volume { min, max } = Volume::of(triangle);
            if position.clamp(min, max).distance(position) < least.min(reach) {
                let near = closest_on_triangle(triangle, position);
                if near.distance(position) < least - NEAR {
                    (least, best) = (near.distance(position), Spot { poly, at: near.xz(), height: near.y });
                }
            }
        }
        (least, best)
    }

    /// Reports the points at which the ground bends under a straight line within a polygon, and then its end.
    pub(crate) fn profile(&self, poly: Poly, [from, to]: [DVec2; 2], mut report: impl FnMut(DVec3)) {
        let tile = self.tile_of(poly);
        if let Some(detail) = tile.detail(poly.index as usize) {
            let height = detail.profile([from, to], &mut report);
            return report(raised(to, height));
        }
        let ring = tile.polygons.ring(poly.index as usize);
        if ring.iter().all(|corner| corner.height == ring[0].height) {
            return report(raised(to, ring[0].height.into()));
        }
        let diagonals =
            ring[2..ring.len() - 1].iter().filter(|corner| segments_cross([from, to], [ring[0].at, corner.at]));
        let mut crossings: SmallVec<[DVec2; 4]> =
            diagonals.map(|corner| crossing(ring[0].at, corner.at, from, to)).collect();
        crossings.sort_by(|a, b| a.distance_squared(from).total_cmp(&b.distance_squared(from)));
        crossings.into_iter().chain([to]).for_each(|at| report(self.spot(poly, at).position()));
    }

    /// A straight line within a polygon, as legs that lie on the ground.
    pub(crate) fn draped(&self, poly: Poly, ends: [DVec2; 2]) -> impl Iterator<Item = [DVec3; 2]> + use<> {
        let mut points: SmallVec<[DVec3; 2]> = smallvec::smallvec![self.spot(poly, ends[0]).position()];
        if self.has_detail(poly) {
            self.profile(poly, ends, |point| points.push(point));
        } else {
            points.push(self.spot(poly, ends[1]).position());
        }
        (1..points.len()).map(move |leg| [points[leg - 1], points[leg]])
    }

    /// With a height only if the ground is not flat.
    pub(crate) fn point_of(&self, spot: Spot) -> Point {
        Point { plan: spot.at, height: self.relief.map(|_| spot.height) }
    }

    /// The middle of a polygon, on the ground.
    pub(crate) fn middle_of(&self, poly: Poly) -> DVec3 {
        self.spot(poly, self.center_of(poly)).position()
    }
}
