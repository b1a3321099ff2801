//! A closed outline on the lattice, which can be clipped without visiting all its edges.

use glam::{DVec2, I64Vec2, IVec2};

use super::{Bounds, cycle, lattice};

/// How many edges a leaf of a ring's tree holds.
const RUN: usize = 16;

/// A closed curve on the lattice. Clipping it to a window takes time in proportion to the part inside.
#[derive(Debug)]
pub struct Ring {
    points: Vec<I64Vec2>,
    bounds: Bounds,
    /// `runs[level][i]` bounds the `RUN << level` edges from edge `i * (RUN << level)` on. Empty for a short ring.
    runs: Vec<Vec<Bounds>>,
}

impl Ring {
    pub fn new(points: Vec<I64Vec2>) -> Self {
        let mut runs: Vec<Vec<Bounds>> = Vec::new();
        if points.len() > 2 * RUN {
            let run =
                |first: usize| (first..=(first + RUN).min(points.len())).map(|index| points[index % points.len()]);
            runs.push(
                (0..points.len()).step_by(RUN).map(|first| Bounds::of(run(first).map(lattice::unsnap))).collect(),
            );
            while let Some(below) = runs.last().filter(|level| level.len() > 1) {
                runs.push(below.chunks(2).map(|pair| pair[0].union(pair[pair.len() - 1])).collect());
            }
        }
        Self { bounds: Bounds::of(points.iter().copied().map(lattice::unsnap)), points, runs }
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    pub fn points(&self) -> impl ExactSizeIterator<Item = DVec2> + Clone {
        self.points.iter().copied().map(lattice::unsnap)
    }

    /// A ring with the same edges in `window`, and the same winding round each point of it, but little else.
    pub fn near(&self, window: Bounds) -> Vec<DVec2> {
        if self.runs.is_empty() {
            return self.points().collect();
        }
        let mut points = Vec::new();
        self.gather(self.runs.len() - 1, 0, window, &mut points);
        points
    }

    /// A run that misses the window is replaced by its chord, which stays in the run's bounds and so misses it too.
    fn gather(&self, level: usize, run: usize, window: Bounds, points: &mut Vec<DVec2>) {
        let Some(bounds) = self.runs[level].get(run) else { return };
        let first = run * (RUN << level);
        if !bounds.overlaps(window) {
            points.push(lattice::unsnap(self.points[first]));
        } else if level == 0 {
            points.extend(self.points[first..].iter().take(RUN).copied().map(lattice::unsnap));
        } else {
            self.gather(level - 1, 2 * run, window, points);
            self.gather(level - 1, 2 * run + 1, window, points);
        }
    }

    /// The ring cut to `window`, in lattice steps from `origin`. It may run back and forth along the window's sides.
    pub fn clipped(&self, window: Bounds, origin: I64Vec2) -> Vec<IVec2> {
        let mut points = self.near(window);
        if !window.encloses(self.bounds) {
            for axis in 0..2 {
                points = keep_half_plane(&points, axis, window.min[axis], 1.0);
                points = keep_half_plane(&points, axis, window.max[axis], -1.0);
            }
        }
        let mut local: Vec<IVec2> =
            points.into_iter().map(|point| (lattice::snap(point) - origin).as_ivec2()).collect();
        local.dedup();
        while local.len() > 1 && local.first() == local.last() {
            local.pop();
        }
        local
    }
}

fn keep_half_plane(ring: &[DVec2], axis: usize, limit: f64, inward: f64) -> Vec<DVec2> {
    let mut kept = Vec::with_capacity(ring.len() + 2);
    for [a, b] in cycle(ring) {
        let (depth_a, depth_b) = ((a[axis] - limit) * inward, (b[axis] - limit) * inward);
        if depth_a >= 0.0 {
            kept.push(a);
        }
        if depth_a * depth_b < 0.0 {
            let mut cut = a + (b - a) * (depth_a / (depth_a - depth_b));
            cut[axis] = limit;
            kept.push(cut);
        }
    }
    kept
}
