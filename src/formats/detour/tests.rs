//! Detour files, by way of navscope's own exports.

use std::collections::{BTreeMap, BTreeSet};

use crate::testing::files::{assert_refused, opened};
use crate::testing::levels::{any_mesh, cuboid, hills, scene_of, sheet};
use crate::testing::scenes::{block, room, seeds};
use crate::{Link, MeshFormat, NavMesh, Piece, Scene, Status};

fn bytes_of(mesh: &NavMesh, format: MeshFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    mesh.export_to(&mut bytes, format).unwrap();
    bytes
}

fn loaded(bytes: &[u8]) -> Result<NavMesh, String> {
    Ok(opened(&[("a.bin", bytes)]).map_err(|error| error.to_string())?.bake().unwrap())
}

fn assert_reads_back(mesh: &NavMesh, format: MeshFormat, label: u64) {
    let bytes = bytes_of(mesh, format);
    let tiles = super::read::bytes::tiles(&bytes).unwrap();
    assert!(tiles.iter().flat_map(|tile| &tile.polygons).all(|polygon| !polygon.detail.is_empty()), "{label}");
    let again = loaded(&bytes).unwrap();
    assert!(again.island_count() == mesh.island_count() && (again.area() - mesh.area()).abs() < 0.02, "{label}");
    for point in (0..50).map(|seed| mesh.random_point(seed).unwrap().position) {
        assert!(again.nearest(point, 0.02).is_some(), "{label}: {point:?}");
    }
}

#[test]
fn an_export_has_the_same_islands_and_surface() {
    for (seed, mesh) in seeds(30).map(|seed| (seed, any_mesh(seed))).filter(|(_, mesh)| mesh.polygon_count() > 0) {
        assert_reads_back(&mesh, [MeshFormat::Detour, MeshFormat::Detour64][seed as usize % 2], seed);
    }
}

#[test]
fn one_polygon_over_many_hills_is_split_for_its_detail() {
    let mesh = scene_of(&[hills(60, |x, z| 0.5 * (0.8 * x).sin() * (0.8 * z).sin())]).bake().unwrap();
    assert!(mesh.polys().any(|poly| mesh.surface(poly).count() > 255));
    assert_reads_back(&mesh, MeshFormat::Detour, 0);
}

#[test]
fn a_door_that_leaves_a_hair_on_a_tile_s_side_stays_open() {
    let mut scene = room(16.0, 8.0, 0.497);
    scene.settings.tile_size = Some(8.0);
    [[0.0, 3.0], [4.0, 8.0]]
        .into_iter()
        .for_each(|[from, to]| _ = scene.add(Piece::obstacle(block(7.0, from, 9.0, to))));
    let mesh = loaded(&bytes_of(&scene.bake().unwrap(), MeshFormat::Detour)).unwrap();
    assert_eq!(mesh.find_path([2.0, 0.0, 2.0], [14.0, 0.0, 2.0]).status, Status::Complete);
}

#[test]
fn a_damaged_file_is_refused_by_cause_and_never_panics() {
    let sound = bytes_of(&any_mesh(1), MeshFormat::Detour);
    let with = |at: usize, bytes: &[u8]| [&sound[..at], bytes, &sound[at + bytes.len()..]].concat();
    let cases = [
        (with(0, b"TEST"), "tile cache"),
        (with(0, b"glTF"), "is not a Detour navmesh set"),
        (with(4, &[9]), "version 9"),
        (with(48 + 24, &[255; 4]), "tile 0: it is cut short"),
        (with(48 + 100, &f32::NAN.to_le_bytes()), "not finite"),
        (sound[..sound.len() - 1].to_vec(), "cut short"),
    ];
    for (bytes, words) in cases {
        let message = loaded(&bytes).map(drop).unwrap_err();
        assert!(message.contains("a.bin") && message.contains(words), "{message}");
    }
    let mut random = fastrand::Rng::with_seed(1);
    let damaged = (0..300).map(|_| with(random.usize(..sound.len().min(2_000)), &[random.u8(..)]));
    assert!(damaged.filter(|bytes| loaded(bytes).is_err()).count() > 10);
}

/// Two tiles side by side, and the position in the file of each one's x.
fn two_tiles() -> (Vec<u8>, Vec<usize>) {
    let mut scene = room(16.0, 8.0, 0.5);
    scene.settings.tile_size = Some(8.0);
    let bytes = bytes_of(&scene.bake().unwrap(), MeshFormat::Detour);
    let places: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(b"VAND")).map(|at| at + 8).collect();
    assert_eq!(places.len(), 2);
    (bytes, places)
}

#[test]
fn portals_join_in_the_next_tile_and_in_another_layer_of_their_own_and_nowhere_else() {
    for (x, islands) in [(1, 1), (0, 1), (2, 2)] {
        let (mut bytes, places) = two_tiles();
        bytes[places[1]] = x;
        assert_eq!(loaded(&bytes).unwrap().island_count(), islands, "the second tile is at {x}");
    }
}

#[test]
fn a_set_with_the_settings_of_its_bake_opens() {
    let (bytes, _) = two_tiles();
    let with_settings = [&bytes[..4], &[2, 0, 0, 0], &bytes[8..40], &[1; 56], &bytes[40..]].concat();
    assert_eq!(loaded(&with_settings).unwrap().area(), 15.0 * 7.0);
}

#[test]
fn no_link_ends_on_a_vertex() {
    let mut scene = room(16.0, 8.0, 0.5);
    scene.add_link(Link::new([0.2, 0.0, 0.2], [15.8, 0.0, 7.8]));
    let tiles = super::read::bytes::tiles(&bytes_of(&scene.bake().unwrap(), MeshFormat::Detour)).unwrap();
    let corners = tiles[0].polygons[0].corners.iter().map(|&corner| tiles[0].vertices[usize::from(corner)]);
    for end in tiles[0].connections[0].ends {
        let distance = corners.clone().map(|corner| corner.distance(end)).fold(f64::MAX, f64::min);
        assert!((0.005..0.05).contains(&distance), "{distance}");
    }
}

#[test]
fn an_export_says_when_a_route_is_too_long_for_a_default_query() {
    let folder = tempfile::tempdir().unwrap();
    for (bends, is_told) in [(20, false), (150, true)] {
        let mut scene = room(2.0 * f64::from(bends), 8.0, 0.0);
        for bend in 1..bends {
            let [x, z] = [2.0 * f64::from(bend), f64::from(bend % 2)];
            scene.add(Piece::obstacle(block(x, z, x + 1.0, z + 7.0)));
        }
        let remarks = scene.bake().unwrap().export(folder.path().join("snake.bin")).unwrap();
        assert_eq!(remarks.iter().any(|remark| remark.contains("maxPathPolys")), is_told, "{remarks:?}");
    }
}

/// The area id and the flags of each kind in a scene's export.
fn table_of(scene: &Scene) -> BTreeMap<String, (u8, u16)> {
    super::table::rows(&scene.bake().unwrap()).into_iter().map(|row| (row.name, (row.area, row.flags))).collect()
}

fn terraces() -> Scene {
    let mut scene = scene_of(&[sheet([0.0, 0.0, 20.0, 10.0], 0.0), cuboid([14.0, 0.0, 20.0, 10.0], [0.0, 1.0])]);
    scene.agent = scene.agent.with_link_limits([2.0, 2.0, 0.0, 0.0]);
    scene
}

#[test]
fn a_new_kind_renumbers_no_other() {
    for seed in seeds(6) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut scene = terraces();
        let mut before = table_of(&scene);
        for number in 0..8 {
            let name = format!("{}{number}", random.alphabetic());
            let x = 1.0 + f64::from(number);
            if random.bool() {
                scene.add(Piece::area(block(x, 1.0, x + 0.5, 2.0), &name, 2.0));
            } else {
                scene.add_link(Link { name: Some(name), ..Link::new([x, 0.0, 4.0], [x, 0.0, 8.0]) });
            }
            let after = table_of(&scene);
            assert!(before.iter().all(|(name, numbers)| after[name] == *numbers), "{before:?} {after:?}");
            assert_eq!(after.values().map(|numbers| numbers.0).collect::<BTreeSet<_>>().len(), before.len() + 1);
            before = after;
        }
    }
}

#[test]
fn each_generated_kind_has_a_flag_of_its_own_and_comes_back_by_name() {
    let mesh = terraces().bake().unwrap();
    let bytes = bytes_of(&mesh, MeshFormat::Detour);
    let tiles = super::read::bytes::tiles(&bytes).unwrap();
    let written: BTreeSet<(u8, u16)> = tiles[0].polygons.iter().map(|polygon| (polygon.area, polygon.flags)).collect();
    assert_eq!(written, BTreeSet::from([(0, 1), (61, 8 + 64), (62, 8 + 32)]));
    let path = loaded(&bytes).unwrap().find_path([18.0, 1.0, 5.0], [2.0, 0.0, 5.0]);
    assert_eq!(path.links[0].name.as_deref(), Some("drop"));
}

#[test]
fn pins_hold_through_a_saved_mesh_and_name_the_areas_of_an_opened_file() {
    let mut scene = room(16.0, 8.0, 0.5);
    scene.add(Piece::area(block(2.0, 2.0, 4.0, 4.0), "mud", 2.0));
    scene.add(Piece::area(block(6.0, 2.0, 8.0, 4.0), "water", 5.0));
    scene.pin_detour("water", Some(1), Some(2));
    scene.pin_detour("ground", Some(63), None);
    let table = table_of(&scene);
    assert!(table["water"] == (1, 2) && table["ground"] == (63, 1) && ![1, 63].contains(&table["mud"].0));

    let saved = NavMesh::from_bytes(&scene.bake().unwrap().to_bytes()).unwrap();
    let opener = b"[[import]]\npath = 'a.bin'\n[detour]\nwater = { area = 1 }";
    let again = opened(&[("a.toml", opener), ("a.bin", &bytes_of(&saved, MeshFormat::Detour))]).unwrap();
    let mud = (format!("area {}", table["mud"].0), table["mud"]);
    assert_eq!(table_of(&again), BTreeMap::from([("ground".into(), (63, 1)), ("water".into(), (1, 2)), mud]));

    assert_refused(
        &[("a.toml", "[[floor]]\nbox = {center = [0, 0], size = [4, 4]}\n[detour]\nmud = { area = 64 }")],
        "63",
    );
}

#[test]
fn a_server_s_tiles_open_one_by_one_as_a_folder_and_by_their_map() {
    let (set, places) = two_tiles();
    let tiles = [&set[places[0] - 8..places[1] - 16], &set[places[1] - 8..]];
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, parts: &[&[u8]]| std::fs::write(folder.path().join(name), parts.concat()).unwrap();
    let area = |name: &str| NavMesh::load(folder.path().join(name)).map(|mesh| (mesh.area(), mesh.island_count()));
    write("0000000.mmtile", &[b"PAMM", &[7; 16], tiles[0]]);
    write("0000100.MMTILE", &[b"PAMM", &[7; 52], tiles[1]]);
    write("000.mmap", &[&[0; 28]]);
    assert_eq!([area("0000000.mmtile"), area("")], [Ok((52.5, 1)), Ok((105.0, 1))]);

    write("0010000.mmtile", &[b"PAMM", &[7; 16], tiles[0]]);
    assert!(area("").unwrap_err().to_string().contains("'000.mmap' or '001.mmap'"));
    assert_eq!(area("000.mmap"), Ok((105.0, 1)));

    write("0000200.mmtile", &[b"PAMM", &[7; 16], tiles[1]]);
    assert!(area("000.mmap").unwrap_err().to_string().contains("are the same tile"));
    write("0000200.mmtile", &[b"PAMM", &[7; 16], &tiles[1][..120]]);
    assert!(area("000.mmap").unwrap_err().to_string().contains("'0000200.mmtile': it is cut short"));
}
