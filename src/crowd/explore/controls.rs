//! What a crowd does only while it explores.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Explorer;
use crate::bake::Stage;
use crate::crowd::order::{Awaiting, Ending, Order};
use crate::crowd::{Crowd, Group, ProfileId, in_range_or_far};
use crate::geometry::Point;
use crate::scene::{BakeError, Scene};
use crate::world::{Baked, Progress};

impl Crowd {
    /// A crowd that starts with no mesh, and bakes the scene on demand by its [`explore`](Scene::explore) settings.
    /// It keeps every island: `keep` and `min_island_area` need the whole mesh.
    pub fn exploring(scene: &Scene) -> Result<Self, BakeError> {
        Ok(Self::of(Group::exploring(scene)?))
    }

    /// Adds a profile whose agents are the scene's agent, and bake that scene for themselves on demand.
    pub fn add_exploring_profile(&mut self, scene: &Scene) -> Result<ProfileId, BakeError> {
        Ok(self.add_group(Group::exploring(scene)?))
    }

    pub(in crate::crowd) fn explorers(&self) -> impl Iterator<Item = &Explorer> {
        self.groups.iter().filter_map(|group| group.explorer.as_ref())
    }

    pub(in crate::crowd) fn explorers_mut(&mut self) -> impl Iterator<Item = &mut Explorer> {
        self.groups.iter_mut().filter_map(|group| group.explorer.as_mut())
    }

    pub(in crate::crowd) fn take_in_bakes(&mut self, due: u64) {
        let tick = self.tick;
        if self.explorers_mut().fold(false, |has_news, explorer| explorer.take_in_bakes(due, tick) | has_news) {
            self.groups.iter_mut().for_each(Group::refresh);
            self.relocate_agents(false);
        }
    }

    /// Gives a crowd a changed scene to explore. The known tiles that the change touches are baked before this returns.
    /// Its first profile becomes the scene's agent, and any other that explores keeps its own. After an error, the
    /// profile that the scene does not suit is as it was.
    pub fn update(&mut self, scene: &Scene) -> Result<(), BakeError> {
        self.update_profile(ProfileId(0), scene, &[], &Progress::default())?;
        for group in 1..self.groups.len() {
            if let Group { agent, explorer: Some(_), .. } = self.groups[group] {
                self.update_profile(ProfileId(group), &scene.for_agent(agent), &[], &Progress::default())?;
            }
        }
        Ok(())
    }

    pub(crate) fn update_profile(
        &mut self,
        profile: ProfileId,
        scene: &Scene,
        stages: &[Stage],
        progress: &Progress,
    ) -> Result<(), BakeError> {
        let group = &mut self.groups[profile.0];
        let explorer = match &mut group.explorer {
            Some(explorer) => explorer,
            None => group.explorer.insert(Explorer::new(scene)?),
        };
        explorer.update(scene, &self.query.filter, stages, self.tick, progress)?;
        let have_links_changed = !explorer.baked.mesh().links.are_like(&group.mesh.links);
        group.refresh();
        self.set_body(profile, scene.agent);
        self.invalidate_plans(have_links_changed);
        Ok(())
    }

    /// Has the ground within `radius` of a place baked over the next ticks, if the crowd is exploring.
    pub(crate) fn bake_round(&mut self, center: impl Into<Point>, radius: f64) {
        let center = in_range_or_far(center.into()).plan;
        self.explorers_mut().for_each(|explorer| _ = explorer.ask(explorer.tiles_within(center, radius)));
    }

    /// Forgets the tiles within `radius` of a place, which may be infinite, if the crowd is exploring.
    pub(crate) fn forget_round(&mut self, center: impl Into<Point>, radius: f64) {
        let (center, tick, mut has_changed) = (in_range_or_far(center.into()).plan, self.tick, false);
        for explorer in self.explorers_mut() {
            let grid = explorer.baked.grid;
            let is_chosen = |coord| grid.bounds(coord).distance_to(center) <= radius;
            if radius.is_infinite() || explorer.graph.entries.keys().any(|&coord| is_chosen(coord)) {
                explorer.forget(is_chosen, tick);
                has_changed = true;
            }
        }
        if has_changed {
            self.groups.iter_mut().for_each(Group::refresh);
            self.invalidate_plans(false);
        }
    }

    /// Takes in every bake that has been asked for, with no time passing.
    pub(crate) fn finish_bakes(&mut self, progress: &Progress) {
        while self.explorers().any(|explorer| explorer.queue_length() > 0) && progress.check().is_ok() {
            let tick = self.tick;
            self.explorers_mut().for_each(|explorer| explorer.start_bakes(tick));
            self.take_in_bakes(u64::MAX);
        }
    }

    /// What has been explored for the first profile.
    pub(crate) fn baked(&self) -> Option<&Arc<Baked>> {
        self.baked_of(ProfileId::default())
    }

    pub(crate) fn baked_of(&self, profile: ProfileId) -> Option<&Arc<Baked>> {
        self.groups[profile.0].explorer.as_ref().map(|explorer| &explorer.baked)
    }

    pub(in crate::crowd) fn drop_far_tiles(&mut self) {
        let mut has_dropped = false;
        for (number, group) in self.groups.iter_mut().enumerate() {
            let Some(explorer) = group.explorer.as_mut().filter(|explorer| explorer.is_over_budget()) else { continue };
            let (mut needed, mut oldest, snap) = (FxHashSet::default(), self.tick, group.mesh.body.snap);
            for walker in self.walkers.iter().filter(|walker| walker.group == number) {
                let radius = walker.order.as_ref().map_or(snap, |order| bake_radius(order, explorer).max(snap));
                needed.extend(explorer.tiles_within(walker.at, radius));
                let Some(order) = &walker.order else { continue };
                needed.extend(explorer.tiles_within(order.goal.plan, order.snap));
                needed.extend(order.itinerary.first().map(|first| first.next));
                needed.extend(order.corridor.iter().flat_map(|corridor| corridor.tiles()));
                oldest = oldest.min(order.began);
            }
            has_dropped |= explorer.drop_unneeded(&needed, oldest, self.tick);
            group.refresh();
        }
        if has_dropped {
            self.relocate_agents(true);
        }
    }
}

impl Group {
    fn exploring(scene: &Scene) -> Result<Self, BakeError> {
        let explorer = Explorer::new(scene)?;
        Ok(Self { agent: scene.agent, mesh: explorer.baked.mesh().clone(), explorer: Some(explorer) })
    }
}

fn bake_radius(order: &Order, explorer: &Explorer) -> f64 {
    let settings = explorer.scene().explore;
    let [first, greatest] = settings.radii(explorer.tile_side());
    (first * settings.growth.powi(order.attempts.min(1_000) as i32)).min(greatest)
}

/// What an agent on a partial path waits for next. Within `reach` of that path's end it counts as being there.
pub fn advance_on_partial_path(
    order: &mut Order,
    at: glam::DVec2,
    reach: f64,
    explorer: &mut Explorer,
) -> Result<Awaiting, Ending> {
    let (settings, awaited) = (explorer.scene().explore, order.itinerary.first().map(|first| first.next));
    let Some(end) = order.corridor.as_ref().map(|corridor| corridor.end()) else { return Ok(Awaiting::Begin) };
    let [first, greatest] = settings.radii(explorer.tile_side());
    if order.explored > settings.max_distance {
        return Err(Ending::TooFar);
    } else if awaited.is_some_and(|tile| explorer.graph.is_baked(tile)) {
        // Another agent has had that tile baked.
        return Ok(Awaiting::Queued);
    } else if at.distance(end) > if awaited.is_some() { first / 2.0 } else { 0.0 } + 4.0 * reach {
        return Ok(Awaiting::Nothing);
    }
    let distance = end.distance(order.goal.plan);
    let was_widest = bake_radius(order, explorer) == greatest || settings.growth == 1.0;
    let is_nearer = distance < order.nearest - reach;
    (order.nearest, order.attempts) = if is_nearer { (distance, 0) } else { (order.nearest, order.attempts + 1) };
    let radius = bake_radius(order, explorer);
    if order.attempts > settings.max_attempts {
        return Err(Ending::TooManyAttempts);
    } else if awaited.is_none() && !is_nearer && was_widest && explorer.knows(at, radius) {
        return Err(Ending::Trapped);
    }
    let near_goal = order.near_goal.filter(|_| !is_nearer);
    Ok(Awaiting::Baking(explorer.ask(awaited.into_iter().chain(explorer.tiles_within(at, radius)).chain(near_goal))))
}
