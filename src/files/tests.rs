//! Files as the first release saved them. They are never edited, and every later release must open them whole.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::files::save_scene;
use crate::{NavMesh, Point, Scene, Status, World};

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/release/v1").join(name)
}

/// Whether `whole` has every key of `part`, with the same value.
pub fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(_), Value::Object(keys)) => keys.iter().all(|(key, value)| holds(&whole[key], value)),
        (Value::Array(all), Value::Array(items)) => {
            all.len() == items.len() && all.iter().zip(items).all(|(whole, part)| holds(whole, part))
        }
        (Value::Number(a), Value::Number(b)) => (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 1e-6,
        _ => whole == part,
    }
}

fn keys_of(file: &Path) -> Value {
    let text = std::fs::read_to_string(file).unwrap();
    serde_json::from_str(&text).unwrap_or_else(|_| toml::from_str(&text).unwrap())
}

#[test]
fn every_key_of_a_version_1_scene_is_read_and_saved_again() {
    let folder = tempfile::tempdir().unwrap();
    for entry in std::fs::read_dir(fixture("")).unwrap().map(Result::unwrap) {
        std::fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    for name in ["flat.toml", "heights.json", "terrain.toml", "dungeon.toml", "finished.toml"] {
        let again = folder.path().join("again.json");
        save_scene(&Scene::open(folder.path().join(name)).unwrap(), None, &again).unwrap();
        assert!(holds(&keys_of(&again), &keys_of(&fixture(name))), "{name}: {}", keys_of(&again));
    }
}

#[test]
fn a_version_1_scene_still_means_the_same_ground() {
    let areas = [("flat.toml", 587.8), ("heights.json", 266.0), ("finished.toml", 160.0)];
    for (name, area) in areas {
        let scene = Scene::open(fixture(name)).unwrap();
        let mesh = scene.bake().unwrap();
        assert!((mesh.area() / area - 1.0).abs() < 0.02, "{name}: {}", mesh.area());
        for (_, probe) in scene.probes.iter() {
            assert_eq!(mesh.find_path(probe.from, probe.to).status == Status::Complete, probe.reachable, "{name}");
        }
    }
    // A seed is all that such a file holds of its world, so the generators may not change.
    for (name, area) in [("terrain.toml", 2170.5), ("dungeon.toml", 639.5)] {
        let mut scene = Scene::open(fixture(name)).unwrap();
        scene.settings.bounds = Some([[0.0; 2], [48.0; 2]]);
        let mesh = World::new(&scene).unwrap().mesh();
        assert!((mesh.area() / area - 1.0).abs() < 0.01, "{name}: {}", mesh.area());
    }
}

#[test]
fn a_version_1_mesh_is_loaded_whole() {
    let folder = tempfile::tempdir().unwrap();
    for (name, goal) in [("flat.mesh.json", Point::plan(50.0, 2.0)), ("heights.mesh.json", Point::plan(18.0, 8.0))] {
        let (mesh, again) = (NavMesh::load(fixture(name)).unwrap(), folder.path().join(name));
        mesh.export(&again).unwrap();
        assert!(holds(&keys_of(&again), &keys_of(&fixture(name))), "{name}");
        assert_eq!(
            mesh.find_path(Point::plan(1.0, if mesh.relief.is_some() { -4.0 } else { 18.0 }), goal).link_legs.len(),
            1
        );
    }
}
