//! navscope's side of each row.

use std::path::Path;

use navscope::{Crowd, Location, NavMesh, Piece, Planner, Point, Query, Scene, Shape, World};

use super::inputs::{self, AGENT_RADIUS, Route};
use super::{Result, Work, timed};

const TICKS: usize = 30;
const CRATE_PLACES: u64 = 40;

pub fn prepare(data: &Path, what: &str, input: &str, setting: &str) -> Result<Work> {
    let (folder, name, number) = (data.to_owned(), input.to_owned(), setting.parse().unwrap_or(0.0));
    let scene = move || inputs::scene(&folder, &name, number);
    let counted = |(seconds, mesh): (f64, NavMesh)| (seconds, format!("{} polygons", mesh.polygon_count()));
    Ok(match what {
        // Opened anew each time, since a level remembers its index.
        "bake" => Box::new(move || {
            let scene = scene()?;
            let (seconds, mesh) = timed(|| scene.bake());
            Ok(counted((seconds, mesh?)))
        }),
        "resize" => {
            let mut scene = scene()?;
            let mut world = World::new(&scene)?;
            let radius = scene.agent.radius;
            Box::new(move || {
                scene.agent.radius = 1.2 * radius;
                world.update(&scene).map(|()| world.mesh())?;
                scene.agent.radius = radius;
                let (seconds, mesh) = timed(|| world.update(&scene).map(|()| world.mesh()));
                Ok(counted((seconds, mesh?)))
            })
        }
        "crate" => move_crates(scene()?)?,
        "astar" | "exact" => {
            let (plain, all) = (inputs::furnished(scene()?, setting)?.bake()?, inputs::scenario(data, input)?);
            let query = Query::default().planner(if what == "exact" { Planner::Optimal } else { Planner::AStar });
            let batch: Vec<[Point; 2]> =
                all.iter().filter(|_| setting != "single").map(|ends| ends.map(Point::from)).collect();
            let (seconds, mesh) = timed(|| plain.prepared_for(&batch, &query));
            let aid = if batch.is_empty() { String::new() } else { format!(", set up in {}", super::spelt(seconds)) };
            let routes = inputs::sampled(all);
            let shortest = lengths(&plain, &routes, &Query::default().planner(Planner::Optimal));
            Box::new(move || {
                let (seconds, found) = timed(|| lengths(&mesh, &routes, &query));
                let excess = found
                    .iter()
                    .zip(&shortest)
                    .map(|(found, least)| found / least - 1.0)
                    .filter(|excess| excess.is_finite());
                let (count, excess) = (routes.len() as f64, 100.0 * excess.sum::<f64>());
                let mean = found.iter().sum::<f64>() / count;
                Ok((seconds / count, format!("{mean:.1} long, {:.2}% over{aid}", (excess / count).abs())))
            })
        }
        "walk" => {
            let (mesh, routes) = (scene()?.bake()?, inputs::routes_on_level(data, what, input)?);
            Box::new(move || {
                let (seconds, found) = timed(|| lengths(&mesh, &routes, &Query::default()));
                Ok((
                    seconds / routes.len() as f64,
                    format!("{:.1} long", found.iter().sum::<f64>() / routes.len() as f64),
                ))
            })
        }
        "ray" | "step" | "point" => {
            local_queries(scene()?.bake()?, what.to_owned(), &inputs::routes_on_level(data, what, input)?)
        }
        _ => {
            let scene = scene()?;
            let mut crowd = Crowd::on(&scene.bake()?, scene.agent)?;
            for [from, to] in inputs::routes_on_level(data, what, input)? {
                let agent = crowd.add(from);
                crowd.send(agent, to);
            }
            Box::new(move || {
                let (seconds, ()) = timed(|| (0..TICKS).for_each(|_| crowd.tick()));
                Ok((seconds / TICKS as f64, format!("{} overlaps", overlaps(&crowd))))
            })
        }
    })
}

/// From the start of each route: a ray to its goal, a step of 1 toward that, or a random point.
fn local_queries(mesh: NavMesh, what: String, routes: &[Route]) -> Work {
    let mut queries = Vec::new();
    for &[from, to] in routes {
        let share = if what == "step" { 1.0 / (to[0] - from[0]).hypot(to[2] - from[2]) } else { 1.0 };
        let target: [f64; 3] = std::array::from_fn(|axis| from[axis] + (to[axis] - from[axis]) * share);
        queries.extend(mesh.nearest(from, 1.0).map(|start| (start, target)));
    }
    Box::new(move || {
        let apart = |[x, _, z]: [f64; 3], other: [f64; 3]| ((x - other[0]).powi(2) + (z - other[2]).powi(2)).sqrt();
        let reach = |(seed, &(start, target)): (u64, &(Location, [f64; 3]))| match what.as_str() {
            "ray" => apart(start.position, mesh.raycast(start, target).map_or(target, |hit| hit.position)),
            "step" => apart(start.position, mesh.move_along_surface(start, target).position),
            _ => mesh.random_point(1_000_000 + seed).map_or(0.0, |point| apart(start.position, point.position)),
        };
        let (seconds, total) = timed(|| (0..).zip(&queries).map(reach).sum::<f64>());
        let count = queries.len() as f64;
        Ok((seconds / count, format!("{:.2} away", total / count)))
    })
}

/// Puts a crate at random places of the mesh, and moves it a little at each. The time is that of the median move.
fn move_crates(mut scene: Scene) -> Result<Work> {
    let mesh = scene.bake()?;
    let places: Vec<[f64; 3]> = (0..CRATE_PLACES).filter_map(|seed| Some(mesh.random_point(seed)?.position)).collect();
    let crate_at = |[x, y, z]: [f64; 3]| {
        let mut piece = Piece::obstacle(Shape::rectangle([x, z], [0.8, 0.8], 20.0));
        piece.elevation = y;
        piece.height = Some(0.8);
        piece
    };
    let id = scene.add(crate_at(places[0]));
    let mut world = World::new(&scene)?;
    Ok(Box::new(move || {
        let mut times = Vec::new();
        for &[x, y, z] in &places {
            scene.replace(id, crate_at([x, y, z]));
            world.update(&scene).map(|()| world.mesh())?;
            scene.replace(id, crate_at([x + 0.1, y, z]));
            let (seconds, mesh) = timed(|| world.update(&scene).map(|()| world.mesh()));
            mesh?;
            times.push(seconds);
        }
        times.sort_by(f64::total_cmp);
        let slowest = times[times.len() - 1];
        let slow = times.iter().filter(|&&time| time > slowest / 2.0).count();
        Ok((times[times.len() / 2], format!("{slow} of {} near {}", times.len(), super::spelt(slowest))))
    }))
}

fn lengths(mesh: &NavMesh, routes: &[Route], query: &Query) -> Vec<f64> {
    routes.iter().map(|&[from, to]| mesh.find_path_with(from, to, query).cost).collect()
}

/// The pairs that are nearer than 1.8 radii, seen from above.
fn overlaps(crowd: &Crowd) -> usize {
    let places: Vec<[f64; 3]> = crowd.agents().filter_map(|agent| crowd.position(agent)).collect();
    let is_near = |a: &[f64; 3], b: &[f64; 3]| (a[0] - b[0]).hypot(a[2] - b[2]) < 1.8 * AGENT_RADIUS;
    places.iter().enumerate().map(|(index, a)| places[..index].iter().filter(|b| is_near(a, b)).count()).sum()
}
