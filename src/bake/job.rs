//! The input of one tile's bake.

use std::sync::Arc;

use glam::{DVec2, I64Vec2, IVec2};

use super::heightfield::TileInput;
use super::{Heightfield, Layer, Solid, SolidRing, Stopwatch};
use crate::geometry::{Bounds, TileCoord, TileGrid, lattice};
use crate::scene::{Agent, Terrain};

/// Everything that one tile depends on.
#[derive(Clone, Debug)]
pub struct TileJob {
    pub grid: TileGrid,
    pub coord: TileCoord,
    /// The part of the tile to bake.
    pub frame: Bounds,
    pub agent: Agent,
    /// The rings whose bounds meet the [window](Self::window).
    pub rings: Vec<SolidRing>,
    /// `None` for a planar bake.
    pub heightfield: Option<Arc<Heightfield>>,
    /// How many kinds of area the scene has. Where the agent crouches, a kind's number is greater by this.
    pub kind_count: u32,
}

impl TileJob {
    /// How far outside a planar tile a shape can still change it.
    pub fn halo(agent: &Agent) -> f64 {
        // Both sides of a tight gap decide how its corners are rounded. The constant keeps whatever clipping does at
        // the window's sides well away from the tile.
        agent.radius * 1.6 + 512.0 * lattice::STEP
    }

    pub fn window(&self) -> Bounds {
        self.frame.grown(self.heightfield.as_ref().map_or(Self::halo(&self.agent), |heightfield| heightfield.halo))
    }

    /// Adds the shapes that the terrain's generator puts in the window.
    pub fn with_terrain(mut self, terrain: Option<&Terrain>) -> Self {
        let window = self.window();
        for land in terrain.iter().flat_map(|terrain| terrain.chunks_near(window)) {
            let near = land.pieces.iter().enumerate().filter(|(_, piece)| piece.shape.bounds().overlaps(window));
            for (number, piece) in near {
                let solid =
                    Arc::new(Solid::generated(Arc::clone(piece), (terrain.map(Terrain::serial), land.coord, number)));
                self.rings.extend((0..solid.rings.len()).map(|index| SolidRing { solid: Arc::clone(&solid), index }));
            }
        }
        self
    }

    pub fn input(&self) -> TileInput<'_> {
        let Self { coord, frame, agent, ref rings, .. } = *self;
        let origin = lattice::unsnap(self.origin());
        let window = self.window();
        TileInput { coord, origin, frame, window, radius: agent.radius, rings }
    }

    /// The tile's layers, of which a planar bake has none.
    pub fn layers(&self) -> Vec<Layer> {
        let Some(heightfield) = &self.heightfield else { return Vec::new() };
        heightfield.layers(self.input(), &mut Stopwatch::start())
    }

    pub(super) fn origin(&self) -> I64Vec2 {
        self.grid.center(self.coord)
    }

    pub fn to_world(&self, local: IVec2) -> DVec2 {
        lattice::unsnap(self.origin() + local.as_i64vec2())
    }

    pub(super) fn to_local(&self, world: DVec2) -> IVec2 {
        (lattice::snap(world) - self.origin()).as_ivec2()
    }
}
