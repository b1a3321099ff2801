//! Cutting away the ground that has no headroom, stands under a wall, or lies inside a closed solid.

use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::faces::{Backing, Face, Faces, Facing};
use super::limits::{Limits, ON_THE_EDGE};
use crate::geometry::Bounds;
use crate::geometry::convex::{Carved, Convex, Cutter, Plane, SLIVER, carve, clip, keeps_out, sides, within};
use crate::geometry::space::{Volume, raised};
use crate::mesh::KindId;

/// Of two faces in one plane, the later one counts as this much higher for each face between them. Ties are then broken
/// in one order, so three faces cannot each hide the next.
pub const TIE_BREAK: f64 = 1e-11;

/// Whether an agent can stand on an upward face, or why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filter {
    Walkable,
    Steep,
    /// Something hangs lower over it than the agent is tall.
    Low,
    /// Something stands on it that is too high to step over.
    Blocked,
    /// Other ground lies on it, and is walked on instead.
    Hidden,
    Enclosed,
    /// It would be walkable, but a mark says that it is not.
    Unwalkable,
}

/// The outline of something that stands in the agent's way.
pub type Wall = Cutter<Filter>;

/// Cuts a ring of ground into parts, and reports each with its filter. `number` is the ring's own face, if it has one.
/// A walkable part comes with the walls that may stand on its edges.
pub fn cut(
    ring: Convex,
    floor: Plane,
    number: Option<usize>,
    faces: &Faces,
    limits: &Limits,
    mut report: impl FnMut(&[DVec2], Filter, &[&Wall]),
) {
    let Volume { min, max } = Volume::of(ring.iter().map(|&at| raised(at, floor.at(at)))).widened(ON_THE_EDGE);
    let column =
        Volume { min: min - DVec3::Y * limits.slack, max: max + DVec3::Y * (limits.height + limits.clearance) };
    let own_sides = sides(&ring);
    // Of the faces between the floor and the agent's head, lids are other ground and walls are the rest. Humps are low
    // steep faces, over which a ceiling may be too low.
    let (mut lids, mut walls): (SmallVec<[Above; 16]>, SmallVec<[Above; 16]>) = Default::default();
    let (mut humps, mut ceilings): (SmallVec<[&Face; 8]>, SmallVec<[&Face; 8]>) = Default::default();
    faces.within(column, |other, face| {
        let is_ground = face.facing == Facing::Ground;
        if Some(other) == number || keeps_out(&own_sides, &face.plan(), if is_ground { SLIVER } else { -ON_THE_EDGE }) {
            return;
        }
        let rises = DVec3::from(face.corners.map(|corner| corner.y - floor.at(corner.xz())));
        let (lowest, highest) = (rises.min_element(), rises.max_element());
        match face.facing {
            Facing::Steep if highest > limits.slack && lowest < limits.clearance => humps.push(face),
            Facing::Ground | Facing::Down if highest > limits.height => ceilings.push(face),
            _ => {}
        }
        if lowest >= limits.height || highest <= if is_ground { -limits.slack } else { limits.clearance } {
            return;
        }
        if !is_ground || !is_apart(face, &ring) {
            let filter = match limits.clearance {
                clearance if lowest > clearance => Filter::Low,
                clearance if highest > clearance => Filter::Blocked,
                _ => Filter::Hidden,
            };
            let bias = (other as f64 - number.unwrap_or(0) as f64) * TIE_BREAK;
            (if is_ground { &mut lids } else { &mut walls }).push(Above { face, filter, bias });
        }
    });

    // Lids are cut out first. Where they hide the ground, the many walls over it need not be tested.
    let mut left = SmallVec::<[Convex; 2]>::new();
    let lid = |&Above { face, filter, bias }: &Above| {
        let rise = face.plane() - floor + bias;
        Cutter::new(within(&face.plan(), &[rise, -rise + limits.height]), filter)
    };
    carve(ring, &lids.iter().filter_map(lid).collect::<Vec<_>>(), 0.0, |part, carved| match carved {
        Carved::Covered(&filter) => report(&part, filter, &[]),
        Carved::Left(_) => left.push(part),
    });
    let rest = Bounds::of(left.iter().flatten().copied()).grown(ON_THE_EDGE);
    let is_near = |face: &Face| Bounds::of(face.plan()).overlaps(rest);
    let wall = |&Above { face, filter, .. }: &Above| {
        let part = between(&face.corners, floor + limits.clearance, floor + limits.height);
        (!keeps_out(&own_sides, &part, -ON_THE_EDGE)).then(|| Cutter::new(part, filter)).flatten()
    };
    let mut cutters: Vec<Wall> = walls.iter().filter(|wall| is_near(wall.face)).filter_map(wall).collect();
    for hump in humps.into_iter().filter(|hump| !ceilings.is_empty() && is_near(hump)) {
        let low = between(&hump.corners, floor, floor + limits.clearance);
        let Some(low) = Cutter::new(low, ()).filter(|low| !keeps_out(&own_sides, &low.ring, SLIVER)) else { continue };
        let low_sides = sides(&low.ring);
        for ceiling in ceilings.iter().filter(|ceiling| !keeps_out(&low_sides, &ceiling.plan(), SLIVER)) {
            let part = between(&ceiling.corners, floor + limits.height, hump.plane() + limits.height);
            cutters.extend(Cutter::new(within(&part, &low_sides), Filter::Low));
        }
    }
    let is_marked = number.is_some_and(|number| faces.all[number].kind == KindId::UNWALKABLE);
    for ring in left {
        carve(ring, &cutters, ON_THE_EDGE, |part, carved| match (carved, inner_point(&part)) {
            (Carved::Covered(&filter), _) => report(&part, filter, &[]),
            // A solid's walls have cut the ground inside it from the rest, so testing one point of the part is enough.
            (_, at) if is_enclosed(raised(at, floor.at(at)), faces, limits) => report(&part, Filter::Enclosed, &[]),
            (Carved::Left(walls), _) => {
                report(&part, if is_marked { Filter::Unwalkable } else { Filter::Walkable }, walls)
            }
        });
    }
}

struct Above<'a> {
    face: &'a Face,
    /// The filter that the ground under the face gets.
    filter: Filter,
    /// Breaks a tie in height, if the face is ground too.
    bias: f64,
}

/// Whether an edge of an upward face has all of a ring outside it, in plan.
#[inline]
fn is_apart(face: &Face, ring: &[DVec2]) -> bool {
    let [a, b, c] = face.plan();
    [[a, b], [b, c], [c, a]].iter().any(|&[from, to]| ring.iter().all(|&at| (to - from).perp_dot(at - from) <= 0.0))
}

/// The part of a face that is between two planes, in plan.
#[inline]
pub fn between(corners: &[DVec3], lower: Plane, upper: Plane) -> Convex {
    let plan = |corner: &DVec3| corner.xz();
    let part = clip(corners, |corner| corner.y - lower.at(corner.xz()));
    if part.iter().all(|corner| corner.y <= upper.at(corner.xz())) {
        return part.iter().map(plan).collect();
    }
    clip(&part, |corner| upper.at(corner.xz()) - corner.y).iter().map(plan).collect()
}

/// Whether the body of an agent on this point of the ground is inside an obstacle or a closed solid.
pub fn is_enclosed(ground: DVec3, faces: &Faces, limits: &Limits) -> bool {
    let knee = ground + DVec3::Y * limits.clearance;
    let [obstacles, solids] = faces.depths(knee);
    if obstacles > 0 || solids <= 0 {
        return obstacles > 0;
    }
    let mut below = faces.above(knee.with_y(f64::NEG_INFINITY));
    let above = below.split_off(below.partition_point(|face| face.0 <= knee.y));
    let is_down = |face: usize| faces.all[face].facing == Facing::Down;
    // A ceiling of its own makes it a room, even in a solid.
    let mut nearest = above.iter().take_while(|face| face.0 <= above[0].0 + limits.slack);
    let is_a_room = nearest.all(|&(_, face)| is_down(face) && faces.all[face].backing == Backing::Nothing);
    // A closed solid may include part of an open surface that is welded to it, so the way up from below must enter it
    // too.
    below.retain(|&(_, face)| faces.all[face].backing == Backing::ClosedSolid);
    let order = |&(height, face): &(f64, usize)| height + if is_down(face) { limits.slack } else { 0.0 };
    below.sort_by(|a, b| order(a).total_cmp(&order(b)));
    let depth = below.iter().fold(0_u32, |depth, it| if is_down(it.1) { depth + 1 } else { depth.saturating_sub(1) });
    depth > 0 && !is_a_room
}

/// A point inside a ring that no edge of a level is likely to pass exactly over.
fn inner_point(ring: &[DVec2]) -> DVec2 {
    let weight = |corner: usize| [1.517, 1.817, 2.073, 2.302][corner % 4];
    let sum: DVec2 = ring.iter().enumerate().map(|(corner, &at)| at * weight(corner)).sum();
    sum / (0..ring.len()).map(weight).sum::<f64>()
}
