use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::FileError;
use crate::scene::Scene;

/// Writes beside `path` and then renames, so that a failure leaves an earlier file as it was.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), FileError> {
    let attempt = || {
        // A link is followed, and stays a link.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let earlier = fs::metadata(&target).ok();
        if earlier.as_ref().is_some_and(|facts| !facts.is_file() || facts.permissions().readonly()) {
            return Err(io::Error::other("it is read-only, or not a regular file"));
        }
        let folder = target
            .parent()
            .filter(|folder| folder.is_dir())
            .ok_or_else(|| io::Error::other("its folder does not exist"))?;
        let mut draft =
            tempfile::Builder::new().prefix(".navscope-").make_in(folder, |draft| fs::File::create_new(draft))?;
        let mut out = BufWriter::new(draft.as_file_mut());
        write(&mut out)?;
        out.into_inner()?.sync_all()?;
        if let Some(facts) = earlier {
            draft.as_file().set_permissions(facts.permissions())?;
        }
        draft.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|error| FileError::io(path, "written", &error))
}

/// Refuses to write a result over one of the files that it was made from.
pub fn check_not_a_source(out: &Path, file: &Path, scene: &Scene) -> Result<(), FileError> {
    let Ok(target) = out.canonicalize() else { return Ok(()) };
    let mut sources = scene.imported_files().cloned().chain(file.canonicalize());
    if sources.any(|source| source == target) {
        Err(FileError::new(out, "is a source of this scene, and will not be overwritten"))
    } else {
        Ok(())
    }
}
