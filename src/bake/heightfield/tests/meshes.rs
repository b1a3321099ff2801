//! 3D bakes, against every triangle of their level.

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::mesh::random_spot;
use crate::testing::levels::{self, Faces, cuboid, flipped, hills, jumble, moved, quad, ramp, scene_of, sheet, spiral};
use crate::testing::scenes::{self, between, block, seeds};
use crate::world::{Baked, Progress};
use crate::{Link, Method, Piece, Planner, Point, Query, Scene, Status, World};

fn baked(scene: &Scene) -> Baked {
    World::new(scene).unwrap().bake(&Progress::default()).unwrap()
}

fn is_walkable(scene: &Scene, at: [f64; 3]) -> bool {
    scene.bake().unwrap().nearest(at, 0.05).is_some()
}

fn is_joined(scene: &Scene, from: [f64; 3], to: [f64; 3]) -> bool {
    scene.bake().unwrap().find_path(from, to).status == Status::Complete
}

/// Whether there is walkable ground within a step above or below, at the place or across a groove from it.
fn is_carried(faces: &Faces, scene: &Scene, at: DVec3) -> bool {
    let (reach, beside) = (scene.agent.max_climb, 0.75 * scene.agent.max_climb);
    let steps = (-4..=4).flat_map(|x| (-4..=4).map(move |z| DVec2::new(x.into(), z.into()) * beside / 4.0));
    let mut ground = [DVec2::ZERO].into_iter().chain(steps).flat_map(|step| levels::column(faces, at.xz() + step));
    ground.any(|(height, rise)| {
        (height - at.y).abs() <= reach && rise >= (scene.agent.max_slope + 0.02).to_radians().cos()
    })
}

#[test]
fn a_jumble_bakes_to_a_sound_mesh_that_lies_on_the_ground_and_keeps_from_walls() {
    for seed in seeds(60) {
        let mut random = Rng::with_seed(seed);
        let (mut scene, faces) = jumble(&mut random);
        (0..seed % 3).for_each(|_| _ = scene.add(Piece::area(scenes::shape(&mut random), "mud", 3.0)));
        let (baked, agent) = (baked(&scene), scene.agent);
        let mesh = &baked.unmasked;
        assert_eq!((mesh.verify(), baked.counts().lost), (Vec::new(), 0), "seed {seed}");
        for poly in mesh.polys() {
            let areas = mesh.surface(poly).map(|corners| crate::geometry::signed_area(&corners.map(DVec3::xz)));
            assert!((areas.map(f64::abs).sum::<f64>() - mesh.area_of(poly)).abs() < 1e-6, "seed {seed}");
        }
        let corners = mesh.polys().flat_map(|poly| mesh.ring(poly)).map(|corner| corner.position()).step_by(3);
        let inner: Vec<DVec3> = (0..60).filter_map(|_| Some(random_spot(mesh, &mut random)?.position())).collect();
        for at in corners.chain(inner) {
            assert!(is_carried(&faces, &scene, at), "seed {seed}: nothing is under {at}");
            // Ground may rise at the slope's limit within the radius, and by a step at each tread.
            let waist = at.y + 2.0 * agent.max_climb + agent.radius;
            let body = [waist, at.y + agent.height - agent.max_climb - agent.radius.min(0.2)];
            let room = if body[0] < body[1] { levels::clearance(&faces, at.xz(), body) } else { f64::MAX };
            assert!(room >= agent.radius - 0.01 && room > 0.0, "seed {seed}: {at} has {room}");
        }
    }
}

#[test]
fn tiles_and_areas_do_not_change_what_can_be_reached() {
    for seed in seeds(40) {
        let mut random = Rng::with_seed(seed + 1_000);
        let (mut scene, _) = jumble(&mut random);
        scene.settings.min_island_area = Some(0.0);
        scene.settings.tile_size = Some(0.0);
        let whole = scene.bake().unwrap();
        scene.settings.tile_size = Some(between(&mut random, 1.0, 6.0));
        (0..seed % 3).for_each(|_| _ = scene.add(Piece::area(scenes::shape(&mut random), "mud", 3.0)));
        let tiled = scene.bake().unwrap();
        // Rounding may cut a speck of a few millimetres in two.
        let islands = |mesh: &crate::NavMesh| mesh.islands.areas.iter().filter(|&&area| area > 0.001).count();
        assert_eq!(islands(&whole), islands(&tiled), "seed {seed}");
        assert!((whole.area() / tiled.area() - 1.0).abs() < 0.03, "seed {seed}: {} and {}", whole.area(), tiled.area());
    }
}

#[test]
fn paths_follow_the_ground_and_the_exact_one_is_never_longer() {
    for seed in seeds(40) {
        let mut random = Rng::with_seed(seed + 2_000);
        let (scene, faces) = jumble(&mut random);
        let baked = baked(&scene);
        let mesh = baked.mesh();
        for _ in 0..6 {
            let [Some(start), Some(goal)] = [(); 2].map(|()| random_spot(mesh, &mut random)) else { continue };
            let ends = [start, goal].map(|end| mesh.point_of(end));
            let [quick, exact] =
                [Planner::AStar, Planner::Optimal].map(|planner| mesh.route(ends, &Query::default().planner(planner)));
            let is_joined = mesh.island_of(start.poly) == mesh.island_of(goal.poly);
            assert_eq!([quick.status, exact.status].map(|it| it == Status::Complete), [is_joined; 2], "seed {seed}");
            assert!(exact.is_shortest_in_plan, "seed {seed}");
            assert!(exact.length_in_plan() <= quick.length_in_plan() + 1e-6, "seed {seed}");
            assert!(quick.points[0].distance(start.position()) < 1e-6, "seed {seed}");
            assert!((quick.cost - quick.length()).abs() < 1e-6, "seed {seed}");
            for at in quick.walked().flat_map(|[a, b]| [0.0, 0.3, 0.7].map(|share| a.lerp(b, share))) {
                assert!(is_carried(&faces, &scene, at), "seed {seed}: nothing is under {at}");
            }
        }
    }
}

#[test]
fn an_edited_world_is_a_fresh_bake_and_a_new_radius_keeps_its_ground() {
    for seed in seeds(10) {
        let mut random = Rng::with_seed(seed + 3_000);
        let (mut scene, _) = jumble(&mut random);
        scene.settings.tile_size = (seed % 3 > 0).then_some(4.0);
        let mut world = World::new(&scene).unwrap();
        for step in 0..6 {
            match step % 3 {
                0 => _ = scene.add(scenes::piece(&mut random)),
                1 => scene.agent.max_slope = between(&mut random, 20.0, 60.0),
                _ => scene.agent.radius = between(&mut random, 0.0, 1.2),
            }
            world.update(&scene).unwrap();
            assert!(world.mesh().to_bytes() == scene.bake().unwrap().to_bytes(), "seed {seed}, step {step}");
        }
    }
    let mut scene = scene_of(&[moved(hills(22, |x, _| x / 4.0), 0.0, [2.0, 0.0, 2.0])]);
    let mut world = World::new(&scene).unwrap();
    let (before, cache) = (world.mesh().area(), world.heightfield().unwrap().cache().unwrap());
    let made = cache.made();
    scene.agent.radius = 0.6;
    world.update(&scene).unwrap();
    assert!(world.mesh().area() < before && made > 0);
    assert_eq!(world.heightfield().unwrap().cache().unwrap().made(), made);
}

#[test]
fn a_flat_scene_comes_out_as_its_planar_bake() {
    for seed in seeds(20) {
        let mut random = Rng::with_seed(seed);
        let mut scene = scenes::clutter(&mut random);
        let (planar, radius) = (scene.bake().unwrap(), scene.agent.radius);
        (scene.settings.method, scene.settings.cell_size, scene.settings.min_island_area) =
            (Method::Heightfield, Some(0.004), Some(0.0));
        let solid = scene.bake().unwrap();
        for _ in 0..200 {
            let [ours, theirs] = [&solid, &planar].map(|mesh| mesh.random_point(random.u64(..)).unwrap());
            assert!(planar.nearest(ours.position, 0.04 * radius + 0.004).is_some(), "seed {seed}: {ours:?} is unsafe");
            let is_well_inside = planar.distance_to_wall(theirs, 0.04 * radius + 0.01).is_none();
            let is_missing = is_well_inside && solid.nearest(theirs.position, 1e-6).is_none();
            assert!(!is_missing, "seed {seed}: {theirs:?} is missing");
        }
    }
}

#[test]
fn no_floor_is_walkable_inside_a_closed_solid_however_it_meets_the_floor() {
    let (floor, plan) = (sheet([0.0, 0.0, 20.0, 20.0], 0.0), [6.0, 6.0, 14.0, 14.0]);
    let mut split_top = cuboid(plan, [0.0, 5.0]);
    split_top.splice(8..10, [sheet([6.0, 6.0, 9.0, 14.0], 5.0), sheet([9.0, 6.0, 14.0, 14.0], 5.0)].concat());
    let solids = [
        ("standing", vec![floor.clone(), cuboid(plan, [0.0, 5.0])]),
        ("sunk", vec![floor.clone(), cuboid(plan, [-1.0, 5.0])]),
        ("a hair above", vec![floor.clone(), cuboid(plan, [0.01, 5.0])]),
        ("on a slab", vec![cuboid([0.0, 0.0, 20.0, 20.0], [-1.0, 0.0]), cuboid(plan, [0.0, 5.0])]),
        ("welded to the floor", vec![hills(10, |_, _| 0.0), cuboid([10.0, 10.0, 12.0, 12.0], [0.0, 5.0])]),
        ("with T-junctions", vec![floor.clone(), split_top.clone()]),
        ("with T-junctions, on a vertex", vec![sheet([6.0, 6.0, 20.0, 20.0], 0.0), floor.clone(), split_top]),
        ("under another", vec![floor.clone(), cuboid(plan, [0.0, 5.0]), cuboid([8.0, 8.0, 12.5, 12.5], [3.0, 7.0])]),
        ("turned", vec![floor.clone(), moved(cuboid([-4.0, -4.0, 4.0, 4.0], [0.0, 5.0]), 33.0, [10.0, 0.0, 10.0])]),
    ];
    for (name, parts) in solids {
        let mut scene = scene_of(&parts);
        scene.settings.min_island_area = Some(0.0);
        assert!(!is_walkable(&scene, [11.0, 0.0, 11.0]) && is_walkable(&scene, [2.0, 0.0, 2.0]), "{name}");
    }
    let fine_sheet = moved(hills(10, |_, _| 0.0), 0.0, [0.0, 5.0, 0.0]);
    let covers = [
        ("a sheet", sheet(plan, 5.0)),
        ("a ceiling", flipped(sheet(plan, 5.0))),
        ("a solid overhead", cuboid(plan, [2.0, 5.0])),
        ("a beam welded to a sheet", [fine_sheet, cuboid([10.0, 10.0, 12.0, 12.0], [4.0, 5.0])].concat()),
        ("a room turned inward", flipped(cuboid(plan, [0.0, 5.0]))),
        ("a room turned inward overhead", flipped(cuboid(plan, [2.0, 5.0]))),
        (
            "a hollow solid with a beam in it",
            [
                cuboid([5.0, 5.0, 15.0, 15.0], [-1.0, 6.0]),
                flipped(cuboid(plan, [0.0, 5.0])),
                cuboid([5.5, 7.0, 14.5, 13.0], [4.0, 4.3]),
            ]
            .concat(),
        ),
        ("a hollow solid", [cuboid([5.0, 5.0, 15.0, 15.0], [-1.0, 6.0]), flipped(cuboid(plan, [0.0, 5.0]))].concat()),
    ];
    for (name, cover) in covers {
        assert!(is_walkable(&scene_of(&[floor.clone(), cover]), [11.0, 0.0, 11.0]), "{name}");
    }
}

#[test]
fn steps_headroom_and_slopes_are_judged_exactly_at_any_cell_size() {
    for (cell, lift) in [(0.1, 0.0), (0.3, 0.0), (0.17, 300.3)] {
        let joins = |parts: &[Faces], rise: f64| {
            let mut scene = scene_of(&[moved(parts.concat(), 0.0, [0.03, lift, 0.0])]);
            scene.settings.cell_size = Some(cell);
            is_joined(&scene, [1.5, lift, 2.0], [10.5, lift + rise, 2.0])
        };
        let floor = sheet([0.0, 0.0, 12.0, 4.0], 0.0);
        for (step, is_open) in [(0.35, true), (0.36, false)] {
            let parts = [floor.clone(), cuboid([6.0, 0.0, 12.0, 4.0], [0.0, step])];
            assert_eq!(joins(&parts, step), is_open, "step {step}, cell {cell}");
        }
        for (headroom, is_open) in [(1.8, true), (1.79, false)] {
            let parts = [floor.clone(), cuboid([5.0, -1.0, 7.0, 5.0], [headroom, 4.0])];
            assert_eq!(joins(&parts, 0.0), is_open, "headroom {headroom}, cell {cell}");
        }
        for (rise, is_open) in [(4.0, true), (4.02, false)] {
            let parts = [
                sheet([0.0, 0.0, 4.0, 4.0], 0.0),
                ramp([4.0, 0.0, 8.0, 4.0], [0.0, rise]),
                sheet([8.0, 0.0, 12.0, 4.0], rise),
            ];
            assert_eq!(joins(&parts, rise), is_open, "rise {rise}, cell {cell}");
        }
    }
}

#[test]
fn an_agent_that_climbs_nothing_still_walks_up_a_ramp() {
    let mut scene = scene_of(&[
        sheet([0.0, 0.0, 4.0, 4.0], 0.0),
        ramp([4.0, 0.0, 8.0, 4.0], [0.0, 3.0]),
        sheet([8.0, 0.0, 12.0, 4.0], 3.0),
    ]);
    scene.agent.max_climb = 0.0;
    assert!(is_joined(&scene, [2.0, 0.0, 2.0], [10.0, 3.0, 2.0]));
}

#[test]
fn stairs_with_sloping_risers_and_floors_with_bevelled_joints_are_walked() {
    let treads = (0..5).map(f64::from).flat_map(|step| {
        let (x, y) = (3.0 + step, 0.3 * step);
        [ramp([x, 0.0, x + 0.26, 4.0], [y, y + 0.3]), sheet([x + 0.26, 0.0, x + 1.0, 4.0], y + 0.3)]
    });
    let stairs: Vec<Faces> =
        treads.chain([sheet([0.0, 0.0, 3.0, 4.0], 0.0), sheet([8.0, 0.0, 11.0, 4.0], 1.5)]).collect();
    let groove = [
        sheet([0.0, 0.0, 5.0, 4.0], 0.0),
        ramp([5.0, 0.0, 5.15, 4.0], [0.0, -0.2]),
        ramp([5.15, 0.0, 5.3, 4.0], [-0.2, 0.0]),
        sheet([5.3, 0.0, 11.0, 4.0], 0.0),
    ];
    let large_hill = hills(60, |x, _| 1.3 * x.clamp(40.0, 80.0));
    let mut hill = scene_of(&[large_hill.into_iter().map(|face| face.map(|corner| corner / 10.0)).collect()]);
    hill.settings.cell_size = Some(0.05);
    assert!(!is_joined(&hill, [2.0, 5.2, 6.0], [10.0, 10.4, 6.0]) && !is_walkable(&hill, [6.0, 7.8, 6.0]));
    for cell in [0.05, 0.125, 0.3] {
        for (parts, rise) in [(&stairs[..], 1.5), (&groove[..], 0.0)] {
            let mut scene = scene_of(parts);
            scene.settings.cell_size = Some(cell);
            assert!(is_joined(&scene, [1.5, 0.0, 2.0], [9.5, rise, 2.0]), "rise {rise}, cell {cell}");
        }
    }
}

#[test]
fn a_wall_with_one_side_and_no_thickness_blocks_from_both() {
    let wall = quad([[5.0, 0.0, -1.0], [5.0, 0.0, 5.0], [5.0, 3.0, 5.0], [5.0, 3.0, -1.0]]);
    for (wall, radius) in [(wall.clone(), 0.0), (flipped(wall.clone()), 0.0), (moved(wall, 10.0, [0.0; 3]), 0.0)] {
        let mut scene = scene_of(&[sheet([0.0, 0.0, 10.0, 3.0], 0.0), wall]);
        scene.agent.radius = radius;
        assert!(!is_joined(&scene, [1.0, 0.0, 2.0], [9.0, 0.0, 2.0]));
    }
}

#[test]
fn a_point_picks_its_own_storey_and_one_with_no_height_the_lowest() {
    let mesh = scene_of(&[spiral(3.0, [2.0, 5.0], 3.0)]).bake().unwrap();
    for turn in [0.0, 1.0, 2.0] {
        let height = 3.0 * (turn + 0.25);
        assert!((mesh.nearest([0.0, height + 0.4, 3.5], 1.0).unwrap().position[1] - height).abs() < 0.2);
    }
    assert!((mesh.nearest(Point::plan(0.0, 3.5), 0.6).unwrap().position[1] - 0.75).abs() < 0.2);

    // Beside a wall the ground floor has no mesh, and the roof has.
    let house = scene_of(&[
        sheet([0.0, 0.0, 10.0, 10.0], 0.0),
        cuboid([5.0, 2.0, 5.2, 8.0], [0.0, 3.0]),
        sheet([0.0, 0.0, 10.0, 10.0], 3.0),
    ]);
    assert_eq!(house.bake().unwrap().nearest(Point::plan(4.9, 5.0), 0.6).unwrap().position[1], 0.0);
}

#[test]
fn shapes_and_links_of_the_scene_keep_to_their_storeys() {
    let mut scene = scene_of(&[sheet([0.0, 0.0, 20.0, 6.0], -3.0), sheet([0.0, 0.0, 20.0, 6.0], 2.0)]);
    scene.add(Piece { elevation: 2.0, height: Some(2.0), ..Piece::area(block(4.0, -1.0, 8.0, 7.0), "mud", 3.0) });
    scene.add(Piece { elevation: -3.0, height: Some(2.0), ..Piece::obstacle(block(10.0, -1.0, 11.0, 7.0)) });
    scene.add(Piece::obstacle(block(16.0, -1.0, 17.0, 7.0)));
    scene.add(Piece::floor(block(0.0, 10.0, 5.0, 15.0)));
    scene.add_link(Link::new([1.0, -3.0, 3.0], [1.0, 2.0, 3.0]));
    let mesh = scene.bake().unwrap();
    let walk = |height: f64, x: f64| mesh.find_path([2.0, height, 3.0], [x, height, 3.0]);
    assert_eq!([walk(-3.0, 9.0).cost.round(), walk(2.0, 9.0).cost.round()], [7.0, 15.0]);
    let statuses = [walk(-3.0, 13.0), walk(2.0, 13.0), walk(2.0, 19.0)].map(|path| path.status);
    assert_eq!(statuses, [Status::Partial, Status::Complete, Status::Partial]);
    let climb = mesh.find_path([2.0, -3.0, 3.0], [2.0, 2.0, 3.0]);
    assert_eq!((climb.status, climb.link_legs, climb.length), (Status::Complete, vec![1], 7.0));
    assert!(mesh.nearest([2.0, 0.0, 12.0], 1e-6).is_some());
}

#[test]
fn an_empty_result_names_its_rule_and_odd_levels_are_warned_of() {
    let plan = [0.0, 0.0, 10.0, 10.0];
    let on_its_side: Faces =
        hills(10, |x, _| x / 9.0).into_iter().map(|face| face.map(|at| DVec3::new(at.x, -at.z, at.y))).collect();
    let levels = [
        (vec![ramp(plan, [0.0, 20.0])], "100% is steeper than max_slope 45"),
        (vec![sheet(plan, 0.0), flipped(sheet(plan, 1.0))], "100% has less headroom than height 1.8"),
        (vec![sheet([0.0, 0.0, 10.0, 0.5], 0.0)], "100% is within radius 0.3"),
        (vec![flipped(sheet(plan, 0.0))], "no face points up"),
        (vec![flipped(sheet(plan, 0.0))], "normals look flipped"),
        (vec![sheet([0.0, 0.0, 1.5, 1.5], 0.0)], "min_island_area is 1.62"),
        (vec![sheet([0.0, 0.0, 1.5, 1.5], 0.0)], "larger scale"),
        (vec![flipped(cuboid(plan, [-0.2, 0.0]))], "solids face inward"),
        (vec![on_its_side], "lying on its side"),
    ];
    for (parts, words) in levels {
        let warnings = baked(&scene_of(&parts)).warnings().join(" ");
        assert!(warnings.contains(words), "{warnings}");
    }
    let mut scene = scene_of(&[sheet(plan, 0.0), cuboid([2.0, 2.0, 4.0, 4.0], [0.0, 30.0])]);
    assert_eq!(baked(&scene).warnings(), [""; 0]);
    (scene.settings.cell_size, scene.settings.cell_height, scene.agent.max_climb) = (Some(1.0), Some(3.0), 2.0);
    assert_eq!(baked(&scene).warnings().len(), 2);
}

#[test]
fn any_cell_size_bakes_a_vast_level_but_one_that_is_too_fine_to_mean_anything() {
    let mut scene = scene_of(&[sheet([0.0, 0.0, 100_000.0, 100_000.0], 0.0)]);
    for cell in [0.004, 0.5, 300.0] {
        scene.settings.cell_size = Some(cell);
        assert!((scene.bake().unwrap().area() / 99_999.4_f64.powi(2) - 1.0).abs() < 1e-6, "{cell}");
    }
    scene.settings.cell_size = Some(0.001);
    let message = World::new(&scene).unwrap_err().to_string();
    assert!(message.contains("cell_size") && message.contains("use 0.004 or more"), "{message}");
}

#[test]
fn an_area_ends_on_a_slope_where_the_ground_leaves_its_heights() {
    for seed in seeds(20) {
        let mut random = Rng::with_seed(seed);
        let (degrees, grade) = (between(&mut random, 0.0, 360.0), between(&mut random, 0.1, 0.9));
        let slope = levels::retessellated(&mut random, ramp([-10.0, -3.0, 10.0, 3.0], [-10.0 * grade, 10.0 * grade]));
        let mut scene = scene_of(&[moved(slope, degrees, [0.0; 3])]);
        let water = Piece::area(block(-20.0, -20.0, 20.0, 20.0), "water", 5.0);
        scene.add(Piece { elevation: -4.0 * grade, height: Some(7.0 * grade), ..water });
        scene.settings.tile_size = random.bool().then_some(3.0);
        let [start, goal] =
            [-8.0, 8.0].map(|x| moved(vec![[DVec3::new(x, x * grade, 0.0); 3]], degrees, [0.0; 3])[0][0]);
        let path = scene.bake().unwrap().find_path(start, goal);
        // 7 of the 16 units cost five times as much.
        assert!((path.cost / path.length - 44.0 / 16.0).abs() < 0.01, "seed {seed}: {path:?}");
    }
}

#[test]
fn a_straight_flight_of_stairs_is_exported_as_a_few_triangles() {
    for degrees in [0.0, 17.0, 45.0, 200.0] {
        let step = |number: f64| cuboid([0.3 * number, 0.0, 0.3 * (number + 1.0), 2.0], [0.0, 0.18 * (number + 1.0)]);
        let floors = [sheet([-4.0, 0.0, 0.0, 2.0], 0.0), cuboid([12.0, 0.0, 16.0, 2.0], [0.0, 7.2])];
        let stairs = (0..40).map(f64::from).map(step).chain(floors).flatten().collect();
        let (mesh, mut text) = (scene_of(&[moved(stairs, degrees, [0.0; 3])]).bake().unwrap(), Vec::new());
        mesh.export_to(&mut text, crate::MeshFormat::Obj).unwrap();
        let faces = String::from_utf8(text).unwrap().lines().filter(|line| line.starts_with("f ")).count();
        assert!(mesh.island_count() == 1 && (2..=12).contains(&faces), "{degrees} degrees: {faces}");
    }
}

#[test]
fn a_level_on_its_side_is_told_from_a_row_of_pillars() {
    let is_warned = |faces: Faces| baked(&scene_of(&[faces])).warnings().iter().any(|it| it.contains("on its side"));
    let pillar = |x: f64| cuboid([x, 0.0, x + 4.0, 4.0], [-9.0, 0.0]);
    assert!(!is_warned([0.0, 5.5, 11.0, 16.5].map(pillar).concat()));
    let yard = [cuboid([0.0, 0.0, 20.0, 20.0], [-0.5, 0.0]), cuboid([5.0, 5.0, 9.0, 6.0], [0.0, 3.0])].concat();
    assert!(!is_warned(yard.clone()));
    assert!(is_warned(yard.into_iter().map(|face| face.map(|at| DVec3::new(at.x, -at.z, at.y))).collect()));
}
