//! Exported meshes, read back by other people's readers where there are any.

use std::collections::HashMap;

use glam::{DVec3, Vec3, Vec3Swizzles};

use crate::testing::levels::{any_mesh, any_scene};
use crate::testing::scenes::{block, room, seeds};
use crate::{Link, MeshFormat, NavMesh, Piece, Planner, Point, Query, Scene, Status};

fn written(mesh: &NavMesh, format: MeshFormat) -> (Vec<u8>, Vec<String>) {
    let mut bytes = Vec::new();
    let warnings = mesh.export_to(&mut bytes, format).unwrap();
    (bytes, warnings)
}

fn text(mesh: &NavMesh, format: MeshFormat) -> String {
    String::from_utf8(written(mesh, format).0).unwrap()
}

/// The faces must face up, cover the mesh, follow it, and be joined exactly where it is.
fn assert_is_surface_of(mesh: &NavMesh, vertices: &[DVec3], faces: &[Vec<usize>], seed: u64) {
    let (mut area, mut edges) = (0.0, HashMap::new());
    for face in faces {
        let sides = || (0..face.len()).map(|index| [face[index], face[(index + 1) % face.len()]]);
        let rise: f64 =
            sides().map(|[a, b]| (vertices[a] - vertices[face[0]]).cross(vertices[b] - vertices[face[0]]).y).sum();
        assert!(rise > 0.0, "seed {seed}: {:?}", face.iter().map(|&corner| vertices[corner]).collect::<Vec<_>>());
        area += rise / 2.0;
        sides().for_each(|[a, b]| {
            assert!(edges.insert([a, b], vertices[a].xz().distance(vertices[b].xz())).is_none(), "seed {seed}")
        });
        let middle = face.iter().map(|&corner| vertices[corner]).sum::<DVec3>() / face.len() as f64;
        assert!(mesh.locate(middle.into(), 0.4).is_some(), "seed {seed}: {middle}");
    }
    let border: f64 = edges.iter().filter(|([a, b], _)| !edges.contains_key(&[*b, *a])).map(|(_, length)| length).sum();
    let walls = mesh.polys().flat_map(|poly| mesh.edges(poly)).filter(|edge| edge.neighbor.is_none());
    let walls: f64 = walls.map(|edge| edge.start.distance(edge.end)).sum();
    assert!(
        (area - mesh.area()).abs() < 1e-3 && (border - walls).abs() < 1e-3,
        "seed {seed}: {area}, {border} of {walls}"
    );
}

#[test]
fn the_gltf_crate_reads_a_glb_as_one_welded_surface() {
    for seed in seeds(18) {
        let mesh = any_mesh(seed);
        let file = gltf::Gltf::from_slice(&written(&mesh, MeshFormat::Glb).0).unwrap();
        let Some(primitive) = file.meshes().flat_map(|mesh| mesh.primitives()).next() else {
            assert_eq!(mesh.polygon_count(), 0);
            continue;
        };
        let reader = primitive.reader(|_| file.blob.as_deref());
        let vertices: Vec<DVec3> = reader.read_positions().unwrap().map(|at| Vec3::from(at).as_dvec3()).collect();
        let corners: Vec<usize> = reader.read_indices().unwrap().into_u32().map(|corner| corner as usize).collect();
        assert_is_surface_of(&mesh, &vertices, &corners.chunks(3).map(Vec::from).collect::<Vec<_>>(), seed);
    }
}

#[test]
fn an_obj_is_one_welded_surface() {
    for seed in seeds(18) {
        let (mesh, mut vertices, mut faces) = (any_mesh(seed), Vec::new(), Vec::new());
        for (keyword, rest) in text(&mesh, MeshFormat::Obj).lines().filter_map(|line| line.split_once(' ')) {
            let numbers = || rest.split(' ').map(|word| word.parse::<f64>().unwrap());
            vertices.extend((keyword == "v").then(|| DVec3::from_slice(&numbers().collect::<Vec<_>>())));
            faces.extend((keyword == "f").then(|| numbers().map(|corner| corner as usize - 1).collect()));
        }
        assert_is_surface_of(&mesh, &vertices, &faces, seed);
    }
}

/// The vertices of a Godot resource, and its polygons as they are written.
fn godot_arrays(resource: &str, width: usize) -> (Vec<DVec3>, Vec<Vec<usize>>) {
    let arrays = |key: &str| -> Vec<Vec<f64>> {
        let line = resource.lines().find(|line| line.starts_with(key)).unwrap();
        let lists = line.split('(').skip(1).map(|rest| rest.split(')').next().unwrap());
        lists
            .map(|list| list.split_terminator(", ").map(|word| word.parse::<f32>().unwrap().into()).collect())
            .collect()
    };
    let point = |at: &[f64]| DVec3::new(at[0], if width == 3 { at[1] } else { 0.0 }, at[width - 1]);
    let faces = arrays("polygons = ").into_iter().map(|face| face.into_iter().map(|corner| corner as usize).collect());
    (arrays("vertices = ")[0].chunks(width).map(point).collect(), faces.collect())
}

#[test]
fn godot_joins_a_resource_by_its_cells_exactly_as_the_mesh_is_joined() {
    for seed in seeds(30) {
        let (mesh, formats) = (any_mesh(seed), [(MeshFormat::Godot3d, 3, 0.025), (MeshFormat::Godot2d, 2, 0.1)]);
        for (format, width, cell) in formats.into_iter().take(if seed % 3 == 0 { 2 } else { 1 }) {
            let (bytes, warnings) = written(&mesh, format);
            assert!(warnings.iter().all(|warning| !warning.contains("too close")), "seed {seed}: {warnings:?}");
            let (vertices, faces) = godot_arrays(&String::from_utf8(bytes).unwrap(), width);
            // Wherever the region is put.
            let shift = DVec3::splat(0.013 * seed as f64);
            let (mut on_edge, mut joined) =
                (HashMap::<_, Vec<u32>>::new(), crate::geometry::UnionFind::new(faces.len()));
            let mut area = 0.0;
            for (face, number) in faces.iter().zip(0..) {
                let downward = |[a, b]: [usize; 2]| {
                    -crate::geometry::space::normal([face[0], a, b].map(|it| vertices[it])).y / 2.0
                };
                assert!(downward([face[1], face[2]]) > 1e-7, "seed {seed}");
                for edge in crate::geometry::cycle(face) {
                    let [from, to] = edge.map(|end| ((vertices[end] + shift) / cell).floor().as_i64vec3().to_array());
                    let sharing = on_edge.entry([from.min(to), from.max(to)]).or_default();
                    sharing.push(number);
                    assert!(from != to && sharing.len() <= 2, "seed {seed}");
                    joined.unite(sharing[0], number);
                    area += downward(edge);
                }
            }
            let islands = (0..faces.len() as u32).filter(|&face| joined.find(face) == face).count();
            assert!(
                islands == mesh.island_count() && (area - mesh.area()).abs() <= 0.002 * area + cell * cell,
                "seed {seed}, {format:?}: {area} in {islands} islands, for {} in {}",
                mesh.area(),
                mesh.island_count()
            );
        }
    }
}

#[test]
fn godot_is_warned_of_an_island_that_it_may_give_up_on() {
    let mut scene = room(130.0, 130.0, 0.0);
    for cell in 0..64 * 64 {
        let [x, z] = [cell % 64, cell / 64].map(|step| f64::from(1 + 2 * step));
        scene.add(Piece::obstacle(crate::Shape::rectangle([x, z], [0.5, 0.5], 30.0)));
    }
    assert!(written(&scene.bake().unwrap(), MeshFormat::Godot2dScene).1[0].contains("path_search_max_polygons"));
}

#[test]
fn engines_files_read_back_with_their_routes_and_without_what_is_left_out() {
    let mut scene = room(40.0, 10.0, 0.3);
    scene.settings.tile_size = Some(4.0);
    scene.add(Piece::obstacle(block(9.0, 0.0, 31.0, 10.0)));
    scene.add(Piece::area(block(3.0, 0.0, 5.0, 10.0), "mud", 4.0));
    let jump = Link::new(Point::plan(8.0, 4.0), Point::plan(32.0, 4.0));
    scene.add_link(Link { name: Some("a/b: \"jump\"".into()), two_way: false, cost: Some(1.0), ..jump });
    let (baked, folder) = (scene.bake().unwrap(), tempfile::tempdir().unwrap());
    let (west, east) = ([1.0, 0.0, 4.0], [38.0, 0.0, 4.0]);
    for format in MeshFormat::ALL.into_iter().filter(|it| ![MeshFormat::Obj, MeshFormat::Polyanya].contains(it)) {
        let file = folder.path().join(format!("a.{}", format.extension()));
        let again = |mesh: &NavMesh| mesh.export_as(&file, format).and_then(|_| NavMesh::load(&file)).unwrap();
        let mesh = again(&baked);
        let (path, has_costs) = (mesh.find_path(west, east), format.extension() != "bin");
        assert!((path.cost - if has_costs { 20.0 } else { 37.0 }).abs() < 0.1, "{format:?}: {path:?}");
        assert_eq!(path.links[0].name.as_deref(), Some(if has_costs { "a/b: \"jump\"" } else { "area 40" }));
        assert_eq!((mesh.find_path(east, west).status, mesh.verify()), (Status::Partial, vec![]), "{format:?}");
        for (name, islands) in [("mud", 3), ("a/b: \"jump\"", 2)] {
            let less = again(&baked.without(&[name]));
            assert_eq!(
                (less.island_count(), less.find_path(west, east).status),
                (islands, Status::Partial),
                "{format:?}"
            );
        }
    }
}

#[test]
fn the_polyanya_crate_finds_the_same_paths_in_a_mesh_file() {
    let mut compared = 0;
    for seed in seeds(8) {
        let mesh = any_mesh(3 * seed);
        let Some(theirs) = (mesh.polygon_count() > 0)
            .then(|| polyanya::PolyanyaFile::from_bytes(&written(&mesh, MeshFormat::Polyanya).0))
        else {
            continue;
        };
        let theirs = polyanya::Mesh::try_from(theirs).unwrap();
        let flat = |[x, _, z]: [f64; 3]| peer_glam::Vec2::new(x as f32, z as f32);
        for pair in 0..10 {
            let [from, to] = [0, 1].map(|end| mesh.random_point(2 * pair + end).unwrap().position);
            let ours = mesh.find_path_with(from, to, &Query::default().planner(Planner::Optimal));
            if ours.status == Status::Complete {
                let path = theirs.path(flat(from), flat(to)).unwrap();
                assert!(
                    (f64::from(path.length) - ours.length).abs() < 0.01,
                    "seed {seed}: {} for {}",
                    path.length,
                    ours.length
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 30);
}

#[test]
fn names_stay_text_and_each_loss_is_told() {
    const NAME: &str = "a \"b\"\\\nv 9 9 9 #\n[node]";
    let mut scene = room(10.0, 10.0, 0.0);
    scene.add(Piece::area(block(2.0, 2.0, 4.0, 4.0), NAME, 2.0));
    scene.add_link(Link { name: Some(NAME.to_owned()), ..Link::new(Point::plan(1.0, 1.0), Point::plan(9.0, 9.0)) });
    let mesh = scene.bake().unwrap();
    assert!(text(&mesh, MeshFormat::Obj).contains("\ng a_\"b\"__v_9_9_9___[node]\nf "));
    assert_eq!(
        text(&mesh, MeshFormat::Godot2d).matches(r#""name": "a \"b\"\\\u000av 9 9 9 #\u000a[node]","#).count(),
        2
    );
    for format in MeshFormat::ALL {
        let told = written(&mesh, format).1.join(" ");
        let holds_both = ["json", "glb", "tscn"].contains(&format.extension());
        assert_eq!(
            [told.contains("area"), told.contains("link")],
            [!holds_both, !holds_both && format.extension() != "bin"],
            "{told}"
        );
        assert_eq!(written(&room(10.0, 10.0, 0.0).bake().unwrap(), format).1, [""; 0]);
        assert!(written(&room(1.0, 1.0, 2.0).bake().unwrap(), format).1[0].contains("empty"));
    }
    assert!(written(&any_mesh(2), MeshFormat::Polyanya).1[0].contains("heights are lost"));
}

#[test]
fn every_export_reopens_sound_and_equal_to_its_level() {
    let folder = tempfile::tempdir().unwrap();
    let mut failures = Vec::new();
    // Seed 459 has a wall as thin as a hair, which a moved vertex could pass through.
    for seed in seeds(18).chain([459]) {
        let mut scene = any_scene(seed);
        scene.settings.tile_size = Some([0.0, 1.7, 3.0, 4.0, 8.0][seed as usize % 5]);
        scene.agent = scene.agent.with_link_limits([[0.0; 4], [2.0, 1.0, 1.0, 1.2]][seed as usize % 2]);
        scene.agent.crouch_height = [0.0, 0.0, 0.0, 0.0, 1.0][seed as usize % 5];
        let mesh = scene.bake().unwrap();
        let formats = MeshFormat::ALL.into_iter().filter(|format| !(format.is_flat() && mesh.relief.is_some()));
        // A Polyanya mesh opens as a floor, to be baked.
        for format in formats.filter(|&format| format != MeshFormat::Polyanya && mesh.polygon_count() > 0) {
            let file = folder.path().join(format!("a.{}", format.extension()));
            mesh.export_as(&file, format).unwrap();
            let opened = Scene::open(&file).unwrap();
            let again = opened.bake().unwrap();
            let difference = opened.diff(&scene).unwrap();
            let defects = again.verify();
            if !defects.is_empty() || again.island_count() != mesh.island_count() || !difference.is_empty() {
                let islands = [mesh.island_count(), again.island_count()];
                failures.push(format!("seed {seed}, {format:?}: {islands:?} {:?} {difference:?}", defects.first()));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
