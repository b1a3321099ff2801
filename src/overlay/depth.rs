//! The rules for lighting and for depth, which the window and exported pictures share.

use glam::DVec3;

use super::{Style, Viewport};
use crate::geometry::space::{Triangle, normal};
use crate::world::Baked;

/// The direction of the sun: high, and off both axes, so that the sides of a box all differ.
const SUN: DVec3 = DVec3::new(-0.38, 0.80, 0.46);
/// A face whose normal's y is below this is a ceiling. It is not drawn from behind, so that rooms can be looked into.
pub const CEILING_RISE: f64 = -0.3;
/// The flattest angle of view that [`Depth::lift`] allows for, as its sine.
pub const FLATTEST_VIEW: f64 = 0.35;

/// What a pane needs to hide one thing behind another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Depth {
    /// The heights of the lowest and the highest ground.
    pub heights: [f64; 2],
    /// A face of the level is tinted as too steep if its normal's y is below this, unless it is a wall.
    pub least_rise: f64,
    /// Whether the mesh hides what is under it, as it must once there are storeys.
    pub has_storeys: bool,
    pub agent_height: f64,
}

impl Depth {
    /// `None` for a flat scene from above, which is painted in order.
    pub fn of(baked: &Baked, viewport: &Viewport) -> Option<Self> {
        (baked.has_heights() || viewport.orbit.is_some()).then(|| Self {
            heights: baked.heights,
            least_rise: baked.scene.agent.least_rise(),
            has_storeys: baked.has_heights(),
            agent_height: baked.scene.agent.height,
        })
    }

    /// The depth bias of a style, as a height, so that it wins over the ground and over earlier styles. The mesh is
    /// drawn where it is: only its depth is brought forward, by as much as it may be off the ground (`slack`) and a few
    /// pixels.
    pub fn lift(slack: f64, style: Style, is_lines: bool, viewport: &Viewport) -> f64 {
        let pixels = match style {
            _ if is_lines => 3.0,
            _ if style.is_solid() => return 0.0,
            Style::Margin | Style::Dropped => 0.2,
            Style::Bare | Style::Walkable(_) => 0.4,
            _ if style.look().fill[3] == u8::MAX => 0.7,
            _ => 1.0,
        };
        slack + pixels / viewport.scale
    }

    /// The factor on a colour at a height, which tells storeys apart from above.
    pub fn tone(&self, height: f64) -> f64 {
        let [low, high] = self.heights;
        if high > low { 0.88 + 0.36 * ((height - low) / (high - low)).clamp(0.0, 1.0) } else { 1.0 }
    }
}

/// The factor on a triangle's colour, which is 1 for level ground, and the y of its normal.
pub fn light(triangle: Triangle, style: Style) -> [f32; 2] {
    let up = normal(triangle).normalize_or(DVec3::Y);
    // Only the level has a front and a back.
    let up = if style.is_solid() || up.y >= 0.0 { up } else { -up };
    let lit = |up: DVec3| 0.44 + 0.2 * up.y + 0.42 * up.dot(SUN).max(0.0) + 0.1 * (-up.dot(SUN)).max(0.0);
    [(lit(up) / lit(DVec3::Y)) as f32, up.y as f32]
}
