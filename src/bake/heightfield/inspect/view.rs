//! What the stages made of each upward face of a tile, for drawing them and for saying why nothing is left.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use crate::bake::heightfield::faces::{BEYOND_ALL, Faces, Facing};
use crate::bake::heightfield::ground::{Filter, Islands, Removed, Source};
use crate::bake::heightfield::{Heightfield, TileInput};
use crate::bake::{Stopwatch, triangles_of};
use crate::geometry::convex::{Carved, Convex, Cutter, Plane, carve, within};
use crate::geometry::space::{Volume, raised};
use crate::geometry::{Bounds, BoxIndex, Interval, lattice};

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
    pub source: Source,
}

impl Heightfield {
    pub fn parts(self: &Arc<Self>, tile: TileInput) -> Vec<Part> {
        // A picture shows props as the walls that they are.
        let clock = &mut Stopwatch::start();
        let props = self.props(tile, clock);
        let ground = if props.is_empty() {
            self.ground_under(&[], tile, clock)
        } else {
            Arc::new(self.new_ground(tile, Interval::ALL, clock))
        };
        let layers = self.eroded(&ground, tile, Vec::new(), clock);
        let surface = &ground.surface;
        let frame = tile.frame.moved(-ground.origin);
        let mut parts = Vec::new();
        let mut add = |ring: &[DVec2], plane: Plane, source: Source, fate: Fate| {
            let corners = ring.iter().map(|&at| raised(ground.origin + at, plane.at(at))).collect();
            parts.extend((ring.len() > 2).then_some(Part { corners, fate, source }));
        };
        let faces = Faces::gather(&self.input, tile.window, ground.origin, tile.rings);
        faces.within(Volume::over(frame, [f64::MIN, BEYOND_ALL / 2.0]), |face| {
            if let Some(ring) = face.plan_within(frame).filter(|_| face.facing == Facing::Steep) {
                add(&ring, face.plane(), Source::Face, Fate::Filtered(Filter::Steep));
            }
        });
        let space = tile.space(Interval::ALL);
        for Removed { ring, plane, filter } in Islands::new(&faces, space, ground.origin, true, clock).removed {
            add(&within(&ring, &Plane::inside(frame)), plane, Source::Face, Fate::Filtered(filter));
        }
        for (raw, number) in ground.layers.raw_layers.iter().zip(0..) {
            let found = layers.binary_search_by_key(&number, |layer| layer.raw_index);
            let kept = found.map_or(&[][..], |found| &layers[found].outlines);
            let triangles: Vec<[DVec2; 3]> =
                kept.iter().flat_map(triangles_of).map(|it| it.map(|corner| lattice::unsnap(corner.into()))).collect();
            let index = BoxIndex::new(triangles.iter().map(|&corners| Bounds::of(corners)));
            for chart in raw.charts.iter().map(|&chart| &ground.layers.charts[chart as usize]) {
                for &fragment in &chart.fragments {
                    let ring = within(surface.ring(fragment), &Plane::inside(frame.intersection(chart.window)));
                    let near = index.overlapping(Bounds::of(ring.iter().copied()));
                    let cutters: Vec<_> =
                        near.filter_map(|found| Cutter::new(Convex::from_slice(&triangles[found]))).collect();
                    carve(ring, &cutters, |part, carved| {
                        let fate = Fate::Layer { number, is_eroded: carved == Carved::Left };
                        add(&part, surface[fragment].plane, surface[fragment].source, fate);
                    });
                }
            }
        }
        parts
    }
}
