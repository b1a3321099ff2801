//! The things that can be shown or hidden.

use std::collections::BTreeSet;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::Style;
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

    /// The level and its mesh, with nothing that could be taken for a finding.
    pub fn of_a_plain_mesh() -> Layers {
        [Self::Level, Self::FloorBorder, Self::Obstacles, Self::Walkable].into()
    }

    /// The four that tell the story of a bake and a search.
    pub const MAIN: [Self; 4] = [Self::Ears, Self::Merged, Self::NodePath, Self::FunnelPath];

    /// The stage of triangles that the layer needs. A bake only keeps such a stage when it is asked to.
    pub fn triangles(self) -> Option<Stage> {
        match self {
            Self::Ears => Some(Stage::Ears),
            Self::Flipped | Self::Removed => Some(Stage::Flipped),
            _ => None,
        }
    }

    /// Whether the layer shows a stage of a heightfield's ground, in place of the mesh.
    pub fn is_ground_stage(self) -> bool {
        matches!(self, Self::Spans | Self::Filters | Self::Erosion | Self::Layers)
    }

    /// Whether the layer has anything to show for this method of baking.
    pub fn applies(self, scene: &Scene) -> bool {
        let is_heightfield = scene.bake_kind().is_heightfield();
        match self {
            Self::Level if scene.is_over_its_level() => scene.models().count() > 1,
            Self::FloorBorder | Self::Margin | Self::Source | Self::Defects => !is_heightfield,
            _ => is_heightfield || !(self.is_ground_stage() || matches!(self, Self::Level | Self::Traced)),
        }
    }

    /// Whether a scene can have anything for it to show.
    pub fn is_offered_for(self, scene: &Scene) -> bool {
        use Layer::*;
        let is_of_a_bake =
            matches!(self, FloorBorder | Obstacles | Margin | Ears | Flipped | Removed | Kept | Tiles | Clearance);
        self.applies(scene)
            && match self {
                Unknown => scene.is_on_demand(),
                Source => scene.artwork().next().is_some(),
                Defects => scene.bake_kind().is_finished(),
                FloorBorder | Obstacles if scene.is_over_its_level() => scene.all_pieces().next().is_some(),
                _ => !is_of_a_bake || scene.finished().is_none(),
            }
    }

    /// Those of `layers` that are drawn.
    pub fn drawn(layers: &Layers, scene: &Scene) -> Layers {
        use Layer::*;
        let is_heightfield = scene.bake_kind().is_heightfield();
        let has_ground_stage = is_heightfield && layers.iter().any(|layer| layer.is_ground_stage());
        let stays = |layer: &Self| {
            !has_ground_stage || layer.is_ground_stage() || matches!(layer, Level | Obstacles | Tiles | FunnelPath)
        };
        // An outline has no polygons yet for a search to go through.
        let is_bare = layers.contains(&Traced) && [Ears, Flipped, Merged].iter().all(|edges| !layers.contains(edges));
        let is_early = |layer: &Self| is_bare && matches!(layer, Corridor | NodePath);
        layers.iter().copied().filter(|layer| layer.applies(scene) && stays(layer) && !is_early(layer)).collect()
    }

    pub fn shows_route(self) -> bool {
        matches!(self, Self::Explored | Self::Corridor | Self::NodePath | Self::FunnelPath | Self::ExactPath)
    }

    /// Whether the layer is drawn during a replay. The replay shows the others in its own way.
    pub fn stays_in_replay(self, phase: Phase) -> bool {
        use Layer::*;
        matches!(self, Level | FloorBorder | Obstacles | Margin | Areas | Tiles)
            || !phase.is_of_the_bake() && matches!(self, Links | Walkable | Ears | Flipped | Merged)
    }

    /// The layer's title, the style of its swatch, and its tooltip.
    pub fn legend(self) -> (&'static str, Style, &'static str) {
        match self {
            Self::Level => {
                ("Level", Style::Level, "The level's own triangles, tinted where they are too steep to walk on.")
            }
            Self::Source => (
                "Source picture",
                Style::Source,
                "The image, drawing or tiles that the level was read from. It is shown from above.",
            ),
            Self::Defects => ("Defects", Style::Pin, "T-junctions, overlaps, and faces that are flipped or dented."),
            Self::Unknown => (
                "Frontiers",
                Style::Frontier,
                "Where known ground runs up to ground that is not baked yet, which is hatched.",
            ),
            Self::Spans => {
                ("Spans", Style::Span, "Where the ground is rough, and where gaps and grooves are walked over.")
            }
            Self::Filters => ("Filters", Style::TooSteep, "What slope, headroom, walls and closed solids each remove."),
            Self::Erosion => ("Erosion", Style::Eroded, "What the agent's radius takes from walls and ledges."),
            Self::Layers => {
                ("Layers", Style::Island(0), "The ground of each tile, split so that no part lies over itself.")
            }
            Self::Traced => ("Exact outline", Style::Traced, "The outline before it was simplified."),
            Self::FloorBorder => ("Floor border", Style::FloorBorder, "The edge of the floors, taken together."),
            Self::Obstacles => {
                ("Obstacles", Style::Obstacle, "Solid where they block this agent; dashed where it gets over or under.")
            }
            Self::Margin => (
                "Radius margin",
                Style::Margin,
                "Floor that the agent's centre cannot reach, because its body would touch a wall.",
            ),
            Self::Areas => ("Areas", Style::Area(0), "Ground with a name and a cost of its own."),
            Self::Links => (
                "Links",
                Style::Link,
                "Ladders and teleporters that were drawn, and arcs for generated drops, mantles and jumps.",
            ),
            Self::Walkable => ("Walkable fill", Style::Walkable(1), "Where the agent's centre may be."),
            Self::Ears => ("Raw triangles", Style::EarEdge, "The triangles as ear clipping left them."),
            Self::Flipped => (
                "Flipped triangles",
                Style::FlippedEdge,
                "The triangles after Delaunay flips have removed the slivers.",
            ),
            Self::Merged => (
                "Merged polygons",
                Style::MergedEdge,
                "The convex polygons that Hertel-Mehlhorn makes of the triangles.",
            ),
            Self::Twins => (
                "Shared edges",
                Style::Twin,
                "Each shared edge is two twin half-edges, drawn here just inside their own polygons.",
            ),
            Self::Removed => ("Diagonals gone", Style::Removed, "Diagonals that the merge took out."),
            Self::Kept => (
                "Diagonals kept",
                Style::Kept,
                "Diagonals that the merge needs, to keep polygons convex or kinds of ground apart.",
            ),
            Self::Islands => (
                "Islands",
                Style::Island(1),
                "Parts that cannot be walked between, in colours of their own, and numbered.",
            ),
            Self::Tiles => {
                ("Tile borders", Style::TileBorder, "Each tile is baked on its own. A small scene is one tile.")
            }
            Self::Clearance => {
                ("Clearance", Style::Gap, "The doors that matter, each with its width. Those marked × stop this agent.")
            }
            Self::Explored => ("Nodes explored", Style::ClosedNode, "Where the search has been, and by which ways."),
            Self::Corridor => (
                "Corridor, portals",
                Style::Corridor,
                "The polygons that the search chose, and the edges between them.",
            ),
            Self::NodePath => {
                ("A* node path", Style::NodePath, "The way through the search's own nodes, before smoothing.")
            }
            Self::FunnelPath => {
                ("Funnel path", Style::Path, "The shortest line through the corridor: the path that the agent walks.")
            }
            Self::ExactPath => {
                ("Exact path", Style::ExactPath, "The shortest path over the whole mesh, to hold A*'s against.")
            }
            Self::Probes => ("Probes", Style::ProbePassing, "The routes that are saved in the scene."),
        }
    }
}
