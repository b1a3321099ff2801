//! The walkable outlines of a flat tile: floors less obstacles, less the agent's radius.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::{Solid, TileJob, heal, offset};
use crate::geometry::boolean::{self, Contour, Outline};
use crate::geometry::{Bounds, lattice};
use crate::scene::Role;

/// Shrinking floors less obstacles is the same as shrinking the floors and growing each obstacle on its own. So
/// obstacles need no union first, which would cost a pass and could round away their sharp tips.
fn walkable(job: &TileJob) -> Vec<Outline> {
    let floors = united_floors(job);
    if floors.is_empty() {
        return Vec::new();
    }
    let mut obstacles = job.contours(job.window(), |solid| solid.piece.blocks(&job.agent));
    obstacles.iter_mut().for_each(|contour| contour.reverse());
    let radius = (job.agent.radius * lattice::STEPS - 1e-6).ceil().max(0.0);
    let moved: Vec<Contour> =
        floors.iter().chain(&obstacles).map(|contour| offset::leftward(contour, radius)).collect();
    job.resolve(&moved, job.frame)
}

fn united_floors(job: &TileJob) -> Vec<Contour> {
    let is_floor = |solid: &Solid| solid.piece.role == Role::Floor;
    let mut contours = job.contours(job.window(), is_floor);
    let mut solids = job.rings.iter().map(|ring| &*ring.solid).filter(|solid| is_floor(solid));
    if solids.next().is_none_or(|first| !first.may_have_seams() && solids.all(|other| other.serial == first.serial)) {
        return contours;
    }
    heal::close_seams(&mut contours);
    boolean::positive(&contours, None).into_iter().flatten().collect()
}

impl TileJob {
    /// The rings of the `wanted` solids, cut to `window`.
    pub(super) fn contours(&self, window: Bounds, wanted: impl Fn(&Solid) -> bool) -> Vec<Contour> {
        let rings = self.rings.iter().filter(|ring| wanted(&ring.solid) && ring.ring().bounds().overlaps(window));
        rings.map(|ring| ring.ring().clipped(window, self.origin())).filter(|contour| contour.len() > 1).collect()
    }

    fn resolve(&self, contours: &[Contour], frame: Bounds) -> Vec<Outline> {
        boolean::positive(contours, Some(frame.corners().map(|corner| self.to_local(corner))))
    }

    pub fn walkable(&self) -> Vec<Outline> {
        walkable(self)
    }

    /// The union of the `wanted` solids within `frame`, which is about the tile's, with no margin: what the user drew.
    pub fn footprint(&self, frame: Bounds, wanted: impl Fn(&Solid) -> bool) -> Vec<Outline> {
        let mut contours = self.contours(frame.grown(64.0 * lattice::STEP), wanted);
        heal::close_seams(&mut contours);
        self.resolve(&contours, frame)
    }

    /// For each [`Role`], a number that stays the same for as long as the footprints of its solids do.
    pub(super) fn fingerprints(&self) -> [u64; 3] {
        let near = self.frame.grown(128.0 * lattice::STEP);
        Role::ALL.map(|role| {
            let mut hasher = FxHasher::default();
            [near.min, near.max].map(lattice::snap).hash(&mut hasher);
            for ring in
                self.rings.iter().filter(|ring| ring.piece().role == role && ring.ring().bounds().overlaps(near))
            {
                (ring.solid.serial, ring.piece().blocks(&self.agent)).hash(&mut hasher);
            }
            hasher.finish()
        })
    }
}
