//! The Python module. It converts arguments and results, and leaves all the work to the library.

mod agent;
mod convert;
mod crowd;
mod errors;
mod mesh;
mod picture;
mod query;
mod results;
mod scene;
mod threads;

/// Bake navigation meshes, find paths, step crowds, and find out why a path fails.
#[pyo3::pymodule(name = "navscope")]
mod module {
    #[pymodule_export]
    use crate::agent::Agent;
    #[pymodule_export]
    use crate::crowd::{AgentId, Crowd, ProfileId};
    #[pymodule_export]
    use crate::errors::{BakeError, Error, FileError};
    #[pymodule_export]
    use crate::mesh::NavMesh;
    #[pymodule_export]
    use crate::query::Query;
    #[pymodule_export]
    use crate::results::{Explanation, Hit, Link, OnLink, Path};
    #[pymodule_export]
    use crate::scene::{PieceId, Scene};
}
