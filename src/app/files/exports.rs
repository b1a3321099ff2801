//! Writing meshes, pictures and reports, off the UI thread.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use crate::app::compose::{self, PaneContent};
use crate::app::document::Document;
use crate::app::model::Model;
use crate::diagnose;
use crate::files::{FileError, check_not_a_source, extension_of};
use crate::formats::{MeshFormat, write_mesh};
use crate::overlay::{Report, check_picture_path, check_report_path};
use crate::path::Query;

/// The result of an export: a sentence for each thing that the format could not hold.
type Losses = Result<Vec<String>, FileError>;

#[derive(Default)]
pub struct Exports(Vec<(PathBuf, JoinHandle<Losses>)>);

impl Exports {
    pub fn is_busy(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn view(&mut self, path: &Path, panes: &[PaneContent], model: &mut Model) -> Result<(), FileError> {
        check_picture_path(path).and_then(|()| check_target(path, &model.document))?;
        let (panes, title) = (panes.to_vec(), model.document.title.clone());
        self.start(path, model, move |path| compose::picture(&panes, &title).save(path, 2.0).map(|()| Vec::new()));
        Ok(())
    }

    /// If `path` has another format's extension, that format is used in place of the `chosen` one.
    pub fn mesh(&mut self, path: &Path, chosen: MeshFormat, model: &mut Model) -> Result<(), FileError> {
        check_target(path, &model.document)?;
        // Baked afresh, so that the file is the one that `navscope bake` would write for this scene.
        let scene = model.scene_to_bake();
        let is_as_chosen = extension_of(path) == chosen.extension();
        let format = if is_as_chosen { chosen } else { MeshFormat::of(path, scene.has_heights())? };
        model.last_export = std::path::absolute(path).ok().map(|path| (path, format));
        let shut: Vec<String> = model.filter.excluded.iter().filter(|_| model.exports_without_shut).cloned().collect();
        self.start(path, model, move |path| {
            let mesh = scene.bake().map_err(|error| FileError::new(path, error))?;
            Ok(write_mesh(&mesh.without(&shut), path, format, scene.axes)?.losses)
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
        self.0.push((path.to_owned(), std::thread::spawn(move || write(&target))));
    }

    /// Reports the exports that have finished. With `waits`, it waits for all of them.
    pub fn report_finished(&mut self, waits: bool, model: &mut Model) {
        for (path, export) in self.0.extract_if(.., |(_, export)| export.is_finished() || waits) {
            match export.join() {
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
