//! The convex hull of points in the plane.

use glam::DVec2;

use super::{Convex, SLIVER};
use crate::geometry::Bounds;

/// The convex hull of some points, by Quickhull. It is a line or a point if they are. A point may be left outside it by
/// as much as its `slack`.
pub fn hull(points: &mut [DVec2], slack: impl Fn(DVec2) -> f64) -> Convex {
    let mut hull = Convex::new();
    let Some(&any) = points.first() else { return hull };
    let axis = Bounds::of(points.iter().copied()).size().max_position();
    let mut first = any;
    let mut last = any;
    for &point in points.iter() {
        first = if point[axis] < first[axis] { point } else { first };
        last = if point[axis] > last[axis] { point } else { last };
    }
    hull.push(first);
    if first != last {
        let rest = add_corners_between([first, last], points, &slack, &mut hull);
        hull.push(last);
        add_corners_between([last, first], rest, &slack, &mut hull);
    }
    hull
}

/// Of many points, keeps the first and the last in each of some strips, as in Bentley, Faust and Preparata,
/// "Approximation Algorithms for Convex Hulls" (1982). The hull loses a strip's width at most, and only within `bounds`.
pub fn thin_out(points: &mut Vec<DVec2>, bounds: Bounds) {
    const STRIPS: usize = 64;
    if points.len() <= 2 * STRIPS {
        return;
    }
    let scale = STRIPS as f64 / bounds.size().y.max(SLIVER);
    let mut ends = [[DVec2::INFINITY, DVec2::NEG_INFINITY]; STRIPS + 2];
    for &point in points.iter() {
        let strip = ((point.y - bounds.min.y) * scale + 1.0) as u32;
        let [first, last] = &mut ends[(strip as usize).min(STRIPS + 1)];
        // Few points are new ends, and a branch saves writing the others.
        if point.x < first.x || point.x > last.x {
            *first = if point.x < first.x { point } else { *first };
            *last = if point.x > last.x { point } else { *last };
        }
    }
    points.clear();
    points.extend(ends.into_iter().flatten().filter(|end| end.x.is_finite()));
}

/// Adds the corners of the hull that are to the right of a chord. Returns the points that are not to its right.
fn add_corners_between<'a>(
    [from, to]: [DVec2; 2],
    points: &'a mut [DVec2],
    slack: &impl Fn(DVec2) -> f64,
    hull: &mut Convex,
) -> &'a mut [DVec2] {
    let chord = to - from;
    let length = chord.length();
    let mut count = 0;
    let mut farthest = from;
    let mut most = 0.0;
    for index in 0..points.len() {
        let point = points[index];
        let depth = (point - from).perp_dot(chord);
        if depth > 0.0 && depth > slack(point) * length {
            points.swap(count, index);
            count += 1;
            if depth > most {
                farthest = point;
                most = depth;
            }
        }
    }
    let (outside, rest) = points.split_at_mut(count);
    if count > 0 {
        let others = add_corners_between([from, farthest], outside, slack, hull);
        hull.push(farthest);
        add_corners_between([farthest, to], others, slack, hull);
    }
    rest
}
