//! Generated ground, a tile at a time.

use glam::{DVec3, Vec3Swizzles};

use super::{Figure, Style};
use crate::geometry::Bounds;
use crate::geometry::space::Triangle;
use crate::scene::Terrain;

/// Draws the terrain's triangles that have their middles in `frame`.
pub fn draw(figure: &mut Figure, terrain: &Terrain, frame: Bounds) {
    let is_ours = |triangle: &Triangle| {
        let middle = triangle.iter().sum::<DVec3>().xz() / 3.0;
        frame.min.cmple(middle).all() && middle.cmplt(frame.max).all()
    };
    for land in terrain.chunks_near(frame) {
        figure.triangles(Style::Water, land.water.iter().copied().filter(is_ours));
        for (name, triangles) in land.model.iter().flat_map(|model| model.parts()) {
            let style = match name {
                None => Style::Level,
                Some("tree") => Style::Foliage,
                Some(_) => Style::Prism,
            };
            figure.triangles(style, triangles.filter(is_ours));
        }
    }
}
