//! Intervals, and linear functions over them.

use smallvec::SmallVec;

use super::convex::{SLIVER, greater, lesser};

/// A linear function of the distance along an edge.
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

/// From one value to a greater one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub from: f64,
    pub to: f64,
}

impl Interval {
    pub const ALL: Self = Self { from: f64::MIN, to: f64::MAX };
    pub const EMPTY: Self = Self { from: f64::INFINITY, to: f64::NEG_INFINITY };

    #[inline]
    pub fn at(value: f64) -> Self {
        Self { from: value, to: value }
    }

    /// The shortest interval that holds all of `values`.
    #[inline]
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        values.into_iter().fold(Self::EMPTY, Self::including)
    }

    #[inline]
    pub fn including(self, value: f64) -> Self {
        Self { from: lesser(value, self.from), to: greater(value, self.to) }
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
        Self { from: greater(other.from, self.from), to: lesser(other.to, self.to) }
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
        let mut parts = SmallVec::new();
        let mut from = self.from;
        for other in others.into_iter().chain([Self { from: self.to, to: self.to }]) {
            parts.extend(Some(Self { from, to: other.from }).filter(|part| !part.is_empty()));
            from = from.max(other.to);
        }
        parts
    }
}
