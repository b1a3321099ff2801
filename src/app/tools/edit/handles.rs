//! The handles of a selected shape, and what dragging each does to it.

use glam::DVec2;

use super::grid::Grid;
use crate::app::tools::to_multiple;
use crate::geometry::cycle;
use crate::scene::{Form, Shape};

/// How far the turning and scaling handles stand off from a shape, on the screen.
const STAND_OFF: f64 = 22.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handle {
    /// The whole shape.
    Body,
    Vertex(usize),
    /// Dragging it adds a vertex after that one.
    Midpoint(usize),
    /// A side or corner of a box, as -1, 0 or 1 along each of its own axes.
    BoxEdge(DVec2),
    Radius,
    Turn,
    Scale,
}

/// The handles and their places, the more important first. `point` is the world length of one screen unit.
pub fn handles(shape: &Shape, point: f64) -> Vec<(Handle, DVec2)> {
    let mut all = Vec::new();
    match &shape.0 {
        Form::Box { center, size, angle } => {
            let place = |local: DVec2| *center + DVec2::from_angle(angle.to_radians()).rotate(local);
            let signs = [[-1, -1], [1, -1], [1, 1], [-1, 1], [0, -1], [1, 0], [0, 1], [-1, 0]]
                .map(|sign| DVec2::from(sign.map(f64::from)));
            let has_room = |sign: &DVec2| (0..2).all(|axis| sign[axis] != 0.0 || size[axis] > 36.0 * point);
            all.extend(
                signs.into_iter().filter(has_room).map(|sign| (Handle::BoxEdge(sign), place(sign * *size / 2.0))),
            );
            all.push((Handle::Turn, place(DVec2::NEG_Y * (size.y / 2.0 + STAND_OFF * point))));
        }
        Form::Circle { center, radius } => all.push((Handle::Radius, *center + DVec2::X * *radius)),
        Form::Polygon { outline: points, .. } | Form::Wall { points, .. } => {
            let is_closed = matches!(shape.0, Form::Polygon { .. });
            all.extend(points.iter().enumerate().map(|(index, &at)| (Handle::Vertex(index), at)));
            let edges = cycle(points).enumerate().take(points.len().saturating_sub(usize::from(!is_closed)));
            let long = edges.filter(|(_, [a, b])| a.distance(*b) > 40.0 * point);
            all.extend(long.map(|(index, [a, b])| (Handle::Midpoint(index), a.midpoint(b))));
            let bounds = shape.bounds();
            if !bounds.is_empty() {
                all.push((Handle::Turn, bounds.center().with_y(bounds.min.y - STAND_OFF * point)));
                all.push((Handle::Scale, bounds.max + STAND_OFF * 0.7 * point));
            }
        }
        Form::Region { .. } => {}
    }
    all
}

/// `shape` after a drag of one of its handles from one place to another.
pub fn dragged(shape: &Shape, handle: Handle, [from, to]: [DVec2; 2], grid: Grid) -> Shape {
    let (mut form, pivot, snapped) = (shape.0.clone(), shape.bounds().center(), grid.point(to));
    match (handle, &mut form) {
        (Handle::Body, _) => {
            return cleaned(shape.transformed(DVec2::ZERO, 1.0, 0.0, grid.shift(to - from)));
        }
        (Handle::Turn, form) => {
            let already = if let Form::Box { angle, .. } = form { *angle } else { 0.0 };
            let turn = (from - pivot).perp_dot(to - pivot).atan2((from - pivot).dot(to - pivot)).to_degrees();
            let rounded = ((already + turn) / grid.degrees).round() * grid.degrees;
            return cleaned(shape.transformed(pivot, 1.0, rounded - already, DVec2::ZERO));
        }
        (Handle::Scale, _) => {
            let factor = (to.distance(pivot) / from.distance(pivot).max(1e-9) * 100.0).round() / 100.0;
            return cleaned(shape.transformed(pivot, factor.max(0.01), 0.0, DVec2::ZERO));
        }
        (Handle::Radius, Form::Circle { center, radius }) => *radius = grid.length(to.distance(*center)),
        (Handle::BoxEdge(sign), Form::Box { center, size, angle }) => {
            // The opposite side stays where it is.
            let axes = DVec2::from_angle(angle.to_radians());
            let reach = DVec2::new(axes.x, -axes.y).rotate(if *angle % 90.0 == 0.0 { snapped } else { to } - *center)
                * sign
                + *size / 2.0;
            let reach = if *angle % 90.0 == 0.0 { reach } else { grid.shift(reach) };
            let resized = DVec2::select(sign.cmpeq(DVec2::ZERO), *size, reach.max(size.min(grid.step)));
            (*center, *size) = (*center + axes.rotate(sign * (resized - *size) / 2.0), resized);
        }
        (Handle::Vertex(index), Form::Polygon { outline: points, .. } | Form::Wall { points, .. }) => {
            points[index] = snapped
        }
        (Handle::Midpoint(index), Form::Polygon { outline: points, .. } | Form::Wall { points, .. }) => {
            points.insert(index + 1, snapped)
        }
        _ => {}
    }
    if matches!(form, Form::Box { .. }) { cleaned(Shape(form)) } else { Shape(form) }
}

/// `None` if the shape would have too few vertices left.
pub fn without_vertex(shape: &Shape, index: usize) -> Option<Shape> {
    let mut form = shape.0.clone();
    match &mut form {
        Form::Polygon { outline, .. } if outline.len() > 3 => outline.remove(index),
        Form::Wall { points, .. } if points.len() > 2 => points.remove(index),
        _ => return None,
    };
    Some(Shape(form))
}

fn rings(form: &mut Form) -> Vec<&mut Vec<DVec2>> {
    match form {
        Form::Polygon { outline, holes } => std::iter::once(outline).chain(holes).collect(),
        Form::Wall { points, .. } => vec![points],
        _ => Vec::new(),
    }
}

/// Rounds away the float noise that a transform leaves.
pub fn cleaned(Shape(mut form): Shape) -> Shape {
    let clean = |point: &mut DVec2| *point = to_multiple(*point, 1e-6);
    rings(&mut form).into_iter().flatten().for_each(clean);
    match &mut form {
        Form::Box { center, size, angle } => {
            [center, size].into_iter().for_each(clean);
            *angle = ((*angle + 180.0).rem_euclid(360.0) * 1e6).round() / 1e6 - 180.0;
            *angle = (*angle * 1e6).round() / 1e6;
        }
        Form::Circle { center, .. } => clean(center),
        Form::Wall { thickness, .. } => *thickness = (*thickness * 1e6).round() / 1e6,
        _ => {}
    }
    Shape(form)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HALVES: Grid = Grid::square(0.5, 15.0);

    fn drag(shape: &Shape, handle: Handle, to: [f64; 2]) -> Shape {
        let from =
            handles(shape, 0.01).into_iter().find(|found| found.0 == handle).map_or(DVec2::ZERO, |found| found.1);
        dragged(shape, handle, [from, to.into()], HALVES)
    }

    #[test]
    fn a_box_keeps_its_far_side_and_snaps() {
        let (upright, turned) =
            (Shape::rectangle([2.0, 1.0], [4.0, 2.0], 0.0), Shape::rectangle([0.0, 0.0], [4.0, 2.0], 90.0));
        assert_eq!(
            drag(&upright, Handle::BoxEdge(DVec2::ONE), [6.1, 2.9]),
            Shape::rectangle([3.0, 1.5], [6.0, 3.0], 0.0)
        );
        assert_eq!(
            drag(&turned, Handle::BoxEdge(DVec2::X), [0.3, 4.1]),
            Shape::rectangle([0.0, 1.0], [6.0, 2.0], 90.0)
        );
        assert_eq!(drag(&upright, Handle::Turn, [9.0, 1.2]), Shape::rectangle([2.0, 1.0], [4.0, 2.0], 90.0));
        assert_eq!(drag(&upright, Handle::Body, [1.1, -0.4]), Shape::rectangle([3.0, 0.5], [4.0, 2.0], 0.0));
    }

    #[test]
    fn vertices_move_come_and_go() {
        let triangle = Shape::polygon([[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]]);
        let square = drag(&triangle, Handle::Midpoint(1), [4.1, 3.9]);
        assert_eq!(square, Shape::polygon([[0.0, 0.0], [4.0, 0.0], [4.0, 4.0], [0.0, 4.0]]));
        assert_eq!(without_vertex(&square, 2), Some(triangle.clone()));
        assert_eq!(without_vertex(&triangle, 2), None);
        assert_eq!(
            drag(&triangle, Handle::Vertex(0), [-1.0, -1.2]),
            Shape::polygon([[-1.0, -1.0], [4.0, 0.0], [0.0, 4.0]])
        );
    }
}
