//! Decoding images, and reading one as a mask.

use std::io::Cursor;
use std::path::Path;

use glam::{DAffine2, IVec2};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::greys::{self, Pixel};
use crate::files::error::Fault;
use crate::files::{FileError, text};
use crate::scene::{Artwork, Import, Level, Origin, Suggestion};
use crate::words;

pub const MAX_PIXELS: usize = 100_000_000;
const START_OF_SCAN: &[u8] = &[0xff, 0xda];
const END_OF_IMAGE: &[u8] = &[0xff, 0xd9];

pub fn read(path: &Path, most_pixels: usize) -> Result<DynamicImage, FileError> {
    decode(&text::read_bytes(path, text::MAX_MODEL_MEGABYTES)?, most_pixels).map_err(|fault| fault.in_file(path))
}

pub fn decode(bytes: &[u8], most_pixels: usize) -> Result<DynamicImage, Fault> {
    // A PGM may be text, and then an editor may have saved it.
    let retyped = encoding_rs::Encoding::for_bom(bytes).map(|_| text::decode(bytes).content);
    let bytes = retyped.as_ref().map_or(bytes, String::as_bytes);

    let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    let format = format.ok_or_else(|| Fault::whole("is not a PNG, PGM, BMP or JPEG image"))?;
    let broken = |error: image::ImageError| Fault::whole(format!("is not a whole image: {error}"));
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(image::Limits::default());
    let mut decoder = reader.into_decoder().map_err(broken)?;
    let (width, height) = decoder.dimensions();
    let pixels = u64::from(width) * u64::from(height);
    // A pixel takes at least a bit, and no deflate stream grows more than 1,032 times.
    let most_for_a_byte = if format == ImageFormat::Pnm { 8 } else { 8 * 1032 };
    if pixels == 0 || pixels > most_pixels as u64 {
        let limit = words::grouped(most_pixels);
        return Err(Fault::whole(format!("is {width} by {height}, but must have from 1 to {limit} pixels")));
    } else if pixels > bytes.len() as u64 * most_for_a_byte {
        return Err(Fault::whole(format!("is too short for an image of {width} by {height}")));
    }
    // The JPEG decoder fills in what is missing.
    let last_mark = || bytes.windows(2).rfind(|pair| [START_OF_SCAN, END_OF_IMAGE].contains(pair));
    if format == ImageFormat::Jpeg && last_mark() != Some(END_OF_IMAGE) {
        return Err(Fault::whole("is not a whole image: it is cut short"));
    }
    let orientation = decoder.orientation().map_err(broken)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(broken)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// What `judge` makes of each pixel's lightness and opacity, both from 0 to 1, row after row.
pub fn map_pixels<T>(image: &DynamicImage, judge: impl Fn(f64, f64) -> T) -> Vec<T> {
    let (channels, bytes) = (usize::from(image.color().channel_count()), image.as_bytes());
    let (colors, has_alpha) = (if channels < 3 { 1 } else { 3 }, image.color().has_alpha());
    let sample_size = usize::from(image.color().bytes_per_pixel()) / channels;
    let white = if sample_size == 1 { 255.0 } else { 65_535.0 };
    let value = |sample: &[u8]| match *sample {
        [first, second] => u32::from(u16::from_ne_bytes([first, second])),
        _ => u32::from(sample[0]),
    };
    let judged = |pixel: &[u8]| {
        let sum: u32 = pixel.chunks_exact(sample_size).take(colors).map(value).sum();
        let opacity = if has_alpha { f64::from(value(&pixel[colors * sample_size..])) / white } else { 1.0 };
        judge(f64::from(sum) / (colors as f64 * white), opacity)
    };
    bytes.chunks_exact(channels * sample_size).map(judged).collect()
}

pub fn size_of(image: &DynamicImage) -> IVec2 {
    IVec2::new(image.width() as i32, image.height() as i32)
}

/// Reads an image as a mask. Dark pixels block, and transparent ones are taken to lie on white.
pub fn mask(image: &DynamicImage, path: &Path, import: &Import) -> Result<Level, Fault> {
    let size = size_of(image);
    let pixels =
        map_pixels(image, |lightness, opacity| Pixel::new(lightness, opacity, (1.0 - lightness) * opacity > 0.5));
    let radius = (f64::from(size.max_element()) / 200.0).max(0.4);
    Ok(Level {
        origin: Origin::Mask,
        artwork: vec![Artwork::of_image(path, size.as_dvec2(), DAffine2::IDENTITY)],
        suggestion: Some(Suggestion::scaled(radius, "to suit the image's size")),
        ..greys::level(&pixels, size, DAffine2::IDENTITY, import, "dark pixels")?
    })
}
