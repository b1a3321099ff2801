//! Booleans on edges that nearly all cross each other: in a heap of shapes, or under a radius far larger than they are.
//!
//! One boolean would find every crossing, which is quadratic. Uniting near neighbours first, then those unions, and so
//! on, buries most edges before they can meet.

use glam::{DVec2, IVec2};

use super::offset;
use crate::geometry::boolean::{self, Contour};
use crate::geometry::{Bounds, cycle};

/// A boolean tests the edges whose bounds meet. Past this many for each edge, the extra passes pay for themselves.
const MOST_NEIGHBORS: usize = 40;
const EDGES_IN_A_STROKE: usize = 12;
const LEAVES_IN_A_UNION: usize = 4;

/// Contours that wind once round some ground.
type Margin = Vec<Contour>;

/// Tries each edge against one other, which finds about as many neighbours in all as one edge has.
pub fn is_crowded(contours: &[Contour]) -> bool {
    let boxes: Vec<[IVec2; 2]> =
        contours.iter().flat_map(|contour| cycle(contour)).map(|[a, b]| [a.min(b), a.max(b)]).collect();
    let mut random = fastrand::Rng::with_seed(0);
    let meets_another = |[min, max]: &&[IVec2; 2]| {
        let [other_min, other_max] = boxes[random.u32(..boxes.len() as u32) as usize];
        min.cmple(other_max).all() && other_min.cmple(*max).all()
    };
    boxes.iter().filter(meets_another).count() > MOST_NEIGHBORS
}

/// The union of the obstacles, each a list of contours, and of all ground within `radius` of them or of a floor's edge.
pub fn unusable(floors: &[Contour], obstacles: Vec<Vec<Contour>>, radius: f64) -> Vec<Contour> {
    let mut blots: Vec<Margin> = floors.iter().flat_map(|contour| strokes(&unrolled(contour), radius)).collect();
    for contours in obstacles {
        match contours.as_slice() {
            [only] if only.len() <= 6 * EDGES_IN_A_STROKE => blots.push(vec![grown(only, radius)]),
            _ => {
                blots.extend(contours.iter().flat_map(|contour| strokes(&unrolled(contour), radius)));
                blots.push(contours);
            }
        }
    }
    union(blots)
}

pub fn union(blots: Vec<Margin>) -> Vec<Contour> {
    let middle = |blot: &Margin| Bounds::of(blot.iter().flatten().map(|point| point.as_dvec2())).center();
    unite(&mut blots.into_iter().filter(|blot| !blot.is_empty()).map(|blot| (middle(&blot), blot)).collect::<Vec<_>>())
}

fn grown(contour: &[IVec2], radius: f64) -> Contour {
    let mut moved = offset::leftward(&contour.iter().rev().copied().collect(), radius);
    moved.reverse();
    moved
}

/// The union of all ground within `radius` of some lines, on both their sides.
pub fn margins(lines: impl Iterator<Item = Contour>, radius: f64) -> Vec<Contour> {
    union(lines.flat_map(|line| strokes(&line, radius)).collect())
}

/// A ring as a line that ends where it began.
pub fn unrolled(contour: &Contour) -> Contour {
    contour.iter().chain(contour.first()).copied().collect()
}

/// Short runs of a line, each thickened on both sides and rounded at its ends, so that they overlap amply.
fn strokes(line: &Contour, radius: f64) -> Vec<Margin> {
    let stroke = |first: usize| {
        let last = (first + EDGES_IN_A_STROKE).min(line.len() - 1);
        let there_and_back: Contour = (first..=last).chain((first + 1..last).rev()).map(|index| line[index]).collect();
        vec![grown(&there_and_back, radius)]
    };
    (0..line.len().saturating_sub(1)).step_by(EDGES_IN_A_STROKE).map(stroke).collect()
}

fn unite(blots: &mut [(DVec2, Margin)]) -> Vec<Contour> {
    let contours: Vec<Contour> = if blots.len() <= LEAVES_IN_A_UNION {
        blots.iter_mut().flat_map(|(_, blot)| std::mem::take(blot)).collect()
    } else {
        let axis = Bounds::of(blots.iter().map(|blot| blot.0)).size().max_position();
        blots.sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (low, high) = blots.split_at_mut(blots.len() / 2);
        [unite(low), unite(high)].concat()
    };
    boolean::positive(&contours, None).into_iter().flatten().collect()
}
