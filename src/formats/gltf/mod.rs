//! glTF 2.0. Writing it needs no further crate.

#[cfg(feature = "formats")]
mod read;
mod write;

#[cfg(feature = "app")]
pub use read::paints::paints;
#[cfg(feature = "formats")]
pub use read::{read, with_extras};
pub use write::write;
