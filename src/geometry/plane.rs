//! Floating-point predicates and constructions, for queries on a finished mesh.

use glam::DVec2;

/// Points this close count as one: above the rounding of an `f64` at the largest coordinate (2e-9), and far below
/// the lattice's step (1e-4).
pub const NEAR: f64 = 1e-8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    On,
    Right,
}

/// Where `point` lies, looking from `from` toward `toward`. It is `On` if moving an end by [`NEAR`] would line them up.
#[inline]
pub fn side(from: DVec2, toward: DVec2, point: DVec2) -> Side {
    let (ahead, offset) = (toward - from, point - from);
    let slack = NEAR * (ahead.abs() + offset.abs()).element_sum();
    match ahead.perp_dot(offset) {
        cross if cross > slack => Side::Left,
        cross if cross < -slack => Side::Right,
        _ => Side::On,
    }
}

#[inline]
pub fn closest_on_segment(a: DVec2, b: DVec2, point: DVec2) -> DVec2 {
    let (along, whole) = ((point - a).dot(b - a), a.distance_squared(b));
    if along <= 0.0 {
        a
    } else if along >= whole {
        b
    } else {
        a + (b - a) * (along / whole)
    }
}

#[inline]
pub fn distance_to_segment(a: DVec2, b: DVec2, point: DVec2) -> f64 {
    closest_on_segment(a, b, point).distance(point)
}

/// The point of the segment from `a` to `b` that is nearest to where the line through `from` and `toward` meets it.
#[inline]
pub fn crossing(a: DVec2, b: DVec2, from: DVec2, toward: DVec2) -> DVec2 {
    let ahead = toward - from;
    let share = ahead.perp_dot(from - a) / ahead.perp_dot(b - a);
    if !share.is_finite() {
        closest_on_segment(a, b, from)
    } else if share <= 0.0 {
        a
    } else if share >= 1.0 {
        b
    } else {
        a + (b - a) * share
    }
}

/// `point` reflected in the line through `a` and `b`.
#[inline]
fn mirrored(a: DVec2, b: DVec2, point: DVec2) -> DVec2 {
    let along = b - a;
    point - along.perp() * (2.0 * along.perp_dot(point - a) / along.length_squared())
}

/// The point of the segment from `a` to `b` on the shortest way that touches it, from `from` on its left to `goal`.
#[inline]
pub fn touching(a: DVec2, b: DVec2, from: DVec2, goal: DVec2) -> DVec2 {
    let is_behind = (b - a).perp_dot(goal - a) > 0.0;
    crossing(a, b, from, if is_behind { mirrored(a, b, goal) } else { goal })
}

/// Whether each segment has its ends strictly on opposite sides of the other.
#[inline]
pub fn segments_cross([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> bool {
    let opposite = |sides| matches!(sides, (Side::Left, Side::Right) | (Side::Right, Side::Left));
    opposite((side(a, b, c), side(a, b, d))) && opposite((side(c, d, a), side(c, d, b)))
}

/// Each item of a ring with the one after it.
pub fn cycle<T: Copy>(ring: &[T]) -> impl Iterator<Item = [T; 2]> + Clone {
    (0..ring.len()).map(|index| [ring[index], ring[if index + 1 == ring.len() { 0 } else { index + 1 }]])
}

/// Positive for a counter-clockwise ring.
pub fn signed_area(ring: &[DVec2]) -> f64 {
    cycle(ring).map(|[a, b]| (a - ring[0]).perp_dot(b - ring[0])).sum::<f64>() / 2.0
}

/// Triangles that fill a ring, as positions in it. It may wind either way, and nothing is proved of the result.
pub fn ears(ring: &[DVec2]) -> Vec<[usize; 3]> {
    let flat: Vec<f64> = ring.iter().flat_map(|&corner| (corner - ring[0]).to_array()).collect();
    earcutr::earcut(&flat, &[], 2).unwrap_or_default().as_chunks().0.to_vec()
}

pub fn polyline_length(points: &[DVec2]) -> f64 {
    points.windows(2).fold(0.0, |length, pair| length + pair[0].distance(pair[1]))
}

/// Thins a line of `count` points by Douglas and Peucker's rule, and reports those that stay between its ends, in order.
/// `excess` says by how much a point is too far from the chord between two others.
#[inline]
pub fn douglas_peucker(count: usize, excess: impl Fn([usize; 2], usize) -> f64, mut keep: impl FnMut(usize)) {
    let (mut first, mut ends) = (0, smallvec::SmallVec::<[usize; 16]>::from_slice(&[count - 1]));
    while let Some(&last) = ends.last() {
        let (mut worst, mut most) = (None, 0.0);
        for index in first + 1..last {
            let excess = excess([first, last], index);
            if excess > most {
                (worst, most) = (Some(index), excess);
            }
        }
        if let Some(worst) = worst {
            ends.push(worst);
            continue;
        }
        ends.pop();
        first = last;
        if !ends.is_empty() {
            keep(last);
        }
    }
}

/// The distance from a point to a ring, which is 0 inside it.
pub fn distance_to_ring(ring: &[DVec2], point: DVec2) -> f64 {
    let to_edges = cycle(ring).map(|[a, b]| distance_to_segment(a, b, point));
    if contains(cycle(ring), point) { 0.0 } else { to_edges.fold(f64::MAX, f64::min) }
}

/// Whether the closed curves made of `edges` wind round `point`.
pub fn contains(edges: impl IntoIterator<Item = [DVec2; 2]>, point: DVec2) -> bool {
    let turns = edges.into_iter().map(|[a, b]| match (a.y <= point.y, b.y <= point.y) {
        (true, false) if (b - a).perp_dot(point - a) > 0.0 => 1,
        (false, true) if (b - a).perp_dot(point - a) < 0.0 => -1,
        _ => 0,
    });
    turns.sum::<i64>() != 0
}
