//! The bytes of one Detour tile.

use std::ops::Range;

use glam::{DVec3, IVec2};
use rustc_hash::FxHashMap;

use super::cut::{MOST_CORNERS, Piece, Tiles};
use crate::formats::detour::layout::{CONNECTION, PORTAL, SIDES};
use crate::formats::detour::table::flags_of;
use crate::geometry::cycle;
use crate::geometry::space::Volume;
use crate::mesh::{Hop, NavMesh};

/// The largest number in the bounding volume tree, with room for Detour to round a query outward.
const QUANTA: f64 = 60_000.0;

/// Little-endian numbers.
#[derive(Default)]
pub struct Bytes(pub Vec<u8>);

impl Bytes {
    pub fn ints(&mut self, numbers: impl IntoIterator<Item = usize>) {
        self.0.extend(numbers.into_iter().flat_map(|number| (number as u32).to_le_bytes()));
    }

    pub fn floats(&mut self, numbers: impl IntoIterator<Item = f64>) {
        self.0.extend(numbers.into_iter().flat_map(|number| (number as f32).to_le_bytes()));
    }

    fn shorts(&mut self, numbers: impl IntoIterator<Item = u16>) {
        self.0.extend(numbers.into_iter().flat_map(u16::to_le_bytes));
    }

    fn polygon(&mut self, corners: &[u16], neighbors: &[u16], flags: u16, area: u8) {
        let padded = |numbers: &[u16]| -> [u16; MOST_CORNERS] {
            std::array::from_fn(|it| numbers.get(it).copied().unwrap_or(0))
        };
        self.ints([0]);
        self.shorts(padded(corners).into_iter().chain(padded(neighbors)).chain([flags]));
        self.0.extend([corners.len() as u8, area]);
    }
}

/// What every tile is written from.
pub struct TileWriter<'a> {
    pub mesh: &'a NavMesh,
    pub user_id: u32,
    pub tiles: &'a Tiles,
    /// For each edge, its tile and the number of its polygon there.
    pub owners: FxHashMap<[usize; 2], (IVec2, usize)>,
    /// The size of the room that Detour needs for each of its own links between polygons.
    pub link_bytes: usize,
}

/// A link that begins in a tile, and the way to the tile where it ends.
pub type Connection = (Hop, IVec2);

impl TileWriter<'_> {
    /// `arrivals` is the number of links that end in the tile. `None` if the tile has too many polygons or vertices.
    pub fn write(&self, tile: IVec2, pieces: &[Piece], connections: &[Connection], arrivals: usize) -> Option<Vec<u8>> {
        let (mut vertices, mut numbers) = (Vec::new(), FxHashMap::default());
        for &corner in pieces.iter().flat_map(|piece| &piece.ring) {
            numbers.entry(corner).or_insert_with(|| {
                vertices.push(self.tiles.vertices[corner]);
                (vertices.len() - 1) as u16
            });
        }
        let (mut polygons, mut link_count) = (Bytes::default(), 4 * (connections.len() + arrivals));
        for piece in pieces {
            let corners: Vec<u16> = piece.ring.iter().map(|corner| numbers[corner]).collect();
            let neighbors: Vec<u16> = cycle(&piece.ring).map(|edge| self.neighbor(tile, edge)).collect();
            link_count += corners.len() + 2 * neighbors.iter().filter(|&neighbor| neighbor & PORTAL != 0).count();
            let kind = &self.mesh.kinds[self.mesh.kind_of(piece.poly).0 as usize];
            polygons.polygon(&corners, &neighbors, flags_of(kind, false), kind.detour.area);
        }
        let (mut crossings, body) = (Bytes::default(), self.mesh.body);
        for (&(hop, way), polygon) in connections.iter().zip(pieces.len()..) {
            let ends = [hop.from, hop.to].map(|end| end.position());
            let kind = &self.mesh.kinds[hop.kind.0 as usize];
            let corners = [0, 1].map(|end| (vertices.len() + end) as u16);
            polygons.polygon(&corners, &[], flags_of(kind, true), CONNECTION | kind.detour.area);
            vertices.extend(ends);
            crossings.floats(ends.iter().flat_map(DVec3::to_array).chain([body.radius.max(body.height / 20.0)]));
            crossings.shorts([polygon as u16]);
            crossings.0.extend([hop.two_way.into(), side_toward(way).unwrap_or(u8::MAX)]);
            crossings.ints([hop.link]);
        }
        let polygon_count = pieces.len() + connections.len();
        (vertices.len() < usize::from(u16::MAX) && polygon_count < usize::from(PORTAL)).then_some(())?;

        let mut boxes: Vec<(Volume, usize)> =
            pieces.iter().map(|piece| Volume::of(piece.points.iter().copied())).zip(0..).collect();
        let Volume { min, max } = boxes.iter().fold(Volume::EMPTY, |all, one| all.union(one.0));
        let volume = Volume::over(self.tiles.grid.bounds(tile), [min.y, max.y]);
        let scale = QUANTA / volume.size().max_element();
        let (details, [points, triangles]) = details(pieces);

        let mut out = Bytes(b"VAND".into());
        out.ints([7, tile.x as usize, tile.y as usize, 0, self.user_id as usize]);
        out.ints([polygon_count, vertices.len(), link_count, pieces.len()]);
        out.ints([points, triangles, 2 * pieces.len() - 1, connections.len(), pieces.len()]);
        // Detour joins tiles whose heights differ by twice the climb, which must not reach the next storey.
        out.floats([body.height, body.radius, body.climb.clamp(body.height / 20.0, body.height / 4.0)]);
        out.floats([volume.min, volume.max].iter().flat_map(DVec3::to_array).chain([scale]));
        out.floats(vertices.iter().flat_map(DVec3::to_array));
        out.0.extend(
            polygons.0.into_iter().chain(std::iter::repeat_n(0, link_count * self.link_bytes)).chain(details.0),
        );
        write_tree(&mut boxes, &|point| (point - volume.min) * scale, &mut out);
        out.0.extend(crossings.0);
        Some(out.0)
    }

    fn neighbor(&self, tile: IVec2, [a, b]: [usize; 2]) -> u16 {
        match self.owners.get(&[b, a]) {
            Some(&(other, polygon)) if other == tile => (polygon + 1) as u16,
            Some(&(other, _)) => side_toward(other - tile).map_or(0, |side| PORTAL | u16::from(side)),
            None => 0,
        }
    }
}

fn side_toward(way: IVec2) -> Option<u8> {
    SIDES.iter().position(|&side| side == way.to_array()).map(|side| side as u8)
}

/// The three arrays of the detail, and the numbers of its points and of its triangles.
fn details(pieces: &[Piece]) -> (Bytes, [usize; 2]) {
    let (mut out, mut counts) = (Bytes::default(), [0, 0]);
    let extra = |piece: &Piece| -> Range<usize> { piece.ring.len()..piece.points.len() };
    for piece in pieces {
        out.ints(counts);
        out.0.extend([extra(piece).len() as u8, piece.detail.len() as u8, 0, 0]);
        counts = [counts[0] + extra(piece).len(), counts[1] + piece.detail.len()];
    }
    out.floats(pieces.iter().flat_map(|piece| &piece.points[extra(piece)]).flat_map(DVec3::to_array));
    for (corners, &flags) in pieces.iter().flat_map(|piece| piece.detail.iter().zip(&piece.outline)) {
        out.0.extend(corners.map(|corner| corner as u8).into_iter().chain([flags]));
    }
    (out, counts)
}

/// Depth first. A leaf holds the number of its polygon, and any other node minus the size of its subtree.
fn write_tree(boxes: &mut [(Volume, usize)], quantised: &impl Fn(DVec3) -> DVec3, out: &mut Bytes) {
    let all = boxes.iter().fold(Volume::EMPTY, |all, one| all.union(one.0));
    out.shorts(
        [quantised(all.min).floor(), quantised(all.max).ceil()].iter().flat_map(DVec3::to_array).map(|it| it as u16),
    );
    if let [(_, polygon)] = boxes {
        return out.ints([*polygon]);
    }
    out.ints([(2 * boxes.len() - 1).wrapping_neg()]);
    let axis = all.size().max_position();
    boxes.sort_by(|a, b| a.0.center()[axis].total_cmp(&b.0.center()[axis]));
    let (low, high) = boxes.split_at_mut(boxes.len() / 2);
    write_tree(low, quantised, out);
    write_tree(high, quantised, out);
}
