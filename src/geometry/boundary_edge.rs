//! Edges of the ground, and how one lies from another across a gap or a step.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::space::raised;
use super::{Interval, Linear};

/// Two edges are in sight of each other if they are within about 70 degrees of parallel, as two sides of any triangle
/// are. Edges that are nearer to a right angle make a corner.
const LEAST_ALIGNMENT: f64 = 0.35;

/// An edge with ground on its left.
#[derive(Clone, Copy, Debug)]
pub struct BoundaryEdge {
    pub start: DVec2,
    pub heading: DVec2,
    pub length: f64,
    pub height: Linear,
}

/// How another edge lies from this one, looking straight outward.
#[derive(Clone, Copy, Debug)]
pub struct Sight {
    /// Where along this one the other is in sight.
    pub range: Interval,
    pub distance: Linear,
    /// The height of the other edge above this one.
    pub rise: Linear,
    /// Which point of the other is seen.
    pub along_other: Linear,
}

impl BoundaryEdge {
    #[inline]
    pub fn new([start, end]: [DVec3; 2]) -> Self {
        let (heading, length) = (end - start).xz().normalize_and_length();
        let rate = if length > 0.0 { (end.y - start.y) / length } else { 0.0 };
        Self { start: start.xz(), heading, length, height: Linear { start: start.y, rate } }
    }

    #[inline]
    pub fn whole(&self) -> Interval {
        Interval { from: 0.0, to: self.length }
    }

    #[inline]
    pub fn part(&self, range: Interval) -> Self {
        let height = Linear { start: self.height.at(range.from), ..self.height };
        Self { start: self.start + self.heading * range.from, length: range.to - range.from, height, ..*self }
    }

    #[inline]
    pub fn outward(&self) -> DVec2 {
        -self.heading.perp()
    }

    #[inline]
    pub fn at(&self, along: f64) -> DVec3 {
        raised(self.start + self.heading * along, self.height.at(along))
    }

    /// The point that is `distance` straight outward from the edge, and at its height.
    #[inline]
    pub fn ahead(&self, along: f64, distance: f64) -> DVec3 {
        self.at(along) + raised(self.outward() * distance, 0.0)
    }

    /// A point as its distance along the edge, its height, and its distance outward.
    #[inline]
    pub fn to_local(self, point: DVec3) -> DVec3 {
        let offset = point.xz() - self.start;
        DVec3::new(offset.dot(self.heading), point.y, offset.dot(self.outward()))
    }

    #[inline]
    pub fn sight_of(&self, other: &Self) -> Option<Sight> {
        let facing = -self.heading.dot(other.heading);
        if facing.abs() < LEAST_ALIGNMENT {
            return None;
        }
        let first = self.to_local(other.at(0.0));
        let range = self.whole().intersection(Interval::of([first.x - facing * other.length, first.x]));
        let along_other = Linear { start: first.x / facing, rate: -1.0 / facing };
        let of_other =
            |start: f64, rate: f64| Linear { start: start + rate * along_other.start, rate: rate * along_other.rate };
        (!range.is_empty()).then(|| Sight {
            range,
            distance: of_other(first.z, other.heading.dot(self.outward())),
            rise: of_other(first.y, other.height.rate) - self.height,
            along_other,
        })
    }
}
