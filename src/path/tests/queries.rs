//! Filters on local queries, the nearest of many goals, budgets, and a saved mesh's answers.

use fastrand::Rng;
use glam::{DVec3, Vec3Swizzles};

use crate::testing::levels;
use crate::testing::scenes::{self, block, room, seeds};
use crate::{Filter, Link, NavMesh, Piece, Planner, Point, Query, Scene, Status};

fn with_doors(random: &mut Rng) -> Scene {
    let mut scene = scenes::clutter(random);
    for _ in 0..8 {
        scene.add(Piece::area(scenes::shape(random), "door", 1.0));
    }
    let [from, to] = [(); 2].map(|()| Point::above(scenes::place(random)));
    scene.add_link(Link { two_way: false, ..Link::new(from, to) });
    scene
}

#[test]
fn a_filter_gives_the_answers_of_the_mesh_without_that_area() {
    for seed in seeds(20) {
        let mut random = Rng::with_seed(seed);
        let mesh = with_doors(&mut random).bake().unwrap();
        let shut = mesh.filtered(&Filter::default().exclude("door"));
        let cut = mesh.without(&["door"]);
        for draw in 0..40 {
            let Some(from) = shut.random_point(draw) else { continue };
            let same = cut.nearest(from.position, 1e-9).expect("a random point is on open ground");
            let to = Point::above(scenes::place(&mut random));
            let agree = |found: Option<[f64; 3]>, expected: Option<[f64; 3]>| {
                let apart = found.zip(expected).map_or(0.0, |(a, b)| DVec3::from(a).distance(b.into()));
                assert!(found.is_some() == expected.is_some() && apart < 1e-6, "seed {seed}: {found:?}, {expected:?}");
            };
            agree(shut.raycast(from, to).map(|it| it.position), cut.raycast(same, to).map(|it| it.position));
            agree(shut.nearest(to, 3.0).map(|it| it.position), cut.nearest(to, 3.0).map(|it| it.position));
            agree(Some(shut.move_along_surface(from, to).position), Some(cut.move_along_surface(same, to).position));
            let clearance = |hit: crate::Hit| [hit.distance; 3];
            agree(shut.distance_to_wall(from, 5.0).map(clearance), cut.distance_to_wall(same, 5.0).map(clearance));
            let other = shut.random_point(draw + 100).unwrap();
            let is_complete = cut.find_path(from.position, other.position).status == Status::Complete;
            assert_eq!(shut.are_joined(from, other), is_complete, "seed {seed}");
            let is_complete = mesh.find_path(from.position, other.position).status == Status::Complete;
            assert_eq!(mesh.are_joined(from, other), is_complete, "seed {seed}");
        }
    }
}

#[test]
fn a_random_point_near_a_place_is_even_within_the_circle_and_on_its_side_of_a_wall() {
    let mut scene = room(1_000.0, 1_000.0, 0.0);
    scene.add(Piece::obstacle(block(500.0, 1.0, 500.1, 999.0)));
    let mesh = scene.bake().unwrap();
    let center = mesh.nearest([500.0_f32, 0.0, 500.0], 0.0).unwrap();
    let offsets = (0..4_000).map(|seed| DVec3::from(mesh.random_point_near(center, 2.0, seed).position).xz() - 500.0);
    assert!(offsets.clone().all(|offset| offset.length() <= 2.0 && offset.x <= 0.0));
    let inner = offsets.filter(|offset| offset.length() < 1.0).count();
    assert!(inner.abs_diff(1_000) < 90, "{inner}");
}

#[test]
fn the_nearest_of_many_goals_is_the_one_with_the_cheapest_path() {
    for seed in seeds(30) {
        let mut random = Rng::with_seed(seed);
        let mesh = with_doors(&mut random).bake().unwrap();
        let filter = Filter::default().cost("door", [0.3, 1.0, 4.0][seed as usize % 3]);
        let query = Query::default().filter(if seed % 4 == 0 { filter.exclude("door") } else { filter });
        let [from, goals @ ..] = [(); 9].map(|()| Point::above(scenes::place(&mut random)));
        let paths = goals.map(|goal| mesh.find_path_with(from, goal, &query));
        let least = paths.iter().filter(|path| path.status == Status::Complete).map(|path| path.cost).reduce(f64::min);
        let found = mesh.find_path_to_nearest(from, goals, &query);
        assert_eq!(found.as_ref().map(|(_, path)| path.cost), least, "seed {seed}");
        assert!(found.is_none_or(|(number, path)| path == paths[number]), "seed {seed}");
    }
}

#[test]
fn a_budget_ends_a_search_early_with_a_way_that_can_be_walked() {
    let mesh = Scene::open("scenes/maze.toml").unwrap().bake().unwrap();
    for seed in seeds(20) {
        let [from, to] = [seed, seed + 100].map(|seed| mesh.random_point(seed).unwrap().position);
        let query = Query::default().planner([Planner::AStar, Planner::Optimal][seed as usize % 2]);
        let whole = mesh.find_path_with(from, to, &query);
        assert_eq!(mesh.find_path_with(from, to, &query.clone().budget(100_000)), whole);
        for budget in [0, 1, 5, 20] {
            let part = mesh.find_path_with(from, to, &query.clone().budget(budget));
            assert!(part.corridor.len() <= budget + 1, "seed {seed}");
            assert_eq!(part.status == Status::Complete, part.points.last() == whole.points.last(), "seed {seed}");
            assert!(part.status == Status::OutOfBudget || whole.corridor.len() <= budget + 1, "seed {seed}");
            assert!(part.length >= mesh.find_path(from, part.points[part.points.len() - 1]).length * 0.9);
        }
    }
}

#[test]
fn a_mesh_tells_its_areas_islands_and_links() {
    let mut scene = room(20.0, 10.0, 0.5);
    scene.add(Piece::obstacle(block(9.0, 0.0, 11.0, 10.0)));
    scene.add(Piece::area(block(0.0, 0.0, 4.0, 10.0), "mud", 3.0));
    let id = scene.add_link(Link {
        name: Some("zip".into()),
        two_way: false,
        ..Link::new([8.0, 0.0, 5.0], [12.0, 0.0, 5.0])
    });
    let mesh = scene.bake().unwrap();
    let places = [2.0, 6.0, 15.0].map(|x| mesh.nearest([x, 0.0, 5.0], 0.0).unwrap());
    assert_eq!(places.map(|place| mesh.area_name(place.polygon)), [Some("mud"), None, None]);
    let [mud, west, east] = places.map(|place| mesh.island(place.polygon).unwrap());
    assert!(mud == west && west != east);
    assert!(mesh.are_joined(places[0], places[2]) && !mesh.are_joined(places[2], places[0]));
    let [link] = &mesh.links()[..] else { panic!("there is one link") };
    assert_eq!((link.id, link.name.as_deref(), link.two_way, link.cost), (Some(id), Some("zip"), false, 4.0));
    assert_eq!(link.to.position, [12.0, 0.0, 5.0]);
}

#[test]
fn no_foreign_id_or_odd_number_upsets_a_mesh() {
    let mesh = room(10.0, 10.0, 0.5).bake().unwrap();
    let empty = room(1.0, 1.0, 2.0).bake().unwrap();
    let foreign = scenes::clutter(&mut Rng::with_seed(3)).bake().unwrap().random_point(1).unwrap();
    for odd in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300, -1.0] {
        for mesh in [&mesh, &empty] {
            assert_eq!((mesh.area_name(foreign.polygon), mesh.island(foreign.polygon)), (None, None));
            assert_eq!(mesh.find_path([odd; 3], [5.0, 0.0, 5.0]).status, Status::OffMesh);
            assert!(mesh.find_path_to_nearest([5.0, 0.0, 5.0], [[odd; 3]], &Query::default()).is_none());
            for mut from in mesh.random_point(0).into_iter().chain([foreign]) {
                let moved = [mesh.move_along_surface(from, [odd; 3]), mesh.random_point_near(from, odd, 1)];
                assert!(moved.iter().all(|place| DVec3::from(place.position).is_finite()), "{odd}");
                let hits = [mesh.raycast(from, [odd; 3]), mesh.distance_to_wall(from, odd)];
                assert!(hits.iter().flatten().all(|hit| hit.distance.is_finite()), "{odd}");
                from.position = [odd; 3];
                assert!(!odd.is_nan() || !mesh.are_joined(from, from) && mesh.raycast(from, [0.0; 3]).is_none());
            }
        }
    }
}

/// Of points near the mesh: on how many a saved mesh and its scene disagree, and how many a wall keeps from the nearest
/// ground.
fn snapped_otherwise(mesh: &NavMesh, random: &mut Rng) -> [usize; 2] {
    let saved = NavMesh::from_bytes(&mesh.to_bytes()).unwrap();
    let reach = 2.0 * mesh.body.snap;
    let mut counts = [0; 2];
    for _ in 0..400 {
        let Some(near) = mesh.random_point(random.u64(..)).and_then(|at| mesh.distance_to_wall(at, 99.0)) else {
            break;
        };
        let offset = DVec3::new(random.f64() - 0.5, 0.0, random.f64() - 0.5) * 1.4 * reach;
        let point = Point::from(DVec3::from(near.position) + offset);
        let [own, theirs] = [mesh, &saved].map(|mesh| mesh.snap(point, reach) != mesh.locate(point, reach));
        counts[0] += usize::from(own != theirs);
        counts[1] += usize::from(own);
    }
    counts
}

#[test]
fn a_saved_flat_mesh_snaps_as_its_scene_does() {
    let mut barred = 0;
    for seed in seeds(40) {
        let mut random = Rng::with_seed(seed);
        let counts = snapped_otherwise(&scenes::clutter(&mut random).bake().unwrap(), &mut random);
        assert_eq!(counts[0], 0, "seed {seed}");
        barred += counts[1];
    }
    assert!(barred > 10, "{barred}");
}

#[test]
fn a_saved_3d_mesh_keeps_an_end_behind_a_thin_wall_on_its_own_storey_only() {
    let pane = levels::quad([[0.5, 0.0, 0.0], [0.5, 0.0, 10.0], [0.5, 2.5, 10.0], [0.5, 2.5, 0.0]]);
    for wall in [levels::flipped(pane.clone()), pane, levels::cuboid([0.4, 0.0, 0.5, 10.0], [0.0, 2.5])] {
        let floors = [levels::sheet([0.0, 0.0, 10.0, 10.0], 0.0), levels::sheet([0.5, 0.0, 10.0, 10.0], 4.0)];
        let mut scene = levels::scene_of(&[floors.concat(), wall]);
        scene.agent.radius = 0.5;
        let mesh = scene.bake().unwrap();
        let saved = NavMesh::from_bytes(&mesh.to_bytes()).unwrap();
        let mirrored = crate::formats::mirrored(&saved);
        for (mesh, side) in [(&mesh, 1.0), (&saved, 1.0), (&mirrored, -1.0)] {
            let status = |[x, y]: [f64; 2]| mesh.find_path([side * x, y, 5.0], [side * 8.0, y, 5.0]).status;
            assert_eq!(
                [[0.2, 0.0], [0.55, 0.0], [0.2, 4.0]].map(status),
                [Status::OffMesh, Status::Complete, Status::Complete]
            );
        }
    }
}
