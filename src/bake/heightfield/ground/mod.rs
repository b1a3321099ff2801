//! The ground of a tile, before the agent's radius is taken from it.
//!
//! ```text
//!          +--> clean --+
//! divide --+            +--> pieces --> steps --> surface --> holes, solids
//!          +--> rough --+
//! ```

mod clean;
mod contacts;
mod divide;
mod hazards;
mod holes;
mod pieces;
mod rough;
mod solids;
mod steps;
mod surface;
mod twins;
mod walls;

use std::sync::{Arc, Mutex};

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::faces::{FaceId, Faces};
use super::layers::Layers;
use super::outline::Eroded;
use crate::bake::offset::Offset;
use crate::bake::{Phase, Stopwatch};
use crate::geometry::boolean::{self, Contour};
use crate::geometry::convex::inner_point;
use crate::geometry::space::{Volume, raised};
use crate::geometry::{Bounds, lattice, signed_area};
pub use holes::{is_walked_over, notches};
use pieces::Pieces;
pub use pieces::{Removed, Source};
pub use solids::is_enclosed;
pub use surface::{Fragment, Surface};
pub use walls::Filter;

/// How many clean faces a thread takes at a time.
const BATCH: usize = 256;
/// How many points of an island are tried for open sky, which saves finding the level's shells.
const SAMPLES: usize = 12;
/// An island of fewer squares of the radius than this may well be too thin to stand on.
const SLIVER_AREA: f64 = 12.0;

#[derive(Debug)]
pub struct Ground {
    /// The tile's centre, from which its places are measured.
    pub origin: DVec2,
    pub surface: Surface,
    pub layers: Layers,
    /// What was last made of it, for as long as the radius stays.
    pub last_erosion: Mutex<Option<Arc<Eroded>>>,
}

impl Ground {
    /// `space` is measured from `origin`, as the faces are.
    pub fn new(faces: &Faces, space: Volume, origin: DVec2, clock: &mut Stopwatch) -> Self {
        let Islands { surface, islands, .. } = Islands::new(faces, space, origin, false, clock);
        let Bounds { min, max } = space.plan().grown(1.0 + 16.0 * faces.tolerances().cell);
        let layers = Layers::new(&surface, islands, Bounds { min: min.floor(), max: max.ceil() }, faces);
        clock.lap(Phase::Layers);
        Self { origin, surface, layers, last_erosion: Mutex::default() }
    }

    /// About how much memory it takes, with its indexes.
    pub fn bytes(&self) -> usize {
        self.surface.bytes() + 64 * self.surface.fragments.len() + 400 * self.layers.charts.len() + 200
    }
}

/// The walkable surface, and its connected parts.
pub struct Islands {
    pub surface: Surface,
    /// The fragments of each part that an agent may be able to stand on.
    pub islands: Vec<Vec<u32>>,
    /// All other ground, if a picture of it was asked for.
    pub removed: Vec<Removed>,
}

impl Islands {
    pub fn new(faces: &Faces, space: Volume, origin: DVec2, is_for_a_picture: bool, clock: &mut Stopwatch) -> Self {
        let division = divide::divide(faces, space, origin);
        clock.lap(Phase::Divide);
        let mut pieces = Pieces::default();
        pieces.removed = is_for_a_picture.then(Vec::new);
        add_clean(&division.clean, faces, &mut pieces);
        clock.lap(Phase::Clean);
        rough::add_blocks(division.rough, space.plan(), origin, faces, &mut pieces, clock);

        let surface = Surface::new(&pieces, &steps::join(&pieces, origin, faces));
        clock.lap(Phase::Steps);
        let mut islands = surface.islands();
        islands.retain(|island| {
            let filter = judge(island, &surface, faces);
            if let Some(filter) = filter {
                island.iter().for_each(|&it| pieces.show(surface.ring(it), surface[it].plane, filter));
            }
            filter.is_none()
        });
        clock.lap(Phase::Solids);
        Self { surface, islands, removed: pieces.removed.unwrap_or_default() }
    }
}

fn add_clean(clean: &[divide::Clean], faces: &Faces, pieces: &mut Pieces) {
    let all: Vec<(FaceId, Bounds)> =
        clean.iter().flat_map(|clean| clean.faces.iter().map(|&face| (face, clean.bounds))).collect();
    let batch = |batch: &[(FaceId, Bounds)]| {
        let mut own = pieces.like();
        batch.iter().for_each(|&(face, bounds)| clean::add_face(face, bounds, faces, &mut own));
        own
    };
    let batches: Vec<Pieces> = all.par_chunks(BATCH).map(batch).collect();
    batches.into_iter().for_each(|batch| pieces.append(batch));
}

/// Why an island is left out, if it is. One that is too small would only be eroded away.
fn judge(island: &[u32], surface: &Surface, faces: &Faces) -> Option<Filter> {
    let area: f64 = island.iter().map(|&fragment| surface.area(fragment)).sum();
    let extent = surface.bounds(island);
    let radius = faces.tolerances().least_radius;
    if area < 3.0 * radius * radius || extent.size().min_element() < 2.0 * radius {
        return Some(Filter::Walkable);
    }
    let samples = samples(island, surface);
    if holes::is_a_pit(extent, samples[0], faces) {
        return Some(Filter::Walkable);
    }
    // A solid's walls have cut the ground inside it from the rest, so any point of an island can speak for it.
    let may_be = samples.iter().all(|&point| solids::may_be_enclosed(point, faces));
    // A level's shells take long to find, and it is mostly a sliver under some furniture that asks for them.
    let matters = || area > SLIVER_AREA * radius * radius || has_room(island, surface, radius);
    (may_be && matters() && is_enclosed(samples[0], faces)).then_some(Filter::Enclosed)
}

/// Whether a disc fits within the outer edge of an island.
fn has_room(island: &[u32], surface: &Surface, radius: f64) -> bool {
    let offset = Offset::new((0.9 * radius * lattice::STEPS).floor());
    surface.borders(island, |_| true).iter().any(|ring| {
        let corners: Vec<DVec2> = ring.iter().map(|&edge| surface.start(edge)).collect();
        let mut contour: Contour = corners.iter().map(|&corner| lattice::snap(corner).as_ivec2()).collect();
        contour.dedup();
        contour.pop_if(|last| *last == lattice::snap(corners[0]).as_ivec2());
        signed_area(&corners) > 0.0 && !boolean::positive(&[offset.leftward(&contour)], None).is_empty()
    })
}

/// A point in each of an island's largest fragments, the largest first.
fn samples(island: &[u32], surface: &Surface) -> Vec<DVec3> {
    let mut areas: Vec<(f64, u32)> = island.iter().map(|&fragment| (surface.area(fragment), fragment)).collect();
    let larger_first = |a: &(f64, u32), b: &(f64, u32)| b.0.total_cmp(&a.0);
    let count = areas.len().min(SAMPLES);
    areas.select_nth_unstable_by(count - 1, larger_first);
    areas.truncate(count);
    areas.sort_by(larger_first);
    let point = |(_, fragment): (f64, u32)| {
        let place = inner_point(surface.ring(fragment));
        raised(place, surface[fragment].plane.at(place))
    };
    areas.into_iter().map(point).collect()
}
