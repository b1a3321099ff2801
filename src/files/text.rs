//! Reading files within a size limit, and decoding text in whatever way an editor saved it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::FileError;
use super::error::Fault;
use crate::error_kind::ErrorKind;

pub const MAX_FILE_MEGABYTES: u64 = 100;
/// The limit for 3D levels and images.
pub const MAX_MODEL_MEGABYTES: u64 = 2_000;

/// A file's text with `\n` at each line's end.
#[derive(Clone, Debug, Default)]
pub struct Text {
    pub content: String,
    pub had_crlf: bool,
    /// Whether U+FFFD stands for any bytes that were not text.
    had_stray_bytes: bool,
}

impl Text {
    /// Refuses bytes that are not text. Saving the file again would lose them.
    pub fn check_is_whole(&self) -> Result<(), Fault> {
        let stray = self.content.find(|character| character == '\0' || self.had_stray_bytes && character == '\u{fffd}');
        stray.map_or(Ok(()), |at| {
            Err(Fault::at(line_of(&self.content, at), "is not UTF-8 text; save the file as UTF-8"))
        })
    }
}

pub fn read(path: &Path) -> Result<Text, FileError> {
    Ok(decode(&read_bytes(path, MAX_FILE_MEGABYTES)?))
}

/// Reads only a regular file, since a device or a pipe named by a scene could block for ever.
pub fn read_bytes(path: &Path, most_megabytes: u64) -> Result<Vec<u8>, FileError> {
    match path.metadata().map_err(|error| FileError::io(path, "read", &error))? {
        facts if facts.is_dir() => Err(FileError::new(path, "is a folder, not a file").of_kind(ErrorKind::Io)),
        facts if !facts.is_file() => Err(FileError::new(path, "is not a regular file").of_kind(ErrorKind::Io)),
        facts if facts.len() > most_megabytes * 1_000_000 => Err(too_large(path, most_megabytes)),
        _ => read_up_to(path, most_megabytes),
    }
}

/// Like [`read`], but the path may also be a pipe.
pub fn read_stream(path: &Path) -> Result<Text, FileError> {
    Ok(decode(&read_up_to(path, MAX_FILE_MEGABYTES)?))
}

fn read_up_to(path: &Path, megabytes: u64) -> Result<Vec<u8>, FileError> {
    let limit = megabytes * 1_000_000;
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|error| FileError::io(path, "read", &error))?;
    if bytes.len() as u64 > limit { Err(too_large(path, megabytes)) } else { Ok(bytes) }
}

fn too_large(path: &Path, megabytes: u64) -> FileError {
    FileError::new(path, format!("is larger than the limit of {} MB", crate::words::grouped(megabytes as usize)))
        .of_kind(ErrorKind::TooLarge)
}

/// Decodes UTF-8, or the encoding that a byte order mark names.
pub fn decode(bytes: &[u8]) -> Text {
    let (decoded, _, had_stray_bytes) = encoding_rs::UTF_8.decode(bytes);
    let decoded = decoded.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\0']);
    let content = if decoded.contains('\r') {
        decoded.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
    } else {
        decoded.to_owned()
    };
    Text { content, had_crlf: decoded.contains("\r\n"), had_stray_bytes }
}

/// The line that a byte is on, counting from 1.
pub fn line_of(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// The lines that are not blank, each with its number.
pub fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty())
}
