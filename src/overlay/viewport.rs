//! The camera: from the world to the screen and back, from above or in perspective.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::geometry::Bounds;
use crate::geometry::space::{Ray, Volume, raised};

/// The eye's distance from the screen, in heights of the screen.
const FOCAL_LENGTH: f64 = 1.35;

/// Where a 3D view looks from, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// 0 looks toward -z, as the top view does when it is tilted back.
    pub turn: f64,
    /// 90 looks straight down.
    pub tilt: f64,
}

impl Default for Orbit {
    fn default() -> Self {
        Self { turn: 25.0, tilt: 48.0 }
    }
}

/// A view from above, or in perspective. Screen positions run right and down from the view's top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// The point in the middle of the view, which a 3D view turns round. `height` is its y.
    pub center: DVec2,
    pub height: f64,
    /// Screen units for each world unit, at the centre.
    pub scale: f64,
    pub size: DVec2,
    pub z_points_up: bool,
    /// `None` for the view from above.
    pub orbit: Option<Orbit>,
    /// The height above which the level is cut away.
    pub ceiling: f64,
}

impl Default for Viewport {
    fn default() -> Self {
        let (center, size) = (DVec2::ZERO, DVec2::ONE);
        Self { center, height: 0.0, scale: 1.0, size, z_points_up: false, orbit: None, ceiling: f64::INFINITY }
    }
}

impl Viewport {
    pub const SCALES: std::ops::RangeInclusive<f64> = 1e-5..=20_000.0;
    /// Nothing nearer to the eye is drawn, as a share of the centre's distance.
    pub const NEAREST: f64 = 0.01;

    /// This view, moved and zoomed to show all of `points`, with `margin` screen units round it.
    pub fn framing(self, points: &[DVec3], margin: f64) -> Self {
        let volume = Volume::of(points.iter().copied());
        if volume.is_empty() {
            return self.framing(&[DVec3::new(-10.0, 0.0, -10.0), DVec3::new(10.0, 0.0, 10.0)], margin);
        }
        let mut view = Self { center: volume.center().xz(), height: volume.center().y, ..self };
        let room = (self.size / 2.0 - margin).max(DVec2::splat(0.5));
        let corners = points.iter().copied();
        // Perspective makes the near side larger, so the middle of the picture is found by steps.
        for _ in 0..if self.orbit.is_some() { 4 } else { 1 } {
            let fitting = corners.clone().map(|corner| {
                let seen = view.seen(corner);
                let nearness = if self.orbit.is_some() { -seen.z / self.focal_length() } else { 0.0 };
                (seen.xy().abs().max(DVec2::splat(5e-4)) / room + nearness).max_element()
            });
            view.scale = fitting.fold(0.0, f64::max).recip().clamp(*Self::SCALES.start(), *Self::SCALES.end());
            if self.orbit.is_some() {
                view.pan(
                    self.size / 2.0 - Bounds::of(corners.clone().filter_map(|corner| view.to_screen(corner))).center(),
                );
            }
        }
        view
    }

    /// The world's directions toward the screen's right, toward its bottom, and into it.
    pub fn basis(&self) -> [DVec3; 3] {
        let Some(Orbit { turn, tilt }) = self.orbit else {
            return [DVec3::X, if self.z_points_up { DVec3::NEG_Z } else { DVec3::Z }, DVec3::NEG_Y];
        };
        let ((sin, cos), (dip, level)) = (turn.to_radians().sin_cos(), tilt.to_radians().sin_cos());
        let ahead = DVec3::new(-sin, 0.0, -cos);
        [DVec3::new(cos, 0.0, -sin), -ahead * dip - DVec3::Y * level, ahead * level - DVec3::Y * dip]
    }

    pub fn target(&self) -> DVec3 {
        raised(self.center, self.height)
    }

    pub fn shift(&mut self, by: DVec3) {
        (self.center, self.height) = (self.center + by.xz(), self.height + by.y);
    }

    fn focal_length(&self) -> f64 {
        FOCAL_LENGTH * self.size.y
    }

    /// One over the distance from the eye to the centre, or 0 from above, where nothing shrinks with distance.
    pub fn convergence(&self) -> f64 {
        if self.orbit.is_some() { self.scale / self.focal_length() } else { 0.0 }
    }

    /// A point in view space: from the centre, along the [basis](Self::basis).
    pub fn seen(&self, world: DVec3) -> DVec3 {
        self.basis().map(|axis| axis.dot(world - self.target())).into()
    }

    /// `None` behind the eye.
    pub fn to_screen(self, world: DVec3) -> Option<DVec2> {
        let seen = self.seen(world);
        let distance = 1.0 + seen.z * self.convergence();
        (distance >= Self::NEAREST).then(|| seen.xy() * self.scale / distance + self.size / 2.0)
    }

    /// The ray through a place on the screen. It starts at the eye, or at the ceiling if the eye is above that.
    pub fn ray(&self, screen: DVec2) -> Ray {
        let ([right, down, ahead], offset) = (self.basis(), (screen - self.size / 2.0) / self.scale);
        let through = self.target() + right * offset.x + down * offset.y;
        let origin = match self.orbit {
            Some(_) => self.target() - ahead / self.convergence(),
            None => through.with_y(2.0 * crate::scene::MAX_COORDINATE),
        };
        let heading = if self.orbit.is_some() { (through - origin).normalize() } else { ahead };
        let to_ceiling = (self.ceiling - origin.y) / heading.y;
        match (origin.y > self.ceiling, heading.y < 0.0) {
            (true, true) => {
                Ray { origin: (origin + heading * to_ceiling).with_y(self.ceiling), heading, reach: f64::MAX }
            }
            (true, false) => Ray { origin, heading, reach: 0.0 },
            (false, is_downward) => {
                Ray { origin, heading, reach: if is_downward { f64::MAX } else { to_ceiling.abs().min(f64::MAX) } }
            }
        }
    }

    /// The point of a horizontal plane that is seen at a place on the screen, or a far point if the ray misses the
    /// plane.
    pub fn on_plane(self, screen: DVec2, height: f64) -> DVec2 {
        let ray = Self { ceiling: f64::INFINITY, ..self }.ray(screen);
        let (t, farthest) = ((height - ray.origin.y) / ray.heading.y, 20.0 / self.convergence());
        ray.at(if t > 0.0 { t.min(farthest) } else { farthest.min(1.0 / self.scale.min(1e-9)) }).xz()
    }

    /// The ground that the top view shows. For a 3D view, roughly the ground near the centre.
    pub fn bounds(&self) -> Bounds {
        let half =
            if self.orbit.is_some() { DVec2::splat(self.size.max_element()) } else { self.size / 2.0 } / self.scale;
        Bounds { min: self.center - half, max: self.center + half }
    }

    /// All that can be in view.
    pub fn reach(&self) -> Bounds {
        if self.orbit.is_some() { Bounds::EVERYWHERE } else { self.bounds() }
    }

    /// Keeps `anchor` where it is on the screen.
    pub fn zoom(&mut self, factor: f64, anchor: DVec3) {
        let scale = (self.scale * factor).clamp(*Self::SCALES.start(), *Self::SCALES.end());
        self.shift((anchor - self.target()) * (1.0 - self.scale / scale));
        self.scale = scale;
    }

    /// Moves the world along with the pointer.
    pub fn pan(&mut self, by: DVec2) {
        let [right, down, _] = self.basis();
        self.shift(-(right * by.x + down * by.y) / self.scale);
    }

    /// Makes a 3D view turn round something as far away as `point`, with no change to the picture.
    pub fn focus(&mut self, point: DVec3) {
        let depth = self.seen(point).z;
        let scale = self.scale / (1.0 + depth * self.convergence());
        if Self::SCALES.contains(&scale) {
            self.shift(self.basis()[2] * depth);
            self.scale = scale;
        }
    }

    /// The length on the screen of a scale bar that takes no more than `room`, and what it stands for.
    pub fn scale_bar(&self, room: f64, unit: &str) -> (f64, String) {
        let length = self.round_length(room);
        (length * self.scale, format!("{length} {}", if length == 1.0 { unit.trim_end_matches('s') } else { unit }))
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
