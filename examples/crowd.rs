//! A small game loop. Guests wait behind a door, until the player walks up and opens it.

use navscope::{AgentId, Crowd, Filter, Outcome, Piece, Query, Scene, Shape};

const DOOR: [f32; 3] = [0.0, 0.0, 0.0];
const PLAYER_SPEED: f32 = 3.0;

fn level() -> Scene {
    let mut scene = Scene::default();
    scene.add(Piece::floor(Shape::rectangle([0.0, 0.0], [40.0, 24.0], 0.0)));
    scene.add(Piece::obstacle(Shape::wall([[0.0, -12.0], [0.0, -1.5]], 0.4)));
    scene.add(Piece::obstacle(Shape::wall([[0.0, 1.5], [0.0, 12.0]], 0.4)));
    // As an area, the door opens and shuts with no bake.
    scene.add(Piece::area(Shape::rectangle([0.0, 0.0], [1.4, 3.0], 0.0), "door", 1.0));
    scene
}

fn send_to_seats(crowd: &mut Crowd, guests: &[AgentId]) {
    for (seat, &guest) in (0_u8..).zip(guests) {
        crowd.send(guest, [14.0, 0.0, 2.0 * f32::from(seat) - 7.0]);
    }
}

fn main() -> Result<(), navscope::BakeError> {
    let scene = level();
    let mesh = scene.bake()?;
    let mut filter = Filter::default().exclude("door");
    let mut crowd = Crowd::on(&mesh, scene.agent)?;
    crowd.set_query(&Query::default().filter(filter.clone()));
    let guests: Vec<AgentId> = (0..8_u8).map(|row| crowd.add([-12.0, 0.0, 2.0 * f32::from(row) - 7.0])).collect();
    crowd.set_speed(guests[0], 5.0);
    send_to_seats(&mut crowd, &guests);

    let mut feet = mesh.nearest([16.0, 0.0, 0.0], 1.0).expect("there is ground");
    let player = crowd.add_player(feet.position, 0.5);
    let mut is_open = false;
    let mut seated = 0;
    let mut frames = [0.016_f32, 0.017, 0.033].into_iter().cycle();
    while let Some(seconds) = frames.next().filter(|_| seated < guests.len()) {
        // The player walks to the door, and then steps aside. The mesh keeps them out of the walls.
        let [x, y, z] = feet.position.map(|number| number as f32);
        let step = PLAYER_SPEED * seconds;
        feet =
            mesh.filtered(&filter).move_along_surface(feet, if is_open { [x, y, z + step] } else { [x - step, y, z] });
        crowd.place(player, feet.position);

        if !is_open && (x - DOOR[0]).hypot(z - DOOR[2]) < 1.5 {
            println!("The player opens the door.");
            is_open = true;
            filter = Filter::default();
            crowd.set_query(&Query::default());
            send_to_seats(&mut crowd, &guests);
        }

        crowd.advance(seconds.into());
        // A game moves each of its characters here, to `crowd.position(guest)`.
        for (guest, outcome) in crowd.take_outcomes() {
            match outcome {
                Outcome::Arrived => {
                    assert!(is_open);
                    seated += 1;
                    println!("{guest:?} has sat down at {:.1?}.", crowd.position(guest).unwrap_or_default());
                }
                Outcome::Unreachable => {
                    assert!(!is_open);
                    println!("{guest:?} waits at the wall.");
                }
                _ => {}
            }
        }
    }
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
