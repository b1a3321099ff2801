//! Drags the radius in the real window, and holds the UI thread's own time for a frame against the bake's.
//!
//! `cargo bench --bench window -- LEVEL` needs Xvfb and xdotool. Without a level it uses the forest.

#[allow(dead_code)]
#[path = "../tests/window/driver.rs"]
mod driver;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

fn main() {
    let level =
        std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or("scenes/forest.toml".to_owned());
    let folder = tempfile::tempdir().expect("a scratch folder");
    let window =
        driver::Window::open(folder.path(), Some(&Path::new(&level).canonicalize().expect("the level exists")));
    let ([left, y], [right, _]) = (window.control("Radius slider", 0.1), window.control("Radius slider", 0.6));
    window.move_to([left, y]);
    window.send(&["mousedown", "1"]);

    // By frame: its own time, whether a bake was running, and the time of the bake on screen.
    let mut frames: BTreeMap<u64, (f64, bool, f64)> = BTreeMap::new();
    for step in 0..120 {
        window.post(&[
            "mousemove",
            &(left + (right - left) * f64::from(step) / 120.0).round().to_string(),
            &y.round().to_string(),
        ]);
        let began = Instant::now();
        while began.elapsed() < Duration::from_millis(50) {
            let state = window.state();
            let number = |key: &str| state[key].as_f64().unwrap_or_default();
            frames.insert(
                number("frame") as u64,
                (number("frame_millis"), state["baking"] == true, number("bake_millis")),
            );
            std::thread::sleep(Duration::from_millis(5));
        }
    }
    let uploads = window.send(&["mouseup", "1"])["uploads"].as_u64();
    window.send(&[
        "mousemove",
        "800",
        "400",
        "click",
        "4",
        "click",
        "4",
        "mousedown",
        "2",
        "mousemove",
        "700",
        "300",
        "mouseup",
        "2",
    ]);
    let uploaded = window.key("f")["uploads"].as_u64().zip(uploads).map_or(0, |(after, before)| after - before);

    let sorted = |pick: fn(&(f64, bool, f64)) -> f64| {
        let mut values: Vec<f64> = frames.values().map(pick).collect();
        values.sort_by(f64::total_cmp);
        values
    };
    let (own, bakes) = (sorted(|frame| frame.0), sorted(|frame| frame.2));
    println!(
        "{} frames, {} of them drawn while a bake ran",
        own.len(),
        frames.values().filter(|frame| frame.1).count()
    );
    println!(
        "the UI thread's own time for a frame: {:.1} ms median, {:.1} ms at worst",
        own[own.len() / 2],
        own[own.len() - 1]
    );
    println!("a bake: {:.1} ms median", bakes[bakes.len() / 2]);
    println!("tiles uploaded by a zoom and a pan afterward: {uploaded}");
}
