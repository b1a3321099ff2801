//! What a view needs to know of a scene: its silhouette, its likely radii, and which way is up.

use glam::{DVec3, Vec3Swizzles};

use super::{Origin, Scene};
use crate::geometry::Bounds;
use crate::geometry::space::{Triangle, Volume, normal};

impl Scene {
    /// Points that a view must hold to show all of the level. The corners of its box would leave a tower small on the
    /// screen.
    pub(crate) fn silhouette(&self) -> Vec<DVec3> {
        const SIDE: usize = 8;
        let extent = self.known_extent();
        let is_whole_3d_level =
            self.models().next().is_some() && self.settings.bounds.is_none() && self.terrain.is_none();
        if !is_whole_3d_level || extent.is_empty() {
            return Volume::over(extent, self.heights()).corners();
        }
        let (gives_ground, mut parts) = (self.gives_ground(), [Volume::EMPTY; SIDE * SIDE]);
        let floors = self
            .all_pieces()
            .filter(|piece| gives_ground(piece))
            .flat_map(|piece| Volume::over(piece.shape.bounds(), [piece.heights()[1]; 2]).corners());
        // A face that looks down is not drawn from above, however far it spreads.
        let faces = || self.models().flat_map(|model| model.triangles());
        let is_seen = |face: &Triangle| normal(*face).normalize_or_zero().y > -0.5;
        let is_any_seen = faces().any(|face| is_seen(&face));
        for point in faces().filter(|face| !is_any_seen || is_seen(face)).flatten().chain(floors) {
            let [x, z] = ((point.xz() - extent.min) / extent.size() * SIDE as f64)
                .to_array()
                .map(|place| (place as usize).min(SIDE - 1));
            parts[z * SIDE + x] = parts[z * SIDE + x].union(Volume::of([point]));
        }
        parts.into_iter().flat_map(Volume::corners).collect()
    }

    /// Its extent, less the unknown ground that a robot's map has round it.
    pub(crate) fn known_extent(&self) -> Bounds {
        let [import] = &self.imports[..] else { return self.extent() };
        let Some(frame) = import.level.map_frame else { return self.extent() };
        let known = Bounds::of(frame.known.corners().map(|corner| import.in_plan().transform_point2(corner)));
        let drawn = self.pieces().map(|(_, piece)| piece.shape.bounds());
        let shown = drawn.fold(known, Bounds::union).intersection(self.extent());
        if shown.is_empty() { self.extent() } else { shown }
    }

    /// The top of the range of radii worth trying here, whether the units are metres or pixels.
    pub(crate) fn widest_likely_radius(&self) -> f64 {
        let radius = self.profiles.values().filter_map(|profile| profile.radius).fold(self.agent.radius, f64::max);
        let side = self.extent().size().max_element();
        let widest = if radius > 0.0 { (2.0 * radius).max(4.0 * self.agent.radius) } else { side / 100.0 };
        widest.max(side.min(30.0) / 20.0)
    }

    /// What to call its unit of length.
    pub(crate) fn unit(&self) -> &'static str {
        match self.imports.first().filter(|import| import.scale == 1.0).map(|import| import.level.origin) {
            Some(Origin::Grid) => "cells",
            Some(Origin::Tiled | Origin::Mask) => "px",
            Some(Origin::Ros) => "m",
            _ => "units",
        }
    }

    /// Whether the top view should draw +z upward, as the editors of some imported formats do.
    pub(crate) fn z_points_up(&self) -> bool {
        self.imports.first().is_some_and(|import| import.level.z_points_up)
    }
}
