//! Cutting a doorway out of the shapes that it goes through.

mod find;
#[cfg(test)]
mod tests;

use glam::DVec2;

pub use find::Aim;

use super::handles::cleaned;
use super::holes;
use crate::scene::{Form, Piece, PieceId, Scene, Shape};

/// How far a doorway reaches out of its wall, so that rounding leaves no film across it.
const OVERHANG: f64 = 0.001;
/// The least cosine between a door and a stretch of wall that it is in.
const PARALLEL: f64 = 0.9;

/// The rectangle that a door takes out of a wall.
#[derive(Clone)]
pub struct Doorway {
    center: DVec2,
    /// The direction of the wall.
    along: DVec2,
    pub width: f64,
    depth: f64,
    /// The obstacles in it. An imported one has no id.
    walls: Vec<Option<PieceId>>,
}

impl Doorway {
    pub fn shape(&self) -> Shape {
        cleaned(Shape::rectangle(self.center, [self.width, self.depth], self.along.to_angle().to_degrees()))
    }

    /// Walls and boxes are parted, other shapes get a hole, and what is imported is erased.
    pub fn cut(&self, scene: &mut Scene) {
        for &id in self.walls.iter().flatten() {
            let Some(piece) = scene.piece(id).cloned() else { continue };
            let Some(parts) = self.parted(&piece.shape) else {
                holes::edit(id, scene, |holes| holes.push(holes::ring_of(&self.shape())));
                continue;
            };
            let mut parts = parts.into_iter().map(|shape| Piece { shape: cleaned(shape), ..piece.clone() });
            match parts.next() {
                Some(first) => scene.replace(id, first),
                None => scene.remove(id),
            }
            parts.for_each(|part| _ = scene.add(part));
        }
        if self.walls.contains(&None) {
            scene.add(Piece { erases: true, ..Piece::floor(self.shape()).named("door") });
        }
    }

    /// What is left of a wall, or of a box that is square to the door.
    fn parted(&self, shape: &Shape) -> Option<Vec<Shape>> {
        match shape.0 {
            Form::Wall { ref points, thickness } => {
                Some(self.part_line(points).into_iter().map(|points| Shape::wall(points, thickness)).collect())
            }
            Form::Box { center, size, angle } => {
                let axes = DVec2::AXES.map(|axis| DVec2::from_angle(angle.to_radians()).rotate(axis));
                let index = axes.iter().position(|axis| axis.dot(self.along).abs() > 0.999)?;
                let half = axes[index] * size[index] / 2.0;
                let as_a_box = |line: Vec<DVec2>| {
                    let mut size = size;
                    size[index] = line[0].distance(line[1]);
                    Shape::rectangle(line[0].midpoint(line[1]), size, angle)
                };
                Some(self.part_line(&[center - half, center + half]).into_iter().map(as_a_box).collect())
            }
            _ => None,
        }
    }

    /// The stretches of a line that are outside the doorway.
    fn part_line(&self, points: &[DVec2]) -> Vec<Vec<DVec2>> {
        let mut parts = Vec::new();
        let mut part = Vec::from_iter(points.first().copied());
        for pair in points.windows(2) {
            let (heading, length) = (pair[1] - pair[0]).normalize_and_length();
            let offset = self.center - pair[0];
            // The doorway was found on the lattice, and its rounding is not to reach the file.
            let middle = (offset.dot(heading) / OVERHANG).round() * OVERHANG;
            let [opens, closes] = [-0.5, 0.5].map(|side| (middle + side * self.width).clamp(0.0, length));
            let is_in_it =
                heading.dot(self.along).abs() > PARALLEL && offset.perp_dot(heading).abs() <= self.depth / 2.0;
            if is_in_it && opens < closes {
                part.push(pair[0] + heading * opens);
                parts.push(std::mem::replace(&mut part, vec![pair[0] + heading * closes]));
            }
            part.push(pair[1]);
        }
        // A loop with one door is still one wall.
        match parts.first_mut() {
            Some(first) if points.first() == points.last() => drop(first.splice(..0, part)),
            _ => parts.push(part),
        }
        parts.iter_mut().for_each(|part| part.dedup_by(|a, b| a.distance(*b) < OVERHANG));
        parts.retain(|part| part.len() > 1);
        parts
    }
}
