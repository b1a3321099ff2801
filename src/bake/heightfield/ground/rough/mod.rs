//! Rough ground: leaves, rubble, scans, planks and ladders. It is judged in columns the size of a foot, so the work
//! follows the area and not the triangles. Only where the ground ends is a column cut by the true faces.
//!
//! ```text
//! columns --> floors --> treads --> bridges --> cut (walls and ledges) --> merge
//! ```

mod bridges;
mod columns;
mod cut;
mod floors;
mod ledges;
mod merge;
mod raster;
mod treads;

use glam::DVec2;

use super::divide::Rough;
use super::pieces::Pieces;
use crate::bake::heightfield::faces::Faces;
use crate::bake::{Phase, Stopwatch};
use crate::geometry::Bounds;
use columns::Columns;
use floors::Floors;
pub use raster::BLOCK;

/// Adds the walkable pieces of some blocks, measured from `centre`.
pub fn add_blocks(
    blocks: Vec<Rough>,
    window: Bounds,
    centre: DVec2,
    faces: &Faces,
    pieces: &mut Pieces,
    clock: &mut Stopwatch,
) {
    let columns = Columns::new(blocks, window, centre, faces);
    let mut floors = Floors::new(&columns);
    clock.lap(Phase::Columns);
    treads::drop_shallow_floors(&mut floors);
    bridges::reach_the_edges(&mut floors);
    bridges::bridge_grooves(&mut floors);
    clock.lap(Phase::Bridges);
    let shapes = cut::shapes(&floors, pieces);
    merge::add_pieces(&floors, &shapes, pieces);
    clock.lap(Phase::Filters);
}
