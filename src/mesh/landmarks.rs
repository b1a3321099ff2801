//! True distances from a few far-flung vertices to all the others.
//!
//! Two places are at least as far apart as their distances from any landmark differ. Among obstacles that says far
//! more than a straight line does.

use glam::Vec4;

use super::{Edge, Spot};

pub const LANDMARKS: usize = 16;

/// Four landmarks to a vector.
pub type Distances = [Vec4; LANDMARKS / 4];

#[derive(Debug)]
pub struct Landmarks {
    /// For each edge, its two vertices.
    pub ends: Vec<[u32; 2]>,
    /// Each vertex's distances from the landmarks of its own island, or zeros if that has none.
    pub distances: Vec<Distances>,
}

/// Lower bounds on the distance to one goal.
pub struct LandmarkBounds<'a> {
    landmarks: &'a Landmarks,
    /// The goal is no vertex, so its own distances are only known to lie between these.
    least: Distances,
    most: Distances,
}

impl Landmarks {
    /// `edges` are those of the goal's polygon.
    pub fn toward(&self, goal: Spot, edges: impl Iterator<Item = Edge>) -> LandmarkBounds<'_> {
        let (mut least, mut most): (Distances, Distances) = (Default::default(), [Vec4::MAX; LANDMARKS / 4]);
        for edge in edges {
            let away = edge.start.distance(goal.at) as f32;
            for (slot, distance) in self.distances[self.ends[edge.number][0] as usize].into_iter().enumerate() {
                let reach = away + 8.0 * f32::EPSILON * (distance + away);
                (least[slot], most[slot]) = (least[slot].max(distance - reach), most[slot].min(distance + reach));
            }
        }
        LandmarkBounds { landmarks: self, least, most }
    }
}

impl LandmarkBounds<'_> {
    /// Lower bounds on the distance to the goal from the start and the end of an edge on its island.
    #[inline]
    pub fn at_ends(&self, edge: &Edge) -> [f64; 2] {
        let [start, end] = self.landmarks.ends[edge.number];
        [self.at(start), self.at(end)]
    }

    #[inline]
    fn at(&self, vertex: u32) -> f64 {
        let distances = &self.landmarks.distances[vertex as usize];
        let apart = |slot: usize| (self.least[slot] - distances[slot]).max(distances[slot] - self.most[slot]);
        let greatest = (0..LANDMARKS / 4).map(apart).fold(Vec4::ZERO, Vec4::max).max_element();
        // Less what rounding may have added.
        f64::from(greatest) * (1.0 - 1e-6)
    }
}
