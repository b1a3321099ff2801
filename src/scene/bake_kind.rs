//! The three ways in which a scene becomes a mesh, and what differs between them.

use super::{Agent, Traversal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BakeKind {
    /// Flat shapes, by booleans.
    Planar,
    /// Triangles, terrain or storeys.
    Heightfield,
    /// A navmesh that was read from a file, and is used as it is.
    Finished,
}

impl BakeKind {
    /// The name of the kind in JSON output.
    pub fn key(self) -> &'static str {
        ["planar", "heightfield", "finished"][self as usize]
    }

    pub fn is_heightfield(self) -> bool {
        self == Self::Heightfield
    }

    /// Whether the mesh is used as it is. Such a mesh has no stages, takes no shapes and does not depend on the agent.
    pub fn is_finished(self) -> bool {
        self == Self::Finished
    }

    /// The agent's limits that shape the mesh. Any that do not are 0.
    pub fn limits_of(self, agent @ Agent { radius, height, max_climb, max_slope, .. }: Agent) -> [f64; 5] {
        match self {
            Self::Planar => [radius, height, agent.headroom(), max_climb, 0.0],
            Self::Heightfield => [radius, height, agent.headroom(), max_climb, max_slope],
            Self::Finished => [0.0; 5],
        }
    }

    /// The sorts of link that are generated for an agent.
    pub fn traversals_of(self, agent: Agent) -> impl Iterator<Item = Traversal> {
        Traversal::ALL
            .into_iter()
            .filter(move |&traversal| self.is_heightfield() && agent.link_limits()[traversal as usize] > 0.0)
    }

    /// The default for `min_island_area`. A 3D level has many islands that nobody wants: tables, sills and posts.
    pub fn least_island_area(self, agent: Agent) -> f64 {
        if self.is_heightfield() { agent.height.powi(2) / 2.0 } else { 0.0 }
    }
}
