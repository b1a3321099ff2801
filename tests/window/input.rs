//! That no key, click or turn of the wheel is lost or misread.

use std::cell::RefCell;
use std::fs;
use std::time::Instant;

use serde_json::Value;

use super::driver::{Window, numbers};
use super::{ROOMS, rooms};

/// Returns once the frames have stopped.
fn doze(window: &Window) -> Value {
    let last = RefCell::new((Value::Null, Instant::now()));
    window.until("the frames stop", |state| {
        let mut last = last.borrow_mut();
        if last.0 != state["frame"] {
            *last = (state["frame"].clone(), Instant::now());
        }
        last.1.elapsed().as_secs_f64() > 1.5
    })
}

#[test]
#[ignore = "needs Xvfb"]
fn an_idle_window_wakes_for_the_wheel_or_a_changed_file_and_not_for_the_desktop() {
    let (window, file, _folder) = rooms();
    window.move_to(window.place([5.0, 5.0]));
    let before = doze(&window);
    window.post(&["click", "4"]);
    window.until("the zoom", |state| state["axes"] != before["axes"]);

    window.post(&["mousemove", "1350", "850"]);
    let before = doze(&window)["frame"].as_u64().unwrap();
    for step in ["3", "-3"].repeat(15) {
        window.post(&["mousemove_relative", "--", step, "0", "sleep", "0.03"]);
    }
    let frames = window.state()["frame"].as_u64().unwrap() - before;
    assert!(frames < 5, "30 moves beside the window drew {frames} frames");

    fs::write(&file, ROOMS.replace("radius = 0.3", "radius = 0.4")).unwrap();
    window.until("the reload", |state| state["radius"] == 0.4);
}

#[test]
#[ignore = "needs Xvfb"]
fn the_rows_where_cards_appear_take_the_mouse_while_there_is_none() {
    let (window, _, _folder) = rooms();
    let [left, _, right, bottom] = numbers(&window.state()["canvas"]);
    for rise in 22..30 {
        let state = window.move_to([left.midpoint(right), bottom - f64::from(rise)]);
        assert!(state["hover"].is_string(), "{rise} above the edge");
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn the_shortcuts_work_straight_after_a_shape_is_drawn() {
    let (window, _, _folder) = rooms();
    window.click("Edit tool");
    let framed = window.click("Box")["axes"].clone();
    window.move_to(window.place([3.0, 7.0]));
    assert_ne!(window.send(&["click", "4"])["axes"], framed);
    window.drag(window.place([3.0, 7.0]), window.place([5.0, 9.0]));
    let state = window.key("f");
    assert!(state["axes"] == framed && state["pieces"] == 4, "{state}");
    assert_eq!(window.key("Delete")["pieces"], 3);
}

#[test]
#[ignore = "needs Xvfb"]
fn ctrl_with_a_letter_goes_by_the_keyboard_s_layout() {
    for layout in ["de", "fr"] {
        let (window, _, _folder) = rooms();
        window.set_layout(layout);
        window.click("Edit tool");
        assert_eq!(window.key("ctrl+a")["selected"], 3, "{layout}");
        assert_eq!(window.key("Delete")["pieces"], 0, "{layout}");
        assert_eq!(window.key("ctrl+z")["pieces"], 3, "{layout}");
    }
}
