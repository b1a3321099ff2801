//! Exported meshes, read back by other people's readers where there are any.

use std::collections::HashMap;

use glam::{DVec3, Vec3, Vec3Swizzles};

use crate::testing::levels::any_mesh;
use crate::testing::scenes::{block, room, seeds};
use crate::{Link, MeshFormat, NavMesh, Piece, Planner, Point, Query, Status};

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

#[test]
fn a_godot_resource_runs_clockwise_from_above() {
    for seed in seeds(9) {
        let mesh = any_mesh(seed);
        for (format, width) in
            [(MeshFormat::Godot3d, 3), (MeshFormat::Godot2d, 2)].into_iter().take(if seed % 3 == 0 { 2 } else { 1 })
        {
            let resource = text(&mesh, format);
            let arrays = |key: &str| -> Vec<Vec<f64>> {
                let line = resource.lines().find(|line| line.starts_with(key)).unwrap();
                let lists = line.split('(').skip(1).map(|rest| rest.split(')').next().unwrap());
                lists
                    .map(|list| list.split_terminator(", ").map(|word| word.parse::<f32>().unwrap().into()).collect())
                    .collect()
            };
            let point = |at: &[f64]| DVec3::new(at[0], if width == 3 { at[1] } else { 0.0 }, at[width - 1]);
            let vertices: Vec<DVec3> = arrays("vertices = ")[0].chunks(width).map(point).collect();
            let faces = arrays("polygons = ")
                .into_iter()
                .map(|face| face.iter().rev().map(|&corner| corner as usize).collect());
            assert_is_surface_of(&mesh, &vertices, &faces.collect::<Vec<_>>(), seed);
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
        assert_eq!([told.contains("area"), told.contains("1 link")], [format != MeshFormat::Json; 2], "{told}");
        assert_eq!(written(&room(10.0, 10.0, 0.0).bake().unwrap(), format).1, [""; 0]);
        assert!(written(&room(1.0, 1.0, 2.0).bake().unwrap(), format).1[0].contains("empty"));
    }
    assert!(written(&any_mesh(2), MeshFormat::Polyanya).1[0].contains("heights are lost"));
}
