//! Opening, saving, exporting and reloading, without ever losing an edit.

mod chooser;
mod exports;
mod imports;
mod prompts;
mod recovery;
mod reload;
mod watcher;

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui_macroquad::egui;

use super::compose::PaneContent;
use super::document::{BLANK, BUILTINS, Builtin, Document, Draft};
use super::model::{Command, Model, Purpose};
use super::prefs::own_folder;
use super::worker::{Pace, Worker};
use crate::files::FileError;
use crate::world::Progress;
use chooser::{Choice, Chooser};
use exports::Exports;
use prompts::{Conflict, Recovery, Unsaved};
use recovery::{AbandonedDraft, Claim, DraftWriter};
use reload::Reloader;

/// A level that has been read. One that was recovered comes with its draft.
type Arrival = (Document, Option<Claim>);

/// What would discard unsaved edits, and waits for the user's word or for a save.
enum Held {
    Command(Command),
    Arrival(Box<Arrival>),
}

pub struct Files {
    opener: Worker<u64, Result<Arrival, FileError>>,
    reloader: Reloader,
    exports: Exports,
    keeper: DraftWriter,
    /// Edits from an earlier run, while they are on offer.
    orphan: Option<AbandonedDraft>,
    chooser: Option<Chooser>,
    held: Option<Held>,
    pub wants_to_quit: bool,
}

fn drafts_folder() -> Option<PathBuf> {
    Some(own_folder()?.join("unsaved"))
}

fn find_orphan(document: &Document) -> Option<AbandonedDraft> {
    AbandonedDraft::find(&drafts_folder()?, document.source.as_deref())
}

impl Files {
    pub fn new(document: &Document) -> Self {
        Self {
            opener: Worker::new(Pace::LIVE),
            reloader: Reloader::new(document),
            exports: Exports::default(),
            keeper: DraftWriter::new(drafts_folder()),
            orphan: find_orphan(document),
            chooser: None,
            held: None,
            wants_to_quit: false,
        }
    }

    pub fn is_asking(&self) -> bool {
        self.chooser.is_some() || self.held.is_some() || self.orphan.is_some() || self.reloader.has_conflict
    }

    pub fn is_busy(&self) -> bool {
        self.opener.is_busy() || self.reloader.is_busy() || self.exports.is_busy() || self.keeper.is_busy()
    }

    pub fn update(&mut self, ctx: &egui::Context, model: &mut Model, panes: &[PaneContent]) {
        for command in std::mem::take(&mut model.commands) {
            let discards = matches!(command, Command::New | Command::Builtin(_) | Command::Quit);
            if discards && model.document.has_unsaved_edits() {
                (self.held, self.chooser) = (Some(Held::Command(command)), None);
            } else {
                self.carry_out(command, model);
            }
        }
        self.opener.poll(Duration::ZERO);
        match self.opener.take() {
            // The question comes after the reading, so that nobody gives up their edits for a file that will not open.
            Some(Ok(arrival)) if model.document.has_unsaved_edits() => self.held = Some(Held::Arrival(arrival.into())),
            Some(Ok(arrival)) => self.install(arrival, model),
            Some(Err(error)) => model.complain(error),
            None => {}
        }
        self.reloader.update(model);
        self.ask(ctx, model, panes);
        self.exports.take_in(self.wants_to_quit, model);
        self.keeper.update(model);
        if self.wants_to_quit {
            self.keeper.close();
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
            Command::ExportAgain => match model.last_export.clone() {
                Some((path, format)) => {
                    self.exports.mesh(&path, format, model).unwrap_or_else(|error| model.complain(error))
                }
                None => model.tell("Choose a format first, in File > Export mesh."),
            },
            Command::Quit => self.wants_to_quit = true,
        }
    }

    fn open_builtin(&mut self, builtin: &Builtin, model: &mut Model) {
        match Document::of_builtin(builtin) {
            Ok(document) => self.install((document, None), model),
            Err(error) => model.complain(error),
        }
    }

    fn read(&mut self, read: impl FnOnce() -> Result<Arrival, FileError> + Send + 'static) {
        self.opener.want(crate::serial::next(), |_| move |_: &Progress| Ok(read()));
    }

    fn install(&mut self, (document, claim): Arrival, model: &mut Model) {
        self.opener.rest();
        (self.reloader, self.chooser, self.held) = (Reloader::new(&document), None, None);
        model.open(document);
        if let Some(claim) = claim {
            self.keeper.adopt(claim);
            model.tell("Recovered your edits. They are not saved yet.");
        }
    }

    fn save(&mut self, path: &Path, model: &mut Model) -> Result<(), FileError> {
        model.document.save(path)?;
        self.reloader = Reloader::new(&model.document);
        model.document.source.iter().for_each(|source| model.prefs.add_recent(source));
        model.tell(format!("Saved {}", path.display()));
        Ok(())
    }

    /// One question at a time.
    fn ask(&mut self, ctx: &egui::Context, model: &mut Model, panes: &[PaneContent]) {
        if let Some(mut chooser) = self.chooser.take() {
            match chooser.show(ctx) {
                Choice::Pending => self.chooser = Some(chooser),
                Choice::Cancelled => self.held = None,
                Choice::Path(path) => {
                    if let Err(error) = self.use_path(chooser.purpose, &path, model, panes) {
                        self.chooser = Some(chooser.again(&path, &error));
                    }
                }
            }
        } else if let Some(held) = self.held.take() {
            self.ask_to_save(ctx, held, model);
        } else if let Some(orphan) = self.orphan.take() {
            self.offer(ctx, orphan, model);
        } else if self.reloader.has_conflict
            && let Some(answer) = prompts::conflict(ctx, &model.document.title)
        {
            self.reloader.has_conflict = false;
            if let Conflict::Reload = answer {
                self.reloader.give_up_edits(&mut model.document);
            }
        }
    }

    fn ask_to_save(&mut self, ctx: &egui::Context, held: Held, model: &mut Model) {
        let is_unsaved = model.document.has_unsaved_edits();
        match (if is_unsaved { prompts::unsaved(ctx, &model.document.title) } else { Some(Unsaved::Discard) }, held) {
            (None, held) => self.held = Some(held),
            (Some(Unsaved::Cancel), _) => {}
            (Some(Unsaved::Discard), Held::Command(command)) => self.carry_out(command, model),
            (Some(Unsaved::Discard), Held::Arrival(arrival)) => self.install(*arrival, model),
            (Some(Unsaved::Save), held) => {
                self.carry_out(Command::Save, model);
                // The file that was read may be the one that is being written, so it is read again.
                let path = match &held {
                    Held::Arrival(arrival) if arrival.1.is_none() => arrival.0.source.clone(),
                    _ => None,
                };
                self.held = Some(path.map_or(held, |path| Held::Command(Command::Open(path))));
            }
        }
    }

    fn offer(&mut self, ctx: &egui::Context, orphan: AbandonedDraft, model: &mut Model) {
        match prompts::recovery(ctx, &orphan) {
            None => self.orphan = Some(orphan),
            Some(Recovery::Later) => {}
            Some(Recovery::Discard) => {
                orphan.claim.discard();
                self.orphan = find_orphan(&model.document);
            }
            Some(Recovery::Recover) => {
                model.tell(format!("Recovering {}…", orphan.provenance.title));
                self.read(move || Ok((Draft::restore(&orphan.claim.file)?, Some(orphan.claim))));
            }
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
            Purpose::SaveAs => self.save(path, model),
            Purpose::ExportView => self.exports.view(path, panes, model),
            Purpose::ExportMesh(format) => self.exports.mesh(path, format, model),
        }
    }
}
