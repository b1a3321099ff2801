//! Dividing a tile into clean ground and rough ground.
//!
//! Ground is clean where its faces are few, and no two of its edges are within a stride. The foot then has nothing to
//! decide, and the faces can be cut as they are, however large. Everything else is rough, and is judged by columns.

use glam::{DVec2, DVec3, I64Vec2, I64Vec3, Vec3Swizzles};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::rough::BLOCK;
use crate::bake::heightfield::faces::{Face, FaceId, Faces, Facing};
use crate::bake::heightfield::tolerances::{TOUCHING, Tolerances};
use crate::geometry::convex::{Plane, SLIVER, meets};
use crate::geometry::space::{Volume, raised};
use crate::geometry::{BoundaryEdge, Bounds, Interval, cycle};

/// Ground with more faces than this within reach of a block is rough.
const FEW_FACES: usize = 64;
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
    /// Grit is always rough, and its faces are not listed.
    has_grit: bool,
}

/// A gap, a groove or a shallow tread.
#[derive(Clone, Copy)]
struct Hazard {
    corners: [DVec2; 4],
    /// The height of the ground beside it.
    height: f64,
}

struct Divider<'a> {
    faces: &'a Faces,
    tolerances: &'a Tolerances,
    centre: DVec2,
    /// From the lowest up. Lists of them keep that order.
    candidates: Vec<Candidate>,
    division: Division,
}

/// `window` is measured from `centre`.
pub fn divide(faces: &Faces, window: Bounds, centre: DVec2) -> Division {
    let tolerances = faces.tolerances();
    let side = f64::from(BLOCK) * tolerances.cell;
    // A block that reaches out of the window is divided as it is in the next tile.
    let candidates = candidates(faces, window.grown(side), centre);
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

fn candidates(faces: &Faces, window: Bounds, centre: DVec2) -> Vec<Candidate> {
    let side = f64::from(BLOCK) * faces.tolerances().cell;
    let mut candidates: Vec<Candidate> = Vec::new();
    let mut groups: FxHashMap<I64Vec3, usize> = FxHashMap::default();
    let mut add = |face: Option<FaceId>, volume: Volume| {
        let mut number = candidates.len();
        if (volume.max - volume.min).max_element() < side / 2.0 {
            let place = (volume.min + raised(centre, 0.0)) / side + BEYOND_ANY_BLOCK;
            number = *groups.entry(place.as_i64vec3()).or_insert(number);
        }
        if number == candidates.len() {
            candidates.push(Candidate { faces: SmallVec::new(), volume, has_grit: false });
        }
        let candidate = &mut candidates[number];
        candidate.faces.extend(face);
        candidate.has_grit |= face.is_none();
        candidate.volume = candidate.volume.union(volume);
    };
    faces.runs_within(window, |run| match run.as_grit() {
        Some(grit) if grit.area > 0.0 => add(None, grit.volume),
        Some(_) => {}
        None => {
            let ground = run.faces().filter(|face| face.facing == Facing::Ground);
            ground.for_each(|face| add(Some(face.id), face.volume()));
        }
    });
    candidates.retain(|candidate| candidate.volume.plan().overlaps(window));
    candidates.sort_unstable_by(|a, b| a.volume.min.y.total_cmp(&b.volume.min.y));
    candidates
}

impl Divider<'_> {
    fn bounds(&self, blocks: Blocks) -> Bounds {
        let side = f64::from(BLOCK) * self.tolerances.cell;
        Bounds { min: blocks.min.as_dvec2() * side, max: blocks.max.as_dvec2() * side }.moved(-self.centre)
    }

    fn faces_of<'a>(&'a self, candidates: &'a [u32]) -> impl Iterator<Item = Face> {
        let ids = candidates.iter().flat_map(|&candidate| &self.candidates[candidate as usize].faces);
        ids.map(|&id| self.faces.face(id))
    }

    fn meets(&self, candidate: u32, bounds: Bounds) -> bool {
        let Candidate { faces, volume, .. } = &self.candidates[candidate as usize];
        let plan = volume.plan();
        let is_small = faces.len() != 1 || plan.size().max_element() < self.tolerances.stride;
        plan.overlaps(bounds) && (is_small || bounds.encloses(plan) || meets(&self.faces.face(faces[0]).plan(), bounds))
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
        let mut hazards =
            hazards.map(<[Hazard]>::to_vec).or_else(|| (!self.is_crowded(near)).then(|| self.hazards(near, bounds)));
        if let Some(hazards) = &mut hazards {
            let beside = bounds.grown(2.0 * self.tolerances.cell);
            let storey = heights.grown(self.tolerances.slack);
            hazards.retain(|it| (storey.from..=storey.to).contains(&it.height) && meets(&it.corners, beside));
        }
        if hazards.as_ref().is_none_or(|hazards| !hazards.is_empty()) {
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

    fn is_crowded(&self, near: &[u32]) -> bool {
        let mut count = 0;
        near.iter().map(|&candidate| &self.candidates[candidate as usize]).any(|candidate| {
            count += candidate.faces.len();
            candidate.has_grit || count > FEW_FACES
        })
    }

    /// The hazards in or beside `bounds`.
    fn hazards(&self, near: &[u32], bounds: Bounds) -> Vec<Hazard> {
        let faces: Vec<Face> = self.faces_of(near).collect();
        let edges = loose_edges(&faces, bounds.grown(self.tolerances.reach()));
        let margin = DVec3::new(self.tolerances.stride, self.tolerances.climb, self.tolerances.stride);
        let volumes: Vec<Volume> = edges.iter().map(|edge| Volume::of([edge.at(0.0), edge.at(edge.length)])).collect();
        let mut hazards = Vec::new();
        for (edge, volume) in edges.iter().zip(&volumes) {
            let reach = Volume { min: volume.min - margin, max: volume.max + margin };
            let others = edges.iter().zip(&volumes).filter(|(_, volume)| volume.overlaps(reach));
            hazards.extend(others.filter_map(|(other, _)| self.hazard(edge, other, &faces)));
        }
        hazards
    }

    /// The place where a foot that leaves `edge` must reckon with `other`, if there is one.
    #[inline]
    fn hazard(&self, edge: &BoundaryEdge, other: &BoundaryEdge, faces: &[Face]) -> Option<Hazard> {
        let Tolerances { climb, stride, gap, tread, slack, .. } = *self.tolerances;
        let sight = edge.sight_of(other)?;
        // An edge that faces the same way is the step below.
        let is_facing = edge.heading.dot(other.heading) < 0.0;
        let highest = if is_facing { climb } else { -slack };
        let range = sight.range.with(sight.distance, TOUCHING, stride).with(sight.rise, -climb, highest);
        if range.is_empty() {
            return None;
        }
        let [first, last] = range.ends().map(|along| edge.at(along));
        let [near, far] = range.ends().map(|along| edge.ahead(along, sight.distance.at(along)));
        let narrowest = sight.distance.at(range.from).min(sight.distance.at(range.to));
        let is_a_hazard = if is_facing {
            let middles = [0.01, 0.5, 0.99].map(|share| first.midpoint(near).lerp(last.midpoint(far), share));
            narrowest <= 1.5 * gap || !middles.into_iter().all(|middle| has_ground(faces, middle, climb))
        } else {
            let mut between = Volume::of([first, last, near, far]);
            between.min.y += sight.rise.at(range.middle()) + slack;
            narrowest < tread || self.has_steep_face(between)
        };
        is_a_hazard.then(|| Hazard { corners: [last, first, near, far].map(|corner| corner.xz()), height: first.y })
    }

    fn has_steep_face(&self, volume: Volume) -> bool {
        let mut has = false;
        self.faces.within(volume, |face| has |= face.facing == Facing::Steep);
        has
    }
}

fn has_ground(faces: &[Face], at: DVec3, climb: f64) -> bool {
    faces.iter().any(|face| face.height_at(at.xz()).is_some_and(|height| (height - at.y).abs() <= climb))
}

/// The parts within `bounds` of the edges that no other face shares.
fn loose_edges(faces: &[Face], bounds: Bounds) -> Vec<BoundaryEdge> {
    let mut edges: Vec<(u64, [DVec3; 2])> = Vec::with_capacity(3 * faces.len());
    for &Face { corners: [a, b, c], .. } in faces {
        for ends in cycle(&[a, c, b]) {
            edges.push(((ends[0] + ends[1]).dot(DVec3::new(1.0, 0.75, 0.625)).to_bits(), ends));
        }
    }
    edges.sort_unstable_by_key(|edge| edge.0);
    let mut loose = Vec::new();
    for alike in edges.chunk_by(|a, b| a.0 == b.0) {
        for &(_, [start, end]) in alike {
            if !alike.iter().any(|other| other.1 == [end, start]) {
                loose.extend(part_within([start, end], bounds).map(BoundaryEdge::new));
            }
        }
    }
    loose
}

fn part_within([start, end]: [DVec3; 2], bounds: Bounds) -> Option<[DVec3; 2]> {
    let mut ends = [start, end];
    for side in Plane::inside(bounds) {
        let depths = ends.map(|end| side.at(end.xz()));
        if depths[0].max(depths[1]) <= 0.0 {
            return None;
        } else if let Some(outside) = depths.iter().position(|&depth| depth < 0.0) {
            ends[outside] = ends[0].lerp(ends[1], depths[0] / (depths[0] - depths[1]));
        }
    }
    (ends[0].xz().distance(ends[1].xz()) > SLIVER).then_some(ends)
}
