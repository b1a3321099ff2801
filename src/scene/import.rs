use std::path::PathBuf;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Link, Piece, Role};
use crate::geometry::Point;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UpAxis {
    #[default]
    Y,
    Z,
}

/// Another file, placed in a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    /// As it is written in the scene file.
    pub path: String,
    pub scale: f64,
    pub offset: DVec3,
    /// Has no effect on a flat file, whose `(x, y)` is always the ground.
    pub up: UpAxis,
    /// What the file holds, already scaled and moved.
    pub level: Arc<Level>,
}

/// The contents of an imported file, with those of its own imports.
#[derive(Debug, Default)]
pub struct Level {
    pub pieces: Vec<Arc<Piece>>,
    pub links: Vec<Link>,
    pub z_points_up: bool,
    /// Every file that went into it, the imported one first.
    pub files: Vec<PathBuf>,
}

/// Levels can be huge, and are replaced whole, so each reading of a file counts as a different level.
impl PartialEq for Level {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Level {
    pub fn placed(self, scale: f64, offset: DVec3) -> Self {
        if scale == 1.0 && offset == DVec3::ZERO {
            return self;
        }
        // Flat ground is always at height 0, so a level with a floor of its own keeps its heights from that floor.
        let has_floor = self.pieces.iter().any(|piece| piece.role == Role::Floor);
        let lift = if has_floor { 0.0 } else { offset.y };
        let piece = |piece: &Arc<Piece>| {
            Arc::new(Piece {
                shape: piece.shape.transformed(DVec2::ZERO, scale, 0.0, offset.xz()),
                name: piece.name.clone(),
                height: piece.height.map(|height| height * scale),
                elevation: piece.elevation * scale + lift,
                ..**piece
            })
        };
        let point = |Point { plan, height }: Point| Point {
            plan: plan * scale + offset.xz(),
            height: height.map(|height| height * scale + lift),
        };
        let link = |link: &Link| Link {
            from: point(link.from),
            to: point(link.to),
            cost: link.cost.map(|cost| cost * scale),
            ..link.clone()
        };
        Self { pieces: self.pieces.iter().map(piece).collect(), links: self.links.iter().map(link).collect(), ..self }
    }
}
