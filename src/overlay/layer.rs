//! The things that can be shown or hidden.

use std::collections::BTreeSet;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::Ink;
use crate::bake::Stage;
use crate::diagnose::Phase;
use crate::words::counted;
use crate::world::Baked;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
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
}

pub type Layers = BTreeSet<Layer>;

impl Layer {
    pub fn defaults() -> Layers {
        use Layer::*;
        [FloorBorder, Obstacles, Margin, Areas, Links, Walkable, Merged, Corridor, NodePath, FunnelPath].into()
    }

    /// The stage of triangles that it needs, which is only kept when something does.
    pub fn triangles(self) -> Option<Stage> {
        match self {
            Self::Ears => Some(Stage::Ears),
            Self::Flipped | Self::Removed => Some(Stage::Flipped),
            _ => None,
        }
    }

    /// Whether it is drawn under a replay, which shows the rest in its own way.
    pub fn stays_in_replay(self, phase: Phase) -> bool {
        use Layer::*;
        matches!(self, FloorBorder | Obstacles | Margin | Areas | Tiles)
            || !phase.is_of_the_bake() && matches!(self, Links | Walkable | Ears | Flipped | Merged)
    }

    /// Its name, the ink that stands for it, and what it shows.
    pub fn legend(self) -> (&'static str, Ink, &'static str) {
        match self {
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
            Self::Removed => ("Diagonals removed", Ink::Removed, "Diagonals that the merge took out."),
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

/// How far along the pipeline a view is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Shown {
    /// The walkable outline
    Outline,
    /// Triangles as they were clipped
    Ears,
    /// Triangles after the Delaunay flips
    #[value(alias = "triangles")]
    Flipped,
    /// Convex polygons
    #[default]
    #[value(alias = "polygons")]
    Merged,
}

impl Shown {
    pub const ALL: [Self; 4] = [Self::Outline, Self::Ears, Self::Flipped, Self::Merged];

    /// The mesh that is drawn and searched.
    pub fn stage(self) -> Stage {
        match self {
            Self::Ears => Stage::Ears,
            Self::Flipped => Stage::Flipped,
            Self::Outline | Self::Merged => Stage::Merged,
        }
    }

    pub fn title(self) -> &'static str {
        ["Outline", "Ears", "Flipped", "Merged"][self as usize]
    }

    /// What this stage of a bake is made of.
    pub fn counts(self, baked: &Baked) -> String {
        let faces = baked.stage(self.stage()).polygon_count();
        match self {
            Self::Outline => counted(baked.mesh().island_count(), "island"),
            Self::Ears => counted(faces, "raw triangle"),
            Self::Flipped => counted(faces, "flipped triangle"),
            Self::Merged => counted(faces, "polygon"),
        }
    }

    /// `layers` with this stage's edges, and no other's.
    pub fn applied_to(self, layers: &Layers) -> Layers {
        let edges = [None, Some(Layer::Ears), Some(Layer::Flipped), Some(Layer::Merged)];
        layers.iter().copied().filter(|&layer| !edges.contains(&Some(layer))).chain(edges[self as usize]).collect()
    }
}
