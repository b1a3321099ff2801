//! The sorts of error that a program may want to tell apart.

/// What sort of thing went wrong. The error's own text has the detail.
///
/// ```
/// use navscope::{ErrorKind, NavMesh, Scene};
///
/// assert_eq!(Scene::open("nowhere.toml").unwrap_err().kind(), ErrorKind::NotFound);
/// assert_eq!(NavMesh::from_bytes(b"{").unwrap_err().kind(), ErrorKind::Malformed);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file, or one that a scene imports, does not exist.
    NotFound,
    /// It could not be read or written for another reason.
    Io,
    /// Its format is not one that this build knows, or it is of a newer version.
    Unsupported,
    /// Its contents are damaged, or are not what its format asks for.
    #[default]
    Malformed,
    /// A setting, a shape or a point cannot be used as it is.
    InvalidValue,
    /// The file, its imports or the bake would pass a limit on size.
    TooLarge,
}
