//! A landscape from an image, with a vertex for each pixel.

use glam::{DVec2, DVec3};
use image::DynamicImage;

use super::error::Fault;
use super::images::map_pixels;
use crate::scene::{Heightmap, MAX_TRIANGLES, Soup};

pub const MAX_PIXELS: usize = MAX_TRIANGLES / 2;

pub fn read(image: &DynamicImage, map: Heightmap) -> Result<Soup, Fault> {
    let (width, depth) = (image.width(), image.height());
    if width < 2 || depth < 2 {
        return Err(Fault::whole("a heightmap needs at least 2 by 2 pixels"));
    }
    let last = DVec2::new(f64::from(width - 1), f64::from(depth - 1));
    let spacing = map.size.unwrap_or(last) / last;

    let mut soup = Soup::default();
    let heights = map_pixels(image, |lightness, _| lightness * map.height);
    soup.vertices.extend(heights.into_iter().zip(0..).map(|(height, index)| {
        DVec3::new(f64::from(index % width) * spacing.x, height, f64::from(index / width) * spacing.y)
    }));
    for first in (0..depth - 1).flat_map(|row| (0..width - 1).map(move |column| row * width + column)) {
        soup.triangles.extend([[first, first + width, first + 1], [first + 1, first + width, first + width + 1]]);
    }
    Ok(soup)
}
