//! What a crowd costs: a tick at two sizes and one density, and memory over a very long walk.

use std::error::Error;
use std::time::Instant;

use navscope::{AgentState, Crowd, Outcome, Piece, Point, Scene, Shape};

const ROOM_FOR_EACH: f64 = 16.0;
const LEGS: u32 = 100;
const LEG: f64 = 1_000.0;

/// Agents among pillars, each bound for a place 60 away.
fn crowd_of(count: usize) -> Result<Crowd, Box<dyn Error>> {
    let (mut scene, mut random) = (Scene::default(), fastrand::Rng::with_seed(1));
    let across = (count as f64).sqrt().ceil() as usize;
    let (pitch, side) = (ROOM_FOR_EACH.sqrt(), across as f64 * ROOM_FOR_EACH.sqrt());
    scene.agent.radius = 0.4;
    scene.add(Piece::floor(Shape::rectangle([side / 2.0; 2], [side; 2], 0.0)));
    for pillar in 0..(across / 3).pow(2) {
        let center = [pillar % (across / 3), pillar / (across / 3)].map(|step| (3 * step + 1) as f64 * pitch);
        scene.add(Piece::obstacle(Shape::rectangle(center, [1.5; 2], 90.0 * random.f64())));
    }
    let mut crowd = Crowd::on(&scene.bake()?, scene.agent)?;
    let spot = |[x, z]: [usize; 2]| Point::plan((x as f64 + 0.5) * pitch, (z as f64 + 0.5) * pitch);
    for start in (0..count).map(|number| [number % across, number / across]) {
        let goal =
            start.map(|step| if step < 11 || step + 11 < across && random.bool() { step + 11 } else { step - 11 });
        let agent = crowd.add(spot(start));
        crowd.send(agent, spot(goal));
    }
    // Until every agent has its path.
    (0..45).for_each(|_| crowd.tick());
    Ok(crowd)
}

fn ticks() -> Result<(), Box<dyn Error>> {
    let (mut crowds, mut millis) = ([crowd_of(1_000)?, crowd_of(10_000)?], [Vec::new(), Vec::new()]);
    for which in (0..600).map(|tick| tick / 10 % 2) {
        let began = Instant::now();
        crowds[which].tick();
        millis[which].push(began.elapsed().as_secs_f64() * 1e3);
    }
    let [small, large] = millis.map(|mut times| *times.select_nth_unstable_by(150, f64::total_cmp).1);
    println!("a tick: {small:.2} ms for 1,000 agents, {large:.2} ms for 10,000; ratio {:.1}", large / small);
    Ok(())
}

/// Only Linux reports it.
fn resident() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap_or("unknown").trim().to_owned()
}

fn long_walk() -> Result<(), Box<dyn Error>> {
    let mut scene = Scene::open("scenes/wilderness.toml")?;
    (scene.agent.speed, scene.explore.memory) = (20.0, 8.0);
    let mut crowd = Crowd::exploring(&scene)?;
    let (agent, mut random) = (crowd.add(Point::plan(0.0, 0.0)), fastrand::Rng::with_seed(1));
    for leg in 1..=LEGS {
        // A goal may be in a lake or on a cliff.
        let has_arrived = (0..50).any(|_| {
            crowd.send(agent, Point::plan(f64::from(leg) * LEG, 400.0 * (random.f64() - 0.5)));
            while crowd.is_busy() {
                crowd.tick();
            }
            crowd.take_outcomes();
            crowd.state(agent) == Some(AgentState::Done(Outcome::Arrived))
        });
        if !has_arrived {
            return Err(format!("the walk ended at kilometre {leg}").into());
        } else if leg % 10 == 0 {
            println!("{leg:>3} km: {} polygons, {} resident", crowd.mesh().polygon_count(), resident());
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    long_walk()?;
    ticks()
}
