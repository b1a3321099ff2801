//! Agents on a finished mesh.

mod driving;
mod liveness;

use fastrand::Rng;
use glam::{DVec3, Vec3Swizzles};

use crate::crowd::Places;
use crate::testing::scenes::{self, block, room, seeds};
use crate::{AgentId, AgentState, Crowd, Filter, Link, Outcome, Piece, Point, Query, Scene, World};

pub fn at(crowd: &Crowd, agent: AgentId) -> DVec3 {
    crowd.position(agent).unwrap().into()
}

/// Ticks until every order has ended, and holds every agent to its speed and its own space meanwhile.
pub fn finish(crowd: &mut Crowd, scene: &Scene, seconds: f64, mut watch: impl FnMut(&Crowd)) -> Vec<Outcome> {
    let places = |crowd: &Crowd| crowd.agents().map(|agent| at(crowd, agent)).collect::<Vec<_>>();
    for _ in 0..(seconds / Crowd::TICK) as usize {
        let (before, had_ground) = (places(crowd), crowd.agents().all(|agent| crowd.line(agent).is_some()));
        crowd.tick();
        let after = places(crowd);
        for (index, (from, to)) in before.iter().zip(&after).enumerate().filter(|_| had_ground) {
            assert!(from.xz().distance(to.xz()) <= 1.01 * scene.agent.speed * Crowd::TICK, "agent {index} is too fast");
            assert!(after[..index].iter().all(|other| other.distance(*to) >= 1.5 * scene.agent.radius), "at {to}");
        }
        watch(crowd);
        if !crowd.is_busy() {
            let outcome =
                |agent| if let Some(AgentState::Done(outcome)) = crowd.state(agent) { Some(outcome) } else { None };
            return crowd.agents().filter_map(outcome).collect();
        }
    }
    let busy = crowd.agents().filter(|&agent| crowd.line(agent).is_some());
    let agents: Vec<_> = busy.map(|agent| (at(crowd, agent), crowd.describe(agent))).collect();
    panic!("still walking: {agents:?}");
}

pub fn send(crowd: &mut Crowd, from: [f64; 2], to: [f64; 2]) -> AgentId {
    let agent = crowd.add(Point::plan(from[0], from[1]));
    crowd.send(agent, Point::plan(to[0], to[1]));
    agent
}

/// Two rooms, with a door in the middle of the wall between them.
fn rooms(door: f64) -> Scene {
    let mut scene = room(30.0, 16.0, 0.4);
    scene.add(Piece::obstacle(block(14.5, 0.0, 15.5, 8.0 - door / 2.0)));
    scene.add(Piece::obstacle(block(14.5, 8.0 + door / 2.0, 15.5, 16.0)));
    scene
}

fn swap_rooms(scene: &Scene, seed: u64) -> Crowd {
    let mut crowd = Crowd::on(&scene.bake().unwrap(), scene.agent).unwrap().seeded(seed);
    for (x, z) in [3.0, 6.0].into_iter().flat_map(|x| [3.0, 6.0, 10.0, 13.0].map(|z| (x, z))) {
        send(&mut crowd, [x, z], [30.0 - x, z]);
        send(&mut crowd, [30.0 - x, z], [x, z]);
    }
    crowd
}

#[test]
fn crowds_pass_both_ways_through_a_door_that_fits_one() {
    for seed in seeds(6) {
        let scene = rooms([1.0, 1.4, 2.0][seed as usize % 3]);
        assert_eq!(finish(&mut swap_rooms(&scene, seed), &scene, 180.0, |_| {}), [Outcome::Arrived; 16], "seed {seed}");
    }
}

#[test]
fn crowds_take_turns_on_a_link() {
    for seed in seeds(3) {
        let mut scene = rooms(0.0);
        scene.add_link(Link::new(Point::plan(13.0, 8.0), Point::plan(17.0, 8.0)));
        assert_eq!(finish(&mut swap_rooms(&scene, seed), &scene, 180.0, |_| {}), [Outcome::Arrived; 16], "seed {seed}");
    }
}

#[test]
fn agents_in_clutter_stay_on_the_mesh_and_arrive() {
    for seed in seeds(12) {
        let mut random = Rng::with_seed(seed);
        let scene = scenes::clutter(&mut random);
        let mesh = scene.bake().unwrap();
        let count = ((mesh.area() / 40.0) as usize).min(8);
        let places = Places::on(&mesh, 1.5 * scene.agent.radius).apart(2 * count, std::iter::empty(), &mut random);
        let mut crowd = Crowd::on(&mesh, scene.agent).unwrap().seeded(seed);
        places.chunks_exact(2).for_each(|ends| _ = send(&mut crowd, ends[0].plan.into(), ends[1].plan.into()));
        let on_mesh =
            |crowd: &Crowd| assert!(crowd.agents().all(|agent| scenes::on_mesh(&mesh, at(crowd, agent).xz())));
        assert!(finish(&mut crowd, &scene, 240.0, on_mesh).iter().all(|&end| end == Outcome::Arrived), "seed {seed}");
    }
}

#[test]
fn a_shared_goal_gathers_a_compact_group() {
    let scene = room(40.0, 40.0, 0.4);
    let mut crowd = Crowd::on(&scene.bake().unwrap(), scene.agent).unwrap();
    (0..64).for_each(|cell| _ = send(&mut crowd, [2.0 + f64::from(cell % 8), 2.0 + f64::from(cell / 8)], [28.0, 28.0]));
    assert_eq!(finish(&mut crowd, &scene, 60.0, |_| {}), [Outcome::Arrived; 64]);
    // Packed perfectly, they would fill a circle of radius 3.4.
    let farthest = crowd.agents().map(|agent| at(&crowd, agent).xz().distance([28.0, 28.0].into())).fold(0.0, f64::max);
    assert!(farthest < 6.5, "{farthest}");
}

#[test]
fn each_order_ends_exactly_once() {
    let (scene, mut random) = (rooms(0.0), Rng::with_seed(1));
    for mut crowd in [Crowd::on(&scene.bake().unwrap(), scene.agent).unwrap(), Crowd::exploring(&scene).unwrap()] {
        let agents = [2.0, 5.0, 8.0, 11.0].map(|z| crowd.add([2.0, 0.0, z]));
        let (mut given, mut ended) = ([0; 4], Vec::new());
        for _ in 0..120 {
            let index = random.usize(..4);
            crowd.send(agents[index], Point::above(scenes::place(&mut random)));
            given[index] += 1;
            (0..random.choice([0, 1, 3, 90]).unwrap()).for_each(|_| crowd.tick());
            ended.extend(crowd.take_outcomes());
        }
        finish(&mut crowd, &scene, 60.0, |_| {});
        ended.extend(crowd.take_outcomes());
        assert_eq!(agents.map(|agent| ended.iter().filter(|end| end.0 == agent).count()), given);
        for outcome in [Outcome::Arrived, Outcome::Unreachable, Outcome::Replaced] {
            assert!(ended.iter().any(|end| end.1 == outcome), "{outcome:?}");
        }
    }
}

#[test]
fn agents_plan_again_when_a_new_mesh_or_filter_changes_their_way() {
    let mut scene = rooms(2.0);
    scene.settings.tile_size = Some(4.0);
    scene.add_link(Link { name: Some("hatch".into()), ..Link::new(Point::plan(13.0, 15.0), Point::plan(17.0, 15.0)) });
    let mut world = World::new(&scene).unwrap();
    let open = world.mesh();
    scene.add(Piece::obstacle(block(14.0, 6.0, 16.0, 10.0)));
    world.update(&scene).unwrap();
    let cases = [(Filter::default(), Outcome::Arrived), (Filter::default().exclude("hatch"), Outcome::Unreachable)];
    for (filter, outcome) in cases {
        let mut crowd = Crowd::on(&open, scene.agent).unwrap();
        let agent = send(&mut crowd, [2.0, 8.0], [28.0, 8.0]);
        (0..30).for_each(|_| crowd.tick());
        crowd.set_mesh(&world.mesh());
        (0..30).for_each(|_| crowd.tick());
        crowd.set_query(&Query::default().filter(filter));
        let avoids_door = |crowd: &Crowd| assert!(at(crowd, agent).xz().distance([15.0, 8.0].into()) > 1.3);
        assert_eq!(finish(&mut crowd, &scene, 30.0, avoids_door), [outcome]);
    }
}

#[test]
fn removing_agents_at_any_tick_leaves_the_others_their_ids_and_their_orders() {
    let scene = scenes::room(30.0, 30.0, 0.4);
    let mesh = scene.bake().unwrap();
    for tick in 0..12 {
        let mut crowd = Crowd::on(&mesh, scene.agent).unwrap();
        let lanes = [3.0, 9.0, 15.0, 21.0].map(|z| (send(&mut crowd, [2.0, z], [12.0, z]), z));
        (0..tick).for_each(|_| crowd.tick());
        crowd.remove(lanes[0].0);
        crowd.stop(lanes[2].0);
        let newcomer = send(&mut crowd, [2.0, 27.0], [12.0, 27.0]);
        (0..150).for_each(|_| crowd.tick());
        assert!(crowd.position(lanes[0].0).is_none() && at(&crowd, lanes[2].0).x < 4.0 && !crowd.is_busy());
        for (agent, z) in [lanes[1], lanes[3], (newcomer, 27.0)] {
            assert!(at(&crowd, agent).distance(DVec3::new(12.0, 0.0, z)) < 0.8, "tick {tick}");
        }
        assert_eq!(crowd.take_outcomes()[..2], [0, 2].map(|lane| (lanes[lane].0, Outcome::Replaced)));
    }
}

#[test]
fn every_order_ends_and_nobody_overlaps_at_any_speed() {
    for (speed, has_link) in [0.5, 20.0, 300.0].into_iter().flat_map(|speed| [(speed, false), (speed, true)]) {
        let mut scene = rooms(if has_link { 0.0 } else { 1.4 });
        scene.add_link(Link::new(Point::plan(13.0, 8.0), Point::plan(if has_link { 17.0 } else { 13.0 }, 8.0)));
        scene.agent.speed = speed;
        let seconds = 1.0 + 600.0 / speed;
        let outcomes = finish(&mut swap_rooms(&scene, 1), &scene, seconds, |_| {});
        assert_eq!(outcomes, [Outcome::Arrived; 16], "speed {speed}");
    }
}

#[test]
fn two_streams_cross_a_stepping_stone_between_links() {
    for seed in seeds(3) {
        let mut scene = Scene::default();
        scene.agent.radius = 0.4;
        for [west, north, east, south] in [[0.0, 0.0, 12.0, 16.0], [14.5, 7.5, 15.5, 8.5], [18.0, 0.0, 30.0, 16.0]] {
            scene.add(Piece::floor(block(west, north, east, south)));
        }
        scene.add_link(Link::new(Point::plan(11.5, 8.0), Point::plan(15.0, 8.0)));
        scene.add_link(Link::new(Point::plan(18.5, 8.0), Point::plan(15.0, 8.0)));
        assert_eq!(finish(&mut swap_rooms(&scene, seed), &scene, 180.0, |_| {}), [Outcome::Arrived; 16], "seed {seed}");
    }
}

#[test]
fn an_order_ends_when_others_block_a_dead_end_for_good() {
    let scene = room(8.0, 0.9, 0.4);
    let mut crowd = Crowd::on(&scene.bake().unwrap(), scene.agent).unwrap();
    send(&mut crowd, [0.5, 0.45], [7.5, 0.45]);
    [5.9, 6.7, 7.5].into_iter().for_each(|x| _ = crowd.add(Point::plan(x, 0.45)));
    assert_eq!(finish(&mut crowd, &scene, 200.0, |_| {}), [Outcome::Unreachable]);
}

#[test]
fn nobody_arrives_by_touching_a_group_through_a_wall() {
    let mut scene = room(20.0, 10.0, 0.4);
    scene.add(Piece::obstacle(block(10.0, 0.0, 10.02, 8.0)));
    let mut crowd = Crowd::on(&scene.bake().unwrap(), scene.agent).unwrap();
    let agents = [[10.5, 1.0], [9.5, 0.5], [9.5, 1.5]].map(|from| send(&mut crowd, from, [10.5, 2.0]));
    assert_eq!(finish(&mut crowd, &scene, 30.0, |_| {}), [Outcome::Arrived; 3]);
    assert!(agents.iter().all(|&agent| at(&crowd, agent).x > 10.0));
}

#[test]
fn two_large_crowds_flow_through_one_door_and_end_at_their_goals() {
    let mut scene = room(80.0, 40.0, 0.5);
    scene.add(Piece::obstacle(block(39.5, 0.0, 40.5, 19.0)));
    scene.add(Piece::obstacle(block(39.5, 21.0, 40.5, 40.0)));
    let mut crowd = Crowd::on(&scene.bake().unwrap(), scene.agent).unwrap();
    let places = (0..120).map(|cell| [30.0 - f64::from(2 * (cell / 12)), 9.0 + f64::from(2 * (cell % 12))]);
    let ends = places.flat_map(|[x, z]| [([x, z], [80.0 - x, z]), ([80.0 - x, z], [x, z])]);
    let goals: Vec<_> = ends.map(|(from, to)| (send(&mut crowd, from, to), to)).collect();
    // The door lets three through in a second, one way.
    assert_eq!(finish(&mut crowd, &scene, 160.0, |_| {}), [Outcome::Arrived; 240]);
    (0..600).for_each(|_| crowd.tick());
    assert!(goals.iter().all(|&(agent, goal)| at(&crowd, agent).xz().distance(goal.into()) < 1.0));
}

#[test]
fn agents_of_two_sizes_keep_apart_and_one_that_does_not_fit_walks_as_near_as_it_can() {
    let scene = rooms(1.2);
    let large = crate::Agent { radius: 0.9, ..scene.agent };
    let mut crowd = Crowd::on(&scene.bake().unwrap(), scene.agent).unwrap();
    let profile = crowd.add_profile(&scene.for_agent(large).bake().unwrap(), large).unwrap();
    let ogre = crowd.add_as(profile, Point::plan(3.0, 3.0));
    crowd.send(ogre, Point::plan(25.0, 3.0));
    let small = send(&mut crowd, [12.0, 3.0], [2.0, 3.0]);
    send(&mut crowd, [3.0, 12.0], [25.0, 12.0]);
    let keep_apart = |crowd: &Crowd| assert!(at(crowd, ogre).distance(at(crowd, small)) > 1.2);
    assert_eq!(
        finish(&mut crowd, &scene, 60.0, keep_apart),
        [Outcome::Unreachable, Outcome::Arrived, Outcome::Arrived]
    );
    assert!(at(&crowd, ogre).distance(DVec3::new(13.6, 0.0, 3.0)) < 0.5, "{}", at(&crowd, ogre));
}
