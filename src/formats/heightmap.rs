//! A landscape from an image, with a vertex for each pixel. Clear pixels are holes.

use glam::{DVec2, DVec3};
use image::DynamicImage;

use super::images::map_pixels;
use crate::files::error::Fault;
use crate::scene::{Heightmap, MAX_TRIANGLES, TriangleSoup};

pub const MAX_PIXELS: usize = MAX_TRIANGLES / 2;

pub fn read(image: &DynamicImage, map: Heightmap) -> Result<TriangleSoup, Fault> {
    let (width, depth) = (image.width(), image.height());
    if width < 2 || depth < 2 {
        return Err(Fault::whole("a heightmap needs at least 2 by 2 pixels"));
    }
    let last = DVec2::new(f64::from(width - 1), f64::from(depth - 1));
    let spacing = map.size.unwrap_or(last) / last;

    let mut soup = TriangleSoup::default();
    let pixels = map_pixels(image, |lightness, opacity| (opacity >= 0.5).then_some(lightness * map.height));
    soup.vertices.extend(pixels.iter().zip(0..).map(|(height, index)| {
        DVec3::new(f64::from(index % width) * spacing.x, height.unwrap_or(0.0), f64::from(index / width) * spacing.y)
    }));
    let is_ground = |corners: &[u32; 3]| corners.iter().all(|&corner| pixels[corner as usize].is_some());
    for first in (0..depth - 1).flat_map(|row| (0..width - 1).map(move |column| row * width + column)) {
        let halves = [[first, first + width, first + 1], [first + 1, first + width, first + width + 1]];
        soup.triangles.extend(halves.into_iter().filter(is_ground));
    }
    if soup.triangles.is_empty() {
        return Err(Fault::whole("has no ground, since clear pixels are holes"));
    }
    Ok(soup)
}
