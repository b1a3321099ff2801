//! Drawing a shape back from a place, as when a door is widened.

use glam::DVec2;

use super::shape::{Form, Shape};
use crate::geometry::{cycle, distance_to_segment};

/// A wall is only shortened if it runs within 60 degrees of the way that it must give.
const ALIGNED: f64 = 0.5;
/// How far the place may be from the shape's edge.
const ON_THE_EDGE: f64 = 0.005;

impl Shape {
    /// The shape with its edge at `jamb` moved by `shift`, and the rest of it where it was. `None` if there is no plain
    /// way to do that.
    pub(crate) fn drawn_back(&self, jamb: DVec2, shift: DVec2) -> Option<Self> {
        let (away, distance) = shift.normalize_and_length();
        let mut form = self.0.clone();
        match &mut form {
            Form::Circle { center, .. } => *center += shift,
            Form::Box { center, size, angle } => {
                let axes = DVec2::AXES.map(|axis| DVec2::from_angle(angle.to_radians()).rotate(axis));
                // At a corner, both sides give way.
                for (index, axis) in axes.into_iter().enumerate() {
                    let inward = axis.dot(shift);
                    size[index] -= inward.abs();
                    *center += axis * inward / 2.0;
                }
                (size.min_element() > 0.0).then_some(())?;
            }
            Form::Wall { points, thickness } => {
                let last = points.len().checked_sub(1).filter(|&last| last > 0)?;
                let is_jamb = |[end, _]: &[usize; 2]| points[*end].distance(jamb) <= *thickness / 2.0 + ON_THE_EDGE;
                let [end, next] = [[0, 1], [last, last - 1]].into_iter().find(is_jamb)?;
                let (along, length) = (points[next] - points[end]).normalize_and_length();
                let shorter = distance / along.dot(away);
                (along.dot(away) > ALIGNED && shorter < length).then_some(())?;
                points[end] += along * shorter;
            }
            Form::Polygon { outline, .. } => {
                let touching = cycle(outline).filter(|&[a, b]| distance_to_segment(a, b, jamb) <= ON_THE_EDGE);
                let mut moved: Vec<DVec2> = touching.flatten().collect();
                moved.retain(|&corner| (corner - jamb).dot(away) < distance);
                let depth = outline.iter().map(|&corner| (corner - jamb).dot(away)).fold(0.0, f64::max);
                (depth > distance).then_some(())?;
                for corner in outline.iter_mut().filter(|corner| moved.contains(corner)) {
                    *corner += away * (distance - (*corner - jamb).dot(away)).min(distance);
                }
            }
            Form::Region { .. } => return None,
        }
        Some(Self(form))
    }
}
