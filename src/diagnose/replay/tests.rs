//! Replays, against the results of the algorithms that they record.

use std::collections::BTreeSet;

use fastrand::Rng;
use glam::{DVec3, Vec3Swizzles};

use crate::bake::Stage;
use crate::diagnose::{Phase, Replay};
use crate::geometry::cycle;
use crate::mesh::random_spot;
use crate::testing::grid::Grid;
use crate::testing::scenes::{self, block, room};
use crate::world::Progress;
use crate::{Piece, Planner, Point, Query, World};

fn undirected(edges: impl IntoIterator<Item = [DVec3; 2]>) -> BTreeSet<BTreeSet<[u64; 3]>> {
    edges.into_iter().map(|ends| ends.map(|end| end.to_array().map(f64::to_bits)).into()).collect()
}

#[test]
fn the_last_step_of_every_replay_is_the_real_result() {
    for seed in 0..90 {
        let mut random = Rng::with_seed(seed);
        let mut scene = if seed % 3 == 0 { Grid::random(&mut random).scene(7.0) } else { scenes::clutter(&mut random) };
        (0..seed % 5).for_each(|_| _ = scene.add(scenes::piece(&mut random)));
        let baked = World::with_stages(&scene, &Stage::ALL).unwrap().bake(&Progress::default()).unwrap();
        let [Some(start), Some(goal)] = [(); 2].map(|()| random_spot(baked.mesh(), &mut random)) else { continue };

        let tile = baked.tile_at(baked.mesh().center_of(start.poly)).unwrap();
        for (phase, stage) in Phase::ALL.into_iter().zip(Stage::ALL) {
            let replay = Replay::of_tile(&tile.job, start.position(), phase);
            let last = replay.frame(replay.last_step());
            let staged = tile.stage(stage).unwrap();
            let real = staged.polygons.rings().flat_map(cycle).map(|ends| ends.map(|corner| corner.position()));
            assert!(undirected(last.edges.into_iter().chain(last.kept)) == undirected(real), "seed {seed}, {phase:?}");
        }
        let ends = [start.at, goal.at].map(Point::above);
        let query = Query::default().planner([Planner::AStar, Planner::Optimal][seed as usize % 2]);
        let route = baked.mesh().route(ends, &query).with_nodes(baked.mesh());
        let [search, funnel] =
            [Phase::Search, Phase::Funnel].map(|phase| Replay::of_query(baked.mesh(), ends, &query, phase));
        let (searched, pulled) = (search.frame(usize::MAX), funnel.frame(usize::MAX));
        assert!(search.last_step() == 0 || searched.path == route.nodes, "seed {seed}");
        assert_eq!(pulled.path, route.points, "seed {seed}");
        // The step before the last is built from the funnel's own turns, and must already lie on the result.
        let turns = funnel.frame(funnel.last_step() - 1).path;
        let is_on_route = |at: &DVec3| {
            route.plan().windows(2).any(|leg| crate::geometry::distance_to_segment(leg[0], leg[1], at.xz()) < 0.001)
        };
        assert!(route.points.len() < 2 || turns.iter().all(is_on_route), "seed {seed}");
    }
}

#[test]
fn each_hole_shows_its_bridge() {
    let mut scene = room(20.0, 20.0, 0.0);
    scene.add(Piece::obstacle(block(3.0, 4.0, 5.0, 7.0)));
    scene.add(Piece::obstacle(block(11.0, 9.5, 14.0, 12.0)));
    let baked = World::new(&scene).unwrap().bake(&Progress::default()).unwrap();
    let bridges = Replay::of_tile(&baked.tiles[0].job, DVec3::ZERO, Phase::Ears).frame(0).bridges;
    assert_eq!(bridges.len(), 2);
    assert!([3.0, 11.0].iter().all(|&left| bridges.iter().flatten().any(|end| end.x == left)));
}

#[test]
fn a_replay_shows_the_reason_for_each_step() {
    let mut scene = room(20.0, 20.0, 0.0);
    scene.add(Piece::obstacle(block(3.0, 4.0, 5.0, 7.0)));
    scene.add(Piece::obstacle(block(11.0, 9.5, 14.0, 12.0)));
    let baked = World::new(&scene).unwrap().bake(&Progress::default()).unwrap();
    let [ears, flips] =
        [Phase::Ears, Phase::Flips].map(|phase| Replay::of_tile(&baked.tiles[0].job, DVec3::ZERO, phase));
    assert!(ears.frame(0).dents.contains(&DVec3::new(14.0, 0.0, 12.0)) && ears.frame(usize::MAX).dents.is_empty());
    assert!(ears.frame(0).dents.iter().all(|dent| (3.0..=14.0).contains(&dent.x)), "the room's corners are convex");

    assert!(flips.last_step() > 0);
    for frame in (1..=flips.last_step()).map(|step| flips.frame(step)) {
        let center = frame.guide[0].midpoint(frame.guide[frame.guide.len() / 2]);
        let beyond = |point: DVec3| point.distance(center) - frame.guide[0].distance(center);
        assert!(frame.removed[0].iter().all(|&end| beyond(end).abs() < 1e-6) && beyond(frame.focus.unwrap()) < 0.0);
    }

    // Walking toward +x with y up, +z is on the right, and this path turns left round the corner at +z.
    let ends = [Point::plan(9.0, 11.5), Point::plan(16.0, 11.9)];
    let funnel = Replay::of_query(baked.mesh(), ends, &Query::default(), Phase::Funnel);
    let turn = (0..funnel.last_step()).map(|step| funnel.frame(step)).find(|frame| frame.crossing.is_some()).unwrap();
    assert!(turn.caption.contains("the right side would cross the left"));
    assert_eq!(turn.sides.unwrap()[0][1], turn.focus.unwrap());
}
