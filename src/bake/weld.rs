//! Mending the cracks and T-junctions of an engine's triangulation, which that engine itself walks over.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::finished::Points;
use crate::geometry::{Bounds, BoxIndex, NEAR, Side, cycle, ears, side, signed_area};
use crate::scene::{Edge, Face, FinishedMesh, Stitches};

/// An edge is tried against no more others than this. Only a heap of faces has so many beside it.
const MOST_NEAR: usize = 4_096;

/// An edge with a face on one side only.
struct FreeEdge {
    edge: Edge,
    ends: [DVec3; 2],
    /// How far its face reaches from it.
    depth: f64,
}

/// Joins edges that face each other across at most `mesh.weld` in plan, and a step of at most `climb`.
pub fn welded(mesh: &FinishedMesh, climb: f64) -> FinishedMesh {
    let mut mesh = with_shared_vertices(mesh);
    let free = free_edges(&mesh);
    let bounds = |free: &FreeEdge| Bounds::of(free.ends.map(DVec3::xz));
    let index = BoxIndex::new(free.iter().map(bounds));
    let mut stitches = Stitches::new(&mesh, mesh.weld);
    for ours in &free {
        for theirs in index.overlapping(bounds(ours).grown(mesh.weld)).take(MOST_NEAR).map(|found| &free[found]) {
            if ours.edge < theirs.edge && is_a_seam(ours, theirs, mesh.weld, climb) {
                stitches.join_overlap(&mesh.vertices, [ours.edge, theirs.edge]);
            }
        }
    }
    stitches.apply(&mut mesh);
    mesh.faces =
        std::mem::take(&mut mesh.faces).into_iter().flat_map(|face| convex_parts(face, &mesh.vertices)).collect();
    mesh
}

/// Engines give each polygon vertices of its own, and fill some T-junctions with faces that have no area.
fn with_shared_vertices(mesh: &FinishedMesh) -> FinishedMesh {
    let mut points = Points::default();
    let numbers: Vec<u32> = mesh.vertices.iter().map(|&vertex| points.number(vertex)).collect();
    let mut mesh = FinishedMesh { vertices: points.list, ..mesh.clone() };
    for face in &mut mesh.faces {
        face.corners.iter_mut().for_each(|corner| *corner = numbers[*corner as usize]);
        face.walls.clear();
    }
    mesh.faces.retain(|face| has_area(&plan_of(&face.corners, &mesh.vertices)));
    mesh
}

fn plan_of(ring: &[u32], vertices: &[DVec3]) -> Vec<DVec2> {
    ring.iter().map(|&corner| vertices[corner as usize].xz()).collect()
}

fn has_area(plan: &[DVec2]) -> bool {
    plan.len() > 2 && signed_area(plan).abs() >= NEAR * Bounds::of(plan.iter().copied()).size().length().max(NEAR)
}

fn free_edges(mesh: &FinishedMesh) -> Vec<FreeEdge> {
    let all: FxHashSet<Edge> = mesh.faces.iter().flat_map(|face| cycle(&face.corners)).collect();
    let mut free = Vec::new();
    for face in &mesh.faces {
        for edge in cycle(&face.corners).filter(|&[a, b]| a != b && !all.contains(&[b, a])) {
            let ends = edge.map(|end| mesh.vertices[end as usize]);
            let heading = (ends[1] - ends[0]).xz().normalize_or_zero();
            let offsets = face.corners.iter().map(|&corner| (mesh.vertices[corner as usize] - ends[0]).xz());
            free.push(FreeEdge { edge, ends, depth: offsets.map(|it| it.perp_dot(heading)).fold(0.0, f64::max) });
        }
    }
    free
}

fn is_a_seam(ours: &FreeEdge, theirs: &FreeEdge, widest: f64, climb: f64) -> bool {
    let [start, end] = ours.ends;
    let [from, to] = theirs.ends;
    let (heading, length) = (end - start).xz().normalize_and_length();
    let [last, first] = [from, to].map(|point| (point - start).xz().dot(heading));
    let overlap = [first.max(0.0), last.min(length)];
    if overlap[1] - overlap[0] <= widest.min(length / 2.0).min((last - first) / 2.0).max(NEAR) {
        return false;
    }
    // The two sides of a strip that is thinner than a crack overlap by no more than its width.
    let most_overlap = widest.min(ours.depth / 2.0).min(theirs.depth / 2.0);
    overlap.into_iter().all(|along| {
        let across = to.lerp(from, (along - first) / (last - first)) - start.lerp(end, along / length);
        (-most_overlap - NEAR..=widest).contains(&heading.perp_dot(across.xz())) && across.y.abs() <= widest + climb
    })
}

/// A vertex that was put into an edge may have dented its face, and one that was merged may have flattened it.
fn convex_parts(mut face: Face, vertices: &[DVec3]) -> Vec<Face> {
    face.corners.dedup();
    if face.corners.len() > 1 && face.corners.first() == face.corners.last() {
        face.corners.pop();
    }
    face.walls.clear();
    let plan = plan_of(&face.corners, vertices);
    if !has_area(&plan) {
        return Vec::new();
    }
    let edges: Vec<[DVec2; 2]> = cycle(&plan).collect();
    let is_dented = cycle(&edges).any(|[[a, b], [_, c]]| side(a, b, c) == Side::Left);
    if !is_dented || signed_area(&plan) > 0.0 {
        return vec![face];
    }
    let upward = |mut ear: [usize; 3]| {
        if signed_area(&ear.map(|corner| plan[corner])) > 0.0 {
            ear.reverse();
        }
        Face { corners: ear.map(|corner| face.corners[corner]).into(), ..face.clone() }
    };
    ears(&plan).into_iter().map(upward).collect()
}
