//! The tiles of a Detour file, in the layouts of Detour itself and of DotRecast, with every count checked.

use glam::{DVec3, IVec2};

use crate::formats::detour::layout::CONNECTION;
use crate::scene::MAX_COORDINATE;

/// DotRecast's own tiles have versions from this one on. Each drops or widens a field.
const DOTRECAST: u32 = 0x8807;
const LONGEST_MMTILE_HEADER: usize = 256;

pub struct Tile {
    pub coord: IVec2,
    pub layer: u32,
    pub user_id: u32,
    /// The agent's height, radius and climb.
    pub agent: [f64; 3],
    pub vertices: Vec<DVec3>,
    /// Those of the ground come first, and then one for each connection.
    pub polygons: Vec<Polygon>,
    pub connections: Vec<Connection>,
}

pub struct Polygon {
    pub corners: Vec<u16>,
    pub neighbors: Vec<u16>,
    pub flags: u16,
    pub area: u8,
    pub is_ground: bool,
    pub detail: Vec<[DVec3; 3]>,
}

pub struct Connection {
    pub ends: [DVec3; 2],
    pub radius: f64,
    pub polygon: usize,
    pub two_way: bool,
}

type Read<T> = Result<T, String>;

#[derive(Clone, Copy)]
struct Cursor<'a> {
    rest: &'a [u8],
    is_big_endian: bool,
}

impl Cursor<'_> {
    /// The next `count` records of `size` bytes.
    fn take(&mut self, count: usize, size: usize) -> Read<Self> {
        let halves = count.checked_mul(size).and_then(|length| self.rest.split_at_checked(length));
        let (taken, rest) = halves.ok_or("it is cut short, or its counts are wrong")?;
        self.rest = rest;
        Ok(Self { rest: taken, ..*self })
    }

    fn number(&mut self, size: usize) -> Read<usize> {
        let (bytes, shift) = (self.take(1, size)?.rest.iter(), |sum: usize, &byte: &u8| sum << 8 | usize::from(byte));
        Ok(if self.is_big_endian { bytes.fold(0, shift) } else { bytes.rfold(0, shift) })
    }

    fn numbers<const COUNT: usize>(&mut self, size: usize) -> Read<[usize; COUNT]> {
        let mut numbers = [0; COUNT];
        numbers.iter_mut().try_for_each(|number| self.number(size).map(|read| *number = read))?;
        Ok(numbers)
    }

    fn floats<const COUNT: usize>(&mut self) -> Read<[f64; COUNT]> {
        let floats = self.numbers(4)?.map(|bits| f64::from(f32::from_bits(bits as u32)));
        let is_sound = floats.iter().all(|float| float.abs() <= MAX_COORDINATE);
        if is_sound { Ok(floats) } else { Err("a number is huge or not finite".to_owned()) }
    }

    fn records<T>(&mut self, count: usize, size: usize, read: impl Fn(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        let mut all = self.take(count, size)?;
        (0..count).map(|_| read(&mut all.take(1, size)?)).collect()
    }

    fn points(&mut self, count: usize) -> Read<Vec<DVec3>> {
        self.records(count, 12, |record| record.floats().map(DVec3::from))
    }
}

pub fn is_one_tile(bytes: &[u8]) -> bool {
    matches!(bytes.get(..4), Some(b"VAND" | b"DNAV" | b"PAMM"))
}

/// Reads a set of tiles, or one tile on its own.
pub fn tiles(bytes: &[u8]) -> Read<Vec<Tile>> {
    let magic = bytes.get(..4).unwrap_or_default();
    let mut file = Cursor { rest: bytes, is_big_endian: matches!(magic, b"MSET" | b"DNAV") };
    match magic {
        b"VAND" | b"DNAV" => return Ok(vec![tile(file, 6)?]),
        // The header of a `.mmtile` has another length in each server.
        b"PAMM" => {
            let start = (4..LONGEST_MMTILE_HEADER).step_by(4).find(|&at| bytes.get(at..at + 4) == Some(b"VAND"));
            file.take(1, start.ok_or("has no Detour tile after its header")?)?;
            return Ok(vec![tile(file, 6)?]);
        }
        b"TEST" | b"TSET" => return Err(
            "is a Detour tile cache, which holds height grids and no polygons; save the navmesh that is built from it"
                .to_owned(),
        ),
        b"TESM" | b"MSET" => {}
        _ => return Err("is not a Detour navmesh set, which begins with the mark MSET".to_owned()),
    }
    let [_, version, count, ..] = file.numbers::<10>(4)?;
    let most_corners = match version {
        1 | 0x8801 => 6,
        // habitat-sim's, with the settings of its bake.
        2 => file.take(1, 56).map(|_| 6)?,
        0x8802 => file.number(4)?.min(u8::MAX.into()),
        _ => return Err(format!("is a Detour navmesh set of version {version}, which navscope does not know")),
    };
    // Before each tile are its reference, of 32 or 64 bits, its size, and perhaps padding. Only the tile's mark tells.
    let mark: &[u8] = if file.is_big_endian { b"DNAV" } else { b"VAND" };
    let prefix = [8, 12, 16].into_iter().find(|&at| file.rest.get(at..at + 4) == Some(mark)).unwrap_or(8);
    let mut tiles = Vec::new();
    for number in 0..count {
        let mut next = || {
            let mut head = file.take(1, prefix)?;
            let is_last = head.take(1, if prefix == 8 { 4 } else { 8 })?.rest.iter().all(|&byte| byte == 0);
            let size = head.number(4)?;
            (!is_last && size > 0).then(|| tile(file.take(1, size)?, most_corners)).transpose()
        };
        let Some(tile) = next().map_err(|cause| format!("tile {number}: {cause}"))? else { break };
        tiles.push(tile);
    }
    Ok(tiles)
}

fn tile(mut data: Cursor, most_corners: usize) -> Read<Tile> {
    let [mark, version, x, z, layer, user_id] = data.numbers(4)?.map(|number| number as u32);
    if mark != u32::from_be_bytes(*b"DNAV") || version != 7 && !(DOTRECAST..DOTRECAST + 3).contains(&version) {
        return Err(format!("it is not a Detour tile of version 7; its version is {version}"));
    }
    let [polygons, vertices, links, details, points, triangles, nodes, connections, _] = data.numbers(4)?;
    let agent = data.floats()?;
    data.take(7, 4)?;
    let vertices = data.points(vertices)?;
    let unused = if version > DOTRECAST { 0 } else { 4 };
    let mut polygons = data.records(polygons, unused + 4 * most_corners + 4, |record| {
        record.take(1, unused)?;
        let mut shorts = || record.records(most_corners, 2, |short| Ok(short.number(2)? as u16));
        let (mut corners, mut neighbors) = (shorts()?, shorts()?);
        let (flags, [count, area]) = (record.number(2)? as u16, record.numbers(1)?);
        let is_ground = area < CONNECTION.into();
        [&mut corners, &mut neighbors].into_iter().for_each(|list| list.truncate(count));
        if corners.len() < count.max(if is_ground { 3 } else { 2 })
            || corners.iter().any(|&it| usize::from(it) >= vertices.len())
        {
            return Err("a polygon has too few corners, too many, or a vertex that is not there".to_owned());
        }
        Ok(Polygon { corners, neighbors, flags, area: area as u8 % CONNECTION, is_ground, detail: Vec::new() })
    })?;

    // The size of Detour's own links goes by that of a reference, so they take whatever room the other arrays leave.
    let [detail_size, node_size] = [if version == 7 { 12 } else { 10 }, if version > DOTRECAST + 1 { 28 } else { 16 }];
    let others = [(details, detail_size), (points, 12), (triangles, 4), (nodes, node_size), (connections, 36)];
    let room =
        others.iter().fold(data.rest.len(), |room, (count, size)| room.saturating_sub(count.saturating_mul(*size)));
    data.take(
        links,
        if version != 7 {
            0
        } else if room / 16 >= links {
            16
        } else {
            12
        },
    )?;
    let details =
        data.records(details, detail_size, |record| Ok((record.numbers::<2>(4)?, record.numbers::<2>(1)?[1])))?;
    let (points, triangles) = (data.points(points)?, data.records(triangles, 4, |record| record.numbers::<3>(1))?);
    if details.iter().map(|detail| detail.1).sum::<usize>() > triangles.len() {
        return Err("its polygons have more detail triangles than it has".to_owned());
    }
    for (polygon, ([first_point, first], count)) in polygons.iter_mut().zip(details) {
        let point = |index: usize| match polygon.corners.get(index) {
            Some(&corner) => Some(vertices[usize::from(corner)]),
            None => points.get(first_point.checked_add(index - polygon.corners.len())?).copied(),
        };
        let triangle = |number: usize| {
            triangles.get(first.checked_add(number)?).and_then(|&[a, b, c]| Some([point(a)?, point(b)?, point(c)?]))
        };
        polygon.detail =
            (0..count).map(triangle).collect::<Option<_>>().ok_or("a detail triangle or its vertex is not there")?;
    }
    data.take(nodes, node_size)?;
    let connections = data.records(connections, 36, |record| {
        let (ends, [radius]) = ([record.floats()?, record.floats()?].map(DVec3::from), record.floats()?);
        let (polygon, [flags]) = (record.number(2)?, record.numbers(1)?);
        Ok(Connection { ends, radius, polygon, two_way: flags & 1 == 1 })
    })?;
    Ok(Tile { coord: IVec2::new(x as i32, z as i32), layer, user_id, agent, vertices, polygons, connections })
}
