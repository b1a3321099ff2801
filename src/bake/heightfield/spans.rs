//! Spans: level ground that is laid over the gaps, grooves and sloping risers that an agent steps across.
//!
//! Each goes straight out from a ledge to the first rim that faces it within a step up or down, and lies at the height
//! of the lower one. A small hole gets one [patch](patches) instead. From there on a span is ground like any other,
//! except that it is no tread.

use glam::{DVec3, Vec3Swizzles};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::faces::{Faces, Facing};
use super::filters;
use super::limits::{Limits, TOUCHING};
use super::patches::{self, Patch};
use super::pieces::{Piece, Pieces, Source};
use super::rim::{Interval, Linear, Rim, Sight};
use super::steps::Steps;
use crate::geometry::convex::{Convex, Cutter, Plane, SLIVER, keeps_out, sides, tidied, uncovered, within};
use crate::geometry::space::{Volume, raised};
use crate::geometry::{VolumeTree, cycle, signed_area};

/// The first round spans the gaps, and the others the holes that are left where gaps meet.
const ROUNDS: usize = 3;
/// A span takes the place of ground up to this share of the agent's height below it, or up to a step. That keeps
/// storeys apart, and yet takes no headroom from the floor under open stairs.
const DEPTH: f64 = 0.6;
/// A span lies this share of the slack below its rim, so that the level's own ground wins any tie with it.
const SAG: f64 = 0.2;

/// The stretches of sides that a span may end at: the ledges, and then the tops of the steps.
struct Landings {
    rims: Vec<Rim>,
    tree: VolumeTree,
    /// For each ledge, whether strips are laid from it in this round.
    is_due: Vec<bool>,
}

/// Adds the spans to `pieces`, and joins them to the rest.
pub fn lay(pieces: &mut Pieces, steps: &mut Steps, faces: &Faces, limits: &Limits) {
    // A side is due to be searched for gaps when it is new, and again whenever the ground across from it may have
    // changed.
    let (mut is_due, mut trees) = (vec![true; pieces.corners.len()], Vec::new());
    let mut unindexed = pieces.numbers();
    for _ in 0..ROUNDS {
        let (spans, first_side) = (propose(pieces, steps, &mut is_due, faces, limits), pieces.corners.len());
        add_filtered(pieces, &spans, faces, limits);
        if pieces.corners.len() == first_side && !is_due.contains(&true) {
            return;
        }
        let (spans, first) = (unindexed.end..pieces.numbers().end, unindexed.start);
        trees.push((first, VolumeTree::new(pieces.all.len() - first as usize, |it| pieces.volume(first + it as u32))));
        let left = trim(pieces, spans.clone(), &trees, limits);
        add_filtered(pieces, &left, faces, limits);
        unindexed = spans.end..pieces.numbers().end;
        is_due.resize(pieces.corners.len(), true);
        steps.join(pieces, faces, limits).for_each(|freed| is_due[freed as usize] = true);
    }
}

/// The spans of one round, before they are filtered. Afterwards only the sides that were put off are still due.
fn propose(
    pieces: &Pieces,
    steps: &Steps,
    is_due: &mut [bool],
    faces: &Faces,
    limits: &Limits,
) -> Vec<(Convex, Piece)> {
    let sides: Vec<u32> = steps.ledges().map(|(side, _)| side).collect();
    let tops = steps.all.iter().filter(|step| !step.is_level).map(|step| (step.sides[1], step.ranges[1]));
    let rims: Vec<Rim> = steps.ledges().chain(tops).map(|(side, range)| pieces.rim(side).part(range)).collect();
    let tree = VolumeTree::new(rims.len(), |it| in_front(&rims[it], 0.0, 0.0));
    let mut landings = Landings { rims, tree, is_due: sides.iter().map(|&side| is_due[side as usize]).collect() };
    is_due.fill(false);

    let mut spans = Vec::new();
    for Patch { ring, height, ledges } in patches::over_holes(&landings.rims[..sides.len()], &landings.tree, limits) {
        if ledges.iter().any(|&ledge| landings.is_due[ledge]) {
            ledges.iter().for_each(|&ledge| landings.is_due[ledge] = false);
            let piece = Piece { plane: Plane::default() + (height - SAG * limits.slack), source: Source::Gap };
            spans.extend(tidied(ring).map(|ring| (ring, piece)));
        }
    }
    let due = (0..sides.len()).into_par_iter().with_min_len(32).filter(|&ledge| landings.is_due[ledge]);
    let found: Vec<_> = due.map(|it| (sides[it], from_ledge(it, &landings, faces, limits))).collect();
    for (side, (strips, is_put_off)) in found {
        spans.extend(strips);
        is_due[side as usize] |= is_put_off;
    }
    spans
}

/// The box round what is within `reach` in front of a rim, and within `climb` above or below it.
#[inline]
fn in_front(rim: &Rim, reach: f64, climb: f64) -> Volume {
    let ([start, end], out) = (rim.whole().ends().map(|along| rim.at(along)), raised(rim.outward() * reach, 0.0));
    let Volume { min, max } = Volume::of([start, end, start + out, end + out]);
    let margin = DVec3::new(TOUCHING, climb, TOUCHING);
    Volume { min: min - margin, max: max + margin }
}

/// The spans from one ledge, and whether it left a gap for the facing ledge to span, and so is due again.
fn from_ledge(number: usize, landings: &Landings, faces: &Faces, limits: &Limits) -> (Vec<(Convex, Piece)>, bool) {
    let (rim, most) = (&landings.rims[number], limits.climb - 1.5 * SAG * limits.slack);
    let mut sights: SmallVec<[(Sight, usize); 8]> = SmallVec::new();
    landings.tree.within(in_front(rim, limits.stride, limits.climb), |other| {
        let Some(sight) = rim.sight_of(&landings.rims[other]) else { return };
        let range = sight.range.with(sight.distance, -TOUCHING, limits.stride).with(sight.rise, -most, most);
        sights.extend((!range.is_empty()).then_some((Sight { range, ..sight }, other)));
    });
    sights.sort_by(|(a, _), (b, _)| a.distance.at(a.range.middle()).total_cmp(&b.distance.at(b.range.middle())));

    let (mut spans, mut is_put_off) = (Vec::new(), false);
    let mut unseen = SmallVec::<[Interval; 2]>::from_slice(&[rim.whole()]);
    for (sight, other) in sights {
        for range in unseen.iter().map(|part| part.intersection(sight.range)).filter(|part| !part.is_empty()) {
            // Of two ledges that face each other squarely, one is enough.
            if other < number && landings.is_due[other] && sight.distance.rate.abs() * (range.to - range.from) < SLIVER
            {
                is_put_off = true;
                continue;
            }
            let narrow = range.with(sight.distance, -TOUCHING, limits.gap);
            let rest = range.without([narrow]).into_iter();
            let wide = rest.flat_map(|range| grooves(rim, &Sight { range, ..sight }, faces, limits));
            let ranges = wide.map(|range| (range, Source::Groove)).chain([(narrow, Source::Gap)]);
            spans.extend(ranges.filter_map(|(range, source)| {
                let ([plane, _], ring) = (planes(rim, &sight, range), strip(rim, &sight, range)?);
                Some((ring, Piece { plane: plane + -SAG * limits.slack, source }))
            }));
        }
        unseen = unseen.into_iter().flat_map(|part| part.without([sight.range])).collect();
    }
    (spans, is_put_off)
}

/// The strip between a range of a rim and the rim in sight. `None` if they touch.
fn strip(rim: &Rim, sight: &Sight, range: Interval) -> Option<Convex> {
    let widths = range.ends().map(|along| sight.distance.at(along).max(0.0));
    if range.is_empty() || widths[0].max(widths[1]) < 0.4 * TOUCHING {
        return None;
    }
    let [first, last] = range.ends().map(|along| rim.at(along).xz());
    let corners = [last, first, first + rim.outward() * widths[0], last + rim.outward() * widths[1]];
    tidied(Convex::from_slice(&corners))
}

/// Two planes that are level across the gap: one through the lower rim, and one through the higher.
fn planes(rim: &Rim, sight: &Sight, range: Interval) -> [Plane; 2] {
    let [near, far] =
        [rim.height, rim.height + sight.rise].map(|it: Linear| Plane::new(rim.start, it.start, rim.heading * it.rate));
    if sight.rise.at(range.middle()) < 0.0 { [far, near] } else { [near, far] }
}

/// The parts of a wide gap that have the level's own faces all the way across, within a step of both rims.
fn grooves(rim: &Rim, sight: &Sight, faces: &Faces, limits: &Limits) -> SmallVec<[Interval; 2]> {
    let Some(ring) = strip(rim, sight, sight.range) else { return SmallVec::new() };
    let ([lower, higher], own_sides) = (planes(rim, sight, sight.range), sides(&ring));
    let (mut bed, mut is_steep) = (Vec::new(), false);
    let widest = sight.distance.at(sight.range.from).max(sight.distance.at(sight.range.to));
    faces.within(in_front(&rim.part(sight.range), widest, limits.climb), |_, face| {
        if matches!(face.facing, Facing::Ground | Facing::Steep) && !keeps_out(&own_sides, &face.plan(), SLIVER) {
            let part = Cutter::new(filters::between(&face.corners, higher + -limits.climb, lower + limits.climb), ());
            is_steep |= part.is_some() && face.facing == Facing::Steep;
            bed.extend(part);
        }
    });
    if !is_steep {
        return SmallVec::new();
    }
    let is_hairline = |it: &Convex| signed_area(it) < TOUCHING * cycle(it).map(|[a, b]| a.distance(b)).sum::<f64>();
    let holes = uncovered(ring, &bed).into_iter().filter(|hole| !is_hairline(hole));
    sight.range.without(holes.map(|hole| Interval::of(hole.iter().map(|&at| (at - rim.start).dot(rim.heading)))))
}

fn add_filtered(pieces: &mut Pieces, more: &[(Convex, Piece)], faces: &Faces, limits: &Limits) {
    pieces.par_extend(more, |pieces, (ring, piece)| pieces.add_filtered(ring.clone(), *piece, faces, limits));
}

/// Removes the loser wherever one of the new `spans` overlaps another piece. Returns the losers' other parts.
fn trim(
    pieces: &mut Pieces,
    spans: std::ops::Range<u32>,
    trees: &[(u32, VolumeTree)],
    limits: &Limits,
) -> Vec<(Convex, Piece)> {
    let (all, depth) = (&*pieces, (DEPTH * limits.height).max(limits.clearance));
    let overlaps = |span: u32| {
        let (mut cuts, Volume { min, max }) = (SmallVec::<[_; 1]>::new(), all.volume(span));
        let (ring, own) = (all.ring(span), all.all[span as usize]);
        let own_sides = sides(&ring);
        let mut meet = |other: u32| {
            let (other_ring, theirs) = (all.ring(other), all.all[other as usize]);
            let is_new = spans.contains(&other);
            if is_new && other >= span
                || keeps_out(&own_sides, &other_ring, SLIVER)
                || keeps_out(&sides(&other_ring), &ring, SLIVER)
            {
                return;
            }
            let rise = own.plane - theirs.plane
                + f64::from(other) * filters::TIE_BREAK
                + -f64::from(span) * filters::TIE_BREAK;
            let [above, below] = [rise, -rise].map(|rise| [rise, -rise + depth]);
            if own.source == Source::Groove && matches!(theirs.source, Source::Face(_)) {
                return cuts.extend(Cutter::new(within(&other_ring, &above), ()).map(|cutter| (span, cutter)));
            }
            cuts.extend(Cutter::new(within(&ring, &above), ()).map(|cutter| (other, cutter)));
            cuts.extend(Cutter::new(within(&other_ring, &below), ()).map(|cutter| (span, cutter)));
        };
        let column = Volume { min: min - DVec3::Y * depth, max: max + DVec3::Y * depth };
        trees.iter().for_each(|(first, tree)| tree.within(column, |other| meet(first + other as u32)));
        cuts
    };
    let mut cuts: Vec<(u32, Cutter<()>)> =
        spans.clone().into_par_iter().with_min_len(64).flat_map_iter(overlaps).collect();
    cuts.sort_by_key(|cut| cut.0);
    let (owners, cutters): (Vec<u32>, Vec<Cutter<()>>) = cuts.into_iter().unzip();
    let (mut rest, mut left) = (&cutters[..], Vec::new());
    for run in owners.chunk_by(|a, b| a == b) {
        let own = rest.split_off(..run.len()).unwrap_or_default();
        let (ring, piece) = (pieces.ring(run[0]), pieces.all[run[0] as usize]);
        let parts = uncovered(ring.clone(), own);
        if parts.first() != Some(&ring) {
            pieces.remove(run[0]);
            left.extend(parts.into_iter().map(|part| (part, piece)));
        }
    }
    left
}
