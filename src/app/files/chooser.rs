//! Asking for a path: with the system's dialog, or in a field.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use egui_macroquad::egui;
use rfd::FileDialog;

use super::prompts::modal;
use crate::app::model::{Model, Purpose};
use crate::app::named::Named;
use crate::app::theme;
use crate::files::FileError;
use crate::formats::{EXTENSIONS, Export};

/// On a desktop with no file dialog the answer looks like Cancel, but comes sooner than a person could click.
const TOO_QUICK_FOR_A_PERSON: Duration = Duration::from_millis(900);

pub enum Choice {
    Pending,
    Cancelled,
    Path(PathBuf),
}

pub struct Chooser {
    pub purpose: Purpose,
    /// The system dialog's answer, and when it was asked for.
    system: Option<(Receiver<Option<PathBuf>>, Instant)>,
    text: String,
    remark: Option<String>,
    /// The existing file that the user has been warned of.
    warned_of: Option<PathBuf>,
    is_new: bool,
}

/// The dialog's title, its button's label and the extensions that it offers.
fn wording(purpose: Purpose) -> (&'static str, &'static str, Vec<&'static str>) {
    match purpose {
        Purpose::Open => ("Open a level", "Open", EXTENSIONS.into()),
        Purpose::Compare => ("Compare with another level or mesh", "Compare", EXTENSIONS.into()),
        Purpose::LevelUnder => ("Show the mesh over its level", "Show", EXTENSIONS.into()),
        Purpose::SaveAs => ("Save the scene", "Save", vec!["toml", "json"]),
        Purpose::Export(mask @ Export::Mask(_)) => ("Export the mask", "Export", vec![mask.extension()]),
        Purpose::Export(format) => ("Export the mesh", "Export", vec![format.extension()]),
        Purpose::ExportReport => ("Save the report", "Save", vec!["html"]),
        Purpose::ExportView => ("Export the view", "Export", vec!["png", "svg"]),
    }
}

/// A dialog blocks whoever opens it. macOS only allows one on the main thread, so there it waits for the frame to end.
fn outside_the_frame(ask: impl FnOnce() + Send + 'static) {
    #[cfg(target_os = "macos")]
    dispatch2::DispatchQueue::main().exec_async(ask);
    #[cfg(not(target_os = "macos"))]
    std::thread::spawn(ask);
}

impl Chooser {
    pub fn typed(purpose: Purpose, model: &Model) -> Self {
        let document = &model.document;
        let beside_source = document.source.as_deref().and_then(Path::parent).map(Path::to_owned);
        let folder = beside_source.or_else(|| std::env::current_dir().ok());
        let stem = Path::new(&document.title).file_stem().unwrap_or_default().to_string_lossy();
        let stem = if document.source.is_some() { stem.into_owned() } else { stem.to_lowercase().replace(' ', "-") };
        let name = match purpose {
            Purpose::Open | Purpose::Compare | Purpose::LevelUnder => String::new(),
            Purpose::SaveAs => format!("{stem}.toml"),
            Purpose::Export(format) => format!("{stem}.{}.{}", format.suffix(), format.extension()),
            Purpose::ExportReport => format!("{stem}.findings.html"),
            Purpose::ExportView => format!("{stem}.view.png"),
        };
        let suggestion = match (purpose, &model.last_export) {
            (Purpose::Export(format), Some((last, old))) if old.suffix() == format.suffix() => {
                last.with_extension(format.extension())
            }
            (Purpose::Export(_), Some((last, _))) => last.with_file_name(name),
            _ => folder.unwrap_or_default().join(name),
        };
        let text = suggestion.to_string_lossy().into_owned();
        Self { purpose, system: None, text, remark: None, warned_of: None, is_new: true }
    }

    pub fn system(purpose: Purpose, model: &Model) -> Self {
        let (chooser, (title, _, extensions)) = (Self::typed(purpose, model), wording(purpose));
        let either_case: Vec<String> =
            extensions.iter().flat_map(|extension| [extension.to_string(), extension.to_uppercase()]).collect();
        let (suggestion, (sender, answer)) = (PathBuf::from(&chooser.text), mpsc::channel());
        outside_the_frame(move || {
            let dialog = FileDialog::new().set_title(title).add_filter(extensions.join(", "), &either_case);
            let _ = sender.send(match (purpose, suggestion.parent(), suggestion.file_name()) {
                (Purpose::Open | Purpose::Compare | Purpose::LevelUnder, ..) => {
                    dialog.set_directory(&suggestion).pick_file()
                }
                (_, Some(folder), Some(name)) => {
                    dialog.set_directory(folder).set_file_name(name.to_string_lossy()).save_file()
                }
                _ => dialog.save_file(),
            });
        });
        Self { system: Some((answer, Instant::now())), ..chooser }
    }

    /// Returns to the text field, showing `path` and what went wrong with it.
    pub fn again(self, path: &Path, error: &FileError) -> Self {
        let text = path.to_string_lossy().into_owned();
        Self { system: None, text, remark: Some(error.to_string()), warned_of: None, is_new: true, ..self }
    }

    pub fn show(&mut self, ctx: &egui::Context) -> Choice {
        let (title, verb, extensions) = wording(self.purpose);
        if let Some((dialog, since)) = &mut self.system {
            match dialog.try_recv() {
                Ok(Some(file)) if self.purpose.reads() || file.extension().is_some() => {
                    return Choice::Path(file);
                }
                Ok(Some(file)) => {
                    (self.text, self.system) = (file.to_string_lossy().into_owned(), None);
                    return self.accept();
                }
                Ok(None) if since.elapsed() > TOO_QUICK_FOR_A_PERSON => return Choice::Cancelled,
                Ok(None) | Err(TryRecvError::Disconnected) => self.system = None,
                Err(TryRecvError::Empty) => {
                    let wait = |ui: &mut egui::Ui| {
                        ui.label("Waiting for the file dialog…");
                        ui.button("Type a path instead").named("type a path").clicked()
                    };
                    let (prefers_typing, is_dismissed) = modal(ctx, title, wait);
                    self.system.take_if(|_| prefers_typing);
                    return if is_dismissed { Choice::Cancelled } else { Choice::Pending };
                }
            }
        }
        let (choice, is_dismissed) = modal(ctx, title, |ui| {
            ui.weak(format!("Type or paste a path: .{}", extensions.join(", .")));
            let mut field = egui::TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY).show(ui);
            if std::mem::take(&mut self.is_new) {
                field.response.request_focus();
                let end = egui::text::CCursor::new(self.text.chars().count());
                field.state.cursor.set_char_range(Some(egui::text::CCursorRange::one(end)));
                field.state.store(ctx, field.response.id);
            }
            let is_entered =
                field.response.named("path").lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
            self.remark.iter().for_each(|remark| _ = ui.colored_label(theme::TROUBLE, remark));
            ui.horizontal(|ui| {
                let verb =
                    if self.warned_of.as_ref().is_some_and(|warned| *warned == self.path()) { "Replace" } else { verb };
                match (theme::primary_button(ui, verb).clicked() || is_entered, ui.button("Cancel").clicked()) {
                    (true, _) => self.accept(),
                    (_, true) => Choice::Cancelled,
                    _ => Choice::Pending,
                }
            })
            .inner
        });
        if is_dismissed { Choice::Cancelled } else { choice }
    }

    /// The typed path. It may be written as a shell or a file manager would: in quotes, under `~`, or as a `file://`
    /// address.
    fn path(&self) -> PathBuf {
        let text = self.text.trim().trim_matches(['"', '\'']);
        let text = text.strip_prefix("file://").map_or_else(
            || text.to_owned(),
            |address| percent_encoding::percent_decode_str(address).decode_utf8_lossy().into_owned(),
        );
        let mut path = text
            .strip_prefix("~/")
            .zip(dirs::home_dir())
            .map_or_else(|| PathBuf::from(&text), |(rest, home)| home.join(rest));
        if !self.purpose.reads() && path.extension().is_none() && !path.is_dir() {
            path.set_extension(wording(self.purpose).2[0]);
        }
        path
    }

    fn accept(&mut self) -> Choice {
        let path = self.path();
        if self.purpose.reads() || !path.is_file() || self.warned_of.as_ref() == Some(&path) {
            return Choice::Path(path);
        }
        (self.remark, self.warned_of, self.is_new) =
            (Some(format!("{} exists. Replace it?", path.display())), Some(path), true);
        Choice::Pending
    }
}
