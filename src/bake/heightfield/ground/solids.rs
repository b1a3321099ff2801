//! Whether ground lies inside an obstacle or a closed solid.
//!
//! Of the shells round an island, the smallest decides: the island is removed if that faces out, and is in a room if it
//! faces in.

use glam::{DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use crate::bake::heightfield::faces::{Face, Faces, Facing, Origin};
use crate::scene::Shell;

/// The faces of one closed shell on the way straight up through a point.
struct Crossings {
    model: u64,
    shell: Shell,
    /// How often the shell winds round the point, as counted from below it and from above.
    below: i32,
    above: i32,
    /// The height of its first face above the point.
    ceiling: f64,
}

/// Whether there is a top above a point of the ground and an underside below it, as there is in a solid.
pub fn may_be_enclosed(ground: DVec3, faces: &Faces) -> bool {
    let knee = ground.y + faces.tolerances().knee;
    let column = faces.column(ground.xz());
    column.iter().any(|(height, face)| *height > knee && face.facing.is_up())
        && column.iter().any(|(height, face)| *height <= knee && face.facing == Facing::Down)
}

/// Whether the knee of an agent on this point of the ground is enclosed.
///
/// Each shell's faces are counted by their signs. Of the shells that are round the point, the smallest decides: it is a
/// solid if it faces out, and a room if it faces in.
pub fn is_enclosed(ground: DVec3, faces: &Faces) -> bool {
    let tolerances = faces.tolerances();
    let knee = ground.y + tolerances.knee;
    let mut column = faces.column(ground.xz());
    // Where a solid stands on a floor, the way up leaves the floor before it enters the solid.
    let order =
        |(height, face): &(f64, Face)| height + if face.facing == Facing::Down { tolerances.slack } else { 0.0 };
    column.sort_by(|a, b| order(a).total_cmp(&order(b)));

    let mut obstacles = 0;
    let mut shells: SmallVec<[Crossings; 4]> = SmallVec::new();
    let mut open: SmallVec<[(f64, i32); 4]> = SmallVec::new();
    for (height, face) in column {
        let (source, index) = faces.source(face.id);
        let exits = if face.facing == Facing::Down { -1 } else { 1 };
        let is_above = height > knee;
        if matches!(source.origin, Origin::Obstacle | Origin::StoreyWall) {
            obstacles += if is_above { exits } else { 0 };
        } else if let Some(shell) = source.model.shell_of(index) {
            let model = source.model.serial;
            let known = shells.iter().position(|it| it.model == model && it.shell.number == shell.number);
            let known = known.unwrap_or_else(|| {
                shells.push(Crossings { model, shell, below: 0, above: 0, ceiling: f64::INFINITY });
                shells.len() - 1
            });
            shells[known].cross(height, exits, is_above);
        } else if is_above {
            open.push((height, exits));
        }
    }
    let around = shells.iter().filter(|it| it.above != 0 && it.below != 0);
    let smallest = around.min_by(|a, b| a.shell.volume.abs().total_cmp(&b.shell.volume.abs()));
    // A room need not be closed. A ceiling of its own is enough.
    let has_ceiling = |solid: &Crossings| {
        open.iter().filter(|face| face.0 < solid.ceiling - tolerances.slack).map(|face| face.1).sum::<i32>() < 0
    };
    obstacles > 0 || smallest.is_some_and(|shell| shell.above > 0 && !has_ceiling(shell))
}

impl Crossings {
    fn cross(&mut self, height: f64, exits: i32, is_above: bool) {
        if is_above {
            self.above += exits;
            self.ceiling = if exits > 0 { self.ceiling.min(height) } else { self.ceiling };
        } else if self.shell.volume > 0.0 {
            // A solid may take in part of an open surface that is welded to it, which is left without being entered.
            self.below = (self.below - exits).max(0);
        } else {
            self.below -= exits;
        }
    }
}
