//! Speaking an engine's own terms.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use super::{answer, run};

/// Two floors at height 3, with a gap from x = 9 to 11 between them.
const FLOORS: &str =
    "v 1 3 2\nv 1 3 6\nv 9 3 6\nv 9 3 2\nf 1 2 3 4\nv 11 3 2\nv 11 3 6\nv 15 3 6\nv 15 3 2\nf 5 6 7 8\n";

fn folder_of(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[test]
fn points_are_given_and_printed_in_the_engine_s_axes() {
    let folder = folder_of(&[("level.obj", FLOORS), ("routes.jsonl", r#"{"from": [2, -4, 3], "to": [8, -5]}"#)]);
    let path = answer(&folder, "path level.obj --space z-up --queries routes.jsonl", 0);
    assert_eq!(path["points"], json!([[2.0, -4.0, 3.0], [8.0, -5.0, 3.0]]));

    let why = answer(&folder, "explain level.obj --space unreal --from 2,4,3 --to 13,4,3", 1);
    assert!((why["at"][0].as_f64().unwrap() - 10.0).abs() < 0.1 && why["at"][2] == 3.0, "{why}");
    let said = run(folder.path(), "explain level.obj --space unity --from -2,3,4 --to -13,3,4").out;
    assert!(said.contains("Look at (-10.00, 3.00, "), "{said}");
}

#[test]
fn an_export_for_unity_is_mirrored_and_is_still_its_level() {
    let folder = folder_of(&[("level.obj", FLOORS)]);
    for file in ["mesh.bin", "mesh.json"] {
        answer(&folder, &format!("bake level.obj --max-jump 2.5 --space unity --out {file}"), 0);
        let mesh = navscope::NavMesh::load(folder.path().join(file)).unwrap();
        assert_eq!(mesh.verify(), []);
        assert_eq!(mesh.find_path([-2.0, 3.0, 4.0], [-13.0, 3.0, 4.0]).status, navscope::Status::Complete);
        for flag in ["", "--space unity"] {
            let path = answer(&folder, &format!("path {file} {flag} --from -2,3,4 --to -8,3,5"), 0);
            assert_eq!(path["points"], json!([[-2.0, 3.0, 4.0], [-8.0, 3.0, 5.0]]));
            answer(&folder, &format!("diff {file} level.obj --max-jump 2.5 {flag}"), 0);
        }
    }
}

/// A wall across a floor at x = 10, with a door of some width in its middle.
fn rooms(door: f64) -> String {
    let [near, far] = [5.0 - door / 2.0, 5.0 + door / 2.0];
    format!(
        "floor = [{{ polygon = [[0, 0], [20, 0], [20, 10], [0, 10]] }}]\n\
        obstacle = [{{ wall = {{ points = [[10, 0], [10, {near}]], thickness = 0.4 }} }},\n\
        {{ wall = {{ points = [[10, {far}], [10, 10]], thickness = 0.4 }} }}]\n"
    )
}

#[test]
fn a_game_s_mesh_is_explained_by_its_level() {
    let (narrow, wide) = (rooms(0.9), rooms(1.2));
    let both = "import = [{ path = 'game.bin' }, { path = 'wide.toml' }]";
    let folder = folder_of(&[("narrow.toml", &narrow), ("wide.toml", &wide), ("both.toml", both)]);
    answer(&folder, "bake narrow.toml --out game.bin", 0);
    for file in ["game.bin --level wide.toml", "both.toml"] {
        let why = answer(&folder, &format!("explain {file} --from 1,1 --to 19,1"), 1);
        let [x, z] = [0, 2].map(|axis| why["at"][axis].as_f64().unwrap());
        assert!(
            why["message"]
                .as_str()
                .unwrap()
                .starts_with("The level lets this agent through here, and the mesh does not.")
        );
        assert!((x - 10.0).hypot(z - 5.0) < 0.5, "{why}");
        assert_eq!(answer(&folder, &format!("bake {file}"), 0)["islands"], 2);
    }
    let why = answer(&folder, "explain game.bin --level narrow.toml --from 1,1 --to 19,1", 1);
    assert!(why["cause"] == "too_narrow" && why["max_radius"].is_null(), "{why}");
    assert!(why["message"].as_str().unwrap().starts_with("The level has no way for this agent either."));
    assert_eq!(run(folder.path(), "bake wide.toml --level narrow.toml").status, 2);
}
