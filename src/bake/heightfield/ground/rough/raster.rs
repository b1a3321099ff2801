//! Which columns of a block a face passes through, and at what heights.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::bake::heightfield::faces::{Face, FaceId, Facing, Grit};
use crate::bake::heightfield::tolerances::{SKIN, Tolerances};
use crate::geometry::convex::{Plane, SLIVER, greater, lesser};
use crate::geometry::space::Volume;
use crate::geometry::{Bounds, Interval};

/// The columns along each side of a block.
pub const BLOCK: i32 = 8;

/// How an upward face lies in a column. Each is also all those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spread {
    Narrow,
    /// The face is at least half a column wide.
    Wide,
    OverMiddle,
    Everywhere,
}

/// A face that passes through a column, or some grit.
#[derive(Clone, Copy)]
pub struct Entry {
    /// The first of `count` faces.
    pub face: FaceId,
    pub count: u8,
    /// Its column in the block, counted row by row.
    pub column: u8,
    /// Its heights in the column lie between these.
    pub low: f32,
    pub high: f32,
    /// About how much of a column it can cover, from 0 to 1. It is 0 unless the face is ground, or only a bump.
    pub cover: f32,
    /// Grit counts as steep, if any of it faces up.
    pub facing: Facing,
    pub spread: Spread,
}

impl Entry {
    #[inline]
    fn new(face: FaceId, facing: Facing, volume: Volume) -> Self {
        let [low, high] = [volume.min.y as f32, volume.max.y as f32];
        Self { face, count: 1, column: 0, low, high, cover: 0.0, facing, spread: Spread::Narrow }
    }

    #[inline]
    pub fn is_wide(&self) -> bool {
        self.spread >= Spread::Wide
    }

    #[inline]
    pub fn meets(&self, heights: Interval) -> bool {
        (f64::from(self.high) >= heights.from) & (f64::from(self.low) <= heights.to)
    }

    #[inline]
    pub fn lies_within(&self, heights: Interval) -> bool {
        (f64::from(self.low) >= heights.from) & (f64::from(self.high) <= heights.to)
    }

    /// Adds a copy for each column that `bounds` meet. They are measured in columns.
    #[inline]
    fn fill(self, bounds: Bounds, found: &mut Vec<Self>) {
        for row in crossed(bounds.min.y, bounds.max.y) {
            for place in crossed(bounds.min.x, bounds.max.x) {
                found.push(Self { column: (row * BLOCK + place) as u8, ..self });
            }
        }
    }
}

/// Adds an entry for each column of the block at `corner` that some grit may be in.
#[inline]
pub fn add_grit(grit: &Grit, corner: DVec2, cell: f64, found: &mut Vec<Entry>) {
    let facing = if grit.area > 0.0 { Facing::Steep } else { Facing::Down };
    let cover = (grit.area / (cell * cell)) as f32;
    let Bounds { min, max } = grit.volume.plan().moved(-corner).grown(SKIN);
    let entry = Entry { count: grit.count, cover, ..Entry::new(grit.first, facing, grit.volume) };
    entry.fill(Bounds { min: min / cell, max: max / cell }, found);
}

/// Adds an entry for each column of the block at `corner` that a face passes through.
#[inline]
pub fn add_face(face: &Face, corner: DVec2, tolerances: &Tolerances, found: &mut Vec<Entry>) {
    // From here on a column is one unit wide. Ground must be inside a column to count, and a wall need only touch it.
    let scale = tolerances.cell.recip();
    let skin = scale * if face.facing == Facing::Ground { -SLIVER } else { SKIN };
    let scaled = |at: DVec3| DVec3::new((at.x - corner.x) * scale, at.y, (at.z - corner.y) * scale);
    let corners = [scaled(face.corners[0]), scaled(face.corners[1]), scaled(face.corners[2])];
    let whole = Volume::of_triangle(corners);
    let mut entry = Entry::new(face.id, face.facing, whole);
    let [a, b, c] = corners.map(|corner| corner.xz());
    if face.facing.is_up() {
        let longest = greater(greater(a.distance_squared(b), b.distance_squared(c)), c.distance_squared(a));
        let cover = (c - a).perp_dot(b - a) / greater(2.0, longest.sqrt());
        if cover >= 0.5 {
            entry.spread = Spread::Wide;
        }
        if face.facing == Facing::Ground || whole.max.y - whole.min.y <= tolerances.bump {
            entry.cover = lesser(cover, 1.0) as f32;
        }
    }
    let size = whole.max - whole.min;
    if size.x < 0.5 && size.z < 0.5 {
        // It is too small to be worth cutting.
        return entry.fill(whole.plan().grown(skin), found);
    }

    let is_sloping = face.facing != Facing::Upright;
    let gradient = if is_sloping { Plane::through(corners).gradient } else { DVec2::ZERO };
    let leeway = if is_sloping { gradient.abs().element_sum() / 2.0 } else { f64::INFINITY };
    // Each is positive inside an upward face, and is as large as its own `half` a column farther in.
    let sides = [[a, c], [c, b], [b, a]].map(|[from, to]| Plane::new(from, 0.0, (to - from).perp()));
    let halves = sides.map(|side| side.gradient.abs().element_sum() / 2.0);
    let edges = Edges::new(corners);
    for row in crossed(whole.min.z - skin, whole.max.z + skin) {
        let bottom = f64::from(row);
        let [from, to, low, high] = edges.extent(bottom - skin, bottom + 1.0 + skin);
        for place in crossed(from - skin, to + skin) {
            let middle = DVec2::new(place.into(), bottom) + 0.5;
            let height = corners[0].y + gradient.dot(middle - a);
            entry.column = (row * BLOCK + place) as u8;
            entry.low = lesser(greater(height - leeway, low), high) as f32;
            entry.high = greater(lesser(height + leeway, high), low) as f32;
            if entry.is_wide() {
                let depths = sides.map(|side| side.at(middle));
                let is_over_middle = (depths[0] >= 0.0) & (depths[1] >= 0.0) & (depths[2] >= 0.0);
                let is_everywhere = (depths[0] >= halves[0]) & (depths[1] >= halves[1]) & (depths[2] >= halves[2]);
                let spreads = [Spread::Wide, Spread::OverMiddle, Spread::Everywhere];
                entry.spread = spreads[usize::from(is_over_middle) + usize::from(is_everywhere)];
            }
            found.push(entry);
        }
    }
}

/// The rows of a block, or the places in a row, between two values.
#[inline]
fn crossed(from: f64, to: f64) -> Range<i32> {
    (from as i32).max(0)..((to + 1.0) as i32).min(BLOCK)
}

/// A triangle's corners in the order of z, and how fast x and y change along its edges.
struct Edges {
    corners: [DVec3; 3],
    /// From the first corner to the last, from the first to the second, and from the second to the last.
    rates: [DVec2; 3],
}

impl Edges {
    #[inline]
    fn new([a, b, c]: [DVec3; 3]) -> Self {
        let ordered = |a: DVec3, b: DVec3| if a.z <= b.z { [a, b] } else { [b, a] };
        let [a, b] = ordered(a, b);
        let [b, c] = ordered(b, c);
        let [a, b] = ordered(a, b);
        let rate =
            |from: DVec3, to: DVec3| if to.z > from.z { (to - from).xy() / (to.z - from.z) } else { DVec2::ZERO };
        Self { corners: [a, b, c], rates: [rate(a, c), rate(a, b), rate(b, c)] }
    }

    /// The least and greatest x, and the least and greatest y, of the part between two values of z.
    #[inline]
    fn extent(&self, from: f64, to: f64) -> [f64; 4] {
        let [a, b, c] = self.corners;
        let across = |z: f64| {
            let bent = if z < b.z { b.xy() + self.rates[1] * (z - b.z) } else { b.xy() + self.rates[2] * (z - b.z) };
            [a.xy() + self.rates[0] * (z - a.z), bent]
        };
        let [first, second] = if from <= a.z { [a.xy(); 2] } else { across(from) };
        let [third, fourth] = if to >= c.z { [c.xy(); 2] } else { across(to) };
        let fifth = if from <= b.z && b.z <= to { b.xy() } else { first };
        let min = first.min(second).min(third.min(fourth)).min(fifth);
        let max = first.max(second).max(third.max(fourth)).max(fifth);
        [min.x, max.x, min.y, max.y]
    }
}
