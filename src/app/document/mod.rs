//! The open scene: where it came from, its edits, and their history.

mod builtin;
mod draft;
mod history;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

pub use builtin::{BLANK, BUILTINS, Builtin, palette_of};
pub use draft::{Draft, Provenance};

use crate::files::{FileError, Original, save_scene};
use crate::open::{Opened, open_to_edit};
use crate::scene::{Agent, Import, Origin, Profile, Scene};
use history::History;

pub struct Document {
    pub scene: Scene,
    pub title: String,
    /// The file that was opened, which may be a bare level. `None` for a built-in or new scene.
    pub source: Option<PathBuf>,
    /// The profile that is baked in place of the scene's own agent.
    pub profile: Option<String>,
    pub note: Option<String>,
    /// The top of the radius slider. It is fixed on opening, so that the range does not move during a drag.
    pub widest_radius: f64,
    /// The longer side of the level when it was opened, which sets the ranges of other sliders.
    pub side: f64,
    /// Whether the file has gone from the disk, so that this may be the only copy.
    pub is_file_missing: bool,
    /// When reading began. A file that was written after this may have been read only in part.
    pub read_at: SystemTime,
    /// Whether the source is a scene file.
    is_scene_file: bool,
    original: Option<Arc<Original>>,
    /// The scene as the file has it.
    saved: Scene,
    /// The saved scene with the command line's flags applied, which do not count as edits.
    launched: Option<Scene>,
    history: History,
}

/// What came of reading the files again.
#[derive(Debug, PartialEq, Eq)]
pub enum Reloaded {
    Done,
    /// The scene file changed, but so has the open scene.
    Conflict,
}

impl Document {
    pub fn new(opened: Opened, title: String, source: Option<PathBuf>) -> Self {
        let Opened { scene, original, note } = opened;
        let (saved, history, widest_radius) = (scene.clone(), History::new(&scene), scene.widest_likely_radius());
        let side = scene.extent().size().max_element().max(1.0);
        Self {
            scene,
            title,
            source,
            profile: None,
            is_file_missing: false,
            note,
            widest_radius,
            side,
            is_scene_file: original.is_some(),
            read_at: SystemTime::now(),
            original: original.map(Arc::new),
            saved,
            launched: None,
            history,
        }
    }

    pub fn of_builtin(builtin: &Builtin) -> Result<Self, FileError> {
        let opened = Opened::from_toml(builtin.title, builtin.text, &builtin::LEVELS)?;
        Ok(Self::new(opened, builtin.title.to_owned(), None))
    }

    /// Reads a file with the default options, and refuses a scene that could not be baked.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let document = Self::read(path, &Import::default(), Profile::default())?;
        crate::World::new(&document.scene).map_err(|error| FileError::new(path, error))?;
        Ok(document)
    }

    /// A level with no scene file is imported with `options`, and its agent is guessed except for what is `given`.
    pub fn read(path: &Path, options: &Import, given: Profile) -> Result<Self, FileError> {
        let read_at = SystemTime::now();
        let opened = open_to_edit(path, options, given)?;
        Ok(Self { read_at, ..Self::new(opened, title_of(path), std::path::absolute(path).ok()) })
    }

    /// Whether it is a level's own file, which names no agent.
    pub fn is_a_bare_level(&self) -> bool {
        self.source.is_some() && self.path().is_none() && self.scene.finished().is_none()
    }

    /// Whether its file names no agent, and the user has not changed the one that it got.
    pub fn is_agent_guessed(&self) -> bool {
        self.note.is_some() && self.agent() == self.saved.agent
    }

    /// Where Save writes: the source, unless that is a bare level.
    pub fn path(&self) -> Option<&Path> {
        self.source.as_deref().filter(|_| self.is_scene_file)
    }

    /// Whether it was begun with File > New, and has not been saved.
    pub fn is_blank(&self) -> bool {
        self.source.is_none() && self.title == BLANK.title
    }

    /// The key of this level in the remembered settings.
    pub fn identity(&self) -> String {
        self.source.as_ref().map_or_else(|| self.title.clone(), |source| source.to_string_lossy().into_owned())
    }

    pub fn unit(&self) -> &'static str {
        self.scene.unit()
    }

    /// What the level's own tools call the second axis of the ground.
    pub fn second_axis(&self) -> &'static str {
        let is_flat_file = |import: &Import| {
            use Origin::*;
            let level = &import.level;
            level.z_points_up || level.is_a_2d_mesh || matches!(level.origin, Tiled | Svg | Mask | Grid | Polyanya)
        };
        if self.scene.imports.first().is_some_and(is_flat_file) && !self.scene.has_heights() { "y" } else { "z" }
    }

    /// Fits the sliders to a level whose size has changed.
    pub fn measure_again(&mut self) {
        self.widest_radius = self.scene.widest_likely_radius();
        self.side = self.scene.extent().size().max_element().max(1.0);
    }

    pub fn saved(&self) -> &Scene {
        &self.saved
    }

    pub fn agent(&self) -> Agent {
        self.agent_in(&self.scene)
    }

    /// The agent of the chosen profile in some version of the scene.
    pub fn agent_in(&self, scene: &Scene) -> Agent {
        self.profile.as_ref().and_then(|name| scene.profile(name)).unwrap_or(scene.agent)
    }

    pub fn set_agent(&mut self, agent: Agent) {
        match self.profile.as_ref().and_then(|name| self.scene.profiles.get_mut(name)) {
            Some(profile) => *profile = profile.turning(self.scene.agent, agent),
            None => self.scene.agent = agent,
        }
    }

    /// Whether closing would lose something. The agent of a level that has no scene file is remembered instead.
    pub fn has_unsaved_edits(&self) -> bool {
        if self.path().is_some() {
            self.is_file_missing || self.scene != self.saved && Some(&self.scene) != self.launched.as_ref()
        } else {
            ![&self.saved].into_iter().chain(&self.launched).any(|known| self.scene.has_contents_of(known))
        }
    }

    /// Makes what has changed since the last call one step to undo.
    pub fn settle(&mut self) {
        self.history.settle(&self.scene);
    }

    /// Makes the scene as it stands the start of the history.
    pub fn forget_history(&mut self) {
        self.history = History::new(&self.scene);
    }

    /// Forgets the history, and lets the scene be closed as it stands with no question about saving.
    pub fn count_as_unedited(&mut self) {
        self.forget_history();
        self.launched = Some(self.scene.clone());
    }

    pub fn can_undo(&self) -> bool {
        self.history.can_undo(&self.scene)
    }

    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    pub fn undo(&mut self) {
        self.scene = self.history.undo(&self.scene);
    }

    pub fn redo(&mut self) {
        self.scene = self.history.redo(&self.scene);
    }

    pub fn save(&mut self, path: &Path) -> Result<(), FileError> {
        // Every save applies its changes to the text that was opened, since the scene's ids are positions in that.
        save_scene(&self.scene, self.original.as_deref(), path)?;
        (self.is_file_missing, self.is_scene_file, self.read_at, self.launched) =
            (false, true, SystemTime::now(), None);
        (self.saved, self.title, self.source, self.note) =
            (self.scene.clone(), title_of(path), std::path::absolute(path).ok(), None);
        Ok(())
    }

    /// Takes over the `fresh` reading of the files, unless that would lose an edit. `only_imports` says that the scene
    /// file itself is unchanged.
    pub fn reload(&mut self, fresh: Self, only_imports: bool) -> Reloaded {
        if only_imports || self.path().is_none() {
            // Each version of the scene in the history gets the new levels, if it imports them with the same options.
            let versions =
                [&mut self.scene, &mut self.saved].into_iter().chain(&mut self.launched).chain(self.history.versions());
            for import in versions.flat_map(|scene| &mut scene.imports) {
                let is_alike =
                    |new: &&Import| new.level.files.first() == import.level.files.first() && new.has_options_of(import);
                if let Some(new) = fresh.scene.imports.iter().find(is_alike) {
                    import.level = Arc::clone(&new.level);
                }
            }
            (self.is_file_missing, self.read_at) = (false, fresh.read_at);
            return Reloaded::Done;
        }
        // A setting that the user changed is kept, and conflicts only if the file has changed it too.
        let (base, ours, theirs) = (&self.saved, &self.scene, &fresh.scene);
        let merged =
            merge(&base.agent, &ours.agent, &theirs.agent).zip(merge(&base.settings, &ours.settings, &theirs.settings));
        let merged = merged.zip(merge(&base.explore, &ours.explore, &theirs.explore));
        let Some(((agent, settings), explore)) = merged.filter(|_| ours.has_contents_of(base)) else {
            return Reloaded::Conflict;
        };
        let (profile, is_as_launched) = (self.profile.take(), self.launched.as_ref() == Some(ours));
        *self = Self { profile, ..fresh };
        (self.scene.agent, self.scene.settings, self.scene.explore) = (agent, settings, explore);
        self.launched = is_as_launched.then(|| self.scene.clone());
        Reloaded::Done
    }
}

/// Whichever of `ours` and `theirs` differs from `base`; `None` if both do, and from each other.
fn merge<T: PartialEq + Clone>(base: &T, ours: &T, theirs: &T) -> Option<T> {
    if ours == base { Some(theirs.clone()) } else { (theirs == base || theirs == ours).then(|| ours.clone()) }
}

fn title_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
