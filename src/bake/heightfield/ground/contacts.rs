//! Finding the pairs of sides that are near enough to touch.
//!
//! Most sides are of rough ground. Those lie along the lines between columns, or within one row of columns, so a sort
//! brings them together. The sides of clean faces may be of any length, and are found by a tree.

use glam::{DVec2, DVec3};

use crate::bake::heightfield::tolerances::{SKIN, Tolerances};
use crate::geometry::space::Volume;
use crate::geometry::{BoundaryEdge, VolumeTree, in_order};

/// How far apart in plan two sides may be and still be joined.
pub const REACH: f64 = 4.0 * SKIN;

pub struct Side {
    pub edge: BoundaryEdge,
    pub is_clean: bool,
}

impl Side {
    #[inline]
    fn volume(&self) -> Volume {
        let [start, end] = [self.edge.at(0.0), self.edge.at(self.edge.length)];
        Volume { min: start.min(end), max: start.max(end) }
    }
}

/// A side's place along a line or a row.
struct Stretch {
    /// The line or row, and where on that it starts and ends, in numbers that sort as those do.
    from: u64,
    to: u64,
    heights: [f32; 2],
    side: u32,
}

/// Visits every pair of sides that may touch, and some twice. They are measured from `centre`.
pub fn visit_pairs(sides: &[Side], centre: DVec2, tolerances: &Tolerances, mut visit: impl FnMut([usize; 2])) {
    let rise = tolerances.climb.max(3.0 * tolerances.cell);
    let margin = DVec3::new(REACH, rise, REACH);
    let clean: Vec<usize> = (0..sides.len()).filter(|&side| sides[side].is_clean).collect();
    let tree = VolumeTree::new(clean.len(), |it| sides[clean[it]].volume());
    for &ours in &clean {
        let Volume { min, max } = sides[ours].volume();
        tree.within(Volume { min: min - margin, max: max + margin }, |it| {
            if clean[it] < ours {
                visit([clean[it], ours]);
            }
        });
    }
    if clean.len() == sides.len() {
        return;
    }

    let stretches = stretches(sides, centre, tolerances.cell, rise);
    for (index, ours) in stretches.iter().enumerate() {
        for theirs in stretches[index + 1..].iter().take_while(|it| it.from <= ours.to) {
            let pair = [ours.side as usize, theirs.side as usize];
            if (theirs.heights[0] <= ours.heights[1]) & (ours.heights[0] <= theirs.heights[1])
                && !pair.iter().all(|&side| sides[side].is_clean)
            {
                visit(pair);
            }
        }
    }
}

/// In the order of their lanes, and then of their starts.
fn stretches(sides: &[Side], centre: DVec2, cell: f64, rise: f64) -> Vec<Stretch> {
    const LANES: u32 = 1 << 30;
    // With this added, a place is positive, and is a whole number of columns on the lines between them.
    let shift = (centre / cell).fract_gl() + f64::from(LANES / 2);
    let mut stretches = Vec::with_capacity(sides.len());
    for (side, number) in sides.iter().zip(0..) {
        let volume = side.volume();
        let plan = volume.plan();
        let mut add = |lane: u32, axis: usize, margin: f64| {
            let along = |end: f64| u64::from(lane) << 32 | u64::from(in_order(end as f32));
            let from = along(plan.min[axis] - margin);
            let to = along(plan.max[axis] + margin);
            let heights = [volume.min.y as f32, (volume.max.y + rise) as f32];
            stretches.push(Stretch { from, to, heights, side: number });
        };
        let across = usize::from(plan.size().x > plan.size().y);
        let middle = plan.center() / cell + shift;
        let line = (middle[across] + 0.5) as u32;
        let off_line = (middle[across] - f64::from(line)).abs() * cell + plan.size()[across] / 2.0;
        if off_line <= REACH {
            add(across as u32 * LANES + line, 1 - across, 0.0);
        }
        if off_line > 1e-6 * cell && !side.is_clean {
            add(2 * LANES + middle.y as u32, 0, REACH / 2.0);
        }
    }
    stretches.sort_unstable_by_key(|stretch| stretch.from);
    stretches
}
