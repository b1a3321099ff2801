//! Keeping the scene baked, off the UI thread.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use glam::DVec2;

use crate::app::worker::{Worker, locked};
use crate::bake::Stage;
use crate::scene::{BakeError, Scene};
use crate::world::{Baked, Progress, World};

/// A bake that took longer than this shows its first tiles early next time, after about `PREVIEW_TIME`.
const SLOW_BAKE: Duration = Duration::from_millis(100);
const PREVIEW_TIME: Duration = Duration::from_millis(40);

#[derive(Default)]
pub struct Baker {
    /// Only the worker's jobs touch it.
    world: Arc<Mutex<Option<World>>>,
    worker: Worker<(Scene, Vec<Stage>), Result<Arc<Baked>, BakeError>>,
    /// The running job leaves here a mesh in which only the tiles that are being looked at are new.
    preview: Arc<Mutex<Option<Arc<Baked>>>>,
    /// The last bake that worked, or a preview since.
    baked: Option<Arc<Baked>>,
    /// Every stage that has been asked for. They are all kept, so that going back to one needs no bake.
    stages: Vec<Stage>,
    is_slow: bool,
}

impl Baker {
    /// `focus` gives the places that the user is looking at.
    pub fn want(&mut self, scene: Scene, stages: &[Stage], focus: impl FnOnce() -> Vec<DVec2>) {
        let is_kept = |stage: &Stage| *stage == Stage::Merged || self.stages.contains(stage) || stages.contains(stage);
        self.stages = Stage::ALL.into_iter().filter(is_kept).collect();
        let has_stages = self.baked.as_ref().is_some_and(|baked| self.stages.iter().all(|&stage| baked.has(stage)));
        self.worker.want((scene, self.stages.clone()), |key| {
            let (shared, preview, (scene, stages)) = (Arc::clone(&self.world), Arc::clone(&self.preview), key.clone());
            let focus = (self.is_slow && has_stages).then(focus);
            move |progress: &Progress| {
                // The job takes the world out of the mutex, so that a panic cannot leave a half-changed one there.
                let mut world = locked(&shared).take();
                let updated = match &mut world {
                    Some(world) => world.update(&scene).map(|()| world.add_stages(&stages)),
                    None => World::with_stages(&scene, &stages).map(|new| world = Some(new)),
                };
                // Finding the warnings can take a while, so it is done here.
                let finish = |baked: Baked| {
                    baked.warnings();
                    Arc::new(baked)
                };
                let baked = world.as_mut().filter(|_| updated.is_ok()).map(|world| {
                    if let Some(early) = focus.and_then(|focus| world.preview(&focus, PREVIEW_TIME)) {
                        *locked(&preview) = Some(finish(early));
                        progress.give_way();
                    }
                    world.bake(progress)
                });
                *locked(&shared) = world;
                match baked {
                    Some(baked) => Ok(Ok(finish(baked?))),
                    None => Ok(Err(updated.expect_err("there is a world unless making it failed"))),
                }
            }
        });
        let whole = self.worker.value().and_then(|result| result.as_ref().ok()).cloned();
        self.is_slow |= whole.as_ref().is_some_and(|whole| whole.elapsed > SLOW_BAKE);
        let known = [self.baked.take(), whole, locked(&self.preview).take()];
        self.baked = known.into_iter().flatten().max_by_key(|baked| baked.serial);
    }

    /// Stops baking, and shows what a crowd has explored instead.
    pub fn show_explored(&mut self, explored: Option<Arc<Baked>>) {
        self.worker.rest();
        self.worker.forget();
        self.baked = explored.or(self.baked.take());
    }

    pub fn baked(&self) -> Option<&Arc<Baked>> {
        self.baked.as_ref()
    }

    /// Whether [`Self::baked`] is of the scene that was last asked for.
    pub fn is_fresh(&self) -> bool {
        self.worker.fresh().is_some_and(Result::is_ok)
    }

    /// Whether only some tiles of [`Self::baked`] are of its scene.
    pub fn shows_preview(&self) -> bool {
        let whole = self.worker.value().and_then(|result| result.as_ref().ok());
        whole.zip(self.baked.as_ref()).is_some_and(|(whole, shown)| whole.serial != shown.serial)
    }

    pub fn is_busy(&self) -> bool {
        self.worker.is_busy()
    }

    /// Why the mesh on screen is not that of the scene.
    pub fn problem(&self) -> Option<String> {
        match self.worker.fresh() {
            Some(Err(error)) => Some(error.to_string()),
            _ => self
                .worker
                .has_failed()
                .then(|| "the bake stopped on an internal error; your scene is unharmed".to_owned()),
        }
    }

    /// Stops the bake that is running. The next change starts another.
    pub fn cancel(&self) {
        self.worker.cancel();
    }

    pub fn is_cancelled(&self) -> bool {
        self.worker.is_cancelled()
    }

    /// Continues a cancelled bake, keeping the tiles that were done.
    pub fn resume(&mut self) {
        self.worker.rest();
    }

    pub fn progress(&self) -> Option<(Duration, f32)> {
        self.worker.progress()
    }
}
