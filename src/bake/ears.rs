//! Ear clipping with earcutr, mended and proved.
//!
//! earcutr fails in silence: it leaves T-junctions where corners line up, and now and then covers the wrong area. So
//! its result is proved exactly. If every triangle is counter-clockwise, and their edges cancel to the outline, then
//! each point is covered as often as the outline winds round it: once inside, and never outside.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::BakeStep;
use crate::geometry::boolean::{self, Outline};
use crate::geometry::lattice::{orient, strictly_between};
use crate::geometry::{Bounds, BoxIndex, cycle};
use crate::watch::Watch;

/// earcutr's time grows with holes times vertices. Past either of these it would stall the bake.
const MOST_HOLES: usize = 400;
const MOST_VERTICES: usize = 12_000;

/// How a bake's outlines were triangulated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OutlineCounts {
    pub outlines: usize,
    pub triangles: usize,
    /// Outlines whose ears needed T-junctions split.
    pub repaired: usize,
    /// Outlines given to the sweep triangulator, because their ears failed the proof or they were too large.
    pub swept: usize,
    /// Outlines left out because both triangulations failed the proof. No such case is known.
    pub lost: usize,
}

impl std::ops::AddAssign for OutlineCounts {
    fn add_assign(&mut self, other: Self) {
        self.outlines += other.outlines;
        self.triangles += other.triangles;
        self.repaired += other.repaired;
        self.swept += other.swept;
        self.lost += other.lost;
    }
}

/// Triangles that cover one outline.
#[derive(Debug, Default)]
pub struct Clipped {
    /// No two are the same.
    pub points: Vec<IVec2>,
    pub triangles: Vec<[u32; 3]>,
    /// For edge `3 * triangle + corner`, the edge that runs the other way.
    pub twins: Vec<Option<u32>>,
    /// The outline, as edges with the inside on their left.
    border: Vec<[u32; 2]>,
}

pub fn clip(outline: &Outline, counts: &mut OutlineCounts, watch: &mut impl Watch<BakeStep>) -> Clipped {
    watch.see(|| BakeStep::Outline(outline.clone()));
    counts.outlines += 1;
    let (mut clipped, mut numbers) = Clipped::of(outline);
    if outline.len() <= MOST_HOLES && clipped.border.len() <= MOST_VERTICES {
        clipped.triangles = clipped.earcut(outline);
    }
    let point = |corner: u32| clipped.points[corner as usize];
    clipped.triangles.retain(|&[a, b, c]| orient(point(a), point(b), point(c)) != 0);
    clipped.corners().for_each(|ear| watch.see(|| BakeStep::Ear(ear)));

    let count = clipped.triangles.len();
    let by_sweep = count == 0 || !clipped.mend_and_prove();
    if by_sweep {
        let swept = boolean::sweep_triangles(outline).into_iter().filter(|&[a, b, c]| orient(a, b, c) != 0);
        clipped.triangles =
            swept.map(|corners| corners.map(|corner| number(corner, &mut numbers, &mut clipped.points))).collect();
        counts.swept += 1;
        if !clipped.mend_and_prove() {
            counts.lost += 1;
            clipped = Clipped::default();
        }
    }
    if by_sweep || clipped.triangles.len() != count {
        counts.repaired += usize::from(!by_sweep);
        watch.see(|| BakeStep::Mended { triangles: clipped.corners().collect(), by_sweep });
    }
    counts.triangles += clipped.triangles.len();
    clipped
}

/// Triangles that cover an outline, for drawing it.
pub fn triangles_of(outline: &Outline) -> Vec<[IVec2; 3]> {
    clip(outline, &mut OutlineCounts::default(), &mut ()).corners().collect()
}

fn number(point: IVec2, numbers: &mut FxHashMap<IVec2, u32>, points: &mut Vec<IVec2>) -> u32 {
    *numbers.entry(point).or_insert_with(|| {
        points.push(point);
        points.len() as u32 - 1
    })
}

impl Clipped {
    fn of(outline: &Outline) -> (Self, FxHashMap<IVec2, u32>) {
        let mut clipped = Self::default();
        let mut numbers = FxHashMap::with_capacity_and_hasher(outline.iter().map(Vec::len).sum(), Default::default());
        for contour in outline {
            let ring: Vec<u32> =
                contour.iter().map(|&point| number(point, &mut numbers, &mut clipped.points)).collect();
            clipped.border.extend(cycle(&ring));
        }
        (clipped, numbers)
    }

    pub fn corners(&self) -> impl Iterator<Item = [IVec2; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|corner| self.points[corner as usize]))
    }

    /// The ears in the order in which they were clipped, each with its tip as the middle corner.
    fn earcut(&self, outline: &Outline) -> Vec<[u32; 3]> {
        let coordinates: Vec<f64> =
            outline.iter().flatten().flat_map(|point| (point - outline[0][0]).as_dvec2().to_array()).collect();
        let ends = outline.iter().scan(0, |end, contour| {
            *end += contour.len();
            Some(*end)
        });
        let hole_starts: Vec<usize> = ends.take(outline.len() - 1).collect();
        let corners = earcutr::earcut(&coordinates, &hole_starts, 2).unwrap_or_default();
        corners.chunks_exact(3).map(|ear| [ear[0], ear[1], ear[2]].map(|corner| self.border[corner][0])).collect()
    }

    fn mend_and_prove(&mut self) -> bool {
        if self.corners().any(|[a, b, c]| orient(a, b, c) < 0) {
            return false;
        }
        let loose = self.pair_edges();
        if !loose.is_empty() {
            self.split_at_junctions(&loose);
        }
        loose.is_empty() || self.pair_edges().is_empty()
    }

    /// Finds the twins, and returns the edges that cancel against neither another triangle nor the outline.
    fn pair_edges(&mut self) -> Vec<[u32; 2]> {
        let inner = self.triangles.iter().flat_map(|triangle| cycle(triangle)).zip((0..).map(Some));
        let outer = self.border.iter().map(|&[a, b]| ([b, a], None));
        let mut edges: Vec<([u32; 2], Option<u32>)> = inner.chain(outer).collect();
        let undirected = |[a, b]: [u32; 2]| u64::from(a.min(b)) << 32 | u64::from(a.max(b));
        edges.sort_unstable_by_key(|edge| undirected(edge.0));

        self.twins = vec![None; 3 * self.triangles.len()];
        let mut loose = Vec::new();
        for alike in edges.chunk_by(|a, b| undirected(a.0) == undirected(b.0)) {
            let forward = alike.iter().filter(|edge| edge.0 == alike[0].0).count();
            let mut inner = alike.iter().filter_map(|edge| edge.1);
            if 2 * forward != alike.len() {
                loose.push(alike[0].0);
            } else if let (Some(first), Some(second)) = (inner.next(), inner.next()) {
                (self.twins[first as usize], self.twins[second as usize]) = (Some(second), Some(first));
            }
        }
        loose
    }

    /// Splits every edge, of a triangle or of the outline, at those ends of `loose` edges that lie on it.
    fn split_at_junctions(&mut self, loose: &[[u32; 2]]) {
        let mut junctions: Vec<u32> = loose.iter().flatten().copied().collect();
        junctions.sort_unstable();
        junctions.dedup();
        let point = |number: u32| self.points[number as usize];
        let index = BoxIndex::new(junctions.iter().map(|&junction| Bounds::at(point(junction).as_dvec2())));
        let mut stops: FxHashMap<[u32; 2], Vec<u32>> = FxHashMap::default();
        for &[a, b] in loose {
            let near =
                index.overlapping(Bounds::of([a, b].map(|end| point(end).as_dvec2()))).map(|found| junctions[found]);
            let mut between: Vec<u32> =
                near.filter(|&other| strictly_between(point(a), point(b), point(other))).collect();
            between.sort_by_key(|&other| (point(other) - point(a)).as_i64vec2().length_squared());
            if !between.is_empty() {
                stops.insert([b, a], between.iter().rev().copied().collect());
                stops.insert([a, b], between);
            }
        }
        let pieces = |[a, b]: [u32; 2]| {
            let chain: Vec<u32> =
                std::iter::once(a).chain(stops.get(&[a, b]).into_iter().flatten().copied()).chain([b]).collect();
            chain.windows(2).map(|pair| [pair[0], pair[1]]).collect::<Vec<_>>()
        };
        self.border = self.border.iter().flat_map(|&edge| pieces(edge)).collect();

        let mut pending: Vec<[u32; 3]> = self.triangles.drain(..).rev().collect();
        while let Some([a, b, c]) = pending.pop() {
            match [[a, b, c], [b, c, a], [c, a, b]].into_iter().find(|turn| stops.contains_key(&[turn[0], turn[1]])) {
                Some([a, b, apex]) => pending.extend(pieces([a, b]).into_iter().map(|[from, to]| [from, to, apex])),
                None => self.triangles.push([a, b, c]),
            }
        }
    }
}
