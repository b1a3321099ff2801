//! What is said of ways and places in flat levels.

use fastrand::Rng;
use glam::{DVec2, DVec3};

use crate::diagnose::gaps::gaps_within;
use crate::diagnose::{Cause, Diagnosis, Fix, audit, check_probe, cover_at, diff, explain};
use crate::geometry::Bounds;
use crate::overlay::LiveDrawing;
use crate::path::Measure;
use crate::scene::Probe;
use crate::testing::scenes::{self, between, block, room};
use crate::world::{Baked, Progress};
use crate::{Filter, Piece, Point, Query, Scene, Shape, World};

fn baked(scene: &Scene) -> Baked {
    World::new(scene).unwrap().bake(&Progress::default()).unwrap()
}

fn why(scene: &Scene, from: [f64; 2], to: [f64; 2]) -> Diagnosis {
    explain(&baked(scene), [from, to].map(|end| Point::above(end.into())), &Query::default(), &Progress::default())
        .unwrap()
}

fn door(scene: &mut Scene, x: f64, z: f64, width: f64) {
    scene.add(Piece::obstacle(block(x, 0.0, x + 1.0, z - width / 2.0)).named("crate"));
    scene.add(Piece::obstacle(block(x, z + width / 2.0, x + 1.0, 10.0)).named("north wall"));
}

#[test]
fn the_narrowest_door_is_named_with_a_radius_that_gets_through_it() {
    for seed in 0..30 {
        let mut random = Rng::with_seed(seed);
        let mut scene = room(40.0, 10.0, 1.0);
        scene.settings.tile_size = Some([0.0, 4.0][seed as usize % 2]);
        let mut widths =
            [0.5, 0.7, 0.9].map(|width| width * between(&mut random, 1.0, 1.2) * (1.0 + seed as f64 / 50.0));
        random.shuffle(&mut widths);
        let doors = [0, 1, 2].map(|index| (10.0 + 9.0 * index as f64, between(&mut random, 2.0, 8.0), widths[index]));
        doors.iter().for_each(|&(x, z, width)| door(&mut scene, x, z, width));
        let (x, z, width) = doors.into_iter().min_by(|a, b| a.2.total_cmp(&b.2)).unwrap();
        for (radius, cause) in [(1.0, Cause::TooNarrow), (0.1, Cause::None)] {
            scene.agent.radius = radius;
            let found = why(&scene, [4.0, 5.0], [36.0, 5.0]);
            let Some(Fix::Radius(fits)) = found.fix else { panic!("seed {seed}: {found:?}") };
            assert_eq!(found.cause, cause, "seed {seed}: {found:?}");
            assert!((0.985 * width / 2.0..width / 2.0).contains(&fits), "seed {seed}: {found:?}");
            assert!(found.at.unwrap().distance(DVec3::new(x + 0.5, 0.0, z)) < 0.51, "seed {seed}: {found:?}");
        }
    }
}

#[test]
fn every_fix_opens_the_way_and_separated_means_that_no_agent_passes() {
    let mut fixed = 0;
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let mut scene = scenes::clutter(&mut random);
        (0..20).for_each(|_| _ = scene.add(scenes::piece(&mut random)));
        let probe = Probe {
            name: None,
            from: Point::above(scenes::place(&mut random)),
            to: Point::above(scenes::place(&mut random)),
            reachable: true,
            max_length: None,
            agent: None,
        };
        let passes = |scene: &Scene| check_probe(&baked(scene).into(), &probe, &Query::default()).passed;
        let found = why(&scene, probe.from.plan.into(), probe.to.plan.into());
        assert_eq!(found.cause == Cause::None, passes(&scene), "seed {seed}");
        scene.agent = super::with_fixes(scene.agent, found.fixes());
        if found.cause == Cause::Separated {
            (scene.agent.radius, scene.agent.max_climb, scene.agent.height) = (0.0, 100.0, 0.001);
            assert!(!passes(&scene), "seed {seed}");
        } else if found.cause != Cause::OffMesh {
            assert!(passes(&scene), "seed {seed}: {found:?}");
            fixed += usize::from(found.cause != Cause::None);
        }
    }
    assert!(fixed > 8, "{fixed}");
}

#[test]
fn each_cause_has_its_sentence() {
    let beam = |elevation: f64, height: f64| Piece {
        elevation,
        height: Some(height),
        ..Piece::obstacle(block(20.0, 0.0, 21.0, 10.0)).named("beam")
    };
    let with = |width: f64, piece: Option<Piece>| {
        let mut scene = room(30.0, 10.0, 0.5);
        door(&mut scene, 10.0, 5.0, width);
        piece.map(|piece| scene.add(piece));
        why(&scene, [4.0, 5.0], [26.0, 5.0])
    };
    assert_eq!(
        with(0.9, None).summary(),
        "The gap between 'crate' and 'north wall' is 0.90; this agent needs 1.00. Widen the gap between 'crate' and 'north wall' by 0.11."
    );
    assert_eq!(
        with(2.0, Some(beam(1.5, 1.0))).summary(),
        "The headroom under 'beam' is 1.50; this agent needs 2.00. Raise 'beam' by 0.50."
    );
    assert_eq!(
        with(2.0, Some(beam(0.0, 0.5))).summary(),
        "The step onto 'beam' is 0.50; this agent climbs 0.40. Lower the step onto 'beam' by 0.10, or put another before it."
    );
    assert_eq!(with(2.0, Some(beam(0.3, 0.15))).cause, Cause::StepTooHigh);
    let fixes: Vec<_> = with(0.9, Some(beam(0.0, 0.5))).fixes().cloned().collect();
    assert_eq!(fixes, [Fix::Radius(0.445), Fix::Climb(0.5)]);
    assert_eq!(with(0.0, None).cause, Cause::Separated);
    let post = Piece::obstacle(Shape::circle([26.0, 5.0], 0.1));
    assert_eq!(with(2.0, Some(post)).message, "The goal is inside obstacle 3.");

    let mut scene = room(30.0, 10.0, 0.5);
    scene.add(Piece::area(block(10.0, 0.0, 11.0, 10.0), "gate", 1.0));
    let query = Query::default().filter(Filter::default().exclude("gate"));
    let found =
        explain(&baked(&scene), [Point::plan(4.0, 5.0), Point::plan(26.0, 5.0)], &query, &Progress::default()).unwrap();
    assert_eq!((found.fix, found.at), (Some(Fix::Allow(vec!["gate".into()])), Some(DVec3::new(10.5, 0.0, 5.0))));
}

#[test]
fn an_end_may_not_reach_the_mesh_through_a_wall() {
    let mut scene = room(20.0, 10.0, 0.5);
    scene.add(Piece::obstacle(block(19.5, 0.0, 19.55, 10.0)));
    let (start, goal) = (Point::plan(4.0, 5.0), Point::plan(19.7, 5.0));
    assert_eq!(scene.bake().unwrap().find_path(start, goal).status, crate::Status::OffMesh);
    assert_eq!(why(&scene, [4.0, 5.0], [19.7, 5.0]).cause, Cause::Separated);
    assert_eq!(why(&scene, [4.0, 5.0], [19.4, 5.0]).cause, Cause::None);
}

#[test]
fn a_place_without_mesh_names_what_took_it() {
    let mut scene = room(30.0, 10.0, 0.5);
    door(&mut scene, 10.0, 5.0, 0.5);
    scene.settings.keep = vec![Point::plan(4.0, 5.0)];
    let baked = baked(&scene);
    let words = [[10.5, 2.0], [9.7, 8.0], [4.0, 0.2], [-1.0, 5.0], [20.0, 5.0]]
        .map(|at| cover_at(&baked, Point::above(at.into())).describe(&baked));
    let expected = [
        "inside 'crate'",
        "0.30 from 'north wall'; the agent's radius is 0.50",
        "0.20 from the floor's edge; the agent's radius is 0.50",
        "off the floor",
        "on ground that is dropped, since no keep point reaches it",
    ];
    assert_eq!(words, expected);
}

#[test]
fn a_choke_point_is_open_at_its_label_and_shut_a_little_above() {
    for seed in 0..30 {
        let mut random = Rng::with_seed(seed);
        let mut scene = room(20.0, 20.0, 0.0);
        scene.add(Piece::obstacle(block(0.0, 0.0, 10.0, 10.0)));
        let [x, z] = [between(&mut random, 8.0, 11.5), between(&mut random, 10.3, 11.5)];
        scene.add(Piece::obstacle(block(x, z, 20.0, 20.0)));
        let gap = gaps_within(&baked(&scene), Bounds::at(DVec2::splat(10.0)).grown(4.0), 3.0)[0];
        assert!((gap.width() - DVec2::new((x - 10.0).max(0.0), z - 10.0).length()).abs() < 0.002, "seed {seed}");
        let islands = [gap.passes, gap.passes * 1.06]
            .map(|radius| scene.for_agent(crate::Agent { radius, ..scene.agent }).bake().unwrap().island_count());
        assert_eq!(islands, [1, 2], "seed {seed}");
    }
}

#[test]
fn a_diff_measures_the_ground_and_names_what_broke() {
    let mut before = room(30.0, 10.0, 0.0);
    before.probes.push(Probe {
        name: Some("across".into()),
        from: Point::plan(1.0, 5.0),
        to: Point::plan(29.0, 5.0),
        reachable: true,
        max_length: None,
        agent: None,
    });
    let mut after = before.clone();
    before.add(Piece::obstacle(block(3.0, 1.0, 5.0, 4.0)));
    after.add(Piece::obstacle(block(10.0, 0.0, 12.0, 10.0)));
    after.settings.tile_size = Some(7.0);
    let found = diff(&baked(&before), &baked(&after), &Query::default(), &Progress::default()).unwrap();
    assert_eq!((found.gained.area(), found.lost.area()), (6.0, 20.0));
    assert_eq!(found.rows[0].message, "'across' is broken: shut");
    assert!(matches!(&found.difference.changes[..], [split] if split.kind == crate::ChangeKind::RouteLost));
}

#[test]
fn an_audit_shows_that_polygon_centres_choose_worse_corridors() {
    let office = crate::open::Opened::from_toml("office", include_str!("../../../scenes/office.toml"), &[]).unwrap();
    let mesh = office.scene.bake().unwrap();
    let [crossings, centers] = [Measure::Crossings, Measure::Centers]
        .map(|measure| audit(&mesh, &Query { measure, ..Query::default() }, 300, &Progress::default()).unwrap());
    assert_eq!(crossings.samples.len(), 300);
    assert!(crossings.mean() < centers.mean() && centers.samples[0].excess > centers.mean());
}

#[test]
fn only_what_changed_is_drawn_anew() {
    let mut scene = room(100.0, 100.0, 0.5);
    scene.settings.tile_size = Some(10.0);
    let mut drawing = LiveDrawing::new(&scene).unwrap();
    let all = drawing.show(&scene).unwrap();
    assert_eq!((all, drawing.show(&scene).unwrap()), (600, 0));
    scene.add(Piece::obstacle(Shape::circle([45.0, 45.0], 1.0)));
    let redrawn = drawing.show(&scene).unwrap();
    assert_eq!(redrawn, 1 + 5 * 3, "its tile's obstacles, and three mesh layers of that tile and its four neighbours");
}

#[test]
fn a_link_to_a_dropped_island_is_dropped_with_it_and_told_of() {
    let mut scene = room(10.0, 10.0, 0.5);
    scene.add(Piece::floor(block(20.0, 4.0, 21.2, 5.2)));
    scene.add(Piece::floor(block(21.25, 0.0, 30.0, 10.0)));
    scene.add_link(crate::Link::new(Point::plan(5.0, 5.0), Point::plan(20.9, 4.6)));
    scene.settings.min_island_area = Some(1.0);
    let baked = baked(&scene);
    assert_eq!(baked.mesh().find_path(Point::plan(2.0, 2.0), Point::plan(25.0, 5.0)).status, crate::Status::Partial);
    assert_eq!(baked.warnings(), ["Link 1 is not used: its end at (20.90, 4.60) is on an island that is dropped."]);
}

#[test]
fn a_hole_between_floors_is_measured_but_a_wall_is_no_hole() {
    let mut scene = room(10.0, 10.0, 0.5);
    scene.add(Piece::floor(block(11.0, 2.0, 20.0, 8.0)).named("jetty"));
    let hole = why(&scene, [2.0, 2.0], [18.0, 7.0]).hole.unwrap();
    assert_eq!(hole.words, "a hole about 1.00 wide at 'jetty'");
    scene.add(Piece::obstacle(block(10.2, 0.0, 10.4, 10.0)));
    assert_eq!(why(&scene, [2.0, 2.0], [18.0, 7.0]).hole, None);
}

#[test]
fn bounds_that_miss_the_level_are_blamed() {
    for method in [crate::Method::Planar, crate::Method::Heightfield] {
        let mut scene = room(10.0, 10.0, 0.5);
        (scene.settings.method, scene.settings.bounds) = (method, Some([[50.0; 2], [60.0; 2]]));
        assert!(baked(&scene).warnings()[0].ends_with("within the bake's bounds."));
    }
}
