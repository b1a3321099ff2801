use glam::DVec2;

use crate::geometry::Bounds;

/// A view from above. Screen positions run right and down from the view's top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub center: DVec2,
    /// Screen units for each world unit.
    pub scale: f64,
    pub size: DVec2,
    pub z_points_up: bool,
}

impl Viewport {
    pub const SCALES: std::ops::RangeInclusive<f64> = 1e-5..=20_000.0;

    /// The view of this size that shows all of `bounds`, with `margin` screen units round it.
    pub fn framing(bounds: Bounds, size: DVec2, margin: f64, z_points_up: bool) -> Self {
        let bounds = if bounds.is_empty() { Bounds::at(DVec2::ZERO).grown(10.0) } else { bounds };
        let scale = ((size - 2.0 * margin).max(DVec2::ONE) / bounds.size().max(DVec2::splat(1e-3))).min_element();
        Self {
            center: bounds.center(),
            scale: scale.clamp(*Self::SCALES.start(), *Self::SCALES.end()),
            size,
            z_points_up,
        }
    }

    /// The scale along each axis, which is negative for z if that points up.
    pub fn axes(&self) -> DVec2 {
        DVec2::new(self.scale, if self.z_points_up { -self.scale } else { self.scale })
    }

    pub fn to_screen(self, world: DVec2) -> DVec2 {
        (world - self.center) * self.axes() + self.size / 2.0
    }

    pub fn to_world(self, screen: DVec2) -> DVec2 {
        (screen - self.size / 2.0) / self.axes() + self.center
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of([DVec2::ZERO, self.size].map(|corner| self.to_world(corner)))
    }

    /// Keeps the world under `anchor` where it is on the screen.
    pub fn zoom(&mut self, factor: f64, anchor: DVec2) {
        let held = self.to_world(anchor);
        self.scale = (self.scale * factor).clamp(*Self::SCALES.start(), *Self::SCALES.end());
        self.center += held - self.to_world(anchor);
    }

    /// The greatest length of the form 1, 2 or 5 times a power of ten that takes no more than `room` on the screen.
    pub fn round_length(&self, room: f64) -> f64 {
        let most = room / self.scale;
        let exponent = most.log10().floor() as i32;
        let times = |multiple: f64| {
            if exponent < 0 { multiple / 10_f64.powi(-exponent) } else { multiple * 10_f64.powi(exponent) }
        };
        [5.0, 2.0].map(times).into_iter().find(|&length| length <= most).unwrap_or(times(1.0))
    }
}
