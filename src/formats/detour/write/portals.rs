//! Leaving no edge between two tiles that is too short for Detour to join.
//!
//! Detour joins two tiles only where their edges overlap by 0.02, so the ends of a shorter edge move, by at most 0.025.

use glam::{DVec3, Vec3Swizzles};

use crate::formats::export::convex::rounding_at;
use crate::formats::export::editor::{Editor, rounded};
use crate::geometry::cycle;
use crate::mesh::Poly;

/// Mending one portal may shorten the next.
const MOST_ROUNDS: usize = 8;

/// The polygon of the mesh that a face is a part of, and the column and row of its tile.
pub type Label = (Poly, [i32; 2]);

/// Detour joins two tiles only where their edges overlap by 0.02.
fn least_portal(at: DVec3) -> f64 {
    0.021 + 4.0 * rounding_at(at)
}

pub fn mend_short_portals(editor: &mut Editor<Label>) {
    for _ in 0..MOST_ROUNDS {
        let edges = editor.faces.iter().flat_map(|(ring, _)| cycle(ring));
        let short: Vec<[usize; 2]> = edges.filter(|&[a, b]| a < b && is_a_short_portal(editor, [a, b])).collect();
        if short.is_empty() {
            return;
        }
        for edge in short {
            if is_a_short_portal(editor, edge) {
                mend(editor, edge);
            }
        }
    }
}

fn is_a_short_portal(editor: &Editor<Label>, [a, b]: [usize; 2]) -> bool {
    let [from, to] = [a, b].map(|end| editor.vertices[end]);
    let tile_on = |edge: [usize; 2]| editor.face_on(edge).map(|face| editor.faces[face].1.1);
    from.xz().distance(to.xz()) < least_portal(from)
        && tile_on([a, b]).zip(tile_on([b, a])).is_some_and(|(ours, theirs)| ours != theirs)
}

/// It is collapsed into the portal beside it. If it is all of a passage, its ends move apart along the tile's side.
fn mend(editor: &mut Editor<Label>, [a, b]: [usize; 2]) {
    editor.triangulate_round(a);
    editor.triangulate_round(b);
    // The outline stays where it is if the end in open ground can go.
    let [a, b] = if editor.is_on_a_wall(a) { [b, a] } else { [a, b] };
    if editor.collapse(a, b) {
        return;
    }
    // Two tiles may differ by a speck on where a wall meets their side, and that would be in the way.
    for (end, other) in [(a, b), (b, a)] {
        for near in editor.neighbors(end) {
            let [at, place] = [end, near].map(|vertex| editor.vertices[vertex]);
            if near != other && editor.is_in_use(near) && at.xz().distance(place.xz()) < least_portal(at) {
                editor.triangulate_round(near);
                editor.collapse(near, end);
            }
        }
    }
    if editor.collapse(b, a) {
        return;
    }
    for (end, other, share) in [(a, b, 0.5), (b, a, 1.0), (a, b, 1.0)] {
        let [at, from] = [end, other].map(|vertex| editor.vertices[vertex]);
        let (away, length) = (at - from).with_y(0.0).normalize_and_length();
        let lacking = 1.05 * least_portal(at) - length;
        editor.move_to(end, rounded(at + away * share * lacking.max(0.0)));
    }
}
