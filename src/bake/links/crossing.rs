//! Judging one straight way from the edge of the mesh to a polygon before it.
//!
//! The body leaves on the level, and then goes straight down. Over a fence it first goes straight up. Every limit is
//! measured on the level's own faces, so it does not depend on how far from them an agent's mesh ends.

use std::cell::LazyCell;

use glam::DVec3;

use super::ledge_probe::LedgeProbe;
use super::{GRAZE, LinkGenerator};
use crate::bake::heightfield::faces::Facing;
use crate::bake::heightfield::tolerances::Tolerances;
use crate::geometry::space::Volume;
use crate::geometry::{BoundaryEdge, Interval};
use crate::mesh::{Poly, Spot};
use crate::scene::{LinkLimits, Traversal};

/// How often a landing is moved out past whatever is over it. On a slope each move changes its height.
const MOST_MOVES: usize = 4;

pub struct Crossing<'a> {
    pub search: &'a LinkGenerator<'a>,
    pub probe: &'a LedgeProbe<'a>,
    pub edge: &'a BoundaryEdge,
    pub along: f64,
    pub start: Spot,
    pub target: Poly,
    /// How far out the way is over the target.
    pub crossed: Interval,
    /// If so, the polygon before it is mostly the one to land on.
    pub is_entered_from_the_mesh: bool,
}

#[derive(Clone, Copy)]
pub enum Verdict {
    /// With its landing, and the least limits that allow it.
    Open(Spot, LinkLimits),
    /// A walk or another link does as well.
    Needless,
    Shut,
}

/// A place on the target, and how far out it is.
#[derive(Clone, Copy)]
struct Landing {
    spot: Spot,
    out: f64,
}

impl Crossing<'_> {
    pub fn judge(&self, traversal: Traversal, is_new: impl Fn(Spot) -> bool) -> Verdict {
        self.unless_shut(traversal, is_new).unwrap_or(Verdict::Shut)
    }

    fn unless_shut(&self, traversal: Traversal, is_new: impl Fn(Spot) -> bool) -> Option<Verdict> {
        let mut out = self.crossed.from.max(2.0 * self.search.half_width());
        let mut brink = self.start.height;
        for _ in 0..MOST_MOVES {
            let landing = self.first_landing(traversal, out, brink)?;
            let is_at_the_portal = self.is_entered_from_the_mesh && landing.out == self.crossed.from;
            if is_at_the_portal && (traversal.is_two_way() || self.has_room(self.landing(landing.out - 2.0 * GRAZE))) {
                return None;
            }
            if traversal != Traversal::Vault && !self.is_open(landing) {
                return None;
            } else if !is_new(landing.spot) {
                return Some(Verdict::Needless);
            }
            if !traversal.is_two_way() {
                brink = self.brink(landing);
            }
            out = self.first_room(landing)?;
            if out == landing.out && brink - landing.spot.height <= self.search.falls(traversal).to {
                let needs = match traversal {
                    Traversal::Drop | Traversal::Mantle => self.drop(traversal, brink, landing),
                    Traversal::Jump => self.jump(landing),
                    Traversal::Vault => self.vault(landing),
                };
                return Some(Verdict::Open(landing.spot, needs?));
            }
        }
        None
    }

    fn tolerances(&self) -> &Tolerances {
        &self.search.heightfield.input.tolerances
    }

    fn landing(&self, out: f64) -> Landing {
        Landing { spot: self.search.mesh.spot(self.target, self.start.at + self.edge.outward() * out), out }
    }

    /// The nearest landing from `out` on that is at a height for the traversal.
    fn first_landing(&self, traversal: Traversal, out: f64, brink: f64) -> Option<Landing> {
        let falls = self.search.falls(traversal);
        let is_too_low = |landing: &Landing| brink - landing.spot.height > falls.to;
        let farthest = self.crossed.to.min(self.search.span(traversal, falls.to));
        let mut landing = (out <= farthest).then(|| self.landing(out))?;
        // The far bank of a ditch may rise to within the limit.
        if is_too_low(&landing) {
            let mut too_near = out;
            landing = Some(self.landing(farthest)).filter(|far| !is_too_low(far))?;
            while landing.out - too_near > GRAZE {
                let middle = self.landing(too_near.midpoint(landing.out));
                if is_too_low(&middle) {
                    too_near = middle.out;
                } else {
                    landing = middle;
                }
            }
        }
        let is_in_reach = landing.out <= self.search.span(traversal, brink - landing.spot.height);
        (is_in_reach && self.start.height - landing.spot.height > falls.from).then_some(landing)
    }

    /// The height from which the body falls. A kerb may make that more than the mesh's.
    fn brink(&self, landing: Landing) -> f64 {
        let feet = self.start.height;
        self.probe.ground_heights(self.along, landing.out, [feet, feet + self.tolerances().knee]).to.max(feet)
    }

    /// The body stands, unless it crouches at either end.
    fn stature(&self, landing: Landing) -> f64 {
        let LinkGenerator { mesh, agent, .. } = self.search;
        let crouches = agent.crouches() && (mesh.is_crouched(self.start.poly) || mesh.is_crouched(landing.spot.poly));
        (if crouches { agent.headroom() } else { agent.height }) - self.tolerances().slack
    }

    /// The lower and the higher of the two ends.
    fn heights(&self, landing: Landing) -> [f64; 2] {
        Interval::of([self.start.height, landing.spot.height]).ends()
    }

    /// The body's width of space, between two heights and two distances out.
    fn lane(&self, [bottom, top]: [f64; 2], [from, to]: [f64; 2]) -> Volume {
        let half = self.search.half_width();
        Volume { min: DVec3::new(self.along - half, bottom, from), max: DVec3::new(self.along + half, top, to) }
    }

    /// The heights that the body passes through as it comes down.
    fn descent(&self, landing: Landing) -> [f64; 2] {
        [landing.spot.height + self.tolerances().knee, self.heights(landing)[1] + self.stature(landing)]
    }

    fn has_room(&self, landing: Landing) -> bool {
        self.probe.is_clear(
            self.lane(self.descent(landing), Interval::at(landing.out).grown(self.search.half_width()).ends()),
        )
    }

    /// How far out the body first has room to come down, from a landing on.
    fn first_room(&self, landing: Landing) -> Option<f64> {
        if self.has_room(landing) {
            return Some(landing.out);
        }
        let half = self.search.half_width();
        let beyond = Interval { from: landing.out, to: self.crossed.to.min(landing.out + self.search.spacing()) };
        let free = self.probe.free(beyond, self.lane(self.descent(landing), beyond.grown(half).ends()), 2, half);
        free.first().map(|free| free.to.min(free.from + GRAZE))
    }

    /// Whether the body has room to go out on the level.
    fn is_open(&self, landing: Landing) -> bool {
        let [_, high] = self.heights(landing);
        self.probe
            .is_clear(self.lane([high + self.tolerances().knee, high + self.stature(landing)], [0.0, landing.out]))
    }

    /// From the first edge of the ground to the last, on the way to a landing. It is empty if there is no gap.
    fn gap(&self, landing: Landing, heights: [f64; 2], holds: fn(Facing) -> bool) -> Interval {
        self.probe.gap(self.along, landing.out, heights, self.heights(landing), holds)
    }

    fn jump(&self, landing: Landing) -> Option<LinkLimits> {
        let heights = Interval::of(self.heights(landing)).grown(self.tolerances().climb).ends();
        let mut gap = self.gap(landing, heights, is_ground);
        // Where two corners overlap, or a plank is too thin to walk, the gap is only beside the way.
        let is_bridged = gap.is_empty();
        if is_bridged {
            let sides = [-1.0, 1.0].map(|side| self.along + side * self.search.half_width());
            let gaps = sides.map(|along| self.probe.gap(along, landing.out, heights, self.heights(landing), is_ground));
            gap = gaps
                .into_iter()
                .filter(|gap| !gap.is_empty())
                .max_by(|a, b| (a.to - a.from).total_cmp(&(b.to - b.from)))?;
        }
        let limit = self.search.limit(Traversal::Jump);
        let mut width = (gap.to - gap.from).max(GRAZE);
        if width > limit && !is_bridged {
            width = self.probe.narrowest(self.along, self.search.margin(), gap, heights)?;
        }
        let is_near = landing.out <= width + 2.0 * self.search.margin();
        (is_near && width <= limit).then(|| needing([(Traversal::Jump, width)]))
    }

    fn drop(&self, traversal: Traversal, brink: f64, landing: Landing) -> Option<LinkLimits> {
        let Tolerances { climb, knee, .. } = *self.tolerances();
        let [low, high] = self.heights(landing);
        let support = [(brink - self.search.limit(traversal)).max(low - climb), high + climb];
        let has_wall_beyond = |out: f64| !self.probe.is_clear(self.lane([low + knee, high + knee], [out, landing.out]));
        let ledge = LazyCell::new(|| self.gap(landing, [high - climb, high + climb], is_ground).from.min(landing.out));
        let unfit = LazyCell::new(|| self.gap(landing, support, is_ground));
        // Whether anything from this far out cannot be landed on.
        let is_unfit_beyond = |out: f64| has_wall_beyond(out) || unfit.to > out || *ledge > out;
        if !is_unfit_beyond(landing.out - self.search.margin()) {
            return None;
        }
        let gap = self.gap(landing, support, Facing::is_up);
        // A falling body is already out over a narrow gap.
        let width = Some(gap.to - gap.from).filter(|&width| width > climb).unwrap_or(0.0);
        let run = width + (brink - low) + climb;
        let is_too_far = || run < landing.out && *ledge + run < landing.out && is_unfit_beyond(*ledge + run);
        if width > self.search.limit(Traversal::Jump) || is_too_far() {
            return None;
        }
        let fall = brink - self.probe.ground_heights(self.along, landing.out, support).from.min(low);
        Some(needing([(traversal, fall), (Traversal::Jump, width)]))
    }

    fn vault(&self, landing: Landing) -> Option<LinkLimits> {
        let Tolerances { climb, knee, slack, .. } = *self.tolerances();
        let [low, high] = self.heights(landing);
        let stature = self.stature(landing);
        let space = Interval { from: high + knee, to: low + self.search.limit(Traversal::Vault) + stature + slack };
        let openings = self.probe.free(space, self.lane(space.ends(), [0.0, landing.out]), 1, 0.0);
        let top = openings.iter().find(|opening| opening.to - opening.from >= stature)?.from;
        let wall = self.probe.taken(self.lane([space.from, top + slack], [0.0, landing.out]), 2);
        let gap = self.gap(landing, [low - climb, high + climb], Facing::is_up);
        let thickness = wall.to.max(gap.to) - wall.from.min(gap.from);
        let half = self.search.half_width();
        let ends = [0.0, landing.out].map(|out| self.lane([high + stature, top + stature], [out - half, out + half]));
        let is_allowed = top > space.from && thickness <= self.search.thickest_wall();
        (is_allowed && ends.into_iter().all(|end| self.probe.is_clear(end)))
            .then(|| needing([(Traversal::Vault, top - low)]))
    }
}

fn is_ground(facing: Facing) -> bool {
    facing == Facing::Ground
}

fn needing<const COUNT: usize>(lengths: [(Traversal, f64); COUNT]) -> LinkLimits {
    let mut needs = LinkLimits::default();
    lengths.into_iter().for_each(|(traversal, length)| needs[traversal as usize] = length);
    needs
}
