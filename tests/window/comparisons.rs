//! The side panel, and Before / after.

use std::fs;

use serde_json::Value;

use super::driver::numbers;
use super::{ROOMS, built_in, rooms};

#[test]
#[ignore = "needs Xvfb"]
fn the_agent_the_path_the_main_layers_and_the_bake_fit_and_the_panel_keeps_its_width() {
    for name in ["Office", "Quarry"] {
        let (window, _folder) = built_in(name);
        let state = window.state();
        let [left, _, _, bottom] = numbers(&state["canvas"]);
        for control in ["Radius", "goal", "Raw triangles layer", "Funnel path layer", "Tile size", "keep"] {
            let [_, top, right, low] = numbers(&state["controls"][control]);
            assert!(top > 0.0 && low < bottom && right < left && bottom < 720.0, "{name}: {control}");
        }
        window.click("More layers");
        window.click("Radius");
        window.retype("1.23456789");
        assert_eq!(window.key("Return")["canvas"], state["canvas"], "{name}");
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn one_control_compares_paths_bakes_agents_and_files() {
    let (window, file, folder) = rooms();
    let compare = |what: &str| {
        window.click("Before / after");
        window.click(what)
    };
    let lost = |state: Value| state["lost"].as_f64().unwrap();
    window.click_place([2.0, 1.0], "1");
    window.click_place([18.0, 1.0], "3");
    assert!(compare("A* node path and funnel path")["panes"][1].is_string());
    window.key("ctrl+e");
    window.choose("view.svg");
    let picture = fs::read_to_string(folder.path().join("view.svg")).unwrap();
    let length = |words: &str| picture.split_once(words).unwrap().1[..5].parse::<f64>().unwrap();
    assert!(length("Before: A* node path ") > length("After: funnel path ") + 0.1);
    assert!([">rooms.toml<", "Agent: radius 0.3", ">Funnel path<"].iter().all(|words| picture.contains(words)));

    assert_eq!(lost(compare("An earlier bake")), 0.0);
    assert!(lost(window.click("Radius slider")) > 5.0);
    window.key("ctrl+z");

    fs::write(folder.path().join("open.toml"), ROOMS.replace("4.4", "2.4")).unwrap();
    compare("Another file");
    window.choose("open.toml");
    let gone = lost(window.until("the difference", |state| state["lost"].as_f64().is_some_and(|lost| lost > 0.0)));
    assert!((gone - 2.0 * 2.6).abs() < 0.01, "the wall is 2 longer, and 2 thick with a margin on each side: {gone}");

    let before = window.click("differences");
    assert_ne!(window.click("difference 1")["center"], before["center"]);

    window.click("stop comparing");
    fs::write(&file, format!("{ROOMS}\n[agents.mouse]\nradius = 0\n")).unwrap();
    window.until("the reload", |state| state["notice"].is_string());
    let area = window.state()["area"].as_f64().unwrap();
    assert!((lost(compare("Another agent")) - (200.0 - 2.0 * 8.8 - area)).abs() < 0.01);
}
