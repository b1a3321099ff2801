//! The axes in which people give and read points. Inside, Y is always up.
//!
//! The signs follow the source of UnityGLTF, and of Blender's and Unreal's glTF importers.

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::Point;

/// Each is where that program's importer puts the points of a glTF file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Axes {
    #[default]
    YUp,
    Unity,
    ZUp,
    Unreal,
}

impl Axes {
    pub const ALL: [Self; 4] = [Self::YUp, Self::Unity, Self::ZUp, Self::Unreal];

    /// Its name for `--space`.
    pub fn key(self) -> &'static str {
        ["y-up", "unity", "z-up", "unreal"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["glTF and Godot (Y up)", "Unity", "Blender (Z up)", "Unreal"][self as usize]
    }

    pub fn is_z_up(self) -> bool {
        matches!(self, Self::ZUp | Self::Unreal)
    }

    fn signs(self) -> DVec2 {
        match self {
            Self::YUp | Self::Unreal => DVec2::ONE,
            Self::Unity => DVec2::new(-1.0, 1.0),
            Self::ZUp => DVec2::new(1.0, -1.0),
        }
    }

    /// A point's two or three numbers in these axes. Two are its place seen from above.
    pub fn numbers(self, point: Point) -> Vec<f64> {
        // Adding zero turns -0 into 0.
        let mut numbers = (point.plan * self.signs() + 0.0).to_array().to_vec();
        if let Some(height) = point.height {
            numbers.insert(if self.is_z_up() { 2 } else { 1 }, height);
        }
        numbers
    }

    pub fn written(self, point: impl Into<DVec3>) -> [f64; 3] {
        let numbers = self.numbers(point.into().into());
        [numbers[0], numbers[1], numbers[2]]
    }

    /// The point that is meant by one whose numbers were taken as they were typed.
    pub fn meant(self, typed: Point) -> Point {
        let (plan, height) = match typed.height {
            Some(second) if self.is_z_up() => (typed.plan.with_y(second), Some(typed.plan.y)),
            height => (typed.plan, height),
        };
        Point { plan: plan * self.signs() + 0.0, height }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_is_written_as_each_program_has_it_and_read_back() {
        let written = Axes::ALL.map(|axes| axes.written([1.0, 2.0, 3.0]));
        assert_eq!(written, [[1.0, 2.0, 3.0], [-1.0, 2.0, 3.0], [1.0, -3.0, 2.0], [1.0, 3.0, 2.0]]);
        for axes in Axes::ALL {
            for point in [Point::from([1.0, 2.0, 3.0]), Point::plan(1.0, 3.0)] {
                assert_eq!(axes.meant(Point::from_numbers(&axes.numbers(point)).unwrap()), point);
            }
        }
    }
}
