//! The names of files.

use std::path::{Path, PathBuf};

use super::error::Fault;

/// In lower case, and empty if there is none.
pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The same for every way of spelling one file.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

/// The file that `holder` refers to as `name`, which may have been written on any system.
pub fn beside(holder: &Path, name: &str) -> Result<PathBuf, Fault> {
    let name = name.replace('\\', "/");
    if name.starts_with("//") || name.contains("://") {
        return Err(Fault::whole(format!(
            "{} is on a network, and only local files are read",
            crate::words::quoted(&name)
        )));
    }
    Ok(holder.parent().unwrap_or(Path::new("")).join(name))
}
