//! Keeping vertices far enough apart for Godot, which knows a vertex only by the cell of a grid that it is in.
//!
//! A vertex that is too near another is collapsed into it, or else moved. In 3D it is moved up or down, which leaves
//! the outline as it is.

use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashMap;

use crate::files::welded::Faces;
use crate::formats::export::convex::{area, merged, turns};
use crate::formats::export::editor::{Editor, SPECK, rounded};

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
    if !is_3d {
        mesh.vertices.iter_mut().for_each(|vertex| vertex.y = 0.0);
    }
    let mut editor = Editor::new(&mesh.vertices, mesh.faces);
    editor.widen_needles();

    let mut settled = Settled { spacing: 1.02 * cell, cells: FxHashMap::default() };
    let in_plan = (0..81).map(|step| DVec3::new(f64::from(step % 9 - 4), 0.0, f64::from(step / 9 - 4)));
    let mut shifts: Vec<DVec3> =
        if is_3d { (-8..=8).map(|step| DVec3::Y * f64::from(step)).collect() } else { in_plan.collect() };
    shifts.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    let mut crowded = None;
    for vertex in 0..editor.vertices.len() {
        let at = editor.vertices[vertex];
        if let Some(other) = settled.near(at).filter(|_| editor.is_in_use(vertex)) {
            editor.triangulate_round(vertex);
            // At a sharp tip the vertex that is too near may be across it, with another in between.
            let is_close =
                |&into: &usize| editor.vertices[into].abs_diff_eq(at, if is_3d { SPECK } else { settled.spacing });
            let collapses = [other].into_iter().chain(editor.neighbors(vertex)).filter(is_close);
            let collapses = collapses.map(|into| (editor.vertices[into], Some(into)));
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
        let at = editor.vertices[vertex];
        settled.cells.entry(settled.cell(at)).or_default().extend(editor.is_in_use(vertex).then_some((vertex, at)));
    }

    // Godot limits a search by its number of polygons, so level faces are merged.
    let Editor { vertices, faces, .. } = editor;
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
