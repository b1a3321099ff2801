//! A Detour navmesh as a finished mesh, joined as Detour joins it under its default filter.

pub(super) mod bytes;
pub(super) mod folder;
mod names;

use std::path::Path;

use glam::{DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::layout::{FOR_UNITY, PORTAL, SIDES};
use crate::files::error::Fault;
use crate::formats::budget::Budget;
use crate::formats::loose_links::attach;
use crate::geometry::space::normal;
use crate::geometry::{Axes, Bounds, BoxIndex, cycle};
use crate::scene::{DetourPins, Edge, Face, FinishedMesh, Lacks, Level, Link, Stitches, Suggestion};
use bytes::{Polygon, Tile};
use names::Names;

/// Detour's tolerance across a tile's side, and at each end of an edge along it.
const SLACK: f64 = 0.01;

/// An edge on a side of its tile.
struct Portal {
    edge: Edge,
    /// Its face, and its place round that.
    place: [usize; 2],
    /// The layers of a tile cache share a `tile`, and each has its own `layer`.
    tile: IVec2,
    layer: usize,
    /// The way to the next tile.
    way: IVec2,
    climb: f64,
}

pub fn read(file: &[u8], pins: &DetourPins) -> Result<Level, Fault> {
    joined(&bytes::tiles(file).map_err(Fault::whole)?, pins)
}

/// `path` is a folder of tiles, or a `.mmap`.
pub fn read_folder(path: &Path, pins: &DetourPins) -> Result<Level, Fault> {
    let (tiles, files) = folder::read(path)?;
    Ok(Level { files, ..joined(&tiles, pins)? })
}

fn joined(tiles: &[Tile], pins: &DetourPins) -> Result<Level, Fault> {
    let lacks = Lacks { names: true, costs: true, precision: 2.5 * SLACK, ..Lacks::default() };
    let mut mesh = FinishedMesh { has_no_cracks: true, lacks, ..FinishedMesh::default() };
    mesh.vertices.extend(tiles.iter().flat_map(|tile| &tile.vertices));
    // A bake that never set any flags is still worth looking at.
    let has_flags = tiles.iter().flat_map(|tile| &tile.polygons).any(|polygon| polygon.flags != 0);
    let is_used = |polygon: &&Polygon| polygon.flags != 0 || !has_flags;
    let (mut stitches, mut portals, mut links) = (Stitches::new(&mesh, SLACK), Vec::new(), Vec::new());
    let mut names = Names::new(pins);
    let mut first = 0;
    for (layer, tile) in tiles.iter().enumerate() {
        let ring = |polygon: &Polygon| -> Vec<u32> {
            polygon.corners.iter().map(|&corner| first + u32::from(corner)).collect()
        };
        for (number, polygon) in tile.polygons.iter().enumerate().filter(|(_, it)| it.is_ground && is_used(it)) {
            let corners = ring(polygon);
            for (side, (edge, &neighbor)) in cycle(&corners).zip(&polygon.neighbors).enumerate() {
                if let Some(&way) = neighbor.checked_sub(PORTAL).and_then(|side| SIDES.get(usize::from(side))) {
                    let place = [mesh.faces.len(), side];
                    portals.push(Portal {
                        edge,
                        place,
                        tile: tile.coord,
                        layer,
                        way: way.into(),
                        climb: tile.agent[2],
                    });
                } else if let Some(other) = usize::from(neighbor).checked_sub(1).and_then(|it| tile.polygons.get(it)) {
                    let theirs = ring(other);
                    let at = |end: u32| mesh.vertices[end as usize];
                    let miss = |[c, d]: Edge| at(c).distance(at(edge[1])).max(at(d).distance(at(edge[0])));
                    let backs = cycle(&theirs).zip(&other.neighbors).filter(|it| usize::from(*it.1) == number + 1);
                    let twin = backs.map(|back| back.0).min_by(|a, b| miss(*a).total_cmp(&miss(*b)));
                    if let Some(twin) = twin.filter(|&twin| miss(twin) < 3.0 * SLACK) {
                        stitches.join(edge, twin);
                    }
                }
            }
            let upward = |&[a, b, c]: &[DVec3; 3]| if normal([a, b, c]).y < 0.0 { [a, c, b] } else { [a, b, c] };
            // A portal is a wall until it is found to have a partner.
            let walls = polygon.neighbors.iter().map(|&neighbor| neighbor == 0 || neighbor >= PORTAL).collect();
            let area = names.of(polygon).map(|name| mesh.area_number(Some(name), 1.0));
            mesh.faces.push(Face { corners, walls, area, detail: polygon.detail.iter().map(upward).collect() });
        }
        for connection in &tile.connections {
            if let Some(polygon) = tile.polygons.get(connection.polygon).filter(is_used) {
                let [from, to] = connection.ends;
                let link = Link { name: names.of(polygon), two_way: connection.two_way, ..Link::new(from, to) };
                links.push((link, [connection.radius, tile.agent[2] + connection.radius]));
            }
        }
        first += tile.vertices.len() as u32;
    }
    if mesh.faces.is_empty() {
        return Err(Fault::whole("has no polygons"));
    }
    join_portals(&portals, &mut mesh, &mut stitches)?;
    stitches.apply(&mut mesh);
    mesh.detour = names.found;
    let [height, radius, climb] = tiles[0].agent.map(|length| (length * 1e4).round() / 1e4);
    let mut level =
        Level { suggestion: Suggestion::of_a_bake(radius, Some(height), Some(climb)), ..Level::of_finished(mesh) };
    level.axes = if tiles[0].user_id == FOR_UNITY { Axes::Unity } else { Axes::YUp };
    level.notes.extend(
        (!has_flags).then(|| "No polygon has any flags, so Detour's default filter finds no path on it.".to_owned()),
    );
    attach(links, &mut level)?;
    Ok(level)
}

fn join_portals(portals: &[Portal], mesh: &mut FinishedMesh, stitches: &mut Stitches) -> Result<(), Fault> {
    let FinishedMesh { vertices, faces, .. } = mesh;
    // Rounding puts a side at slightly different places in its two tiles, which would dent their polygons.
    let mut lines: FxHashMap<(usize, i64), f64> = FxHashMap::default();
    for Portal { edge, way, .. } in portals {
        let axis = if way.x == 0 { 2 } else { 0 };
        for end in edge.map(|end| end as usize) {
            let place = vertices[end][axis];
            let cell = (place / SLACK).round() as i64;
            let mut near = (cell - 1..=cell + 1).filter_map(|cell| lines.get(&(axis, cell)).copied());
            let line = near.find(|line| (line - place).abs() <= SLACK);
            vertices[end][axis] = line.unwrap_or_else(|| *lines.entry((axis, cell)).or_insert(place));
        }
    }
    let ends = |portal: &Portal| portal.edge.map(|end| vertices[end as usize]);
    let bounds = |portal: &Portal| Bounds::of(ends(portal).map(DVec3::xz));
    let (index, mut pairs) = (
        BoxIndex::new(portals.iter().map(bounds)),
        Budget::new(20_000_000, "pairs of edges that meet on the sides of tiles"),
    );
    for ours in portals.iter().filter(|portal| portal.way.element_sum() == 1) {
        for theirs in index.overlapping(bounds(ours).grown(SLACK)).map(|found| &portals[found]) {
            pairs.spend(1)?;
            let is_next = theirs.tile == ours.tile.wrapping_add(ours.way);
            let is_stacked = theirs.tile == ours.tile && theirs.layer != ours.layer;
            let faces_ours = theirs.way == -ours.way && (is_next || is_stacked);
            if faces_ours && do_overlap([ours, theirs].map(ends), if ours.way.x == 0 { 0 } else { 2 }, ours.climb) {
                stitches.join_overlap(vertices, [ours.edge, theirs.edge]);
                for [face, side] in [ours.place, theirs.place] {
                    faces[face].walls[side] = false;
                }
            }
        }
    }
    Ok(())
}

/// Whether two edges along `axis` overlap by enough, and come within twice the climb of each other there.
fn do_overlap(edges: [[DVec3; 2]; 2], axis: usize, climb: f64) -> bool {
    let from = edges.iter().map(|[a, b]| a[axis].min(b[axis])).fold(f64::MIN, f64::max) + SLACK;
    let to = edges.iter().map(|[a, b]| a[axis].max(b[axis])).fold(f64::MAX, f64::min) - SLACK;
    let height = |[a, b]: [DVec3; 2], at: f64| a.y + (b.y - a.y) * (at - a[axis]) / (b[axis] - a[axis]);
    let [first, last] = [from, to].map(|at| height(edges[0], at) - height(edges[1], at));
    from <= to && (first * last < 0.0 || first.abs().min(last.abs()) <= 2.0 * climb)
}
