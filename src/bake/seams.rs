//! Joining the layers of a tile along the seams between them.

use glam::IVec2;

use super::faces::Faces;
use super::heightfield::Seam;
use crate::geometry::boolean::Outline;
use crate::geometry::{cycle, lattice};

/// Each layer is eroded and cut by areas on its own. This gives both sides of a seam every vertex that either has on it.
pub fn share_vertices(outlines: &mut [Vec<Outline>], seams: &[&[Seam]]) {
    for (layer, seams) in seams.iter().enumerate() {
        let on_seam = |seam: &Seam| {
            let theirs = outlines[seam.other as usize].iter().flatten().flatten().copied();
            theirs.filter(|&point| seam.holds(point)).chain(seam.ends).collect::<Vec<_>>()
        };
        let stops: Vec<IVec2> = seams.iter().flat_map(on_seam).collect();
        for contour in outlines[layer].iter_mut().flatten().filter(|_| !stops.is_empty()) {
            let mut finer = Vec::with_capacity(contour.len());
            for [a, b] in cycle(contour) {
                let known = finer.len();
                finer.push(a);
                if !lattice::is_slanted(a, b) {
                    finer.extend(stops.iter().filter(|&&stop| lattice::strictly_between(a, b, stop)));
                    finer[known..].sort_by_key(|point| (point - a).abs().max_element());
                }
            }
            finer.dedup();
            *contour = finer;
        }
    }
}

/// Storeys may have seams at the very same place in plan, so edges are paired by their layers too.
pub fn join(faces: &mut Faces, seams: &[&[Seam]]) {
    faces.pair_edges(0, |[start, end], layer| {
        let seams = if lattice::is_slanted(start, end) { &[] } else { seams[layer as usize] };
        seams.iter().find(|seam| seam.holds(start) && seam.holds(end)).map(|seam| seam.other)
    });
}
