//! How a scene is best looked at.

use glam::{DVec3, Vec3Swizzles};

use super::Scene;
use crate::geometry::space::Volume;

impl Scene {
    /// Points that a view must hold to show all of the level. Its corners alone would leave a tower small on the screen.
    pub(crate) fn silhouette(&self) -> Vec<DVec3> {
        const SIDE: usize = 8;
        let extent = self.extent();
        if self.models().next().is_none()
            || self.settings.bounds.is_some()
            || self.terrain.is_some()
            || extent.is_empty()
        {
            return Volume::over(extent, self.heights()).corners();
        }
        let (gives_ground, mut parts) = (self.gives_ground(), [Volume::EMPTY; SIDE * SIDE]);
        let floors = self
            .all_pieces()
            .filter(|piece| gives_ground(piece))
            .flat_map(|piece| Volume::over(piece.shape.bounds(), [piece.heights()[1]; 2]).corners());
        for point in self.models().flat_map(|model| model.triangles()).flatten().chain(floors) {
            let [x, z] = ((point.xz() - extent.min) / extent.size() * SIDE as f64)
                .to_array()
                .map(|place| (place as usize).min(SIDE - 1));
            parts[z * SIDE + x] = parts[z * SIDE + x].union(Volume::of([point]));
        }
        parts.into_iter().flat_map(Volume::corners).collect()
    }

    /// The top of the range of radii worth trying here, whether the units are metres or pixels.
    pub(crate) fn widest_likely_radius(&self) -> f64 {
        let radius = self.profiles.values().filter_map(|profile| profile.radius).fold(self.agent.radius, f64::max);
        let side = self.extent().size().max_element();
        if radius > 0.0 {
            (2.0 * radius).max(4.0 * self.agent.radius).max(side.min(30.0) / 20.0)
        } else {
            (side / 100.0).max(side.min(30.0) / 20.0)
        }
    }

    /// Whether the top view should draw +z upward, as the editors of some imported formats do.
    pub(crate) fn z_points_up(&self) -> bool {
        self.imports.first().is_some_and(|import| import.level.z_points_up)
    }
}
