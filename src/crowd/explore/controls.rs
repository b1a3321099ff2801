//! What a crowd does only while it explores.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Explorer;
use crate::bake::Stage;
use crate::crowd::order::{Awaiting, Ending, Order};
use crate::crowd::{Crowd, in_range_or_far};
use crate::geometry::Point;
use crate::scene::{BakeError, Scene};
use crate::world::{Baked, Progress};

impl Crowd {
    /// A crowd that starts with no mesh, and bakes the scene on demand by its [`explore`](Scene::explore) settings.
    /// It keeps every island: `keep` and `min_island_area` need the whole mesh.
    pub fn exploring(scene: &Scene) -> Result<Self, BakeError> {
        let explorer = Explorer::new(scene)?;
        let crowd = Self::on(explorer.baked.mesh(), scene.agent)?;
        Ok(Self { explorer: Some(explorer), ..crowd })
    }

    pub(in crate::crowd) fn take_in_bakes(&mut self, due: u64) {
        if let Some(explorer) = &mut self.explorer
            && explorer.take_in_bakes(due, self.tick)
        {
            self.mesh = explorer.baked.mesh().clone();
            self.relocate_agents(false);
        }
    }

    /// Gives a crowd a changed scene to explore. The known tiles that the change touches are baked before this returns.
    /// After an error the crowd is as it was.
    pub fn update(&mut self, scene: &Scene) -> Result<(), BakeError> {
        self.update_with_stages(scene, &[], &Progress::default())
    }

    pub(crate) fn update_with_stages(
        &mut self,
        scene: &Scene,
        stages: &[Stage],
        progress: &Progress,
    ) -> Result<(), BakeError> {
        let explorer = match &mut self.explorer {
            Some(explorer) => explorer,
            None => self.explorer.insert(Explorer::new(scene)?),
        };
        explorer.update(scene, &self.query.filter, stages, self.tick, progress)?;
        let have_links_changed = !explorer.baked.mesh().links.are_like(&self.mesh.links);
        (self.mesh, self.agent) = (explorer.baked.mesh().clone(), scene.agent);
        self.invalidate_plans(have_links_changed);
        Ok(())
    }

    /// Has the ground within `radius` of a place baked over the next ticks, if the crowd is exploring.
    pub(crate) fn bake_round(&mut self, center: impl Into<Point>, radius: f64) {
        if let Some(explorer) = &mut self.explorer {
            explorer.ask(explorer.tiles_within(in_range_or_far(center.into()).plan, radius));
        }
    }

    /// Forgets the tiles within `radius` of a place, which may be infinite, if the crowd is exploring.
    pub(crate) fn forget_round(&mut self, center: impl Into<Point>, radius: f64) {
        let Some(explorer) = &mut self.explorer else { return };
        let (grid, center) = (explorer.baked.grid, in_range_or_far(center.into()).plan);
        let is_chosen = |coord| grid.bounds(coord).distance_to(center) <= radius;
        if radius.is_infinite() || explorer.graph.entries.keys().any(|&coord| is_chosen(coord)) {
            explorer.forget(is_chosen, self.tick);
            self.mesh = explorer.baked.mesh().clone();
            self.invalidate_plans(false);
        }
    }

    /// Takes in every bake that has been asked for, with no time passing.
    pub(crate) fn finish_bakes(&mut self, progress: &Progress) {
        while let Some(explorer) = self.explorer.as_mut().filter(|explorer| explorer.queue_length() > 0)
            && progress.check().is_ok()
        {
            explorer.start_bakes(self.tick);
            self.take_in_bakes(u64::MAX);
        }
    }

    /// What has been explored.
    pub(crate) fn baked(&self) -> Option<&Arc<Baked>> {
        self.explorer.as_ref().map(|explorer| &explorer.baked)
    }

    pub(in crate::crowd) fn drop_far_tiles(&mut self) {
        let Some(explorer) = self.explorer.as_mut().filter(|explorer| explorer.is_over_budget()) else { return };
        let (mut needed, mut oldest) = (FxHashSet::default(), self.tick);
        let snap = self.mesh.body.snap;
        for walker in &self.walkers {
            let radius = walker.order.as_ref().map_or(snap, |order| bake_radius(order, explorer).max(snap));
            needed.extend(explorer.tiles_within(walker.at, radius));
            let Some(order) = &walker.order else { continue };
            needed.extend(explorer.tiles_within(order.goal.plan, order.snap));
            needed.extend(order.itinerary.first().map(|first| first.next));
            needed.extend(order.corridor.iter().flat_map(|corridor| corridor.tiles()));
            oldest = oldest.min(order.began);
        }
        if explorer.drop_unneeded(&needed, oldest, self.tick) {
            self.mesh = explorer.baked.mesh().clone();
            self.relocate_agents(true);
        }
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
