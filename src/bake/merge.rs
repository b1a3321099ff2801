//! Hertel-Mehlhorn: removes every diagonal whose two polygons make a convex one.

use std::cmp::Reverse;

use super::faces::Faces;
use super::{BakeStep, Verdict};
use crate::geometry::lattice::orient;
use crate::watch::Watch;

/// The longest diagonals go first, which leaves short portals across the narrow places.
pub fn hertel_mehlhorn(faces: &mut Faces, watch: &mut impl Watch<BakeStep>) {
    let length = |[start, end]: [glam::IVec2; 2]| (end - start).as_i64vec2().length_squared();
    let mut diagonals: Vec<(Reverse<i64>, u32)> =
        faces.diagonals().map(|edge| (Reverse(length(faces.ends(edge))), edge)).collect();
    diagonals.sort_unstable();

    // Corners only widen, so one pass would do if every vertex were on a wall. Areas leave vertices in open ground,
    // and a diagonal kept for one of those can go once only a straight line is left through it.
    let mut is_first_pass = true;
    loop {
        let count = diagonals.len();
        diagonals.retain(|&(_, edge)| {
            if faces[edge].is_removed {
                return false;
            }
            let verdict = try_to_remove(faces, edge, watch);
            if is_first_pass && verdict != Verdict::Removed {
                watch.see(|| BakeStep::Diagonal { edge: faces.ends(edge), verdict });
            }
            verdict != Verdict::Removed
        });
        if diagonals.len() == count {
            return;
        }
        is_first_pass = false;
    }
}

/// Removes a diagonal, with any others in line with it that part the same two polygons.
fn try_to_remove(faces: &mut Faces, edge: u32, watch: &mut impl Watch<BakeStep>) -> Verdict {
    let Some(twin) = faces.like_twin(edge) else {
        return Verdict::Border;
    };
    let [front, back] = [[edge, twin], [twin, edge]].map(|[mut ahead, mut behind]| {
        while faces[faces[ahead].next].twin == Some(faces[behind].previous) {
            (ahead, behind) = (faces[ahead].next, faces[behind].previous);
        }
        [ahead, behind]
    });
    // At each end of the run, the edges that would become neighbours.
    let corners = [front, back].map(|[ahead, behind]| [faces[behind].previous, faces[ahead].next]);
    for [arriving, leaving] in corners {
        let [corner, after] = faces.ends(leaving);
        if orient(faces[arriving].start, corner, after) < 0 {
            return Verdict::Needed(corner);
        }
    }
    let mut half = back[1];
    while half != corners[0][1] {
        watch.see(|| BakeStep::Diagonal { edge: faces.ends(half), verdict: Verdict::Removed });
        for side in [Some(half), faces[half].twin].into_iter().flatten() {
            faces[side].is_removed = true;
        }
        half = faces[half].next;
    }
    for [arriving, leaving] in corners {
        faces.chain(arriving, leaving);
    }
    Verdict::Removed
}
