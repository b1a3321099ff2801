//! The walkable outlines of a flat tile: floors less obstacles, less the agent's radius.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::offset::Offset;
use super::{Solid, SolidRing, TileJob, crowded, heal};
use crate::geometry::boolean::{self, Contour, Outline};
use crate::geometry::{Bounds, lattice};
use crate::scene::Role;

/// An outline smaller than this is dropped. It is well within the accuracy that a bake promises.
const SPECK: f64 = 8.0 * lattice::STEP;
/// With more vertices than this in a square of the radius, most margins lie within others.
const DENSE: f64 = 4.0;

/// Shrinking floors less obstacles is the same as shrinking the floors and growing each obstacle on its own. So
/// obstacles need no union first, which would cost a pass and could round away their sharp tips.
fn eroded_outlines(job: &TileJob) -> Vec<Outline> {
    let floors = united_floors(job);
    if floors.is_empty() {
        return Vec::new();
    }
    let mut obstacles = job.contours(job.window(), |solid| solid.piece.blocks(&job.agent));
    let radius = (job.agent.radius * lattice::STEPS - 1e-6).ceil().max(0.0);
    obstacles.iter_mut().for_each(|contour| contour.reverse());
    let extent = Bounds::of(floors.iter().flatten().map(|&point| job.to_world(point)));
    let vertices = floors.iter().chain(&obstacles).map(Vec::len).sum::<usize>() as f64;
    let ground = extent.intersection(job.frame);
    if ground.is_empty() {
        return Vec::new();
    }
    let offset = Offset::among(floors.iter().chain(&obstacles), radius);
    if vertices * job.agent.radius.powi(2) <= DENSE * extent.size().element_product() {
        let moved: Vec<Contour> = floors.iter().chain(&obstacles).map(|it| offset.leftward(it)).collect();
        if !crowded::is_crowded(&moved) {
            return job.resolve(&moved, job.frame);
        }
    }
    let obstacles = job.by_solid(job.window(), |solid| solid.piece.blocks(&job.agent));
    let mut unusable =
        crowded::unusable(&floors, obstacles, &offset, [ground.min, ground.max].map(|it| job.to_local(it)));
    unusable.iter_mut().for_each(|contour| contour.reverse());
    job.resolve(&[floors, unusable].concat(), job.frame)
}

fn united_floors(job: &TileJob) -> Vec<Contour> {
    let is_floor = |solid: &Solid| solid.piece.role == Role::Floor;
    let mut solids = job.rings.iter().map(|ring| &*ring.solid).filter(|solid| is_floor(solid));
    if solids.next().is_none_or(|first| !first.may_have_seams() && solids.all(|other| other.serial == first.serial)) {
        return job.contours(job.window(), is_floor);
    }
    boolean::positive(&job.healed(job.window(), is_floor), None).into_iter().flatten().collect()
}

impl TileJob {
    /// The rings of the `wanted` solids, cut to `window`.
    fn contours(&self, window: Bounds, wanted: impl Fn(&Solid) -> bool) -> Vec<Contour> {
        self.clip(self.rings.iter().filter(|ring| wanted(&ring.solid)), window)
    }

    fn by_solid(&self, window: Bounds, wanted: impl Fn(&Solid) -> bool) -> Vec<Vec<Contour>> {
        let solids =
            self.rings.chunk_by(|a, b| a.solid.serial == b.solid.serial).filter(|rings| wanted(&rings[0].solid));
        solids.map(|rings| self.clip(rings.iter(), window)).collect()
    }

    /// Contours whose union is that of the `wanted` solids, with its seams closed. The caller takes that union.
    fn healed(&self, window: Bounds, wanted: impl Fn(&Solid) -> bool) -> Vec<Contour> {
        let solids = self.by_solid(window, wanted);
        let counts: Vec<usize> = solids.iter().map(Vec::len).collect();
        let mut contours: Vec<Contour> = solids.into_iter().flatten().collect();
        // In a heap each vertex lies on scores of edges, so its seams are closed after the union.
        if crowded::is_crowded(&contours) {
            let mut rest = contours.into_iter();
            contours = crowded::union(counts.into_iter().map(|count| rest.by_ref().take(count).collect()).collect());
        }
        heal::close_seams(&mut contours);
        contours
    }

    fn clip<'a>(&self, rings: impl Iterator<Item = &'a SolidRing>, window: Bounds) -> Vec<Contour> {
        let rings = rings.filter(|ring| ring.ring().bounds().overlaps(window));
        rings.map(|ring| ring.ring().clipped(window, self.origin())).filter(|contour| contour.len() > 1).collect()
    }

    fn resolve(&self, contours: &[Contour], frame: Bounds) -> Vec<Outline> {
        boolean::positive(contours, Some(frame.corners().map(|corner| self.to_local(corner))))
    }

    pub fn walkable(&self) -> Vec<Outline> {
        // Rounding can twist the tip of a hairline wall into a loop that winds like floor, even where there is none.
        let is_speck = |outline: &Outline| {
            let bounds = Bounds::of(outline[0].iter().map(|&corner| self.to_world(corner)));
            bounds.size().max_element() < SPECK && self.frame.encloses(bounds.grown(lattice::STEP))
        };
        eroded_outlines(self).into_iter().filter(|outline| !is_speck(outline)).collect()
    }

    /// Where any of the agent's body is under an obstacle that it only passes by crouching.
    pub(super) fn under_low_obstacles(&self) -> Vec<Contour> {
        if !self.agent.crouches() {
            return Vec::new();
        }
        let is_low = |solid: &Solid| solid.piece.blocks(&self.agent.upright()) && !solid.piece.blocks(&self.agent);
        let footprint = boolean::positive(&self.healed(self.window(), is_low), None).concat();
        let walls: Vec<Contour> = footprint.iter().map(|ring| ring.iter().rev().copied().collect()).collect();
        let radius = (self.agent.radius * lattice::STEPS - 1e-6).ceil().max(1.0);
        let others =
            self.contours(self.window(), |solid| solid.piece.role == Role::Floor || solid.piece.blocks(&self.agent));
        Offset::among(walls.iter().chain(&others), radius).grown(&footprint).concat()
    }

    /// The union of the `wanted` solids within `frame`, which is about the tile's, with no margin: what the user drew.
    pub fn footprint(&self, frame: Bounds, wanted: impl Fn(&Solid) -> bool) -> Vec<Outline> {
        self.resolve(&self.healed(frame.grown(64.0 * lattice::STEP), wanted), frame)
    }

    /// For each [`Role`], a number that stays the same for as long as the footprints of its solids do.
    pub(super) fn fingerprints(&self) -> [u64; 3] {
        let near = self.frame.grown(128.0 * lattice::STEP);
        Role::ALL.map(|role| {
            let mut hasher = FxHasher::default();
            [near.min, near.max].map(lattice::snap).hash(&mut hasher);
            let of_role = self.rings.iter().filter(|ring| ring.piece().role == role);
            for ring in of_role.filter(|ring| ring.ring().bounds().overlaps(near)) {
                (ring.solid.serial, ring.piece().blocks(&self.agent)).hash(&mut hasher);
            }
            hasher.finish()
        })
    }
}
