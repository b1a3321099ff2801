//! Choke points: the places where free space is narrower than on either side.
//!
//! Every one of them joins a corner that juts out to the nearest point of another wall, and no third wall reaches into
//! the circle on that span.

use glam::DVec2;

use super::rounding::round_down;
use super::walls::{ON_THE_WALL, free_space, piece_along, wall_title};
use crate::geometry::{Bounds, BoxIndex, closest_on_segment, cycle, distance_to_segment, lattice};
use crate::world::Baked;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    pub ends: [DVec2; 2],
    /// Of the ground in it.
    pub height: f64,
    /// A round radius at which the bake leaves it open.
    pub passes: f64,
}

impl Gap {
    pub fn width(&self) -> f64 {
        self.ends[0].distance(self.ends[1])
    }

    /// To the nearest hundredth, where that is within the bake's tolerance.
    pub fn spelt_width(&self) -> String {
        let round = (self.width() * 100.0).round() / 100.0;
        crate::words::length(if (round - self.width()).abs() < ON_THE_WALL { round } else { self.width() })
    }

    pub fn middle(&self) -> DVec2 {
        self.ends[0].midpoint(self.ends[1])
    }

    pub fn center(&self) -> glam::DVec3 {
        crate::geometry::space::raised(self.middle(), self.height)
    }

    /// Completes "the gap ...".
    pub fn describe(&self, baked: &Baked) -> String {
        match self.ends.map(|end| piece_along(baked, end).map(|piece| wall_title(baked, &piece))) {
            [Some(first), Some(second)] if first == second => format!("between two parts of {first}"),
            [Some(first), Some(second)] => format!("between {first} and {second}"),
            _ => format!("at {}", crate::words::place(self.middle())),
        }
    }
}

/// The gaps no wider than `widest` that have their middles in `region`, narrowest first.
pub fn gaps_within(baked: &Baked, region: Bounds, widest: f64) -> Vec<Gap> {
    let (rings, frame) = free_space(baked, region.grown(widest + ON_THE_WALL));
    let sides: Vec<Vec<[DVec2; 2]>> = rings.iter().map(|ring| cycle(ring).collect()).collect();
    let walls: Vec<[DVec2; 2]> = sides.iter().flatten().copied().filter(|&edge| !frame.has_on_side(edge)).collect();
    let index = BoxIndex::new(walls.iter().map(|&wall| Bounds::of(wall)));
    let is_clear = |center: DVec2, radius: f64| {
        let mut near = index.overlapping(Bounds::at(center).grown(radius));
        near.all(|wall| distance_to_segment(walls[wall][0], walls[wall][1], center) >= radius)
    };

    let mut gaps = Vec::new();
    for [[before, corner], [_, after]] in sides.iter().flat_map(|ring| cycle(ring)) {
        let (arriving, leaving) = ((corner - before).normalize(), (after - corner).normalize());
        if arriving.perp_dot(leaving) >= 0.0 {
            continue;
        }
        for [a, b] in index.overlapping(Bounds::at(corner).grown(widest)).map(|wall| walls[wall]) {
            let far = closest_on_segment(a, b, corner);
            let (across, width) = (far - corner).normalize_and_length();
            let juts_that_way = across.dot(arriving) > -1e-3
                && across.dot(leaving) < 1e-3
                && across.dot(arriving.perp() + leaving.perp()) > 0.0;
            let middle = corner.midpoint(far);
            let is_candidate = juts_that_way && width > ON_THE_WALL && width <= widest && region.contains(middle);
            if is_candidate && (b - a).perp_dot(corner - a) > 0.0 && is_clear(middle, width / 2.0 - lattice::STEP) {
                // The bake keeps the radius from a wall's face, and up to 4% more from its corner.
                let slack = |headings: &[DVec2]| {
                    if headings.iter().any(|heading| heading.dot(across).abs() < 1e-3) { 1.0 } else { 1.04 }
                };
                let passes =
                    (width - 10.0 * lattice::STEP) / (slack(&[arriving, leaving]) + slack(&[(b - a).normalize()]));
                gaps.push(Gap { ends: [corner, far], height: 0.0, passes: round_down(passes) });
            }
        }
    }
    without_repeats(gaps)
}

/// A door has a span at each face of its wall, and each span is found from both ends.
fn without_repeats(mut gaps: Vec<Gap>) -> Vec<Gap> {
    gaps.sort_by(|a, b| a.width().total_cmp(&b.width()).then(b.passes.total_cmp(&a.passes)));
    let index = BoxIndex::new(gaps.iter().map(|gap| Bounds::at(gap.middle())));
    let mut is_repeat = vec![false; gaps.len()];
    let mut distinct = Vec::new();
    for (number, gap) in gaps.iter().enumerate() {
        if is_repeat[number] {
            continue;
        }
        let across = (gap.ends[1] - gap.ends[0]).normalize();
        for other in index.overlapping(Bounds::at(gap.middle()).grown(gap.width() * 0.75)) {
            let (span, offset) = (gaps[other].ends[1] - gaps[other].ends[0], gaps[other].middle() - gap.middle());
            let is_alike = span.normalize().dot(across).abs() > 0.9 && span.length() < 1.1 * gap.width();
            is_repeat[other] |= is_alike && offset.dot(across).abs() < gap.width() / 4.0;
        }
        distinct.push(*gap);
    }
    distinct
}
