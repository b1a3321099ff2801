//! What stands in the agent's way over a piece of ground, and cutting that out of it.

use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use crate::bake::heightfield::faces::{Face, Facing};
use crate::bake::heightfield::tolerances::{SKIN, Tolerances};
use crate::geometry::convex::{
    Convex, Cutter, Plane, clip, clip_in_place, halves, hull, meets, outside, thickened, thin_out, uncovered,
    within_bounds,
};
use crate::geometry::space::{Triangle, Volume, clip_triangle};
use crate::geometry::{Bounds, cycle};

/// A ring that more obstacles than this meet is halved, until they may be taken for their hull.
const FEW_OBSTACLES: usize = 48;
/// Headroom is measured over this many of the faces that lie on a piece of ground, the highest first.
const MOST_HUMPS: usize = 24;

/// Whether an agent can stand on an upward face, or why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filter {
    Walkable,
    Steep,
    /// Something hangs lower over it than the agent is tall.
    Low,
    /// Something stands on it that is too high to step over.
    Blocked,
    Enclosed,
    /// It would be walkable, but a mark says that it is not.
    Unwalkable,
}

/// The space between the knee and the head of an agent, over a part of a floor.
pub struct Body {
    floor: Plane,
    /// Its heights are measured from the floor.
    volume: Volume,
}

impl Body {
    /// The true ground may be as much as `dip` below `floor`.
    #[inline]
    pub fn new(floor: Plane, dip: f64, bounds: Bounds, tolerances: &Tolerances) -> Self {
        let Tolerances { knee, height, slack, .. } = *tolerances;
        Self { floor, volume: Volume::over(bounds.grown(SKIN), [knee, (height - dip).max(knee + slack)]) }
    }

    #[inline]
    fn over_floor(&self, [a, b, c]: Triangle) -> Triangle {
        let lowered = |corner: DVec3| corner.with_y(corner.y - self.floor.at(corner.xz()));
        [lowered(a), lowered(c), lowered(b)]
    }
}

/// The outlines in plan of what the agent cannot stand in. Each is convex, and may be only a line.
#[derive(Default)]
pub struct Obstacles {
    corners: Vec<DVec2>,
    /// Where each outline's run of `corners` ends, and what it is.
    ends: Vec<(usize, Filter)>,
    /// Only room to work in.
    room: Vec<DVec3>,
}

impl Obstacles {
    pub fn clear(&mut self) {
        self.corners.clear();
        self.ends.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    #[inline]
    pub fn add(&mut self, outline: &[DVec2], filter: Filter) {
        if !outline.is_empty() {
            self.corners.extend_from_slice(outline);
            self.ends.push((self.corners.len(), filter));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[DVec2], Filter)> {
        let starts = [0].into_iter().chain(self.ends.iter().map(|end| end.0));
        starts.zip(&self.ends).map(|(start, &(end, filter))| (&self.corners[start..end], filter))
    }

    /// Adds the part of a triangle that is in the agent's way. Returns whether there is one.
    #[inline]
    pub fn add_triangle(&mut self, triangle: Triangle, body: &Body) -> bool {
        let corners = body.over_floor(triangle);
        if body.volume.surrounds(Volume::of_triangle(corners)) {
            self.corners.extend_from_slice(&[corners[0].xz(), corners[1].xz(), corners[2].xz()]);
            self.ends.push((self.corners.len(), Filter::Low));
            return true;
        }
        let part = clip_triangle(corners, body.volume, &mut self.room);
        if part.is_empty() {
            return false;
        }
        self.corners.extend(part.iter().map(|corner| corner.xz()));
        let hangs = corners.iter().all(|corner| corner.y > body.volume.min.y);
        self.ends.push((self.corners.len(), if hangs { Filter::Low } else { Filter::Blocked }));
        true
    }

    /// Adds the places where one of `faces` is over the agent's head, but too low over another that lies on the floor.
    /// Headroom is measured from the true faces, which may be a step above or below the plane that stands for them.
    pub fn add_low_ceilings<'a>(
        &mut self,
        faces: impl Iterator<Item = &'a Face> + Clone,
        body: &Body,
        tolerances: &Tolerances,
    ) {
        let Tolerances { knee, height, slack, .. } = *tolerances;
        let plan = body.volume.plan();
        let head = body.volume.max.y;
        // Each has its greatest height, and its bounds in plan.
        let mut humps: SmallVec<[(f64, Bounds, &Face); 8]> = SmallVec::new();
        let underfoot = Volume::over(plan, [head - height + slack, knee]);
        for face in faces.clone().filter(|face| face.facing.is_up()) {
            let part =
                Volume::of(clip_triangle(body.over_floor(face.corners), underfoot, &mut self.room).iter().copied());
            if !part.is_empty() {
                humps.push((part.max.y, part.plan(), face));
            }
        }
        humps.sort_by(|a, b| b.0.total_cmp(&a.0));
        humps.truncate(MOST_HUMPS);
        let Some(&(highest, ..)) = humps.first() else { return };

        let overhead = Volume::over(plan, [head, highest + height]);
        for face in faces {
            let corners = body.over_floor(face.corners);
            // A wall that stands on the floor is in the way already.
            if face.facing == Facing::Upright && corners.iter().any(|corner| corner.y <= knee) {
                continue;
            }
            let part = clip_triangle(corners, overhead, &mut self.room);
            let ceiling = Volume::of(part.iter().copied());
            for (_, bounds, hump) in humps.iter().take_while(|hump| hump.0 + height > ceiling.min.y) {
                if !bounds.overlaps(ceiling.plan()) {
                    continue;
                }
                let rise = hump.plane() - body.floor;
                let mut low: Convex =
                    clip(part, |corner| rise.at(corner.xz()) + height - corner.y).iter().map(|it| it.xz()).collect();
                clip_in_place(&mut low, |corner| knee - rise.at(corner));
                for [from, to] in cycle(&hump.plan()) {
                    clip_in_place(&mut low, |corner| (to - from).perp_dot(corner - from));
                }
                if !low.is_empty() {
                    self.corners.extend_from_slice(&low);
                    self.ends.push((self.corners.len(), Filter::Low));
                }
            }
        }
    }

    /// Reports the convex parts that the obstacles leave of a ring. They are used up.
    pub fn subtract(&mut self, ring: Convex, tolerances: &Tolerances, report: &mut impl FnMut(Convex)) {
        if self.is_empty() {
            report(ring);
        } else if is_small(&ring, tolerances) {
            cut_hull(ring, &mut self.corners, tolerances, report);
        } else {
            subtract_each(ring, self.iter().map(|obstacle| obstacle.0).collect(), tolerances, report);
        }
        self.clear();
    }
}

/// Whether the agent is too wide to get between any obstacles in a ring.
pub fn is_small(ring: &[DVec2], tolerances: &Tolerances) -> bool {
    Bounds::of(ring.iter().copied()).size().max_element() <= tolerances.hull + SKIN
}

fn cut_hull(ring: Convex, corners: &mut Vec<DVec2>, tolerances: &Tolerances, report: &mut impl FnMut(Convex)) {
    // A corner on the ring's border is kept, or the ground could leak round it.
    let inside = Bounds::of(ring.iter().copied()).grown(-SKIN);
    thin_out(corners, inside);
    let whole = hull(corners, |corner| if inside.contains(corner) { tolerances.flat } else { SKIN / 2.0 });
    outside(ring, &thickened(&whole, SKIN), report);
}

fn subtract_each(ring: Convex, mut near: Vec<&[DVec2]>, tolerances: &Tolerances, report: &mut impl FnMut(Convex)) {
    let reach = Bounds::of(ring.iter().copied()).grown(SKIN);
    near.retain(|obstacle| meets(obstacle, reach));
    if is_small(&ring, tolerances) && !near.is_empty() {
        let mut corners: Vec<DVec2> = near.iter().flat_map(|&obstacle| within_bounds(obstacle.into(), reach)).collect();
        cut_hull(ring, &mut corners, tolerances, report);
    } else if near.len() > if reach.size().max_element() < 2.5 * tolerances.hull { 2 } else { FEW_OBSTACLES } {
        halves(&ring).into_iter().for_each(|half| subtract_each(half, near.clone(), tolerances, report));
    } else {
        let cutters: Vec<Cutter> = near.iter().filter_map(|obstacle| Cutter::new(thickened(obstacle, SKIN))).collect();
        uncovered(ring, &cutters).into_iter().for_each(report);
    }
}
