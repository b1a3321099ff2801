//! Gaps, grooves and shallow treads: the places where two loose edges of the ground are within a stride of each other.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::twins;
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
    /// What is still to be looked up in the level's faces. Most hazards lie beside a sure one, and never need that.
    doubt: Option<Doubt>,
}

#[derive(Clone, Copy)]
enum Doubt {
    /// Whether ground is missing somewhere along this line.
    Gap([DVec3; 2]),
    /// Whether a steep face is in here.
    Bank(Volume),
}

/// Whether any of some hazards is real. Those that prove not to be are taken out.
pub fn any_is_real(hazards: &mut Vec<Hazard>, faces: &Faces) -> bool {
    if hazards.iter().any(|hazard| hazard.doubt.is_none()) {
        return true;
    }
    while let Some(hazard) = hazards.last_mut() {
        let is_real = match hazard.doubt.take() {
            Some(Doubt::Gap([from, to])) => [0.5, 0.01, 0.99].iter().any(|&it| !has_ground(from.lerp(to, it), faces)),
            Some(Doubt::Bank(volume)) => faces.any_within(volume, |face| face.facing == Facing::Steep),
            None => true,
        };
        if is_real {
            return true;
        }
        hazards.pop();
    }
    false
}

/// The hazards within `bounds` between some edges, which have the ground on their left.
pub fn among(edges: &[[DVec3; 2]], bounds: Bounds, tolerances: &Tolerances) -> Vec<Hazard> {
    let Tolerances { stride, climb, .. } = *tolerances;
    let loose = edges.iter().zip(are_loose(edges)).filter(|&(_, is_loose)| is_loose);
    let parts = loose.filter_map(|(&ends, _)| part_within(ends, bounds));
    let edges: Vec<(BoundaryEdge, Volume)> = parts.map(|ends| (BoundaryEdge::new(ends), Volume::of(ends))).collect();
    let margin = DVec3::new(stride, climb, stride);
    let mut hazards = Vec::new();
    for (edge, volume) in &edges {
        let reach = Volume { min: volume.min - margin, max: volume.max + margin };
        let others = edges.iter().filter(|(_, volume)| volume.overlaps(reach));
        hazards.extend(others.filter_map(|(other, _)| between(edge, other, tolerances)));
    }
    hazards
}

/// For each edge, whether none of the others runs back along it.
pub fn are_loose(edges: &[[DVec3; 2]]) -> Vec<bool> {
    let are_twins = |[a, b]: [usize; 2]| edges[a] == [edges[b][1], edges[b][0]];
    twins::are_single(edges.len(), |edge| edges[edge][0].midpoint(edges[edge][1]), are_twins)
}

/// The place where a foot that leaves `edge` must reckon with `other`, if there is one.
#[inline]
fn between(edge: &BoundaryEdge, other: &BoundaryEdge, tolerances: &Tolerances) -> Option<Hazard> {
    let Tolerances { climb, stride, gap, tread, slack, .. } = *tolerances;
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
    let doubt = if is_facing {
        (narrowest > 1.5 * gap).then(|| Doubt::Gap([first.midpoint(near), last.midpoint(far)]))
    } else {
        let mut between = Volume::of([first, last, near, far]);
        between.min.y += sight.rise.at(range.middle()) + slack;
        (narrowest >= tread).then_some(Doubt::Bank(between))
    };
    Some(Hazard { corners: [last, first, near, far].map(|corner| corner.xz()), height: first.y, doubt })
}

fn has_ground(at: DVec3, faces: &Faces) -> bool {
    let climb = faces.tolerances().climb;
    let is_near = |height: f64| (height - at.y).abs() <= climb;
    faces.any_within(Volume::over(Bounds::at(at.xz()), [at.y - climb, at.y + climb]), |face| {
        face.facing == Facing::Ground && face.height_at(at.xz()).is_some_and(is_near)
    })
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
