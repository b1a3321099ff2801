//! Moving a contour sideways by the agent's radius.
//!
//! The result winds once less than the contour wherever the agent would touch an edge or a corner, and the same
//! elsewhere. It crosses itself freely; the positive fill rule then leaves the ground that is clear of every edge.

use std::f64::consts::PI;

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::geometry::boolean::{self, Contour, Outline};
use crate::geometry::space::Volume;
use crate::geometry::{Bounds, VolumeTree, closest_on_segment, cycle, lattice};

/// Corners are rounded on tangents, whose ends stand out by at most this share of the radius. The promise is 4%.
const OVERSHOOT: f64 = 0.0377;
/// The same where the walls round a corner are not known, so that any gap may be tight.
const FINE_OVERSHOOT: f64 = 0.002;
/// A tangent that turns by less than this from the one before would gain less than a thousandth of the radius.
const LEAST_TURN: f64 = 0.04;
/// A corner with more walls than this round it is in noise, and keeps its overshoot.
const MOST_WALLS: usize = 256;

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

/// Moves contours by one radius.
pub struct Offset {
    /// A whole number of lattice steps.
    pub radius: f64,
    overshoot: f64,
    /// The ways from corners across the gaps that are only just wide enough. An arc has a tangent that faces each.
    tight_gaps: FxHashMap<IVec2, SmallVec<[DVec2; 1]>>,
}

impl Offset {
    pub fn new(radius: f64) -> Self {
        Self { radius, overshoot: OVERSHOOT, tight_gaps: FxHashMap::default() }
    }

    pub fn fine(radius: f64) -> Self {
        Self { overshoot: FINE_OVERSHOOT, ..Self::new(radius) }
    }

    /// An offset that shuts no gap between `walls` by rounding a corner. They have the ground on their left.
    pub fn among<'a>(walls: impl Iterator<Item = &'a Contour> + Clone, radius: f64) -> Self {
        let mut offset = Self::new(radius);
        if radius == 0.0 {
            return offset;
        }
        let edges: Vec<[IVec2; 2]> = walls.clone().flat_map(|contour| cycle(contour)).collect();
        let index = VolumeTree::new(edges.len(), |edge| Volume::flat(Bounds::of(edges[edge].map(IVec2::as_dvec2))));
        let widths = 2.0 * radius..2.0 * (radius * (1.0 + OVERSHOOT) + 2.0 * f64::from(lattice::ROUNDING));
        for contour in walls {
            for ([before, corner], [_, after]) in cycle(contour).zip(cycle(contour).cycle().skip(1)) {
                let [arriving, leaving] = [corner - before, after - corner].map(IVec2::as_dvec2);
                let turn = leaving.perp_dot(arriving);
                if turn < 0.0 || turn < LEAST_TURN * arriving.dot(leaving) {
                    continue;
                }
                let at = corner.as_dvec2();
                // The gaps that this corner's arc can reach into.
                let sides = [arriving, leaving].map(|edge| edge.perp().normalize_or_zero());
                let is_faced = |way: &DVec2| way.dot(arriving) > 0.0 && way.dot(leaving) < 0.0;
                let axes = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].into_iter().filter(is_faced);
                let arc =
                    Bounds::of(axes.chain(sides).flat_map(|way| [at + way * widths.start, at + way * widths.end]));
                let mut count = 0;
                index.any_within(Volume::flat(arc), |found| {
                    let [a, b] = edges[found].map(IVec2::as_dvec2);
                    let across = closest_on_segment(a, b, at) - at;
                    if is_faced(&across) && widths.contains(&across.length()) {
                        offset.tight_gaps.entry(corner).or_default().push(across);
                    }
                    count += 1;
                    count == MOST_WALLS
                });
            }
        }
        offset
    }

    /// A region with the radius added all round. Its contours wind once round it.
    pub fn grown(&self, region: &[Contour]) -> Vec<Outline> {
        boolean::positive(&region.iter().map(|contour| self.rightward(contour)).collect::<Vec<_>>(), None)
    }

    pub fn shrunk(&self, region: &[Contour]) -> Vec<Outline> {
        boolean::positive(&region.iter().map(|contour| self.leftward(contour)).collect::<Vec<_>>(), None)
    }

    /// Slanted edges move a little farther, so that rounding can neither bring them too near nor open a gap between
    /// shapes that touch. Edges along the axes need not, and stay exact.
    pub fn leftward(&self, contour: &Contour) -> Contour {
        let edges: Vec<MovedEdge> = cycle(contour).map(|ends| MovedEdge::new(ends, self.radius)).collect();
        let mut moved = Vec::with_capacity(3 * contour.len());
        for (pair, [_, corner]) in cycle(&edges).zip(cycle(contour)) {
            self.add_corner(corner, pair, &mut moved);
        }
        moved
    }

    /// Moves a contour the other way, which grows a counter-clockwise one.
    pub fn rightward(&self, contour: &[IVec2]) -> Contour {
        let mut moved = self.leftward(&contour.iter().rev().copied().collect());
        moved.reverse();
        moved
    }

    /// Moves an open stretch of a contour leftward. Quarter circles join it to its first and last points.
    pub fn leftward_stretch(&self, stretch: &[IVec2], moved: &mut Contour) {
        let edge = |ends: &[IVec2]| MovedEdge::new([ends[0], ends[1]], self.radius);
        let mut edges: Vec<MovedEdge> = stretch.windows(2).map(edge).collect();
        moved.push(stretch[0]);
        let (Some(&first), Some(&last)) = (edges.first(), edges.last()) else { return };
        let out = MovedEdge { heading: first.heading.perp(), ..first };
        let back = MovedEdge { heading: -last.heading.perp(), ..last };
        edges.insert(0, out);
        edges.push(back);
        moved.push(stretch[0] + out.shift().round().as_ivec2());
        for (pair, &corner) in edges.windows(2).zip(stretch) {
            self.add_corner(corner, [pair[0], pair[1]], moved);
        }
        let end = stretch[stretch.len() - 1];
        moved.extend([end + back.shift().round().as_ivec2(), end]);
    }

    fn add_corner(&self, corner: IVec2, [arriving, leaving]: [MovedEdge; 2], moved: &mut Contour) {
        let gaps = self.tight_gaps.get(&corner).map_or(&[][..], |gaps| gaps);
        join([arriving, leaving], self.overshoot, gaps, |offset| moved.push(corner + offset.round().as_ivec2()));
    }
}

/// Emits the points, relative to the corner, that lead from one moved edge to the next.
fn join([arriving, leaving]: [MovedEdge; 2], overshoot: f64, gaps: &[DVec2], mut emit: impl FnMut(DVec2)) {
    let distance = arriving.distance.max(leaving.distance);
    if distance == 0.0 {
        return emit(DVec2::ZERO);
    }
    let sin = arriving.heading.perp_dot(leaving.heading);
    let cos = arriving.heading.dot(leaving.heading);
    let is_hairpin = cos < 0.0 && sin.abs() < 1e-12;
    if sin < 0.0 || is_hairpin {
        let turn = if is_hairpin { PI } else { (-sin).atan2(cos) };
        let widest_step = 2.0 * (distance / (distance * (1.0 + overshoot) + 1.5)).acos();
        let steps = (turn / widest_step).ceil();
        if steps > 1.0 || !gaps.is_empty() {
            let step = DVec2::from_angle(-turn / steps);
            let mut tangent = arriving;
            for _ in 1..steps as usize {
                let next = MovedEdge { heading: step.rotate(tangent.heading), distance, ..tangent };
                round_tip(tangent, next, gaps, &mut emit);
                tangent = next;
            }
            return round_tip(tangent, leaving, gaps, &mut emit);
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

/// Emits the point where two tangents of an arc meet. If that would stand in a tight gap, one more tangent cuts it off.
fn round_tip(first: MovedEdge, second: MovedEdge, gaps: &[DVec2], emit: &mut impl FnMut(DVec2)) {
    let is_between =
        |heading: &DVec2| heading.perp_dot(first.heading).min(second.heading.perp_dot(*heading)) > LEAST_TURN;
    let faced = gaps.iter().map(|across| -across.perp()).filter(|along| is_between(&along.normalize()));
    let narrowest = faced.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    match narrowest.map(DVec2::normalize) {
        Some(heading) => {
            let between = MovedEdge { heading, distance: first.distance.max(second.distance), ..first };
            emit(meeting(first, between));
            emit(meeting(between, second));
        }
        None => emit(meeting(first, second)),
    }
}

/// Where the lines of two moved edges cross.
fn meeting(first: MovedEdge, second: MovedEdge) -> DVec2 {
    let sin = first.heading.perp_dot(second.heading);
    let cos = first.heading.dot(second.heading);
    // This form stays well conditioned for two equal distances, however slight the turn.
    let along = -first.distance * sin / (1.0 + cos) + (first.distance - second.distance) / sin;
    first.shift() + first.heading * along
}
