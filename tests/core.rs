//! The library as a game links it.

use navscope::{Cause, Filter, Link, NavMesh, Piece, Query, Scene, Shape, Status, TriangleMesh, World};

/// From x to x + `width`, and from z = 0 to 8.
fn strip(x: f64, width: f64, height: f64) -> TriangleMesh {
    TriangleMesh::new([[x, height, 0.0], [x, height, 8.0], [x + width, height, 8.0], [x + width, height, 0.0]])
}

const FACES: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

#[test]
fn an_area_follows_its_faces_over_gaps_and_leaves_the_storey_above() {
    for tile_size in [0.0, 4.0] {
        let mut scene = Scene::default();
        scene.settings.tile_size = Some(tile_size);
        let planks = (0..5).map(|plank| strip(8.0 + f64::from(plank), 0.95, 0.0).area("bridge", 3.0, FACES));
        let plain = [strip(0.0, 8.0, 0.0), strip(12.95, 8.0, 0.0), strip(0.0, 21.0, 3.0)];
        for mesh in planks.chain(plain.map(|mesh| mesh.part("floor", FACES))) {
            scene.add_triangles(mesh).unwrap();
        }
        let baked = scene.bake().unwrap();
        for mesh in [NavMesh::from_bytes(&baked.to_bytes()).unwrap(), baked] {
            let across = |y: f64, filter: Filter| {
                mesh.find_path_with([2.0, y, 4.0], [18.0, y, 4.0], &Query::default().filter(filter))
            };
            let costs = [0.0, 3.0].map(|y| across(y, Filter::default()).cost);
            assert!((costs[0] - 16.0 - 2.0 * 4.95).abs() < 0.05 && costs[1] == 16.0, "{costs:?}");
            assert_eq!(
                [0.0, 3.0].map(|y| across(y, Filter::default().exclude("bridge")).status),
                [Status::Partial, Status::Complete]
            );
            assert_eq!(mesh.verify(), []);
        }
    }
}

#[test]
fn triangles_that_come_and_go_rebake_only_their_tiles_and_equal_a_fresh_bake() {
    let mut scene = Scene::default();
    scene.settings.tile_size = Some(8.0);
    scene.add_triangles(strip(0.0, 80.0, 0.0).part("floor", FACES)).unwrap();
    let mut world = World::new(&scene).unwrap();
    let before = world.mesh();
    let extras = [strip(40.0, 1.0, 1.0).part("shelf", FACES), strip(80.0, 20.0, 0.0).part("annex", FACES)];
    for extra in extras {
        let id = scene.add_triangles(extra).unwrap();
        world.update(&scene).unwrap();
        let after = world.mesh();
        assert!(after.area() != before.area() && after.to_bytes() == scene.bake().unwrap().to_bytes());
        assert!(before.polygons().filter(|&it| after.index_of(it).is_some()).count() >= before.polygon_count() / 2);
        scene.remove_triangles(id);
        world.update(&scene).unwrap();
        assert_eq!(world.mesh().to_bytes(), before.to_bytes());
    }
}

#[test]
fn bad_triangles_and_bytes_are_refused_by_place_and_cause() {
    let cases = [
        (strip(0.0, 1.0, 0.0).part("a", [[0, 1, 2], [0, 2, 4]]), "triangles[1]: uses vertex 4, but there are 4"),
        (strip(0.0, f64::NAN, 0.0), "vertices[2]: must be a finite number"),
        (strip(0.0, 1.0, 0.0).area("mud", -1.0, FACES), "mud.cost: must"),
    ];
    for (mesh, words) in cases {
        let error = Scene::default().add_triangles(mesh).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    assert!(NavMesh::from_bytes(b"{\"format\": ").unwrap_err().to_string().contains("line 1"));
}

#[test]
fn a_path_names_its_links_and_an_explanation_offers_one() {
    let mut scene = Scene::default();
    [-5.5, 5.5].into_iter().for_each(|x| _ = scene.add(Piece::floor(Shape::rectangle([x, 0.0], [10.0, 6.0], 0.0))));
    let (west, east) = ([-8.0, 0.0, 0.0], [8.0, 0.0, 0.0]);
    let why = scene.explain(west, east, &Query::default()).unwrap();
    let [from, to] = why.link.filter(|_| why.cause == Cause::Separated).unwrap();
    scene.add_link(Link::new(west, [-8.0, 0.0, 2.0]));
    let mut jump = Link::new(from, to);
    jump.name = Some("jump".into());
    let id = scene.add_link(jump);
    let mesh = scene.bake().unwrap();
    for (path, is_reversed) in [(mesh.find_path(west, east), false), (mesh.find_path(east, west), true)] {
        let links: Vec<_> = path.links.iter().map(|it| (it.leg, it.id, it.name.as_deref(), it.is_reversed)).collect();
        assert_eq!(links, [(1, Some(id), Some("jump"), is_reversed)]);
    }
}

#[test]
fn another_tool_s_file_opens_or_names_the_feature_that_it_needs() {
    match Scene::open("scenes/village.tmx") {
        Ok(scene) => assert!(cfg!(feature = "formats") && scene.bake().unwrap().area() > 0.0),
        Err(error) => assert!(!cfg!(feature = "formats") && error.to_string().contains("`formats` feature"), "{error}"),
    }
}
