//! Godot's scenes, written as its editor writes them.

use crate::testing::files::{assert_area, assert_ground, assert_refused, baked, opened};
use crate::{Filter, MeshFormat, NavMesh, Point, Query, Status};

const SQUARE: &str = "vertices = PackedVector2Array(0, 0, 40, 0, 40, 40, 0, 40)\n\
    polygons = Array[PackedInt32Array]([PackedInt32Array(0, 1, 2, 3)])\n";

fn scene(resources: &str, nodes: &str) -> String {
    let square = format!("[sub_resource type=\"NavigationPolygon\" id=\"square\"]\n{SQUARE}");
    format!("[gd_scene load_steps=2 format=3]\n{resources}\n{square}\n[node name=\"Root\" type=\"Node2D\"]\n{nodes}")
}

fn region(name: &str, parent: &str, keys: &str) -> String {
    format!(
        "[node name=\"{name}\" type=\"NavigationRegion2D\" parent=\"{parent}\"]\nnavigation_polygon = SubResource(\"square\")\n{keys}\n"
    )
}

#[test]
fn a_region_is_where_its_nodes_put_it() {
    let wing = "[node name=\"Wing\" type=\"Node2D\" parent=\".\" groups=[\"a]\"]] ; a comment\n\
        position = Vector2(100, 0)\nrotation = 1.5707964\nscale = Vector2(-1, 2)\n\
        0:0/0/data = {\n\"a\": [1, &\"b\", Object(InputEventKey,\"c\":-inf)]\n}\n\
        [node name=\"Plain\" type=\"Node\" parent=\"Wing\"]\n";
    let regions = [
        region("A", "Wing", ""),
        region("B", "Wing/Plain", ""),
        region("C", ".", "position = Vector2(0, 99)\nenabled = false"),
    ];
    let text = scene("", &format!("{wing}{}", regions.concat()));
    for text in [format!("\u{feff}{}", text.replace('\n', "\r\n")), text] {
        let mesh = baked(&[("a.TSCN", &text)]);
        assert_area(&mesh, 4800.0, 0.01);
        assert_ground(&mesh, &[[25.0, -35.0], [95.0, -5.0], [5.0, 35.0]], &[[105.0, 5.0], [5.0, 120.0]]);
        assert_eq!(mesh.verify(), []);
    }
}

#[test]
fn regions_are_joined_as_godot_joins_them() {
    let cases = [
        ("position = Vector2(40.05, 0)\nuse_edge_connections = false", Status::Complete),
        ("position = Vector2(40, 25)", Status::Complete),
        ("position = Vector2(40.8, 25)", Status::Complete),
        ("position = Vector2(40.8, 25)\nuse_edge_connections = false", Status::Partial),
        ("position = Vector2(41.2, 25)", Status::Partial),
    ];
    for (keys, status) in cases {
        let mesh = baked(&[("a.tscn", &scene("", &(region("A", ".", "") + &region("B", ".", keys))))]);
        assert_eq!(mesh.find_path(Point::plan(20.0, 30.0), Point::plan(60.0, 30.0)).status, status, "{keys}");
    }
}

#[test]
fn instanced_scenes_resources_links_and_costs_count() {
    let room = "[gd_scene format=3]\n[ext_resource type=\"NavigationPolygon\" path=\"res://square.tres\" id=\"1\"]\n\
        [node name=\"Room\" type=\"Node2D\"]\n[node name=\"Floor\" type=\"NavigationRegion2D\" parent=\".\"]\n\
        navigation_polygon = ExtResource(\"1\")";
    let nodes = "[node name=\"A\" parent=\".\" instance=ExtResource(\"room\")]\n\
        [node name=\"B\" parent=\".\" instance=ExtResource(\"room\")]\nposition = Vector2(100, 0)\n\
        [node name=\"Floor\" parent=\"B\" index=\"0\"]\ntravel_cost = 3.0\n\
        [node name=\"Bridge\" type=\"NavigationLink2D\" parent=\".\"]\nposition = Vector2(0, 20)\n\
        start_position = Vector2(43, 0)\nend_position = Vector2(100, 0)\nenter_cost = 7.0\ntravel_cost = 0.0";
    let level = scene("[ext_resource type=\"PackedScene\" path=\"res://room.tscn\" id=\"room\"]", nodes);
    let square = format!("[gd_resource type=\"NavigationPolygon\" format=3]\n[resource]\n{SQUARE}");
    let mesh = baked(&[("a.tscn", &level), ("room.tscn", room), ("square.tres", &square)]);
    let path = mesh.find_path(Point::plan(30.0, 20.0), Point::plan(110.0, 20.0));
    assert_eq!((path.cost, path.links[0].name.as_deref()), (47.0, Some("Bridge")));
}

#[test]
fn an_inherited_scene_places_what_is_added_to_it_and_an_old_prop_is_passed_over() {
    let base = "[gd_scene format=3]\n[node name=\"Base\" type=\"Node2D\"]\n\
        [node name=\"World\" type=\"Node2D\" parent=\".\"]\nposition = Vector2(100, 0)";
    let lamp = "[gd_scene format=2]\n[node name=\"Lamp\" type=\"Sprite\"]";
    let resources = "[ext_resource path=\"base.tscn\" id=\"base\"]\n[ext_resource path=\"lamp.tscn\" id=\"lamp\"]";
    let nodes = region("A", "World", "") + "[node name=\"Lamp\" parent=\".\" instance=ExtResource(\"lamp\")]";
    let level = scene(resources, &nodes).replace("type=\"Node2D\"", "instance=ExtResource(\"base\")");
    let mesh = baked(&[("a.tscn", &level), ("base.tscn", base), ("lamp.tscn", lamp)]);
    assert_ground(&mesh, &[[120.0, 20.0]], &[[20.0, 20.0]]);
}

#[test]
fn a_link_may_have_its_older_keys_and_is_written_with_a_cost_that_godot_heeds() {
    let link = "[node name=\"L\" type=\"NavigationLink2D\" parent=\".\"]\n\
        start_location = Vector2(30, 20)\nend_location = Vector2(110, 20)\nenter_cost = 720.0";
    let regions = region("A", ".", "") + &region("B", ".", "position = Vector2(100, 0)");
    let mesh = baked(&[("a.tscn", &scene("", &(regions + link)))]);
    assert_eq!(mesh.find_path(Point::plan(30.0, 20.0), Point::plan(110.0, 20.0)).cost, 800.0);
    let mut text = Vec::new();
    mesh.export_to(&mut text, crate::MeshFormat::Godot2dScene).unwrap();
    assert!(String::from_utf8(text).unwrap().contains("enter_cost = 0.0\ntravel_cost = 10.0"));
}

#[test]
fn a_bad_scene_is_refused_by_place_and_cause() {
    let (sound, own) = (scene("", &region("A", ".", "")), "[ext_resource path=\"a.tscn\" id=\"1\"]");
    let cases = [
        (sound.replace("format=3", "format=2"), "line 1: is from Godot 3"),
        (sound.replace("2, 3)", "2, 4)"), "the node 'A': polygon 0 uses a vertex that is not among the 4"),
        (sound.replace("40, 40", "40, 1e30"), "a vertex must be"),
        (sound.replace("0, 40)", "0, 40"), "line 5"),
        (sound.replace("polygons =", "outlines ="), "bake one in Godot"),
        (format!("{sound}a = {}", "[".repeat(9_999)), "nested more than 200 deep"),
        (scene(own, "[node name=\"A\" parent=\".\" instance=ExtResource(\"1\")]"), "instances itself"),
        ("hello".to_owned(), "is not a Godot"),
    ];
    cases.iter().for_each(|(text, words)| assert_refused(&[("a.tscn", text)], words));
}

#[test]
fn regions_and_links_are_joined_by_the_settings_of_the_project() {
    let link = "[node name=\"L\" type=\"NavigationLink2D\" parent=\".\"]\n\
        start_position = Vector2(46, 20)\nend_position = Vector2(65, 20)\n";
    let cases = [
        ("", 43.0, "", Status::Partial),
        ("2d/default_edge_connection_margin=5.0", 43.0, "", Status::Complete),
        ("3d/default_edge_connection_margin=5.0", 43.0, "", Status::Partial),
        ("", 40.8, "", Status::Complete),
        ("2d/use_edge_connections=false", 40.8, "", Status::Partial),
        ("2d/use_edge_connections=false\n2d/merge_rasterizer_cell_scale=1.0", 40.8, "", Status::Partial),
        ("2d/use_edge_connections=false", 40.05, "", Status::Complete),
        ("2d/use_edge_connections=false\n2d/merge_rasterizer_cell_scale=0.01", 40.05, "", Status::Partial),
        ("2d/use_edge_connections=false\n2d/default_cell_size = 20", 40.8, "", Status::Complete),
        ("", 60.0, link, Status::Partial),
        ("2d/default_link_connection_radius=8", 60.0, link, Status::Complete),
    ];
    for (settings, x, more, status) in cases {
        let nodes = region("A", ".", "") + &region("B", ".", &format!("position = Vector2({x}, 0)")) + more;
        let project = format!("; settings\nconfig_version=5\n\n[navigation]\n\n{settings}\n[other]\nodd=(\n");
        for project in [format!("\u{feff}{}", project.replace('\n', "\r\n")), project] {
            let mesh = baked(&[("a.tscn", &scene("", &nodes)), ("project.godot", &project)]);
            let path = mesh.find_path(Point::plan(20.0, 20.0), Point::plan(x + 20.0, 20.0));
            assert_eq!(path.status, status, "{settings} at {x}");
        }
    }
}

#[test]
fn a_setting_that_is_no_length_is_refused() {
    for value in ["0", "-1", "nan", "\"wide\""] {
        let project = format!("[navigation]\n2d/default_cell_size={value}\n");
        let files = [("a.tscn", &*scene("", &region("A", ".", ""))), ("project.godot", &project)];
        assert_refused(&files, "project.godot: navigation/2d/default_cell_size must be a number");
    }
}

#[test]
fn a_region_on_other_layers_is_shut_until_a_query_allows_one() {
    let regions = [("West", 0, 1), ("Lake", 40, 6), ("East", 80, 3), ("Nowhere", 120, 0)].map(|(name, x, layers)| {
        region(name, ".", &format!("position = Vector2({x}, 0)\nnavigation_layers = {layers}"))
    });
    let project = "[layer_names]\n2d_navigation/layer_2=\"water\"\n3d_navigation/layer_3=\"sky\"";
    let mesh = baked(&[("a.tscn", &scene("", &regions.concat())), ("project.godot", project)]);
    assert_area(&mesh, 4800.0, 0.0);
    for mesh in [&mesh, &NavMesh::from_bytes(&mesh.to_bytes()).unwrap()] {
        let status = |layer: &str| {
            let query = Query::default().filter(Filter::default().allow(layer));
            mesh.find_path_with(Point::plan(5.0, 5.0), Point::plan(115.0, 5.0), &query).status
        };
        let statuses = ["", "sky", "water", "layer 3"].map(status);
        assert_eq!(statuses, [Status::Partial, Status::Partial, Status::Complete, Status::Complete]);
    }
    let losses = mesh.export_to(Vec::new(), MeshFormat::Detour).unwrap();
    assert_eq!(losses, ["What is only on 'water or layer 3' is left out."]);
}

#[test]
fn a_scene_is_found_by_its_uid_before_its_path() {
    let room = |uid: &str, x: u32| {
        scene("", &region("A", ".", &format!("position = Vector2({x}, 0)")))
            .replace("format=3", &format!("format=3 uid=\"{uid}\""))
    };
    let level = |uid: &str| {
        let named = format!("[ext_resource type=\"PackedScene\" uid=\"{uid}\" path=\"res://old.tscn\" id=\"1\"]");
        scene(&named, "[node name=\"Room\" parent=\".\" instance=ExtResource(\"1\")]")
    };
    for (uid, x) in [("uid://b2new", 120.0), ("uid://gone", 20.0)] {
        let rooms = [("old.tscn", &*room("uid://other", 0)), ("new.tscn", &room("uid://b2new", 100))];
        let mesh = baked(&[&[("a.tscn", &*level(uid)), ("project.godot", "")], &rooms[..]].concat());
        assert_ground(&mesh, &[[x, 20.0]], &[[140.0 - x, 20.0]]);
    }
}

/// A map whose one tile has a polygon with these `corners`. Each cell is a column, a row and an alternative.
fn tile_map(set_keys: &str, corners: &[[i32; 2]], cells: &[[i32; 3]], is_a_layer: bool) -> NavMesh {
    let listed = |numbers: Vec<i32>| numbers.iter().map(i32::to_string).collect::<Vec<_>>().join(", ");
    let set = format!(
        "[gd_resource type=\"TileSet\" format=3]\n[sub_resource type=\"NavigationPolygon\" id=\"p\"]\n\
        vertices = PackedVector2Array({})\npolygons = [PackedInt32Array({})]\n\
        [sub_resource type=\"TileSetAtlasSource\" id=\"s\"]\n2:1/0/navigation_layer_0/polygon = SubResource(\"p\")\n\
        [resource]\n{set_keys}\nnavigation_layer_0/layers = 1\nsources/3 = SubResource(\"s\")",
        listed(corners.concat()),
        listed((0..corners.len() as i32).collect())
    );
    let shorts = cells.iter().flat_map(|&[x, y, alternative]| [x, y, 3, 2, 1, alternative]);
    let bytes: Vec<u8> = shorts.flat_map(|short| (short as i16).to_le_bytes()).collect();
    let node = if is_a_layer {
        let bytes = listed(bytes.into_iter().map(i32::from).collect());
        format!("type=\"TileMapLayer\"]\ntile_map_data = PackedByteArray(0, 0, {bytes})")
    } else {
        let numbers = listed(bytes.as_chunks().0.iter().copied().map(i32::from_le_bytes).collect());
        format!("type=\"TileMap\"]\nlayer_0/tile_data = PackedInt32Array({numbers})")
    };
    let named = "[ext_resource type=\"TileSet\" path=\"res://set.tres\" id=\"1\"]";
    let text = scene(named, &format!("[node name=\"Map\" parent=\".\" {node}\ntile_set = ExtResource(\"1\")"));
    baked(&[("a.tscn", &text), ("set.tres", &set)])
}

#[test]
fn the_cells_of_any_shape_and_layout_of_tile_map_fit_together() {
    let square = [[-16, -16], [16, -16], [16, 16], [-16, 16]];
    let diamond = [[-16, 0], [0, -16], [16, 0], [0, 16]];
    let hexagon = [[0, -16], [16, -8], [16, 8], [0, 16], [-16, 8], [-16, -8]];
    let shapes: [(&[[i32; 2]], f64); 4] = [(&square, 1024.0), (&diamond, 512.0), (&square, 1024.0), (&hexagon, 768.0)];
    let cells: Vec<[i32; 3]> = (0..16).map(|cell| [cell % 4 - 2, cell / 4 - 2, 0]).collect();
    for (shape, (corners, area)) in shapes.into_iter().enumerate() {
        for (layout, axis) in (0..12).map(|number| (number / 2, number % 2)) {
            let corners: Vec<[i32; 2]> =
                corners.iter().map(|&[x, y]| if axis == 0 { [x, y] } else { [y, x] }).collect();
            let keys = format!(
                "tile_size = Vector2i(32, 32)\ntile_shape = {shape}\ntile_layout = {layout}\ntile_offset_axis = {axis}"
            );
            let mesh = tile_map(&keys, &corners, &cells, layout % 2 == 0);
            assert_eq!((mesh.area(), mesh.verify()), (16.0 * area, vec![]), "{keys}");
            assert_eq!(mesh.island_count(), 1, "{keys}");
        }
    }
}

#[test]
fn a_cell_is_transposed_and_then_flipped() {
    let upper_right = [[4, -8], [8, -8], [8, 0], [4, 0]];
    let cells = [[0, 0, 0], [2, 0, 1 << 12], [4, 0, 1 << 13], [6, 0, 1 << 14 | 1 << 12]];
    let mesh = tile_map("", &upper_right, &cells, true);
    assert_ground(&mesh, &[[14.0, 4.0], [34.0, 4.0], [78.0, 12.0], [108.0, 14.0]], &[[46.0, 4.0], [100.0, 14.0]]);
}

/// Godot 3.2 wrote both of these. The strip of 200 quads is packed, and has metadata of many types.
const CORNER: &[u8] = include_bytes!("../../../tests/fixtures/corner.res");
const STRIP: &[u8] = include_bytes!("../../../tests/fixtures/strip.res");

#[test]
fn a_binary_resource_opens_alone_and_by_its_uid() {
    let area = |files: &[(&str, &[u8])]| opened(files).unwrap().bake().unwrap().area();
    assert_eq!(area(&[("a.res", CORNER)]), 1200.0);
    #[cfg(feature = "formats")]
    assert_eq!(area(&[("a.RES", STRIP)]), 400.0);

    // Godot 4 puts its flags and the uid where these have zeros.
    let flags = 28 + b"NavigationPolygon\0".len() + 8;
    let uid = 34 * 34 + 25 * 34 + 2_u64;
    let with_uid = [&CORNER[..flags], &[3, 0, 0, 0], &uid.to_le_bytes(), &CORNER[flags + 12..]].concat();
    let named = "[ext_resource type=\"NavigationPolygon\" uid=\"uid://b0c\" path=\"res://old.res\" id=\"1\"]";
    let text = scene(named, &region("A", ".", "").replace("SubResource(\"square\")", "ExtResource(\"1\")"));
    assert_eq!(area(&[("a.tscn", text.as_bytes()), ("new.res", &with_uid), ("project.godot", b"")]), 1200.0);
}

#[test]
fn a_damaged_binary_resource_is_refused_and_never_panics() {
    let mut random = fastrand::Rng::with_seed(1);
    for sound in [CORNER, STRIP] {
        let cut = opened(&[("a.res", &sound[..sound.len() / 2])]).unwrap_err().to_string();
        assert!(cut.contains("a.res") && (cut.contains("cut short") || cut.contains("feature")), "{cut}");
        let mut refused = 0;
        for _ in 0..300 {
            let mut bytes = sound.to_vec();
            bytes[random.usize(..sound.len())] = random.u8(..);
            refused += usize::from(opened(&[("a.res", &bytes)]).is_err());
        }
        assert!(refused > 30);
    }
}
