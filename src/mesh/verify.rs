//! Checks a finished mesh from its polygons alone, sharing no code with the bake.

use std::fmt;

use glam::DVec2;
use rayon::prelude::*;

use super::{Edge, NavMesh, Poly};
use crate::geometry::{Bounds, NEAR, Side, crossing, cycle, distance_to_segment, segments_cross, side};
use crate::words;

/// A gap that is narrower than this share of the agent's height is a slip, and no wall.
const CRACK: f64 = 1.0 / 150.0;

/// Something wrong with a mesh. It prints as a sentence.
///
/// ```
/// # let mut scene = navscope::Scene::default();
/// # scene.add(navscope::Piece::floor(navscope::Shape::rectangle([0.0, 0.0], [21.0, 11.0], 0.0)));
/// let defects: Vec<String> = scene.bake()?.verify().iter().map(|defect| defect.to_string()).collect();
/// assert!(defects.is_empty(), "{defects:?}");
/// # Ok::<(), navscope::BakeError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Defect {
    /// The position of the polygon in [`NavMesh::polygons`].
    pub polygon: usize,
    /// Where to look.
    pub at: [f64; 3],
    pub(crate) fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    NoArea,
    NotConvex,
    NotWelded,
    Overlap,
    /// Walls that touch, or all but do, where the polygons should be joined.
    TJunction,
    Crack,
    /// The same in plan, with one higher than the other.
    Step,
    Flipped,
    /// A face of a file that has no area seen from above. The polygon is the one after it.
    Dropped,
}

impl Fault {
    /// A noun that takes an s.
    pub fn title(self) -> &'static str {
        match self {
            Self::NoArea => "flat face",
            Self::Dropped => "upright face",
            Self::NotConvex => "dented face",
            Self::NotWelded => "unwelded edge",
            Self::Overlap => "overlap",
            Self::TJunction => "T-junction",
            Self::Crack => "crack",
            Self::Step => "unjoined step",
            Self::Flipped => "flipped face",
        }
    }

    /// Whether it lies between polygons, and keeps a path from crossing.
    pub fn parts_faces(self) -> bool {
        matches!(self, Self::TJunction | Self::Crack | Self::Step | Self::Dropped)
    }
}

/// What is known to be wrong with a mesh that was read from a file.
#[derive(Debug)]
pub struct Flaws {
    /// How far the file's rounding may have moved a vertex.
    pub slack: f64,
    /// Whether navscope wrote it, so that a hairline between two faces is a thin wall.
    pub is_own_export: bool,
    /// Those that were mended as it was read.
    pub defects: Vec<Defect>,
}

impl fmt::Display for Defect {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let place = words::place(DVec2::new(self.at[0], self.at[2]));
        let fault = match self.fault {
            Fault::NoArea => "has no area, repeats a vertex or faces down",
            Fault::NotConvex => "is not convex",
            Fault::NotWelded => "names a neighbour that does not share the edge",
            Fault::Overlap => "overlaps another",
            Fault::TJunction => "has a wall where another polygon begins (a T-junction)",
            Fault::Crack => "is parted from another by a crack",
            Fault::Step => "meets another at a step, which no path crosses,",
            Fault::Flipped => "faces down",
            Fault::Dropped => return write!(out, "a face with no area seen from above was left out at {place}"),
        };
        write!(out, "polygon {} {fault} at {place}", self.polygon)
    }
}

impl NavMesh {
    /// Checks that polygons are convex, face up, do not overlap, and are joined wherever they share a stretch of
    /// edge. A sound mesh gives an empty list.
    pub fn verify(&self) -> Vec<Defect> {
        let polys: Vec<Poly> = self.polys().collect();
        let defect = |&poly: &Poly| {
            let (fault, at) = self.fault_of_shape(poly).or_else(|| self.fault_with_others(poly))?;
            Some(Defect { polygon: self.number_of(poly), at: self.spot(poly, at).position().into(), fault })
        };
        let mended = self.patches().flat_map(|patch| &patch.tile.flaws).flat_map(|flaws| &flaws.defects);
        let mut defects: Vec<Defect> = polys.par_iter().filter_map(defect).collect();
        defects.extend(mended.cloned());
        defects.sort_by_key(|defect| defect.polygon);
        defects
    }

    fn slack_of(&self, poly: Poly) -> f64 {
        self.tile_of(poly).flaws.as_ref().map_or(0.0, |flaws| flaws.slack)
    }

    /// Where `point` lies from an edge, allowing for the rounding of a mesh that was read.
    fn side_of(&self, edge: &Edge, point: DVec2) -> Side {
        let (slack, ahead) = (self.slack_of(edge.owner), edge.end - edge.start);
        // The line of a short edge swings far with a small move of an end.
        let lever = ahead.length() + point.distance(edge.start) + point.distance(edge.end);
        if ahead.perp_dot(point - edge.start).abs() < slack * lever / 2.0 {
            Side::On
        } else {
            side(edge.start, edge.end, point)
        }
    }

    fn fault_of_shape(&self, poly: Poly) -> Option<(Fault, DVec2)> {
        let edges: Vec<Edge> = self.edges(poly).collect();
        if self.area_of(poly) <= 0.0 || edges.iter().any(|edge| edge.start == edge.end) {
            return Some((Fault::NoArea, edges[0].start));
        }
        let dent = cycle(&edges).find(|[edge, next]| side(edge.start, edge.end, next.end) == Side::Right);
        dent.map(|[edge, _]| (Fault::NotConvex, edge.end))
    }

    fn fault_with_others(&self, poly: Poly) -> Option<(Fault, DVec2)> {
        for portal in self.portals(poly) {
            if !self
                .portals(portal.to)
                .any(|back| back.to == poly && back.left == portal.right && back.right == portal.left)
            {
                return Some((Fault::NotWelded, portal.left.midpoint(portal.right)));
            }
        }
        let widest = self.widest_crack(poly);
        self.polys_near(Bounds::of(self.outline(poly)).grown(widest)).filter(|&other| other > poly).find_map(|other| {
            let is_level = |at: DVec2| {
                let [ours, theirs] = [poly, other].map(|poly| self.closest_in(poly, at).height);
                self.relief.is_none_or(|relief| (ours - theirs).abs() < relief.storey / 4.0)
            };
            if !self.keeps_out(poly, other) && !self.keeps_out(other, poly) {
                return Some((Fault::Overlap, self.shared_point(poly, other))).filter(|found| is_level(found.1));
            }
            let seam = |ours: &Edge, theirs: Edge| {
                let touching = self.shared_middle(ours, &theirs).map(|at| (Fault::TJunction, at));
                let (fault, at) = touching.or_else(|| Some((Fault::Crack, crack_between(ours, &theirs, widest)?)))?;
                let rise = (self.closest_in(poly, at).height - self.closest_in(other, at).height).abs();
                let fault = match self.slack_of(poly).max(NEAR) {
                    slack if rise > self.body.height * CRACK && rise > slack => Fault::Step,
                    slack if rise > slack => Fault::Crack,
                    _ => fault,
                };
                is_level(at).then_some((fault, at))
            };
            let mut walls = self.edges(poly).filter(|edge| edge.neighbor.is_none());
            walls.find_map(|wall| self.edges(other).find_map(|edge| seam(&wall, edge)))
        })
    }

    /// A baked mesh has no cracks, but may have walls that are as thin.
    fn widest_crack(&self, poly: Poly) -> f64 {
        let flaws = self.tile_of(poly).flaws.as_ref().filter(|flaws| !flaws.is_own_export);
        flaws.map_or(0.0, |flaws| (self.body.height * CRACK).max(4.0 * flaws.slack))
    }

    /// The mean of the corners of what two polygons have in common.
    fn shared_point(&self, poly: Poly, other: Poly) -> DVec2 {
        let mut corners = Vec::new();
        for (inner, outer) in [(poly, other), (other, poly)] {
            corners.extend(
                self.outline(inner).into_iter().filter(|&at| self.closest_in(outer, at).at.distance(at) <= NEAR),
            );
        }
        for ours in self.edges(poly) {
            let crossed =
                self.edges(other).filter(|theirs| segments_cross([ours.start, ours.end], [theirs.start, theirs.end]));
            corners.extend(crossed.map(|theirs| crossing(ours.start, ours.end, theirs.start, theirs.end)));
        }
        if corners.is_empty() { self.center_of(poly) } else { corners.iter().sum::<DVec2>() / corners.len() as f64 }
    }

    /// Whether an edge of `poly` has all of `other` on its outer side.
    fn keeps_out(&self, poly: Poly, other: Poly) -> bool {
        self.edges(poly).any(|edge| self.ring(other).iter().all(|corner| self.side_of(&edge, corner.at) != Side::Left))
    }

    /// The middle of the stretch where two edges lie on one line and face each other.
    fn shared_middle(&self, ours: &Edge, theirs: &Edge) -> Option<DVec2> {
        let heading = (ours.end - ours.start).normalize();
        let along = |point: DVec2| (point - ours.start).dot(heading);
        let (first, last) = (along(theirs.end).max(0.0), along(theirs.start).min(along(ours.end)));
        let is_in_line = [theirs.start, theirs.end].iter().all(|&end| side(ours.start, ours.end, end) == Side::On);
        let slack = self.slack_of(ours.owner);
        let touches = |along: f64| distance_to_segment(theirs.start, theirs.end, ours.start + heading * along) < slack;
        let is_shared = is_in_line && last - first > 100.0 * NEAR
            || last - first > 100.0 * slack && touches(first) && touches(last);
        is_shared.then(|| ours.start + heading * first.midpoint(last))
    }
}

/// The middle of the stretch where two walls face each other across no more than `widest`, if that is far longer than wide.
fn crack_between(ours: &Edge, theirs: &Edge, widest: f64) -> Option<DVec2> {
    let heading = (ours.end - ours.start).normalize();
    let along = |point: DVec2| (point - ours.start).dot(heading);
    let (first, last) = (along(theirs.end).max(0.0), along(theirs.start).min(along(ours.end)));
    let width = |along: f64| distance_to_segment(theirs.start, theirs.end, ours.start + heading * along);
    let width = width(first).max(width(last));
    let is_crack = theirs.neighbor.is_none() && width < widest && last - first > 20.0 * width.max(widest / 10.0);
    is_crack.then(|| ours.start + heading * first.midpoint(last))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::geometry::TileGrid;
    use crate::mesh::{Across, Corner, Kind, KindId, Polygons, Tile};

    /// Each corner is x, z and the neighbour after it, or -1.
    fn faults(rings: &[&[(f64, f64, i32)]]) -> Vec<Fault> {
        let mut polygons = Polygons::with_capacity(0, 0);
        for ring in rings {
            for &(x, z, next) in *ring {
                let across = u32::try_from(next).map_or(Across::WALL, |next| Across::new(Across::SAME_TILE, next));
                polygons.push_corner(Corner { at: DVec2::new(x, z), height: 0.0, across });
            }
            polygons.close_ring();
        }
        let grid = TileGrid::single(Bounds::EMPTY);
        let coord = grid.tile_at(DVec2::ZERO);
        let tile =
            Arc::new(Tile::new(coord, grid.bounds(coord), polygons, vec![KindId::PLAIN; rings.len()], Vec::new()));
        let mesh = NavMesh::assemble(
            grid,
            &[(coord, &tile)],
            [Kind { name: None, cost: 1.0 }].into(),
            std::iter::empty(),
            Default::default(),
            None,
            None,
        );
        mesh.verify().iter().map(|defect| defect.fault).collect()
    }

    #[test]
    fn each_kind_of_fault_is_found() {
        let lower = |next| [(0.0, 0.0, -1), (2.0, 0.0, next), (0.0, 2.0, -1)];
        let upper = |next| [(2.0, 0.0, -1), (2.0, 2.0, -1), (0.0, 2.0, next)];
        assert_eq!(faults(&[&lower(1), &upper(0)]), []);
        assert_eq!(faults(&[&lower(1), &upper(-1)]), [Fault::NotWelded]);
        assert_eq!(faults(&[&lower(-1), &upper(-1)]), [Fault::TJunction]);
        assert_eq!(faults(&[&lower(-1), &[(2.0, 0.0, -1), (2.0, 2.0, -1), (1.0, 1.0, -1)]]), [Fault::TJunction]);
        assert_eq!(faults(&[&lower(-1), &[(0.5, 0.5, -1), (3.0, 0.5, -1), (0.5, 3.0, -1)]]), [Fault::Overlap]);
        assert_eq!(faults(&[&[(0.0, 0.0, -1), (0.0, 2.0, -1), (2.0, 0.0, -1)]]), [Fault::NoArea]);
        assert_eq!(faults(&[&[(0.0, 0.0, -1), (4.0, 0.0, -1), (1.0, 1.0, -1), (0.0, 4.0, -1)]]), [Fault::NotConvex]);
    }
}
