//! The picture that a level was read from, as pixels that lie on the ground.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use resvg::tiny_skia::{
    self, FilterQuality, IntSize, Paint, Pattern, Pixmap, PremultipliedColorU8, Rect, SpreadMode, Transform,
};

use super::{Figure, GroundImage};
use crate::formats::{MAX_PIXELS, parse_svg, read_image};
use crate::scene::{Artwork, Collage, Content, Scene};

/// A scene with more images than this shows only the first ones.
const MOST_GROUND_IMAGES: usize = 16;

/// The images that a scene was read from, each at most `most_pixels` wide and high. Unreadable ones are left out.
pub fn source_figure(scene: &Scene, most_pixels: u32) -> Figure {
    let ground_images =
        scene.artwork().take(MOST_GROUND_IMAGES).filter_map(|artwork| draw(artwork, most_pixels.into()));
    Figure { ground_images: ground_images.map(Arc::new).collect(), ..Figure::default() }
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
        }
        Content::Collage(collage) => paste(collage, to_pixels, &mut pixels),
    }
    pixels.pixels_mut().iter_mut().for_each(fade);
    Some(GroundImage { pixels, place: *place * to_pixels.inverse() })
}

/// The lighter a pixel, the more of the mesh shows through it, so that white paper does not wash the view out.
fn fade(pixel: &mut PremultipliedColorU8) {
    let channels = [pixel.red(), pixel.green(), pixel.blue(), pixel.alpha()].map(f32::from);
    let lightness = channels[..3].iter().sum::<f32>() / (3.0 * channels[3].max(1.0));
    let [red, green, blue, alpha] = channels.map(|value| (value * (0.7 - 0.57 * lightness)) as u8);
    *pixel = PremultipliedColorU8::from_rgba(red, green, blue, alpha).unwrap_or(*pixel);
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

fn read(path: &std::path::Path) -> Option<Pixmap> {
    let mut image = read_image(path, MAX_PIXELS).ok()?.into_rgba8();
    for image::Rgba([red, green, blue, alpha]) in image.pixels_mut() {
        [red, green, blue].into_iter().for_each(|value| *value = (u16::from(*value) * u16::from(*alpha) / 255) as u8);
    }
    let size = IntSize::from_wh(image.width(), image.height())?;
    Pixmap::from_vec(image.into_raw(), size)
}
