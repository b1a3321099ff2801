//! Levels of unit cells, where every corner lines up with others and with tile borders, and their right answers.

use fastrand::Rng;
use glam::{DVec2, IVec2};

use super::scenes::{block, room};
use crate::{Piece, Scene};

pub const CELLS: i32 = 14;

pub struct Grid(Vec<bool>);

impl Grid {
    pub fn random(random: &mut Rng) -> Self {
        let density = 0.08 + 0.3 * random.f64();
        Self((0..CELLS * CELLS).map(|_| random.f64() < density).collect())
    }

    pub fn cells() -> impl Iterator<Item = IVec2> {
        (0..CELLS * CELLS).map(|index| IVec2::new(index % CELLS, index / CELLS))
    }

    pub fn is_blocked(&self, cell: IVec2) -> bool {
        cell.min_element() < 0 || cell.max_element() >= CELLS || self.0[(cell.y * CELLS + cell.x) as usize]
    }

    pub fn scene(&self, tile_size: f64) -> Scene {
        let mut scene = room(CELLS.into(), CELLS.into(), 0.0);
        scene.settings.tile_size = Some(tile_size);
        for cell in Self::cells().filter(|&cell| self.is_blocked(cell)).map(|cell| cell.as_dvec2()) {
            scene.add(Piece::obstacle(block(cell.x, cell.y, cell.x + 1.0, cell.y + 1.0)));
        }
        scene
    }

    fn round(&self, at: DVec2) -> [bool; 4] {
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
            .map(|way| self.is_blocked((at + DVec2::from(way) * 1e-7).floor().as_ivec2()))
    }

    /// Not inside a block, on a joint, or where two blocks meet at a corner.
    pub fn is_free(&self, at: DVec2) -> bool {
        !matches!(self.round(at), [true, true, true, true] | [true, false, true, false] | [false, true, false, true])
    }

    /// A cell's centre, the middle of its side, or its corner.
    pub fn free_place(&self, random: &mut Rng) -> DVec2 {
        std::iter::repeat_with(|| IVec2::new(random.i32(0..=2 * CELLS), random.i32(0..=2 * CELLS)).as_dvec2() / 2.0)
            .find(|&at| self.is_free(at))
            .unwrap()
    }

    /// The ends themselves are not judged.
    pub fn is_clear(&self, a: DVec2, b: DVec2) -> bool {
        let crossings =
            (0..2).flat_map(|axis| (0..=CELLS).map(move |line| (f64::from(line) - a[axis]) / (b[axis] - a[axis])));
        let mut shares: Vec<f64> = crossings.filter(|share| 0.0 < *share && *share < 1.0).chain([0.0, 1.0]).collect();
        shares.sort_by(f64::total_cmp);
        shares.windows(2).all(|pair| {
            [pair[1], pair[0].midpoint(pair[1])].iter().all(|&share| share == 1.0 || self.is_free(a.lerp(b, share)))
        })
    }

    /// By a visibility graph. Infinite if there is no way.
    pub fn shortest(&self, start: DVec2, goal: DVec2) -> f64 {
        let corners = Self::cells()
            .map(|cell| cell.as_dvec2())
            .filter(|&at| self.round(at).iter().filter(|&&blocked| blocked).count() == 1);
        let nodes: Vec<DVec2> = [start, goal].into_iter().chain(corners).collect();
        dijkstra(nodes.len(), |from, to, bound| {
            Some(nodes[from].distance(nodes[to]))
                .filter(|&length| length < bound && self.is_clear(nodes[from], nodes[to]))
        })
    }
}

/// The least cost from node 0 to node 1. `step` may skip an edge that costs its third argument or more.
pub fn dijkstra(count: usize, step: impl Fn(usize, usize, f64) -> Option<f64>) -> f64 {
    let (mut costs, mut open): (Vec<f64>, Vec<usize>) = (vec![f64::INFINITY; count], (0..count).collect());
    costs[0] = 0.0;
    while let Some(best) = (0..open.len()).min_by(|&a, &b| costs[open[a]].total_cmp(&costs[open[b]])) {
        let node = open.swap_remove(best);
        if node == 1 || costs[node].is_infinite() {
            break;
        }
        for &next in &open {
            costs[next] = step(node, next, costs[next] - costs[node])
                .map_or(costs[next], |cost| costs[next].min(costs[node] + cost));
        }
    }
    costs[1]
}
