//! Local queries: the nearest point, rays, sliding along walls and clearance.
//!
//! Rays, steps and random points allocate nothing, unless a step covers more than 64 polygons, or a ray runs along the
//! edges of that many. None of them follows a link.

use glam::DVec2;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Edge, NavMesh, Poly, PolygonId, Spot};
use crate::geometry::{IntoPoint, NEAR, Point, Side, closest_on_segment, crossing, distance_to_segment, side};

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
    ///
    /// This and the next five methods take all ground to be open. [`Self::filtered`] has them with a filter.
    pub fn nearest<N>(&self, point: impl IntoPoint<N>, reach: f64) -> Option<Location> {
        Surface::whole(self).nearest(point.into_point(), reach)
    }

    /// The first wall on the straight way from `from` to `toward`, or `None` if the way is clear. Grazing a wall is
    /// no hit. The walls are the mesh's, so the agent's radius is already allowed for.
    ///
    /// Like the other queries from a [`Location`], this finds `from` again by position if its polygon is stale.
    pub fn raycast<N>(&self, from: Location, toward: impl IntoPoint<N>) -> Option<Hit> {
        Surface::whole(self).raycast(from, toward.into_point())
    }

    /// Moves from `from` as near to `toward` as the ground allows, sliding along walls. It is meant for one step of
    /// a character: it looks no farther than the circle whose diameter is that step.
    pub fn move_along_surface<N>(&self, from: Location, toward: impl IntoPoint<N>) -> Location {
        Surface::whole(self).move_along(from, toward.into_point())
    }

    /// The nearest edge of the mesh, if there is one within `reach`. The level's own wall is the agent's radius
    /// farther.
    pub fn distance_to_wall(&self, from: Location, reach: f64) -> Option<Hit> {
        Surface::whole(self).distance_to_wall(from, reach)
    }

    /// A point drawn evenly from the whole mesh, the same for the same seed. `None` if the mesh is empty.
    pub fn random_point(&self, seed: u64) -> Option<Location> {
        Surface::whole(self).random_point(seed)
    }

    /// A point within `radius` of `from`, seen from above, drawn evenly from the ground that can be walked to without
    /// leaving that circle. It is the same for the same seed.
    pub fn random_point_near(&self, from: Location, radius: f64, seed: u64) -> Location {
        Surface::whole(self).random_point_near(from, radius, seed)
    }
}

/// A mesh, with a test of which polygons are open. The edge of one that is shut is a wall.
#[derive(Clone, Copy)]
pub struct Surface<'a, F> {
    pub mesh: &'a NavMesh,
    pub is_open: F,
}

impl<'a> Surface<'a, fn(Poly) -> bool> {
    pub fn whole(mesh: &'a NavMesh) -> Surface<'a, impl Fn(Poly) -> bool> {
        Surface { mesh, is_open: |_| true }
    }
}

impl<F: Fn(Poly) -> bool> Surface<'_, F> {
    pub fn nearest(&self, point: Point, reach: f64) -> Option<Location> {
        let spot = self.mesh.locate_where(point, reach, |_| true, |spot| (self.is_open)(spot.poly))?;
        Some(self.mesh.location_of(spot))
    }

    pub fn raycast(&self, from: Location, toward: Point) -> Option<Hit> {
        let start = self.mesh.spot_of(from).filter(|_| toward.plan.is_finite())?;
        self.cast(start, toward.plan).map(|(spot, wall)| hit(start, spot, &wall))
    }

    pub fn move_along(&self, from: Location, toward: Point) -> Location {
        match self.mesh.spot_of(from) {
            Some(start) if toward.plan.is_finite() => self.mesh.location_of(self.slide(start, toward.plan)),
            _ => from,
        }
    }

    pub fn distance_to_wall(&self, from: Location, reach: f64) -> Option<Hit> {
        let start = self.mesh.spot_of(from)?;
        self.nearest_wall(start, reach).map(|(spot, wall)| hit(start, spot, &wall))
    }

    /// The open polygon across an edge.
    #[inline]
    pub fn beyond(&self, edge: &Edge) -> Option<Poly> {
        edge.neighbor.filter(|&next| (self.is_open)(next))
    }

    /// Where a ray stops, and on which wall. Through a vertex it tries both ways round, since one may be open.
    fn cast(&self, start: Spot, target: DVec2) -> Option<(Spot, Edge)> {
        let mesh = self.mesh;
        let mut front = Front::at(start.poly);
        let mut farthest: Option<(Spot, Edge)> = None;
        while let Some(poly) = front.next() {
            let mut holds_target = true;
            let mut clean_exit = None;
            let last = mesh.ring(poly).len() - 1;
            let first_side = side(start.at, target, mesh.ring(poly)[0].at);
            let mut end_side = first_side;
            for (index, edge) in mesh.edges(poly).enumerate() {
                let start_side = end_side;
                end_side = if index == last { first_side } else { side(start.at, target, edge.end) };
                let is_facing = side(edge.start, edge.end, target) == Side::Right;
                holds_target &= !is_facing;
                if start_side == end_side && start_side != Side::On {
                    continue;
                }
                let is_exit = is_facing && start_side != Side::Left && end_side != Side::Right;
                let is_clean = start_side != Side::On && end_side != Side::On;
                match self.beyond(&edge) {
                    Some(next) if is_exit && is_clean => clean_exit = Some(next),
                    Some(next) if is_exit || !is_clean && runs_by(&edge, [start.at, target]) => front.add(next),
                    None if is_exit => {
                        let at = crossing(edge.start, edge.end, start.at, target);
                        let reached = |at: DVec2| at.distance_squared(start.at);
                        if farthest.is_none_or(|(spot, _)| reached(spot.at) < reached(at)) {
                            farthest = Some((mesh.spot(poly, at), edge));
                        }
                    }
                    _ => {}
                }
            }
            if holds_target {
                return None;
            }
            clean_exit.into_iter().for_each(|next| front.go_on(next, mesh));
        }
        farthest
    }

    /// The nearest point to `target` that can be reached nearby.
    pub fn slide(&self, start: Spot, target: DVec2) -> Spot {
        let mesh = self.mesh;
        let middle = start.at.midpoint(target);
        let mut best = (start.poly, start.at);
        let mut front = Front::at(start.poly);
        while let Some(poly) = front.next() {
            let at = mesh.closest_in_plan(poly, target);
            if at == target {
                return mesh.spot(poly, at);
            } else if at.distance_squared(target) < best.1.distance_squared(target) {
                best = (poly, at);
            }
            let reach = start.at.distance(target) / 2.0 + NEAR;
            for edge in mesh.edges(poly) {
                let is_near = |_: &Poly| {
                    closest_on_segment(edge.start, edge.end, middle).distance_squared(middle) <= reach * reach
                };
                // From shut ground any way leads out.
                let next = if (self.is_open)(poly) { self.beyond(&edge) } else { edge.neighbor };
                next.filter(is_near).into_iter().for_each(|next| front.add(next));
            }
        }
        mesh.spot(best.0, best.1)
    }

    pub fn nearest_wall(&self, start: Spot, mut reach: f64) -> Option<(Spot, Edge)> {
        let mut best = None;
        flood(self.mesh, start.poly, |edge| {
            let at = closest_on_segment(edge.start, edge.end, start.at);
            let is_near = at.distance(start.at) <= reach;
            let is_wall = self.beyond(edge).is_none();
            if is_near && is_wall {
                reach = at.distance(start.at);
                best = Some((self.mesh.spot(edge.owner, at), *edge));
            }
            is_near && !is_wall
        });
        best
    }
}

/// Whether a ray begins at an end of an edge, or runs along it. It is then in the polygons on both sides, and either
/// may be the one that goes on.
fn runs_by(edge: &Edge, [from, to]: [DVec2; 2]) -> bool {
    let ends = [edge.start, edge.end];
    let is_along = ends.iter().all(|&end| side(from, to, end) == Side::On);
    distance_to_segment(edge.start, edge.end, from) <= NEAR
        || is_along && ends.iter().any(|&end| distance_to_segment(from, to, end) <= NEAR)
}

/// The polygons that a local query has met, in that order. There are seldom more than fit on the stack.
struct Front {
    met: SmallVec<[Poly; 64]>,
    done: usize,
    forgotten: usize,
}

impl Front {
    #[inline]
    fn at(poly: Poly) -> Self {
        let mut met = SmallVec::new();
        met.push(poly);
        Self { met, done: 0, forgotten: 0 }
    }

    #[inline]
    fn next(&mut self) -> Option<Poly> {
        let poly = *self.met.get(self.done)?;
        self.done += 1;
        Some(poly)
    }

    #[inline]
    fn add(&mut self, poly: Poly) {
        if !self.met.contains(&poly) {
            self.met.push(poly);
        }
    }

    /// Follows a ray through the middle of an edge. If that is its only way on, it cannot come back to what it has met.
    #[inline]
    fn go_on(&mut self, next: Poly, mesh: &NavMesh) {
        // The faces of a mesh that was read may lead round and round.
        if self.done == self.met.len() && self.forgotten < mesh.polygon_count() {
            self.met.clear();
            self.done = 0;
            self.forgotten += 1;
        }
        self.add(next);
    }
}

fn hit(start: Spot, spot: Spot, wall: &Edge) -> Hit {
    let inward = (wall.end - wall.start).perp().normalize();
    Hit { position: spot.position().into(), normal: [inward.x, 0.0, inward.y], distance: start.at.distance(spot.at) }
}

impl NavMesh {
    pub(crate) fn location_of(&self, spot: Spot) -> Location {
        Location { position: spot.position().into(), polygon: self.id_of(spot.poly) }
    }

    /// Finds a location again by its position, if its polygon is stale.
    pub(crate) fn spot_of(&self, location: Location) -> Option<Spot> {
        let point = Point::from(location.position);
        let holds_it = |&poly: &Poly| self.closest_in_plan(poly, point.plan).distance(point.plan) <= NEAR;
        let known = self.resolve(location.polygon).filter(holds_it);
        known
            .map(|poly| Spot { poly, at: point.plan, height: location.position[1] })
            .or_else(|| self.locate(point, f64::INFINITY))
    }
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
