//! Cutting convex polygons out of another, which leaves convex parts.

use glam::DVec2;
use smallvec::SmallVec;

use super::{Convex, Plane, SLIVER, is_outside, tidied};
use crate::geometry::{Bounds, Interval, cycle};

/// Reports the convex parts of a ring that are outside a counter-clockwise polygon.
pub fn outside(ring: Convex, polygon: &[DVec2], report: &mut impl FnMut(Convex)) {
    if is_outside(polygon, &ring) {
        return report(ring);
    }
    let mut inner = ring;
    for edge in edges_from(polygon, longest_edge(polygon).0) {
        let [inside, outside] = split(inner, Plane::left_of(edge));
        outside.into_iter().for_each(&mut *report);
        let Some(inside) = inside else { return };
        inner = inside;
    }
}

/// A ring's longest edge, and that edge's length squared.
#[inline]
fn longest_edge(ring: &[DVec2]) -> (usize, f64) {
    let lengths = cycle(ring).map(|[a, b]| a.distance_squared(b)).enumerate();
    lengths.fold((0, 0.0), |longest, edge| if edge.1 > longest.1 { edge } else { longest })
}

/// One edge of a ring, and then the others from both sides of it. If it is the long side of a thin wall, the far side
/// comes after the ends, and cuts no sliver along the wall's line.
#[inline]
fn edges_from(ring: &[DVec2], first: usize) -> impl Iterator<Item = [DVec2; 2]> {
    let count = ring.len();
    let wrapped = move |index: usize| if index >= count { index - count } else { index };
    (0..count).map(move |turn| {
        let edge = wrapped(first + if turn % 2 == 0 { wrapped(count - turn / 2) } else { turn.div_ceil(2) });
        [ring[edge], ring[wrapped(edge + 1)]]
    })
}

/// A polygon to cut out of others.
pub struct Cutter {
    /// Counter-clockwise.
    pub ring: Convex,
    pub bounds: Bounds,
    /// Its longest edge, and that edge's length squared.
    longest: (usize, f64),
}

impl Cutter {
    /// `ring` may run either way. `None` if it is only a sliver.
    #[inline]
    pub fn new(ring: Convex) -> Option<Self> {
        let ring = tidied(ring)?;
        let longest = longest_edge(&ring);
        Some(Self { bounds: Bounds::of(ring.iter().copied()), ring, longest })
    }

    /// Whether it takes more than a sliver from a ring with these bounds.
    #[inline]
    fn cuts(&self, ring: &[DVec2], bounds: Bounds) -> bool {
        self.bounds.grown(-SLIVER).overlaps(bounds) && !is_outside(ring, &self.ring) && !is_outside(&self.ring, ring)
    }
}

/// What became of a part of a carved polygon.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Carved {
    Covered,
    Left,
}

/// Cuts a polygon into convex parts, and reports each with whether a cutter covers it.
pub fn carve(ring: Convex, cutters: &[Cutter], mut report: impl FnMut(Convex, Carved)) {
    carve_with(ring, &cutters.iter().collect::<SmallVec<[&Cutter; 16]>>(), &mut report);
}

fn carve_with(ring: Convex, cutters: &[&Cutter], report: &mut impl FnMut(Convex, Carved)) {
    let bounds = Bounds::of(ring.iter().copied());
    let mut meeting: SmallVec<[&Cutter; 16]> = cutters.iter().copied().filter(|it| it.cuts(&ring, bounds)).collect();
    // The longest goes first, since it may cover all that the others would cut.
    let Some(first) = (0..meeting.len()).max_by(|&a, &b| meeting[a].longest.1.total_cmp(&meeting[b].longest.1)) else {
        return report(ring, Carved::Left);
    };
    let mut covered = ring;
    let cutter = meeting.swap_remove(first);
    for edge in edges_from(&cutter.ring, cutter.longest.0) {
        let [inside, outside] = split(covered, Plane::left_of(edge));
        if let Some(outside) = outside {
            carve_with(outside, &meeting, report);
        }
        let Some(inside) = inside else { return };
        covered = inside;
    }
    report(covered, Carved::Covered);
}

/// What the cutters leave of a polygon.
pub fn uncovered(ring: Convex, cutters: &[Cutter]) -> SmallVec<[Convex; 2]> {
    let mut parts = SmallVec::new();
    carve(ring, cutters, |part, carved| parts.extend((carved == Carved::Left).then_some(part)));
    parts
}

/// The parts on the positive and the negative side of a line. A corner that is nearly on the line goes to both.
#[inline]
fn split(ring: Convex, line: Plane) -> [Option<Convex>; 2] {
    let depth = |corner: DVec2| Some(line.at(corner)).filter(|depth| depth.abs() > SLIVER).unwrap_or(0.0);
    let Interval { from: least, to: most } = Interval::of(ring.iter().map(|&corner| line.at(corner)));
    if least >= -SLIVER {
        return [Some(ring), None];
    } else if most <= SLIVER {
        return [None, Some(ring)];
    }
    let mut positive = Convex::new();
    let mut negative = Convex::new();
    let mut from = ring[ring.len() - 1];
    let mut before = depth(from);
    for &to in &ring {
        let after = depth(to);
        if before * after < 0.0 {
            let crossing = from + (to - from) * (before / (before - after));
            positive.push(crossing);
            negative.push(crossing);
        }
        if after >= 0.0 {
            positive.push(to);
        }
        if after <= 0.0 {
            negative.push(to);
        }
        from = to;
        before = after;
    }
    [Some(positive), Some(negative)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::convex::middle;
    use crate::geometry::{contains, signed_area};

    #[test]
    fn carved_parts_tile_the_polygon_and_know_what_covers_them() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut place = |size: f64| {
                let point = DVec2::new(random.f64(), random.f64()) * size;
                if seed % 2 == 0 { point.round() } else { point }
            };
            let square = Bounds::of([DVec2::ZERO, DVec2::splat(10.0)]).corners();
            let triangle = |_| {
                let first = place(12.0) - 2.0;
                Cutter::new(Convex::from_slice(&[first, first + place(3.0), first + place(3.0)]))
            };
            let cutters: Vec<_> = (0..seed / 4).filter_map(triangle).collect();
            let mut area = 0.0;
            carve(Convex::from_slice(&square), &cutters, |part, carved| {
                area += signed_area(&part);
                let is_covered = cutters.iter().any(|cutter| contains(cycle(&cutter.ring), middle(&part)));
                assert!(is_covered == (carved == Carved::Covered) || signed_area(&part) < 1e-3, "seed {seed}");
            });
            assert!((area - 100.0).abs() < 1e-6, "seed {seed}: {area}");
        }
    }
}
