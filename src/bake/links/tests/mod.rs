//! Generated links.

mod completeness;
mod ladders;

use fastrand::Rng;
use glam::{DVec3, Vec3Swizzles};

use crate::testing::levels::{Faces, Pose, clearance, cuboid, jumble, scene_of, sheet};
use crate::testing::scenes::{between, block, exported, seeds};
use crate::{Crowd, Filter, NavMesh, Outcome, Piece, Query, Status, World};

/// A deck that is `height` over the ground, as far as x = 6.
fn ledge(height: f64) -> Faces {
    [sheet([6.0, 0.0, 14.0, 6.0], 0.0), cuboid([0.0, 0.0, 6.0, 6.0], [-1.0, height])].concat()
}

fn joins(mesh: &NavMesh, from: [f64; 3], to: [f64; 3]) -> bool {
    mesh.find_path(from, to).status == Status::Complete
}

#[test]
fn each_limit_opens_its_own_way_from_its_very_value_at_any_turn() {
    for seed in seeds(12) {
        let mut random = Rng::with_seed(seed);
        let (pose, size) = (Pose::random(&mut random), between(&mut random, 0.8, 2.5));
        let gap = [sheet([0.0, 0.0, 6.0, 6.0], 0.0), sheet([6.0 + size, 0.0, 14.0, 6.0], 0.0)].concat();
        let fence = [sheet([0.0, 0.0, 14.0, 6.0], 0.0), cuboid([6.0, -1.0, 6.2, 7.0], [0.0, size])].concat();
        let cases = [
            (ledge(size), size, [true, false]),
            (ledge(size), size, [false, true]),
            (gap, 0.0, [true; 2]),
            (fence, 0.0, [true; 2]),
        ];
        for (limit, (faces, height, ways)) in cases.into_iter().enumerate() {
            let mut scene = scene_of(&[pose.level(faces)]);
            scene.settings.tile_size = Some([0.0, 3.0][random.usize(..2)]);
            let [a, b] = [[3.0, height, 3.0], [12.0, 0.0, 3.0]].map(|at| pose.point(at));
            for (spare, expected) in [(0.03, ways), (-0.03, [false; 2])] {
                let limits = std::array::from_fn(|other| if other == limit { size + spare } else { 0.0 });
                let mesh = scene.for_agent(scene.agent.with_link_limits(limits)).bake().unwrap();
                assert_eq!([joins(&mesh, a, b), joins(&mesh, b, a)], expected, "seed {seed}, {limits:?}");
            }
        }
    }
}

#[test]
fn the_body_has_room_all_the_way_along_every_link() {
    let mut count = 0;
    for seed in seeds(24) {
        let (mut scene, faces) = jumble(&mut Rng::with_seed(seed));
        scene.agent = scene.agent.with_link_limits([3.0, 1.5, 1.5, 1.2]);
        let (agent, mesh) = (scene.agent, scene.bake().unwrap());
        for hop in mesh.links.hops.iter().filter(|_| agent.radius >= 0.2) {
            if mesh.kinds[hop.kind.0 as usize].name.as_deref() == Some("vault") {
                let [from, to] = [hop.from, hop.to].map(|end| end.position());
                let has_room = |lift: f64| {
                    let heights = [from.y.min(to.y) + lift, from.y.min(to.y) + lift + agent.height - 0.1];
                    (0..=8).all(|step| {
                        clearance(&faces, from.lerp(to, f64::from(step) / 8.0).xz(), heights) >= agent.radius - 0.05
                    })
                };
                assert!((0..26).any(|step| has_room(0.05 * f64::from(step))), "seed {seed}: from {from} to {to}");
                continue;
            }
            let mut ends = [hop.from, hop.to].map(|end| end.position());
            ends.sort_by(|a, b| a.y.total_cmp(&b.y));
            let [low, high] = ends;
            assert!(high.y - low.y <= if hop.from.height > hop.to.height { 3.03 } else { 1.53 }, "seed {seed}");
            let level = (0..=8).map(|step| high.lerp(low.with_y(high.y), f64::from(step) / 8.0));
            for feet in level.chain([low, low.with_y(low.y.midpoint(high.y))]) {
                let room = clearance(&faces, feet.xz(), [feet.y + agent.max_climb + 0.7, feet.y + agent.height - 0.2]);
                assert!(room >= agent.radius - 0.05, "seed {seed}: {room} at {feet}, from {high} to {low}");
            }
            count += 1;
        }
    }
    assert!(count > 200, "{count}");
}

#[test]
fn the_links_after_an_edit_are_those_of_a_fresh_bake() {
    for seed in seeds(10) {
        let mut random = Rng::with_seed(seed);
        let (mut scene, _) = jumble(&mut random);
        scene.agent = scene.agent.with_link_limits([3.0, 1.5, 1.5, 1.2]);
        let mut world = World::new(&scene).unwrap();
        for _ in 0..3 {
            world.mesh();
            let [x, z] = [(); 2].map(|()| between(&mut random, 0.0, 14.0));
            scene.add(Piece::obstacle(block(x, z, x + 2.0, z + 1.0)));
            world.update(&scene).unwrap();
            assert!(exported(&world.mesh()) == exported(&scene.bake().unwrap()), "seed {seed}");
        }
    }
}

#[test]
fn a_drop_is_excluded_and_walked_like_any_other_link() {
    let mut scene = scene_of(&[ledge(2.0)]);
    scene.agent.max_drop = 2.5;
    let (mesh, [from, to]) = (scene.bake().unwrap(), [[3.0, 2.0, 3.0], [12.0, 0.0, 3.0]]);
    let query = Query { filter: Filter::default().exclude("drop"), ..Query::default() };
    assert_eq!(mesh.find_path_with(from, to, &query).status, Status::Partial);

    let mut crowd = Crowd::on(&mesh, scene.agent).unwrap();
    let agent = crowd.add(from);
    crowd.send(agent, to);
    (0..600).for_each(|_| crowd.tick());
    assert_eq!(crowd.take_outcomes(), [(agent, Outcome::Arrived)]);
    assert!(DVec3::from(crowd.position(agent).unwrap()).distance(to.into()) < 0.5);
}

#[test]
fn a_vault_needs_a_thin_wall_room_over_it_and_ground_behind_it() {
    let floor = sheet([0.0, 0.0, 14.0, 6.0], 0.0);
    let wall = |thickness: f64, heights: [f64; 2]| cuboid([6.0, -1.0, 6.0 + thickness, 7.0], heights);
    let cases = [
        ("a wall", vec![floor.clone(), wall(0.55, [0.0, 0.9])], true),
        ("a rail", vec![floor.clone(), wall(0.05, [0.85, 0.9])], true),
        ("a tall window", vec![floor.clone(), wall(0.2, [0.0, 0.9]), wall(0.2, [2.75, 5.0])], true),
        ("a low window", vec![floor.clone(), wall(0.2, [0.0, 0.9]), wall(0.2, [2.6, 5.0])], false),
        ("a block", vec![floor.clone(), wall(0.8, [0.0, 0.9])], false),
        (
            "a moat",
            vec![sheet([0.0, 0.0, 6.1, 6.0], 0.0), sheet([7.0, 0.0, 14.0, 6.0], 0.0), wall(0.1, [0.0, 0.9])],
            false,
        ),
    ];
    for (name, parts, is_vaulted) in cases {
        for limit in [1.0, 3.0] {
            let mut scene = scene_of(&parts);
            scene.agent.max_vault = limit;
            assert_eq!(joins(&scene.bake().unwrap(), [3.0, 0.0, 3.0], [12.0, 0.0, 3.0]), is_vaulted, "{name}, {limit}");
        }
    }
}
