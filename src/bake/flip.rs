//! Lawson's flips, which turn ear clipping's slivers into the constrained Delaunay triangulation.
//!
//! Fatter triangles merge into fewer polygons, and give A* better corridors.

use super::BakeStep;
use super::faces::Faces;
use crate::geometry::lattice::in_circle;
use crate::watch::Watch;

pub fn to_delaunay(faces: &mut Faces, watch: &mut impl Watch<BakeStep>) {
    let mut pending: Vec<u32> = faces.diagonals().collect();
    let mut is_pending = vec![false; faces.edges.len()];
    pending.iter().for_each(|&edge| is_pending[edge as usize] = true);
    while let Some(edge) = pending.pop() {
        is_pending[edge as usize] = false;
        let Some(twin) = faces.like_twin(edge) else { continue };
        let near = faces[edge];
        let far = faces[twin];
        let near_tip = faces[near.previous].start;
        let far_tip = faces[far.previous].start;
        if !in_circle([near.start, far.start, near_tip], far_tip) {
            continue;
        }
        watch.see(|| BakeStep::Flip { removed: [near.start, far.start], added: [near_tip, far_tip] });
        (faces[edge].start, faces[twin].start) = (far_tip, near_tip);
        for [diagonal, second, third] in [[edge, near.previous, far.next], [twin, far.previous, near.next]] {
            faces.chain(diagonal, second);
            faces.chain(second, third);
            faces.chain(third, diagonal);
            let sides = [second, third].into_iter().filter_map(|side| Some(side.min(faces[side].twin?)));
            pending.extend(sides.filter(|&side| !std::mem::replace(&mut is_pending[side as usize], true)));
        }
    }
}
