//! What the stages made of each upward face of a tile, for drawing them and for saying why nothing is left.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::faces::{BEYOND_ALL, Faces, Facing};
use super::filters::{self, Filter};
use super::{Heightfield, TileInput};
use crate::bake::{Stopwatch, triangles_of};
use crate::geometry::convex::{Carved, Convex, Cutter, Plane, carve, within};
use crate::geometry::space::raised;
use crate::geometry::{Bounds, BoxIndex, lattice};

/// The stage that removed some ground, or the layer that it is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Filtered(Filter),
    Layer { number: u32, is_eroded: bool },
}

/// A convex part of a face, counter-clockwise in plan.
#[derive(Clone, Debug)]
pub struct Part {
    pub corners: Vec<DVec3>,
    pub fate: Fate,
    pub is_span: bool,
}

impl Heightfield {
    pub fn parts(self: &Arc<Self>, tile: TileInput) -> Vec<Part> {
        let (ground, layers) = (self.ground(tile, &mut Stopwatch::start()), self.layers(tile, &mut Stopwatch::start()));
        let (surface, frame) = (&ground.surface, tile.frame.moved(-ground.origin));
        let mut parts = Vec::new();
        let mut add = |ring: &[DVec2], plane: Plane, is_span: bool, fate: Fate| {
            let corners = ring.iter().map(|&at| raised(ground.origin + at, plane.at(at))).collect();
            parts.extend((ring.len() > 2).then_some(Part { corners, fate, is_span }));
        };
        let limits = &self.input.limits;
        let faces = Faces::gather(&self.input, tile.window, ground.origin, tile.rings);
        for (number, face) in faces.all.iter().enumerate().filter(|(_, face)| face.corners[0].y < BEYOND_ALL) {
            let mut removed = |ring: &[DVec2], filter: Filter| {
                if !matches!(filter, Filter::Walkable | Filter::Hidden) {
                    add(ring, face.plane(), false, Fate::Filtered(filter));
                }
            };
            match (face.facing, face.plan_within(frame)) {
                (Facing::Ground, Some(ring)) => {
                    filters::cut(ring, face.plane(), Some(number), &faces, limits, |it, why, _| removed(it, why));
                }
                (Facing::Steep, Some(ring)) => removed(&ring, Filter::Steep),
                _ => {}
            }
        }
        for (raw, number) in ground.layers.raw_layers.iter().zip(0..) {
            let found = layers.binary_search_by_key(&number, |layer| layer.raw_index);
            let kept = found.map_or(&[][..], |found| &layers[found].exact);
            let triangles: Vec<[DVec2; 3]> =
                kept.iter().flat_map(triangles_of).map(|it| it.map(|corner| lattice::unsnap(corner.into()))).collect();
            let index = BoxIndex::new(triangles.iter().map(|&corners| Bounds::of(corners)));
            for chart in raw.charts.iter().map(|&chart| &ground.layers.charts[chart as usize]) {
                for &fragment in &chart.fragments {
                    let ring = within(&surface.ring(fragment), &Plane::inside(frame.intersection(chart.window)));
                    let near = index.overlapping(Bounds::of(ring.iter().copied()));
                    let cutters: Vec<_> =
                        near.filter_map(|found| Cutter::new(Convex::from_slice(&triangles[found]), ())).collect();
                    carve(ring, &cutters, 0.0, |part, carved| {
                        let fate = Fate::Layer { number, is_eroded: matches!(carved, Carved::Left(_)) };
                        add(&part, surface[fragment].plane, surface[fragment].is_span, fate);
                    });
                }
            }
        }
        parts
    }
}
