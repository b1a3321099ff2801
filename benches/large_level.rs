//! A square kilometre of hills and rocks in a million triangles: the time and peak memory of reading and baking it.

use std::error::Error;
use std::io::{BufWriter, Write};
use std::time::Instant;

use navscope::{Scene, World};

const SIDE: f64 = 1_000.0;
const QUADS_ALONG: usize = 640;
const ROCKS: usize = 15_100;

fn height(x: f64, z: f64) -> f64 {
    12.0 * (x / 61.0).sin() * (z / 47.0).cos()
        + 2.5 * (x / 9.0 + z / 13.0).sin()
        + 0.8 * (x / 2.1).sin() * (z / 2.7).sin()
}

fn write_level(out: &mut impl Write) -> std::io::Result<()> {
    let row = QUADS_ALONG + 1;
    for vertex in 0..row * row {
        let [x, z] = [vertex % row, vertex / row].map(|step| step as f64 * SIDE / QUADS_ALONG as f64);
        writeln!(out, "v {x:.3} {:.3} {z:.3}", height(x, z))?;
    }
    for first in (1..row * QUADS_ALONG).filter(|first| first % row != 0) {
        writeln!(out, "f {first} {} {} {}", first + row, first + row + 1, first + 1)?;
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..ROCKS {
        let [x, z, width, depth, tall, angle] =
            [(5.0, 995.0), (5.0, 995.0), (0.3, 2.0), (0.3, 2.0), (1.0, 6.0), (0.0, 3.0)]
                .map(|(low, high)| low + (high - low) * random.f64());
        let (sin, cos) = angle.sin_cos();
        for y in [height(x, z) - 2.0, height(x, z) + tall] {
            for [u, v] in [[-width, -depth], [-width, depth], [width, depth], [width, -depth]] {
                writeln!(out, "v {:.3} {y:.3} {:.3}", x + u * cos - v * sin, z + u * sin + v * cos)?;
            }
        }
        writeln!(out, "f -4 -3 -2 -1\nf -5 -6 -7 -8\nf -8 -7 -3 -4\nf -7 -6 -2 -3\nf -6 -5 -1 -2\nf -5 -8 -4 -1")?;
    }
    out.flush()
}

fn main() -> Result<(), Box<dyn Error>> {
    let file = tempfile::Builder::new().suffix(".obj").tempfile()?;
    write_level(&mut BufWriter::new(file.as_file()))?;
    let began = Instant::now();
    let mut scene = Scene::open(file.path())?;
    println!("read in {:.2?}", began.elapsed());

    let began = Instant::now();
    let mut world = World::new(&scene)?;
    println!("{} polygons in {:.2?}", world.mesh().polygon_count(), began.elapsed());
    // Only Linux reports it.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status
        .lines()
        .filter_map(|line| line.strip_prefix("VmHWM:"))
        .for_each(|peak| println!("peak memory {}", peak.trim()));

    let began = Instant::now();
    scene.agent.radius = 0.4;
    world.update(&scene)?;
    println!("{} polygons at another radius in {:.2?}", world.mesh().polygon_count(), began.elapsed());
    Ok(())
}
