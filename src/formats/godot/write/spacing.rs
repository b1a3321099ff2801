//! Keeping vertices far enough apart for Godot, which knows a vertex only by the cell of a grid that it is in.
//!
//! A vertex that is too near another is collapsed into it, or else moved. In 3D it is moved up or down, which leaves
//! the outline as it is.

use glam::{DVec3, I64Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::files::welded::Faces;
use crate::formats::export::convex::{area, merged, rounding_at, triangles, turns};
use crate::geometry::cycle;

/// In 3D only edges that are shorter than this are collapsed, which is the bake's own tolerance.
const SPECK: f64 = 0.002;
/// Godot takes a polygon's plane from its first three corners, which must span more than this.
const LEAST_AREA: f64 = 1e-6;

struct Editor {
    mesh: Faces,
    /// The faces at each vertex.
    around: Vec<Vec<usize>>,
}

/// Vertices whose places are final, by cells that are `spacing` wide.
struct Settled {
    spacing: f64,
    cells: FxHashMap<I64Vec3, Vec<(usize, DVec3)>>,
}

impl Settled {
    fn cell(&self, point: DVec3) -> I64Vec3 {
        (point / (2.0 * self.spacing)).floor().as_i64vec3()
    }

    /// A vertex that may share one of Godot's cells with `point`, wherever the region is moved to.
    fn near(&self, point: DVec3) -> Option<usize> {
        let first = self.cell(point - self.spacing);
        let cells =
            (0..8).filter_map(|bits| self.cells.get(&(first + I64Vec3::new(bits & 1, bits >> 1 & 1, bits >> 2))));
        cells.flatten().find(|(_, other)| other.abs_diff_eq(point, self.spacing)).map(|found| found.0)
    }
}

/// Returns the mesh, and a place where no room was found.
pub fn spaced(mut mesh: Faces, cell: f64, is_3d: bool) -> (Faces, Option<DVec3>) {
    let rounded = |point: DVec3| point.with_y(if is_3d { point.y } else { 0.0 }).as_vec3().as_dvec3();
    mesh.vertices.iter_mut().for_each(|vertex| *vertex = rounded(*vertex));
    let mut around = vec![Vec::new(); mesh.vertices.len()];
    for (face, (ring, _)) in mesh.faces.iter().enumerate() {
        ring.iter().for_each(|&corner| around[corner].push(face));
    }
    let mut editor = Editor { mesh, around };
    editor.widen_needles(rounded);

    let mut settled = Settled { spacing: 1.02 * cell, cells: FxHashMap::default() };
    let in_plan = (0..81).map(|step| DVec3::new(f64::from(step % 9 - 4), 0.0, f64::from(step / 9 - 4)));
    let mut shifts: Vec<DVec3> =
        if is_3d { (-8..=8).map(|step| DVec3::Y * f64::from(step)).collect() } else { in_plan.collect() };
    shifts.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    let mut crowded = None;
    for vertex in 0..editor.mesh.vertices.len() {
        let at = editor.mesh.vertices[vertex];
        if let Some(other) = settled.near(at).filter(|_| !editor.around[vertex].is_empty()) {
            editor.triangulate_round(vertex);
            // At a sharp tip the vertex that is too near may be across it, with another in between.
            let is_close =
                |&into: &usize| editor.mesh.vertices[into].abs_diff_eq(at, if is_3d { SPECK } else { settled.spacing });
            let collapses = [other].into_iter().chain(editor.neighbors(vertex)).filter(is_close);
            let collapses = collapses.map(|into| (editor.mesh.vertices[into], Some(into)));
            let mut choices: Vec<_> =
                collapses.chain(shifts.iter().map(|shift| (rounded(at + shift * 0.53 * cell), None))).collect();
            // The end of a long wall takes much ground with it, unless it slides along the wall.
            choices.sort_by_cached_key(|&(to, into)| {
                let swept: f64 = editor.areas_after(vertex, to, None).map(|[before, after]| after - before).sum();
                (swept.abs() + into.map_or(to.distance_squared(at), |_| 0.0)).to_bits()
            });
            let is_done = choices.into_iter().any(|(to, into)| match into {
                Some(into) => editor.collapse(vertex, into),
                None => settled.near(to).is_none() && editor.move_to(vertex, to),
            });
            crowded = if is_done { crowded } else { Some(at) };
        }
        let at = editor.mesh.vertices[vertex];
        settled
            .cells
            .entry(settled.cell(at))
            .or_default()
            .extend((!editor.around[vertex].is_empty()).then_some((vertex, at)));
    }

    // Godot limits a search by its number of polygons, so level faces are merged.
    let Faces { vertices, faces } = editor.mesh;
    let labelled = faces.into_iter().filter(|face| !face.0.is_empty()).zip(0..).map(|((ring, kind), number)| {
        let is_level = ring.iter().all(|&corner| vertices[corner].y == vertices[ring[0]].y);
        (ring, (kind, (!is_level).then_some(number)))
    });
    let faces = merged(&vertices, labelled.collect(), usize::MAX);
    let mut faces: Vec<_> = faces.into_iter().map(|(ring, label)| (ring, label.0)).collect();
    for (ring, _) in &mut faces {
        let widest = turns(ring).map(|turn| area(&vertices, turn)).zip(0..).max_by(|a, b| a.0.total_cmp(&b.0));
        ring.rotate_left(widest.map_or(0, |widest| widest.1));
    }
    (Faces { vertices, faces }, crowded)
}

impl Editor {
    fn triangulate_round(&mut self, vertex: usize) {
        for face in self.around[vertex].clone() {
            if self.mesh.faces[face].0.len() > 3 {
                let ring = self.remove(face);
                for triangle in triangles(&self.mesh.vertices, &ring) {
                    triangle.iter().for_each(|&corner| self.around[corner].push(self.mesh.faces.len()));
                    self.mesh.faces.push((triangle, self.mesh.faces[face].1));
                }
            }
        }
    }

    fn remove(&mut self, face: usize) -> Vec<usize> {
        let ring = std::mem::take(&mut self.mesh.faces[face].0);
        ring.iter().for_each(|&corner| self.around[corner].retain(|&other| other != face));
        ring
    }

    /// The area of each triangle at a vertex, before and after a move. Those with the corner `spared` are left out.
    fn areas_after(&self, vertex: usize, to: DVec3, spared: Option<usize>) -> impl Iterator<Item = [f64; 2]> {
        let rings = self.around[vertex].iter().map(|&face| &self.mesh.faces[face].0);
        rings.filter(move |ring| spared.is_none_or(|spared| !ring.contains(&spared))).map(move |ring| {
            [self.mesh.vertices[vertex], to].map(|at| {
                area(&[0, 1, 2].map(|it| if ring[it] == vertex { at } else { self.mesh.vertices[ring[it]] }), [0, 1, 2])
            })
        })
    }

    /// Whether no triangle would become too thin.
    fn may_move(&self, vertex: usize, to: DVec3, spared: Option<usize>) -> bool {
        self.areas_after(vertex, to, spared).all(|[before, after]| after >= before.min(LEAST_AREA))
    }

    fn move_to(&mut self, vertex: usize, to: DVec3) -> bool {
        self.may_move(vertex, to, None).then(|| self.mesh.vertices[vertex] = to).is_some()
    }

    /// The vertices at the other ends of its edges, once for each face on the edge.
    fn neighbors(&self, vertex: usize) -> Vec<usize> {
        let edges = self.around[vertex].iter().flat_map(|&face| cycle(&self.mesh.faces[face].0));
        edges.filter(|edge| edge.contains(&vertex)).map(|[a, b]| if a == vertex { b } else { a }).collect()
    }

    /// Does nothing, and returns false, if that would change what is joined to what.
    fn collapse(&mut self, vertex: usize, into: usize) -> bool {
        let (ours, theirs) = (self.neighbors(vertex), self.neighbors(into));
        let faces_on = |ends: &[usize], end: usize| ends.iter().filter(|&&other| other == end).count();
        let mut common: Vec<usize> = ours.iter().copied().filter(|end| theirs.contains(end)).collect();
        common.sort_unstable();
        common.dedup();
        let is_on_a_wall = ours.iter().any(|&end| faces_on(&ours, end) == 1);
        let keeps_topology = faces_on(&ours, into) == if is_on_a_wall { 1 } else { 2 }
            && common.len() == faces_on(&ours, into)
            && common.iter().all(|&end| faces_on(&ours, end) + faces_on(&theirs, end) > 2);
        if !keeps_topology || !self.may_move(vertex, self.mesh.vertices[into], Some(into)) {
            return false;
        }
        for face in std::mem::take(&mut self.around[vertex]) {
            if self.mesh.faces[face].0.contains(&into) {
                self.remove(face);
            } else {
                self.mesh.faces[face]
                    .0
                    .iter_mut()
                    .filter(|corner| **corner == vertex)
                    .for_each(|corner| *corner = into);
                self.around[into].push(face);
            }
        }
        true
    }

    /// Gives each triangle some area, by collapsing an edge of it or by moving a corner out.
    fn widen_needles(&mut self, rounded: impl Fn(DVec3) -> DVec3) {
        let mut face = 0;
        while let Some((ring, _)) = self.mesh.faces.get(face) {
            face += 1;
            if turns(ring).any(|turn| area(&self.mesh.vertices, turn) >= LEAST_AREA) {
                continue;
            }
            for [before, corner, after] in turns(ring).collect::<Vec<_>>() {
                self.triangulate_round(corner);
                let [from, at, to] = [before, corner, after].map(|it| self.mesh.vertices[it]);
                let (along, base) = (to - from).xz().normalize_and_length();
                let height = 4.0 * LEAST_AREA / base + 3.0 * rounding_at(at);
                let wider = rounded(at + DVec3::new(-along.y, 0.0, along.x) * height);
                let is_short = |other: &usize| self.mesh.vertices[*other].xz().distance(at.xz()) < SPECK;
                let short: Vec<usize> = [before, after].into_iter().filter(is_short).collect();
                if self.mesh.faces[face - 1].0.is_empty()
                    || short.into_iter().any(|other| self.collapse(corner, other))
                    || height < 2.0 * SPECK && self.move_to(corner, wider)
                {
                    break;
                }
            }
        }
    }
}
