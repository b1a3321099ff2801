//! A 3D bake's answers depend on the level and the agent, and on nothing else.

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::geometry::space::{normal, raised, random_shares, slope};
use crate::mesh::random_spot;
use crate::testing::levels::{self, Faces, Pose, cuboid, hills, jumble, ramp, retessellated, scene_of, sheet, spiral};
use crate::testing::scenes::{between, seeds};
use crate::{Agent, NavMesh, Query, Scene, Status, World};

/// With as little simplifying as there can be, and every island.
fn exact(scene: &Scene) -> NavMesh {
    let mut scene = scene.clone();
    (scene.settings.cell_size, scene.settings.min_island_area) = (Some(0.004), Some(0.0));
    scene.bake().unwrap()
}

/// Two walls across z, from x = 0 to `thickness`, with a gap from z = 0 to `width`.
fn doorway(width: f64, thickness: f64, heights: [f64; 2]) -> Faces {
    [cuboid([0.0, -4.0, thickness, 0.0], heights), cuboid([0.0, width, thickness, 7.0], heights)].concat()
}

#[test]
fn a_passage_takes_the_agent_that_fits_and_no_wider_one() {
    for seed in seeds(84) {
        let mut random = Rng::with_seed(seed);
        let (width, depth) = (between(&mut random, 0.1, 1.8), between(&mut random, 0.02, 1.5));
        let yard = sheet([-5.0, -3.0, 6.0, 5.0], 0.0);
        let (mut start, mut goal) = ([-3.0, 0.0, 2.0], [4.0, 0.0, -1.0]);
        let parts = match seed % 7 {
            0 => vec![yard, doorway(width, depth, [0.0, 3.0])],
            1 => {
                (start[1], goal[1]) = (2.5, 2.5);
                let stairs = levels::moved(levels::flight(9, 0.3, 0.0, 0.25, 2.0), 0.0, [-7.7, 0.0, 0.0]);
                let below = [sheet([-10.0, -3.0, 6.0, 5.0], 0.0), cuboid([-2.0, 0.0, 2.0, 0.1], [0.0, 2.3])].concat();
                vec![below, stairs, cuboid([-5.0, -3.0, 6.0, 5.0], [2.3, 2.5]), doorway(width, depth, [2.5, 5.0])]
            }
            2 => {
                let back = [[0.0, -4.0, 7.0, -3.8], [0.0, 6.8, 7.0, 7.0], [6.8, -4.0, 7.0, 7.0]];
                let hut = back.map(|plan| cuboid(plan, [0.0, 3.0])).concat();
                vec![sheet([-9000.0, -7000.0, 8000.0, 9000.0], 0.0), hut, doorway(width, depth, [0.0, 3.0])]
            }
            3 => {
                let DVec2 { x, y: z } = DVec2::from_angle(between(&mut random, 0.3, 1.2)) * width;
                (start[2], goal[2]) = (3.0, -1.6);
                vec![yard, cuboid([-6.0, -6.0, 0.0, 0.0], [0.0, 3.0]), cuboid([x, z, 7.0, 7.0], [0.0, 3.0])]
            }
            4 => {
                (start[1], goal[1]) = (1.2, 5.4);
                vec![ramp([-5.0, -3.0, 6.0, 5.0], [0.0, 6.6]), doorway(width, depth, [-1.0, 9.0])]
            }
            5 => {
                let banks = [[-5.0, -3.0, 0.0, 5.0], [1.0 + depth, -3.0, 6.0, 5.0]].map(|it| cuboid(it, [-3.0, 0.0]));
                vec![banks.concat(), sheet([0.0, 0.0, 1.0 + depth, width], 0.0)]
            }
            _ => {
                // A land bridge in a heightmap, between two pits.
                let is_pit = |x: f64, z: f64| x == 6.0 && z != 4.0 && z != 6.0;
                let land = hills(6, |x, z| if is_pit(x, z) { -30.0 } else { 0.0 });
                let squeezed =
                    |at: DVec3| DVec3::new(at.x - 6.0, at.y, at.z - 4.0 + (width - 2.0) * f64::from(at.z > 5.0));
                (start, goal) = ([-4.0, 0.0, 3.0], [4.0, 0.0, -2.0]);
                vec![land.into_iter().map(|face| face.map(squeezed)).collect()]
            }
        };
        let (pose, mut faces) = (Pose::random(&mut random), parts.concat());
        if random.bool() {
            faces = retessellated(&mut random, faces);
        }
        let mut scene = scene_of(&[pose.level(faces)]);
        scene.settings.tile_size = (seed % 7 != 2 && random.bool()).then(|| between(&mut random, 1.0, 5.0));
        scene.settings.cell_size = random.bool().then(|| between(&mut random, 0.01, 0.5));
        for (radius, status) in [((width - 0.02) / 2.08, Status::Complete), (width / 2.0 + 0.01, Status::Partial)] {
            scene.agent.radius = radius;
            let path = scene.bake().unwrap().find_path(pose.point(start), pose.point(goal));
            assert_eq!(path.status, status, "seed {seed}: {width} wide, radius {radius}");
        }
    }
}

#[test]
fn a_level_gives_the_same_ground_however_it_is_turned_tessellated_and_tiled() {
    for seed in seeds(60) {
        let mut random = Rng::with_seed(seed + 4_000);
        let (scene, faces) = jumble(&mut random);
        let pose = Pose::random(&mut random);
        // A solid that shares vertices with the floor is known by its edges, so nothing is snapped to the floor here.
        let (floor, rest) = faces.split_at(128);
        let faces = [levels::moved(floor.to_vec(), 0.0, [0.01, 0.0, 0.02]), rest.to_vec()].concat();
        let scene = Scene { imports: scene_of(std::slice::from_ref(&faces)).imports, ..scene };
        let mut other = scene_of(&[pose.level(retessellated(&mut random, faces))]);
        (other.agent, other.settings.tile_size) = (scene.agent, Some([0.0, 1.7, 5.0][random.usize(..3)]));
        // Rough ground is only known to within a bump, and a step at the very limit may end sooner or later for that.
        let abler = exact(&other.for_agent(Agent { max_climb: scene.agent.max_climb + 0.06, ..scene.agent }));
        let other = exact(&other);
        let mesh = exact(&scene);
        assert_eq!(other.verify(), [], "seed {seed}");
        // A stray wall, however short, would take a whole disc.
        let slack = 0.02 + 0.05 * scene.agent.radius;
        for _ in 0..400 {
            let Some(spot) = mesh.random_point(random.u64(..)) else { break };
            let is_well_inside = mesh.distance_to_wall(spot, slack + scene.agent.max_climb / 3.0).is_none();
            let is_there = [&other, &abler].iter().any(|it| levels::is_over(it, pose.point(spot.position), 0.6));
            assert!(is_there || !is_well_inside, "seed {seed}: {spot:?} is lost");
        }
        let areas = [mesh.area(), other.area()];
        assert!((areas[0] / areas[1] - 1.0).abs() < 0.02, "seed {seed}: {areas:?}");
    }
}

#[test]
fn a_more_able_agent_keeps_every_route() {
    for seed in seeds(120) {
        let mut random = Rng::with_seed(seed + 5_000);
        let (mut scene, _) = jumble(&mut random);
        let mut value = |low: f64, high: f64| between(&mut random, low, high);
        let [radius, height, max_climb, max_slope] =
            [value(0.15, 0.6), value(1.2, 2.2), value(0.1, 0.5), value(20.0, 55.0)];
        (scene.agent, scene.settings.cell_size) = (Agent { radius, height, max_climb, max_slope, ..scene.agent }, None);
        let mut abler = scene.clone();
        match seed % 4 {
            0 => abler.agent.radius *= value(0.0, 0.97),
            1 => abler.agent.height *= value(0.45, 1.0),
            2 => abler.agent.max_climb = value(max_climb, 0.9),
            _ => abler.agent.max_slope = value(max_slope, 80.0),
        }
        let (mesh, other) = (scene.bake().unwrap(), abler.bake().unwrap());
        let query = Query::default().snap(abler.agent.max_climb + radius);
        let places: Vec<_> = (0..60).filter_map(|_| Some(mesh.random_point(random.u64(..))?.position)).collect();
        for (&from, &to) in places.iter().zip(&places[places.len().min(1)..]) {
            let [before, after] = [&mesh, &other].map(|mesh| mesh.find_path_with(from, to, &query).status);
            let is_kept = before != Status::Complete || after == before;
            assert!(is_kept, "seed {seed}: {from:?} to {to:?}, {:?}, {:?}", scene.agent, abler.agent);
        }
    }
}

/// A point of a face, drawn evenly by area.
fn point_of(random: &mut Rng, faces: &[[DVec3; 3]]) -> ([DVec3; 3], DVec3) {
    let sum_to = |count: usize| faces[..count].iter().map(|&face| normal(face).y).sum::<f64>();
    let drawn = random.f64() * sum_to(faces.len());
    let face = faces[(1..faces.len()).take_while(|&count| sum_to(count) <= drawn).count()];
    let (s, t) = random_shares(random);
    (face, face[0] + (face[1] - face[0]) * s + (face[2] - face[0]) * t)
}

#[test]
fn open_ground_is_in_the_mesh_whatever_is_on_the_other_storeys() {
    for seed in seeds(60) {
        let mut random = Rng::with_seed(seed + 6_000);
        let (scene, faces) = jumble(&mut random);
        let (mesh, agent) = (exact(&scene), scene.agent);
        // Even the thinnest agent walks over a narrow gap, and not into it.
        let room = 1.04 * agent.radius.max(agent.max_climb / 6.0) + 0.02;
        let ground: Faces = faces.iter().copied().filter(|&face| slope(face) < agent.max_slope).collect();
        for _ in 0..150 {
            // The disc lies on one face, and no other face is anywhere near it.
            let (face, at) = point_of(&mut random, &ground);
            let sides = crate::geometry::cycle(&face)
                .map(|[a, b]| crate::geometry::distance_to_segment(a.xz(), b.xz(), at.xz()));
            let others: Faces = faces.iter().copied().filter(|&other| other != face).collect();
            let lean = room * slope(face).to_radians().tan();
            let overhead = || levels::column(&others, at.xz()).into_iter().filter(|it| it.0 > at.y);
            let is_open = sides.fold(f64::MAX, f64::min) > room
                && levels::clearance(&others, at.xz(), [at.y - lean - 0.01, at.y + lean + agent.height]) > room
                && overhead().map(|it| it.1.signum()).sum::<f64>() <= 0.0;
            assert!(!is_open || levels::is_over(&mesh, at.into(), agent.max_climb), "seed {seed}: {at} is missing");
        }
    }
}

#[test]
fn the_mesh_keeps_the_radius_from_every_edge_that_a_walk_over_the_ground_meets() {
    for seed in seeds(40) {
        let mut random = Rng::with_seed(seed + 4_040);
        let (mut scene, _) = jumble(&mut random);
        scene.agent.radius = between(&mut random, 0.3, 0.9);
        let baked = World::new(&scene).unwrap().bake(&Default::default()).unwrap();
        let (mesh, around) = (baked.mesh(), baked.query_ground(scene.extent()).unwrap());
        let corners = mesh.polys().flat_map(|poly| mesh.ring(poly)).map(|corner| corner.position());
        for at in corners.chain((0..200).filter_map(|_| Some(random_spot(mesh, &mut random)?.position()))) {
            let too_near = around.edges(at, scene.agent.radius - 0.003);
            assert!(too_near.is_empty(), "seed {seed}: {at} is near {}", too_near[0].0);
        }
    }
}

#[test]
fn the_mesh_keeps_the_radius_from_the_walls_and_ledges_of_a_spiral() {
    for seed in seeds(12) {
        let mut random = Rng::with_seed(seed);
        let mut scene = scene_of(&[spiral(3.0, [1.0, 4.0], 2.2), cuboid([2.5, -0.1, 2.7, 0.1], [2.0, 3.0])]);
        scene.agent.radius = between(&mut random, 0.0, 0.6);
        scene.settings.tile_size = Some([0.0, 1.0, 3.0][seed as usize % 3]);
        let (mesh, radius) = (exact(&scene), scene.agent.radius);
        assert_eq!((mesh.island_count(), mesh.verify()), (1, Vec::new()), "seed {seed}");
        for _ in 0..2000 {
            let (turns, distance) = (between(&mut random, 0.3, 2.7), between(&mut random, 0.9, 4.1));
            let at = raised(DVec2::from_angle(turns * std::f64::consts::TAU) * distance, turns * 2.2);
            let post = crate::geometry::Bounds::of([DVec2::new(2.5, -0.1), DVec2::new(2.7, 0.1)]).distance_to(at.xz());
            // The rims are chords, which come in by up to 0.02.
            let room = (distance - 1.0).min(4.0 - distance).min(if (turns - 1.0).abs() < 0.5 { post } else { 9.0 });
            let is_in = levels::is_over(&mesh, at.into(), 0.35);
            let is_right = if is_in { room > radius - 0.01 } else { room < 1.04 * radius + 0.03 };
            assert!(is_right, "seed {seed}: {at}, {room}");
        }
    }
}

#[test]
fn rough_terrain_is_the_same_in_any_tiles_and_keeps_from_its_cliffs() {
    for seed in seeds(8) {
        let mut random = Rng::with_seed(seed);
        let (scale, roughness) = ([1.0, 0.25][seed as usize % 2], between(&mut random, 0.6, 1.6));
        let noise = |x: f64, z: f64| roughness * Rng::with_seed(seed << 32 | (x * 1000.0 + z) as u64).f64();
        let terrain = hills(16, |x, z| 3.0 * (x / 5.0).sin() + noise(x, z));
        let faces: Faces = terrain.into_iter().map(|it| it.map(|at| at * scale)).collect();
        let mut scene = scene_of(std::slice::from_ref(&faces));
        let whole = exact(&scene);
        scene.settings.tile_size = Some(between(&mut random, 1.0, 6.0));
        let tiled = exact(&scene);
        assert_eq!(tiled.verify(), [], "seed {seed}");
        let (whole_area, tiled_area) = (whole.area(), tiled.area());
        assert!((whole_area / tiled_area - 1.0).abs() < 0.003, "seed {seed}: {whole_area} and {tiled_area}");
        // Spans reach into the tips of a steep face, and leave its middle.
        for face in faces.iter().filter(|&&face| slope(face) > 45.1 && scale == 1.0) {
            let middle = face.iter().sum::<DVec3>().xz() / 3.0;
            assert!(tiled.nearest(crate::Point::above(middle), scene.agent.radius).is_none(), "seed {seed}: {middle}");
        }
    }
}

#[test]
fn a_narrow_passage_keeps_its_width_when_the_outline_is_simplified() {
    for seed in seeds(40) {
        let mut random = Rng::with_seed(seed);
        let free = between(&mut random, 0.05, 0.5);
        let turn = between(&mut random, 0.0, 90.0);
        let size = between(&mut random, 0.05, 0.6);
        // A post's corner and a rock's corner face each other across the line z = 0.
        let post = levels::moved(cuboid([0.0, 0.0, size, size], [0.0, 3.0]), turn, [0.0; 3]);
        let nearest = post.iter().flatten().copied().min_by(|a, b| a.z.total_cmp(&b.z)).unwrap();
        let post = levels::moved(post, 0.0, [-nearest.x, 0.0, 0.3 + free / 2.0 - nearest.z]);
        let rock = levels::moved(cuboid([0.0, 0.0, 1.5, 1.5], [0.0, 3.0]), 135.0, [0.0, 0.0, -0.3 - free / 2.0]);
        let pose = Pose::random(&mut random);
        let scene = scene_of(&[pose.level([sheet([-4.0, -4.0, 4.0, 4.0], 0.0), post, rock].concat())]);
        let mesh = scene.bake().unwrap();
        let is_in = |step: &u32| levels::is_over(&mesh, pose.point([0.0, 0.0, f64::from(*step) / 500.0 - 0.3]), 0.1);
        let kept = (0..300).filter(is_in).count() as f64 / 500.0;
        assert!(kept > 0.9 * (free - 0.03), "seed {seed}: {kept} of {free}");
    }
}

#[test]
fn no_ground_is_given_up_on_the_way_into_a_slit() {
    for seed in seeds(20) {
        let mut random = Rng::with_seed(seed);
        let free = between(&mut random, 0.02, 0.05);
        // A post's corner faces a wall across the line z = 0.
        let post = levels::moved(cuboid([0.0, 0.0, 0.2, 0.2], [0.0, 3.0]), between(&mut random, 0.0, 90.0), [0.0; 3]);
        let nearest = post.iter().flatten().copied().min_by(|a, b| a.z.total_cmp(&b.z)).unwrap();
        let post = levels::moved(post, 0.0, [-nearest.x, 0.0, 0.3 + free - nearest.z]);
        let wall = cuboid([-4.0, -0.5, 4.0, -0.3], [0.0, 3.0]);
        let scene = scene_of(&[[sheet([-4.0, -0.5, 4.0, 4.0], 0.0), post, wall].concat()]);
        let lost = exact(&scene).area() - scene.bake().unwrap().area();
        assert!(lost < 0.002, "seed {seed}: {lost}");
    }
}
