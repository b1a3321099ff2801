//! Walks a crowd in a game loop. The crowd ticks at its own fixed rate, whatever the frame rate is.

use navscope::{Crowd, Outcome, Piece, Scene, Shape};

fn main() -> Result<(), navscope::BakeError> {
    let mut scene = Scene::default();
    scene.add(Piece::floor(Shape::rectangle([0.0, 0.0], [40.0, 24.0], 0.0)));
    scene.add(Piece::obstacle(Shape::circle([0.0, 0.0], 4.0)).named("fountain"));
    let mut crowd = Crowd::on(&scene.bake()?, scene.agent)?;
    for row in -4..=4 {
        for x in [-16.0, 16.0] {
            let z = 2.0 * f64::from(row);
            let agent = crowd.add([x, 0.0, z]);
            crowd.send(agent, [-x, 0.0, z]);
        }
    }

    let (frame_seconds, mut owed_seconds) = (1.0 / 60.0, 0.0);
    while crowd.is_busy() {
        owed_seconds += frame_seconds;
        while owed_seconds >= Crowd::TICK {
            crowd.tick();
            owed_seconds -= Crowd::TICK;
        }
        // A game moves each of its characters here, to `crowd.position(agent)`.
        for (agent, outcome) in crowd.take_outcomes() {
            assert_eq!(outcome, Outcome::Arrived);
            println!("{agent:?} has arrived at {:.1?}.", crowd.position(agent).unwrap_or_default());
        }
    }
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
