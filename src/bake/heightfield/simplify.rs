//! Thinning a layer's outline by giving up slivers of ground, the smallest first.
//!
//! A corner of the ground is cut off, or two corners round a wall become one where their outer edges meet. Either way
//! the outline moves away from the wall. No cut may touch another part of the outline, so no passage closes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, IVec2};

use crate::geometry::lattice::orient;

/// How far the outline may move into the ground, in cells.
const DEEPEST: f64 = 1.0;
/// The most ground that one cut may take, in cells, so that a long wall is not skewed to save a vertex.
const MOST_LOST: f64 = 6.0;
/// The side of a bucket of edges, in cells.
const BUCKET: f64 = 12.0;

/// A point of an outline, and whether it must stay.
pub type Stake = (IVec2, bool);

#[derive(Clone, Copy)]
struct Vertex {
    at: IVec2,
    previous: u32,
    next: u32,
    ring: u32,
    /// The first of the traced points that its edge stands for.
    traced: u32,
    is_fixed: bool,
    is_gone: bool,
    /// Counts changes to its neighbourhood, so that an offer made before one is known to be stale.
    revision: u32,
}

#[derive(Clone, Copy)]
enum Cut {
    Drop,
    /// It and the next give way to one vertex here.
    Merge(IVec2),
}

struct Outline<'a> {
    traced: &'a [Vec<Stake>],
    vertices: Vec<Vertex>,
    counts: Vec<usize>,
    cell: f64,
    /// How far a cut may pass on the wall's side of a traced point. That is rounding in the trace, not real ground.
    slack: f64,
    /// The area, the vertex and its revision in one number, which compares without a branch.
    offers: BinaryHeap<Reverse<u128>>,
    origin: IVec2,
    buckets: Vec<Vec<u32>>,
    columns: i32,
}

/// `cell` and `slack` are in lattice steps. No ring repeats a point twice in a row.
pub fn simplify(rings: &[Vec<Stake>], cell: f64, slack: f64) -> Vec<Vec<IVec2>> {
    let mut outline = Outline::new(rings, cell, slack);
    (0..outline.vertices.len() as u32).for_each(|vertex| outline.offer(vertex));
    while let Some(Reverse(offer)) = outline.offers.pop() {
        let (vertex, revision) = ((offer >> 32) as u32, offer as u32);
        let Vertex { revision: current, is_gone, ring, .. } = outline.vertex(vertex);
        if revision == current && !is_gone && outline.counts[ring as usize] > 3 {
            outline.try_cut(vertex);
        }
    }
    let mut thinned = vec![Vec::new(); rings.len()];
    outline
        .vertices
        .iter()
        .filter(|vertex| !vertex.is_gone)
        .for_each(|vertex| thinned[vertex.ring as usize].push(vertex.at));
    thinned
}

impl<'a> Outline<'a> {
    fn new(traced: &'a [Vec<Stake>], cell: f64, slack: f64) -> Self {
        let (mut vertices, mut counts) = (Vec::new(), Vec::new());
        for (points, ring) in traced.iter().zip(0..) {
            let at = |index: usize| points[index % points.len()].0;
            let turns =
                |&index: &usize| points[index].1 || orient(at(index + points.len() - 1), at(index), at(index + 1)) != 0;
            let corners: Vec<usize> = (0..points.len()).filter(turns).collect();
            let (first, count) = (vertices.len() as u32, corners.len() as u32);
            vertices.extend(corners.iter().zip(0..).map(|(&index, place)| Vertex {
                at: at(index),
                previous: first + (place + count - 1) % count,
                next: first + (place + 1) % count,
                ring,
                traced: index as u32,
                is_fixed: points[index].1,
                is_gone: false,
                revision: 0,
            }));
            counts.push(corners.len());
        }
        let [origin, end] = extent(vertices.iter().map(|vertex| vertex.at));
        let size = ((end - origin).as_dvec2() / (BUCKET * cell)).as_ivec2() + 1;
        let (buckets, offers) = (vec![Vec::new(); size.element_product() as usize], BinaryHeap::new());
        let mut outline = Self { traced, vertices, counts, cell, slack, offers, origin, buckets, columns: size.x };
        (0..outline.vertices.len() as u32).for_each(|vertex| outline.file(vertex));
        outline
    }

    fn vertex(&self, number: u32) -> Vertex {
        self.vertices[number as usize]
    }

    fn buckets_under(&self, [min, max]: [IVec2; 2]) -> impl Iterator<Item = usize> + use<> {
        let (columns, last) = (self.columns, IVec2::new(self.columns, self.buckets.len() as i32 / self.columns) - 1);
        let [min, max] = [min, max]
            .map(|at| ((at - self.origin).as_dvec2() / (BUCKET * self.cell)).as_ivec2().clamp(IVec2::ZERO, last));
        (min.y..=max.y).flat_map(move |row| (min.x..=max.x).map(move |column| (row * columns + column) as usize))
    }

    /// Enters a vertex's edge in the buckets that it may cross.
    fn file(&mut self, number: u32) {
        let vertex = self.vertex(number);
        for bucket in self.buckets_under(extent([vertex.at, self.vertex(vertex.next).at])) {
            if !self.buckets[bucket].contains(&number) {
                self.buckets[bucket].push(number);
            }
        }
    }

    fn offer(&mut self, number: u32) {
        self.vertices[number as usize].revision += 1;
        if let Some(least) = self.cuts(number).into_iter().flatten().map(|cut| cut.0).min() {
            let revision = self.vertex(number).revision;
            self.offers.push(Reverse(u128::from(least) << 64 | u128::from(number) << 32 | u128::from(revision)));
        }
    }

    /// The cuts that are small enough, each with twice its area.
    fn cuts(&self, number: u32) -> [Option<(u64, Cut)>; 2] {
        let vertex = self.vertex(number);
        let [before, after] = [vertex.previous, vertex.next].map(|other| self.vertex(other));
        let turn = orient(before.at, vertex.at, after.at);
        let is_small = |area: i64| !vertex.is_fixed && area.abs() as f64 <= 2.0 * MOST_LOST * self.cell * self.cell;
        let merge = || {
            let beyond = self.vertex(after.next).at;
            let (arriving, leaving) = ((vertex.at - before.at).as_dvec2(), (beyond - after.at).as_dvec2());
            if turn >= 0
                || after.is_fixed
                || orient(vertex.at, after.at, beyond) >= 0
                || arriving.perp_dot(leaving) >= 0.0
            {
                return None;
            }
            let span = (after.at - vertex.at).as_dvec2();
            let offset = arriving * (span.perp_dot(leaving) / arriving.perp_dot(leaving));
            let tip = (offset.length() <= span.length() + self.cell).then(|| vertex.at + offset.round().as_ivec2())?;
            let area = orient(vertex.at, after.at, tip);
            (area > 0 && is_small(area)).then_some((area as u64, Cut::Merge(tip)))
        };
        [is_small(turn).then_some((turn.unsigned_abs(), Cut::Drop)), merge()]
    }

    fn try_cut(&mut self, number: u32) {
        let mut cuts = self.cuts(number);
        cuts.sort_by_key(|cut| cut.map(|cut| cut.0));
        let Some((_, cut)) = cuts.into_iter().flatten().find(|&(_, cut)| self.allows(number, cut)) else { return };
        let vertex = self.vertex(number);
        let gone = match cut {
            Cut::Drop => vertex,
            Cut::Merge(tip) => {
                let traced = self.halfway(vertex);
                self.vertices[number as usize] = Vertex { at: tip, traced, ..vertex };
                self.vertex(vertex.next)
            }
        };
        let place = self.vertex(gone.previous).next;
        self.vertices[place as usize].is_gone = true;
        for bucket in self.buckets_under(extent([gone.at, self.vertex(gone.next).at])) {
            let found = self.buckets[bucket].iter().position(|&other| other == place);
            found.map(|found| self.buckets[bucket].swap_remove(found));
        }
        self.vertices[gone.previous as usize].next = gone.next;
        self.vertices[gone.next as usize].previous = gone.previous;
        self.counts[vertex.ring as usize] -= 1;
        self.file(gone.previous);
        if let Cut::Merge(_) = cut {
            self.file(vertex.previous);
        }
        for other in [self.vertex(gone.previous).previous, gone.previous, gone.next] {
            self.offer(other);
        }
    }

    fn halfway(&self, vertex: Vertex) -> u32 {
        let count = self.traced[vertex.ring as usize].len() as u32;
        (vertex.traced + (self.vertex(vertex.next).traced + count - vertex.traced) % count / 2) % count
    }

    fn allows(&mut self, number: u32, cut: Cut) -> bool {
        let vertex = self.vertex(number);
        let [before, after] = [vertex.previous, vertex.next].map(|other| self.vertex(other));
        match cut {
            Cut::Drop => {
                self.fits(before, after) && self.is_clear([before.at, vertex.at, after.at], [vertex.previous, number])
            }
            Cut::Merge(at) => {
                let tip = Vertex { at, traced: self.halfway(vertex), ..vertex };
                let distance = |point: IVec2| (point - at).as_dvec2().length();
                let traced = self.traced_between(vertex, after).map(distance).fold(f64::MAX, f64::min);
                traced <= DEEPEST * self.cell
                    && self.fits(before, tip)
                    && self.fits(tip, self.vertex(after.next))
                    && self.is_clear([vertex.at, at, after.at], [number, number])
            }
        }
    }

    fn traced_between(&self, from: Vertex, to: Vertex) -> impl Iterator<Item = IVec2> {
        let (ring, first, last) = (&self.traced[from.ring as usize], from.traced as usize, to.traced as usize);
        let parts = if first <= last { [&ring[first..=last], &[]] } else { [&ring[first..], &ring[..=last]] };
        parts.into_iter().flatten().map(|stake| stake.0)
    }

    /// Whether an edge keeps close to the traced points that it stands for, and to the ground's side of them.
    fn fits(&self, from: Vertex, to: Vertex) -> bool {
        let (heading, length): (DVec2, f64) = (to.at - from.at).as_dvec2().normalize_and_length();
        let deepest = DEEPEST * self.cell;
        length > 0.0
            && self.traced_between(from, to).all(|point| {
                let offset = (point - from.at).as_dvec2();
                (-deepest..=self.slack).contains(&heading.perp_dot(offset))
                    && (-deepest..=length + deepest).contains(&heading.dot(offset))
            })
    }

    /// Whether no edge but the `own` two meets the triangle, other than by touching its first or last corner.
    fn is_clear(&self, [first, middle, last]: [IVec2; 3], own: [u32; 2]) -> bool {
        let [min, max] = extent([first, middle, last]);
        let triangle = if orient(first, middle, last) >= 0 { [first, middle, last] } else { [last, middle, first] };
        let sides = [[0, 1], [1, 2], [2, 0]].map(|ends| ends.map(|end| triangle[end]));
        let meets = |&number: &u32| {
            let vertex = self.vertex(number);
            let ends = [vertex.at, self.vertex(vertex.next).at];
            if vertex.is_gone
                || own.contains(&number)
                || ends[0].max(ends[1]).cmplt(min).any()
                || ends[0].min(ends[1]).cmpgt(max).any()
            {
                return false;
            }
            match ends.map(|end| end == first || end == last) {
                [true, true] => true,
                [false, false] => {
                    let turns = triangle.map(|corner| orient(ends[0], ends[1], corner).signum());
                    turns.iter().sum::<i64>().abs() < 3
                        && !sides.iter().any(|&[a, b]| ends.iter().all(|&end| orient(a, b, end) < 0))
                }
                [starts_there, _] => {
                    let (corner, far) = if starts_there { (ends[0], ends[1]) } else { (ends[1], ends[0]) };
                    let inward = (if corner == first { last } else { first } - corner).as_i64vec2();
                    let mut beside = sides.iter().filter(|side| side.contains(&corner));
                    beside.all(|&[a, b]| orient(a, b, far) >= 0)
                        && (orient(first, middle, last) != 0 || inward.dot((far - corner).as_i64vec2()) > 0)
                }
            }
        };
        self.buckets_under([min, max]).all(|bucket| !self.buckets[bucket].iter().any(meets))
    }
}

fn extent(points: impl IntoIterator<Item = IVec2>) -> [IVec2; 2] {
    points.into_iter().fold([IVec2::MAX, IVec2::MIN], |[min, max], point| [min.min(point), max.max(point)])
}
