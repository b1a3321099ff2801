//! Carrying orders from one errand to the next: ground, a search, a walk, and for an explorer the same again.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::planner::{self, Plan, Planner, Reason, Request};
use super::walker::{AgentId, Ending, Errand, Order, Walker};
use super::{Crowd, Explorer, TICK};
use crate::geometry::Point;
use crate::path::Ground;

const TICKS_FOR_A_SEARCH: u64 = 3;
/// At least this many searches begin each tick, and enough to serve the whole crowd within a second.
const FEWEST_SEARCHES: usize = 32;

/// A plan, with the agent and the number of the request that it is for.
pub type Reply = (AgentId, u64, Plan);

impl Crowd {
    pub(super) fn end_order(&mut self, index: usize, ending: Ending) {
        let walker = &mut self.walkers[index];
        if walker.order.take().is_some() {
            (walker.ending, walker.aim, walker.stalled) = (Some(ending), None, 0.0);
            (walker.way, walker.is_queuing) = Default::default();
            walker.has_claim &= walker.flight.is_some();
            self.outcomes.push((walker.id, ending.outcome()));
        }
    }

    /// After a new snapshot. If tiles were only added, every corridor still holds.
    pub(super) fn find_footings(&mut self, has_lost_tiles: bool) {
        let ground = Ground::new(&self.mesh, &self.query.filter);
        for walker in &mut self.walkers {
            walker.footing = walker.footing.and_then(|(_, id)| Some((self.mesh.resolve(id)?, id)));
            if walker.footing.is_none() {
                put_down(walker, &ground, self.explorer.as_ref(), self.query.snap);
            }
            walker.post.take_if(|post| has_lost_tiles && !post.is_on(&self.mesh));
            if let Some(order) = walker.order.as_mut().filter(|_| has_lost_tiles)
                && order.corridor.as_ref().is_some_and(|corridor| !corridor.is_on(&self.mesh))
            {
                order.restart();
            }
        }
    }

    /// After a change that any plan, and any reply on its way, may be wrong about.
    pub(super) fn doubt_everything(&mut self, have_links_changed: bool) {
        self.searches.abandon();
        self.queue.clear();
        self.searching = 0;
        self.find_footings(true);
        for order in self.walkers.iter_mut().filter_map(|walker| walker.order.as_mut()) {
            order.itinerary.clear();
            if !order.is_complete
                || order.errand != Errand::None
                || have_links_changed && order.corridor.as_ref().is_some_and(|corridor| corridor.has_links())
            {
                order.restart();
            }
        }
    }

    pub(super) fn take_in_plans(&mut self) {
        while let Some(replies) = self.searches.take_due(self.tick) {
            self.searching -= replies.len();
            for (agent, request, plan) in replies {
                let Some(index) = self.index_of(agent) else { continue };
                let walker = &mut self.walkers[index];
                let Some(order) = walker.order.as_mut().filter(|order| order.errand == Errand::Searching(request))
                else {
                    continue;
                };
                let mut corridor;
                (corridor, order.is_complete, order.itinerary, order.near_goal) = match plan {
                    Plan::Complete(corridor) => (corridor, true, Vec::new(), None),
                    Plan::Partial { corridor, itinerary, near_goal } => (corridor, false, itinerary, near_goal),
                    Plan::Unreachable(reason) => {
                        self.end_order(index, Ending::Unreachable(reason));
                        continue;
                    }
                };
                // Tiles may have been dropped meanwhile, and the agent may have walked on.
                if corridor.is_on(&self.mesh)
                    && walker.footing.is_some_and(|(poly, _)| corridor.follow(poly, &self.mesh))
                {
                    (order.corridor, order.errand, walker.aim) = (Some(corridor), Errand::None, None);
                    order.progress.start_a_new_path();
                } else {
                    order.restart();
                }
            }
        }
    }

    pub(super) fn run_errands(&mut self) {
        for index in 0..self.walkers.len() {
            let walker = &mut self.walkers[index];
            let (agent, at, is_down) = (walker.id, walker.at, walker.footing.is_some());
            let Some(order) = walker.order.as_mut().filter(|_| walker.flight.is_none()) else { continue };
            let step = match (order.errand, &mut self.explorer) {
                (Errand::Begin, Some(explorer)) => {
                    let radius = explorer.scene().explore.radii(explorer.tile_side())[0].max(self.mesh.body.snap);
                    Ok(Errand::Baking(explorer.ask(
                        explorer.tiles_within(at, radius).chain(explorer.tiles_within(order.goal.plan, order.snap)),
                    )))
                }
                (Errand::Baking(ticket), Some(explorer)) if !explorer.has_served(ticket) => continue,
                (Errand::Begin | Errand::Baking(_), _) if is_down => Ok(Errand::Queued),
                (Errand::Begin | Errand::Baking(_), _) => Err(Ending::Unreachable(Reason::StartOffMesh)),
                (Errand::None, Some(explorer)) if !order.is_complete => {
                    explore(order, at, self.agent.radius + self.agent.speed * TICK, explorer)
                }
                _ => continue,
            };
            match step {
                Ok(errand) => {
                    order.errand = errand;
                    self.queue.extend((errand == Errand::Queued).then_some((agent, order.serial)));
                }
                Err(ending) => self.end_order(index, ending),
            }
        }
    }

    pub(super) fn start_searches(&mut self) {
        if self.explorer.as_ref().is_some_and(Explorer::awaits_links) {
            return;
        }
        let most = FEWEST_SEARCHES.max((self.walkers.len() as f64 * TICK) as usize);
        let mut requests = Vec::new();
        while requests.len() < most
            && let Some((agent, serial)) = self.queue.pop_front()
        {
            let Some(walker) = self.index_of(agent).map(|index| &mut self.walkers[index]) else { continue };
            let start = walker.spot();
            let Some(order) =
                walker.order.as_mut().filter(|order| order.serial == serial && order.errand == Errand::Queued)
            else {
                continue;
            };
            let Some(start) = start
                .filter(|_| self.explorer.as_ref().is_none_or(|explorer| explorer.knows(order.goal.plan, order.snap)))
            else {
                order.errand = Errand::Begin;
                continue;
            };
            self.serial += 1;
            order.errand = Errand::Searching(self.serial);
            requests.push((
                agent,
                self.serial,
                Request { start, goal: order.goal, snap: order.snap, itinerary: order.itinerary.clone() },
            ));
        }
        if requests.is_empty() {
            return;
        }
        self.searching += requests.len();
        let planner = Planner {
            mesh: self.mesh.clone(),
            query: self.query.clone(),
            atlas: self.explorer.as_ref().map(|explorer| Arc::clone(&explorer.atlas)),
            strategy: self.explorer.as_ref().map(|explorer| explorer.scene().explore.strategy).unwrap_or_default(),
            least_island: least_island(self.explorer.as_ref()),
        };
        let search = move || {
            requests.into_par_iter().map(|(agent, number, request)| (agent, number, planner.plan(request))).collect()
        };
        self.searches.start(self.tick + TICKS_FOR_A_SEARCH, search);
    }

    pub(super) fn drop_far_tiles(&mut self) {
        let Some(explorer) = self.explorer.as_mut().filter(|explorer| explorer.is_over_budget()) else { return };
        let (mut needed, mut oldest) = (FxHashSet::default(), self.tick);
        for walker in &self.walkers {
            needed.extend(
                explorer.tiles_within(
                    walker.at,
                    walker
                        .order
                        .as_ref()
                        .map_or(self.mesh.body.snap, |order| bake_radius(order, explorer).max(self.mesh.body.snap)),
                ),
            );
            let Some(order) = &walker.order else { continue };
            needed.extend(
                explorer
                    .tiles_within(order.goal.plan, order.snap)
                    .chain(order.itinerary.first().map(|first| first.next)),
            );
            needed.extend(order.corridor.iter().flat_map(|corridor| corridor.tiles()));
            oldest = oldest.min(order.began);
        }
        if explorer.drop_unneeded(&needed, oldest, self.tick) {
            self.mesh = explorer.baked.mesh().clone();
            self.find_footings(true);
        }
    }
}

fn least_island(explorer: Option<&Explorer>) -> f64 {
    explorer.map_or(0.0, |explorer| explorer.scene().least_island_area())
}

/// Finds the mesh under an agent, once the ground there is known.
pub fn put_down(walker: &mut Walker, ground: &Ground, explorer: Option<&Explorer>, snap: Option<f64>) {
    let snap = snap.unwrap_or(ground.mesh.body.snap);
    if walker.flight.is_some() || explorer.is_some_and(|explorer| !explorer.knows(walker.at, snap)) {
        return;
    }
    let place = Point { plan: walker.at, height: walker.height };
    // One that an edit has built over is put out at the nearest side.
    let reaches = [snap, 16.0 * snap].into_iter().take(1 + usize::from(walker.has_stood));
    if let Some(spot) = reaches.filter_map(|reach| planner::locate(ground, place, reach, least_island(explorer))).next()
    {
        walker.footing = Some((spot.poly, ground.mesh.id_of(spot.poly)));
        (walker.at, walker.post, walker.height, walker.has_stood, walker.aim) =
            (spot.at, None, Some(spot.height), true, None);
    }
}

fn bake_radius(order: &Order, explorer: &Explorer) -> f64 {
    let settings = explorer.scene().explore;
    let [first, greatest] = settings.radii(explorer.tile_side());
    (first * settings.growth.powi(order.attempts.min(1_000) as i32)).min(greatest)
}

/// The next errand of an agent on a partial path. `there` is the distance within which it has reached that path's end.
fn explore(order: &mut Order, at: glam::DVec2, there: f64, explorer: &mut Explorer) -> Result<Errand, Ending> {
    let (settings, awaited) = (explorer.scene().explore, order.itinerary.first().map(|first| first.next));
    let Some(end) = order.corridor.as_ref().map(|corridor| corridor.end()) else { return Ok(Errand::Begin) };
    let [first, greatest] = settings.radii(explorer.tile_side());
    if order.explored > settings.max_distance {
        return Err(Ending::TooFar);
    } else if awaited.is_some_and(|tile| explorer.atlas.is_baked(tile)) {
        // Somebody else has been there.
        return Ok(Errand::Queued);
    } else if at.distance(end) > if awaited.is_some() { first / 2.0 } else { 0.0 } + 4.0 * there {
        return Ok(Errand::None);
    }
    let (distance, was_widest) =
        (end.distance(order.goal.plan), bake_radius(order, explorer) == greatest || settings.growth == 1.0);
    let is_nearer = distance < order.nearest - there;
    (order.nearest, order.attempts) = if is_nearer { (distance, 0) } else { (order.nearest, order.attempts + 1) };
    let radius = bake_radius(order, explorer);
    if order.attempts > settings.max_attempts {
        return Err(Ending::TooManyAttempts);
    } else if awaited.is_none() && !is_nearer && was_widest && explorer.knows(at, radius) {
        return Err(Ending::Trapped);
    }
    let near_goal = order.near_goal.filter(|_| !is_nearer);
    Ok(Errand::Baking(explorer.ask(awaited.into_iter().chain(explorer.tiles_within(at, radius)).chain(near_goal))))
}
