use std::path::PathBuf;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3Swizzles};

use super::{Link, Model, Piece, Role};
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
    /// The nodes, objects or groups of a 3D file to leave out.
    pub exclude: Vec<String>,
    /// Makes an image a landscape.
    pub heightmap: Option<Heightmap>,
    /// What the file holds, already scaled and moved.
    pub level: Arc<Level>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heightmap {
    /// Of white. Black is at 0.
    pub height: f64,
    /// From the first pixel to the last. `None` has them a unit apart.
    pub size: Option<DVec2>,
}

impl Import {
    /// With no level yet.
    pub fn of(path: String) -> Self {
        Self {
            path,
            scale: 1.0,
            offset: DVec3::ZERO,
            up: UpAxis::Y,
            exclude: Vec::new(),
            heightmap: None,
            level: Arc::default(),
        }
    }
}

/// The contents of an imported file, with those of its own imports.
#[derive(Debug, Default)]
pub struct Level {
    pub pieces: Vec<Arc<Piece>>,
    pub links: Vec<Link>,
    pub models: Vec<Arc<Model>>,
    /// The names that an import can exclude, in the file's order.
    pub names: Vec<Arc<str>>,
    /// The text of a file that the program carries, and that is on no disk until a scene that imports it is saved.
    pub carried: Option<&'static str>,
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
    pub fn placed(self, &Import { scale, offset, up, .. }: &Import) -> Self {
        if scale == 1.0 && offset == DVec3::ZERO && up == UpAxis::Y {
            return self;
        }
        // A level with a floor of its own keeps its heights from that floor, since a planar bake has all floors at 0.
        let has_floor = self.pieces.iter().any(|piece| piece.role == Role::Floor);
        let (lift, raise) = if has_floor { (0.0, offset.y) } else { (offset.y, 0.0) };
        let piece = |piece: &Arc<Piece>| {
            Arc::new(Piece {
                shape: piece.shape.transformed(DVec2::ZERO, scale, 0.0, offset.xz()),
                name: piece.name.clone(),
                height: piece.height.map(|height| height * scale),
                elevation: piece.elevation * scale + lift,
                base: piece.base * scale + raise,
                ..**piece
            })
        };
        let point = |Point { plan, height }: Point| Point {
            plan: plan * scale + offset.xz(),
            height: height.map(|height| height * scale + offset.y),
        };
        let link = |link: &Link| Link {
            from: point(link.from),
            to: point(link.to),
            cost: link.cost.map(|cost| cost * scale),
            ..link.clone()
        };
        let turn = if up == UpAxis::Z { DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y) } else { DMat3::IDENTITY };
        let model =
            |model: &Arc<Model>| Arc::new(model.transformed(DAffine3::from_mat3_translation(turn * scale, offset)));
        Self {
            models: self.models.iter().map(model).collect(),
            pieces: self.pieces.iter().map(piece).collect(),
            links: self.links.iter().map(link).collect(),
            ..self
        }
    }
}
