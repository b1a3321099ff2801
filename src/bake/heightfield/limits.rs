//! The lengths by which an agent judges the ground.

use crate::scene::{Recipe, Scene};

/// Edges that lie this close together touch. It is well above what cutting shaves off.
pub const TOUCHING: f64 = 2.5e-4;
/// A face this near to an edge stands on it. That is enough to take in all the edges that touch.
pub const ON_THE_EDGE: f64 = 1.5 * TOUCHING;

/// Each length follows from one of the agent's own limits, in such a way that a more able agent never loses a route.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// Heights that differ by no more than this are the same. It covers the rounding of a file's numbers.
    pub slack: f64,
    /// The headroom that is enough.
    pub height: f64,
    /// The highest step from one floor onto another.
    pub climb: f64,
    /// The highest thing that is stepped over. That is never more than the agent is tall, however well it climbs.
    pub clearance: f64,
    /// The least y of the unit normal of walkable ground.
    pub least_rise: f64,
    pub is_two_sided: bool,
    /// The widest gap that is walked over, whatever is in it.
    pub gap: f64,
    /// The widest hole that is walked over, measured the longest way across.
    pub hole: f64,
    /// The widest groove or sloping riser that is walked over.
    pub stride: f64,
    /// The least depth of ground that holds a foot.
    pub tread: f64,
    /// How far behind a step its tread is looked for.
    pub tread_reach: f64,
}

impl Limits {
    pub fn of(scene: &Scene) -> Self {
        let agent = scene.agent;
        let ends = scene.models().flat_map(|model| [model.volume.min.y, model.volume.max.y]);
        let farthest = ends.fold(0.0, |farthest, end| end.abs().max(farthest));
        let slack = (2.0 * TOUCHING + farthest * 4.0 * f64::from(f32::EPSILON)).min(agent.height / 8.0);
        // A tile of terrain generates every chunk that these lengths reach, so they are capped for a giant agent.
        let size = agent.height.min(if scene.has_built_in_terrain() { Recipe::MOST_RADIUS / 4.0 } else { f64::MAX });
        let pace = agent.max_climb.min(size);
        let gap = (pace / 3.0).max(8.0 * TOUCHING) + TOUCHING;
        let stride = (1.5 * pace).max(gap);
        Self {
            slack,
            height: agent.height - slack,
            climb: agent.max_climb + slack,
            clearance: (agent.max_climb + slack).min(agent.height - 2.0 * slack),
            least_rise: agent.least_rise(),
            is_two_sided: scene.is_two_sided,
            gap,
            hole: (0.75 * pace).max(gap),
            stride,
            tread: size / 20.0,
            tread_reach: stride + size / 4.0,
        }
    }

    /// How far away a face can still decide whether a place is a wall.
    pub fn reach(&self) -> f64 {
        self.stride + self.tread_reach
    }
}
