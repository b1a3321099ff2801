//! Scenes and grids, however they were saved or damaged.

use fastrand::Rng;
use glam::IVec2;

use crate::testing::files::opened;
use crate::testing::grid::{CELLS, Grid};
use crate::{Point, Status};

const TOML: &str = "[[floor]]\npolygon = [[0, 0], [3, 0], [3, 2], [0, 2]]\n\n[[obstacle]]\nname = \"Büro\"\nbox = { center = [2.5, 0.5], size = [1, 1] }\n";
const JSON: &str = r#"{"floor": [{"polygon": [[0, 0], [2, 0], [2, 1], [3, 1], [3, 2], [0, 2]]}]}"#;
const MAP: &str = "type octile\nheight 2\nwidth 3\nmap\n.GT\nS..\n";
const MESH_2: &str =
    "mesh\n2\n7 2\n0 0 0\n2 0 0\n2 1 0\n3 1 0\n3 2 0\n2 2 0\n0 2 0\n5 0 1 2 5 6 -1 -1 -1 1 -1\n4 2 3 4 5 0 -1 -1 -1\n";
const MESH_3: &str = "mesh\n3\n8 3 // counts\n0 0\n2 0\n2 1\n3 1\n3 2\n2 2\n0 2\n3 0\n1 5 1 2 3 6 7 0 0 -3 2 0\n1 4 3 4 5 6 1 -3 0 0\n0 4 2 8 4 3 -1 0 0 -2\n";

#[test]
fn one_room_reads_the_same_in_every_format_and_however_it_was_saved() {
    for (name, text) in [("a.toml", TOML), ("a.JSON", JSON), ("a.Map", MAP), ("a.mesh", MESH_2), ("a.MESH", MESH_3)] {
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let forms = [
            text.trim_end().into(),
            marked.clone().into(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            text.replace('\n', "\r").into(),
            text.replace('\n', " \t\n\n").into(),
        ];
        for (form, bytes) in forms.iter().enumerate() {
            let mesh = opened(&[(name, bytes)]).unwrap().bake().unwrap();
            let found = (mesh.area(), mesh.island_count(), mesh.nearest(Point::plan(2.5, 0.5), 0.4));
            assert_eq!(found, (5.0, 1, None), "{name}, form {form}");
        }
    }
}

#[test]
fn a_stray_byte_refuses_a_scene_by_its_line_and_does_no_harm_to_a_level() {
    let latin = |text: &str| text.chars().map(|character| character as u8).collect::<Vec<u8>>();
    let unmarked: Vec<u8> = JSON.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes, line) in [("a.toml", latin(TOML), 5), ("a.json", unmarked, 1)] {
        let error = opened(&[(name, &bytes)]).unwrap_err();
        assert!(error.line() == Some(line) && error.to_string().contains("save the file as UTF-8"), "{error}");
    }
    let levels = [
        ("a.mesh", MESH_3.replace("counts", "Größe")),
        ("a.svg", "<svg viewBox='0 0 3 2'><!-- Größe --><rect id='Büro' width='1' height='1'/></svg>".to_owned()),
    ];
    for (name, text) in levels {
        assert_eq!(opened(&[(name, &latin(&text))]).unwrap().bake().unwrap().area(), 5.0, "{name}");
    }
}

#[test]
fn names_in_any_script_are_kept_and_quoted_unchanged() {
    for name in ["壁", "Стена", "Ã¤", "expected `x`"] {
        let scene = opened(&[("a.toml", TOML.replace("Büro", name).as_bytes())]).unwrap();
        assert_eq!(scene.pieces().last().unwrap().1.name.as_deref(), Some(name));
        let error = opened(&[("a.toml", format!("{TOML}[agent]\nradius = '{name}'").as_bytes())]).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
    }
}

#[test]
fn a_grid_file_is_its_cells() {
    for seed in 0..50 {
        let grid = Grid::random(&mut Rng::with_seed(seed));
        let cells = Grid::cells().map(|cell| {
            format!("{}{}", if grid.is_blocked(cell) { '@' } else { '.' }, if cell.x == CELLS - 1 { "\n" } else { "" })
        });
        let text = format!("type octile\nheight {CELLS}\nwidth {CELLS}\nmap\n{}", cells.collect::<String>());
        let mesh = opened(&[("a.map", text.as_bytes())]).unwrap().bake().unwrap();
        let is_off_mesh = |cell: IVec2| mesh.nearest(Point::above(cell.as_dvec2() + 0.5), 0.49).is_none();
        assert!(Grid::cells().all(|cell| is_off_mesh(cell) == grid.is_blocked(cell)), "seed {seed}");
        assert_eq!(mesh.island_count(), grid.scene(0.0).bake().unwrap().island_count(), "seed {seed}");
    }
}

#[test]
fn an_impassable_edge_of_a_mesh_file_is_a_wall() {
    let fenced = MESH_3.replace("-3 2 0", "-3 -2 0").replace("6 1 -3", "6 -1 -3");
    let mesh = opened(&[("a.mesh", fenced.as_bytes())]).unwrap().bake().unwrap();
    assert_eq!(mesh.find_path(Point::plan(1.0, 1.5), Point::plan(2.5, 1.5)).status, Status::Partial);
}

#[test]
fn imports_nest_and_are_scaled_then_moved() {
    let outer = b"[[import]]\npath = 'inner.toml'\nscale = 2\noffset = [100, 0, 0]";
    let inner = b"[[import]]\npath = '.\\a.map'\noffset = [0, 10]";
    let scene = opened(&[("outer.toml", outer), ("inner.toml", inner), ("a.map", MAP.as_bytes())]).unwrap();
    let mesh = scene.bake().unwrap();
    assert_eq!(mesh.area(), 20.0);
    assert_eq!((mesh.bounds().min.to_array(), mesh.bounds().max.to_array()), ([100.0, 20.0], [106.0, 24.0]));
}

#[test]
fn bad_input_is_refused_with_its_file_line_and_cause() {
    let standstill = JSON.replace("{\"floor", "{\n\"agent\": {\n\"speed\": 0},\"floor");
    let rows = [
        ("a.toml", format!("[agent]\nraduis = 1\n{TOML}"), 2, "unknown key 'raduis'; the nearest is 'radius'"),
        ("a.toml", format!("{TOML}[agent]\n\nradius = -1"), 9, "agent.radius: must not be negative"),
        ("a.toml", format!("{TOML}[agents.ogre]\nheight = 0"), 8, "agents.ogre.height: must be above 0"),
        ("a.toml", TOML.replace("[3, 2]", "[3, nan]"), 2, "floor[0].polygon[2]: must be a finite number"),
        ("a.toml", TOML.replace("[1, 1]", "[1, 1e300]"), 6, "obstacle[0].box.size: must be between"),
        ("a.toml", TOML.replace("[3, 2]", "[3]"), 2, "a point has 2 or 3 numbers"),
        ("a.toml", format!("{TOML}circle = {{ center = [0, 0], radius = 1 }}"), 4, "obstacle[0]: has more than one of"),
        ("a.toml", format!("version = 2\nfuture = 1\n{TOML}"), 1, "needs a newer navscope"),
        ("a.toml", format!("{TOML}[[import]]\npath = 'a.toml'"), 8, "importing itself"),
        ("a.toml", format!("{TOML}[[import]]\npath = 'gone.map'"), 8, "gone.map: cannot be read"),
        ("a.toml", format!("x = {}", "[".repeat(100_000)), 1, "recurs"),
        ("a.json", standstill, 3, "agent.speed: must be above 0"),
        ("a.json", JSON.replace("[2, 1]", "\n[2, \"1\"]"), 2, "expected a number"),
        ("a.map", MAP.replace("S..", "S."), 6, "this row has 2 cells, but the width is 3"),
        ("a.map", MAP.replace("height 2", "height 90000"), 6, "the map ends after 2 rows"),
        ("a.mesh", MESH_2.replace("7 2\n", "4000000000 2\n"), 3, "that the file can hold"),
        ("a.mesh", MESH_2.replace("4 2 3 4 5", "4 2 3 4 7"), 12, "expected the index of a vertex, but found '7'"),
    ];
    for (name, text, line, cause) in rows {
        let error = opened(&[(name, text.as_bytes())]).unwrap_err();
        assert!(error.path().ends_with(name) && error.line() == Some(line), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn no_damage_to_a_file_causes_a_panic() {
    let (mut random, mut refused) = (Rng::with_seed(1), 0);
    let files = [("a.toml", TOML), ("a.json", JSON), ("a.map", MAP), ("a.mesh", MESH_2), ("a.mesh", MESH_3)];
    for (name, text) in files.repeat(300) {
        let mut bytes = text.as_bytes().to_vec();
        let at = random.usize(..bytes.len());
        let end = (at + random.usize(..3)).min(bytes.len());
        let damage = ["", "-", "0", "9", "99999", "\n", " ", "\u{0}", "é", "1e9"][random.usize(..10)];
        bytes.splice(at..end, damage.bytes());
        match opened(&[(name, &bytes)]) {
            Ok(scene) => assert_eq!(scene.bake().unwrap().verify(), []),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 500);
}
