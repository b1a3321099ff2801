//! Charts: parts of the surface that can be drawn on a map, since none lies over itself.
//!
//! An island that does lie over itself is cut in two along an axis, and so on, until each connected part is a chart.
//! A chart's window is convex, so a straight walk between two of its points never passes through another chart.

use std::rc::Rc;

use glam::{DVec2, I64Vec2, IVec2};
use rustc_hash::FxHashSet;

use super::overlaps::{self, Overlap};
use crate::bake::heightfield::faces::Faces;
use crate::bake::heightfield::ground::{Surface, is_walked_over, notches};
use crate::bake::heightfield::tolerances::STRAIGHT;
use crate::geometry::boolean::Contour;
use crate::geometry::convex::{clip, meets};
use crate::geometry::{Bounds, Ring, cycle, distance_to_segment, douglas_peucker, lattice};

/// A chart has the fragments that come this near to its window, so that straightening moves no other edge into it.
pub const FRINGE: f64 = 2.0 * STRAIGHT;

#[derive(Debug)]
pub struct Chart {
    /// Its corners are on the lattice.
    pub window: Bounds,
    /// The part of the window that has its ground.
    pub extent: Bounds,
    pub fragments: Vec<u32>,
    pub borders: Vec<Border>,
}

impl Chart {
    pub fn has_a_wall(&self) -> bool {
        self.borders.iter().any(|border| match border {
            Border::Closed(_) => true,
            Border::Cut(stretches) => stretches.iter().any(|stretch| stretch.len() > 1),
        })
    }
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

    /// The connected parts that `seeds` are in, going only over edges that are `open`.
    fn parts(
        &mut self,
        surface: &Surface,
        seeds: impl Iterator<Item = u32>,
        open: impl Fn(u32) -> bool,
    ) -> Vec<Vec<u32>> {
        self.part += 1;
        let part = self.part;
        let mut parts = Vec::new();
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

/// A connected part of the surface.
pub struct Island<'a> {
    pub surface: &'a Surface,
    faces: &'a Faces,
    fragments: Vec<u32>,
    pub overlaps: Vec<Overlap>,
}

impl<'a> Island<'a> {
    pub fn new(surface: &'a Surface, fragments: Vec<u32>, faces: &'a Faces) -> Self {
        let overlaps = overlaps::find(surface, &fragments, faces.tolerances().height / 2.0);
        Self { surface, faces, fragments, overlaps }
    }

    /// `window` holds all of the island, with room to spare.
    pub fn charts(&self, window: Bounds, marks: &mut Marks) -> Vec<Chart> {
        let surface = self.surface;
        let mut charts = Vec::new();
        let mut pending = vec![(self.fragments.clone(), window, Rc::new(Vec::from_iter(&self.overlaps)))];
        while let Some((fragments, window, overlaps)) = pending.pop() {
            marks.mark(&fragments);
            let is_own = |overlap: &&Overlap| {
                overlap.fragments.iter().all(|&it| marks.has(it)) && overlap.bounds.overlaps(window.grown(FRINGE))
            };
            let overlaps: Rc<Vec<&Overlap>> = Rc::new(overlaps.iter().copied().filter(is_own).collect());
            let extent = surface.bounds(&fragments).intersection(window);
            // Ground can only wind over itself round a wall, and so near to one the agent has no room.
            let is_a_knot = extent.size().length() <= self.faces.tolerances().knot.max(4.0 * FRINGE / 1.5);
            if overlaps.is_empty() || is_a_knot {
                let mut rings = surface.borders(&fragments, |fragment| marks.has(fragment));
                rings.retain(|ring| !is_walked_over(ring, surface, self.faces));
                for ring in &mut rings {
                    // Only the starts of the edges count from here on, so a notch's first edge now spans its mouth.
                    let inner: FxHashSet<u32> =
                        notches(ring, surface, self.faces).iter().flat_map(|it| &it[1..]).copied().collect();
                    ring.retain(|edge| !inner.contains(edge));
                }
                // A short slot is all notches.
                rings.retain(|ring| ring.len() > 1);
                let borders =
                    rings.iter().filter_map(|ring| Border::new(straightened(surface, ring)?, window)).collect();
                charts.push(Chart { window, extent, fragments, borders });
                continue;
            }
            for half in halves(surface, &fragments, window, extent) {
                let reach = half.grown(FRINGE);
                let seeds = fragments.iter().copied().filter(|&it| surface.meets(it, reach));
                let parts = marks.parts(surface, seeds, |edge| {
                    reach.encloses(surface[surface.owner(edge)].bounds) || meets(&surface.ends(edge), reach)
                });
                pending.extend(parts.into_iter().map(|part| (part, half, Rc::clone(&overlaps))));
            }
        }
        charts
    }
}

/// Cuts a window near the middle of its fragments, as far as can be from their corners.
fn halves(surface: &Surface, fragments: &[u32], window: Bounds, extent: Bounds) -> [Bounds; 2] {
    let axis = extent.size().max_position();
    let middle = extent.center()[axis];
    let leeway = extent.size()[axis] / (fragments.len() as f64).sqrt().max(6.0);
    let is_near = |bounds: Bounds| bounds.min[axis] < middle + leeway && middle - leeway < bounds.max[axis];
    let near = fragments.iter().filter(|&&fragment| is_near(surface[fragment].bounds));
    let places = near.flat_map(|&fragment| surface.corners(fragment)).map(|corner| corner[axis]);
    let mut places: Vec<f64> = places.filter(|place| (place - middle).abs() < leeway).collect();
    places.extend([middle - leeway, middle + leeway]);
    places.sort_unstable_by(f64::total_cmp);
    let widest = places.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
    let cut = widest.map_or(middle, |gap| gap[0].midpoint(gap[1]));
    let mut halves = [window; 2];
    halves[0].max[axis] = (cut * lattice::STEPS).round() * lattice::STEP;
    halves[1].min[axis] = halves[0].max[axis];
    halves
}

/// The edges of a ring that start at a true corner, and not along a straight wall.
pub fn true_corners(surface: &Surface, ring: &[u32]) -> Vec<u32> {
    let start = |edge: u32| surface.start(edge);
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
    let edges: Vec<[DVec2; 2]> = cycle(&corners).map(|ends| ends.map(|edge| surface.start(edge))).collect();
    let mut straight = Vec::with_capacity(edges.len());
    for [[before, corner], [_, after]] in cycle(&edges) {
        let arriving = corner - before;
        let leaving = after - corner;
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

    /// All of it, walls and sides alike.
    pub fn contour(&self) -> Contour {
        match self {
            Self::Closed(ring) => ring.clone(),
            Self::Cut(stretches) => stretches.concat(),
        }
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
