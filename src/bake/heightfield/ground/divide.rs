//! Dividing a tile into clean ground and rough ground.
//!
//! Ground is clean where its faces are large or few, and it has no hazard. The foot then has nothing to
//! decide, and the faces can be cut as they are, however large. Everything else is rough, and is judged by columns.

use glam::{DVec2, DVec3, I64Vec2, I64Vec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::hazards::{self, Hazard};
use super::rough::BLOCK;
use crate::bake::heightfield::faces::{Face, FaceId, Faces, Facing};
use crate::bake::heightfield::tolerances::Tolerances;
use crate::geometry::convex::meets;
use crate::geometry::space::{Volume, raised};
use crate::geometry::{Bounds, Interval};

/// Ground with more edges than this within reach of a block is rough. Those between two large faces do not count.
const FEW_EDGES: usize = 160;
/// An edge of ground that is not level counts this many times, since many of those are leaves and not stairs.
const UNEVEN_EDGE: usize = 3;
/// A face that is narrower than this many columns costs more to cut than its columns do.
const SMALL_FACE: f64 = 3.0;
/// Adding this makes every place positive, so that cutting off its fraction rounds it down.
const BEYOND_ANY_BLOCK: f64 = (1_u64 << 36) as f64;

/// Some faces, and the part of the tile in which they are clean.
pub struct Clean {
    pub bounds: Bounds,
    pub faces: Vec<FaceId>,
}

/// The ground of one block between two heights.
pub struct Rough {
    /// Counted from the world's origin, so that every tile has the same columns.
    pub block: I64Vec2,
    pub heights: Interval,
}

#[derive(Default)]
pub struct Division {
    pub clean: Vec<Clean>,
    pub rough: Vec<Rough>,
}

/// The blocks from `min` up to, but without, `max`.
#[derive(Clone, Copy)]
struct Blocks {
    min: I64Vec2,
    max: I64Vec2,
}

/// A face that is gentle enough to be ground, or all the small ones of one block at one height.
struct Candidate {
    faces: SmallVec<[FaceId; 2]>,
    volume: Volume,
    /// For each edge of a face, whether no other large face shares it.
    may_be_loose: [bool; 3],
    /// Grit is always rough, and its faces are not listed.
    has_grit: bool,
}

impl Candidate {
    #[inline]
    fn edge_count(&self) -> usize {
        let count = self.faces.len() * self.may_be_loose.into_iter().filter(|&it| it).count();
        if self.volume.max.y > self.volume.min.y { UNEVEN_EDGE * count } else { count }
    }
}

struct Divider<'a> {
    faces: &'a Faces,
    tolerances: &'a Tolerances,
    centre: DVec2,
    /// From the lowest up. Lists of them keep that order.
    candidates: Vec<Candidate>,
    division: Division,
}

/// `space` is measured from `centre`.
pub fn divide(faces: &Faces, space: Volume, centre: DVec2) -> Division {
    let window = space.plan();
    let tolerances = faces.tolerances();
    let side = f64::from(BLOCK) * tolerances.cell;
    // A block that reaches out of the window is divided as it is in the next tile.
    let candidates = candidates(faces, space.widened(side), centre);
    let extent = candidates.iter().fold(Bounds::EMPTY, |all, face| all.union(face.volume.plan())).intersection(window);
    let all: Vec<u32> = (0..candidates.len() as u32).collect();
    let mut divider = Divider { faces, tolerances, centre, candidates, division: Division::default() };
    if !extent.is_empty() {
        let min = ((extent.min + centre) / side).floor().as_i64vec2();
        let max = ((extent.max + centre) / side).ceil().as_i64vec2().max(min + 1);
        divider.storeys(Blocks { min, max }, &all, None);
    }
    for clean in &mut divider.division.clean {
        clean.bounds = clean.bounds.intersection(window);
    }
    divider.division
}

fn candidates(faces: &Faces, space: Volume, centre: DVec2) -> Vec<Candidate> {
    let window = space.plan();
    let side = f64::from(BLOCK) * faces.tolerances().cell;
    let small = SMALL_FACE * faces.tolerances().cell;
    let mut candidates: Vec<Candidate> = Vec::new();
    let mut groups: FxHashMap<I64Vec3, usize> = FxHashMap::default();
    let mut large: Vec<usize> = Vec::new();
    let mut edges: Vec<[DVec3; 2]> = Vec::new();
    let mut add = |face: Option<&Face>, volume: Volume| {
        let mut number = candidates.len();
        if let Some(face) = face.filter(|_| (volume.max - volume.min).max_element() >= small) {
            large.push(number);
            edges.extend(edges_of(face));
        } else {
            let place = (volume.min + raised(centre, 0.0)) / side + BEYOND_ANY_BLOCK;
            number = *groups.entry(place.as_i64vec3()).or_insert(number);
        }
        if number == candidates.len() {
            candidates.push(Candidate { faces: SmallVec::new(), volume, may_be_loose: [true; 3], has_grit: false });
        }
        let candidate = &mut candidates[number];
        candidate.faces.extend(face.map(|face| face.id));
        candidate.has_grit |= face.is_none();
        candidate.volume = candidate.volume.union(volume);
    };
    faces.runs_within(space, |run| match run.as_grit() {
        Some(grit) if grit.area > 0.0 => add(None, grit.volume),
        Some(_) => {}
        None => {
            run.faces().filter(|face| face.facing == Facing::Ground).for_each(|face| add(Some(&face), face.volume()))
        }
    });
    // An edge out of reach is only loose because its neighbour was not read.
    let is_near = |ends: &[DVec3; 2]| Volume::of(*ends).plan().overlaps(window);
    let are_loose: Vec<bool> =
        hazards::are_loose(&edges).into_iter().zip(&edges).map(|(is, ends)| is && is_near(ends)).collect();
    for (&number, &are_loose) in large.iter().zip(are_loose.as_chunks().0) {
        candidates[number].may_be_loose = are_loose;
    }
    candidates.retain(|candidate| candidate.volume.overlaps(space));
    candidates.sort_unstable_by(|a, b| a.volume.min.y.total_cmp(&b.volume.min.y));
    candidates
}

impl Divider<'_> {
    fn bounds(&self, blocks: Blocks) -> Bounds {
        let side = f64::from(BLOCK) * self.tolerances.cell;
        Bounds { min: blocks.min.as_dvec2() * side, max: blocks.max.as_dvec2() * side }.moved(-self.centre)
    }

    fn meets(&self, candidate: u32, bounds: Bounds) -> bool {
        let Candidate { faces, volume, .. } = &self.candidates[candidate as usize];
        let plan = volume.plan();
        let is_small = || faces.len() != 1 || plan.size().max_element() < 2.0 * self.tolerances.reach();
        plan.overlaps(bounds) && (is_small() || meets(&self.faces.face(faces[0]).plan(), bounds))
    }

    /// Divides each storey of `near` on its own, so that a tree's crown does not make the lawn under it rough. Returns
    /// whether all are clean.
    fn storeys(&mut self, blocks: Blocks, mut near: &[u32], hazards: Option<&[Hazard]>) -> bool {
        let mut is_clean = true;
        while let Some(&first) = near.first() {
            let lowest = &self.candidates[first as usize].volume;
            let mut heights = Interval { from: lowest.min.y, to: lowest.max.y };
            let mut count = 0;
            for volume in near.iter().map(|&candidate| &self.candidates[candidate as usize].volume) {
                if volume.min.y > heights.to + self.tolerances.height.max(self.tolerances.climb) {
                    break;
                }
                heights = heights.including(volume.max.y);
                count += 1;
            }
            let (storey, above) = near.split_at(count);
            is_clean &= self.storey(blocks, storey, heights, hazards);
            near = above;
        }
        is_clean
    }

    /// `near` has the storey's faces within reach of the blocks. Returns whether they are clean throughout. `hazards`
    /// are those of some larger blocks, if they are known.
    fn storey(&mut self, blocks: Blocks, near: &[u32], heights: Interval, hazards: Option<&[Hazard]>) -> bool {
        let bounds = self.bounds(blocks);
        let size = blocks.max - blocks.min;
        let known = self.division.clean.len();
        let mut hazards = hazards.map(<[Hazard]>::to_vec).or_else(|| self.hazards(near, bounds));
        if let Some(hazards) = &mut hazards {
            let beside = bounds.grown(2.0 * self.tolerances.cell);
            let storey = heights.grown(self.tolerances.slack);
            hazards.retain(|it| (storey.from..=storey.to).contains(&it.height) && meets(&it.corners, beside));
        }
        if hazards.as_mut().is_none_or(|hazards| hazards::any_is_real(hazards, self.faces)) {
            if size == I64Vec2::ONE {
                self.division.rough.push(Rough { block: blocks.min, heights });
                return false;
            }
            let axis = size.max_position();
            let mut halves = [blocks; 2];
            halves[0].max[axis] -= size[axis] / 2;
            halves[1].min[axis] = halves[0].max[axis];
            let mut is_clean = true;
            for half in halves {
                let reach = self.bounds(half).grown(self.tolerances.reach());
                let near: Vec<u32> = near.iter().copied().filter(|&face| self.meets(face, reach)).collect();
                is_clean &= self.storeys(half, &near, hazards.as_deref());
            }
            if !is_clean {
                return false;
            }
        }
        // Halves that are both clean become one again, so that their faces stay whole.
        self.division.clean.truncate(known);
        let inside =
            near.iter().map(|&it| &self.candidates[it as usize]).filter(|it| it.volume.plan().overlaps(bounds));
        let faces = inside.flat_map(|candidate| &candidate.faces).copied().collect();
        self.division.clean.push(Clean { bounds, faces });
        true
    }

    /// The hazards in or beside `bounds`. `None` if there are too many edges to tell.
    fn hazards(&self, near: &[u32], bounds: Bounds) -> Option<Vec<Hazard>> {
        let near = || near.iter().map(|&candidate| &self.candidates[candidate as usize]);
        let mut count = 0;
        for candidate in near() {
            count += candidate.edge_count();
            if candidate.has_grit || count > FEW_EDGES {
                return None;
            }
        }
        let mut edges = Vec::with_capacity(count);
        for candidate in near().filter(|candidate| candidate.edge_count() > 0) {
            for &id in &candidate.faces {
                let own = edges_of(&self.faces.face(id)).into_iter().zip(candidate.may_be_loose);
                edges.extend(own.filter_map(|(edge, may_be_loose)| may_be_loose.then_some(edge)));
            }
        }
        Some(hazards::among(&edges, bounds.grown(self.tolerances.reach()), self.tolerances))
    }
}

fn edges_of(&Face { corners: [a, b, c], .. }: &Face) -> [[DVec3; 2]; 3] {
    [[a, c], [c, b], [b, a]]
}
