//! Paths over areas and links.

use fastrand::Rng;
use glam::DVec2;

use crate::testing::grid::dijkstra;
use crate::testing::scenes::{self, block, room, seeds};
use crate::{Filter, Link, Piece, Planner, Point, Query, Status};

const PATCHES: usize = 5;
const PATCH: f64 = 4.0;

/// The cheapest of the square patches that a point touches.
fn rate_at(rates: &[f64], points: [DVec2; 2]) -> Option<f64> {
    let holds = |patch: usize, at: DVec2| {
        (at - (DVec2::new((patch % PATCHES) as f64, (patch / PATCHES) as f64) + 0.5) * PATCH).abs().max_element()
            <= PATCH / 2.0 + 1e-3
    };
    let touched = (0..rates.len()).filter(|&patch| points.iter().all(|&at| holds(patch, at)));
    touched.map(|patch| rates[patch]).reduce(f64::min)
}

#[test]
fn over_patches_of_many_costs_the_cost_is_true_and_near_the_cheapest() {
    let mut ratios = Vec::new();
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let rates: Vec<f64> =
            (0..PATCHES * PATCHES).map(|_| [1.0, 1.0, 1.0, 0.3, 2.0, 8.0][random.usize(..6)]).collect();
        let mut scene = room(20.0, 20.0, 0.0);
        scene.settings.tile_size = Some([0.0, 3.0][seed as usize % 2]);
        for (patch, &rate) in rates.iter().enumerate().filter(|(_, rate)| **rate != 1.0) {
            let [x, z] = [patch % PATCHES, patch / PATCHES].map(|index| index as f64 * PATCH);
            scene.add(Piece::area(block(x, z, x + PATCH, z + PATCH), &rate.to_string(), rate));
        }
        let mesh = scene.bake().unwrap();
        for _ in 0..3 {
            let ends = [(); 2].map(|()| DVec2::new(random.f64(), random.f64()) * 20.0);
            let route = mesh.route(ends.map(Point::above), &Query::default());
            let steps = route.walked_legs().flat_map(|[a, b]| {
                (0..2000).map(move |step| (a.lerp(b, (f64::from(step) + 0.5) / 2000.0), a.distance(b) / 2000.0))
            });
            let walked: f64 = steps.map(|(at, length)| rate_at(&rates, [at; 2]).unwrap() * length).sum();
            assert!((walked - route.cost).abs() < 0.1, "seed {seed}: it reports {}, but costs {walked}", route.cost);

            // Dijkstra over points half a unit apart along every border.
            let borders = (0..=PATCHES).flat_map(|line| {
                (0..=40).flat_map(move |step| {
                    [[line as f64 * PATCH, f64::from(step) / 2.0], [f64::from(step) / 2.0, line as f64 * PATCH]]
                })
            });
            let nodes: Vec<DVec2> = ends.into_iter().chain(borders.map(DVec2::from)).collect();
            let is_near = |a: usize, b: usize| (nodes[a] - nodes[b]).abs().max_element() <= PATCH;
            let cheapest = dijkstra(nodes.len(), |a, b, _| {
                let rate = is_near(a, b).then(|| rate_at(&rates, [nodes[a], nodes[b]]))??;
                Some(rate * nodes[a].distance(nodes[b]))
            });
            ratios.push(route.cost / cheapest);
        }
    }
    let (mean, worst) = (ratios.iter().sum::<f64>() / ratios.len() as f64, ratios.iter().copied().fold(0.0, f64::max));
    assert!(mean < 1.005 && worst < 1.05, "{mean} on average and {worst} at worst");
}

#[test]
fn a_path_leaves_its_polygon_for_a_cheap_road_at_the_critical_angle() {
    let mut scene = room(20.0, 6.0, 0.0);
    scene.add(Piece::area(block(0.0, 4.0, 20.0, 6.0), "road", 0.25));
    let mesh = scene.bake().unwrap();
    let cost = |query: Query| {
        mesh.find_path_with(Point::plan(1.0, 3.0), Point::plan(19.0, 3.0), &query.planner(Planner::Optimal))
    };
    let by_road = cost(Query::default());
    assert!((by_road.cost - (4.5 + 2.0 * (1.0 - 0.0625_f64).sqrt())).abs() < 1e-4 && !by_road.is_exact);
    let repriced = cost(Query::default().filter(Filter::default().cost("road", 3.0)));
    assert_eq!((repriced.cost, repriced.is_exact), (18.0, true));
}

#[test]
fn excluding_a_door_shuts_it_without_a_rebake_even_on_a_slant() {
    for angle in 0..30 {
        let turned = |shape: crate::Shape| shape.transformed(DVec2::ZERO, 1.0, f64::from(angle) * 3.1, DVec2::ZERO);
        let mut scene = crate::Scene::default();
        (scene.agent.radius, scene.settings.tile_size) = (0.0, Some(f64::from(angle % 3) * 2.3));
        scene.add(Piece::floor(turned(block(0.0, 0.0, 20.0, 6.0))));
        scene.add(Piece::area(turned(block(9.0, 0.0, 11.0, 3.0)), "left leaf", 1.0));
        scene.add(Piece::area(turned(block(8.0, 3.0, 12.0, 6.0)), "right leaf", 1.0));
        let mesh = scene.bake().unwrap();
        let heading = DVec2::from_angle((f64::from(angle) * 3.1).to_radians());
        let ends = [1.0, 19.0].map(|x| Point::above(heading.rotate(DVec2::new(x, 1.0))));
        for planner in [Planner::AStar, Planner::Optimal] {
            let route = |filter: Filter| mesh.route(ends, &Query::default().planner(planner).filter(filter));
            let ajar = route(Filter::default().exclude("left leaf"));
            let shut = route(Filter::default().exclude("left leaf").exclude("right leaf"));
            assert_eq!((ajar.status, shut.status), (Status::Complete, Status::Partial), "angle {angle}");
            assert!((ajar.length() - (2.0 + 2.0 * 68_f64.sqrt())).abs() < 0.01, "angle {angle}");
            assert!((shut.length() - 8.0).abs() < 0.01, "angle {angle}");
        }
    }
}

#[test]
fn links_go_their_own_way_at_their_own_cost() {
    let mut scene = room(20.0, 6.0, 0.0);
    scene.add(Piece::obstacle(block(9.0, 0.0, 11.0, 6.0)));
    scene.add_link(Link {
        name: Some("jump".into()),
        two_way: false,
        cost: Some(1.0),
        ..Link::new(Point::plan(8.0, 3.0), Point::plan(12.0, 3.0))
    });
    let (mesh, west, east) = (scene.bake().unwrap(), Point::plan(1.0, 3.0), Point::plan(19.0, 3.0));
    let path = mesh.find_path(west, east);
    assert_eq!((path.status, path.length, path.cost), (Status::Complete, 18.0, 15.0));
    assert_eq!((path.link_legs, path.points.len()), (vec![1], 4));
    assert_eq!(mesh.find_path(east, west).points.last(), Some(&[11.0, 0.0, 3.0]));
    let with = |filter: Filter| mesh.find_path_with(west, east, &Query::default().filter(filter));
    assert_eq!(with(Filter::default().cost("jump", 5.0)).cost, 19.0);
    assert_eq!(with(Filter::default().exclude("jump")).status, Status::Partial);
}

#[test]
fn a_cost_that_is_set_by_name_is_paid_saved_and_exported() {
    let mut scene = room(20.0, 4.0, 0.0);
    scene.add(Piece::area(block(2.0, 0.0, 4.0, 4.0), "mud", 2.0));
    scene.add(Piece::obstacle(block(9.0, 0.0, 11.0, 4.0)));
    scene.add_link(Link { name: Some("ferry".into()), ..Link::new([8.0, 0.0, 2.0], [12.0, 0.0, 2.0]) });
    scene.set_cost("mud", 5.0);
    scene.set_cost("ferry", 3.0);
    let text = crate::files::scene_toml(&scene, None, "a.toml".as_ref());
    assert!(text.contains("cost = 5") && text.contains("[costs]\nferry = 3"), "{text}");
    let mesh = crate::testing::files::baked(&[("a.toml", &text)]);
    for mesh in [crate::NavMesh::from_bytes(&mesh.to_bytes()).unwrap(), mesh] {
        assert_eq!(mesh.find_path([1.0, 0.0, 2.0], [19.0, 0.0, 2.0]).cost, 12.0 + 2.0 * 5.0 + 4.0 * 3.0);
    }
}

#[test]
fn with_landmarks_that_know_the_costs_a_path_is_near_the_cheapest_after_far_fewer_nodes() {
    let mut ratios = Vec::new();
    let mut expanded = [0; 2];
    for seed in seeds(20) {
        let mut random = Rng::with_seed(seed);
        let mut scene = scenes::clutter(&mut random);
        for name in ["mud", "mud", "mud", "mud", "road", "road", "door"] {
            scene.add(Piece::area(scenes::shape(&mut random), name, 4.0));
        }
        let [from, to] = [(); 2].map(|()| Point::above(scenes::place(&mut random)));
        scene.add_link(Link { two_way: false, cost: Some(2.0), ..Link::new(from, to) });
        let query = Query::default().filter(Filter::default().cost("road", 0.4).exclude("door"));
        let plain = scene.bake().unwrap();
        let prepared = plain.with_landmarks_for(&query.filter);
        for _ in 0..40 {
            let ends = [(); 2].map(|()| Point::above(scenes::place(&mut random)));
            let [thorough, quick] = [&plain, &prepared].map(|mesh| mesh.route(ends, &query));
            assert_eq!(quick.status, thorough.status, "seed {seed}");
            if quick.status == Status::Complete {
                ratios.push(quick.cost / thorough.cost);
                expanded = [expanded[0] + thorough.expanded, expanded[1] + quick.expanded];
            }
        }
    }
    let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
    let dear = ratios.iter().filter(|&&ratio| ratio > 1.1).count();
    assert!(mean < 1.02 && 50 * dear < ratios.len(), "{mean} on average, and {dear} of {} are dear", ratios.len());
    assert!(4 * expanded[1] < expanded[0], "{expanded:?}");
}
