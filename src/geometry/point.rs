//! A point as a user gives it, with or without a height.

use glam::DVec2;

/// A place in the world. Y is up, and the ground is the XZ plane.
///
/// A query also takes arrays, and the vectors of any version of glam: see [`IntoPoint`].
///
/// ```
/// use navscope::Point;
///
/// assert_eq!(Point::from([1.0, 2.0, 3.0]).y(), Some(2.0));
/// assert_eq!((Point::plan(1.0, 3.0).xz(), Point::plan(1.0, 3.0).y()), ([1.0, 3.0], None));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub(crate) plan: DVec2,
    pub(crate) height: Option<f64>,
}

impl Point {
    /// A place given from above, which lies on the lowest floor there.
    pub fn plan(x: f64, z: f64) -> Self {
        Self { plan: DVec2::new(x, z), height: None }
    }

    /// The point seen from above, as `[x, z]`.
    pub fn xz(self) -> [f64; 2] {
        self.plan.into()
    }

    /// Its height, unless it was given from above.
    pub fn y(self) -> Option<f64> {
        self.height
    }

    pub(crate) fn above(plan: DVec2) -> Self {
        Self { plan, height: None }
    }

    /// Reads `[x, z]` or `[x, y, z]`.
    pub(crate) fn from_numbers(numbers: &[f64]) -> Option<Self> {
        match *numbers {
            [x, z] => Some(Self::plan(x, z)),
            [x, y, z] => Some([x, y, z].into()),
            _ => None,
        }
    }

    /// The numbers that the point was given with.
    pub(crate) fn numbers(self) -> Vec<f64> {
        [Some(self.plan.x), self.height, Some(self.plan.y)].into_iter().flatten().collect()
    }

    /// The distance in 3D if this point has a height, and otherwise in plan.
    pub(crate) fn distance_to(self, other: glam::DVec3) -> f64 {
        other.distance(glam::DVec3::new(self.plan.x, self.height.unwrap_or(other.y), self.plan.y))
    }

    pub(crate) fn xyz(self) -> [f64; 3] {
        [self.plan.x, self.height.unwrap_or(0.0), self.plan.y]
    }
}

impl<T: Into<[f64; 3]>> From<T> for Point {
    fn from(point: T) -> Self {
        let [x, y, z] = point.into();
        Self { plan: DVec2::new(x, z), height: Some(y) }
    }
}

/// What a method takes as a place: a [`Point`], or anything that converts to `[f64; 3]` or to `[f32; 3]`. `Number` is
/// which of the two it is, and is always inferred.
///
/// ```
/// use navscope::{IntoPoint, Point};
///
/// assert_eq!([0.5_f32, 0.0, 2.0].into_point(), Point::from([0.5, 0.0, 2.0]));
/// ```
pub trait IntoPoint<Number> {
    /// The same place.
    fn into_point(self) -> Point;
}

impl<T: Into<Point>> IntoPoint<f64> for T {
    fn into_point(self) -> Point {
        self.into()
    }
}

impl<T: Into<[f32; 3]>> IntoPoint<f32> for T {
    fn into_point(self) -> Point {
        self.into().map(f64::from).into()
    }
}
