//! Times the real window: a drag of the radius, the delay to a new mesh, a crowd, and doing nothing.
//!
//! `cargo bench --bench window -- LEVEL` needs Xvfb and xdotool. Without a level it uses one of 100,000 polygons.

#[allow(dead_code)]
#[path = "../tests/window/driver.rs"]
mod driver;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use driver::Window;
use serde_json::Value;

const BOXES: usize = 18_000;

fn boxes(folder: &Path) -> PathBuf {
    let (mut random, side) = (fastrand::Rng::with_seed(1), (25.0 * BOXES as f64).sqrt());
    let mut text = format!("[agent]\nradius = 0.4\n[[floor]]\nbox = {{ center = [0, 0], size = [{side}, {side}] }}\n");
    for _ in 0..BOXES {
        let center = [(); 2].map(|()| (random.f64() - 0.5) * side);
        let (size, angle) = ([(); 2].map(|()| 0.5 + 2.0 * random.f64()), 180.0 * random.f64());
        text += &format!("[[obstacle]]\nbox = {{ center = {center:?}, size = {size:?}, angle = {angle} }}\n");
    }
    std::fs::write(folder.join("boxes.toml"), text).expect("the scratch folder takes a file");
    folder.join("boxes.toml")
}

/// The states of the frames that are drawn while `act` is called for each of `steps`, 50 ms apart.
fn frames(window: &Window, steps: u32, act: impl Fn(f64)) -> Vec<Value> {
    let mut frames = BTreeMap::new();
    for step in 0..steps {
        act(f64::from(step) / f64::from(steps));
        let began = Instant::now();
        while began.elapsed() < Duration::from_millis(50) {
            let state = window.state();
            frames.insert(state["frame"].as_u64(), state);
            std::thread::sleep(Duration::from_millis(5));
        }
    }
    frames.into_values().collect()
}

fn report(what: &str, millis: impl Iterator<Item = Option<f64>>) {
    let mut millis: Vec<f64> = millis.flatten().collect();
    millis.sort_by(f64::total_cmp);
    println!(
        "{what}: {:.1} ms median, {:.1} ms at worst, of {}",
        millis[millis.len() / 2],
        millis[millis.len() - 1],
        millis.len()
    );
}

fn point_at(window: &Window, [x, y]: [f64; 2]) {
    window.post(&["mousemove", &x.round().to_string(), &y.round().to_string()]);
}

/// Only Linux reports it, in hundredths of a second.
fn processor_time(window: &Window) -> f64 {
    let facts = std::fs::read_to_string(format!("/proc/{}/stat", window.process_id())).unwrap_or_default();
    facts.split(' ').skip(13).take(2).filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>() / 100.0
}

fn main() {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let level = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let level =
        level.map_or_else(|| boxes(folder.path()), |level| Path::new(&level).canonicalize().expect("the level exists"));
    let window = Window::open(folder.path(), Some(&level));
    println!("{}", window.state()["panes"][0]);

    std::thread::sleep(Duration::from_secs(8));
    let before = processor_time(&window);
    std::thread::sleep(Duration::from_secs(20));
    println!("idle: {:.1}% of one core", (processor_time(&window) - before) / 20.0 * 100.0);

    let own_time = |state: &Value| state["frame_millis"].as_f64();
    let looking = frames(&window, 60, |share| point_at(&window, [600.0 + 400.0 * share, 400.0]));
    report("the UI thread's own time for a frame, under the pointer", looking.iter().map(own_time));

    let ([left, y], [right, _]) = (window.control("Radius slider", 0.2), window.control("Radius slider", 0.35));
    window.move_to([left, y]);
    window.send(&["mousedown", "1"]);
    let dragging = frames(&window, 100, |share| point_at(&window, [left + (right - left) * share, y]));
    report("the same during a drag of the radius", dragging.iter().map(own_time));
    let delay = |step: u32| {
        let area = window.move_to([left, y])["area"].clone();
        point_at(&window, [left + 8.0 * f64::from(step), y]);
        let began = Instant::now();
        while window.state()["area"] == area {
            std::thread::sleep(Duration::from_millis(2));
        }
        [window.state()["bake_millis"].as_f64(), Some(began.elapsed().as_secs_f64() * 1e3)]
    };
    let delays: Vec<_> = (1..=5).map(delay).collect();
    report("from a new radius to a mesh with the first new tiles", delays.iter().map(|delay| delay[0]));
    report("from a move of the slider to a frame with that mesh", delays.iter().map(|delay| delay[1]));
    report("the whole bake", [window.send(&["mouseup", "1"])["bake_millis"].as_f64()].into_iter());

    window.click("Crowd tool");
    window.click("Agents");
    window.retype("10000");
    window.key("Return");
    window.post(&["mousemove", "800", "400", "key", "b"]);
    frames(&window, 100, |_| {});
    let walking = frames(&window, 100, |_| {});
    report(
        &format!("the UI thread's own time with agents {}", window.state()["crowd"]["counts"]),
        walking.iter().map(own_time),
    );
}
