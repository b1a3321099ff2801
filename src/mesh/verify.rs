//! Checks a finished mesh from its polygons alone, sharing no code with the bake.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::{Defect, Edge, Fault, NavMesh, Poly, Portal};
use crate::geometry::space::Volume;
use crate::geometry::{NEAR, Side, VolumeTree, crossing, cycle, distance_to_segment, segments_cross, side};

/// A gap that is narrower than this share of the agent's height is a modelling error, and not a wall.
const CRACK: f64 = 1.0 / 150.0;

impl NavMesh {
    /// Checks that polygons are convex, face up, do not overlap, and are joined wherever they share a stretch of
    /// edge. A sound mesh gives an empty list.
    pub fn verify(&self) -> Vec<Defect> {
        let polys: Vec<Poly> = self.polys().collect();
        let volume = |poly: Poly| Volume::of(self.surface(poly).flatten());
        let tree = VolumeTree::new(polys.len(), |number| volume(polys[number]));
        let rise = DVec3::Y * self.relief.map_or(1.0, |relief| relief.storey / 4.0);
        let defect = |&poly: &Poly| {
            let (Volume { min, max }, mut near) = (volume(poly).widened(widest_crack(self, poly)), Vec::new());
            tree.within(Volume { min: min - rise, max: max + rise }, |other| near.push(polys[other]));
            near.retain(|&other| other > poly);
            near.sort_unstable();
            let (fault, at) = fault_of_shape(self, poly).or_else(|| fault_with_others(self, poly, near))?;
            Some(Defect { polygon: self.number_of(poly), at: self.spot(poly, at).position().into(), fault })
        };
        let mended = self.patches().flat_map(|patch| &patch.tile.flaws).flat_map(|flaws| &flaws.defects);
        let mut defects: Vec<Defect> = polys.par_iter().filter_map(defect).collect();
        defects.extend(mended.cloned());
        defects.sort_by_key(|defect| defect.polygon);
        defects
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

fn slack_of(mesh: &NavMesh, poly: Poly) -> f64 {
    mesh.tile_of(poly).flaws.as_ref().map_or(0.0, |flaws| flaws.slack)
}

/// Where `point` lies from an edge, allowing for the rounding of a mesh that was read.
fn side_of(mesh: &NavMesh, edge: &Edge, point: DVec2) -> Side {
    let (slack, ahead) = (slack_of(mesh, edge.owner), edge.end - edge.start);
    // The line of a short edge swings far with a small move of an end.
    let lever = ahead.length() + point.distance(edge.start) + point.distance(edge.end);
    if ahead.perp_dot(point - edge.start).abs() < slack * lever / 2.0 {
        Side::On
    } else {
        side(edge.start, edge.end, point)
    }
}

fn fault_of_shape(mesh: &NavMesh, poly: Poly) -> Option<(Fault, DVec2)> {
    let edges: Vec<Edge> = mesh.edges(poly).collect();
    if mesh.area_of(poly) <= 0.0 || edges.iter().any(|edge| edge.start == edge.end) {
        return Some((Fault::NoArea, edges[0].start));
    }
    let dent = cycle(&edges).find(|[edge, next]| side(edge.start, edge.end, next.end) == Side::Right);
    dent.map(|[edge, _]| (Fault::NotConvex, edge.end))
}

fn fault_with_others(mesh: &NavMesh, poly: Poly, near: Vec<Poly>) -> Option<(Fault, DVec2)> {
    let is_welded = |portal: &Portal| {
        mesh.portals(portal.to).any(|back| back.to == poly && back.left == portal.right && back.right == portal.left)
    };
    if let Some(portal) = mesh.portals(poly).find(|portal| !is_welded(portal)) {
        return Some((Fault::NotWelded, portal.left.midpoint(portal.right)));
    }
    let widest = widest_crack(mesh, poly);
    near.into_iter().find_map(|other| {
        let is_level = |at: DVec2| {
            let [ours, theirs] = [poly, other].map(|poly| mesh.closest_in(poly, at).height);
            mesh.relief.is_none_or(|relief| (ours - theirs).abs() < relief.storey / 4.0)
        };
        if !keeps_out(mesh, poly, other) && !keeps_out(mesh, other, poly) {
            return Some((Fault::Overlap, shared_point(mesh, poly, other))).filter(|found| is_level(found.1));
        }
        let seam = |ours: &Edge, theirs: Edge| {
            let touching = shared_middle(mesh, ours, &theirs).map(|at| (Fault::TJunction, at));
            let (fault, at) = touching.or_else(|| Some((Fault::Crack, crack_between(ours, &theirs, widest)?)))?;
            let rise = (mesh.closest_in(poly, at).height - mesh.closest_in(other, at).height).abs();
            let fault = match slack_of(mesh, poly).max(NEAR) {
                slack if rise > mesh.body.height * CRACK && rise > slack => Fault::Step,
                slack if rise > slack => Fault::Crack,
                _ => fault,
            };
            is_level(at).then_some((fault, at))
        };
        let mut walls = mesh.edges(poly).filter(|edge| edge.neighbor.is_none());
        walls.find_map(|wall| mesh.edges(other).find_map(|edge| seam(&wall, edge)))
    })
}

/// The widest gap that counts as a crack. It is 0 for a baked mesh, which has no cracks but may have walls as thin.
fn widest_crack(mesh: &NavMesh, poly: Poly) -> f64 {
    let flaws = mesh.tile_of(poly).flaws.as_ref().filter(|flaws| !flaws.has_no_cracks);
    flaws.map_or(0.0, |flaws| (mesh.body.height * CRACK).max(4.0 * flaws.slack))
}

/// The mean of the corners of what two polygons have in common.
fn shared_point(mesh: &NavMesh, poly: Poly, other: Poly) -> DVec2 {
    let mut corners = Vec::new();
    for (inner, outer) in [(poly, other), (other, poly)] {
        corners
            .extend(mesh.outline(inner).into_iter().filter(|&at| mesh.closest_in(outer, at).at.distance(at) <= NEAR));
    }
    for ours in mesh.edges(poly) {
        let crossed =
            mesh.edges(other).filter(|theirs| segments_cross([ours.start, ours.end], [theirs.start, theirs.end]));
        corners.extend(crossed.map(|theirs| crossing(ours.start, ours.end, theirs.start, theirs.end)));
    }
    if corners.is_empty() { mesh.center_of(poly) } else { corners.iter().sum::<DVec2>() / corners.len() as f64 }
}

/// Whether an edge of `poly` has all of `other` on its outer side.
fn keeps_out(mesh: &NavMesh, poly: Poly, other: Poly) -> bool {
    mesh.edges(poly).any(|edge| mesh.ring(other).iter().all(|corner| side_of(mesh, &edge, corner.at) != Side::Left))
}

/// The middle of the stretch where two edges lie on one line and face each other.
fn shared_middle(mesh: &NavMesh, ours: &Edge, theirs: &Edge) -> Option<DVec2> {
    let heading = (ours.end - ours.start).normalize();
    let along = |point: DVec2| (point - ours.start).dot(heading);
    let (first, last) = (along(theirs.end).max(0.0), along(theirs.start).min(along(ours.end)));
    let is_in_line = [theirs.start, theirs.end].iter().all(|&end| side(ours.start, ours.end, end) == Side::On);
    let slack = slack_of(mesh, ours.owner);
    let touches = |along: f64| distance_to_segment(theirs.start, theirs.end, ours.start + heading * along) < slack;
    let is_shared =
        is_in_line && last - first > 100.0 * NEAR || last - first > 100.0 * slack && touches(first) && touches(last);
    is_shared.then(|| ours.start + heading * first.midpoint(last))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::geometry::{Bounds, TileGrid};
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
        let (kinds, links) = ([Kind { cost: 1.0, ..Kind::default() }].into(), std::iter::empty());
        let mesh = NavMesh::assemble(grid, &[(coord, &tile)], kinds, links, Default::default(), None, None);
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
