//! From shapes to a tile: outlines, ear clipping, Delaunay flips, then Hertel-Mehlhorn. A file for each stage.
//!
//! Baking a tile is a pure function of its [`TileJob`].

mod areas;
mod crowded;
mod ears;
mod faces;
mod finished;
mod flip;
mod heal;
mod heightfield;
mod merge;
mod offset;
mod planar;
mod seams;
mod solid;
mod tiling;
mod times;

use std::sync::Arc;

use glam::{DVec2, I64Vec2, IVec2};

pub use ears::{Census, triangles_of};
pub use heightfield::{
    BlockCache, CellSize, Fate, Footing, Heightfield, Layer, Obstruction, Slab, Survey, cell_for_agent,
};
pub use solid::{Solid, SolidRing};
pub use tiling::{MAX_TILES, choose_cell, choose_grid};
pub use times::StageTimes;
use times::Stopwatch;

use crate::geometry::{Bounds, TileCoord, TileGrid, lattice};
use crate::mesh::{KindId, Tile};
use crate::scene::{Agent, FinishedMesh, Role, Terrain};
use crate::watch::Watch;

/// The polygons after each step of the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Ears,
    Flipped,
    Merged,
}

impl Stage {
    pub const ALL: [Self; 3] = [Self::Ears, Self::Flipped, Self::Merged];
}

/// Everything that one tile depends on.
#[derive(Clone, Debug)]
pub struct TileJob {
    pub grid: TileGrid,
    pub coord: TileCoord,
    /// The part of the tile to bake.
    pub frame: Bounds,
    pub agent: Agent,
    /// Those whose bounds meet the [window](Self::window).
    pub rings: Vec<SolidRing>,
    /// `None` for a planar bake.
    pub heightfield: Option<Arc<Heightfield>>,
}

impl TileJob {
    /// How far outside a planar tile a shape can still change it.
    pub fn halo(agent: &Agent) -> f64 {
        // The constant keeps whatever clipping does at the window's sides well away from the tile.
        agent.radius * 1.05 + 512.0 * lattice::STEP
    }

    pub fn window(&self) -> Bounds {
        match &self.heightfield {
            Some(heightfield) => heightfield.window(self.frame, self.agent.radius),
            None => self.frame.grown(Self::halo(&self.agent)),
        }
    }

    /// With the shapes that a generator has put in its window.
    pub fn with_terrain(mut self, terrain: Option<&Terrain>) -> Self {
        let window = self.window();
        for land in terrain.iter().flat_map(|terrain| terrain.lands_near(window)) {
            for (number, piece) in
                land.pieces.iter().enumerate().filter(|(_, piece)| piece.shape.bounds().overlaps(window))
            {
                let solid =
                    Arc::new(Solid::generated(Arc::clone(piece), (terrain.map(Terrain::serial), land.coord, number)));
                self.rings.extend((0..solid.rings.len()).map(|index| SolidRing { solid: Arc::clone(&solid), index }));
            }
        }
        self
    }

    /// Empty for a planar bake.
    pub fn layers(&self) -> Vec<Layer> {
        self.heightfield.as_ref().map_or_else(Vec::new, |heightfield| heightfield.layers(self, &mut Stopwatch::start()))
    }

    fn origin(&self) -> I64Vec2 {
        self.grid.center(self.coord)
    }

    pub fn to_world(&self, local: IVec2) -> DVec2 {
        lattice::unsnap(self.origin() + local.as_i64vec2())
    }

    fn to_local(&self, world: DVec2) -> IVec2 {
        (lattice::snap(world) - self.origin()).as_ivec2()
    }
}

/// One step of a tile's bake, in the tile's own coordinates.
#[derive(Clone, Debug, PartialEq)]
pub enum BakeStep {
    /// Work begins on these contours.
    Outline(Vec<Vec<IVec2>>),
    /// The middle corner was clipped off.
    Ear([IVec2; 3]),
    /// The triangles of the latest outline are these instead.
    Mended {
        triangles: Vec<[IVec2; 3]>,
        by_sweep: bool,
    },
    Flip {
        removed: [IVec2; 2],
        added: [IVec2; 2],
    },
    Diagonal {
        edge: [IVec2; 2],
        verdict: Verdict,
    },
}

/// What the merge made of a diagonal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Removed,
    /// Without it the polygon would have a dent at this corner.
    Needed(IVec2),
    /// It parts two kinds of ground, or two layers.
    Border,
}

#[derive(Debug)]
pub struct BakedTile {
    pub serial: u64,
    pub job: TileJob,
    /// By [`Stage`], for those that were asked for, if there is any ground.
    stages: [Option<Arc<Tile>>; 3],
    fingerprints: [u64; 3],
    pub census: Census,
    pub times: StageTimes,
}

impl BakedTile {
    /// Stays the same for as long as the tile's shapes of this role do, so that they need not be drawn anew.
    pub fn fingerprint(&self, role: Role) -> u64 {
        self.fingerprints[role as usize]
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + 300 * self.job.rings.len()
            + self.stages.iter().flatten().map(|tile| tile.bytes()).sum::<usize>()
    }

    pub fn stage(&self, stage: Stage) -> Option<&Arc<Tile>> {
        self.stages[stage as usize].as_ref()
    }
}

pub fn bake_tile(job: TileJob, wanted: &[Stage]) -> BakedTile {
    let mut clock = Stopwatch::start();
    let layers = job.heightfield.as_ref().map(|heightfield| heightfield.layers(&job, &mut clock));
    let mut stages: [Option<Arc<Tile>>; 3] = Default::default();
    let census = polygonise(&job, layers.as_deref(), &mut clock, &mut (), |stage, faces, clock| {
        if wanted.contains(&stage) && !faces.edges.is_empty() {
            let tile = faces.to_tile(&job, layers.as_deref().unwrap_or_default());
            stages[stage as usize] = Some(Arc::new(tile));
            clock.lap(if layers.is_some() { |times| &mut times.detail } else { |times| &mut times.merge });
        }
    });
    BakedTile {
        serial: crate::serial::next(),
        fingerprints: job.fingerprints(),
        job,
        stages,
        census,
        times: clock.times,
    }
}

/// A finished mesh, the same at every stage. `kinds` has one for each of its areas.
pub fn adopt_tile(job: TileJob, mesh: &FinishedMesh, kinds: &[KindId], has_heights: bool) -> BakedTile {
    let tile = finished::tile(&job, mesh, kinds, has_heights).map(Arc::new);
    let triangles = tile.as_ref().map_or(0, |tile| tile.polygons.corner_count() - 2 * tile.polygons.len());
    BakedTile {
        serial: crate::serial::next(),
        fingerprints: job.fingerprints(),
        job,
        stages: Stage::ALL.map(|_| tile.clone()),
        census: Census { triangles, ..Census::default() },
        times: StageTimes::default(),
    }
}

/// The steps that turn a planar tile, or one layer of a heightfield's, into polygons.
pub fn record(job: &TileJob, layer: Option<&Layer>) -> Vec<BakeStep> {
    let mut steps = Vec::new();
    polygonise(job, layer.map(std::slice::from_ref), &mut Stopwatch::start(), &mut steps, |_, _, _| {});
    steps
}

/// From outlines to polygons, which is the same for both methods. Shows `reached` each stage.
fn polygonise(
    job: &TileJob,
    layers: Option<&[Layer]>,
    clock: &mut Stopwatch,
    watch: &mut impl Watch<BakeStep>,
    mut reached: impl FnMut(Stage, &faces::Faces, &mut Stopwatch),
) -> Census {
    let grounds = layers.map_or_else(|| vec![None], |layers| layers.iter().map(Some).collect());
    let areas: Vec<areas::Areas> = grounds.iter().map(|&layer| areas::Areas::of(job, layer)).collect();
    let whole = |layer: Option<&Layer>| layer.map_or_else(|| job.walkable(), |layer| vec![layer.outline.clone()]);
    let mut outlines: Vec<_> = areas.iter().zip(&grounds).map(|(areas, &layer)| areas.cut(whole(layer))).collect();
    let seams: Vec<&[seams::Seam]> = grounds.iter().flatten().map(|layer| &layer.seams[..]).collect();
    if seams.len() > 1 && areas.iter().any(areas::Areas::exist) {
        seams::share_vertices(&mut outlines, &seams);
    }
    clock.lap(|times| &mut times.outlines);

    let mut census = Census::default();
    let mut faces = faces::Faces::default();
    for ((outlines, areas), layer) in outlines.iter().zip(&areas).zip(0..) {
        let first = faces.edges.len() as u32;
        for outline in outlines {
            let clipped = ears::clip(outline, &mut census, watch);
            faces.add(&clipped, areas.kind_under(&clipped), layer);
        }
        if areas.exist() {
            faces.join_outlines(first);
        }
    }
    if seams.len() > 1 {
        seams::join(&mut faces, &seams);
    }
    clock.lap(|times| &mut times.ears);
    reached(Stage::Ears, &faces, clock);

    flip::to_delaunay(&mut faces, watch);
    clock.lap(|times| &mut times.flips);
    reached(Stage::Flipped, &faces, clock);

    merge::hertel_mehlhorn(&mut faces, watch);
    clock.lap(|times| &mut times.merge);
    reached(Stage::Merged, &faces, clock);
    census
}
