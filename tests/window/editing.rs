//! Drawing a level, and the Level drawer.

use std::fs;

use serde_json::json;

use super::{built_in, is_near, rooms};

#[test]
#[ignore = "needs Xvfb"]
fn a_level_is_drawn_from_nothing_with_the_tool_staying_chosen() {
    let (window, _, folder) = rooms();
    window.key("ctrl+n");
    let floor = window.click("Box")["area"].as_f64().unwrap();
    for x in [4.0, 10.0, 16.0] {
        window.drag(window.place([x, 12.0]), window.place([x + 2.0, 14.0]));
    }
    window.key("F2");
    window.send(&["type", "pillar"]);
    assert_eq!(window.key("Return")["pieces"], 4);
    let with_boxes = window.state()["area"].as_f64().unwrap();

    window.click("Hole");
    window.drag(window.place([22.0, 3.0]), window.place([24.0, 5.0]));
    let state = window.key("Return");
    assert!(is_near(&state["area"], with_boxes - (floor - with_boxes) / 3.0), "it takes as much as a box: {state}");
    window.key("ctrl+s");
    window.choose("new.toml");
    window.until("the save", |state| state["title"] == "new.toml");
    let saved = fs::read_to_string(folder.path().join("new.toml")).unwrap();
    assert!(saved.contains("name = \"pillar\"") && saved.contains("holes"), "{saved}");
}

#[test]
#[ignore = "needs Xvfb"]
fn several_shapes_are_selected_copied_and_pasted() {
    let (window, _, _folder) = rooms();
    window.click("Edit tool");
    window.click_place([10.0, 2.0], "1");
    window.send(&["keydown", "shift"]);
    window.click_place([10.0, 8.0], "1");
    assert_eq!(window.send(&["keyup", "shift"])["selected"], 2);
    window.key("ctrl+c");
    window.move_to(window.place([15.0, 5.0]));
    let state = window.key("ctrl+v");
    assert_eq!((&state["pieces"], &state["selected"]), (&json!(5), &json!(2)));

    window.key("Escape");
    window.drag(window.place([8.0, -0.4]), window.place([17.0, 4.9]));
    assert_eq!(window.state()["selected"], 2);
    assert_eq!(window.key("Delete")["pieces"], 3);
    window.click("Level");
    assert_eq!(window.click("row south wall")["selected"], 1);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_part_is_found_in_the_list_or_the_view_and_marked() {
    let (window, _folder) = built_in("Quarry");
    window.click("Level");
    window.click("filter");
    let state = window.retype("STOR");
    assert!(state["controls"]["row store"].is_array() && state["controls"]["row yard"].is_null(), "{state}");
    assert!(window.click("row store")["part"].as_str().unwrap().contains("store"));

    window.click("Edit tool");
    window.move_to(window.point([18.0, 0.0, 21.0]));
    let state = window.send(&["click", "1"]);
    assert!(state["part"].as_str().unwrap().contains("yard"), "{state}");
    assert!(window.click("Unwalkable")["area"].as_f64().unwrap() < state["area"].as_f64().unwrap() / 2.0);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_material_is_left_out_and_taken_again_with_its_mark() {
    let (window, _folder) = built_in("Quarry");
    window.click("Level");
    window.click("filter");
    let whole = window.retype("water")["area"].clone();
    window.click("material water");
    window.until("another mesh", |state| state["area"] != whole);
    window.click("material water");
    window.until("the first mesh", |state| state["area"] == whole && state["unsaved"] == false);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_level_is_read_as_the_navmesh_that_it_holds() {
    let folder = tempfile::tempdir().unwrap();
    let deck = |side: u8| format!("v 0 0 0\nv 0 0 {side}\nv {side} 0 {side}\nv {side} 0 0\nf -4 -3 -2 -1\n");
    let file = folder.path().join("both.obj");
    fs::write(&file, format!("o level\n{}o navmesh\n{}", deck(20), deck(7))).unwrap();
    let window = super::Window::open(folder.path(), Some(&file));
    window.click("Level");
    window.click("as mesh");
    window.until("only the navmesh", |state| state["area"] == 49.0);
}
