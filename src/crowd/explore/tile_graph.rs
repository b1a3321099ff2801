//! How tiles are connected, in so little memory that it can be kept for tiles that have been dropped.

use std::sync::Arc;

use glam::{DVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::geometry::{Bounds, TileCoord};
use crate::mesh::{BorderEdge, KindId, NavMesh, Poly, Tile};

pub const NO_PART: u32 = u32::MAX;

/// Ground of one tile that can be walked over without leaving it.
pub type Part = (TileCoord, u32);

/// A stretch of a tile's side that ground runs up to, with a tile beyond it.
#[derive(Clone, Debug)]
pub struct Gate {
    pub part: u32,
    /// As in [`TileCoord::neighbors`].
    pub direction: usize,
    /// The lower end first.
    pub ends: [DVec2; 2],
    /// Each place along the side where the ground bends, and its height, in order. Empty on flat ground.
    profile: Box<[DVec2]>,
}

impl Gate {
    fn height_at(&self, along: f64) -> f64 {
        let next = self.profile.partition_point(|bend| bend.x < along).clamp(1, self.profile.len() - 1);
        let [a, b] = [self.profile[next - 1], self.profile[next]];
        a.lerp(b, (along - a.x) / (b.x - a.x)).y
    }
}

#[derive(Debug, Default)]
pub struct Entry {
    pub gates: Vec<Gate>,
    /// The part that each polygon is in. Empty once the tile is dropped.
    parts: Vec<u32>,
    /// The tick at which the tile was dropped.
    pub dropped_at: Option<u64>,
}

#[derive(Clone, Debug, Default)]
pub struct TileGraph {
    pub entries: FxHashMap<TileCoord, Arc<Entry>>,
}

impl Entry {
    pub fn of(tile: &Tile, is_open: impl Fn(KindId) -> bool, exists: impl Fn(TileCoord) -> bool) -> Self {
        let parts = open_parts(tile, is_open);
        let mut gates = Vec::new();
        for direction in (0..4).filter(|&direction| exists(tile.coord.neighbors()[direction])) {
            let place = |along: f64| on_side(tile.frame, direction, along);
            // The edges of each gate. Storeys are mixed in the list, so each edge extends whichever gate it meets.
            let mut runs: Vec<Vec<&BorderEdge>> = Vec::new();
            for edge in tile.borders[direction].iter().filter(|edge| parts[edge.polygon as usize] != NO_PART) {
                let height = |polygon: u32| tile.height_at(polygon as usize, place(edge.low));
                let meets = |run: &&mut Vec<&BorderEdge>| {
                    let last = run[run.len() - 1];
                    last.high == edge.low
                        && parts[last.polygon as usize] == parts[edge.polygon as usize]
                        && (height(last.polygon) - height(edge.polygon)).abs() < 0.01
                };
                match runs.iter_mut().rev().find(meets) {
                    Some(run) => run.push(edge),
                    None => runs.push(vec![edge]),
                }
            }
            gates.extend(runs.iter().map(|run| {
                let [low, high] = [run[0].low, run[run.len() - 1].high];
                let profile = if tile.fits.is_empty() { Box::default() } else { profile_of(tile, direction, run) };
                Gate { part: parts[run[0].polygon as usize], direction, ends: [low, high].map(place), profile }
            }));
        }
        Self { gates, parts, dropped_at: None }
    }

    pub fn dropped(&self, tick: u64) -> Self {
        Self { gates: self.gates.clone(), parts: Vec::new(), dropped_at: Some(tick) }
    }

    pub fn bytes(&self) -> usize {
        let profiles: usize = self.gates.iter().map(|gate| size_of_val(&*gate.profile)).sum();
        size_of::<Self>() + size_of_val(&self.gates[..]) + size_of_val(&self.parts[..]) + profiles
    }
}

fn profile_of(tile: &Tile, direction: usize, edges: &[&BorderEdge]) -> Box<[DVec2]> {
    let (axis, mut bends) = (1 - direction / 2, Vec::new());
    for edge in edges {
        let place = |along: f64| on_side(tile.frame, direction, along);
        let points =
            tile.detail(edge.polygon as usize).into_iter().flat_map(|detail| &detail.points).map(|point| point.xz());
        let on_edge = points.filter(|&point| place(point[axis]).distance(point) < 1e-6).map(|point| point[axis]);
        let stops = on_edge.filter(|along| (edge.low..edge.high).contains(along)).chain([edge.low, edge.high]);
        bends.extend(stops.map(|along| DVec2::new(along, tile.height_at(edge.polygon as usize, place(along)))));
    }
    bends.sort_by(|a, b| a.x.total_cmp(&b.x));
    bends.dedup_by_key(|bend| bend.x);
    bends.into()
}

fn on_side(frame: Bounds, direction: usize, along: f64) -> DVec2 {
    let corner = if direction.is_multiple_of(2) { frame.min } else { frame.max };
    if direction < 2 { corner.with_y(along) } else { corner.with_x(along) }
}

fn open_parts(tile: &Tile, is_open: impl Fn(KindId) -> bool) -> Vec<u32> {
    let mut sets = crate::geometry::UnionFind::new(tile.kinds.len());
    let is_open = |polygon: u32| is_open(tile.kinds[polygon as usize]);
    for (ring, polygon) in tile.polygons.rings().zip(0..).filter(|(_, polygon)| is_open(*polygon)) {
        let neighbors = ring.iter().filter_map(|corner| Some(corner.across.target()?.1));
        neighbors.filter(|&other| is_open(other)).for_each(|other| sets.unite(polygon, other));
    }
    (0..tile.kinds.len() as u32).map(|polygon| if is_open(polygon) { sets.find(polygon) } else { NO_PART }).collect()
}

impl TileGraph {
    pub fn part_of(&self, mesh: &NavMesh, poly: Poly) -> Part {
        let (coord, index) = mesh.place_of(poly);
        (coord, self.entries.get(&coord).and_then(|entry| entry.parts.get(index).copied()).unwrap_or(NO_PART))
    }

    pub fn is_baked(&self, coord: TileCoord) -> bool {
        self.entries.get(&coord).is_some_and(|entry| entry.dropped_at.is_none())
    }

    /// The gates of a part, each with its position in its tile's entry.
    pub fn gates_of(&self, (coord, part): Part) -> impl Iterator<Item = (usize, &Gate)> {
        let gates = self.entries.get(&coord).into_iter().flat_map(|entry| entry.gates.iter().enumerate());
        gates.filter(move |(_, gate)| gate.part == part)
    }

    /// The parts that a gate leads to. `None` if nothing is known of the tile beyond it.
    pub fn beyond(&self, coord: TileCoord, gate: &Gate, mesh: &NavMesh) -> Option<impl Iterator<Item = Part>> {
        let (next, axis, relief) = (coord.neighbors()[gate.direction], 1 - gate.direction / 2, mesh.relief);
        let faces = move |other: &&Gate| {
            let [[low, high], [other_low, other_high]] = [gate.ends, other.ends].map(|ends| ends.map(|end| end[axis]));
            let middle = low.max(other_low).midpoint(high.min(other_high));
            other.direction == gate.direction ^ 1
                && low.max(other_low) < high.min(other_high)
                && relief.is_none_or(|relief| relief.joins(gate.height_at(middle) - other.height_at(middle)))
        };
        Some(self.entries.get(&next)?.gates.iter().filter(faces).map(move |other| (next, other.part)))
    }
}
