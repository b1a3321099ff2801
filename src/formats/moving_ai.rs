//! Moving AI `.map` grids.

use glam::{DAffine2, IVec2};

use super::bitmap::Bitmap;
use crate::files::error::Fault;
use crate::files::text::filled_lines;
use crate::scene::{Agent, Level, Origin, Suggestion};
use crate::words;

const MAX_SIDE: usize = 100_000;

pub fn read(text: &str, simplify: f64) -> Result<Level, Fault> {
    if text.contains("\"classname\"") {
        return Err(Fault::whole(
            "is a map of a Quake editor such as TrenchBroom, and not a Moving AI grid; export it as OBJ and open that",
        ));
    }
    let mut lines = filled_lines(text);
    let (header_end, width, height) = read_header(&mut lines)?;
    // Nothing is allocated by the header's size, which may be wrong.
    let mut blocked = Vec::new();
    let (mut rows, mut last_line) = (0, header_end);
    for (line, row) in lines {
        let cells = if row.chars().count() == width { row } else { row.trim() };
        if rows == height {
            return Err(Fault::at(line, format!("there are more rows than the height of {height}")));
        }
        let count = cells.chars().count();
        if count != width {
            return Err(Fault::at(line, format!("this row has {count} cells, but the width is {width}")));
        }
        blocked.extend(cells.chars().map(|cell| !matches!(cell, '.' | 'G' | 'S')));
        (rows, last_line) = (rows + 1, line);
    }
    if rows < height {
        let rows = words::counted(rows, "row");
        return Err(Fault::at(last_line, format!("the map ends after {rows}, but its height is {height}")));
    }
    let bitmap = Bitmap { size: IVec2::new(width as i32, height as i32), blocked };
    let agent = Agent { radius: 0.4, ..Agent::default() };
    Ok(Level {
        origin: Origin::Grid,
        pieces: bitmap.pieces(DAffine2::IDENTITY, simplify, "blocked cells")?,
        suggestion: Some(Suggestion { agent, reason: "which fits a passage one cell wide" }),
        ..Level::default()
    })
}

/// The header's last line, the width and the height.
fn read_header<'a>(lines: &mut impl Iterator<Item = (usize, &'a str)>) -> Result<(usize, usize, usize), Fault> {
    let (mut width, mut height, mut last_line) = (None, None, 1);
    for (line, text) in lines {
        let mut words = text.split_whitespace();
        let written = words.next().unwrap_or_default();
        let key = written.to_lowercase();
        let mut side = || {
            let side = words.next().and_then(|word| word.parse().ok()).filter(|side| (1..=MAX_SIDE).contains(side));
            side.ok_or_else(|| {
                Fault::at(line, format!("the {key} must be a whole number from 1 to {}", words::grouped(MAX_SIDE)))
            })
        };
        match (key.as_str(), width, height) {
            ("type", ..) => {}
            ("width", ..) => width = Some(side()?),
            ("height", ..) => height = Some(side()?),
            ("map", Some(width), Some(height)) => return Ok((line, width, height)),
            ("map", ..) => return Err(Fault::at(line, "the header lacks a width or a height")),
            _ => {
                let found = words::quoted(written);
                return Err(Fault::at(line, format!("expected type, height, width or map, but found {found}")));
            }
        }
        last_line = line;
    }
    Err(Fault::at(last_line, "the file ends before the line that says 'map'"))
}
