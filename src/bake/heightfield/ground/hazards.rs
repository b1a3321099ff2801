//! Gaps, grooves and shallow treads: the places where two loose edges of the ground are within a stride of each other.

use std::f64::consts::{E, PI};

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::bake::heightfield::faces::{Faces, Facing};
use crate::bake::heightfield::tolerances::{TOUCHING, Tolerances};
use crate::geometry::convex::{Plane, SLIVER};
use crate::geometry::space::Volume;
use crate::geometry::{BoundaryEdge, Bounds};

#[derive(Clone, Copy)]
pub struct Hazard {
    pub corners: [DVec2; 4],
    /// The height of the ground beside it.
    pub height: f64,
}

/// The hazards within `bounds` between some edges, which have the ground on their left.
pub fn among(edges: &[[DVec3; 2]], bounds: Bounds, faces: &Faces) -> Vec<Hazard> {
    let Tolerances { stride, climb, .. } = *faces.tolerances();
    let loose = edges.iter().zip(are_loose(edges)).filter(|&(_, is_loose)| is_loose);
    let parts = loose.filter_map(|(&ends, _)| part_within(ends, bounds));
    let edges: Vec<(BoundaryEdge, Volume)> = parts.map(|ends| (BoundaryEdge::new(ends), Volume::of(ends))).collect();
    let margin = DVec3::new(stride, climb, stride);
    let mut hazards = Vec::new();
    for (edge, volume) in &edges {
        let reach = Volume { min: volume.min - margin, max: volume.max + margin };
        let others = edges.iter().filter(|(_, volume)| volume.overlaps(reach));
        hazards.extend(others.filter_map(|(other, _)| between(edge, other, faces)));
    }
    hazards
}

/// For each edge, whether none of the others runs back along it.
pub fn are_loose(edges: &[[DVec3; 2]]) -> Vec<bool> {
    let mut is_loose = vec![true; edges.len()];
    let mut waiting: FxHashMap<u64, usize> = FxHashMap::with_capacity_and_hasher(edges.len() / 2, FxBuildHasher);
    for (index, &[start, end]) in edges.iter().enumerate() {
        // The same for both ways along an edge.
        let key = (start + end).dot(DVec3::new(1.0, E, PI)).to_bits().rotate_right(20);
        if let Some(other) = waiting.insert(key, index).filter(|&other| edges[other] == [end, start]) {
            is_loose[index] = false;
            is_loose[other] = false;
        }
    }
    is_loose
}

/// The place where a foot that leaves `edge` must reckon with `other`, if there is one.
#[inline]
fn between(edge: &BoundaryEdge, other: &BoundaryEdge, faces: &Faces) -> Option<Hazard> {
    let Tolerances { climb, stride, gap, tread, slack, .. } = *faces.tolerances();
    let sight = edge.sight_of(other)?;
    // An edge that faces the same way is the step below.
    let is_facing = edge.heading.dot(other.heading) < 0.0;
    let highest = if is_facing { climb } else { -slack };
    let range = sight.range.with(sight.distance, TOUCHING, stride).with(sight.rise, -climb, highest);
    if range.is_empty() {
        return None;
    }
    let [first, last] = range.ends().map(|along| edge.at(along));
    let [near, far] = range.ends().map(|along| edge.ahead(along, sight.distance.at(along)));
    let narrowest = sight.distance.at(range.from).min(sight.distance.at(range.to));
    let is_a_hazard = if is_facing {
        let middles = [0.01, 0.5, 0.99].map(|share| first.midpoint(near).lerp(last.midpoint(far), share));
        narrowest <= 1.5 * gap || !middles.into_iter().all(|middle| has_ground(middle, faces))
    } else {
        let mut between = Volume::of([first, last, near, far]);
        between.min.y += sight.rise.at(range.middle()) + slack;
        narrowest < tread || has_steep_face(between, faces)
    };
    is_a_hazard.then(|| Hazard { corners: [last, first, near, far].map(|corner| corner.xz()), height: first.y })
}

fn has_ground(at: DVec3, faces: &Faces) -> bool {
    let climb = faces.tolerances().climb;
    let is_near = |height: f64| (height - at.y).abs() <= climb;
    let mut has = false;
    faces.within(Volume::over(Bounds::at(at.xz()), [at.y - climb, at.y + climb]), |face| {
        has |= face.facing == Facing::Ground && face.height_at(at.xz()).is_some_and(is_near);
    });
    has
}

fn has_steep_face(volume: Volume, faces: &Faces) -> bool {
    let mut has = false;
    faces.within(volume, |face| has |= face.facing == Facing::Steep);
    has
}

fn part_within([start, end]: [DVec3; 2], bounds: Bounds) -> Option<[DVec3; 2]> {
    let mut ends = [start, end];
    for side in Plane::inside(bounds) {
        let depths = ends.map(|end| side.at(end.xz()));
        if depths[0].max(depths[1]) <= 0.0 {
            return None;
        } else if let Some(outside) = depths.iter().position(|&depth| depth < 0.0) {
            ends[outside] = ends[0].lerp(ends[1], depths[0] / (depths[0] - depths[1]));
        }
    }
    (ends[0].xz().distance(ends[1].xz()) > SLIVER).then_some(ends)
}
