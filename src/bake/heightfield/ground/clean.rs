//! Clean ground: each face is cut exactly, by the ground that lies on it and by what stands in the agent's way.

use glam::DVec3;

use super::pieces::{Pieces, Plate, Source};
use super::walls::{Body, Obstacles, is_small};
use crate::bake::heightfield::faces::{Face, FaceId, Faces, Facing};
use crate::bake::heightfield::tolerances::{SKIN, Tolerances};
use crate::geometry::Bounds;
use crate::geometry::convex::{Convex, Cutter, SLIVER, halves, is_outside, keeps_out, meets, sides, uncovered, within};
use crate::geometry::space::{Volume, raised};
use crate::mesh::KindId;

/// A ring with more faces over it than this is halved first, so that each cut stays local.
const FEW_FACES: usize = 24;
/// Past this many it is halved even if most of them meet both halves.
const MANY_FACES: usize = 128;
/// Of two faces in one plane the later one counts, as if it lay this much higher for each face between them. Ties are
/// then broken in one order, so three faces cannot each hide the next.
const TIE_BREAK: f64 = 1e-11;

/// Adds the walkable parts of a face that are within `bounds`.
pub fn add_face(id: FaceId, bounds: Bounds, faces: &Faces, pieces: &mut Pieces) {
    let face = faces.face(id);
    let Some(ring) = face.plan_within(bounds) else { return };
    let plate = Plate { plane: face.plane(), kind: faces.kind(id), source: Source::Face };
    let near = faces_over(&face, &ring, faces);
    Cut { id, plate, faces, pieces, obstacles: Obstacles::default() }.add(ring, &near.iter().collect::<Vec<_>>());
}

/// The other faces that may hide a ring of `face`, or stand in the way on it.
fn faces_over(face: &Face, ring: &Convex, faces: &Faces) -> Vec<Face> {
    let Tolerances { slack, height, knee, .. } = *faces.tolerances();
    let plane = face.plane();
    let Volume { min, max } = Volume::of(ring.iter().map(|&at| raised(at, plane.at(at)))).widened(SKIN);
    let column = Volume { min: min - DVec3::Y * slack, max: max + DVec3::Y * (height + knee) };
    let own_sides = sides(ring);
    let mut near = Vec::new();
    faces.within(column, |other| {
        let [lowest, highest] = other.rises(plane);
        let is_underfoot = highest <= knee;
        let least = match other.facing {
            Facing::Ground => -slack,
            Facing::Steep => slack,
            Facing::Upright | Facing::Down => knee,
        };
        let plan = other.plan();
        let is_apart = || match is_underfoot {
            true => keeps_out(&own_sides, &plan, SLIVER) || is_outside(ring, &plan),
            false => keeps_out(&own_sides, &plan, -SKIN),
        };
        if highest > least && lowest < height + knee && other.id != face.id && !is_apart() {
            near.push(other);
        }
    });
    near
}

/// The cutting of one face.
struct Cut<'a> {
    id: FaceId,
    plate: Plate,
    faces: &'a Faces,
    pieces: &'a mut Pieces,
    obstacles: Obstacles,
}

impl Cut<'_> {
    fn add(&mut self, ring: Convex, near: &[&Face]) {
        if near.is_empty() {
            return self.pieces.add(&ring, self.plate);
        }
        let tolerances = self.faces.tolerances();
        if near.len() > FEW_FACES && !is_small(&ring, tolerances) {
            let halves = halves(&ring).map(|half| (meeting(near, &half), half));
            if near.len() > MANY_FACES || halves.iter().any(|half| half.0.len() < near.len() * 7 / 8) {
                return halves.into_iter().for_each(|(near, half)| self.add(half, &near));
            }
        }
        let lids: Vec<Cutter> = near.iter().filter_map(|face| self.lid(face)).collect();
        let visible = uncovered(ring, &lids);
        if visible.is_empty() {
            return;
        }
        for part in visible {
            let bounds = Bounds::of(part.iter().copied());
            let body = Body::new(self.plate.plane, 0.0, bounds, tolerances);
            near.iter().for_each(|face| _ = self.obstacles.add_triangle(face.corners, &body));
            self.obstacles.add_low_ceilings(near.iter().copied(), &body, tolerances);
            self.pieces.show_cut(&part, self.plate, &self.obstacles);
            self.obstacles.subtract(part, tolerances, &mut |piece| self.pieces.add(&piece, self.plate));
        }
    }

    /// The part of another face that lies on this one, and is walked on instead.
    fn lid(&self, face: &Face) -> Option<Cutter> {
        if face.facing != Facing::Ground {
            return None;
        }
        let rise = face.plane() - self.plate.plane + (self.lift(face.id) - self.lift(self.id));
        Cutter::new(within(&face.plan(), &[rise, -rise + self.faces.tolerances().knee]))
    }

    /// How much higher a face counts than it is. A pond counts before the floor that it lies in.
    fn lift(&self, face: FaceId) -> f64 {
        let is_marked = self.faces.kind(face) != KindId::PLAIN;
        f64::from(face.0) * TIE_BREAK + if is_marked { self.faces.tolerances().slack / 2.0 } else { 0.0 }
    }
}

fn meeting<'a>(faces: &[&'a Face], ring: &Convex) -> Vec<&'a Face> {
    let bounds = Bounds::of(ring.iter().copied()).grown(SKIN);
    faces.iter().copied().filter(|face| meets(&face.plan(), bounds)).collect()
}
