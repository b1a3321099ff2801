//! The triangles round one tile, from models, terrain and the scene's own shapes.

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::input::LevelInput;
use super::tolerances::Tolerances;
use crate::bake::{SolidRing, triangles_of};
use crate::geometry::convex::{Convex, Plane, SLIVER, clip, clip_in_place, greater, tidied, within_bounds};
use crate::geometry::space::{Triangle, Volume, normal, raised};
use crate::geometry::{Bounds, TriangleRun, VolumeTree, boolean, cycle, lattice};
use crate::mesh::KindId;
use crate::scene::{MAX_COORDINATE, Marking, Model, Role, TriangleSoup};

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

impl Facing {
    pub fn is_up(self) -> bool {
        matches!(self, Self::Ground | Self::Steep)
    }
}

/// Names a face among one [`Faces`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FaceId(pub u32);

#[derive(Clone, Copy, Debug)]
pub struct Face {
    pub id: FaceId,
    /// Counter-clockwise seen from the front, with x and z measured from the tile's centre.
    pub corners: Triangle,
    pub facing: Facing,
}

impl Face {
    /// Counter-clockwise in plan if it faces up.
    #[inline]
    pub fn plan(&self) -> [DVec2; 3] {
        let [a, b, c] = self.corners;
        [a.xz(), c.xz(), b.xz()]
    }

    #[inline]
    pub fn volume(&self) -> Volume {
        Volume::of_triangle(self.corners)
    }

    /// The part of an upward face that is in `window`, if that is more than a sliver.
    #[inline]
    pub fn plan_within(&self, window: Bounds) -> Option<Convex> {
        let ring = Convex::from_slice(&self.plan());
        if ring.iter().all(|&corner| window.contains(corner)) {
            return Some(ring);
        }
        tidied(within_bounds(ring, window))
    }

    /// The face's plane. The face must not be upright.
    #[inline]
    pub fn plane(&self) -> Plane {
        Plane::through(self.corners)
    }

    /// Its height straight above or below a place.
    #[inline]
    pub fn height_at(&self, place: DVec2) -> Option<f64> {
        let [a, b, c] = self.plan().map(|corner| corner - place);
        let turns = DVec3::new(a.perp_dot(b), b.perp_dot(c), c.perp_dot(a));
        let is_over = turns.min_element() >= 0.0 || turns.max_element() <= 0.0;
        (is_over && self.facing != Facing::Upright).then(|| self.plane().at(place))
    }

    /// The least and the greatest height of its corners above a plane.
    #[inline]
    pub fn rises(&self, floor: Plane) -> [f64; 2] {
        let rises = DVec3::from(self.corners.map(|corner| corner.y - floor.at(corner.xz())));
        [rises.min_element(), rises.max_element()]
    }

    /// The part of it that is between two planes, in plan. It is counter-clockwise if the face is upward.
    #[inline]
    pub fn between(&self, lower: Plane, upper: Plane) -> Convex {
        let [a, b, c] = self.corners;
        let over = |corner: DVec3| corner.y - lower.at(corner.xz());
        let under = |corner: DVec3| upper.at(corner.xz()) - corner.y;
        if [a, b, c].into_iter().all(|corner| over(corner) >= 0.0 && under(corner) >= 0.0) {
            return Convex::from_slice(&self.plan());
        }
        let mut part = clip(&[a, c, b], over);
        clip_in_place(&mut part, under);
        let mut plan = Convex::new();
        part.iter().for_each(|corner| plan.push(corner.xz()));
        plan
    }
}

/// A run of faces that together are less than half a column across, as on a scan or a door's handle. They are only
/// looked at one by one where the ground ends.
pub struct Grit {
    pub first: FaceId,
    pub count: u8,
    pub volume: Volume,
    /// The area in plan of those that may be stood on.
    pub area: f64,
}

/// Faces that follow each other in a model, and lie close together.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    faces: &'a Faces,
    source: &'a Source,
    triangles: &'a TriangleRun,
}

impl Run<'_> {
    #[inline]
    pub fn volume(&self) -> Volume {
        self.triangles.volume.moved(-self.faces.centre)
    }

    #[inline]
    pub fn as_grit(&self) -> Option<Grit> {
        let Tolerances { cell, is_two_sided, .. } = *self.faces.tolerances();
        let indices = self.triangles.indices();
        let Volume { min, max } = self.triangles.volume;
        let [up, down] = self.triangles.areas;
        (indices.len() > 2 && (max - min).cmplt(DVec3::splat(cell / 2.0)).all()).then(|| Grit {
            first: FaceId(self.source.first + indices.start as u32),
            count: indices.len() as u8,
            volume: self.volume(),
            area: f64::from(if is_two_sided { up.max(down) } else { up }),
        })
    }

    #[inline]
    pub fn faces(self) -> impl Iterator<Item = Face> {
        let Self { faces, source, triangles } = self;
        triangles.indices().map(move |index| faces.classified(source, index, source.model.triangle(index)))
    }
}

/// Where some faces come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Level,
    DrawnFloor,
    Obstacle,
    /// An obstacle that ends under the next storey, and so has no top to stand on.
    StoreyWall,
}

pub struct Source {
    pub model: Arc<Model>,
    pub origin: Origin,
    first: u32,
}

/// Faces that can be found by place. They are read from their models as they are asked for, so a tile copies nothing.
pub struct Faces {
    level: Arc<LevelInput>,
    sources: Vec<Source>,
    tree: VolumeTree,
    /// The tile's centre.
    centre: DVec3,
}

impl Faces {
    /// The faces that meet `window`, measured from `centre`. `rings` has all the shapes that meet it.
    pub fn gather(level: &Arc<LevelInput>, window: Bounds, centre: DVec2, rings: &[SolidRing]) -> Self {
        let lands = level.terrain.iter().flat_map(|terrain| terrain.chunks_near(window));
        let models = level.models.iter().filter(|model| model.volume.plan().overlaps(window)).cloned();
        let models = models.chain(lands.filter_map(|land| land.model.clone())).map(|model| (model, Origin::Level));
        let mut sources = Vec::new();
        let mut first = 0;
        for (model, origin) in models.chain(shape_models(level, window, rings)) {
            let count = model.len() as u32;
            sources.push(Source { model, origin, first });
            first += count;
        }
        let tree = VolumeTree::new(sources.len(), |source| sources[source].model.volume);
        Self { level: Arc::clone(level), sources, tree, centre: raised(centre, 0.0) }
    }

    pub fn tolerances(&self) -> &Tolerances {
        &self.level.tolerances
    }

    /// The source of a face, and the face's index in that model.
    #[inline]
    pub fn source(&self, id: FaceId) -> (&Source, usize) {
        let source = &self.sources[self.sources.partition_point(|source| source.first <= id.0) - 1];
        (source, (id.0 - source.first) as usize)
    }

    #[inline(always)]
    pub fn face(&self, id: FaceId) -> Face {
        let (source, index) = self.source(id);
        self.classified(source, index, source.model.triangle(index))
    }

    /// A face whose facing is known, which is quicker.
    #[inline(always)]
    pub fn known_face(&self, id: FaceId, facing: Facing) -> Face {
        let (source, index) = self.source(id);
        let [a, b, c] = source.model.triangle(index);
        let is_turned = self.tolerances().is_two_sided && facing == Facing::Ground && normal([a, b, c]).y < 0.0;
        let [b, c] = if is_turned { [c, b] } else { [b, c] };
        Face { id, corners: [a - self.centre, b - self.centre, c - self.centre], facing }
    }

    /// The corners of some faces that follow each other in one model.
    #[inline]
    pub fn triangles(&self, first: FaceId, count: usize) -> impl Iterator<Item = Triangle> {
        let (source, first) = self.source(first);
        (first..first + count).map(|index| {
            let [a, b, c] = source.model.triangle(index);
            [a - self.centre, b - self.centre, c - self.centre]
        })
    }

    /// Whether any face may be other than plain ground.
    pub fn has_marks(&self) -> bool {
        self.level.has_marks
    }

    #[inline]
    pub fn kind(&self, id: FaceId) -> KindId {
        if !self.has_marks() {
            return KindId::PLAIN;
        }
        match self.marking(id) {
            Some(Marking::Area(area)) => self.level.kind_of(area),
            Some(Marking::Unwalkable | Marking::Ladder(_)) => KindId::UNWALKABLE,
            Some(Marking::Volume(_) | Marking::Ignored) | None => KindId::PLAIN,
        }
    }

    pub fn marking(&self, id: FaceId) -> Option<&Marking> {
        let (source, index) = self.source(id);
        source.model.label_of(index)?.marking.as_ref()
    }

    /// Visits each face whose box meets `volume`.
    #[inline]
    pub fn within(&self, volume: Volume, mut visit: impl FnMut(Face)) {
        self.any_within(volume, |face| {
            visit(face);
            false
        });
    }

    /// The same, until a face is found.
    #[inline]
    pub fn any_within(&self, volume: Volume, mut is_found: impl FnMut(Face) -> bool) -> bool {
        let volume = volume.moved(self.centre);
        self.tree.any_within(volume, |source| {
            let source = &self.sources[source];
            source.model.any_within(volume, |index, corners| is_found(self.classified(source, index, corners)))
        })
    }

    /// Visits each run of faces that meets `volume`, in the order of their files, which is also that of memory.
    #[inline]
    pub fn runs_within(&self, volume: Volume, mut visit: impl FnMut(Run)) {
        let volume = volume.moved(self.centre);
        for source in &self.sources {
            for triangles in source.model.runs_within(volume) {
                visit(Run { faces: self, source, triangles });
            }
        }
    }

    #[inline(always)]
    fn classified(&self, source: &Source, index: usize, [a, b, c]: Triangle) -> Face {
        let Tolerances { least_rise, is_two_sided, .. } = *self.tolerances();
        let mut corners = [a - self.centre, b - self.centre, c - self.centre];
        let normal = normal(corners);
        let sides = [b - a, c - b, a - c].map(|side| side.xz().length_squared());
        let longest = greater(greater(sides[0], sides[1]), sides[2]);
        let is_gentle = normal.y * normal.y >= least_rise * least_rise * normal.length_squared() || least_rise <= 0.0;
        let facing = if normal.y * normal.y <= SLIVER * SLIVER * longest {
            Facing::Upright
        } else if normal.y > 0.0 {
            let has_top = source.origin != Origin::StoreyWall && corners[0].y < BEYOND_ALL;
            if is_gentle && has_top { Facing::Ground } else { Facing::Steep }
        } else if is_two_sided && is_gentle && source.origin == Origin::Level && !source.model.is_of_a_solid(index) {
            corners.swap(1, 2);
            Facing::Ground
        } else {
            Facing::Down
        };
        Face { id: FaceId(source.first + index as u32), corners, facing }
    }

    /// The faces straight above and below a place, each with its height there, from the lowest up.
    pub fn column(&self, place: DVec2) -> Vec<(f64, Face)> {
        let mut column = Vec::new();
        self.within(Volume::over(Bounds::at(place), [f64::MIN, f64::MAX]), |face| {
            column.extend(face.height_at(place).map(|height| (height, face)));
        });
        column.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.id.cmp(&b.1.id)));
        column
    }
}

/// The scene's own shapes as triangles: a floor gives only a top, and an obstacle a closed prism.
fn shape_models(
    level: &LevelInput,
    window: Bounds,
    rings: &[SolidRing],
) -> impl Iterator<Item = (Arc<Model>, Origin)> + use<> {
    let mut soups = [Origin::DrawnFloor, Origin::Obstacle, Origin::StoreyWall].map(|it| (TriangleSoup::default(), it));
    for shape in rings.chunk_by(|a, b| a.solid.serial == b.solid.serial) {
        let piece = shape[0].piece();
        let heights = piece.heights_among(&level.storeys, level.tolerances.height);
        let soup = match piece.role {
            Role::Floor => 0,
            Role::Obstacle if heights == piece.heights() => 1,
            Role::Obstacle => 2,
            Role::Area => continue,
        };
        add_shape(shape, heights, window, &mut soups[soup].0);
    }
    let soups = soups.into_iter().filter(|(soup, _)| !soup.triangles.is_empty());
    soups.map(|(soup, origin)| (Arc::new(Model::new(soup)), origin))
}

fn add_shape(shape: &[SolidRing], heights: [f64; 2], window: Bounds, soup: &mut TriangleSoup) {
    let piece = shape[0].piece();
    let origin = lattice::snap(window.center());
    let [bottom, top] = heights.map(|height| height.clamp(-BEYOND_ALL, BEYOND_ALL));
    let at = |corner: IVec2, height: f64| {
        let place = lattice::unsnap(origin + corner.as_i64vec2());
        raised(place, piece.base.filter(|_| piece.role == Role::Floor).map_or(height, |base| base.at(place)))
    };
    let contours: Vec<_> = shape.iter().map(|ring| ring.ring().clipped(window, origin)).collect();
    for outline in boolean::positive(&contours, None) {
        for [a, b, c] in triangles_of(&outline) {
            soup.add([a, c, b].map(|corner| at(corner, top)));
            if piece.role == Role::Obstacle {
                soup.add([a, b, c].map(|corner| at(corner, bottom)));
            }
        }
        for [a, b] in outline.iter().flat_map(|ring| cycle(ring)).filter(|_| piece.role == Role::Obstacle) {
            soup.add([at(a, bottom), at(a, top), at(b, top)]);
            soup.add([at(a, bottom), at(b, top), at(b, bottom)]);
        }
    }
}
