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
use crate::geometry::{Bounds, VolumeTree, closest_on_segment, distance_to_ring};

/// Places are measured from the tile's centre.
#[derive(Clone, Copy)]
pub struct Heights<'a> {
    pub ground: &'a Ground,
    pub raw: &'a RawLayer,
}

/// A layer's ground and steps, by place.
#[derive(Debug)]
pub struct HeightIndex {
    /// Each is a fragment and its chart.
    parts: Vec<[u32; 2]>,
    part_tree: VolumeTree,
    /// Each is an edge and its height.
    steps: Vec<([DVec2; 2], f64)>,
    step_tree: VolumeTree,
}

impl<'a> Heights<'a> {
    pub fn surface(&self) -> &'a Surface {
        &self.ground.surface
    }

    pub fn is_level(&self) -> bool {
        self.raw.heights[0] == self.raw.heights[1]
    }

    #[inline]
    fn index(&self) -> &'a HeightIndex {
        // Not `get_or_init`: a thread that waits inside rayon may take up a task that needs the index.
        self.raw.index.get().unwrap_or_else(|| {
            let index = self.make_index();
            self.raw.index.get_or_init(|| index)
        })
    }

    fn make_index(&self) -> HeightIndex {
        let surface = self.surface();
        let mut parts = Vec::new();
        let mut steps = Vec::new();
        for &chart in &self.raw.charts {
            for &fragment in &self.ground.layers.charts[chart as usize].fragments {
                parts.push([fragment, chart]);
                steps.extend(surface.steps_of(fragment));
            }
        }
        let bounds = |[fragment, chart]: [u32; 2]| surface[fragment].bounds.intersection(self.reach(chart));
        let part_tree = VolumeTree::new(parts.len(), |part| Volume::flat(bounds(parts[part])));
        let step_tree =
            VolumeTree::new(steps.len(), |step| Volume::over(Bounds::of(steps[step].0), [steps[step].1; 2]));
        HeightIndex { parts, part_tree, steps, step_tree }
    }

    #[inline]
    fn reach(&self, chart: u32) -> Bounds {
        self.ground.layers.charts[chart as usize].window.grown(FRINGE)
    }

    /// Visits the fragments whose boxes meet `bounds`, each with the part of it that is in this layer.
    #[inline]
    pub fn near(&self, bounds: Bounds, mut visit: impl FnMut(u32, &[DVec2])) {
        let HeightIndex { parts, part_tree, .. } = self.index();
        part_tree.within(Volume::flat(bounds), |found| {
            let [fragment, chart] = parts[found];
            let ring = self.surface().ring(fragment);
            let reach = self.reach(chart);
            if reach.encloses(self.surface()[fragment].bounds) {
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

    /// The highest step within `reach` of a place, or `least` if that is more.
    pub fn step_near(&self, place: DVec2, reach: f64, least: f64) -> f64 {
        let HeightIndex { steps, step_tree, .. } = self.index();
        let mut highest = least;
        step_tree.within(Volume::over(Bounds::at(place).grown(reach), [least, f64::MAX]), |found| {
            let ([a, b], height) = steps[found];
            if height > highest && closest_on_segment(a, b, place).distance_squared(place) < reach * reach {
                highest = height;
            }
        });
        highest
    }
}
