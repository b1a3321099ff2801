//! Boxes, rays and triangles in three dimensions.

use glam::{DVec3, Vec3Swizzles};

use super::Bounds;

pub type Triangle = [DVec3; 3];

/// A closed box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume {
    pub min: DVec3,
    pub max: DVec3,
}

impl Volume {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    #[inline]
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    #[inline]
    pub fn of_triangle([a, b, c]: Triangle) -> Self {
        Self { min: a.min(b).min(c), max: a.max(b).max(c) }
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// Whether `other` is inside it, and touches none of its sides.
    #[inline]
    pub fn surrounds(self, other: Self) -> bool {
        (self.min.cmplt(other.min) & other.max.cmplt(self.max)).all()
    }

    #[inline]
    pub fn over(plan: Bounds, [bottom, top]: [f64; 2]) -> Self {
        Self { min: DVec3::new(plan.min.x, bottom, plan.min.y), max: DVec3::new(plan.max.x, top, plan.max.y) }
    }

    /// A rectangle in plan, at height 0.
    #[inline]
    pub fn flat(plan: Bounds) -> Self {
        Self::over(plan, [0.0; 2])
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The eight corners, or none if the box is empty.
    pub fn corners(self) -> Vec<DVec3> {
        let sides = self.plan().corners().into_iter().filter(|_| !self.is_empty());
        sides.flat_map(|plan| [raised(plan, self.min.y), raised(plan, self.max.y)]).collect()
    }

    #[inline]
    pub fn moved(self, offset: DVec3) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    /// Grown in plan only.
    pub fn widened(self, margin: f64) -> Self {
        Self::over(self.plan().grown(margin), [self.min.y, self.max.y])
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    #[inline]
    pub fn plan(self) -> Bounds {
        Bounds { min: self.min.xz(), max: self.max.xz() }
    }

    #[inline]
    pub fn size(self) -> DVec3 {
        (self.max - self.min).max(DVec3::ZERO)
    }

    #[inline]
    pub fn center(self) -> DVec3 {
        self.min.midpoint(self.max)
    }
}

/// The points `origin + heading * t` for `t` from 0 to `reach`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub origin: DVec3,
    pub heading: DVec3,
    pub reach: f64,
}

impl Ray {
    pub fn between(from: DVec3, to: DVec3) -> Self {
        Self { origin: from, heading: to - from, reach: 1.0 }
    }

    pub fn at(&self, t: f64) -> DVec3 {
        self.origin + self.heading * t
    }

    /// The range of `t` that is inside a box.
    pub fn within(&self, volume: Volume) -> Option<[f64; 2]> {
        let (mut enters, mut leaves) = (0.0, self.reach);
        for axis in 0..3 {
            let [low, high] = [volume.min[axis], volume.max[axis]].map(|side| side - self.origin[axis]);
            if self.heading[axis] != 0.0 {
                let [a, b] = [low / self.heading[axis], high / self.heading[axis]];
                (enters, leaves) = (a.min(b).max(enters), a.max(b).min(leaves));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        (enters <= leaves && !volume.is_empty()).then_some([enters, leaves])
    }

    /// The `t` at which it meets either side of a triangle.
    pub fn meets(&self, [a, b, c]: Triangle) -> Option<f64> {
        // Edges count, so that no ray slips between two triangles.
        const EDGE: f64 = 1e-9;
        let (u, v, offset) = (b - a, c - a, self.origin - a);
        let (p, q) = (self.heading.cross(v), offset.cross(u));
        let [s, t, along] = [offset.dot(p), self.heading.dot(q), v.dot(q)].map(|value| value / u.dot(p));
        (s >= -EDGE && t >= -EDGE && s + t <= 1.0 + EDGE && (0.0..=self.reach).contains(&along)).then_some(along)
    }
}

/// A triangle's normal, as long as twice its area. It points to the side from which the corners run counter-clockwise.
#[inline]
pub fn normal([a, b, c]: Triangle) -> DVec3 {
    (b - a).cross(c - a)
}

/// In degrees: 0 for a floor, 90 for a wall and 180 for a ceiling.
pub fn slope(triangle: Triangle) -> f64 {
    let normal = normal(triangle);
    normal.xz().length().atan2(normal.y).to_degrees()
}

pub fn closest_on_triangle([a, b, c]: Triangle, point: DVec3) -> DVec3 {
    let up = normal([a, b, c]);
    let on_edge = |[from, to]: [DVec3; 2]| {
        let share = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
        from.lerp(to, share.clamp(0.0, 1.0))
    };
    let facing = [[a, b], [b, c], [c, a]].into_iter().filter(|&[from, to]| normal([from, to, point]).dot(up) <= 0.0);
    let nearest = facing.map(on_edge).min_by(|p, q| p.distance_squared(point).total_cmp(&q.distance_squared(point)));
    nearest.unwrap_or_else(|| point - up * ((point - a).dot(up) / up.length_squared()))
}

/// The part of a triangle that is within a box, and not only on its top or bottom. `room` is only for working in.
#[inline]
pub fn clip_triangle(triangle: Triangle, volume: Volume, room: &mut Vec<DVec3>) -> &[DVec3] {
    room.clear();
    let own = Volume::of_triangle(triangle);
    if !own.overlaps(volume) || own.max.y == volume.min.y || own.min.y == volume.max.y {
        return room;
    }
    room.extend_from_slice(&triangle);
    let mut first = 0;
    if own.min.x < volume.min.x {
        first = cut::<0>(room, first, volume.min.x, 1.0);
    }
    if own.max.x > volume.max.x {
        first = cut::<0>(room, first, volume.max.x, -1.0);
    }
    if own.min.z < volume.min.z {
        first = cut::<2>(room, first, volume.min.z, 1.0);
    }
    if own.max.z > volume.max.z {
        first = cut::<2>(room, first, volume.max.z, -1.0);
    }
    if own.min.y < volume.min.y {
        first = cut::<1>(room, first, volume.min.y, 1.0);
    }
    if own.max.y > volume.max.y {
        first = cut::<1>(room, first, volume.max.y, -1.0);
    }
    &room[first..]
}

/// Appends the part of the ring from `first` on that is to one `side` of a limit. Returns where that begins.
#[inline(always)]
fn cut<const AXIS: usize>(room: &mut Vec<DVec3>, first: usize, limit: f64, side: f64) -> usize {
    let end = room.len();
    let mut from = room[end - 1];
    for index in first..end {
        let to = room[index];
        let before = side * (from[AXIS] - limit);
        let after = side * (to[AXIS] - limit);
        if before * after < 0.0 {
            let mut crossing = from + (to - from) * (before / (before - after));
            crossing[AXIS] = limit;
            room.push(crossing);
        }
        if after >= 0.0 {
            room.push(to);
        }
        from = to;
    }
    end
}

/// The point over `plan` at `height`.
#[inline]
pub fn raised(plan: glam::DVec2, height: f64) -> DVec3 {
    DVec3::new(plan.x, height, plan.y)
}

/// How far a sample of a profile is above or below the line between two others. Each is a distance along the profile
/// and a height.
#[inline]
pub fn off_the_chord([[from, low], [to, high]]: [[f64; 2]; 2], [along, height]: [f64; 2]) -> f64 {
    let grade = if to > from { (high - low) / (to - from) } else { 0.0 };
    (height - low - (along - from) * grade).abs()
}

/// A uniform random point of a triangle, as shares of two of its sides.
pub fn random_shares(random: &mut fastrand::Rng) -> (f64, f64) {
    let (s, t) = (random.f64(), random.f64());
    if s + t > 1.0 { (1.0 - s, 1.0 - t) } else { (s, t) }
}
