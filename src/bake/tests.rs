//! Planar bakes, against exact distances.

use fastrand::Rng;
use glam::DVec2;

use crate::bake::Stage;
use crate::geometry::{Side, cycle, distance_to_segment, side};
use crate::mesh::random_spot;
use crate::scene::Form;
use crate::testing::grid::Grid;
use crate::testing::scenes::{self, SIDE, between, block, exported, on_mesh, room};
use crate::world::Progress;
use crate::{NavMesh, Piece, Point, Scene, Shape, Status, World};

/// From first principles, for a box, a circle or a straight wall. Negative inside.
fn distance_to(shape: &Shape, at: DVec2) -> f64 {
    let to_box = |center: DVec2, size: DVec2, heading: DVec2| {
        let beyond = DVec2::new(heading.dot(at - center), heading.perp_dot(at - center)).abs() - size / 2.0;
        beyond.max(DVec2::ZERO).length() + beyond.max_element().min(0.0)
    };
    match &shape.0 {
        Form::Box { center, size, angle } => to_box(*center, *size, DVec2::from_angle(angle.to_radians())),
        Form::Circle { center, radius } => center.distance(at) - radius,
        Form::Wall { points, thickness } => {
            let (from, to) = (points[0], points[1]);
            to_box(from.midpoint(to), DVec2::new(from.distance(to), *thickness), (to - from).normalize())
        }
        _ => unreachable!(),
    }
}

#[test]
fn the_mesh_keeps_the_radius_from_walls_and_no_more_than_four_percent_over() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let shift = if seed % 4 == 0 { DVec2::new(999_000.1, -999_000.3) } else { DVec2::ZERO };
        let floor = Shape::rectangle(shift + SIDE / 2.0, [SIDE, SIDE], between(&mut random, 0.0, 20.0));
        let mut scene = Scene::default();
        (scene.agent.radius, scene.settings.tile_size) =
            (between(&mut random, -0.3, 1.2).max(0.0), Some([0.0, 2.5, 9.0][seed as usize % 3]));
        scene.add(Piece::floor(floor.clone()));
        let mut obstacles = Vec::new();
        for kind in 0..12 {
            let (at, size) = (shift + scenes::place(&mut random), between(&mut random, 0.01, 4.0));
            obstacles.push(match kind % 3 {
                0 => Shape::rectangle(at, [size, 1.0], between(&mut random, 0.0, 180.0)),
                1 => Shape::circle(at, size / 2.0),
                _ => Shape::wall([at, shift + scenes::place(&mut random)], size / 10.0),
            });
            scene.add(Piece::obstacle(obstacles[kind].clone()));
        }
        let (mesh, radius) = (scene.bake().unwrap(), scene.agent.radius);
        let clearance =
            |at: DVec2| obstacles.iter().map(|shape| distance_to(shape, at)).fold(-distance_to(&floor, at), f64::min);
        for edge in mesh.polys().flat_map(|poly| mesh.edges(poly)) {
            for at in [edge.start, edge.start.midpoint(edge.end)] {
                assert!(clearance(at) >= radius - 0.002, "seed {seed}: {at} is too near a wall");
            }
        }
        // A circle's polygon stands out by up to 0.02.
        let places = (0..2000).map(|_| shift + scenes::place(&mut random));
        for at in places.filter(|&at| clearance(at) >= 1.04 * radius + 0.022) {
            assert!(on_mesh(&mesh, at), "seed {seed}: {at} is missing");
        }
    }
}

#[test]
fn the_promise_holds_where_margins_pile_up() {
    for seed in 0..8 {
        let mut random = Rng::with_seed(seed);
        // A finely drawn ring with a finely drawn island, and a heap of small obstacles.
        let ring = |size: f64| {
            (0..1500)
                .map(|step| DVec2::from_angle(f64::from(step) * std::f64::consts::TAU / 1500.0) * size)
                .collect::<Vec<_>>()
        };
        let mut scene = Scene::default();
        (scene.agent.radius, scene.settings.tile_size) =
            ([0.0, 2.0, 3.0, 4.5][seed as usize % 4], Some([0.0, 16.0][seed as usize / 4]));
        scene.add(Piece::floor(Shape::polygon(ring(24.0))));
        scene.add(Piece::obstacle(Shape::polygon_with_holes(ring(8.0), [ring(6.0)])));
        let heap: Vec<Shape> = (0..150)
            .map(|_| Shape::rectangle(DVec2::new(15.0 + random.f64(), random.f64()), [4.0, 0.3], 180.0 * random.f64()))
            .collect();
        heap.iter().for_each(|shape| _ = scene.add(Piece::obstacle(shape.clone())));

        let (mesh, radius) = (scene.bake().unwrap(), scene.agent.radius);
        let clearance = |at: DVec2| {
            let to_floor_edge = (24.0 - at.length()).min((at.length() - 7.0).abs() - 1.0);
            heap.iter().map(|shape| distance_to(shape, at)).fold(to_floor_edge, f64::min)
        };
        assert_eq!(mesh.verify(), [], "seed {seed}");
        let mut middles = mesh.polys().flat_map(|poly| mesh.edges(poly)).map(|edge| edge.start.midpoint(edge.end));
        assert!(middles.all(|at| clearance(at) >= radius - 0.002), "seed {seed}");
        let places = (0..3000).map(|_| (scenes::place(&mut random) - SIDE / 2.0) * 2.0);
        let mut clear = places.filter(|&at| clearance(at) >= 1.04 * radius + 0.002);
        assert!(clear.all(|at| on_mesh(&mesh, at)), "seed {seed}");
    }
}

fn could_merge(mesh: &NavMesh, portal: crate::mesh::Portal) -> bool {
    let corners: Vec<DVec2> = [portal.from, portal.to].iter().flat_map(|&poly| mesh.outline(poly)).collect();
    let outer = [[portal.from, portal.to], [portal.to, portal.from]]
        .into_iter()
        .flat_map(|[own, other]| mesh.edges(own).filter(move |edge| edge.neighbor != Some(other)));
    outer.into_iter().all(|edge| corners.iter().all(|&corner| side(edge.start, edge.end, corner) != Side::Right))
}

#[test]
fn every_stage_is_sound_and_covers_the_same_ground_and_the_merge_is_complete() {
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let mut scene = if seed % 3 == 0 {
            Grid::random(&mut random).scene(f64::from(random.u8(..6)))
        } else {
            scenes::clutter(&mut random)
        };
        let plain_area = scene.bake().unwrap().area();
        (0..seed % 7).for_each(|_| {
            _ = scene.add(Piece::area(scenes::shape(&mut random), ["mud", "road"][random.usize(..2)], 2.0))
        });
        let baked = World::with_stages(&scene, &Stage::ALL).unwrap().bake(&Progress::default()).unwrap();
        assert_eq!(baked.counts().lost, 0, "seed {seed}");
        for stage in Stage::ALL {
            assert_eq!(baked.stage(stage).verify(), [], "seed {seed}, {stage:?}");
            assert!((baked.stage(stage).area() - plain_area).abs() < 0.02, "seed {seed}, {stage:?}");
        }
        let mesh = baked.mesh();
        let alike = |portal: &crate::mesh::Portal| mesh.kind_of(portal.from) == mesh.kind_of(portal.to);
        let tile_of = |poly| mesh.grid.tile_at(mesh.center_of(poly));
        let portals = mesh.polys().flat_map(|poly| mesh.portals(poly));
        let mut inner = portals.filter(|portal| alike(portal) && tile_of(portal.from) == tile_of(portal.to));
        assert_eq!(inner.find(|&portal| could_merge(mesh, portal)), None, "seed {seed}");
    }
}

#[test]
fn the_later_area_wins_an_overlap() {
    for seed in 0..80 {
        let mut random = Rng::with_seed(seed);
        let mut scene = scenes::clutter(&mut random);
        let areas: Vec<(String, Shape)> =
            (0..8).map(|index| (format!("kind {}", index % 3), scenes::shape(&mut random))).collect();
        areas.iter().for_each(|(name, shape)| _ = scene.add(Piece::area(shape.clone(), name, 2.0)));
        let mesh = scene.bake().unwrap();
        for spot in (0..300).filter_map(|_| random_spot(&mesh, &mut random)) {
            let is_on_a_border = |shape: &Shape| {
                let rings = shape.drawn_rings(true);
                rings.iter().flat_map(|ring| cycle(ring)).any(|[a, b]| distance_to_segment(a, b, spot.at) < 0.002)
            };
            if !areas.iter().any(|(_, shape)| is_on_a_border(shape)) {
                let expected = areas.iter().rfind(|(_, shape)| shape.contains(spot.at)).map(|(name, _)| name);
                let kind = &mesh.kinds[mesh.kind_of(spot.poly).0 as usize];
                assert_eq!(kind.name.as_ref(), expected, "seed {seed} at {}", spot.at);
            }
        }
    }
}

#[test]
fn cells_come_out_exactly_at_any_tile_size() {
    for seed in 0..100 {
        let grid = Grid::random(&mut Rng::with_seed(seed));
        let (whole, tiled) = (grid.scene(0.0).bake().unwrap(), grid.scene(1.0 + seed as f64 / 20.0).bake().unwrap());
        let open_cells = Grid::cells().filter(|&cell| !grid.is_blocked(cell)).count() as f64;
        assert_eq!((whole.area(), tiled.area()), (open_cells, open_cells), "seed {seed}");
        assert_eq!(tiled.island_count(), whole.island_count(), "seed {seed}");
    }
}

#[test]
fn the_mesh_is_the_same_on_any_number_of_threads() {
    for seed in 0..10 {
        let scene = scenes::clutter(&mut Rng::with_seed(seed));
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| exported(&scene.bake().unwrap()))
        };
        assert_eq!(on(1), on(4), "seed {seed}");
    }
}

#[test]
fn turned_floors_that_abut_are_one_and_those_that_touch_at_a_corner_are_two() {
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let (angle, shift, offset) =
            (between(&mut random, 0.0, 360.0), scenes::place(&mut random), between(&mut random, 1.0, 5.0));
        let (radius, tile_size) = ([0.0, 0.3][seed as usize % 2], [0.0, 3.7][seed as usize / 2 % 2]);
        let cases = [(block(10.0, offset, 20.0, offset + 2.0), true), (block(10.0, 10.0, 20.0, 20.0), false)];
        for (second, is_joined) in cases {
            let mut scene = Scene::default();
            (scene.agent.radius, scene.settings.tile_size) = (radius, Some(tile_size));
            let ends = [block(0.0, 0.0, 10.0, 10.0), second].map(|shape| {
                let shape = shape.transformed(DVec2::ZERO, 1.0, angle, shift);
                scene.add(Piece::floor(shape.clone()));
                Point::above(shape.bounds().center())
            });
            let path = scene.bake().unwrap().find_path(ends[0], ends[1]);
            assert_eq!(path.status == Status::Complete, is_joined, "seed {seed}");
        }
    }
}

#[test]
fn a_fan_of_long_thin_floors_has_no_seams() {
    for seed in 0..6 {
        let (mut scene, mut random) = (Scene::default(), Rng::with_seed(seed));
        (scene.agent.radius, scene.settings.tile_size) = (0.5, Some([0.0, 13.0][seed as usize % 2]));
        let rim =
            |step: u32| DVec2::from_angle(f64::from(step % 300) * std::f64::consts::TAU / 300.0 + seed as f64) * 20.0;
        for step in 0..300 {
            // Each has a vertex part of the way along its neighbour's side.
            scene.add(Piece::floor(Shape::polygon([DVec2::ZERO, rim(step) * random.f64(), rim(step), rim(step + 1)])));
        }
        let area = scene.bake().unwrap().area();
        assert!((area - std::f64::consts::PI * 19.5 * 19.5).abs() < 0.5, "seed {seed}: {area}");
    }
}

#[test]
fn a_door_of_width_one_passes_just_under_half_that() {
    let passes = |radius: f64| {
        let mut scene = room(10.0, 6.0, radius);
        scene.add(Piece::obstacle(block(4.0, 0.0, 6.0, 2.5)));
        scene.add(Piece::obstacle(block(4.0, 3.5, 6.0, 6.0)));
        scene.bake().unwrap().island_count() == 1
    };
    assert_eq!([0.49, 0.499, 0.5, 0.51].map(passes), [true, true, false, false]);
}

#[test]
fn only_what_stands_between_climb_and_height_blocks_however_thin() {
    let blocks = |shape: Shape, elevation: f64, height: f64| {
        let mut scene = room(10.0, 4.0, 0.0);
        scene.add(Piece { elevation, height: Some(height), ..Piece::obstacle(shape) });
        scene.bake().unwrap().island_count() == 2
    };
    let beam = || block(5.0, -1.0, 6.0, 5.0);
    let spans = [(0.0, 0.4), (0.0, 0.41), (1.99, 1.0), (2.0, 1.0)];
    assert_eq!(spans.map(|(elevation, height)| blocks(beam(), elevation, height)), [false, true, true, false]);
    assert!(blocks(block(5.0, -1.0, 5.00001, 5.0), 0.0, 1.0));
    assert!(blocks(Shape::wall([[5.0, -1.0], [5.0, 5.0]], 1e-6), 0.0, 1.0));
    assert!(!blocks(block(5.0, -1.0, 5.0, 5.0), 0.0, 1.0));
}

#[test]
fn a_huge_tile_is_swept_and_a_huge_scene_stays_exact() {
    let mut scene = room(100.0, 100.0, 0.0);
    scene.settings.tile_size = Some(0.0);
    for index in 0..900 {
        let center = [2.0 + 3.0 * f64::from(index % 30), 2.0 + 3.0 * f64::from(index / 30)];
        scene.add(Piece::obstacle(Shape::rectangle(center, [2.0, 2.0], 0.0)));
    }
    let baked = World::new(&scene).unwrap().bake(&Progress::default()).unwrap();
    assert_eq!((baked.counts().swept, baked.mesh().area(), baked.mesh().verify()), (1, 10_000.0 - 3600.0, vec![]));

    let mut scene = Scene::default();
    scene.add(Piece::floor(block(900_000.0, 900_000.0, 1_000_000.0, 1_000_000.0)));
    assert_eq!(scene.bake().unwrap().area(), 99_999.0 * 99_999.0);
}

#[test]
fn keep_follows_links_and_bounds_cut_without_a_margin() {
    let mut scene = room(30.0, 10.0, 0.0);
    scene.add(Piece::obstacle(block(9.0, 0.0, 10.0, 10.0)));
    scene.add(Piece::obstacle(block(19.0, 0.0, 20.0, 10.0)));
    scene.add_link(crate::Link { two_way: false, ..crate::Link::new(Point::plan(5.0, 5.0), Point::plan(25.0, 5.0)) });
    let area = |change: &dyn Fn(&mut crate::BakeSettings)| {
        let mut scene = scene.clone();
        change(&mut scene.settings);
        scene.bake().unwrap().area()
    };
    let kept_from = |x: f64| area(&|settings| settings.keep = vec![Point::plan(x, 1.0)]);
    assert_eq!([5.0, 15.0, 25.0].map(kept_from), [190.0, 90.0, 100.0]);
    assert_eq!(area(&|settings| settings.min_island_area = Some(95.0)), 100.0);
    assert_eq!(area(&|settings| settings.bounds = Some([[5.0, 8.0], [2.0, -3.0]])), 24.0);
}

#[test]
fn a_patch_of_noise_takes_its_margin_and_no_more() {
    for seed in scenes::seeds(4) {
        let mut random = Rng::with_seed(seed);
        let mut scene = room(30.0, 30.0, between(&mut random, 1.0, 2.0));
        scene.settings.tile_size = Some([0.0, 12.0][seed as usize % 2]);
        let corners: Vec<DVec2> = (0..2500).map(|_| DVec2::new(18.0 * random.f64(), 30.0 * random.f64())).collect();
        let specks: Vec<DVec2> = corners.into_iter().filter(|at| at.distance(DVec2::new(9.0, 15.0)) > 4.0).collect();
        specks.iter().for_each(|at| _ = scene.add(Piece::obstacle(block(at.x, at.y, at.x + 0.1, at.y + 0.1))));
        let (mesh, radius) = (scene.bake().unwrap(), scene.agent.radius);
        for at in (0..3000).map(|_| DVec2::new(random.f64(), random.f64()) * 30.0) {
            let to_specks = specks.iter().map(|&min| at.distance(at.clamp(min, min + 0.1)));
            let room = to_specks.fold(at.min(30.0 - at).min_element(), f64::min);
            assert!(
                if on_mesh(&mesh, at) { room > radius - 0.002 } else { room < 1.04 * radius + 0.002 },
                "seed {seed}: {at}"
            );
        }
    }
}

#[test]
fn in_a_heap_of_areas_each_place_has_the_cost_of_the_last_that_covers_it() {
    for seed in scenes::seeds(4) {
        let (mut random, mut scene) = (Rng::with_seed(seed), room(30.0, 30.0, 0.0));
        let heap =
            |_| [between(&mut random, -6.0, 16.0), between(&mut random, -6.0, 30.0), between(&mut random, 1.0, 9.0)];
        let squares: Vec<[f64; 3]> = (0..400).map(heap).collect();
        for (&[x, z, side], cost) in squares.iter().zip(2_u32..) {
            scene.add(Piece::area(block(x, z, x + side, z + side), &cost.to_string(), cost.into()));
        }
        let mesh = scene.bake().unwrap();
        for poly in mesh.polys().filter(|&poly| mesh.area_of(poly) > 0.01) {
            let at = mesh.center_of(poly);
            let last = squares
                .iter()
                .rposition(|&[x, z, side]| (x..x + side).contains(&at.x) && (z..z + side).contains(&at.y));
            assert_eq!(
                mesh.kinds[mesh.kind_of(poly).0 as usize].cost,
                last.map_or(1.0, |last| last as f64 + 2.0),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_gap_at_a_corner_is_open_to_any_agent_that_fits() {
    for seed in scenes::seeds(60) {
        let mut random = Rng::with_seed(seed);
        let width = between(&mut random, 0.3, 2.0);
        let across = DVec2::from_angle(between(&mut random, 0.1, 1.4));
        let far = across * width;
        let mut scene = Scene::default();
        scene.add(Piece::floor(Shape::rectangle([0.0, 0.0], [20.0, 20.0], 0.0)));
        scene.add(Piece::obstacle(Shape::polygon([[0.0, 0.0], [0.0, -20.0], [-20.0, -20.0], [-20.0, 0.0]])));
        // The other side is a corner too, or the middle of a slanted wall.
        let [first, second] = [far - across.perp() / 2.0, far + across.perp() / 2.0];
        let other = match seed % 2 {
            0 => vec![far, far.with_x(20.0), DVec2::splat(20.0), far.with_y(20.0)],
            _ => vec![first, first.with_x(20.0), DVec2::splat(20.0), second.with_y(20.0), second],
        };
        scene.add(Piece::obstacle(Shape::polygon(other.into_iter().map(|corner| corner.to_array()))));
        scene.settings.tile_size = Some(between(&mut random, 0.5, 8.0));
        for (spare, status) in [(0.003, Status::Complete), (-0.003, Status::Partial)] {
            scene.agent.radius = width / 2.0 - spare;
            let mesh = scene.bake().unwrap();
            assert_eq!(mesh.find_path([-8.0, 0.0, 8.0], [8.0, 0.0, -8.0]).status, status, "seed {seed}");
            assert_eq!(mesh.verify(), [], "seed {seed}");
        }
    }
}
