//! The level's walls as a mesh knows them: to test a way against, and as lines that are saved with it.
//!
//! A flat level saves all its outlines. A 3D level is sliced at the knee, and a slice may lie an eighth of that height
//! off. So a saved mesh can disagree with its scene on a sill or a rail of about that height.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DVec2, I64Vec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::walls::{Passage, Walls, is_a_slope};
use crate::bake::SolidRing;
use crate::geometry::space::{Triangle, Volume, normal};
use crate::geometry::{Bounds, Interval, Point, WallLines, boolean, cycle, distance_to_segment, lattice};
use crate::mesh::{Barriers, NavMesh, Spot};
use crate::scene::{Model, Role};

/// A 3D level's walls are kept within this many snap distances of the mesh.
const KEPT_WITHIN: f64 = 2.0;
/// It is sliced this many times in the height of the agent's knee.
const SLICES_TO_A_KNEE: f64 = 4.0;

impl Barriers for Walls {
    fn lie_between(&self, from: Point, to: Spot) -> bool {
        self.passage(from, to) == Passage::Blocked
    }

    fn lines(&self, mesh: &NavMesh) -> Vec<WallLines> {
        let mut all = match self.scene.finished() {
            Some(finished) => finished.level_walls.all.clone(),
            None if self.scene.bake_kind().is_heightfield() => self.slices(mesh),
            None => vec![self.outlines()],
        };
        all.retain(|walls| !walls.lines.is_empty());
        all
    }
}

impl Walls {
    /// The outlines of a flat level's open ground.
    fn outlines(&self) -> WallLines {
        let rings = self.rings_near(Bounds::EVERYWHERE);
        let floors = on_lattice(rings.iter().filter(|ring| ring.piece().role == Role::Floor));
        let obstacles = on_lattice(rings.iter().filter(|ring| ring.piece().blocks(&self.scene.agent)));
        WallLines::rounded(None, boolean::without(&floors, &obstacles).iter().map(|ring| closed(ring)).collect())
    }

    /// For each band of heights that the mesh's edge passes through, the level near there at an agent's knee.
    fn slices(&self, mesh: &NavMesh) -> Vec<WallLines> {
        let knee = self.scene.agent.knee();
        let band = knee / SLICES_TO_A_KNEE;
        let mut slices = Vec::new();
        for (number, margins) in margins_by_band(mesh, band) {
            // Ground at a round height lies in the middle of its band.
            let middle = number as f64 * band;
            let mut lines = self.obstacles_at(middle + knee, &margins);
            lines.extend(self.faces_at(middle + knee, &margins));
            let floor = Interval::of([-0.5, 0.5].map(|half| (number as f64 + half) * band));
            slices.push(WallLines::rounded(Some(floor), lines));
        }
        slices
    }

    fn obstacles_at(&self, height: f64, margins: &[Margin]) -> Vec<Vec<DVec2>> {
        let mut near = BTreeMap::new();
        for ring in margins.iter().flat_map(|margin| self.rings_near(margin.bounds())) {
            if self.stands_at(ring.piece(), height) {
                near.insert((ring.solid.rank, ring.index), ring);
            }
        }
        let mut outlines = boolean::enclosed(&on_lattice(near.values()), false);
        outlines.iter_mut().for_each(|ring| ring.reverse());
        outlines.iter().map(|ring| closed(ring)).collect()
    }

    fn faces_at(&self, height: f64, margins: &[Margin]) -> Vec<Vec<DVec2>> {
        let least_rise = self.scene.agent.least_rise();
        let mut segments = BTreeSet::new();
        for margin in margins {
            for model in self.models_near(margin.bounds()) {
                model.within(Volume::over(margin.bounds(), [height; 2]), |index, face| {
                    let Some([a, b]) = slice(face, height).filter(|_| normal(face).normalize().y < least_rise) else {
                        return;
                    };
                    // A sheet bars the way from behind too.
                    let is_a_sheet = || !is_a_slope(face) && !model.is_of_a_solid(index);
                    if margin.is_behind([a, b]) {
                        segments.insert([a, b]);
                    }
                    if margin.is_behind([b, a]) && is_a_sheet() {
                        segments.insert([b, a]);
                    }
                });
            }
        }
        chained(segments)
    }

    fn models_near(&self, window: Bounds) -> Vec<Arc<Model>> {
        let chunks = self.scene.terrain.iter().flat_map(|terrain| terrain.chunks_near(window));
        self.scene.models().cloned().chain(chunks.filter_map(|chunk| chunk.model.clone())).collect()
    }
}

/// What lies within reach of a short piece of the mesh's edge.
#[derive(Clone, Copy)]
struct Margin {
    edge: [DVec2; 2],
    reach: f64,
}

impl Margin {
    fn bounds(&self) -> Bounds {
        Bounds::of(self.edge).grown(self.reach)
    }

    /// Whether a way to the edge could meet the front of a segment.
    fn is_behind(&self, segment: [Vertex; 2]) -> bool {
        let [a, b] = segment.map(place);
        let is_near =
            |[a, b]: [DVec2; 2], ends: [DVec2; 2]| ends.iter().any(|&end| distance_to_segment(a, b, end) <= self.reach);
        self.edge.iter().any(|&end| (b - a).perp_dot(end - a) < 0.0)
            && (is_near([a, b], self.edge) || is_near(self.edge, [a, b]))
    }
}

/// The margins of the mesh, by the numbers of the bands of height that they lie in.
fn margins_by_band(mesh: &NavMesh, band: f64) -> BTreeMap<i64, Vec<Margin>> {
    let reach = KEPT_WITHIN * mesh.body.snap;
    let slack = mesh.relief.map_or(0.0, |relief| relief.tolerance).min(band / 4.0);
    let mut bands: BTreeMap<i64, Vec<Margin>> = BTreeMap::new();
    for edge in mesh.polys().flat_map(|poly| mesh.edges(poly)).filter(|edge| edge.neighbor.is_none()) {
        let pieces = (edge.start.distance(edge.end) / reach).ceil().clamp(1.0, 64.0);
        let stop = |piece: u32| mesh.spot(edge.owner, edge.start.lerp(edge.end, f64::from(piece) / pieces));
        for ends in (0..pieces as u32).map(|piece| [stop(piece), stop(piece + 1)]) {
            let heights = Interval::of(ends.map(|end| end.height)).grown(slack);
            let [lowest, highest] = heights.ends().map(|height| (height / band).round() as i64);
            for number in lowest..=highest.min(lowest + 64) {
                bands.entry(number).or_default().push(Margin { edge: ends.map(|end| end.at), reach });
            }
        }
    }
    bands
}

/// A point of the lattice that can be sorted.
type Vertex = [i64; 2];

fn place(vertex: Vertex) -> DVec2 {
    lattice::unsnap(vertex.into())
}

/// Where a face meets a level plane, with its front on the left.
fn slice(face: Triangle, height: f64) -> Option<[Vertex; 2]> {
    let mut ends: SmallVec<[DVec2; 2]> = SmallVec::new();
    for [a, b] in cycle(&face).filter(|[a, b]| (a.y > height) != (b.y > height)) {
        // From the lower end, so that two faces agree on the edge that they share.
        let [low, high] = if a.y < b.y { [a, b] } else { [b, a] };
        ends.push(low.lerp(high, (height - low.y) / (high.y - low.y)).xz());
    }
    let [a, b] = ends.into_inner().ok()?;
    let ends = if (b - a).perp_dot(normal(face).xz()) > 0.0 { [a, b] } else { [b, a] };
    Some(ends.map(|end| lattice::snap(end).to_array())).filter(|[a, b]| a != b)
}

/// Joins segments end to start, and leaves out the points at which a line runs straight on.
fn chained(mut segments: BTreeSet<[Vertex; 2]>) -> Vec<Vec<DVec2>> {
    let mut lines = Vec::new();
    while let Some([start, mut end]) = segments.pop_first() {
        let mut line = vec![place(start), place(end)];
        while let Some(&next) = segments.range([end, [i64::MIN; 2]]..).next().filter(|next| next[0] == end) {
            segments.remove(&next);
            let before = line[line.len() - 2];
            if distance_to_segment(before, place(next[1]), place(end)) < 2.0 * lattice::STEP {
                line.pop();
            }
            end = next[1];
            line.push(place(end));
        }
        lines.push(line);
    }
    lines
}

fn on_lattice<'a>(rings: impl Iterator<Item = &'a &'a SolidRing>) -> Vec<Vec<I64Vec2>> {
    rings.map(|ring| ring.ring().points().map(lattice::snap).collect()).collect()
}

fn closed(ring: &[I64Vec2]) -> Vec<DVec2> {
    ring.iter().chain(ring.first()).copied().map(lattice::unsnap).collect()
}
