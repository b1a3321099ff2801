//! Telling the faces of closed shells from those of open surfaces. No floor is walkable inside a solid.

use std::ops::Range;
use std::sync::OnceLock;

use glam::{DMat3, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::geometry::space::normal;
use crate::geometry::{UnionFind, first_alike};

/// Vertices that round to the same multiple of this are welded. Exporters split them for normals and textures.
const WELD: f64 = 1e-4;
/// How far a shell's integrals may be off, as a share of its size.
const SLACK: f64 = 1e-4;

/// A closed surface of a model.
#[derive(Clone, Copy, Debug)]
pub struct Shell {
    /// Different for each shell of the model.
    pub number: u32,
    /// Positive for a solid, which faces out, and negative for a room, which faces in.
    pub volume: f64,
}

/// A model's connected parts. Each is only searched for shells when one of its faces is asked about.
#[derive(Debug)]
pub struct Shells {
    welded: Vec<u32>,
    /// For each vertex, its part.
    part_of: Vec<u32>,
    parts: Vec<Part>,
}

#[derive(Debug, Default)]
struct Part {
    faces: SmallVec<[Range<u32>; 2]>,
    found: OnceLock<Found>,
}

/// A model's triangles, with their corners welded.
#[derive(Clone, Copy)]
struct Welded<'a> {
    vertices: &'a [DVec3],
    triangles: &'a [[u32; 3]],
    welded: &'a [u32],
}

#[derive(Debug)]
enum Found {
    Closed(Shell),
    /// The part is open, but these faces of it are not.
    Some(FxHashMap<u32, Shell>),
}

impl Shells {
    pub fn new(vertices: &[DVec3], triangles: &[[u32; 3]]) -> Self {
        let welded = weld(vertices);
        let mut joined = UnionFind::of_leaders(welded.clone());
        for &[a, b, c] in triangles {
            joined.unite_three([a, b, c]);
        }
        let (part_of, count) = joined.into_numbers();
        let mut parts: Vec<Part> = (0..count).map(|_| Part::default()).collect();
        let part = |corners: &[u32; 3]| part_of[corners[0] as usize] as usize;
        let mut first = 0;
        for run in triangles.chunk_by(|a, b| part(a) == part(b)) {
            parts[part(&run[0])].faces.push(first..first + run.len() as u32);
            first += run.len() as u32;
        }
        Self { welded, part_of, parts }
    }

    /// The shell that a face belongs to. `vertices` and `triangles` are those that this was made from.
    pub fn of(&self, face: usize, vertices: &[DVec3], triangles: &[[u32; 3]]) -> Option<Shell> {
        let Part { faces, found } = &self.parts[self.part_of[triangles[face][0] as usize] as usize];
        let model = Welded { vertices, triangles, welded: &self.welded };
        match found.get_or_init(|| model.search(&faces.iter().cloned().flatten().collect::<Vec<_>>())) {
            Found::Closed(shell) => Some(*shell),
            Found::Some(shells) => shells.get(&(face as u32)).copied(),
        }
    }
}

impl Welded<'_> {
    fn corners(&self, face: u32) -> [u32; 3] {
        self.triangles[face as usize].map(|corner| self.welded[corner as usize])
    }

    fn search(&self, faces: &[u32]) -> Found {
        let whole = self.integrals(faces);
        if whole.is_closed() {
            return Found::Closed(Shell { number: faces[0], volume: whole.volume() });
        }
        let mut shells = FxHashMap::default();
        // A solid may share vertices with an open surface, as a crate does with the floor that it was snapped to.
        if whole.has_an_underside {
            for part in self.connected(without_open_edges(*self, faces)) {
                let shell = Shell { number: part[0], volume: self.integrals(&part).volume() };
                shells.extend(part.into_iter().filter(|_| shell.volume > 0.0).map(|face| (face, shell)));
            }
        }
        Found::Some(shells)
    }

    fn integrals(&self, faces: &[u32]) -> Integrals {
        let origin = self.vertices[self.corners(faces[0])[0] as usize];
        let mut sums = Integrals { area: 0.0, normal: DVec3::ZERO, moments: DMat3::ZERO, has_an_underside: false };
        for &face in faces {
            let triangle = self.corners(face).map(|corner| self.vertices[corner as usize] - origin);
            let normal = normal(triangle) / 2.0;
            let middle = triangle.iter().sum::<DVec3>() / 3.0;
            sums.area += normal.length();
            sums.normal += normal;
            sums.moments += DMat3::from_cols(normal * middle.x, normal * middle.y, normal * middle.z);
            sums.has_an_underside |= normal.y < 0.0;
        }
        sums
    }

    /// Groups faces that share vertices.
    fn connected(&self, faces: Vec<u32>) -> Vec<Vec<u32>> {
        let mut joined = UnionFind::new(faces.len());
        let mut first_at: FxHashMap<u32, u32> = FxHashMap::default();
        for (place, &face) in (0..).zip(&faces) {
            for corner in self.corners(face) {
                joined.unite(place, *first_at.entry(corner).or_insert(place));
            }
        }
        let mut parts = vec![Vec::new(); faces.len()];
        (0..).zip(faces).for_each(|(place, face)| parts[joined.find(place) as usize].push(face));
        parts.retain(|part| !part.is_empty());
        parts
    }
}

/// For each vertex, the first that is at the same place.
fn weld(vertices: &[DVec3]) -> Vec<u32> {
    // Adding this leaves a number's whole part in its last bits, rounded.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    first_alike(vertices.len(), |index| {
        let DVec3 { x, y, z } = vertices[index] * WELD.recip() + ROUNDER;
        (x.to_bits(), y.to_bits(), z.to_bits())
    })
}

/// Integrals over a surface of its normal, and of its normal times each coordinate.
struct Integrals {
    area: f64,
    normal: DVec3,
    moments: DMat3,
    has_an_underside: bool,
}

impl Integrals {
    fn volume(&self) -> f64 {
        (self.moments.x_axis.x + self.moments.y_axis.y + self.moments.z_axis.z) / 3.0
    }

    /// Whether the surface is closed, by the divergence theorem. That holds with T-junctions too.
    fn is_closed(&self) -> bool {
        let volume = self.volume();
        volume != 0.0
            && self.normal.length() <= SLACK * self.area
            && self.moments.abs_diff_eq(DMat3::IDENTITY * volume, SLACK * volume.abs())
    }
}

/// The faces that are left after repeatedly removing each one that has an edge with nothing on its other side.
fn without_open_edges(model: Welded, faces: &[u32]) -> Vec<u32> {
    let edges_of = |face: u32| {
        let [a, b, c] = model.corners(face);
        [[a, b], [b, c], [c, a]].into_iter().filter(|[from, to]| from != to)
    };
    let mut along: FxHashMap<[u32; 2], SmallVec<[u32; 2]>> = FxHashMap::default();
    along.reserve(3 * faces.len());
    for &face in faces {
        edges_of(face).for_each(|edge| along.entry(edge).or_default().push(face));
    }
    let mut unmatched: FxHashMap<u32, SmallVec<[u32; 2]>> = FxHashMap::default();
    for &[from, to] in along.keys().filter(|[from, to]| !along.contains_key(&[*to, *from])) {
        unmatched.entry(from).or_default().push(to);
    }
    let mut pending = Vec::new();
    for (&from, ends) in &unmatched {
        let open = ends.iter().filter(|&&to| !is_on_a_seam([from, to], &unmatched, model.vertices));
        pending.extend(open.flat_map(|&to| &along[&[from, to]]));
    }
    let mut peeled: FxHashSet<u32> = FxHashSet::default();
    while let Some(face) = pending.pop() {
        if !peeled.insert(face) {
            continue;
        }
        for [from, to] in edges_of(face) {
            let Some(alike) = along.get_mut(&[from, to]) else { continue };
            alike.retain(|other| *other != face);
            if alike.is_empty() {
                pending.extend(along.get(&[to, from]).into_iter().flatten());
            }
        }
    }
    faces.iter().copied().filter(|face| !peeled.contains(face)).collect()
}

/// Whether unmatched edges lead along an edge's own line back to its start, as they do at a T-junction.
fn is_on_a_seam([from, to]: [u32; 2], unmatched: &FxHashMap<u32, SmallVec<[u32; 2]>>, vertices: &[DVec3]) -> bool {
    const MOST_EDGES: usize = 32;
    let start = vertices[from as usize];
    let heading = (vertices[to as usize] - start).normalize();
    let is_in_line = |vertex: &u32| heading.cross(vertices[*vertex as usize] - start).length() <= WELD;
    let onward = |at: &u32| unmatched.get(at)?.iter().copied().find(is_in_line);
    std::iter::successors(Some(to), onward).take(MOST_EDGES).any(|at| at == from)
}

/// How many of the triangles would be faces of closed solids if all were turned over.
pub fn inside_out_faces(vertices: &[DVec3], triangles: &[[u32; 3]]) -> usize {
    let turned: Vec<[u32; 3]> = triangles.iter().map(|&[a, b, c]| [a, c, b]).collect();
    let shells = Shells::new(vertices, &turned);
    (0..turned.len()).filter(|&face| shells.of(face, vertices, &turned).is_some_and(|shell| shell.volume > 0.0)).count()
}
