//! All that the program can export: a mesh in some format, or a mask.

use std::path::Path;

use super::MeshFormat;
use crate::files::{FileError, extension_of};
use crate::formats::Mask;
use crate::scene::Scene;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    Mesh(MeshFormat),
    Mask(Mask),
}

impl Export {
    pub const MASKS: [Self; 2] = [Self::Mask(Mask::KeepOut), Self::Mask(Mask::Speed)];

    pub fn all() -> impl Iterator<Item = Self> {
        MeshFormat::ALL.into_iter().map(Self::Mesh).chain(Self::MASKS)
    }

    /// Its name for `--format` and in the window's settings.
    pub fn key(self) -> &'static str {
        match self {
            Self::Mesh(format) => format.key(),
            Self::Mask(Mask::KeepOut) => "nav2-keepout",
            Self::Mask(Mask::Speed) => "nav2-speed",
        }
    }

    pub fn with_key(key: &str) -> Option<Self> {
        Self::all().find(|export| export.key().eq_ignore_ascii_case(key))
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Mesh(format) => format.title(),
            Self::Mask(Mask::KeepOut) => "Nav2 keep-out mask",
            Self::Mask(Mask::Speed) => "Nav2 speed mask",
        }
    }

    pub fn extension(self) -> &'static str {
        if let Self::Mesh(format) = self { format.extension() } else { "yaml" }
    }

    /// What follows the level's name in the name that is suggested for the file.
    pub fn suffix(self) -> &'static str {
        self.key().strip_prefix("nav2-").unwrap_or("navmesh")
    }

    /// What the extension names. That is the `chosen` one, if it has that extension.
    pub fn of(path: &Path, chosen: Option<Self>, scene: &Scene) -> Result<Self, FileError> {
        let extension = extension_of(path).replace("yml", "yaml");
        match chosen.into_iter().chain(Self::MASKS).find(|export| export.extension() == extension) {
            Some(export) => Ok(export),
            None => MeshFormat::of(path, scene.has_heights()).map(Self::Mesh),
        }
    }
}
