//! Thinning a layer's outline by giving up slivers of ground, the smallest first.
//!
//! A corner of the ground is cut off, or two corners round a wall become one where their outer edges meet. Either way
//! the outline moves away from the wall. No cut may touch another part of the outline, so no passage closes, and
//! none may narrow a passage that is already narrow, since agents that steer get stuck in those.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, IVec2};
use smallvec::SmallVec;

use crate::geometry::boolean::{Contour, Outline};
use crate::geometry::lattice::orient;
use crate::geometry::space::Volume;
use crate::geometry::{Bounds, VolumeTree, closest_on_segment, cycle, distance_to_segment};

/// The most ground that one cut may take, in squares of the depth, so that a long wall is not skewed to save a vertex.
const MOST_LOST: f64 = 6.0;
/// How many lattice steps a cut may pass on the wall's side of the exact outline. That much is rounding, and no ground.
const SLACK: f64 = 2.0;
/// A passage keeps its width if that is less than this many depths, which by default is the agent's own width.
const NARROW: f64 = 4.0;
/// The share of its width that such a passage may lose.
const MOST_NARROWED: f64 = 0.1;
/// A slit is a passage of less than this many depths.
const SLIT: f64 = 0.5;
/// The outline is kept whole for this many depths round a slit. A DetourCrowd agent avoids the eight walls that were
/// nearest up to three radii back, and stalls if the slit's own walls are among them.
const SLIT_MOUTH: f64 = 7.0;

#[derive(Clone, Copy)]
struct Vertex {
    at: IVec2,
    previous: u32,
    next: u32,
    ring: u32,
    /// The first of the exact outline's points that its edge stands for.
    exact: u32,
    is_fixed: bool,
    is_gone: bool,
    /// Counts changes to its neighbourhood, so that an offer made before one is known to be stale.
    revision: u32,
}

#[derive(Clone, Copy)]
enum Cut {
    Drop,
    /// The vertex and the next one are replaced by one vertex here.
    Merge(IVec2),
}

struct Thinning<'a> {
    exact: Vec<&'a Contour>,
    /// The number of each ring's first point. Vertices have the numbers of the points that they began as.
    firsts: Vec<u32>,
    vertices: Vec<Vertex>,
    counts: Vec<usize>,
    depth: f64,
    /// The area, the vertex and its revision in one number, which compares without a branch.
    offers: BinaryHeap<Reverse<u128>>,
    /// The boxes of the exact outline's edges. A thinned edge stays near those that it stands for, so this finds it
    /// too.
    index: VolumeTree,
    /// For each exact edge, the vertex whose edge stands for it.
    owners: Vec<u32>,
}

/// The outlines may move `depth` lattice steps into the ground.
pub fn simplify(outlines: &[Outline], is_fixed: impl Fn(IVec2) -> bool, depth: f64) -> Vec<Outline> {
    let mut thinning = Thinning::new(outlines.iter().flatten().collect(), is_fixed, depth);
    thinning.fix_round_slits();
    (0..thinning.vertices.len() as u32).for_each(|vertex| thinning.offer(vertex));
    while let Some(Reverse(offer)) = thinning.offers.pop() {
        let vertex = (offer >> 32) as u32;
        let revision = offer as u32;
        let Vertex { revision: current, is_gone, ring, .. } = thinning.vertex(vertex);
        if revision == current && !is_gone && thinning.counts[ring as usize] > 3 {
            thinning.try_cut(vertex);
        }
    }
    let mut vertices = thinning.vertices.iter();
    let mut thinned =
        |ring: &Contour| vertices.by_ref().take(ring.len()).filter(|it| !it.is_gone).map(|it| it.at).collect();
    outlines.iter().map(|outline| outline.iter().map(&mut thinned).collect()).collect()
}

impl<'a> Thinning<'a> {
    fn new(exact: Vec<&'a Contour>, is_fixed: impl Fn(IVec2) -> bool, depth: f64) -> Self {
        let mut vertices = Vec::new();
        let mut firsts = Vec::new();
        let mut boxes = Vec::new();
        for (points, ring) in exact.iter().zip(0..) {
            let first = vertices.len() as u32;
            let count = points.len() as u32;
            vertices.extend(points.iter().zip(0..).map(|(&at, place)| Vertex {
                at,
                previous: first + (place + count - 1) % count,
                next: first + (place + 1) % count,
                ring,
                exact: place,
                is_fixed: is_fixed(at),
                is_gone: false,
                revision: 0,
            }));
            firsts.push(first);
            boxes.extend(cycle(points).map(|ends| Bounds::of(ends.map(IVec2::as_dvec2))));
        }
        let counts = exact.iter().map(|ring| ring.len()).collect();
        let owners = (0..vertices.len() as u32).collect();
        let index = VolumeTree::new(boxes.len(), |edge| Volume::flat(boxes[edge]));
        Self { exact, firsts, vertices, counts, depth, offers: BinaryHeap::new(), index, owners }
    }

    fn vertex(&self, number: u32) -> Vertex {
        self.vertices[number as usize]
    }

    fn fix_round_slits(&mut self) {
        let slits: Vec<DVec2> = (0..self.vertices.len() as u32).filter_map(|number| self.slit_at(number)).collect();
        let reach = SLIT_MOUTH * self.depth;
        for slit in slits {
            self.index.any_within(Volume::flat(Bounds::of([slit]).grown(reach)), |number| {
                let vertex = &mut self.vertices[number];
                vertex.is_fixed |= vertex.at.as_dvec2().distance(slit) < reach;
                false
            });
        }
    }

    /// The place of a vertex, if it is the narrowest of a slit.
    fn slit_at(&self, number: u32) -> Option<DVec2> {
        let vertex = self.vertex(number);
        let corner = [self.vertex(vertex.previous), vertex, self.vertex(vertex.next)];
        let near = vertex.at.as_dvec2();
        let widest = SLIT * self.depth;
        let is_across = |other: usize| {
            let from = self.vertices[other];
            let to = self.vertex(from.next);
            let across = closest_on_segment(from.at.as_dvec2(), to.at.as_dvec2(), near) - near;
            orient(from.at, to.at, vertex.at) > 0 && across.length() < widest && is_the_narrowest(corner, across)
        };
        (is_reflex(corner) && self.index.any_within(Volume::flat(Bounds::of([near]).grown(widest)), is_across))
            .then_some(near)
    }

    /// Notes which exact edges a vertex's edge now stands for.
    fn claim_exact_edges(&mut self, number: u32) {
        let vertex = self.vertex(number);
        let first = self.firsts[vertex.ring as usize];
        let count = self.exact[vertex.ring as usize].len() as u32;
        for passed in 0..(self.vertex(vertex.next).exact + count - vertex.exact) % count {
            self.owners[(first + (vertex.exact + passed) % count) as usize] = number;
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
        let is_small = |area: i64| !vertex.is_fixed && area.abs() as f64 <= 2.0 * MOST_LOST * self.depth * self.depth;
        let merge = || {
            let beyond = self.vertex(after.next).at;
            let arriving = (vertex.at - before.at).as_dvec2();
            let leaving = (beyond - after.at).as_dvec2();
            if turn >= 0
                || after.is_fixed
                || orient(vertex.at, after.at, beyond) >= 0
                || arriving.perp_dot(leaving) >= 0.0
            {
                return None;
            }
            let span = (after.at - vertex.at).as_dvec2();
            let offset = arriving * (span.perp_dot(leaving) / arriving.perp_dot(leaving));
            let tip = (offset.length() <= span.length() + self.depth).then(|| vertex.at + offset.round().as_ivec2())?;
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
                let exact = self.halfway(vertex);
                self.vertices[number as usize] = Vertex { at: tip, exact, ..vertex };
                self.vertex(vertex.next)
            }
        };
        let place = self.vertex(gone.previous).next;
        self.vertices[place as usize].is_gone = true;
        self.vertices[gone.previous as usize].next = gone.next;
        self.vertices[gone.next as usize].previous = gone.previous;
        self.counts[vertex.ring as usize] -= 1;
        self.claim_exact_edges(gone.previous);
        if let Cut::Merge(_) = cut {
            self.claim_exact_edges(vertex.previous);
        }
        for other in [self.vertex(gone.previous).previous, gone.previous, gone.next] {
            self.offer(other);
        }
    }

    /// The exact point half way along those that a vertex's edge stands for.
    fn halfway(&self, vertex: Vertex) -> u32 {
        let count = self.exact[vertex.ring as usize].len() as u32;
        (vertex.exact + (self.vertex(vertex.next).exact + count - vertex.exact) % count / 2) % count
    }

    fn allows(&self, number: u32, cut: Cut) -> bool {
        let vertex = self.vertex(number);
        let [before, after] = [vertex.previous, vertex.next].map(|other| self.vertex(other));
        match cut {
            Cut::Drop => {
                self.fits(before, after)
                    && self.is_clear([before.at, vertex.at, after.at], [vertex.previous, number])
                    && self.keeps_passages(&[before, after], &[vertex.previous, number])
            }
            Cut::Merge(at) => {
                let tip = Vertex { at, exact: self.halfway(vertex), ..vertex };
                let distance = |point: IVec2| (point - at).as_dvec2().length();
                let exact = self.exact_between(vertex, after).map(distance).fold(f64::MAX, f64::min);
                exact <= self.depth
                    && self.fits(before, tip)
                    && self.fits(tip, self.vertex(after.next))
                    && self.is_clear([vertex.at, at, after.at], [number, number])
                    && self.keeps_passages(
                        &[before, tip, self.vertex(after.next)],
                        &[vertex.previous, number, vertex.next],
                    )
            }
        }
    }

    fn exact_between(&self, from: Vertex, to: Vertex) -> impl Iterator<Item = IVec2> {
        let ring = &self.exact[from.ring as usize];
        let first = from.exact as usize;
        let last = to.exact as usize;
        let parts = if first <= last { [&ring[first..=last], &[]] } else { [&ring[first..], &ring[..=last]] };
        parts.into_iter().flatten().copied()
    }

    /// Whether an edge keeps close to the exact points that it stands for, and to the ground's side of them.
    fn fits(&self, from: Vertex, to: Vertex) -> bool {
        let (heading, length): (DVec2, f64) = (to.at - from.at).as_dvec2().normalize_and_length();
        length > 0.0
            && self.exact_between(from, to).all(|point| {
                let offset = (point - from.at).as_dvec2();
                (-self.depth..=SLACK).contains(&heading.perp_dot(offset))
                    && (-self.depth..=length + self.depth).contains(&heading.dot(offset))
            })
    }

    /// Whether every narrow passage at a new `chain` of vertices has both its sides near the exact outline. The chain
    /// takes the place of the `own` edges.
    fn keeps_passages(&self, chain: &[Vertex], own: &[u32]) -> bool {
        let last = chain.len() - 1;
        let corner = |index: usize| {
            let before = if index == 0 { self.vertex(chain[0].previous) } else { chain[index - 1] };
            let after = if index == last { self.vertex(chain[last].next) } else { chain[index + 1] };
            [before, chain[index], after]
        };
        let juts: SmallVec<[[Vertex; 3]; 3]> = (0..=last).map(corner).filter(|&corner| is_reflex(corner)).collect();
        let reach = Bounds::of(chain.iter().map(|vertex| vertex.at.as_dvec2())).grown(NARROW * self.depth);
        !self.any_edge_near(reach, |number| {
            let other = self.vertex(number);
            let [before, after] = [self.vertex(other.previous), self.vertex(other.next)];
            let corner = [before, other, after];
            !own.contains(&number)
                && (is_reflex(corner) && chain.windows(2).any(|edge| self.is_pinched(corner, [edge[0], edge[1]]))
                    || juts.iter().any(|&jut| self.is_pinched(jut, [other, after])))
        })
    }

    /// Whether a reflex corner and an edge make a narrow passage that was wider.
    #[inline]
    fn is_pinched(&self, [before, corner, after]: [Vertex; 3], [from, to]: [Vertex; 2]) -> bool {
        if orient(from.at, to.at, corner.at) <= 0 {
            return false;
        }
        let near = corner.at.as_dvec2();
        let far = closest_on_segment(from.at.as_dvec2(), to.at.as_dvec2(), near);
        let across = far - near;
        if across.length_squared() >= (NARROW * self.depth).powi(2) {
            return false;
        }
        // Beside the narrowest place a passage may only become a little longer, and not a long, thin wedge.
        if !is_the_narrowest([before, corner, after], across)
            && across.length_squared() >= (NARROW / 4.0 * self.depth).powi(2)
        {
            return false;
        }
        let arriving = (near - before.at.as_dvec2()).normalize_or_zero();
        let leaving = (after.at.as_dvec2() - near).normalize_or_zero();
        if across.dot(arriving - leaving) <= 0.0 {
            return false;
        }
        let lost = self.distance_to_exact(near, before, after) + self.distance_to_exact(far, from, to);
        lost > MOST_NARROWED * across.length() + SLACK
    }

    fn distance_to_exact(&self, place: DVec2, from: Vertex, to: Vertex) -> f64 {
        let points = || self.exact_between(from, to).map(|point| point.as_dvec2());
        points().zip(points().skip(1)).map(|(a, b)| distance_to_segment(a, b, place)).fold(self.depth, f64::min)
    }

    /// Whether no edge but the `own` two meets the triangle, other than by touching its first or last corner.
    fn is_clear(&self, [first, middle, last]: [IVec2; 3], own: [u32; 2]) -> bool {
        let min = first.min(middle).min(last);
        let max = first.max(middle).max(last);
        let triangle = if orient(first, middle, last) >= 0 { [first, middle, last] } else { [last, middle, first] };
        let sides = [[0, 1], [1, 2], [2, 0]].map(|ends| ends.map(|end| triangle[end]));
        let meets = |number: u32| {
            let vertex = self.vertex(number);
            let ends = [vertex.at, self.vertex(vertex.next).at];
            if own.contains(&number) {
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
        !self.any_edge_near(Bounds::of([min, max].map(IVec2::as_dvec2)), meets)
    }

    /// Tries the edges whose boxes meet `bounds`, and some of them twice, until one is found.
    #[inline]
    fn any_edge_near(&self, bounds: Bounds, mut is_found: impl FnMut(u32) -> bool) -> bool {
        let mut last = None;
        self.index.any_within(Volume::flat(bounds.grown(1.5 * self.depth + SLACK)), |edge| {
            let number = self.owners[edge];
            let Vertex { at, next, is_gone, .. } = self.vertex(number);
            let ends = [at.as_dvec2(), self.vertex(next).at.as_dvec2()];
            let own = Bounds { min: ends[0].min(ends[1]), max: ends[0].max(ends[1]) };
            (last.replace(number) != Some(number)) & !is_gone & own.overlaps(bounds) && is_found(number)
        })
    }
}

/// Whether a corner juts into the ground.
#[inline]
fn is_reflex([before, corner, after]: [Vertex; 3]) -> bool {
    orient(before.at, corner.at, after.at) < 0
}

/// Whether a passage that reaches `across` from a corner is wider along both of the corner's edges.
#[inline]
fn is_the_narrowest([before, corner, after]: [Vertex; 3], across: DVec2) -> bool {
    across.dot((corner.at - before.at).as_dvec2()) >= 0.0 && across.dot((after.at - corner.at).as_dvec2()) <= 0.0
}
