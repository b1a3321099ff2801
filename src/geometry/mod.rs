//! Geometry shared by everything else: the lattice, predicates, booleans and spatial indexes.
//!
//! A 2D vector's `(x, y)` is the world's `(x, z)`. "Left" and "counter-clockwise" are meant as in mathematics, with
//! `y` pointing up, and a filled ring has its inside on the left.

mod alike;
mod axes;
pub mod boolean;
mod boundary_edge;
mod bounds;
pub mod convex;
mod edge_union;
mod grid;
pub mod hull;
mod index;
mod interval;
pub mod lattice;
mod plane;
mod point;
mod ring;
pub mod space;
mod tree;
mod union_find;
mod wall_lines;

pub use alike::first_alike;
pub use axes::Axes;
pub use boundary_edge::BoundaryEdge;
pub use bounds::Bounds;
pub use edge_union::EdgeUnion;
pub use grid::{TileCoord, TileGrid};
pub use index::BoxIndex;
pub use interval::{Interval, Linear};
pub use plane::{
    NEAR, Side, closest_on_segment, contains, crossing, cycle, distance_to_ring, distance_to_segment, douglas_peucker,
    ears, polyline_length, segments_cross, side, signed_area, touching,
};
pub use point::{IntoPoint, Point};
pub use ring::Ring;
pub use tree::{TriangleRun, TriangleTree, VolumeTree, in_order};
pub use union_find::UnionFind;
pub use wall_lines::{SavedWalls, WallLines};
