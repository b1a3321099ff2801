//! Drawing a level, and the Level drawer.

use std::fs;

use serde_json::json;

use super::driver::{Window, numbers};
use super::{ROOMS, built_in, is_near, open, rooms};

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
    let window = Window::open(folder.path(), Some(&file));
    window.click("Level");
    window.click("as mesh");
    window.until("only the navmesh", |state| state["area"] == 49.0);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_hole_is_selected_moved_and_deleted_as_one_thing() {
    let (window, file, _folder) = rooms();
    let whole = window.click("Edit tool")["area"].clone();
    window.click("Hole");
    window.drag(window.place([2.0, 1.5]), window.place([4.0, 3.0]));
    window.key("Escape");
    let holed = window.key("Escape")["area"].as_f64().unwrap();

    let state = window.drag(window.place([3.0, 2.0]), window.place([15.0, 7.0]));
    assert!(is_near(&state["area"], holed), "{state}");
    window.key("ctrl+s");
    let saved = fs::read_to_string(&file).unwrap();
    assert!(saved.contains("[[14, 6.5], [16, 6.5], [16, 8], [14, 8]]") && saved.contains("[20, 10]"), "{saved}");

    window.click_place([16.0, 8.0], "1");
    let state = window.key("Delete");
    assert!(state["area"] == whole && state["pieces"] == 3, "{state}");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_room_is_drawn_and_given_a_door_of_a_typed_width() {
    let (window, file, _folder) = rooms();
    window.click_place([15.0, 5.0], "3");
    window.click_place([2.0, 5.0], "1");
    window.click("Edit tool");
    window.click("Wall");
    for corner in [[13.0, 2.0], [18.0, 2.0], [18.0, 8.0], [13.0, 8.0], [13.0, 2.0]] {
        window.click_place(corner, "1");
    }
    let state = window.click("Door");
    assert!(state["status"] == "partial" && state["controls"]["no path"].is_array(), "{state}");
    assert!(state["controls"]["add link"].is_null(), "the card is folded");
    assert!(window.click("fold")["controls"]["add link"].is_array());

    window.click("door width");
    window.retype("1");
    window.key("Return");
    let state = window.click_place([13.0, 5.0], "1");
    assert!(state["status"] == "complete" && state["pieces"] == 4, "{state}");
    window.key("ctrl+s");
    let saved = fs::read_to_string(file).unwrap();
    assert!(saved.contains("[[13, 4.5], [13, 2], [18, 2], [18, 8], [13, 8], [13, 5.5]]"), "{saved}");
}

#[test]
#[ignore = "needs Xvfb"]
fn in_3d_a_door_is_cut_in_the_wall_that_is_seen() {
    let wall = |z: u8| format!("[[obstacle]]\nwall = {{ points = [[0, {z}], [20, {z}]], thickness = 0.2 }}\n");
    let floor = "[[floor]]\nbox = { center = [10, 5], size = [20, 10] }\n";
    let (window, file, _folder) = open("walls.toml", &[floor, &wall(4), &wall(6)].concat());
    window.key("t");
    window.click("Edit tool");
    window.click("Door");
    window.move_to(window.point([10.0, 1.5, 6.1]));
    window.send(&["click", "1"]);
    window.key("ctrl+s");
    let saved = fs::read_to_string(file).unwrap();
    assert!(saved.contains(&wall(4)) && saved.matches("wall =").count() == 3, "{saved}");
}

/// 20 by 10 tiles of 24 pixels, with a wall down column 10 and a crate at (3, 3).
pub fn tiled_map() -> String {
    let walls: Vec<u8> = (0..200).map(|cell| u8::from(cell % 20 == 10 || cell == 63)).collect();
    let tileset = json!({"firstgid": 1, "name": "tiles", "tilewidth": 24, "tileheight": 24, "tilecount": 1});
    let layer = json!({"type": "tilelayer", "name": "walls", "width": 20, "height": 10, "data": walls});
    json!({"width": 20, "height": 10, "tilewidth": 24, "tileheight": 24, "tilesets": [tileset], "layers": [layer]})
        .to_string()
}

#[test]
#[ignore = "needs Xvfb"]
fn a_floor_or_a_door_erases_an_import_and_snaps_to_its_tiles() {
    let (window, file, _folder) = open("map.tmj", &tiled_map());
    window.click_place([400.0, 120.0], "3");
    let before = window.click_place([30.0, 120.0], "1");
    assert!(before["status"] == "partial" && before["pointer"].as_str().unwrap().contains(" y "), "{before}");
    window.click("Edit tool");
    window.click("Floor");
    window.drag(window.place([68.0, 75.0]), window.place([99.0, 92.0]));
    let cleared = window.state()["area"].as_f64().unwrap();
    assert!(cleared > before["area"].as_f64().unwrap() + 24.0 * 24.0);
    assert_eq!(window.click("erases")["area"], before["area"]);
    window.click("erases");

    window.click("Door");
    assert_eq!(window.click_place([250.0, 130.0], "1")["status"], "complete");
    window.key("ctrl+s");
    window.choose("map.toml");
    window.until("the save", |state| state["title"] == "map.toml");
    let saved = fs::read_to_string(file.with_extension("toml")).unwrap();
    assert!(saved.contains("center = [84, 84], size = [24, 24]") && saved.contains("erases = true"), "{saved}");
}

#[test]
#[ignore = "needs Xvfb"]
fn the_edit_menu_copies_pastes_and_deletes() {
    let (window, _, _folder) = rooms();
    window.click("Edit tool");
    window.click_place([10.0, 2.0], "1");
    for (item, pieces) in [("Copy", 3), ("Paste", 4), ("Delete", 3), ("Undo", 4)] {
        window.click("Edit menu");
        assert_eq!(window.click(item)["pieces"], pieces, "after {item}");
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn the_card_keeps_off_the_markers() {
    let (window, _, _folder) = open("shut.toml", &ROOMS.replace("radius = 0.3", "radius = 0.7"));
    window.click_place([18.0, 5.0], "3");
    window.click_place([2.0, 5.0], "1");
    // Zoomed in, the level lies under all the places where the card can be.
    window.move_to(window.place([10.0, 5.0]));
    window.send(&["click", "--repeat", "5", "4"]);
    for ends in [["8, 8", "12, 5"], ["8, 8", "12, 2"], ["8, 7.5", "12, 2.5"]] {
        for (field, end) in ["start", "goal"].into_iter().zip(ends) {
            window.click(field);
            window.retype(end);
        }
        let state = window.key("Return");
        let [left, top, right, bottom] = numbers(&state["controls"]["card"]);
        for [x, y] in [numbers(&state["ends"][0]), numbers(&state["ends"][1]), [10.0, 5.0]].map(|it| window.place(it)) {
            assert!(!(left..right).contains(&x) || !(top..bottom).contains(&y), "{ends:?}: {state}");
        }
    }
}
