//! What ten times the job costs, for jobs that tend to grow faster than that: `cargo bench --bench growth`.

use std::fmt::Write;
use std::time::Instant;

use fastrand::Rng;
use navscope::{Crowd, Link, NavMesh, Piece, Point, Scene, Shape};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The median of five runs, in milliseconds.
fn timed<T>(mut work: impl FnMut() -> T) -> f64 {
    let mut times = [(); 5].map(|()| {
        let began = Instant::now();
        std::hint::black_box(work());
        began.elapsed().as_secs_f64() * 1e3
    });
    times.sort_by(f64::total_cmp);
    times[2]
}

fn floor(side: f64) -> Scene {
    let mut scene = Scene::default();
    scene.add(Piece::floor(Shape::rectangle([0.0; 2], [side; 2], 0.0)));
    scene
}

fn place(random: &mut Rng) -> [f64; 2] {
    [(); 2].map(|()| 98.0 * random.f64() - 49.0)
}

fn areas(count: usize) -> Result<f64> {
    let (mut scene, mut random) = (floor(100.0), Rng::with_seed(1));
    for number in 0..count {
        let shape =
            Shape::rectangle(place(&mut random), [(); 2].map(|()| 5.0 + 25.0 * random.f64()), 90.0 * random.f64());
        scene.add(Piece::area(shape, &number.to_string(), 2.0));
    }
    Ok(timed(|| scene.bake()))
}

/// Each link costs 5, so that most are shortcuts.
fn links(count: usize) -> Result<f64> {
    let (mut scene, mut random) = (floor(100.0), Rng::with_seed(1));
    let mut ends = || [(); 2].map(|()| place(&mut random)).map(|[x, z]| Point::plan(x, z));
    let routes: Vec<[Point; 2]> = (0..100).map(|_| ends()).collect();
    for [from, to] in (0..count).map(|_| ends()) {
        let mut link = Link::new(from, to);
        link.cost = Some(5.0);
        scene.add_link(link);
    }
    let mesh = scene.bake()?;
    Ok(timed(|| routes.iter().map(|&[from, to]| mesh.find_path(from, to).cost).sum::<f64>()) / routes.len() as f64)
}

fn gathering(count: usize) -> Result<f64> {
    let side = count.isqrt() + 1;
    let scene = floor(1.3 * side as f64 + 10.0);
    let mut crowd = Crowd::on(&scene.bake()?, scene.agent)?;
    for number in 0..count {
        let [x, z] = [number % side, number / side].map(|step| 1.3 * (step as f64 - side as f64 / 2.0));
        let agent = crowd.add(Point::plan(x, z));
        crowd.send(agent, Point::plan(0.0, 0.0));
    }
    (0..300).for_each(|_| crowd.tick());
    Ok(timed(|| crowd.tick()))
}

fn storeys(count: usize) -> Result<f64> {
    let (folder, mut text) = (tempfile::tempdir()?, String::new());
    for (y, x, z) in (0..1600 * count).map(|cell| (cell / 1600 * 3, cell / 40 % 40, cell % 40)) {
        writeln!(text, "v {x} {y} {z}\nv {x} {y} {}\nv {} {y} {0}\nv {1} {y} {z}\nf -4 -3 -2 -1", z + 1, x + 1)?;
    }
    let file = folder.path().join("storeys.obj");
    std::fs::write(&file, text)?;
    Ok(timed(|| NavMesh::load(&file).map(|mesh| mesh.verify())))
}

fn noise(pixels: usize) -> Result<f64> {
    let (folder, mut random, side) = (tempfile::tempdir()?, Rng::with_seed(1), pixels.isqrt());
    let greys = (0..side * side).map(|_| u8::from(random.bool()) * 255);
    let file = folder.path().join("noise.pgm");
    std::fs::write(&file, format!("P5 {side} {side} 255\n").bytes().chain(greys).collect::<Vec<u8>>())?;
    Ok(timed(|| Scene::open(&file).map(|scene| scene.bake())))
}

fn main() -> Result<()> {
    let row = |title: &str, count: usize, job: fn(usize) -> Result<f64>| -> Result<()> {
        let (small, large) = (job(count)?, job(10 * count)?);
        println!("| {title} | {count} | {small:.2} ms | {large:.2} ms | {:.1} |", large / small);
        Ok(())
    };
    println!("| Job | Size | Time | At ten times the size | Ratio |\n|---|---|---|---|---|");
    row("A bake of overlapping areas", 200, areas)?;
    row("A path among links on one open floor", 200, links)?;
    row("A tick of agents packed round one goal", 1000, gathering)?;
    row("Loading and verifying a mesh of storeys", 8, storeys)?;
    row("Opening and baking pixels of noise", 100_000, noise)
}
