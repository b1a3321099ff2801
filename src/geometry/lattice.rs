//! The integer lattice that every bake works on, and exact predicates on it.
//!
//! World positions are `I64Vec2`. Within a tile they are `IVec2`, relative to its centre and below 2^30 in size, so
//! that a cross product fits `i64` and the in-circle test fits `i128`.

use glam::{DVec2, I64Vec2, IVec2};

/// Lattice steps in one world unit. A power of two, so that lattice points are exact as `f64`.
pub const STEPS: f64 = 8192.0;

/// The length of one step.
pub const STEP: f64 = 1.0 / STEPS;

/// How far rounding can part two edges that were flush, in steps: 0.7 for each one's ends, 0.5 for each clip.
pub const ROUNDING: i32 = 3;

pub fn snap(point: DVec2) -> I64Vec2 {
    // Ties break just off the half, so that two values that differ only by float noise round alike.
    (point * STEPS + 0.5001).floor().as_i64vec2()
}

pub fn unsnap(point: I64Vec2) -> DVec2 {
    point.as_dvec2() * STEP
}

/// Twice the signed area of a triangle: positive when `c` is left of the line from `a` to `b`.
#[inline]
pub fn orient(a: IVec2, b: IVec2, c: IVec2) -> i64 {
    (b - a).as_i64vec2().perp_dot((c - a).as_i64vec2())
}

/// Whether `point` is strictly inside the circle through a counter-clockwise triangle.
#[inline]
pub fn in_circle(triangle: [IVec2; 3], point: IVec2) -> bool {
    let [a, b, c] = triangle.map(|corner| (corner - point).as_i64vec2());
    let term = |lifted: I64Vec2, u: I64Vec2, v: I64Vec2| i128::from(lifted.dot(lifted)) * i128::from(u.perp_dot(v));
    term(a, b, c) + term(b, c, a) + term(c, a, b) > 0
}

/// Whether `point` lies on the segment from `a` to `b`, and is neither end.
pub fn strictly_between(a: IVec2, b: IVec2, point: IVec2) -> bool {
    orient(a, b, point) == 0 && (a - point).as_i64vec2().dot((b - point).as_i64vec2()) < 0
}

/// Whether an edge runs along neither axis. Cutting such an edge may round it off its line.
pub fn is_slanted(a: IVec2, b: IVec2) -> bool {
    a.x != b.x && a.y != b.y
}
