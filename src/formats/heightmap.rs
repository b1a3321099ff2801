//! A landscape from a PNG image, with a vertex for each pixel.

use std::io::Cursor;

use glam::{DVec2, DVec3};

use super::error::Fault;
use crate::scene::{Heightmap, MAX_TRIANGLES, Soup};
use crate::words;

/// No deflate stream grows more than this, and a pixel takes at least a bit.
const MOST_PIXELS_FOR_A_BYTE: u64 = 1032 * 8;

pub fn read(bytes: &[u8], map: Heightmap) -> Result<Soup, Fault> {
    let unreadable = |error: png::DecodingError| Fault::whole(format!("is not a whole PNG image: {error}"));
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let (width, depth) = reader.info().size();
    let pixels = u64::from(width) * u64::from(depth);
    if width < 2 || depth < 2 {
        return Err(Fault::whole("a heightmap needs at least 2 by 2 pixels"));
    } else if 2 * pixels > MAX_TRIANGLES as u64 {
        return Err(Fault::whole(format!(
            "is {width} by {depth}, and a heightmap may have {} pixels",
            words::grouped(MAX_TRIANGLES / 2)
        )));
    } else if pixels > bytes.len() as u64 * MOST_PIXELS_FOR_A_BYTE {
        return Err(Fault::whole(format!("is too short for an image of {width} by {depth}")));
    }
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut samples).map_err(unreadable)?;
    if (frame.width, frame.height) != (width, depth) {
        return Err(Fault::whole("is an animation"));
    }

    let (channels, sample_size) = (frame.color_type.samples(), frame.bit_depth as usize / 8);
    let colors = if channels < 3 { 1 } else { 3 };
    let value = |sample: &[u8]| f64::from(u16::from_be_bytes([sample[0], sample[sample_size - 1]])) / 65_535.0;
    let grey = |pixel: &[u8]| pixel.chunks(sample_size).take(colors).map(value).sum::<f64>() / colors as f64;
    let last = DVec2::new(f64::from(width - 1), f64::from(depth - 1));
    let spacing = map.size.unwrap_or(last) / last;

    let mut soup = Soup::default();
    soup.vertices.extend(samples.chunks_exact(channels * sample_size).zip(0..).map(|(pixel, index)| {
        DVec3::new(f64::from(index % width) * spacing.x, grey(pixel) * map.height, f64::from(index / width) * spacing.y)
    }));
    for first in (0..depth - 1).flat_map(|row| (0..width - 1).map(move |column| row * width + column)) {
        soup.triangles.extend([[first, first + width, first + 1], [first + 1, first + width, first + width + 1]]);
    }
    Ok(soup)
}
