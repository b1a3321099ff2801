//! Ground where the agent crouches.

use fastrand::Rng;
use glam::{DVec3, Vec3Swizzles};

use crate::testing::levels::{Pose, clearance, cuboid, is_over, jumble, scene_of, sheet};
use crate::testing::scenes::{between, block, exported, seeds};
use crate::{Agent, Filter, NavMesh, Piece, Query, Scene, Status, World};

fn path(mesh: &NavMesh, [from, to]: [[f64; 3]; 2], filter: Filter) -> crate::Path {
    mesh.find_path_with(from, to, &Query::default().filter(filter))
}

#[test]
fn the_agent_crouches_wherever_any_of_its_body_is_under_a_beam_and_not_on_the_storey_above() {
    for seed in seeds(12) {
        let mut random = Rng::with_seed(seed);
        let pose = Pose::random(&mut random);
        let width = between(&mut random, 0.05, 3.0);
        let floors = [0.0, 4.0].map(|height| sheet([0.0, 0.0, 12.0, 4.0], height));
        let mut scene =
            scene_of(&[pose.level([floors.concat(), cuboid([5.0, -1.0, 5.0 + width, 5.0], [1.3, 1.6])].concat())]);
        scene.settings.tile_size = Some([0.0, 3.0][random.usize(..2)]);
        let [below, above] = [0.0, 4.0].map(|y| [2.0, 10.0].map(|x| pose.point([x, y, 2.0])));

        scene.agent.crouch_height = 1.28;
        let mesh = scene.bake().unwrap();
        let cost = path(&mesh, below, Filter::default().cost("crouch", 2.0)).cost;
        assert!((cost - 8.0 - width - 0.6).abs() < 0.02, "seed {seed}: {cost}");
        assert_eq!(path(&mesh, below, Filter::default().exclude("crouch")).status, Status::Partial);
        assert_eq!(path(&mesh, above, Filter::default().exclude("crouch")).status, Status::Complete);
        scene.agent.crouch_height = 1.32;
        assert_eq!(path(&scene.bake().unwrap(), below, Filter::default()).status, Status::Partial, "seed {seed}");
    }
}

#[test]
fn plain_ground_has_room_to_stand_and_crouched_ground_is_lost_by_standing() {
    let mut crouched = 0;
    for seed in seeds(30) {
        let (mut scene, faces) = jumble(&mut Rng::with_seed(seed));
        scene.agent.radius = scene.agent.radius.max(0.2);
        scene.settings.min_island_area = Some(0.0);
        let upright = scene.bake().unwrap();
        scene.agent.crouch_height = 0.9;
        let mesh = scene.bake().unwrap();
        assert_eq!(mesh.verify(), [], "seed {seed}");
        for poly in mesh.polys() {
            let at: DVec3 = mesh.middle_of(poly);
            if mesh.kinds[mesh.kind_of(poly).0 as usize].is_crouched() {
                let around =
                    [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]].map(|[x, z]| at + DVec3::new(x, 0.0, z) * 0.02);
                assert!(!around.iter().all(|&at| is_over(&upright, at.into(), 0.3)), "seed {seed}: {at}");
                crouched += 1;
            } else {
                let room = clearance(&faces, at.xz(), [at.y + 1.1, at.y + 1.4]);
                assert!(room >= scene.agent.radius - 0.02, "seed {seed}: {room} at {at}");
            }
        }
    }
    assert!(crouched > 50, "{crouched}");
}

/// A flat hall with a beam across it from x = 5 to 7, and mud from 4 to 9.
fn muddy_hall() -> Scene {
    let mut scene = Scene { agent: Agent { radius: 0.3, crouch_height: 1.0, ..Agent::default() }, ..Scene::default() };
    scene.add(Piece::floor(block(0.0, 0.0, 12.0, 4.0)));
    scene.add(Piece { elevation: 1.3, height: Some(0.3), ..Piece::obstacle(block(5.0, -1.0, 7.0, 5.0)) });
    scene.add(Piece::area(block(4.0, 0.0, 9.0, 4.0), "mud", 3.0));
    scene
}

#[test]
fn an_area_under_a_beam_keeps_its_cost_and_is_shut_by_either_name_flat_or_in_3d_and_once_saved() {
    for method in [crate::Method::Planar, crate::Method::Heightfield] {
        let mut scene = muddy_hall();
        scene.settings.method = method;
        let baked = scene.bake().unwrap();
        for mesh in [&baked, &NavMesh::from_bytes(&baked.to_bytes()).unwrap()] {
            let across = [[2.0, 0.0, 2.0], [10.0, 0.0, 2.0]];
            assert!((path(mesh, across, Filter::default()).cost - 18.0).abs() < 0.02);
            assert!((path(mesh, across, Filter::default().cost("mud", 2.0)).cost - 13.0).abs() < 0.02);
            let reached = |name: &str| path(mesh, across, Filter::default().exclude(name)).points.last().unwrap()[0];
            assert!((reached("mud") - 4.0).abs() < 0.01 && (reached("crouch") - 4.7).abs() < 0.01, "{method:?}");
        }
    }
}

#[test]
fn a_world_that_learns_to_crouch_and_gains_an_area_is_as_a_fresh_bake() {
    for method in [crate::Method::Planar, crate::Method::Heightfield] {
        let mut scene = muddy_hall();
        (scene.settings.method, scene.settings.tile_size) = (method, Some(2.0));
        let mut world = World::new(&scene.for_agent(scene.agent.upright())).unwrap();
        for name in ["moss", "sand"] {
            world.mesh();
            world.update(&scene).unwrap();
            assert!(exported(&world.mesh()) == exported(&scene.bake().unwrap()), "{method:?}, {name}");
            scene.add(Piece::area(block(0.0, 0.0, 1.0, 1.0), name, 2.0));
        }
    }
}
