//! Cutting triangles into the cells that they touch.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::cells::{CellSize, Cells, Parts};
use super::limits::Limits;
use crate::geometry::cycle;
use crate::geometry::space::{Triangle, normal};

/// A triangle must reach this far into a cell to count, in cells, so that one that ends on a border stays on its side.
const REACH: f64 = 1.0 / 256.0;
/// A face whose normal rises less than this is a wall.
const UPRIGHT: f64 = 1e-5;
const END: u32 = u32::MAX;
/// The first and the last of no quarters.
const NO_RUN: [i32; 2] = [1 << 30, -1 << 30];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Facing {
    Ground,
    /// Too steep, but no higher than a step.
    Bevel,
    /// Upward, but too steep.
    Steep,
    /// A wall, a ceiling or the body of an obstacle.
    Other,
}

/// The part of one face that is in one cell.
#[derive(Clone, Copy, Debug)]
pub struct Fragment {
    pub low: f32,
    pub high: f32,
    pub parts: Parts,
    pub facing: Facing,
    /// Where the cell's centre line passes through a closed solid's face: 1 going out upward, -1 going in.
    pub exit: i8,
    next: u32,
}

/// The fragments over a rectangle of cells.
pub struct Raster {
    cells: Cells,
    size: CellSize,
    least_rise: f64,
    climb: f64,
    heads: Vec<u32>,
    fragments: Vec<Fragment>,
    /// The lowest and highest point in each cell of the row at hand.
    extremes: Vec<[f64; 2]>,
}

/// How the fragments of a triangle get their heights.
#[derive(Clone, Copy)]
enum Heights {
    Fixed([f64; 2]),
    /// The rise for each cell along x and z. It is quick, and close enough on gentle ground.
    Plane(DVec2),
    Clipped,
}

impl Raster {
    pub fn new(cells: Cells, size: CellSize, limits: &Limits) -> Self {
        Self {
            cells,
            size,
            climb: limits.climb.into(),
            least_rise: limits.least_rise.max(UPRIGHT),
            heads: vec![END; cells.count()],
            fragments: Vec::with_capacity(2 * cells.count()),
            extremes: vec![[0.0; 2]; cells.size.x as usize],
        }
    }

    pub fn is_empty(&self) -> bool {
        self.fragments.is_empty()
    }

    #[inline]
    pub fn column(&self, number: usize) -> impl Iterator<Item = Fragment> {
        let at = |index: u32| self.fragments.get(index as usize).copied();
        std::iter::successors(at(self.heads[number]), move |fragment| at(fragment.next))
    }

    pub fn add_face(&mut self, triangle: Triangle, is_of_a_solid: bool) {
        let mut local = triangle.map(|corner| self.to_local(corner.xz(), corner.y));
        let (min, max) = (local[0].min(local[1]).min(local[2]), local[0].max(local[1]).max(local[2]));
        if max.xz().cmplt(DVec2::splat(-1.0)).any() || min.xz().cmpgt(self.cells.size.as_dvec2() + 1.0).any() {
            return;
        }
        let Some(up) = normal(triangle).try_normalize() else { return };
        let is_wall = up.y.abs() < UPRIGHT;
        if is_wall {
            // A wall on the border between two cells belongs to the one behind it.
            local = local.map(|corner| corner - up.with_y(0.0) * (3.0 * REACH));
        }
        let facing = match up.y {
            rise if rise >= self.least_rise => Facing::Ground,
            UPRIGHT.. if max.y - min.y <= self.climb => Facing::Bevel,
            UPRIGHT.. => Facing::Steep,
            _ => Facing::Other,
        };
        let heights = match up.y.abs() {
            _ if min.y == max.y => Heights::Fixed([min.y; 2]),
            0.7.. => Heights::Plane(-up.xz() / up.y * self.size.length()),
            _ => Heights::Clipped,
        };
        self.fill(local, heights, facing, if is_of_a_solid && !is_wall { up.y.signum() as i8 } else { 0 });
    }

    /// Something level and of one thickness, over a triangle in plan.
    pub fn add_slab(&mut self, plan: [DVec2; 3], heights: [f64; 2], facing: Facing) {
        self.fill(plan.map(|corner| self.to_local(corner, 0.0)), Heights::Fixed(heights), facing, 0);
    }

    #[inline]
    fn to_local(&self, plan: DVec2, height: f64) -> DVec3 {
        let place = self.size.to_cells(self.cells, plan);
        DVec3::new(place.x, height, place.y)
    }

    fn fill(&mut self, corners: Triangle, heights: Heights, facing: Facing, exit: i8) {
        let sweep = Sweep::new(corners);
        let ([a, b, c], IVec2 { x: width, y: depth }) = (sweep.corners, self.cells.size);
        let middle = (a + b + c) / 3.0;
        let [first_line, last_line] = quarters(a.z, c.z, middle.z);
        let rows = (first_line >> 2).max(0)..=(last_line >> 2).min(depth - 1);
        let mut top = sweep.at((*rows.start()).into());
        for row in rows {
            let bottom = sweep.at(f64::from(row + 1));
            let top = std::mem::replace(&mut top, bottom);
            let inner = [0.25, 0.5, 0.75].map(|share| f64::from(row) + share);
            let lines = [Cut::of(top), sweep.cut(inner[0]), sweep.cut(inner[1]), sweep.cut(inner[2]), Cut::of(bottom)];
            let (mut runs, mut outer) = ([NO_RUN; 4], NO_RUN);
            for line in (first_line - 4 * row).max(0) as usize..=(last_line - 4 * row).min(3) as usize {
                let (above, below) = (lines[line], lines[line + 1]);
                let (mut left, mut right) = (lesser(above.left, below.left), greater(above.right, below.right));
                for corner in [b, c] {
                    if above.z <= corner.z && corner.z <= below.z {
                        (left, right) = (lesser(left, corner.x), greater(right, corner.x));
                    }
                }
                runs[line] = quarters(left, right, middle.x);
                outer = [outer[0].min(runs[line][0]), outer[1].max(runs[line][1])];
            }
            let (first, last) = ((outer[0] >> 2).max(0), (outer[1] >> 2).min(width - 1));
            if first > last {
                continue;
            }
            self.measure_row(sweep.between(top, bottom), heights, row, [first, last]);

            // Half open, and worked out alike for both triangles of an edge, so that just one of them has each centre.
            let has_centers = exit != 0 && a.z <= inner[1] && inner[1] < c.z;
            let centers = if has_centers { lines[2].left..lines[2].right } else { 0.0..0.0 };
            let mut masks = [0; 4];
            for x in first..=last {
                if (x - first) % 16 == 0 {
                    masks =
                        [mask_from(x, runs[0]), mask_from(x, runs[1]), mask_from(x, runs[2]), mask_from(x, runs[3])];
                }
                let parts =
                    Parts((masks[0] & 0xf | (masks[1] & 0xf) << 4 | (masks[2] & 0xf) << 8 | masks[3] << 12) as u16);
                masks.iter_mut().for_each(|mask| *mask >>= 4);
                let [low, high] = self.extremes[x as usize];
                let exit = if centers.contains(&(f64::from(x) + 0.5)) { exit } else { 0 };
                if parts != Parts::NONE {
                    let head = &mut self.heads[(row * width + x) as usize];
                    let next = std::mem::replace(head, self.fragments.len() as u32);
                    self.fragments.push(Fragment { low: low as f32, high: high as f32, parts, facing, exit, next });
                }
            }
        }
    }

    /// `ring` is the part of a triangle that is in the row.
    #[inline]
    fn measure_row(&mut self, ring: [DVec3; 5], heights: Heights, row: i32, [first, last]: [i32; 2]) {
        let extremes = &mut self.extremes[first as usize..=last as usize];
        let (low, high) = ring.iter().fold((f64::MAX, f64::MIN), |all, p| (lesser(all.0, p.y), greater(all.1, p.y)));
        match heights {
            Heights::Fixed(heights) => extremes.fill(heights),
            Heights::Plane(rise) => {
                let spread = rise.abs().element_sum() / 2.0;
                let start = ring[0].y + rise.dot(IVec2::new(first, row).as_dvec2() + 0.5 - ring[0].xz());
                for (extreme, step) in extremes.iter_mut().zip(0..) {
                    let height = start + rise.x * f64::from(step);
                    *extreme = [height - spread, height + spread].map(|height| lesser(greater(height, low), high));
                }
            }
            Heights::Clipped if first == last && 0 < first && last < self.cells.size.x - 1 => extremes[0] = [low, high],
            Heights::Clipped => {
                extremes.fill([high, low]);
                for [p, q] in cycle(&ring).filter(|[p, q]| p != q || ring[0] == ring[3]) {
                    let (p, q) = if p.x <= q.x { (p, q) } else { (q, p) };
                    let grade = if q.x > p.x { (q.y - p.y) / (q.x - p.x) } else { 0.0 };
                    for x in rough_floor(p.x - 2.0 * REACH).max(first)..rough_floor(q.x + 2.0 * REACH).min(last) + 1 {
                        let enters = p.y + grade * greater(lesser(f64::from(x), q.x) - p.x, 0.0);
                        let leaves = q.y - grade * greater(q.x - greater(f64::from(x + 1), p.x), 0.0);
                        let [low, high] = &mut extremes[(x - first) as usize];
                        (*low, *high) = (lesser(*low, lesser(enters, leaves)), greater(*high, greater(enters, leaves)));
                    }
                }
            }
        }
    }
}

/// A triangle, as lines along x cross it.
struct Sweep {
    /// In the order of z.
    corners: Triangle,
    /// For each unit of z: along the long edge, the first short one and the second.
    rates: [DVec3; 3],
}

/// The stretch of a line along x that is in a triangle.
#[derive(Clone, Copy)]
struct Cut {
    z: f64,
    left: f64,
    right: f64,
}

impl Cut {
    #[inline]
    fn of([p, q]: [DVec3; 2]) -> Self {
        Self { z: p.z, left: lesser(p.x, q.x), right: greater(p.x, q.x) }
    }
}

impl Sweep {
    #[inline]
    fn cut(&self, z: f64) -> Cut {
        Cut::of(self.at(z))
    }

    #[inline]
    fn new(mut corners: Triangle) -> Self {
        for (first, second) in [(0, 1), (1, 2), (0, 1)] {
            if corners[first].z > corners[second].z {
                corners.swap(first, second);
            }
        }
        let rate = |from: DVec3, to: DVec3| {
            if to.z - from.z > 1e-12 { (to - from) * (to.z - from.z).recip() } else { DVec3::ZERO }
        };
        let [a, b, c] = corners;
        Self { corners, rates: [rate(a, c), rate(a, b), rate(b, c)] }
    }

    /// Where the line at `z`, or the nearest that meets the triangle, crosses the long edge and a short one.
    #[inline(always)]
    fn at(&self, z: f64) -> [DVec3; 2] {
        let [a, b, c] = self.corners;
        let z = lesser(greater(z, a.z), c.z);
        let short = if z < b.z { a + self.rates[1] * (z - a.z) } else { b + self.rates[2] * (z - b.z) };
        [(a + self.rates[0] * (z - a.z)).with_z(z), short.with_z(z)]
    }

    /// The part between two lines, with some corners repeated.
    #[inline]
    fn between(&self, [p, q]: [DVec3; 2], [r, s]: [DVec3; 2]) -> [DVec3; 5] {
        let [a, b, c] = self.corners;
        if c.z - a.z <= 1e-12 { [a, b, c, c, c] } else { [p, q, if p.z <= b.z && b.z <= r.z { b } else { q }, s, r] }
    }
}

/// The first and last quarter of a cell that a range reaches into. One with no length leans toward `inward`.
#[inline]
fn quarters(from: f64, to: f64, inward: f64) -> [i32; 2] {
    match [rough_floor(4.0 * (from + REACH)), rough_floor(4.0 * (to - REACH))] {
        [first, last] if first <= last => [first, last],
        [first, last] => [if inward < from { last } else { first }; 2],
    }
}

/// A bit for each quarter of the 16 cells from `x` on, which is set within the run.
#[inline]
fn mask_from(x: i32, [first, last]: [i32; 2]) -> u64 {
    let below = |quarter: i32| ((1_u128 << (quarter - 4 * x).clamp(0, 64)) - 1) as u64;
    below(last + 1) & !below(first)
}

/// Like [`floor`], but a 100,000th short of a whole number counts as that number. Adding the constant leaves the
/// value in fixed point in the low bits, with no conversion.
#[inline]
fn rough_floor(value: f64) -> i32 {
    const FIXED_POINT: f64 = (3_u64 << 35) as f64;
    ((lesser(greater(value, -1e9), 1e9) + FIXED_POINT).to_bits() >> 16) as i32
}

/// `f64::floor` is a call on the oldest x86-64, and `min` and `max` spend time on NaN, which is never met here.
#[inline]
pub fn floor(value: f64) -> i32 {
    let whole = value as i32;
    whole.saturating_sub(i32::from(f64::from(whole) > value))
}

#[inline]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
