//! The things that can be shown or hidden.

use std::collections::BTreeSet;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::Ink;
use crate::bake::Stage;
use crate::diagnose::Phase;
use crate::scene::Scene;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    Level,
    Source,
    FloorBorder,
    Obstacles,
    Margin,
    Areas,
    Links,
    Walkable,
    Ears,
    Flipped,
    Merged,
    Twins,
    Removed,
    Kept,
    Islands,
    Tiles,
    Clearance,
    Explored,
    Corridor,
    NodePath,
    FunnelPath,
    ExactPath,
    Probes,
    Defects,
    Unknown,
    Filters,
    Spans,
    Layers,
    Erosion,
    Traced,
}

pub type Layers = BTreeSet<Layer>;

impl Layer {
    pub fn defaults() -> Layers {
        use Layer::*;
        [
            Level,
            Source,
            Defects,
            Unknown,
            FloorBorder,
            Obstacles,
            Margin,
            Areas,
            Links,
            Walkable,
            Merged,
            Corridor,
            NodePath,
            FunnelPath,
        ]
        .into()
    }

    /// The stage of triangles that it needs, which is only kept when something does.
    pub fn triangles(self) -> Option<Stage> {
        match self {
            Self::Ears => Some(Stage::Ears),
            Self::Flipped | Self::Removed => Some(Stage::Flipped),
            _ => None,
        }
    }

    /// Whether it shows a stage of a heightfield's ground, in place of the mesh.
    pub fn is_of_the_ground(self) -> bool {
        matches!(self, Self::Spans | Self::Filters | Self::Erosion | Self::Layers)
    }

    /// Whether it has anything to show for a bake by heightfield, or for a planar one.
    pub fn applies(self, is_heightfield: bool) -> bool {
        match self {
            Self::FloorBorder | Self::Margin | Self::Source | Self::Defects => !is_heightfield,
            _ => is_heightfield || !(self.is_of_the_ground() || matches!(self, Self::Level | Self::Traced)),
        }
    }

    /// Whether a scene can have anything for it to show.
    pub fn is_offered_for(self, scene: &Scene) -> bool {
        use Layer::*;
        let is_of_a_bake =
            matches!(self, FloorBorder | Obstacles | Margin | Ears | Flipped | Removed | Kept | Tiles | Clearance);
        self.applies(scene.is_baked_by_heightfield())
            && match self {
                Unknown => scene.is_on_demand(),
                Source => scene.artwork().next().is_some(),
                Defects => scene.finished().is_some(),
                _ => !is_of_a_bake || scene.finished().is_none(),
            }
    }

    /// Those of `layers` that are drawn.
    pub fn drawn(layers: &Layers, is_heightfield: bool) -> Layers {
        use Layer::*;
        let has_ground_stage = is_heightfield && layers.iter().any(|layer| layer.is_of_the_ground());
        let stays = |layer: &Self| {
            !has_ground_stage || layer.is_of_the_ground() || matches!(layer, Level | Obstacles | Tiles | FunnelPath)
        };
        // An outline has no polygons yet for a search to go through.
        let is_bare = layers.contains(&Traced) && [Ears, Flipped, Merged].iter().all(|edges| !layers.contains(edges));
        let is_early = |layer: &Self| is_bare && matches!(layer, Corridor | NodePath);
        layers
            .iter()
            .copied()
            .filter(|layer| layer.applies(is_heightfield) && stays(layer) && !is_early(layer))
            .collect()
    }

    pub fn is_of_the_route(self) -> bool {
        matches!(self, Self::Explored | Self::Corridor | Self::NodePath | Self::FunnelPath | Self::ExactPath)
    }

    /// Whether it is drawn under a replay, which shows the rest in its own way.
    pub fn stays_in_replay(self, phase: Phase) -> bool {
        use Layer::*;
        matches!(self, Level | FloorBorder | Obstacles | Margin | Areas | Tiles)
            || !phase.is_of_the_bake() && matches!(self, Links | Walkable | Ears | Flipped | Merged)
    }

    /// Its name, the ink that stands for it, and what it shows.
    pub fn legend(self) -> (&'static str, Ink, &'static str) {
        match self {
            Self::Level => {
                ("Level", Ink::Level, "The level's own triangles, tinted where they are too steep to walk on.")
            }
            Self::Source => (
                "Source picture",
                Ink::Source,
                "The image, drawing or tiles that the level was read from. It is shown from above.",
            ),
            Self::Defects => ("Defects", Ink::Pin, "T-junctions, overlaps, and faces that are flipped or dented."),
            Self::Unknown => (
                "Frontiers",
                Ink::Frontier,
                "Where known ground runs up to ground that is not baked yet, which is hatched.",
            ),
            Self::Spans => ("Spans", Ink::Span, "Where narrow gaps, grooves and sloping risers are walked over."),
            Self::Filters => ("Filters", Ink::TooSteep, "What slope, headroom, walls and closed solids each remove."),
            Self::Erosion => ("Erosion", Ink::Eroded, "What the agent's radius takes from walls and ledges."),
            Self::Layers => {
                ("Layers", Ink::Island(0), "The ground of each tile, split so that no part lies over itself.")
            }
            Self::Traced => ("Exact outline", Ink::Traced, "The outline before it was simplified."),
            Self::FloorBorder => ("Floor border", Ink::FloorBorder, "The edge of the floors, taken together."),
            Self::Obstacles => {
                ("Obstacles", Ink::Obstacle, "Solid where they block this agent; dashed where it gets over or under.")
            }
            Self::Margin => (
                "Radius margin",
                Ink::Margin,
                "Floor that the agent's centre cannot reach, because its body would touch a wall.",
            ),
            Self::Areas => ("Areas", Ink::Area(0), "Ground with a name and a cost of its own."),
            Self::Links => ("Links", Ink::Link, "Jumps, ladders and teleporters."),
            Self::Walkable => ("Walkable fill", Ink::Walkable(1), "Where the agent's centre may be."),
            Self::Ears => ("Raw triangles", Ink::EarEdge, "The triangles as ear clipping left them."),
            Self::Flipped => {
                ("Flipped triangles", Ink::FlippedEdge, "The triangles after Delaunay flips have removed the slivers.")
            }
            Self::Merged => {
                ("Merged polygons", Ink::MergedEdge, "The convex polygons that Hertel-Mehlhorn makes of the triangles.")
            }
            Self::Twins => (
                "Shared edges",
                Ink::Twin,
                "Each shared edge is two twin half-edges, drawn here just inside their own polygons.",
            ),
            Self::Removed => ("Diagonals gone", Ink::Removed, "Diagonals that the merge took out."),
            Self::Kept => (
                "Diagonals kept",
                Ink::Kept,
                "Diagonals that the merge needs, to keep polygons convex or kinds of ground apart.",
            ),
            Self::Islands => (
                "Islands",
                Ink::Island(1),
                "Parts that cannot be walked between, in colours of their own, and numbered.",
            ),
            Self::Tiles => {
                ("Tile borders", Ink::TileBorder, "Each tile is baked on its own. A small scene is one tile.")
            }
            Self::Clearance => (
                "Clearance",
                Ink::Gap,
                "Choke points, each with the largest radius that passes. Red ones stop this agent.",
            ),
            Self::Explored => ("Nodes explored", Ink::ClosedNode, "Where the search has been, and by which ways."),
            Self::Corridor => {
                ("Corridor, portals", Ink::Corridor, "The polygons that the search chose, and the edges between them.")
            }
            Self::NodePath => {
                ("A* node path", Ink::NodePath, "The way through the search's own nodes, before smoothing.")
            }
            Self::FunnelPath => {
                ("Funnel path", Ink::Path, "The shortest line through the corridor: the path that the agent walks.")
            }
            Self::ExactPath => {
                ("Exact path", Ink::ExactPath, "The shortest path over the whole mesh, to hold A*'s against.")
            }
            Self::Probes => ("Probes", Ink::ProbePassing, "The routes that are pinned in the scene."),
        }
    }
}
