//! What a file says of one material's colour.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec3;

use crate::files::text;

/// Its colours are linear.
pub struct Paint {
    pub material: String,
    /// For when it has no texture, or that cannot be read.
    pub color: Option<Vec3>,
    pub texture: Option<Texture>,
    /// The factor on the texture.
    pub tint: Vec3,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Texture {
    Embedded(Arc<[u8]>),
    /// The places where it may be, the likeliest first.
    File(Vec<PathBuf>),
}

impl Texture {
    pub fn bytes(&self) -> Option<Cow<'_, [u8]>> {
        match self {
            Self::Embedded(bytes) => Some(Cow::Borrowed(bytes)),
            Self::File(places) => {
                places.iter().find_map(|it| text::read_bytes(it, text::MAX_FILE_MEGABYTES).ok()).map(Cow::Owned)
            }
        }
    }
}
