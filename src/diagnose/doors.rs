//! The gaps that matter: those that join real ground, or make a real detour when they are shut.
//!
//! The level is baked for an agent with no radius, so that every gap is open, and each gap is laid across that mesh
//! as a gate. The gates are then opened from the widest down, which finds the one tightest place between any two rooms.

use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::gaps::{Gap, gaps_within};
use super::trial::rough_bake;
use crate::bake::Stage;
use crate::geometry::{Bounds, UnionFind, closest_on_segment, crossing, distance_to_segment};
use crate::mesh::{NavMesh, Poly, Portal};
use crate::path::{OpenList, Query, taut_length};
use crate::scene::{Agent, BakeError, Scene};
use crate::world::{Baked, Cancelled, ON_THE_WALL, Progress};

/// In radii: the side of the least square of mesh that is real ground, the least real detour, and the longest that is
/// measured.
const LEAST_GROUND: f64 = 3.0;
const LEAST_DETOUR: f64 = 30.0;
const LONGEST_DETOUR: f64 = 400.0;

/// A gap that decides where an agent can go. See [`Scene::doors`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Door {
    /// Its middle.
    pub at: [f64; 3],
    /// From wall to wall.
    pub width: f64,
    /// A radius that gets through it.
    pub max_radius: f64,
    /// Whether the scene's agent gets through it.
    pub is_open: bool,
    /// What depends on it.
    pub stake: Stake,
    pub(crate) gap: Gap,
}

/// What is lost while a [`Door`] is shut.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Stake {
    /// At least this area of ground is cut off.
    Ground(f64),
    /// The way from one side of it to the other is about this much longer.
    Detour(f64),
}

impl std::fmt::Display for Stake {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Ground(area) => write!(out, "an area of {area:.1} can only be reached through it"),
            Self::Detour(length) => write!(out, "it saves a detour of {length:.0}"),
        }
    }
}

impl Scene {
    /// The gaps that join real ground, or that make a real detour when they are shut, up to a few times the agent's
    /// width. The shut ones come first, and among each the ones on which most depends.
    pub fn doors(&self) -> Result<Vec<Door>, BakeError> {
        self.diagnosed(&[], &Query::default(), doors)
    }
}

/// The mesh of an agent with no radius, with gates across its portals.
struct Gates<'a> {
    thin: &'a NavMesh,
    /// The agent's own mesh, and the least area of an island of it that counts.
    mesh: &'a NavMesh,
    least_ground: f64,
    /// The gaps from the widest down, each with whether the agent gets through.
    gaps: Vec<(Gap, bool)>,
    /// The narrowest gap between the middles of two neighbours.
    gates: FxHashMap<[Poly; 2], usize>,
    radius: f64,
}

/// A place that a walk has come to, and how far it has gone.
#[derive(Clone, Copy)]
struct Walked {
    poly: Poly,
    at: DVec2,
    length: f64,
}

pub fn doors(baked: &Baked, progress: &Progress) -> Result<Vec<Door>, Cancelled> {
    if baked.kind.is_finished() {
        return Ok(Vec::new());
    }
    let (agent, widest, mesh) = (baked.scene.agent, 2.0 * baked.scene.widest_likely_radius(), baked.mesh());
    let thin = rough_bake(baked, Agent { radius: 0.0, ..agent.with_link_limits([0.0; 4]) }, Stage::Flipped, progress)?;
    let extent = baked.scene.extent();
    let of_tile = |frame: Bounds| progress.check().map(|()| gaps_within(baked, frame, widest));
    let frames = baked
        .tiles
        .par_iter()
        .map(|tile| if baked.scene.is_endless() { tile.job.frame } else { tile.job.frame.intersection(extent) });
    let mut gaps = frames.filter(|frame| !frame.is_empty()).map(of_tile).collect::<Result<Vec<_>, _>>()?.concat();
    gaps.sort_by(|a, b| b.width().total_cmp(&a.width()));
    let is_open = |gap: &Gap| {
        let spare = gap.width() / 2.0 - agent.radius;
        let crosses = |poly: Poly| {
            let spot = mesh.closest_in(poly, gap.middle());
            spot.at.distance(gap.middle()) <= spare.max(0.0) + ON_THE_WALL
                && (spot.height - gap.height).abs() < agent.height / 2.0
        };
        gap.passes >= agent.radius || spare > 0.0 && mesh.polys_near(Bounds::of(gap.ends)).any(crosses)
    };
    let radius = agent.radius.max(widest / 32.0);
    let mut gates = Gates {
        thin: thin.stage(Stage::Flipped),
        mesh,
        least_ground: (LEAST_GROUND * radius).powi(2),
        gaps: gaps.iter().map(|gap| (*gap, is_open(gap))).collect(),
        gates: FxHashMap::default(),
        radius,
    };
    gates.lay();
    let door = |(number, sides, behind): (usize, [Poly; 2], Option<f64>)| {
        let (gap, is_open) = gates.gaps[number];
        let stake = progress.check().ok().and_then(|()| gates.stake(number, sides, behind))?;
        Some(Door { at: gap.center().into(), width: gap.width(), max_radius: gap.passes, is_open, stake, gap })
    };
    let mut doors: Vec<Door> = gates.bottlenecks().into_par_iter().filter_map(door).collect();
    let rank = |door: &Door| match door.stake {
        Stake::Ground(area) => (door.is_open, false, -area),
        Stake::Detour(length) => (door.is_open, true, -length),
    };
    doors.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal));
    progress.check().map(|()| doors)
}

fn pair(a: Poly, b: Poly) -> [Poly; 2] {
    [a.min(b), a.max(b)]
}

impl Gates<'_> {
    /// A gap goes from wall to wall, so every way through it crosses it between the middles of two neighbours.
    fn lay(&mut self) {
        let thin = self.thin;
        for (number, (gap @ Gap { ends: [a, b], .. }, _)) in self.gaps.iter().enumerate() {
            let is_left = |at: DVec2| (b - a).perp_dot(at - a) > 0.0;
            for poly in thin.polys_near(Bounds::of(gap.ends).grown(ON_THE_WALL)) {
                for portal in thin.portals(poly) {
                    let [from, to] = [thin.center_of(poly), portal.left.midpoint(portal.right)];
                    let at = (is_left(from) != is_left(to)).then(|| crossing(from, to, *a, *b));
                    let is_level =
                        |at: DVec2| (thin.closest_in(poly, at).height - gap.height).abs() < thin.body.height / 2.0;
                    if at.is_some_and(|at| distance_to_segment(*a, *b, at) <= ON_THE_WALL && is_level(at)) {
                        self.gates.insert(pair(poly, portal.to), number);
                    }
                }
            }
        }
    }

    fn is_real(&self, poly: Poly) -> bool {
        self.mesh.islands.areas[self.mesh.island_of(poly)] >= self.least_ground
    }

    /// Opens the gates from the widest down. Returns each gap that then joins two stretches of real ground, with the
    /// area of the smaller, or closes a loop. It comes with a polygon on each side, the smaller side first.
    fn bottlenecks(&self) -> Vec<(usize, [Poly; 2], Option<f64>)> {
        let thin = self.thin;
        let (mut joined, number) = (UnionFind::new(thin.polygon_count()), |poly: Poly| thin.number_of(poly) as u32);
        for (poly, portal) in thin.polys().flat_map(|poly| thin.portals(poly).map(move |portal| (poly, portal))) {
            if !self.gates.contains_key(&pair(poly, portal.to)) {
                joined.unite(number(poly), number(portal.to));
            }
        }
        let mut ground = vec![0.0; thin.polygon_count()];
        for poly in self.mesh.polys().filter(|&poly| self.is_real(poly)) {
            if let Some(spot) = thin.locate(self.mesh.middle_of(poly).into(), thin.body.height / 2.0) {
                ground[joined.find(number(spot.poly)) as usize] += self.mesh.area_of(poly);
            }
        }
        let mut gates: Vec<(usize, [Poly; 2])> = self.gates.iter().map(|(&sides, &gap)| (gap, sides)).collect();
        gates.sort_unstable();
        let mut found = Vec::new();
        for gates in gates.chunk_by(|a, b| a.0 == b.0) {
            let is_loop = |(_, [a, b]): &&(usize, [Poly; 2])| {
                joined.find(number(*a)) == joined.find(number(*b)) && ground[joined.find(number(*a)) as usize] > 0.0
            };
            let mut best = gates.iter().find(is_loop).map(|&(gap, sides)| (gap, sides, None));
            for &(gap, mut sides) in gates {
                sides.sort_by(|a, b| {
                    ground[joined.find(number(*a)) as usize].total_cmp(&ground[joined.find(number(*b)) as usize])
                });
                let [less, more] = sides.map(|side| joined.find(number(side)));
                if less != more {
                    let areas = [less, more].map(|root| ground[root as usize]);
                    joined.unite(less, more);
                    ground[joined.find(less) as usize] = areas[0] + areas[1];
                    best = if areas[0] >= self.least_ground { Some((gap, sides, Some(areas[0]))) } else { best };
                }
            }
            found.extend(best);
        }
        found
    }

    /// What depends on a gap, if that is enough to matter.
    fn stake(&self, number: usize, sides: [Poly; 2], behind: Option<f64>) -> Option<Stake> {
        let (gap, is_open) = self.gaps[number];
        if !is_open && behind.is_some() {
            return behind.map(Stake::Ground);
        }
        // The way round a shut gap may be through a wider one, which is then the one to open.
        let passes = |other: usize| other < number || other > number && self.gaps[other].1;
        let stands = |walked: Walked| {
            let spot = self.mesh.locate(self.thin.middle_of(walked.poly).into(), self.radius);
            is_open || spot.is_some_and(|spot| self.is_real(spot.poly))
        };
        let side = |poly: Poly| self.walk(Walked { poly, at: gap.middle(), length: 0.0 }, LEAST_DETOUR, passes, stands);
        let ((near, _), (far, _)) = (side(sides[0])?, side(sides[1])?);
        let round = self.walk(Walked { length: 0.0, ..near }, LONGEST_DETOUR, passes, |walked| walked.poly == far.poly);
        match round.map(|(_, portals)| taut_length(near.at, &portals, far.at) - near.length - far.length) {
            Some(detour) => (detour >= LEAST_DETOUR * self.radius).then_some(Stake::Detour(detour)),
            None => Some(behind.map_or(Stake::Detour(LONGEST_DETOUR * self.radius), Stake::Ground)),
        }
    }

    /// The nearest place that `is_end` within some radii, through the gaps that it `passes`, and the portals on the way.
    fn walk(
        &self,
        start: Walked,
        radii: f64,
        passes: impl Fn(usize) -> bool,
        is_end: impl Fn(Walked) -> bool,
    ) -> Option<(Walked, Vec<Portal>)> {
        let (mut places, mut open, mut seen) = (vec![start], OpenList::default(), FxHashSet::default());
        // How each place was come to: from which other, and by which portal.
        let mut ways: Vec<Option<(usize, Portal)>> = vec![None];
        open.push(0.0, 0);
        while let Some(number) = open.pop().filter(|&number| places[number].length <= radii * self.radius) {
            let here = places[number];
            if !seen.insert(here.poly) {
                continue;
            } else if is_end(here) {
                let mut portals: Vec<Portal> =
                    std::iter::successors(ways[number], |way| ways[way.0]).map(|way| way.1).collect();
                portals.reverse();
                return Some((here, portals));
            }
            let is_open = |portal: &Portal| self.gates.get(&pair(here.poly, portal.to)).is_none_or(|&gap| passes(gap));
            for portal in self.thin.portals(here.poly).filter(|portal| !seen.contains(&portal.to)).filter(is_open) {
                let at = closest_on_segment(portal.left, portal.right, here.at);
                let length = here.length + here.at.distance(at);
                open.push(length, places.len());
                ways.push(Some((number, portal)));
                places.push(Walked { poly: portal.to, at, length });
            }
        }
        None
    }
}
