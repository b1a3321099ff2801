//! Props: small obstacles that are drawn into a detailed level, such as a crate that a game moves.
//!
//! A prop is left out of the tile's ground, and is cut from the eroded outlines as in a planar bake, so moving it keeps
//! that ground. This is only right where no agent can step onto it or off it, and its underside is clearly
//! in the way or clearly not. A small bake round each of the two tells.
//! Any other obstacle is a part of the ground.

use super::cache::Slot;
use super::faces::BEYOND_ALL;
use super::outline::{ErodedLayer, area_clip};
use super::tolerances::{LEAST_RADIUS, Tolerances};
use super::{Heightfield, TileInput};
use crate::bake::offset::Offset;
use crate::bake::{SolidRing, Stopwatch};
use crate::geometry::boolean::{self, Contour, Outline};
use crate::geometry::{Bounds, Interval, lattice};
use crate::scene::Role;

/// A level with fewer triangles bakes too quickly to gain by props.
const LEAST_TRIANGLES: usize = 4_000;
/// Each prop costs a small bake, so only a tile's latest obstacles are tried.
const MOST_PROPS: usize = 32;
/// The longest side of a prop, in heights of the agent.
const LARGEST: f64 = 2.0;
/// A radius that is smaller by more than the rounding of a corner, as a share of the true one.
const CORE_SHARE: f64 = 0.95;

pub struct Prop {
    /// That of its solid.
    pub serial: u64,
    /// Its outline, with the ground on the left.
    pub walls: Vec<Contour>,
    /// Its outline grown by the radius, and by a little less.
    zone: Vec<Contour>,
    core: Vec<Contour>,
    /// It takes the ground in its zone that lies between these heights.
    heights: [f64; 2],
    /// The ground on it, which is an island.
    pub top: Vec<ErodedLayer>,
}

impl Heightfield {
    /// In the order in which they are to be cut.
    pub(super) fn props(&self, tile: TileInput, clock: &mut Stopwatch) -> Vec<Prop> {
        let near = self.input.models.iter().filter(|model| model.volume.plan().overlaps(tile.window));
        if near.map(|model| model.len()).sum::<usize>() < LEAST_TRIANGLES {
            return Vec::new();
        }
        let solids = tile.rings.chunk_by(|a, b| a.solid.serial == b.solid.serial);
        let small: Vec<&[SolidRing]> = solids.filter(|rings| self.is_a_small_obstacle(rings)).collect();
        let latest = &small[small.len().saturating_sub(MOST_PROPS)..];
        latest.iter().enumerate().filter_map(|(number, rings)| self.prop(number, rings, tile, clock)).collect()
    }

    fn is_a_small_obstacle(&self, rings: &[SolidRing]) -> bool {
        let piece = rings[0].piece();
        let height = self.input.tolerances.height;
        let ends_under_a_storey = piece.heights_among(&self.input.storeys, height) != piece.heights();
        piece.role == Role::Obstacle
            && !ends_under_a_storey
            && piece.shape.bounds().size().max_element() <= LARGEST * height
    }

    /// `None` if the obstacle does more to the ground than stand in the way.
    fn prop(&self, number: usize, rings: &[SolidRing], tile: TileInput, clock: &mut Stopwatch) -> Option<Prop> {
        let tolerances @ Tolerances { height, climb, cell, .. } = self.input.tolerances;
        let solid = &rings[0].solid;
        let window = solid.piece.shape.bounds().grown(tolerances.reach().max(2.0 * tile.radius + 3.0 * cell));
        if !tile.window.encloses(window) {
            return None;
        }
        let origin = lattice::snap(tile.origin);
        let contours: Vec<Contour> = rings.iter().map(|ring| ring.ring().clipped(window, origin)).collect();
        let footprint = boolean::positive(&contours, None);
        let [underside, top] = solid.piece.heights();
        let mut prop = Prop {
            serial: solid.serial,
            walls: footprint.iter().flatten().map(|ring| ring.iter().rev().copied().collect()).collect(),
            zone: grown(&footprint, tile.radius),
            core: grown(&footprint, CORE_SHARE * tile.radius),
            heights: [underside - height, top + climb],
            top: Vec::new(),
        };

        let mut near = tile.rings.to_vec();
        near.retain(|ring| ring.ring().bounds().overlaps(window));
        let place = TileInput { frame: window, window, rings: &near, ..tile };
        for layer in self.layers_round(top, Slot::Top(tile.coord, number), place, clock) {
            prop.add_top(layer, tile.frame.moved(-tile.origin))?;
        }

        near.retain(|ring| ring.solid.serial != solid.serial);
        let place = TileInput { frame: window, window, rings: &near, ..tile };
        let below = self.layers_round(underside - height, Slot::Below(tile.coord, number), place, clock);
        (!below.iter().any(|layer| prop.leaves_uneven_headroom(layer))).then_some(prop)
    }

    /// The layers of a place, which are only right within a step of `height`.
    fn layers_round(&self, height: f64, slot: Slot, place: TileInput, clock: &mut Stopwatch) -> Vec<ErodedLayer> {
        if height.abs() >= BEYOND_ALL {
            return Vec::new();
        }
        let Tolerances { climb, bump, .. } = self.input.tolerances;
        let ground = self.ground(slot, place, Interval::at(height).grown(2.0 * climb + bump), clock);
        self.eroded(&ground, place, Vec::new(), clock)
    }
}

impl Prop {
    pub fn cut(&self, layer: &mut ErodedLayer) {
        let taken = self.taken_from(layer);
        if !taken.is_empty() {
            layer.outlines = boolean::outside(&layer.outlines.concat(), &taken).into();
        }
    }

    /// Whether it shuts a gap that a slightly thinner agent gets through. A rounded corner may be all that does so.
    pub fn nearly_leaves_a_gap(&self, layer: &ErodedLayer) -> bool {
        let contours_left = |zone: &[Contour]| boolean::outside(&layer.outlines.concat(), zone).concat().len();
        self.may_reach(layer) && contours_left(&self.zone) != contours_left(&self.core)
    }

    fn may_reach(&self, layer: &ErodedLayer) -> bool {
        let raw = layer.heights().raw;
        let [lowest, highest] = raw.heights;
        self.heights[0] <= highest && lowest <= self.heights[1] && raw.bounds.overlaps(bounds_of(&self.zone))
    }

    /// The part of its zone in which it takes a layer's ground.
    fn taken_from(&self, layer: &ErodedLayer) -> Vec<Contour> {
        if !self.may_reach(layer) {
            return Vec::new();
        }
        match area_clip::of(layer.heights(), self.heights, bounds_of(&self.zone), [0.0; 2]) {
            Some(within_heights) => boolean::both(&within_heights.concat(), &self.zone).concat(),
            None => self.zone.clone(),
        }
    }

    /// Keeps the outlines of a layer that lie on it. `None` if one of them leads to other ground.
    fn add_top(&mut self, layer: ErodedLayer, frame: Bounds) -> Option<()> {
        let taken = self.taken_from(&layer);
        let taken_core = boolean::both(&taken, &self.core).concat();
        let on_top = layer.outlines.iter().filter(|outline| !boolean::both(outline, &taken_core).is_empty());
        let on_top: Vec<Contour> = on_top.flatten().cloned().collect();
        if on_top.is_empty() {
            return Some(());
        }
        if !layer.heights().raw.is_island || !boolean::outside(&on_top, &taken).is_empty() {
            return None;
        }
        let frame = frame.corners().map(|corner| lattice::snap(corner).as_ivec2());
        self.top.push(ErodedLayer { outlines: boolean::positive(&on_top, Some(frame)).into(), ..layer });
        Some(())
    }

    /// Whether a layer passes under it, and has the headroom for that in some places only.
    fn leaves_uneven_headroom(&self, layer: &ErodedLayer) -> bool {
        let [lowest, highest] = layer.heights().raw.heights;
        let is_uneven = !layer.heights().raw.is_island || (lowest..=highest).contains(&self.heights[0]);
        is_uneven && !boolean::both(&layer.outlines.concat(), &self.zone).is_empty()
    }
}

fn grown(footprint: &[Outline], radius: f64) -> Vec<Contour> {
    let offset = Offset::fine((radius.max(LEAST_RADIUS) * lattice::STEPS).ceil());
    offset.grown(&footprint.concat()).concat()
}

fn bounds_of(contours: &[Contour]) -> Bounds {
    Bounds::of(contours.iter().flatten().map(|&point| lattice::unsnap(point.into())))
}
