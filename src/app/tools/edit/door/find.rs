//! Finding where a door fits in whatever wall is under the pointer.

use std::sync::Arc;

use glam::{DVec2, I64Vec2};

use super::{Doorway, OVERHANG};
use crate::app::tools::edit::grid::Grid;
use crate::geometry::{Bounds, boolean, contains, cycle, distance_to_segment, lattice};
use crate::scene::{Piece, PieceId, Role, Scene, Shape};

/// A door reaches at most this many times its width from the pointer, into a wall.
const DEEPEST: f64 = 3.0;
/// The directions of this many faces are tried, the nearest to the pointer first.
const MOST_FACES: usize = 8;
/// Walls that are closer than this share of a door's width are cut as one, since nobody could stand between them.
const DOUBLE_WALL: f64 = 1.0 / 3.0;
/// A door only slides from the pointer to where it cuts less than this share as deep.
const WORTH_A_SLIDE: f64 = 0.75;

type Rings = Vec<Vec<I64Vec2>>;

/// Where a door is asked for.
pub struct Aim {
    pub at: DVec2,
    /// How far outside a wall `at` may be.
    pub reach: f64,
    pub width: f64,
    pub grid: Grid,
}

impl Doorway {
    /// The doorway through the `wanted` obstacles, or why there is none.
    pub fn find(aim: &Aim, scene: &Scene, wanted: impl Fn(&Piece) -> bool) -> Result<Self, &'static str> {
        let window = Bounds::at(aim.at).grown((DEEPEST + 2.0) * aim.width + aim.reach);
        let obstacles = obstacles_within(window, scene, wanted);
        let all: Rings = obstacles.iter().flat_map(|(_, rings)| rings.clone()).collect();
        let solid = boolean::enclosed(&all, false);
        let mut faces: Vec<[DVec2; 2]> = edges(&solid).collect();
        let distance = |&[a, b]: &[DVec2; 2]| distance_to_segment(a, b, aim.at);
        faces.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        if !contains(edges(&solid), aim.at) && faces.first().is_none_or(|face| distance(face) > aim.reach) {
            return Err(match scene.models().next() {
                Some(_) => "A door can be cut in a wall that was drawn, and not in a 3D file's own.",
                None => "Click a wall to cut a door in it.",
            });
        }
        let mut doorway = Self::shallowest(&solid, &directions(&faces, aim.width), aim).ok_or(
            "The door does not fit there. It needs wall to each side, and known, open ground before and behind.",
        )?;
        let opening = doorway.shape().lattice_rings(false);
        let touched = obstacles.into_iter().filter(|(_, rings)| !boolean::common(rings, &opening).is_empty());
        doorway.walls = touched.map(|(id, _)| id).collect();
        Ok(doorway)
    }

    /// Its first jamb is on the grid. It slides along its wall, away from a corner or an end, if that makes it fit.
    fn shallowest(solid: &Rings, directions: &[DVec2], aim: &Aim) -> Option<Self> {
        let stride =
            Some(aim.grid.length(aim.width / 6.0)).filter(|&it| it <= aim.width / 2.0).unwrap_or(aim.width / 4.0);
        let most = (0.75 * aim.width / stride).ceil() as i32;
        let mut best: Option<Self> = None;
        for slide in std::iter::once(0).chain((1..=most).flat_map(|strides| [strides, -strides])) {
            let at_this_slide = |&along: &DVec2| {
                let jamb = aim.grid.point(aim.at - along * aim.width / 2.0);
                let shift = (jamb - aim.at).dot(along) + aim.width / 2.0 + f64::from(slide) * stride;
                Self::through(solid, aim.at + along * shift, along, aim)
            };
            let found =
                directions.iter().filter_map(at_this_slide).min_by_key(|it| (it.depth / OVERHANG).round() as u64);
            best = found
                .filter(|found| best.as_ref().is_none_or(|best| found.depth < WORTH_A_SLIDE * best.depth))
                .or(best);
            if best.as_ref().is_some_and(|best| best.depth <= aim.width / 2.0) {
                break;
            }
        }
        best
    }

    /// The doorway through the wall at `middle`, if that wall is as long as the door and not too thick.
    fn through(solid: &Rings, middle: DVec2, along: DVec2, aim: &Aim) -> Option<Self> {
        let limit = DEEPEST * aim.width + aim.reach;
        // The strip is a little narrower than the door, so that a wall which ends flush with a jamb is not in it.
        let strip = Self { center: middle, along, width: aim.width - OVERHANG, depth: 2.0 * limit, walls: Vec::new() };
        // Each part's bounds, with x along the wall and y through it.
        let local = |&corner: &I64Vec2| (along * DVec2::new(1.0, -1.0)).rotate(lattice::unsnap(corner) - middle);
        let parts = boolean::common(solid, &strip.shape().lattice_rings(false));
        let mut parts: Vec<Bounds> = parts.iter().map(|ring| Bounds::of(ring.iter().map(local))).collect();
        parts.sort_by(|a, b| a.min.y.total_cmp(&b.min.y));
        parts.dedup_by(|next, wall| {
            let is_one = next.min.y < wall.max.y + DOUBLE_WALL * aim.width;
            *wall = if is_one { wall.union(*next) } else { *wall };
            is_one
        });
        let distance = |wall: &Bounds| wall.min.y.max(-wall.max.y);
        let wall = parts.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        let fits = distance(&wall) <= aim.reach
            && wall.size().x > strip.width - OVERHANG
            && wall.max.y.max(-wall.min.y) < limit - OVERHANG;
        let center = middle + along.perp() * wall.center().y;
        fits.then_some(Self { center, width: aim.width, depth: wall.size().y + 2.0 * OVERHANG, ..strip })
    }
}

/// The directions in which a wall with these faces may run. The nearest face is the first.
fn directions(faces: &[[DVec2; 2]], width: f64) -> Vec<DVec2> {
    let is_long = |side: &DVec2| side.length() >= width / 2.0;
    let sides = faces.iter().map(|[a, b]| *b - *a);
    // A scanned wall is a staircase of small faces, none of which runs as it does.
    let is_a_step = |side: &DVec2| !is_long(side) && side.abs().min_element() == 0.0;
    let is_jagged = sides.clone().take(MOST_FACES).filter(is_a_step).count() > MOST_FACES / 2
        || !sides.clone().any(|it| is_long(&it));
    let slants = (0..12).filter(|_| is_jagged).map(|turns| DVec2::from_angle((15.0 * f64::from(turns)).to_radians()));
    let mut all: Vec<DVec2> = Vec::new();
    for heading in sides.filter(is_long).take(MOST_FACES).map(DVec2::normalize).chain(slants) {
        if all.iter().all(|known| known.perp_dot(heading).abs() > 0.02) {
            all.push(if heading.x + heading.y < 0.0 { -heading } else { heading });
        }
    }
    all
}

fn edges(rings: &Rings) -> impl Iterator<Item = [DVec2; 2]> {
    rings.iter().flat_map(|ring| cycle(ring)).map(|edge| edge.map(lattice::unsnap))
}

/// The obstacles as they are baked, cut to a window.
fn obstacles_within(window: Bounds, scene: &Scene, wanted: impl Fn(&Piece) -> bool) -> Vec<(Option<PieceId>, Rings)> {
    let frame = [window.corners().map(lattice::snap).to_vec()];
    let is_near = |it: &Piece| it.role == Role::Obstacle && it.shape.bounds().overlaps(window) && wanted(it);
    let clipped = |piece: &Piece| {
        let mut rings = piece.shape.lattice_rings(true);
        rings.retain(|ring| Bounds::of(ring.iter().copied().map(lattice::unsnap)).overlaps(window));
        boolean::common(&rings, &frame)
    };
    let own = scene.pieces().filter(|(_, piece)| is_near(piece));
    let mut all: Vec<_> = own.map(|(id, piece)| (Some(id), clipped(piece))).collect();
    let erasers = scene.erasers();
    for piece in scene.imported_pieces().filter(|piece| is_near(piece)) {
        let part = Arc::new(Piece { shape: Shape::lattice_region(&clipped(piece)), name: None, ..**piece });
        all.push((None, part.erased_by(&erasers).shape.lattice_rings(true)));
    }
    all
}
