//! Judging the upward faces in one cell by slope, headroom and what encloses them.

use std::cmp::Ordering;

use super::cells::Parts;
use super::limits::Limits;
use super::raster::{Facing, Fragment};

/// What decided whether an agent can stand on a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Footing {
    Walkable,
    /// Steep but low. Its neighbours decide whether it is walkable or steep.
    Bevel,
    Steep,
    /// Something hangs lower over it than the agent is tall.
    Low,
    /// Something stands on it that is too high to step over.
    Wall,
    Enclosed,
}

/// An upward surface in one cell.
#[derive(Clone, Copy, Debug)]
pub struct Floor {
    /// It may slope, or hold a small step.
    pub low: f32,
    pub high: f32,
    /// The underside of the next thing above.
    pub ceiling: f32,
    /// Where in the cell there is floor with nothing in the way.
    pub open: Parts,
    pub footing: Footing,
}

impl Floor {
    /// At the cell's centre.
    #[inline]
    pub fn height(&self) -> f32 {
        (self.low + self.high) / 2.0
    }

    /// 0 or less along a slope, however steep and whatever the cell's size.
    #[inline]
    pub fn step_to(&self, other: &Self) -> f32 {
        (self.low - other.high).max(other.low - self.high)
    }
}

impl Limits {
    #[inline]
    pub fn join(&self, a: &Floor, b: &Floor) -> bool {
        a.step_to(b) <= self.climb && a.ceiling.min(b.ceiling) - a.low.max(b.low) >= self.height
    }
}

/// Reports the surfaces among a cell's fragments, from the top down.
#[inline]
pub fn judge(fragments: &mut [Fragment], limits: &Limits, mut report: impl FnMut(Floor)) {
    // Heights are never NaN.
    fragments.sort_by(|a, b| {
        if a.high > b.high {
            Ordering::Less
        } else if a.high < b.high {
            Ordering::Greater
        } else {
            Ordering::Equal
        }
    });
    // What is higher than the agent is tall is never stepped over, however well it climbs.
    let step = limits.climb.min(limits.height);
    let (mut above, mut ceiling, mut depth) = (0, f32::INFINITY, 0);
    let mut index = 0;
    while let Some(&top) = fragments.get(index) {
        index += 1;
        if top.facing == Facing::Other {
            continue;
        }
        let mut floor = Floor { low: top.low, high: top.high, ceiling, open: top.parts, footing: Footing::Steep };
        let mut near = fragments[index..]
            .iter()
            .take_while(|lower| lower.high >= if top.facing == Facing::Bevel { top.low } else { top.high } - step);
        if top.facing != Facing::Ground && near.any(|lower| lower.facing == Facing::Ground) {
            // A pebble on a floor is stepped over.
            continue;
        } else if top.facing == Facing::Steep {
            report(floor);
            continue;
        }
        while let Some(lower) = fragments.get(index).filter(|lower| lower.high >= top.low - step) {
            if lower.facing == top.facing {
                let is_exposed = lower.parts.0 & !floor.open.0 != 0;
                if is_exposed || lower.high >= floor.low - limits.slack {
                    floor.low = floor.low.min(lower.low);
                }
                floor.open.0 |= lower.parts.0;
            }
            index += 1;
        }
        while fragments[above].high > top.high + step {
            (ceiling, depth) = (ceiling.min(fragments[above].low), depth + i32::from(fragments[above].exit));
            above += 1;
        }
        floor.ceiling = ceiling;
        floor.footing = if ceiling - top.high < limits.height {
            let blockers = fragments[..above].iter().filter(|other| other.low - top.high < limits.height);
            floor.open.0 &= !blockers.fold(0, |parts, other| parts | other.parts.0);
            if ceiling > top.high + step { Footing::Low } else { Footing::Wall }
        } else if depth > 0 && is_enclosed(fragments.split_at(above), &floor, step) {
            Footing::Enclosed
        } else if top.facing == Facing::Bevel {
            Footing::Bevel
        } else {
            Footing::Walkable
        };
        report(floor);
    }
}

/// For a floor that has the top of a solid somewhere above it: whether that solid begins at or below the floor.
fn is_enclosed((above, below): (&[Fragment], &[Fragment]), floor: &Floor, step: f32) -> bool {
    // A ceiling of its own makes it a room, even in a solid.
    let mut nearest = above.iter().filter(|other| other.low == floor.ceiling);
    if nearest.all(|other| other.facing == Facing::Other && other.exit == 0) {
        return false;
    }
    let entries = -below.iter().map(|other| i32::from(other.exit)).sum::<i32>();
    // A solid's underside mostly lies on the floor, and then the floor's own faces do not count against it.
    entries > 0 || entries == 0 && below.iter().any(|other| other.exit < 0 && other.low >= floor.low - step / 8.0)
}
