//! Crashes, saves that fail, files that are read before they are whole, and starting over.

use std::fs;

use super::driver::Window;
use super::{ROOMS, rooms};

fn delete_the_north_wall(window: &Window) {
    window.key("e");
    window.click_place([10.0, 2.0], "1");
    assert_eq!(window.key("Delete")["pieces"], 2);
}

#[test]
#[ignore = "needs Xvfb"]
fn edits_survive_a_crash_and_are_offered_until_they_are_saved() {
    let (window, file, folder) = rooms();
    let drafts = || fs::read_dir(folder.path().join("navscope/unsaved")).unwrap().count();
    delete_the_north_wall(&window);
    drop(window);
    assert_eq!(Window::open(folder.path(), None).click("Ask next time")["unsaved"], false);

    let window = Window::open(folder.path(), None);
    window.control("Recover", 0.5);
    let state = window.key("Return");
    assert!(state["title"] == "rooms.toml" && state["pieces"] == 2 && state["unsaved"] == true, "{state}");
    let other = folder.path().join("other");
    fs::create_dir(&other).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path().join("navscope"), other.join("navscope")).unwrap();
    assert!(Window::open(&other, None).state()["controls"]["Recover"].is_null(), "a living window's draft is its own");

    assert_eq!((fs::read_to_string(&file).unwrap().as_str(), drafts()), (ROOMS, 2));
    window.key("ctrl+s");
    let saved = fs::read_to_string(&file).unwrap();
    assert!(saved.contains("# slim") && !saved.contains("north wall") && drafts() == 0, "{saved}");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_save_into_a_folder_that_has_gone_asks_for_another_place() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("levels/rooms.toml");
    fs::create_dir(file.parent().unwrap()).unwrap();
    fs::write(&file, ROOMS).unwrap();
    let mut window = Window::open(folder.path(), Some(&file));
    delete_the_north_wall(&window);
    fs::remove_dir_all(file.parent().unwrap()).unwrap();
    window.key("ctrl+q");
    assert_eq!(window.click("Save")["unsaved"], true);
    window.control("path", 0.5);
    window.retype("rescued.toml");
    window.post(&["key", "Return"]);
    assert!(
        window.has_quit() && fs::read_to_string(folder.path().join("rescued.toml")).unwrap().contains("south wall")
    );
    assert_eq!(fs::read_dir(folder.path().join("navscope/unsaved")).unwrap().count(), 0);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_half_written_file_leaves_the_scene_and_is_taken_in_once_it_is_whole() {
    let (window, file, folder) = rooms();
    let area = window.state()["area"].clone();
    let is_refused = |words: &str| {
        let state = window.until(words, |state| state["notice"].as_str().is_some_and(|notice| notice.contains(words)));
        assert_eq!((&state["pieces"], &state["area"]), (&3.into(), &area));
    };
    fs::write(&file, "").unwrap();
    is_refused("this has none");
    fs::write(&file, &ROOMS[..ROOMS.find("[11, 4.4]").unwrap()]).unwrap();
    is_refused("rooms.toml, line");

    // Nothing watches a file that the scene has only just named.
    let (part, well) = (folder.path().join("part.toml"), "[[obstacle]]\ncircle = { center = [15, 2], radius = 1 }\n");
    fs::write(&part, &well[..30]).unwrap();
    fs::write(&file, format!("{ROOMS}\n[[import]]\npath = 'part.toml'\n")).unwrap();
    is_refused("part.toml, line");
    fs::write(&part, well).unwrap();
    window.until("the well", |state| state["area"].as_f64() < area.as_f64());
}

#[test]
#[ignore = "needs Xvfb"]
fn a_new_scene_has_nothing_of_the_new_scene_before_it() {
    let (window, _, _folder) = rooms();
    let fresh = window.key("ctrl+n")["radius"].clone();
    window.click("Radius");
    window.retype("7");
    assert_eq!(window.key("Return")["radius"], 7.0);
    let state = window.key("ctrl+n");
    let state = if state["controls"]["Discard"].is_array() { window.click("Discard") } else { state };
    assert!(state["title"] == "Untitled" && state["radius"] == fresh, "{state}");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_key_that_is_let_go_in_another_window_does_not_stick() {
    let (window, _, _folder) = rooms();
    let before = window.send(&["search", "--name", "navscope", "windowfocus"])["center"].clone();
    window.post(&["keydown", "Left"]);
    window.until("the view pan", |state| state["center"] != before);
    window.post(&["mousemove", "1395", "895", "search", "--maxdepth", "0", "--name", "", "windowfocus"]);
    let after = window.send(&["keyup", "Left"])["center"].clone();
    assert_eq!(window.move_to([900.0, 400.0])["center"], after);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_flag_is_no_unsaved_edit() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("rooms.toml"), ROOMS).unwrap();
    let mut window = Window::open_with(folder.path(), ["rooms.toml", "--radius", "0.45"], &[]);
    assert!(window.state()["radius"] == 0.45 && window.state()["unsaved"] == false);
    window.post(&["key", "ctrl+q"]);
    assert!(window.has_quit());
}

#[test]
#[ignore = "needs Xvfb"]
fn a_restart_opens_the_file_that_was_open_or_says_why_not() {
    let (mut window, file, folder) = rooms();
    window.post(&["key", "ctrl+q"]);
    assert!(window.has_quit());
    assert_eq!(Window::open(folder.path(), None).state()["title"], "rooms.toml");

    fs::remove_file(file).unwrap();
    let state = Window::open(folder.path(), None).state();
    assert!(state["title"] == "Office" && state["notice"].as_str().unwrap().contains("rooms.toml"), "{state}");
}
