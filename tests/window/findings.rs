//! The Findings drawer, the card that says why there is no path, and stuck agents.

use serde_json::{Value, json};

use super::driver::numbers;
use super::{built_in, rooms};

#[test]
#[ignore = "needs Xvfb"]
fn each_finding_is_visited_and_mended_until_the_level_is_whole_and_exported() {
    let (window, folder) = built_in("Quarry");
    let before = window.click("Findings");
    assert_eq!(before["findings"].as_array().unwrap().len(), 2, "{before}");
    let row = |state: &Value, trouble: &str| {
        let position = state["findings"].as_array().unwrap().iter().position(|it| it == trouble).unwrap();
        format!("finding {}", position + 1)
    };
    let visited = window.click(&row(&before, "CutOff"));
    assert_ne!(visited["target"], before["target"]);
    assert_eq!(visited["length"], before["length"], "the user's own route stays");
    window.click("save report");
    window.choose("findings.html");
    window.until("the report", |_| folder.path().join("findings.html").exists());
    let state = window.click("fix");
    assert_eq!(state["findings"], json!(["Trap"]));

    let state = window.click(&row(&state, "Trap"));
    assert!(state["ceiling"].is_null() || state["ceiling"].as_f64().unwrap() > 0.0, "the step is left standing");
    let state = window.click("link fix");
    assert!(state["controls"]["all well"].is_array() && state["links"].as_u64() > before["links"].as_u64(), "{state}");

    ["File menu", "Export mesh", "navscope JSON"].into_iter().for_each(|name| _ = window.click(name));
    window.choose("out.json");
    window.until("the export", |_| folder.path().join("out.json").exists());
}

#[test]
#[ignore = "needs Xvfb"]
fn the_card_folds_and_keeps_off_its_own_place() {
    let (window, _, _folder) = rooms();
    window.drag(window.control("Radius slider", 0.25), window.control("Radius slider", 0.8));
    let card = |name: &str| numbers::<4>(&window.state()["controls"][name]);
    let under_the_card = [window.place([10.0, 5.0])[0], card("fix")[1] - 10.0];
    window.move_to(window.place([10.0, 5.0]));
    window.send(&["mousedown", "2"]);
    window.move_to(under_the_card);
    window.send(&["mouseup", "2"]);
    assert!(card("fix")[3] < window.place([10.0, 5.0])[1] - 100.0, "it has moved to the top");
    let state = window.click("fold");
    assert!(state["controls"]["fix"].is_null() && state["controls"]["no path"].is_array());
}

#[test]
#[ignore = "needs Xvfb"]
fn zooming_to_a_low_beam_leaves_the_beam_standing() {
    let folder = tempfile::tempdir().unwrap();
    let deck =
        |[x0, x1]: [u8; 2], y: f64| format!("v {x0} {y} 0\nv {x0} {y} 4\nv {x1} {y} 4\nv {x1} {y} 0\nf -4 -3 -2 -1\n");
    let level = [deck([0, 20], 0.0), deck([9, 11], 1.5), deck([0, 20], 6.0)].concat();
    std::fs::write(folder.path().join("beam.obj"), level).unwrap();
    let scene = "agent.radius = 0.3\nimport = [{ path = 'beam.obj' }]\nprobe = [{ from = [2, 0, 2], to = [18, 0, 2] }]";
    std::fs::write(folder.path().join("beam.toml"), scene).unwrap();
    let window = super::Window::open(folder.path(), Some(&folder.path().join("beam.toml")));
    let state = window.click("zoom to the place");
    assert_eq!(state["cause"], "too_low");
    assert!((1.8..6.0).contains(&state["ceiling"].as_f64().unwrap()), "the roof is cut away, and no more: {state}");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_stuck_agent_has_a_trail_a_cause_and_a_fix_and_the_camera_follows_it() {
    let (window, _, _folder) = rooms();
    window.drag(window.control("Radius slider", 0.25), window.control("Radius slider", 0.8));
    window.click("Crowd tool");
    window.click("Agents");
    window.retype("1");
    window.key("Return");
    window.click_place([1.5, 1.5], "1");
    window.click_place([18.0, 8.0], "3");
    window.until("the cause", |state| state["cause"] == "too_narrow" && state["crowd"]["trail"].as_u64() > Some(10));
    window.click("follow");
    window.click("fix");
    window.click_place([12.0, 5.0], "3");
    window.until("the camera go through the door", |state| numbers::<2>(&state["center"])[0] > 11.0);
}

/// The depot is 25 times too large, and is parted by a door, a fence, a low barrier and a tower with a ladder.
#[test]
#[ignore = "needs Xvfb"]
fn a_bare_fbx_is_scaled_mended_and_exported_as_one_connected_detour_mesh() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("depot.fbx");
    std::fs::write(&file, include_bytes!("../fixtures/depot.fbx")).unwrap();
    let window = super::Window::open(folder.path(), Some(&file));
    window.click("level scale");
    window.retype("0.04");
    window.key("Return");
    window.until("the level at its true size", |state| state["area"].as_f64().is_some_and(|area| area < 224.0));
    assert!(window.click("size is right")["controls"]["level scale"].is_null());
    assert!(window.click("Level")["controls"]["swatch Material_31"].is_array());

    window.click("start");
    window.retype("2, 0, 4");
    window.key("Return");
    window.click("Findings");
    for (goal, fix) in [("12, 0, 4", "mark fix"), ("17, 0, 4", "link fix"), ("22, 0, 4", "crouch fix")] {
        window.click("goal");
        window.retype(goal);
        window.key("Return");
        assert_eq!(window.click(fix)["status"], "complete", "{fix}");
    }
    assert!(window.state()["controls"]["all well"].is_array(), "{}", window.state());

    ["File menu", "Export mesh", "Detour navmesh set"].into_iter().for_each(|name| _ = window.click(name));
    window.choose("depot.bin");
    window.until("the export", |_| folder.path().join("depot.bin").exists());
    let mut path = std::process::Command::new(env!("CARGO_BIN_EXE_navscope"));
    path.args(["path", "depot.bin", "--from", "2,0,4", "--to", "26,4,4"]).current_dir(folder.path());
    assert!(path.output().unwrap().status.success());
    assert_eq!(path.args(["--exclude", "crouch"]).output().unwrap().status.code(), Some(1));
}
