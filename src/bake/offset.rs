//! Moving a contour sideways by the agent's radius.
//!
//! The result winds once less than the contour wherever the agent would touch an edge or a corner, and the same
//! elsewhere. It crosses itself freely; the positive fill rule then leaves the ground that is clear of every edge.

use std::f64::consts::PI;

use glam::{DVec2, IVec2};

use crate::geometry::boolean::Contour;
use crate::geometry::{cycle, lattice};

/// Corners are rounded on tangents, whose ends stand out by at most this share of the radius. The promise is 4%.
const OVERSHOOT: f64 = 0.0377;

#[derive(Clone, Copy)]
struct MovedEdge {
    heading: DVec2,
    length: f64,
    distance: f64,
}

impl MovedEdge {
    fn new([a, b]: [IVec2; 2], radius: f64) -> Self {
        let (heading, length) = (b - a).as_dvec2().normalize_and_length();
        let distance = radius + if lattice::is_slanted(a, b) { lattice::ROUNDING.into() } else { 0.0 };
        Self { heading, length, distance }
    }

    fn shift(&self) -> DVec2 {
        self.heading.perp() * self.distance
    }
}

/// `radius` is a whole number of lattice steps. Slanted edges move a little farther, so that rounding can neither
/// bring them too near nor open a gap between shapes that touch. Edges along the axes need not, and stay exact.
pub fn leftward(contour: &Contour, radius: f64) -> Contour {
    let edges: Vec<MovedEdge> = cycle(contour).map(|ends| MovedEdge::new(ends, radius)).collect();
    let mut moved = Vec::with_capacity(3 * contour.len());
    for ([arriving, leaving], [_, corner]) in cycle(&edges).zip(cycle(contour)) {
        join(arriving, leaving, |offset| moved.push(corner + offset.round().as_ivec2()));
    }
    moved
}

/// Moves a contour the other way, which grows a counter-clockwise one.
pub fn rightward(contour: &[IVec2], radius: f64) -> Contour {
    let mut moved = leftward(&contour.iter().rev().copied().collect(), radius);
    moved.reverse();
    moved
}

/// Moves an open stretch of a contour leftward. Quarter circles join it to its first and last points.
pub fn leftward_stretch(stretch: &[IVec2], radius: f64, moved: &mut Contour) {
    let mut edges: Vec<MovedEdge> = stretch.windows(2).map(|ends| MovedEdge::new([ends[0], ends[1]], radius)).collect();
    moved.push(stretch[0]);
    let (Some(&first), Some(&last)) = (edges.first(), edges.last()) else { return };
    let out = MovedEdge { heading: first.heading.perp(), ..first };
    let back = MovedEdge { heading: -last.heading.perp(), ..last };
    edges.insert(0, out);
    edges.push(back);
    moved.push(stretch[0] + out.shift().round().as_ivec2());
    for (pair, corner) in edges.windows(2).zip(stretch) {
        join(pair[0], pair[1], |offset| moved.push(corner + offset.round().as_ivec2()));
    }
    let end = stretch[stretch.len() - 1];
    moved.extend([end + back.shift().round().as_ivec2(), end]);
}

/// Emits the points, relative to the corner, that lead from one moved edge to the next.
fn join(arriving: MovedEdge, leaving: MovedEdge, mut emit: impl FnMut(DVec2)) {
    let distance = arriving.distance.max(leaving.distance);
    if distance == 0.0 {
        return emit(DVec2::ZERO);
    }
    let (sin, cos) = (arriving.heading.perp_dot(leaving.heading), arriving.heading.dot(leaving.heading));
    let is_hairpin = cos < 0.0 && sin.abs() < 1e-12;
    if sin < 0.0 || is_hairpin {
        let turn = if is_hairpin { PI } else { (-sin).atan2(cos) };
        let widest_step = 2.0 * (distance / (distance * (1.0 + OVERSHOOT) + 1.5)).acos();
        let steps = (turn / widest_step).ceil();
        if steps > 1.0 {
            let step = DVec2::from_angle(-turn / steps);
            let mut tangent = arriving;
            for _ in 1..steps as usize {
                let next = MovedEdge { heading: step.rotate(tangent.heading), distance, ..tangent };
                emit(meeting(tangent, next));
                tangent = next;
            }
            return emit(meeting(tangent, leaving));
        }
    }
    // One point will do where the two moved edges meet within their own first halves.
    let mitre = meeting(arriving, leaving);
    let fits = |edge: MovedEdge, back: f64| back.max(distance * sin) <= edge.length / 2.0;
    let is_even_bulge = sin < 0.0 && arriving.distance == leaving.distance;
    if sin != 0.0
        && (is_even_bulge
            || fits(arriving, mitre.dot(arriving.heading).abs()) && fits(leaving, mitre.dot(leaving.heading).abs()))
    {
        return emit(mitre);
    }
    emit(arriving.shift());
    if sin > 0.0 {
        // Going by the corner itself keeps the winding right when an edge is shorter than the radius.
        emit(DVec2::ZERO);
    } else if sin < 0.0 {
        emit(meeting(MovedEdge { distance, ..arriving }, MovedEdge { distance, ..leaving }));
    }
    emit(leaving.shift());
}

/// Where the lines of two moved edges cross.
fn meeting(first: MovedEdge, second: MovedEdge) -> DVec2 {
    let (sin, cos) = (first.heading.perp_dot(second.heading), first.heading.dot(second.heading));
    // This form stays well conditioned for two equal distances, however slight the turn.
    let along = -first.distance * sin / (1.0 + cos) + (first.distance - second.distance) / sin;
    first.shift() + first.heading * along
}
