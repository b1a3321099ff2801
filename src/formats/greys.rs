//! A mask's pixels as walls, floor and the areas that marks make of its greys.

use std::sync::Arc;

use glam::{DAffine2, IVec2};

use super::bitmap::Bitmap;
use crate::files::error::Fault;
use crate::scene::{Import, Level, Marking, Piece};

/// An image with more greys than this lists them in bands.
const MOST_GREYS: usize = 16;
const BAND: u8 = 32;

#[derive(Clone, Copy)]
pub struct Pixel {
    /// `None` if it is less than half opaque.
    grey: Option<u8>,
    /// Whether it blocks if no mark names it.
    blocks: bool,
}

impl Pixel {
    pub fn new(lightness: f64, opacity: f64, blocks: bool) -> Self {
        Self { grey: (opacity >= 0.5).then_some((lightness * 255.0).round() as u8), blocks }
    }
}

/// A level with only its pieces and its greys. `pixels` go row after row.
pub fn level(
    pixels: &[Pixel],
    size: IVec2,
    place: DAffine2,
    import: &Import,
    walls_name: &str,
) -> Result<Level, Fault> {
    let last_mark =
        |grey: u8| import.marks.iter().rposition(|it| it.greys.is_some_and(|[low, high]| (low..=high).contains(&grey)));
    let marks: Vec<Option<usize>> = (0..=u8::MAX).map(last_mark).collect();
    let mark_of = |pixel: &Pixel| marks[usize::from(pixel.grey?)];
    let bitmap = |is_in: &dyn Fn(&Pixel) -> bool| Bitmap { size, blocked: pixels.iter().map(is_in).collect() };
    let walls = bitmap(&|pixel| mark_of(pixel).map_or(pixel.blocks, |mark| import.marks[mark].walkable == Some(false)));
    let mut pieces = walls.pieces(place, import.simplify, walls_name)?;
    for (number, mark) in import.marks.iter().enumerate().filter(|(number, _)| marks.contains(&Some(*number))) {
        if let Some(Marking::Area(area) | Marking::Volume(area)) = mark.marking(&import.marks) {
            let shape = bitmap(&|pixel| mark_of(pixel) == Some(number)).region(place, import.simplify)?;
            pieces.push(Arc::new(Piece::area(shape, &area.name, area.cost)));
        }
    }
    Ok(Level { pieces, greys: bands(pixels), ..Level::default() })
}

fn bands(pixels: &[Pixel]) -> Vec<[u8; 2]> {
    let mut is_used = [false; 256];
    pixels.iter().filter_map(|pixel| pixel.grey).for_each(|grey| is_used[usize::from(grey)] = true);
    let greys: Vec<u8> = (0..=u8::MAX).filter(|&grey| is_used[usize::from(grey)]).collect();
    let width = if greys.len() > MOST_GREYS { BAND } else { 1 };
    greys.chunk_by(|a, b| a / width == b / width).map(|band| [band[0], band[band.len() - 1]]).collect()
}
