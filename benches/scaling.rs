//! How a bake and an edit grow from 10,000 obstacles to 100,000 at the same density. The two sizes take turns, so
//! that a slow spell of the machine falls on both.

use std::process::{Command, ExitCode};
use std::time::Instant;

use navscope::internal::LiveDrawing;
use navscope::{Piece, PieceId, Scene, Shape};

const SIZES: [usize; 2] = [10_000, 100_000];
const AREA_FOR_EACH: f64 = 25.0;

fn boxes(count: usize) -> (Scene, f64) {
    let (mut scene, side) = (Scene::default(), (count as f64 * AREA_FOR_EACH).sqrt());
    let mut random = fastrand::Rng::with_seed(1);
    scene.agent.radius = 0.4;
    scene.add(Piece::floor(Shape::rectangle([side / 2.0; 2], [side; 2], 0.0)));
    for _ in 0..count {
        scene.add(crate_at([(); 2].map(|()| random.f64() * side), &mut random));
    }
    (scene, side)
}

fn crate_at(center: [f64; 2], random: &mut fastrand::Rng) -> Piece {
    Piece::obstacle(Shape::rectangle(center, [(); 2].map(|()| 0.5 + 2.0 * random.f64()), 180.0 * random.f64()))
}

fn millis<T>(work: impl FnOnce() -> T) -> f64 {
    let began = Instant::now();
    let result = work();
    let elapsed = began.elapsed();
    drop(result);
    elapsed.as_secs_f64() * 1e3
}

fn medians(rounds: usize, mut measure: impl FnMut(usize) -> f64) -> [f64; 2] {
    let samples: Vec<[f64; 2]> = (0..rounds).map(|_| [0, 1].map(&mut measure)).collect();
    [0, 1].map(|size| {
        let mut values: Vec<f64> = samples.iter().map(|pair| pair[size]).collect();
        values.sort_by(f64::total_cmp);
        values[rounds / 2]
    })
}

/// The peak resident memory of a process that builds the scene and bakes it. Only Linux reports it.
fn peak_megabytes(count: usize) -> Option<f64> {
    let output = Command::new(std::env::current_exe().ok()?).args(["--peak", &count.to_string()]).output().ok()?;
    let status = String::from_utf8(output.stdout).ok()?;
    Some(
        status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?.parse::<f64>().ok()?
            * 1024.0
            / 1e6,
    )
}

fn main() -> ExitCode {
    if let Some(count) = std::env::args().skip_while(|argument| argument != "--peak").nth(1) {
        drop(boxes(count.parse().expect("a count")).0.bake());
        print!("{}", std::fs::read_to_string("/proc/self/status").unwrap_or_default());
        return ExitCode::SUCCESS;
    }
    let mut scenes = SIZES.map(boxes);
    let bake = medians(7, |size| millis(|| scenes[size].0.bake()));
    let memory = SIZES.map(|count| peak_megabytes(count).unwrap_or(f64::NAN));

    let mut random = fastrand::Rng::with_seed(2);
    let mut live = scenes.each_ref().map(|(scene, _)| LiveDrawing::new(scene).expect("the scene is valid"));
    let mut held: [Option<PieceId>; 2] = [None; 2];
    let edit = medians(301, |size| {
        // A box is put down somewhere, and only its next move is timed.
        let (scene, side) = &mut scenes[size];
        held[size].take().into_iter().for_each(|id| scene.remove(id));
        let at = [(); 2].map(|()| random.f64() * *side);
        let id = scene.add(crate_at(at, &mut random));
        held[size] = Some(id);
        live[size].show(scene).expect("the scene is valid");
        let moved = crate_at(at.map(|value| value + 0.5), &mut random);
        millis(|| {
            scene.replace(id, moved);
            live[size].show(scene)
        })
    });

    println!("{:<34}{:>10}{:>10}{:>8}", "", "10,000", "100,000", "ratio");
    for (title, [small, large]) in
        [("bake, ms", bake), ("peak memory, MB", memory), ("move one, baked and drawn, ms", edit)]
    {
        println!("{title:<34}{small:>10.1}{large:>10.1}{:>8.2}", large / small);
    }
    let targets = [
        ("bake time grows at most 15 times", bake[1] / bake[0], 15.0),
        ("memory grows at most 15 times", memory[1] / memory[0], 15.0),
        ("10,000 bake in under 150 MB", memory[0], 150.0),
        ("an edit costs under a tenth of a bake", edit[0] / bake[0], 0.1),
        ("an edit's cost at most doubles", edit[1] / edit[0], 2.0),
    ];
    targets.iter().for_each(|(title, value, most)| {
        println!("{} {title}: {value:.3}", if value <= most { "holds " } else { "MISSED" })
    });
    if targets.iter().any(|(_, value, most)| value > most) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
