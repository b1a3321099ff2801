//! Navigation meshes: bake them, search them, and keep them up to date as a level changes.
//!
//! ```text
//! shapes --> outlines --> ear clipping --> Delaunay flips --> Hertel-Mehlhorn --> tiles
//! tiles --> NavMesh --> A* or exact search --> funnel --> Path
//! ```
//!
//! ```
//! use navscope::{Piece, Scene, Shape, Status};
//!
//! let mut scene = Scene::default();
//! scene.add(Piece::floor(Shape::rectangle([0.0, 0.0], [20.0, 10.0], 0.0)));
//! scene.add(Piece::obstacle(Shape::circle([0.0, 0.0], 2.0)));
//! let path = scene.bake()?.find_path([-8.0, 0.0, 0.0], [8.0, 0.0, 0.0]);
//! assert_eq!(path.status, Status::Complete);
//! assert!(path.length > 16.0);
//! # Ok::<(), navscope::BakeError>(())
//! ```
//!
//! Space is right-handed with Y up, and the ground is the XZ plane. [`Scene::open`] reads a file, [`World`] rebakes
//! only what an edit touches, [`NavMesh`] answers queries, and a [`Crowd`] walks on it.
//!
//! Both features are on by default. `formats` reads glTF, FBX, PLY, SVG, Tiled maps, images and ROS maps, and `app` is the window
//! and the command line. Without them the crate also builds for `wasm32-unknown-unknown`.

// The program uses more of the core than the library offers.
#![cfg_attr(not(feature = "app"), allow(dead_code, unused_imports))]

#[cfg(feature = "app")]
mod app;
mod bake;
#[cfg(feature = "app")]
mod cli;
mod clock;
mod crowd;
mod diagnose;
mod error_kind;
mod files;
mod formats;
mod geometry;
mod mesh;
mod open;
#[cfg(feature = "app")]
mod overlay;
mod path;
mod scene;
mod serial;
#[cfg(test)]
mod testing;
mod watch;
mod words;
mod world;

pub use crowd::{AgentId, AgentState, Crowd, OnLink, Outcome, ProfileId};
pub use diagnose::{
    Advice, Cause, Change, ChangeKind, Difference, Door, Explanation, Fix, Island, ProbeChange, Reach, Remedy, Stake,
    StoreyChange,
};
pub use error_kind::ErrorKind;
pub use files::FileError;
pub use formats::MeshFormat;
pub use geometry::{IntoPoint, Point};
pub use mesh::{Defect, Hit, Location, NavMesh, PolygonId};
pub use path::{Filter, Filtered, MeshLink, Path, PathLink, Planner, Query, Status};
pub use scene::{
    Agent, BakeError, BakeSettings, Chunk, ExploreSettings, Generator, Link, LinkId, Mark, Method, Piece, PieceId,
    Role, Scene, Shape, TriangleMesh, TriangleMeshId,
};
pub use world::World;

/// Runs the examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/engines.md")]
struct Manual;

/// What this package's own program and benchmarks call. It is no part of the library's interface.
#[cfg(feature = "app")]
#[doc(hidden)]
pub mod internal {
    pub use crate::cli::main;
    pub use crate::overlay::LiveDrawing;
}
