//! Opening, saving, exporting and reloading, without ever losing an edit.

mod chooser;
mod exports;
mod imports;
mod prompts;
mod recovery;
mod reload;

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui_macroquad::egui;

use super::compose::PaneContent;
use super::document::{BLANK, BUILTINS, Builtin, Document, Draft};
use super::model::{Command, Model, OtherFile, Purpose};
use super::prefs::own_folder;
use super::worker::{Pace, Worker};
use crate::files::FileError;
use crate::open::level_under;
use crate::scene::Import;
use crate::world::Progress;
use chooser::{Choice, Chooser};
use exports::Exports;
use prompts::{Conflict, Recovery, Unsaved};
use recovery::{AbandonedDraft, Claim, DraftWriter};
use reload::Reloader;

/// A document that has been read, with its draft's file if it was recovered from one.
type Loaded = (Document, Option<Claim>);

/// An action that would discard unsaved edits, and so waits for the user's answer or for a save.
enum Pending {
    Command(Command),
    Loaded(Box<Loaded>),
}

pub struct Files {
    opener: Worker<u64, Result<Loaded, FileError>>,
    other_file: Worker<u64, Result<OtherFile, FileError>>,
    /// With the opening that it is for.
    level_under: Worker<u64, (u64, Result<Import, FileError>)>,
    reloader: Reloader,
    exports: Exports,
    draft_writer: DraftWriter,
    /// Unsaved edits from an earlier run, while the user is being asked whether to recover them.
    abandoned: Option<AbandonedDraft>,
    chooser: Option<Chooser>,
    pending: Option<Pending>,
    pub wants_to_quit: bool,
}

fn drafts_folder() -> Option<PathBuf> {
    Some(own_folder()?.join("unsaved"))
}

fn find_abandoned(document: &Document) -> Option<AbandonedDraft> {
    AbandonedDraft::find(&drafts_folder()?, document.source.as_deref())
}

fn other_file(path: &Path) -> Result<OtherFile, FileError> {
    let document = Document::open(path)?;
    document.scene.check_is_finite().map_err(|error| FileError::new(path, error))?;
    Ok(OtherFile { takes_the_agent: document.is_a_bare_level(), title: document.title, scene: document.scene })
}

impl Files {
    pub fn new(document: &Document) -> Self {
        Self {
            opener: Worker::new(Pace::LIVE),
            other_file: Worker::new(Pace::LIVE),
            level_under: Worker::new(Pace::LIVE),
            reloader: Reloader::new(document),
            exports: Exports::default(),
            draft_writer: DraftWriter::new(drafts_folder()),
            abandoned: find_abandoned(document),
            chooser: None,
            pending: None,
            wants_to_quit: false,
        }
    }

    pub fn is_asking(&self) -> bool {
        self.chooser.is_some() || self.pending.is_some() || self.abandoned.is_some() || self.reloader.has_conflict
    }

    /// Whether something may happen with no input: an answer from a system dialog, or a reload.
    pub fn must_be_polled(&mut self) -> bool {
        self.chooser.is_some() || self.reloader.is_expecting()
    }

    pub fn is_busy(&self) -> bool {
        self.opener.is_busy()
            || self.other_file.is_busy()
            || self.level_under.is_busy()
            || self.reloader.is_busy()
            || self.exports.is_busy()
            || self.draft_writer.is_busy()
    }

    pub fn update(&mut self, ctx: &egui::Context, model: &mut Model, panes: &[PaneContent]) {
        for command in std::mem::take(&mut model.commands) {
            let discards = matches!(command, Command::New | Command::Builtin(_) | Command::Quit);
            if discards && model.document.has_unsaved_edits() {
                (self.pending, self.chooser) = (Some(Pending::Command(command)), None);
            } else {
                self.carry_out(command, model);
            }
        }
        self.opener.poll(Duration::ZERO);
        match self.opener.take() {
            // The question comes after the reading, so that nobody gives up their edits for a file that will not open.
            Some(Ok(loaded)) if model.document.has_unsaved_edits() => {
                self.pending = Some(Pending::Loaded(loaded.into()))
            }
            Some(Ok(loaded)) => self.install(loaded, model),
            Some(Err(error)) => model.complain(error),
            None => {}
        }
        self.take_level_under(model);
        self.other_file.poll(Duration::ZERO);
        match self.other_file.take() {
            Some(Ok(file)) => model.compare_with(file),
            Some(Err(error)) => model.complain(error),
            None => {}
        }
        self.reloader.update(model);
        self.ask(ctx, model, panes);
        self.exports.report_finished(self.wants_to_quit, model);
        // Until then, it is not known which version of the level the user wants.
        if !self.is_asking() && !self.opener.is_busy() {
            self.exports.follow(model);
        }
        self.draft_writer.update(model);
        if self.wants_to_quit {
            self.draft_writer.close();
        }
    }

    fn carry_out(&mut self, command: Command, model: &mut Model) {
        match command {
            Command::New => self.open_builtin(&BLANK, model),
            Command::Builtin(index) => {
                self.open_builtin(&BUILTINS[index], model);
                model.prefs.last_builtin = BUILTINS[index].title.to_owned();
            }
            Command::Open(path) => {
                model.tell(format!("Opening {}…", path.display()));
                self.read(move || Ok((Document::open(&path)?, None)));
            }
            Command::Choose(purpose) => self.chooser = Some(Chooser::system(purpose, model)),
            Command::TypePath(purpose) => self.chooser = Some(Chooser::typed(purpose, model)),
            Command::Save => match model.document.path().map(Path::to_owned) {
                Some(path) => {
                    if let Err(error) = self.save(&path, model) {
                        self.chooser = Some(Chooser::typed(Purpose::SaveAs, model).again(&path, &error));
                    }
                }
                None => self.carry_out(Command::Choose(Purpose::SaveAs), model),
            },
            Command::ExportAgain => self.exports.again(model),
            Command::Follow(path, format) => {
                model.followers.insert(path.clone(), (format, model.export_choices()));
                self.exports.write(&path, format, model.export_choices(), model);
            }
            Command::Quit => self.wants_to_quit = true,
        }
    }

    fn open_builtin(&mut self, builtin: &Builtin, model: &mut Model) {
        match Document::of_builtin(builtin) {
            Ok(document) => self.install((document, None), model),
            Err(error) => model.complain(error),
        }
    }

    fn read(&mut self, read: impl FnOnce() -> Result<Loaded, FileError> + Send + 'static) {
        self.opener.want(crate::serial::next(), |_| move |_: &Progress| Ok(read()));
    }

    fn install(&mut self, (document, claim): Loaded, model: &mut Model) {
        self.opener.rest();
        (self.reloader, self.chooser, self.pending) = (Reloader::new(&document), None, None);
        model.open(document);
        if let Some(claim) = claim {
            self.draft_writer.adopt(claim);
            model.tell("Recovered your edits. They are not saved yet.");
        }
    }

    fn save(&mut self, path: &Path, model: &mut Model) -> Result<(), FileError> {
        model.document.save(path)?;
        self.reloader = Reloader::new(&model.document);
        model.document.source.iter().for_each(|source| model.prefs.add_recent(source));
        model.remember_level();
        self.exports.follow(model);
        model.tell(format!("Saved {}", path.display()));
        Ok(())
    }

    /// Shows the most urgent open question, so that there is only one at a time.
    fn ask(&mut self, ctx: &egui::Context, model: &mut Model, panes: &[PaneContent]) {
        if let Some(mut chooser) = self.chooser.take() {
            match chooser.show(ctx) {
                Choice::Pending => self.chooser = Some(chooser),
                Choice::Cancelled => self.pending = None,
                Choice::Path(path) => {
                    if let Err(error) = self.use_path(chooser.purpose, &path, model, panes) {
                        self.chooser = Some(chooser.again(&path, &error));
                    }
                }
            }
        } else if let Some(pending) = self.pending.take() {
            self.ask_to_save(ctx, pending, model);
        } else if let Some(abandoned) = self.abandoned.take() {
            self.offer(ctx, abandoned, model);
        } else if self.reloader.has_conflict
            && let Some(answer) = prompts::conflict(ctx, &model.document.title)
        {
            self.reloader.has_conflict = false;
            if let Conflict::Reload = answer {
                self.reloader.give_up_edits(&mut model.document);
            }
        }
    }

    fn ask_to_save(&mut self, ctx: &egui::Context, pending: Pending, model: &mut Model) {
        let is_unsaved = model.document.has_unsaved_edits();
        match (if is_unsaved { prompts::unsaved(ctx, &model.document.title) } else { Some(Unsaved::Discard) }, pending)
        {
            (None, pending) => self.pending = Some(pending),
            (Some(Unsaved::Cancel), _) => {}
            (Some(Unsaved::Discard), Pending::Command(command)) => self.carry_out(command, model),
            (Some(Unsaved::Discard), Pending::Loaded(loaded)) => self.install(*loaded, model),
            (Some(Unsaved::Save), pending) => {
                self.carry_out(Command::Save, model);
                // The file that was read may be the one that is being written, so it is read again.
                let path = match &pending {
                    Pending::Loaded(loaded) if loaded.1.is_none() => loaded.0.source.clone(),
                    _ => None,
                };
                self.pending = Some(path.map_or(pending, |path| Pending::Command(Command::Open(path))));
            }
        }
    }

    fn offer(&mut self, ctx: &egui::Context, abandoned: AbandonedDraft, model: &mut Model) {
        match prompts::recovery(ctx, &abandoned) {
            None => self.abandoned = Some(abandoned),
            Some(Recovery::Later) => self.exports.skip_catching_up(model),
            Some(Recovery::Discard) => {
                abandoned.claim.discard();
                self.abandoned = find_abandoned(&model.document);
            }
            Some(Recovery::Recover) => {
                model.tell(format!("Recovering {}…", abandoned.provenance.title));
                self.read(move || Ok((Draft::restore(&abandoned.claim.file)?, Some(abandoned.claim))));
            }
        }
    }

    fn take_level_under(&mut self, model: &mut Model) {
        self.level_under.poll(Duration::ZERO);
        match self.level_under.take() {
            Some((opening, Ok(level))) if opening == model.opening => {
                model.show_over(level);
                self.reloader = Reloader::new(&model.document);
            }
            Some((_, Err(error))) => model.complain(error),
            _ => {}
        }
    }

    fn use_path(
        &mut self,
        purpose: Purpose,
        path: &Path,
        model: &mut Model,
        panes: &[PaneContent],
    ) -> Result<(), FileError> {
        match purpose {
            Purpose::Open => {
                path.metadata().map_err(|error| FileError::io(path, "read", &error))?;
                self.carry_out(Command::Open(path.to_owned()), model);
                Ok(())
            }
            Purpose::Compare => {
                path.metadata().map_err(|error| FileError::io(path, "read", &error))?;
                let path = path.to_owned();
                self.other_file.want(crate::serial::next(), |_| move |_: &Progress| Ok(other_file(&path)));
                Ok(())
            }
            Purpose::LevelUnder => {
                path.metadata().map_err(|error| FileError::io(path, "read", &error))?;
                let path = path.to_owned();
                let opening = model.opening;
                let read = move |_: &Progress| Ok((opening, level_under(&path, &Import::default())));
                self.level_under.want(crate::serial::next(), |_| read);
                Ok(())
            }
            Purpose::SaveAs => self.save(path, model),
            Purpose::ExportReport => self.exports.report(path, model),
            Purpose::ExportView => self.exports.view(path, panes, model),
            Purpose::Export(format) => self.exports.first(path, format, model),
        }
    }
}
