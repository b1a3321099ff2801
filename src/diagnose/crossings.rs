//! The stretches of an abler agent's route on which it leaves the ground that this agent can reach.

use glam::{DVec3, Vec3Swizzles};

use super::blockage::samples_of;
use super::trial::stands;
use crate::geometry::{Bounds, Point};
use crate::mesh::{NavMesh, Spot, islands_reached};
use crate::path::Route;
use crate::world::Baked;

/// A long route is looked at in this many places, besides its corners.
const MOST_SAMPLES: f64 = 400.0;

/// A way from one island to the next.
#[derive(Clone, Debug)]
pub struct Crossing {
    pub ends: [Point; 2],
    /// `None` for an end of the whole route that is off the mesh.
    pub islands: [Option<usize>; 2],
    /// Points along it.
    pub way: Vec<DVec3>,
}

impl Crossing {
    /// All the ground that bears on it, for an agent of this radius.
    pub fn region(&self, radius: f64) -> Bounds {
        let ends = self.ends.map(|end| end.plan);
        Bounds::of(self.way.iter().map(|at| at.xz()).chain(ends)).grown(1.2 * radius + 0.01)
    }
}

/// `route` joins `ends` in some other bake. `mesh` is that of `baked`, without what the query excludes.
pub fn crossings(baked: &Baked, mesh: &NavMesh, route: &Route, ends: [Point; 2]) -> Vec<Crossing> {
    // A thinner agent passes nearer to walls than this mesh comes.
    let reach = 1.1 * mesh.body.radius + baked.tolerances().iter().sum::<f64>() + 0.01;
    let footing = |at: DVec3| mesh.snap(Point { height: baked.has_heights().then_some(at.y), ..at.into() }, reach);
    let stands_at = |end: Point| stands(baked, mesh, end, mesh.body.snap);
    let samples = samples_of(route, (reach / 2.0).max(route.length() / MOST_SAMPLES));
    let mut stops: Vec<(usize, Option<Spot>)> = vec![(0, stands_at(ends[0]))];
    stops.extend(samples.iter().enumerate().filter_map(|(index, &at)| Some((index, Some(footing(at)?)))));
    stops.push((samples.len() - 1, stands_at(ends[1])));

    let mut crossings = Vec::new();
    let mut from = 0;
    while from + 1 < stops.len() {
        let reached = islands_reached(mesh, stops[from].1.map(|spot| spot.poly), |_| true);
        let is_reached = |stop: &(usize, Option<Spot>)| stop.1.is_some_and(|spot| reached[mesh.island_of(spot.poly)]);
        // Earlier places may be as tight, but they have a way round.
        let last = stops.iter().rposition(is_reached).map_or(from, |last| last.max(from));
        let [(first, near), (end, far)] = match stops.get(last + 1) {
            Some(&next) => [stops[last], next],
            None => break,
        };
        let point = |spot: Option<Spot>, end: usize| spot.map_or(ends[end], |spot| mesh.point_of(spot));
        crossings.push(Crossing {
            ends: [point(near, 0), point(far, 1)],
            islands: [near, far].map(|spot| spot.map(|spot| mesh.island_of(spot.poly))),
            way: samples[first..=end].to_vec(),
        });
        from = last + 1;
    }
    crossings
}
