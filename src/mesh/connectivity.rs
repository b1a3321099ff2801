//! What is joined to what: islands by links and by tiles, and corners by their vertices.

use std::collections::BTreeMap;

use glam::DVec3;

use super::{Hop, Links, NavMesh, Poly};
use crate::geometry::{TileCoord, UnionFind};

/// Each island's number with the middle of its largest polygon, from the largest island down.
pub fn island_places(mesh: &NavMesh) -> Vec<(usize, DVec3)> {
    let mut largest: Vec<(f64, DVec3)> = vec![(0.0, DVec3::ZERO); mesh.island_count()];
    for poly in mesh.polys() {
        let (best, area) = (&mut largest[mesh.island_of(poly)], mesh.area_of(poly));
        if area > best.0 {
            *best = (area, mesh.middle_of(poly));
        }
    }
    let mut places: Vec<(usize, DVec3)> = largest.into_iter().map(|(_, place)| place).enumerate().collect();
    places.sort_by(|a, b| mesh.islands.areas[b.0].total_cmp(&mesh.islands.areas[a.0]));
    places
}

/// For each island, whether it can be reached from one of `starts` over the links that `allowed` accepts.
pub fn islands_reached(
    mesh: &NavMesh,
    starts: impl IntoIterator<Item = Poly>,
    allowed: impl Fn(&Hop) -> bool,
) -> Vec<bool> {
    let Links { hops, by_island, .. } = &*mesh.links;
    let mut reached = vec![false; mesh.island_count()];
    let mut pending: Vec<usize> = starts.into_iter().map(|poly| mesh.island_of(poly)).collect();
    while let Some(island) = pending.pop() {
        if !std::mem::replace(&mut reached[island], true) {
            let from_here = by_island[by_island.partition_point(|entry| entry.0 < island)..].iter();
            let leaving = from_here.take_while(|entry| entry.0 == island).map(|entry| &hops[entry.1]);
            pending.extend(leaving.filter(|hop| allowed(hop)).map(|hop| mesh.island_of(hop.to.poly)));
        }
    }
    reached
}

/// For each island, whether `goal` can be reached from it over the links that `allowed` accepts.
pub fn islands_leading_to(mesh: &NavMesh, goal: Poly, allowed: impl Fn(&Hop) -> bool) -> Vec<bool> {
    let mut sources = vec![Vec::new(); mesh.island_count()];
    for hop in mesh.links.hops.iter().filter(|hop| allowed(hop)) {
        sources[mesh.island_of(hop.to.poly)].push(mesh.island_of(hop.from.poly));
    }
    let (mut leads, mut pending) = (vec![false; mesh.island_count()], vec![mesh.island_of(goal)]);
    while let Some(island) = pending.pop() {
        leads[island] = true;
        pending.append(&mut sources[island]);
    }
    leads
}

/// The area and a place of each group of islands that links join, from the largest down.
pub fn linked_islands(mesh: &NavMesh) -> Vec<(f64, DVec3)> {
    let mut joined = UnionFind::new(mesh.island_count());
    mesh.links
        .hops
        .iter()
        .for_each(|hop| joined.unite(mesh.island_of(hop.from.poly) as u32, mesh.island_of(hop.to.poly) as u32));
    let mut groups: BTreeMap<u32, (f64, DVec3)> = BTreeMap::new();
    for (island, place) in island_places(mesh) {
        groups.entry(joined.find(island as u32)).or_insert((0.0, place)).0 += mesh.islands.areas[island];
    }
    let mut groups: Vec<(f64, DVec3)> = groups.into_values().collect();
    groups.sort_by(|a, b| b.0.total_cmp(&a.0));
    groups
}

/// The heights at which there is at least a room's area of ground, rising.
pub fn storeys(mesh: &NavMesh) -> Vec<f64> {
    let height = mesh.body.height;
    // For each band of heights, the area of its ground and the sum of area times height, which give its mean height.
    let mut bands: BTreeMap<i64, (f64, f64)> = BTreeMap::new();
    for poly in mesh.polys() {
        let (floor, area) = (mesh.middle_of(poly).y, mesh.area_of(poly));
        let band = bands.entry((2.0 * floor / height).round() as i64).or_default();
        *band = (band.0 + area, band.1 + area * floor);
    }
    bands.into_values().filter(|band| band.0 >= 3.0 * height * height).map(|(area, moment)| moment / area).collect()
}

/// For each island, whether it runs up to the side of one of the `chosen` tiles.
pub fn islands_that_border(mesh: &NavMesh, chosen: impl Fn(TileCoord) -> bool) -> Vec<bool> {
    let mut borders = vec![false; mesh.island_count()];
    for (slot, held) in mesh.slots.iter().enumerate() {
        let is_open = |&side: &usize| held.around[side] as usize == slot && chosen(held.coord.neighbors()[side]);
        for edge in (0..4).filter(is_open).flat_map(|side| &held.patch.tile.borders[side]) {
            borders[mesh.island_of(Poly { slot: slot as u32, index: edge.polygon })] = true;
        }
    }
    borders
}

/// Groups the edges' numbers by the vertex that they begin at. Corners that only touch stay apart.
pub fn shared_corners(mesh: &NavMesh) -> UnionFind {
    let mut same = UnionFind::new(mesh.edge_count());
    for edge in mesh.polys().flat_map(|poly| mesh.edges(poly)) {
        let leaving = edge.neighbor.and_then(|next| mesh.edges(next).find(|other| other.start == edge.start));
        leaving.inspect(|other| same.unite(edge.number as u32, other.number as u32));
    }
    same
}
