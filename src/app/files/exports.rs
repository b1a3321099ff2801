//! Writing meshes, masks, pictures and reports, off the UI thread.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::SystemTime;

use crate::app::compose::{self, PaneContent};
use crate::app::document::Document;
use crate::app::model::{Command, Model, Tone};
use crate::app::prefs::ExportChoices;
use crate::diagnose;
use crate::files::{FileError, check_not_a_source};
use crate::formats::{Export, write_mesh};
use crate::overlay::{Report, check_picture_path, check_report_path};
use crate::path::Query;
use crate::scene::Scene;

/// The result of an export: a sentence for each thing that the format could not hold.
type Losses = Result<Vec<String>, FileError>;

#[derive(Default)]
pub struct Exports {
    running: Vec<(PathBuf, JoinHandle<Losses>)>,
    /// The export after which following is to be offered.
    offers_for: Option<(PathBuf, Export)>,
    /// The opening and the time of reading of the level, when it was last looked at for changes.
    followed: Option<(u64, SystemTime)>,
}

impl Exports {
    pub fn is_busy(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn view(&mut self, path: &Path, panes: &[PaneContent], model: &mut Model) -> Result<(), FileError> {
        check_picture_path(path).and_then(|()| check_target(path, &model.document))?;
        let (panes, title) = (panes.to_vec(), model.document.title.clone());
        self.start(path, model, move |path| compose::picture(&panes, &title).save(path, 2.0).map(|()| Vec::new()));
        Ok(())
    }

    /// If `path` has another format's extension, that format is used in place of the `chosen` one.
    pub fn first(&mut self, path: &Path, chosen: Export, model: &mut Model) -> Result<(), FileError> {
        let format = Export::of(path, Some(chosen), &model.document.scene)?;
        self.export(path, format, model.export_choices(), model)?;
        let whole_path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        if !model.followers.contains_key(&whole_path) {
            self.offers_for = model.document.source.as_ref().map(|_| (path.to_owned(), format));
        }
        model.last_export = Some((whole_path, format));
        Ok(())
    }

    pub fn again(&mut self, model: &mut Model) {
        match model.last_export.clone() {
            Some((path, format)) => self.write(&path, format, model.export_choices(), model),
            None => model.refuse("Choose a format first, in File > Export mesh."),
        }
    }

    pub fn write(&mut self, path: &Path, format: Export, choices: ExportChoices, model: &mut Model) {
        self.export(path, format, choices, model).unwrap_or_else(|error| model.complain(error));
    }

    /// Writes the followers again if the level has been reloaded or saved, or was changed while it was not open.
    pub fn follow(&mut self, model: &mut Model) {
        let now = (model.opening, model.document.read_at);
        if self.is_busy() || !model.changed_imports.is_empty() || self.followed == Some(now) {
            return;
        }
        let was_open = self.followed.replace(now).is_some_and(|before| before.0 == model.opening);
        for (path, (format, choices)) in model.followers.clone() {
            if was_open || is_older(&path, &model.document) {
                self.write(&path, format, choices, model);
            }
        }
    }

    /// Leaves the followers as they are until the level next changes.
    pub fn skip_catching_up(&mut self, model: &Model) {
        self.followed = Some((model.opening, model.document.read_at));
    }

    /// If the file is a follower, it is written in this way from now on.
    fn export(
        &mut self,
        path: &Path,
        format: Export,
        choices: ExportChoices,
        model: &mut Model,
    ) -> Result<(), FileError> {
        check_target(path, &model.document)?;
        let ExportChoices { profile, axes, shut } = choices.clone();
        let scene = &model.document.scene;
        let agent = profile.map_or(Ok(scene.agent), |name| scene.known_profile(&name));
        let agent = agent.map_err(|invalid| FileError::new(path, format!("is not written: {}", invalid.cause)))?;
        // Baked afresh, so that the file is the one that `navscope bake` would write for this scene.
        let scene = Scene { axes, ..scene.for_agent(agent) };
        if let Some(follower) = std::path::absolute(path).ok().and_then(|path| model.followers.get_mut(&path)) {
            *follower = (format, choices);
        }
        self.start(path, model, move |path| match format {
            Export::Mask(mask) => Ok(mask.write(&scene, &shut, path)?.losses),
            Export::Mesh(format) => {
                let mesh = scene.bake().map_err(|error| FileError::new(path, error))?;
                Ok(write_mesh(&mesh.without(&shut), path, format, scene.axes)?.losses)
            }
        });
        Ok(())
    }

    /// Baked afresh too, so that the page is of the scene as it is now.
    pub fn report(&mut self, path: &Path, model: &mut Model) -> Result<(), FileError> {
        check_report_path(path).and_then(|()| check_target(path, &model.document))?;
        let scene = model.scene_to_bake();
        let [start, _] = model.ends.ok_or_else(|| FileError::new(path, "there is no start marker to report from"))?;
        let query = Query::default().filter(model.filter.clone());
        let title = model.document.title.clone();
        self.start(path, model, move |path| {
            let found = scene.diagnosed(&[[start; 2]], &query, |baked, progress| {
                let reach = diagnose::reach(baked, start, &query, progress)?;
                Ok((baked.clone(), diagnose::findings(baked, reach.as_ref().ok(), &query, progress)?))
            });
            let (baked, findings) = found.map_err(|error| FileError::new(path, error))?;
            let start = baked.place_in_words(baked.position_of(start));
            Report { title: &title, baked: &baked, start, findings: &findings }.save(path).map(|()| Vec::new())
        });
        Ok(())
    }

    fn start(&mut self, path: &Path, model: &mut Model, write: impl FnOnce(&Path) -> Losses + Send + 'static) {
        model.tell(format!("Writing {}…", path.display()));
        let target = path.to_owned();
        self.running.push((path.to_owned(), std::thread::spawn(move || write(&target))));
    }

    /// Reports the exports that have finished. With `waits`, it waits for all of them.
    pub fn report_finished(&mut self, waits: bool, model: &mut Model) {
        for (path, export) in self.running.extract_if(.., |(_, export)| export.is_finished() || waits) {
            let offers = self.offers_for.take_if(|(first, _)| *first == path);
            match export.join() {
                Ok(Ok(losses)) if let Some((_, format)) = offers => {
                    let text = format!("Wrote {}. {}", path.display(), losses.join(" "));
                    let tone = if losses.is_empty() { Tone::Good } else { Tone::Caution };
                    let follow = Command::Follow(std::path::absolute(&path).unwrap_or(path), format);
                    model.offer(text, tone, "Keep it up to date".to_owned(), follow);
                }
                Ok(Ok(losses)) if losses.is_empty() => model.tell(format!("Wrote {}", path.display())),
                Ok(Ok(losses)) => model.caution(format!("Wrote {}. {}", path.display(), losses.join(" "))),
                Ok(Err(error)) => model.complain(error),
                Err(_) => model.complain("The export stopped on an internal error."),
            }
        }
    }
}

fn check_target(path: &Path, document: &Document) -> Result<(), FileError> {
    check_not_a_source(path, document.source.as_deref().unwrap_or(Path::new("")), &document.scene)
}

/// Whether an export is missing, or older than one of the level's files.
fn is_older(export: &Path, document: &Document) -> bool {
    let written = |path: &Path| path.metadata().and_then(|facts| facts.modified()).ok();
    document.source.iter().chain(document.scene.imported_files()).any(|file| written(file) > written(export))
}
