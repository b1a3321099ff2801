//! Joining the pieces of walkable ground wherever an agent can step from one onto the next.

use glam::{DVec3, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::faces::{Faces, Facing};
use super::limits::{Limits, ON_THE_EDGE, TOUCHING};
use super::pieces::Pieces;
use super::rim::{Interval, Linear, Rim};
use crate::geometry::VolumeTree;
use crate::geometry::convex::clip_in_place;
use crate::geometry::space::{Volume, raised};

/// A stretch of one piece's side, and the stretch of another's that an agent can step to from it.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The lower side comes first.
    pub sides: [u32; 2],
    pub ranges: [Interval; 2],
    pub is_level: bool,
}

impl Step {
    /// The part of the step that lies on this range of its first side.
    pub fn part(&self, range: Interval) -> Self {
        let [ours, theirs] = self.ranges;
        let across = |along: f64| theirs.to - (along - ours.from) / (ours.to - ours.from) * (theirs.to - theirs.from);
        Self { ranges: [range, Interval { from: across(range.to), to: across(range.from) }], ..*self }
    }

    /// The parts of a level step that no wall stands on.
    #[inline]
    fn without_walls(self, pieces: &Pieces) -> impl Iterator<Item = Self> {
        let theirs = pieces.walls(self.sides[1]).iter().map(|&wall| self.reversed().part(wall).ranges[1]);
        let walls = pieces.walls(self.sides[0]).iter().copied().chain(theirs);
        self.ranges[0].without(walls).into_iter().map(move |range| self.part(range))
    }

    fn reversed(&self) -> Self {
        Self { sides: [self.sides[1], self.sides[0]], ranges: [self.ranges[1], self.ranges[0]], ..*self }
    }
}

/// The steps between all pieces. No stretch of a side is in two. A stretch with no step and no wall is a ledge.
#[derive(Default)]
pub struct Steps {
    pub all: Vec<Step>,
    /// The sides that have ledges, in order.
    open: Vec<OpenSide>,
    /// How many sides there were at the last join.
    joined: u32,
}

struct OpenSide {
    side: u32,
    ledges: SmallVec<[Interval; 2]>,
}

impl Steps {
    pub fn ledges(&self) -> impl Iterator<Item = (u32, Interval)> {
        let all = self.open.iter().flat_map(|open| open.ledges.iter().map(|&ledge| (open.side, ledge)));
        all.filter(|(_, ledge)| ledge.to - ledge.from > TOUCHING)
    }

    /// Catches up with the pieces that were added and removed since it was last called. Returns the sides that lost a
    /// step.
    pub fn join(&mut self, pieces: &Pieces, faces: &Faces, limits: &Limits) -> impl Iterator<Item = u32> + use<> {
        let first = std::mem::replace(&mut self.joined, pieces.corners.len() as u32);
        let undone = self.all.extract_if(.., |step| step.sides.iter().any(|&side| !pieces.has(side)));
        let freed: Vec<(u32, Interval)> = undone.flat_map(|step| step.sides.into_iter().zip(step.ranges)).collect();
        self.open.extend(freed.iter().map(|&(side, range)| OpenSide { side, ledges: smallvec::smallvec![range] }));
        self.open.retain(|open| pieces.has(open.side));
        self.open.sort_by_key(|open| open.side);
        self.open.dedup_by(|later, earlier| {
            let is_same = later.side == earlier.side;
            if is_same {
                earlier.ledges.append(&mut later.ledges);
            }
            is_same
        });

        self.join_twins((first..self.joined).filter(|&side| pieces.has(side)), pieces, limits);
        self.join_touching(self.open.partition_point(|open| open.side < first), pieces, faces, limits);
        self.open.retain(|open| !open.ledges.is_empty());
        freed.into_iter().map(|(side, _)| side)
    }

    /// Most sides have a twin that runs back between the very same points. The others are left open.
    fn join_twins(&mut self, sides: impl Iterator<Item = u32>, pieces: &Pieces, limits: &Limits) {
        // The heights of two planes along their edge differ by a rounding.
        let key = |end: DVec3| [end.x.to_bits(), (end.y * 65_536.0 + 0.37) as i64 as u64, end.z.to_bits()];
        let (mut waiting, mut twins, mut single) = (FxHashMap::default(), Vec::new(), Vec::new());
        for side in sides {
            let [start, end] = pieces.ends(side).map(key);
            match waiting.remove(&[end, start]) {
                Some(twin) => twins.push([twin, side]),
                None => single.extend(waiting.insert([start, end], side)),
            }
        }
        for sides in twins {
            let whole = Step { sides, ranges: [pieces.rim(sides[0]).whole(); 2], is_level: true };
            self.all.extend(whole.without_walls(pieces));
        }
        single.extend(waiting.into_values());
        single.sort_unstable();
        // An agent that climbs more than it is tall may get on top of what is a wall to its body.
        let walls = |side: u32| pieces.walls(side).iter().copied().filter(|_| limits.climb <= limits.clearance);
        let open = |side: u32| OpenSide { side, ledges: pieces.rim(side).whole().without(walls(side)) };
        self.open.extend(single.into_iter().map(open).filter(|open| !open.ledges.is_empty()));
    }

    /// Joins the open sides from `first` on to any that they touch, the closest first.
    fn join_touching(&mut self, first: usize, pieces: &Pieces, faces: &Faces, limits: &Limits) {
        let (open, margin) = (&self.open, DVec3::new(TOUCHING, limits.climb, TOUCHING));
        let rims: Vec<Rim> = open.iter().map(|open| pieces.rim(open.side)).collect();
        let volume = |it: usize| Volume::of([rims[it].at(0.0), rims[it].at(rims[it].length)]);
        let tree = VolumeTree::new(rims.len(), volume);
        let offers = |ours: usize| {
            let (mut offers, Volume { min, max }) = (SmallVec::<[_; 2]>::new(), volume(ours));
            tree.within(Volume { min: min - margin, max: max + margin }, |theirs| {
                // The longer side has the truer heading.
                let pair = if rims[ours].length < rims[theirs].length { [theirs, ours] } else { [ours, theirs] };
                if theirs < ours {
                    let (facing, sides) = (pair.map(|it| &rims[it]), pair.map(|it| open[it].side));
                    steps_between(facing, sides, pieces, faces, limits, |cost, step| {
                        let lower_first =
                            if step.sides[0] == open[ours].side { [ours, theirs] } else { [theirs, ours] };
                        offers.push((cost, lower_first, step));
                    });
                }
            });
            offers
        };
        let mut offers: Vec<(f64, [usize; 2], Step)> =
            (first..open.len()).into_par_iter().with_min_len(64).flat_map_iter(offers).collect();
        offers.sort_by(|a, b| a.0.total_cmp(&b.0));

        for (_, [lower, higher], offer) in offers {
            let known = self.all.len();
            for above in &self.open[higher].ledges {
                let range = Some(above.intersection(offer.ranges[1])).filter(|range| !range.is_empty());
                let Some(step) = range.map(|range| offer.reversed().part(range).reversed()) else { continue };
                let ranges = self.open[lower].ledges.iter().map(|below| below.intersection(step.ranges[0]));
                self.all.extend(ranges.filter(|range| !range.is_empty()).map(|range| step.part(range)));
            }
            for (end, open) in [lower, higher].into_iter().enumerate().filter(|_| self.all.len() > known) {
                let taken = || self.all[known..].iter().map(|step| step.ranges[end]);
                self.open[open].ledges =
                    self.open[open].ledges.iter().flat_map(|ledge| ledge.without(taken())).collect();
            }
        }
    }
}

/// Offers each possible step between two sides, with a cost. The cheapest offers are taken first.
#[inline]
fn steps_between(
    [rim, other]: [&Rim; 2],
    sides: [u32; 2],
    pieces: &Pieces,
    faces: &Faces,
    limits: &Limits,
    mut offer: impl FnMut(f64, Step),
) {
    let Some(sight) = rim.sight_of(other) else { return };
    let touching = sight.range.with(sight.distance, -TOUCHING, TOUCHING);
    if touching.is_empty() {
        return;
    }
    for [least, most] in [[-limits.slack, limits.slack], [limits.slack, limits.climb], [-limits.climb, -limits.slack]] {
        let range = touching.with(sight.rise, least, most);
        if range.is_empty() {
            continue;
        }
        let theirs = Interval::of(range.ends().map(|along| sight.along_other.at(along)));
        let step = Step { sides, ranges: [range, theirs], is_level: least * most < 0.0 };
        let [distance, rise] = [sight.distance, sight.rise].map(|value| value.at(range.middle()).abs());
        // An agent that climbs more than it is tall may have a choice, and then keeps to its storey.
        let cost = distance + if rise > limits.height / 2.0 { rise } else { 0.0 };
        let parts: SmallVec<[Step; 2]> = if step.is_level {
            step.without_walls(pieces).collect()
        } else {
            range.without(blocked(rim, range, sight.rise, faces, limits)).into_iter().map(|it| step.part(it)).collect()
        };
        for step in parts {
            offer(cost, if most < 0.0 { step.reversed() } else { step });
        }
    }
}

/// Where something stands in the way of a step from a range of a rim to ground that is `rise` above it.
fn blocked(rim: &Rim, range: Interval, rise: Linear, faces: &Faces, limits: &Limits) -> SmallVec<[Interval; 8]> {
    let (is_up, other) = (rise.at(range.middle()) >= 0.0, rim.height + rise);
    let ([low, high], lowward) = if is_up { ([rim.height, other], -1.0) } else { ([other, rim.height], 1.0) };
    let ends = range.ends().map(|along| raised(rim.at(along).xz(), low.at(along) + limits.clearance));
    let mut column = Volume::of(ends).widened(3.0 * ON_THE_EDGE);
    column.max.y = high.at(range.from).max(high.at(range.to)) + limits.height;

    let mut blocked: SmallVec<[Interval; 8]> = SmallVec::new();
    faces.within(column, |_, face| {
        let corners = face.corners.map(|corner| rim.to_local(corner) * DVec3::new(1.0, 1.0, lowward));
        // `least` and `most` are distances toward the low side.
        let mut block = |[least, most]: [f64; 2], floors: [(Linear, f64); 2]| {
            if corners.iter().all(|corner| corner.z < least) || corners.iter().all(|corner| corner.z > most) {
                return;
            }
            let is_beyond = |side: &dyn Fn(&DVec3) -> bool| corners.iter().all(side);
            if is_beyond(&|it| it.y >= high.at(it.x) + limits.height)
                || floors.iter().any(|&(floor, lift)| is_beyond(&|it| it.y <= floor.at(it.x) + lift))
            {
                return;
            }
            let mut part = SmallVec::<[DVec3; 6]>::from_slice(&corners);
            clip_in_place(&mut part, |corner| corner.z - least);
            clip_in_place(&mut part, |corner| most - corner.z);
            clip_in_place(&mut part, |corner| high.at(corner.x) + limits.height - corner.y);
            floors.iter().for_each(|&(floor, lift)| clip_in_place(&mut part, |it| it.y - floor.at(it.x) - lift));
            blocked.push(Interval::of(part.iter().map(|corner| corner.x)).grown(ON_THE_EDGE));
        };
        if face.facing != Facing::Ground {
            block([-ON_THE_EDGE, ON_THE_EDGE], [(low, limits.clearance), (high, limits.slack)]);
        }
        // On its way up, the agent needs more than its height over the low side.
        block([2.0 * ON_THE_EDGE, 3.0 * ON_THE_EDGE], [(low, limits.height); 2]);
    });
    blocked
}
