//! The commands that speak of a whole level.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::{DOOR, folder, folder_with, run};

fn report(folder: &Path, arguments: &str, status: i32) -> Value {
    let done = run(folder, &format!("{arguments} --json"));
    assert_eq!(done.status, status, "{arguments}: {}", done.errors);
    serde_json::from_str(&done.out).unwrap()
}

#[test]
fn the_quarry_has_a_cut_off_store_a_trap_and_a_shut_door() {
    let folder = folder_with("scenes");
    let all = report(folder.path(), "explain scenes/quarry.toml --from 4,2.4,3 --all", 1);
    assert_eq!((&all["cut_off"][0]["cause"], &all["cut_off"][1]), (&json!("too_narrow"), &Value::Null));
    let [radius, mantle] = [&all["cut_off"][0]["max_radius"], &all["traps"][0]["min_mantle"]];
    let mended = format!("explain scenes/quarry.toml --from 4,2.4,3 --all --radius {radius} --max-mantle {mantle}");
    assert_eq!(report(folder.path(), &mended, 0), json!({"cut_off": [], "traps": []}));
    let doors = run(folder.path(), "clearance scenes/quarry.toml").out;
    assert!(doors.contains("SHUT 0.55 wide"), "{doors}");
}

#[test]
fn flags_mark_a_bare_level() {
    let folder = folder_with("scenes");
    let route = "path scenes/quarry.obj --from 8,0,14 --to 14,0,14";
    let cost = |flags: &str| report(folder.path(), &format!("{route} {flags}"), 0)["cost"].as_f64().unwrap();
    assert!(cost("--mark material:water=wet:3") > cost("") + 1.0);
    let fitted = "path scenes/quarry.obj --volume gate=gate --ladder ladder --from 12,0,22";
    assert_eq!(report(folder.path(), &format!("{fitted} --to 18,2.4,3"), 0)["links"][0]["name"], "ladder");
    report(folder.path(), &format!("{fitted} --to 18,0,22"), 0);
    report(folder.path(), &format!("{fitted} --to 18,0,22 --exclude gate"), 1);
    let refused = run(folder.path(), &format!("{route} --unwalkable material:lavva"));
    assert!(refused.status == 2 && refused.errors.contains("'lava'"), "{}", refused.errors);
}

#[test]
fn a_diff_goes_from_the_first_file_to_the_second_and_takes_a_mesh() {
    let folder = folder();
    fs::write(folder.path().join("shut.toml"), DOOR.replace("5.55", "4.85")).unwrap();
    let found = report(folder.path(), "diff door.toml shut.toml --out diff.svg", 1);
    assert!(found["lost"].as_f64().unwrap() > 0.1 && found["gained"] == 0.0, "{found}");
    assert_eq!(found["probes"], json!([{"name": "through", "before": true, "after": false}]));
    assert!(fs::read_to_string(folder.path().join("diff.svg")).unwrap().contains("Ground lost"));
    run(folder.path(), "bake door.toml --out mesh.json");
    assert_eq!(report(folder.path(), "diff mesh.json door.toml", 0)["lost"], 0.0);
}

#[test]
fn a_probe_and_a_query_name_their_profile_and_a_stuck_agent_says_why() {
    let folder = folder();
    let scene = DOOR.replace("to = [18, 5] }", "to = [18, 5], agent = 'ogre', reachable = false }");
    fs::write(folder.path().join("door.toml"), scene).unwrap();
    assert_eq!(run(folder.path(), "check door.toml").status, 0);

    let queries = [json!({"from": [2, 2], "to": [18, 2]}), json!({"from": [2, 7], "to": [18, 7], "agent": "ogre"})];
    fs::write(folder.path().join("q.jsonl"), queries.map(|query| query.to_string()).join("\n")).unwrap();
    let done = run(folder.path(), "simulate door.toml --queries q.jsonl --seconds 60 --json");
    let found: Value = serde_json::from_str(&done.out).unwrap();
    let stuck = &found["stuck"][0];
    assert_eq!(
        (&found["arrived"], &stuck["agent"], &stuck["cause"]),
        (&json!(1), &json!("ogre"), &json!("too_narrow"))
    );
}

#[test]
fn a_picture_has_its_title_its_agent_a_legend_and_a_scale_unless_it_is_plain() {
    let folder = folder();
    for (flag, stands_alone) in [("", true), ("--plain", false)] {
        run(folder.path(), &format!("render door.toml --from 2,5 --to 18,5 --out view.svg {flag}"));
        let picture = fs::read_to_string(folder.path().join("view.svg")).unwrap();
        for words in [">door.toml<", "Agent: radius 0.5", ">Funnel path<", ">door ×3<", " unit"] {
            assert_eq!(picture.contains(words), stands_alone, "{words}");
        }
    }
}

#[test]
fn a_report_is_one_page_in_which_names_stay_text() {
    let folder = folder();
    let level = fs::read_to_string(folder.path().join("door.toml")).unwrap().replace("crate", "<script>&");
    fs::write(folder.path().join("door.toml"), level).unwrap();
    let found = report(folder.path(), "explain door.toml --from 2,5 --all --agent ogre --out report.html", 1);
    let kinds: Vec<_> = found["cut_off"][0]["advice"].as_array().unwrap().iter().map(|it| &it["kind"]).collect();
    assert_eq!(kinds, ["level", "agent", "links"]);
    let page = fs::read_to_string(folder.path().join("report.html")).unwrap();
    assert!(page.contains("&lt;script&gt;&amp;") && !page.contains("<script"), "{page}");
    assert_eq!(page.matches("src=").count(), page.matches("src=\"data:image/png").count());
    assert_eq!(
        (page.matches("<img").count(), page.matches("<li><b>").count()),
        (1, 1),
        "the probe shares the door's row"
    );

    let refused = run(folder.path(), "explain door.toml --from 2,5 --all --out report.pdf");
    assert!(refused.status == 2 && refused.errors.contains("report.pdf"), "{}", refused.errors);
}

#[test]
fn a_wall_is_marked_as_a_wall() {
    let folder = folder();
    let walled = "floor = [{ box = { center = [0, 0], size = [20, 10] } }]\n\
                  obstacle = [{ wall = { points = [[0, -6], [0, 6]], thickness = 0.2 } }]";
    fs::write(folder.path().join("walled.toml"), walled).unwrap();
    run(folder.path(), "render walled.toml --from -5,0 --to 5,0 --out walled.svg");
    assert!(fs::read_to_string(folder.path().join("walled.svg")).unwrap().contains("a wall is in the way"));
}

#[test]
fn a_route_is_drawn_on_the_triangles_of_a_3d_level() {
    let folder = folder_with("scenes");
    for start in ["4,2.4,3", "31,0,10", "18,0,22"] {
        let done = run(
            folder.path(),
            &format!("render scenes/quarry.toml --stage ears --from {start} --to 24,0,10 --out a.svg"),
        );
        assert_eq!(done.status, 0, "{}", done.errors);
    }
}
