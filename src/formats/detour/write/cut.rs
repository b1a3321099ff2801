//! Cutting a mesh into what Detour can hold: square tiles of polygons with at most six corners, and little detail.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, I64Vec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::files::welded::Welded;
use crate::formats::export::convex::{Ring, area, is_strictly_convex, merged, rounding_at, triangles};
use crate::geometry::convex::{Plane, clip_in_place};
use crate::geometry::{Bounds, cycle};
use crate::mesh::{NavMesh, Poly};

pub const MOST_CORNERS: usize = 6;
/// A polygon's detail is counted and indexed in bytes.
const MOST_DETAIL: usize = 255;
/// How many times a polygon is split for its detail, before smaller tiles are tried.
const MOST_SPLITS: u32 = 5;
const ON_A_LINE: f64 = 1e-7;

#[derive(Clone, Copy)]
pub struct Grid {
    pub origin: DVec2,
    pub side: f64,
}

impl Grid {
    pub fn tile_at(self, place: DVec2) -> IVec2 {
        ((place - self.origin) / self.side).floor().as_ivec2()
    }

    pub fn bounds(self, tile: IVec2) -> Bounds {
        let min = self.origin + tile.as_dvec2() * self.side;
        Bounds { min, max: min + self.side }
    }
}

/// Detour joins two tiles only where their edges overlap by 0.02.
pub fn least_portal(at: DVec3) -> f64 {
    0.022 + 4.0 * rounding_at(at)
}

/// A polygon of the file.
pub struct Piece {
    pub ring: Ring,
    /// The polygon of the mesh that it is a part of.
    pub poly: Poly,
    /// The points of its detail, beginning with its corners, and the triangles between them.
    pub points: Vec<DVec3>,
    pub detail: Vec<[usize; 3]>,
}

pub struct Tiles {
    pub grid: Grid,
    pub vertices: Vec<DVec3>,
    /// By column and row.
    pub pieces: BTreeMap<[i32; 2], Vec<Piece>>,
}

impl Tiles {
    /// `None` if some polygon would have too much detail.
    pub fn cut(mesh: &NavMesh, welded: &Welded, grid: Grid) -> Option<Self> {
        let vertices = welded.vertices.iter().copied().map(DVec3::from).collect();
        let (mut tiles, mut crossings) = (Self { grid, vertices, pieces: BTreeMap::new() }, FxHashMap::default());
        for (poly, ring) in mesh.polys().zip(&welded.rings) {
            let mut rings = vec![ring.clone()];
            for axis in 0..2 {
                rings =
                    rings.into_iter().flat_map(|ring| tiles.slices(mesh, poly, ring, axis, &mut crossings)).collect();
            }
            for ring in rings {
                let tile = grid.tile_at(tiles.middle(&ring)).to_array();
                for ring in tiles.convex_parts(ring) {
                    tiles.add(mesh, poly, tile, ring, MOST_SPLITS)?;
                }
            }
        }
        Some(tiles)
    }

    fn middle(&self, ring: &[usize]) -> DVec2 {
        ring.iter().map(|&corner| self.vertices[corner].xz()).sum::<DVec2>() / ring.len() as f64
    }

    /// Cuts a ring along the grid's lines across one axis. The rings on both sides of an edge share its `crossings`.
    fn slices(
        &mut self,
        mesh: &NavMesh,
        poly: Poly,
        mut rest: Ring,
        axis: usize,
        crossings: &mut FxHashMap<([usize; 2], usize), usize>,
    ) -> Vec<Ring> {
        let inside = Bounds::of(rest.iter().map(|&corner| self.vertices[corner].xz())).grown(-2.0 * ON_A_LINE);
        let mut slices = Vec::new();
        for line in self.grid.tile_at(inside.min)[axis] + 1..=self.grid.tile_at(inside.max)[axis] {
            let (line, mut halves) = (self.grid.bounds(IVec2::splat(line)).min[axis], [Vec::new(), Vec::new()]);
            for [a, b] in cycle(&rest) {
                let [from, to] = [a, b].map(|end| self.vertices[end].xz());
                let [near, far] = [from, to].map(|end| end[axis] - line);
                halves[0].extend((near <= ON_A_LINE).then_some(a));
                halves[1].extend((near >= -ON_A_LINE).then_some(a));
                if near.min(far) < -ON_A_LINE && near.max(far) > ON_A_LINE {
                    let crossing = *crossings.entry(([a.min(b), a.max(b)], axis)).or_insert_with(|| {
                        self.vertices.push(mesh.spot(poly, from.lerp(to, near / (near - far))).position());
                        self.vertices.len() - 1
                    });
                    halves.iter_mut().for_each(|half| half.push(crossing));
                }
            }
            let [low, high] = halves;
            slices.push(low);
            rest = high;
        }
        slices.push(rest);
        slices
    }

    /// A ring with an edge on the tile's side that will have to be stretched stays in triangles, which that cannot dent.
    fn convex_parts(&self, ring: Ring) -> Vec<Ring> {
        let is_short_portal = |edge: [usize; 2]| {
            let [from, to] = edge.map(|end| self.vertices[end]);
            let cell = self.grid.bounds(self.grid.tile_at(self.middle(&ring))).grown(-10.0 * ON_A_LINE);
            from.xz().distance(to.xz()) < least_portal(from) && !cell.contains(from.xz().midpoint(to.xz()))
        };
        let most = if cycle(&ring).any(is_short_portal) { 3 } else { MOST_CORNERS };
        if ring.len() <= most && is_strictly_convex(&self.vertices, &ring) {
            return vec![ring];
        }
        let faces = triangles(&self.vertices, &ring).into_iter().map(|triangle| (triangle, ())).collect();
        merged(&self.vertices, faces, most).into_iter().map(|face| face.0).collect()
    }

    fn add(&mut self, mesh: &NavMesh, poly: Poly, tile: [i32; 2], ring: Ring, splits_left: u32) -> Option<()> {
        let (points, detail) = detail(mesh, poly, ring.iter().map(|&corner| self.vertices[corner]).collect());
        if detail.len() <= MOST_DETAIL && points.len() <= MOST_DETAIL {
            self.pieces.entry(tile).or_default().push(Piece { ring, poly, points, detail });
            return Some(());
        }
        let parts: Vec<Ring> = if ring.len() > 3 {
            triangles(&self.vertices, &ring)
        } else {
            self.vertices.push(mesh.spot(poly, self.middle(&ring)).position());
            cycle(&ring).map(|[a, b]| vec![a, b, self.vertices.len() - 1]).collect()
        };
        parts.into_iter().try_for_each(|part| self.add(mesh, poly, tile, part, splits_left.checked_sub(1)?))
    }
}

/// The part of a polygon's surface that is within `corners`.
fn detail(mesh: &NavMesh, poly: Poly, corners: Vec<DVec3>) -> (Vec<DVec3>, Vec<[usize; 3]>) {
    // At a step a corner may have the neighbour's height, and the surface then gets a point of its own there.
    let key = |point: DVec3| ((point - corners[0]) * DVec3::new(1e5, 1e2, 1e5)).round().as_i64vec3();
    let mut numbers: FxHashMap<I64Vec3, usize> = corners.iter().copied().map(key).zip(0..).collect();
    let (mut points, mut triangles) = (corners.clone(), Vec::new());
    let is_level = mesh.surface(poly).flatten().all(|point| point.y == corners[0].y);
    for [a, b, c] in mesh.surface(poly).filter(|_| !is_level) {
        let mut part = smallvec::smallvec![a, c, b];
        for side in cycle(&corners).map(|[from, to]| Plane::left_of([to.xz(), from.xz()])) {
            clip_in_place(&mut part, |point| side.at(point.xz()));
        }
        for fan in (2..part.len()).map(|last| [0, last - 1, last]).filter(|&fan| area(&part, fan) > 1e-9) {
            triangles.push(fan.map(|corner| {
                *numbers.entry(key(part[corner])).or_insert_with(|| {
                    points.push(part[corner]);
                    points.len() - 1
                })
            }));
        }
    }
    if triangles.is_empty() {
        triangles.extend((2..corners.len()).map(|last| [0, last - 1, last]));
    }
    (points, triangles)
}
