//! Both planners, against a visibility graph.

use fastrand::Rng;
use glam::DVec2;

use crate::mesh::random_spot;
use crate::path::Measure;
use crate::testing::grid::{Grid, dijkstra};
use crate::testing::levels::{hills, scene_of};
use crate::testing::scenes::{self, block, room};
use crate::{Link, Method, Piece, Planner, Point, Query, Status};

#[test]
fn optimal_is_exact_and_astar_is_close_where_everything_lines_up() {
    let (mut excess, mut routes) = (0.0, 0.0);
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let grid = Grid::random(&mut random);
        let meshes = [0.0, 1.0, 2.0, 3.0, 4.0, 7.0].map(|tile_size| grid.scene(tile_size).bake().unwrap());
        for _ in 0..12 {
            let ends = [(); 2].map(|()| grid.free_place(&mut random));
            let shortest = grid.shortest(ends[0], ends[1]);
            for (mesh, planner) in meshes.iter().flat_map(|mesh| [(mesh, Planner::AStar), (mesh, Planner::Optimal)]) {
                let route = mesh.route(ends.map(Point::above), &Query::default().planner(planner));
                let label = format!("seed {seed}, {ends:?}, {planner:?}, tiles of {:?}", mesh.grid.tile_size());
                let expected = if shortest.is_finite() { Status::Complete } else { Status::Partial };
                assert_eq!(route.status, expected, "{label}");
                let is_clear = |leg: &[DVec2]| grid.is_free(leg[0]) && grid.is_clear(leg[0], leg[1]);
                assert!(route.plan().windows(2).all(is_clear), "{label}");
                if shortest.is_finite() && planner == Planner::Optimal {
                    let length = route.length();
                    assert!(route.is_exact && (length - shortest).abs() < 1e-6, "{label}: {length} for {shortest}");
                } else if shortest.is_finite() && shortest > 0.0 {
                    (excess, routes) = (excess + route.length() / shortest - 1.0, routes + 1.0);
                }
            }
        }
    }
    assert!(excess / routes < 0.01, "A* is {} over on average", excess / routes);
}

#[test]
fn the_exact_length_does_not_depend_on_the_tiles_and_nothing_beats_it() {
    for seed in 0..1500 {
        let mut random = Rng::with_seed(seed);
        let grid = Grid::random(&mut random);
        let meshes = [0.0, f64::from(random.u8(2..8))].map(|tile_size| grid.scene(tile_size).bake().unwrap());
        for _ in 0..30 {
            let ends = [(); 2].map(|()| Point::above(grid.free_place(&mut random)));
            let [whole, tiled] =
                meshes.each_ref().map(|mesh| mesh.route(ends, &Query::default().planner(Planner::Optimal)));
            if whole.status == Status::Complete {
                assert!(tiled.is_exact && (whole.length() - tiled.length()).abs() < 1e-6, "seed {seed}, {ends:?}");
                let quick = meshes[1].route(ends, &Query::default());
                assert!(whole.length() < quick.length() + 1e-6, "seed {seed}, {ends:?}");
            }
        }
    }
}

#[test]
fn every_measure_gives_a_chain_of_neighbours_and_a_line_that_stays_on_the_mesh() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let mesh = scenes::clutter(&mut random).bake().unwrap();
        for measure in [Measure::Crossings, Measure::Midpoints, Measure::Centers].repeat(4) {
            let [Some(start), Some(goal)] = [(); 2].map(|()| random_spot(&mesh, &mut random)) else { continue };
            let path = mesh.find_path_with(start.position(), goal.position(), &Query { measure, ..Query::default() });
            let mut pairs = path.corridor.windows(2);
            assert!(pairs.all(|pair| mesh.neighbors(pair[0]).unwrap().contains(&Some(pair[1]))), "seed {seed}");
            let points: Vec<DVec2> = path.points.iter().map(|point| DVec2::new(point[0], point[2])).collect();
            let mut along =
                points.windows(2).flat_map(|leg| (0..=40).map(|step| leg[0].lerp(leg[1], f64::from(step) / 40.0)));
            assert!(along.all(|at| scenes::on_mesh(&mesh, at)), "seed {seed}");
            let reachable = mesh.polys().filter(|&poly| mesh.island_of(poly) == mesh.island_of(start.poly));
            let nearest =
                reachable.map(|poly| mesh.closest_in(poly, goal.at).at.distance(goal.at)).fold(f64::INFINITY, f64::min);
            assert!((points[points.len() - 1].distance(goal.at) - nearest).abs() < 1e-6, "seed {seed}");
        }
    }
}

#[test]
fn tile_corners_do_not_bend_a_path() {
    let mut scene = room(40.0, 40.0, 0.0);
    scene.settings.tile_size = Some(3.0);
    let (mesh, mut random) = (scene.bake().unwrap(), Rng::with_seed(1));
    for measure in [Measure::Crossings, Measure::Midpoints, Measure::Centers].repeat(50) {
        let ends = [(); 2].map(|()| Point::plan(random.u8(..=40).into(), random.u8(..=40).into()));
        assert!(mesh.route(ends, &Query { measure, ..Query::default() }).points.len() <= 2, "{ends:?}");
    }
}

#[test]
fn ends_move_to_the_mesh_only_within_the_snap_distance() {
    let mut scene = room(20.0, 10.0, 0.5);
    scene.add(Piece::obstacle(block(12.0, 0.0, 13.0, 10.0)));
    let mesh = scene.bake().unwrap();
    let path = mesh.find_path([-0.25, 0.0, 5.0], [11.75, 0.0, 5.0]);
    assert_eq!((path.status, path.start_moved, path.goal_moved), (Status::Complete, 0.75, 0.25));
    assert_eq!(path.points, [[0.5, 0.0, 5.0], [11.5, 0.0, 5.0]]);
    for start in [[-0.6, 0.0, 5.0], [3.0, 1.1, 5.0], [f64::NAN, 0.0, 5.0]] {
        let path = mesh.find_path(start, [6.0, 0.0, 5.0]);
        assert_eq!((path.status, path.points.len()), (Status::OffMesh, 0));
    }
    assert_eq!(mesh.find_path_with([-0.6, 0.0, 5.0], [6.0, 0.0, 5.0], &Query::default().snap(2.0)).length, 5.5);
}

#[test]
fn landmarks_shorten_searches_and_keep_exact_paths_exact() {
    let (mut expanded, mut excess, mut routes) = ([0, 0], 0.0, 0.0);
    for seed in scenes::seeds(24) {
        let mut random = Rng::with_seed(seed);
        let plain = match seed % 3 {
            0 => crate::testing::levels::any_mesh(1 + seed),
            _ => {
                // Whole numbers, so that walls line up and touch at corners.
                let mut scene = room(40.0, 40.0, if seed % 2 == 0 { 0.0 } else { 0.3 });
                for _ in 0..60 {
                    let ([x, z], length) = ([(); 2].map(|()| f64::from(random.u8(..40))), f64::from(random.u8(1..12)));
                    let [width, depth] = if random.bool() { [length, 1.0] } else { [1.0, length] };
                    scene.add(Piece::obstacle(block(x, z, x + width, z + depth)));
                }
                for _ in 0..seed % 4 * 3 {
                    let [from, to] = [(); 2].map(|()| Point::plan(40.0 * random.f64(), 40.0 * random.f64()));
                    let cost = [None, Some(2.0), Some(15.0)][random.usize(..3)];
                    scene.add_link(Link { cost, two_way: random.bool(), ..Link::new(from, to) });
                }
                scene.settings.tile_size = Some(f64::from(4 * random.u8(..4)));
                scene.bake().unwrap()
            }
        };
        let (marked, exact) = (plain.with_landmarks(), Query::default().planner(Planner::Optimal));
        for pair in 0..60 {
            let Some(ends) = plain.random_point(pair).zip(plain.random_point(pair + 60)) else { continue };
            let ends = [ends.0, ends.1].map(|end| Point::from(end.position));
            let [truth, found] = [&plain, &marked].map(|mesh| mesh.route(ends, &exact));
            let quick = marked.route(ends, &Query::default());
            assert!(found.status == truth.status && quick.status == truth.status, "seed {seed}, {ends:?}");
            let price = |route: &crate::path::Route| if seed % 3 == 0 { route.length_in_plan() } else { route.cost };
            assert!((price(&found) - price(&truth)).abs() < 1e-3, "seed {seed}, {ends:?}");
            expanded = [expanded[0] + truth.expanded, expanded[1] + found.expanded];
            (excess, routes) = (excess + (price(&quick) + 0.1) / (price(&truth) + 0.1) - 1.0, routes + 1.0);
        }
    }
    assert!(expanded[1] < expanded[0] * 2 / 3 && excess / routes < 0.01, "{expanded:?}, {}", excess / routes);
}

#[test]
fn a_batch_gets_landmarks_only_if_it_is_long_enough_to_pay_for_them() {
    let mesh = crate::Scene::open("scenes/cave.toml").unwrap().bake().unwrap();
    let place = |seed: u64| Point::from(mesh.random_point(seed).unwrap().position);
    let routes: Vec<[Point; 2]> = (0..5000).map(|seed| [place(seed), place(seed + 5000)]).collect();
    let is_prepared = |count: usize| mesh.prepared_for(&routes[..count], &Query::default()).landmarks.is_some();
    assert_eq!([0, 1, 100, 5000].map(is_prepared), [false, false, false, true]);
}

#[test]
fn the_exact_planner_takes_links_at_their_costs() {
    for seed in scenes::seeds(60) {
        let mut random = Rng::with_seed(seed);
        let grid = Grid::random(&mut random);
        // The start, the goal, and the two ends of each link.
        let places = [(); 8].map(|()| grid.free_place(&mut random));
        let links = [2, 4, 6].map(|from| (from, [0.0, 0.5, 3.0, 20.0][random.usize(..4)], random.bool()));
        let mut scene = grid.scene([0.0, 3.0][seed as usize % 2]);
        for (from, cost, two_way) in links {
            let link = Link::new(Point::above(places[from]), Point::above(places[from + 1]));
            scene.add_link(Link { cost: Some(cost), two_way, ..link });
        }
        let cheapest = dijkstra(places.len(), |from, to, _| {
            let leads = |link: &&(usize, f64, bool)| {
                [from, to] == [link.0, link.0 + 1] || link.2 && [to, from] == [link.0, link.0 + 1]
            };
            let walked = if places[from] == places[to] { 0.0 } else { grid.shortest(places[from], places[to]) };
            Some(links.iter().find(leads).map_or(walked, |link| link.1.min(walked)))
        });
        let ends = [places[0], places[1]].map(Point::above);
        let route = scene.bake().unwrap().route(ends, &Query::default().planner(Planner::Optimal));
        assert_eq!(route.status == Status::Complete, cheapest.is_finite(), "seed {seed}");
        let is_cheapest = route.is_exact && (route.cost - cheapest).abs() < 1e-6;
        assert!(cheapest.is_infinite() || is_cheapest, "seed {seed}: {} for {cheapest}", route.cost);
    }
}

#[test]
fn a_path_is_exact_on_an_even_slope_and_not_over_a_hill() {
    let hill = |x: f64, z: f64| (3.0 - 0.6 * (x - 10.0).hypot(z - 10.0)).max(0.0);
    for (ground, is_exact) in [(hills(10, |x, _| 0.3 * x), true), (hills(10, hill), false)] {
        let ends = [1.0, 19.0].map(|x| Point::plan(x, 10.0));
        let route = scene_of(&[ground]).bake().unwrap().route(ends, &Query::default().planner(Planner::Optimal));
        assert_eq!((route.status, route.is_exact), (Status::Complete, is_exact));
    }
}

#[test]
fn no_end_of_a_path_or_a_link_moves_through_a_wall() {
    for (method, degrees) in [Method::Planar, Method::Heightfield].into_iter().flat_map(|it| [(it, 0.0), (it, 37.0)]) {
        // Behind the wall is a closet that the agent does not fit.
        let place = |x: f64, z: f64| DVec2::from_angle(f64::to_radians(degrees)).rotate(DVec2::new(x, z));
        let turned = |shape: crate::Shape| shape.transformed(DVec2::ZERO, 1.0, degrees, DVec2::ZERO);
        let [hall, margin, closet] = [2.0, 9.9, 10.2].map(|x| Point::above(place(x, 3.0)));
        let mut scene = crate::Scene::default();
        scene.settings.method = method;
        scene.add(Piece::floor(turned(block(0.0, 0.0, 10.6, 6.0))));
        scene.add(Piece::obstacle(turned(block(10.0, -1.0, 10.05, 7.0))));
        scene.add_link(Link::new(hall, closet));
        let mesh = scene.bake().unwrap();
        let status = |from: Point, to: Point| mesh.find_path(from, to).status;
        assert_eq!(status(hall, margin), Status::Complete);
        assert_eq!([status(hall, closet), status(closet, hall)], [Status::OffMesh; 2]);
        assert!(mesh.links.hops.is_empty(), "{method:?}");
    }
}
