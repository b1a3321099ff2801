//! Keeping the scene baked, off the UI thread.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::app::worker::{Worker, locked};
use crate::bake::Stage;
use crate::scene::{BakeError, Scene};
use crate::world::{Baked, Progress, World};

#[derive(Default)]
pub struct Baker {
    /// Only the worker's jobs touch it.
    world: Arc<Mutex<Option<World>>>,
    worker: Worker<(Scene, Vec<Stage>), Result<Arc<Baked>, BakeError>>,
    /// The last bake that worked.
    baked: Option<Arc<Baked>>,
    /// Every stage that has been asked for. They are all kept, so that going back to one needs no bake.
    stages: Vec<Stage>,
}

impl Baker {
    pub fn want(&mut self, scene: Scene, stages: &[Stage]) {
        let is_kept = |stage: &Stage| *stage == Stage::Merged || self.stages.contains(stage) || stages.contains(stage);
        self.stages = Stage::ALL.into_iter().filter(is_kept).collect();
        self.worker.want((scene, self.stages.clone()), |key| {
            let (shared, (scene, stages)) = (Arc::clone(&self.world), key.clone());
            move |progress: &Progress| {
                // The job takes the world out of the mutex, so that a panic cannot leave a half-changed one there.
                let mut world = locked(&shared).take();
                let updated = match &mut world {
                    Some(world) => world.update(&scene).map(|()| world.add_stages(&stages)),
                    None => World::with_stages(&scene, &stages).map(|new| world = Some(new)),
                };
                let baked = world.as_mut().filter(|_| updated.is_ok()).map(|world| world.bake(progress));
                *locked(&shared) = world;
                match baked {
                    // Finding the warnings can take a while, so it is done here.
                    Some(baked) => Ok(Ok(Arc::new(baked.inspect(|baked| _ = baked.warnings())?))),
                    None => Ok(Err(updated.expect_err("there is a world unless making it failed"))),
                }
            }
        });
        if let Some(Ok(baked)) = self.worker.value() {
            self.baked = Some(Arc::clone(baked));
        }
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
