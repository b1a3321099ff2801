//! Laying a polygon on the ground: triangles within it that follow the heights.
//!
//! Points are added along its edges, in the same way from both sides, and then inside it wherever the error is worst,
//! as in Garland and Heckbert, "Fast Polygonal Approximation of Terrains and Height Fields" (1995). The mesh passes half
//! way up each step, so a flight of stairs is one ramp.

mod delaunay;
mod heights;

use std::cell::OnceCell;
use std::collections::VecDeque;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::geometry::Interval;
use crate::geometry::convex::{Plane, middle, within};
use crate::geometry::space::{Triangle, off_the_chord, raised};
use crate::geometry::{Bounds, cycle, douglas_peucker};
use crate::mesh::Detail;
pub use heights::{HeightIndex, Heights};

/// A point nearer than this to another, or to the polygon's edge, would only make a sliver.
const ROOM: f64 = 0.004;

/// Places are measured from the tile's centre.
pub struct Drape<'a> {
    pub heights: Heights<'a>,
    /// How far the mesh may be from the ground.
    pub tolerance: f64,
    /// Within this distance of a step the mesh may be farther off, since it cannot lie on both treads.
    pub landing: f64,
}

impl Drape<'_> {
    /// The detail of a convex ring, and its greatest distance from the ground. There is no detail if the fan of the
    /// ring's corners is close enough.
    pub fn polygon(&self, ring: &[DVec3]) -> (Option<Detail>, f64) {
        let mut points = Vec::new();
        let mut error = 0.0;
        if self.heights.is_level() {
            return (None, 0.0);
        }
        cycle(ring).for_each(|edge| self.add_edge(edge, &mut points));
        let mut fan = ring[1..].windows(2).map(|pair| [ring[0], pair[0], pair[1]]);
        if points.len() == ring.len() && fan.all(|it| self.worst_in(it, ring, &mut error).is_none()) {
            return (None, error);
        }
        let mut detail = Detail::of_ring(points);
        let mut unseen: VecDeque<u32> = (0..detail.facets.len() as u32).collect();
        let mut errors: Vec<Option<f64>> = vec![None; detail.facets.len()];
        while let Some(facet) = unseen.pop_front() {
            let error = errors[facet as usize].insert(0.0);
            if let Some(worst) = self.worst_in(detail.triangle(facet as usize), ring, error) {
                errors.extend([Some(0.0); 2]);
                detail.insert(facet, worst, |changed| unseen.extend(errors[changed as usize].take().map(|_| changed)));
            }
        }
        (Some(detail), errors.into_iter().flatten().fold(0.0, f64::max))
    }

    /// The height that the mesh should have at a place of a fragment, and how far it may be from that.
    fn target(&self, place: DVec2, fragment: u32) -> (f64, f64) {
        let own = &self.heights.surface()[fragment];
        let range = if own.has_steps { self.heights.range_at(place) } else { Interval::at(own.plane.at(place)) };
        (range.middle(), self.leeway(place) - (range.to - range.from) / 2.0)
    }

    /// How far the mesh may be from any ground at a place.
    fn leeway(&self, place: DVec2) -> f64 {
        self.heights.step_near(place, self.landing, self.tolerance).midpoint(self.tolerance)
    }

    /// Adds an edge's first corner and the points along it.
    pub fn add_edge(&self, [from, to]: [DVec3; 2], points: &mut Vec<DVec3>) {
        let is_reversed = (to.x, to.z) < (from.x, from.z);
        let (first, last) = if is_reversed { (to, from) } else { (from, to) };
        let (heading, length) = (last - first).xz().normalize_and_length();
        let line = Plane::left_of([first.xz(), last.xz()]);
        let place = |along: f64| first.xz() + heading * along;
        let mut samples: Vec<(f64, u32)> = Vec::new();
        self.heights.near(Bounds::of([first.xz(), last.xz()]), |fragment, ring| {
            let bounds = self.heights.surface()[fragment].bounds.grown(1e-7);
            if is_behind(bounds, &line) || is_behind(bounds, &-line) {
                return;
            }
            let Interval { from, to } = chord(ring, first.xz(), heading);
            let beyond = 1.01 * self.landing;
            let landings =
                [from + beyond, to - beyond].into_iter().filter(|_| self.heights.surface()[fragment].has_steps);
            let alongs = [from, to].into_iter().chain(landings).filter(|along| (from..=to).contains(along));
            samples.extend(alongs.filter(|along| (ROOM..length - ROOM).contains(along)).map(|along| (along, fragment)));
        });
        samples.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let height = |&(along, fragment): &(f64, u32)| self.heights.surface()[fragment].plane.at(place(along));
        samples.dedup_by(|later, earlier| later.0 - earlier.0 < 1e-6 && (height(later) - height(earlier)).abs() < 1e-4);
        // Most samples are close enough by their own fragment's height, and then no step need be looked for.
        let targets: Vec<OnceCell<(f64, f64)>> = vec![OnceCell::new(); samples.len()];
        let sample = |index: usize| match samples.get(index.wrapping_sub(1)) {
            Some(&(along, fragment)) => {
                let (height, leeway) = *targets[index - 1].get_or_init(|| self.target(place(along), fragment));
                ([along, height], leeway)
            }
            None => (if index == 0 { [0.0, first.y] } else { [length, last.y] }, 0.0),
        };
        let excess = |ends: [usize; 2], index: usize| {
            let ends = ends.map(|end| sample(end).0);
            let along = samples[index - 1].0;
            let is_close = off_the_chord(ends, [along, height(&samples[index - 1])]) <= self.tolerance;
            if is_close || ends.iter().any(|end| (end[0] - along).abs() < ROOM) {
                return 0.0;
            }
            let (target, leeway) = sample(index);
            off_the_chord(ends, target) - leeway
        };
        points.push(from);
        let known = points.len();
        douglas_peucker(samples.len() + 2, excess, |index| {
            points.push(raised(place(samples[index - 1].0), sample(index).0[1]))
        });
        if is_reversed {
            points[known..].reverse();
        }
    }

    /// The point that a triangle of a polygon needs most, if it is anywhere too far from the ground. Raises `error` to
    /// its greatest distance from the ground.
    fn worst_in(&self, triangle: Triangle, polygon: &[DVec3], error: &mut f64) -> Option<DVec3> {
        let plan = triangle.map(DVec3::xz);
        if (plan[1] - plan[0]).perp_dot(plan[2] - plan[0]) <= 1e-9 {
            return None;
        }
        let mesh = Plane::through(triangle);
        let sides = [0, 1, 2].map(|it| Plane::left_of([plan[it], plan[(it + 1) % 3]]));
        let has_room = |place: DVec2| {
            plan.iter().all(|corner| corner.distance(place) >= ROOM)
                && cycle(polygon).all(|edge| Plane::left_of(edge.map(DVec3::xz)).at(place) >= ROOM)
        };
        let mut worst = None;
        let mut most = 0.0;
        self.heights.near(Bounds::of(plan), |fragment, ring| {
            let own = &self.heights.surface()[fragment];
            let known = error.min(self.tolerance + most);
            let rise = mesh - own.plane;
            let farthest = rise.at(own.bounds.center()).abs() + rise.gradient.abs().dot(own.bounds.size()) / 2.0;
            if farthest <= known || sides.iter().any(|side| is_behind(own.bounds, side)) {
                return;
            }
            let part = within(ring, &sides);
            if part.len() < 3 {
                return;
            }
            // The error is greatest at a corner of the part. But at a step that is allowed, so the middle is tried too.
            let inner = own.has_steps.then(|| middle(&part));
            for place in part.into_iter().chain(inner) {
                let distance = rise.at(place).abs();
                *error = error.max(distance);
                if distance - self.tolerance > most && has_room(place) {
                    let excess = distance - self.leeway(place);
                    if excess > most {
                        worst = Some((place, fragment));
                        most = excess;
                    }
                }
            }
        });
        worst.map(|(place, fragment)| raised(place, self.target(place, fragment).0))
    }
}

/// Whether a rectangle has nothing on the positive side of a line.
#[inline]
fn is_behind(bounds: Bounds, line: &Plane) -> bool {
    line.at(bounds.center()) + line.gradient.abs().dot(bounds.max - bounds.min) / 2.0 <= 0.0
}

/// The stretch of a line that is in a convex ring, measured from `start`.
#[inline]
fn chord(ring: &[DVec2], start: DVec2, heading: DVec2) -> Interval {
    let local = |corner: DVec2| DVec2::new(heading.dot(corner - start), heading.perp_dot(corner - start));
    let mut chord = Interval::EMPTY;
    let Some(mut from) = ring.last().copied().map(local) else { return chord };
    for to in ring.iter().copied().map(local) {
        if to.y.abs() < 1e-7 {
            chord = chord.including(to.x);
        } else if from.y * to.y < 0.0 {
            chord = chord.including(from.x + (to.x - from.x) * from.y / (from.y - to.y));
        }
        from = to;
    }
    chord
}
