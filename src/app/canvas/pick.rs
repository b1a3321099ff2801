//! What is under a place on the screen.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::geometry::Point;
use crate::geometry::space::{Triangle, normal};
use crate::overlay::{CEILING_RISE, Viewport, drawn_heights};
use crate::scene::{Role, Strike};
use crate::world::Baked;

#[derive(Clone, Debug)]
pub struct Picked {
    /// With no height in a flat scene.
    pub point: Point,
    /// Whether there is anything there. If not, `point` is on the plane that the view turns round.
    pub is_on_something: bool,
    pub face: Option<Strike>,
}

impl Picked {
    pub fn position(&self) -> DVec3 {
        self.point.xyz().into()
    }
}

/// The height of the plane that shapes are drawn and moved on.
pub fn working_height(viewport: &Viewport, baked: Option<&Baked>) -> f64 {
    baked.map_or(0.0, |baked| viewport.height.min(viewport.ceiling).clamp(baked.heights[0], baked.heights[1]))
}

pub fn pick(screen: DVec2, viewport: &Viewport, baked: Option<&Baked>) -> Picked {
    let height = working_height(viewport, baked);
    let plan = viewport.on_plane(screen, height);
    let Some(baked) = baked.filter(|baked| baked.heightfield.is_some()) else {
        return Picked { point: Point::above(plan), is_on_something: true, face: None };
    };
    // From just over the level, since heights are rounded in proportion to the ray's length.
    let mut ray = viewport.ray(screen);
    if viewport.orbit.is_none() {
        ray.origin.y = ray.origin.y.min(baked.heights[1] + 2.0 * baked.scene.agent.height);
    }
    let is_drawn = |triangle: Triangle| {
        normal(triangle).dot(ray.heading) < 0.0 || normal(triangle).normalize_or_zero().y >= CEILING_RISE
    };
    let face = baked.scene.strike(ray, is_drawn);
    let tops = baked.scene.all_pieces().filter(|piece| piece.role != Role::Area).filter_map(|piece| {
        let t = (drawn_heights(piece, baked)[1] - ray.origin.y) / ray.heading.y;
        ((0.0..=ray.reach).contains(&t) && piece.shape.contains(ray.at(t).xz())).then_some(t)
    });
    let (position, face) = match (tops.reduce(f64::min), face) {
        (Some(top), face) if face.as_ref().is_none_or(|face| top < face.t) => (Some(ray.at(top)), None),
        (_, face) => (face.as_ref().map(|face| face.at), face),
    };
    Picked {
        point: position.map_or(Point { plan, height: Some(height) }, Point::from),
        is_on_something: position.is_some(),
        face,
    }
}
