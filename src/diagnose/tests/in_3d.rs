//! What is said of ways and places in 3D levels.

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::bake::Stage;
use crate::diagnose::gaps::gaps_within;
use crate::diagnose::{Cause, Diagnosis, Fix, Phase, Replay, cover_at, diff, explain};
use crate::geometry::{Bounds, contains, cycle};
use crate::testing::levels::{Faces, Pose, cuboid, flipped, jumble, moved, ramp, scene_of, sheet, spiral};
use crate::testing::scenes::{between, seeds};
use crate::world::{Baked, Progress};
use crate::{Point, Query, Scene, Status, World};

fn baked(scene: &Scene) -> Baked {
    World::with_stages(scene, &Stage::ALL).unwrap().bake(&Progress::default()).unwrap()
}

fn explained(scene: &Scene, ends: [Point; 2]) -> Diagnosis {
    explain(&baked(scene), ends, &Query::default(), &Progress::default()).unwrap()
}

fn with_fixes(scene: &Scene, explanation: &Diagnosis) -> Scene {
    scene.for_agent(super::with_fixes(scene.agent, explanation.fixes()))
}

#[test]
fn each_limit_is_named_with_its_place_and_its_value_on_an_upper_storey() {
    let before = sheet([0.0, 0.0, 9.0, 4.0], 0.0);
    let beyond = |height: f64| sheet([9.0, 0.0, 20.0, 4.0], height);
    let door = [cuboid([8.9, -1.0, 9.1, 1.75], [0.0, 9.0]), cuboid([8.9, 2.25, 9.1, 5.0], [0.0, 9.0])].concat();
    let beam = cuboid([8.75, -1.0, 9.25, 5.0], [1.5, 9.0]);
    let slope = [
        ramp([9.0, 0.0, 10.0, 4.0], [0.0, 50_f64.to_radians().tan()]),
        sheet([10.0, 0.0, 20.0, 4.0], 50_f64.to_radians().tan()),
    ]
    .concat();
    let cases: [(Vec<Faces>, f64, Cause, Option<Fix>); 5] = [
        (vec![beyond(0.0), beam.clone()], 0.0, Cause::TooLow, Some(Fix::Height(1.5))),
        (vec![beyond(0.5)], 0.5, Cause::StepTooHigh, Some(Fix::Climb(0.5))),
        (vec![slope], 1.19, Cause::TooSteep, Some(Fix::Slope(50.0))),
        (vec![beyond(0.0), door.clone()], 0.0, Cause::TooNarrow, None),
        (vec![beyond(0.0), door, beam], 0.0, Cause::Several, None),
    ];
    for (parts, rise, cause, fix) in cases {
        let scene = scene_of(&[
            moved([parts.concat(), before.clone()].concat(), 0.0, [0.0, 40.0, 0.0]),
            sheet([0.0, 0.0, 20.0, 4.0], 0.0),
        ]);
        let ends: [Point; 2] = [[2.0, 40.0, 2.0].into(), [18.0, 40.0 + rise, 2.0].into()];
        let found = explained(&scene, ends);
        let at = found.at.unwrap();
        assert!(found.cause == cause && (fix.is_none() || found.fix == fix), "{found:?}");
        assert!((at.x - 9.0).abs() < 0.5 && (at.y - 40.0).abs() < 0.5, "{found:?}");
        assert!(cause != Cause::TooNarrow || (found.gap.unwrap().width() - 0.5).abs() < 0.005, "{found:?}");
        assert_eq!(with_fixes(&scene, &found).bake().unwrap().find_path(ends[0], ends[1]).status, Status::Complete);
    }
}

#[test]
fn a_door_on_each_storey_has_its_own_width_and_its_fix_is_nearly_the_best() {
    for seed in seeds(8) {
        let random = &mut Rng::with_seed(seed);
        let (pose, doors) = (Pose::random(random), [0.0, 3.0].map(|floor| (floor, between(random, 0.3, 0.55))));
        let storey = |(floor, width): (f64, f64)| {
            let walls =
                [[4.9, -1.0, 5.1, 2.0], [4.9, 2.0 + width, 5.1, 6.0]].map(|it| cuboid(it, [floor, floor + 2.9]));
            [sheet([0.0, 0.0, 10.0, 5.0], floor), walls.concat()].concat()
        };
        let scene = scene_of(&[pose.level(doors.map(storey).concat())]);
        let gaps = gaps_within(&baked(&scene), Bounds::at(DVec2::ZERO).grown(60.0), 1.0);
        assert_eq!(gaps.len(), 2, "seed {seed}: {gaps:?}");
        for (floor, width) in doors {
            let door = DVec3::from(pose.point([5.0, floor, 2.0 + width / 2.0]));
            let gap = gaps.iter().find(|gap| gap.center().distance(door) < 0.11).expect("a gap in the door");
            assert!((gap.width() - width).abs() < 0.002, "seed {seed}: {gap:?}");
            let found = explained(&scene, [1.0, 9.0].map(|x| pose.point([x, floor, 1.0]).into()));
            let Some(Fix::Radius(radius)) = found.fix else { panic!("seed {seed}: {found:?}") };
            assert!((0.95..=1.0).contains(&(2.0 * radius / width)), "seed {seed}: {radius} for {width}");
            assert!(found.at.unwrap().distance(door) < 0.11, "seed {seed}: {found:?}");
        }
    }
}

#[test]
fn a_flipped_face_is_named_as_one() {
    let pose = Pose::random(&mut Rng::with_seed(1));
    let [before, middle, beyond] = [0.0, 4.0, 8.0].map(|x| sheet([x, 0.0, x + 4.0, 3.0], 0.0));
    let ends = [1.0, 11.0].map(|x| pose.point([x, 0.0, 1.5]).into());
    for (middle, is_flipped) in [(flipped(middle), true), (Vec::new(), false)] {
        let found = explained(&scene_of(&[pose.level([&before[..], &middle, &beyond].concat())]), ends);
        assert_eq!((found.cause, found.message.contains("flipped face")), (Cause::Separated, is_flipped), "{found:?}");
        assert!(found.at.unwrap().distance(pose.point([6.0, 0.0, 1.5]).into()) < 2.6, "{found:?}");
    }
}

#[test]
fn every_fix_in_a_jumble_works_when_it_is_baked() {
    for seed in 0..8 {
        let mut random = Rng::with_seed(seed);
        let (scene, _) = jumble(&mut random);
        let mesh = scene.bake().unwrap();
        let ends = [0, mesh.island_count() - 1].map(|island| {
            let polys = mesh.polys().filter(|&poly| mesh.island_of(poly) == island);
            let largest = polys.max_by(|&a, &b| mesh.area_of(a).total_cmp(&mesh.area_of(b)));
            Point::from(mesh.middle_of(largest.unwrap()))
        });
        let found = explained(&scene, ends);
        assert_eq!(found.cause == Cause::None, mesh.island_count() == 1, "seed {seed}: {found:?}");
        let status = with_fixes(&scene, &found).bake().unwrap().find_path(ends[0], ends[1]).status;
        assert_eq!(status == Status::Complete, found.fixes().next().is_some(), "seed {seed}: {found:?}");
    }
}

#[test]
fn a_place_says_why_it_has_no_mesh() {
    let parts = [
        sheet([0.0, 0.0, 30.0, 10.0], 0.0),
        cuboid([2.0, 2.0, 6.0, 6.0], [0.0, 4.0]),
        cuboid([8.0, 2.0, 12.0, 6.0], [1.25, 1.5]),
        ramp([30.0, 0.0, 32.0, 10.0], [0.0, 2.0 * 60_f64.to_radians().tan()]),
    ];
    let baked = baked(&scene_of(&parts));
    let places = [
        ([4.0, 0.0, 4.0], "inside a closed solid"),
        ([10.0, 0.0, 4.0], "where the headroom is 1.25; this agent needs 1.80"),
        ([31.0, 1.73, 5.0], "on a slope of 60.0°; this agent walks up to 45°"),
        ([1.8, 0.0, 4.0], "0.20 from a wall; the agent's radius is 0.30"),
        ([2.2, 4.0, 4.0], "0.20 from a drop of 4.00; the agent's radius is 0.30"),
        ([20.0, 0.0, 0.1], "0.10 from the level's edge; the agent's radius is 0.30"),
        ([20.0, 3.0, 5.0], "3.00 above the ground"),
        ([20.0, 0.0, -5.0], "off the floor"),
        ([4.0, 4.0, 4.0], "on the mesh"),
    ];
    for (at, words) in places {
        assert_eq!(cover_at(&baked, at.into()).describe(&baked), words);
    }
}

#[test]
fn an_end_is_not_moved_through_a_wall() {
    let scene = scene_of(&[sheet([0.0, 0.0, 10.0, 4.0], 0.0), cuboid([0.25, -1.0, 0.3, 5.0], [0.0, 3.0])]);
    let ends: [Point; 2] = [[0.15, 0.0, 2.0].into(), [8.0, 0.0, 2.0].into()];
    assert_eq!(scene.bake().unwrap().find_path(ends[0], ends[1]).status, Status::OffMesh);
    assert_ne!(explained(&scene, ends).cause, Cause::None);
}

#[test]
fn a_diff_keeps_storeys_apart() {
    let floors = [sheet([0.0, 0.0, 10.0, 10.0], 0.0), sheet([0.0, 0.0, 10.0, 10.0], 5.0)].concat();
    let [before, after] = [vec![floors.clone()], vec![floors, cuboid([4.0, 4.0, 6.0, 6.0], [0.0, 4.5])]]
        .map(|parts| baked(&scene_of(&parts)));
    let change = diff(&before, &after, &Query::default(), &Progress::default()).unwrap();
    assert!(
        (change.lost.area() - (before.mesh().area() - after.mesh().area())).abs() < 0.01 && change.gained.area() < 0.01
    );
    assert!(change.lost.area() > 6.0 && change.lost.triangles.iter().flatten().all(|corner| corner.y == 0.0));
}

#[test]
fn a_replay_is_of_the_layer_that_was_pointed_at() {
    let baked = baked(&scene_of(&[spiral(3.0, [2.0, 5.0], 3.0)]));
    for height in [0.75, 3.75, 6.75] {
        let place = DVec3::new(0.0, height, 3.5);
        let replay = Replay::of_tile(&baked.tiles[0].job, place, Phase::Ears);
        let ears = replay.frame(replay.last_step()).done;
        let is_over =
            |ear: &&Vec<DVec3>| contains(cycle(ear).map(|edge| edge.map(|end| end.xz())), DVec2::new(0.01, 3.5));
        let over: Vec<_> = ears.iter().filter(is_over).collect();
        assert!(over.len() == 1 && over[0].iter().all(|corner| (corner.y - height).abs() < 1.2), "{over:?}");
    }
}

#[test]
fn a_hole_at_the_top_of_the_stairs_is_found_and_its_link_opens_the_way() {
    use crate::testing::levels::{cuboid, moved, scene_of, sheet};
    for (width, degrees, has_ground_below, has_railing) in [
        (0.5, 0.0, false, false),
        (0.7, 33.0, false, false),
        (1.2, 200.0, false, false),
        (0.7, 33.0, true, false),
        (0.5, 0.0, true, true),
    ] {
        let steps = (0..12)
            .map(f64::from)
            .map(|step| cuboid([step * 0.4, 0.0, step * 0.4 + 0.4, 2.0], [0.0, step * 0.25 + 0.25]));
        let ground = sheet([-6.0, -6.0, if has_ground_below { 14.0 } else { 0.0 }, 10.0], 0.0);
        let mut parts: Vec<_> = steps.chain([ground, cuboid([4.8 + width, -3.0, 12.0, 8.0], [2.9, 3.2])]).collect();
        if has_railing {
            parts.extend([cuboid([0.0, 2.0, 4.8 + width, 8.0], [2.9, 3.2]), cuboid([0.0, 2.0, 4.8, 2.1], [2.9, 4.0])]);
        }
        let mut scene = scene_of(&parts.into_iter().map(|part| moved(part, degrees, [0.0; 3])).collect::<Vec<_>>());
        let place = |at: [f64; 3]| moved(vec![[at.into(); 3]], degrees, [0.0; 3])[0][0];
        let ends = [place([-3.0, 0.0, 1.0]), place([10.0, 3.2, 6.0])].map(Point::from);
        let found = explained(&scene, ends);
        let hole = found.hole.as_ref().unwrap_or_else(|| panic!("{found:?}"));
        // A better climber also strides over a wider hole, up to a third of its height.
        let can_be_crossed = width < scene.agent.height / 3.0;
        let cause = if can_be_crossed { Cause::StepTooHigh } else { Cause::Separated };
        assert_eq!(found.cause, cause, "{width} at {degrees}: {found:?}");
        assert!(found.message.contains("a hole about"), "{found:?}");
        assert!((hole.gap.width() - width).abs() < 0.1, "{hole:?}");
        assert!(hole.gap.center().distance(place([4.8 + width / 2.0, 3.1, 1.0])) < 1.0, "{hole:?}");
        scene.add_link(crate::Link::new(hole.link[0], hole.link[1]));
        assert_eq!(explained(&scene, ends).cause, Cause::None);
    }
}
