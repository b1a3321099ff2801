//! From shapes to a tile: outlines, ear clipping, Delaunay flips, then Hertel-Mehlhorn. A file for each stage.
//!
//! Baking a tile is a pure function of its [`TileJob`].

mod areas;
mod crowded;
mod ears;
mod faces;
mod flip;
mod heal;
mod merge;
mod offset;
mod planar;
mod solid;
mod tiling;

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{DVec2, I64Vec2, IVec2};

pub use ears::{Census, triangles_of};
pub use solid::{Solid, SolidRing};
pub use tiling::{MAX_TILES, choose_grid};

use crate::geometry::{Bounds, TileCoord, TileGrid, lattice};
use crate::mesh::Tile;
use crate::scene::{Agent, Role};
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
}

impl TileJob {
    /// How far outside a tile a shape can still change it.
    pub fn halo(agent: &Agent) -> f64 {
        // The constant keeps whatever clipping does at the window's sides well away from the tile.
        agent.radius * 1.05 + 512.0 * lattice::STEP
    }

    pub fn window(&self) -> Bounds {
        self.frame.grown(Self::halo(&self.agent))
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
    /// It parts two kinds of ground.
    Border,
}

/// The time that each stage took, summed over tiles and so over threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct StageTimes {
    pub outlines: Duration,
    pub ears: Duration,
    pub flips: Duration,
    pub merge: Duration,
}

impl std::ops::AddAssign for StageTimes {
    fn add_assign(&mut self, other: Self) {
        self.outlines += other.outlines;
        self.ears += other.ears;
        self.flips += other.flips;
        self.merge += other.merge;
    }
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

    pub fn stage(&self, stage: Stage) -> Option<&Arc<Tile>> {
        self.stages[stage as usize].as_ref()
    }
}

pub fn bake_tile(job: TileJob, wanted: &[Stage], watch: &mut impl Watch<BakeStep>) -> BakedTile {
    let mut clock = Instant::now();
    let mut lap = || std::mem::replace(&mut clock, Instant::now()).elapsed();
    let keep = |stage: Stage, faces: &faces::Faces| {
        (wanted.contains(&stage) && !faces.edges.is_empty()).then(|| Arc::new(faces.to_tile(&job)))
    };
    let mut times = StageTimes::default();

    let areas = areas::Areas::of(&job);
    let outlines = areas.cut(job.walkable());
    times.outlines = lap();

    let mut census = Census::default();
    let mut faces = faces::Faces::default();
    for outline in &outlines {
        let clipped = ears::clip(outline, &mut census, watch);
        faces.add(&clipped, areas.kind_under(&clipped));
    }
    if areas.exist() {
        faces.join_outlines();
    }
    let ears = keep(Stage::Ears, &faces);
    times.ears = lap();

    flip::to_delaunay(&mut faces, watch);
    let flipped = keep(Stage::Flipped, &faces);
    times.flips = lap();

    merge::hertel_mehlhorn(&mut faces, watch);
    let merged = keep(Stage::Merged, &faces);
    times.merge = lap();

    BakedTile {
        serial: crate::serial::next(),
        fingerprints: job.fingerprints(),
        job,
        stages: [ears, flipped, merged],
        census,
        times,
    }
}
