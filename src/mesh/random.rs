//! Points drawn evenly from a mesh.

use fastrand::Rng;
use glam::{DVec2, Vec3Swizzles};

use super::{Location, NavMesh, Poly, Spot, Surface, flood};
use crate::geometry::space::{Volume, clip_triangle, raised, random_shares};
use crate::geometry::{Bounds, distance_to_segment};

/// A draw gives up after this many points that will not do.
const MOST_DRAWS: usize = 64;

impl<F: Fn(Poly) -> bool> Surface<'_, F> {
    pub fn random_point(&self, seed: u64) -> Option<Location> {
        let mesh = self.mesh;
        let mut random = Rng::with_seed(seed);
        let mut draws = std::iter::from_fn(|| random_spot(mesh, &mut random)).take(MOST_DRAWS);
        let spot = draws.find(|spot| (self.is_open)(spot.poly)).or_else(|| {
            // Little is open, so it pays to look at every polygon.
            let open = mesh.slots.iter().enumerate().flat_map(|(slot, _)| mesh.polys_of_slot(slot));
            let poly = weighted(open.filter(|&poly| (self.is_open)(poly)), |&poly| mesh.area_of(poly), &mut random)?;
            spot_in(mesh, poly, &mut random)
        })?;
        Some(mesh.location_of(spot))
    }

    pub fn random_point_near(&self, from: Location, radius: f64, seed: u64) -> Location {
        let mesh = self.mesh;
        let Some(center) = mesh.spot_of(from).filter(|_| radius > 0.0) else { return from };
        let polys = flood(mesh, center.poly, |edge| {
            self.beyond(edge).is_some() && distance_to_segment(edge.start, edge.end, center.at) < radius
        });
        // Cut to the square round the circle, a large polygon wastes few draws.
        let square = Volume::over(Bounds::at(center.at).grown(radius), [-1.0, 1.0]);
        let mut room = Vec::new();
        let mut triangles = Vec::new();
        for poly in polys.into_iter().filter(|&poly| (self.is_open)(poly)) {
            for triangle in fan_of(mesh, poly) {
                let cut = clip_triangle(triangle.map(|corner| raised(corner, 0.0)), square, &mut room);
                triangles.extend(cut.windows(2).skip(1).map(|pair| (poly, [cut[0].xz(), pair[0].xz(), pair[1].xz()])));
            }
        }
        let mut random = Rng::with_seed(seed);
        let draw = || {
            let &(poly, triangle) = weighted(triangles.iter(), |(_, triangle)| area_of(triangle), &mut random)?;
            Some(mesh.spot(poly, point_in(triangle, &mut random)))
        };
        let spot = std::iter::from_fn(draw).take(MOST_DRAWS).find(|spot| spot.at.distance(center.at) <= radius);
        spot.map_or(from, |spot| mesh.location_of(spot))
    }
}

pub fn random_spot(mesh: &NavMesh, random: &mut Rng) -> Option<Spot> {
    let area_of_slot = |&slot: &usize| mesh.slots[slot].patch.tile.area_so_far.last().copied().unwrap_or(0.0);
    let slot = weighted(0..mesh.slots.len(), area_of_slot, random)?;
    let so_far = &mesh.slots[slot].patch.tile.area_so_far;
    let share = random.f64() * so_far.last()?;
    let index = so_far.partition_point(|&area| area <= share).min(so_far.len() - 1);
    spot_in(mesh, Poly { slot: slot as u32, index: index as u32 }, random)
}

fn spot_in(mesh: &NavMesh, poly: Poly, random: &mut Rng) -> Option<Spot> {
    let triangle = weighted(fan_of(mesh, poly), area_of, random)?;
    Some(mesh.spot(poly, point_in(triangle, random)))
}

fn fan_of(mesh: &NavMesh, poly: Poly) -> impl Iterator<Item = [DVec2; 3]> + Clone {
    let ring = mesh.ring(poly);
    ring[1..].windows(2).map(|pair| [ring[0].at, pair[0].at, pair[1].at])
}

fn area_of(&[a, b, c]: &[DVec2; 3]) -> f64 {
    (b - a).perp_dot(c - a) / 2.0
}

fn point_in([a, b, c]: [DVec2; 3], random: &mut Rng) -> DVec2 {
    let (s, t) = random_shares(random);
    a + (b - a) * s + (c - a) * t
}

fn weighted<T>(choices: impl Iterator<Item = T> + Clone, weight: impl Fn(&T) -> f64, random: &mut Rng) -> Option<T> {
    let mut left = random.f64() * choices.clone().map(|choice| weight(&choice)).sum::<f64>();
    let mut chosen = None;
    for choice in choices {
        left -= weight(&choice);
        chosen = Some(choice);
        if left < 0.0 {
            break;
        }
    }
    chosen
}
