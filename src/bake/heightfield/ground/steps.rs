//! Joining the pieces of walkable ground wherever an agent can step from one onto the next.

use glam::{DVec2, Vec3Swizzles};

use super::contacts::{self, REACH, Side};
use super::pieces::{Pieces, Source};
use super::twins;
use crate::bake::heightfield::faces::Faces;
use crate::bake::heightfield::tolerances::{SKIN, TOUCHING, Tolerances};
use crate::geometry::convex::SLIVER;
use crate::geometry::space::raised;
use crate::geometry::{BoundaryEdge, Interval};

/// A stretch of one piece's side, and the stretch of another's that an agent can step to from it.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub sides: [u32; 2],
    pub ranges: [Interval; 2],
    /// It is 0 if it is no more than a bump.
    pub height: f32,
}

impl Step {
    /// The part of the step that lies on this range of its first side.
    fn part(&self, range: Interval) -> Self {
        let [ours, theirs] = self.ranges;
        let across = |along: f64| theirs.to - (along - ours.from) / (ours.to - ours.from) * (theirs.to - theirs.from);
        Self { ranges: [range, Interval { from: across(range.to), to: across(range.from) }], ..*self }
    }

    fn reversed(&self) -> Self {
        Self { sides: [self.sides[1], self.sides[0]], ranges: [self.ranges[1], self.ranges[0]], ..*self }
    }
}

fn height_of(rise: f64, tolerances: &Tolerances) -> f32 {
    if rise > tolerances.bump { rise as f32 } else { 0.0 }
}

/// The steps between all pieces. No stretch of a side is in two. A stretch that is in none is a wall or a ledge.
pub fn join(pieces: &Pieces, centre: DVec2, faces: &Faces) -> Vec<Step> {
    let mut steps = Vec::with_capacity(pieces.corners.len() / 2);
    let single = join_twins(pieces, faces.tolerances(), &mut steps);
    join_touching(&single, pieces, centre, faces, &mut steps);
    steps
}

/// Most sides have a twin that runs back between the very same places. Returns the others.
fn join_twins(pieces: &Pieces, tolerances: &Tolerances, steps: &mut Vec<Step>) -> Vec<u32> {
    let middle = |side: usize| {
        let corner = &pieces.corners[side];
        raised(corner.at.midpoint(pieces.corners[corner.next as usize].at), 0.0)
    };
    let join = |sides: [usize; 2]| {
        let sides = sides.map(|side| side as u32);
        let [start, end] = pieces.ends(sides[0]);
        let [twin_start, twin_end] = pieces.ends(sides[1]);
        let rise = (twin_end.y - start.y).abs().max((twin_start.y - end.y).abs());
        let is_twin = twin_start.xz() == end.xz() && twin_end.xz() == start.xz();
        let is_a_step = is_twin && rise <= tolerances.knee.min(tolerances.height / 2.0);
        if is_a_step {
            let whole = Interval { from: 0.0, to: start.xz().distance(end.xz()) };
            steps.push(Step { sides, ranges: [whole; 2], height: height_of(rise, tolerances) });
        }
        is_a_step
    };
    let is_single = twins::are_single(pieces.corners.len(), middle, join);
    (0..pieces.corners.len() as u32).filter(|&side| is_single[side as usize]).collect()
}

/// Joins each of some sides to any that it touches, the closest first.
fn join_touching(numbers: &[u32], pieces: &Pieces, centre: DVec2, faces: &Faces, steps: &mut Vec<Step>) {
    let side = |&side: &u32| Side { edge: pieces.edge(side), is_clean: pieces.plate_of(side).source == Source::Face };
    let sides: Vec<Side> = numbers.iter().map(side).collect();
    let mut offers: Vec<([usize; 2], Step)> = Vec::with_capacity(sides.len());
    let mut order: Vec<(u32, u32)> = Vec::with_capacity(sides.len());
    contacts::visit_pairs(&sides, centre, faces.tolerances(), |[a, b]| {
        if sides[a].edge.heading.dot(sides[b].edge.heading) >= 0.0 {
            return;
        }
        // The longer side has the truer heading.
        let [a, b] = if sides[a].edge.length < sides[b].edge.length { [b, a] } else { [a, b] };
        let found = step_between([&sides[a].edge, &sides[b].edge], [numbers[a], numbers[b]], pieces, faces);
        if let Some((cost, step)) = found {
            order.push(((cost / SLIVER * 16.0) as u32, offers.len() as u32));
            offers.push(([a, b], step));
        }
    });
    order.sort();

    // The stretches that are taken, as a list for each side: each entry names the one before it.
    let mut taken: Vec<(Interval, Option<u32>)> = Vec::with_capacity(2 * offers.len());
    let mut last_taken: Vec<Option<u32>> = vec![None; sides.len()];
    for (pair, offer) in order.iter().map(|&(_, offer)| &offers[offer as usize]) {
        let taken_on = |end: usize| {
            let entry = |entry: Option<u32>| entry.map(|entry| &taken[entry as usize]);
            std::iter::successors(entry(last_taken[pair[end]]), move |it| entry(it.1)).map(|it| it.0)
        };
        let known = steps.len();
        if (0..2).all(|end| taken_on(end).all(|range| range.intersection(offer.ranges[end]).is_empty())) {
            steps.push(*offer);
        } else {
            for theirs in offer.ranges[1].without(taken_on(1)) {
                let step = offer.reversed().part(theirs).reversed();
                steps.extend(step.ranges[0].without(taken_on(0)).into_iter().map(|range| step.part(range)));
            }
        }
        for step in &steps[known..] {
            for (&side, range) in pair.iter().zip(step.ranges) {
                let before = last_taken[side].replace(taken.len() as u32);
                taken.push((range, before));
            }
        }
    }
}

/// The step between two sides, if there is one, with a cost. The cheapest steps are taken first.
#[inline]
fn step_between(
    [edge, other]: [&BoundaryEdge; 2],
    sides: [u32; 2],
    pieces: &Pieces,
    faces: &Faces,
) -> Option<(f64, Step)> {
    let tolerances = faces.tolerances();
    let sight = edge.sight_of(other)?;
    let [ours, theirs] = sides.map(|side| pieces.plate_of(side));
    let is_exact = ours.source == Source::Face && theirs.source == Source::Face;
    let climb = if is_exact { tolerances.climb } else { tolerances.step_between(ours.plane, theirs.plane) };
    let range = sight.range.with(sight.rise, -climb, climb);
    let rise = range.ends().map(|along| sight.rise.at(along).abs()).into_iter().fold(0.0, f64::max);
    // An agent that climbs more than it is tall may get on top of what is a wall to its body.
    let is_a_wall = rise > tolerances.knee && tolerances.climb > tolerances.knee;
    let reach = if is_a_wall { REACH } else { TOUCHING };
    let range = range.with(sight.distance, -TOUCHING, reach);
    if range.is_empty() {
        return None;
    }
    let theirs = Interval::of(range.ends().map(|along| sight.along_other.at(along)));
    let is_high = is_a_wall || rise > tolerances.height / 2.0;
    if is_high && !is_open_above([edge.part(range), other.part(theirs)], faces) {
        return None;
    }
    // Given a choice, such an agent keeps to its storey.
    let cost = sight.distance.at(range.middle()).abs() + if is_high { rise } else { 0.0 };
    Some((cost, Step { sides, ranges: [range, theirs], height: height_of(rise, tolerances) }))
}

/// Whether there is room to go straight up from the lower of two edges, until the agent can step onto the higher.
fn is_open_above(edges: [BoundaryEdge; 2], faces: &Faces) -> bool {
    let Tolerances { knee, height, .. } = *faces.tolerances();
    let mut middles = edges.map(|edge| edge.ahead(edge.length / 2.0, -SKIN));
    middles.sort_by(|a, b| a.y.total_cmp(&b.y));
    let [low, high] = middles;
    !faces.column(low.xz()).iter().any(|&(above, _)| low.y + knee < above && above < high.y + height)
}
