//! Rooms and corridors: a room or a junction in each chunk, with a door in most of its sides.

use glam::DVec2;

use super::{Chunk, Generator, random_at};
use crate::scene::{Piece, Shape};

const SIDE: f64 = 32.0;
/// The chance that a side has a door. Above a half, one network spans the world; just above, it has long detours and
/// deep dead ends.
const DOOR_ODDS: f64 = 0.64;

pub struct Dungeon {
    pub seed: i64,
}

impl Dungeon {
    /// How far along a chunk's lower side on one axis its door is, and half its width. Both neighbours work it out.
    fn door(&self, chunk: [i32; 2], axis: usize) -> Option<(f64, f64)> {
        let mut random = random_at(self.seed, chunk, 1 + axis as u8);
        // Agents begin at the origin, so the rooms there are never sealed.
        let is_near_start = chunk.iter().all(|index| (-1..=1).contains(index));
        (random.f64() < DOOR_ODDS || is_near_start)
            .then(|| (f64::from(random.u8(6..=26)), [1.0, 1.5, 1.5, 2.0][usize::from(random.u8(..4))]))
    }
}

fn hall(a: DVec2, b: DVec2, half_width: f64) -> Piece {
    Piece::floor(Shape::rectangle(a.midpoint(b), (a - b).abs() + 2.0 * half_width, 0.0))
}

impl Generator for Dungeon {
    fn generate(&self, chunk: &mut Chunk) {
        let (index, corner) = (chunk.index(), DVec2::from(chunk.corners()[0]));
        let mut random = random_at(self.seed, index, 0);
        let center = corner + DVec2::new(random.u8(13..=19).into(), random.u8(13..=19).into());
        let half = DVec2::new(random.u8(4..=10).into(), random.u8(4..=10).into());
        let style = random.u8(..8);
        match style {
            0 => {}
            1 => chunk.add(Piece::floor(Shape::circle(center, half.max_element()))),
            _ => chunk.add(hall(center - half, center + half, 0.0)),
        }
        if style >= 5 && half.min_element() >= 6.0 {
            for side in [DVec2::ONE, -DVec2::ONE, DVec2::new(1.0, -1.0), DVec2::new(-1.0, 1.0)] {
                let pillar = Piece::obstacle(Shape::circle(center + side * (half - 2.8), 0.6)).named("pillar");
                chunk.add(Piece { height: Some(3.0), ..pillar });
            }
        }
        for (axis, far) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let mut owner = index;
            owner[axis] = owner[axis].saturating_add(far);
            let Some((along, half_width)) = self.door(owner, axis) else { continue };
            let mut door = corner + along;
            door[axis] = corner[axis] + SIDE * f64::from(far);
            let mut bend = door;
            bend[axis] = center[axis];
            chunk.add(hall(door, bend, half_width));
            chunk.add(hall(bend, center, half_width));
        }
    }

    fn is_flat(&self) -> bool {
        true
    }
}
