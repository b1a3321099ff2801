//! Which stage of the bake a view shows.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::{Layer, Layers};
use crate::bake::Stage;
use crate::words::counted;
use crate::world::Baked;

/// How far along the pipeline a view is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Shown {
    /// What each of a heightfield's filters removes
    Filters,
    /// The spans that are laid over a heightfield's gaps and grooves
    Spans,
    /// A heightfield's layers
    Layers,
    /// What the radius takes from a heightfield
    Erosion,
    /// The walkable outline
    Outline,
    /// Raw triangles, as ear clipping left them
    #[value(alias = "raw")]
    Ears,
    /// Flipped triangles, after the Delaunay flips
    #[value(alias = "triangles")]
    Flipped,
    /// Merged polygons
    #[default]
    #[value(alias = "polygons")]
    Merged,
}

impl Shown {
    pub const POLYGON_STAGES: [Self; 4] = [Self::Outline, Self::Ears, Self::Flipped, Self::Merged];

    /// The stages that only a heightfield has. They come before the others.
    pub const GROUND_STAGES: [Self; 4] = [Self::Filters, Self::Spans, Self::Layers, Self::Erosion];

    pub fn all_for(is_heightfield: bool) -> impl Iterator<Item = Self> {
        Self::GROUND_STAGES.into_iter().filter(move |_| is_heightfield).chain(Self::POLYGON_STAGES)
    }

    /// The layer that shows it.
    pub fn layer(self) -> Layer {
        use Layer::*;
        [Filters, Spans, Layers, Erosion, Traced, Ears, Flipped, Merged][self as usize]
    }

    /// The mesh that is drawn and searched.
    pub fn stage(self) -> Stage {
        match self {
            Self::Ears => Stage::Ears,
            Self::Flipped => Stage::Flipped,
            _ => Stage::Merged,
        }
    }

    pub fn title(self) -> &'static str {
        if self == Self::Outline { "Outline" } else { self.layer().legend().0 }
    }

    /// A count of what this stage is made of, such as "12 polygons".
    pub fn counts(self, baked: &Baked) -> String {
        let faces = baked.stage(self.stage()).polygon_count();
        match self {
            Self::Spans | Self::Filters | Self::Erosion | Self::Layers => self.title().to_lowercase(),
            Self::Outline => counted(baked.mesh().island_count(), "island"),
            Self::Ears => counted(faces, "raw triangle"),
            Self::Flipped => counted(faces, "flipped triangle"),
            Self::Merged => counted(faces, "polygon"),
        }
    }

    /// `layers` with this stage's edges, and no other's.
    pub fn applied_to(self, layers: &Layers) -> Layers {
        let is_of_a_stage = |layer: Layer| Self::all_for(true).any(|shown| shown.layer() == layer);
        layers.iter().copied().filter(|&layer| !is_of_a_stage(layer)).chain([self.layer()]).collect()
    }
}
