//! What changed between two bakes.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rayon::prelude::*;

use super::occupancy::spot_under;
use super::probe::{check_probe, probe_query, probe_title};
use crate::bake::triangles_of;
use crate::geometry::space::raised;
use crate::geometry::{Bounds, Ring, boolean, cycle, lattice, signed_area};
use crate::mesh::{NavMesh, Poly, Tile};
use crate::words::length;
use crate::world::{Baked, Cancelled, ON_THE_WALL, Progress};

/// Two bakes of one wall differ by rounding, which leaves slivers thinner than this many lattice steps.
const THINNEST_CHANGE: f64 = 4.0;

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

#[derive(Clone, Debug)]
pub struct Diff {
    pub gained: Ground,
    pub lost: Ground,
    /// How many islands of the earlier mesh are now in several pieces.
    pub split: usize,
    /// How many islands of the later mesh were in several pieces before.
    pub joined: usize,
    /// A sentence for each probe that changed, and whether it is for the worse.
    pub probes: Vec<(bool, String)>,
}

pub fn diff(before: &Baked, after: &Baked, progress: &Progress) -> Result<Diff, Cancelled> {
    let (old, new) = (before.mesh(), after.mesh());
    let (gained, lost) = (only_in(new, old, progress)?, only_in(old, new, progress)?);
    let mut overlaps: BTreeSet<[usize; 2]> = shared_islands(old, new).collect();
    overlaps.extend(shared_islands(new, old).map(|[new, old]| [old, new]));
    let in_pieces = |side: usize| {
        let mut islands: Vec<usize> = overlaps.iter().map(|pair| pair[side]).collect();
        islands.sort_unstable();
        islands.chunk_by(usize::eq).filter(|run| run.len() > 1).count()
    };
    progress.check()?;
    Ok(Diff { gained, lost, split: in_pieces(0), joined: in_pieces(1), probes: probe_changes(before, after) })
}

fn only_in(mesh: &NavMesh, other: &NavMesh, progress: &Progress) -> Result<Ground, Cancelled> {
    let tiles = mesh.patches().map(|patch| &*patch.tile);
    let changed: Vec<&Tile> =
        tiles.filter(|tile| other.patch_at(tile.coord).is_none_or(|same| same.tile.serial != tile.serial)).collect();
    let pieces = changed.par_iter().map(|tile| progress.check().map(|()| only_in_tile(mesh, tile, other)));
    let pieces: Vec<Ground> = pieces.collect::<Result<_, _>>()?;
    let (triangles, edges): (Vec<_>, Vec<_>) = pieces.into_iter().map(|piece| (piece.triangles, piece.edges)).unzip();
    Ok(Ground { triangles: triangles.concat(), edges: edges.concat() })
}

fn only_in_tile(mesh: &NavMesh, tile: &Tile, other: &NavMesh) -> Ground {
    let mut ground = Ground::default();
    let rings = |mesh: &NavMesh, polys: &mut dyn Iterator<Item = Poly>| polys.map(|poly| mesh.outline(poly)).collect();
    let Some(relief) = mesh.relief.or(other.relief) else {
        let theirs = rings(other, &mut other.polys_near(tile.index.bounds()));
        ground.add_difference(rings(mesh, &mut mesh.polys_in(tile.coord)), theirs, |_| 0.0, (mesh, tile));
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
            ground.add_difference(vec![plan.into()], theirs, |at| mesh.closest_in(poly, at).height, (mesh, tile));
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
            if 2.0 * area > perimeter * THINNEST_CHANGE * lattice::STEP {
                self.triangles.extend(triangles.into_iter().map(|triangle| triangle.map(raise)));
                self.edges.extend(
                    edges.into_iter().filter(|&edge| !tile.frame.has_on_side(edge)).map(|edge| edge.map(raise)),
                );
            }
        }
    }
}

/// Pairs of an island of `mesh` and one of `other` that lie on each other.
fn shared_islands<'a>(mesh: &'a NavMesh, other: &'a NavMesh) -> impl Iterator<Item = [usize; 2]> + 'a {
    mesh.polys().filter_map(|poly| {
        Some([mesh.island_of(poly), other.island_of(spot_under(other, mesh.middle_of(poly).into())?.poly)])
    })
}

fn probe_changes(before: &Baked, after: &Baked) -> Vec<(bool, String)> {
    let probes = after.scene.probes.iter().enumerate().filter_map(|(position, (_, probe))| {
        let [old, new] = [before, after].map(|baked| check_probe(baked, probe, &probe_query()));
        let title = probe_title(probe, position);
        match (old.length, new.length) {
            _ if old.passed && !new.passed => Some((true, format!("{title} is broken: {}", new.summary))),
            _ if !old.passed && new.passed => Some((false, format!("{title} is mended: {}", new.summary))),
            (Some(was), Some(is)) if (is - was).abs() >= 0.005 => {
                let change = if is > was { "longer" } else { "shorter" };
                Some((is > was, format!("{title} is {change}: {} to {}", length(was), length(is))))
            }
            _ => None,
        }
    });
    probes.collect()
}
