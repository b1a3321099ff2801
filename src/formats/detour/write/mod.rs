//! Detour navmesh sets, as RecastDemo saves them.
//!
//! The file's tiles are the bake's. They are made larger if a link is too long for Detour to attach, and smaller if one
//! holds too many polygons.

mod cut;
mod limits;
mod portals;
mod tile;

use std::io::{self, Write};

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

use crate::files::welded::Welded;
use crate::geometry::{Axes, cycle};
use crate::mesh::{Hop, NavMesh, Spot};
use cut::{Grid, Tiles};
use tile::{Bytes, Connection, TileWriter};

/// A reference of 32 bits keeps this many for the number of a tile and that of a polygon in it.
const NARROW_BITS: u32 = 22;
/// One of 64 bits has a fixed number for each.
const WIDE_BITS: [u32; 2] = [28, 20];
const MOST_HALVINGS: i32 = 8;

#[derive(Clone, Copy)]
pub struct Layout {
    /// Whether references have 64 bits.
    pub is_wide: bool,
    /// That of the bake.
    pub tile_size: Option<f64>,
    /// Those that the mesh is in.
    pub axes: Axes,
}

/// Returns the number of polygons that were written.
pub fn write(mesh: &NavMesh, welded: &Welded, layout: Layout, out: &mut dyn Write) -> io::Result<usize> {
    let bounds =
        Some(mesh.bounds()).filter(|bounds| !bounds.is_empty()).unwrap_or(crate::geometry::Bounds::at(DVec2::ZERO));
    let (origin, side) = match layout.tile_size {
        Some(side) => ((bounds.min / side).floor() * side, side),
        None => (bounds.min.floor() - 1.0, (bounds.size().max_element() + 3.0).ceil()),
    };
    // The bake's own tiles are tried first. Long links and many tiles need larger ones, and many polygons smaller ones.
    let doublings = ((bounds.max - origin).max_element() / side).log2().ceil().max(0.0) as i32;
    let mut grids =
        (0..=doublings).chain((-MOST_HALVINGS..0).rev()).map(|power| Grid { origin, side: side * 2_f64.powi(power) });
    let advice = if layout.is_wide { "" } else { "write it with 64-bit references, as detour-64, or " };
    let cause = format!("the mesh does not fit Detour's tiles; {advice}leave out its longest links");
    let (bytes, polygons) =
        grids.find_map(|grid| set_on(mesh, welded, grid, layout)).ok_or_else(|| io::Error::other(cause))?;
    out.write_all(&bytes).map(|()| polygons)
}

/// `None` if the mesh does not fit this grid.
fn set_on(
    mesh: &NavMesh,
    welded: &Welded,
    grid: Grid,
    Layout { is_wide, axes, .. }: Layout,
) -> Option<(Vec<u8>, usize)> {
    let mut links: FxHashMap<IVec2, (Vec<Connection>, usize)> = FxHashMap::default();
    for hop in mesh.links.in_order() {
        let ends = [hop.from, hop.to].map(|end| off_the_corners(mesh, end));
        // An end on a tile's side belongs to the tile that its polygon is in.
        let [from, to] = ends.map(|end| grid.tile_at(end.at.lerp(mesh.center_of(end.poly), 1e-4)));
        ((to - from).abs().max_element() <= 1).then_some(())?;
        links.entry(from).or_default().0.push((Hop { from: ends[0], to: ends[1], ..*hop }, to - from));
        links.entry(to).or_default().1 += 1;
    }
    let links_of = |tile: [i32; 2]| links.get(&IVec2::from(tile)).map_or((&[][..], 0), |found| (&found.0[..], found.1));
    let tiles = Tiles::cut(mesh, welded, grid)?;
    let counts = tiles.pieces.iter().map(|(&tile, pieces)| pieces.len() + links_of(tile).0.len());
    let most = [tiles.pieces.len(), counts.max().unwrap_or(0)].map(usize::next_power_of_two);
    let [tile_bits, polygon_bits] = if is_wide { WIDE_BITS } else { most.map(usize::ilog2) };
    (is_wide || tile_bits + polygon_bits <= NARROW_BITS).then_some(())?;

    let mut owners = FxHashMap::default();
    for (&tile, pieces) in &tiles.pieces {
        for (number, piece) in pieces.iter().enumerate() {
            owners.extend(cycle(&piece.ring).map(|edge| (edge, (tile.into(), number))));
        }
    }
    let user_id = if axes == Axes::Unity { super::layout::FOR_UNITY } else { 0 };
    let writer = TileWriter { mesh, user_id, tiles: &tiles, owners, link_bytes: if is_wide { 16 } else { 12 } };
    let mut out = Bytes(b"TESM".into());
    out.ints([1, tiles.pieces.len()]);
    out.floats([grid.origin.x, 0.0, grid.origin.y, grid.side, grid.side]);
    out.ints(most);
    for ((&tile, pieces), number) in tiles.pieces.iter().zip(0_u64..) {
        let (connections, arrivals) = links_of(tile);
        let bytes = writer.write(tile.into(), pieces, connections, arrivals)?;
        // A reference is a salt of 1, the tile's number, and polygon 0.
        out.0.extend(&((1 << tile_bits | number) << polygon_bits).to_le_bytes()[..if is_wide { 8 } else { 4 }]);
        out.ints([bytes.len()].into_iter().chain(is_wide.then_some(0)));
        out.0.extend(bytes);
    }
    Some((out.0, tiles.pieces.values().map(Vec::len).sum()))
}

/// Detour drops a path's point that repeats the one before, and with it the flag of a link that begins on a vertex.
fn off_the_corners(mesh: &NavMesh, end: Spot) -> Spot {
    let inset = mesh.body.height / 200.0;
    let is_on_a_corner = mesh.ring(end.poly).iter().any(|corner| corner.at.distance(end.at) < inset / 2.0);
    if is_on_a_corner { mesh.spot(end.poly, end.at.move_towards(mesh.center_of(end.poly), inset)) } else { end }
}

/// What a Detour file cannot hold, as sentences.
pub fn losses(mesh: &NavMesh) -> impl Iterator<Item = String> {
    super::table::remarks(mesh).chain(limits::remark(mesh))
}
