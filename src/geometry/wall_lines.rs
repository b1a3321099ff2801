//! A level's walls as lines seen from above, which is all that a saved mesh keeps of them.

use std::sync::OnceLock;

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use super::space::raised;
use super::{Bounds, BoxIndex, Interval, side};

/// Lines are saved to this many decimal places.
const DECIMALS: i32 = 4;
/// A way that ends this near a line does not cross it.
const GRAZE: f64 = 2e-4;

/// The walls that stand in the way of an agent on ground of some heights.
#[derive(Clone, Debug, PartialEq)]
pub struct WallLines {
    /// The heights of that ground, without the higher end. `None` for any.
    pub floor: Option<Interval>,
    /// Open ground is on the left of each, as it is of a polygon's edges. A line only bars the way from there.
    pub lines: Vec<Vec<DVec2>>,
}

impl WallLines {
    pub fn rounded(floor: Option<Interval>, mut lines: Vec<Vec<DVec2>>) -> Self {
        let scale = 10_f64.powi(DECIMALS);
        for line in &mut lines {
            line.iter_mut().for_each(|point| *point = (*point * scale).round() / scale + 0.0);
            line.dedup();
        }
        lines.retain(|line| line.len() > 1);
        Self { floor, lines }
    }
}

/// Walls that can be found by place.
#[derive(Debug, Default)]
pub struct SavedWalls {
    pub all: Vec<WallLines>,
    index: OnceLock<(Vec<Segment>, BoxIndex)>,
}

/// With the position of its walls among all.
type Segment = (usize, [DVec2; 2]);

impl SavedWalls {
    pub fn new(all: Vec<WallLines>) -> Self {
        Self { all, index: OnceLock::new() }
    }

    /// A transform that tips the walls over leaves none.
    pub fn transformed(&self, transform: DAffine3) -> Self {
        let is_upright = transform.y_axis.normalize().abs_diff_eq(DVec3::Y, 1e-9);
        let is_mirror = transform.matrix3.determinant() < 0.0;
        let mut all = if is_upright { self.all.clone() } else { Vec::new() };
        for WallLines { floor, lines } in &mut all {
            *floor = floor.map(|floor| Interval::of(floor.ends().map(|y| transform.transform_point3(DVec3::Y * y).y)));
            for line in lines {
                line.iter_mut().for_each(|point| *point = transform.transform_point3(raised(*point, 0.0)).xz());
                if is_mirror {
                    line.reverse();
                }
            }
        }
        Self::new(all)
    }

    /// Whether a wall bars the straight way to ground at that height.
    pub fn bar(&self, [from, to]: [DVec2; 2], height: f64) -> bool {
        let (segments, index) = self.index.get_or_init(|| {
            let mut segments = Vec::new();
            for (number, walls) in self.all.iter().enumerate() {
                segments.extend(
                    walls.lines.iter().flat_map(|line| line.windows(2)).map(|pair| (number, [pair[0], pair[1]])),
                );
            }
            let index = BoxIndex::new(segments.iter().map(|(_, ends)| Bounds::of(*ends)));
            (segments, index)
        });
        index.overlapping(Bounds::of([from, to])).any(|found| {
            let (number, [a, b]) = segments[found];
            let inward = (b - a).perp().normalize_or_zero();
            self.all[number].floor.is_none_or(|floor| (floor.ends()[0]..floor.ends()[1]).contains(&height))
                && inward.dot(from - a) > GRAZE
                && inward.dot(to - a) < -GRAZE
                && side(from, to, a) != side(from, to, b)
        })
    }
}
