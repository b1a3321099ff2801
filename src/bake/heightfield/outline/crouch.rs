//! Where an agent has to crouch: the ground that it loses by standing up.

use super::{ErodedLayer, area_clip, simplify};
use crate::bake::heightfield::tolerances::{LOW_MARGIN, Tolerances};
use crate::bake::offset::Offset;
use crate::geometry::boolean::{self, Contour};
use crate::geometry::convex::{inner_point, sides, within};
use crate::geometry::{Bounds, lattice};

/// All of `frame` that is not on or just beside the `upright` agent's ground in a layer. It is empty if the layer has no
/// such ground.
pub fn low_ground(
    layer: &ErodedLayer,
    upright: &[ErodedLayer],
    frame: Bounds,
    tolerances: &Tolerances,
) -> Vec<Contour> {
    let apart = tolerances.height / 2.0;
    let standing: Vec<Contour> = upright.iter().flat_map(|other| part_on(other, layer, apart)).collect();
    let beside =
        simplify::simplify(&boolean::positive(&standing, None), |_| false, LOW_MARGIN * lattice::STEPS / 3.0).concat();
    if boolean::outside(&layer.outlines.concat(), &beside).is_empty() {
        return Vec::new();
    }
    let around = frame.grown(4.0 * LOW_MARGIN).corners().map(|corner| lattice::snap(corner).as_ivec2());
    boolean::outside(&[around.to_vec()], &beside).concat()
}

/// The outlines of `other` with their margin, less where it is over or under `layer` by more than `apart`.
fn part_on(other: &ErodedLayer, layer: &ErodedLayer, apart: f64) -> Vec<Contour> {
    let [theirs, ours] = [other, layer].map(ErodedLayer::heights);
    let may_meet = theirs.raw.heights[0] <= ours.raw.heights[1] + apart
        && ours.raw.heights[0] <= theirs.raw.heights[1] + apart
        && theirs.raw.bounds.overlaps(ours.raw.bounds);
    if !may_meet {
        return Vec::new();
    }
    let mut elsewhere = Vec::new();
    let mut is_on_it = false;
    theirs.near(theirs.raw.bounds.intersection(ours.raw.bounds), |their_fragment, their_ring| {
        let their_fragment = &theirs.surface()[their_fragment];
        let sides = sides(their_ring);
        ours.near(their_fragment.bounds, |our_fragment, our_ring| {
            let rise = their_fragment.plane - ours.surface()[our_fragment].plane;
            let is_level = |place| rise.at(place).abs() <= apart;
            if is_on_it && their_ring.iter().copied().all(is_level) {
                return;
            }
            let common = within(our_ring, &sides);
            if common.len().min(their_ring.len()) < 3 {
                return;
            }
            if is_level(inner_point(&common)) {
                is_on_it = true;
            } else {
                elsewhere.extend(area_clip::sealed(&common));
            }
        });
    });
    if !is_on_it {
        return Vec::new();
    }
    let margin = LOW_MARGIN * lattice::STEPS;
    let own = Offset::new(margin).grown(&other.outlines.concat());
    let elsewhere = Offset::new(2.0 * margin).grown(&boolean::positive(&elsewhere, None).concat());
    boolean::outside(&own.concat(), &elsewhere.concat()).concat()
}
