//! Another file in a scene: how it is read, and where it is placed.

use std::sync::Arc;

use glam::{DAffine2, DAffine3, DMat3, DVec2, DVec3, Vec3Swizzles};

use super::{Artwork, DetourPins, FinishedMesh, Level, Link, Mark, Origin, Piece, Role};
use crate::geometry::Point;
use crate::geometry::convex::Plane;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UpAxis {
    #[default]
    Y,
    Z,
}

/// Another file, placed in a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    /// The path as it is written in the scene file.
    pub path: String,
    pub scale: f64,
    pub offset: DVec3,
    /// Which axis of a 3D file is up. A flat file's `(x, y)` is always the ground.
    pub up: UpAxis,
    /// The only parts to take, or empty to take all. In a flat file these parts are solid too.
    pub layers: Vec<String>,
    /// The layers of a flat file that block as a whole, besides what its format marks. In a 3D file, the parts to take
    /// though the file sets them aside.
    pub solid: Vec<String>,
    /// The parts to leave out.
    pub exclude: Vec<String>,
    /// Where several name one face, the last counts.
    pub marks: Vec<Mark>,
    /// How many pixels of free ground may go to turning stairs into slopes.
    pub simplify: f64,
    /// Whether a 3D file is used as a finished navmesh.
    pub as_mesh: bool,
    /// The widest crack of a finished mesh that is mended, once it is scaled. With 0, none is.
    pub weld: f64,
    /// How an image is read as a landscape, if it is one.
    pub heightmap: Option<Heightmap>,
    /// The name of a sky or a trigger that encloses the rest of the scene, and so is set aside. It is found on opening,
    /// and never saved.
    pub shell: Option<Arc<str>>,
    /// The pins of its scene, which name the areas of a Detour file. They are saved with the scene.
    pub detour: DetourPins,
    /// What the file holds, already scaled and moved.
    pub level: Arc<Level>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heightmap {
    /// The height of white. Black is at 0.
    pub height: f64,
    /// The distance from the first pixel to the last. `None` puts pixels a unit apart.
    pub size: Option<DVec2>,
}

impl Default for Import {
    fn default() -> Self {
        Self {
            path: String::new(),
            scale: 1.0,
            offset: DVec3::ZERO,
            up: UpAxis::Y,
            layers: Vec::new(),
            solid: Vec::new(),
            exclude: Vec::new(),
            marks: Vec::new(),
            simplify: 0.0,
            as_mesh: false,
            weld: 0.0,
            heightmap: None,
            shell: None,
            detour: DetourPins::new(),
            level: Arc::default(),
        }
    }
}

impl Import {
    /// Whether it asks for its file as a finished mesh. Only one of those can be welded.
    pub fn is_finished(&self) -> bool {
        self.as_mesh || self.weld > 0.0
    }

    /// Whether two imports have the same options, whichever files they name.
    pub fn has_options_of(&self, other: &Self) -> bool {
        let Self { path, shell, detour, level, .. } = self.clone();
        *self == Self { path, shell, detour, level, ..other.clone() }
    }

    /// The column and row of its map's tile at a place.
    pub fn tile_at(&self, place: DVec2) -> Option<DVec2> {
        Some(((place - self.offset.xz()) / self.scale / self.level.tile_size?).floor() + 0.0)
    }

    /// The transform from its file's ground to the scene's.
    pub fn in_plan(&self) -> DAffine2 {
        DAffine2::from_scale_angle_translation(DVec2::splat(self.scale), 0.0, self.offset.xz())
    }

    /// A corner and the size of one of its map's tiles, cells or pixels, if those are upright rectangles.
    pub fn cell(&self) -> Option<[DVec2; 2]> {
        let [corner, size] = match self.level.map_frame {
            Some(frame) => (frame.yaw == 0.0).then_some([frame.origin, DVec2::splat(frame.resolution)])?,
            None if matches!(self.level.origin, Origin::Grid | Origin::Mask) => [DVec2::ZERO, DVec2::ONE],
            None => [DVec2::ZERO, self.level.tile_size?],
        };
        Some([self.in_plan().transform_point2(corner), size * self.scale])
    }

    /// Scales, turns and moves what its file holds.
    pub fn place(&self, level: Level) -> Level {
        let Import { scale, offset, up, weld, .. } = *self;
        // A level whose floors are all at height 0 is one storey. Any other has its own storeys, or stands on another
        // level's.
        let floors = || level.pieces.iter().filter(|piece| piece.role == Role::Floor);
        let is_a_storey =
            floors().next().is_some() && floors().all(|floor| floor.storey().is_none()) && level.models.is_empty();
        let raised =
            |Plane { gradient, offset: height }: Plane| Plane::new(offset.xz(), height * scale + offset.y, gradient);
        let base =
            |piece: &Piece| piece.base.or((is_a_storey || piece.role == Role::Floor).then(Plane::default)).map(raised);
        let is_unmoved = scale == 1.0 && weld == 0.0 && offset == DVec3::ZERO && up == UpAxis::Y;
        let piece = |piece: &Arc<Piece>| {
            Arc::new(Piece {
                shape: piece.shape.transformed(DVec2::ZERO, scale, 0.0, offset.xz()),
                name: piece.name.clone(),
                height: piece.height.map(|height| height * scale),
                elevation: piece.elevation * scale + if base(piece).is_none() { offset.y } else { 0.0 },
                base: base(piece),
                ..**piece
            })
        };
        let turn = if up == UpAxis::Z { DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y) } else { DMat3::IDENTITY };
        let transform = DAffine3::from_mat3_translation(turn * scale, offset);
        // Links turn with the triangles that they are on.
        let point = |point @ Point { plan, height }: Point| match height {
            Some(_) if !level.models.is_empty() => transform.transform_point3(point.xyz().into()).into(),
            _ => {
                let height = height.or((is_a_storey && offset.y != 0.0).then_some(0.0));
                Point { plan: plan * scale + offset.xz(), height: height.map(|height| height * scale + offset.y) }
            }
        };
        let link = |link: &Link| Link {
            from: point(link.from),
            to: point(link.to),
            cost: link.cost.map(|cost| cost * scale),
            ..link.clone()
        };
        let artwork = |artwork: Artwork| Artwork { place: self.in_plan() * artwork.place, ..artwork };
        let (pieces, links): (Vec<_>, _) =
            (level.pieces.iter().map(piece).collect(), level.links.iter().map(link).collect());
        let level =
            Level { raised_floors: pieces.iter().filter_map(|piece| piece.storey()).collect(), pieces, links, ..level };
        if is_unmoved {
            return level;
        }
        Level {
            models: level.models.iter().map(|model| Arc::new(model.transformed(transform))).collect(),
            finished: level.finished.map(|mesh| {
                Arc::new(FinishedMesh { weld: weld.max(mesh.weld * scale), ..mesh.transformed(transform) })
            }),
            artwork: level.artwork.into_iter().map(artwork).collect(),
            suggestion: level.suggestion.map(|suggestion| suggestion.times(scale)),
            metre: level.metre.map(|metre| metre * scale),
            ..level
        }
    }
}
