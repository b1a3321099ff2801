//! Generating links: drops, mantles and jumps, from the edge of the mesh to wherever the agent's body has room to go.
//!
//! The body leaves the edge on the level, and then goes straight down. A mantle is a drop that is taken backward, so
//! both are found from above.

mod ledge_probe;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Heightfield;
use crate::bake::SolidRing;
use crate::bake::heightfield::faces::{Faces, Facing};
use crate::geometry::space::{Volume, raised};
use crate::geometry::{BoundaryEdge, Interval, Linear};
use crate::geometry::{Bounds, TileCoord, cycle, distance_to_segment, lattice};
use crate::mesh::{Edge, NavMesh, Poly, Spot, draped, flood};
use crate::scene::{Agent, Traversal};
use ledge_probe::{LedgeProbe, in_the_world};

/// The body is taken this much thinner than the agent, since the mesh may be nearly that much too near a wall.
const GRAZE: f64 = 0.02;
/// A link is left out if another has both its ends within this share of the spacing.
const CROWDED: f64 = 0.75;
/// A long edge is taken in lengths of this many spacings, so that each has few faces before it.
const LONGEST_EDGE: f64 = 6.0;

#[derive(Clone, Copy, Debug)]
pub struct GeneratedLink {
    pub traversal: Traversal,
    pub ends: [DVec3; 2],
    /// The least limit for each of [`Traversal::ALL`] that allows it.
    pub needs: [f64; 3],
}

/// What links are looked for.
#[derive(Clone, Copy)]
pub struct LinkGenerator<'a> {
    pub heightfield: &'a Heightfield,
    pub mesh: &'a NavMesh,
    pub agent: Agent,
    /// Whether only links from one island to another are wanted.
    pub joins_islands: bool,
}

impl LinkGenerator<'_> {
    /// How far apart links are along a ledge.
    fn spacing(&self) -> f64 {
        self.agent.height.max(4.0 * self.agent.radius)
    }

    /// How far out a link may land that crosses `gap` and falls by `rise`. A steep bank puts its foot farther out.
    fn span(&self, gap: f64, rise: f64) -> f64 {
        let margin = 1.5 * self.agent.radius + self.heightfield.cell + GRAZE;
        2.0 * margin + gap.max(rise.min(self.agent.height))
    }

    fn deepest(&self) -> f64 {
        self.agent.max_drop.max(self.agent.max_mantle).max(self.agent.max_climb)
            + self.heightfield.input.tolerances.slack
    }

    /// How far from a tile the mesh and the level can bear on its links.
    pub fn reach(&self) -> f64 {
        self.span(self.agent.max_jump, self.deepest()) + self.spacing()
    }

    /// Whether an agent can walk from one spot to the other, and keep within `margin` of the circle that they span.
    fn is_walk(&self, from: Spot, to: Spot, margin: f64) -> bool {
        let middle = from.at.midpoint(to.at);
        let radius = from.at.distance(to.at) / 2.0 + margin;
        let is_near = |edge: &Edge| distance_to_segment(edge.start, edge.end, middle) <= radius;
        from.poly == to.poly
            || self.mesh.island_of(from.poly) == self.mesh.island_of(to.poly)
                && flood(self.mesh, from.poly, is_near).contains(&to.poly)
    }

    /// Whether one link makes another needless: each end of it is a short walk from the other's.
    pub fn are_alike(&self, ours: [Spot; 2], theirs: [Spot; 2]) -> bool {
        let most = CROWDED * self.spacing();
        let pairs = [0, 1].map(|end| (ours[end], theirs[end]));
        pairs.iter().all(|(a, b)| a.position().distance_squared(b.position()) <= most * most)
            && pairs.iter().all(|&(a, b)| self.is_walk(a, b, self.spacing() / 4.0))
    }

    /// The links that leave the edges of one tile. `rings` gives the shapes that meet a window.
    pub fn in_tile(
        self,
        coord: TileCoord,
        frame: Bounds,
        rings: impl Fn(Bounds) -> Vec<SolidRing>,
    ) -> Vec<GeneratedLink> {
        let mesh = self.mesh;
        let origin = lattice::unsnap(self.mesh.grid.center(coord));
        let faces = OnceCell::new();
        let window = frame.grown(self.reach());
        let gather = || Faces::gather(&self.heightfield.input, window, origin, &rings(window));
        let faces = || faces.get_or_init(gather);
        let mut finder = Finder { search: self, origin, links: Vec::new(), starts: FxHashMap::default() };
        let walls = || mesh.polys_in(coord).flat_map(|poly| mesh.edges(poly)).filter(|edge| edge.neighbor.is_none());
        for wall in walls() {
            for edge in
                draped(mesh, wall.owner, [wall.start, wall.end]).map(BoundaryEdge::new).filter(|edge| edge.length > 0.0)
            {
                let parts = (edge.length / (LONGEST_EDGE * self.spacing())).ceil();
                for part in (0..parts as usize).map(|part| part as f64) {
                    let [from, to] = [part, part + 1.0].map(|end| edge.length * end / parts);
                    finder.leave(wall.owner, &edge.part(Interval { from, to }), None, faces);
                }
            }
        }
        finder.search.agent = self.agent.with_link_limits([0.0, 0.0, self.agent.max_jump]);
        for wall in walls().filter(|_| self.agent.max_jump > 0.0) {
            self.edges_at_corner(wall).for_each(|(edge, aim)| finder.leave(wall.owner, &edge, Some(aim), faces));
        }
        finder.links
    }

    /// No wall faces the ground that a jump off a sharp corner reaches, so a very short edge is made up for each polygon there.
    fn edges_at_corner(&self, wall: Edge) -> impl Iterator<Item = (BoundaryEdge, Poly)> {
        const HALF: f64 = 5e-4;
        let mesh = self.mesh;
        let leaving = |poly: Poly| mesh.edges(poly).find(|edge| edge.start == wall.end);
        let next = std::iter::successors(leaving(wall.owner), |edge| leaving(edge.neighbor?)).take(64).last();
        let [arriving, onward] = [wall, next.unwrap_or(wall)].map(|edge| (edge.end - edge.start).normalize());
        let is_sharp = arriving.perp_dot(onward) > 0.0 && arriving.dot(onward) < 0.8;
        let corner = mesh.spot(wall.owner, wall.end).position();
        let near = is_sharp
            .then(|| mesh.polys_near(Bounds::at(wall.end).grown(self.span(self.agent.max_jump, 0.0))))
            .into_iter()
            .flatten();
        near.filter_map(move |poly| {
            let across = mesh.closest_in(poly, wall.end);
            let outward = (across.at - wall.end).try_normalize()?;
            let is_level = (across.height - corner.y).abs() <= self.agent.max_climb;
            let along = raised(outward.perp() * HALF, 0.0);
            (is_level && outward.dot(arriving) > 0.1 && outward.dot(onward) < -0.1)
                .then(|| (BoundaryEdge::new([corner - along, corner + along]), poly))
        })
    }
}

/// A polygon that lies before an edge, with its corners in the edge's frame.
struct Target {
    poly: Poly,
    corners: SmallVec<[DVec3; 8]>,
    volume: Volume,
}

impl Target {
    /// The stretch of it on the straight way out from `along`.
    fn crossed_at(&self, along: f64) -> Interval {
        let edges = cycle(&self.corners).filter(|[a, b]| (a.x <= along) != (b.x <= along));
        Interval::of(edges.map(|[a, b]| a.z + (b.z - a.z) * (along - a.x) / (b.x - a.x)))
    }
}

struct Finder<'a> {
    search: LinkGenerator<'a>,
    origin: DVec2,
    links: Vec<GeneratedLink>,
    /// Each link from its edge to its landing, and a jump the other way too, by the cell in which that begins.
    starts: FxHashMap<I64Vec2, Vec<(Traversal, [Spot; 2])>>,
}

impl Finder<'_> {
    fn half_width(&self) -> f64 {
        (self.search.agent.radius - GRAZE).max(1e-3)
    }

    /// A edge that is aimed at a polygon leads to no other, or a link would depend on how far beyond it the limit reaches.
    fn leave<'f>(&mut self, poly: Poly, edge: &BoundaryEdge, aim: Option<Poly>, faces: impl Fn() -> &'f Faces) {
        let search = self.search;
        let half = self.half_width();
        let tolerances = &self.search.heightfield.input.tolerances;
        let Interval { from: lowest, to: highest } =
            Interval::of(edge.whole().ends().map(|along| edge.height.at(along)));
        let front = |[bottom, top]: [f64; 2], out: f64| Volume {
            min: DVec3::new(-half, bottom, 0.0),
            max: DVec3::new(edge.length + half, top, out),
        };
        let span = search.span(search.agent.max_jump, search.deepest());
        let mut targets =
            self.targets(poly, edge, front([lowest - search.deepest(), highest + tolerances.climb], span));
        targets.retain(|target| aim.is_none_or(|aim| aim == target.poly));
        if targets.is_empty() {
            return;
        }
        // Most edges are at the foot of a wall, which a look at the first step shows.
        let first_step = front([highest + tolerances.climb + tolerances.knee, lowest + tolerances.height], 2.0 * half);
        let near = LedgeProbe::new(edge, first_step, faces(), self.origin);
        let open = edge.whole().without(near.blocked(first_step, 0).map(|wall| wall.grown(half)));
        if open.is_empty() {
            return;
        }
        let heights = [lowest - search.deepest() - tolerances.climb, highest + tolerances.climb + tolerances.height];
        let probe = LedgeProbe::new(edge, front(heights, span + half), faces(), self.origin);
        for stretch in open {
            let evenly = |step: f64| {
                let count = ((stretch.to - stretch.from) / step).ceil();
                let places = Linear { start: stretch.from, rate: (stretch.to - stretch.from) / count };
                (0..count as usize).map(move |place| places.at(place as f64 + 0.5))
            };
            // The later, closer tries only add a link where something is in the way of the first.
            let fine = search.agent.radius.max(search.spacing() / 6.0);
            for along in evenly(search.spacing()).chain(evenly(fine).filter(|_| stretch.to - stretch.from > fine)) {
                targets.iter().for_each(|target| self.try_landing(poly, edge, along, target, &probe));
            }
            for target in targets.iter().filter(|target| target.volume.size().x < fine) {
                let along = target.volume.center().x.clamp(stretch.from, stretch.to);
                self.try_landing(poly, edge, along, target, &probe);
            }
        }
    }

    /// The polygons that may be landed on within `volume`, the nearest first.
    fn targets(&self, from: Poly, edge: &BoundaryEdge, volume: Volume) -> Vec<Target> {
        let LinkGenerator { mesh, agent, joins_islands, .. } = self.search;
        let top = if agent.max_jump > 0.0 { volume.max.y } else { volume.max.y - 2.0 * agent.max_climb };
        let target = |poly: Poly| {
            let corners: SmallVec<[DVec3; 8]> =
                mesh.ring(poly).iter().map(|corner| edge.to_local(corner.position())).collect();
            let own @ Volume { min, max } = Volume::of(corners.iter().copied());
            let is_before =
                max.x > 0.0 && min.x < edge.length && max.z > 2.0 * self.half_width() && min.z < volume.max.z;
            let is_level = mesh.has_detail(poly) || max.y >= volume.min.y && min.y <= top;
            (is_before && is_level).then_some(Target { poly, corners, volume: own })
        };
        let is_wanted = |&poly: &Poly| poly != from && !(joins_islands && mesh.island_of(poly) == mesh.island_of(from));
        let mut targets: Vec<Target> =
            mesh.polys_near(in_the_world(edge, volume).plan()).filter(is_wanted).filter_map(target).collect();
        targets.sort_by(|a, b| a.volume.min.z.total_cmp(&b.volume.min.z).then(a.poly.cmp(&b.poly)));
        targets
    }

    fn try_landing(&mut self, poly: Poly, edge: &BoundaryEdge, along: f64, target: &Target, probe: &LedgeProbe) {
        let LinkGenerator { mesh, agent, heightfield, .. } = self.search;
        let tolerances = &heightfield.input.tolerances;
        let half = self.half_width();
        let crossed = target.crossed_at(along);
        let mut out = crossed.from.max(2.0 * half);
        if out > crossed.to {
            return;
        }
        let start = mesh.closest_in(poly, edge.at(along).xz());
        // Each round moves the landing out past whatever is over it, which on a slope changes its height.
        // The limits must allow every round, so the link needs the greatest fall of any, and a jump if one was level.
        let (mut fall, mut hop): (f64, f64) = (0.0, 0.0);
        for _ in 0..4 {
            let landing = mesh.spot(target.poly, start.at + edge.outward() * out);
            let rise = start.height - landing.height;
            let is_level = rise.abs() <= tolerances.climb;
            (fall, hop) = if is_level { (fall, GRAZE) } else { (fall.max(rise), hop) };
            let is_allowed = |traversal: &Traversal| match traversal {
                Traversal::Jump => is_level && agent.max_jump > 0.0,
                _ => rise > tolerances.climb && rise <= agent.link_limits()[*traversal as usize] + tolerances.slack,
            };
            let is_in_reach = out <= crossed.to.min(self.search.span(agent.max_jump, rise));
            let traversals = Traversal::ALL.into_iter().filter(|traversal| is_in_reach && is_allowed(traversal));
            let traversals: SmallVec<[Traversal; 2]> =
                traversals.filter(|&traversal| !self.has_one_like(traversal, [start, landing])).collect();
            let [low, high] = [start.height.min(landing.height), start.height.max(landing.height)];
            let body = |feet: f64, [from, to]: [f64; 2]| Volume {
                min: DVec3::new(along - half, feet + tolerances.knee, from),
                max: DVec3::new(along + half, high + tolerances.height, to),
            };
            if traversals.is_empty() || probe.blocked(body(high, [0.0, out]), 2).next().is_some() {
                return;
            }
            if probe.blocked(body(landing.height, [out - half, out + half]), 2).next().is_some() {
                let overhead = probe.blocked(body(landing.height, [out - half, crossed.to + half]), 2);
                let free = Interval { from: out, to: crossed.to }.without(overhead.map(|face| face.grown(half)));
                let Some(free) = free.first() else { return };
                out = free.to.min(free.from + GRAZE);
                continue;
            }
            let holds = |facing: Facing| facing == Facing::Ground || facing == Facing::Steep && !is_level;
            let gap = probe.gap(along, out, [low - tolerances.climb, high + tolerances.climb], tolerances.gap, holds);
            // A falling body is already out over a narrow gap.
            let gap = if is_level || gap > agent.max_climb { gap } else { 0.0 };
            let is_needed = (gap > 0.0 || !is_level) && gap <= agent.max_jump + tolerances.slack;
            if is_needed
                && out <= self.search.span(gap, rise)
                && !self.search.is_walk(start, landing, self.search.spacing() / 4.0)
            {
                traversals.into_iter().for_each(|traversal| self.add(traversal, [start, landing], fall, gap.max(hop)));
            }
            return;
        }
    }

    fn cell(&self, at: DVec2) -> I64Vec2 {
        (at / (2.0 * self.search.spacing())).floor().as_i64vec2()
    }

    fn has_one_like(&self, traversal: Traversal, ends: [Spot; 2]) -> bool {
        let spacing = self.search.spacing();
        let first = self.cell(ends[0].at - spacing);
        let cells = [[0, 0], [1, 0], [0, 1], [1, 1]]
            .into_iter()
            .filter_map(|step| self.starts.get(&(first + I64Vec2::from(step))));
        cells.flatten().any(|&(other, theirs)| other == traversal && self.search.are_alike(ends, theirs))
    }

    fn add(&mut self, traversal: Traversal, [start, landing]: [Spot; 2], fall: f64, gap: f64) {
        let ways = [[start, landing], [landing, start]];
        for way in &ways[..if traversal == Traversal::Jump { 2 } else { 1 }] {
            self.starts.entry(self.cell(way[0].at)).or_default().push((traversal, *way));
        }
        let mut needs = [0.0; 3];
        needs[if traversal == Traversal::Mantle { traversal } else { Traversal::Drop } as usize] = fall;
        needs[Traversal::Jump as usize] = gap;
        let ends = ways[usize::from(traversal == Traversal::Mantle)].map(|end| end.position());
        self.links.push(GeneratedLink { traversal, ends, needs });
    }
}
