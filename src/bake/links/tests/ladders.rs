//! Ladders from marked parts.

use fastrand::Rng;

use crate::testing::levels::{Faces, Pose, cuboid, marked_scene, sheet};
use crate::testing::scenes::seeds;
use crate::world::{Progress, World};
use crate::{Filter, Query, Scene, Status, TriangleMesh};

/// Two rails and their rungs, against a wall at x = 8.
fn ladder(z: f64, [foot, top]: [f64; 2]) -> Faces {
    let rails = [z - 0.3, z + 0.25].map(|z| cuboid([7.9, z, 7.95, z + 0.05], [foot, top]));
    let heights = (1..).map(|rung| foot + 0.3 * f64::from(rung)).take_while(|&y| y < top);
    heights.map(|y| cuboid([7.9, z - 0.25, 7.95, z + 0.25], [y, y + 0.04])).chain(rails).flatten().collect()
}

fn scene(level: Faces, ladders: Faces) -> Scene {
    marked_scene(level, ladders, |mesh, faces| TriangleMesh::ladder(mesh, "ladder", 2.0, faces))
}

#[test]
fn each_ladder_is_one_link_from_its_foot_to_the_roof_and_never_through_the_wall() {
    for seed in seeds(12) {
        let mut random = Rng::with_seed(seed);
        let pose = Pose::random(&mut random);
        let [foot, top] = [[0.0, 1.5][random.usize(..2)], [7.7, 8.0, 8.9][random.usize(..3)]];
        // A house with a thin wall and a floor inside it, and a parapet on its roof.
        let floors =
            [sheet([0.0, 0.0, 14.0, 9.0], 0.0), sheet([8.0, 0.0, 14.0, 9.0], 4.0), sheet([8.0, 0.0, 14.0, 9.0], 8.0)];
        let wall = cuboid([8.0, -1.0, 8.1, 10.0], [0.0, [8.0, 8.9][random.usize(..2)]]);
        let ladders = [ladder(2.0, [foot, top]), ladder(7.0, [foot, top])].concat();
        let mut scene = scene(pose.level([floors.concat(), wall].concat()), pose.level(ladders));
        scene.settings.tile_size = Some([0.0, 3.0][random.usize(..2)]);
        let mesh = scene.bake().unwrap();
        assert_eq!(mesh.links.in_order().len(), 2, "seed {seed}");

        let [yard, roof, hall, attic] =
            [[2.0, 0.0, 7.0], [11.0, 8.0, 7.0], [11.0, 0.0, 7.0], [11.0, 4.0, 7.0]].map(|at| pose.point(at));
        for [from, to] in [[yard, roof], [roof, yard]] {
            let path = mesh.find_path(from, to);
            assert!(path.status == Status::Complete && path.length < 16.5, "seed {seed}: {path:?}");
            assert!((path.cost - path.length - 8.0).abs() < 0.1, "seed {seed}: the climb costs twice its length");
        }
        assert!([hall, attic].iter().all(|&end| mesh.find_path(yard, end).status == Status::Partial), "seed {seed}");
        let query = Query::default().filter(Filter::default().exclude("ladder"));
        assert_eq!(mesh.find_path_with(yard, roof, &query).status, Status::Partial);
    }
}

#[test]
fn a_ladder_serves_each_open_deck_that_it_passes() {
    let decks =
        [sheet([0.0, 0.0, 14.0, 6.0], 0.0), sheet([8.0, 0.0, 14.0, 6.0], 3.0), sheet([8.0, 0.0, 14.0, 6.0], 6.0)];
    let mesh = scene(decks.concat(), ladder(3.0, [0.0, 6.9])).bake().unwrap();
    let rises: Vec<f64> = mesh.links.in_order().iter().map(|hop| hop.to.height - hop.from.height).collect();
    assert_eq!(rises, [3.0, 3.0]);
}

#[test]
fn a_ladder_that_leads_nowhere_is_warned_of() {
    let scene = scene(sheet([0.0, 0.0, 14.0, 6.0], 0.0), ladder(3.0, [0.0, 4.0]));
    let baked = World::new(&scene).unwrap().bake(&Progress::default()).unwrap();
    assert!(baked.warnings()[0].contains("no mesh is in reach of its top"), "{:?}", baked.warnings());
}
