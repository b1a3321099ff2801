//! Exports that follow their level, and masks.

use std::fs;
use std::path::Path;

use super::driver::Window;
use super::editing::tiled_map;
use super::{ROOMS, open};

fn export(window: &Window, menu: &str, format: &str, name: &str) {
    window.click("File menu");
    window.click(menu);
    window.click(format);
    window.choose(name);
}

fn area_of(mesh: &Path) -> f64 {
    navscope::NavMesh::load(mesh).unwrap().area()
}

#[test]
#[ignore = "needs Xvfb"]
fn an_export_follows_its_level_once_it_is_asked_to_and_after_a_restart() {
    let (mut window, file, folder) = open("map.tmj", &tiled_map());
    let scene = folder.path().join("map.tscn");
    let is_current = |state: &serde_json::Value| {
        state["busy"] == false && (area_of(&scene) / state["area"].as_f64().unwrap() - 1.0).abs() < 1e-4
    };
    export(&window, "Export mesh", "Godot 2D scene", "map.tscn");
    let first =
        window.until("the export", |state| state["controls"]["Keep it up to date"].is_array() && is_current(state));
    window.click("Keep it up to date");
    fs::write(&file, tiled_map().replacen("0,0,0,0,1", "0,0,0,1,1", 4)).unwrap();
    let second = window.until("the second export", |state| state["area"] != first["area"] && is_current(state));

    window.post(&["key", "ctrl+q"]);
    assert!(window.has_quit());
    fs::write(&file, tiled_map()).unwrap();
    let window = Window::open(folder.path(), None);
    window.until("the third export", |state| state["title"] == "map.tmj" && is_current(state));

    window.click("File menu");
    window.click("Keep map.tscn up to date");
    window.key("Escape");
    fs::write(&file, tiled_map().replacen("0,0,0,0,1", "0,0,0,1,1", 4)).unwrap();
    let state = window.until("the reload", |state| state["area"] == second["area"] && state["busy"] == false);
    assert!(!is_current(&state), "it no longer follows");
}

#[test]
#[ignore = "needs Xvfb"]
fn exports_are_never_rewritten_from_a_map_without_its_edits() {
    let (window, file, folder) = open("map.tmj", &tiled_map());
    let exports = ["map.tscn", "map.obj"].map(|name| folder.path().join(name));
    let contents = || exports.each_ref().map(|path| fs::read(path).unwrap());
    window.click("Edit tool");
    window.click("Box");
    window.drag(window.place([312.0, 48.0]), window.place([408.0, 144.0]));
    for (format, name) in [("Godot 2D scene", "map.tscn"), ("OBJ", "map.obj")] {
        export(&window, "Export mesh", format, name);
        window.click("Keep it up to date");
    }
    let settings = || fs::read_to_string(folder.path().join("navscope/settings.json")).unwrap_or_default();
    window.until("the settings", |_| settings().matches("map.obj").count() == 2);
    let edited = contents();
    drop(window);

    fs::write(&file, tiled_map().replacen("0,0,0,0,1", "0,0,0,1,1", 4)).unwrap();
    let mut window = Window::open(folder.path(), None);
    window.control("Recover", 0.5);
    assert!(contents() == edited, "nothing is written before the answer");
    let recovered = window.click("Recover")["area"].as_f64().unwrap();
    assert!(exports.iter().all(|export| (area_of(export) / recovered - 1.0).abs() < 1e-4));

    window.key("ctrl+s");
    window.choose("map.toml");
    window.post(&["key", "ctrl+q"]);
    assert!(window.has_quit());
    let saved = contents();
    fs::write(&file, tiled_map()).unwrap();
    let state = Window::open(folder.path(), Some(&file)).state();
    assert!(contents() == saved && state["notice"].as_str().unwrap().contains("map.toml"), "{state}");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_follower_keeps_its_profile_and_what_it_leaves_out() {
    let more = "[agents.ogre]\nradius = 1\n[[area]]\nname = 'pit'\nbox = { center = [4.5, 5], size = [2, 2] }\n";
    let (mut window, file, folder) = open("rooms.toml", &format!("{ROOMS}{more}"));
    let mesh = folder.path().join("ogre.json");
    for control in ["profile", "ogre", "allow pit", "File menu", "Export mesh", "Leave out shut", "navscope JSON"] {
        window.click(control);
    }
    window.choose("ogre.json");
    let whole = window.click("Keep it up to date")["area"].as_f64().unwrap();
    assert!((area_of(&mesh) - (whole - 4.0)).abs() < 1e-6);
    window.post(&["key", "ctrl+q"]);
    assert!(window.has_quit());

    fs::write(&file, format!("{ROOMS}{}", more.replace("[2, 2]", "[3, 2]"))).unwrap();
    let window = Window::open(folder.path(), None);
    window.until("the export", |state| state["radius"] == 0.3 && (area_of(&mesh) - (whole - 6.0)).abs() < 1e-6);
}

#[test]
#[ignore = "needs Xvfb"]
fn what_is_drawn_on_a_robot_s_map_becomes_a_keep_out_mask() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("lab.yaml");
    fs::write(folder.path().join("lab.pgm"), format!("P2 20 10 255 {}", "254 ".repeat(200))).unwrap();
    fs::write(&file, "image: lab.pgm\nresolution: 0.25\norigin: [-1.1, 2.0, 0]\n").unwrap();
    let window = Window::open(folder.path(), Some(&file));
    window.click("Edit tool");
    window.click("Box");
    window.drag(window.place([-0.58, 2.27]), window.place([0.17, 2.73]));
    export(&window, "Export mask", "Nav2 keep-out mask", "keepout");
    window.until("the mask", |state| state["controls"]["Keep it up to date"].is_array());

    let image = fs::read(folder.path().join("keepout.pgm")).unwrap();
    let black: Vec<usize> = (0..200).filter(|&pixel| image[image.len() - 200 + pixel] == 0).collect();
    assert_eq!(black, [142, 143, 144, 162, 163, 164]);
    assert!(fs::read_to_string(folder.path().join("keepout.yaml")).unwrap().contains("origin: [-1.1, 2.0, 0.0]"));
}
