//! Welding a tile to its neighbours.
//!
//! Tiles baked apart disagree on their border by a few lattice steps, so they are joined where their border edges
//! overlap, never by equal vertices. Each side takes the other's vertices, which makes every way across one edge
//! that both polygons share. No vertex moves, so a weld depends on its two tiles alone.

use std::sync::Arc;

use smallvec::SmallVec;

use super::tile::{BorderEdge, border_direction};
use super::{Across, Corner, KindId, Polygons, Relief, Tile};
use crate::geometry::{Bounds, TileCoord, cycle};

/// A connected part of a tile, and the part of a neighbour that it continues in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Join {
    pub part: u32,
    pub direction: u8,
    pub other_part: u32,
}

/// A tile as it is searched, drawn and exported. Its polygons keep the tile's numbering.
#[derive(Debug)]
pub struct Patch {
    pub tile: Arc<Tile>,
    pub serial: u64,
    pub polygons: Arc<Polygons>,
    /// This field and the next three are stored inline, since every snapshot reads them from every patch.
    pub joins: SmallVec<[Join; 6]>,
    pub part_areas: SmallVec<[f64; 4]>,
    pub kind_bounds: SmallVec<[(KindId, Bounds); 1]>,
    /// The numbers of polygons and of edges.
    pub counts: [usize; 2],
}

impl Patch {
    pub fn weld(tile: &Arc<Tile>, neighbors: [Option<&Tile>; 4], relief: Option<Relief>) -> Self {
        let mut patch = Self {
            tile: Arc::clone(tile),
            serial: crate::serial::next(),
            polygons: Arc::clone(&tile.polygons),
            joins: SmallVec::new(),
            part_areas: tile.part_areas.as_slice().into(),
            kind_bounds: tile.kind_bounds.as_slice().into(),
            counts: [tile.polygons.len(), tile.polygons.corner_count()],
        };
        if (0..4).all(|direction| neighbors[direction].is_none() || tile.borders[direction].is_empty()) {
            return patch;
        }
        let extra: usize =
            (0..4).filter_map(|direction| Some(neighbors[direction]?.borders[direction ^ 1].len())).sum();
        let mut welded = Polygons::with_capacity(tile.polygons.len(), tile.polygons.corner_count() + 2 * extra);
        for (polygon, (ring, &part)) in tile.polygons.rings().zip(&tile.parts).enumerate() {
            for edge in cycle(ring) {
                match border_direction(tile.frame, edge).and_then(|direction| Some((direction, neighbors[direction]?)))
                {
                    None => welded.push_corner(edge[0]),
                    Some((direction, neighbor)) => {
                        for corner in split_edge((tile, polygon), edge, direction, neighbor, relief) {
                            welded.push_corner(corner);
                            let join = |(_, other): (usize, u32)| Join {
                                part,
                                direction: direction as u8,
                                other_part: neighbor.parts[other as usize],
                            };
                            // Each join is found from both sides, and one of them is enough.
                            patch.joins.extend(corner.across.target().filter(|_| direction % 2 == 0).map(join));
                        }
                    }
                }
            }
            welded.close_ring();
        }
        patch.joins.sort_unstable();
        patch.joins.dedup();
        patch.joins.shrink_to_fit();
        patch.counts[1] = welded.corner_count();
        patch.polygons = Arc::new(welded);
        patch
    }
}

/// The corners that take the place of a border edge: one for each stretch that faces one polygon, or none.
fn split_edge(
    (tile, polygon): (&Tile, usize),
    [start, end]: [Corner; 2],
    direction: usize,
    neighbor: &Tile,
    relief: Option<Relief>,
) -> Vec<Corner> {
    let (axis, facing) = (1 - direction / 2, &neighbor.borders[direction ^ 1]);
    let (from, to) = (start.at[axis], end.at[axis]);
    let (low, high) = (from.min(to), from.max(to));
    let place = |along: f64| if axis == 0 { start.at.with_x(along) } else { start.at.with_y(along) };
    let is_level = |other: &&BorderEdge| {
        let middle = place(other.low.max(low).midpoint(other.high.min(high)));
        let step = || tile.height_at(polygon, middle) - neighbor.height_at(other.polygon as usize, middle);
        other.high > low && relief.is_none_or(|relief| relief.joins(step()))
    };
    // The edges of different storeys overlap, so their high ends are sorted only on flat ground.
    let first = if relief.is_some() { 0 } else { facing.partition_point(|other| other.high <= low) };
    let (mut reached, mut stretches) = (low, Vec::new());
    for other in facing[first..].iter().take_while(|other| other.low < high).filter(is_level) {
        if other.high.min(high) <= reached {
            continue;
        }
        if other.low > reached {
            stretches.push((reached, other.low, Across::WALL));
            reached = other.low;
        }
        stretches.push((reached, other.high.min(high), Across::new(direction, other.polygon)));
        reached = other.high.min(high);
    }
    if reached < high {
        stretches.push((reached, high, Across::WALL));
    }
    if from > to {
        stretches.reverse();
    }
    let corner = |(low, high, across): (f64, f64, Across)| {
        let at = place(if from > to { high } else { low });
        Corner { at, height: if at == start.at { start.height } else { tile.height_at(polygon, at) as f32 }, across }
    };
    stretches.into_iter().map(corner).collect()
}

/// A tile's place in a snapshot.
#[derive(Clone, Debug)]
pub struct Slot {
    pub coord: TileCoord,
    /// The patch's serial.
    pub serial: u64,
    pub patch: Arc<Patch>,
    /// The slots in each direction of [`Across`].
    pub around: [u32; 5],
    pub first_polygon: usize,
    pub first_edge: usize,
}
