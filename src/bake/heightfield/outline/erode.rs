//! Taking the agent's radius from a layer, by the planar bake's own offset and boolean.
//!
//! A wall takes ground from its own chart, and from others as far as it can be seen through portals. So it never takes
//! any from the storey above or below.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use glam::{DVec2, I64Vec2};

use super::notches;
use crate::bake::crowded;
use crate::bake::heightfield::layers::charts::{Border, Chart};
use crate::bake::heightfield::layers::{Layers, Portal, RawLayer};
use crate::bake::heightfield::tolerances::LEAST_RADIUS;
use crate::bake::offset::Offset;
use crate::geometry::boolean::{self, Contour, Outline};
use crate::geometry::{Bounds, Ring, lattice};

pub struct Erosion<'a> {
    layers: &'a Layers,
    /// Both in lattice steps.
    radius: f64,
    cell: f64,
    /// The walls of props. They take nothing here, but no corner is rounded so as to shut a gap beside one.
    props: &'a [Contour],
    /// For each chart, its borders with their walls moved into the ground. They wind once round what is left of the
    /// chart, and backward round whatever its walls take from others.
    moved: Vec<OnceLock<Vec<Ring>>>,
}

impl<'a> Erosion<'a> {
    pub fn new(layers: &'a Layers, radius: f64, cell: f64, props: &'a [Contour]) -> Self {
        let radius = (radius.max(LEAST_RADIUS) * lattice::STEPS - 1e-6).ceil();
        Self {
            layers,
            radius,
            cell: cell * lattice::STEPS,
            props,
            moved: layers.charts.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// What the radius leaves of a layer within `frame`.
    pub fn of(&self, raw: &RawLayer, frame: Bounds) -> Vec<Outline> {
        let radius = self.radius * lattice::STEP;
        let is_too_small = raw.bounds.size().min_element() < 2.0 * radius || raw.area < 3.0 * radius * radius;
        if raw.is_island && is_too_small || !raw.bounds.overlaps(frame) {
            return Vec::new();
        }
        let layers = self.layers;
        let mut contours = Vec::new();
        for &chart in &raw.charts {
            let own = &layers.charts[chart as usize];
            if own.extent.size().length() <= radius && own.has_a_wall() {
                continue;
            }
            let window = own.window;
            for (other, zone) in [(chart, window)].into_iter().chain(self.neighbors(chart)) {
                let rings = self.moved[other as usize]
                    .get_or_init(|| moved(&layers.charts[other as usize], self.radius, self.cell, self.props));
                let near = rings.iter().filter(|ring| ring.bounds().overlaps(zone));
                contours.extend(near.map(|ring| ring.clipped(zone, I64Vec2::ZERO)).filter(|ring| ring.len() > 2));
                // Another chart may only take ground away, even if its own lies in this window.
                let theirs = &layers.charts[other as usize];
                if other != chart && theirs.window.intersection(zone).size().min_element() > 0.0 {
                    let backward = |border: &Border| {
                        Ring::new(border.contour().iter().rev().map(|corner| corner.as_i64vec2()).collect())
                    };
                    let undone = theirs.borders.iter().map(|border| backward(border).clipped(zone, I64Vec2::ZERO));
                    contours.extend(undone.filter(|ring| ring.len() > 2));
                }
            }
        }
        let is_cut = !frame.encloses(raw.bounds);
        boolean::positive(&contours, is_cut.then(|| frame.corners().map(|corner| lattice::snap(corner).as_ivec2())))
    }

    /// The other charts whose walls may reach a chart, each with the part of its window that they may reach.
    fn neighbors(&self, chart: u32) -> Vec<(u32, Bounds)> {
        let layers = self.layers;
        let mut all = Vec::new();
        for portal in &layers.portals[chart as usize] {
            let first = (portal.chart, self.zone(chart, portal).intersection(layers.charts[chart as usize].window));
            let mut zones = BTreeMap::from([first]);
            let mut pending = vec![first.0];
            while let Some(from) = pending.pop() {
                for onward in layers.portals[from as usize].iter().filter(|onward| onward.chart != chart) {
                    let zone = zones[&from].intersection(self.zone(from, onward));
                    let known = zones.get(&onward.chart).copied().unwrap_or(Bounds::EMPTY);
                    if zone.size().min_element() > 0.0 && !known.encloses(zone) {
                        zones.insert(onward.chart, known.union(zone));
                        pending.push(onward.chart);
                    }
                }
            }
            all.extend(zones);
        }
        all.retain(|&(other, _)| layers.charts[other as usize].has_a_wall());
        // Zones that overlap become one, or the boolean would meet the same walls many times.
        all.sort_by_key(|&(other, _)| other);
        all.dedup_by(|(other, zone), (earlier, whole)| {
            let joins = other == earlier && zone.overlaps(*whole);
            *whole = if joins { whole.union(*zone) } else { *whole };
            joins
        });
        all
    }

    /// Where an agent can reach through a portal. Beyond an end that is at a wall, that wall stops it first.
    fn zone(&self, chart: u32, portal: &Portal) -> Bounds {
        let [ours, theirs] = [chart, portal.chart].map(|chart| self.layers.charts[chart as usize].window);
        let side = ours.intersection(theirs);
        let Bounds { min, max } = portal.place;
        let reach = DVec2::splat((1.04 * self.radius + 8.0).ceil() * lattice::STEP);
        let min = min - DVec2::select(min.cmple(side.min), reach, DVec2::ZERO);
        let max = max + DVec2::select(max.cmpge(side.max), reach, DVec2::ZERO);
        Bounds { min: lattice::unsnap(lattice::snap(min)), max: lattice::unsnap(lattice::snap(max)) }
    }
}

fn moved(chart: &Chart, radius: f64, cell: f64, props: &[Contour]) -> Vec<Ring> {
    let borders = notches::closed(&chart.borders, radius, cell);
    let unmoved: Vec<Contour> = borders.iter().map(Border::contour).collect();
    let offset = Offset::among(unmoved.iter().chain(props), radius);
    let moved = |border: &Border| match border {
        Border::Closed(ring) => offset.leftward(ring),
        Border::Cut(stretches) => {
            let mut moved = Contour::new();
            stretches.iter().for_each(|stretch| offset.leftward_stretch(stretch, &mut moved));
            moved
        }
    };
    let mut contours: Vec<Contour> = borders.iter().map(moved).collect();
    if crowded::is_crowded(&contours) {
        let walls = borders.iter().flat_map(|border| match border {
            Border::Closed(ring) => vec![crowded::unrolled(ring)],
            Border::Cut(stretches) => stretches.clone(),
        });
        contours = crowded::around_lines(walls, &offset);
        contours.iter_mut().for_each(|contour| contour.reverse());
        contours.extend(unmoved);
    }
    contours.into_iter().map(|contour| Ring::new(contour.iter().map(|corner| corner.as_i64vec2()).collect())).collect()
}
