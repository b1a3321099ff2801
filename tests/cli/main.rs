//! The commands, as a script sees them.

mod engines;
mod manual;
mod masks;
mod released;
mod watch;
mod whole_level;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const DOOR: &str = r#"
agents.ogre.radius = 0.6
floor = [{ polygon = [[0, 0], [20, 0], [20, 10], [0, 10]] }]
obstacle = [
    { name = "crate", polygon = [[9, 0], [11, 0], [11, 4.45], [9, 4.45]] },
    { name = "north wall", polygon = [[9, 5.55], [11, 5.55], [11, 10], [9, 10]] },
]
area = [{ name = "door", box = { center = [10, 5], size = [2, 2] }, cost = 3 }]
link = [{ name = "<a> & \"b\"", from = [2, 9], to = [4, 9], two_way = false }]
probe = [{ name = "through", from = [2, 5], to = [18, 5] }]
"#;

struct Run {
    status: i32,
    out: String,
    errors: String,
}

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("door.toml"), DOOR).unwrap();
    folder
}

/// A scratch folder with a copy of one of the project's in it, under the same name.
fn folder_with(name: &str) -> TempDir {
    let folder = folder();
    fs::create_dir_all(folder.path().join(name)).unwrap();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), folder.path().join(name).join(entry.file_name())).unwrap();
    }
    folder
}

fn run(folder: &Path, arguments: &str) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_navscope"));
    let done = command
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .env_remove("DISPLAY")
        .env("XDG_CONFIG_HOME", folder)
        .output()
        .unwrap();
    Run {
        status: done.status.code().unwrap(),
        out: String::from_utf8(done.stdout).unwrap(),
        errors: String::from_utf8(done.stderr).unwrap(),
    }
}

fn answer(folder: &TempDir, arguments: &str, status: i32) -> Value {
    let done = run(folder.path(), &format!("{arguments} --json"));
    assert_eq!(done.status, status, "{}", done.errors);
    serde_json::from_str(&done.out).unwrap()
}

#[test]
fn bake_exports_a_welded_mesh_that_faces_up() {
    let folder = folder();
    let report = answer(&folder, "bake door.toml --radius 0 --tile-size 3 --out mesh.json", 0);
    let mesh: Value = serde_json::from_slice(&fs::read(folder.path().join("mesh.json")).unwrap()).unwrap();
    let rings: Vec<Vec<usize>> = mesh["polygons"]
        .as_array()
        .unwrap()
        .iter()
        .map(|polygon| serde_json::from_value(polygon["vertices"].clone()).unwrap())
        .collect();
    let edges =
        |polygon: usize| rings[polygon].iter().zip(rings[polygon].iter().cycle().skip(1)).map(|(&a, &b)| [a, b]);
    let mut area = 0.0;
    for polygon in 0..rings.len() {
        for (index, [a, b]) in edges(polygon).enumerate() {
            let [[ax, az], [bx, bz]] =
                [a, b].map(|vertex| [0, 2].map(|axis| mesh["vertices"][vertex][axis].as_f64().unwrap()));
            area += (az * bx - ax * bz) / 2.0;
            let twin = (0..rings.len()).find(|&other| edges(other).any(|edge| edge == [b, a]));
            assert_eq!(mesh["polygons"][polygon]["neighbors"][index], json!(twin));
        }
    }
    assert!((area - 182.2).abs() < 0.001 && (report["area"].as_f64().unwrap() - area).abs() < 1e-9);
    assert_eq!(
        (&report["polygons"], &report["islands"], &mesh["areas"]),
        (&json!(rings.len()), &json!(1), &json!([{"name": "door", "cost": 3.0}]))
    );
    assert_eq!((&mesh["links"][0]["cost"], &mesh["links"][0]["two_way"]), (&json!(2.0), &json!(false)));
}

#[test]
fn path_says_how_it_ended_in_its_exit_status() {
    let folder = folder();
    let path = answer(&folder, "path door.toml --from -0.25,5 --to 18,0,5", 0);
    assert_eq!(
        [&path["points"], &path["cost"], &path["start_moved"]],
        [&json!([[0.5, 0.0, 5.0], [18.0, 0.0, 5.0]]), &json!(21.5), &json!(0.75)]
    );
    let exact = |flags: &str| format!("path door.toml --from 2,5 --to 18,5 --planner optimal {flags}");
    assert_eq!(["", "--cost door=1"].map(|flags| answer(&folder, &exact(flags), 0)["exact"] == true), [false, true]);
    assert_eq!(answer(&folder, "path door.toml --from 2,5 --to 18,5 --exclude door", 1)["status"], "partial");
    assert_eq!(answer(&folder, "path door.toml --from 2,5 --to 18,5 --agent ogre", 1)["status"], "partial");
    assert_eq!(answer(&folder, "path door.toml --from 2,5 --to 30,5", 1)["status"], "off_mesh");
}

#[test]
fn a_scenario_names_cells_and_gets_a_line_for_each_row() {
    let folder = folder();
    fs::write(folder.path().join("a.map"), "type octile\nheight 1\nwidth 4\nmap\n..@.\n").unwrap();
    fs::write(folder.path().join("a.scen"), "version 1\n0\tmy map.map\t4\t1\t0\t0\t1\t0\t1\n0 a.map 4 1 0 0 3 0 0\n")
        .unwrap();
    let done = run(folder.path(), "path a.map --queries a.scen --json");
    let lines: Vec<Value> = done.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        (done.status, &lines[0]["points"], &lines[1]["status"]),
        (0, &json!([[0.5, 0.0, 0.5], [1.5, 0.0, 0.5]]), &json!("partial"))
    );
    fs::write(folder.path().join("a.toml"), "import = [{ path = 'a.map', scale = 10, offset = [100, 0] }]").unwrap();
    let placed = run(folder.path(), "path a.toml --queries a.scen --json").out;
    assert!(placed.contains("[[105.0,0.0,5.0],[115.0,0.0,5.0]]"), "{placed}");
}

#[test]
fn check_fails_a_build_with_the_explanation() {
    let folder = folder();
    assert_eq!(answer(&folder, "check door.toml", 0)["passed"], true);
    let done = run(folder.path(), "check door.toml --agent ogre");
    assert!(
        done.status == 1
            && done.out.contains("FAIL 'through'")
            && done.out.contains("The gap between 'crate' and 'north wall' is 1.10"),
        "{}",
        done.out
    );
    let why = answer(&folder, "explain door.toml --from 2,5 --to 18,5 --agent ogre", 1);
    assert_eq!((&why["cause"], &why["max_radius"]), (&json!("too_narrow"), &json!(0.545)));
}

#[test]
fn check_passes_only_what_it_has_proved() {
    let folder = folder();
    let shut = |to: &str| DOOR.replace("to = [18, 5] }]", &format!("to = {to}, reachable = false }}]"));
    // The wall is longer than the first part of the terrain that is baked.
    let fenced = |fence: &str| {
        let probe = "probe = [{ from = [-4, 0], to = [4, 0], reachable = false }]";
        format!(
            "{probe}\nterrain = {{ kind = 'hills', relief = 0, water = 0, trees = 0, rocks = 0 }}\nobstacle = [{{ wall = {{ points = {fence}, thickness = 1 }} }}]"
        )
    };
    let cases = [
        (shut("[18, 5]"), "--agent ogre", 0),
        (shut("[180, 5]"), "--agent ogre", 1),
        (shut("[10, 2]"), "--agent ogre", 1),
        ("floor = [{ box = { center = [0, 0], size = [1, 1] } }]".to_owned(), "--radius 2", 1),
        (fenced("[[0, -100], [0, 100]]"), "", 1),
        (fenced("[[0, -9], [0, 9], [9, 9], [9, -9], [0, -9]]"), "", 0),
    ];
    for (text, flags, status) in cases {
        fs::write(folder.path().join("a.toml"), &text).unwrap();
        let done = run(folder.path(), &format!("check a.toml {flags}"));
        assert_eq!(done.status, status, "{text}\n{}{}", done.out, done.errors);
    }
}

#[test]
fn out_never_replaces_a_file_that_the_level_refers_to() {
    let folder = folder();
    let tileset = r#"<tileset firstgid="1" tilewidth="8" tileheight="8"><image source="art.png"/></tileset>"#;
    let files = [
        ("a.tmx", format!(r#"<map width="3" height="3" tilewidth="8" tileheight="8">{tileset}</map>"#)),
        ("a.svg", r#"<svg viewBox="0 0 9 9"><g display="none"><image href="art.png"/></g></svg>"#.to_owned()),
        ("a.obj", "mtllib a.mtl\nv 0 0 0\nv 0 0 9\nv 9 0 0\nf 1 2 3".to_owned()),
        ("a.mtl", "newmtl a\nmap_Kd -s 2 2 1 art.png".to_owned()),
        ("art.png", "a day's work".to_owned()),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    for level in ["a.tmx", "a.svg", "a.obj"] {
        let done = run(folder.path(), &format!("render {level} --out ./art.png"));
        assert!(done.status == 2 && done.errors.contains("will not be overwritten"), "{level}: {}", done.errors);
    }
    assert_eq!(fs::read_to_string(folder.path().join("art.png")).unwrap(), "a day's work");
}

#[test]
#[cfg(unix)]
fn out_follows_a_link_and_a_killed_run_leaves_nothing() {
    let folder = folder();
    std::os::unix::fs::symlink("real.json", folder.path().join("link.json")).unwrap();
    answer(&folder, "bake door.toml --out link.json", 0);
    assert!(folder.path().join("link.json").is_symlink() && folder.path().join("real.json").is_file());

    fs::write(folder.path().join("slow.toml"), format!("agent.speed = 0.001\n{DOOR}")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_navscope"));
    command.args("simulate slow.toml --agents 5 --seconds 999999 --trace t.jsonl".split(' ')).current_dir(&folder);
    let mut program = command.spawn().unwrap();
    std::thread::sleep(std::time::Duration::from_millis(500));
    program.kill().and_then(|()| program.wait()).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4);
}

#[test]
fn every_built_in_scene_passes_its_own_probes() {
    let scenes = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes");
    let names = fs::read_dir(&scenes).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    for name in names.filter(|name| name.ends_with(".toml")) {
        let done = run(&scenes, &format!("check {name}"));
        assert!(
            done.status == 0 && done.errors.lines().all(|line| line.contains("is endless")),
            "{}{}",
            done.out,
            done.errors
        );
    }
}

#[test]
fn render_draws_without_a_display_and_keeps_names_as_text() {
    let folder = folder();
    for name in ["a.svg", "a.PNG"] {
        assert_eq!(
            run(
                folder.path(),
                &format!(
                    "render door.toml --out {name} --width 900 --stage ears,merged --from 2,5 --to 18,5 --agent ogre"
                )
            )
            .status,
            0
        );
    }
    let svg = fs::read_to_string(folder.path().join("a.svg")).unwrap();
    assert!(
        [
            "class=\"EarEdge\"",
            "class=\"MergedEdge\"",
            "class=\"Path\"",
            "too narrow: 1.10",
            ">&lt;a&gt; &amp; &quot;b&quot;<"
        ]
        .iter()
        .all(|part| svg.contains(part))
    );
    let png = fs::read(folder.path().join("a.PNG")).unwrap();
    assert_eq!((&png[1..4], &png[16..20]), (&b"PNG"[..], &900_u32.to_be_bytes()[..]));
}

#[test]
fn a_caption_of_several_lines_stays_above_the_drawing() {
    let folder = folder();
    assert_eq!(run(folder.path(), "render door.toml --out a.svg --plain --width 200 --replay ears --step 1").status, 0);
    let text = fs::read_to_string(folder.path().join("a.svg")).unwrap();
    let svg = roxmltree::Document::parse(&text).unwrap();
    let height_of = |node: roxmltree::Node| node.attribute("y").unwrap().parse::<f64>().unwrap();
    let captions: Vec<f64> = svg
        .descendants()
        .filter(|node| node.has_tag_name("text") && node.text() != Some("door"))
        .map(height_of)
        .collect();
    let outlines = svg.descendants().filter_map(|node| node.attribute("d"));
    let numbers = outlines.flat_map(|path| path.split(|letter: char| !"-.0123456789".contains(letter)));
    let top = numbers.filter_map(|number| number.parse().ok()).skip(1).step_by(2).fold(f64::MAX, f64::min);
    assert!(captions.len() >= 3 && captions.iter().all(|&line| line < top), "{captions:?} over {top}");
}

#[test]
fn bad_usage_is_status_2_with_its_cause_and_leaves_files_alone() {
    let folder = folder();
    fs::write(folder.path().join("old.json"), "earlier").unwrap();
    fs::write(folder.path().join("scene.json"), r#"{"import": [{"path": "door.toml"}]}"#).unwrap();
    let rows = [
        ("bake door.toml --out old.json --radius -1", "--radius must not be negative"),
        ("bake door.toml --out old.json --tile-size 0.0001", "would number more than 250,000"),
        ("bake door.toml --out old.json --agent orge", "the nearest is 'ogre'"),
        ("bkae door.toml", "the nearest command is 'bake'"),
        ("bake gone.toml --out old.json", "gone.toml: cannot be read"),
        ("bake door.toml --out nowhere/mesh.json", "its folder does not exist"),
        ("bake scene.json --out scene.json", "will not be overwritten"),
        ("path door.toml --from 1,1 --to 2,2 --exclude dor", "the nearest is 'door'"),
        ("path door.toml --from 1,nan --to 2,2", "must be a finite number"),
        ("path door.toml --queries old.json", "old.json, line 1"),
        ("render door.toml --out old.json", ".svg and .png"),
    ];
    for (arguments, cause) in rows {
        let done = run(folder.path(), arguments);
        assert!(done.status == 2 && done.errors.contains(cause) && done.out.is_empty(), "{arguments}: {}", done.errors);
    }
    assert_eq!(fs::read_to_string(folder.path().join("old.json")).unwrap(), "earlier");
}

#[test]
#[cfg(target_os = "linux")]
fn no_display_is_one_clear_line() {
    let done = run(folder().path(), "");
    assert!(
        done.status == 2 && done.errors.lines().count() == 1 && done.errors.contains("no X display"),
        "{}",
        done.errors
    );
}

#[test]
fn simulate_accounts_for_every_agent_and_repeats_from_its_seed() {
    let folder = folder();
    let queries = "{\"from\": [2, 5], \"to\": [18, 5]}\n{\"from\": [2, 2], \"to\": [10, 2]}\n";
    fs::write(folder.path().join("q.jsonl"), queries).unwrap();
    let report = answer(&folder, "simulate door.toml --queries q.jsonl --seconds 60 --on-demand", 0);
    assert!(
        report["arrived"] == 1 && report["unreachable"] == 1 && report["seconds"].as_f64() < Some(10.0),
        "{report}"
    );
    assert_eq!(answer(&folder, "simulate door.toml --queries q.jsonl --seconds 1", 0)["walking"], 2);

    let trace = |flags: &str| {
        answer(&folder, &format!("simulate door.toml --agents 6 --seconds 2 --trace t.jsonl {flags}"), 0);
        fs::read_to_string(folder.path().join("t.jsonl")).unwrap()
    };
    let first = trace("--seed 4 --threads 1");
    assert!(first.lines().count() == 20 && first == trace("--seed 4 --threads 3") && first != trace("--seed 5"));
    let crowded = run(folder.path(), "simulate door.toml --agents 5000 --seconds 1");
    assert!(crowded.status == 2 && crowded.errors.contains("has room for only"), "{}", crowded.errors);
}

#[test]
fn a_level_is_read_by_its_flags_exported_and_checked_as_a_finished_mesh() {
    let folder = folder();
    let layer = r#"<layer name="trees"><data encoding="csv">0,1,0</data></layer>"#;
    fs::write(
        folder.path().join("wood.tmx"),
        format!(r#"<map width="3" height="1" tilewidth="8" tileheight="8">{layer}</map>"#),
    )
    .unwrap();
    assert!(answer(&folder, "bake wood.tmx", 0)["warnings"][0].as_str().unwrap().contains("'trees'"));
    assert_eq!(answer(&folder, "bake wood.tmx --solid trees --radius 0", 0)["area"], 128.0);
    assert_eq!(answer(&folder, "bake wood.tmx --layer trees --scale 0.5 --radius 0 --out wood.obj", 0)["area"], 32.0);
    assert_eq!(answer(&folder, "check wood.obj --as-mesh", 0)["islands"][1]["area"], 16.0);
    assert_eq!(answer(&folder, "explain wood.obj --as-mesh --from 1,1 --to 9,1", 1)["cause"], "separated");

    let text = fs::read_to_string(folder.path().join("wood.obj")).unwrap();
    fs::write(folder.path().join("wood.obj"), text + "v 4 0 1\nv 4 0 3\nv 8 0 3\nv 8 0 1\nf -4 -3 -2 -1\n").unwrap();
    assert!(answer(&folder, "check wood.obj --as-mesh", 1)["defects"][0].as_str().unwrap().contains("T-junction"));

    let told = run(folder.path(), "bake door.toml --out door.tres --format godot-3d").errors;
    assert!(
        told.contains("links only in its metadata")
            && fs::read_to_string(folder.path().join("door.tres")).unwrap().contains("NavigationMesh")
    );
    for arguments in
        ["bake wood.obj --as-mesh --out wood.obj", "bake door.toml --layer trees", "bake wood.tmx --layer tres"]
    {
        assert_eq!(run(folder.path(), arguments).status, 2, "{arguments}");
    }
}

#[test]
fn an_engine_s_file_is_written_without_a_door_and_opened_as_the_game_has_it() {
    let folder = folder();
    for (out, mark) in
        [("a.bin", "TESM"), ("a.bin --format detour-64", "TESM"), ("a.tscn --format godot-3d", "[gd_scene")]
    {
        let name = out.split(' ').next().unwrap();
        for (flags, status) in [("", 0), ("--exclude door", 1)] {
            answer(&folder, &format!("bake door.toml --out {out} {flags}"), 0);
            assert!(fs::read(folder.path().join(name)).unwrap().starts_with(mark.as_bytes()));
            answer(&folder, &format!("explain {name} --from 2,5 --to 18,5"), status);
            answer(&folder, &format!("check {name}"), 0);
        }
    }
    assert!(run(folder.path(), "bake door.toml --out a.bin --exclude dor").errors.contains("the nearest is 'door'"));
}

#[test]
fn a_reader_that_leaves_early_does_not_hide_a_failure() {
    let (folder, (reader, writer)) = (folder(), std::io::pipe().unwrap());
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_navscope"));
    let status = command.args(["check", "door.toml", "--agent", "ogre"]).current_dir(&folder).stdout(writer).status();
    assert_eq!(status.unwrap().code(), Some(1));
}

#[test]
#[cfg(unix)]
fn a_write_that_runs_out_of_room_leaves_the_earlier_file_and_no_other() {
    let folder = folder();
    fs::write(folder.path().join("mesh.json"), "earlier").unwrap();
    let script = r#"trap "" XFSZ; ulimit -f 1; exec "$0" bake door.toml --out mesh.json"#;
    let done =
        Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_navscope")]).current_dir(&folder).output().unwrap();
    assert!(
        done.status.code() == Some(2) && String::from_utf8_lossy(&done.stderr).contains("mesh.json: cannot be written")
    );
    assert_eq!(fs::read_to_string(folder.path().join("mesh.json")).unwrap(), "earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let done = run(folder().path(), &format!("completions {shell}"));
        assert!(done.status == 0 && ["simulate", "max-climb"].iter().all(|word| done.out.contains(word)), "{shell}");
        assert_eq!(done.out.contains("== (bake|path|"), shell == "zsh", "only zsh must be told a command from a file");
    }
}
