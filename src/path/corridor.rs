//! From a search's moves to the best line through them.
//!
//! Where the line turns at a vertex in open ground, such as a tile's corner, the corridor is moved to the other side of
//! that vertex, and the funnel runs again. Each point at which the cost changes slides along its border, by Snell's
//! law.

use glam::DVec2;
use smallvec::SmallVec;

use super::Move;
use super::filter::Ground;
use super::funnel::{self, Bend};
use crate::geometry::{Side, side};
use crate::mesh::{Hop, Poly, Portal, Spot};

const MOST_SWEEPS: usize = 40;

/// A stretch of the way over ground of one cost.
#[derive(Clone, Debug)]
pub struct Run {
    pub start: DVec2,
    pub end: DVec2,
    pub first: Poly,
    pub portals: Vec<Portal>,
    pub bends: Vec<Bend>,
    pub rate: f64,
    /// What leads to the next run.
    pub exit: Option<Exit>,
}

#[derive(Clone, Copy, Debug)]
pub enum Exit {
    Border(Portal),
    Link { hop: Hop, toll: f64 },
}

pub fn smooth(ground: &Ground, [start, goal]: [Spot; 2], moves: &[Move]) -> Vec<Run> {
    let begin = |first: Poly, start: DVec2| Run {
        start,
        end: goal.at,
        first,
        portals: Vec::new(),
        bends: Vec::new(),
        rate: ground.cost(first),
        exit: None,
    };
    let mut runs = Vec::with_capacity(1);
    let mut run = Run { portals: Vec::with_capacity(moves.len()), ..begin(start.poly, start.at) };
    for &step in moves {
        let (exit, end, next) = match step {
            Move::Cross(portal, _) if ground.cost(portal.to) == run.rate => {
                run.portals.push(portal);
                continue;
            }
            Move::Cross(portal, near) => {
                let at = crate::geometry::closest_on_segment(portal.left, portal.right, near);
                (Exit::Border(portal), at, begin(portal.to, at))
            }
            Move::Hop(index) => {
                let hop = ground.mesh.links.hops[index];
                let toll = ground.hop_cost(&hop).unwrap_or(f64::INFINITY);
                (Exit::Link { hop, toll }, hop.from.at, begin(hop.to.poly, hop.to.at))
            }
        };
        runs.push(Run { exit: Some(exit), end, ..std::mem::replace(&mut run, next) });
    }
    runs.push(run);
    runs.iter_mut().for_each(|run| run.tighten(ground));
    for _ in 0..if runs.len() > 1 { MOST_SWEEPS } else { 0 } {
        let saved: f64 = (1..runs.len()).map(|later| refract(ground, &mut runs[later - 1..=later])).sum();
        if saved <= 1e-7 * runs.iter().map(Run::cost).sum::<f64>() {
            break;
        }
    }
    runs
}

impl Run {
    /// The portal to other ground that it ends at, if it does.
    pub fn border(&self) -> Option<Portal> {
        if let Some(Exit::Border(portal)) = self.exit { Some(portal) } else { None }
    }

    /// The polygon that the run is in after it has passed `count` portals.
    pub fn poly_after(&self, count: usize) -> Poly {
        count.checked_sub(1).map_or(self.first, |last| self.portals[last].to)
    }

    fn points(&self) -> Vec<DVec2> {
        std::iter::once(self.start).chain(self.bends.iter().map(|bend| bend.at)).chain([self.end]).collect()
    }

    pub fn polys(&self) -> impl Iterator<Item = Poly> {
        std::iter::once(self.first).chain(self.portals.iter().map(|portal| portal.to))
    }

    pub fn length(&self) -> f64 {
        let stops = self.bends.iter().map(|bend| bend.at).chain([self.end]);
        stops.fold((0.0, self.start), |(length, last), at| (length + last.distance(at), at)).0
    }

    fn cost(&self) -> f64 {
        self.rate * self.length()
    }

    /// Pulls the line taut. Where it turns at a vertex in open ground, such as a tile's corner, the corridor is taken
    /// round the other side of that vertex, and the line is pulled again.
    fn tighten(&mut self, ground: &Ground) {
        let mut best = f64::INFINITY;
        loop {
            self.drop_reversals();
            self.bends = funnel::pull(self.start, &self.portals, self.end, &mut ());
            let cost = self.cost();
            if cost >= std::mem::replace(&mut best, cost) || !self.free_bends(ground) {
                return;
            }
        }
    }

    fn drop_reversals(&mut self) {
        let mut kept: usize = 0;
        for index in 0..self.portals.len() {
            if kept > 0 && self.portals[kept - 1].from == self.portals[index].to {
                kept -= 1;
            } else {
                self.portals[kept] = self.portals[index];
                kept += 1;
            }
        }
        self.portals.truncate(kept);
    }

    /// Returns whether the corridor changed.
    fn free_bends(&mut self, ground: &Ground) -> bool {
        let mut rerouted = Vec::new();
        let mut copied = 0;
        for bend in self.bends.iter().filter(|bend| bend.portal < self.portals.len()) {
            let touches = |index: &usize| [self.portals[*index].left, self.portals[*index].right].contains(&bend.at);
            let first = (0..bend.portal).rev().take_while(touches).last().unwrap_or(bend.portal);
            let last = (bend.portal..self.portals.len()).take_while(touches).last().unwrap_or(bend.portal);
            if first >= copied
                && let Some(other_way) = self.way_round(ground, bend, self.portals[first].from, self.portals[last].to)
            {
                rerouted.extend(self.portals[copied..first].iter().copied().chain(other_way));
                copied = last + 1;
            }
        }
        if copied > 0 {
            self.portals.splice(..copied, rerouted);
        }
        copied > 0
    }

    /// The portals from one polygon to another that pass a bend on the side that the corridor does not.
    fn way_round(&self, ground: &Ground, bend: &Bend, mut poly: Poly, target: Poly) -> Option<SmallVec<[Portal; 4]>> {
        let mut portals = SmallVec::new();
        while poly != target {
            let mut edges = ground.mesh.edges(poly);
            let edge = edges.find(|edge| bend.at == if bend.side == Side::Left { edge.start } else { edge.end })?;
            let portal = edge.portal().filter(|portal| ground.cost(portal.to) == self.rate)?;
            // The faces of a mesh that was read may lead round and round.
            (portals.len() < ground.mesh.polygon_count()).then(|| portals.push(portal))?;
            poly = portal.to;
        }
        Some(portals)
    }

    /// The cost, less what is saved where the line runs along the border of cheaper ground.
    pub fn charged(&self, ground: &Ground) -> f64 {
        if ground.has_one_cost {
            return self.cost();
        }
        let (points, polys): (Vec<DVec2>, Vec<Poly>) = (self.points(), self.polys().collect());
        let mut saved = 0.0;
        for (leg, pair) in points.windows(2).enumerate() {
            let (heading, length) = (pair[1] - pair[0]).normalize_and_length();
            let first = leg.checked_sub(1).map_or(0, |bend| self.bends[bend].portal);
            let last = self.bends.get(leg).map_or(self.portals.len(), |bend| bend.portal);
            for portal in polys[first..=last].iter().flat_map(|&poly| ground.mesh.portals(poly)) {
                if ground.cost(portal.to) < self.rate
                    && [portal.left, portal.right].iter().all(|&end| side(pair[0], pair[1], end) == Side::On)
                {
                    let [a, b] = [portal.left, portal.right].map(|end| heading.dot(end - pair[0]).clamp(0.0, length));
                    saved += (a - b).abs() * (self.rate - ground.cost(portal.to));
                }
            }
        }
        self.cost() - saved
    }
}

/// Slides the point where two runs meet along their border, toward where Snell's law holds. Returns the cost saved.
fn refract(ground: &Ground, pair: &mut [Run]) -> f64 {
    let [before, after] = pair else { return 0.0 };
    let Some(Exit::Border(border)) = before.exit else { return 0.0 };
    let from = before.bends.last().map_or(before.start, |bend| bend.at);
    let to = after.bends.first().map_or(after.end, |bend| bend.at);
    let along = border.left - border.right;
    let slope = |at: DVec2| {
        along.dot((at - from).normalize_or_zero() * before.rate + (at - to).normalize_or_zero() * after.rate)
    };
    let (mut low, mut high) = (border.right, border.left);
    for _ in 0..44 {
        let middle = low.midpoint(high);
        *(if slope(middle) < 0.0 { &mut low } else { &mut high }) = middle;
    }
    let best = if high == border.left { high } else { low };

    // The move may bring a corner into the way, so it is tried in full and then by halves.
    let cost = before.cost() + after.cost();
    for at in std::iter::successors(Some(best), |at| Some(at.midpoint(before.end))).take(4) {
        let mut tried = [Run { end: at, ..before.clone() }, Run { start: at, ..after.clone() }];
        tried.iter_mut().for_each(|run| run.tighten(ground));
        let saved = cost - tried[0].cost() - tried[1].cost();
        if saved > 0.0 {
            [*before, *after] = tried;
            return saved;
        }
    }
    0.0
}
