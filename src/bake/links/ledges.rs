//! The places from which links may leave the mesh, each with the polygons that lie before it.

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use super::LinkGenerator;
use crate::geometry::space::{Volume, raised};
use crate::geometry::{BoundaryEdge, Bounds, Interval, cycle};
use crate::mesh::{Edge, Poly, draped};
use crate::scene::Traversal;

/// A long edge is taken in lengths of this many spacings, so that each has few faces before it.
const LONGEST_EDGE: f64 = 6.0;
/// The length of the edge that is made up at a corner.
const CORNER_EDGE: f64 = 1e-3;
/// A corner that turns by less than this, in radians, faces nothing that its two edges do not.
const LEAST_TURN: f64 = 0.1;
/// The sine of how far beyond its two edges a corner looks.
const MOST_ASTRAY: f64 = 0.5;

/// A piece of the mesh's edge. Links leave it at a right angle.
pub struct Ledge {
    pub poly: Poly,
    pub edge: BoundaryEdge,
    /// The nearest first. There is at least one.
    pub targets: Vec<Target>,
}

/// No edge faces the ground that lies off a corner, so a very short one is made up for each polygon there.
pub struct Aim {
    from: Poly,
    corner: DVec3,
    /// To the nearest part of the target.
    pub way: DVec2,
    target: (Poly, Interval),
    /// If so, it is only of use to get round something.
    pub is_faced_by_an_edge: bool,
}

/// A polygon that lies before an edge, with its corners in the edge's frame.
pub struct Target {
    pub poly: Poly,
    corners: SmallVec<[DVec3; 8]>,
    /// For the edge from each corner, whether the mesh goes on across it.
    are_portals: SmallVec<[bool; 8]>,
    /// Its heights hold all of its surface.
    pub volume: Volume,
}

impl Target {
    /// The stretch of it on the straight way out from `along`.
    pub fn crossed_at(&self, along: f64) -> Interval {
        let edges = cycle(&self.corners).filter(|[a, b]| (a.x <= along) != (b.x <= along));
        Interval::of(edges.map(|[a, b]| a.z + (b.z - a.z) * (along - a.x) / (b.x - a.x)))
    }

    /// Whether the way out from `along` is already over the mesh when it gets to it.
    pub fn is_entered_from_the_mesh(&self, along: f64) -> bool {
        let mut edges = cycle(&self.corners).zip(&self.are_portals);
        edges.any(|([a, b], &is_a_portal)| is_a_portal && b.x <= along && along < a.x)
    }

    /// The place along a stretch of the edge from which it is nearest, or nearly so. `None` if they do not face each other.
    pub fn nearest_along(&self, stretch: Interval) -> Option<f64> {
        let facing = stretch.intersection(Interval { from: self.volume.min.x, to: self.volume.max.x });
        let nearest = self.corners.iter().min_by(|a, b| a.z.total_cmp(&b.z)).filter(|_| !facing.is_empty())?;
        let inset = ((facing.to - facing.from) / 2.0).min(super::GRAZE);
        Some(nearest.x.max(facing.from + inset).min(facing.to - inset))
    }
}

impl LinkGenerator<'_> {
    pub(super) fn ledges_along(&self, wall: Edge, traversals: &[Traversal]) -> Vec<Ledge> {
        let edges: SmallVec<[BoundaryEdge; 4]> =
            draped(self.mesh, wall.owner, [wall.start, wall.end]).map(BoundaryEdge::new).collect();
        let mut ledges = Vec::new();
        let front = edges.iter().flat_map(|edge| edge.whole().ends().map(|along| (edge, along)));
        let front = front.flat_map(|(edge, along)| [0.0, self.longest(traversals)].map(|out| edge.ahead(along, out)));
        let near = self.polys_in_reach(wall.owner, Volume::of(front), traversals);
        for edge in edges.iter().filter(|_| !near.is_empty()) {
            let parts = (edge.length / (LONGEST_EDGE * self.spacing())).ceil();
            for part in (0..parts as usize).map(|part| part as f64) {
                let [from, to] = [part, part + 1.0].map(|end| edge.length * end / parts);
                ledges.extend(self.ledge(wall.owner, edge.part(Interval { from, to }), &near, traversals));
            }
        }
        ledges
    }

    /// The ways from the corner at a wall's end to each polygon off it, the shortest first.
    pub(super) fn aims_from_corner(&self, wall: Edge, traversals: &[Traversal]) -> Vec<Aim> {
        let mesh = self.mesh;
        let leaving = |poly: Poly| mesh.edges(poly).find(|edge| edge.start == wall.end);
        let next = std::iter::successors(leaving(wall.owner), |edge| leaving(edge.neighbor?)).take(64).last();
        let [arriving, onward] = [wall, next.unwrap_or(wall)].map(|edge| (edge.end - edge.start).normalize());
        if arriving.angle_to(onward) < LEAST_TURN {
            return Vec::new();
        }
        let corner = mesh.spot(wall.owner, wall.end).position();
        let longest = self.longest(traversals);
        let aim = |target @ (poly, _): (Poly, Interval)| {
            let nearest = mesh.closest_in_plan(poly, wall.end);
            let (outward, distance) = (nearest - wall.end).normalize_and_length();
            let astray = outward.dot(onward).max(-outward.dot(arriving));
            // A little into the polygon, since the way to its nearest point may only touch it.
            let way = nearest.move_towards(mesh.center_of(poly), super::GRAZE) - wall.end;
            let aim = Aim { from: wall.owner, corner, way, target, is_faced_by_an_edge: astray > 1e-6 };
            (astray < MOST_ASTRAY && distance > 2.0 * self.half_width() && distance <= longest).then_some(aim)
        };
        let around = Volume::over(Bounds::at(wall.end).grown(longest), [corner.y; 2]);
        let mut aims: Vec<Aim> =
            self.polys_in_reach(wall.owner, around, traversals).into_iter().filter_map(aim).collect();
        aims.sort_by(|a, b| {
            a.way.length_squared().total_cmp(&b.way.length_squared()).then(a.target.0.cmp(&b.target.0))
        });
        aims
    }

    /// `None` if the way misses the target once it is turned by some radians.
    pub(super) fn ledge_for(&self, aim: &Aim, turn: f64, traversals: &[Traversal]) -> Option<Ledge> {
        let along = raised(DVec2::from_angle(turn).rotate(aim.way.normalize()).perp() * CORNER_EDGE / 2.0, 0.0);
        self.ledge(aim.from, BoundaryEdge::new([aim.corner - along, aim.corner + along]), &[aim.target], traversals)
    }

    fn longest(&self, traversals: &[Traversal]) -> f64 {
        traversals.iter().map(|&traversal| self.span(traversal, self.limit(traversal))).fold(0.0, f64::max)
    }

    /// The polygons under and over some space that are not too far under or over it, each with its heights.
    fn polys_in_reach(&self, from: Poly, space: Volume, traversals: &[Traversal]) -> Vec<(Poly, Interval)> {
        let mesh = self.mesh;
        let falls = Interval::of(traversals.iter().flat_map(|&traversal| self.falls(traversal).ends()));
        let may_join = |&to: &Poly| from != to && !(self.joins_islands && mesh.island_of(from) == mesh.island_of(to));
        let near = mesh.polys_near(space.plan()).filter(may_join).map(|poly| (poly, mesh.heights_of(poly)));
        near.filter(|(_, own)| own.to >= space.min.y - falls.to && own.from <= space.max.y - falls.from).collect()
    }

    /// The least and the most by which a link's landing is below its start.
    pub(super) fn falls(&self, traversal: Traversal) -> Interval {
        let climb = self.heightfield.input.tolerances.climb;
        match traversal {
            Traversal::Drop | Traversal::Mantle => Interval { from: climb, to: self.limit(traversal) },
            Traversal::Jump => Interval::at(0.0).grown(climb),
            Traversal::Vault => Interval::at(0.0).grown(self.limit(traversal)),
        }
    }

    /// `None` if none of the `near` polygons may be landed on.
    fn ledge(
        &self,
        from: Poly,
        edge: BoundaryEdge,
        near: &[(Poly, Interval)],
        traversals: &[Traversal],
    ) -> Option<Ledge> {
        let heights = Interval::of(edge.whole().ends().map(|along| edge.height.at(along)));
        let target = |&(poly, own): &(Poly, Interval)| {
            let corners: SmallVec<[DVec3; 8]> =
                self.mesh.ring(poly).iter().map(|corner| edge.to_local(corner.position())).collect();
            let mut volume = Volume::of(corners.iter().copied());
            if volume.max.x <= 0.0 || volume.min.x >= edge.length || volume.max.z <= 2.0 * self.half_width() {
                return None;
            }
            [volume.min.y, volume.max.y] = own.ends();
            let falls = Interval { from: heights.from - volume.max.y, to: heights.to - volume.min.y };
            let is_in_reach = |&traversal: &Traversal| {
                let Interval { from: least, to: most } = falls.intersection(self.falls(traversal));
                least <= most && volume.min.z < self.span(traversal, most)
            };
            let are_portals = || self.mesh.edges(poly).map(|edge| edge.neighbor.is_some()).collect();
            traversals.iter().any(is_in_reach).then(|| Target { poly, corners, are_portals: are_portals(), volume })
        };
        let mut targets: Vec<Target> = near.iter().filter_map(target).collect();
        targets.sort_by(|a, b| a.volume.min.z.total_cmp(&b.volume.min.z).then(a.poly.cmp(&b.poly)));
        (!targets.is_empty()).then_some(Ledge { poly: from, edge, targets })
    }
}
