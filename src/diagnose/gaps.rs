//! Choke points: the places where free space is narrower than on either side.
//!
//! Every one of them spans from a reflex corner to the nearest point of another wall, and no third wall reaches into
//! the circle that has this span as its diameter.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::rounding::round_down;
use super::walkability::name_toward;
use super::walls::{free_space, piece_along, wall_title};
use crate::bake::ReflexCorner;
use crate::geometry::space::raised;
use crate::geometry::{Bounds, BoxIndex, closest_on_segment, cycle, distance_to_segment, lattice};
use crate::world::{Baked, ON_THE_WALL};

const NEAREST: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    pub ends: [DVec2; 2],
    /// The height of the ground in the gap.
    pub height: f64,
    /// An agent's radius, as a round number, for which the bake leaves the gap open.
    pub passes: f64,
}

impl Gap {
    pub fn width(&self) -> f64 {
        self.ends[0].distance(self.ends[1])
    }

    /// The width as text, rounded to a hundredth if that is within the bake's tolerance.
    pub fn spelt_width(&self) -> String {
        let round = (self.width() * 100.0).round() / 100.0;
        crate::words::length(if (round - self.width()).abs() < ON_THE_WALL { round } else { self.width() })
    }

    pub fn middle(&self) -> DVec2 {
        self.ends[0].midpoint(self.ends[1])
    }

    pub fn center(&self) -> DVec3 {
        raised(self.middle(), self.height)
    }

    /// Its two ends, on the ground.
    pub fn span(&self) -> [DVec3; 2] {
        self.ends.map(|end| raised(end, self.height))
    }

    /// Completes "the gap ...".
    pub fn describe(&self, baked: &Baked) -> String {
        let title = |end: DVec2| match baked.heightfield {
            Some(_) => name_toward(baked, self.center(), raised(end, self.height)),
            None => piece_along(baked, end).map(|piece| wall_title(baked, &piece)),
        };
        match self.ends.map(title) {
            [Some(first), Some(second)] if first == second => format!("between two parts of {first}"),
            [Some(first), Some(second)] => format!("between {first} and {second}"),
            [Some(only), _] | [_, Some(only)] => format!("at {only}"),
            _ => format!("at {}", baked.place_in_words(self.center())),
        }
    }
}

/// The gaps no wider than `widest` that have their middles in `region`, narrowest first.
pub fn gaps_within(baked: &Baked, region: Bounds, widest: f64) -> Vec<Gap> {
    let window = region.grown(widest + ON_THE_WALL);
    let mut gaps: Vec<Gap> = match baked.query_ground(window) {
        Some(around) => {
            let reflex_corners = around.reflex_corners(widest, baked.scene.least_island_area());
            reflex_corners.flat_map(|reflex| gaps_at(&reflex, widest, ON_THE_WALL, 1.04)).collect()
        }
        None => {
            let (rings, frame) = free_space(baked, window);
            let sides: Vec<Vec<[DVec2; 2]>> = rings.iter().map(|ring| cycle(ring).collect()).collect();
            let walls: Vec<[DVec2; 2]> =
                sides.iter().flatten().copied().filter(|&edge| !frame.has_on_side(edge)).collect();
            let index = BoxIndex::new(walls.iter().map(|&wall| Bounds::of(wall)));
            let turns = sides.iter().flat_map(|ring| cycle(ring));
            let reflex_corners = turns.filter(|[[before, at], [_, after]]| (at - before).perp_dot(after - at) < 0.0);
            let reflex_corners = reflex_corners.map(|[[before, at], [_, after]]| {
                let near = index.overlapping(Bounds::at(at).grown(widest));
                let walls = near.map(|wall| walls[wall].map(|end| raised(end, 0.0))).collect();
                ReflexCorner { before, at: raised(at, 0.0), after, walls }
            });
            reflex_corners.flat_map(|reflex| gaps_at(&reflex, widest, lattice::STEP, 1.001)).collect()
        }
    };
    gaps.retain(|gap| region.contains(gap.middle()));
    without_repeats(gaps, baked.scene.agent.height)
}

/// The gaps that begin at one corner. The walls' positions may be off by as much as `rounding`. The bake keeps one
/// radius from a wall's face, and up to `from_a_corner` radii from its corner.
fn gaps_at(reflex: &ReflexCorner, widest: f64, rounding: f64, from_a_corner: f64) -> Vec<Gap> {
    let corner = reflex.at.xz();
    let (arriving, leaving) = ((corner - reflex.before).normalize(), (reflex.after - corner).normalize());
    // A wall that is wholly behind the corner is in the circle of no gap that begins there.
    let is_ahead =
        |end: &DVec3| (end.xz() - corner).dot(arriving.perp()).max((end.xz() - corner).dot(leaving.perp())) > 0.0;
    let mut walls: Vec<(f64, DVec2, &[DVec3; 2])> = Vec::with_capacity(reflex.walls.len());
    for wall in reflex.walls.iter().filter(|wall| wall.iter().any(is_ahead)) {
        let nearest = closest_on_segment(wall[0].xz(), wall[1].xz(), corner);
        walls.push((nearest.distance_squared(corner), nearest, wall));
    }
    // The nearest are the likeliest to be in a circle, so they are tried first.
    if walls.len() > NEAREST {
        walls.select_nth_unstable_by(NEAREST, |a, b| a.0.total_cmp(&b.0));
    }
    let is_clear = |center: DVec2, radius: f64| {
        let mut near = walls.iter().filter(|wall| wall.0 <= 4.0 * radius * radius);
        near.all(|(.., [a, b])| distance_to_segment(a.xz(), b.xz(), center) >= radius - rounding)
    };
    let gap_to = |&(_, far, wall): &(f64, DVec2, &[DVec3; 2])| {
        let [a, b] = wall.map(DVec3::xz);
        if (b - a).perp_dot(corner - a) <= 0.0 {
            return None;
        }
        let (across, width) = (far - corner).normalize_and_length();
        let corner_points_at_wall =
            across.dot(arriving) > -1e-3 && across.dot(leaving) < 1e-3 && across.dot(arriving - leaving) > 0.0;
        let is_candidate = corner_points_at_wall && width > ON_THE_WALL;
        (is_candidate && is_clear(corner.midpoint(far), width / 2.0)).then(|| {
            let slack = |headings: &[DVec2]| {
                if headings.iter().any(|heading| heading.dot(across).abs() < 1e-3) { 1.0 } else { from_a_corner }
            };
            let clear = width - 9.0 * lattice::STEP - rounding;
            let passes = clear / (slack(&[arriving, leaving]) + slack(&[(b - a).normalize()]));
            let far_height = wall[0].lerp(wall[1], far.distance(a) / b.distance(a)).y;
            Gap { ends: [corner, far], height: reflex.at.y.midpoint(far_height), passes: round_down(passes) }
        })
    };
    walls.iter().filter(|wall| wall.0 <= widest * widest).filter_map(gap_to).collect()
}

/// Keeps one gap for each choke point. A door has a span at each face of its wall, and each is found from both ends.
fn without_repeats(mut gaps: Vec<Gap>, storey: f64) -> Vec<Gap> {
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
            is_repeat[other] |= is_alike
                && offset.dot(across).abs() < gap.width() / 4.0
                && (gaps[other].height - gap.height).abs() < storey / 2.0;
        }
        distinct.push(*gap);
    }
    distinct
}
