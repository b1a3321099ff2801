//! Finding the least change to the agent that opens some routes, for the price of a few bakes.
//!
//! The level is baked for an agent that is abler in every way. Its routes show where it crosses from one island to the
//! next, and each crossing is then [blamed](super::blame) on its own. Another such bake, for a slightly smaller change
//! than that, shows whether there is a better crossing.
//!
//! In 3D no agent is tried that climbs more than its own height, or has under a quarter of its radius or height. On a
//! heavy level the bounds are those of the same creature: half the height, twice the climb, and 15° more slope.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::blame::{Blame, blame, unplaced};
use super::crossings::{Crossing, crossings};
use super::limits::{Limit, differences, relaxed};
use super::link_fixes::open_ground;
use super::trial::{Attempt, any_way, is_heavy, rough_bake};
use crate::bake::Stage;
use crate::geometry::Point;
use crate::mesh::{NavMesh, islands_reached};
use crate::path::Query;
use crate::scene::Agent;
use crate::world::{Baked, Cancelled, Progress};

/// When there are many routes, they share a first bake with every limit changed by this share.
const SLIGHT_CHANGE: f64 = 0.2;
/// Only this many routes have their crossings blamed. In 3D that is the only proof, so no more are tried there.
const MOST_PLACED: usize = 150;
/// The most bakes that look for a better crossing in a light 3D level. A heavy one gets one.
const SPARE_BAKES: usize = 8;

/// The crossings of one way, and what shuts them.
#[derive(Clone, Debug)]
pub struct Mending {
    pub crossings: Vec<Crossing>,
    pub blames: Vec<Blame>,
}

impl Mending {
    /// For each limit that must change, the place where it must change most.
    pub fn hardest(&self) -> Vec<&Blame> {
        let mut hardest: Vec<&Blame> = Vec::new();
        for blame in &self.blames {
            match hardest.iter_mut().find(|known| known.limit == blame.limit) {
                Some(known) if blame.limit.stricter(blame.value, known.value) != blame.value => *known = blame,
                Some(_) => {}
                None => hardest.push(blame),
            }
        }
        hardest
    }

    /// The share by which its one limit changes. It is infinite if it needs several.
    fn change(&self, agent: Agent) -> f64 {
        match self.hardest()[..] {
            [only] => only.limit.change(agent, only.value),
            _ => f64::INFINITY,
        }
    }
}

pub struct Search<'a> {
    pub baked: &'a Baked,
    /// Without what the query excludes.
    pub mesh: &'a NavMesh,
    pub query: &'a Query,
    pub progress: &'a Progress,
}

impl Search<'_> {
    /// A mending for each shut route that was tried, if some agent gets through. Only that of a single route is the least.
    pub fn mendings(&self, routes: &[[Point; 2]]) -> Result<Vec<Option<Mending>>, Cancelled> {
        let agent = self.baked.scene.agent;
        let farthest = relaxed(agent, &Limit::ALL, |limit| limit.farthest(self.baked));
        let routes =
            &routes[..routes.len().min(if self.baked.kind.is_heightfield() { MOST_PLACED } else { usize::MAX })];
        let mut mendings: Vec<Option<Mending>> = vec![None; routes.len()];
        let mut bakes = 0;
        for abler in self.stages(farthest, routes.len()) {
            bakes += usize::from(mendings.iter().any(Option::is_none));
            self.improve(routes, abler, &mut mendings, |known| known.is_none())?;
        }
        if let [_] = routes {
            // A planar bake's answer is promised to be nearly the best, so it takes as many as it needs.
            let spare = match self.baked.kind.is_heightfield() {
                true if is_heavy(self.baked) => usize::from(bakes < 2),
                true => SPARE_BAKES,
                false => usize::MAX,
            };
            self.refine(routes, farthest, &mut mendings, spare)?;
        } else if !is_heavy(self.baked) {
            // A way that needs several changes may have hidden one that needs a single change.
            for limit in differences(agent, farthest) {
                let abler = limit.set(agent, limit.of(farthest));
                self.improve(routes, abler, &mut mendings, |known| known.is_some_and(|it| it.hardest().len() > 1))?;
            }
        }
        Ok(mendings)
    }

    /// The agents to try in turn, until one gets through.
    fn stages(&self, farthest: Agent, routes: usize) -> Vec<Agent> {
        let agent = self.baked.scene.agent;
        let within_reach = |value: &dyn Fn(Limit) -> f64| {
            relaxed(agent, &Limit::ALL, |limit| limit.stricter(value(limit), limit.of(farthest)))
        };
        let plausible = within_reach(&|limit| limit.plausible(agent));
        let mut stages = Vec::new();
        if !self.baked.kind.is_heightfield() {
            stages.extend((routes > 1).then(|| within_reach(&|limit| limit.short_of(agent, SLIGHT_CHANGE))));
            stages.extend([plausible, farthest]);
        } else if is_heavy(self.baked) {
            // An agent that is both short and a good climber walks over and under everything, and is slow to bake for.
            stages.push(Agent { height: agent.height, ..plausible });
            stages.push(Agent { radius: farthest.radius, max_climb: agent.max_climb, ..plausible });
        } else {
            stages.push(plausible);
            stages.extend(Limit::ALL.map(|limit| limit.set(agent, limit.of(farthest))));
        }
        stages.dedup();
        stages.retain(|&stage| stage != agent);
        stages
    }

    /// Looks for a smaller change than that of one route's mending, until there is none.
    fn refine(
        &self,
        route: &[[Point; 2]],
        farthest: Agent,
        mending: &mut [Option<Mending>],
        mut spare: usize,
    ) -> Result<(), Cancelled> {
        let agent = self.baked.scene.agent;
        let change_of = |mending: &[Option<Mending>]| mending[0].as_ref().map(|it| it.change(agent));
        let Some(first) = change_of(mending) else { return Ok(()) };
        let all = differences(agent, farthest);
        let singly = || all.iter().map(|&limit| (vec![limit], 0.0)).collect();
        // Each has some limits, and a change of them that is known to open nothing.
        let mut pending: Vec<(Vec<Limit>, f64)> = if first.is_finite() { vec![(all.clone(), 0.0)] } else { singly() };
        let mut halves = false;
        while let Some((limits, too_little)) = pending.pop().filter(|_| spare > 0) {
            let best = change_of(mending).unwrap_or(first);
            let change = if halves && best.is_finite() { too_little.midpoint(best) } else { best };
            let value = |limit: Limit| match change.is_finite() {
                true => limit.stricter(limit.short_of(agent, change), limit.of(farthest)),
                false => limit.of(farthest),
            };
            let mut abler = relaxed(agent, &limits, value);
            if is_heavy(self.baked) {
                abler = relaxed(agent, &limits, |limit| limit.stricter(value(limit), limit.plausible(agent)));
                abler.height = abler.height.max(2.0 * abler.max_climb).min(agent.height);
            }
            spare -= usize::from(abler != agent);
            let is_open = abler != agent && self.improve(route, abler, mending, |_| true)?;
            let is_better = change_of(mending) < Some(best);
            if is_better {
                pending.push((limits, too_little));
            } else if is_open && limits.len() > 1 {
                pending.extend(singly());
            } else if change < best {
                pending.push((limits, change));
            }
            // Among many doors that are nearly alike, halving the change is quicker than going from one to the next.
            halves = is_better && !halves;
        }
        Ok(())
    }

    /// Tries the routes whose mendings so far are `wanted` in a bake for `abler`, and keeps each better one. Returns
    /// whether it opens any.
    fn improve(
        &self,
        routes: &[[Point; 2]],
        abler: Agent,
        mendings: &mut [Option<Mending>],
        is_wanted: impl Fn(Option<&Mending>) -> bool,
    ) -> Result<bool, Cancelled> {
        let wanted: Vec<usize> = (0..routes.len()).filter(|&route| is_wanted(mendings[route].as_ref())).collect();
        if wanted.is_empty() {
            return Ok(false);
        }
        let ways = self.ways(&wanted, routes, abler)?;
        // Routes that pass between the same two islands share that crossing.
        let key =
            |crossing: &Crossing| (crossing.islands, crossing.islands.contains(&None).then(|| bits(crossing.ends)));
        let mut distinct: FxHashMap<_, &Crossing> = FxHashMap::default();
        for crossing in ways.iter().flat_map(|(_, way)| way) {
            distinct.entry(key(crossing)).or_insert(crossing);
        }
        let takes_several = wanted.iter().any(|&route| mendings[route].is_none());
        let blamed =
            |(key, crossing)| Ok((key, blame(self.baked, crossing, abler, takes_several, self.query, self.progress)?));
        let blames: FxHashMap<_, _> = distinct.into_par_iter().map(blamed).collect::<Result<_, _>>()?;

        let agent = self.baked.scene.agent;
        for (route, crossings) in &ways {
            let each: Option<Vec<Vec<Blame>>> = crossings.iter().map(|it| blames[&key(it)].clone()).collect();
            let each =
                if *route < MOST_PLACED { each } else { Some(vec![unplaced(self.baked, routes[*route][1], abler)]) };
            let Some(blames) = each.map(|each| each.concat()).filter(|all| !all.is_empty()) else { continue };
            let found = Mending { crossings: crossings.clone(), blames };
            if mendings[*route].as_ref().is_none_or(|known| found.change(agent) < known.change(agent)) {
                mendings[*route] = Some(found);
            }
        }
        Ok(!ways.is_empty())
    }

    /// The crossings of each `wanted` route that `abler` gets through.
    fn ways(
        &self,
        wanted: &[usize],
        routes: &[[Point; 2]],
        abler: Agent,
    ) -> Result<Vec<(usize, Vec<Crossing>)>, Cancelled> {
        let trial = rough_bake(self.baked, abler, Stage::Merged, self.progress)?;
        let open = open_ground(trial.mesh(), self.query);
        let query = any_way(self.query);
        let way = |&route: &usize| {
            let [from, to] = routes[route].map(|end| open.snap(end, query.snap.unwrap_or(open.body.snap)));
            // A search that fails is the slowest.
            let is_joined = islands_reached(&open, [from?.poly], |_| true)[open.island_of(to?.poly)];
            if route >= MOST_PLACED {
                return is_joined.then(|| (route, Vec::new()));
            }
            let attempt =
                is_joined.then(|| Attempt::new(&trial, routes[route], &query)).filter(Attempt::gets_through)?;
            Some((route, crossings(self.baked, self.mesh, &attempt.route, routes[route])))
        };
        Ok(wanted.par_iter().filter_map(way).collect())
    }
}

/// Two points in a form that can be a key.
pub fn bits(ends: [Point; 2]) -> [[u64; 3]; 2] {
    ends.map(|end| end.xyz().map(f64::to_bits))
}
