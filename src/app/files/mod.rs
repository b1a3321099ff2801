//! Opening, saving, exporting and reloading, without ever losing an edit.

mod chooser;
mod imports;
mod prompts;

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use egui_macroquad::egui;

use super::builtin::{BLANK, BUILTINS, Builtin};
use super::compose::{self, PaneContent};
use super::document::{Document, Reloaded};
use super::model::{Command, Model, Purpose};
use super::watcher::Watcher;
use super::worker::{Pace, Worker};
use crate::formats::{FileError, MeshFormat, check_not_a_source, extension_of};
use crate::overlay::check_picture_path;
use crate::world::Progress;
use chooser::{Choice, Chooser};
use prompts::{Conflict, Unsaved};

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Open,
    Reload { only_imports: bool },
}

/// A file that was written, and what it could not hold.
type Exported = (PathBuf, Vec<String>);

pub struct Files {
    watcher: Watcher,
    reader: Worker<u64, (Reading, Result<Document, FileError>)>,
    imports: imports::Rereader,
    exports: Vec<JoinHandle<Result<Exported, FileError>>>,
    chooser: Option<Chooser>,
    /// A command that would discard unsaved edits, and waits for the user's word or for a save.
    held: Option<Command>,
    /// A level that was read, and may still have to ask before it replaces the open one.
    arrived: Option<Document>,
    /// The scene file has changed, and no reading of it has worked since. That may be the fault of an import.
    is_behind: bool,
    /// The scene file has changed on disk, and so has the open scene.
    has_conflict: bool,
    pub wants_to_quit: bool,
}

impl Files {
    pub fn new(document: &Document) -> Self {
        let reader = Worker::new(Pace::LIVE);
        Self {
            watcher: Watcher::new(document),
            reader,
            imports: imports::Rereader::default(),
            exports: Vec::new(),
            chooser: None,
            held: None,
            arrived: None,
            is_behind: false,
            has_conflict: false,
            wants_to_quit: false,
        }
    }

    pub fn is_asking(&self) -> bool {
        self.chooser.is_some() || self.held.is_some() || self.has_conflict
    }

    pub fn is_busy(&self) -> bool {
        self.reader.is_busy() || self.imports.is_busy() || self.watcher.is_waiting() || !self.exports.is_empty()
    }

    pub fn update(&mut self, ctx: &egui::Context, model: &mut Model, panes: &[PaneContent]) {
        for command in std::mem::take(&mut model.commands) {
            let discards = matches!(command, Command::New | Command::Builtin(_) | Command::Quit);
            if discards && model.document.has_unsaved_edits() {
                (self.held, self.chooser) = (Some(command), None);
            } else {
                self.carry_out(command, model);
            }
        }
        if let Some((only_imports, source)) = self.watcher.changes().zip(model.document.source.clone()) {
            self.is_behind |= !only_imports;
            self.read(Reading::Reload { only_imports: !self.is_behind }, source);
        }
        self.take_in_reading(model);
        if self.imports.update(model) {
            self.watcher.follow(&model.document);
        }
        self.ask(ctx, model, panes);
        self.take_in_exports(model);
    }

    fn carry_out(&mut self, command: Command, model: &mut Model) {
        match command {
            Command::New => self.open_builtin(&BLANK, model),
            Command::Builtin(index) => {
                self.open_builtin(&BUILTINS[index], model);
                model.prefs.last_builtin = BUILTINS[index].title.to_owned();
            }
            Command::Open(path) => match self.arrived.take() {
                Some(document) => self.install(document, model),
                None => {
                    model.tell(format!("Opening {}…", path.display()));
                    self.read(Reading::Open, path);
                }
            },
            Command::Choose(purpose) => self.chooser = Some(Chooser::system(purpose, &model.document)),
            Command::TypePath(purpose) => self.chooser = Some(Chooser::typed(purpose, &model.document)),
            Command::Save => match model.document.path().map(Path::to_owned) {
                Some(path) => _ = self.save(&path, model).map_err(|error| model.complain(error)),
                None => self.carry_out(Command::Choose(Purpose::SaveAs), model),
            },
            Command::Quit => self.wants_to_quit = true,
        }
    }

    fn open_builtin(&mut self, builtin: &Builtin, model: &mut Model) {
        match builtin.open() {
            Ok(opened) => self.install(Document::new(opened, builtin.title.to_owned(), None), model),
            Err(error) => model.complain(error),
        }
    }

    fn install(&mut self, document: Document, model: &mut Model) {
        *self = Self { exports: std::mem::take(&mut self.exports), ..Self::new(&document) };
        model.open(document);
    }

    fn read(&mut self, reading: Reading, path: PathBuf) {
        self.reader.want(crate::serial::next(), |_| move |_: &Progress| Ok((reading, Document::open(&path))));
    }

    fn take_in_reading(&mut self, model: &mut Model) {
        self.reader.poll(std::time::Duration::ZERO);
        match self.reader.take() {
            None => {}
            Some((Reading::Open, Err(error))) => model.complain(error),
            Some((Reading::Reload { .. }, Err(error))) => {
                model.document.is_orphan = model.document.path().is_some_and(|path| !path.exists());
                model.complain(format!("Not reloaded. {error}"));
            }
            // The question comes after the reading, so that nobody gives up their edits for a file that will not open.
            Some((Reading::Open, Ok(document))) if model.document.has_unsaved_edits() => {
                (self.held, self.arrived) = (document.source.clone().map(Command::Open), Some(document));
            }
            Some((Reading::Open, Ok(document))) => self.install(document, model),
            Some((Reading::Reload { only_imports }, Ok(fresh))) => {
                self.is_behind = false;
                let before = model.document.scene.imports.clone();
                self.has_conflict |= model.document.reload(fresh, only_imports) == Reloaded::Conflict;
                if !self.has_conflict {
                    // Those that are read in another way than the file says have not been renewed.
                    let stale = before
                        .into_iter()
                        .enumerate()
                        .filter(|(index, old)| model.document.scene.imports.get(*index) == Some(old));
                    model.changed_imports.extend(stale.collect::<Vec<_>>());
                    self.watcher.follow(&model.document);
                    let part = if only_imports { "the imports of " } else { "" };
                    model.tell(format!("Reloaded {part}{}", model.document.title));
                }
            }
        }
    }

    fn save(&mut self, path: &Path, model: &mut Model) -> Result<(), FileError> {
        model.document.save(path)?;
        (self.watcher, self.is_behind) = (Watcher::new(&model.document), false);
        model.document.source.iter().for_each(|source| model.prefs.add_recent(source));
        model.tell(format!("Saved {}", path.display()));
        Ok(())
    }

    fn ask(&mut self, ctx: &egui::Context, model: &mut Model, panes: &[PaneContent]) {
        if let Some(mut chooser) = self.chooser.take() {
            match chooser.show(ctx) {
                Choice::Pending => self.chooser = Some(chooser),
                Choice::Cancelled => (self.held, self.arrived) = (None, None),
                Choice::Path(path) => {
                    if let Err(error) = self.use_path(chooser.purpose, path.clone(), model, panes) {
                        self.chooser = Some(chooser.again(&path, &error));
                    }
                }
            }
        } else if self.held.is_some() {
            let answer = if model.document.has_unsaved_edits() {
                prompts::unsaved(ctx, &model.document.title)
            } else {
                Some(Unsaved::Discard)
            };
            match answer {
                None => {}
                Some(Unsaved::Cancel) => (self.held, self.arrived) = (None, None),
                Some(Unsaved::Discard) => {
                    self.held.take().into_iter().for_each(|command| self.carry_out(command, model))
                }
                Some(Unsaved::Save) => {
                    self.carry_out(Command::Save, model);
                    // The file that was read may be the one that has just been written.
                    self.arrived = None;
                }
            }
        } else if self.has_conflict {
            let Some(answer) = prompts::conflict(ctx, &model.document.title) else { return };
            self.has_conflict = false;
            if let (Conflict::Reload, Some(source)) = (answer, model.document.source.clone()) {
                model.document.scene = model.document.saved().clone();
                self.read(Reading::Reload { only_imports: false }, source);
            }
        }
    }

    fn use_path(
        &mut self,
        purpose: Purpose,
        path: PathBuf,
        model: &mut Model,
        panes: &[PaneContent],
    ) -> Result<(), FileError> {
        let document = &model.document;
        let check_target = || check_not_a_source(&path, &document.source.clone().unwrap_or_default(), &document.scene);
        match purpose {
            Purpose::Open => {
                path.metadata().map_err(|error| FileError::io(&path, "read", &error))?;
                self.carry_out(Command::Open(path), model);
            }
            Purpose::SaveAs => self.save(&path, model)?,
            Purpose::ExportView => {
                check_picture_path(&path).and_then(|()| check_target())?;
                let panes = panes.to_vec();
                self.export(path, model, move |path| compose::picture(&panes).save(path, 2.0).map(|()| Vec::new()));
            }
            Purpose::ExportMesh(chosen) => {
                check_target()?;
                let is_as_chosen = extension_of(&path) == chosen.extension();
                let format = if is_as_chosen { chosen } else { MeshFormat::of(&path, document.scene.has_heights())? };
                // Baked afresh, so that the file is the one that `navscope bake` would write for this scene.
                let scene = document.scene.for_agent(document.agent());
                self.export(path, model, move |path| {
                    scene.bake().map_err(|error| FileError::new(path, error))?.export_as(path, format)
                });
            }
        }
        Ok(())
    }

    fn export(
        &mut self,
        path: PathBuf,
        model: &mut Model,
        write: impl FnOnce(&Path) -> Result<Vec<String>, FileError> + Send + 'static,
    ) {
        model.tell(format!("Writing {}…", path.display()));
        self.exports.push(std::thread::spawn(move || write(&path).map(|losses| (path, losses))));
    }

    fn take_in_exports(&mut self, model: &mut Model) {
        for export in self.exports.extract_if(.., |export| export.is_finished() || self.wants_to_quit) {
            match export.join() {
                Ok(Ok((path, losses))) if losses.is_empty() => model.tell(format!("Wrote {}", path.display())),
                Ok(Ok((path, losses))) => model.caution(format!("Wrote {}. {}", path.display(), losses.join(" "))),
                Ok(Err(error)) => model.complain(error),
                Err(_) => model.complain("The export stopped on an internal error."),
            }
        }
    }
}
