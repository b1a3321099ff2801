//! The ground that one mesh has and another lacks.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rayon::prelude::*;

use super::StoreyChange;
use crate::bake::triangles_of;
use crate::diagnose::occupancy::spot_under;
use crate::geometry::space::raised;
use crate::geometry::{Bounds, Ring, boolean, cycle, lattice, signed_area};
use crate::mesh::{NavMesh, Poly, Tile, storeys};
use crate::scene::Lacks;
use crate::world::{Cancelled, ON_THE_WALL, Progress};

/// Two bakes of one wall differ by rounding, which leaves slivers thinner than this many lattice steps.
const THINNEST_CHANGE: f64 = 4.0;

/// The width of the widest sliver that is no change.
pub fn thinnest_change(lacks: Lacks) -> f64 {
    lacks.precision.max(THINNEST_CHANGE * lattice::STEP)
}

/// Ground that one mesh has and the other lacks.
#[derive(Clone, Debug, Default)]
pub struct Ground {
    pub triangles: Vec<[DVec3; 3]>,
    pub edges: Vec<[DVec3; 2]>,
}

impl Ground {
    pub fn area(&self) -> f64 {
        self.triangles.iter().fold(0.0, |area, triangle| area + signed_area(&triangle.map(DVec3::xz)))
    }
}

pub fn by_storey(lost_and_gained: [&Ground; 2], mesh: &NavMesh) -> Vec<StoreyChange> {
    let (floors, height) = (storeys(mesh), mesh.body.height);
    // With each storey, the area of the triangle that its place is in.
    let mut changes: BTreeMap<i64, (StoreyChange, f64)> = BTreeMap::new();
    for (side, ground) in lost_and_gained.into_iter().enumerate() {
        for triangle in &ground.triangles {
            let (at, area) = (triangle.iter().sum::<DVec3>() / 3.0, signed_area(&triangle.map(DVec3::xz)));
            let nearest = floors.iter().copied().min_by(|a, b| (a - at.y).abs().total_cmp(&(b - at.y).abs()));
            // A storey that is new, or gone, or very small, is known only by the change itself.
            let floor = nearest.filter(|floor| (floor - at.y).abs() <= height).unwrap_or(at.y);
            let fresh = StoreyChange { height: floor, lost: 0.0, gained: 0.0, at: at.into() };
            let (change, largest) = changes.entry((2.0 * floor / height).round() as i64).or_insert((fresh, 0.0));
            *[&mut change.lost, &mut change.gained][side] += area;
            if area > *largest {
                (change.at, *largest) = (at.into(), area);
            }
        }
    }
    changes.into_values().map(|(change, _)| change).collect()
}

pub fn only_in([mesh, other]: [&NavMesh; 2], lacks: Lacks, progress: &Progress) -> Result<Ground, Cancelled> {
    let tiles = mesh.patches().map(|patch| &*patch.tile);
    let changed: Vec<&Tile> =
        tiles.filter(|tile| other.patch_at(tile.coord).is_none_or(|same| same.tile.serial != tile.serial)).collect();
    let pieces = changed
        .par_iter()
        .map(|tile| progress.check().map(|()| only_in_tile(mesh, tile, other, thinnest_change(lacks))));
    let pieces: Vec<Ground> = pieces.collect::<Result<_, _>>()?;
    let (triangles, edges): (Vec<_>, Vec<_>) = pieces.into_iter().map(|piece| (piece.triangles, piece.edges)).unzip();
    Ok(Ground { triangles: triangles.concat(), edges: edges.concat() })
}

fn only_in_tile(mesh: &NavMesh, tile: &Tile, other: &NavMesh, thinnest: f64) -> Ground {
    let mut ground = Ground::default();
    let rings = |mesh: &NavMesh, polys: &mut dyn Iterator<Item = Poly>| polys.map(|poly| mesh.outline(poly)).collect();
    let Some(relief) = mesh.relief.or(other.relief) else {
        let theirs = rings(other, &mut other.polys_near(tile.index.bounds()));
        ground.add_difference(rings(mesh, &mut mesh.polys_in(tile.coord)), theirs, |_| 0.0, (mesh, tile), thinnest);
        return ground;
    };
    // Storeys overlap in plan, so each triangle is compared only with the other mesh's polygons at its own height.
    for poly in mesh.polys_in(tile.coord) {
        for triangle in mesh.surface(poly) {
            let (plan, middle) = (triangle.map(DVec3::xz), triangle.iter().sum::<DVec3>() / 3.0);
            let is_level = |&theirs: &Poly| {
                let near = other.closest_in(theirs, middle.xz());
                (near.height - mesh.closest_in(poly, near.at).height).abs() < relief.storey / 2.0
            };
            let theirs = rings(other, &mut other.polys_near(Bounds::of(plan)).filter(is_level));
            ground.add_difference(
                vec![plan.into()],
                theirs,
                |at| mesh.closest_in(poly, at).height,
                (mesh, tile),
                thinnest,
            );
        }
    }
    // Only the edges on the border of the changed ground are kept. Most lie between two pieces of it.
    ground.edges.retain(|&[a, b]| {
        let beyond = a.midpoint(b) - raised((b - a).xz().normalize_or_zero().perp() * ON_THE_WALL, 0.0);
        spot_under(mesh, beyond.into()).is_none() || spot_under(other, beyond.into()).is_some()
    });
    ground
}

impl Ground {
    fn add_difference(
        &mut self,
        ours: Vec<Vec<DVec2>>,
        theirs: Vec<Vec<DVec2>>,
        height: impl Fn(DVec2) -> f64,
        (mesh, tile): (&NavMesh, &Tile),
        thinnest: f64,
    ) {
        let (origin, window) = (mesh.grid.center(tile.coord), tile.index.bounds());
        let contour =
            |ring: Vec<DVec2>| Ring::new(ring.into_iter().map(lattice::snap).collect()).clipped(window, origin);
        let taken = theirs.into_iter().map(|ring| contour(ring).into_iter().rev().collect());
        let contours: Vec<_> = ours.into_iter().map(contour).chain(taken).collect();
        let to_world = |point: IVec2| lattice::unsnap(origin + point.as_i64vec2());
        let raise = |at: DVec2| raised(at, height(at));
        for outline in boolean::positive(&contours, None) {
            let triangles: Vec<[DVec2; 3]> =
                triangles_of(&outline).into_iter().map(|triangle| triangle.map(to_world)).collect();
            let edges: Vec<[DVec2; 2]> =
                outline.iter().flat_map(|ring| cycle(ring)).map(|edge| edge.map(to_world)).collect();
            let perimeter: f64 = edges.iter().map(|[a, b]| a.distance(*b)).sum();
            let area: f64 = triangles.iter().map(|triangle| signed_area(triangle)).sum();
            if 2.0 * area > perimeter * thinnest {
                self.triangles.extend(triangles.into_iter().map(|triangle| triangle.map(raise)));
                self.edges.extend(
                    edges.into_iter().filter(|&edge| !tile.frame.has_on_side(edge)).map(|edge| edge.map(raise)),
                );
            }
        }
    }
}
