//! Step-by-step replays. They record the real algorithms, and hold no second copy of any.

mod annotations;
mod frame;
mod funnel;
mod search;
#[cfg(test)]
mod tests;
mod tile;

pub use frame::{Frame, Phase};
use glam::DVec3;

use crate::bake::TileJob;
use crate::geometry::Point;
use crate::mesh::NavMesh;
use crate::path::Query;
use frame::Recording;

pub struct Replay(Box<dyn Recording>);

impl Replay {
    /// Replays one phase of a tile's bake. In a heightfield it shows the layer that is nearest to `place`.
    pub fn of_tile(job: &TileJob, place: DVec3, phase: Phase) -> Self {
        Self(Box::new(tile::TileRecording::new(job, place, phase)))
    }

    /// Replays the search or the funnel of a query.
    pub fn of_query(mesh: &NavMesh, ends: [Point; 2], query: &Query, phase: Phase) -> Self {
        match phase {
            Phase::Funnel => Self(Box::new(funnel::FunnelRecording::new(mesh, ends, query))),
            _ => Self(Box::new(search::SearchRecording::new(mesh, ends, query))),
        }
    }

    /// Step 0 is how things stand before the first step.
    pub fn last_step(&self) -> usize {
        self.0.len() - 1
    }

    pub fn frame(&self, step: usize) -> Frame {
        self.0.frame(step.min(self.last_step()))
    }
}
