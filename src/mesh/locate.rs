//! From a place in the world to a place on the mesh.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{NavMesh, Poly, Spot};
use crate::geometry::space::{Volume, closest_on_triangle};
use crate::geometry::{Bounds, NEAR, Point, closest_on_segment, cycle};

impl NavMesh {
    /// The nearest point of the mesh within `reach`.
    pub(crate) fn locate(&self, point: Point, reach: f64) -> Option<Spot> {
        self.locate_where(point, reach, |_| true, |_| true)
    }

    /// Like [`Self::locate`], among the `wanted` points of the wanted islands. Only the nearest point of each polygon
    /// is tried.
    pub(crate) fn locate_where(
        &self,
        point: Point,
        reach: f64,
        island_is_wanted: impl Fn(usize) -> bool,
        wanted: impl Fn(Spot) -> bool,
    ) -> Option<Spot> {
        let mut best = nearest_where(self, point, reach, &island_is_wanted, &wanted)?;
        // A point with no height means the lowest floor, even if it is in the margin that the radius takes from that
        // floor.
        while let (None, Some(relief)) = (point.height, self.relief) {
            let is_lower = |spot: Spot| spot.height < best.height - 0.75 * relief.storey && wanted(spot);
            let margin = best.at.distance(point.plan).max(0.75 * self.body.snap).min(reach);
            match nearest_where(self, point, margin, &island_is_wanted, is_lower) {
                Some(lower) => best = lower,
                None => break,
            }
        }
        Some(best)
    }

    /// The polygons whose bounds meet `window`.
    pub(crate) fn polys_near(&self, window: Bounds) -> impl Iterator<Item = Poly> {
        slots_in(self, window).into_iter().flat_map(move |slot| {
            let found = self.slots[slot].patch.tile.index.overlapping(window);
            found.map(move |index| Poly { slot: slot as u32, index: index as u32 })
        })
    }

    /// The point of a polygon that is nearest in plan.
    pub(crate) fn closest_in(&self, poly: Poly, point: DVec2) -> Spot {
        self.spot(poly, self.closest_in_plan(poly, point))
    }

    pub(crate) fn closest_in_plan(&self, poly: Poly, point: DVec2) -> DVec2 {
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

    /// A spot as a point, which has a height only if the ground is not flat.
    pub(crate) fn point_of(&self, spot: Spot) -> Point {
        Point { plan: spot.at, height: self.relief.map(|_| spot.height) }
    }

    /// The middle of a polygon, on the ground.
    pub(crate) fn middle_of(&self, poly: Poly) -> DVec3 {
        self.spot(poly, self.center_of(poly)).position()
    }
}

fn nearest_where(
    mesh: &NavMesh,
    point: Point,
    reach: f64,
    island_is_wanted: impl Fn(usize) -> bool,
    wanted: impl Fn(Spot) -> bool,
) -> Option<Spot> {
    if !DVec3::from(point.xyz()).is_finite() || reach.is_nan() {
        return None;
    }
    let is_wanted = |spot: Spot| island_is_wanted(mesh.island_of(spot.poly)) && wanted(spot);
    if let Some(spot) = spot_at(mesh, point, is_wanted).filter(|_| reach >= 0.0) {
        return Some(spot);
    }
    let mut reach = reach + NEAR;
    let mut best = None;
    for (distance, slot) in slots_near(mesh, point.plan, reach) {
        if distance >= reach {
            break;
        }
        let (tile, islands) = (&mesh.slots[slot].patch.tile, mesh.islands.of_slot(slot));
        if !islands.iter().any(|&island| island_is_wanted(island as usize)) {
            continue;
        }
        let measure = |index: usize, reach: f64| {
            let poly = Poly { slot: slot as u32, index: index as u32 };
            let counts = island_is_wanted(islands[tile.parts[index] as usize] as usize);
            counts.then(|| nearest_in(mesh, poly, point, reach)).filter(|found| found.0 <= reach && wanted(found.1))
        };
        if let Some((distance, spot)) = tile.index.nearest(point.plan, reach, measure) {
            (reach, best) = (distance, Some(spot));
        }
    }
    best
}

/// The quick way for a point that is right on the mesh, as most are.
#[inline]
fn spot_at(mesh: &NavMesh, point: Point, wanted: impl Fn(Spot) -> bool) -> Option<Spot> {
    let slot = mesh.slot_at(mesh.grid.tile_at(point.plan))?;
    mesh.slots[slot].patch.tile.index.find_at(point.plan, |index| {
        let poly = Poly { slot: slot as u32, index: index as u32 };
        let is_inside = cycle(mesh.ring(poly)).all(|[a, b]| (b.at - a.at).perp_dot(point.plan - a.at) >= 0.0);
        is_inside.then(|| mesh.spot(poly, point.plan)).filter(|&spot| is_level_with(mesh, spot, point) && wanted(spot))
    })
}

/// Whether a point is at a spot's height, allowing for how far the mesh may be from the true ground.
#[inline]
fn is_level_with(mesh: &NavMesh, spot: Spot, point: Point) -> bool {
    let fit = mesh.tile_of(spot.poly).fits.get(spot.poly.index as usize);
    let slack = |height: f64| fit.map_or(0.0, |fit| f64::from(fit.error + height.abs() as f32 * f32::EPSILON) + 1e-6);
    point.height.is_none_or(|height| (height - spot.height).abs() <= slack(height))
}

/// The slots that may have polygons within `reach`, each with its least distance, nearest first.
fn slots_near(mesh: &NavMesh, point: DVec2, reach: f64) -> Vec<(f64, usize)> {
    let mut slots: Vec<(f64, usize)> = slots_in(mesh, Bounds::at(point).grown(reach))
        .into_iter()
        .map(|slot| (mesh.slots[slot].patch.tile.index.bounds().distance_to(point), slot))
        .collect();
    slots.sort_by(|a, b| a.0.total_cmp(&b.0));
    slots
}

fn slots_in(mesh: &NavMesh, window: Bounds) -> Vec<usize> {
    // A polygon may end exactly on the border of the tile next door.
    let window = window.grown(crate::geometry::lattice::STEP);
    if mesh.grid.count_in(window) < mesh.slots.len() as f64 {
        mesh.grid.tiles_in(window).filter_map(|coord| mesh.slot_at(coord)).collect()
    } else {
        (0..mesh.slots.len()).collect()
    }
}

/// The point of a polygon that is nearest, in 3D if `point` has a height, and how far it counts as being.
fn nearest_in(mesh: &NavMesh, poly: Poly, point: Point, reach: f64) -> (f64, Spot) {
    let mut best = mesh.closest_in(poly, point.plan);
    if is_level_with(mesh, best, point) {
        return (best.at.distance(point.plan), best);
    } else if mesh.relief.is_none() {
        return (best.distance_to(point), best);
    }
    let (position, mut least) = (DVec3::from(point.xyz()), best.distance_to(point));
    for triangle in mesh.surface(poly) {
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
