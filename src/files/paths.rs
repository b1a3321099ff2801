//! Comparing paths, and finding the files that other files refer to.

use std::path::{Path, PathBuf};

use super::error::Fault;

/// The extension in lower case. It is empty if there is none.
pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A path that is the same for every way of spelling one file.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

/// The file that `holder` refers to as `name`, which may have been written on any system.
pub fn beside(holder: &Path, name: &str) -> Result<PathBuf, Fault> {
    let slashed = name.replace('\\', "/");
    if slashed.starts_with("//") || slashed.contains("://") {
        return Err(Fault::whole(format!(
            "{} is on a network, and only local files are read",
            crate::words::quoted(name)
        )));
    }
    Ok(holder.parent().unwrap_or(Path::new("")).join(slashed))
}

/// The files that an address in `holder` may mean. Some tools encode a name for the web, and some do not.
#[cfg(feature = "formats")]
pub fn addressed(holder: &Path, address: &str) -> Vec<PathBuf> {
    let address = address.strip_prefix("file://").unwrap_or(address);
    if address.starts_with("data:") || address.starts_with('#') {
        return Vec::new();
    }
    let decoded = percent_encoding::percent_decode_str(address).decode_utf8_lossy();
    [address, decoded.split('#').next().unwrap_or_default()].iter().flat_map(|name| beside(holder, name)).collect()
}
