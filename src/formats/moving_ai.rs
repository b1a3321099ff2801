//! Moving AI `.map` grids.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use super::error::Fault;
use super::text::filled_lines;
use crate::scene::{Form, Level, Piece, Shape};
use crate::words;

const MAX_SIDE: usize = 100_000;

pub fn read(text: &str) -> Result<Level, Fault> {
    let mut lines = filled_lines(text);
    let (header_end, width, height) = read_header(&mut lines)?;
    // Nothing is sized by the header, which may lie.
    let mut blocked = Vec::new();
    let (mut rows, mut last_line) = (0, header_end);
    for (line, row) in lines {
        let cells = if row.chars().count() == width { row } else { row.trim() };
        if rows == height {
            return Err(Fault::at(line, format!("there are more rows than the height of {height}")));
        }
        if cells.chars().count() != width {
            return Err(Fault::at(
                line,
                format!("this row has {} cells, but the width is {width}", cells.chars().count()),
            ));
        }
        blocked.extend(cells.chars().map(|cell| !matches!(cell, '.' | 'G' | 'S')));
        (rows, last_line) = (rows + 1, line);
    }
    if rows < height {
        return Err(Fault::at(
            last_line,
            format!("the map ends after {}, but its height is {height}", words::counted(rows, "row")),
        ));
    }
    let size = DVec2::new(width as f64, height as f64);
    let walls = Shape(Form::Region { rings: trace(&blocked, IVec2::new(width as i32, height as i32)) });
    let pieces = [
        Piece::floor(Shape::rectangle(size / 2.0, size, 0.0)).named("map edge"),
        Piece::obstacle(walls).named("blocked cells"),
    ];
    Ok(Level { pieces: pieces.map(Arc::new).into(), ..Level::default() })
}

/// The header's last line, the width and the height.
fn read_header<'a>(lines: &mut impl Iterator<Item = (usize, &'a str)>) -> Result<(usize, usize, usize), Fault> {
    let (mut width, mut height, mut last_line) = (None, None, 1);
    for (line, text) in lines {
        let mut words = text.split_whitespace();
        let key = words.next().unwrap_or_default().to_lowercase();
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
                return Err(Fault::at(
                    line,
                    format!("expected type, height, width or map, but found {}", words::quoted(&key)),
                ));
            }
        }
        last_line = line;
    }
    Err(Fault::at(last_line, "the file ends before the line that says 'map'"))
}

/// Rings with the filled cells on their left.
fn trace(filled: &[bool], size: IVec2) -> Vec<Vec<DVec2>> {
    // Each heading is a left turn from the one before.
    const HEADINGS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
    const FIRST_CORNERS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y];
    let is_filled = |cell: IVec2| {
        cell.cmpge(IVec2::ZERO).all() && cell.cmplt(size).all() && filled[(cell.y * size.x + cell.x) as usize]
    };
    let is_edge = |corner: IVec2, heading: usize| {
        let left = corner - FIRST_CORNERS[heading];
        is_filled(left) && !is_filled(left + HEADINGS[(heading + 3) % 4])
    };
    // Every ring has an edge heading +x, so only those need marking.
    let mut traced = vec![false; filled.len()];
    let mut rings = Vec::new();
    for first in (0..size.y).flat_map(|y| (0..size.x).map(move |x| IVec2::new(x, y))) {
        if traced[(first.y * size.x + first.x) as usize] || !is_edge(first, 0) {
            continue;
        }
        let (mut ring, mut corner, mut heading) = (Vec::new(), first, 0);
        loop {
            if heading == 0 {
                traced[(corner.y * size.x + corner.x) as usize] = true;
            }
            corner += HEADINGS[heading];
            // Left first, which keeps cells that only touch at a corner in small rings of their own.
            let onward = [1, 0]
                .map(|turn| (heading + turn) % 4)
                .into_iter()
                .find(|&next| is_edge(corner, next))
                .unwrap_or((heading + 3) % 4);
            if onward != heading {
                ring.push(corner.as_dvec2());
            }
            heading = onward;
            if corner == first && heading == 0 {
                break;
            }
        }
        rings.push(ring);
    }
    rings
}
