//! The levels and the routes, which are the same for both sides.

use std::path::{Path, PathBuf};
use std::process::Command;

use navscope::{Link, Piece, Scene, Shape};

use super::Result;

pub const MAPS: [&str; 3] = ["aurora", "iron_harvest", "boxes"];
/// Levels as artists made them, which are baked for a person.
pub const ART: [&str; 6] = ["apartment", "garden", "inn", "jungle", "ship", "zdm2"];
pub const AGENT_RADIUS: f64 = 0.6;
const BOXES: usize = 10_000;
pub const BOXES_ACROSS: f64 = 500.0;
const AGENTS: usize = 1_000;
/// Scenarios run from short routes to long ones, so a fifth of them is a fair sample.
const SCENARIO_STRIDE: usize = 5;

pub type Route = [[f64; 3]; 2];

fn map_file(data: &Path, map: &str) -> PathBuf {
    data.join(if map == "aurora" { "maps/Aurora.map" } else { "maps/scene_mp_2p_01.mesh" })
}

pub fn level_file(data: &Path, level: &str) -> Result<PathBuf> {
    if !ART.contains(&level) {
        return Ok(data.join(format!("levels/{level}.obj")));
    }
    let unpacked = super::scratch(&format!("{level}.obj"));
    if !unpacked.exists() {
        let output = Command::new("gzip").arg("-dc").arg(data.join(format!("art/{level}.obj.gz"))).output()?;
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into());
        }
        std::fs::write(&unpacked, output.stdout)?;
    }
    Ok(unpacked)
}

/// Turned boxes, some of which overlap.
pub fn boxes() -> Vec<[[f64; 2]; 4]> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut next = || {
        let [x, z] = [(); 2].map(|()| 2.0 + random.f64() * (BOXES_ACROSS - 4.0));
        let ([width, depth], (sin, cos)) = ([(); 2].map(|()| 0.25 + random.f64()), (3.2 * random.f64()).sin_cos());
        [[-width, -depth], [width, -depth], [width, depth], [-width, depth]]
            .map(|[u, v]| [x + u * cos - v * sin, z + u * sin + v * cos])
    };
    (0..BOXES).map(|_| next()).collect()
}

/// `setting` is a map's radius, or a level's cell size, with 0 for the defaults. Recast's own levels have RecastDemo's
/// agent and least island.
pub fn scene(data: &Path, input: &str, setting: f64) -> Result<Scene> {
    let mut scene = Scene::default();
    if input == "boxes" {
        scene.add(Piece::floor(Shape::rectangle([BOXES_ACROSS / 2.0; 2], [BOXES_ACROSS; 2], 0.0)));
        boxes().into_iter().for_each(|corners| _ = scene.add(Piece::obstacle(Shape::polygon(corners))));
    } else {
        scene = Scene::open(if MAPS.contains(&input) { map_file(data, input) } else { level_file(data, input)? })?;
    }
    if MAPS.contains(&input) {
        scene.agent.radius = setting;
    } else if ART.contains(&input) {
        scene.agent.radius = 0.3;
        scene.agent.height = 1.8;
        scene.agent.max_climb = 0.4;
    } else {
        (scene.agent.radius, scene.agent.height, scene.agent.max_climb) = (AGENT_RADIUS, 2.0, 0.9);
        if setting > 0.0 {
            (scene.settings.cell_size, scene.settings.cell_height) = (Some(setting), Some(0.2));
            scene.settings.min_island_area = Some((8.0 * setting).powi(2));
        }
    }
    Ok(scene)
}

pub fn scenario(data: &Path, map: &str) -> Result<Vec<Route>> {
    let text = std::fs::read_to_string(map_file(data, map).with_added_extension("scen"))?;
    let middle = if map == "aurora" { 0.5 } else { 0.0 };
    let route = |line: &str| {
        let numbers = line.split_whitespace().skip(4).map(str::parse).collect::<std::result::Result<Vec<f64>, _>>()?;
        Ok([0, 2].map(|end| [numbers[end] + middle, 0.0, numbers[end + 1] + middle]))
    };
    text.lines().skip(1).map(route).collect()
}

pub fn sampled(routes: Vec<Route>) -> Vec<Route> {
    routes.into_iter().step_by(SCENARIO_STRIDE).collect()
}

/// Adds 100 seeded `links` up to a tenth of the map long, or `areas` a twentieth of it across that cost 2 to 5, or
/// the same areas `free` of cost, or with a `road` as well. That follows the longest of 20 paths, and costs a half.
pub fn furnished(mut scene: Scene, with: &str) -> Result<Scene> {
    let mesh = scene.bake()?;
    let (size, mut places) = (mesh.area().sqrt(), (0..).map_while(|seed| Some(mesh.random_point(seed)?.position)));
    for number in 0..100 {
        let from = places.next().ok_or("the map has no ground")?;
        if ["areas", "free", "road"].contains(&with) {
            let (name, cost) = ((number % 4).to_string(), if with == "free" { 1 } else { 2 + number % 4 });
            scene.add(Piece::area(Shape::circle([from[0], from[2]], size / 40.0), &name, cost.into()));
        } else if with == "links" {
            let to = places.find(|to| (to[0] - from[0]).hypot(to[2] - from[2]) < size / 10.0);
            scene.add_link(Link::new(from, to.ok_or("the map has no ground")?));
        }
    }
    if with == "road" {
        let ends: Vec<[f64; 3]> = places.take(40).collect();
        let paths = ends.chunks_exact(2).map(|ends| mesh.find_path(ends[0], ends[1]));
        let longest = paths.max_by(|a, b| a.length.total_cmp(&b.length)).ok_or("the map has no ground")?;
        let line = longest.points.iter().map(|&[x, _, z]| [x, z]);
        scene.add(Piece::area(Shape::wall(line, size / 100.0), "road", 0.5));
    }
    Ok(scene)
}

/// Between seeded points that are joined. A crowd's starts are apart.
pub fn routes_on_level(data: &Path, what: &str, level: &str) -> Result<Vec<Route>> {
    let count = match what {
        "walk" | "ray" | "step" | "point" => 500,
        "crowd" => AGENTS,
        _ => return Ok(Vec::new()),
    };
    let (mesh, mut routes) = (scene(data, level, 0.3)?.bake()?, Vec::<Route>::new());
    let mut points = (0..).map_while(|seed| mesh.random_point(seed)).map(|location| location.position);
    while routes.len() < count {
        let (from, to) = points.next().zip(points.next()).ok_or("the level has no ground")?;
        let is_apart = |other: &Route| (other[0][0] - from[0]).hypot(other[0][2] - from[2]) > 2.0 * AGENT_RADIUS;
        if (what != "crowd" || routes.iter().all(is_apart))
            && mesh.find_path(from, to).status == navscope::Status::Complete
        {
            routes.push([from, to]);
        }
    }
    Ok(routes)
}
