//! What is said of a whole level: what is cut off, and which doors matter.

use fastrand::Rng;

use super::with_fixes;
use crate::testing::levels::{cuboid, jumble, scene_of, sheet};
use crate::testing::scenes::{self, block, room, seeds};
use crate::{Agent, Cause, Fix, Link, Piece, Point, Query, Scene, Stake, Status};

fn gets_there(scene: &Scene, agent: Agent, from: [f64; 3], to: [f64; 3]) -> bool {
    scene.for_agent(agent).bake().unwrap().find_path(from, to).status == Status::Complete
}

#[test]
fn every_island_that_is_listed_is_cut_off_and_every_fix_reaches_it() {
    let mut fixed = 0;
    // The last two have a landing that moves up a slope, and a jump off a corner.
    for seed in seeds(16).chain([117, 203]) {
        let mut random = Rng::with_seed(seed);
        let scene = if seed % 2 == 0 { scenes::clutter(&mut random) } else { jumble(&mut random).0 };
        let mesh = scene.bake().unwrap();
        let Some(&(_, from)) = crate::mesh::island_places(&mesh).first() else { continue };
        let reach = scene.reach(from.to_array(), &Query::default()).unwrap();
        assert_eq!(reach.cut_off.len(), mesh.island_count() - 1, "seed {seed}");
        assert!(reach.cut_off.is_sorted_by(|a, b| a.area >= b.area) && reach.traps.is_empty(), "seed {seed}");
        for island in reach.cut_off.iter().take(4) {
            let why = &island.explanation;
            for fixes in [why.fixes.iter().collect::<Vec<_>>(), why.leaps.iter().collect()] {
                let is_open = gets_there(&scene, with_fixes(scene.agent, fixes.clone()), from.into(), island.point);
                assert_eq!(is_open, !fixes.is_empty(), "seed {seed}: {fixes:?} for {island:?}");
                fixed += usize::from(is_open);
            }
        }
    }
    assert!(fixed > 10, "{fixed}");
}

#[test]
fn a_pit_is_a_trap_for_an_agent_that_drops_and_a_mantle_gets_it_out() {
    let mut scene = scene_of(&[cuboid([0.0, 0.0, 6.0, 6.0], [-1.0, 2.1]), sheet([6.0, 0.0, 12.0, 6.0], 0.0)]);
    let start = [3.0, 2.1, 3.0];
    let reach = scene.reach(start, &Query::default()).unwrap();
    assert!(matches!(reach.cut_off[0].explanation.leaps[..], [Fix::Drop(drop)] if (2.1..2.2).contains(&drop)));

    scene.agent.max_drop = 2.2;
    let reach = scene.reach(start, &Query::default()).unwrap();
    assert_eq!((reach.cut_off.len(), reach.traps.len()), (0, 1));
    let pit = &reach.traps[0];
    assert!(gets_there(&scene, with_fixes(scene.agent, &pit.explanation.leaps), pit.point, start), "{pit:?}");
}

#[test]
fn an_island_that_a_link_leads_to_and_from_is_not_cut_off() {
    let mut scene = room(20.0, 6.0, 0.3);
    scene.add(Piece::obstacle(block(9.0, 0.0, 11.0, 6.0)));
    let cut_off = |scene: &Scene| scene.reach(Point::plan(2.0, 3.0), &Query::default()).unwrap().cut_off;
    assert_eq!(cut_off(&scene)[0].explanation.cause, Cause::Separated);
    scene.add_link(Link::new(Point::plan(8.0, 3.0), Point::plan(12.0, 3.0)));
    assert_eq!(cut_off(&scene), []);
}

#[test]
fn only_the_gaps_that_lead_to_ground_or_save_a_detour_are_doors() {
    let mut scene = room(40.0, 20.0, 0.35);
    // A room behind a door 0.6 wide, and a wall with a door 1.0 wide and a long way round.
    let walls = [[8.0, 0.0, 8.3, 9.7], [8.0, 10.3, 8.3, 20.0], [20.0, 0.0, 20.3, 2.0], [20.0, 3.0, 20.3, 16.0]];
    // Two posts side by side, and a crack into a hollow pallet.
    let clutter = [
        [30.0, 10.0, 30.3, 10.3],
        [30.8, 10.0, 31.1, 10.3],
        [34.0, 0.0, 34.1, 0.6],
        [34.0, 0.5, 34.4, 0.6],
        [34.6, 0.0, 34.7, 0.6],
    ];
    walls.iter().chain(&clutter).for_each(|&[x0, z0, x1, z1]| _ = scene.add(Piece::obstacle(block(x0, z0, x1, z1))));
    let doors = scene.doors().unwrap();
    let found: Vec<_> = doors.iter().map(|door| ((door.width * 100.0).round(), door.is_open)).collect();
    assert_eq!(found, [(60.0, false), (100.0, true)]);
    assert!(matches!(doors[0].stake, Stake::Ground(area) if (area - 7.3 * 19.3).abs() < 2.0), "{doors:?}");
    assert!(matches!(doors[1].stake, Stake::Detour(length) if (24.0..32.0).contains(&length)), "{doors:?}");
    let thinner = Agent { radius: doors[0].max_radius, ..scene.agent };
    assert!(gets_there(&scene, thinner, [2.0, 0.0, 10.0], [12.0, 0.0, 10.0]));
}
