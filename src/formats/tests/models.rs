//! Reading OBJ, glTF and heightmaps.

use base64::Engine;
use glam::DVec3;
use serde_json::{Value, json};

use crate::Scene;
use crate::geometry::space::{Triangle, normal};
use crate::testing::levels::{cuboid, flipped, sheet};

fn open(files: &[(&str, &[u8])]) -> Result<Scene, String> {
    crate::testing::files::opened(files).map_err(|error| error.to_string())
}

pub fn imported(keys: &str, file: (&str, &[u8])) -> Result<Vec<Triangle>, String> {
    let scene = open(&[("scene.toml", format!("[[import]]\npath = \"{}\"\n{keys}", file.0).as_bytes()), file])?;
    Ok(scene.models().flat_map(|model| model.triangles()).collect())
}

/// The areas of what faces up and of what faces down.
pub fn facing(triangles: &[Triangle]) -> [f64; 2] {
    [1.0, -1.0].map(|sign| {
        (triangles.iter().map(|&triangle| (sign * normal(triangle).y).max(0.0) / 2.0).sum::<f64>() * 1e4).round() / 1e4
    })
}

const ROOM: &str = "mtllib gone.mtl\no floor\nv 0 0 0\nv 0 0 4\nv 2 0 4\nv 2 0 2\nv 4 0 2\nv 4 0 0\nvt 0 0\nusemtl x\n\
    f 3/1 4/1 5/1 6/1 1/1 2/1\no Lamp.001\ng light\nv 0 3 0\nv 0 3 1\nv 1 3 0\nf -3//1 -2//1 -1//1\n";

#[test]
fn an_obj_reads_the_same_however_it_was_saved() {
    let clean = imported("", ("a.obj", ROOM.as_bytes())).unwrap();
    assert_eq!(facing(&clean), [12.5, 0.0]);
    let utf16: Vec<u8> = "\u{feff}".chars().chain(ROOM.chars()).flat_map(|c| (c as u16).to_le_bytes()).collect();
    let texts = [
        format!("\u{feff}{}", ROOM.replace('\n', "\r\n")),
        ROOM.replace(' ', " \t ").replace('\n', " \n  "),
        ROOM.replace("5/1 ", "5/1 \\\n"),
        format!("{} \\", ROOM.trim_end()).replace("v 4 0 0", "# from C:\\levels\\\nv 4 0 0"),
        ROOM.replace("v 4 0 2", "V 4,0 +0.0e0 2. 1 0.5 0.5 # corner").replace("f -3", "F -3"),
    ];
    for bytes in texts.iter().map(String::as_bytes).chain([&utf16[..]]) {
        assert_eq!(imported("", ("A.OBJ", bytes)).unwrap(), clean);
    }
}

#[test]
fn an_import_is_scaled_turned_moved_and_thinned() {
    let file = ("a.obj", ROOM.as_bytes());
    for names in [r#"["light"]"#, r#"["lamp.001"]"#, r#"["L*p*1"]"#] {
        assert_eq!(facing(&imported(&format!("exclude = {names}"), file).unwrap()), [12.0, 0.0]);
    }
    assert!(
        imported(r#"exclude = ["flor"]"#, file).unwrap_err().contains(
            "line 3: import[0].exclude[0]: the file has no layer or part named 'flor'; the nearest is 'floor'"
        )
    );
    let placed =
        imported("scale = 2\noffset = [10, 20, 30]\nup = \"z\"", ("a.obj", b"v 0 0 1\nv 1 0 1\nv 0 1 1\nf 1 2 3"))
            .unwrap();
    assert_eq!(placed, [[[10.0, 22.0, 30.0], [12.0, 22.0, 30.0], [10.0, 22.0, 28.0]].map(DVec3::from)]);
    assert_eq!(facing(&placed), [2.0, 0.0]);
}

#[test]
fn a_bad_obj_is_refused_by_line() {
    let faults = [
        ("v 0 0 0\nv 1 0\n", "line 2: a vertex needs three numbers"),
        ("v 0 0 nan\n", "line 1: the coordinate 'nan' is huge or not finite"),
        ("v 0 0 0\n\nf 1 1 9\n", "line 3: there is no vertex 9"),
        ("v 0 0 0\nf 1 1 -2\n", "line 2: there is no vertex -2"),
        ("v 0 0 0\nf 1 0 1\n", "line 2: there is no vertex 0"),
        ("v 0 0 0\nf 1 1\n", "line 2: a face needs three vertices"),
        ("v 0 0 0\nv 0 0 1e9\nv 1 0 0\nf 1 2 3", "must be between"),
        ("hello\n", "has no faces"),
    ];
    for (text, words) in faults {
        let message = open(&[("a.obj", text.as_bytes())]).unwrap_err();
        assert!(message.contains("a.obj") && message.contains(words), "{message}");
    }
}

/// A unit square that faces up, as triangles, a strip, a fan, and quantised; and a cube that is inside out.
fn gltf(nodes: Value) -> (Value, Vec<u8>) {
    let floats = |values: &[f32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
    let cube: Vec<f32> = flipped(cuboid([0.0, 0.0, 1.0, 1.0], [0.0, 1.0]))
        .iter()
        .flatten()
        .flat_map(|corner| corner.to_array().map(|value| value as f32))
        .collect();
    let views = [
        floats(&[0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0, 0.0, 0.0]),
        vec![0, 1, 2, 0, 2, 3, 0, 1, 3, 2, 0, 0],
        vec![0, 0, 0, 9, 0, 0, 255, 9, 255, 0, 255, 9, 255, 0, 0, 9],
        floats(&cube),
    ];
    let view = |index: usize| json!({"buffer": 0, "byteOffset": views[..index].concat().len(), "byteLength": views[index].len(), "byteStride": (index == 2).then_some(4)});
    let mesh = |positions: usize, indices: Option<usize>, mode: u8| json!({"primitives": [{"attributes": {"POSITION": positions}, "indices": indices, "mode": mode, "material": 0}]});
    let document = json!({
        "asset": {"version": "2.0"},
        "extensionsRequired": ["KHR_mesh_quantization", "KHR_texture_basisu"],
        "scenes": [{"nodes": [0]}],
        "nodes": nodes,
        "materials": [{"doubleSided": true}],
        "images": [{"uri": "gone.ktx2"}],
        "meshes": [mesh(0, Some(1), 4), mesh(0, Some(2), 5), mesh(0, None, 6), mesh(3, Some(1), 4), mesh(0, None, 1), mesh(4, None, 4)],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5121, "count": 6, "type": "SCALAR"},
            {"bufferView": 1, "byteOffset": 6, "componentType": 5121, "count": 4, "type": "SCALAR"},
            {"bufferView": 2, "componentType": 5121, "normalized": true, "count": 4, "type": "VEC3"},
            {"bufferView": 3, "componentType": 5126, "count": 36, "type": "VEC3"},
        ],
        "bufferViews": [view(0), view(1), view(2), view(3)],
        "buffers": [{"byteLength": views.concat().len()}],
    });
    (document, views.concat())
}

fn glb((document, buffer): &(Value, Vec<u8>)) -> Vec<u8> {
    let chunk = |kind: &[u8], mut bytes: Vec<u8>, padding: u8| {
        bytes.resize(bytes.len().next_multiple_of(4), padding);
        [&(bytes.len() as u32).to_le_bytes(), kind, &bytes].concat()
    };
    let body = [chunk(b"JSON", document.to_string().into_bytes(), b' '), chunk(b"BIN\0", buffer.clone(), 0)].concat();
    [&b"glTF"[..], &2_u32.to_le_bytes(), &(body.len() as u32 + 12).to_le_bytes(), &body].concat()
}

#[test]
fn gltf_meshes_face_up_in_every_mode_and_under_every_transform() {
    let of = |nodes: Value, keys: &str| imported(keys, ("a.glb", &glb(&gltf(nodes)))).unwrap();
    for mesh in 0..4 {
        assert_eq!(facing(&of(json!([{"mesh": mesh}]), "")), [1.0, 0.0], "mesh {mesh}");
    }
    let half = 0.5_f64.sqrt();
    let nested = of(
        json!([{"translation": [10, 1, 0], "rotation": [0, half, 0, half], "children": [1, 2]}, {"mesh": 0, "scale": [2, 1, 3]}, {"mesh": 4}]),
        "",
    );
    assert!(nested.len() == 2 && nested[0][2].distance(DVec3::new(13.0, 1.0, -2.0)) < 1e-6, "{nested:?}");
    let mirror = json!([-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
    let mirrored = json!([{"matrix": mirror, "mesh": 0, "children": [1]}, {"name": "twice", "scale": [1, 1, -2], "children": [2]}, {"mesh": 0}]);
    assert_eq!(
        [facing(&of(mirrored.clone(), "")), facing(&of(mirrored, r#"exclude = ["twice"]"#))],
        [[3.0, 0.0], [1.0, 0.0]]
    );
    let instanced = json!([{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}}]);
    assert_eq!(facing(&of(instanced, "")), [4.0, 0.0]);

    let top_faces_up = |cube: Vec<Triangle>| cube.iter().any(|face| face[0].y == 1.0 && normal(*face).y > 0.0);
    assert_eq!([-1, 1].map(|x| top_faces_up(of(json!([{"mesh": 5, "scale": [x, 1, 1]}]), ""))), [true, false]);
}

#[test]
fn a_gltf_buffer_is_embedded_or_beside_it_and_never_fetched() {
    let (mut document, buffer) = gltf(json!([{"mesh": 0}]));
    let mut with = |uri: String| {
        document["buffers"][0]["uri"] = json!(uri);
        open(&[("a.gltf", document.to_string().as_bytes()), ("my level.bin", &buffer)])
            .map(|scene| scene.imported_files().count())
    };
    assert_eq!(
        with(format!(
            "data:application/octet-stream;base64,{}",
            base64::engine::general_purpose::STANDARD.encode(&buffer)
        )),
        Ok(1)
    );
    assert_eq!(with("my%20level.bin".into()), Ok(2));
    assert!(with("gone.bin".into()).unwrap_err().contains("gone.bin"));
    assert!(with("https://example.invalid/a.bin".into()).unwrap_err().contains("nothing else is read"));
}

#[test]
fn a_bad_gltf_is_refused_by_place_and_never_panics() {
    let faults = [
        ("/extensionsRequired/0", json!("EXT_unheard_of"), "needs the extension EXT_unheard_of"),
        ("/nodes/0", json!({"children": [0]}), "node 0: it has two parents, or is its own ancestor"),
        ("/nodes/0/mesh", json!(77), "there is no mesh 77"),
        ("/accessors/0/count", json!(3), "uses vertex 3, but there are 3"),
        ("/accessors/0/count", json!(u64::MAX), "accessor 0: it reaches past the end of buffer view 0"),
        ("/bufferViews/0/byteLength", json!(1 << 30), "reaches past the end of its buffer"),
        ("/accessors/0/type", json!("VEC2"), "2 numbers, and 3 are needed"),
        ("/nodes/0/mesh", json!("x"), "nodes[0].mesh"),
        ("/asset/version", json!("1.0"), "version '1.0'"),
    ];
    for (place, value, words) in faults {
        let mut file = gltf(json!([{"mesh": 0}]));
        *file.0.pointer_mut(place).unwrap() = value;
        let message = open(&[("a.glb", &glb(&file))]).unwrap_err();
        assert!(message.contains("a.glb") && message.contains(words), "{message}");
    }
    let sound = glb(&gltf(json!([{"mesh": 1, "children": [1]}, {"mesh": 3}])));
    let mut random = fastrand::Rng::with_seed(1);
    let refused = (0..400).filter(|round| {
        let mut bytes = sound[..if round % 4 == 0 { random.usize(1..sound.len()) } else { sound.len() }].to_vec();
        let place = random.usize(..bytes.len());
        bytes[place] = if bytes[place].is_ascii_digit() { random.u8(b'0'..=b'9') } else { random.u8(..) };
        imported("", ("a.glb", &bytes)).is_err()
    });
    assert!(refused.count() > 100);
}

#[test]
fn a_heightmap_has_a_vertex_for_each_pixel_at_either_depth() {
    let image = |color, depth, samples: &[u8]| {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 2, 2);
        encoder.set_color(color);
        encoder.set_depth(depth);
        encoder.write_header().unwrap().write_image_data(samples).unwrap();
        bytes
    };
    let images = [
        image(png::ColorType::Grayscale, png::BitDepth::Eight, &[0, 255, 51, 0]),
        image(png::ColorType::Grayscale, png::BitDepth::Sixteen, &[0, 0, 255, 255, 0x33, 0x33, 0, 0]),
        image(
            png::ColorType::Rgba,
            png::BitDepth::Eight,
            &[0, 0, 0, 200, 255, 255, 255, 200, 51, 51, 51, 200, 0, 0, 0, 200],
        ),
    ];
    for bytes in &images {
        let faces = imported("heightmap = { height = 10, size = [30, 20] }", ("a.png", bytes)).unwrap();
        let expected = [[0.0, 0.0, 0.0], [0.0, 2.0, 20.0], [30.0, 10.0, 0.0]].map(DVec3::from);
        assert!(
            facing(&faces) == [600.0, 0.0] && (0..3).all(|corner| faces[0][corner].distance(expected[corner]) < 1e-9),
            "{faces:?}"
        );
    }
    let torn = image(png::ColorType::GrayscaleAlpha, png::BitDepth::Eight, &[0, 255, 0, 255, 0, 255, 0, 0]);
    assert_eq!(facing(&imported("heightmap = { height = 10 }", ("a.png", &torn)).unwrap()), [0.5, 0.0]);
    assert!(
        imported("heightmap = { height = 10 }", ("a.png", &images[0][..40])).unwrap_err().contains("not a whole image")
    );
}

#[cfg(feature = "app")]
#[test]
fn a_saved_scene_keeps_its_imports_keys_and_brings_a_built_in_level_along() {
    const LEVELS: [(&str, &str); 1] = [("a.obj", ROOM)];
    let text = "[[import]]\npath = \"a.obj\"\nup = \"z\"\nexclude = [\"light\"]\n";
    let scene = crate::open::Opened::from_toml("built in", text, &LEVELS).unwrap().scene;
    let folder = tempfile::tempdir().unwrap();
    for name in ["saved.toml", "saved.json"] {
        crate::files::save_scene(&scene, None, &folder.path().join(name)).unwrap();
        let again = Scene::open(folder.path().join(name)).unwrap();
        assert!(
            again.models().flat_map(|model| model.triangles()).eq(scene.models().flat_map(|model| model.triangles()))
        );
    }
    std::fs::write(folder.path().join("a.obj"), "# somebody's own").unwrap();
    assert!(crate::files::save_scene(&scene, None, &folder.path().join("saved.toml")).is_err());
    assert_eq!(std::fs::read(folder.path().join("a.obj")).unwrap(), b"# somebody's own");
}

fn part(name: &str, faces: Vec<Triangle>) -> String {
    let face = |face: &Triangle| {
        face.iter().map(|at| format!("v {} {} {}\n", at.x, at.y, at.z)).collect::<String>() + "f -3 -2 -1\n"
    };
    format!("o {name}\n{}", faces.iter().map(face).collect::<String>())
}

#[test]
fn a_sky_is_left_out_if_it_is_round_the_whole_scene() {
    let shell = |half: f64| cuboid([-half, -half, half, half], [-half, half]);
    for (round_it, is_left_out) in [(flipped(shell(500.0)), true), (shell(30.0), true), (flipped(shell(30.0)), false)] {
        let text = part("floor", sheet([-20.0, -20.0, 20.0, 20.0], 0.0)) + &part("shell", round_it);
        let count = |scene: Scene| scene.models().map(|model| model.len()).sum::<usize>();
        let of_scene = |keys: &str| {
            count(
                open(&[
                    ("a.toml", format!("[[import]]\npath = 'a.obj'\n{keys}").as_bytes()),
                    ("a.obj", text.as_bytes()),
                ])
                .unwrap(),
            )
        };
        let expected = if is_left_out { 2 } else { 14 };
        assert_eq!([count(open(&[("a.obj", text.as_bytes())]).unwrap()), of_scene("")], [expected; 2]);
        assert_eq!(
            ["solid = ['shell']", "[[floor]]\nbox = { center = [0, 0], size = [2000, 9] }"].map(of_scene),
            [14; 2]
        );
    }
}

#[test]
fn what_is_given_or_stated_sets_the_scale_of_a_guessed_agent() {
    let yard = |unit: f64| {
        let parts = [sheet([0.0, 0.0, 40.0, 40.0], 0.0), cuboid([19.0, 0.0, 21.0, 40.0], [0.0, 5.0])].concat();
        part("yard", parts.into_iter().map(|face| face.map(|corner| corner * unit)).collect())
    };
    let maya = |unit: &str| format!("# This file uses {unit} as units for non-parametric coordinates.\n");
    let cases = [
        (yard(1.0), None, [0.3, 1.8, 0.4]),
        (yard(100.0), None, [30.0, 180.0, 40.0]),
        (yard(100.0), Some(0.5), [0.5, 1.8, 0.4]),
        (yard(1.0), Some(25.0), [25.0, 180.0, 40.0]),
        (maya("centimeters") + &yard(25.0), None, [30.0, 180.0, 40.0]),
        (maya("millimeters") + &yard(1000.0), None, [300.0, 1800.0, 400.0]),
        (maya("centimeters") + &yard(1.0), None, [0.3, 1.8, 0.4]),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (text, radius, expected) in cases {
        std::fs::write(folder.path().join("a.obj"), text).unwrap();
        let given = crate::scene::Profile { radius, ..Default::default() };
        let opened = crate::open::open_with(&folder.path().join("a.obj"), &Default::default(), given).unwrap();
        let agent = opened.scene.agent;
        assert_eq!([agent.radius, agent.height, agent.max_climb], expected);
        assert!(opened.note.unwrap().contains(&format!("climb {}", agent.max_climb)));
    }
}

/// The area of the ground that a file's nodes give.
fn ground_of(file: &(Value, Vec<u8>), keys: &str) -> f64 {
    facing(&imported(keys, ("a.glb", &glb(file))).unwrap())[0]
}

#[test]
fn a_part_that_is_hidden_or_named_so_is_left_out_unless_it_is_asked_for() {
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    let cases = [
        ("crate", json!({}), true),
        ("crate", hidden.clone(), false),
        ("crate-colonly.001", hidden, true),
        ("Floor-navmesh", json!({}), false),
        ("NavMesh.002", json!({}), false),
        ("helper-noimp", json!({}), false),
        ("Gate_LOD1.001", json!({}), false),
        ("Tower_LOD1", json!({}), true),
    ];
    for (name, extensions, counts) in cases {
        let node = json!({"name": name, "mesh": 0, "scale": [2, 1, 1], "extensions": extensions, "extras": [1, "x"]});
        let file =
            gltf(json!([{"children": [1, 2], "extras": null}, {"name": "Gate_LOD0", "mesh": 0, "extras": 7}, node]));
        assert_eq!(ground_of(&file, ""), if counts { 3.0 } else { 1.0 }, "{name}");
        assert_eq!(ground_of(&file, &format!("solid = ['{name}']")), 3.0, "{name}");
    }
}

#[test]
fn the_level_is_the_default_scene_or_the_first_that_has_anything() {
    let mut file = gltf(json!([{}, {"mesh": 0}, {"mesh": 0, "scale": [5, 1, 1]}]));
    file.0["scenes"] =
        json!([{"name": "Empty", "nodes": [0]}, {"name": "A", "nodes": [1]}, {"name": "B", "nodes": [2]}]);
    assert_eq!([ground_of(&file, ""), ground_of(&file, "layers = ['B']")], [1.0, 5.0]);
    file.0["scene"] = json!(2);
    assert_eq!(ground_of(&file, ""), 5.0);
}

#[test]
fn a_collider_blocks_with_no_mesh_and_a_trigger_does_not() {
    let cases = [
        (json!({"OMI_physics_body": {"collider": {"shape": 0}}}), 6.0),
        (json!({"OMI_physics_body": {"trigger": {"shape": 0}}}), 0.0),
        (json!({"KHR_physics_rigid_bodies": {"collider": {"geometry": {"shape": 0}}}}), 6.0),
        (json!({"KHR_physics_rigid_bodies": {"collider": {"geometry": {"mesh": 5, "convexHull": true}}}}), 1.0),
    ];
    for (extensions, top) in cases {
        let mut file =
            gltf(json!([{"mesh": 0, "children": [1]}, {"translation": [9, 0, 0], "extensions": extensions}]));
        let shapes = json!({"shapes": [{"type": "box", "box": {"size": [2, 1, 3]}}]});
        file.0["extensions"] = json!({"OMI_physics_shape": shapes, "KHR_implicit_shapes": shapes});
        assert_eq!(facing(&imported("", ("a.glb", &glb(&file))).unwrap()), [1.0 + top, top], "{extensions}");
    }
}

#[test]
fn a_collider_has_the_meshes_of_its_nodes_children_where_they_stand_in_that_node() {
    let collider = json!({"KHR_physics_rigid_bodies": {"collider": {"geometry": {"node": 1}}}});
    let file = gltf(json!([
        {"translation": [10, 0, 0], "extensions": collider},
        {"translation": [0, 50, 0], "children": [2]},
        {"translation": [0, 2, 0], "scale": [-3, 1, 1], "mesh": 0},
    ]));
    let triangles = imported("", ("a.glb", &glb(&file))).unwrap();
    assert_eq!(facing(&triangles), [3.0, 0.0]);
    assert!(triangles.iter().flatten().all(|corner| corner.y == 2.0 && (7.0..=10.0).contains(&corner.x)));
}

#[test]
fn a_mesh_stands_where_its_morph_weights_and_its_skin_put_it() {
    // The target is the square itself, so a weight of 1 doubles its sides.
    let mut file = gltf(json!([{"mesh": 0}]));
    file.0["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": 0}]);
    file.0["meshes"][0]["weights"] = json!([1]);
    assert_eq!(ground_of(&file, ""), 4.0);
    file.0["nodes"][0]["weights"] = json!([2]);
    assert_eq!(ground_of(&file, ""), 9.0);

    let nodes =
        json!([{"children": [1, 2]}, {"mesh": 0, "skin": 0, "translation": [50, 0, 0]}, {"translation": [0, 7, 0]}]);
    let (mut document, mut buffer) = gltf(nodes);
    let view = json!({"buffer": 0, "byteOffset": buffer.len(), "byteLength": 32});
    buffer.extend([[0; 4], [255, 0, 0, 0]].map(|vertex| vertex.repeat(4)).concat());
    let accessor = |offset: u8| json!({"bufferView": 4, "byteOffset": offset, "componentType": 5121, "normalized": offset > 0, "count": 4, "type": "VEC4"});
    document["bufferViews"].as_array_mut().unwrap().push(view);
    document["accessors"].as_array_mut().unwrap().extend([0, 16].map(accessor));
    document["buffers"][0]["byteLength"] = json!(buffer.len());
    document["meshes"][0]["primitives"][0]["attributes"] = json!({"POSITION": 0, "JOINTS_0": 5, "WEIGHTS_0": 6});
    document["skins"] = json!([{"joints": [2]}]);
    assert_eq!(imported("", ("a.glb", &glb(&(document, buffer)))).unwrap()[0][0], DVec3::new(0.0, 7.0, 0.0));
}

/// Each is the yard of `yard.obj` beside it, as glTF Transform compressed it.
#[test]
fn a_compressed_level_is_the_level_and_damage_to_it_never_panics() {
    let read = |name: &str| {
        std::fs::read(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)).unwrap()
    };
    let plain = facing(&imported("", ("a.obj", &read("yard.obj"))).unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    for sound in ["yard-draco.glb", "yard-meshopt.glb"].map(read) {
        let [up, down] = facing(&imported("", ("a.glb", &sound)).unwrap());
        assert!((up - plain[0]).abs() < 0.1 && (down - plain[1]).abs() < 0.1, "{up}, {down} for {plain:?}");
        let refused = (0..200).filter(|_| {
            let mut bytes = sound.clone();
            bytes[sound.len() - random.usize(1..200)] = random.u8(..);
            imported("", ("a.glb", &bytes)).is_err()
        });
        assert!(refused.count() > 10);
    }
}
