//! Local queries: the nearest point, rays, sliding along walls, clearance and random points.

use glam::DVec2;
use rustc_hash::FxHashSet;

use super::{Edge, NavMesh, Poly, PolygonId, Spot};
use crate::geometry::{NEAR, Point, Side, closest_on_segment, crossing, distance_to_segment, side};

/// A point on a mesh.
///
/// ```
/// # let mut scene = navscope::Scene::default();
/// # scene.add(navscope::Piece::floor(navscope::Shape::rectangle([0.0, 0.0], [21.0, 11.0], 0.0)));
/// let mesh = scene.bake()?; // which ends at x = 10
/// let start = mesh.nearest([9.0, 0.0, 0.0], 1.0).expect("there is ground");
/// let end = mesh.move_along_surface(start, [11.0, 0.0, 1.0]);
/// assert_eq!(end.position, [10.0, 0.0, 1.0]);
/// # Ok::<(), navscope::BakeError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Location {
    /// Where it is.
    pub position: [f64; 3],
    /// The polygon that it is in.
    pub polygon: PolygonId,
}

/// A point on the edge of a mesh.
///
/// ```
/// # let mut scene = navscope::Scene::default();
/// # scene.add(navscope::Piece::floor(navscope::Shape::rectangle([0.0, 0.0], [21.0, 11.0], 0.0)));
/// let mesh = scene.bake()?; // which ends at x = 10
/// let start = mesh.nearest([0.0, 0.0, 0.0], 1.0).expect("there is ground");
/// let hit = mesh.raycast(start, [50.0, 0.0, 0.0]).expect("there is a wall");
/// assert_eq!((hit.distance, hit.normal), (10.0, [-1.0, 0.0, 0.0]));
/// assert_eq!(mesh.distance_to_wall(start, 20.0).map(|hit| hit.distance), Some(5.0));
/// # Ok::<(), navscope::BakeError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Where it is.
    pub position: [f64; 3],
    /// Level, of length 1, and pointing into the mesh.
    pub normal: [f64; 3],
    /// How far it is from the query's start, seen from above.
    pub distance: f64,
}

impl NavMesh {
    /// The nearest point of the mesh, if there is one within `reach`, which may be infinite.
    pub fn nearest(&self, point: impl Into<Point>, reach: f64) -> Option<Location> {
        self.locate(point.into(), reach).map(|spot| location(self, spot))
    }

    /// The first wall on the straight way from `from` to `toward`, or `None` if the way is clear. Grazing a wall is
    /// no hit. The walls are the mesh's, so the agent's radius is already allowed for.
    ///
    /// Like the other queries from a [`Location`], this finds `from` again by position if its polygon is stale.
    pub fn raycast(&self, from: Location, toward: impl Into<Point>) -> Option<Hit> {
        let start = refresh(self, from)?;
        cast(self, start, toward.into().plan).map(|(spot, wall)| hit(start, spot, &wall))
    }

    /// Moves from `from` as near to `toward` as the ground allows, sliding along walls. It is meant for one step of
    /// a character: it looks no farther than the circle whose diameter is that step.
    pub fn move_along_surface(&self, from: Location, toward: impl Into<Point>) -> Location {
        let target = toward.into().plan;
        match refresh(self, from) {
            Some(start) if target.is_finite() => location(self, slide(self, start, target, |_| true)),
            _ => from,
        }
    }

    /// The nearest edge of the mesh, if there is one within `reach`. The level's own wall is the agent's radius
    /// farther.
    pub fn distance_to_wall(&self, from: Location, reach: f64) -> Option<Hit> {
        let start = refresh(self, from)?;
        nearest_wall(self, start, reach).map(|(spot, wall)| hit(start, spot, &wall))
    }

    /// A point drawn evenly from the whole mesh, the same for the same seed. `None` if the mesh is empty.
    pub fn random_point(&self, seed: u64) -> Option<Location> {
        random_spot(self, &mut fastrand::Rng::with_seed(seed)).map(|spot| location(self, spot))
    }
}

fn weighted<T: Copy>(choices: Vec<(T, f64)>, random: &mut fastrand::Rng) -> Option<T> {
    let mut left = random.f64() * choices.iter().map(|choice| choice.1).sum::<f64>();
    let chosen = choices.iter().find(|choice| {
        left -= choice.1;
        left < 0.0
    });
    chosen.or(choices.last()).map(|choice| choice.0)
}

fn hit(start: Spot, spot: Spot, wall: &Edge) -> Hit {
    let inward = (wall.end - wall.start).perp().normalize();
    Hit { position: spot.position().into(), normal: [inward.x, 0.0, inward.y], distance: start.at.distance(spot.at) }
}

fn location(mesh: &NavMesh, spot: Spot) -> Location {
    Location { position: spot.position().into(), polygon: mesh.id_of(spot.poly) }
}

fn refresh(mesh: &NavMesh, location: Location) -> Option<Spot> {
    let point = Point::from(location.position);
    let known = mesh.resolve(location.polygon).map(|poly| mesh.closest_in(poly, point.plan));
    known.filter(|spot| spot.at.distance(point.plan) <= NEAR).or_else(|| mesh.locate(point, f64::INFINITY))
}

/// Where a ray stops, and on which wall. Through a vertex it tries both ways round, since one may be open.
fn cast(mesh: &NavMesh, start: Spot, target: DVec2) -> Option<(Spot, Edge)> {
    // A start on a corner may have to go more than half way round it.
    let mut pending = flood(mesh, start.poly, |edge| distance_to_segment(edge.start, edge.end, start.at) <= NEAR);
    let mut seen = FxHashSet::from_iter(pending.iter().copied());
    let mut farthest: Option<(Spot, Edge)> = None;
    while let Some(poly) = pending.pop() {
        let mut facing = mesh.edges(poly).filter(|edge| side(edge.start, edge.end, target) == Side::Right).peekable();
        facing.peek()?;
        let on_ray = |edge: &Edge| {
            side(start.at, target, edge.start) != Side::Left && side(start.at, target, edge.end) != Side::Right
        };
        // A ray along an edge is in the polygons on both sides, and either may be the one that goes on.
        let runs_along = |edge: &Edge| {
            let ends = [edge.start, edge.end];
            let is_met = ends.iter().any(|&end| distance_to_segment(start.at, target, end) <= NEAR);
            is_met && ends.iter().all(|&end| side(start.at, target, end) == Side::On)
        };
        pending.extend(
            mesh.edges(poly).filter(runs_along).filter_map(|edge| edge.neighbor).filter(|&next| seen.insert(next)),
        );
        for edge in facing.filter(on_ray) {
            if let Some(next) = edge.neighbor {
                pending.extend(seen.insert(next).then_some(next));
                continue;
            }
            let at = crossing(edge.start, edge.end, start.at, target);
            if farthest.is_none_or(|(spot, _)| spot.at.distance_squared(start.at) < at.distance_squared(start.at)) {
                farthest = Some((mesh.spot(poly, at), edge));
            }
        }
    }
    farthest
}

/// The nearest point to `target` that can be reached nearby, over polygons that are open.
pub fn slide(mesh: &NavMesh, start: Spot, target: DVec2, is_open: impl Fn(Poly) -> bool) -> Spot {
    let (middle, reach) = (start.at.midpoint(target), start.at.distance(target) / 2.0 + NEAR);
    let (mut best, mut reached) = ((start.poly, start.at), smallvec::SmallVec::<[Poly; 16]>::from_slice(&[start.poly]));
    let mut done = 0;
    while let Some(&poly) = reached.get(done) {
        let at = mesh.closest_in_plan(poly, target);
        if at == target {
            return mesh.spot(poly, at);
        } else if at.distance_squared(target) < best.1.distance_squared(target) {
            best = (poly, at);
        }
        for portal in mesh.portals(poly) {
            if distance_to_segment(portal.left, portal.right, middle) <= reach
                && !reached.contains(&portal.to)
                && is_open(portal.to)
            {
                reached.push(portal.to);
            }
        }
        done += 1;
    }
    mesh.spot(best.0, best.1)
}

pub fn nearest_wall(mesh: &NavMesh, start: Spot, mut reach: f64) -> Option<(Spot, Edge)> {
    let mut best = None;
    flood(mesh, start.poly, |edge| {
        let at = closest_on_segment(edge.start, edge.end, start.at);
        let is_near = at.distance(start.at) <= reach;
        if is_near && edge.neighbor.is_none() {
            (reach, best) = (at.distance(start.at), Some((mesh.spot(edge.owner, at), *edge)));
        }
        is_near
    });
    best
}

/// Floods from `start` over the edges that `crosses` accepts, and returns the polygons reached. `crosses` is called for
/// every edge of each.
pub fn flood(mesh: &NavMesh, start: Poly, mut crosses: impl FnMut(&Edge) -> bool) -> Vec<Poly> {
    let mut seen = FxHashSet::from_iter([start]);
    let mut reached = vec![start];
    let mut done = 0;
    while let Some(&poly) = reached.get(done) {
        for edge in mesh.edges(poly) {
            if crosses(&edge) {
                reached.extend(edge.neighbor.filter(|&next| seen.insert(next)));
            }
        }
        done += 1;
    }
    reached
}

pub fn random_spot(mesh: &NavMesh, random: &mut fastrand::Rng) -> Option<Spot> {
    let slots = mesh.slots.iter().enumerate().map(|(slot, held)| (slot, held.patch.tile.part_areas.iter().sum()));
    let slot = weighted(slots.collect(), random)?;
    let poly = weighted(mesh.polys_of_slot(slot).map(|poly| (poly, mesh.area_of(poly))).collect(), random)?;
    let ring = mesh.ring(poly);
    let fan = ring[1..].windows(2).map(|pair| [pair[0].at - ring[0].at, pair[1].at - ring[0].at]);
    let [u, v] = weighted(fan.map(|[u, v]| ([u, v], u.perp_dot(v))).collect(), random)?;
    let (s, t) = crate::geometry::space::random_shares(random);
    Some(mesh.spot(poly, ring[0].at + u * s + v * t))
}
