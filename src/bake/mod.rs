//! From shapes to a tile: outlines, ear clipping, Delaunay flips, then Hertel-Mehlhorn. A file for each stage.
//!
//! Baking a tile is a pure function of its [`TileJob`].

mod areas;
mod crowded;
mod density;
mod ears;
mod faces;
mod finished;
mod flip;
mod heal;
mod heightfield;
mod job;
mod links;
mod merge;
mod offset;
mod planar;
mod seams;
mod solid;
mod step;
#[cfg(test)]
mod tests;
mod tiling;
mod times;
mod weld;

use std::sync::Arc;

pub use ears::{OutlineCounts, triangles_of};
pub use heightfield::{
    Fate, Filter, Floor, GroundCache, GroundQuery, Heightfield, Layer, Obstruction, Part, ReflexCorner, Source,
    least_tile,
};
pub use job::TileJob;
pub use links::{GeneratedLink, Ladder, LinkGenerator};
pub use solid::{Solid, SolidRing};
pub use step::{BakeStep, Verdict};
pub use tiling::{MAX_TILES, check_settings, choose_grid};
pub use times::Phase;
use times::{PhaseTimes, Stopwatch};

use crate::mesh::{KindId, Tile};
use crate::scene::{FinishedMesh, Role};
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

#[derive(Debug)]
pub struct BakedTile {
    pub serial: u64,
    pub job: TileJob,
    /// Indexed by [`Stage`]. `None` for a stage that was not asked for, or if there is no ground.
    stages: [Option<Arc<Tile>>; 3],
    fingerprints: [u64; 3],
    pub counts: OutlineCounts,
    pub times: PhaseTimes,
}

impl BakedTile {
    /// A hash that changes only when the tile's shapes of this role do, so that they need not be drawn anew.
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
    let layers = job.heightfield.as_ref().map(|heightfield| heightfield.layers(job.input(), &mut clock));
    let mut stages: [Option<Arc<Tile>>; 3] = Default::default();
    let counts = polygonise(&job, layers.as_deref(), &mut clock, &mut (), |stage, faces, clock| {
        if wanted.contains(&stage) && !faces.edges.is_empty() {
            let tile = faces.to_tile(&job, layers.as_deref().unwrap_or_default());
            stages[stage as usize] = Some(Arc::new(tile));
            clock.lap(if layers.is_some() { Phase::Detail } else { Phase::Merge });
        }
    });
    BakedTile {
        serial: crate::serial::next(),
        fingerprints: job.fingerprints(),
        job,
        stages,
        counts,
        times: clock.times,
    }
}

/// Makes a tile of a finished mesh, the same at every stage. `kinds` has the kind of each of its areas.
pub fn adopt_tile(job: TileJob, mesh: &FinishedMesh, kinds: &[KindId], has_heights: bool) -> BakedTile {
    let welded = (mesh.weld > 0.0).then(|| weld::welded(mesh, job.agent.max_climb));
    let tile = finished::tile(&job, welded.as_ref().unwrap_or(mesh), kinds, has_heights).map(Arc::new);
    let triangles = tile.as_ref().map_or(0, |tile| tile.polygons.corner_count() - 2 * tile.polygons.len());
    BakedTile {
        serial: crate::serial::next(),
        fingerprints: job.fingerprints(),
        job,
        stages: Stage::ALL.map(|_| tile.clone()),
        counts: OutlineCounts { triangles, ..OutlineCounts::default() },
        times: PhaseTimes::default(),
    }
}

/// The steps that turn a planar tile, or one layer of a heightfield's, into polygons.
pub fn record(job: &TileJob, layer: Option<&Layer>) -> Vec<BakeStep> {
    let mut steps = Vec::new();
    polygonise(job, layer.map(std::slice::from_ref), &mut Stopwatch::start(), &mut steps, |_, _, _| {});
    steps
}

/// Turns outlines into polygons, in the same way for both methods. Calls `reached` after each stage.
fn polygonise(
    job: &TileJob,
    layers: Option<&[Layer]>,
    clock: &mut Stopwatch,
    watch: &mut impl Watch<BakeStep>,
    mut reached: impl FnMut(Stage, &faces::Faces, &mut Stopwatch),
) -> OutlineCounts {
    let grounds = layers.map_or_else(|| vec![None], |layers| layers.iter().map(Some).collect());
    let areas: Vec<areas::Areas> = grounds.iter().map(|&layer| areas::Areas::of(job, layer)).collect();
    let whole = |layer: Option<&Layer>| layer.map_or_else(|| job.walkable(), |layer| layer.outlines.clone());
    let mut outlines: Vec<_> = areas.iter().zip(&grounds).map(|(areas, &layer)| areas.cut(whole(layer))).collect();
    let seams: Vec<&[heightfield::Seam]> = grounds.iter().flatten().map(|layer| &layer.seams[..]).collect();
    if seams.len() > 1 {
        seams::share_vertices(&mut outlines, &seams);
    }
    clock.lap(Phase::Outlines);

    let mut counts = OutlineCounts::default();
    let mut faces = faces::Faces::default();
    for ((outlines, areas), layer) in outlines.iter().zip(&areas).zip(0..) {
        let first = faces.edges.len() as u32;
        for outline in outlines {
            let clipped = ears::clip(outline, &mut counts, watch);
            faces.add(&clipped, areas.kind_under(&clipped), layer);
        }
        if areas.exist() {
            // Outlines share their edges along the border of an area.
            faces.pair_edges(first, |_, layer| Some(layer));
        }
    }
    if seams.len() > 1 {
        seams::join(&mut faces, &seams);
    }
    clock.lap(Phase::Ears);
    reached(Stage::Ears, &faces, clock);

    flip::to_delaunay(&mut faces, watch);
    clock.lap(Phase::Flips);
    reached(Stage::Flipped, &faces, clock);

    merge::hertel_mehlhorn(&mut faces, watch);
    clock.lap(Phase::Merge);
    reached(Stage::Merged, &faces, clock);
    counts
}
