//! What an agent walks over and climbs in a 3D level: treads, gaps, grooves and headroom.

use fastrand::Rng;
use glam::{DVec2, DVec3};

use crate::geometry::cycle;
use crate::geometry::space::raised;
use crate::testing::levels::{
    Faces, Pose, boulder, cuboid, flight, flipped, hills, moved, quad, ramp, retessellated, scene_of, sheet,
};
use crate::testing::scenes::{between, seeds};
use crate::{Scene, Status};

/// Whether the agent, which is 1.8 high and climbs 0.35, walks straight along x over `middle`. That lies between a floor
/// that ends at x = 0 and one that begins at `end`, `rise` higher.
fn crosses(random: &mut Rng, middle: Faces, end: f64, rise: f64) -> bool {
    let pose = Pose::random(random);
    let landing = cuboid([end, 0.0, end + 4.0, 3.0], [-1.0, rise]);
    let mut faces = [sheet([-4.0, 0.0, 0.0, 3.0], 0.0), middle, landing].concat();
    if random.bool() {
        faces = retessellated(random, faces);
    }
    let mut scene = scene_of(&[pose.level(faces)]);
    scene.settings.tile_size = random.bool().then(|| between(random, 0.7, 4.0));
    let mesh = scene.bake().unwrap();
    let [start, goal] = [[-2.0, 0.0, 1.5], [end + 2.0, rise, 1.5]].map(|at| pose.point(at));
    let is_joined = mesh.find_path(start, goal).status == Status::Complete;
    assert_eq!(mesh.raycast(mesh.nearest(start, 0.3).unwrap(), goal).is_none(), is_joined, "the way is not straight");
    is_joined
}

/// Solid courses, each set back by `depth` from the last.
fn courses(count: u32, depth: f64, rise: f64) -> Faces {
    let course = |number: f64| {
        cuboid([number * depth, 0.0, f64::from(count) * depth, 3.0], [number * rise, (number + 1.0) * rise])
    };
    (0..count).map(f64::from).flat_map(course).collect()
}

#[test]
fn a_step_needs_a_tread() {
    for seed in seeds(40) {
        let random = &mut Rng::with_seed(seed);
        let (count, rise) = (random.u32(1..8), between(random, 0.18, 0.35));
        for (depth, is_a_tread) in [(between(random, 0.001, 0.06), false), (between(random, 0.15, 0.5), true)] {
            let [end, top] = [f64::from(count) * depth, f64::from(count + 1) * rise];
            let stairs = courses(count, depth, rise);
            assert_eq!(crosses(random, stairs, end, top), is_a_tread, "seed {seed}, depth {depth}");
        }
        // To a foot, fine courses are a slope.
        let depth = between(random, 0.005, 0.04);
        for (grade, is_gentle) in [(between(random, 0.1, 0.8), true), (between(random, 1.5, 8.0), false)] {
            let count = (1.2 / (grade * depth)).ceil().min(120.0);
            let slope = courses(count as u32, depth, grade * depth);
            let is_crossed = crosses(random, slope, count * depth, (count + 1.0) * grade * depth);
            assert_eq!(is_crossed, is_gentle, "seed {seed}: courses {depth} deep, at a grade of {grade}");
        }
        assert!(crosses(random, courses(2, depth, 0.11), 2.0 * depth, 0.33), "seed {seed}: a moulded kerb");
    }
}

#[test]
fn a_wall_of_battered_courses_is_no_staircase() {
    for seed in seeds(20) {
        let random = &mut Rng::with_seed(seed);
        let (batter, ledge) = (between(random, 0.05, 0.25), between(random, 0.005, 0.05));
        let rise = between(random, 0.27, 0.34);
        let end = 4.0 * (batter + ledge);
        let course = |number: f64| {
            let (x, y) = (number * (batter + ledge), number * rise);
            // Each top runs on under the next course in half of them.
            let far = if seed % 2 == 0 { end } else { x + batter + ledge };
            [ramp([x, 0.0, x + batter, 3.0], [y, y + rise]), sheet([x + batter, 0.0, far, 3.0], y + rise)].concat()
        };
        assert!(!crosses(random, (0..4).map(f64::from).flat_map(course).collect(), end, 4.0 * rise), "seed {seed}");
    }
}

#[test]
fn a_narrow_gap_is_walked_over_and_a_wide_one_never() {
    for seed in seeds(40) {
        let random = &mut Rng::with_seed(seed);
        // Planks, the bars of a grating, and stairs with no risers.
        let (depth, rise) = [(0.3, 0.0), (0.02, 0.0), (0.2, 0.25)][seed as usize % 3];
        for (gap, is_narrow) in [(between(random, 0.0, 0.116), true), (between(random, 0.351, 0.6), false)] {
            let end = 8.0 * (depth + gap) + gap;
            let mut middle = moved(flight(8, depth, gap, rise, 3.0), 0.0, [gap, 0.0, 0.0]);
            if is_narrow && random.bool() {
                middle.extend(ramp([0.0, 0.0, end, 3.0], [0.0, -between(random, 0.0, 0.4) * end]));
            }
            assert_eq!(crosses(random, middle, end, 9.0 * rise), is_narrow, "seed {seed}, gap {gap}");
        }
    }
}

#[test]
fn a_deck_over_sloping_ground_has_no_holes() {
    for seed in seeds(20) {
        let random = &mut Rng::with_seed(seed);
        let (gap, pose) = (between(random, 0.001, 0.11), Pose::random(random));
        let ground = moved(ramp([-1.0, -1.0, 5.0, 6.0], [0.1, -1.0]), -90.0, [5.0, 0.0, 0.0]);
        let mesh = scene_of(&[pose.level([ground, flight(12, 0.2, gap, 0.0, 4.0)].concat())]).bake().unwrap();
        for z in (5..35).map(|step| f64::from(step) / 10.0) {
            let [start, goal] = [0.5, 1.9].map(|x| pose.point([x, 0.0, z]));
            assert_eq!(mesh.raycast(mesh.nearest(start, 0.3).unwrap(), goal), None, "seed {seed}, z {z}");
        }
    }
}

#[test]
fn a_groove_is_walked_over_whatever_its_sides_and_a_deep_one_is_a_gap() {
    for seed in seeds(40) {
        let random = &mut Rng::with_seed(seed);
        let width = between(random, 0.02, 0.35);
        let mut stops: Vec<f64> = (0..random.usize(1..7)).map(|_| between(random, 0.0, width)).collect();
        stops.sort_by(f64::total_cmp);
        let mut profile = vec![(0.0, 0.0)];
        profile.extend(stops.into_iter().map(|x| (x, -between(random, 0.0, 0.35))));
        profile.push((width, 0.0));
        let sides = profile.windows(2).flat_map(|pair| ramp([pair[0].0, 0.0, pair[1].0, 3.0], [pair[0].1, pair[1].1]));
        assert!(crosses(random, sides.collect(), width, 0.0), "seed {seed}: {profile:?}");
    }
    let ravine = [ramp([0.0, 0.0, 0.25, 3.0], [0.0, -2.0]), ramp([0.25, 0.0, 0.5, 3.0], [-2.0, 0.0])];
    assert!(!crosses(&mut Rng::with_seed(0), ravine.concat(), 0.5, 0.0));
}

/// Stones of uneven shapes and heights, with `joint` between them. They slope down to meet in it if they are `bevelled`.
fn cobbles(random: &mut Rng, side: f64, joint: f64, is_bevelled: bool) -> Faces {
    let count = (4.0 / side).ceil() as usize;
    let mut post =
        |x: usize, z: usize| (DVec2::new(x as f64, z as f64) + DVec2::new(random.f64(), random.f64()) * 0.4) * side;
    let posts: Vec<Vec<DVec2>> = (0..=count).map(|x| (0..=count).map(|z| post(x, z)).collect()).collect();
    let mut faces = Faces::new();
    for (x, z) in (0..count).flat_map(|x| (0..count).map(move |z| (x, z))) {
        let foot = [posts[x][z], posts[x][z + 1], posts[x + 1][z + 1], posts[x + 1][z]];
        let height = between(random, 0.0, 0.05);
        let middle = foot.iter().sum::<DVec2>() / 4.0;
        let top = foot.map(|at| raised(at.move_towards(middle, joint * between(random, 0.2, 0.5)), height).to_array());
        faces.extend(quad(top));
        let sides = cycle(&foot).zip(cycle(&top)).filter(|_| is_bevelled);
        faces.extend(sides.flat_map(|([a, b], [c, d])| quad([raised(a, -0.25).into(), raised(b, -0.25).into(), d, c])));
    }
    faces
}

/// Whether all of the square from 1 to 3 is walkable.
fn is_whole(scene: &Scene, pose: Pose) -> bool {
    let mesh = scene.bake().unwrap();
    (10..=30).map(|step| f64::from(step) / 10.0).all(|z| {
        let start = mesh.nearest(pose.point([1.0, 0.0, z]), 0.4);
        start.is_some_and(|start| mesh.raycast(start, pose.point([3.0, 0.0, z])).is_none())
    })
}

#[test]
fn cobbles_and_pebbles_leave_no_holes() {
    for seed in seeds(30) {
        let random = &mut Rng::with_seed(seed);
        let (pose, side) = (Pose::random(random), between(random, 0.3, 0.6));
        let faces = match seed % 3 {
            0 => cobbles(random, side, 0.11, false),
            1 => cobbles(random, side, 0.25, true),
            _ => {
                let pebble = |_| {
                    let size = [(); 3].map(|()| between(random, 0.05, 0.28));
                    let place = DVec3::new(random.f64(), 0.0, random.f64());
                    moved(boulder(random, size), 0.0, (place * 4.0).into())
                };
                (0..40).flat_map(pebble).chain(sheet([0.0, 0.0, 4.0, 4.0], 0.0)).collect()
            }
        };
        assert!(is_whole(&scene_of(&[pose.level(faces)]), pose), "seed {seed}");
    }
}

#[test]
fn headroom_is_measured_straight_up() {
    for seed in seeds(30) {
        let random = &mut Rng::with_seed(seed);
        let top = between(random, 0.0, 3.9);
        for (headroom, is_enough) in [(1.801, true), (1.79, false)] {
            let roof = ramp([0.5, -1.0, 3.5, 4.0], [top / 8.0 + headroom, top * 7.0 / 8.0 + headroom]);
            let roof = if random.bool() { flipped(roof) } else { roof };
            let passage = [ramp([0.0, 0.0, 4.0, 3.0], [0.0, top]), roof].concat();
            assert_eq!(crosses(random, passage, 4.0, top), is_enough, "seed {seed}");
        }
    }
}

#[test]
fn what_is_stepped_over_takes_headroom_too() {
    let random = &mut Rng::with_seed(0);
    let ridge = [ramp([1.9, 0.0, 2.0, 3.0], [0.0, 0.3]), ramp([2.0, 0.0, 2.1, 3.0], [0.3, 0.0])].concat();
    for hump in [ridge, cuboid([1.9, 0.0, 2.1, 3.0], [0.0, 0.3])] {
        for (ceiling, is_enough) in [(2.11, true), (2.08, false)] {
            let middle =
                [sheet([0.0, 0.0, 4.0, 3.0], 0.0), hump.clone(), flipped(sheet([0.0, -1.0, 4.0, 4.0], ceiling))];
            assert_eq!(crosses(random, middle.concat(), 4.0, 0.0), is_enough, "ceiling {ceiling}");
        }
    }
}

#[test]
fn a_small_hole_is_walked_over_unless_a_post_stands_in_it() {
    for seed in seeds(30) {
        let random = &mut Rng::with_seed(seed);
        let (pose, side) = (Pose::random(random), between(random, 0.01, 0.26));
        let floor = |side: f64| {
            let far = 2.0 + side;
            [[0.0, 0.0, 2.0, 4.0], [far, 0.0, 4.0, 4.0], [2.0, 0.0, far, 2.0], [2.0, far, far, 4.0]]
                .map(|plan| sheet(plan, 0.0))
                .concat()
        };
        let post = cuboid([2.0, 2.0, 2.0 + side, 2.0 + side], [0.0, 0.4]);
        assert!(is_whole(&scene_of(&[pose.level(floor(side))]), pose), "seed {seed}");
        assert!(!is_whole(&scene_of(&[pose.level([floor(side), post].concat())]), pose), "seed {seed}");
        assert!(!is_whole(&scene_of(&[pose.level(floor(0.5))]), pose), "seed {seed}");
    }
}

#[test]
fn a_scan_is_as_steep_as_it_is_under_a_foot() {
    for seed in seeds(6) {
        let random = &mut Rng::with_seed(seed);
        for (grade, is_gentle) in [(between(random, 0.0, 0.7), true), (between(random, 1.4, 2.0), false)] {
            let step = between(random, 0.02, 0.05);
            let noise = |x: f64, z: f64| Rng::with_seed(seed << 32 | (x * 1000.0 + z) as u64).f64() - 0.5;
            let scan = hills((3.0 / step) as u32, |x, z| grade * x + 1.6 * noise(x, z));
            let mut scan: Faces = scan.into_iter().map(|face| face.map(|corner| corner * step / 2.0)).collect();
            let end = (1.0 / step).ceil() * step;
            scan.retain(|face| face.iter().all(|corner| corner.x < end + step / 2.0));
            assert_eq!(crosses(random, scan, end, grade * end), is_gentle, "seed {seed}, grade {grade}");
        }
    }
}

#[test]
fn leaves_block_where_the_body_is_and_nowhere_else() {
    for seed in seeds(6) {
        let random = &mut Rng::with_seed(seed);
        for ([low, high], is_open) in [([0.0, 0.25], true), ([0.5, 1.7], false), ([1.9, 3.0], true)] {
            let leaf = |_| {
                let middle =
                    DVec3::new(between(random, 1.5, 2.5), between(random, low, high), between(random, 0.0, 3.0));
                [(); 3].map(|()| middle + DVec3::new(random.f64() - 0.5, random.f64() - 0.5, random.f64() - 0.5) / 10.0)
            };
            let bush = (0..2000).map(leaf).chain(sheet([0.0, 0.0, 4.0, 3.0], 0.0)).collect();
            assert_eq!(crosses(random, bush, 4.0, 0.0), is_open, "seed {seed}, from {low} to {high}");
        }
    }
}

#[test]
fn the_gaps_of_a_deck_take_little_from_its_edge() {
    for seed in seeds(20) {
        let random = &mut Rng::with_seed(seed);
        let pose = Pose::random(random);
        let gap = between(random, 0.005, 0.1);
        let mut scene = scene_of(&[pose.level(flight(6, 1.0, gap, 0.0, 4.0))]);
        scene.settings.cell_size = Some(0.004);
        let missing = (6.0 + 5.0 * gap - 0.6) * 3.4 - scene.bake().unwrap().area();
        assert!(missing > -0.02 && missing < 0.015 * 6.0 * 3.4, "seed {seed}: {missing}");
    }
}

#[test]
fn a_short_slot_is_walked_over() {
    for seed in seeds(60) {
        let random = &mut Rng::with_seed(seed);
        let pose = Pose::random(random);
        let [x, z] = [between(random, 2.005, 2.11), between(random, 2.2, 2.8)];
        let plans = [[0.0, 0.0, 2.0, 4.0], [x, 0.0, 4.0, 4.0], [2.0, 0.0, x, 2.0], [2.0, z, x, 4.0]];
        let floor = plans.map(|plan| sheet(plan, 0.0)).concat();
        assert!(is_whole(&scene_of(&[pose.level(floor)]), pose), "seed {seed}");
    }
}
