//! Undo and redo, which keep whole scenes.

use crate::scene::Scene;

const MOST_UNDOS: usize = 1000;

pub struct History {
    /// The scene as it was after the last finished edit.
    settled: Scene,
    undos: Vec<Scene>,
    redos: Vec<Scene>,
}

impl History {
    pub fn new(scene: &Scene) -> Self {
        Self { settled: scene.clone(), undos: Vec::new(), redos: Vec::new() }
    }

    /// Records `scene` as one step to undo, if it has changed.
    pub fn settle(&mut self, scene: &Scene) {
        if *scene != self.settled {
            self.undos.push(std::mem::replace(&mut self.settled, scene.clone()));
            self.undos.drain(..self.undos.len().saturating_sub(MOST_UNDOS));
            self.redos.clear();
        }
    }

    pub fn can_undo(&self, scene: &Scene) -> bool {
        !self.undos.is_empty() || *scene != self.settled
    }

    pub fn can_redo(&self) -> bool {
        !self.redos.is_empty()
    }

    /// Returns the scene before `scene`, or `scene` itself if there is nothing to undo.
    pub fn undo(&mut self, scene: &Scene) -> Scene {
        self.settle(scene);
        self.redos.extend(self.undos.pop().map(|earlier| std::mem::replace(&mut self.settled, earlier)));
        self.settled.clone()
    }

    pub fn redo(&mut self, scene: &Scene) -> Scene {
        self.settle(scene);
        self.undos.extend(self.redos.pop().map(|later| std::mem::replace(&mut self.settled, later)));
        self.settled.clone()
    }

    pub fn versions(&mut self) -> impl Iterator<Item = &mut Scene> {
        std::iter::once(&mut self.settled).chain(&mut self.undos).chain(&mut self.redos)
    }
}
