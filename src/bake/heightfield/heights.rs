//! The height of one layer at any place of it.

use glam::DVec2;

use super::charts::FRINGE;
use super::ground::Ground;
use super::layers::RawLayer;
use super::limits::TOUCHING;
use super::rim::Interval;
use super::surface::Surface;
use crate::geometry::convex::{Convex, Plane, within};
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
            let tree = VolumeTree::new(parts.len(), |part| Volume::flat(Bounds::of(self.ring(parts[part]))));
            self.raw.index.get_or_init(|| (parts, tree))
        })
    }

    #[inline]
    fn ring(&self, [fragment, chart]: [u32; 2]) -> Convex {
        let ring = self.surface().ring(fragment);
        if self.raw.is_island && self.raw.charts.len() == 1 {
            return ring;
        }
        within(&ring, &Plane::inside(self.ground.layers.charts[chart as usize].window.grown(FRINGE)))
    }

    /// Visits the fragments whose boxes meet `bounds`, each with the part of it that is in this layer.
    #[inline]
    pub fn near(&self, bounds: Bounds, mut visit: impl FnMut(u32, &[DVec2])) {
        let (parts, index) = self.index();
        index.within(Volume::flat(bounds), |found| visit(parts[found][0], &self.ring(parts[found])));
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
        let (surface, (parts, index), mut highest) = (self.surface(), self.index(), 0.0_f64);
        index.within(Volume::flat(Bounds::at(place).grown(reach)), |found| {
            for edge in surface.edges_of(parts[found][0]).filter(|_| surface[parts[found][0]].has_steps) {
                let [a, b] = surface.ends(edge);
                if distance_to_segment(a, b, place) < reach {
                    highest = highest.max(surface.step_at(edge));
                }
            }
        });
        highest
    }
}
