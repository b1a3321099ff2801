//! Opening the window on a file and the command line's flags.

use std::path::Path;

use super::document::{BUILTINS, Document};
use super::model::Model;
use super::prefs::Prefs;
use crate::files::FileError;
use crate::geometry::Axes;
use crate::scene::{Import, Profile, Scene};

/// A window that is about to open.
pub struct Launch(Model);

impl Launch {
    /// With no file, it opens on the file or the built-in scene that was last shown.
    pub fn new(file: Option<&Path>, options: &Import, given: Profile) -> Result<Self, FileError> {
        let prefs = Prefs::load();
        if let Some(path) = file {
            return Ok(Self(Model::new(Document::read(path, options, given)?, prefs)));
        }
        let failure = match prefs.last_file.as_deref().map(Document::open) {
            Some(Ok(document)) => return Ok(Self(Model::new(document, prefs))),
            other => other.and_then(Result::err),
        };
        let builtin = BUILTINS.iter().find(|builtin| builtin.title == prefs.last_builtin).unwrap_or(&BUILTINS[0]);
        let mut model = Model::new(Document::of_builtin(builtin)?, prefs);
        failure.into_iter().for_each(|error| model.caution(format!("The last file was not opened again. {error}")));
        Ok(Self(model))
    }

    pub fn scene(&self) -> &Scene {
        &self.0.document.scene
    }

    /// Shows its finished mesh over a level.
    pub fn add_level(&mut self, level: Option<Import>) {
        level.into_iter().for_each(|level| self.0.show_over(level));
    }

    /// Takes the agent and settings that the command line asks for.
    pub fn adjust(&mut self, profile: Option<String>, axes: Option<Axes>, wanted: &Scene) -> Result<(), FileError> {
        self.0.axes = axes.unwrap_or(self.0.axes);
        let document = &mut self.0.document;
        crate::World::new(wanted).map_err(|error| FileError::new(Path::new(&document.identity()), error))?;
        (document.profile, document.scene.settings) = (profile, wanted.settings.clone());
        document.set_agent(wanted.agent);
        document.count_as_unedited();
        Ok(())
    }

    /// Returns when the window is closed, or with the reason why it could not open.
    pub fn run(self) -> Result<(), String> {
        super::platform::run(self.0)
    }
}
