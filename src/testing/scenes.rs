//! Random scenes and edits.

use fastrand::Rng;
use glam::DVec2;

use crate::scene::{Probe, Profile};
use crate::{Link, NavMesh, Piece, Point, Role, Scene, Shape};

pub const SIDE: f64 = 24.0;

/// `NAVSCOPE_SEEDS=5000` runs more, and `NAVSCOPE_SEEDS=57..58` only one.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let Ok(asked) = std::env::var("NAVSCOPE_SEEDS") else { return 0..usual };
    let (first, end) = asked.split_once("..").unwrap_or(("0", &asked));
    first.parse().unwrap()..end.parse().unwrap()
}

pub fn between(random: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * random.f64()
}

pub fn place(random: &mut Rng) -> DVec2 {
    DVec2::new(between(random, -1.0, SIDE + 1.0), between(random, -1.0, SIDE + 1.0))
}

pub fn block(x0: f64, z0: f64, x1: f64, z1: f64) -> Shape {
    Shape::polygon([[x0, z0], [x1, z0], [x1, z1], [x0, z1]])
}

pub fn room(width: f64, depth: f64, radius: f64) -> Scene {
    let mut scene = Scene::default();
    scene.agent.radius = radius;
    scene.add(Piece::floor(block(0.0, 0.0, width, depth)));
    scene
}

pub fn shape(random: &mut Rng) -> Shape {
    let at = place(random);
    let mut near = |count: usize| {
        (0..count).map(|_| at + DVec2::new(random.f64() - 0.5, random.f64() - 0.5) * 7.0).collect::<Vec<_>>()
    };
    let (ring, hole, line) = (near(5), near(3), near(3));
    match random.u8(..6) {
        0 => Shape::rectangle(at.round() + 0.0, [2.0 * f64::from(random.u8(1..3)), 2.0], 0.0),
        1 => Shape::rectangle(at, [between(random, 0.2, 6.0), between(random, 0.2, 3.0)], between(random, 0.0, 180.0)),
        2 => Shape::circle(at, between(random, 0.2, 2.0)),
        3 => Shape::wall(line, between(random, 0.02, 0.6)),
        4 => Shape::polygon(ring),
        _ => Shape::polygon_with_holes(ring, [hole]),
    }
}

/// A floor with obstacles of every shape, at one of several radii and tile sizes.
pub fn clutter(random: &mut Rng) -> Scene {
    let mut scene = room(SIDE, SIDE, [0.0, 0.0, 0.1, 0.3, 0.5, 1.0][random.usize(..6)]);
    scene.settings.tile_size = Some([0.0, 3.0, 7.3, 16.0][random.usize(..4)]);
    for _ in 0..random.usize(2..24) {
        scene.add(Piece::obstacle(shape(random)));
    }
    scene
}

pub fn piece(random: &mut Rng) -> Piece {
    let (shape, kind) = (shape(random), random.usize(..3));
    match random.u8(..6) {
        0 => Piece::floor(shape),
        1 | 2 => Piece::area(shape, ["mud", "road", "a \"door\"\n"][kind], [4.0, 0.5, 1.0][kind]),
        3 => Piece { height: Some(0.3), elevation: [0.0, 1.0, 2.5][kind], ..Piece::obstacle(shape).named("beam") },
        _ => Piece::obstacle(shape),
    }
}

/// Any one change that the window can make. The first piece, a floor, stays.
pub fn edit(scene: &mut Scene, random: &mut Rng) {
    let ids: Vec<_> = scene.pieces().map(|(id, _)| id).skip(1).collect();
    let chosen = random.choice(ids).and_then(|id| Some((id, scene.piece(id)?.clone())));
    let [from, to] = [(); 2].map(|()| Point::above(place(random)));
    match (random.u8(..14), chosen) {
        (0 | 1, Some((id, _))) => scene.remove(id),
        (2..=4, Some((id, old))) => {
            let (scale, shift) = (between(random, 0.7, 1.3), (place(random) - SIDE / 2.0) / 4.0);
            let shape = old.shape.transformed(old.shape.bounds().center(), scale, 15.0, shift);
            scene.replace(id, Piece { shape, ..old });
        }
        (5, Some((id, _))) => scene.replace(id, piece(random)),
        (6, _) => scene.agent.radius = f64::from(random.u8(..8)) / 10.0,
        (7, _) => (scene.agent.max_climb, scene.agent.height) = if random.bool() { (0.2, 0.9) } else { (0.4, 2.0) },
        (8, _) => {
            let (two_way, cost) = (random.bool(), random.bool().then_some(1.5));
            scene.add_link(Link { two_way, cost, ..Link::new(from, to) });
        }
        (9, _) => {
            let (reachable, max_length) = (random.bool(), random.bool().then_some(30.5));
            scene.probes.push(Probe { name: None, from, to, reachable, max_length, agent: None });
        }
        (10, _) => {
            scene.settings.keep = Vec::from_iter(random.bool().then_some(from));
            scene.settings.min_island_area = random.bool().then_some(2.0);
        }
        (11, _) => {
            let name = format!("ogre {}", random.u8(..2));
            scene.profiles.insert(name, Profile { radius: Some(random.f64()), ..Profile::default() });
        }
        _ => _ = scene.add(piece(random)),
    }
}

/// What a scene holds, whatever the ids of its parts.
pub fn contents(scene: &Scene) -> String {
    let pieces = Role::ALL
        .map(|role| scene.pieces().map(|(_, piece)| piece).filter(|piece| piece.role == role).collect::<Vec<_>>());
    let links: Vec<_> = scene.all_links().collect();
    let probes: Vec<_> = scene.probes.iter().map(|(_, probe)| probe).collect();
    format!("{:?}", (scene.agent, &scene.settings, &scene.profiles, pieces, links, probes))
}

pub fn exported(mesh: &NavMesh) -> String {
    String::from_utf8(mesh.to_bytes()).unwrap()
}

pub fn on_mesh(mesh: &NavMesh, at: DVec2) -> bool {
    mesh.nearest(Point::above(at), 0.002).is_some()
}
