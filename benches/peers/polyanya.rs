//! polyanya's side of each row.

use std::collections::HashMap;
use std::path::Path;

use navscope::{NavMesh, PolygonId};
use peer_glam::Vec2;
use polyanya::{Mesh, Triangulation};

use super::{Result, Work, inputs, timed};

/// For half a circle. navscope has as many.
const CORNER_SEGMENTS: u8 = 6;

type Ring = Vec<Vec2>;

pub fn prepare(data: &Path, what: &str, input: &str, setting: &str) -> Result<Work> {
    let islands = if input == "boxes" {
        let side = inputs::BOXES_ACROSS;
        let rings = [[[0.0, 0.0], [side, 0.0], [side, side], [0.0, side]]].into_iter().chain(inputs::boxes());
        vec![rings.map(|ring| ring.map(|[x, z]| Vec2::new(x as f32, z as f32)).into()).collect()]
    } else {
        let mut scene = inputs::scene(data, input, 0.0)?;
        scene.settings.tile_size = Some(0.0);
        islands_of(&scene.bake()?).ok_or("the mesh lost a polygon")?
    };
    if what == "bake" {
        let radius = setting.parse()?;
        return Ok(Box::new(move || {
            let (seconds, meshes) = timed(|| islands.iter().map(|rings| bake(rings, radius)).collect::<Vec<_>>());
            Ok((
                seconds,
                format!("{} polygons", meshes.iter().map(|mesh| mesh.layers[0].polygons.len()).sum::<usize>()),
            ))
        }));
    }
    // It is told each route's island, which is not timed.
    let meshes: Vec<Mesh> = islands.iter().map(|rings| bake(rings, 0.0)).collect();
    let placed = |route: inputs::Route| {
        let [from, to] = route.map(|[x, _, z]| Vec2::new(x as f32, z as f32));
        Some((meshes.iter().position(|mesh| mesh.path(from, to).is_some())?, from, to))
    };
    let routes: Vec<_> = inputs::sampled(inputs::scenario(data, input)?).into_iter().filter_map(placed).collect();
    Ok(Box::new(move || {
        let length = |&(island, from, to): &(usize, Vec2, Vec2)| Some(f64::from(meshes[island].path(from, to)?.length));
        let (seconds, total) = timed(|| routes.iter().filter_map(length).sum::<f64>());
        Ok((seconds / routes.len() as f64, format!("{:.1} long", total / routes.len() as f64)))
    }))
}

/// The outer ring is left where it is, as by default. That is less work, and it panics on an island that would vanish.
fn bake(rings: &[Ring], radius: f32) -> Mesh {
    let mut triangulation = Triangulation::from_outer_edges(&rings[0]);
    triangulation.add_obstacles(rings[1..].iter().cloned());
    if radius > 0.0 {
        triangulation.set_agent_radius(radius);
        triangulation.set_agent_radius_segments(CORNER_SEGMENTS);
    }
    let mut mesh = triangulation.as_navmesh();
    while mesh.merge_polygons() {}
    mesh.bake();
    mesh
}

/// A triangulation has one outer ring, so each island is one: its outer ring, then its holes.
fn islands_of(mesh: &NavMesh) -> Option<Vec<Vec<Ring>>> {
    let mut island_of: HashMap<PolygonId, usize> = HashMap::new();
    let mut islands = Vec::new();
    for seed in mesh.polygons() {
        let (mut pending, mut walls) = (vec![seed], Vec::new());
        while let Some(polygon) = pending.pop() {
            if island_of.insert(polygon, islands.len()).is_none() {
                let corners: Ring =
                    mesh.vertices(polygon)?.iter().map(|&[x, _, z]| Vec2::new(x as f32, z as f32)).collect();
                for (index, next) in mesh.neighbors(polygon)?.into_iter().enumerate() {
                    pending.extend(next);
                    walls.extend(next.is_none().then(|| [corners[index], corners[(index + 1) % corners.len()]]));
                }
            }
        }
        islands.extend((!walls.is_empty()).then(|| chained(&walls)));
    }
    Some(islands)
}

/// Rings that do not touch themselves, the largest first.
fn chained(walls: &[[Vec2; 2]]) -> Vec<Ring> {
    let key = |at: Vec2| at.to_array().map(f32::to_bits);
    let mut onward: HashMap<[u32; 2], Vec<Vec2>> = HashMap::new();
    walls.iter().for_each(|&[from, to]| onward.entry(key(from)).or_default().push(to));
    let mut rings: Vec<Ring> = Vec::new();
    for &[start, _] in walls {
        let (mut trail, mut places) = (vec![start], HashMap::from([(key(start), 0)]));
        while let Some(next) = onward.get_mut(&key(trail[trail.len() - 1])).and_then(Vec::pop) {
            let place = *places.entry(key(next)).or_insert(trail.len());
            trail.push(next);
            if place + 1 < trail.len() {
                rings.push(trail.split_off(place + 1));
                rings[rings.len() - 1].iter().filter(|&&at| at != next).for_each(|&at| _ = places.remove(&key(at)));
            }
        }
    }
    let area =
        |ring: &Ring| ring.windows(2).map(|pair| (pair[0] - ring[0]).perp_dot(pair[1] - ring[0])).sum::<f32>().abs();
    rings.sort_by(|a, b| area(b).total_cmp(&area(a)));
    rings
}
