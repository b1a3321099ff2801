//! The height of one layer at any place of it.

use glam::DVec2;

use crate::bake::heightfield::ground::Ground;
use crate::bake::heightfield::ground::Surface;
use crate::bake::heightfield::layers::RawLayer;
use crate::bake::heightfield::layers::charts::FRINGE;
use crate::bake::heightfield::tolerances::TOUCHING;
use crate::geometry::Interval;
use crate::geometry::convex::within_bounds;
use crate::geometry::space::Volume;
use crate::geometry::{Bounds, VolumeTree, distance_to_ring, distance_to_segment};

/// Places are measured from the tile's centre.
#[derive(Clone, Copy)]
pub struct Heights<'a> {
    pub ground: &'a Ground,
    pub raw: &'a RawLayer,
}

impl<'a> Heights<'a> {
    pub fn surface(&self) -> &'a Surface {
        &self.ground.surface
    }

    pub fn is_level(&self) -> bool {
        self.raw.heights[0] == self.raw.heights[1]
    }

    /// The layer's parts, each as a fragment and its chart, and a tree of their boxes.
    fn index(&self) -> &'a (Vec<[u32; 2]>, VolumeTree) {
        // Not `get_or_init`: a thread that waits inside rayon may take up a task that needs the index.
        self.raw.index.get().unwrap_or_else(|| {
            let charts = self.raw.charts.iter().map(|&chart| (&self.ground.layers.charts[chart as usize], chart));
            let parts = charts.flat_map(|(chart, number)| chart.fragments.iter().map(move |&it| [it, number]));
            let parts: Vec<[u32; 2]> = parts.collect();
            let bounds = |[fragment, chart]: [u32; 2]| {
                Bounds::of(self.surface().corners(fragment)).intersection(self.reach(chart))
            };
            let tree = VolumeTree::new(parts.len(), |part| Volume::flat(bounds(parts[part])));
            self.raw.index.get_or_init(|| (parts, tree))
        })
    }

    #[inline]
    fn reach(&self, chart: u32) -> Bounds {
        self.ground.layers.charts[chart as usize].window.grown(FRINGE)
    }

    /// Visits the fragments whose boxes meet `bounds`, each with the part of it that is in this layer.
    #[inline]
    pub fn near(&self, bounds: Bounds, mut visit: impl FnMut(u32, &[DVec2])) {
        let (parts, index) = self.index();
        index.within(Volume::flat(bounds), |found| {
            let [fragment, chart] = parts[found];
            let ring = self.surface().ring(fragment);
            let reach = self.reach(chart);
            if ring.iter().all(|&corner| reach.contains(corner)) {
                visit(fragment, ring);
            } else {
                visit(fragment, &within_bounds(ring.into(), reach));
            }
        });
    }

    /// From the lowest to the highest ground at a place, which differ on a step.
    pub fn range_at(&self, place: DVec2) -> Interval {
        // The place may be in a crack, or off the layer.
        let reaches = std::iter::successors(Some(TOUCHING), |reach| Some(4.0 * reach)).take(16);
        let within = |reach: f64| {
            let mut range = Interval::EMPTY;
            self.near(Bounds::at(place).grown(reach), |fragment, ring| {
                if distance_to_ring(ring, place) <= reach {
                    range = range.including(self.surface()[fragment].plane.at(place));
                }
            });
            range
        };
        reaches.map(within).find(|&range| range != Interval::EMPTY).unwrap_or(Interval::of(self.raw.heights))
    }

    /// The height at a place. On a step, that is half way up.
    pub fn at(&self, place: DVec2) -> f64 {
        if self.is_level() { self.raw.heights[0] } else { self.range_at(place).middle() }
    }

    /// The highest step within `reach` of a place.
    pub fn step_near(&self, place: DVec2, reach: f64) -> f64 {
        let surface = self.surface();
        let (parts, index) = self.index();
        let mut highest = 0.0_f64;
        index.within(Volume::flat(Bounds::at(place).grown(reach)), |found| {
            let fragment = parts[found][0];
            if f64::from(surface[fragment].step) <= highest {
                return;
            }
            for edge in surface.edges_of(fragment) {
                let [a, b] = surface.ends(edge);
                if distance_to_segment(a, b, place) < reach {
                    highest = highest.max(surface.step_at(edge));
                }
            }
        });
        highest
    }
}
