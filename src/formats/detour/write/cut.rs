//! Cutting a mesh into what Detour can hold: square tiles of polygons with at most six corners, and little detail.

use std::collections::BTreeMap;

use glam::{BVec2, DMat2, DVec2, DVec3, I64Vec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::portals::{Label, mend_short_portals};
use crate::files::welded::Welded;
use crate::formats::export::convex::{Ring, area, is_strictly_convex, merged, triangles};
use crate::formats::export::editor::Editor;
use crate::geometry::convex::{Plane, clip_in_place};
use crate::geometry::space::raised;
use crate::geometry::{Bounds, cycle, distance_to_segment};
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

    /// Whether a place is on a line of the grid across x, and across z.
    fn lines_through(self, place: DVec2) -> BVec2 {
        let nearest = self.origin + ((place - self.origin) / self.side).round() * self.side;
        (place - nearest).abs().cmple(DVec2::splat(10.0 * ON_A_LINE))
    }

    pub fn bounds(self, tile: IVec2) -> Bounds {
        let min = self.origin + tile.as_dvec2() * self.side;
        Bounds { min, max: min + self.side }
    }
}

/// A polygon of the file.
pub struct Piece {
    pub ring: Ring,
    /// The polygon of the mesh that it is a part of.
    pub poly: Poly,
    /// The points of its detail, beginning with its corners, and the triangles between them.
    pub points: Vec<DVec3>,
    pub detail: Vec<[usize; 3]>,
    /// For each of those triangles, which of its edges are on the outline.
    pub outline: Vec<u8>,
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
        let mut tiles = Self { grid, vertices, pieces: BTreeMap::new() };
        let mut crossings = FxHashMap::default();
        let mut faces: Vec<(Ring, Label)> = Vec::new();
        for (poly, ring) in mesh.polys().zip(&welded.rings) {
            let mut rings = vec![ring.clone()];
            for axis in 0..2 {
                rings =
                    rings.into_iter().flat_map(|ring| tiles.slices(mesh, poly, ring, axis, &mut crossings)).collect();
            }
            for ring in rings {
                let tile = grid.tile_at(tiles.middle(&ring)).to_array();
                faces.extend(tiles.convex_parts(ring).into_iter().map(|part| (part, (poly, tile))));
            }
        }
        let mut editor = Editor::new(&tiles.vertices, faces);
        editor.fixed_axes = tiles.vertices.iter().map(|vertex| grid.lines_through(vertex.xz())).collect();
        mend_short_portals(&mut editor);
        editor.widen_needles();

        let unedited = std::mem::replace(&mut tiles.vertices, editor.vertices);
        for ((ring, label), as_made) in editor.faces.into_iter().zip(editor.rings_as_made) {
            if !ring.is_empty() {
                let on_the_mesh = as_made.into_iter().map(|corner| unedited[corner]).collect();
                tiles.add(mesh, label, ring, on_the_mesh, MOST_SPLITS)?;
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

    fn convex_parts(&self, ring: Ring) -> Vec<Ring> {
        if ring.len() <= MOST_CORNERS && is_strictly_convex(&self.vertices, &ring) {
            return vec![ring];
        }
        let faces = triangles(&self.vertices, &ring).into_iter().map(|triangle| (triangle, ())).collect();
        merged(&self.vertices, faces, MOST_CORNERS).into_iter().map(|face| face.0).collect()
    }

    /// `on_the_mesh` has the places that the ring's corners had before they were edited.
    fn add(
        &mut self,
        mesh: &NavMesh,
        label: Label,
        ring: Ring,
        on_the_mesh: Vec<DVec3>,
        splits_left: u32,
    ) -> Option<()> {
        let (poly, tile) = label;
        let (mut points, detail) = detail(mesh, poly, on_the_mesh.clone());
        if detail.len() <= MOST_DETAIL && points.len() <= MOST_DETAIL {
            let corners: Vec<DVec3> = ring.iter().map(|&corner| self.vertices[corner]).collect();
            let outline = outline_flags(&points[..ring.len()], &points, &detail);
            move_with_corners(&mut points, &corners);
            self.pieces.entry(tile).or_default().push(Piece { ring, poly, points, detail, outline });
            return Some(());
        }
        let mut corners: Vec<(usize, DVec3)> = ring.iter().copied().zip(on_the_mesh.iter().copied()).collect();
        let around: Ring = (0..ring.len()).collect();
        let parts: Vec<Ring> = if ring.len() > 3 {
            triangles(&on_the_mesh, &around)
        } else {
            let middle = mesh.spot(poly, on_the_mesh.iter().sum::<DVec3>().xz() / 3.0).position();
            corners.push((self.vertices.len(), middle));
            self.vertices.push(raised(self.middle(&ring), middle.y));
            cycle(&around).map(|[a, b]| vec![a, b, 3]).collect()
        };
        for part in parts {
            let (ring, on_the_mesh) = part.into_iter().map(|corner| corners[corner]).unzip();
            self.add(mesh, label, ring, on_the_mesh, splits_left.checked_sub(1)?)?;
        }
        Some(())
    }
}

/// For each detail triangle, Detour's flags for those of its edges that are on the polygon's outline.
fn outline_flags(corners: &[DVec3], points: &[DVec3], detail: &[[usize; 3]]) -> Vec<u8> {
    let is_on_the_outline = |edge: [usize; 2]| {
        let holds = |[a, b]: [DVec3; 2], end: usize| distance_to_segment(a.xz(), b.xz(), points[end].xz()) < 1e-4;
        cycle(corners).any(|side| holds(side, edge[0]) && holds(side, edge[1]))
    };
    let flags = |triangle: &[usize; 3]| {
        cycle(triangle).zip([1, 4, 16]).filter(|&(edge, _)| is_on_the_outline(edge)).map(|flag| flag.1).sum::<u8>()
    };
    detail.iter().map(flags).collect()
}

/// Moves the first of `points` to `corners`. Only a triangle's corners move by more than rounding, and the rest of its
/// points go with them.
fn move_with_corners(points: &mut [DVec3], corners: &[DVec3]) {
    let (own, rest) = points.split_at_mut(corners.len());
    if let ([a, b, c], &[to_a, to_b, to_c]) = (&*own, corners) {
        let frame = DMat2::from_cols((b - a).xz(), (c - a).xz());
        let moved = DMat2::from_cols((to_b - to_a).xz(), (to_c - to_a).xz());
        for point in rest {
            let shares = (frame.inverse() * (*point - *a).xz()).max(DVec2::ZERO).min(DVec2::ONE);
            *point = raised(to_a.xz() + moved * shares, point.y);
        }
    }
    own.copy_from_slice(corners);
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
