//! Edges of the ground, and how one lies from another across a gap or a step.

use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use crate::geometry::convex::SLIVER;
use crate::geometry::space::raised;

/// Two rims face each other if they open by less than about 70 degrees, as two sides of any triangle do.
const LEAST_FACING: f64 = 0.35;

/// A linear function of the distance along a rim.
#[derive(Clone, Copy, Debug, Default)]
pub struct Linear {
    pub start: f64,
    pub rate: f64,
}

impl Linear {
    #[inline]
    pub fn at(self, along: f64) -> f64 {
        self.start + self.rate * along
    }
}

impl std::ops::Add for Linear {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { start: self.start + other.start, rate: self.rate + other.rate }
    }
}

impl std::ops::Sub for Linear {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { start: self.start - other.start, rate: self.rate - other.rate }
    }
}

/// From one distance along a rim to a greater one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub from: f64,
    pub to: f64,
}

impl Interval {
    pub const EMPTY: Self = Self { from: f64::INFINITY, to: f64::NEG_INFINITY };

    /// The shortest interval that holds all of `values`.
    #[inline]
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        values.into_iter().fold(Self::EMPTY, Self::including)
    }

    #[inline]
    pub fn including(self, value: f64) -> Self {
        Self { from: self.from.min(value), to: self.to.max(value) }
    }

    #[inline]
    pub fn ends(self) -> [f64; 2] {
        [self.from, self.to]
    }

    #[inline]
    pub fn middle(self) -> f64 {
        self.from.midpoint(self.to)
    }

    /// An interval that is only a rounding error long counts as empty.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.to - self.from < SLIVER / 4.0
    }

    #[inline]
    pub fn grown(self, margin: f64) -> Self {
        Self { from: self.from - margin, to: self.to + margin }
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self { from: self.from.max(other.from), to: self.to.min(other.to) }
    }

    /// The part where `value` is from `least` to `most`.
    #[inline]
    pub fn with(self, value: Linear, least: f64, most: f64) -> Self {
        if value.rate.abs() < 1e-14 {
            return if (least..=most).contains(&value.start) { self } else { Self::EMPTY };
        }
        self.intersection(Self::of([least, most].map(|limit| (limit - value.start) / value.rate)))
    }

    /// The parts that none of `others` covers, in order.
    pub fn without(self, others: impl IntoIterator<Item = Self>) -> SmallVec<[Self; 2]> {
        let mut others: SmallVec<[Self; 8]> =
            others.into_iter().filter(|other| other.from <= self.to && self.from <= other.to).collect();
        others.sort_unstable_by(|a, b| a.from.total_cmp(&b.from));
        let (mut parts, mut from) = (SmallVec::new(), self.from);
        for other in others.into_iter().chain([Self { from: self.to, to: self.to }]) {
            parts.extend(Some(Self { from, to: other.from }).filter(|part| !part.is_empty()));
            from = from.max(other.to);
        }
        parts
    }
}

/// An edge with ground on its left.
#[derive(Clone, Copy, Debug)]
pub struct Rim {
    pub start: DVec2,
    pub heading: DVec2,
    pub length: f64,
    pub height: Linear,
}

/// How another rim lies from this one, looking straight outward.
#[derive(Clone, Copy, Debug)]
pub struct Sight {
    /// Where along this one the other is in sight.
    pub range: Interval,
    pub distance: Linear,
    /// The height of the other rim above this one.
    pub rise: Linear,
    /// Which point of the other is seen.
    pub along_other: Linear,
}

impl Rim {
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

    /// A point as its distance along the rim, its height, and its distance outward.
    #[inline]
    pub fn to_local(self, point: DVec3) -> DVec3 {
        let offset = point.xz() - self.start;
        DVec3::new(offset.dot(self.heading), point.y, offset.dot(self.outward()))
    }

    #[inline]
    pub fn sight_of(&self, other: &Self) -> Option<Sight> {
        let facing = -self.heading.dot(other.heading);
        if facing < LEAST_FACING {
            return None;
        }
        let first = self.to_local(other.at(0.0));
        let range = self.whole().intersection(Interval { from: first.x - facing * other.length, to: first.x });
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
