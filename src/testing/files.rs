//! Opening files that a test has spelt out.

use std::fs;

use glam::DVec2;

use super::scenes::on_mesh;
use crate::{FileError, NavMesh, Scene};

/// Opens the first of `files`, for an agent with no radius.
pub fn opened(files: &[(&str, &[u8])]) -> Result<Scene, FileError> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let mut scene = Scene::open(folder.path().join(files[0].0))?;
    scene.agent.radius = 0.0;
    Ok(scene)
}

fn opened_texts(files: &[(&str, &str)]) -> Result<Scene, FileError> {
    opened(&files.iter().map(|(name, text)| (*name, text.as_bytes())).collect::<Vec<_>>())
}

pub fn baked(files: &[(&str, &str)]) -> NavMesh {
    opened_texts(files).unwrap().bake().unwrap()
}

/// By way of a scene that imports the first file with more `keys`.
pub fn imported(keys: &str, files: &[(&str, &str)]) -> NavMesh {
    baked(&[&[("scene.toml", &*format!("[[import]]\npath = '{}'\n{keys}", files[0].0))], files].concat())
}

#[track_caller]
pub fn assert_refused(files: &[(&str, &str)], words: &str) {
    let message = opened_texts(files).map(drop).expect_err(words).to_string();
    assert!(message.contains(words) && message.contains(files[0].0), "{message}");
}

#[track_caller]
pub fn assert_ground(mesh: &NavMesh, free: &[[f64; 2]], blocked: &[[f64; 2]]) {
    free.iter().for_each(|&at| assert!(on_mesh(mesh, DVec2::from(at)), "{at:?} is blocked"));
    blocked.iter().for_each(|&at| assert!(!on_mesh(mesh, DVec2::from(at)), "{at:?} is free"));
}

/// Slanted walls grow by a few lattice steps, and curves by more.
#[track_caller]
pub fn assert_area(mesh: &NavMesh, area: f64, slack: f64) {
    assert!((mesh.area() - area).abs() <= slack, "the area is {}, not {area}", mesh.area());
}
