//! Convex polygons in floating point: clipping them, and cutting some out of another.

use std::ops::{Add, Mul, Neg, Sub};

use glam::{DVec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::space::{Triangle, normal};
use super::{Bounds, cycle, signed_area};

/// No cut shaves off less than this, so the rounded numbers of a file make no slivers.
pub const SLIVER: f64 = 2e-5;
/// A polygon that more cutters than this meet is halved first, so that each cut stays local.
const FEW_CUTTERS: usize = 12;

/// A convex ring, counter-clockwise.
pub type Convex = SmallVec<[DVec2; 6]>;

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
pub fn clip<P>(ring: &[P], depth: impl Fn(P) -> f64) -> SmallVec<[P; 6]>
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
pub fn clip_in_place<P>(ring: &mut SmallVec<[P; 6]>, depth: impl Fn(P) -> f64)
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
    sides.iter().for_each(|side| clip_in_place(&mut kept, |corner| side.at(corner)));
    kept
}

/// The distance inside each edge of a ring.
#[inline]
pub fn sides(ring: &[DVec2]) -> SmallVec<[Plane; 6]> {
    cycle(ring).map(Plane::left_of).collect()
}

/// Whether one of `sides` has no point of `ring` more than `depth` inside it.
#[inline]
pub fn keeps_out(sides: &[Plane], ring: &[DVec2], depth: f64) -> bool {
    sides.iter().any(|side| ring.iter().all(|&corner| side.at(corner) <= depth))
}

/// The convex hull of some points.
pub fn hull(mut points: Vec<DVec2>) -> Convex {
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull = Convex::new();
    for _ in 0..2 {
        let first = hull.len();
        for &point in &points {
            while matches!(hull[first..], [.., a, b] if (b - a).perp_dot(point - a) <= 0.0) {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    hull
}

pub fn middle(ring: &[DVec2]) -> DVec2 {
    ring.iter().sum::<DVec2>() / ring.len() as f64
}

/// A polygon to cut out of others. One with no width, such as the outline of an upright face, only parts them.
pub struct Cutter<T> {
    pub ring: Convex,
    pub label: T,
    area: f64,
    bounds: Bounds,
}

impl<T> Cutter<T> {
    /// `ring` may run either way. `None` if it is no more than a point.
    #[inline]
    pub fn new(mut ring: Convex, label: T) -> Option<Self> {
        let is_same = |a: DVec2, b: DVec2| a.distance_squared(b) < SLIVER * SLIVER;
        ring.dedup_by(|a, b| is_same(*a, *b));
        if ring.len() > 1 && is_same(ring[0], ring[ring.len() - 1]) {
            ring.pop();
        }
        ring.get(1)?;
        let (bounds, area) = (Bounds::of(ring.iter().copied()), signed_area(&ring));
        if 4.0 * area * area < SLIVER * SLIVER * bounds.size().length_squared() {
            let axis = bounds.size().max_position();
            let ends = [bounds.min, bounds.max].map(|end| ring.iter().copied().find(|it| it[axis] == end[axis]));
            ring = ends.into_iter().flatten().collect();
        } else if area < 0.0 {
            ring.reverse();
        }
        Some(Self { ring, label, area: area.abs(), bounds })
    }

    /// Whether one of its edges has no point of `ring` more than a sliver inside it.
    #[inline]
    fn keeps_out(&self, ring: &[DVec2]) -> bool {
        cycle(&self.ring).any(|[a, b]| {
            let depth = ring.iter().map(|&corner| (b - a).perp_dot(corner - a)).fold(0.0, greater);
            // A little more than `split` leaves, so that a cutter never meets its own outside again.
            depth * depth <= (1.01 * SLIVER).powi(2) * a.distance_squared(b)
        })
    }
}

/// A ring without its repeated corners. `None` if it is only a sliver.
pub fn tidied(ring: Convex) -> Option<Convex> {
    Cutter::new(ring, ()).map(|cutter| cutter.ring).filter(|ring| ring.len() > 2)
}

/// `f64::max` spends time on NaN, which is never met here.
#[inline]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// What became of a part of a carved polygon.
pub enum Carved<'a, 'b, T> {
    Covered(&'a T),
    /// No cutter covers the part. These are the cutters right beside it, and perhaps a few more.
    Left(&'b [&'a Cutter<T>]),
}

/// Cuts a polygon into convex parts, and reports each. A cutter within `beside` of a part lies right beside it.
#[inline]
pub fn carve<'a, T>(
    ring: Convex,
    cutters: &'a [Cutter<T>],
    beside: f64,
    mut report: impl FnMut(Convex, Carved<'a, '_, T>),
) {
    if cutters.is_empty() {
        return report(ring, Carved::Left(&[]));
    }
    // Each waiting part has a run of `lists` with the cutters that may be near it. The newest run is the last.
    let mut lists: Vec<&Cutter<T>> = Vec::with_capacity(4 * cutters.len());
    lists.extend(cutters);
    let mut pending = vec![(ring, 0..lists.len())];
    while let Some((ring, inherited)) = pending.pop() {
        lists.truncate(inherited.end);
        let (first, bounds, own) = (lists.len(), Bounds::of(ring.iter().copied()).grown(beside), sides(&ring));
        // The largest goes first, since it may cover all that the others would cut.
        let (mut largest, mut meeting): (Option<&Cutter<T>>, usize) = (None, 0);
        for index in inherited {
            let cutter = lists[index];
            if cutter.bounds.min.cmple(bounds.max).all() && bounds.min.cmple(cutter.bounds.max).all() {
                let reach = |side: &Plane| cutter.ring.iter().map(|&corner| side.at(corner)).fold(f64::MIN, greater);
                let depth = -own.iter().map(|side| -reach(side)).fold(f64::MIN, greater);
                lists.extend((depth >= -beside).then_some(cutter));
                meeting += usize::from(depth > SLIVER);
                if depth > SLIVER && largest.is_none_or(|it| it.area < cutter.area) && !cutter.keeps_out(&ring) {
                    largest = Some(cutter);
                }
            }
        }
        let near = first..lists.len();
        let Some(cutter) = largest else {
            report(ring, Carved::Left(&lists[near]));
            continue;
        };
        let is_crowded = meeting > FEW_CUTTERS && cutter.area < signed_area(&ring) / 4.0;
        if let Some(halves) = is_crowded.then(|| halved(&ring, &lists[first..])).flatten() {
            pending.extend(halves.map(|half| (half, near.clone())));
            continue;
        }
        let covered = cycle(&cutter.ring).try_fold(ring, |ring, edge| {
            let [inside, outside] = split(ring, Plane::left_of(edge));
            pending.extend(outside.map(|outside| (outside, near.clone())));
            inside
        });
        covered.into_iter().for_each(|covered| report(covered, Carved::Covered(&cutter.label)));
    }
}

/// What the cutters leave of a polygon.
pub fn uncovered<T>(ring: Convex, cutters: &[Cutter<T>]) -> SmallVec<[Convex; 2]> {
    let mut parts = SmallVec::new();
    carve(ring, cutters, 0.0, |part, carved| parts.extend(matches!(carved, Carved::Left(_)).then_some(part)));
    parts
}

/// Splits a ring along an axis, unless most of the cutters would meet one of the halves.
fn halved<T>(ring: &Convex, cutters: &[&Cutter<T>]) -> Option<[Convex; 2]> {
    let bounds = Bounds::of(ring.iter().copied());
    let boxes: Vec<Bounds> = cutters.iter().map(|it| it.bounds.intersection(bounds)).collect();
    let mut middles: Vec<DVec2> = boxes.iter().map(|it| it.center()).collect();
    let axis = Bounds::of(middles.iter().copied()).size().max_position();
    let median = *middles.select_nth_unstable_by(boxes.len() / 2, |a, b| a[axis].total_cmp(&b[axis])).1;
    let below = boxes.iter().filter(|it| it.min[axis] < median[axis]).count();
    let above = boxes.iter().filter(|it| it.max[axis] > median[axis]).count();
    if below.max(above) > boxes.len() * 7 / 8 {
        return None;
    }
    let [high, low] = split(ring.clone(), Plane::new(median, 0.0, DVec2::AXES[axis]));
    Some([high?, low?])
}

/// The parts on the positive and the negative side of a line. A corner that is nearly on the line goes to both.
fn split(ring: Convex, line: Plane) -> [Option<Convex>; 2] {
    let depth = |corner: DVec2| Some(line.at(corner)).filter(|depth| depth.abs() > SLIVER).unwrap_or(0.0);
    if ring.iter().all(|&corner| depth(corner) <= 0.0) {
        return [None, Some(ring)];
    } else if ring.iter().all(|&corner| depth(corner) >= 0.0) {
        return [Some(ring), None];
    }
    [Some(clip(&ring, depth)), Some(clip(&ring, |corner| -depth(corner)))]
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::contains;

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
                Cutter::new(Convex::from_slice(&[first, first + place(3.0), first + place(3.0)]), ())
            };
            let cutters: Vec<_> = (0..seed / 4).filter_map(triangle).collect();
            let mut area = 0.0;
            carve(Convex::from_slice(&square), &cutters, 0.0, |part, carved| {
                area += signed_area(&part);
                let is_covered = cutters.iter().any(|cutter| contains(cycle(&cutter.ring), middle(&part)));
                assert!(is_covered == matches!(carved, Carved::Covered(_)) || signed_area(&part) < 1e-3, "seed {seed}");
            });
            assert!((area - 100.0).abs() < 1e-6, "seed {seed}: {area}");
        }
    }
}
