//! Which agent a control, a fix or the mesh on show is for.

use super::{ROOMS, open};

const OGRE: &str = "[agents.ogre]\nradius = 0.8\n";

#[test]
#[ignore = "needs Xvfb"]
fn a_fix_names_the_profile_that_it_changes() {
    let (window, _, _folder) = open("rooms.toml", &format!("{ROOMS}agent = \"ogre\"\n{OGRE}"));
    window.click("Findings");
    let state = window.click("finding 1");
    let mut titles = state["controls"].as_object().unwrap().keys();
    let fix = titles.find(|title| title.starts_with("Use radius") && title.ends_with("for 'ogre'")).unwrap();
    let state = window.click(fix);
    assert!(state["radius"] == 0.3 && state["probes"][0] == true, "{state}");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_selected_agent_shows_the_mesh_of_its_own_profile() {
    let (window, _, _folder) = open("rooms.toml", &format!("{ROOMS}{OGRE}"));
    window.click("Crowd tool");
    window.key("k");
    window.click("mix");
    let mut radii = Vec::new();
    for x in [2.0, 4.0, 6.0, 8.0, 12.0, 14.0, 16.0, 18.0] {
        for z in [2.0, 4.0, 6.0, 8.0] {
            radii.push(window.click_place([x, z], "1")["shown_radius"].as_f64().unwrap());
            if radii.contains(&0.8) {
                assert_eq!(window.key("Escape")["shown_radius"], 0.3);
                return;
            }
        }
    }
    panic!("no click showed an ogre's mesh: {radii:?}");
}

#[test]
#[ignore = "needs Xvfb"]
fn the_radius_of_a_finished_mesh_is_disabled_and_says_why() {
    let (window, _, _folder) = open("deck.obj", "o navmesh\nv 0 0 0\nv 0 0 9\nv 9 0 9\nv 9 0 0\nf 1 2 3 4\n");
    let before = window.state()["radius"].clone();
    let state = window.drag(window.control("Radius slider", 0.25), window.control("Radius slider", 0.8));
    assert!(state["radius"] == before && state["controls"]["why no radius"].is_array(), "{state}");
}
