//! What a game calls.

use glam::{DVec3, Vec3Swizzles};

use super::{at, finish, rooms, send};
use crate::testing::scenes::{block, room, seeds};
use crate::{AgentState, Crowd, Filter, Link, Outcome, Piece, Point, ProfileId, Scene};

fn crowd_in(scene: &Scene) -> Crowd {
    Crowd::on(&scene.bake().unwrap(), scene.agent).unwrap()
}

#[test]
fn every_frame_moves_an_agent_by_its_own_speed_and_the_frames_time() {
    for frame in [1.0 / 240.0, 1.0 / 60.0, 0.041, 0.5] {
        let mut crowd = crowd_in(&room(100.0, 10.0, 0.4));
        let agent = send(&mut crowd, [2.0, 5.0], [98.0, 5.0]);
        crowd.set_speed(agent, 7.0);
        crowd.advance(0.5);
        for _ in 0..10 {
            let before = at(&crowd, agent);
            crowd.advance(frame);
            assert!((at(&crowd, agent).x - before.x - 7.0 * frame).abs() < 1e-9, "{frame}");
            assert!((crowd.velocity(agent).unwrap()[0] - 7.0).abs() < 1e-6);
        }
    }
}

#[test]
fn a_steered_agent_keeps_to_its_speed_slides_along_a_wall_and_takes_orders_again() {
    let scene = room(20.0, 10.0, 0.5);
    let mut crowd = crowd_in(&scene);
    let agent = send(&mut crowd, [2.0, 9.0], [2.0, 2.0]);
    crowd.steer(agent, [1.0_f32, 0.0, 1.0]);
    crowd.advance(3.0);
    assert!(at(&crowd, agent).distance(DVec3::new(5.0, 0.0, 9.5)) < 0.01);
    assert_eq!(crowd.take_outcomes(), [(agent, Outcome::Replaced)]);
    assert_eq!(crowd.state(agent), Some(AgentState::Steered));
    crowd.steer(agent, [100.0, 0.0, 0.0]);
    crowd.advance(1.0);
    assert!((at(&crowd, agent).x - 5.0 - scene.agent.speed).abs() < 0.01);
    crowd.send(agent, Point::plan(2.0, 2.0));
    assert_eq!(finish(&mut crowd, &scene, 10.0, |_| {}), [Outcome::Arrived]);
}

#[test]
fn a_placed_agent_keeps_its_order_whether_it_drifts_or_is_teleported() {
    let mut crowd = crowd_in(&rooms(2.0));
    let agent = send(&mut crowd, [2.0, 2.0], [28.0, 2.0]);
    for frame in 0..1_800 {
        if !crowd.is_busy() {
            break;
        }
        let drifted = at(&crowd, agent) + DVec3::new(0.0, if frame % 9 == 0 { 3.0 } else { 0.0 }, 0.01);
        crowd.place(agent, if frame == 60 { DVec3::new(3.0, 0.0, 14.0) } else { drifted });
        assert!(frame != 60 || at(&crowd, agent) == DVec3::new(3.0, 0.0, 14.0));
        crowd.advance(1.0 / 60.0);
    }
    assert_eq!(crowd.take_outcomes(), [(agent, Outcome::Arrived)]);
    assert!(at(&crowd, agent).xz().distance([28.0, 2.0].into()) < 0.8);
}

#[test]
fn agents_go_round_a_player_whom_only_the_game_moves() {
    for pace in [0.0, 2.0] {
        let scene = room(30.0, 10.0, 0.4);
        let mut crowd = crowd_in(&scene);
        let walker = send(&mut crowd, [2.0, 5.0], [28.0, 5.0]);
        let idler = crowd.add(Point::plan(10.0, 5.1));
        let mut place = DVec3::new(20.0, 0.0, 5.0);
        let player = crowd.add_player(place, 0.6);
        for _ in 0..900 {
            place.x -= pace / 60.0;
            crowd.place(player, place);
            crowd.advance(1.0 / 60.0);
            assert_eq!(at(&crowd, player), place);
            assert!([walker, idler].iter().all(|&agent| at(&crowd, agent).distance(place) > 0.8));
        }
        assert_eq!(crowd.take_outcomes(), [(walker, Outcome::Arrived)]);
        assert!(at(&crowd, idler).distance(DVec3::new(10.0, 0.0, 5.1)) < 0.3);
    }
}

#[test]
fn an_agents_own_filter_shuts_a_door_to_it_alone() {
    let mut scene = rooms(2.0);
    scene.add(Piece::area(block(14.0, 6.0, 16.0, 10.0), "door", 1.0));
    let mut crowd = crowd_in(&scene);
    let [barred, _] = [2.0, 14.0].map(|z| send(&mut crowd, [2.0, z], [28.0, z]));
    crowd.set_filter(barred, Filter::default().exclude("door"));
    assert_eq!(finish(&mut crowd, &scene, 30.0, |_| {}), [Outcome::Unreachable, Outcome::Arrived]);
    crowd.place(barred, Point::plan(12.0, 8.0));
    crowd.steer(barred, [3.0, 0.0, 0.0]);
    crowd.advance(3.0);
    assert!(at(&crowd, barred).x <= 14.0);
    crowd.set_filter(barred, None);
    crowd.advance(3.0);
    assert!(at(&crowd, barred).x > 20.0);
}

#[test]
fn an_agent_on_whom_a_door_is_shut_walks_out_of_it_and_on() {
    let mut scene = rooms(2.0);
    scene.settings.tile_size = Some(1.0);
    scene.add(Piece::area(block(12.0, 5.0, 18.0, 11.0), "door", 1.0));
    for (goal, outcome) in [(28.0, Outcome::Arrived), (2.0, Outcome::Unreachable)] {
        let mut crowd = crowd_in(&scene);
        let agent = send(&mut crowd, [15.6, 8.0], [goal, 8.0]);
        crowd.set_filter(agent, Filter::default().exclude("door"));
        assert_eq!(finish(&mut crowd, &scene, 30.0, |_| {}), [outcome]);
        assert!(at(&crowd, agent).x > 15.0 && at(&crowd, agent).xz().distance([15.0, 8.0].into()) > 2.8);
    }
}

#[test]
fn the_higher_priority_goes_first_through_a_corridor() {
    let mut scene = room(30.0, 16.0, 0.4);
    scene.add(Piece::obstacle(block(12.0, 0.0, 18.0, 7.5)));
    scene.add(Piece::obstacle(block(12.0, 8.5, 18.0, 16.0)));
    for seed in seeds(6) {
        let mut crowd = crowd_in(&scene).seeded(seed);
        let agents = [send(&mut crowd, [5.0, 8.0], [25.0, 8.0]), send(&mut crowd, [25.0, 8.0], [5.0, 8.0])];
        let first = agents[seed as usize % 2];
        crowd.set_priority(first, 1);
        assert_eq!(finish(&mut crowd, &scene, 40.0, |_| {}), [Outcome::Arrived; 2], "seed {seed}");
        assert_eq!(crowd.take_outcomes()[0].0, first, "seed {seed}");
    }
}

#[test]
fn an_agent_tells_its_path_and_how_far_along_a_link_it_is() {
    let mut scene = rooms(0.0);
    scene.add(Piece::obstacle(block(20.0, 0.0, 21.0, 12.0)));
    let id = scene.add_link(Link { name: Some("hatch".into()), ..Link::new([13.0, 0.0, 8.0], [17.0, 0.0, 8.0]) });
    let mut crowd = crowd_in(&scene);
    let agent = send(&mut crowd, [2.0, 2.0], [28.0, 2.0]);
    assert!(crowd.path(agent).is_empty());
    let mut shares = Vec::new();
    finish(&mut crowd, &scene, 30.0, |crowd| {
        let path = crowd.path(agent);
        if let Some(link) = crowd.link(agent) {
            assert_eq!((link.id, link.name.as_deref(), link.to), (Some(id), Some("hatch"), path[1]));
            shares.push(link.progress);
        } else if !path.is_empty() {
            let length: f64 = path.windows(2).map(|leg| DVec3::from(leg[0]).distance(leg[1].into())).sum();
            assert!((length - crowd.mesh().find_path(path[0], [28.0, 0.0, 2.0]).length).abs() < 0.01);
        }
    });
    assert!(shares.is_sorted() && shares[0] < 0.1 && shares[shares.len() - 1] > 0.9, "{shares:?}");
}

#[test]
fn no_foreign_id_or_odd_number_upsets_a_crowd() {
    let scene = room(20.0, 10.0, 0.4);
    for odd in [f64::NAN, f64::INFINITY, -1.0, 0.0, 1e300, 1e-300] {
        let mut crowd = crowd_in(&scene);
        let bystander = send(&mut crowd, [2.0, 5.0], [18.0, 5.0]);
        let nobody = crowd.add_as(ProfileId(7), [1.0, 0.0, 1.0]);
        crowd.set_mesh_of(ProfileId(7), &scene.bake().unwrap());
        let agents =
            [nobody, crowd.add([odd; 3]), crowd.add([3.0, 0.0, 6.0]), crowd.add_player([odd; 3], odd.min(0.5))];
        for agent in agents {
            crowd.send(agent, [odd; 3]);
            crowd.set_speed(agent, odd);
            crowd.advance(0.2);
            crowd.steer(agent, [odd; 3]);
            crowd.advance(0.2);
            crowd.place(agent, [odd; 3]);
            crowd.advance(odd.min(0.1));
            assert!(crowd.path(agent).is_empty() && crowd.link(agent).is_none());
        }
        crowd.advance(f64::NAN);
        crowd.advance(15.0);
        assert_eq!(crowd.position(nobody), None);
        assert_eq!(crowd.state(bystander), Some(AgentState::Done(Outcome::Arrived)), "{odd}");
        assert!(crowd.agents().all(|agent| at(&crowd, agent).is_finite()), "{odd}");
    }
}
