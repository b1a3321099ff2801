//! Cutting a door through whatever wall is under the pointer.

use std::sync::Arc;

use glam::{DVec2, I64Vec2};

use super::grid::Grid;
use super::handles::cleaned;
use super::holes;
use crate::geometry::{Bounds, boolean, contains, cycle, distance_to_segment, lattice};
use crate::scene::{Form, Piece, PieceId, Role, Scene, Shape};

/// A door reaches at most this many times its width from the pointer, into a wall.
const DEEPEST: f64 = 3.0;
/// The directions of this many faces are tried, the nearest to the pointer first.
const MOST_FACES: usize = 8;
/// Walls that are closer than this share of a door's width are cut as one, since nobody could stand between them.
const DOUBLE_WALL: f64 = 1.0 / 3.0;
/// A door only slides from the pointer to where it cuts less than this share as deep.
const WORTH_A_SLIDE: f64 = 0.75;
/// How far a doorway reaches out of its wall, so that rounding leaves no film across it.
const OVERHANG: f64 = 0.001;
/// The least cosine between a door and a stretch of wall that it is in.
const PARALLEL: f64 = 0.9;

type Rings = Vec<Vec<I64Vec2>>;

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

#[cfg(test)]
mod tests {
    use super::*;

    fn with_door(shapes: &[Shape], at: DVec2, width: f64) -> Result<Scene, &'static str> {
        let mut scene = Scene::default();
        scene.add(Piece::floor(Shape::rectangle([0.0, 0.0], [60.0, 60.0], 0.0)));
        shapes.iter().for_each(|shape| _ = scene.add(Piece::obstacle(shape.clone())));
        let aim = Aim { at, reach: 0.2, width, grid: Grid::square(0.5, 15.0) };
        Doorway::find(&aim, &scene, |_| true)?.cut(&mut scene);
        Ok(scene)
    }

    fn shapes(scene: &Scene) -> Vec<Shape> {
        scene.pieces().skip(1).map(|(_, piece)| piece.shape.clone()).collect()
    }

    #[test]
    fn a_room_with_a_door_is_still_one_wall() {
        let room = Shape::wall([[0.0, 0.0], [8.0, 0.0], [8.0, 6.0], [0.0, 6.0], [0.0, 0.0]], 0.2);
        let scene = with_door(std::slice::from_ref(&room), DVec2::new(8.05, 3.1), 1.0).unwrap();
        let line = [[8.0, 3.5], [8.0, 6.0], [0.0, 6.0], [0.0, 0.0], [8.0, 0.0], [8.0, 2.5]];
        assert_eq!(shapes(&scene), [Shape::wall(line, 0.2)]);
        assert!(with_door(std::slice::from_ref(&room), DVec2::new(4.0, 3.0), 1.0).is_err(), "no wall is there");
    }

    #[test]
    fn a_door_slides_away_from_a_corner_or_an_end_and_takes_a_double_wall_as_one() {
        let wall = |points: &[[f64; 2]]| Shape::wall(points.iter().copied(), 0.2);
        let cases = [
            (
                vec![wall(&[[0.0, 2.0], [0.0, 0.0], [6.0, 0.0]])],
                vec![wall(&[[0.0, 2.0], [0.0, 0.0], [0.5, 0.0]]), wall(&[[2.0, 0.0], [6.0, 0.0]])],
            ),
            (vec![wall(&[[-6.0, 0.0], [1.0, 0.0]])], vec![wall(&[[-6.0, 0.0], [-0.5, 0.0]])]),
            (
                vec![wall(&[[-6.0, 0.0], [1.5, 0.0]]), wall(&[[-6.0, 0.4], [1.5, 0.4]])],
                vec![wall(&[[-6.0, 0.0], [0.0, 0.0]]), wall(&[[-6.0, 0.4], [0.0, 0.4]])],
            ),
        ];
        for (before, after) in cases {
            assert_eq!(shapes(&with_door(&before, DVec2::new(0.6, 0.05), 1.5).unwrap()), after);
        }
        assert!(with_door(&[Shape::circle([0.0, 0.0], 0.3)], DVec2::ZERO, 1.5).is_err(), "a post is no wall");
    }

    #[test]
    fn a_door_is_square_to_a_slanted_wall_of_pixels() {
        let pixel = |step: i32, beside: i32| [step + beside, step].map(|cell| 0.05 * f64::from(cell));
        let pixels = (-60..60).flat_map(|step| (0..3).map(move |beside| pixel(step, beside)));
        let mut scene = Scene::default();
        pixels.for_each(|at| _ = scene.add(Piece::obstacle(Shape::rectangle(at, [0.05, 0.05], 0.0))));
        let aim = Aim { at: DVec2::new(0.05, 0.0), reach: 0.1, width: 0.8, grid: Grid::square(0.05, 15.0) };
        let doorway = Doorway::find(&aim, &scene, |_| true).unwrap();
        assert!(doorway.along.abs_diff_eq(DVec2::ONE.normalize(), 1e-9), "{}", doorway.along);
    }

    #[test]
    fn a_door_is_as_wide_as_asked_through_any_wall_at_any_angle() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..60 {
            let thickness = 0.05 + random.f64();
            let width = 0.8 + random.f64();
            let corners = Bounds { min: DVec2::new(-50.0, -thickness / 2.0), max: DVec2::new(50.0, thickness / 2.0) };
            let kinds = [
                Shape::wall([[-50.0, 0.0], [0.0, 0.0], [50.0, 0.0]], thickness),
                Shape::rectangle([0.0, 0.0], [thickness, 100.0], 90.0),
                Shape::polygon(corners.corners()),
            ];
            // Rooms that were drawn side by side have two walls in one place.
            let degrees = 360.0 * random.f64();
            let turned = |_| kinds[random.usize(..3)].transformed(DVec2::ZERO, 1.0, degrees, DVec2::ZERO);
            let walls = [(); 2].map(turned);
            let along = DVec2::from_angle(degrees.to_radians());
            let mut scene = with_door(&walls, along * (4.0 * random.f64() - 2.0), width).unwrap();
            for (spare, islands) in [(-0.01, 1), (0.01, 2)] {
                scene.agent.radius = width / 2.0 + spare;
                assert_eq!(scene.bake().unwrap().island_count(), islands, "{walls:?}, {width} wide");
            }
        }
    }
}
