//! Small edits that fit a mesh to an engine's numbers, and change nothing of what is joined to what.

use glam::{BVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::convex::{Ring, area, rounding_at, triangles, turns};
use crate::files::welded::Faces;
use crate::geometry::{Bounds, BoxIndex, Interval, Side, crossing, cycle, segments_cross, side};

/// An edge that is shorter than this may always be collapsed. It is the bake's own tolerance.
pub const SPECK: f64 = 0.002;
/// An engine takes a polygon's plane from three of its corners, which must span more than this.
const LEAST_AREA: f64 = 1e-6;
const LEAST_STOREY: f64 = 0.5;

/// Each face has a label. A vertex is only moved or collapsed once the faces round it are triangles.
pub struct Editor<L> {
    pub vertices: Vec<DVec3>,
    /// A face that is gone has an empty ring.
    pub faces: Vec<(Ring, L)>,
    /// Each face's ring before any collapse.
    pub rings_as_made: Vec<Ring>,
    /// For each vertex, whether it must keep its x, and its z.
    pub fixed_axes: Vec<BVec2>,
    /// The faces at each vertex.
    around: Vec<Vec<usize>>,
    /// The vertex that each was collapsed into, or else itself.
    heirs: Vec<usize>,
    /// The edges that had a face on one side only, and where they were.
    walls: Vec<[usize; 2]>,
    wall_index: BoxIndex,
}

/// The same faces, none of which rounding turns over.
pub fn in_32_bits(mesh: Faces) -> Faces {
    let mut editor = Editor::new(&mesh.vertices, mesh.faces);
    editor.widen_needles();
    editor.faces.retain(|face| !face.0.is_empty());
    Faces { vertices: editor.vertices, faces: editor.faces }
}

/// Whether two edges cross in plan, and are nearer there than two storeys could be.
fn do_cross(ours: [DVec3; 2], theirs: [DVec3; 2]) -> bool {
    let [[a, b], [c, d]] = [ours, theirs].map(|edge| edge.map(DVec3::xz));
    if !segments_cross([a, b], [c, d]) {
        return false;
    }
    let at = crossing(a, b, c, d);
    let height = |[from, to]: [DVec3; 2]| from.lerp(to, at.distance(from.xz()) / from.xz().distance(to.xz())).y;
    (height(ours) - height(theirs)).abs() < LEAST_STOREY
}

/// Whether a place is strictly inside a triangle in plan, and on its storey.
fn is_swept(place: DVec3, triangle: [DVec3; 3]) -> bool {
    let mut sides = cycle(&triangle).map(|[a, b]| side(a.xz(), b.xz(), place.xz()));
    let heights = Interval::of(triangle.map(|corner| corner.y)).grown(LEAST_STOREY);
    let first = sides.next();
    first != Some(Side::On) && sides.all(|side| Some(side) == first) && (heights.from..=heights.to).contains(&place.y)
}

pub fn rounded(point: DVec3) -> DVec3 {
    point.as_vec3().as_dvec3()
}

impl<L: Copy> Editor<L> {
    /// It rounds the vertices to 32 bits.
    pub fn new(vertices: &[DVec3], faces: Vec<(Ring, L)>) -> Self {
        let mut around = vec![Vec::new(); vertices.len()];
        for (face, (ring, _)) in faces.iter().enumerate() {
            ring.iter().for_each(|&corner| around[corner].push(face));
        }
        let edges = || faces.iter().flat_map(|face| cycle(&face.0));
        let all: FxHashSet<[usize; 2]> = edges().collect();
        let walls: Vec<[usize; 2]> = edges().filter(|&[a, b]| !all.contains(&[b, a])).collect();
        Self {
            vertices: vertices.iter().copied().map(rounded).collect(),
            rings_as_made: faces.iter().map(|face| face.0.clone()).collect(),
            faces,
            fixed_axes: vec![BVec2::FALSE; vertices.len()],
            around,
            heirs: (0..vertices.len()).collect(),
            wall_index: BoxIndex::new(walls.iter().map(|wall| Bounds::of(wall.map(|end| vertices[end].xz())))),
            walls,
        }
    }

    pub fn is_in_use(&self, vertex: usize) -> bool {
        !self.around[vertex].is_empty()
    }

    pub fn is_on_a_wall(&self, vertex: usize) -> bool {
        self.neighbors(vertex).into_iter().any(|end| self.is_a_wall([vertex, end]))
    }

    fn is_a_wall(&self, [a, b]: [usize; 2]) -> bool {
        self.face_on([a, b]).xor(self.face_on([b, a])).is_some()
    }

    /// The face that has an edge from one vertex to another.
    pub fn face_on(&self, edge: [usize; 2]) -> Option<usize> {
        self.around[edge[0]].iter().copied().find(|&face| cycle(&self.faces[face].0).any(|own| own == edge))
    }

    pub fn triangulate_round(&mut self, vertex: usize) {
        for face in self.around[vertex].clone() {
            if self.faces[face].0.len() > 3 {
                let ring = self.remove(face);
                for triangle in triangles(&self.vertices, &ring) {
                    triangle.iter().for_each(|&corner| self.around[corner].push(self.faces.len()));
                    self.rings_as_made.push(triangle.clone());
                    self.faces.push((triangle, self.faces[face].1));
                }
            }
        }
    }

    fn remove(&mut self, face: usize) -> Vec<usize> {
        let ring = std::mem::take(&mut self.faces[face].0);
        ring.iter().for_each(|&corner| self.around[corner].retain(|&other| other != face));
        ring
    }

    /// The area of each triangle at a vertex, before and after a move. Those with the corner `spared` are left out.
    pub fn areas_after(&self, vertex: usize, to: DVec3, spared: Option<usize>) -> impl Iterator<Item = [f64; 2]> {
        let rings = self.around[vertex].iter().map(|&face| &self.faces[face].0);
        rings.filter(move |ring| spared.is_none_or(|spared| !ring.contains(&spared))).map(move |ring| {
            [self.vertices[vertex], to].map(|at| {
                area(&[0, 1, 2].map(|it| if ring[it] == vertex { at } else { self.vertices[ring[it]] }), [0, 1, 2])
            })
        })
    }

    /// Whether it would keep to its fixed axes and off other ground, and no triangle would become too thin.
    fn may_move(&self, vertex: usize, to: DVec3, spared: Option<usize>) -> bool {
        let leaves_its_line = (self.fixed_axes[vertex] & to.xz().cmpne(self.vertices[vertex].xz())).any();
        !leaves_its_line
            && self.areas_after(vertex, to, spared).all(|[before, after]| after >= before.min(LEAST_AREA))
            && !self.would_cross_a_wall(vertex, to)
    }

    fn would_cross_a_wall(&self, vertex: usize, to: DVec3) -> bool {
        let from = self.vertices[vertex];
        for end in self.neighbors(vertex).into_iter().filter(|&end| self.is_a_wall([vertex, end])) {
            let swept = [from, to, self.vertices[end]];
            let reach = Bounds::of(swept.map(DVec3::xz)).grown(4.0 * to.distance(from));
            for wall in self.wall_index.overlapping(reach).map(|found| self.walls[found].map(|it| self.heir_of(it))) {
                let places = wall.map(|it| self.vertices[it]);
                let is_crossed =
                    !wall.contains(&vertex) && (do_cross([to, swept[2]], places) || do_cross([from, to], places));
                if is_crossed || places.into_iter().any(|place| is_swept(place, swept)) {
                    return true;
                }
            }
        }
        false
    }

    fn heir_of(&self, mut vertex: usize) -> usize {
        while self.heirs[vertex] != vertex {
            vertex = self.heirs[vertex];
        }
        vertex
    }

    pub fn move_to(&mut self, vertex: usize, to: DVec3) -> bool {
        self.may_move(vertex, to, None).then(|| self.vertices[vertex] = to).is_some()
    }

    /// The vertices at the other ends of its edges, once for each face on the edge.
    pub fn neighbors(&self, vertex: usize) -> Vec<usize> {
        let edges = self.around[vertex].iter().flat_map(|&face| cycle(&self.faces[face].0));
        edges.filter(|edge| edge.contains(&vertex)).map(|[a, b]| if a == vertex { b } else { a }).collect()
    }

    /// Does nothing, and returns false, if that would change what is joined to what.
    pub fn collapse(&mut self, vertex: usize, into: usize) -> bool {
        let (ours, theirs) = (self.neighbors(vertex), self.neighbors(into));
        let faces_on = |ends: &[usize], end: usize| ends.iter().filter(|&&other| other == end).count();
        let mut common: Vec<usize> = ours.iter().copied().filter(|end| theirs.contains(end)).collect();
        common.sort_unstable();
        common.dedup();
        let are_on_walls = self.is_on_a_wall(vertex) && self.is_on_a_wall(into);
        let keeps_topology = faces_on(&ours, into) == if are_on_walls { 1 } else { 2 }
            && common.len() == faces_on(&ours, into)
            && common.iter().all(|&end| faces_on(&ours, end) + faces_on(&theirs, end) > 2);
        if !keeps_topology || !self.may_move(vertex, self.vertices[into], Some(into)) {
            return false;
        }
        self.heirs[vertex] = into;
        for face in std::mem::take(&mut self.around[vertex]) {
            if self.faces[face].0.contains(&into) {
                self.remove(face);
            } else {
                self.faces[face].0.iter_mut().filter(|corner| **corner == vertex).for_each(|corner| *corner = into);
                self.around[into].push(face);
            }
        }
        true
    }

    /// Gives each triangle some area, by collapsing an edge of it or by moving a corner out.
    pub fn widen_needles(&mut self) {
        let mut face = 0;
        while let Some((ring, _)) = self.faces.get(face) {
            face += 1;
            if turns(ring).any(|turn| area(&self.vertices, turn) >= LEAST_AREA) {
                continue;
            }
            for [before, corner, after] in turns(ring).collect::<Vec<_>>() {
                self.triangulate_round(corner);
                let [from, at, to] = [before, corner, after].map(|it| self.vertices[it]);
                let (along, base) = (to - from).xz().normalize_and_length();
                let height = 4.0 * LEAST_AREA / base + 3.0 * rounding_at(at);
                let wider = rounded(at + DVec3::new(-along.y, 0.0, along.x) * height);
                let is_short = |other: &usize| self.vertices[*other].xz().distance(at.xz()) < SPECK;
                let short: Vec<usize> = [before, after].into_iter().filter(is_short).collect();
                if self.faces[face - 1].0.is_empty()
                    || short.into_iter().any(|other| self.collapse(corner, other))
                    || height < 2.0 * SPECK && self.move_to(corner, wider)
                {
                    break;
                }
            }
        }
    }
}
