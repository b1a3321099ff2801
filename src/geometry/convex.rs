//! Convex polygons in floating point: clipping them, and cutting some out of another.

use std::ops::{Add, Mul, Neg, Sub};

use glam::{DVec2, Vec3Swizzles};
use smallvec::SmallVec;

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
#[inline]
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
        *first = if point.x < first.x { point } else { *first };
        *last = if point.x > last.x { point } else { *last };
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
    sides(ring).iter().map(depth).filter(|&depth| depth > 0.0).fold(f64::MAX, lesser)
}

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
    if ring.iter().all(|&corner| depth(corner) >= 0.0) {
        return [Some(ring), None];
    } else if ring.iter().all(|&corner| depth(corner) <= 0.0) {
        return [None, Some(ring)];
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
