//! A finished mesh as one tile. Nothing is baked: faces are joined where they share both ends of an edge.
//!
//! Ends within 0.00001 are the same. A gap under 1/150 of the agent's height is reported as a crack, and faces that are
//! more than a quarter of that height apart are storeys and not an overlap.

use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::TileJob;
use crate::geometry::space::Triangle;
use crate::geometry::{NEAR, Side, cycle, ears, side, signed_area};
use crate::mesh::{Across, Corner, Defect, Detail, Facet, Fault, Fit, Flaws, KindId, Polygons, Tile};
use crate::scene::{Face, FinishedMesh};

/// Vertices that are no farther apart than this along any axis are one.
const WELD: f64 = 1e-5;

#[derive(Default)]
pub struct Points {
    pub list: Vec<DVec3>,
    numbers: FxHashMap<I64Vec3, smallvec::SmallVec<[u32; 2]>>,
}

impl Points {
    pub fn number(&mut self, point: DVec3) -> u32 {
        // Any point near enough to weld is in this cell of the grid, or in one of the seven round its nearest corner.
        let cell = (point / (2.0 * WELD)).floor().as_i64vec3();
        let corner = (point / (2.0 * WELD)).round().as_i64vec3();
        let around = (0..8).map(|bits| corner - I64Vec3::new(bits & 1, bits >> 1 & 1, bits >> 2));
        let mut near =
            std::iter::once(cell).chain(around).filter_map(|cell| self.numbers.get(&cell)).flatten().copied();
        near.find(|&number| self.list[number as usize].abs_diff_eq(point, WELD)).unwrap_or_else(|| {
            self.numbers.entry(cell).or_default().push(self.list.len() as u32);
            self.list.push(point);
            self.list.len() as u32 - 1
        })
    }

    fn plan(&self, ring: &[u32]) -> Vec<DVec2> {
        ring.iter().map(|&corner| self.list[corner as usize].xz()).collect()
    }
}

struct Builder {
    points: Points,
    /// Each ring is convex and counter-clockwise in plan, and comes with the number of its face.
    rings: Vec<(Vec<u32>, usize)>,
    flaws: Flaws,
}

/// `kinds` has the kind of each of the mesh's areas.
pub fn tile(job: &TileJob, mesh: &FinishedMesh, kinds: &[KindId], has_heights: bool) -> Option<Tile> {
    let mut points = Points::default();
    let welded: Vec<u32> = mesh.vertices.iter().map(|&vertex| points.number(vertex)).collect();
    // Other tools keep 32 bits of each number, or six decimals.
    let largest = points.list.iter().fold(0.0, |largest, point| point.xz().abs().max_element().max(largest));
    let slack = if mesh.is_exact { 0.0 } else { (2.0 * f64::from(f32::EPSILON) * largest).max(WELD) };
    let flaws = Flaws { slack, has_no_cracks: mesh.has_no_cracks, defects: Vec::new() };
    let mut builder = Builder { points, rings: Vec::new(), flaws };
    let mut walls = rustc_hash::FxHashSet::default();
    for (number, face) in mesh.faces.iter().enumerate() {
        let ring: Vec<u32> = face.corners.iter().map(|&corner| welded[corner as usize]).collect();
        walls.extend(cycle(&ring).zip(&face.walls).filter(|edge| *edge.1).map(|([a, b], _)| [a.min(b), a.max(b)]));
        builder.add(ring, number);
    }
    let Builder { points, rings, flaws } = builder;

    let across = neighbors(rings.iter().map(|(ring, _)| &ring[..]), |[a, b]| !walls.contains(&[a.min(b), a.max(b)]));
    let mut polygons = Polygons::with_capacity(rings.len(), across.len());
    for (ring, _) in &rings {
        for &corner in ring {
            let point = points.list[corner as usize];
            let next = across[polygons.corner_count()];
            let across = next.map_or(Across::WALL, |next| Across::new(Across::SAME_TILE, next));
            polygons.push_corner(Corner { at: point.xz(), height: point.y as f32, across });
        }
        polygons.close_ring();
    }
    let faces = || rings.iter().map(|&(_, face)| &mesh.faces[face]);
    let kinds = faces().map(|face| face.area.map_or(KindId::PLAIN, |area| kinds[area])).collect();
    let mut fits = Vec::new();
    for pieces in rings.chunk_by(|a, b| a.1 == b.1).filter(|_| has_heights) {
        let Face { detail, .. } = &mesh.faces[pieces[0].1];
        let error = mesh.tolerance.filter(|_| !detail.is_empty()).unwrap_or(0.0) as f32;
        fits.extend(std::iter::repeat_n(Fit { detail: to_detail(detail), error }, pieces.len()));
    }
    let tile = || Tile { flaws: Some(Box::new(flaws)), ..Tile::new(job.coord, job.frame, polygons, kinds, fits) };
    (!rings.is_empty()).then(tile)
}

impl Builder {
    fn note_defect(&mut self, fault: Fault, at: DVec3) {
        self.flaws.defects.push(Defect { polygon: self.rings.len(), at: at.into(), fault });
    }

    /// Adds a face. One that cannot be searched as it is gets mended or left out, and noted as a defect.
    fn add(&mut self, mut ring: Vec<u32>, face: usize) {
        let positions = ring.iter().map(|&corner| self.points.list[corner as usize]);
        let middle = positions.sum::<DVec3>() / ring.len() as f64;
        // Files wind counter-clockwise seen from above, and our rings run the other way.
        ring[1..].reverse();
        ring.dedup_by_key(|corner| self.points.list[*corner as usize].xz());
        while ring.len() > 1 && self.points.plan(&ring[..1]) == self.points.plan(&ring[ring.len() - 1..]) {
            ring.pop();
        }
        let area = signed_area(&self.points.plan(&ring));
        if area.abs() < NEAR * NEAR {
            return self.note_defect(Fault::Dropped, middle);
        } else if area < 0.0 {
            self.note_defect(Fault::Flipped, middle);
            ring[1..].reverse();
        }
        let plan = self.points.plan(&ring);
        let edges: Vec<[DVec2; 2]> = cycle(&plan).collect();
        let dents = cycle(&edges).filter(|[[a, b], [_, c]]| side(*a, *b, *c) == Side::Right);
        let deepest = dents.map(|[[a, b], [_, c]]| (c - a).normalize_or_zero().perp_dot(b - a)).reduce(f64::max);
        let laps = cycle(&edges).filter(|[[a, b], [_, c]]| b.y < a.y && c.y >= b.y).count();
        let has_spike = cycle(&edges).any(|[[a, b], [_, c]]| {
            // The tip of a needle turns a little to the left, and is sound.
            side(a, b, c) == Side::On && (b - a).dot(c - b) < 0.0 && (b - a).perp_dot(c - b) <= 0.0
        });
        let pieces: Vec<Vec<u32>> = match deepest {
            None if laps == 1 && !has_spike => return self.rings.push((ring, face)),
            // A straight side that rounding has bent.
            Some(depth) if depth <= self.flaws.slack && !has_spike => {
                let hub = self.points.number(middle);
                cycle(&ring).map(|[a, b]| vec![a, b, hub]).collect()
            }
            _ => {
                self.note_defect(Fault::NotConvex, middle);
                ears(&plan).into_iter().map(|ear| ear.map(|corner| ring[corner]).into()).collect()
            }
        };
        for mut piece in pieces {
            let area = signed_area(&self.points.plan(&piece));
            if area < 0.0 {
                piece.reverse();
            }
            self.rings.extend((area.abs() >= NEAR * NEAR).then_some((piece, face)));
        }
    }
}

/// For each edge of each ring in turn, the ring that has the same edge reversed.
fn neighbors<'a>(rings: impl Iterator<Item = &'a [u32]>, is_open: impl Fn([u32; 2]) -> bool) -> Vec<Option<u32>> {
    let mut waiting: FxHashMap<[u32; 2], (usize, u32)> = FxHashMap::default();
    let mut across = Vec::new();
    for (ring, number) in rings.zip(0..) {
        for [a, b] in cycle(ring) {
            let twin = waiting.remove(&[b, a]).filter(|twin| twin.1 != number);
            match twin {
                Some((edge, _)) => across[edge] = Some(number),
                None if is_open([a, b]) => _ = waiting.entry([a, b]).or_insert((across.len(), number)),
                None => {}
            }
            across.push(twin.map(|twin| twin.1));
        }
    }
    across
}

fn to_detail(triangles: &[Triangle]) -> Option<Arc<Detail>> {
    let mut points = Points::default();
    let mut rings: Vec<[u32; 3]> = triangles.iter().map(|&[a, b, c]| [a, c, b].map(|at| points.number(at))).collect();
    rings.retain(|ring| signed_area(&points.plan(ring)) > 0.0);
    let across = neighbors(rings.iter().map(|ring| &ring[..]), |_| true);
    let facet = |(&corners, across): (&[u32; 3], &[Option<u32>; 3])| Facet {
        corners,
        across: across.map(|next| next.unwrap_or(Facet::NONE)),
    };
    let facets: Vec<Facet> = rings.iter().zip(across.as_chunks().0).map(facet).collect();
    (!facets.is_empty()).then(|| Arc::new(Detail { points: points.list, facets }))
}
