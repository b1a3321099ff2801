//! True distances from a few far-flung vertices to all the others.
//!
//! Two places are at least as far apart as their distances from any landmark differ. Among obstacles that says far
//! more than a straight line does. Distances take each link both ways, so that this holds for ways over links too.

use glam::Vec4;

use super::{Edge, KindId, NavMesh, Pockets, Spot, WayIn};
use crate::geometry::distance_to_segment;

pub const LANDMARKS: usize = 16;

/// Four landmarks to a vector.
pub type Distances = [Vec4; LANDMARKS / 4];

#[derive(Debug)]
pub struct Landmarks {
    pub pockets: Pockets,
    /// For each edge, its two vertices. One that is shut off in a pocket has a number past all `distances`.
    pub ends: Vec<[u32; 2]>,
    /// Each vertex's distances from the landmarks that it is joined to, or zeros if there are none.
    pub distances: Vec<Distances>,
    /// The factor on each kind of link with which they were measured, relative to the cost of plain ground.
    pub link_factors: Vec<(KindId, f64)>,
    /// `None` if all ground cost the same.
    pub priced: Option<Priced>,
}

/// The costs of the cheapest ways from the same landmarks, under one filter. They are near the truth, but no bounds.
#[derive(Debug)]
pub struct Priced {
    /// What each kind cost.
    pub costs: Vec<f64>,
    /// As lengths of plain ground.
    pub distances: Vec<Distances>,
}

/// Lower bounds on the distance to one goal.
pub struct LandmarkBounds<'a> {
    ends: &'a [[u32; 2]],
    distances: &'a [Distances],
    pub way_in: WayIn<'a>,
    /// The bounds aim at the goal, or at the mouth that shuts it off. That is no vertex, so its own distances are only
    /// known to lie between these.
    least: Distances,
    most: Distances,
    /// How far it is at least from there to the goal.
    beyond: f64,
}

impl Landmarks {
    /// `distances` are its own or the priced ones, by which ground at the goal costs `rate`.
    pub fn toward<'a>(
        &'a self,
        mesh: &'a NavMesh,
        goal: Spot,
        distances: &'a [Distances],
        rate: f64,
    ) -> LandmarkBounds<'a> {
        let way_in = self.pockets.way_to(mesh, goal.poly);
        let (mut least, mut most): (Distances, Distances) = (Default::default(), [Vec4::MAX; LANDMARKS / 4]);
        let mut narrow = |distances: Distances, away: f64| {
            let away = rate * away;
            for (slot, distance) in distances.into_iter().enumerate() {
                let reach = away as f32 + 8.0 * f32::EPSILON * (distance + away as f32);
                (least[slot], most[slot]) = (least[slot].max(distance - reach), most[slot].min(distance + reach));
            }
        };
        let at_ends = |edge: &Edge| self.ends[edge.number].map(|end| distances.get(end as usize).copied());
        if let Some(mouth) = &way_in.mouth {
            // The faces of a mesh that was read may not agree on their vertices, and then nothing is known.
            if let [Some(start), Some(end)] = at_ends(mouth) {
                narrow(
                    std::array::from_fn(|slot| start[slot].midpoint(end[slot])),
                    mouth.start.distance(mouth.end) / 2.0,
                );
            }
        } else {
            for edge in mesh.edges(goal.poly) {
                at_ends(&edge)[0].into_iter().for_each(|known| narrow(known, edge.start.distance(goal.at)));
            }
        }
        let beyond = way_in.mouth.map_or(0.0, |mouth| distance_to_segment(mouth.start, mouth.end, goal.at));
        LandmarkBounds { ends: &self.ends, distances, way_in, least, most, beyond }
    }
}

impl LandmarkBounds<'_> {
    /// Lower bounds on the distance to the goal from the start and the end of an edge.
    #[inline]
    pub fn at_ends(&self, edge: &Edge) -> [f64; 2] {
        let [start, end] = self.ends[edge.number];
        [self.at(start), self.at(end)]
    }

    /// A lower bound on the distance to the goal from any spot.
    pub fn at_spot(&self, mesh: &NavMesh, spot: Spot) -> f64 {
        let by_corner = |edge: Edge| self.at(self.ends[edge.number][0]) - edge.start.distance(spot.at);
        mesh.edges(spot.poly).map(by_corner).fold(0.0, f64::max)
    }

    #[inline]
    fn at(&self, vertex: u32) -> f64 {
        let Some(distances) = self.distances.get(vertex as usize) else { return 0.0 };
        let apart = |slot: usize| (self.least[slot] - distances[slot]).max(distances[slot] - self.most[slot]);
        let greatest = (0..LANDMARKS / 4).map(apart).fold(Vec4::ZERO, Vec4::max).max_element();
        // Less what rounding may have added.
        f64::from(greatest) * (1.0 - 1e-6) + self.beyond
    }
}
