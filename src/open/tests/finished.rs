//! Meshes that are read as they are.

use std::fs;

use crate::mesh::Fault;
use crate::testing::files::{assert_refused, imported};
use crate::testing::levels::any_mesh;
use crate::testing::scenes::{block, exported, room, seeds};
use crate::{Filter, Link, NavMesh, Piece, Planner, Point, Query, Status};

fn loaded(name: &str, text: &str) -> NavMesh {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    NavMesh::load(folder.path().join(name)).unwrap()
}

#[test]
fn a_loaded_mesh_is_sound_and_gives_the_paths_of_the_baked_one() {
    let (folder, exact) = (tempfile::tempdir().unwrap(), Query::default().planner(Planner::Optimal));
    for (seed, baked) in seeds(12).map(|seed| (seed, any_mesh(seed))).filter(|(_, mesh)| mesh.polygon_count() > 0) {
        for name in ["a.json", "a.obj", "a.glb"] {
            baked.export(folder.path().join(name)).unwrap();
            let mesh = NavMesh::load(folder.path().join(name)).unwrap();
            assert_eq!(mesh.verify(), [], "seed {seed}, {name}");
            assert_eq!(mesh.island_count(), baked.island_count(), "seed {seed}, {name}");
            assert!(name != "a.json" || mesh.polygon_count() == baked.polygon_count());
            for pair in 0..10 {
                let [from, to] = [0, 1].map(|end| baked.random_point(2 * pair + end).unwrap().position);
                let [ours, theirs] = [&mesh, &baked].map(|mesh| mesh.find_path_with(from, to, &exact));
                assert_eq!(ours.status, theirs.status, "seed {seed}, {name}");
                let slack = if name == "a.json" { 0.002 } else { 0.03 };
                let is_alike = (ours.length - theirs.length).abs() <= slack * (1.0 + theirs.length);
                let is_complete = ours.status == Status::Complete;
                assert!(is_alike || !is_complete, "seed {seed}, {name}: {} for {}", ours.length, theirs.length);
            }
        }
    }
}

#[test]
fn areas_and_links_come_back_and_export_as_they_were() {
    let mut scene = room(20.0, 10.0, 0.2);
    scene.add(Piece::obstacle(block(9.0, 0.0, 11.0, 10.0)));
    scene.add(Piece::area(block(12.0, 0.0, 14.0, 10.0), "mud", 4.0));
    let ends = [8.0, 11.5].map(|x| Point::plan(x, 5.0));
    scene.add_link(Link { name: Some("jump".into()), two_way: false, cost: Some(1.0), ..Link::new(ends[0], ends[1]) });
    let text = exported(&scene.bake().unwrap());
    let (mesh, west, east) = (loaded("a.json", &text), [2.0, 0.0, 5.0], [18.0, 0.0, 5.0]);
    assert_eq!(exported(&mesh), text);
    assert!((mesh.find_path(west, east).cost - 19.5).abs() < 1e-9);
    assert_eq!(mesh.find_path(east, west).status, Status::Partial);
    let dry = Query::default().filter(Filter::default().exclude("mud"));
    assert_eq!(mesh.find_path_with(west, east, &dry).status, Status::Partial);
}

#[test]
fn each_fault_of_another_tool_s_mesh_is_pointed_out() {
    // Vertex 1 + x + 5 z is at (x, z) / 3, slanted and rounded as an exporter would leave it.
    let vertex = |index: i32| [f64::from(index % 5) / 3.0, f64::from(index / 5) / 3.0];
    let vertices: String =
        (0..25).map(vertex).map(|[x, z]| format!("v {:.6} 0 {:.6}\n", x + 0.37 * z, z - 0.1 * x)).collect();
    let cases = [
        ("f 1 11 13 3\nf 3 13 15 5", None, 1),
        ("f 1 6 11 12 13 8 3 2\nf 3 8 13 15 5", None, 1),
        ("f 1 11 13 3\nf 3 8 10 5", Some(Fault::TJunction), 2),
        ("f 1 11 13 3\nf 7 17 19 9", Some(Fault::Overlap), 2),
        ("f 1 11 13 3\nf 5 15 13 3", Some(Fault::Flipped), 1),
        ("f 1 21 7 5", Some(Fault::NotConvex), 1),
        ("f 1 11 13 3\nf 1 1 3", Some(Fault::Dropped), 1),
    ];
    for (faces, fault, islands) in cases {
        let mesh = loaded("a.obj", &format!("{vertices}{faces}"));
        let faults: Vec<Fault> = mesh.verify().iter().map(|defect| defect.fault).collect();
        assert_eq!((faults, mesh.island_count()), (Vec::from_iter(fault), islands), "{faces}");
    }
}

#[test]
fn a_hairline_or_a_step_between_faces_is_a_defect_and_a_wall_is_not() {
    let cases = [
        (0.001, 0.0, Some(Fault::Crack)),
        (0.0, 0.002, Some(Fault::Crack)),
        (0.0, 0.2, Some(Fault::Step)),
        (0.1, 0.0, None),
        (0.0, 3.0, None),
    ];
    for (gap, rise, fault) in cases {
        let square =
            |x: f64, y: f64| format!("v {x} {y} 0\nv {x} {y} 4\nv {0} {y} 4\nv {0} {y} 0\nf -4 -3 -2 -1\n", x + 4.0);
        let mesh = loaded("a.obj", &(square(0.0, 0.0) + &square(4.0 + gap, rise)));
        assert_eq!(mesh.verify().first().map(|defect| defect.fault), fault, "gap {gap}, rise {rise}");
    }
}

#[test]
fn an_export_opens_as_it_is_with_no_option() {
    let (folder, baked) = (tempfile::tempdir().unwrap(), room(9.0, 5.0, 0.5).bake().unwrap());
    for name in ["a.obj", "a.glb", "a.json"] {
        baked.export(folder.path().join(name)).unwrap();
        fs::write(folder.path().join("a.toml"), format!("import = [{{ path = '{name}' }}]")).unwrap();
        for file in [name, "a.toml"] {
            assert_eq!(crate::Scene::open(folder.path().join(file)).unwrap().bake().unwrap().area(), 32.0, "{name}");
        }
    }
}

#[test]
fn searches_end_on_any_heap_of_faces() {
    for seed in seeds(150) {
        let mut random = fastrand::Rng::with_seed(seed);
        let vertices: String =
            (0..6).map(|_| format!("v {} {} {}\n", random.u8(..4), random.u8(..2), random.u8(..4))).collect();
        let face =
            |_| (0..random.u8(3..7)).fold("f".to_owned(), |face, _| format!("{face} {}", random.u8(1..7))) + "\n";
        let mesh = loaded("a.obj", &(vertices + &(0..20).map(face).collect::<String>()));
        for (pair, planner) in (0..8).zip([Planner::AStar, Planner::Optimal].into_iter().cycle()) {
            let Some((from, to)) = mesh.random_point(pair).zip(mesh.random_point(pair + 8)) else { continue };
            let path = mesh.find_path_with(from.position, to.position, &Query::default().planner(planner));
            assert!(path.length.is_finite() && path.status != Status::OffMesh, "seed {seed}");
        }
    }
}

#[test]
fn a_bad_mesh_is_refused_by_place_and_cause() {
    let text = exported(&room(4.0, 4.0, 0.0).bake().unwrap());
    let cases = [
        (text.replace("\"version\":1", "\"version\":2"), "needs a newer navscope"),
        (text.replace("\"vertices\":[0,", "\"vertices\":[9,"), "polygons[0].vertices[0]: there is no vertex 9"),
        (text.replace("[null,", "["), "as many neighbors"),
        (text.replacen("4.0", "4e99", 1), "must be between"),
        (text[..text.len() / 2].to_owned(), "the file ends"),
    ];
    cases.iter().for_each(|(text, words)| assert_refused(&[("a.json", text)], words));
    let scene = "[[import]]\npath = 'a.json'\n[[obstacle]]\ncircle = { center = [1, 1], radius = 1 }";
    assert_refused(&[("s.toml", scene), ("a.json", &text)], "shapes and terrain cannot be added");
}

#[test]
fn links_turn_with_a_level_that_has_z_up() {
    let mesh = r#"{"format": "navscope-mesh", "version": 1, "agent": {"radius": 0.1, "height": 2},
        "vertices": [[0, 0, 0], [4, 0, 0], [0, 4, 0], [0, 0, 3], [4, 0, 3], [0, 4, 3]],
        "polygons": [{"vertices": [0, 1, 2]}, {"vertices": [3, 4, 5]}],
        "links": [{"name": null, "from": [1, 1, 0], "to": [1, 1, 3], "two_way": true, "cost": 1}]}"#;
    let mesh = crate::testing::files::imported("up = 'z'", &[("decks.json", mesh)]);
    assert_eq!(mesh.find_path([2.0, 0.0, -1.0], [2.0, 3.0, -1.0]).link_legs.len(), 1);
}

/// An OBJ of a hilly square in strips, each cut at places of its own, with vertices of its own that are a little off.
fn cracked_strips(random: &mut fastrand::Rng) -> String {
    let mut text = String::new();
    for strip in 0..6 {
        let mut cuts = vec![0.0, 12.0];
        cuts.extend((1..12).map(f64::from).filter(|_| random.u8(..3) == 0));
        cuts.sort_by(f64::total_cmp);
        let sides = [0, 1].map(|side| f64::from(2 * (strip + side)) + 0.004 * (random.f64() - 0.5));
        for ends in cuts.windows(2) {
            for (x, z) in [(sides[0], ends[0]), (sides[0], ends[1]), (sides[1], ends[1]), (sides[1], ends[0])] {
                text += &format!("v {x} {} {z}\n", 0.15 * (z / 3.0).sin());
            }
            text += "f -4 -3 -2\nf -4 -2 -1\n";
        }
    }
    text
}

#[test]
fn welding_makes_one_sound_island_of_an_engine_s_triangulation() {
    for seed in seeds(40) {
        let text = cracked_strips(&mut fastrand::Rng::with_seed(seed));
        assert!(imported("as_mesh = true", &[("a.obj", &text)]).island_count() > 1);
        let mesh = imported("weld = 0.01", &[("a.obj", &text)]);
        let file = tempfile::Builder::new().suffix(".bin").tempfile().unwrap().into_temp_path();
        mesh.export(&file).unwrap();
        for mesh in [NavMesh::load(&file).unwrap(), mesh] {
            assert_eq!((mesh.verify(), mesh.island_count()), (vec![], 1), "seed {seed}");
            assert!((mesh.area() - 144.0).abs() < 0.1, "seed {seed}");
        }
    }
}

#[test]
fn welding_keeps_a_thin_strip_a_wider_gap_and_another_storey() {
    let quad = |[x0, z0, x1, z1]: [f64; 4], y: f64| {
        format!("v {x0} {y} {z0}\nv {x0} {y} {z1}\nv {x1} {y} {z1}\nv {x1} {y} {z0}\nf -4 -3 -2\nf -4 -2 -1\n")
    };
    let islands = |quads: &[String]| imported("weld = 0.01", &[("a.obj", &quads.concat())]).island_count();
    let room = quad([0.0, 0.0, 4.0, 4.0], 0.0);
    assert_eq!(islands(&[room.clone(), quad([4.02, 0.0, 8.0, 4.0], 0.0)]), 2);
    assert_eq!(islands(&[room.clone(), quad([4.0, 0.0, 8.0, 4.0], 3.0)]), 2);
    assert_eq!(islands(&[room, quad([4.0, 2.0, 6.0, 2.005], 0.0), quad([6.0, 0.0, 9.0, 4.0], 0.0)]), 1);
}
