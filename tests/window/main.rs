//! The real window, under Xvfb. Run with `cargo test --test window -- --ignored`; it needs Xvfb, xdotool and xclip.

mod comparisons;
mod driver;
mod editing;
mod engines;
mod exports;
mod findings;
mod input;
mod mishaps;
mod profiles;
mod stress;

use std::fs;
use std::path::PathBuf;

use driver::{Window, numbers};
use serde_json::{Value, json};
use tempfile::TempDir;

/// Two rooms, with a door 1.2 wide at (10, 5).
const ROOMS: &str = r#"# My level.

[agent]
radius = 0.3  # slim

[[floor]]
polygon = [[0, 0], [20, 0], [20, 10], [0, 10]]

[[obstacle]]
name = "north wall"
polygon = [[9, 0], [11, 0], [11, 4.4], [9, 4.4]]

[[obstacle]]
name = "south wall"
polygon = [[9, 5.6], [11, 5.6], [11, 10], [9, 10]]

[[probe]]
from = [2, 5]
to = [18, 5]
"#;

fn rooms() -> (Window, PathBuf, TempDir) {
    open("rooms.toml", ROOMS)
}

fn open(name: &str, text: &str) -> (Window, PathBuf, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(name);
    fs::write(&file, text).unwrap();
    (Window::open(folder.path(), Some(&file)), file, folder)
}

/// One of the scenes that come with the program.
fn built_in(name: &str) -> (Window, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let window = Window::open(folder.path(), None);
    window.click("Scenes menu");
    window.click(name);
    (window, folder)
}

fn is_near(value: &Value, expected: f64) -> bool {
    (value.as_f64().unwrap() - expected).abs() < 0.06
}

fn has_ends(state: &Value, expected: [[f64; 2]; 2]) -> bool {
    (0..2).all(|end| (0..2).all(|axis| is_near(&state["ends"][end][axis], expected[end][axis])))
}

#[test]
#[ignore = "needs Xvfb"]
fn the_ends_are_clicked_dragged_typed_and_pasted() {
    let (window, _, _folder) = rooms();
    window.click_place([2.0, 2.0], "1");
    let state = window.click_place([5.0, 6.0], "3");
    assert!(has_ends(&state, [[2.0, 2.0], [5.0, 6.0]]) && is_near(&state["length"], 5.0), "{state}");

    for (menu, item, button) in [("File menu", "Quit", "1"), ("manage profiles", "profile name", "3")] {
        assert!(window.click(menu)["controls"][item].is_array());
        let closed = window.click_place([15.0, 8.0], button);
        assert!(closed["controls"][item].is_null() && closed["ends"] == state["ends"], "a click only closes {menu}");
    }

    let held = window.drag(window.place([5.0, 6.0]), window.place([2.0, 9.0]));
    assert!(
        has_ends(&held, [[2.0, 2.0], [2.0, 9.0]]) && is_near(&held["length"], 7.0),
        "the path follows the drag: {held}"
    );

    window.click("start");
    assert_eq!(window.retype("3.5, 5")["ends"][0], json!([3.5, 5.0]));
    window.set_clipboard("17.5, 5\n");
    window.click("goal");
    window.key("ctrl+a");
    let state = window.key("ctrl+v");
    assert_eq!((&state["ends"], &state["length"]), (&json!([[3.5, 5.0], [17.5, 5.0]]), &json!(14.0)));

    window.drag(window.place([17.5, 5.0]), [1390.0, 400.0]);
    let released = window.state()["ends"].clone();
    assert_eq!(window.move_to(window.place([15.0, 2.0]))["ends"], released, "a drag that leaves the window still ends");
}

#[test]
#[ignore = "needs Xvfb"]
fn the_radius_closes_a_door_and_the_explanation_opens_it_again() {
    let (window, _, _folder) = rooms();
    let held = window.drag(window.control("Radius slider", 0.25), window.control("Radius slider", 0.8));
    assert!(held["radius"].as_f64().unwrap() > 0.6, "{held}");
    assert_eq!(
        (&held["status"], &held["cause"], &held["probes"]),
        (&json!("partial"), &json!("too_narrow"), &json!([false]))
    );
    assert!(
        held["message"].as_str().unwrap().starts_with("The gap between 'north wall' and 'south wall' is 1.20"),
        "{held}"
    );

    let state = window.click("fix");
    assert_eq!(
        (&state["radius"], &state["status"], &state["probes"]),
        (&json!(0.595), &json!("complete"), &json!([true]))
    );
    window.key("ctrl+z");
    assert_eq!(window.key("ctrl+z")["radius"], 0.3, "the whole drag is one step to undo");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_box_is_drawn_moved_undone_and_saved_with_the_comments_kept() {
    let (window, file, _folder) = rooms();
    let open_area = window.click("Edit tool")["area"].clone();
    window.click("Box");
    window.drag(window.place([3.0, 1.0]), window.place([5.0, 3.0]));
    let state = window.state();
    assert_eq!((&state["pieces"], &state["unsaved"], &state["status"]), (&json!(4), &json!(true), &json!("complete")));

    window.click("Select");
    let held = window.drag(window.place([4.0, 2.0]), window.place([8.0, 5.0]));
    assert_eq!(held["status"], "partial", "the mesh follows the drag");
    assert_eq!(window.key("ctrl+z")["status"], "complete");
    let state = window.key("ctrl+z");
    assert_eq!((&state["pieces"], &state["unsaved"], &state["area"]), (&json!(3), &json!(false), &open_area));

    window.key("ctrl+shift+z");
    window.click_place([4.0, 2.0], "1");
    let area = window.state()["area"].as_f64().unwrap();
    let resized = window.drag(window.place([5.0, 3.0]), window.place([6.0, 3.0]));
    assert!(is_near(&resized["area"], area - 2.6), "one unit wider, by two and both margins: {resized}");
    window.key("ctrl+z");
    assert_eq!(window.key("ctrl+s")["unsaved"], false);
    let added = "[[obstacle]]\nbox = { center = [4, 2], size = [2, 2] }\n\n[[probe]]";
    assert_eq!(fs::read_to_string(file).unwrap(), ROOMS.replace("[[probe]]", added));
}

#[test]
#[ignore = "needs Xvfb"]
fn unsaved_edits_are_asked_about_and_survive_a_bad_file_and_a_change_on_disk() {
    let (mut window, file, folder) = rooms();
    let camera = window.send(&["mousemove", "800", "400", "click", "4"])["axes"].clone();
    fs::write(&file, format!("{ROOMS}\n[[obstacle]]\ncircle = {{ center = [15, 2], radius = 1 }}\n")).unwrap();
    assert_eq!(window.until("the reload", |state| state["pieces"] == 4)["axes"], camera);

    window.key("e");
    window.click_place([10.0, 2.0], "1");
    assert_eq!(window.key("Delete")["pieces"], 3);
    window.key("ctrl+n");
    assert_eq!(window.click("Cancel")["title"], "rooms.toml");

    fs::write(folder.path().join("bad.toml"), "[agent]\nraduis = 1").unwrap();
    window.key("ctrl+l");
    window.retype("bad.toml");
    let state = window.key("Return");
    assert!(
        state["notice"].as_str().unwrap().starts_with("bad.toml, line 2")
            && state["pieces"] == 3
            && state["unsaved"] == true,
        "{state}"
    );

    fs::write(&file, format!("# Changed elsewhere.\n{ROOMS}")).unwrap();
    let state = window.click("Keep my edits");
    assert!(state["unsaved"] == true && state["controls"]["Keep my edits"].is_null(), "{state}");

    window.key("ctrl+q");
    window.move_to(window.control("Save", 0.5));
    window.post(&["click", "1"]);
    assert!(window.has_quit());
    let saved = fs::read_to_string(file).unwrap();
    assert!(!saved.contains("north wall") && saved.contains("circle"), "{saved}");
}

#[test]
#[ignore = "needs Xvfb"]
fn looking_round_uploads_nothing_and_the_views_do_their_jobs() {
    let (window, _, folder) = rooms();
    let before = window.move_to(window.place([10.0, 2.0]));
    assert_eq!(before["hover"], "No mesh: inside 'north wall'");
    window.send(&["click", "5"]);
    window.send(&["mousedown", "2", "mousemove", "700", "300", "mouseup", "2"]);
    let moved = window.click_place([3.0, 3.0], "1");
    assert!(moved["center"] != before["center"] && numbers::<2>(&moved["axes"])[0] < numbers::<2>(&before["axes"])[0]);
    assert_eq!((&moved["uploads"], &window.key("f")["center"]), (&before["uploads"], &before["center"]));

    window.click("Before / after");
    let panes = window.click("Triangles and polygons")["panes"].clone();
    assert!(
        panes[0].as_str().unwrap().ends_with("raw triangles") && panes[1].as_str().unwrap().ends_with("polygons"),
        "{panes}"
    );
    window.key("ctrl+e");
    window.control("path", 0.5);
    window.retype("view.svg");
    window.key("Return");
    assert!(fs::read_to_string(folder.path().join("view.svg")).unwrap().contains("raw triangles"));

    assert!(window.click("Replay")["replay"].as_str().unwrap().starts_with("The walkable outline"));
    window.click("View menu");
    assert!(window.key("Escape")["replay"].is_string(), "Escape closes only the menu");
    window.click("Funnel");
    assert!(window.click("Last step")["replay"].as_str().unwrap().starts_with("The goal is inside the funnel"));
}

#[test]
#[ignore = "needs Xvfb"]
fn it_opens_on_a_path_and_keeps_its_settings_between_runs() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(folder.path(), None);
    assert_eq!((&window.state()["title"], &window.state()["status"]), (&json!("Office"), &json!("complete")));
    window.click("Scenes menu");
    window.click("Maze");
    window.click("Raw triangles");
    let before = window.click("Radius slider");
    window.post(&["key", "ctrl+q"]);
    assert!(window.has_quit() && before["radius"] != 0.4);
    drop(window);

    let after = Window::open(folder.path(), None).state();
    assert_eq!(
        ["title", "radius", "panes", "ends"].map(|key| &after[key]),
        ["title", "radius", "panes", "ends"].map(|key| &before[key])
    );
}

#[test]
#[ignore = "needs Xvfb"]
fn a_3d_level_is_orbited_cut_away_and_clicked_on_the_right_storey() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("decks.obj");
    let deck = |y: u8| format!("v 0 {y} 0\nv 0 {y} 40\nv 40 {y} 40\nv 40 {y} 0\nf -4 -3 -2 -1\n");
    fs::write(&file, format!("o ground\n{}o deck\n{}", deck(0), deck(3))).unwrap();
    let window = Window::open(folder.path(), Some(&file));
    let click = |at: [f64; 3], button: &str| {
        window.move_to(window.point(at));
        window.send(&["click", button])
    };
    let is_at = |end: &Value, at: [f64; 3]| (0..3).all(|axis| (end[axis].as_f64().unwrap() - at[axis]).abs() < 0.2);

    click([10.0, 3.0, 20.0], "1");
    let state = click([30.0, 3.0, 20.0], "3");
    assert!(is_at(&state["ends"][0], [10.0, 3.0, 20.0]) && is_at(&state["ends"][1], [30.0, 3.0, 20.0]), "{state}");
    assert!(state["status"] == "complete" && state["hover"].as_str().unwrap().contains("'deck'"), "{state}");

    window.send(&["mousedown", "3"]);
    window.move_to([700.0, 500.0]);
    let turned = window.send(&["mouseup", "3"]);
    assert!(turned["orbit"] != state["orbit"] && turned["ends"] == state["ends"], "a right drag only orbits: {turned}");
    assert_ne!(window.key("w")["target"], turned["target"]);

    window.key("f");
    window.key("Page_Down");
    let state = click([20.0, 0.0, 20.0], "3");
    assert!(is_at(&state["ends"][1], [20.0, 0.0, 20.0]) && state["cause"] != "none", "{state}");
    let hover = window.move_to(window.point([20.0, 0.0, 39.87]))["hover"].clone();
    assert!(hover.as_str().unwrap().contains("from the level's edge"), "{hover}");

    assert_eq!(window.key("8")["panes"], json!(["erosion"]));
    assert!(window.key("t")["orbit"].is_null());
    assert!(is_at(&window.click_place([5.0, 5.0], "1")["ends"][0], [5.0, 0.0, 5.0]));
}

#[test]
#[ignore = "needs Xvfb"]
fn a_long_bake_is_cancelled_and_the_next_change_bakes_again() {
    let (window, file, _folder) = rooms();
    let before = window.state()["area"].clone();
    fs::write(&file, format!("{ROOMS}\n[terrain]\n[bake]\nbounds = [[-4000, -4000], [4000, 4000]]\n")).unwrap();
    let [left, top, right, bottom] = numbers(
        &window.until("the button", |state| state["controls"]["Cancel bake"].is_array())["controls"]["Cancel bake"],
    );
    window.post(&[
        "mousemove",
        &left.midpoint(right).round().to_string(),
        &top.midpoint(bottom).round().to_string(),
        "sleep",
        "0.5",
        "click",
        "1",
    ]);
    let state = window.until("the bake stop", |state| state["controls"]["Resume"].is_array());
    assert!(state["baking"] == false && state["area"] == before, "{state}");
    fs::write(&file, ROOMS.replace("radius = 0.3", "radius = 0.4")).unwrap();
    window.until("a new mesh", |state| state["area"] != before && state["controls"]["Resume"].is_null());
}

#[test]
#[ignore = "needs Xvfb"]
fn a_crowd_is_called_and_scattered_and_ground_is_baked_under_the_brush() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("plain.toml");
    let plain = "floor = [{ box = { center = [0, 0], size = [160, 160] } }]\nagent.speed = 20\nbake.tile_size = 8\nexplore.on_demand = true";
    fs::write(&file, plain).unwrap();
    let window = Window::open(folder.path(), Some(&file));
    let counts = |state: &Value| -> [f64; 6] { numbers(&state["crowd"]["counts"]) };
    let tiles = |state: &Value| state["crowd"]["tiles"].as_u64().unwrap();
    let is_gathered = |state: &Value| {
        let [x, _, z] = numbers(&state["crowd"]["center"]);
        (x - 40.0).hypot(z + 30.0) < 3.0
    };
    let have_arrived = |state: &Value| state["crowd"].is_object() && counts(state)[3] == 20.0;

    window.until("a crowd", |state| state["crowd"].is_object());
    window.move_to(window.place([40.0, -30.0]));
    window.key("n");
    window.until("all at the pointer", |state| have_arrived(state) && is_gathered(state));
    window.key("b");
    window.until("all scattered", |state| have_arrived(state) && !is_gathered(state));

    window.key("k");
    window.click("forget");
    window.until("nothing known", |state| tiles(state) == 0);
    window.move_to(window.place([-50.0, 50.0]));
    window.send(&["keydown", "ctrl"]);
    window.move_to(window.place([-48.0, 48.0]));
    let baked = tiles(&window.until("ground under the brush", |state| tiles(state) > 0));
    window.send(&["keyup", "ctrl"]);
    let hover = window.move_to(window.place([-47.0, 47.0]))["hover"].clone();
    assert!(hover.as_str().unwrap().starts_with("Polygon"), "{hover}");
    assert_eq!(tiles(&window.move_to(window.place([50.0, 50.0]))), baked, "without Ctrl nothing is baked");
    window.move_to(window.place([-48.0, 48.0]));
    window.send(&["keydown", "ctrl", "keydown", "shift"]);
    window.move_to(window.place([-49.0, 49.0]));
    window.until("it erased", |state| tiles(state) < baked);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_map_s_layers_are_ticked_and_saved_as_a_scene_and_its_mesh_is_exported_and_opened() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let map = |trees: &str| {
        let layer = |name: &str, gids: &str| json!({"type": "tilelayer", "name": name, "data": gids.bytes().map(|gid| gid - b'0').collect::<Vec<_>>()});
        json!({"width": 4, "height": 1, "tilewidth": 8, "tileheight": 8, "layers": [layer("walls", "1000"), layer("trees", trees)]}).to_string()
    };
    fs::write(path("wood.json"), map("0001")).unwrap();
    let window = Window::open(folder.path(), Some(&path("wood.json")));
    // At the chosen radius of 3, a row of free tiles leaves a strip 2 high.
    let has_free_tiles = |count: f64| window.until("the area", |state| state["area"] == (8.0 * count - 6.0) * 2.0);
    has_free_tiles(3.0);
    window.click("Level");
    window.click("solid trees");
    has_free_tiles(2.0);
    window.click("part walls");
    assert_eq!(has_free_tiles(3.0)["unsaved"], true);
    window.key("ctrl+z");
    has_free_tiles(2.0);
    fs::write(path("wood.json"), map("0011")).unwrap();
    has_free_tiles(1.0);

    window.key("ctrl+s");
    window.choose("wood.toml");
    window.until("the save", |state| state["title"] == "wood.toml");
    assert!(fs::read_to_string(path("wood.toml")).unwrap().contains("solid = [\"trees\"]"));
    assert_eq!(fs::read_to_string(path("wood.json")).unwrap(), map("0011"));

    ["File menu", "Export mesh", "navscope JSON"].into_iter().for_each(|name| _ = window.click(name));
    window.choose("out.json");
    window.until("the export", |_| path("out.json").exists());
    fs::remove_file(path("out.json")).unwrap();
    window.key("ctrl+shift+e");
    window.until("the same export again", |_| path("out.json").exists());

    window.key("ctrl+l");
    window.choose("wood.json");
    assert_eq!(window.click("Open wood.toml")["title"], "wood.toml", "the level points to its saved scene");
    fs::write(path("wood.json"), map("0011").replace("trees", "pines")).unwrap();
    has_free_tiles(3.0);
    window.click("forget names");
    window.click("solid pines");
    has_free_tiles(1.0);
    window.key("ctrl+s");

    window.key("ctrl+l");
    window.choose("out.json");
    let state = window.until("the mesh", |state| state["title"] == "out.json" && state["status"] == "complete");
    assert_eq!((&state["area"], &state["defects"]), (&json!(4.0), &json!(0)));
}
