//! Baking on demand, against the full bake of the same scene.

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::crowd::tests::{at, finish, send};
use crate::scene::{Recipe, Strategy, TerrainKind};
use crate::testing::levels::jumble;
use crate::testing::scenes::{self, between, block, exported, room, seeds};
use crate::world::Progress;
use crate::{Chunk, Crowd, Generator, Link, Method, Outcome, Piece, Point, Scene, Shape, Status, World};

fn terrain(kind: TerrainKind, seed: u64) -> Scene {
    let mut scene =
        Scene { terrain: Some(Recipe { kind, seed: seed as i64, ..Recipe::default() }.into()), ..Scene::default() };
    scene.settings.method = if kind == TerrainKind::Dungeon { Method::Planar } else { Method::Auto };
    scene
}

/// Flat clutter, a 3D level or a part of either terrain, in several tiles and with every island kept.
fn level(seed: u64, random: &mut Rng) -> Scene {
    let mut scene = match seed % 8 {
        0 => terrain(TerrainKind::Hills, seed),
        1 => terrain(TerrainKind::Dungeon, seed),
        2..=4 => jumble(random).0,
        _ => scenes::clutter(random),
    };
    scene.settings.min_island_area = Some(0.0);
    scene.settings.tile_size = Some(if scene.terrain.is_some() { 16.0 } else { [2.0, 3.0, 5.0][random.usize(..3)] });
    scene.settings.bounds = scene.terrain.is_some().then_some([[-48.0, -32.0], [48.0, 32.0]]);
    scene
}

#[test]
fn tiles_baked_and_forgotten_in_any_order_give_the_mesh_of_a_full_bake() {
    for seed in seeds(16) {
        let mut random = Rng::with_seed(seed);
        let scene = level(seed, &mut random);
        let (whole, extent) = (scene.bake().unwrap(), scene.extent().grown(1.0));
        // Terrain is baked without its bounds, which are on tile borders.
        let mut unbounded = scene.clone();
        unbounded.settings.bounds = None;
        let corners = scene.settings.bounds.unwrap_or([extent.min.into(), extent.max.into()]);
        let mut world = World::new(&unbounded).unwrap();
        for _ in 0..20 {
            let low: [f64; 2] = [0, 1].map(|axis| between(&mut random, corners[0][axis], corners[1][axis] - 8.0));
            let part = [low, low.map(|value| value + 8.0)];
            if random.u8(..4) == 0 { world.forget_within(part) } else { _ = world.mesh_within(part).unwrap() }
        }
        assert!(exported(&world.mesh_within(corners).unwrap()) == exported(&whole), "seed {seed}");
    }
}

#[test]
fn an_explorer_with_no_limits_arrives_exactly_when_the_full_mesh_has_a_path() {
    let mut tally = [0, 0];
    for seed in seeds(64) {
        let mut random = Rng::with_seed(seed);
        let mut scene = level(seed, &mut random);
        if scene.terrain.is_none() && scene.imports.is_empty() {
            let [from, to] = [(); 2].map(|()| scenes::place(&mut random));
            scene.add(Piece::obstacle(Shape::wall([from.with_y(-2.0), to.with_y(26.0)], 0.3)));
        }
        let mesh = scene.bake().unwrap();
        let mut draw = || mesh.random_point(random.u64(..)).map(|location| location.position);
        let (Some(start), Some(goal), Some(from), Some(to)) = (draw(), draw(), draw(), draw()) else { continue };
        if seed % 3 == 0 {
            scene.add_link(Link { two_way: random.bool(), ..Link::new(from, to) });
        }
        (scene.explore.max_attempts, scene.explore.max_distance) = (u32::MAX, 1e7);
        // Half of them bake as little as they can, and keep nothing that they do not need.
        if random.bool() {
            (scene.explore.bake_radius, scene.explore.growth, scene.explore.memory) = (Some(0.1), 1.0, 1e-3);
        }
        let has_path = scene.bake().unwrap().find_path(start, goal).status == Status::Complete;
        let mut crowd = Crowd::exploring(&scene).unwrap();
        let agent = crowd.add(start);
        crowd.send(agent, goal);
        let outcome = finish(&mut crowd, &scene, 3_000.0, |_| {});
        let expected = if has_path { Outcome::Arrived } else { Outcome::Unreachable };
        assert_eq!(outcome, [expected], "seed {seed}: {:?}", crowd.describe(agent));
        assert!(!has_path || at(&crowd, agent).distance(goal.into()) <= 2.0 * scene.agent.radius + 0.01, "seed {seed}");
        tally[usize::from(has_path)] += 1;
    }
    assert!(tally.iter().all(|&count| count >= 8), "{tally:?}");
}

/// The goal at (130, 50) is just behind the bottom of a U that is 80 deep.
fn dead_end() -> Scene {
    let mut scene = room(160.0, 100.0, 0.4);
    scene.settings.tile_size = Some(8.0);
    scene.add(Piece::obstacle(Shape::wall([[40.0, 30.0], [120.0, 30.0], [120.0, 70.0], [40.0, 70.0]], 1.0)));
    scene
}

#[test]
fn a_dead_end_traps_only_the_nearest_strategy_and_each_limit_ends_an_order() {
    let outcome = |change: fn(&mut crate::ExploreSettings)| {
        let mut scene = dead_end();
        change(&mut scene.explore);
        let mut crowd = Crowd::exploring(&scene).unwrap();
        let agent = send(&mut crowd, [35.0, 50.0], [130.0, 50.0]);
        (finish(&mut crowd, &scene, 900.0, |_| {})[0], crowd.describe(agent).unwrap())
    };
    assert_eq!(outcome(|_| {}).0, Outcome::Arrived);
    assert_eq!(outcome(|explore| explore.memory = 1e-3).0, Outcome::Arrived);
    let far_sighted = outcome(|explore| (explore.strategy, explore.max_bake_radius) = (Strategy::Nearest, Some(120.0)));
    assert_eq!(far_sighted.0, Outcome::Arrived);
    for ((outcome, words), cause) in [
        (outcome(|explore| explore.strategy = Strategy::Nearest), "trapped"),
        (outcome(|explore| explore.max_attempts = 2), "too many attempts"),
        (outcome(|explore| explore.max_distance = 100.0), "as far as it may"),
    ] {
        assert!(outcome == Outcome::OutOfBudget && words.contains(cause), "{words}");
    }
}

/// An explorer at (4, 20) that is bound for (44, 20), at each tick from its order to its first steps.
fn at_each_early_tick(test: impl Fn(Crowd, crate::AgentId, Scene)) {
    for ticks in 0..16 {
        let mut scene = room(48.0, 40.0, 0.4);
        (scene.settings.tile_size, scene.explore.bake_radius) =
            (Some(16.0), Some(if ticks % 2 == 0 { 60.0 } else { 8.0 }));
        let mut crowd = Crowd::exploring(&scene).unwrap();
        let agent = send(&mut crowd, [4.0, 20.0], [44.0, 20.0]);
        (0..ticks).for_each(|_| crowd.tick());
        test(crowd, agent, scene);
    }
}

#[test]
fn a_new_order_is_never_answered_with_the_path_of_the_old() {
    at_each_early_tick(|mut crowd, agent, scene| {
        let x = at(&crowd, agent).x;
        crowd.send(agent, Point::plan(1.0, 36.0));
        finish(&mut crowd, &scene, 20.0, |crowd| assert!(at(crowd, agent).x <= x + 1e-9));
        assert_eq!(crowd.take_outcomes(), [(agent, Outcome::Replaced), (agent, Outcome::Arrived)]);
    });
}

#[test]
fn an_edit_is_never_answered_with_a_path_from_before_it() {
    at_each_early_tick(|mut crowd, agent, mut scene| {
        scene.add(Piece::obstacle(block(9.0, 14.0, 10.0, 40.0)));
        crowd.update(&scene).unwrap();
        let goes_round = |crowd: &Crowd| {
            let line = crowd.line(agent).unwrap_or_default();
            let crosses = |pair: &[DVec3]| (pair[0].x < 9.5) != (pair[1].x < 9.5) && pair[0].z.max(pair[1].z) > 14.0;
            assert!(!line.windows(2).any(crosses), "{line:?}");
        };
        assert_eq!(finish(&mut crowd, &scene, 40.0, goes_round), [Outcome::Arrived]);
    });
}

#[test]
fn the_brush_and_forgetting_never_leave_a_path_over_unknown_ground() {
    for radius in [1.0, f64::INFINITY] {
        at_each_early_tick(|mut crowd, agent, scene| {
            crowd.bake_round(Point::plan(24.0, 20.0), 30.0);
            (0..2).for_each(|_| crowd.tick());
            crowd.forget_round(Point::plan(24.0, 20.0), radius);
            assert!(!scenes::on_mesh(crowd.mesh(), DVec2::new(24.0, 20.0)));
            let is_known = |crowd: &Crowd| {
                for pair in crowd.line(agent).unwrap_or_default().windows(2) {
                    let mut along = (0..=8).map(|step| pair[0].lerp(pair[1], f64::from(step) / 8.0).xz());
                    assert!(along.all(|at| scenes::on_mesh(crowd.mesh(), at)));
                }
            };
            is_known(&crowd);
            assert_eq!(finish(&mut crowd, &scene, 40.0, is_known), [Outcome::Arrived]);
        });
    }
}

#[test]
fn the_brush_bakes_what_is_under_it_and_nothing_else() {
    let mut crowd = Crowd::exploring(&dead_end()).unwrap();
    crowd.bake_round(Point::plan(16.0, 16.0), 7.0);
    (0..10).for_each(|_| crowd.tick());
    assert!((crowd.mesh().area() - 256.0).abs() < 1e-9);
}

#[test]
fn a_change_that_is_called_off_bakes_nothing_and_the_next_makes_up_for_it() {
    let (mut scene, called_off) = (dead_end(), Progress::default());
    called_off.cancel();
    let explored = |scene: &Scene| {
        let mut crowd = Crowd::exploring(scene).unwrap();
        crowd.bake_round(Point::plan(16.0, 16.0), 60.0);
        crowd.finish_bakes(&called_off);
        assert_eq!(crowd.load().tiles, 0);
        crowd.finish_bakes(&Progress::default());
        crowd
    };
    let mut crowd = explored(&scene);
    let (area, count) = (crowd.mesh().area(), crowd.load().tiles_baked);
    scene.agent.radius *= 2.0;
    crowd.update_profile(crate::crowd::ProfileId(0), &scene, &[], &called_off).unwrap();
    assert_eq!((crowd.mesh().area(), crowd.load().tiles_baked), (area, count));
    crowd.update(&scene).unwrap();
    assert!(crowd.mesh().area() < area && crowd.mesh().area() == explored(&scene).mesh().area());
}

#[test]
fn no_setting_makes_one_tile_of_terrain_take_in_a_continent() {
    for kind in [TerrainKind::Hills, TerrainKind::Dungeon] {
        let mut scene = terrain(kind, 1);
        scene.agent.radius = 60.0;
        assert!(scene.validate().is_ok(), "it can still be saved");
        let refusal = World::new(&scene).unwrap_err().to_string();
        assert_eq!(refusal, "agent.radius: must be at most 32 on terrain, but is 60");
    }
    let mut giant = terrain(TerrainKind::Hills, 1);
    (giant.agent.radius, giant.agent.height) = (32.0, 5000.0);
    assert_eq!(World::new(&giant).unwrap().snapshot().grid.side(), 256.0);
}

/// A plain with a pillar in each chunk, and a sealed pen in chunk (3, 0).
struct Pillars;

impl Generator for Pillars {
    fn generate(&self, chunk: &mut Chunk) {
        let [[x0, z0], [x1, z1]] = chunk.corners();
        chunk.add(Piece::floor(block(x0, z0, x1, z1)));
        let ring = |inset: f64| {
            [[x0 + inset, z0 + inset], [x1 - inset, z0 + inset], [x1 - inset, z1 - inset], [x0 + inset, z1 - inset]]
        };
        let holes = (chunk.index() == [3, 0]).then(|| ring(11.0));
        chunk.add(Piece::obstacle(Shape::polygon_with_holes(ring(10.0), holes)));
        chunk.add(Piece::obstacle(Shape::circle([x0, f64::NAN], 1.0)));
    }

    fn is_flat(&self) -> bool {
        true
    }
}

#[test]
fn a_generator_of_ones_own_is_explored_in_level_memory_and_a_sealed_goal_is_found_out() {
    let mut scene = Scene::default();
    scene.set_terrain(Pillars);
    (scene.settings.method, scene.agent.speed, scene.explore.memory) = (Method::Planar, 30.0, 0.1);
    assert!(scene.bake().unwrap_err().to_string().contains("bake.bounds"));
    let mut crowd = Crowd::exploring(&scene).unwrap();
    send(&mut crowd, [0.0, 0.0], [-3_200.0, 640.0]);
    send(&mut crowd, [4.0, 0.0], [112.0, 16.0]);
    let mut most = 0;
    let outcomes = finish(&mut crowd, &scene, 400.0, |crowd| most = most.max(crowd.load().tiles));
    assert_eq!(outcomes, [Outcome::Arrived, Outcome::Unreachable]);
    assert!(crowd.load().tiles_baked > 300 && most < 80, "{most} of {:?}", crowd.load());
}

#[test]
fn a_walk_is_the_same_on_any_number_of_threads() {
    let walk = |threads: usize| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut crowd = Crowd::exploring(&terrain(TerrainKind::Hills, 7)).unwrap().seeded(3);
            (0..6).map(f64::from).for_each(|row| _ = send(&mut crowd, [0.0, 1.2 * row], [70.0, 20.0 - 8.0 * row]));
            (0..400).for_each(|_| crowd.tick());
            crowd.agents().map(|agent| at(&crowd, agent)).collect::<Vec<_>>()
        })
    };
    let alone = walk(1);
    assert!(alone == walk(4) && alone.iter().any(|place| place.x > 20.0), "{alone:?}");
}

#[test]
fn an_edit_does_not_move_the_grid_of_a_level_that_is_explored() {
    let mut scene = crate::testing::scenes::room(32.0, 32.0, 0.25);
    let mut crowd = Crowd::exploring(&scene).unwrap();
    let grid = crowd.mesh().grid;
    scene.add(crate::Piece::floor(crate::testing::scenes::block(30.0, 0.0, 200.0, 8.0)));
    crowd.update(&scene).unwrap();
    assert_eq!(crowd.mesh().grid, grid);
}
