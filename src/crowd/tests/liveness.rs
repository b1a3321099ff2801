//! Every order that has a way arrives, and then all is still.

use fastrand::Rng;
use glam::DVec3;

use super::{at, finish, send};
use crate::testing::scenes::{between, block, room, seeds};
use crate::{Agent, AgentState, Crowd, Link, Method, Outcome, Piece, Point, Scene};

/// How far the busiest agent walks in that time.
fn most_walked(crowd: &mut Crowd, seconds: f64) -> f64 {
    let mut walked = vec![0.0; crowd.agents().len()];
    for _ in 0..(seconds / Crowd::TICK) as usize {
        let before: Vec<DVec3> = crowd.agents().map(|agent| at(crowd, agent)).collect();
        crowd.tick();
        for (index, agent) in crowd.agents().enumerate() {
            walked[index] += at(crowd, agent).distance(before[index]);
        }
    }
    walked.into_iter().fold(0.0, f64::max)
}

/// Three rooms in a row, each 8 across. A door, a corridor, a jump or a link leads from one to the next.
fn rooms_in_a_row(random: &mut Rng) -> Scene {
    let mut scene = Scene::default();
    scene.settings.method = Method::Heightfield;
    scene.agent.max_jump = 1.5;
    let mut west = 0.0;
    for room in 0..3 {
        scene.add(Piece::floor(block(west, 0.0, west + 8.0, 8.0)));
        let east = west + 8.0;
        let middle = between(random, 2.0, 6.0);
        let gap = match random.u8(..3) {
            _ if room == 2 => 0.0,
            0 => 1.0,
            1 => {
                scene.add_link(Link::new([east - 0.6, 0.0, middle], [east + 3.6, 0.0, middle]));
                3.0
            }
            _ => {
                let length = between(random, 2.0, 5.0);
                let half = between(random, 0.5, 1.0);
                scene.add(Piece::floor(block(east - 1.0, middle - half, east + length + 1.0, middle + half)));
                length
            }
        };
        west = east + gap;
    }
    scene
}

#[test]
fn among_mixed_sizes_links_and_idle_agents_all_arrive_and_then_rest() {
    for seed in seeds(12) {
        let mut random = Rng::with_seed(seed);
        let scene = rooms_in_a_row(&mut random);
        let bodies = [(0.4, 1.5), (0.3, 3.0), (0.2, 5.0)].map(|(radius, speed)| Agent { radius, speed, ..scene.agent });
        let meshes = bodies.map(|body| scene.for_agent(body).bake().unwrap());
        let mut crowd = Crowd::on(&meshes[0], bodies[0]).unwrap().seeded(seed);
        let mut profiles = vec![Default::default()];
        profiles.extend((1..3).map(|size| crowd.add_profile(&meshes[size], bodies[size]).unwrap()));

        let mut places: Vec<DVec3> = Vec::new();
        while places.len() < 48 {
            let place = DVec3::from(meshes[0].random_point(random.u64(..)).unwrap().position);
            if places.iter().all(|other| other.distance(place) > 1.0) {
                places.push(place);
            }
        }
        let mut sent = Vec::new();
        for ends in places.chunks(2).take(random.usize(6..=24)) {
            let agent = crowd.add_as(profiles[random.usize(..3)], ends[0]);
            crowd.set_priority(agent, i32::from(random.u8(..5) == 0));
            if random.u8(..3) > 0 {
                crowd.send(agent, if random.u8(..4) == 0 { places[47] } else { ends[1] });
                sent.push(agent);
            }
        }
        let mut seconds = 0.0;
        while crowd.is_busy() && seconds < 150.0 {
            let frame = if seed % 2 == 0 { Crowd::TICK } else { between(&mut random, 0.004, 0.05) };
            crowd.advance(frame);
            seconds += frame;
        }
        for agent in sent {
            let has_arrived = crowd.state(agent) == Some(AgentState::Done(Outcome::Arrived));
            assert!(has_arrived, "seed {seed}: at {:.2}: {:?}", at(&crowd, agent), crowd.describe(agent));
        }
        crowd.advance(40.0);
        let walked = most_walked(&mut crowd, 10.0);
        assert!(walked < 0.01, "seed {seed}: one walks {walked} more");
    }
}

#[test]
fn a_group_at_one_goal_comes_to_rest_however_slow_a_stranger_is() {
    for seed in seeds(3) {
        let mut scene = room(40.0, 20.0, 0.3);
        scene.agent.speed = 1.4;
        let mut crowd = Crowd::on(&scene.bake().unwrap(), scene.agent).unwrap().seeded(seed);
        let stranger = crowd.add(Point::plan(38.0, 2.0));
        crowd.set_speed(stranger, 0.01);
        for cell in 0..20 {
            send(&mut crowd, [2.0 + 1.6 * f64::from(cell % 5), 2.0 + 1.6 * f64::from(cell / 5)], [14.0, 14.0]);
        }
        assert_eq!(finish(&mut crowd, &scene, 40.0, |_| {}), [Outcome::Arrived; 20], "seed {seed}");
        crowd.advance(20.0);
        let walked = most_walked(&mut crowd, 10.0);
        assert!(walked < 0.01, "seed {seed}: one walks {walked} more");
    }
}

#[test]
fn a_walker_gets_through_a_hall_full_of_idle_agents() {
    for seed in seeds(6) {
        let scene = room(30.0, 3.0, 0.3);
        let mut crowd = Crowd::on(&scene.bake().unwrap(), scene.agent).unwrap().seeded(seed);
        for cell in 0..18 {
            crowd.add(Point::plan(12.0 + f64::from(cell / 3), 0.5 + f64::from(cell % 3)));
        }
        send(&mut crowd, [2.0, 1.5], [28.0, 1.5]);
        assert_eq!(finish(&mut crowd, &scene, 30.0, |_| {}), [Outcome::Arrived], "seed {seed}");
    }
}

#[test]
fn an_agent_that_rests_in_a_corridor_backs_out_of_it_and_returns() {
    for seed in seeds(4) {
        let length = [1.0, 3.0, 8.0, 15.0][seed as usize % 4];
        let mut scene = room(6.0, 6.0, 0.3);
        scene.add(Piece::floor(block(5.0, 2.6, 7.0 + length, 3.4)));
        scene.add(Piece::floor(block(6.0 + length, 0.0, 12.0 + length, 6.0)));
        let mut crowd = Crowd::on(&scene.bake().unwrap(), scene.agent).unwrap().seeded(seed);
        let home = DVec3::new(6.0 + length / 2.0, 0.0, 3.0);
        let parked = crowd.add(home);
        send(&mut crowd, [1.0, 5.0], [11.0 + length, 3.0]);
        assert_eq!(finish(&mut crowd, &scene, 40.0, |_| {}), [Outcome::Arrived], "seed {seed}");
        crowd.advance(10.0);
        assert!(at(&crowd, parked).distance(home) < 0.3, "seed {seed}: {}", at(&crowd, parked));
    }
}
