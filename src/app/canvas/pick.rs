//! What is under a place on the screen.

use std::sync::Arc;

use egui_macroquad::egui;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::geometry::space::{Ray, Triangle, Volume, normal};
use crate::geometry::{Point, crossing, cycle, segments_cross};
use crate::overlay::{CEILING_RISE, Viewport, drawn_heights};
use crate::scene::{Piece, RayHit, Role};
use crate::world::Baked;

#[derive(Clone, Debug)]
pub struct Picked {
    /// The place under the pointer. It has no height in a flat scene.
    pub point: Point,
    /// Whether the ray hit anything. If not, `point` is on the plane that the view turns round.
    pub is_on_something: bool,
    pub face: Option<RayHit>,
    /// The place that is seen, from above. In a flat scene that is seen in 3D, it may be on a wall before `point`.
    pub seen: DVec2,
    /// The floor or obstacle that is seen there, and whether the ray hit its side. In a flat scene `point` ignores it.
    pub piece: Option<(Arc<Piece>, bool)>,
}

impl Picked {
    pub fn position(&self) -> DVec3 {
        self.point.xyz().into()
    }
}

pub fn to_vector(offset: egui::Vec2) -> DVec2 {
    DVec2::new(offset.x.into(), offset.y.into())
}

/// The height of the plane that shapes are drawn and moved on.
pub fn working_height(viewport: &Viewport, baked: Option<&Baked>) -> f64 {
    baked.map_or(0.0, |baked| viewport.height.min(viewport.ceiling).clamp(baked.heights[0], baked.heights[1]))
}

pub fn pick(screen: DVec2, viewport: &Viewport, baked: Option<&Baked>) -> Picked {
    let height = working_height(viewport, baked);
    let plan = viewport.on_plane(screen, height);
    let mut picked = Picked { point: Point::above(plan), is_on_something: true, face: None, seen: plan, piece: None };
    let Some(baked) = baked.filter(|baked| baked.has_heights() || viewport.orbit.is_some()) else {
        return picked;
    };
    // The ray starts just over the level, since the rounding error of a hit's height grows with the ray's length.
    let mut ray = viewport.ray(screen);
    if viewport.orbit.is_none() {
        ray.origin.y = ray.origin.y.min(baked.heights[1] + 2.0 * baked.scene.agent.height);
    }
    let pieces = baked.scene.all_pieces().filter(|piece| piece.role != Role::Area);
    let piece =
        pieces.filter_map(|piece| Some((meets(ray, piece, baked)?, piece))).min_by(|a, b| a.0.0.total_cmp(&b.0.0));
    picked.piece = piece.map(|((_, is_side), piece)| (Arc::clone(piece), is_side));
    if !baked.has_heights() {
        picked.seen = piece.map_or(plan, |((t, _), _)| ray.at(t).xz());
        return picked;
    }
    let is_drawn = |triangle: Triangle| {
        normal(triangle).dot(ray.heading) < 0.0 || normal(triangle).normalize_or_zero().y >= CEILING_RISE
    };
    let to_piece = piece.map(|((t, _), _)| t);
    picked.face = baked.scene.first_hit(Ray { reach: to_piece.unwrap_or(ray.reach), ..ray }, is_drawn);
    picked.piece.take_if(|_| picked.face.is_some());
    let position = picked.face.as_ref().map(|face| face.at).or(to_piece.map(|t| ray.at(t)));
    Picked {
        point: position.map_or(Point { plan, height: Some(height) }, Point::from),
        is_on_something: position.is_some(),
        seen: position.map_or(plan, DVec3::xz),
        ..picked
    }
}

/// Whether a place on the ground of a 3D level is cut away, or has something well in front of it.
pub fn is_hidden(at: DVec3, viewport: &Viewport, baked: &Baked) -> bool {
    let Some(screen) = viewport.to_screen(at).filter(|_| baked.has_heights()) else { return false };
    let picked = pick(screen, viewport, Some(baked));
    let lead = viewport.seen(at).z - viewport.seen(picked.position()).z;
    at.y > viewport.ceiling || picked.is_on_something && lead > baked.scene.agent.height / 2.0
}

/// How far along a ray it first meets a piece as that is drawn, and whether it meets the piece's side.
fn meets(ray: Ray, piece: &Piece, baked: &Baked) -> Option<(f64, bool)> {
    let [enters, leaves] = ray.within(Volume::over(piece.shape.bounds(), drawn_heights(piece, baked)))?;
    let leg = [enters, leaves].map(|t| ray.at(t).xz());
    if piece.shape.contains(leg[0]) {
        return Some((enters, (ray.at(enters).y - drawn_heights(piece, baked)[1]).abs() > 1e-6));
    }
    let rings = piece.shape.drawn_rings(true);
    let crossed = rings
        .iter()
        .flat_map(|ring| cycle(ring))
        .filter(|&edge| segments_cross([leg[0] - (leg[1] - leg[0]) * 1e-3, leg[1]], edge));
    let shares = crossed.map(|[a, b]| crossing(a, b, leg[0], leg[1]).distance(leg[0]) / leg[0].distance(leg[1]));
    shares.reduce(f64::min).map(|share| (enters + (leaves - enters) * share, true))
}
