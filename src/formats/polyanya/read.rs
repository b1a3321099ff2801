//! Polyanya `.mesh` files, versions 2 and 3. Their traversable polygons become one floor.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Arc;

use glam::DVec2;

use crate::files::error::Fault;
use crate::geometry::{EdgeUnion, cycle, lattice, signed_area};
use crate::scene::{Agent, Level, MAX_COORDINATE, Origin, Piece, Shape, Suggestion};
use crate::words;

struct Tokens<I> {
    rest: I,
    line: usize,
}

impl<'a, I: Iterator<Item = (usize, &'a str)>> Tokens<I> {
    fn next<T: FromStr>(&mut self, what: &str, is_valid: impl Fn(&T) -> bool) -> Result<T, Fault> {
        let (line, word) =
            self.rest.next().ok_or_else(|| Fault::at(self.line, format!("the file ends where {what} should be")))?;
        self.line = line;
        word.parse()
            .ok()
            .filter(is_valid)
            .ok_or_else(|| Fault::at(line, format!("expected {what}, but found {}", words::quoted(word))))
    }
}

/// For each edge: its uses from its lower vertex minus those the other way, and how often it is marked impassable.
type EdgeUses = BTreeMap<[usize; 2], (i32, u32)>;

pub fn read(text: &str) -> Result<Level, Fault> {
    let lines = (1..).zip(text.lines()).map(|(line, text)| (line, text.split("//").next().unwrap_or_default()));
    let mut words =
        Tokens { rest: lines.flat_map(|(line, text)| text.split_whitespace().map(move |word| (line, word))), line: 1 };
    words.next("the word 'mesh'", |word: &String| word.eq_ignore_ascii_case("mesh"))?;
    let is_v3 = words.next("version 2 or 3", |version: &u32| matches!(version, 2 | 3))? == 3;
    let fits = |count: &usize| *count <= text.len();
    let vertex_count = words.next("a number of vertices that the file can hold", fits)?;
    let polygon_count = words.next("a number of polygons that the file can hold", fits)?;
    let is_neighbor = |index: &i64| index.unsigned_abs() <= polygon_count as u64;

    let mut vertices = Vec::new();
    for _ in 0..vertex_count {
        let mut coordinate =
            || words.next("a coordinate within 10,000,000 of 0", |value: &f64| value.abs() <= MAX_COORDINATE);
        vertices.push(DVec2::new(coordinate()?, coordinate()?));
        for _ in 0..if is_v3 { 0 } else { words.next("the number of polygons at a vertex", fits)? } {
            words.next("the index of a polygon", is_neighbor)?;
        }
    }
    let first_index = usize::from(is_v3);
    let (mut edges, mut ground) = (EdgeUses::new(), EdgeUnion::default());
    for _ in 0..polygon_count {
        let is_traversable =
            !is_v3 || words.next("0 or 1, for whether a face is traversable", |flag: &u8| *flag <= 1)? == 1;
        let sides = words.next("a number of sides, 3 or more", |sides: &usize| *sides >= 3 && fits(sides))?;
        let is_vertex = |index: &usize| (first_index..vertex_count + first_index).contains(index);
        let ring = (0..sides)
            .map(|_| Ok(words.next("the index of a vertex", is_vertex)? - first_index))
            .collect::<Result<Vec<_>, _>>()?;
        let mut neighbors =
            (0..sides).map(|_| words.next("the index of a neighbour", is_neighbor)).collect::<Result<Vec<_>, _>>()?;
        // The file lists a neighbour with the vertex at which its edge ends.
        neighbors.rotate_left(1);
        let mut corners: Vec<DVec2> = ring.iter().map(|&index| vertices[index]).filter(|_| is_traversable).collect();
        let is_clockwise = signed_area(&corners) < 0.0;
        if is_clockwise {
            corners.reverse();
        }
        ground.add_ring(&corners);
        for ([a, b], neighbor) in cycle(&ring).zip(neighbors).filter(|_| is_traversable) {
            let uses = edges.entry([a.min(b), a.max(b)]).or_default();
            *uses = (uses.0 + if (a < b) == is_clockwise { -1 } else { 1 }, uses.1 + u32::from(neighbor < 0));
        }
    }
    if let Some((line, _)) = words.rest.next() {
        let polygons = words::counted(polygon_count, "polygon");
        return Err(Fault::at(line, format!("there is more after the {polygons} that the header promises")));
    }

    let floor = Piece::floor(Shape::region(ground.into_rings())).named("mesh edge");
    // An impassable edge between two traversable faces is a wall of no thickness.
    let fences = edges.iter().filter(|(_, uses)| uses.0 == 0 && uses.1 > 0);
    let fences = fences.map(|(ends, _)| {
        Piece::obstacle(Shape::wall(ends.map(|end| vertices[end]), lattice::STEP)).named("impassable edge")
    });
    Ok(Level {
        pieces: std::iter::once(floor).chain(fences).map(Arc::new).collect(),
        origin: Origin::Polyanya,
        suggestion: Some(Suggestion {
            agent: Agent { radius: 0.0, ..Agent::default() },
            reason: "since a navmesh already keeps its distance from walls",
        }),
        z_points_up: true,
        ..Level::default()
    })
}
