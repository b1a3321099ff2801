//! Convex polygons in floating point: clipping and measuring them.

mod carve;
mod hull;

use std::ops::{Add, Mul, Neg, Sub};

use glam::{DVec2, Vec3Swizzles};
use smallvec::SmallVec;

pub use carve::{Carved, Cutter, carve, outside, uncovered};
pub use hull::{hull, thin_out};

use super::space::{Triangle, normal};
use super::{Bounds, cycle, signed_area};

/// No cut shaves off less than this, so the rounded numbers of a file make no slivers.
pub const SLIVER: f64 = 2e-5;

/// A convex ring, counter-clockwise.
pub type Convex = SmallVec<[DVec2; 7]>;

/// A linear function of a place in plan: the height of a face, or the distance from a line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Plane {
    pub gradient: DVec2,
    pub offset: f64,
}

impl Plane {
    /// The function that has `value` at `place`.
    #[inline]
    pub fn new(place: DVec2, value: f64, gradient: DVec2) -> Self {
        Self { gradient, offset: value - gradient.dot(place) }
    }

    /// The heights of a triangle that is not upright.
    #[inline]
    pub fn through(triangle: Triangle) -> Self {
        let normal = normal(triangle);
        Self::new(triangle[0].xz(), triangle[0].y, -normal.xz() / normal.y)
    }

    /// The distance to the left of the line from `a` to `b`.
    #[inline]
    pub fn left_of([a, b]: [DVec2; 2]) -> Self {
        Self::new(a, 0.0, (b - a).perp().normalize_or_zero())
    }

    #[inline]
    pub fn at(self, place: DVec2) -> f64 {
        self.gradient.dot(place) + self.offset
    }

    /// The distance inside each side of a rectangle.
    pub fn inside(Bounds { min, max }: Bounds) -> [Self; 4] {
        [(min, DVec2::X), (min, DVec2::Y), (max, DVec2::NEG_X), (max, DVec2::NEG_Y)]
            .map(|(corner, inward)| Self::new(corner, 0.0, inward))
    }
}

impl Add<f64> for Plane {
    type Output = Self;

    #[inline]
    fn add(self, rise: f64) -> Self {
        Self { offset: self.offset + rise, ..self }
    }
}

impl Sub for Plane {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { gradient: self.gradient - other.gradient, offset: self.offset - other.offset }
    }
}

impl Neg for Plane {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { gradient: -self.gradient, offset: -self.offset }
    }
}

/// The part of a convex ring, in two dimensions or three, where the linear function `depth` is not negative.
#[inline]
pub fn clip<P>(ring: &[P], depth: impl Fn(P) -> f64) -> SmallVec<[P; 7]>
where
    P: Copy + Add<Output = P> + Sub<Output = P> + Mul<f64, Output = P>,
{
    let mut kept = SmallVec::new();
    let Some(&last) = ring.last() else { return kept };
    let (mut from, mut from_depth) = (last, depth(last));
    for &to in ring {
        let to_depth = depth(to);
        if from_depth * to_depth < 0.0 {
            // The cut is the same to the last bit whichever side is kept.
            kept.push(from + (to - from) * (from_depth / (from_depth - to_depth)));
        }
        if to_depth >= 0.0 {
            kept.push(to);
        }
        (from, from_depth) = (to, to_depth);
    }
    kept
}

/// Like [`clip`], but quick if nothing is cut off.
#[inline]
pub fn clip_in_place<P>(ring: &mut SmallVec<[P; 7]>, depth: impl Fn(P) -> f64)
where
    P: Copy + Add<Output = P> + Sub<Output = P> + Mul<f64, Output = P>,
{
    if ring.iter().any(|&corner| depth(corner) < 0.0) {
        *ring = clip(ring, depth);
    }
}

/// The part of a convex ring where none of `sides` is negative.
#[inline]
pub fn within(ring: &[DVec2], sides: &[Plane]) -> Convex {
    let mut kept = Convex::from_slice(ring);
    for side in sides {
        clip_in_place(&mut kept, |corner| side.at(corner));
    }
    kept
}

/// The distance inside each edge of a ring.
#[inline]
pub fn sides(ring: &[DVec2]) -> SmallVec<[Plane; 8]> {
    cycle(ring).map(Plane::left_of).collect()
}

/// Whether one of `sides` has no point of `ring` more than `depth` inside it.
#[inline]
pub fn keeps_out(sides: &[Plane], ring: &[DVec2], depth: f64) -> bool {
    sides.iter().any(|side| ring.iter().all(|&corner| side.at(corner) <= depth))
}

/// The part of a convex ring that is within a rectangle.
#[inline]
pub fn within_bounds(mut ring: Convex, bounds: Bounds) -> Convex {
    let own = Bounds::of(ring.iter().copied());
    if !own.overlaps(bounds) {
        return Convex::new();
    }
    for axis in 0..2 {
        if own.min[axis] < bounds.min[axis] {
            ring = beyond(&ring, axis, bounds.min[axis], 1.0);
        }
        if own.max[axis] > bounds.max[axis] {
            ring = beyond(&ring, axis, bounds.max[axis], -1.0);
        }
    }
    ring
}

/// The part of a ring on one `side` of a line along an axis. New corners lie exactly on the line.
#[inline(always)]
fn beyond(ring: &[DVec2], axis: usize, limit: f64, side: f64) -> Convex {
    let mut kept = Convex::new();
    let Some(&(mut from)) = ring.last() else { return kept };
    for &to in ring {
        let depths = [from, to].map(|end| side * (end[axis] - limit));
        if depths[0] * depths[1] < 0.0 {
            let mut cut = from + (to - from) * (depths[0] / (depths[0] - depths[1]));
            cut[axis] = limit;
            kept.push(cut);
        }
        if depths[1] >= 0.0 {
            kept.push(to);
        }
        from = to;
    }
    kept
}

/// Whether a convex ring meets a rectangle. It may run either way, or be only a line.
#[inline]
pub fn meets(ring: &[DVec2], bounds: Bounds) -> bool {
    let own = Bounds::of(ring.iter().copied());
    if !own.overlaps(bounds) || bounds.encloses(own) {
        return own.overlaps(bounds);
    }
    let center = bounds.center();
    let half = bounds.max - center;
    cycle(ring).all(|[a, b]| {
        let across = (b - a).perp();
        let reach = across.abs().dot(half);
        let offsets = || ring.iter().map(|&corner| across.dot(corner - center));
        offsets().any(|offset| offset >= -reach) && offsets().any(|offset| offset <= reach)
    })
}

/// A convex ring cut in two across its longer axis.
pub fn halves(ring: &[DVec2]) -> [Convex; 2] {
    let bounds = Bounds::of(ring.iter().copied());
    let axis = bounds.size().max_position();
    let middle = bounds.center()[axis];
    [1.0, -1.0].map(|side| beyond(ring, axis, middle, side))
}

pub fn middle(ring: &[DVec2]) -> DVec2 {
    ring.iter().sum::<DVec2>() / ring.len() as f64
}

/// A point inside a ring that is on none of its lines of symmetry, where a level's other edges tend to lie.
pub fn inner_point(ring: &[DVec2]) -> DVec2 {
    let weights = (2..).take(ring.len()).map(|corner| f64::from(corner).sqrt());
    ring.iter().zip(weights.clone()).map(|(&at, weight)| at * weight).sum::<DVec2>() / weights.sum::<f64>()
}

/// A convex ring with each edge moved out by `margin`. It may run either way, or be only a line or a point.
pub fn thickened(ring: &[DVec2], margin: f64) -> Convex {
    let Some(&first) = ring.first() else { return Convex::new() };
    let mut ring = tidied(ring.into()).unwrap_or_else(|| {
        let farthest = |from: DVec2| {
            ring.iter()
                .copied()
                .fold(from, |far, at| if at.distance_squared(from) > far.distance_squared(from) { at } else { far })
        };
        let end = farthest(first);
        Convex::from_slice(&[end, farthest(end)])
    });
    if ring[0].distance_squared(ring[1]) < SLIVER * SLIVER {
        ring[1] = ring[0] + DVec2::X * SLIVER;
    }
    let mut thick = Convex::new();
    let mut arriving = (ring[0] - ring[ring.len() - 1]).normalize();
    for [corner, next] in cycle(&ring) {
        let leaving = (next - corner).normalize();
        let cosine = arriving.dot(leaving);
        if cosine > -0.5 {
            thick.push(corner - (arriving + leaving).perp() * (margin / (1.0 + cosine)));
        } else {
            // A sharp tip is cut square, or it would reach far beyond the corner.
            let tip = (arriving - leaving).normalize();
            let along = (1.0 + arriving.perp().dot(tip)) / arriving.dot(tip);
            thick.push(corner + (arriving * along - arriving.perp()) * margin);
            thick.push(corner - (leaving * along + leaving.perp()) * margin);
        }
        arriving = leaving;
    }
    thick
}

/// The least distance between two parallel lines that hold a counter-clockwise ring between them.
pub fn width(ring: &[DVec2]) -> f64 {
    let depth = |side: &Plane| ring.iter().map(|&corner| side.at(corner)).fold(0.0, greater);
    sides(ring).iter().filter(|side| side.gradient != DVec2::ZERO).map(depth).reduce(lesser).unwrap_or(0.0)
}

/// Whether an edge of a counter-clockwise polygon has no point of `ring` more than a sliver inside it.
#[inline]
pub fn is_outside(ring: &[DVec2], polygon: &[DVec2]) -> bool {
    cycle(polygon).any(|[a, b]| {
        let depth = ring.iter().map(|&corner| (b - a).perp_dot(corner - a)).fold(0.0, greater);
        // A little more than `split` leaves, so that a cutter never meets its own outside again.
        depth * depth < (1.01 * SLIVER).powi(2) * a.distance_squared(b)
    })
}

/// A convex ring without its repeated corners, counter-clockwise. `None` if it is only a sliver.
#[inline]
pub fn tidied(mut ring: Convex) -> Option<Convex> {
    let is_same = |a: DVec2, b: DVec2| a.distance_squared(b) < SLIVER * SLIVER;
    ring.dedup_by(|a, b| is_same(*a, *b));
    if ring.len() > 1 && is_same(ring[0], ring[ring.len() - 1]) {
        ring.pop();
    }
    ring.get(2)?;
    let area = signed_area(&ring);
    if area < 0.0 {
        ring.reverse();
    }
    let size = Bounds::of(ring.iter().copied()).size();
    (4.0 * area * area >= SLIVER * SLIVER * size.length_squared()).then_some(ring)
}

/// `f64::max` spends time on NaN, which is never met here.
#[inline]
pub fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline]
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The Delaunay triangles of a convex ring, as positions in it. Corners may lie in line along its sides.
pub fn delaunay(ring: &[DVec2]) -> Vec<[usize; 3]> {
    let (mut triangles, mut chords) = (Vec::new(), vec![[0, ring.len() - 1]]);
    while let Some([first, last]) = chords.pop() {
        // Each chord takes the corner with the widest angle to its ends, which is never in line with it.
        let angle = |corner: usize| {
            let [back, on] = [first, last].map(|end| ring[end] - ring[corner]);
            on.perp_dot(back).abs().atan2(on.dot(back))
        };
        if let Some((_, apex)) = (first + 1..last).map(|it| (angle(it), it)).max_by(|a, b| a.0.total_cmp(&b.0)) {
            triangles.push([first, apex, last]);
            chords.extend([[first, apex], [apex, last]]);
        }
    }
    triangles
}
