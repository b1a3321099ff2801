//! Charts: parts of the surface that can be drawn on a map, since none lies over itself.
//!
//! An island that does lie over itself is cut in two along an axis, and so on, until each connected part is a chart.
//! A chart's window is convex, so a straight walk between two of its points never passes through another chart.

use glam::{DVec2, I64Vec2, IVec2};
use smallvec::SmallVec;

use super::limits::{Limits, TOUCHING};
use super::surface::Surface;
use crate::geometry::boolean::Contour;
use crate::geometry::convex::{Plane, clip, within};
use crate::geometry::space::Volume;
use crate::geometry::{Bounds, Ring, VolumeTree, cycle, distance_to_segment, douglas_peucker, lattice};

/// How far a wall may move when it is straightened.
pub const STRAIGHT: f64 = 6.0 * lattice::STEP;
/// A chart has the fragments that come this near to its window, so that straightening moves no other edge into it.
pub const FRINGE: f64 = 2.0 * STRAIGHT;

#[derive(Debug)]
pub struct Chart {
    /// Its corners are on the lattice.
    pub window: Bounds,
    pub fragments: Vec<u32>,
    pub borders: Vec<Border>,
}

/// A ring with the ground on its left.
#[derive(Debug)]
pub enum Border {
    /// All of it is wall.
    Closed(Contour),
    /// Stretches of wall, some of only one point. From each to the next, it runs along the window's side.
    Cut(Vec<Contour>),
}

/// Remembers which fragments are in the current part. Each part has a new number, so nothing need be cleared.
pub struct Marks {
    part_of: Vec<u32>,
    part: u32,
}

impl Marks {
    pub fn new(surface: &Surface) -> Self {
        Self { part_of: vec![0; surface.fragments.len()], part: 0 }
    }

    fn has(&self, fragment: u32) -> bool {
        self.part_of[fragment as usize] == self.part
    }

    fn mark(&mut self, fragments: &[u32]) {
        self.part += 1;
        fragments.iter().for_each(|&fragment| self.part_of[fragment as usize] = self.part);
    }

    pub fn islands(&mut self, surface: &Surface) -> Vec<Vec<u32>> {
        let all = (0..surface.fragments.len() as u32).filter(|&fragment| !surface.edges_of(fragment).is_empty());
        self.parts(surface, all, |_| true)
    }

    /// The connected parts that `seeds` are in, going only over edges that are `open`.
    fn parts(
        &mut self,
        surface: &Surface,
        seeds: impl Iterator<Item = u32>,
        open: impl Fn(u32) -> bool,
    ) -> Vec<Vec<u32>> {
        self.part += 1;
        let (part, mut parts) = (self.part, Vec::new());
        for seed in seeds {
            if std::mem::replace(&mut self.part_of[seed as usize], part) != part {
                let mut reached = vec![seed];
                surface.flood(&mut reached, |edge, other| {
                    !self.has(other) && open(edge) && std::mem::replace(&mut self.part_of[other as usize], part) != part
                });
                parts.push(reached);
            }
        }
        parts
    }
}

/// A connected part of the surface, whose fragments can be found by place.
pub struct Island<'a> {
    pub surface: &'a Surface,
    fragments: Vec<u32>,
    /// `None` if it is too flat to lie over itself.
    index: Option<VolumeTree>,
    /// Ground that lies over other ground is farther from it than this.
    storey: f64,
}

impl<'a> Island<'a> {
    pub fn new(surface: &'a Surface, fragments: Vec<u32>, limits: &Limits) -> Self {
        let ([lowest, highest], storey) = (surface.height_range(&fragments), limits.height / 2.0);
        let volume = |it: usize| Volume::flat(Bounds::of(surface.corners(fragments[it])));
        let index = (highest - lowest > storey).then(|| VolumeTree::new(fragments.len(), volume));
        Self { surface, fragments, index, storey }
    }

    /// Visits the other fragments that lie over or under `ring`, which is a part of `fragment`.
    pub fn over_or_under(&self, fragment: u32, ring: &[DVec2], mut visit: impl FnMut(u32)) {
        let (Some(index), surface) = (&self.index, self.surface) else { return };
        index.within(Volume::flat(Bounds::of(ring.iter().copied()).grown(-TOUCHING)), |found| {
            let other = self.fragments[found];
            let rise = surface[other].plane - surface[fragment].plane;
            if ring.iter().any(|&corner| rise.at(corner).abs() > self.storey) {
                let common = within(ring, &inner_sides(&surface.ring(other)));
                if common.iter().any(|&corner| rise.at(corner).abs() > self.storey) {
                    visit(other);
                }
            }
        });
    }

    /// `window` holds all of the island, with room to spare.
    pub fn charts(&self, window: Bounds, marks: &mut Marks) -> Vec<Chart> {
        let (surface, mut charts) = (self.surface, Vec::new());
        let mut pending = vec![(self.fragments.clone(), window)];
        while let Some((fragments, window)) = pending.pop() {
            marks.mark(&fragments);
            let Some(halves) =
                self.lies_over_itself(&fragments, window, marks).then(|| halves(surface, &fragments, window)).flatten()
            else {
                let rings = surface.borders(&fragments, |fragment| marks.has(fragment));
                let borders =
                    rings.iter().filter_map(|ring| Border::new(straightened(surface, ring)?, window)).collect();
                charts.push(Chart { window, fragments, borders });
                continue;
            };
            for half in halves {
                let sides = Plane::inside(half.grown(FRINGE));
                let seeds = fragments.iter().copied().filter(|&it| !within(&surface.ring(it), &sides).is_empty());
                let parts = marks.parts(surface, seeds, |edge| !within(&surface.ends(edge), &sides).is_empty());
                pending.extend(parts.into_iter().map(|part| (part, half)));
            }
        }
        charts
    }

    /// Tests only the fragments that have a wall: if any ground lies over itself, then so does one of those.
    fn lies_over_itself(&self, fragments: &[u32], window: Bounds, marks: &Marks) -> bool {
        let (surface, sides) = (self.surface, Plane::inside(window.grown(FRINGE)));
        let has_wall = |fragment: u32| surface.edges_of(fragment).any(|edge| surface.across(edge).is_none());
        self.index.is_some()
            && fragments.iter().filter(|&&fragment| has_wall(fragment)).any(|&fragment| {
                let ring = within(&surface.ring(fragment), &sides);
                let mut does = false;
                self.over_or_under(fragment, &ring, |other| does |= marks.has(other));
                does
            })
    }
}

/// The sides of a ring, moved in by more than the rounding that its neighbours may overlap it by.
pub fn inner_sides(ring: &[DVec2]) -> SmallVec<[Plane; 10]> {
    // A very short edge may point anywhere.
    let edges = cycle(ring).filter(|[a, b]| a.distance_squared(*b) > (4.0 * TOUCHING).powi(2)).map(Plane::left_of);
    edges.chain(Plane::inside(Bounds::of(ring.iter().copied()))).map(|side| side + -2.0 * TOUCHING).collect()
}

/// Cuts a window near the middle of its fragments, as far as can be from their corners. `None` if it is only a speck.
fn halves(surface: &Surface, fragments: &[u32], window: Bounds) -> Option<[Bounds; 2]> {
    let corners = || fragments.iter().flat_map(|&fragment| surface.corners(fragment));
    let extent = Bounds::of(corners()).intersection(window);
    let axis = extent.size().max_position();
    let (middle, leeway) = (extent.center()[axis], extent.size()[axis] / 6.0);
    let mut stops: Vec<f64> =
        corners().map(|corner| corner[axis]).filter(|stop| (stop - middle).abs() < leeway).collect();
    stops.extend([middle - leeway, middle + leeway]);
    stops.sort_unstable_by(f64::total_cmp);
    let widest = stops.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])))?;
    let (mut low, mut high) = (window, window);
    low.max[axis] = (widest[0].midpoint(widest[1]) * lattice::STEPS).round() * lattice::STEP;
    high.min[axis] = low.max[axis];
    (leeway > FRINGE / 2.0).then_some([low, high])
}

/// The edges of a ring that start at a true corner, and not along a straight wall.
pub fn true_corners(surface: &Surface, ring: &[u32]) -> Vec<u32> {
    let start = |edge: u32| surface.ends(edge)[0];
    // Any corner of the hull is a true one.
    let reach = |index: usize| start(ring[index]).dot(DVec2::new(0.8, 0.59));
    let first = (0..ring.len()).max_by(|&a, &b| reach(a).total_cmp(&reach(b))).unwrap_or(0);
    let edge = |index: usize| ring[(first + index) % ring.len()];
    let points: Vec<DVec2> = (0..=ring.len()).map(|index| start(edge(index))).collect();
    let excess = |[a, b]: [usize; 2], point: usize| distance_to_segment(points[a], points[b], points[point]) - STRAIGHT;
    let mut corners = vec![edge(0)];
    douglas_peucker(points.len(), excess, |index| corners.push(edge(index)));
    corners
}

/// A ring of edges on the lattice, with only its true corners. `None` if it is only a speck.
pub fn straightened(surface: &Surface, ring: &[u32]) -> Option<Vec<I64Vec2>> {
    let corners = true_corners(surface, ring);
    let edges: Vec<[DVec2; 2]> = cycle(&corners).map(|ends| ends.map(|edge| surface.ends(edge)[0])).collect();
    let mut straight = Vec::with_capacity(edges.len());
    for [[before, corner], [_, after]] in cycle(&edges) {
        let (arriving, leaving) = (corner - before, after - corner);
        // At the tip of a wall with no thickness, rounding would decide which way the ring turns. So it is blunted.
        let width = arriving.perp_dot(leaving).abs() / arriving.length().max(leaving.length());
        if arriving.dot(leaving) < 0.0 && width < 3.0 * STRAIGHT {
            let sides = [arriving, leaving].map(|edge| edge.normalize().perp() * STRAIGHT / 2.0);
            straight.extend(sides.map(|side| lattice::snap(corner + side)));
        } else {
            straight.push(lattice::snap(corner));
        }
    }
    (corners.len() > 1).then_some(straight)
}

impl Border {
    fn new(ring: Vec<I64Vec2>, window: Bounds) -> Option<Self> {
        let mut ring = Some(Ring::new(ring).clipped(window, I64Vec2::ZERO)).filter(|ring| ring.len() > 1)?;
        let is_on_side = |edge: [IVec2; 2]| window.has_on_side(edge.map(|end| lattice::unsnap(end.into())));
        let Some(side) = cycle(&ring).position(is_on_side) else { return Some(Self::Closed(ring)) };
        ring.rotate_left(side + 1);
        Some(Self::Cut(ring.chunk_by(|&a, &b| !is_on_side([a, b])).map(<[_]>::to_vec).collect()))
    }
}

/// The stretch of a line along an axis, or the point, where a ring meets it.
pub fn chord(ring: &[DVec2], line: Bounds) -> Bounds {
    let axis = line.size().min_position();
    let below = clip(ring, |corner| line.min[axis] - corner[axis]);
    let on_line = below.into_iter().filter(|corner| (corner[axis] - line.min[axis]).abs() < 1e-8).map(|mut corner| {
        corner[axis] = line.min[axis];
        corner
    });
    Bounds::of(on_line).intersection(line)
}

/// The two sides of a wall with no thickness are straightened separately, and may cross. Eroding by this much parts
/// them again.
pub const LEAST_RADIUS: f64 = 3.0 * STRAIGHT;
