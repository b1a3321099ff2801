//! Masks for Nav2.

use std::fs;

use tempfile::TempDir;

use super::{folder, run};

/// The map is 4 by 3 cells of 0.5, with a wall in its top left cell. The scene has it at twice the size, and moved.
const SCENE: &str = r#"
import = [{ path = "lab.yaml", scale = 2, offset = [12, -4] }]
obstacle = [
    { box = { center = [13.5, 0.5], size = [1, 1] } },
    { box = { center = [11, 1], size = [0.1, 0.1] }, height = 0.01 },
]
area = [
    { name = "slow", cost = 4, box = { center = [12, 2.5], size = [4, 1] } },
    { name = "lane", cost = 0.5, box = { center = [13.5, 2.5], size = [1, 1] } },
    { name = "crawl", box = { center = [11, 0.5], size = [0.2, 0.2] } },
]
costs.crawl = 1000
"#;

fn lab() -> TempDir {
    let folder = folder();
    fs::write(folder.path().join("lab.pgm"), format!("P2 4 3 255 0 {}", "254 ".repeat(11))).unwrap();
    fs::write(folder.path().join("lab.yaml"), "image: lab.pgm\nresolution: 0.5\norigin: [-1, 2, 0]\n").unwrap();
    fs::write(folder.path().join("lab.toml"), SCENE).unwrap();
    folder
}

/// The values from 0 to 100 that Nav2's map server makes of the mask, from its top row down.
fn mask(folder: &TempDir, flags: &str) -> Vec<u8> {
    let done = run(folder.path(), &format!("bake lab.toml --out mask#1.yaml {flags}"));
    assert_eq!(done.status, 0, "{}", done.errors);
    let yaml = fs::read_to_string(folder.path().join("mask#1.yaml")).unwrap();
    for line in ["image: \"mask#1.pgm\"", "resolution: 0.5", "origin: [-1.0, 2.0, 0.0]", "negate: 0"] {
        assert!(yaml.lines().any(|other| other == line), "{yaml}");
    }
    let number = |key: &str| yaml.lines().find_map(|line| line.strip_prefix(key)).unwrap().parse::<f64>().unwrap();
    let [free, occupied] = [number("free_thresh: "), number("occupied_thresh: ")];
    let image = fs::read(folder.path().join("mask#1.pgm")).unwrap();
    let (header, pixels) = image.split_at(image.len() - 12);
    assert_eq!(String::from_utf8_lossy(header).split_whitespace().collect::<Vec<_>>(), ["P5", "4", "3", "255"]);
    let share = |grey: &u8| ((1.0 - f64::from(*grey) / 255.0 - free) / (occupied - free)).clamp(0.0, 1.0);
    pixels.iter().map(|grey| (100.0 * share(grey)).round() as u8).collect()
}

#[test]
fn a_mask_has_what_was_drawn_in_the_map_s_own_cells() {
    let folder = lab();
    assert_eq!(mask(&folder, ""), [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 100]);
    assert_eq!(mask(&folder, "--exclude crawl"), [0, 0, 0, 0, 0, 0, 0, 0, 100, 100, 0, 100]);
    assert_eq!(mask(&folder, "--format nav2-speed"), [25, 25, 25, 0, 0, 0, 0, 0, 1, 1, 0, 0]);
}

#[test]
fn a_mask_needs_a_map_and_replaces_no_other_image() {
    let folder = lab();
    fs::write(folder.path().join("other.pgm"), "another map").unwrap();
    let refusals = [
        ("door.toml --out mask.yaml", "imports a ROS map"),
        ("lab.toml --out lab.yaml", "is a source"),
        ("lab.toml --out lab.yml", "lab.pgm: is a source"),
        ("lab.toml --out other.yaml", "other.pgm: exists already"),
        ("lab.toml --out new.pgm --format nav2-speed", "name its .yaml file"),
    ];
    for (arguments, words) in refusals {
        let done = run(folder.path(), &format!("bake {arguments}"));
        assert!(done.status == 2 && done.errors.contains(words), "{arguments}: {}", done.errors);
    }
    assert_eq!(fs::read(folder.path().join("other.pgm")).unwrap(), b"another map");
}
