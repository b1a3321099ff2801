//! The triangles round one tile, from models, terrain and the scene's own shapes.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::input::LevelInput;
use super::limits::Limits;
use crate::bake::{SolidRing, triangles_of};
use crate::geometry::convex::{Convex, Plane, SLIVER, tidied, within};
use crate::geometry::space::{Triangle, Volume, normal, raised};
use crate::geometry::{Bounds, VolumeTree, boolean, cycle, lattice};
use crate::mesh::KindId;
use crate::scene::{MAX_COORDINATE, Marking, Role};

/// Where an obstacle with no top or no underside ends. Nothing up there is ground.
pub const BEYOND_ALL: f64 = 4.0 * MAX_COORDINATE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Facing {
    /// Upward, and gentle enough to walk on.
    Ground,
    /// Upward, but too steep.
    Steep,
    /// Vertical, and so with no width in plan.
    Upright,
    Down,
}

/// What lies behind a face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backing {
    Nothing,
    ClosedSolid,
    Obstacle,
}

#[derive(Clone, Copy, Debug)]
pub struct Face {
    /// Counter-clockwise seen from the front, with x and z measured from the tile's centre.
    pub corners: Triangle,
    pub facing: Facing,
    pub backing: Backing,
    pub kind: KindId,
}

impl Face {
    pub fn new(corners: Triangle, backing: Backing, limits: &Limits) -> Self {
        let normal = normal(corners);
        let longest = cycle(&corners).map(|[a, b]| a.xz().distance_squared(b.xz())).fold(0.0, f64::max);
        let facing = match normal.y {
            rise if rise * rise <= SLIVER * SLIVER * longest => Facing::Upright,
            ..0.0 => Facing::Down,
            rise if rise >= limits.least_rise * normal.length() && corners[0].y < BEYOND_ALL => Facing::Ground,
            _ => Facing::Steep,
        };
        Self { corners, facing, backing, kind: KindId::PLAIN }
    }

    /// Counter-clockwise in plan if it faces up.
    #[inline]
    pub fn plan(&self) -> [DVec2; 3] {
        let [a, b, c] = self.corners;
        [a.xz(), c.xz(), b.xz()]
    }

    /// The part of an upward face that is in `window`, if that is more than a sliver.
    #[inline]
    pub fn plan_within(&self, window: Bounds) -> Option<Convex> {
        let ring = Convex::from_slice(&self.plan());
        if ring.iter().all(|&corner| window.contains(corner)) {
            return Some(ring);
        }
        tidied(within(&ring, &Plane::inside(window)))
    }

    /// The face's plane. The face must not be upright.
    #[inline]
    pub fn plane(&self) -> Plane {
        Plane::through(self.corners)
    }

    /// Its height straight above or below a place.
    pub fn height_at(&self, place: DVec2) -> Option<f64> {
        let [a, b, c] = self.plan().map(|corner| corner - place);
        let turns = DVec3::new(a.perp_dot(b), b.perp_dot(c), c.perp_dot(a));
        let is_over = turns.min_element() >= 0.0 || turns.max_element() <= 0.0;
        (is_over && self.facing != Facing::Upright).then(|| self.plane().at(place))
    }
}

/// Faces that can be found by place.
pub struct Faces {
    pub all: Vec<Face>,
    tree: VolumeTree,
    /// The tops and undersides of solids and obstacles, by their numbers, and a tree of just those.
    caps: (Vec<u32>, VolumeTree),
}

impl Faces {
    /// Gathers the faces that meet `window`. `rings` has all the shapes that do.
    pub fn gather(level: &LevelInput, window: Bounds, origin: DVec2, rings: &[SolidRing]) -> Self {
        let mut all = Vec::new();
        let add = |all: &mut Vec<Face>, corners: Triangle, backing: Backing| {
            let [a, b, c] = corners.map(|corner| corner - raised(origin, 0.0));
            all.push(Face::new([a, b, c], backing, &level.limits));
            let turned = (level.limits.is_two_sided && backing == Backing::Nothing).then_some([a, c, b]);
            all.extend(turned.map(|it| Face::new(it, backing, &level.limits)).filter(|it| it.facing == Facing::Ground));
        };
        let lands: Vec<_> = level.terrain.iter().flat_map(|terrain| terrain.chunks_near(window)).collect();
        for model in level.models.iter().map(Arc::as_ref).chain(lands.iter().flat_map(|land| &land.model)) {
            model.near(window, |index, is_closed| {
                let first = all.len();
                add(&mut all, model.triangle(index), if is_closed { Backing::ClosedSolid } else { Backing::Nothing });
                all[first].kind = match model.label_of(index).and_then(|label| label.marking.as_ref()) {
                    Some(Marking::Area(area)) => {
                        KindId(level.areas.iter().position(|it| it == area).map_or(0, |it| 1 + it as u32))
                    }
                    Some(Marking::Unwalkable) => KindId::UNWALKABLE,
                    None => KindId::PLAIN,
                };
            });
        }
        for shape in rings.chunk_by(|a, b| a.solid.serial == b.solid.serial) {
            let piece = shape[0].piece();
            let [underside, top] = piece.heights_among(&level.storeys, level.limits.height);
            let first = all.len();
            shape_faces(shape, [underside, top], window, &mut |corners, backing| add(&mut all, corners, backing));
            // A wall that ends under the next storey has no top to stand on.
            for face in
                all[first..].iter_mut().filter(|face| top != piece.heights()[1] && face.facing == Facing::Ground)
            {
                face.facing = Facing::Steep;
            }
        }
        // Of two faces in one plane the later counts, and that should be a pond and not the floor that it lies in.
        all.sort_by_key(|face| face.kind != KindId::PLAIN);
        let is_cap = |face: &Face| face.backing != Backing::Nothing && face.facing != Facing::Upright;
        let caps: Vec<u32> = (0..all.len() as u32).filter(|&face| is_cap(&all[face as usize])).collect();
        let (tree, of_caps) = rayon::join(
            || VolumeTree::new(all.len(), |face| Volume::of(all[face].corners)),
            || VolumeTree::new(caps.len(), |cap| Volume::of(all[caps[cap] as usize].corners)),
        );
        Self { all, tree, caps: (caps, of_caps) }
    }

    /// How many obstacles, and how many closed solids, a point is inside: exits less entries on the way straight up.
    pub fn depths(&self, point: DVec3) -> [i32; 2] {
        let mut depths = [0; 2];
        self.caps.1.within(Volume { min: point, max: point.with_y(f64::MAX) }, |cap| {
            let face = &self.all[self.caps.0[cap] as usize];
            if face.height_at(point.xz()).is_some_and(|height| height > point.y) {
                let left = if face.facing == Facing::Down { -1 } else { 1 };
                depths[usize::from(face.backing == Backing::ClosedSolid)] += left;
            }
        });
        depths
    }

    /// Visits each face whose box meets `volume`, with its number.
    #[inline]
    pub fn within<'a>(&'a self, volume: Volume, mut visit: impl FnMut(usize, &'a Face)) {
        self.tree.within(volume, |face| visit(face, &self.all[face]));
    }

    /// The faces straight above a point, each as its height there and its number, from the lowest up.
    pub fn above(&self, point: DVec3) -> Vec<(f64, usize)> {
        let mut column = Vec::new();
        self.within(Volume { min: point, max: point.with_y(f64::INFINITY) }, |number, face| {
            column.extend(face.height_at(point.xz()).filter(|&height| height > point.y).map(|height| (height, number)));
        });
        column.sort_by(|a, b| a.0.total_cmp(&b.0));
        column
    }
}

/// A floor gives only a top, and an obstacle a closed prism.
fn shape_faces(shape: &[SolidRing], heights: [f64; 2], window: Bounds, add: &mut impl FnMut(Triangle, Backing)) {
    let (piece, origin) = (shape[0].piece(), lattice::snap(window.center()));
    if piece.role == Role::Area {
        return;
    }
    let [bottom, top] = heights.map(|height| height.clamp(-BEYOND_ALL, BEYOND_ALL));
    let at = |corner: glam::IVec2, height: f64| {
        let place = lattice::unsnap(origin + corner.as_i64vec2());
        raised(place, piece.base.filter(|_| piece.role == Role::Floor).map_or(height, |base| base.at(place)))
    };
    let contours: Vec<_> = shape.iter().map(|ring| ring.ring().clipped(window, origin)).collect();
    let backing = if piece.role == Role::Obstacle { Backing::Obstacle } else { Backing::Nothing };
    for outline in boolean::positive(&contours, None) {
        for [a, b, c] in triangles_of(&outline) {
            add([a, c, b].map(|corner| at(corner, top)), backing);
            if piece.role == Role::Obstacle {
                add([a, b, c].map(|corner| at(corner, bottom)), backing);
            }
        }
        for [a, b] in outline.iter().flat_map(|ring| cycle(ring)).filter(|_| piece.role == Role::Obstacle) {
            add([at(a, bottom), at(a, top), at(b, top)], backing);
            add([at(a, bottom), at(b, top), at(b, bottom)], backing);
        }
    }
}
