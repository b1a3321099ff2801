//! Writing a result without harm to any other file.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use super::FileError;
use crate::scene::Scene;

/// How many symbolic links are followed, which is as many as Linux follows.
const MOST_LINKS: usize = 40;

/// Writes a draft and then renames it, so that a failure leaves an earlier file as it was. The draft has no name
/// while it is written, so a program that is stopped leaves nothing behind.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), FileError> {
    let attempt = || {
        let target = behind_links(path)?;
        let earlier = fs::metadata(&target).ok();
        if earlier.as_ref().is_some_and(|facts| !facts.is_file() || facts.permissions().readonly()) {
            return Err(io::Error::other("it is read-only, or not a regular file"));
        }
        let folder = target
            .parent()
            .filter(|folder| folder.is_dir())
            .ok_or_else(|| io::Error::other("its folder does not exist"))?;
        let mut out = BufWriter::new(tempfile::tempfile_in(folder)?);
        write(&mut out)?;
        let mut draft = out.into_inner()?;
        let named =
            tempfile::Builder::new().prefix(".navscope-").make_in(folder, |name| give_name(&mut draft, name))?;
        if let Some(facts) = earlier {
            fs::set_permissions(named.path(), facts.permissions())?;
        }
        named.persist(&target).map_err(|failure| failure.error)
    };
    attempt().map_err(|error| FileError::io(path, "written", &error))
}

/// The file that `path` leads to through symbolic links, even if it does not exist yet. Writing there keeps the links.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let last = std::iter::successors(Some(std::path::absolute(path)?), follow).take(MOST_LINKS).last();
    last.filter(|last| !last.is_symlink()).ok_or_else(|| io::Error::other("its links go round in a circle"))
}

/// Gives the unnamed draft a name. Only Linux can do that in place, and not on every disk; elsewhere it is copied.
fn give_name(draft: &mut File, name: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        draft.sync_all()?;
        let open = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(draft));
        if linkat(CWD, open, CWD, name, AtFlags::SYMLINK_FOLLOW).is_ok() {
            return Ok(());
        }
    }
    let mut copy = File::create_new(name)?;
    let copied = draft.rewind().and_then(|()| io::copy(draft, &mut copy)).and_then(|_| copy.sync_all());
    copied.inspect_err(|_| _ = fs::remove_file(name))
}

/// Refuses to write a result over the file that it was made from, or over any that the level refers to.
pub fn check_not_a_source(out: &Path, file: &Path, scene: &Scene) -> Result<(), FileError> {
    let Ok(target) = out.canonicalize() else { return Ok(()) };
    if scene.refers_to(&target) || file.canonicalize().is_ok_and(|file| file == target) {
        Err(FileError::new(out, "is a source of this scene, and will not be overwritten"))
    } else {
        Ok(())
    }
}
