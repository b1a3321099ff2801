//! PLY, binary or text, as scanners and photogrammetry write it. Only positions and faces are read.

use glam::DVec3;
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{ElementDef, Encoding, Header, Property, PropertyAccess, PropertyAccessResult};

use super::faces::{check_size, is_in_range, triangulate};
use crate::files::error::Fault;
use crate::files::text;
use crate::scene::TriangleSoup;
use crate::words;

const AXES: [&str; 3] = ["x", "y", "z"];
const CORNER_LISTS: [&str; 2] = ["vertex_indices", "vertex_index"];
const END_OF_HEADER: &[u8] = b"end_header";
const LONGEST_HEADER: usize = 1_000_000;
/// In a list of triangle strips, it begins the next one.
const RESTART: i64 = -1;

/// What is kept of a vertex or a face.
#[derive(Default)]
struct Row {
    position: DVec3,
    corners: Vec<i64>,
}

impl PropertyAccess for Row {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let read = match AXES.iter().position(|&axis| axis == name) {
            Some(axis) => number(&property).map(|number| self.position[axis] = number),
            None if CORNER_LISTS.contains(&name) => whole_numbers(property).map(|corners| self.corners = corners),
            None => return PropertyAccessResult::Ignored,
        };
        read.map_or(PropertyAccessResult::UnsupportedType, |()| PropertyAccessResult::Set)
    }
}

/// The rows after the header.
struct Body<'a> {
    rest: &'a [u8],
    encoding: Encoding,
    /// The number of the last line that was read.
    line: usize,
}

impl Body<'_> {
    fn next_row(&mut self, element: &ElementDef) -> Result<Row, &'static str> {
        const CUT_SHORT: &str = "the file is cut short";
        let parser = Parser::<Row>::new();
        let row = match self.encoding {
            Encoding::BinaryLittleEndian => parser.read_little_endian_element(&mut self.rest, element),
            Encoding::BinaryBigEndian => parser.read_big_endian_element(&mut self.rest, element),
            Encoding::Ascii => {
                parser.read_ascii_element(&String::from_utf8_lossy(self.next_line().ok_or(CUT_SHORT)?), element)
            }
        };
        row.map_err(
            |_| if self.rest.is_empty() { CUT_SHORT } else { "its numbers are not those that the header lists" },
        )
    }

    /// The next that is not blank.
    fn next_line(&mut self) -> Option<&[u8]> {
        for line in self.rest.split_inclusive(|&byte| byte == b'\n') {
            self.rest = &self.rest[line.len()..];
            self.line += 1;
            if !line.trim_ascii().is_empty() {
                return Some(line.trim_ascii());
            }
        }
        None
    }

    fn fault(&self, cause: String) -> Fault {
        if self.encoding == Encoding::Ascii { Fault::at(self.line, cause) } else { Fault::whole(cause) }
    }
}

pub fn read(bytes: &[u8]) -> Result<TriangleSoup, Fault> {
    let (header, mut body) = split(bytes)?;
    check_header(&header).map_err(Fault::whole)?;
    let mut soup = TriangleSoup::default();
    // An element with no properties takes no bytes, whatever its count.
    for element in header.elements.values().filter(|element| !element.properties.is_empty()) {
        for number in 0..element.count {
            let row = body.next_row(element).map_err(str::to_owned);
            let added = row.and_then(|row| add_row(&element.name, row, &mut soup));
            added.map_err(|cause| body.fault(format!("{} {number}: {cause}", words::printable(&element.name))))?;
        }
    }
    // A scanner writes NaN where it saw nothing, and no face uses those vertices.
    soup.vertices.iter_mut().filter(|vertex| !is_sound(**vertex)).for_each(|vertex| *vertex = DVec3::ZERO);
    Ok(soup)
}

fn split(bytes: &[u8]) -> Result<(Header, Body<'_>), Fault> {
    let mut lines = bytes[..bytes.len().min(LONGEST_HEADER)].split_inclusive(|&byte| byte == b'\n');
    let mut length = 0;
    let is_the_last = |line: &[u8]| {
        length += line.len();
        line.trim_ascii() == END_OF_HEADER
    };
    let last = lines.position(is_the_last).ok_or_else(|| Fault::whole("is not a PLY file: it has no end_header"))?;
    // The parser takes no blank line and no space round one, and comments do not matter.
    let written = text::decode(&bytes[..length]).content;
    let tidy: String = written
        .lines()
        .map(|line| if line.trim().is_empty() { "comment" } else { line.trim() })
        .flat_map(|line| [line, "\n"])
        .collect();
    let header = Parser::<Row>::new().read_header(&mut Reader::new(tidy.as_bytes()));
    let header =
        header.map_err(|error| Fault::at(error.line().unwrap_or(1), "this is not what a PLY header has here"))?;
    let body = Body { rest: &bytes[length..], encoding: header.encoding, line: last + 1 };
    Ok((header, body))
}

fn check_header(header: &Header) -> Result<(), String> {
    let vertices = header.elements.get("vertex").ok_or("has no vertices")?;
    if let Some(axis) = AXES.iter().find(|&&axis| !vertices.properties.contains_key(axis)) {
        return Err(format!("its vertices have no {axis}"));
    }
    let faces = ["face", "tristrips"].iter().find_map(|&name| header.elements.get(name).filter(|it| it.count > 0));
    let faces =
        faces.ok_or("is a point cloud, with no faces; make a mesh of it first, as MeshLab or CloudCompare can")?;
    if !CORNER_LISTS.iter().any(|&list| faces.properties.contains_key(list)) {
        return Err("its faces have no vertex_indices".to_owned());
    } else if header.elements.get_index_of(&faces.name) < header.elements.get_index_of("vertex") {
        return Err("its faces come before its vertices".to_owned());
    }
    check_size(vertices.count, faces.count)
}

fn add_row(element: &str, row: Row, soup: &mut TriangleSoup) -> Result<(), String> {
    match element {
        "vertex" => soup.vertices.push(row.position),
        "face" if row.corners.len() >= 3 => {
            check_size(0, soup.triangles.len() + row.corners.len() - 2)?;
            triangulate(&vertices_of(&row.corners, &soup.vertices)?, &soup.vertices, &mut soup.triangles)?;
        }
        "tristrips" => {
            for strip in row.corners.split(|&corner| corner == RESTART) {
                check_size(0, soup.triangles.len() + strip.len())?;
                for (place, &[a, b, c]) in vertices_of(strip, &soup.vertices)?.array_windows().enumerate() {
                    soup.triangles.push(if place % 2 == 0 { [a, b, c] } else { [b, a, c] });
                }
            }
        }
        _ => {}
    }
    Ok(())
}

fn vertices_of(corners: &[i64], vertices: &[DVec3]) -> Result<Vec<u32>, String> {
    let checked = |&corner: &i64| match usize::try_from(corner).ok().and_then(|corner| vertices.get(corner)) {
        Some(&vertex) if is_sound(vertex) => Ok(corner as u32),
        Some(_) => Err(format!("a coordinate of vertex {corner} is huge or not finite")),
        None => Err(format!("there is no vertex {corner}, of {} numbered from 0", words::grouped(vertices.len()))),
    };
    corners.iter().map(checked).collect()
}

fn is_sound(vertex: DVec3) -> bool {
    vertex.to_array().into_iter().all(is_in_range)
}

fn number(property: &Property) -> Option<f64> {
    Some(match *property {
        Property::Char(number) => number.into(),
        Property::UChar(number) => number.into(),
        Property::Short(number) => number.into(),
        Property::UShort(number) => number.into(),
        Property::Int(number) => number.into(),
        Property::UInt(number) => number.into(),
        Property::Float(number) => number.into(),
        Property::Double(number) => number,
        _ => return None,
    })
}

fn whole_numbers(property: Property) -> Option<Vec<i64>> {
    fn widened<T: Into<i64>>(list: Vec<T>) -> Option<Vec<i64>> {
        Some(list.into_iter().map(Into::into).collect())
    }
    match property {
        Property::ListChar(list) => widened(list),
        Property::ListUChar(list) => widened(list),
        Property::ListShort(list) => widened(list),
        Property::ListUShort(list) => widened(list),
        Property::ListInt(list) => widened(list),
        Property::ListUInt(list) => widened(list),
        _ => None,
    }
}
