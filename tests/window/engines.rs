//! An engine's axes and costs, and a game's own mesh.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::driver::Window;
use super::{ROOMS, rooms};

#[test]
#[ignore = "needs Xvfb"]
fn a_point_is_typed_in_the_axes_that_were_chosen() {
    let (window, _, _folder) = rooms();
    for (axes, typed, meant) in [("unity", "-3, 5", [3.0, 5.0]), ("z-up", "4, -6", [4.0, 6.0])] {
        for name in ["View menu", "Axes", axes, "start"] {
            window.click(name);
        }
        assert_eq!(window.retype(typed)["ends"][0], json!(meant), "{axes}");
        window.key("Return");
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn the_cost_that_is_shown_is_saved_and_exported() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("rooms.toml");
    let mud = "[[area]]\nname = 'mud'\ncost = 2\nbox = { center = [4, 5], size = [2, 2] }";
    fs::write(&file, format!("{ROOMS}\n{mud}\n")).unwrap();
    let window = Window::open(folder.path(), Some(&file));
    window.click("cost of mud");
    window.retype("5");
    assert_eq!(window.key("Return")["unsaved"], true);
    window.key("ctrl+s");
    for name in ["File menu", "Export mesh", "navscope JSON"] {
        window.click(name);
    }
    window.choose("out.json");
    window.until("the export", |_| folder.path().join("out.json").exists());

    let exported = fs::read(folder.path().join("out.json")).unwrap();
    let saved = navscope::Scene::open(&file).unwrap().bake().unwrap().to_bytes();
    for mesh in [exported, saved] {
        assert_eq!(serde_json::from_slice::<Value>(&mesh).unwrap()["areas"], json!([{"name": "mud", "cost": 5.0}]));
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn a_stale_mesh_over_its_level_is_blamed_at_the_door() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("shut.toml"), ROOMS.replace("4.4", "5.5")).unwrap();
    fs::write(folder.path().join("rooms.toml"), ROOMS).unwrap();
    let mut bake = Command::new(env!("CARGO_BIN_EXE_navscope"));
    assert!(
        bake.current_dir(&folder).args(["bake", "shut.toml", "--out", "game.bin"]).output().unwrap().status.success()
    );

    let window = Window::open(folder.path(), Some(&folder.path().join("game.bin")));
    window.click_place([2.0, 5.0], "1");
    assert_eq!(window.click_place([18.0, 5.0], "3")["status"], "partial");
    window.click("File menu");
    window.click("Show over its level…");
    window.choose("rooms.toml");
    let is_blamed = |state: &Value| state["message"].as_str().is_some_and(|it| it.contains("the mesh does not"));
    let state = window.until("the level's answer", is_blamed);
    assert_eq!(state["status"], "partial", "paths are still the mesh's");
    assert!((state["at"][0].as_f64().unwrap() - 10.0).abs() < 1.0, "{state}");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_weld_closes_the_crack_in_a_triangulation() {
    let folder = tempfile::tempdir().unwrap();
    let deck = |from: f64, to: f64| format!("v {from} 0 0\nv {from} 0 8\nv {to} 0 8\nv {to} 0 0\nf -4 -3 -2 -1\n");
    let file = folder.path().join("triangles.obj");
    fs::write(&file, format!("o navmesh\n{}{}", deck(0.0, 8.0), deck(8.01, 16.0))).unwrap();
    let window = Window::open(folder.path(), Some(&file));
    assert_ne!(window.state()["defects"], 0);
    window.click("Level");
    window.click("Weld");
    window.retype("0.05");
    window.key("Return");
    window.until("a sound mesh", |state| state["defects"] == 0);
}
