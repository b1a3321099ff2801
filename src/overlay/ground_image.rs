//! The picture that a level was read from, as pixels that lie on the ground.

use std::path::Path;
use std::sync::Arc;

use glam::{DAffine2, DVec2};
use resvg::tiny_skia::{
    self, BlendMode, FillRule, FilterQuality, IntSize, Paint, PathBuilder, Pattern, Pixmap, PremultipliedColorU8, Rect,
    SpreadMode, Transform,
};

use super::{Figure, GroundImage, Style};
use crate::formats::{MAX_PIXELS, parse_svg, read_image};
use crate::geometry::lattice;
use crate::scene::{Artwork, Collage, Content, Occupancy, Scene, Shape};

/// A scene with more images than this shows only the first ones.
const MOST_GROUND_IMAGES: usize = 16;

/// The images that a scene was read from, each at most `most_pixels` wide and high. Unreadable ones are left out.
pub fn source_figure(scene: &Scene, most_pixels: u32) -> Figure {
    let mut figure = Figure::default();
    let erasers = scene.erasers();
    for artwork in scene.artwork().take(MOST_GROUND_IMAGES) {
        let Some(mut image) = draw(artwork, most_pixels.into()) else { continue };
        erasers.iter().for_each(|eraser| _ = erase(&eraser.shape, &mut image));
        figure.ground_images.push(Arc::new(image));
    }
    figure
}

fn erase(shape: &Shape, image: &mut GroundImage) -> Option<()> {
    let to_pixels = image.place.inverse();
    let mut path = PathBuilder::new();
    for ring in shape.lattice_rings(false) {
        let mut corners = ring.into_iter().map(|corner| to_pixels.transform_point2(lattice::unsnap(corner)).as_vec2());
        corners.next().into_iter().for_each(|first| path.move_to(first.x, first.y));
        corners.for_each(|corner| path.line_to(corner.x, corner.y));
        path.close();
    }
    let paint = Paint { blend_mode: BlendMode::Clear, anti_alias: false, ..Paint::default() };
    image.pixels.fill_path(&path.finish()?, &paint, FillRule::Winding, Transform::identity(), None);
    Some(())
}

fn to_transform(matrix: DAffine2) -> Transform {
    let [a, b, c, d, e, f] = matrix.to_cols_array().map(|value| value as f32);
    Transform::from_row(a, b, c, d, e, f)
}

fn draw(Artwork { content, frame, place }: &Artwork, most_pixels: f64) -> Option<GroundImage> {
    let finest = if let Content::Drawing(_) = **content { f64::MAX } else { 1.0 };
    let scale = (most_pixels / frame.size().max_element()).min(finest);
    let to_pixels = DAffine2::from_scale(DVec2::splat(scale)) * DAffine2::from_translation(-frame.min);
    let size = (frame.size() * scale).round().max(DVec2::ONE);
    let mut pixels = Pixmap::new(size.x as u32, size.y as u32)?;
    match &**content {
        Content::Drawing(text) => {
            pixels.fill(tiny_skia::Color::WHITE);
            resvg::render(&parse_svg(text, true).ok()?, to_transform(to_pixels), &mut pixels.as_mut());
            pixels.pixels_mut().iter_mut().for_each(fade);
        }
        Content::Collage(collage) => {
            paste(collage, to_pixels, &mut pixels);
            pixels.pixels_mut().iter_mut().for_each(fade);
        }
        Content::Scan(path, meanings) => paint_scan(path, meanings, scale, &mut pixels)?,
    }
    Some(GroundImage { pixels, place: *place * to_pixels.inverse() })
}

/// The lighter a pixel, the more of the mesh shows through it, so that white paper does not wash the view out.
fn fade(pixel: &mut PremultipliedColorU8) {
    let channels = [pixel.red(), pixel.green(), pixel.blue(), pixel.alpha()].map(f32::from);
    let lightness = channels[..3].iter().sum::<f32>() / (3.0 * channels[3].max(1.0));
    let [red, green, blue, alpha] = channels.map(|value| (value * (0.7 - 0.57 * lightness)) as u8);
    *pixel = PremultipliedColorU8::from_rgba(red, green, blue, alpha).unwrap_or(*pixel);
}

/// Walls are light, unknown ground is dark, and free ground is left clear.
fn paint_scan(path: &Path, meanings: &[Occupancy; 256], scale: f64, pixels: &mut Pixmap) -> Option<()> {
    let colors = [Style::Unseen, Style::Scanned].map(|style| {
        let [red, green, blue, alpha] = style.look().fill;
        tiny_skia::ColorU8::from_rgba(red, green, blue, alpha).premultiply()
    });
    let last = [pixels.width(), pixels.height()].map(|side| side as usize - 1);
    let image = read_image(path, MAX_PIXELS).ok()?.into_luma_alpha8();
    for (x, y, &image::LumaA([grey, opacity])) in image.enumerate_pixels() {
        let column = ((f64::from(x) * scale) as usize).min(last[0]);
        let row = ((f64::from(y) * scale) as usize).min(last[1]);
        let pixel = &mut pixels.pixels_mut()[row * (last[0] + 1) + column];
        match if opacity < u8::MAX { Occupancy::Unknown } else { meanings[usize::from(grey)] } {
            Occupancy::Occupied => *pixel = colors[1],
            // A thin wall must not vanish from a picture that is scaled down.
            Occupancy::Unknown if *pixel != colors[1] => *pixel = colors[0],
            _ => {}
        }
    }
    Some(())
}

fn paste(Collage { images, sprites }: &Collage, to_pixels: DAffine2, pixels: &mut Pixmap) {
    let images: Vec<Option<Pixmap>> = images.iter().map(|path| read(path)).collect();
    for sprite in sprites {
        let Some(image) = &images[sprite.image] else { continue };
        let whole = DVec2::new(image.width().into(), image.height().into());
        let (corner, size) = sprite.part.map_or((DVec2::ZERO, whole), |part| (part.min, part.size()));
        let Some(rect) = Rect::from_xywh(0.0, 0.0, size.x as f32, size.y as f32) else { continue };
        let shift = to_transform(DAffine2::from_translation(-corner));
        let shader = Pattern::new(image.as_ref(), SpreadMode::Pad, FilterQuality::Nearest, 1.0, shift);
        let paint = Paint { shader, anti_alias: false, ..Paint::default() };
        pixels.fill_rect(rect, &paint, to_transform(to_pixels * sprite.place), None);
    }
}

fn read(path: &Path) -> Option<Pixmap> {
    let mut image = read_image(path, MAX_PIXELS).ok()?.into_rgba8();
    for image::Rgba([red, green, blue, alpha]) in image.pixels_mut() {
        [red, green, blue].into_iter().for_each(|value| *value = (u16::from(*value) * u16::from(*alpha) / 255) as u8);
    }
    let size = IntSize::from_wh(image.width(), image.height())?;
    Pixmap::from_vec(image.into_raw(), size)
}
