//! What a designer is told to do, and in what order.

use fastrand::Rng;
use glam::DVec3;

use super::with_fixes;
use crate::diagnose::{Trouble, cover_at, findings, reach};
use crate::mesh::island_places;
use crate::testing::levels::{cuboid, jumble, scene_of, sheet};
use crate::testing::scenes::{self, between, block, room, seeds};
use crate::world::{Baked, Progress};
use crate::{Advice, Cause, Piece, Point, Query, Remedy, Scene, Shape, Status, World};

fn baked(scene: &Scene) -> Baked {
    World::new(scene).unwrap().bake(&Progress::default()).unwrap()
}

/// `None` if only a person can carry it out.
fn carried_out(scene: &Scene, advice: &Advice) -> Option<Scene> {
    let mut scene = scene.clone();
    match &advice.remedy {
        Remedy::Marks { marks, .. } => marks.iter().for_each(|mark| scene.mark(mark).unwrap()),
        Remedy::Level { pieces, .. } if pieces.is_empty() => return None,
        Remedy::Level { pieces, .. } => pieces.iter().for_each(|(id, piece)| scene.replace(*id, piece.clone())),
        Remedy::Links(links) => links.iter().for_each(|link| _ = scene.add_link(link.clone())),
        Remedy::Agent(fixes) => scene.agent = with_fixes(scene.agent, fixes),
    }
    Some(scene)
}

fn joins(scene: &Scene, from: [f64; 3], to: [f64; 3]) -> bool {
    scene.bake().unwrap().find_path(from, to).status == Status::Complete
}

#[test]
fn every_island_has_advice_and_each_link_and_limit_gets_there_with_the_same_creature() {
    let mut tried = 0;
    for seed in seeds(24) {
        let mut random = Rng::with_seed(seed);
        let scene = if seed % 2 == 0 { scenes::clutter(&mut random) } else { jumble(&mut random).0 };
        let Some(&(_, from)) = island_places(&scene.bake().unwrap()).first() else { continue };
        for island in scene.reach(from.to_array(), &Query::default()).unwrap().cut_off.iter().take(3) {
            let all = &island.explanation.advice;
            assert!(all.iter().any(|advice| matches!(advice.remedy, Remedy::Level { .. })), "seed {seed}: {island:?}");
            for advice in all.iter().filter(|advice| !matches!(advice.remedy, Remedy::Level { .. })) {
                let mended = carried_out(&scene, advice).unwrap();
                let [had, has] = [scene.agent, mended.agent];
                assert!(joins(&mended, from.into(), island.point), "seed {seed}: {advice:?}");
                assert!(has.radius >= had.radius / 2.0 && has.height >= had.height / 2.0, "seed {seed}: {advice:?}");
                assert!(has.max_climb <= 2.0 * had.max_climb && has.max_slope <= had.max_slope + 15.0, "seed {seed}");
                tried += 1;
            }
        }
    }
    assert!(tried > 20, "{tried}");
}

#[test]
fn a_drawn_door_is_widened_by_no_more_than_it_needs() {
    for seed in seeds(40) {
        let mut random = Rng::with_seed(seed);
        let width = between(&mut random, 0.3, 0.98);
        let [near, far] = [5.0 - width / 2.0, 5.0 + width / 2.0];
        let side = |from: f64, to: f64| match seed % 4 {
            0 => Shape::wall([[10.0, from], [10.0, to]], 0.2),
            1 => Shape::rectangle([10.0, from.midpoint(to)], [to - from, 0.6], 90.0),
            2 => Shape::circle([10.0, from.midpoint(to)], (to - from) / 2.0),
            _ => Shape::polygon([[9.5, from], [10.5, from], [10.5, to], [9.5, to]]),
        };
        let mut scene = room(20.0, 10.0, 0.5);
        scene.add(Piece::obstacle(side(-1.0, near)));
        scene.add(Piece::obstacle(side(far, 11.0)));
        let [from, to] = [[2.0, 0.0, 5.0], [18.0, 0.0, 5.0]];
        let why = scene.explain(from, to, &Query::default()).unwrap();
        let mended = carried_out(&scene, &why.advice[0]).unwrap_or_else(|| panic!("seed {seed}: {why:?}"));
        assert!(joins(&mended, from, to), "seed {seed}: {why:?}");
        assert!(!joins(&mended.for_agent(crate::Agent { radius: 0.52, ..scene.agent }), from, to), "seed {seed}");
    }
}

#[test]
fn a_mantle_comes_with_the_drop_that_leads_back() {
    let scene = scene_of(&[sheet([0.0, 0.0, 6.0, 6.0], 0.0), cuboid([6.0, 0.0, 12.0, 6.0], [-1.0, 2.1])]);
    let [low, high] = [[3.0, 0.0, 3.0], [9.0, 2.1, 3.0]];
    let why = scene.explain(low, high, &Query::default()).unwrap();
    assert_eq!((why.cause, &why.fixes[..]), (Cause::StepTooHigh, &[][..]), "no agent climbs more than it is tall");
    let limits = why.advice.iter().find(|advice| matches!(advice.remedy, Remedy::Agent(_))).unwrap();
    assert!(limits.message.contains("trap"), "{limits}");
    let mended = carried_out(&scene, limits).unwrap();
    assert!(joins(&mended, low, high) && joins(&mended, high, low));
}

#[test]
fn a_thin_wall_is_called_a_wall_at_any_height() {
    for (height, cause) in [(0.6, Cause::StepTooHigh), (1.3, Cause::StepTooHigh), (3.0, Cause::Separated)] {
        let scene = scene_of(&[sheet([0.0, 0.0, 12.0, 6.0], 0.0), cuboid([6.0, -1.0, 6.2, 7.0], [0.0, height])]);
        let why = scene.explain([3.0, 0.0, 3.0], [9.0, 0.0, 3.0], &Query::default()).unwrap();
        assert!(why.cause == cause && why.message.starts_with("A wall"), "{height}: {why:?}");
        assert!((why.at.unwrap()[0] - 6.1).abs() < 0.5, "{why:?}");
    }
}

#[test]
fn a_point_that_is_sunk_into_a_slab_is_told_so() {
    let baked = baked(&scene_of(&[cuboid([0.0, 0.0, 8.0, 8.0], [-2.0, 0.0])]));
    for depth in [0.65, 0.7, 1.3] {
        let words = cover_at(&baked, DVec3::new(4.0, -depth, 4.0).into()).describe(&baked);
        assert!(words.ends_with("below the ground, inside a closed solid"), "{words}");
    }
}

#[test]
fn a_long_detour_ranks_above_a_cupboard_and_two_rooms_behind_one_door_are_one_row() {
    let mut scene = room(60.0, 20.0, 0.35);
    // A long wall with a shut door near one end, a cupboard, and a shut door to two rooms.
    let long = [[0.0, 10.0, 3.0, 10.3], [3.6, 10.0, 44.0, 10.3]];
    let cupboard = [[20.0, 0.0, 20.2, 3.0], [23.0, 0.0, 23.2, 3.0], [20.0, 3.0, 23.2, 3.2]];
    let rooms = [[50.0, 0.0, 50.3, 9.0], [50.0, 9.5, 50.3, 20.0], [55.0, 0.0, 55.3, 9.0], [55.0, 9.65, 55.3, 20.0]];
    for &[x0, z0, x1, z1] in long.iter().chain(&cupboard).chain(&rooms) {
        scene.add(Piece::obstacle(block(x0, z0, x1, z1)));
    }
    let baked = baked(&scene);
    let progress = Progress::default();
    let reached = reach(&baked, Point::plan(10.0, 5.0), &Query::default(), &progress).unwrap().unwrap();
    let rows = findings(&baked, Some(&reached), &Query::default(), &progress).unwrap();
    let listed: Vec<_> = rows.iter().map(|row| (row.trouble, row.ground.len(), row.why.cause)).collect();
    let expected = [
        (Trouble::Detour, 1, Cause::TooNarrow),
        (Trouble::CutOff, 2, Cause::TooNarrow),
        (Trouble::CutOff, 1, Cause::Separated),
    ];
    assert_eq!(listed, expected);

    for advice in &rows[0].why.advice {
        let mended = self::baked(&carried_out(&scene, advice).unwrap());
        let rows = findings(&mended, None, &Query::default(), &progress).unwrap();
        assert!(rows.is_empty(), "{advice} leaves {rows:?}");
    }
}

#[test]
fn a_low_beam_is_offered_a_crouch_and_a_fence_a_vault() {
    let floor = sheet([0.0, 0.0, 12.0, 4.0], 0.0);
    let [from, to] = [[2.0, 0.0, 2.0], [10.0, 0.0, 2.0]];
    for (heights, words) in
        [([1.2, 3.0], "Crouching to 1.2 gets there."), ([0.0, 0.9], "Generated links with a vault of 0.9 get there.")]
    {
        let scene = scene_of(&[floor.clone(), cuboid([6.0, -1.0, 6.2, 5.0], heights)]);
        let advice = scene.explain(from, to, &Query::default()).unwrap().advice;
        let offered = advice.iter().find(|it| matches!(it.remedy, Remedy::Agent(_))).unwrap();
        assert_eq!(offered.message, words);
        assert!(joins(&carried_out(&scene, offered).unwrap(), from, to));
    }
}

#[test]
fn parts_that_are_named_like_doors_and_ladders_are_offered_their_marks_only_where_that_gets_there() {
    let scene = Scene::open("scenes/quarry.obj").unwrap();
    let offered = |to: [f64; 3]| {
        let advice = scene.explain([12.0, 0.0, 22.0], to, &Query::default()).unwrap().advice;
        advice.into_iter().find(|it| matches!(it.remedy, Remedy::Marks { .. }))
    };
    for to in [[18.0, 0.0, 22.0], [18.0, 2.4, 3.0]] {
        let advice = offered(to).unwrap();
        assert_eq!(advice.message, "Marking 'gate' as a volume, and 'ladder' as a ladder gets there.");
        assert!(joins(&carried_out(&scene, &advice).unwrap(), [12.0, 0.0, 22.0], to));
    }
    assert_eq!(offered([28.0, -2.2, 18.0]), None);
}
