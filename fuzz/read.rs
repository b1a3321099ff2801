//! Opens each input as the file that `SAMPLE` names, beside the other samples.

#![no_main]

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use navscope::{NavMesh, Scene};

struct Bench {
    folder: tempfile::TempDir,
    sample: PathBuf,
}

static BENCH: LazyLock<Bench> = LazyLock::new(|| {
    let (folder, name) = (tempfile::tempdir().unwrap(), std::env::var("SAMPLE").expect("SAMPLE names a sample"));
    for sample in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/samples")).unwrap().flatten() {
        fs::copy(sample.path(), folder.path().join(sample.file_name())).unwrap();
    }
    // By way of a scene, since a bare 3D level is baked to choose its agent.
    fs::write(folder.path().join("opener.toml"), format!("[[import]]\npath = '{name}'")).unwrap();
    Bench { sample: folder.path().join(name), folder }
});

/// A finished mesh is never baked, so its faults reach the searches and the writers.
fn use_as_it_is(path: &Path) {
    let Ok(mesh) = NavMesh::load(path) else { return };
    mesh.verify();
    if let Some((from, to)) = mesh.random_point(1).zip(mesh.random_point(2)) {
        mesh.find_path(from.position, to.position);
        mesh.with_landmarks().find_path(from.position, to.position);
    }
    for name in ["out.glb", "out.tscn"] {
        mesh.export(BENCH.folder.path().join(name)).unwrap();
    }
    // A mesh may not fit Detour's tiles.
    mesh.export(BENCH.folder.path().join("out.bin")).ok();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    fs::write(&BENCH.sample, bytes).unwrap();
    if Scene::open(BENCH.folder.path().join("opener.toml")).is_ok() {
        use_as_it_is(&BENCH.sample);
    }
});
