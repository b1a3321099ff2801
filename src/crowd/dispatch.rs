//! Taking each order through its waits: for ground, for a search, then a walk, and for an explorer the same again.

use std::sync::Arc;

use rayon::prelude::*;

use super::explore::advance_on_partial_path;
use super::order::{Awaiting, Ending, Reason};
use super::planner::{Plan, Planner, Request};
use super::{Crowd, Explorer, Group, TICK};

const TICKS_FOR_A_SEARCH: u64 = 3;
/// At least this many searches begin each tick, and enough to serve the whole crowd within a second.
const FEWEST_SEARCHES: usize = 32;

impl Crowd {
    pub(super) fn end_order(&mut self, index: usize, ending: Ending) {
        let walker = &mut self.walkers[index];
        if let Some(order) = walker.order.take() {
            walker.rests_at = if let Ending::Arrived(end) = ending { Some(end) } else { None };
            let ending = order.doom.filter(|_| ending != Ending::Replaced).map_or(ending, Ending::Unreachable);
            (walker.ending, walker.aim, walker.stalled) = (Some(ending), None, 0.0);
            (walker.way, walker.is_queuing) = Default::default();
            walker.has_claim &= walker.flight.is_some();
            self.outcomes.push((walker.id, ending.outcome()));
        }
    }

    /// Finds the agents again on a new snapshot. If tiles were only added, every corridor still holds.
    pub(super) fn relocate_agents(&mut self, has_lost_tiles: bool) {
        for walker in &mut self.walkers {
            let group @ Group { mesh, .. } = &self.groups[walker.group];
            walker.polygon = walker.polygon.and_then(|(_, id)| Some((mesh.resolve(id)?, id)));
            if walker.polygon.is_none() {
                group.place(walker, &self.query);
            }
            walker.home.take_if(|home| has_lost_tiles && !home.is_on(mesh));
            if let Some(order) = walker.order.as_mut().filter(|_| has_lost_tiles)
                && order.corridor.as_ref().is_some_and(|corridor| !corridor.is_on(mesh))
            {
                order.restart();
            }
        }
    }

    /// Drops the running searches, and restarts each order whose plan a change may have made wrong.
    pub(super) fn invalidate_plans(&mut self, have_links_changed: bool) {
        self.searches.abandon();
        self.queue.clear();
        self.searching = 0;
        self.relocate_agents(true);
        for order in self.walkers.iter_mut().filter_map(|walker| walker.order.as_mut()) {
            order.itinerary.clear();
            if !order.is_complete
                || order.doom.is_some()
                || order.awaiting != Awaiting::Nothing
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
                if let Some(index) = self.index_of(agent) {
                    self.take_in(index, request, plan);
                }
            }
        }
    }

    fn take_in(
        &mut self,
        index: usize,
        request: u64,
        Plan { corridor, is_complete, itinerary, near_goal, doom }: Plan,
    ) {
        let walker = &mut self.walkers[index];
        let Group { mesh, explorer, .. } = &mut self.groups[walker.group];
        let Some(order) = walker.order.as_mut().filter(|order| order.awaiting == Awaiting::Searching(request)) else {
            return;
        };
        // Ground that is walled in may still have a generated link to a tile that nobody has seen.
        if let Some((explorer, (_, sealed))) = explorer.as_mut().zip(doom.as_ref())
            && let Some(ticket) = explorer.ask_within_a_link(sealed)
        {
            (order.corridor, order.is_complete, order.awaiting) = (None, false, Awaiting::Baking(ticket));
            return;
        }
        (order.is_complete, order.itinerary, order.near_goal, order.doom) =
            (is_complete, itinerary, near_goal, doom.map(|doom| doom.0));
        let Some(mut corridor) = corridor else { return self.end_order(index, Ending::Unreachable(Reason::Separated)) };
        // Tiles may have been dropped meanwhile, and the agent may have walked on.
        if corridor.is_on(mesh) && walker.polygon.is_some_and(|(poly, _)| corridor.follow(poly, mesh)) {
            (order.corridor, order.awaiting, walker.aim) = (Some(corridor), Awaiting::Nothing, None);
            order.progress.start_a_new_path();
        } else {
            order.restart();
        }
    }

    pub(super) fn advance_orders(&mut self) {
        for index in 0..self.walkers.len() {
            let walker = &mut self.walkers[index];
            let (agent, at, is_on_mesh) = (walker.id, walker.at, walker.polygon.is_some());
            let Some(order) = walker.order.as_mut().filter(|_| walker.flight.is_none()) else { continue };
            let Group { mesh, explorer, .. } = &mut self.groups[walker.group];
            let step = match (order.awaiting, explorer) {
                (Awaiting::Begin, Some(explorer)) => {
                    let radius = explorer.scene().explore.radii(explorer.tile_side())[0].max(mesh.body.snap);
                    let near_goal = explorer.tiles_within(order.goal.plan, order.snap);
                    Ok(Awaiting::Baking(explorer.ask(explorer.tiles_within(at, radius).chain(near_goal))))
                }
                (Awaiting::Baking(ticket), Some(explorer)) if !explorer.has_served(ticket) => continue,
                (Awaiting::Begin | Awaiting::Baking(_), _) if is_on_mesh => Ok(Awaiting::Queued),
                (Awaiting::Begin | Awaiting::Baking(_), _) => Err(Ending::Unreachable(Reason::StartOffMesh)),
                (Awaiting::Nothing, Some(explorer)) if !order.is_complete => {
                    advance_on_partial_path(order, at, walker.radius + walker.speed * TICK, explorer)
                }
                _ => continue,
            };
            match step {
                Ok(awaiting) => {
                    order.awaiting = awaiting;
                    self.queue.extend((awaiting == Awaiting::Queued).then_some((agent, order.serial)));
                }
                Err(ending) => self.end_order(index, ending),
            }
        }
    }

    pub(super) fn start_searches(&mut self) {
        if self.explorers().any(Explorer::awaits_links) {
            return;
        }
        let most = FEWEST_SEARCHES.max((self.walkers.len() as f64 * TICK) as usize);
        let mut requests = Vec::new();
        while requests.len() < most
            && let Some((agent, serial)) = self.queue.pop_front()
        {
            let Some(walker) = self.index_of(agent).map(|index| &mut self.walkers[index]) else { continue };
            let (start, group) = (walker.spot(), walker.group);
            let filter = walker.filter.clone();
            let Some(order) =
                walker.order.as_mut().filter(|order| order.serial == serial && order.awaiting == Awaiting::Queued)
            else {
                continue;
            };
            let knows_goal = |explorer: &Explorer| explorer.knows(order.goal.plan, order.snap);
            let Some(start) = start.filter(|_| self.groups[group].explorer.as_ref().is_none_or(knows_goal)) else {
                order.awaiting = Awaiting::Begin;
                continue;
            };
            self.serial += 1;
            order.awaiting = Awaiting::Searching(self.serial);
            let request =
                Request { start, filter, goal: order.goal, snap: order.snap, itinerary: order.itinerary.clone() };
            requests.push((agent, group, self.serial, request));
        }
        if requests.is_empty() {
            return;
        }
        self.searching += requests.len();
        let planner = |group @ Group { mesh, explorer, .. }: &Group| Planner {
            mesh: mesh.clone(),
            query: self.query.clone(),
            graph: explorer.as_ref().map(|explorer| Arc::clone(&explorer.graph)),
            strategy: explorer.as_ref().map(|explorer| explorer.scene().explore.strategy).unwrap_or_default(),
            least_island: group.least_island(),
        };
        let planners: Vec<Planner> = self.groups.iter().map(planner).collect();
        let search = move || {
            let plans = requests.into_par_iter();
            plans.map(|(agent, group, number, request)| (agent, number, planners[group].plan(request))).collect()
        };
        self.searches.start(self.tick + TICKS_FOR_A_SEARCH, search);
    }
}
