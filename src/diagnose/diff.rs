//! What changed between two bakes.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rayon::prelude::*;

use super::occupancy::spot_under;
use super::probe::{check_probes, probe_query, probe_title};
use crate::bake::triangles_of;
use crate::geometry::space::raised;
use crate::geometry::{Bounds, Ring, boolean, cycle, lattice, signed_area};
use crate::mesh::{NavMesh, Poly, Tile, storeys};
use crate::path::Query;
use crate::scene::{BakeError, Probe, Scene};
use crate::words::{counted, length};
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

/// What [`Scene::diff`] found. Areas are as seen from above.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The area of the ground that only the earlier mesh has.
    pub lost: f64,
    /// The area of the ground that only the later mesh has.
    pub gained: f64,
    /// The same for each storey that changed, from the lowest up.
    pub storeys: Vec<StoreyChange>,
    /// The probes, of either scene, that pass on one mesh and fail on the other.
    pub probes: Vec<ProbeChange>,
}

/// The ground that was lost and gained nearest to one height.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StoreyChange {
    /// The height of its floor.
    pub height: f64,
    /// The area that was lost.
    pub lost: f64,
    /// The area that was gained.
    pub gained: f64,
    /// A place in the largest change.
    pub at: [f64; 3],
}

/// A probe whose verdict changed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProbeChange {
    /// Its own name.
    pub name: Option<String>,
    /// Whether it passed before. It does the opposite after.
    pub passed_before: bool,
}

impl Difference {
    /// Whether no ground and no probe's verdict differs.
    pub fn is_empty(&self) -> bool {
        self.storeys.is_empty() && self.probes.is_empty()
    }
}

/// A [`Difference`] with all that is drawn and said of it.
#[derive(Clone, Debug)]
pub struct Diff {
    pub difference: Difference,
    pub gained: Ground,
    pub lost: Ground,
    /// A sentence on the islands that split or joined, and on each probe that changed, and whether that is for the worse.
    pub remarks: Vec<(bool, String)>,
}

impl Scene {
    /// Bakes this scene and a later one, and compares their meshes and probes. Either may be a finished mesh.
    ///
    /// ```
    /// use navscope::{Piece, Scene, Shape};
    ///
    /// let mut before = Scene::default();
    /// before.agent.radius = 0.0;
    /// before.add(Piece::floor(Shape::rectangle([0.0, 0.0], [20.0, 6.0], 0.0)));
    /// let mut after = before.clone();
    /// after.add(Piece::obstacle(Shape::rectangle([0.0, 0.0], [2.0, 3.0], 0.0)));
    /// assert_eq!(before.diff(&after)?.lost, 6.0);
    /// # Ok::<(), navscope::BakeError>(())
    /// ```
    pub fn diff(&self, after: &Self) -> Result<Difference, BakeError> {
        let query = probe_query();
        let before = self.diagnosed(&[], &query, |baked, _| Ok(baked.clone()))?;
        after.diagnosed(&[], &query, |after, progress| Ok(diff(&before, after, &query, progress)?.difference))
    }
}

pub fn diff(before: &Baked, after: &Baked, query: &Query, progress: &Progress) -> Result<Diff, Cancelled> {
    let (old, new) = (before.mesh(), after.mesh());
    let (gained, lost) = (only_in(new, old, progress)?, only_in(old, new, progress)?);
    let mut overlaps: BTreeSet<[usize; 2]> = shared_islands(old, new).collect();
    overlaps.extend(shared_islands(new, old).map(|[new, old]| [old, new]));
    let in_pieces = |(side, verb): (usize, &str)| {
        let mut islands: Vec<usize> = overlaps.iter().map(|pair| pair[side]).collect();
        islands.sort_unstable();
        let count = islands.chunk_by(usize::eq).filter(|run| run.len() > 1).count();
        (count > 0).then(|| (side == 0, format!("{} {verb}", counted(count, "island"))))
    };
    let remarks = ["split", "formed by joining"].into_iter().enumerate().filter_map(in_pieces).collect();
    let storeys = by_storey([&lost, &gained], if old.area() > new.area() { old } else { new });
    let difference = Difference { lost: lost.area(), gained: gained.area(), storeys, probes: Vec::new() };
    let mut diff = Diff { difference, gained, lost, remarks };
    diff.add_probes([before, after], query, progress)?;
    Ok(diff)
}

fn by_storey(lost_and_gained: [&Ground; 2], mesh: &NavMesh) -> Vec<StoreyChange> {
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

impl Diff {
    fn add_probes(
        &mut self,
        [before, after]: [&Baked; 2],
        query: &Query,
        progress: &Progress,
    ) -> Result<(), Cancelled> {
        let mut probes: Vec<&Probe> = after.scene.probes.iter().map(|(_, probe)| &**probe).collect();
        let is_gone = |old: &&Probe| !probes.iter().any(|new| new == old || new.name.is_some() && new.name == old.name);
        let gone: Vec<&Probe> = before.scene.probes.iter().map(|(_, probe)| &**probe).filter(is_gone).collect();
        probes.extend(gone);
        let check =
            |baked: &Baked, other: &Baked| check_probes(baked, probes.iter().copied(), &other.scene, query, progress);
        for (position, (old, new)) in check(before, after)?.into_iter().zip(check(after, before)?).enumerate() {
            let (probe, title) = (probes[position], probe_title(probes[position], position));
            if old.passed != new.passed {
                self.difference.probes.push(ProbeChange { name: probe.name.clone(), passed_before: old.passed });
                let change = if old.passed { "broken" } else { "mended" };
                self.remarks.push((old.passed, format!("{title} is {change}: {}", new.summary)));
            } else if let Some((was, is)) = old.length.zip(new.length).filter(|(was, is)| (is - was).abs() >= 0.005) {
                let change = if is > was { "longer" } else { "shorter" };
                self.remarks.push((is > was, format!("{title} is {change}: {} to {}", length(was), length(is))));
            }
        }
        Ok(())
    }
}
