//! Which shape the Edit tool draws next.

use glam::DVec2;

use crate::scene::Shape;

/// What a click on the canvas begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pen {
    #[default]
    Select,
    Box,
    Circle,
    Polygon,
    Wall,
    Door,
    Link,
}

impl Pen {
    pub const ALL: [Self; 7] =
        [Self::Select, Self::Box, Self::Circle, Self::Polygon, Self::Wall, Self::Door, Self::Link];

    pub fn title(self) -> &'static str {
        ["Select", "Box", "Circle", "Polygon", "Wall", "Door", "Link"][self as usize]
    }

    pub fn hint(self) -> &'static str {
        match self {
            Self::Select => "Click, Shift click or drag a box to select · drag to move · Ctrl+C, Ctrl+V · Delete",
            Self::Box => "Drag from corner to corner · Escape to stop drawing",
            Self::Circle => "Drag from the centre outward · Escape to stop drawing",
            Self::Polygon => "Click each corner · Enter, right click or the first corner finishes",
            Self::Wall => "Click each bend · Enter, right click or the first point finishes",
            Self::Door => "Click a wall to cut a door in it · Escape to stop",
            Self::Link => "Drag from one end to the other · Escape to stop drawing",
        }
    }

    /// Whether the shape is drawn with a click for each point, and not with one drag.
    pub fn is_by_clicks(self) -> bool {
        matches!(self, Self::Polygon | Self::Wall)
    }

    /// `None` until the points make a shape with some area.
    pub fn shape(self, points: &[DVec2], wall_thickness: f64) -> Option<Shape> {
        let round = |length: f64| (length * 1e6).round() / 1e6;
        match (self, points) {
            (Self::Box, &[a, b]) if a.cmpne(b).all() => {
                Some(Shape::rectangle(a.midpoint(b).map(round), (b - a).abs().map(round), 0.0))
            }
            (Self::Circle, &[center, rim]) if center != rim => {
                Some(Shape::circle(center, (center.distance(rim) * 1e3).round() / 1e3))
            }
            (Self::Polygon, [_, _, _, ..]) => Some(Shape::polygon(points.iter().copied())),
            (Self::Wall, [_, _, ..]) => Some(Shape::wall(points.iter().copied(), wall_thickness)),
            _ => None,
        }
    }
}
