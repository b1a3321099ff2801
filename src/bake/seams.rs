//! Joining the layers of a tile along the seams between them.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::faces::Faces;
use crate::geometry::boolean::Outline;
use crate::geometry::cycle;

/// A stretch of a layer's outline, along x, that has another layer beyond it.
#[derive(Clone, Copy, Debug)]
pub struct Seam {
    pub ends: [IVec2; 2],
    pub other: u32,
}

impl Seam {
    fn holds(&self, point: IVec2) -> bool {
        let [a, b] = self.ends;
        point.y == a.y && (a.x.min(b.x)..=a.x.max(b.x)).contains(&point.x)
    }
}

/// Areas cut each layer on its own. This gives both sides of a seam every vertex that either has on it.
pub fn share_vertices(outlines: &mut [Vec<Outline>], seams: &[&[Seam]]) {
    for (layer, seam) in seams.iter().enumerate().flat_map(|(layer, seams)| seams.iter().map(move |seam| (layer, seam)))
    {
        let theirs =
            outlines[seam.other as usize].iter().flatten().flatten().copied().filter(|&point| seam.holds(point));
        let mut stops: Vec<i32> = theirs.chain(seam.ends).map(|point| point.x).collect();
        stops.sort_unstable();
        stops.dedup();
        let line = seam.ends[0].y;
        for contour in outlines[layer].iter_mut().flatten() {
            let mut finer = Vec::with_capacity(contour.len());
            for [a, b] in cycle(contour) {
                finer.push(a);
                if a.y == line && b.y == line {
                    let known = finer.len();
                    let between = stops.iter().filter(|&&x| a.x.min(b.x) < x && x < a.x.max(b.x));
                    finer.extend(between.map(|&x| IVec2::new(x, line)));
                    finer[known..].sort_by_key(|point| (point.x - a.x).abs());
                }
            }
            *contour = finer;
        }
    }
}

/// Storeys may have seams at the very same place in plan, so edges are paired by their layers too.
pub fn join(faces: &mut Faces, seams: &[&[Seam]]) {
    let mut open: FxHashMap<([IVec2; 2], [u32; 2]), u32> = FxHashMap::default();
    for edge in 0..faces.edges.len() as u32 {
        let ([start, end], layer) = (faces.ends(edge), faces[edge].layer);
        if faces[edge].twin.is_some() || start.y != end.y {
            continue;
        }
        let Some(seam) = seams[layer as usize].iter().find(|seam| seam.holds(start) && seam.holds(end)) else {
            continue;
        };
        match open.remove(&([end, start], [seam.other, layer])) {
            Some(twin) => (faces[edge].twin, faces[twin].twin) = (Some(twin), Some(edge)),
            None => _ = open.insert(([start, end], [layer, seam.other]), edge),
        }
    }
}
